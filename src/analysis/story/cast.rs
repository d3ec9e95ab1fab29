//! The units as they stand: before a battle, during it and after it.

use super::names::effect_name;
use crate::analysis::results::words::counted;
use crate::chance::Chance;
use crate::engine::{BattleRunner, Observer, State};
use crate::formula::number::show;
use crate::ids::{MoveId, OutcomeId, TeamId, UnitId};
use crate::model::{Kind, Model, StatEntry, StatValue};

/// A stat as it reads now, with its base where effects have moved it: `defence 250 (base 100)`.
pub(crate) fn stat<C: Chance, O: Observer>(
    battle: &mut BattleRunner<'_, C, O>,
    unit: UnitId,
    stat: &StatEntry,
) -> String {
    let words = &battle.model.vocabulary;
    let value = match &stat.reading {
        StatValue::Rolled(dice) => dice.clone(),
        StatValue::Value { base, effective } => {
            // A battle fails only on what its own rules read.
            let [base, now] = [base, effective].map(|formula| {
                battle.read(formula, unit).map_or("?".into(), |it| words.show(it, stat.is_word))
            });
            if now == base { now } else { format!("{now} (base {base})") }
        }
    };
    format!("{} {value}", stat.name)
}

/// Whether effects make a stat read other than its base.
pub(crate) fn is_modified<C: Chance, O: Observer>(
    battle: &mut BattleRunner<'_, C, O>,
    unit: UnitId,
    stat: &StatEntry,
) -> bool {
    matches!(&stat.reading, StatValue::Value { base, effective }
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

/// Cards by name, each with its count if that is more than 1: `strike x3, defend`.
pub(super) fn cards(kind: &Kind, cards: impl IntoIterator<Item = (MoveId, u32)>) -> String {
    let names =
        cards.into_iter().map(|(card, copies)| match (&kind.actions[card.index()].name, copies) {
            (name, 1) => name.clone(),
            (name, copies) => format!("{name} x{copies}"),
        });
    names.collect::<Vec<_>>().join(", ")
}

/// Where a living unit is, how full its gauge is and what it holds, as far as the fight has such things.
pub(crate) fn position(model: &Model, state: State<'_>, unit: UnitId) -> Vec<String> {
    let (place, hand) = (state.place(unit), state.hand(unit));
    let facts = [
        state.is_benched(unit).then(|| "benched".to_owned()),
        (place > 0).then(|| format!("place {place}")),
        state.gauge(unit).map(|share| format!("gauge {}", whole_percent(share))),
        (!hand.is_empty()).then(|| format!("hand: {}", cards(model.kind_of(unit), hand))),
    ];
    facts.into_iter().flatten().collect()
}

pub(super) fn whole_percent(share: f64) -> String {
    format!("{}%", show((share * 100.0).round()))
}

/// `points 3, max_points 5`.
pub(crate) fn team_stats(state: State<'_>, team: TeamId) -> Vec<String> {
    state.team_stats(team).map(|(name, value)| format!("{name} {}", show(value))).collect()
}

/// Each team's line, gauges, bench and stats, for a fight that has any of them.
pub(super) fn formations(model: &Model, state: State<'_>) -> Vec<String> {
    let formation = |team: TeamId| -> Option<String> {
        let (benched, mut fielded): (Vec<UnitId>, Vec<UnitId>) = state
            .present(team)
            .filter(|&unit| state.is_alive(unit))
            .partition(|&unit| state.is_benched(unit));
        fielded.sort_by_key(|&unit| state.place(unit));
        let names = |units: &[UnitId]| -> String {
            let name = |&unit: &UnitId| match state.gauge(unit) {
                Some(share) => format!("{} {}", model.unit(unit).name, whole_percent(share)),
                None => model.unit(unit).name.clone(),
            };
            units.iter().map(name).collect::<Vec<_>>().join(", ")
        };
        let heading = match (model.has_places, model.gauge) {
            (true, _) => Some("in line"),
            (_, Some(_)) => Some("gauges"),
            _ => (model.has_bench() || model.has_summons()).then_some("on the field"),
        };
        let parts = [
            heading
                .filter(|_| !fielded.is_empty())
                .map(|heading| format!("{heading}: {}", names(&fielded))),
            (!benched.is_empty()).then(|| format!("on the bench: {}", names(&benched))),
            Some(team_stats(state, team).join(", ")).filter(|stats| !stats.is_empty()),
        ];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        (!parts.is_empty())
            .then(|| format!("Team {}, {}", model.teams[team.index()].name, parts.join("; ")))
    };
    (0..model.teams.len()).map(TeamId::new).filter_map(formation).collect()
}

/// Every team and unit, once the starting stats have been rolled.
pub(crate) fn introduce<C: Chance, O: Observer>(
    battle: &mut BattleRunner<'_, C, O>,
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
    battle: &mut BattleRunner<'_, C, O>,
    unit: UnitId,
    is_played: bool,
) -> [String; 2] {
    let model = battle.model;
    let (kind, named) = (model.kind_of(unit), model.unit(unit));
    let obvious = format!("max_hp {}", show(battle.state().hp(unit)));
    let mut stats: Vec<String> =
        kind.stat_entries.iter().map(|each| stat(battle, unit, each)).collect();
    stats.retain(|stat| *stat != obvious);
    stats.sort_by_key(|stat| !stat.starts_with("hp "));
    let key = if named.name == named.label { String::new() } else { format!(" ({})", named.label) };

    let actions = kind.listed_actions().iter().filter(|each| each.card.is_none());
    let actions: Vec<&str> = actions.map(|each| each.name.as_str()).collect();
    let deck = kind.deck.iter().flat_map(|deck| &deck.cards).filter(|card| card.copies > 0);
    let parts = [
        ("actions", actions.join(", ")),
        ("deck", cards(kind, deck.map(|card| (card.action, card.copies)))),
        (
            "starts",
            if battle.state().is_benched(unit) { "on the bench".into() } else { String::new() },
        ),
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
    let is_known = |&unit: &UnitId| !model.kind_of(unit).is_summoned || state.is_alive(unit);
    let units = model.unit_ids().filter(is_known).map(|unit| {
        let status = match state.is_alive(unit) {
            false => "has fallen".into(),
            true if !state.is_present(unit) => "never entered".into(),
            true => format!("has {} hp left", show(state.hp(unit))),
        };
        format!("  {} {status}", model.unit(unit).name)
    });
    [String::new(), heading].into_iter().chain(units).collect()
}
