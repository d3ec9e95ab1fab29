//! Spends battles on the settings where they decide something.
//!
//! Settings are first screened on a few battles, which drops those that clearly miss. The rest are
//! judged anew on other battles, so that no setting is listed for the luck that got it picked.

use std::collections::BTreeMap;

use super::search::Tried;
use super::space::Space;
use super::trial::SettingTrial;
use super::{Tuning, search};
use crate::analysis::cases::{Case, blame};
use crate::analysis::study::expect::{BalanceTarget, Finding, SamplingPlan, Verdict};
use crate::analysis::study::gather::{CaseOutput, Wanted};
use crate::analysis::study::{MOST_BATTLES, Method, Study};
use crate::diagnostic::Error;

/// The most battles in which a setting is screened.
const SCREENING: u64 = 10_000;
/// The battles that choose among the settings that come nearest, when none meets the targets.
const RUN_OFF: u64 = 100_000;
/// How many go into that choice on each side, by each of two measures.
const SHORTLIST: usize = 5;
const MOST_SIDES: usize = 4;
/// A search crowds its points at the bounds, where each takes long to confirm.
const MOST_CONFIRMED: usize = 200;

/// A setting that was judged, with what the report would show of each case.
pub(super) struct JudgedSetting {
    pub(super) trial: SettingTrial,
    pub(super) cases: Vec<(Case, CaseOutput, Vec<Finding>)>,
}

pub(super) struct SettingJudge<'a> {
    pub(super) tuning: &'a Tuning,
    pub(super) space: Space<'a>,
    pub(super) study: &'a Study<'a>,
}

