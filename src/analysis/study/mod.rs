//! How cases are measured: sampled or solved, alone or side by side.

pub(crate) mod case_list;
pub(crate) mod expect;
pub(crate) mod gather;
mod parallel;

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use crate::analysis::cases::Case;
use crate::analysis::figures::Measured;
use crate::analysis::figures::measured::Discord;
use crate::analysis::results::TableName;
use crate::analysis::results::words::{command_line, count, percent};
use crate::analysis::story;
use crate::diagnostic::{Diagnostic, Error};
use crate::fight::{Effort, Fight, Unsolved};
use crate::flag::Flag;
use crate::model::Model;
use crate::policy::Policy;
use crate::progress::Progress;
use crate::sample::{self, Failure, Sampled, Sampler};
use crate::stats::Confidence;
use crate::tally::Tally;

pub(crate) const DEFAULT_BATTLES: u64 = 1_000_000;
pub(crate) const MOST_BATTLES: u64 = 1_000_000_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Method {
    Sample {
        battles: u64,
    },
    /// Until the win rate's interval is at most `margin` either side.
    Precision {
        margin: f64,
        ceiling: u64,
    },
    Exact,
}

impl Method {
    pub(crate) fn fixed_battles(self) -> Option<u64> {
        match self {
            Self::Sample { battles } => Some(battles),
            _ => None,
        }
    }
}

/// Everything about an analysis but its cases.
#[derive(Clone)]
pub(crate) struct Study<'a> {
    pub(crate) method: Method,
    pub(crate) seed: u64,
    pub(crate) effort: Effort,
    /// The policies written in Rust, and their names in the same order.
    pub(crate) custom: &'a [Arc<dyn Policy>],
    pub(crate) custom_names: &'a [&'a str],
    pub(crate) progress: &'a dyn Progress,
    /// The tables to make.
    pub(crate) tables: Vec<TableName>,
    /// Whether to narrate an example battle.
    pub(crate) tells_story: bool,
    /// The words after `oddsmith` that ask for this analysis.
    pub(crate) arguments: Vec<String>,
    /// True while `effort` is only a share of the memory allowed.
    pub(crate) is_sharing: bool,
}

impl Default for Study<'_> {
    fn default() -> Self {
        Self {
            method: Method::Sample { battles: DEFAULT_BATTLES },
            seed: 1,
            effort: Effort::default(),
            custom: &[],
            custom_names: &[],
            progress: &(),
            tables: TableName::ALL.to_vec(),
            tells_story: false,
            arguments: Vec::new(),
            is_sharing: false,
        }
    }
}

impl Study<'_> {
    pub(crate) fn build(&self, case: &Case) -> Result<Model, Error> {
        case.blueprint.build(self.custom_names)
    }

    pub(crate) fn fight(&self, case: &Case) -> Result<Fight, Error> {
        Fight::new(self.build(case)?, self.custom, self.effort, self.progress)
    }

    /// One case, by the study's method.
    pub(crate) fn measure(&self, case: &Case, fight: &Fight) -> Result<Measured, Error> {
        if self.method == Method::Exact {
            return Ok(self.try_solve(case, fight)??);
        }
        let mut measured = self.sample(&[(case, fight)])?;
        Ok(measured.remove(0).floats())
    }

    /// The inner error says that the fight is too large, after which sampling may still work.
    pub(crate) fn try_solve(
        &self,
        case: &Case,
        fight: &Fight,
    ) -> Result<Result<Measured, Diagnostic>, Error> {
        let wants_histograms = self.tables.contains(&TableName::Damage);
        match fight.solve(wants_histograms, self.progress) {
            Ok(mut exact) => {
                exact.lacks_histograms &= wants_histograms;
                if exact.lacks_histograms && self.is_sharing && !self.effort.only_if_cheap {
                    return Err(Diagnostic::error("this case needs all of the memory").into());
                }
                Ok(Ok(Measured::solved(case, fight.model(), exact)))
            }
            Err(Unsolved::TooLarge(reason)) => Ok(Err(reason)),
            Err(Unsolved::Failed(fault)) => Err(fault.into()),
        }
    }

    /// Samples cases side by side, on the same battle numbers.
    pub(crate) fn sample(&self, cases: &[(&Case, &Fight)]) -> Result<Vec<Measured<u64>>, Error> {
        let mut series = Series::new(self, cases, 1);
        let Method::Precision { margin, ceiling } = self.method else {
            series.play_to(self.method.fixed_battles().unwrap_or(DEFAULT_BATTLES))?;
            return Ok(series.measured());
        };
        let looks = looks(ceiling);
        let confidence = Confidence::shared_by(looks.len());
        for look in looks {
            series.play_to(look)?;
            if series.win_rates().all(|rate| is_precise(rate, look, margin, confidence)) {
                return Ok(series.measured());
            }
        }
        let mut measured = series.measured();
        for case in &mut measured {
            let reached = case.clone().floats().win_rate().margin();
            if reached > margin {
                let (ceiling, margin) = (count(ceiling), percent(margin));
                let warning = format!("{ceiling} battles did not give a precision of {margin}");
                case.remarks.push(
                    Diagnostic::warning(warning)
                        .help(format!("raise {}, or leave it out", Flag::Battles)),
                );
            }
        }
        Ok(measured)
    }

    /// The first battle of a case, narrated, if the study wants one.
    pub(crate) fn story(&self, fight: &Fight) -> Result<Vec<String>, Error> {
        Ok(if self.tells_story { story::example(fight, self.seed) } else { Vec::new() })
    }

    /// A fault in a battle, with the command that shows it.
    fn failure(&self, case: &Case, Failure { battle, diagnostic, .. }: Failure) -> Error {
        let mut replay = case.replay(battle);
        if self.seed != 1 {
            replay.extend([Flag::Seed.to_string(), self.seed.to_string()]);
        }
        if self.effort.plain_only {
            replay.push(Flag::PlainEngine.to_string());
        }
        diagnostic
            .help(format!("this happens in battle {battle}: {}", command_line(&replay)))
            .into()
    }
}

