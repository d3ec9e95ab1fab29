//! Decides whether targets hold, playing no more battles than that takes.

use super::BalanceTarget;
use crate::analysis::cases::Case;
use crate::analysis::figures::Measured;
use crate::analysis::figures::figure::{Estimate, Figure, RunningSums};
use crate::analysis::results::ColumnKind::{Count, Number, Setting, Text};
use crate::analysis::results::number::Quantity;
use crate::analysis::results::words::{counted, with_interval};
use crate::analysis::results::{Cell, Row, Table, TableName, row};
use crate::analysis::study::{Method, Series, Study, looks};
use crate::diagnostic::Error;
use crate::fight::Fight;
use crate::flag::Flag;
use crate::stats::{Confidence, Interval};

/// The first look is played in this many parts, if a figure's spread has to be read from them.
const PARTS: u64 = 32;

/// A solved figure that is this sharp, and has a bound within its error, is on that bound.
const SHARP: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Pass,
    Fail,
    Undecided,
}

impl Verdict {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Undecided => "undecided",
        }
    }

    /// The joint verdict on targets that must all hold.
    pub(crate) fn of_all<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        findings.into_iter().fold(Self::Pass, |all, one| match (all, one.verdict) {
            (Self::Fail, _) | (_, Self::Pass) => all,
            (_, worse) => worse,
        })
    }
}

/// What was found of one target.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub(crate) target: BalanceTarget,
    /// It is `None` if the figure is a mean over no battles.
    pub(crate) found: Option<Interval>,
    pub(crate) verdict: Verdict,
    /// It is `None` if the case was solved.
    pub(crate) battles: Option<u64>,
    /// It is a sampled mean of values without a limit, and every battle gave the same.
    never_varied: bool,
}

/// How far sampling has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum SamplingStage {
    /// More battles can follow.
    Early,
    /// They can, but this is one setting of many, and a clear miss is not worth them.
    Screening,
    Final,
}

impl BalanceTarget {
    /// `is_last` says that this schedule ends here, whatever its stage.
    fn judge(
        &self,
        case: &Measured,
        parts: &RunningSums,
        sure: Confidence,
        stage: SamplingStage,
        is_last: bool,
    ) -> Finding {
        let battles = case.battles();
        let finding = |found, verdict, never_varied| Finding {
            target: self.clone(),
            found,
            verdict,
            battles,
            never_varied,
        };
        let Some(Estimate { mut interval, is_unanimous, unseen }) =
            self.figure.read(case, parts, sure)
        else {
            return finding(None, if is_last { Verdict::Fail } else { Verdict::Undecided }, false);
        };
        let is_sharp =
            battles.is_none() && interval.margin() <= SHARP * interval.value.abs().max(1.0);
        let holds = |value| (interval.low..=interval.high).contains(&value);
        if let Some(end) = self.ends().find(|end| is_sharp && holds(end.value)) {
            interval = Interval::around(end.value, 0.0);
        }
        let Interval { value, mut low, mut high } = interval;
        // No number of battles could clear a bound that every battle is on, as in `timeout_rate <= 0`.
        if is_last && is_unanimous {
            low = if self.least.is_some_and(|end| end.is_at(value)) { value } else { low };
            high = if self.most.is_some_and(|end| end.is_at(value)) { value } else { high };
        }
        let never_varied = is_unanimous && unseen.is_infinite();
        let verdict = match (stage, self.verdict(low, high)) {
            (SamplingStage::Final, verdict) => verdict,
            (SamplingStage::Screening, Verdict::Fail) if !never_varied => Verdict::Fail,
            // What passes a screening is judged again.
            (SamplingStage::Screening, Verdict::Pass) if is_last => Verdict::Pass,
            _ => self.verdict(low - unseen, high + unseen),
        };
        finding(Some(interval), verdict, never_varied)
    }

    fn verdict(&self, low: f64, high: f64) -> Verdict {
        if self.is_under(high) || self.is_over(low) {
            Verdict::Fail
        } else if self.is_under(low) || self.is_over(high) {
            Verdict::Undecided
        } else {
            Verdict::Pass
        }
    }
}

impl Finding {
    /// How far the value is above (or, if negative, below) what is wanted: in points of a rate, and
    /// otherwise as a share of the bound.
    pub(crate) fn miss(&self) -> f64 {
        let Some(Interval { value, .. }) = self.found else { return -1.0 };
        let BalanceTarget { least, most, .. } = self.target;
        let (end, sign) = match (least, most) {
            (Some(end), _) if self.target.is_under(value) => (end.value, -1.0),
            (_, Some(end)) if self.target.is_over(value) => (end.value, 1.0),
            _ => return 0.0,
        };
        sign * ((value - end).abs() / self.target.size()).max(SHARP)
    }

    /// How far off [`Self::miss`] may be.
    pub(crate) fn doubt(&self) -> f64 {
        self.found.map_or(0.0, |found| found.margin() / self.target.size()).max(SHARP)
    }

    /// "win_rate 75.44% (75.31% to 75.57%)".
    pub(crate) fn reading(&self) -> String {
        let quantity = if self.target.is_rate { Quantity::Rate } else { Quantity::Amount };
        let Some(mut found) = self.found else { return format!("no {}", self.target.name) };
        if self.never_varied || !found.margin().is_finite() {
            found = Interval::around(found.value, 0.0);
        }
        format!("{} {}", self.target.name, with_interval(found, quantity))
    }

    /// What the verdict cannot vouch for, as the end of a sentence.
    pub(crate) fn caveat(&self) -> Option<String> {
        let battles = counted(self.battles.filter(|_| self.never_varied)?, "battle");
        Some(format!(
            "`{}` never varied in {battles}, so a rare large value could still move its mean. Raise {}, or try {}.",
            self.target.name,
            Flag::Battles,
            Flag::Exact
        ))
    }

