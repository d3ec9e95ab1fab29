//! The designer's questions, answered as typed tables.
//!
//! Each question is a list of [`Case`]s. A [`Study`] says how to measure them, and a `Gatherer` turns
//! each measurement at once into rows of the tables that are wanted.

mod case;
mod check;
mod compare;
mod dial;
mod expect;
mod findings;
mod gather;
mod grid;
mod legend;
mod matrix;
mod measured;
mod movements;
pub(crate) mod number;
mod parallel;
mod rows;
mod run;
mod shard;
mod shell;
mod sides;
mod situation;
mod solve;
pub(crate) mod story;
mod study;
mod survey;
mod sweep;
mod table;
mod timeouts;
mod tune;
mod values;
mod warnings;
mod weigh;
pub(crate) mod words;

pub(crate) use case::{Case, Edit};
pub(crate) use check::{Setback, Subject, check};
pub(crate) use compare::compare;
#[cfg(any(fuzzing, test))]
pub(crate) use expect::Expect;
pub use findings::Report;
pub(crate) use findings::{Command, RunRecord};
pub(crate) use grid::Grid;
pub(crate) use matrix::matrix;
pub(crate) use movements::movements;
pub(crate) use run::run;
pub(crate) use shard::{Part, Shards};
pub(crate) use solve::solve;
pub(crate) use study::{DEFAULT_BATTLES, MOST_BATTLES, Method, Study};
pub(crate) use survey::Survey;
pub(crate) use sweep::sweep;
pub use table::{Cell, Column, ColumnKind, Table, TableName};
pub(crate) use tune::Tuning;
pub(crate) use weigh::weigh;
