//! One case's figure under a criterion, with what it takes to set it against another's.
//!
//! The tallies do not keep single battles. So the battles are played in batches, and how a figure
//! differs from batch to batch gives its error, and that of a difference between cases that played
//! the same batches. This is the method of batch means.

use ethnum::I256;

use super::Measured;
use super::batch::{Batch, batch_of};
use super::figure::{Figure, FigureScale, RunningSums, Sum};
use super::legend::{Ending, Legend};
use super::measured::total;
use crate::analysis::results::Criterion;
use crate::analysis::results::number::Quantity;
use crate::diagnostic::Diagnostic;
use crate::stats::{Confidence, Interval, Weight};
use crate::tally::Tally;

impl Batch {
    /// Gives `None` for a figure that is not a mean over battles.
    pub(crate) fn of(
        figure: Figure,
        legend: &Legend,
        tally: &Tally<u64>,
        first: u64,
    ) -> Option<Self> {
        // The number of battles that ended in the ways that count, and their rounds.
        let ended = |counts: &dyn Fn(usize) -> bool| -> (u64, u128) {
            let outcomes = tally.outcomes.iter().enumerate().filter(|&(it, _)| counts(it));
            let bins = outcomes.flat_map(|(_, outcome)| outcome.rounds.bins());
            bins.fold((0, 0), |sum, bin| (sum.0 + bin.weight, sum.1 + bin.weight.times(bin.low)))
        };
        let ending = |ending: Ending| ended(&|outcome| legend.ending(outcome) == ending);
        let (battles, rounds) = ended(&|_| true);
        let (count, sum) = match figure {
            Figure::WinLow | Figure::WinHigh | Figure::Quantile(_) => return None,
            Figure::Metric(metric) => {
                let metric = &tally.metrics[metric];
                return Some(Self { first, sum: metric.sum, count: metric.count });
            }
            Figure::MeanRounds => (battles, rounds),
            Figure::MeanWinRounds => ending(Ending::Win),
            Figure::Ending(it) => (battles, ending(it).0.into()),
            Figure::Outcome(outcome) => (battles, ended(&|it| it == outcome).0.into()),
            Figure::Survival(unit) => (battles, tally.units[unit].survived.into()),
            Figure::UnitMean(unit, sum) => (battles, Sum::of(sum, unit, legend, tally)),
        };
        Some(Self { first, sum: I256::from(sum) * 1u64.times_real(1.0), count })
    }
}

impl Criterion {
    pub(crate) fn figure_in(&self, legend: &Legend) -> Result<Figure, Diagnostic> {
        match self.is_win_rate() {
            true => Ok(Figure::Ending(Ending::Win)),
            false => Figure::named(&self.figure, legend),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Score {
    /// It is NaN if the figure is a mean over no battles.
    pub(crate) estimate: Interval,
    pub(crate) quantity: Quantity,
    /// What each batch adds to the figure's error. It is empty unless batches were played.
    pub(crate) residuals: Vec<f64>,
}

impl Score {
    pub(crate) fn of(case: &Measured, criterion: &Criterion) -> Self {
        let (figure, sure) = (criterion.figure_in(&case.legend).ok(), Confidence::USUAL);
        let residuals = residuals(case);
        let estimate = figure.and_then(|figure| match figure {
            Figure::MeanRounds => case.mean(case.lengths(|_| true).spread(), sure),
            Figure::MeanWinRounds => case.mean(case.lengths(|it| it == Ending::Win).spread(), sure),
            Figure::Metric(metric) => case.metric(metric, sure),
            Figure::UnitMean(..) if case.battles().is_some() => {
                let mean = case.per_battle(figure.sum_in_parts(case)?);
                Some(Interval::around(mean, margin(&residuals, sure)).within(0.0, f64::INFINITY))
            }
            _ => Some(figure.read(case, &RunningSums::default(), sure)?.interval),
        });
        let is_rate = figure.is_some_and(|figure| figure.scale(&case.legend) == FigureScale::Rate);
        Self {
            estimate: estimate.unwrap_or(Interval::around(f64::NAN, f64::NAN)),
            quantity: if is_rate { Quantity::Rate } else { Quantity::Amount },
            residuals,
        }
    }
}

/// The figure is a ratio of two sums, whose error is about that of `sum - ratio * count`.
fn residuals(case: &Measured) -> Vec<f64> {
    let Some(battles) = case.battles() else { return Vec::new() };
    let batch = |part: &Batch| batch_of(part.first, battles);
    let add = |parts: &[Batch]| -> (f64, f64) {
        let sum = u64::real_float(parts.iter().map(|part| part.sum).sum());
        (sum, parts.iter().map(|part| part.count).sum::<u64>() as f64)
    };
    let (sum, count) = add(&case.batches);
    let batches = case.batches.chunk_by(|a, b| batch(a) == batch(b)).map(add);
    batches.map(|(own_sum, own_count)| (own_sum - sum / count * own_count) / count).collect()
}

/// Half of the interval of a figure that has these residuals.
pub(crate) fn margin(residuals: &[f64], sure: Confidence) -> f64 {
    let batches = residuals.len() as f64;
    let variance = total(residuals.iter().map(|it| it * it)) * batches / (batches - 1.0);
    if batches < 2.0 { f64::NAN } else { sure.mean(0.0, variance, 1.0, batches).high }
}
