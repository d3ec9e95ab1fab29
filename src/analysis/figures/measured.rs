//! What was found out about one case, and the figures that follow from it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::batch::Batch;
use super::legend::{Ending, Legend};
use super::stored::{read_settings, write_settings};
use crate::analysis::cases::Case;
use crate::analysis::results::Cell;
use crate::analysis::results::number::NEGLIGIBLE;
use crate::diagnostic::Diagnostic;
use crate::fight::Exact;
use crate::model::Model;
use crate::stats::{Confidence, EPSILON, Interval, Weight};
use crate::tally::Tally;

/// Whether two figures differ by no more than rounding.
pub(crate) fn is_same(this: f64, that: f64) -> bool {
    (this - that).abs() <= 100.0 * EPSILON * this.abs().max(that.abs())
}

/// How the sums were obtained: by sampling or by solving.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Basis {
    Sampled {
        battles: u64,
    },
    /// `error` bounds how far any share may be off.
    Exact {
        error: f64,
    },
}

/// The battles that a case won and the first case did not, and the other way round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct DiscordantPairs {
    pub(crate) won_alone: u64,
    pub(crate) lost_alone: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Measured<W: Weight = f64> {
    pub(crate) label: String,
    #[serde(serialize_with = "write_settings", deserialize_with = "read_settings")]
    pub(crate) settings: Vec<Cell>,
    pub(crate) legend: Legend,
    pub(crate) tally: Tally<W>,
    pub(crate) basis: Basis,
    #[serde(rename = "discord")]
    pub(crate) discordant: DiscordantPairs,
    /// The sums of the criterion's figure, in order, where its error needs them.
    #[serde(default)]
    pub(crate) batches: Vec<Batch>,
    /// Warnings and notices that the tally does not show.
    pub(crate) remarks: Vec<Diagnostic>,
    /// Whether damage per battle was wanted, but was too large to solve.
    pub(crate) lacks_histograms: bool,
    /// An example battle, if one was asked for.
    pub(crate) story: Vec<String>,
}

impl<W: Weight> Measured<W> {
    fn new(case: &Case, model: &Model, tally: Tally<W>, basis: Basis) -> Self {
        Self {
            label: case.label.clone(),
            settings: case.settings.clone(),
            legend: Legend::of(model),
            tally,
            basis,
            discordant: DiscordantPairs::default(),
            batches: Vec::new(),
            remarks: model.warnings.clone(),
            lacks_histograms: false,
            story: Vec::new(),
        }
    }
}

impl Measured<u64> {
    pub(crate) fn sampled(case: &Case, model: &Model, tally: Tally<u64>, battles: u64) -> Self {
        Self::new(case, model, tally, Basis::Sampled { battles })
    }

    pub(crate) fn floats(self) -> Measured {
        let Self {
            label,
            settings,
            legend,
            tally,
            basis,
            discordant,
            batches,
            remarks,
            lacks_histograms,
            story,
        } = self;
        Measured {
            label,
            settings,
            legend,
            tally: tally.floats(),
            basis,
            discordant,
            batches,
            remarks,
            lacks_histograms,
            story,
        }
    }

    /// Adds later battles of the same case.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.tally.merge(&other.tally);
        self.batches.extend_from_slice(&other.batches);
        self.discordant.won_alone += other.discordant.won_alone;
        self.discordant.lost_alone += other.discordant.lost_alone;
        if let (Basis::Sampled { battles }, Basis::Sampled { battles: more }) =
            (&mut self.basis, other.basis)
        {
            *battles += more;
        }
    }
}

impl Measured {
    pub(crate) fn solved(case: &Case, model: &Model, exact: Exact) -> Self {
        let Exact { tally, error, lacks_histograms, .. } = exact;
        Self { lacks_histograms, ..Self::new(case, model, tally, Basis::Exact { error }) }
    }

    pub(crate) fn battles(&self) -> Option<u64> {
        match self.basis {
            Basis::Sampled { battles } => Some(battles),
            Basis::Exact { .. } => None,
        }
    }

    /// A sum as a mean over the battles.
    pub(crate) fn per_battle(&self, sum: f64) -> f64 {
        self.battles().map_or(sum, |battles| sum / battles as f64)
    }

    /// The cell of a `count` column.
    pub(crate) fn count(&self, weight: f64) -> Cell {
        self.battles().map(|_| weight as u64).into()
    }

    /// The share of all battles that a weight is.
    pub(crate) fn share(&self, weight: f64) -> f64 {
        match self.basis {
            Basis::Exact { .. } if weight > 1.0 - EPSILON => 1.0,
            _ => self.per_battle(weight),
        }
    }

    pub(crate) fn rate(&self, weight: f64, confidence: Confidence) -> Interval {
        match self.basis {
            Basis::Sampled { battles } => confidence.rate(self.share(weight), battles as f64),
            Basis::Exact { error } => Interval::around(self.share(weight), error).within(0.0, 1.0),
        }
    }

