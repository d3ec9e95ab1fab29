//! The scenario's own names for things.

use crate::ids::{Column, EffectId, UnitId};
use crate::model::{Event, Model};

pub(crate) fn effect_name(model: &Model, effect: EffectId) -> &str {
    &model.effects[effect.index()].name
}

pub(crate) fn stat_name(model: &Model, unit: UnitId, column: Column) -> &str {
    let stat = model.kind_of(unit).sheet.iter().find(|stat| stat.column == Some(column));
    stat.map_or("a stat", |stat| &stat.name)
}

pub(super) fn event_name(event: Event) -> &'static str {
    Event::NAMES.iter().find(|(_, named)| *named == event).map_or("", |(name, _)| name)
}

/// `1 turn`, `2 turns`.
pub(crate) fn counted(count: impl Into<u64>, noun: &str) -> String {
    match count.into() {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

/// `orc`, `orc and ogre`, `orc, ogre and imp`.
pub(super) fn listed(model: &Model, units: impl IntoIterator<Item = UnitId>) -> String {
    let names: Vec<&str> = units.into_iter().map(|unit| model.unit(unit).name.as_str()).collect();
    match names.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}
