//! A Monte Carlo balance analyzer for turn-based combat.

mod analysis;
mod chance;
#[doc(hidden)]
pub mod cli;
mod diagnostic;
mod engine;
mod exact;
mod fight;
mod formula;
mod graph;
mod ids;
mod library;
mod minds;
mod model;
mod policy;
mod progress;
mod report;
mod sample;
mod scenario;
mod stats;
mod tally;
mod threads;

pub use analysis::{Cell, Column, ColumnKind, Report, Table, TableName};
pub use diagnostic::Error;
pub use library::{Battle, Encounter, Options, Scenario, Step};
pub use policy::{Decision, Policy, Turn};
