//! Takes each action away from each unit of the first team in turn.

use indexmap::IndexSet;

use super::WeighFindings;
use super::baseline::{Baseline, VariantResult};
use super::choice::Patterns;
use crate::analysis::cases::Case;
use crate::analysis::results::ColumnKind::{self, Rate, Text};
use crate::analysis::results::words::{list, measure};
use crate::analysis::results::{Report, Table, TableName, row};
use crate::analysis::study::gather::Gatherer;
use crate::analysis::study::{DEFAULT_BATTLES, Study};
use crate::diagnostic::Error;
use crate::fight::Fight;
use crate::flag::Flag;
use crate::formula::{Expr, Formula};
use crate::ids::{TeamId, UnitId};
use crate::model::{Model, Op, walk_steps};
use crate::stats::{Confidence, Interval};

/// Left to itself, `weigh` shares about this many battles among the actions.
const BATTLES: u64 = 3_000_000;
const FEWEST_BATTLES: u64 = 2_000;

/// A unit's key, and the name of one of its actions. Copies of a unit lose an action together.
type UnitAction<'m> = (&'m str, &'m str);

fn first_team(model: &Model) -> impl Iterator<Item = UnitId> {
    model.unit_ids().filter(|&unit| model.unit(unit).team == TeamId(0))
}

/// `pass` cannot be taken away.
fn abilities(model: &Model) -> IndexSet<UnitAction<'_>> {
    let abilities = first_team(model).map(|unit| model.kind_of(unit)).flat_map(|kind| {
        let actions = kind.listed_actions().iter().filter(|action| action.position != kind.pass);
        actions.map(|action| (&*kind.template, &*action.name))
    });
    abilities.collect()
}

pub(super) fn paths(model: &Model) -> Vec<String> {
    abilities(model).into_iter().map(|(unit, action)| format!("{unit}.{action}")).collect()
}

/// The paths of the other teams' actions, each with a way to find its worth.
pub(super) fn out_of_reach(model: &Model) -> Vec<(String, String)> {
    let others = model.unit_ids().filter(|&unit| model.unit(unit).team != TeamId(0));
    let mut seen = IndexSet::new();
    let mut paths = Vec::new();
    for unit in others.filter(|&unit| seen.insert(model.unit(unit).kind)) {
        let (kind, team) = (model.kind_of(unit), &model.teams[model.unit(unit).team.index()].name);
        let key = &kind.template;
        let remedy = format!(
            "`{key}` is in `{team}`: to weigh its actions, list that team first under `[teams]`, \
             or run the fight without one of them, with `{} units.{key}.actions=[…]`",
            Flag::Set
        );
        let actions = kind.listed_actions().iter().filter(|action| action.position != kind.pass);
        paths.extend(actions.map(|action| (format!("{key}.{}", action.name), remedy.clone())));
    }
    paths
}

/// The model is changed and not the file, so that heirs and a double on another team keep the action,
/// and a policy that needs it falls back on its next rule. Nothing if that cannot be done.
fn without(mut model: Model, (template, name): UnitAction) -> Option<Model> {
    for unit in Vec::from_iter(first_team(&model)) {
        let (kind, has_controller) = (model.unit(unit).kind, model.unit(unit).controller.is_some());
        let kind = &mut model.kinds[kind.index()];
        let found =
            kind.listed_actions().iter().find(|it| it.name == name && kind.template == template);
        let Some(lost) = found.map(|action| action.position) else { continue };
        kind.plan.rules.retain(|rule| rule.action != lost);
        kind.plan.rest.retain(|rule| rule.action != lost);
        kind.plan.weights.retain(|weight| weight.action != lost);
        for entry in kind.plan.sequence.iter_mut().flat_map(|sequence| &mut sequence.entries) {
            entry.take_if(|(_, action)| *action == lost);
        }
        // A card leaves the deck, so that the others are drawn in its place.
        let in_deck = kind.deck.iter_mut().flat_map(|deck| &mut deck.cards);
        for card in
            in_deck.filter(|card| card.action == lost).chain(&mut kind.actions[lost.index()].card)
        {
            card.copies = 0;
        }
        if has_controller {
            // A controller may choose whatever is usable, but a step that uses the action must still find it so.
            let mut is_used = false;
            for steps in kind.step_lists() {
                walk_steps(steps, &mut |step| {
                    is_used |= step
                        .ops
                        .iter()
                        .any(|op| matches!(op, Op::Use { action, .. } if *action == lost));
                });
            }
            if is_used {
                return None;
            }
            let action = &mut kind.actions[lost.index()];
            action.requires = Some(Formula { expr: Expr::Constant(0.0).into(), site: action.site });
        }
    }
    Some(model)
}

