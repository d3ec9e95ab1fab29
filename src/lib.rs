//! A Monte Carlo balance analyzer for turn-based combat.
//!
//! Load a [`Scenario`], change it, and run it to get a [`Report`] of [`Table`]s. A [`Policy`] written in Rust
//! can choose a unit's actions, and an [`Encounter`] gives single battles to step through or to drive.
//!
//! ```
//! use oddsmith::{Options, Scenario, TableName};
//!
//! let scenario = Scenario::load("scenarios/dragon.toml")?.policy("hero", "potion-threshold:300")?;
//! let report = scenario.run(&Options::exact())?;
//! let win_rate = report.table(TableName::Summary).and_then(|table| table.cell(0, "win_rate")?.number());
//! assert!(win_rate.is_some_and(|rate| (rate - 0.8839676766).abs() < 1e-9));
//! # Ok::<(), oddsmith::Error>(())
//! ```

// Much is there for one feature's sake. The build with all of them finds what nothing uses.
#![cfg_attr(not(all(feature = "cli", feature = "native")), allow(dead_code, unused_imports))]

mod analysis;
mod chance;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod controllers;
mod diagnostic;
mod engine;
mod exact;
mod expert;
mod fight;
mod flag;
mod formula;
mod graph;
mod ids;
mod library;
mod model;
mod number;
mod policy;
mod program;
mod progress;
mod report;
mod sample;
mod scenario;
mod stats;
mod tally;
mod threads;
mod timeline;

pub use analysis::{Cell, Column, ColumnKind, Report, Table, TableName};
pub use diagnostic::{Error, ErrorKind};
pub use library::{Battle, Draft, Encounter, Monitor, Options, Progress, Scenario, Step};
pub use policy::{Decision, Policy, Turn};

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryManual;
