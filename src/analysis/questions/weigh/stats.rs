//! Moves each stat a step down and up, and looks for its breakpoints.

use super::WeighFindings;
use super::baseline::{Baseline, MakeVariant, Performance, VariantResult};
use super::choice::{ChosenStats, Patterns};
use super::probe::{Probe, Shift};
use super::weight::{self, Impact, StatWeight, StepResult};
use crate::analysis::cases::Case;
use crate::analysis::cases::parameter::Parameter;
use crate::analysis::results::words::{count, counted};
use crate::analysis::study::gather::Gatherer;
use crate::analysis::study::{DEFAULT_BATTLES, Method, Study};
use crate::diagnostic::{Diagnostic, Error};
use crate::fight::Fight;
use crate::flag::Flag;
use crate::stats::Confidence;

/// Left to itself, `weigh` plays this many passes, each with four times the battles for fewer steps.
const PASSES: u32 = 3;
const BATTLES_A_PASS: u64 = 1_000_000;
const FEWEST_BATTLES: u64 = 1_000;

/// It then looks for the breakpoints of this many stats that a step moves, and of as many that it does not.
const MOST_SEARCHED: usize = 12;

/// `share` is the size of a step, as a share of each value.
pub(super) fn weigh(
    (case, fight): (&Case, &Fight),
    patterns: &Patterns,
    share: f64,
    study: &Study,
    gatherer: &mut Gatherer,
) -> Result<WeighFindings, Error> {
    let ChosenStats { read, unread, left_out, .. } = patterns.stats(case, fight.model(), study);
    let steps = 2 * read.len();
    let probe = Probe::new(case, steps, study)?;
    // A few steps of a fight that is quick to solve are quick to sample in full.
    let is_thrifty = study.is_method_open && (!probe.is_exact() || read.len() > 2 * MOST_SEARCHED);
    let first_pass =
        (BATTLES_A_PASS / steps.max(1) as u64).clamp(FEWEST_BATTLES, DEFAULT_BATTLES / 16);
    let most = is_thrifty.then_some(first_pass * 4u64.pow(PASSES - 1));
    let baseline = Baseline::new((case, fight), most, study, gatherer)?;
    let (study, now) = (&baseline.study, Performance::of(&baseline.now));

    let make = |step: usize| {
        let parameter = &read[step / 2];
        let case = parameter.adjusted(case, [-1, 1][step % 2] * parameter.step(share)).ok()?;
        study.fight(&case).ok().map(|fight| (case, fight))
    };
    let trials = match is_thrifty {
        true => in_passes(&baseline, steps, &make, first_pass),
        false => baseline.trials(steps, &make, Confidence::shared_by(steps))?,
    };
    let weight = |parameter: &Parameter, sides| StatWeight::new(parameter, share, now, sides);
    let stepped = read.iter().zip(trials.chunks(2));
    let mut weights: Vec<StatWeight> =
        stepped.map(|(it, two)| weight(it, [two[0], two[1]].map(StepResult::of))).collect();
    weights.sort_by(|a, b| b.impact_range().total_cmp(&a.impact_range()));
    let probe = if is_thrifty { probe.thrifty() } else { probe };
    let unsearched = find_edges(&mut weights, &probe, is_thrifty, study)?;
    let still = StepResult { effect: Impact::None, after: Some(now), edge: None };
    weights.extend(unread.iter().map(|it| StatWeight { is_read: false, ..weight(it, [still; 2]) }));
    weights.sort_by(|a, b| {
        b.impact_range().total_cmp(&a.impact_range()).then(a.sort().cmp(&b.sort()))
    });

    let (report, criterion) = (&gatherer.report, &study.criterion);
    let mut notes = weight::notes(&weights, &left_out, criterion);
    if let Some(most) = most {
        let (least, most, only) = (count(first_pass), count(most), Flag::Only);
        let mut note = format!(
            "Each step played {least} battles, and the largest or most doubtful up to {most}."
        );
        if unsearched > 0 {
            let stats = counted(unsearched as u64, "lesser stat");
            note += &format!(
                " The breakpoints of {stats} were not looked for; {only} narrows the search."
            );
        }
        notes.push(note);
    }
    let rates = trials.iter().flatten().map(|trial| trial.after.win_rate);
    Ok(WeighFindings {
        rows: weights.iter().map(|weight| weight.row(&case.label, criterion)).collect(),
        headline: weight::headline(&weights, &fight.model().teams[0].name, report),
        notes,
        win_rates: rates.chain([now.win_rate]).collect(),
    })
}

