//! The scenario's own names for things.

use crate::analysis::results::words::list;
use crate::ids::{ColumnId, EffectId, MoveId, UnitId};
use crate::model::{Event, Model, StatEntry};

pub(crate) fn effect_name(model: &Model, effect: EffectId) -> &str {
    &model.effects[effect.index()].name
}

fn entry(model: &Model, unit: UnitId, column: ColumnId) -> Option<&StatEntry> {
    model.kind_of(unit).stat_entries.iter().find(|stat| stat.column == Some(column))
}

fn team_stat(model: &Model, unit: UnitId, column: ColumnId) -> Option<&str> {
    let stats = &model.teams[model.unit(unit).team.index()].stats;
    stats.iter().find(|(_, kept)| *kept == column).map(|(name, _)| &**name)
}

/// A stat of the unit or of its team.
pub(crate) fn stat_name(model: &Model, unit: UnitId, column: ColumnId) -> &str {
    entry(model, unit, column)
        .map(|stat| &*stat.name)
        .or(team_stat(model, unit, column))
        .unwrap_or("a stat")
}

/// The unit, or its team if the stat is the team's.
pub(super) fn stat_owner(model: &Model, unit: UnitId, column: ColumnId) -> String {
    match team_stat(model, unit, column) {
        Some(_) => format!("Team {}", model.teams[model.unit(unit).team.index()].name),
        None => model.unit(unit).name.clone(),
    }
}

pub(super) fn is_word(model: &Model, unit: UnitId, column: ColumnId) -> bool {
    entry(model, unit, column).is_some_and(|stat| stat.is_word)
}

pub(super) fn card_name(model: &Model, unit: UnitId, card: MoveId) -> &str {
    &model.kind_of(unit).actions[card.index()].name
}

pub(super) fn event_name(event: Event) -> &'static str {
    Event::NAMES.iter().find(|(_, named)| *named == event).map_or("", |(name, _)| name)
}

/// `orc`, `orc and ogre`, `orc, ogre and imp`.
pub(super) fn listed(model: &Model, units: impl IntoIterator<Item = UnitId>) -> String {
    list(units.into_iter().map(|unit| &*model.unit(unit).name))
}