/// The numbers of battles at which sampling may stop. They are fixed beforehand, so that an error
/// rate can be split among them.
pub(crate) fn looks(ceiling: u64) -> Vec<u64> {
    let round = (2..15).flat_map(|power| [10, 15, 20, 30, 50, 70].map(|it| it * 10u64.pow(power)));
    round.take_while(|&look| look < ceiling).chain([ceiling]).collect()
}

/// Stopping when the interval happens to be narrow would favour extreme estimates, so the test is of
/// the widest interval that any rate still plausible would have.
fn is_precise(rate: f64, battles: u64, margin: f64, confidence: Confidence) -> bool {
    let plausible = confidence.rate(rate, battles as f64);
    let widest = [rate, 0.5f64.clamp(plausible.low, plausible.high)];
    widest.iter().all(|&rate| Confidence::USUAL.rate(rate, battles as f64).margin() <= margin)
}

/// Cases that play on, side by side, for as long as is asked.
pub(crate) struct Series<'a> {
    study: &'a Study<'a>,
    cases: &'a [(&'a Case, &'a Fight)],
    samplers: Vec<Sampler<'a>>,
    battles: Range<u64>,
    sums: Vec<Sampled>,
}

impl<'a> Series<'a> {
    pub(crate) fn new(study: &'a Study, cases: &'a [(&'a Case, &'a Fight)], first: u64) -> Self {
        let empty = |(_, fight): &(&Case, &Fight)| Sampled {
            tally: Tally::new(fight.model()),
            won_alone: 0,
            lost_alone: 0,
        };
        Self {
            study,
            cases,
            samplers: cases.par_iter().map(|(_, fight)| fight.sampler()).collect(),
            battles: first..first,
            sums: cases.iter().map(empty).collect(),
        }
    }

    pub(crate) fn played(&self) -> u64 {
        self.battles.end - self.battles.start
    }

    /// Plays on until each case has had this many battles.
    pub(crate) fn play_to(&mut self, battles: u64) -> Result<(), Error> {
        let Study { seed, progress, .. } = *self.study;
        let more = self.battles.end..self.battles.start + battles;
        let samplers: Vec<&Sampler> = self.samplers.iter().collect();
        let played = sample::play(&samplers, seed, more.clone(), progress)
            .map_err(|failure| self.study.failure(self.cases[failure.case].0, failure))?;
        for (sum, new) in self.sums.iter_mut().zip(played) {
            sum.tally.merge(&new.tally);
            sum.won_alone += new.won_alone;
            sum.lost_alone += new.lost_alone;
        }
        self.battles.end = more.end;
        Ok(())
    }

    fn win_rates(&self) -> impl Iterator<Item = f64> {
        self.sums.iter().map(|sum| {
            let wins = sum.tally.outcomes[Model::WIN.index()].rounds.bins();
            wins.iter().map(|bin| bin.weight).sum::<u64>() as f64 / self.played() as f64
        })
    }

    /// Each case as it stands so far.
    pub(crate) fn measured(&self) -> Vec<Measured<u64>> {
        let cases = self.cases.iter().zip(&self.sums).map(|((case, fight), sum)| Measured {
            discord: Discord { won_alone: sum.won_alone, lost_alone: sum.lost_alone },
            ..Measured::sampled(case, fight.model(), sum.tally.clone(), self.played())
        });
        cases.collect()
    }
}
