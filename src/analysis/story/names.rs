//! The scenario's own names for things.

use crate::analysis::results::words::list;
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

/// `orc`, `orc and ogre`, `orc, ogre and imp`.
pub(super) fn listed(model: &Model, units: impl IntoIterator<Item = UnitId>) -> String {
    list(units.into_iter().map(|unit| &*model.unit(unit).name))
}