    pub(crate) fn wanted(&self) -> &str {
        &self.target.text
    }

    /// Its row of `checks`.
    pub(crate) fn row(&self, case: &Case) -> Row {
        let cells = row![
            &*case.file,
            self.wanted(),
            self.found.map(|found| found.value),
            self.found.map(|found| found.low),
            self.found.map(|found| found.high),
            self.verdict.as_str(),
            if self.battles.is_some() { "sampled" } else { "exact" },
            self.battles,
        ];
        [vec![Cell::from(&*case.label)], case.settings.clone(), cells].concat()
    }
}

/// The `checks` table, without rows.
pub(crate) fn checks_table(varied: &[String]) -> Table {
    let own = [
        ("file", Text),
        ("expect", Text),
        ("value", Number),
        ("low", Number),
        ("high", Number),
        ("verdict", Text),
        ("method", Text),
        ("battles", Count),
    ];
    let varied = varied.iter().map(|path| (path.as_str(), Setting));
    Table::new(TableName::Checks, [("case", Text)].into_iter().chain(varied).chain(own))
}

/// Which battles a case is judged on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SamplingPlan {
    pub(crate) first_battle: u64,
    pub(crate) at_least: u64,
    pub(crate) at_most: u64,
    /// Whether one failure makes the other verdicts needless.
    pub(crate) ends_at_failure: bool,
}

impl SamplingPlan {
    /// From battle 1, until each target is decided or the method allows no more.
    pub(crate) fn up_to(method: Method, at_least: u64) -> Self {
        let at_most = match method {
            Method::Sample { battles } => battles,
            // This many battles give that precision, whatever the rate is.
            Method::Precision { margin, ceiling } => ceiling.min((1.0 / margin / margin) as u64),
            Method::Exact => 1,
        };
        Self { first_battle: 1, at_least, at_most, ends_at_failure: false }
    }

    /// Battles that do not start from the first only choose what is to be judged again.
    fn stage(self, look: u64) -> SamplingStage {
        match look == self.at_most && self.first_battle == 1 {
            true => SamplingStage::Final,
            false if self.ends_at_failure => SamplingStage::Screening,
            false => SamplingStage::Early,
        }
    }

    /// The last look gets half of the error rate, since it decides the close cases.
    fn looks(self) -> Vec<(u64, Confidence)> {
        let mut looks = looks(self.at_most);
        looks.retain(|&look| look >= self.at_least.min(self.at_most));
        let early = looks.len() - 1;
        let sure = |look| match look == self.at_most {
            true => Confidence::shared_by(if early > 0 { 2 } else { 1 }),
            false => Confidence::shared_by(2 * early),
        };
        looks.into_iter().map(|look| (look, sure(look))).collect()
    }
}

impl Measured {
    /// The verdicts on a case that was solved.
    pub(crate) fn verdicts(&self, targets: &[BalanceTarget]) -> Vec<Finding> {
        let judge = |target: &BalanceTarget| {
            target.judge(
                self,
                &RunningSums::default(),
                Confidence::USUAL,
                SamplingStage::Final,
                true,
            )
        };
        targets.iter().map(judge).collect()
    }
}

impl Study<'_> {
    /// Solves the case if the method says so, and otherwise samples until the intervals clear the bounds.
    pub(crate) fn judge(
        &self,
        (case, fight): (&Case, &Fight),
        targets: &[BalanceTarget],
        sampling_plan: SamplingPlan,
    ) -> Result<(Measured, Vec<Finding>), Error> {
        if self.method == Method::Exact {
            let measured = self.measure(case, fight)?;
            let findings = measured.verdicts(targets);
            return Ok((measured, findings));
        }
        let cases = [(case, fight)];
        let mut series = Series::new(self, &cases, sampling_plan.first_battle);
        let mut parts = vec![RunningSums::default(); targets.len()];
        let needs_parts = targets.iter().any(|it| matches!(it.figure, Figure::UnitMean(..)));
        let mut play_to = |battles: u64, parts: &mut [RunningSums]| {
            series.play_to(battles)?;
            let measured = series.measured().remove(0).floats();
            for (target, parts) in targets.iter().zip(parts) {
                parts.0.extend(target.figure.sum_in_parts(&measured).zip(Some(battles as f64)));
            }
            Ok::<_, Error>(measured)
        };
        let looks = sampling_plan.looks();
        let pieces = if needs_parts { PARTS.min(looks[0].0) } else { 1 };
        for piece in 1..pieces {
            play_to(looks[0].0 * piece / pieces, &mut parts)?;
        }
        let mut findings: Vec<Finding> = Vec::new();
        for (look, sure) in looks {
            let (measured, is_final) = (play_to(look, &mut parts)?, look == sampling_plan.at_most);
            let judged = targets.iter().zip(&parts).enumerate().map(|(index, (target, parts))| {
                let new = target.judge(&measured, parts, sure, sampling_plan.stage(look), is_final);
                let settled = findings.get(index).filter(|old| old.verdict != Verdict::Undecided);
                settled.filter(|_| new.verdict == Verdict::Undecided).cloned().unwrap_or(new)
            });
            findings = judged.collect();
            let is_lost =
                sampling_plan.ends_at_failure && Verdict::of_all(&findings) == Verdict::Fail;
            if is_final || is_lost || findings.iter().all(|it| it.verdict != Verdict::Undecided) {
                return Ok((measured, findings));
            }
        }
        unreachable!("the last look is final")
    }
}