impl SettingJudge<'_> {
    /// The battles that `run` would play, until one target fails or all pass.
    fn in_earnest(&self) -> SamplingPlan {
        SamplingPlan { ends_at_failure: true, ..SamplingPlan::up_to(self.study.method, SCREENING) }
    }

    /// All of those, so that the figures are the ones that `run` gives.
    fn in_full(&self) -> SamplingPlan {
        SamplingPlan::up_to(self.study.method, MOST_BATTLES)
    }

    /// Battles that follow those, and so have nothing in common with them.
    fn beforehand(&self, at_least: u64, at_most: u64) -> SamplingPlan {
        let earnest = self.in_earnest();
        let (first_battle, at_most) = (earnest.at_most + 1, at_most.min(earnest.at_most));
        SamplingPlan { first_battle, at_least, at_most, ..earnest }
    }

    /// Judges points in parallel. What is for the report must have been judged from battle 1.
    fn judge(
        &self,
        points: &[usize],
        sampling_plan: SamplingPlan,
        mut take: impl FnMut(JudgedSetting),
    ) -> Result<(), Error> {
        let tables =
            if sampling_plan.first_battle == 1 { self.study.tables.clone() } else { Vec::new() };
        let wanted = Wanted::among(&tables);
        let work = |study: &Study, index: usize| {
            let (point, mut cases) = (points[index], Vec::new());
            for (base, expects) in &self.tuning.cases {
                let case = self.tuning.case(base, point)?;
                let judged = study.fight(&case).and_then(|fight| {
                    study.judge(
                        (&case, &fight),
                        &BalanceTarget::all(expects, fight.model())?,
                        sampling_plan,
                    )
                });
                let (measured, findings) = judged.map_err(|error| blame(&case, error))?;
                cases.push((case, wanted.output_of(measured), findings));
            }
            study.progress.finished_case();
            let findings: Vec<&Finding> = cases.iter().flat_map(|(.., found)| found).collect();
            Ok(JudgedSetting {
                trial: SettingTrial::new(point, self.space.distance(point), &findings),
                cases,
            })
        };
        Study { tables, ..self.study.clone() }.in_order(points.len(), work, &mut take)
    }

    /// Hears points, notes how they fared, and gives those that are worth keeping.
    fn judge_again(
        &self,
        points: &[usize],
        sampling_plan: SamplingPlan,
        tried: &mut Tried,
        keeps: fn(&SettingTrial) -> bool,
    ) -> Result<Vec<JudgedSetting>, Error> {
        let mut kept = Vec::new();
        self.study.progress.expect_cases(points.len() as u64);
        self.judge(points, sampling_plan, |judged| {
            tried.insert(judged.trial.point, judged.trial.clone());
            kept.extend(keeps(&judged.trial).then_some(judged));
        })?;
        Ok(kept)
    }

    pub(super) fn screen(&self) -> Result<Tried, Error> {
        let (most, mut tried) = (self.tuning.most_points, Tried::new());
        self.study.progress.expect_cases(most.min(self.space.points()) as u64);
        loop {
            let points = search::next(&self.space, &tried, most);
            if points.is_empty() {
                return Ok(tried);
            }
            self.judge(
                &points,
                self.beforehand(1, SCREENING),
                |JudgedSetting { trial, .. }| {
                    tried.insert(trial.point, trial);
                },
            )?;
        }
    }

    /// The settings that meet the targets, nearest first, and the promising points that were passed over.
    pub(super) fn confirm(
        &self,
        tried: &mut Tried,
    ) -> Result<(Vec<JudgedSetting>, Vec<usize>), Error> {
        let mut hopeful: Vec<&SettingTrial> =
            tried.values().filter(|it| it.verdict != Verdict::Fail).collect();
        hopeful.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let is_sampled = self.study.method != Method::Exact;
        let is_crowded = is_sampled && tried.len() < self.space.points();
        let stride = if is_crowded { hopeful.len().div_ceil(MOST_CONFIRMED / 2).max(1) } else { 1 };
        let mut surest = hopeful.clone();
        surest.retain(|trial| trial.miss == 0.0);
        surest.sort_by_key(|trial| trial.verdict != Verdict::Pass);
        let surest: Vec<usize> =
            surest.iter().take(MOST_CONFIRMED / 2).map(|it| it.point).collect();
        let (mut points, mut passed_over) = (Vec::new(), Vec::new());
        for (place, trial) in hopeful.iter().enumerate() {
            let is_picked = place % stride == 0 || surest.contains(&trial.point);
            if is_picked { &mut points } else { &mut passed_over }.push(trial.point);
        }
        let passes = |trial: &SettingTrial| trial.verdict == Verdict::Pass;
        let mut listed = self.judge_again(&points, self.in_earnest(), tried, passes)?;
        while let Some(best) = listed.first().filter(|_| is_sampled).map(|it| it.trial.point) {
            let again = self.judge_again(&[best], self.in_full(), tried, passes)?;
            let is_confirmed = !again.is_empty();
            listed.splice(..1, again);
            if is_confirmed {
                break;
            }
        }
        Ok((listed, passed_over))
    }

    /// The setting that comes nearest on each side of the targets.
    pub(super) fn nearest(&self, tried: &mut Tried) -> Result<Vec<JudgedSetting>, Error> {
        let is_at_jump = |trial: &SettingTrial| {
            let neighbours = self.space.neighbours(trial.point).into_iter();
            neighbours.filter_map(|point| tried.get(&point)).any(|other| other.straddles(trial))
        };
        let mut at_jumps = Vec::new();
        let mut shortlist = Vec::new();
        for side in by_side(tried.values()) {
            let jumps = side.iter().filter(|trial| is_at_jump(trial)).take(SHORTLIST);
            at_jumps.extend(jumps.map(|trial| trial.point));
            shortlist.extend(side.iter().take(SHORTLIST).map(|trial| trial.point));
        }
        shortlist.extend(&at_jumps);
        shortlist.sort_unstable();
        shortlist.dedup();
        let mut finalists = Tried::new();
        self.judge_again(&shortlist, self.beforehand(RUN_OFF, RUN_OFF), &mut finalists, |_| false)?;
        let winners = by_side(finalists.values()).into_iter().filter_map(|side| {
            // Among settings that are level, the one next to a jump tells the designer most.
            let level = side.iter().filter(|it| it.miss - side[0].miss <= it.doubt + side[0].doubt);
            let is_away_from_jump = |trial: &SettingTrial| !at_jumps.contains(&trial.point);
            level.min_by_key(|trial| is_away_from_jump(trial)).map(|trial| trial.point)
        });
        let mut winners: Vec<usize> = winners.collect();
        winners.sort_unstable();
        self.judge_again(&winners, self.in_full(), tried, |_| true)
    }
}

/// The sides that are missed least, each with its nearest misses first.
fn by_side<'a>(trials: impl Iterator<Item = &'a SettingTrial>) -> Vec<Vec<&'a SettingTrial>> {
    // Solved figures on a plateau differ by rounding error, which must not outweigh the distance.
    let miss = |trial: &SettingTrial| (trial.miss * 1e10).round();
    let mut sides = BTreeMap::<_, Vec<&SettingTrial>>::new();
    trials.for_each(|trial| sides.entry(trial.side()).or_default().push(trial));
    let mut sides: Vec<Vec<&SettingTrial>> = sides.into_values().collect();
    for side in &mut sides {
        side.sort_by(|a, b| miss(a).total_cmp(&miss(b)).then(a.distance.total_cmp(&b.distance)));
    }
    sides.sort_by(|a, b| a[0].miss.total_cmp(&b[0].miss));
    sides.truncate(MOST_SIDES);
    sides
}
