//! How a scenario is measured.

use super::Monitor;
use crate::analysis::questions::Tuning;
use crate::analysis::{Criterion, DEFAULT_BATTLES, MOST_BATTLES, Method, Study};
use crate::diagnostic::Diagnostic;
use crate::fight::Effort;
use crate::threads::MOST_THREADS;

/// How to measure a scenario. The default samples a million battles of seed 1, on all cores, except
/// that weighing and drafting then choose their own numbers of battles.
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    method: Method,
    is_method_open: bool,
    pub(super) criterion: Criterion,
    pub(super) max_points: u64,
    seed: u64,
    pub(super) threads: Option<usize>,
    effort: Effort,
    monitor: Option<Monitor>,
}

impl Default for Options {
    fn default() -> Self {
        Self { is_method_open: true, ..Self::sampled(DEFAULT_BATTLES) }
    }
}

impl Options {
    /// Plays this many battles of each case.
    pub fn sampled(battles: u64) -> Self {
        Self {
            method: Method::Sample { battles },
            is_method_open: false,
            criterion: Criterion::default(),
            max_points: Tuning::USUAL_POINTS,
            seed: 1,
            threads: None,
            effort: Effort::default(),
            monitor: None,
        }
    }

    /// Solves the fight instead. One that is too large for that gives an error.
    pub fn exact() -> Self {
        Self { method: Method::Exact, is_method_open: false, ..Self::default() }
    }

    /// The same seed gives the same battles.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many threads to use; 0 is one for each core. It never changes a result.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads.min(MOST_THREADS)), ..self }
    }

    /// Makes `compare`, `sweep`, `weigh` and `draft` judge by this figure, such as `mean_rounds`, and not by the win rate.
    pub fn by(self, figure: &str) -> Self {
        Self { criterion: Criterion::new(Some(figure), self.criterion.is_lowest), ..self }
    }

    /// Makes the same four take a lower figure as better.
    pub fn lowest(self) -> Self {
        Self { criterion: Criterion { is_lowest: true, ..self.criterion }, ..self }
    }

    /// The most settings that `tune` tries; a larger grid is searched. It is 2,000 by default, and at least 1.
    pub fn max_points(self, points: u64) -> Self {
        Self { max_points: points.max(1), ..self }
    }

    /// The most memory that solving may use, in bytes. It is 2 GB by default.
    pub fn max_memory(self, max_memory: u64) -> Self {
        Self { effort: Effort { max_memory, ..self.effort }, ..self }
    }

    /// Lets a [`Monitor`] watch the work, and cancel it. Watching never changes a result.
    pub fn monitor(self, monitor: &Monitor) -> Self {
        Self { monitor: Some(monitor.clone()), ..self }
    }

    /// Samples on the engine even where a table would fit. For tests and benchmarks, and no promise.
    #[doc(hidden)]
    pub fn plain_engine(self, plain_only: bool) -> Self {
        Self { effort: Effort { plain_only, ..self.effort }, ..self }
    }

    pub(super) fn study(&self) -> Result<Study<'_>, Diagnostic> {
        if matches!(self.method, Method::Sample { battles } if !(1..=MOST_BATTLES).contains(&battles))
        {
            return Err(Diagnostic::error(
                "the number of battles runs from 1 to the limit of 10^15",
            ));
        }
        Ok(Study {
            method: self.method,
            is_method_open: self.is_method_open,
            seed: self.seed,
            effort: self.effort,
            progress: self.monitor.as_ref().map_or(&(), Monitor::listener),
            ..Study::default()
        })
    }
}
