//! Finds how far a parameter can move before the figure changes.

use super::baseline::{Performance, summary};
use crate::analysis::cases::Case;
use crate::analysis::cases::parameter::Parameter;
use crate::analysis::study::difference::Difference;
use crate::analysis::study::gather::CaseSummary;
use crate::analysis::study::{Method, Series, Study, looks};
use crate::diagnostic::Error;
use crate::fight::{Effort, Fight};
use crate::stats::Confidence;

/// If this many battles all end as they did before, the turn is taken to change nothing.
const ALIKE_BATTLES: u64 = 20_000;

/// The most battles spent on showing that a change is more than noise.
const PROVING_BATTLES: u64 = 100_000;

/// This replaces both of those limits when there are many stats, to keep the run short.
const REDUCED_BATTLES: u64 = 2_000;

/// What changing a parameter does to the figure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shift {
    None,
    /// The figure really changes. This holds the new figures, if they were solved.
    Real(Option<Performance>),
    /// Some battles end otherwise, but perhaps as many for the better as for the worse.
    Unclear,
    /// The scenario has errors with that value, or is then too large to solve.
    Unknown,
}

/// The smallest change to a parameter that does anything, or `Shift::None` and the furthest that was tried.
#[derive(Clone, Copy, Debug)]
pub(super) struct Breakpoint {
    pub(super) increments: i64,
    pub(super) shift: Shift,
}

/// Compares changes to a parameter with the case as it stands: exactly if that is asked for or cheap, and
/// otherwise on the plain engine, where a change that matters to no battle leaves every roll as it was.
pub(super) struct Probe<'a> {
    case: &'a Case,
    fight: Fight,
    solved: Option<CaseSummary>,
    sure: Confidence,
    /// The most battles that any one turn plays.
    most_battles: u64,
}

impl<'a> Probe<'a> {
    /// `edges` is how many will be looked for.
    pub(super) fn new(case: &'a Case, edges: usize, study: &Study) -> Result<Self, Error> {
        let study = probing(study);
        let fight = study.fight(case)?;
        let solved = study.try_solve(case, &fight)?.ok().map(|solved| summary(solved, &study));
        let sure = Confidence::shared_by(edges * looks(PROVING_BATTLES).len());
        Ok(Self { case, fight, solved, sure, most_battles: PROVING_BATTLES })
    }

    pub(super) fn thrifty(self) -> Self {
        Self { most_battles: REDUCED_BATTLES, ..self }
    }

    pub(super) fn is_exact(&self) -> bool {
        self.solved.is_some()
    }

    /// Tries only the furthest turn on the side that `step` is on. Any change there is unclear.
    pub(super) fn furthest(
        &self,
        parameter: &Parameter,
        step: i64,
        study: &Study,
    ) -> Option<Breakpoint> {
        let increments = step.signum() * reach(parameter, step.signum())?;
        let shift = self.shift(parameter, increments, false, &probing(study));
        Some(Breakpoint {
            increments,
            shift: if shift == Shift::None { shift } else { Shift::Unclear },
        })
    }

    /// Looks to the side that `step` is on, ever further, and then closes in.
    pub(super) fn edge(
        &self,
        parameter: &Parameter,
        step: i64,
        study: &Study,
    ) -> Option<Breakpoint> {
        let (study, side) = (probing(study), step.signum());
        let reach = reach(parameter, side)?;
        let doubling = (0..62).map(|power| 1 << power).take_while(|&increments| increments < reach);
        let mut tries: Vec<i64> = doubling.chain([step.abs(), reach]).collect();
        tries.sort_unstable();
        tries.dedup();
        let shift =
            |increments: i64, proves| self.shift(parameter, side * increments, proves, &study);
        let (mut same, mut changed) = (0, None);
        for increments in tries {
            match shift(increments, false) {
                Shift::None => same = increments,
                other => {
                    changed = Some((increments, other));
                    break;
                }
            }
        }
        let Some(mut changed) = changed else {
            return Some(Breakpoint { increments: side * same, shift: Shift::None });
        };
        while changed.0 - same > 1 {
            let middle = same.midpoint(changed.0);
            match shift(middle, false) {
                Shift::None => same = middle,
                other => changed = (middle, other),
            }
        }
        let (increments, found) = changed;
        let shift = if found == Shift::Unclear { shift(increments, true) } else { found };
        Some(Breakpoint { increments: side * increments, shift })
    }

