//! The designer's questions, answered as typed tables.
//!
//! Each part uses only those above it:
//!
//! | Part | Job |
//! |---|---|
//! | [`results`] | Tables, cells and reports, and how numbers are worded |
//! | [`cases`] | The configurations of a scenario that are to be measured |
//! | [`story`] | One battle, told in words |
//! | [`figures`] | What was measured of one case, and the figures and rows that follow from it |
//! | [`study`] | Sampling or solving cases, and gathering them into a report |
//! | [`questions`] | A file or folder for each command |

mod cases;
mod figures;
pub(crate) mod questions;
pub(crate) mod results;
pub(crate) mod story;
mod study;

pub(crate) use cases::{Case, Edit, Grid};
pub use results::{Cell, Column, ColumnKind, Report, Table, TableName};
pub(crate) use results::{Command, Criterion, words};
#[cfg(any(fuzzing, test))]
pub(crate) use study::expect::Expect;
pub(crate) use study::{DEFAULT_BATTLES, MOST_BATTLES, Method, Study};