/// Each pass plays fresh battles, so a step keeps none of the luck that got it there.
fn in_passes(
    baseline: &Baseline,
    steps: usize,
    make: MakeVariant,
    first: u64,
) -> Vec<Option<VariantResult>> {
    let sure = Confidence::shared_by(steps * PASSES as usize);
    let (mut trials, mut playing) = (vec![None; steps], Vec::from_iter(0..steps));
    for pass in 0..PASSES {
        let method = Method::Sample { battles: first * 4u64.pow(pass) };
        let seed = baseline.study.seed_of((PASSES - 1 - pass).into());
        let study = Study { method, seed, ..baseline.study.clone() };
        for (&step, trial) in playing.iter().zip(baseline.sampled(&playing, make, &study, sure)) {
            trials[step] = trial;
        }
        let reach = |step: usize| {
            let moved = trials[step]
                .map(|it: VariantResult| it.difference)
                .filter(|it| !it.is_nil)?
                .interval;
            Some(moved.high.max(-moved.low))
        };
        playing.retain(|&step| reach(step).is_some());
        playing.sort_by(|&a, &b| reach(b).unwrap_or(0.0).total_cmp(&reach(a).unwrap_or(0.0)));
        playing.truncate((BATTLES_A_PASS / (first * 4u64.pow(pass + 1))) as usize);
    }
    trials
}

/// `weights` must be in order of their impact ranges. Gives how many were skipped to save time.
fn find_edges(
    weights: &mut [StatWeight],
    probe: &Probe,
    is_thrifty: bool,
    study: &Study,
) -> Result<usize, Error> {
    let mut searched = Vec::from_iter(0..weights.len());
    let mut unsearched = 0;
    if is_thrifty {
        let (mut still, moved): (Vec<usize>, Vec<usize>) =
            searched.iter().partition(|&&it| weights[it].is_still());
        each(weights, &still, study, |weight, study| {
            weight.look(|parameter, step| probe.furthest(parameter, step, study));
        })?;
        still.retain(|&it| !weights[it].is_idle());
        searched = [&moved, &still]
            .into_iter()
            .flat_map(|it| it.iter().take(MOST_SEARCHED))
            .copied()
            .collect();
        unsearched = moved.len() + still.len() - searched.len();
    }
    let is_sampled = study.method != Method::Exact;
    each(weights, &searched, study, |weight, study| {
        for (side, step) in weight.sides.iter_mut().zip([-weight.step, weight.step]) {
            if is_sampled && probe.is_exact() && side.effect != Impact::Refused {
                side.effect = match side.effect {
                    _ if probe.rules_out(&weight.parameter, step, study) => Impact::None,
                    Impact::None => Impact::Unclear,
                    effect => effect,
                };
            }
        }
        weight.look(|parameter, step| probe.edge(parameter, step, study));
        weight.is_smooth =
            probe.is_smooth(&weight.parameter, weight.sides.map(|it| it.edge), study);
    })?;
    Ok(unsearched)
}

/// Works on some of the weights at once.
fn each(
    weights: &mut [StatWeight],
    chosen: &[usize],
    study: &Study,
    work: impl Fn(&mut StatWeight, &Study) + Sync,
) -> Result<(), Error> {
    study.progress.expect_cases(chosen.len() as u64);
    let attempt = |study: &Study, index: usize| {
        let mut weight = weights[chosen[index]].clone();
        work(&mut weight, study);
        let mut edges = weight.sides.iter().filter_map(|side| side.edge);
        if study.is_sharing && edges.any(|edge| edge.shift == Shift::Unknown) {
            return Err(Diagnostic::error("this may need all of the memory").into());
        }
        study.progress.finished_case();
        Ok(weight)
    };
    let mut done = Vec::new();
    study.in_order(chosen.len(), attempt, |weight| done.push(weight))?;
    chosen.iter().zip(done).for_each(|(&index, weight)| weights[index] = weight);
    Ok(())
}
