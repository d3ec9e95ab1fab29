//! A Monte Carlo balance analyzer for turn-based combat.

mod analysis;
mod cli;
mod diagnostic;
mod report;
mod scenario;

pub use analysis::{Cell, Column, ColumnKind, Report, Table, TableName};
pub use diagnostic::Error;