    pub(crate) fn outcome_weight(&self, outcome: usize) -> f64 {
        total(self.tally.outcomes[outcome].rounds.bins().iter().map(|bin| bin.weight))
    }

    pub(crate) fn ending_weight(&self, ending: Ending) -> f64 {
        let outcomes =
            (0..self.tally.outcomes.len()).filter(|&it| self.legend.ending(it) == ending);
        total(outcomes.map(|outcome| self.outcome_weight(outcome)))
    }

    pub(crate) fn ending_share(&self, ending: Ending) -> f64 {
        self.share(self.ending_weight(ending))
    }

    pub(crate) fn win_rate(&self) -> Interval {
        self.rate(self.ending_weight(Ending::Win), Confidence::USUAL)
    }

    /// The lengths of the battles that ended in the ways that count.
    pub(crate) fn lengths(&self, counts: impl Fn(Ending) -> bool) -> Lengths {
        let mut weights = BTreeMap::new();
        for (outcome, tally) in self.tally.outcomes.iter().enumerate() {
            if counts(self.legend.ending(outcome)) {
                for bin in tally.rounds.bins() {
                    *weights.entry(bin.low).or_default() += bin.weight;
                }
            }
        }
        Lengths { total: total(weights.values().copied()), weights }
    }

    /// The `hp` that each unit took from others, summed over the battles.
    pub(crate) fn dealt(&self) -> Vec<f64> {
        let mut dealt = vec![0.0; self.legend.units.len()];
        for (legend, ability) in self.legend.abilities.iter().zip(&self.tally.abilities) {
            dealt[legend.unit] += ability.damage;
        }
        dealt
    }

    /// A mean over battles of this total weight, or nothing if there were none.
    pub(crate) fn mean(&self, spread: Spread, confidence: Confidence) -> Option<Interval> {
        let Spread { weight, mean, variance, scale } = spread;
        (weight > 0.0).then(|| match self.basis {
            // One battle says nothing of the spread, and the interval is then NaN.
            Basis::Sampled { .. } => {
                confidence.mean(mean, variance * weight / (weight - 1.0), weight, weight)
            }
            Basis::Exact { error } => Interval::around(mean, scale * (error / weight).min(1.0)),
        })
    }

    pub(crate) fn metric(&self, metric: usize, confidence: Confidence) -> Option<Interval> {
        let tally = &self.tally.metrics[metric];
        let (mean, square) = (tally.sum / tally.count, tally.squares / tally.count);
        let is_solved = matches!(self.basis, Basis::Exact { error } if error < NEGLIGIBLE);
        // Zeros add up without rounding.
        let scale = if square == 0.0 && is_solved { 0.0 } else { square.sqrt().max(1.0) };
        let spread = Spread { weight: tally.count, mean, variance: square - mean * mean, scale };
        let interval = self.mean(spread, confidence)?;
        Some(match self.basis {
            _ if !self.legend.metrics[metric].is_condition => interval,
            Basis::Sampled { .. } => confidence.rate(mean, tally.count),
            Basis::Exact { .. } => interval.within(0.0, 1.0),
        })
    }
}

/// Unlike `sum`, this gives 0 and not -0 for no weights.
pub(crate) fn total(weights: impl Iterator<Item = f64>) -> f64 {
    weights.fold(0.0, |sum, weight| sum + weight)
}

/// How a number varies over some of the battles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spread {
    pub(crate) weight: f64,
    pub(crate) mean: f64,
    pub(crate) variance: f64,
    /// How large it gets, which turns the solver's bound on shares into one on the mean.
    pub(crate) scale: f64,
}

/// A distribution of the number of rounds.
pub(crate) struct Lengths {
    weights: BTreeMap<u64, f64>,
    pub(crate) total: f64,
}

impl Lengths {
    fn average(&self, of: impl Fn(f64) -> f64) -> f64 {
        let terms = self.weights.iter().map(|(&rounds, weight)| of(rounds as f64) * weight);
        total(terms) / self.total
    }

    pub(crate) fn mean(&self) -> f64 {
        self.average(|rounds| rounds)
    }

    pub(crate) fn spread(&self) -> Spread {
        let mean = self.mean();
        let variance = self.average(|rounds| (rounds - mean) * (rounds - mean));
        let scale = self.weights.keys().last().map_or(1.0, |&longest| longest as f64);
        Spread { weight: self.total, mean, variance, scale }
    }

    /// The first round by which this share of them is over.
    pub(crate) fn quantile(&self, share: f64) -> Option<u64> {
        let mut left = self.total * share * (1.0 - 100.0 * EPSILON);
        self.weights.iter().find_map(|(&rounds, weight)| {
            left -= weight;
            (left <= 0.0).then_some(rounds)
        })
    }
}
