//! The figures that an EXPECT can name, and how far each may be from the truth.

use super::Measured;
use super::legend::{Ending, Legend};
use super::measured::{Basis, Lengths, Spread};
use crate::diagnostic::{Diagnostic, nearest};
use crate::flag::Flag;
use crate::stats::{Confidence, Interval, Weight};
use crate::tally::Tally;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Figure {
    Ending(Ending),
    WinLow,
    WinHigh,
    MeanRounds,
    MeanWinRounds,
    /// The round by which this share of the battles is over.
    Quantile(f64),
    Outcome(usize),
    Survival(usize),
    UnitMean(usize, Sum),
    Metric(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sum {
    HpLeft,
    Dealt,
    Taken,
    Healed,
    Overkill,
    Overheal,
}

impl Sum {
    pub(crate) fn of<W: Weight>(self, unit: usize, legend: &Legend, tally: &Tally<W>) -> W::Amount {
        let own = &tally.units[unit];
        match self {
            Self::HpLeft => own.hp_left,
            Self::Taken => own.total_taken,
            Self::Healed => own.healed,
            Self::Overkill => own.overkill,
            Self::Overheal => own.overheal,
            Self::Dealt => {
                let mut dealt = W::Amount::default();
                let abilities = legend.abilities.iter().zip(&tally.abilities);
                abilities
                    .filter(|(ability, _)| ability.unit == unit)
                    .for_each(|(_, it)| dealt += it.damage);
                dealt
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FigureScale {
    Rate,
    Amount,
    /// A metric, which may be either.
    Unknown,
}

const OF_SUMMARY: [(&str, Figure); 11] = [
    ("win_rate", Figure::Ending(Ending::Win)),
    ("loss_rate", Figure::Ending(Ending::Loss)),
    ("draw_rate", Figure::Ending(Ending::Draw)),
    ("timeout_rate", Figure::Ending(Ending::Timeout)),
    ("other_rate", Figure::Ending(Ending::Other)),
    ("mean_rounds", Figure::MeanRounds),
    ("median_rounds", Figure::Quantile(0.5)),
    ("p95_rounds", Figure::Quantile(0.95)),
    ("mean_win_rounds", Figure::MeanWinRounds),
    ("win_low", Figure::WinLow),
    ("win_high", Figure::WinHigh),
];

const UNIT_MEANS: [(&str, Sum); 6] = [
    ("mean_hp_left", Sum::HpLeft),
    ("mean_dealt", Sum::Dealt),
    ("mean_taken", Sum::Taken),
    ("mean_healed", Sum::Healed),
    ("mean_overkill", Sum::Overkill),
    ("mean_overheal", Sum::Overheal),
];

fn of_unit(unit: usize) -> impl Iterator<Item = (&'static str, Figure)> {
    let means = UNIT_MEANS.map(|(name, sum)| (name, Figure::UnitMean(unit, sum)));
    [("survival_rate", Figure::Survival(unit))].into_iter().chain(means)
}

/// The figures whose names have no dot.
fn bare(legend: &Legend) -> impl Iterator<Item = (&str, Figure)> {
    let metrics = legend.metrics.iter().enumerate();
    let metrics = metrics.map(|(index, metric)| (&*metric.name, Figure::Metric(index)));
    OF_SUMMARY.into_iter().chain(metrics)
}

impl Figure {
    pub(crate) fn named(name: &str, legend: &Legend) -> Result<Self, Diagnostic> {
        if let Some((owner, column)) = name.rsplit_once('.') {
            return Self::owned(owner, column, legend);
        }
        let meanings: Vec<_> = bare(legend).filter(|(known, _)| *known == name).collect();
        let unknown = Diagnostic::error(format!("there is no figure or metric `{name}`"));
        let names = || bare(legend).map(|(name, _)| name);
        match meanings[..] {
            [(_, figure)] => Ok(figure),
            [_, _, ..] => Err(Diagnostic::error(format!("`{name}` is ambiguous"))
                .help("it is a column of `summary` and a metric: rename the metric")),
            [] if name == "battles" => {
                Err(unknown.help(format!("{} sets the number of battles", Flag::Battles)))
            }
            [] if of_unit(0).any(|(column, _)| column == name) => {
                let unit = legend.units.first().map_or("UNIT", |unit| &unit.label);
                Err(unknown.help(format!("say whose it is, as in `{unit}.{name}`")))
            }
            [] if nearest(name, names()).is_some() => Err(unknown.suggest(name, names())),
            [] => Err(unknown.suggest(name, names().chain(["OUTCOME.share", "UNIT.COLUMN"]))),
        }
    }

    fn owned(owner: &str, column: &str, legend: &Legend) -> Result<Self, Diagnostic> {
        let outcomes = || legend.outcomes.iter().map(String::as_str);
        let labels = || legend.units.iter().map(|unit| &*unit.label);
        let outcome = outcomes().position(|outcome| outcome == owner);
        if column == "share" {
            let unknown = || Diagnostic::error(format!("there is no outcome `{owner}`"));
            return outcome.map(Self::Outcome).ok_or_else(|| unknown().suggest(owner, outcomes()));
        }
        let Some(unit) = labels().position(|label| label == owner) else {
            let error = Diagnostic::error(format!("there is no unit `{owner}` on the field"));
            let first_copy = format!("{owner}#1");
            return Err(match outcome {
                Some(_) => error.help(format!("did you mean `{owner}.share`?")),
                None if labels().any(|label| label == first_copy) => {
                    error.help(format!("say which copy, as in `{first_copy}.{column}`"))
                }
                None => error.suggest(owner, labels()),
            });
        };
        of_unit(unit).find(|(name, _)| *name == column).map(|(_, figure)| figure).ok_or_else(|| {
            Diagnostic::error(format!("a unit has no figure `{column}`"))
                .suggest(column, of_unit(unit).map(|(name, _)| name))
        })
    }

    pub(crate) fn scale(self, legend: &Legend) -> FigureScale {
        match self {
            Self::MeanRounds | Self::MeanWinRounds | Self::Quantile(_) | Self::UnitMean(..) => {
                FigureScale::Amount
            }
            Self::Metric(metric) if !legend.metrics[metric].is_condition => FigureScale::Unknown,
            _ => FigureScale::Rate,
        }
    }

    /// The tallies do not say how a unit's sums vary, so that is read from how parts of the run differ.
    pub(crate) fn sum_in_parts(self, case: &Measured) -> Option<f64> {
        let Self::UnitMean(unit, sum) = self else { return None };
        Some(sum.of(unit, &case.legend, &case.tally))
    }

    /// Gives `None` if the figure is a mean over no battles.
    pub(crate) fn read(
        self,
        case: &Measured,
        parts: &RunningSums,
        sure: Confidence,
    ) -> Option<Estimate> {
        let rate = |interval: Interval| Estimate {
            interval,
            unseen: 0.0,
            is_unanimous: interval.value == 0.0 || interval.value == 1.0,
        };
        // The ends of the win rate's interval close in on it as battles go on.
        let win_end = |value: f64| {
            let Interval { low, high, .. } = case.rate(case.ending_weight(Ending::Win), sure);
            Estimate::plain(Interval { value, low, high })
        };
        let mean_of = |lengths: Lengths| {
            let (mean, longest) =
                (case.mean(lengths.spread(), sure)?, case.legend.max_rounds.into());
            Some(Estimate::of_mean(mean, longest, case, lengths.total, sure))
        };
        Some(match self {
            Self::Ending(ending) => rate(case.rate(case.ending_weight(ending), sure)),
            Self::Outcome(outcome) => rate(case.rate(case.outcome_weight(outcome), sure)),
            Self::Survival(unit) => rate(case.rate(case.tally.units[unit].survived, sure)),
            Self::WinLow => win_end(case.win_rate().low),
            Self::WinHigh => win_end(case.win_rate().high),
            Self::MeanRounds => mean_of(case.lengths(|_| true))?,
            Self::MeanWinRounds => mean_of(case.lengths(|ending| ending == Ending::Win))?,
            Self::Quantile(share) => quantile(case, share, sure)?,
            Self::Metric(metric) if case.legend.metrics[metric].is_condition => {
                rate(case.metric(metric, sure)?)
            }
            Self::Metric(metric) => {
                let battles = case.tally.metrics[metric].count;
                Estimate::of_mean(case.metric(metric, sure)?, f64::INFINITY, case, battles, sure)
            }
            Self::UnitMean(..) => {
                let mean = case.per_battle(self.sum_in_parts(case)?);
                let battles = case.battles().unwrap_or(1) as f64;
                let spread = Spread { weight: 1.0, mean, variance: 0.0, scale: mean.max(1.0) };
                let interval = match case.basis {
                    Basis::Exact { .. } => case.mean(spread, sure)?,
                    Basis::Sampled { .. } => parts.interval(mean, battles, sure),
                };
                let reading = Estimate::of_mean(interval, f64::INFINITY, case, battles, sure);
                Estimate { interval: reading.interval.within(0.0, f64::INFINITY), ..reading }
            }
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub(crate) interval: Interval,
    /// Every battle gave the same value.
    pub(crate) is_unanimous: bool,
    /// How far beyond the interval battles too rare to have been seen could move it. Where nothing
    /// limits their values this is infinite: one drop of a million outweighs all the other battles.
    pub(crate) unseen: f64,
}

impl Estimate {
    fn plain(interval: Interval) -> Self {
        Self { interval, is_unanimous: false, unseen: 0.0 }
    }

    /// A spread says nothing of events too rare to have been seen, so room is left for those of the
    /// usual size. `most` is the largest value that a battle could have.
    fn of_mean(
        interval: Interval,
        most: f64,
        case: &Measured,
        battles: f64,
        sure: Confidence,
    ) -> Self {
        let (value, margin) = (interval.value, interval.margin());
        if case.battles().is_none() {
            return Self::plain(interval);
        } else if margin.is_nan() {
            return Self::plain(Interval::around(value, f64::INFINITY));
        }
        let size = value.abs().max(1.0);
        let rarity = sure.rate(0.0, battles).high;
        let is_unanimous = margin * battles.sqrt() <= 1e-6 * size;
        let interval = Interval::around(value, margin + rarity * size);
        Self { interval, is_unanimous, unseen: rarity * most }
    }
}

/// The ends are the rounds at the ranks where the true quantile may lie.
fn quantile(case: &Measured, share: f64, sure: Confidence) -> Option<Estimate> {
    let lengths = case.lengths(|_| true);
    let value = lengths.quantile(share)? as f64;
    let mut interval = Interval::around(value, 0.0);
    if let Some(battles) = case.battles().map(|battles| battles as f64) {
        let reach = sure.rate(share, battles).margin() + 1.0 / battles;
        let at = |share: f64| (0.0..1.0).contains(&share).then(|| lengths.quantile(share))?;
        interval.low = at(share - reach).unwrap_or(0) as f64;
        interval.high = at(share + reach).unwrap_or(case.legend.max_rounds.into()) as f64;
    }
    Some(Estimate::plain(interval))
}

/// A sum as it stood after each part of a run, with the battles played by then.
#[derive(Clone, Debug, Default)]
pub(crate) struct RunningSums(pub(crate) Vec<(f64, f64)>);

impl RunningSums {
    fn interval(&self, mean: f64, battles: f64, sure: Confidence) -> Interval {
        let starts = [&(0.0, 0.0)].into_iter().chain(&self.0);
        let squares = starts.zip(&self.0).map(|(start, end)| {
            let (sum, size) = (end.0 - start.0, end.1 - start.1);
            (sum / size - mean) * (sum / size - mean) * size
        });
        let parts = self.0.len() as f64;
        sure.mean(mean, squares.sum::<f64>() / (parts - 1.0), battles, parts)
    }
}
