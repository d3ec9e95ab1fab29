//! The units as they stand: before a battle, during it and after it.

use super::names::effect_name;
use crate::analysis::results::words::counted;
use crate::chance::Chance;
use crate::engine::{Battle, Observer, State};
use crate::formula::number::show;
use crate::ids::{OutcomeId, UnitId};
use crate::model::{Model, Reading, SheetEntry};

/// A stat as it reads now, with its base where effects have moved it: `defence 250 (base 100)`.
pub(crate) fn stat<C: Chance, O: Observer>(
    battle: &mut Battle<'_, C, O>,
    unit: UnitId,
    stat: &SheetEntry,
) -> String {
    let value = match &stat.reading {
        Reading::Rolled(dice) => dice.clone(),
        Reading::Value { base, effective } => {
            // A battle fails only on what its own rules read.
            let [base, now] = [base, effective]
                .map(|formula| battle.read(formula, unit).map_or("?".into(), show));
            if now == base { now } else { format!("{now} (base {base})") }
        }
    };
    format!("{} {value}", stat.name)
}

/// Whether effects make a stat read other than its base.
pub(crate) fn is_modified<C: Chance, O: Observer>(
    battle: &mut Battle<'_, C, O>,
    unit: UnitId,
    stat: &SheetEntry,
) -> bool {
    matches!(&stat.reading, Reading::Value { base, effective }
        if battle.read(base, unit) != battle.read(effective, unit))
}

/// Each effect that works on the unit: `poisoned x2 (3 turns)`.
pub(crate) fn effects(model: &Model, state: State<'_>, unit: UnitId) -> Vec<String> {
    let effects = state.effects(unit).into_iter().map(|held| {
        let mut text = effect_name(model, held.effect).to_owned();
        if held.stacks > 1 {
            text += &format!(" x{}", held.stacks);
        }
        if held.turns > 0 {
            text += &format!(" ({})", counted(held.turns.into(), "turn"));
        }
        text
    });
    effects.collect()
}

/// Every team and unit, once the starting stats have been rolled.
pub(crate) fn introduce<C: Chance, O: Observer>(
    battle: &mut Battle<'_, C, O>,
    players: &[UnitId],
) -> Vec<String> {
    let (model, mut lines) = (battle.model, Vec::new());
    for team in &model.teams {
        for (number, wave) in (1..).zip(&team.waves) {
            let which =
                if team.waves.len() > 1 { format!(", wave {number}") } else { String::new() };
            lines.extend([String::new(), format!("Team {}{which}", team.name)]);
            for unit in wave.clone().map(UnitId) {
                lines.extend(sheet(battle, unit, players.contains(&unit)));
            }
        }
    }
    lines
}

fn sheet<C: Chance, O: Observer>(
    battle: &mut Battle<'_, C, O>,
    unit: UnitId,
    is_played: bool,
) -> [String; 2] {
    let model = battle.model;
    let (kind, named) = (model.kind_of(unit), model.unit(unit));
    let obvious = format!("max_hp {}", show(battle.state().hp(unit)));
    let mut stats: Vec<String> = kind.sheet.iter().map(|each| stat(battle, unit, each)).collect();
    stats.retain(|stat| *stat != obvious);
    stats.sort_by_key(|stat| !stat.starts_with("hp "));
    let key = if named.name == named.label { String::new() } else { format!(" ({})", named.label) };

    let actions: Vec<&str> = kind.listed_actions().iter().map(|each| each.name.as_str()).collect();
    let parts = [
        ("actions", actions.join(", ")),
        ("effects", effects(model, battle.state(), unit).join(", ")),
        ("policy", if is_played { "you".into() } else { kind.policy.clone() }),
    ];
    let given = parts.iter().filter(|(_, text)| !text.is_empty());
    let parts: Vec<String> = given.map(|(what, text)| format!("{what}: {text}")).collect();
    [format!("  {}{key}: {}", named.name, stats.join(", ")), format!("    {}", parts.join("; "))]
}

/// How a battle ended, and what is left of everyone.
pub(crate) fn ending(model: &Model, state: State<'_>, outcome: OutcomeId) -> Vec<String> {
    let word = &model.outcomes[outcome.index()];
    let when = match state.round() {
        0 => "before the first round".into(),
        round => format!("in round {round}"),
    };
    let heading = match model.winner(outcome) {
        Some(_) => format!("Team {word} wins {when}"),
        None if outcome == model.draw() => format!("The battle is a draw {when}"),
        None if outcome == model.timeout() => {
            format!("Timeout: nobody has won after {}", counted(state.round().into(), "round"))
        }
        None => format!("The battle ends {when}: {word}"),
    };
    let units = model.unit_ids().map(|unit| {
        let fate = match state.is_alive(unit) {
            false => "has fallen".into(),
            true if !state.is_present(unit) => "never entered".into(),
            true => format!("has {} hp left", show(state.hp(unit))),
        };
        format!("  {} {fate}", model.unit(unit).name)
    });
    [String::new(), heading].into_iter().chain(units).collect()
}
