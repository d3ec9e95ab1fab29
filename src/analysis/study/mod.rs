//! How cases are measured: sampled or solved, alone or side by side.

pub(crate) mod case_list;
pub(crate) mod difference;
pub(crate) mod expect;
pub(crate) mod gather;
mod parallel;
mod series;

use std::sync::Arc;

pub(crate) use series::Series;

use crate::analysis::cases::Case;
use crate::analysis::figures::Measured;
use crate::analysis::figures::legend::Legend;
use crate::analysis::results::words::{command_line, count, percent};
use crate::analysis::results::{Criterion, TableName};
use crate::analysis::story;
use crate::diagnostic::{Diagnostic, Error, Place};
use crate::engine::MaxHp;
use crate::fight::{Effort, Fight, Unsolved};
use crate::flag::Flag;
use crate::model::Model;
use crate::policy::Policy;
use crate::progress::ProgressListener;
use crate::sample::Failure;
use crate::stats::Confidence;

pub(crate) const DEFAULT_BATTLES: u64 = 1_000_000;
/// With this many battles, any win rate is known to about 2 points.
const EXPERT_BATTLES: u64 = 2_500;
pub(crate) const MOST_BATTLES: u64 = 1_000_000_000_000_000;

const MEMORY_FOR_HP_SHARES: u64 = 64 << 20;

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
    /// True if the user chose no method, so that a question may spend battles as it sees fit.
    pub(crate) is_method_open: bool,
    pub(crate) criterion: Criterion,
    pub(crate) seed: u64,
    pub(crate) effort: Effort,
    /// The policies written in Rust, and their names in the same order.
    pub(crate) custom: &'a [Arc<dyn Policy>],
    pub(crate) custom_names: &'a [&'a str],
    pub(crate) progress: &'a dyn ProgressListener,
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
            is_method_open: false,
            criterion: Criterion::default(),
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
        if self.progress.is_cancelled() {
            return Err(Diagnostic::cancelled().into());
        }
        let model = case.definition.build(self.custom_names)?;
        if !self.criterion.is_win_rate() {
            let place = Place::detached(Flag::By.to_string(), &self.criterion.figure);
            self.criterion.figure_in(&Legend::of(&model)).map_err(|error| error.at(&place))?;
        }
        Ok(model)
    }

    /// The study for a fight with an expert, and what to say if that plays fewer battles than usual.
    pub(crate) fn for_experts(&self) -> (Self, Option<Diagnostic>) {
        if !self.is_method_open {
            return (self.clone(), None);
        }
        let notice = Diagnostic::notice(format!(
            "`expert` looks ahead at every choice, so each case plays {} battles, which gives about ±2 points",
            count(EXPERT_BATTLES)
        ));
        let study = Self {
            method: Method::Sample { battles: EXPERT_BATTLES },
            is_method_open: false,
            ..self.clone()
        };
        (
            study,
            Some(notice.help(format!("for more, add {} or {}", Flag::Battles, Flag::Precision))),
        )
    }

    /// The seed that a stream of battles is played with. See [`Case::stream`].
    pub(crate) fn seed_of(&self, stream: u64) -> u64 {
        // So large a stride keeps the streams of nearby seeds apart.
        self.seed.wrapping_add(stream.wrapping_mul(1_000_000_000_039))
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
                exact.tally.timeline.take_if(|_| !self.wants_timeline());
                let mut solved = Measured::solved(case, fight.model(), exact);
                self.solve_hp_shares(case, fight.model(), &mut solved);
                Ok(Ok(solved))
            }
            Err(Unsolved::TooLarge(reason)) => Ok(Err(reason)),
            Err(Unsolved::Failed(fault)) => Err(fault.into()),
        }
    }

    pub(crate) fn wants_timeline(&self) -> bool {
        self.tables.iter().any(|table| table.is_of_timeline())
    }

    /// A `max_hp` that is rolled multiplies the states, so where no rule reads it only the timeline pays for it.
    fn solve_hp_shares(&self, case: &Case, model: &Model, solved: &mut Measured) {
        let (Some(timeline), Some(column)) =
            (&mut solved.tally.timeline, MaxHp::hidden_column(model))
        else {
            return;
        };
        let attempt = || {
            let mut model = self.build(case).ok()?;
            model.layout.key_columns.push(column);
            let max_memory = self.effort.max_memory.min(MEMORY_FOR_HP_SHARES);
            let effort = Effort { max_memory, ..self.effort };
            let fight = Fight::new(model, self.custom, effort, self.progress).ok()?;
            fight.solve(false, self.progress).ok()?.tally.timeline
        };
        match attempt() {
            Some(whole) => *timeline = whole,
            None => solved.remarks.push(
                Diagnostic::notice(
                    "`mean_hp_share` is too large to solve, since `max_hp` varies, and is left out",
                )
                .help("everything else is exact; sample to get it"),
            ),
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
    fn failure(
        &self,
        case: &Case,
        seed: u64,
        Failure { battle, diagnostic, .. }: Failure,
    ) -> Error {
        let mut replay = case.replay(battle);
        if seed != 1 {
            replay.extend([Flag::Seed.to_string(), seed.to_string()]);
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
