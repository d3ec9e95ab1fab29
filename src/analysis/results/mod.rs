//! What an analysis gives: tables, and sentences about them. It knows nothing of scenarios or battles.

mod criterion;
mod movements;
pub(crate) mod number;
mod report;
mod shell;
mod table;
pub(crate) mod words;

pub(crate) use criterion::Criterion;
pub(crate) use movements::movements;
pub use report::Report;
pub(crate) use report::{Command, RunRecord};
pub use table::{Cell, Column, ColumnKind, Table, TableName};
pub(crate) use table::{Row, row};