pub(super) fn table(figure: ColumnKind) -> Table {
    #[rustfmt::skip]
    let columns = [
        ("case", Text), ("unit", Text), ("action", Text), ("win_rate_without", Rate), ("worth", figure),
        ("low", figure), ("high", figure), ("verdict", Text), ("figure", Text), ("figure_without", figure),
    ];
    Table::new(TableName::Abilities, columns)
}

/// What an action adds to the figure.
fn worth(trial: &VariantResult) -> Interval {
    let Interval { value, low, high } = trial.difference.interval;
    Interval { value: -value, low: -high, high: -low }
}

pub(super) fn weigh(
    (case, fight): (&Case, &Fight),
    patterns: &Patterns,
    study: &Study,
    gatherer: &mut Gatherer,
) -> Result<WeighFindings, Error> {
    let mut abilities = Vec::from_iter(abilities(fight.model()));
    abilities.retain(|(unit, action)| patterns.keep(&format!("{unit}.{action}")));
    let battles = (BATTLES / (abilities.len() as u64 + 1)).clamp(FEWEST_BATTLES, DEFAULT_BATTLES);
    let baseline =
        Baseline::new((case, fight), study.is_method_open.then_some(battles), study, gatherer)?;
    let make = |index: usize| {
        let (unit, action) = abilities[index];
        let model = without(study.build(case).ok()?, (unit, action))?;
        let fight = Fight::new(model, study.custom, study.effort, study.progress).ok()?;
        Some((Case { label: format!("{unit} without {action}"), ..case.clone() }, fight))
    };
    let trials = baseline.trials(abilities.len(), &make, Confidence::shared_by(abilities.len()))?;

    let Report { criterion, quantity, .. } = &gatherer.report;
    let merit = |trial: &Option<VariantResult>| {
        criterion.merit(trial.as_ref().map_or(f64::NAN, |it| worth(it).value))
    };
    let mut found: Vec<(UnitAction, Option<VariantResult>)> =
        abilities.into_iter().zip(trials).collect();
    found.sort_by(|a, b| merit(&b.1).total_cmp(&merit(&a.1)));
    let verdict =
        |trial: &Option<VariantResult>| match trial.map(|it| it.difference.verdict(criterion)) {
            Some("worse") => "helps",
            Some("better") => "harms",
            Some(other) => other,
            None => "refused",
        };
    let rows = found.iter().map(|((unit, action), trial)| {
        let (after, worth) = (trial.map(|it| it.after), trial.as_ref().map(worth));
        let mut row = row![&*case.label, *unit, *action, after.map(|it| it.win_rate)];
        row.extend(row![worth.map(|it| it.value), worth.map(|it| it.low), worth.map(|it| it.high)]);
        row.extend(row![verdict(trial), &*criterion.figure, after.map(|it| it.figure)]);
        row
    });

    let name = |(unit, action): UnitAction| format!("{unit}'s {action}");
    let (noun, team) = (criterion.noun(), &fight.model().teams[0].name);
    let whose =
        if criterion.is_win_rate() { format!("{noun} for {team}") } else { noun.to_owned() };
    let headline = match found.iter().find(|(_, trial)| verdict(trial) == "helps") {
        Some(&(ability, Some(trial))) => format!(
            "{} is worth most, {}: {whose} is {} with it, and {} without.",
            name(ability),
            measure(worth(&trial).value, quantity.difference()),
            measure(baseline.now.score.estimate.value, *quantity),
            measure(trial.after.figure, *quantity),
        ),
        _ => format!("No action clearly improves {whose}."),
    };
    let looks_clear = found.iter().filter(|it| verdict(&it.1) == "unclear").any(|(_, trial)| {
        trial.as_ref().map(worth).is_some_and(|worth| worth.low > 0.0 || worth.high < 0.0)
    });
    let caveat = match looks_clear {
        true => {
            " Among several actions, an interval can miss 0 by luck, so one must miss it by more."
        }
        false => "",
    };
    let more_battles = format!("{caveat} More battles ({}) may show it.", Flag::Battles);
    let notes = [
        ("harms", "Better taken away, so the policy misuses it".to_owned(), ""),
        ("same", format!("Makes no difference to {noun}"), ""),
        ("unclear", "Too small a worth to tell from noise".to_owned(), &more_battles),
        ("refused", "Not weighed, since the fight cannot be played without it".to_owned(), ""),
    ];
    let notes = notes.into_iter().filter_map(|(wanted, start, end)| {
        let names = list(found.iter().filter(|it| verdict(&it.1) == wanted).map(|it| name(it.0)));
        (!names.is_empty()).then(|| format!("{start}: {names}.{end}"))
    });
    let rates = found.iter().filter_map(|(_, trial)| Some(trial.as_ref()?.after.win_rate));
    Ok(WeighFindings {
        rows: rows.collect(),
        headline,
        notes: notes.collect(),
        win_rates: rates.chain([baseline.now.win.value]).collect(),
    })
}
