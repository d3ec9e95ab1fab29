//! A Monte Carlo balance analyzer for turn-based combat.

mod analysis;
mod chance;
mod cli;
mod diagnostic;
mod engine;
mod formula;
mod ids;
mod model;
mod progress;
mod report;
mod scenario;
mod stats;
mod tally;

pub use analysis::{Cell, Column, ColumnKind, Report, Table, TableName};
pub use diagnostic::Error;
