//! Where a unit's `max_hp` is found, and a team's `hp` as a share of it.

use super::State;
use crate::ids::{ColumnId, TeamId, UnitId};
use crate::model::{Model, StatValue};

/// Before effects.
#[derive(Clone, Copy, Debug)]
pub(crate) enum MaxHp {
    Fixed(f64),
    Changing(ColumnId),
}

impl MaxHp {
    /// Nothing if it is rolled each time that it is read. A summon's counts for nothing.
    pub(crate) fn of(model: &Model, unit: UnitId) -> Option<Self> {
        if model.kind_of(unit).is_summoned {
            return Some(Self::Fixed(0.0));
        }
        let entry = model.kind_of(unit).stat_entries.iter().find(|entry| entry.name == "max_hp")?;
        let StatValue::Value { base, .. } = &entry.reading else { return None };
        let start = |column: ColumnId| model.layout.columns[column.index()][unit.index()];
        match entry.column.filter(|column| model.layout.changing.contains(column)) {
            Some(column) => Some(Self::Changing(column)),
            None => base.plain_value(start).map(Self::Fixed),
        }
    }

    /// Its column, if it changes and no rule reads it. A key then leaves it out, so a graph's states do not know it.
    pub(crate) fn hidden_column(model: &Model) -> Option<ColumnId> {
        model.unit_ids().find_map(|unit| match Self::of(model, unit)? {
            Self::Changing(column) if !model.layout.key_columns.contains(&column) => Some(column),
            _ => None,
        })
    }
}

impl State<'_> {
    pub(super) fn max_hp_of(self, units: std::ops::Range<u32>) -> f64 {
        let of_unit = |unit: UnitId| match self.storage.max_hp[unit.index()] {
            Some(MaxHp::Fixed(value)) => value,
            Some(MaxHp::Changing(column)) => self.cell(unit, column),
            None => 0.0,
        };
        units.map(UnitId).map(of_unit).sum()
    }

    /// The `hp` of the team's current wave, over its `max_hp`. Summons are in neither.
    #[inline]
    pub(crate) fn hp_share(self, team: TeamId) -> f64 {
        let hp: f64 = self.wave_of(team).map(|unit| self.hp(UnitId(unit))).sum();
        let full = self.max_hp_of(self.wave_of(team));
        if full > 0.0 { hp / full } else { 0.0 }
    }
}
