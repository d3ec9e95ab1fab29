//! `solve` for a fight that is too large: what `expert` achieves, which perfect play would at least match.

use super::advice::advice;
use super::{chance_to_win, shortfalls};
use crate::analysis::cases::{Case, Edit};
use crate::analysis::figures::Measured;
use crate::analysis::questions::compare::{differences, fitting};
use crate::analysis::questions::run;
use crate::analysis::results::words::{amount, list, percent, points};
use crate::analysis::results::{Command, Report};
use crate::analysis::study::Study;
use crate::analysis::study::gather::{Gatherer, Outline, Wanted};
use crate::diagnostic::{Diagnostic, Error};
use crate::fight::Fight;
use crate::ids::{TeamId, UnitId};
use crate::model::{AbilityOrigin, Model};
use crate::stats::Confidence;

pub(super) const EXPERT: &str = "expert";

/// A smaller change in an action's uses per battle is not worth telling.
const NOTABLE_USES: f64 = 0.1;
const MOST_TOLD: usize = 6;

/// `units` are those that `who` names, and `why` says what is too large.
pub(super) fn find(
    case: &Case,
    who: Option<&str>,
    units: &[UnitId],
    why: &Diagnostic,
    study: &Study,
) -> Result<Report, Error> {
    let (study, notice) = study.for_experts();
    let (study, own) = (&study, study.build(case)?);
    let (team, is_expert) =
        (own.unit(units[0]).team, own.kind_of(units[0]).policy.split(':').next() == Some(EXPERT));
    let policy = who.map_or(EXPERT.to_owned(), |who| format!("{who}={EXPERT}"));
    let expert = if is_expert { case.clone() } else { case.edited(&[Edit::policy(&policy)?])? };
    let mut cases = vec![Case { label: EXPERT.to_owned(), ..expert }];
    let has_own_plan = units.iter().all(|&unit| own.unit(unit).controller.is_none());
    cases.extend(
        fitting(case, who.map(|who| (who, units[0])), study)?
            .into_iter()
            .skip(usize::from(!has_own_plan)),
    );

    let fights: Vec<Fight> =
        cases.iter().map(|case| study.fight(case)).collect::<Result<_, _>>()?;
    study
        .method
        .fixed_battles()
        .into_iter()
        .for_each(|battles| study.progress.expect(battles * cases.len() as u64));
    let sampled = study.sample(&cases.iter().zip(&fights).collect::<Vec<_>>())?;
    let mut measured: Vec<Measured> = sampled.into_iter().map(Measured::floats).collect();
    measured[0].story = study.story(&fights[0])?;
    let battles: f64 = (0..own.outcomes.len())
        .map(|outcome| chance_to_win(&measured[0].tally, TeamId::new(outcome)))
        .sum();
    let wins: Vec<f64> =
        measured.iter().map(|it| chance_to_win(&it.tally, team) / battles).collect();
    let uses = has_own_plan
        .then(|| changes_in_use(&own, units, [&measured[0], &measured[1]], battles))
        .flatten();

    let wanted = Wanted::of(study);
    let mut gathered =
        Gatherer::new(Outline::new(Command::Solve, std::slice::from_ref(case), study), &wanted);
    measured.into_iter().for_each(|case| gathered.add(wanted.output_of(case)));
    let (table, gaps) = differences(&gathered);
    let (name, floor) = (&own.teams[team.index()].name, Confidence::USUAL.rate(wins[0], battles));
    let mut headline = format!(
        "Expert play wins {} ({} to {}) for {name}. That is a floor: the fight is too large to solve, and perfect play may win more.",
        percent(wins[0]),
        percent(floor.low),
        percent(floor.high)
    );
    if has_own_plan {
        let (label, gap) = (&cases[1].label, wins[0] - wins[1]);
        headline += &match gaps[0].is_real && gap > 0.0 {
            true => format!(" The policy in use, {label}, is {} short of it.", points(gap)),
            false => format!(" The policy in use, {label}, is not clearly short of it."),
        };
    }
    let report = &mut gathered.report;
    report.warnings.extend(notice);
    report.tables.push(table);
    report.notes.push(format!("Perfect play was not found, since {}.", why.message));
    report.notes.extend(super::whose_rate(team, &report.team, name));
    let is_short = |rival: usize| gaps[rival].is_real && wins[rival + 1] < wins[0];
    report.notes.extend(shortfalls(
        &cases[1..],
        &wins,
        is_short,
        ["Short of expert play", "Not clearly short of expert play"],
    ));
    report.notes.extend(uses);
    report.notes.extend(advice(&fights[0], units, study.seed)?);
    run::explain_timeouts(&mut gathered);
    Ok(gathered.finish(headline))
}

/// The actions that the expert uses more or less often than the policy in use does.
fn changes_in_use(
    model: &Model,
    units: &[UnitId],
    cases: [&Measured; 2],
    battles: f64,
) -> Option<String> {
    let abilities = model.abilities.iter().enumerate().filter(|(_, ability)| {
        ability.origin == AbilityOrigin::Listed && units.contains(&ability.unit)
    });
    let mut changes: Vec<_> = abilities
        .map(|(row, ability)| (ability, cases.map(|case| case.tally.abilities[row].uses / battles)))
        .collect();
    changes.retain(|(_, [expert, own])| (expert - own).abs() >= NOTABLE_USES);
    changes.sort_by(|(_, a), (_, b)| (b[0] - b[1]).abs().total_cmp(&(a[0] - a[1]).abs()));
    let told = changes.iter().take(MOST_TOLD).map(|(ability, [expert, own])| {
        format!(
            "{}'s {} {} times (not {})",
            model.row_names(ability.unit)[0],
            ability.name,
            amount(*expert),
            amount(*own)
        )
    });
    (!changes.is_empty()).then(|| format!("In a battle, the expert uses {}.", list(told)))
}
