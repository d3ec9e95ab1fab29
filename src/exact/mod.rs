//! The answer without sampling.
//!
//! Probability is poured into the graph of states and followed round by round ([`flow`]), which handles cycles
//! and `max_rounds` alike. Perfect play is found the other way, from the last round back ([`induction`]).

mod chain;
mod figures;
mod flow;
mod induction;
mod perfect;
mod refusal;
mod study;

pub(crate) use figures::Exact;
pub(crate) use perfect::Perfect;

use crate::diagnostic::{Diagnostic, Error};
use crate::graph::{Budget, Explorer};
use crate::model::Model;
use crate::progress::ProgressListener;
use chain::Chain;

/// The probability that may be left in states that were never explored.
const NEGLIGIBLE: f64 = 1e-13;

#[derive(Clone, Debug)]
pub(crate) enum Unsolved {
    TooLarge(Diagnostic),
    /// Some battle meets a mistake in the scenario.
    Failed(Diagnostic),
}

impl From<Unsolved> for Error {
    fn from(unsolved: Unsolved) -> Self {
        let (Unsolved::TooLarge(diagnostic) | Unsolved::Failed(diagnostic)) = unsolved;
        diagnostic.into()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) max_memory: u64,
    pub(crate) only_if_cheap: bool,
}

impl Limits {
    fn budget(self) -> Budget {
        let bytes = self.max_memory;
        match self.only_if_cheap {
            true => Budget {
                work: 500_000,
                paths: 100_000,
                paths_before_estimate: 1,
                work_before_guess: None,
                bytes,
                dice: 1e8,
            },
            false => Budget {
                work: (bytes / 8).max(1 << 28),
                paths: 20_000_000,
                paths_before_estimate: 200_000,
                work_before_guess: None,
                bytes,
                dice: 4e9,
            },
        }
    }

    /// How many edges probability may be passed along.
    fn flow_work(self) -> u64 {
        if self.only_if_cheap { 50_000_000 } else { u64::MAX }
    }
}

/// Solves a fight in which every unit follows its plan.
pub(crate) fn solve(
    model: &Model,
    limits: Limits,
    histograms: bool,
    progress: &dyn ProgressListener,
) -> Result<Exact, Unsolved> {
    let mut explorer = Explorer::new(model, limits.budget());
    let mut floor = 1e-20;
    loop {
        explorer
            .explore(floor, progress)
            .map_err(|stop| refusal::explain(stop, model, &explorer.graph, limits))?;
        let chain = Chain::new(model, &explorer.graph);
        let solver =
            figures::Solver { model, graph: &explorer.graph, chain: &chain, limits, progress };
        let mut exact = solver.figures(&flow::NoChoices)?;
        if exact.unexplored <= NEGLIGIBLE || floor == 0.0 {
            solver.add_histograms(&flow::NoChoices, histograms, &mut exact);
            return Ok(exact);
        }
        floor *= floor;
    }
}
