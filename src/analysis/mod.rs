//! The designer's questions, answered as typed tables.

mod findings;
pub(crate) mod story;
mod table;

pub use findings::Report;
pub(crate) use findings::{Command, RunRecord};
pub use table::{Cell, Column, ColumnKind, Table, TableName};