    /// Whether a chance or a factor tells at every increment, given its edges down and up. At the end of
    /// its range it can tell on one side only, and must then tell again at the next increment.
    pub(super) fn is_smooth(
        &self,
        parameter: &Parameter,
        edges: [Option<Breakpoint>; 2],
        study: &Study,
    ) -> bool {
        let at_once = |edge: &Breakpoint| edge.increments.abs() == 1 && edge.shift != Shift::None;
        let tells_again = |increments: i64| {
            let adjusted = parameter.adjusted(self.case, increments).ok()?;
            let study = &probing(study);
            let probe = match self.is_exact() {
                true => Probe::new(&adjusted, 1, study).ok()?,
                false => Probe {
                    case: &adjusted,
                    fight: study.fight(&adjusted).ok()?,
                    solved: None,
                    ..*self
                },
            };
            Some(probe.shift(parameter, 2 * increments, false, study))
        };
        match edges.map(|edge| edge.filter(at_once)) {
            _ if parameter.is_whole() => false,
            [None, None] => false,
            [Some(_), Some(_)] => true,
            [Some(edge), None] | [None, Some(edge)] => {
                matches!(tells_again(edge.increments), Some(Shift::Real(_) | Shift::Unclear))
            }
        }
    }

    /// Whether a turn is certain to leave the figure as it is.
    pub(super) fn rules_out(&self, parameter: &Parameter, increments: i64, study: &Study) -> bool {
        self.is_exact() && self.shift(parameter, increments, false, &probing(study)) == Shift::None
    }

    /// Unless it `proves`, sampling stops as soon as any battle ends otherwise.
    fn shift(&self, parameter: &Parameter, increments: i64, proves: bool, study: &Study) -> Shift {
        let attempt = || -> Result<Shift, Error> {
            let adjusted = parameter.adjusted(self.case, increments)?;
            let fight = study.fight(&adjusted)?;
            let Some(before) = &self.solved else {
                return self.sample((&adjusted, &fight), proves, study);
            };
            let after = summary(study.try_solve(&adjusted, &fight)??, study);
            let is_nil = Difference::between([&after, before], &study.criterion, self.sure).is_nil;
            Ok(if is_nil { Shift::None } else { Shift::Real(Some(Performance::of(&after))) })
        };
        attempt().unwrap_or(Shift::Unknown)
    }

    fn sample(
        &self,
        adjusted: (&Case, &Fight),
        proves: bool,
        study: &Study,
    ) -> Result<Shift, Error> {
        let cases = [(self.case, &self.fight), adjusted];
        let mut series = Series::new(study, &cases, 1);
        let most = if proves { self.most_battles } else { self.most_battles.min(ALIKE_BATTLES) };
        let mut shift = Shift::None;
        for look in looks(most.min(study.method.fixed_battles().unwrap_or(most))) {
            series.play_to(look)?;
            let summaries = series.measured().into_iter().map(|it| summary(it.floats(), study));
            let summaries: Vec<CaseSummary> = summaries.collect();
            let difference =
                Difference::between([&summaries[1], &summaries[0]], &study.criterion, self.sure);
            if difference.is_real {
                return Ok(Shift::Real(None));
            } else if !difference.is_nil {
                shift = Shift::Unclear;
                if !proves {
                    break;
                }
            }
        }
        Ok(shift)
    }
}

/// How many increments are tried to one side, which is -1 or 1. Nothing for a stat that is rolled.
fn reach(parameter: &Parameter, side: i64) -> Option<i64> {
    Some(match parameter.increments()? {
        0 => 100,
        now if now.signum() != side => now.abs(),
        now => now.abs().max(10),
    })
}

fn probing<'a>(study: &Study<'a>) -> Study<'a> {
    let only_if_cheap = study.method != Method::Exact;
    let effort = Effort { only_if_cheap, plain_only: true, ..study.effort };
    Study { effort, tables: Vec::new(), ..study.clone() }
}
