//! How far one case is from another, and whether that is more than noise.

use super::gather::CaseSummary;
use crate::analysis::figures::measured::{Basis, DiscordantPairs};
use crate::analysis::figures::score::margin;
use crate::analysis::results::Criterion;
use crate::stats::{Confidence, EPSILON, Interval};

/// Fewer batches than this may agree by luck, and so show no spread at all.
const FEWEST_BATCHES: usize = 16;

/// A case's figure less the baseline's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Difference {
    pub(crate) interval: Interval,
    /// Whether it is more than noise.
    pub(crate) is_real: bool,
    /// Whether nothing that was measured tells the two apart.
    pub(crate) is_nil: bool,
}

impl Difference {
    /// If sampled, `case` must have played beside `baseline`. `sure` is the confidence of the verdict.
    pub(crate) fn between(
        [case, baseline]: [&CaseSummary; 2],
        criterion: &Criterion,
        sure: Confidence,
    ) -> Self {
        let [this, that] = [case, baseline].map(|it| it.score.estimate);
        let value = this.value - that.value;
        let Basis::Sampled { battles } = case.basis else { return Self::solved(this, that) };
        if criterion.is_win_rate() {
            let DiscordantPairs { won_alone, lost_alone } = case.discordant;
            return Self {
                interval: Confidence::USUAL.difference(won_alone, lost_alone, battles),
                is_real: sure.tells_apart(won_alone, lost_alone),
                is_nil: won_alone + lost_alone == 0,
            };
        } else if value.is_nan() {
            let is_nil = this.value.is_nan() && that.value.is_nan();
            return Self { interval: Interval::around(value, value), is_real: false, is_nil };
        } else if case.score.residuals.is_empty() {
            // A quantile has no sums to pair, so the two intervals are set side by side.
            let interval =
                Interval { value, low: this.low - that.high, high: this.high - that.low };
            return Self { interval, is_real: !this.overlaps(that), is_nil: this == that };
        }
        let pairs = case.score.residuals.iter().zip(&baseline.score.residuals);
        let residuals: Vec<f64> = pairs.map(|(this, that)| this - that).collect();
        // As in a score interval, a rate is never known better than its rarest unseen event allows.
        let is_rate = case.score.quantity.is_rate();
        let reach = |sure: Confidence| {
            let unseen = if is_rate { sure.rate(0.0, battles as f64).high } else { 0.0 };
            libm::hypot(margin(&residuals, sure), unseen)
        };
        Self {
            interval: Interval::around(value, reach(Confidence::USUAL)),
            is_real: residuals.len() >= FEWEST_BATCHES && value.abs() > reach(sure),
            is_nil: value == 0.0 && residuals.iter().all(|&it| it == 0.0),
        }
    }

    /// The difference in win rate, whatever the criterion is.
    pub(crate) fn of_wins([case, baseline]: [&CaseSummary; 2]) -> Interval {
        match case.basis {
            Basis::Exact { .. } => Self::solved(case.win, baseline.win).interval,
            _ => Self::between([case, baseline], &Criterion::default(), Confidence::USUAL).interval,
        }
    }

    fn solved(this: Interval, that: Interval) -> Self {
        let (value, error) = (this.value - that.value, this.margin() + that.margin());
        let rounding = 100.0 * EPSILON * this.value.abs().max(that.value.abs());
        let is_real = value.abs() > error + rounding;
        let is_nil = !is_real && this.value.is_nan() == that.value.is_nan();
        Self { interval: Interval::around(value, error), is_real, is_nil }
    }

    pub(crate) fn verdict(&self, criterion: &Criterion) -> &'static str {
        match self.is_real {
            true if criterion.merit(self.interval.value) > 0.0 => "better",
            true => "worse",
            false if self.is_nil => "same",
            false => "unclear",
        }
    }
}
