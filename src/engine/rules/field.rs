//! Who is on the field: units, teams and waves.

use super::functions::FEW_TEAMS;
use super::{Rules, UnitRef};
use crate::engine::assumptions::AssumptionSlot;
use crate::engine::storage::{MANY_UNITS, bounds_of};
use crate::engine::usage::{Span, Usage};
use crate::ids::{ColumnId, KindId};
use crate::model::{self, Controller, HP, Model};
use crate::program::{Array, Bounds, Builder, IntoValue, Value};

/// Up to this many units, going through them all is quicker than searching, or is written out unit by unit.
pub(super) const FEW_UNITS: usize = 16;

/// What never changes about the units, the teams and the waves.
pub(super) struct Tables {
    // For each unit.
    kind: Array,
    team: Array,
    pub(super) template: Array,
    wave: Array,
    is_slot: Array,
    row: Array,
    pub(super) first_ability: Array,
    pub(super) first_rule: Array,
    pub(super) has_controller: Array,
    pub(super) is_optimal: Array,
    pub(super) is_expert: Array,
    pub(super) is_custom: Array,
    pub(super) blunders_in_rules: Array,
    /// For each effect, its ability for each unit in the span of its sources.
    pub(super) effect_abilities: Vec<Array>,
    // For each team.
    pub(super) team_start: Array,
    team_end: Array,
    pub(super) most_living: Array,
    first_wave: Array,
    last_wave: Array,
    // For each wave of each team.
    wave_start: Array,
    wave_end: Array,
}

impl Tables {
    pub(super) fn new(code: &Builder, model: &Model, usage: &Usage) -> Self {
        let table = |name: &str, numbers: &mut dyn Iterator<Item = usize>| {
            code.table(name, &numbers.map(|number| number as f64).collect::<Vec<_>>())
        };
        let per_unit = |name: &str, field: fn(&model::Unit) -> u32| {
            table(name, &mut model.units.iter().map(|it| field(it) as usize))
        };
        let waves = || model.teams.iter().flat_map(|team| &team.waves);
        let effect_abilities = (0..).zip(&usage.effects).map(|(effect, usage)| {
            table(
                "ability",
                &mut model.units[usage.source_span.clone()].iter().map(|unit| {
                    let kind = &model.kinds[unit.kind.index()];
                    unit.first_ability.index()
                        + kind.actions.len()
                        + kind.inflicts.partition_point(|it| it.0 < effect)
                }),
            )
        });
        let wave_numbers = model.teams.iter().flat_map(|team| {
            let listed = team
                .waves
                .iter()
                .enumerate()
                .flat_map(|(number, wave)| wave.clone().map(move |_| number));
            listed.chain(team.slots.clone().map(|_| 0))
        });
        let wave_counts = || model.teams.iter().map(|team| team.waves.len());
        let largest = |team: &model::Team| {
            team.waves.iter().map(ExactSizeIterator::len).max().unwrap_or(0) + team.slots.len()
        };
        Self {
            kind: per_unit("kind", |unit| unit.kind.0),
            team: per_unit("team", |unit| unit.team.0),
            template: per_unit("template", |unit| unit.template.0),
            wave: table("wave_of", &mut { wave_numbers }),
            is_slot: table(
                "is_slot",
                &mut model
                    .units
                    .iter()
                    .map(|unit| model.kinds[unit.kind.index()].is_summoned.into()),
            ),
            row: per_unit("row", |unit| unit.row.0),
            is_expert: per_unit("is_expert", |unit| {
                matches!(unit.controller, Some(Controller::Expert { .. })).into()
            }),
            is_custom: per_unit("is_custom", |unit| {
                matches!(unit.controller, Some(Controller::Custom(_))).into()
            }),
            blunders_in_rules: per_unit("blunders_in_rules", |unit| {
                (!matches!(unit.controller, Some(Controller::Optimal | Controller::Player))).into()
            }),
            is_optimal: per_unit("is_optimal", |unit| {
                (unit.controller == Some(Controller::Optimal)).into()
            }),
            first_ability: per_unit("first_ability", |unit| unit.first_ability.0),
            first_rule: per_unit("first_rule", |unit| unit.first_rule.0),
            has_controller: per_unit("has_controller", |unit| unit.controller.is_some().into()),
            effect_abilities: effect_abilities.collect(),
            team_start: table("team_start", &mut usage.team_spans.iter().map(|span| span.start)),
            team_end: table("team_end", &mut usage.team_spans.iter().map(|span| span.end)),
            most_living: table("most_living", &mut model.teams.iter().map(largest)),
            first_wave: table(
                "first_wave",
                &mut wave_counts().scan(0, |sum, count| Some(std::mem::replace(sum, *sum + count))),
            ),
            last_wave: table("last_wave", &mut wave_counts().map(|count| count - 1)),
            wave_start: table("wave_start", &mut waves().map(|wave| wave.start as usize)),
            wave_end: table("wave_end", &mut waves().map(|wave| wave.end as usize)),
        }
    }
}

impl<'b> UnitRef<'b> {
    pub(super) fn span(self) -> Span {
        self.id.bounds.low as usize..self.id.bounds.high as usize + 1
    }
}

/// A unit's number that is known to be within the span.
pub(super) fn within<'b>(id: Value<'b>, span: &Span) -> Value<'b> {
    let Bounds { low, high, .. } = bounds_of(span);
    id.assume(low, high)
}

pub(super) fn overlap(a: &Span, b: &Span) -> Span {
    a.start.max(b.start)..a.end.min(b.end)
}

impl<'b> Rules<'b> {
    pub(super) fn unit(&self, id: impl IntoValue<'b>) -> UnitRef<'b> {
        let id = within(self.code.value(id), &self.everyone());
        UnitRef {
            id,
            kind: self
                .code
                .bounds_at(self.tables.kind, id)
                .constant()
                .map(|kind| KindId(kind as u32)),
        }
    }

    pub(super) fn everyone(&self) -> Span {
        0..self.model.units.len()
    }

    /// The least and the greatest of the kinds that the unit can be.
    pub(super) fn kind_range(&self, unit: UnitRef<'b>) -> [KindId; 2] {
        let Bounds { low, high, .. } = self.code.bounds_at(self.tables.kind, unit.id);
        unit.kind.map_or([low, high].map(|kind| KindId(kind as u32)), |kind| [kind; 2])
    }

    pub(super) fn kinds_of(&self, unit: UnitRef<'b>) -> impl Iterator<Item = KindId> + use<> {
        let [first, last] = self.kind_range(unit);
        (first.0..=last.0).map(KindId)
    }

    pub(super) fn kind_of(&self, unit: UnitRef<'b>) -> Value<'b> {
        unit.kind
            .map_or_else(|| self.code.load(self.tables.kind, unit), |kind| self.code.value(kind.0))
    }

    /// A number that depends only on the unit's kind.
    pub(super) fn look_up(
        &self,
        name: &str,
        unit: UnitRef<'b>,
        number: impl Fn(KindId) -> f64,
    ) -> Value<'b> {
        if let Some(kind) = unit.kind {
            return self.code.value(number(kind));
        }
        let numbers: Vec<f64> =
            self.model.units[unit.span()].iter().map(|it| number(it.kind)).collect();
        self.code.load(self.code.table(name, &numbers), unit.id - unit.span().start)
    }

    /// A stat's base value, or a cooldown's timer.
    pub(super) fn cell(&self, unit: UnitRef<'b>, column: ColumnId) -> Value<'b> {
        self.code.load(self.storage.columns[column.index()], unit)
    }

    pub(super) fn set_stat(&self, unit: UnitRef<'b>, column: ColumnId, value: Value<'b>) {
        self.code.store(
            self.storage.columns[column.index()],
            unit,
            self.fit(AssumptionSlot::Column(column), value),
        );
    }

    pub(super) fn is_alive(&self, unit: UnitRef<'b>) -> Value<'b> {
        self.cell(unit, HP).gt(0)
    }

    /// It lives, and is not on the bench.
    pub(super) fn is_active(&self, unit: UnitRef<'b>) -> Value<'b> {
        self.is_alive(unit) & !self.is_benched(unit)
    }

    /// It lives, or has not quite fallen, so an action of its goes on.
    pub(super) fn can_act(&self, unit: UnitRef<'b>) -> Value<'b> {
        self.is_alive(unit)
            | self.code.load(self.storage.dying, unit)
            | self.code.load(self.storage.owed_turn, unit)
    }

    /// Its effects work. Those of a unit that swaps itself out do until its action is over.
    pub(super) fn is_awake(&self, unit: UnitRef<'b>) -> Value<'b> {
        let (code, schedule) = (self.code, &self.storage.schedule);
        let is_acting = || code.get(schedule.acting) & code.get(schedule.actor).eq(unit);
        self.can_act(unit) & code.choose(self.is_benched(unit), is_acting, || code.value(true))
    }

    /// It can still take a turn in this round.
    pub(super) fn can_take_turn(&self, unit: UnitRef<'b>) -> Value<'b> {
        (self.is_alive(unit) | self.code.load(self.storage.owed_turn, unit))
            & !(self.is_benched(unit) | self.code.load(self.storage.sits_out, unit))
    }

    /// It is a summon, or a place for one.
    pub(super) fn is_slot(&self, unit: UnitRef<'b>) -> Value<'b> {
        let known = unit.kind.map(|kind| self.model.kinds[kind.index()].is_summoned);
        known.map_or_else(
            || self.code.load(self.tables.is_slot, unit),
            |known| self.code.value(known),
        )
    }

    /// Its row of the results.
    pub(super) fn row_of(&self, unit: UnitRef<'b>) -> Value<'b> {
        if self.usage.has_summons { self.code.load(self.tables.row, unit) } else { unit.id }
    }

    pub(super) fn team_of(&self, unit: UnitRef<'b>) -> Value<'b> {
        // With many teams, code that looks the team up can serve them all.
        let kind = unit.kind.filter(|_| self.model.teams.len() <= MANY_UNITS);
        let known =
            kind.map(|kind| self.model.units[self.usage.kind_spans[kind.index()].start].team);
        known.map_or_else(|| self.code.load(self.tables.team, unit), |team| self.code.value(team.0))
    }

    /// All the units of whichever team this is.
    pub(super) fn team_span(&self, team: Value<'b>) -> Span {
        let (start, end) = (
            self.code.bounds_at(self.tables.team_start, team),
            self.code.bounds_at(self.tables.team_end, team),
        );
        start.low as usize..end.high as usize
    }

    /// Counted from 0.
    pub(super) fn wave_of(&self, team: Value<'b>) -> Value<'b> {
        self.code
            .load(self.storage.wave, team)
            .assume(0.0, self.code.bounds_at(self.tables.last_wave, team).high)
    }

    /// The team's current wave, counted among those of all the teams.
    pub(super) fn wave_number(&self, team: Value<'b>) -> Value<'b> {
        self.code.load(self.tables.first_wave, team) + self.wave_of(team)
    }

    pub(super) fn has_reserve(&self, team: Value<'b>) -> Value<'b> {
        self.wave_of(team).lt(self.code.load(self.tables.last_wave, team))
    }

    /// Someone of the team's current wave lives, on the field or the bench, or one of its summons does.
    pub(super) fn has_living(&self, team: Value<'b>) -> Value<'b> {
        self.living_count(team).gt(0) | self.code.load(self.storage.bench.counts, team).gt(0)
    }

    /// It is of its team's current wave, or a summon that is not gone.
    pub(super) fn is_present(&self, unit: UnitRef<'b>) -> Value<'b> {
        let code = self.code;
        code.choose(
            self.is_slot(unit),
            || self.can_act(unit) | code.load(self.storage.falling, unit),
            || code.load(self.tables.wave, unit).eq(self.wave_of(self.team_of(unit))),
        )
    }

    pub(super) fn each_team(&self, mut body: impl FnMut(Value<'b>)) {
        match self.model.teams.len() {
            teams @ ..=FEW_TEAMS => (0..teams).for_each(|team| body(self.code.value(team))),
            teams => self.code.for_each(0, teams, body),
        }
    }

    /// Goes through the team's current wave, fallen units too, and then its summons, as far as they lie within the span.
    pub(super) fn each_of_wave(
        &self,
        team: Value<'b>,
        span: &Span,
        body: impl FnOnce(UnitRef<'b>),
    ) {
        self.each_of_team(team, span, self.summon_count(), body);
    }

    /// The same for a short `body`, which is written out for each unit if they are few and always the same.
    pub(super) fn each_of_wave_unrolled(&self, team: Value<'b>, mut body: impl FnMut(UnitRef<'b>)) {
        let is_fixed = team.constant().is_some()
            && self.code.load(self.tables.last_wave, team).is_never()
            && !self.usage.has_summons;
        match self.team_span(team) {
            span if is_fixed && span.len() <= FEW_UNITS => span.for_each(|id| body(self.unit(id))),
            span => self.each_of_wave(team, &span, body),
        }
    }

    /// A loop from 0 with a short `body`, which is written out if the count is small and known beforehand.
    pub(super) fn for_each_unrolled(&self, count: Value<'b>, body: impl FnMut(Value<'b>)) {
        match count.constant().map(|it| it as usize) {
            Some(count @ ..=FEW_UNITS) => (0..count).map(|it| self.code.value(it)).for_each(body),
            _ => self.code.for_each(0, count, body),
        }
    }

    /// Only so many of the oldest summons of all teams are looked at.
    fn each_of_team(
        &self,
        team: Value<'b>,
        span: &Span,
        summons: Value<'b>,
        body: impl FnOnce(UnitRef<'b>),
    ) {
        let (code, span) = (self.code, overlap(span, &self.team_span(team)));
        let wave = self.wave_number(team);
        let [start, end] =
            [self.tables.wave_start, self.tables.wave_end].map(|ends| code.load(ends, wave));
        let (start, end) = (start.max(span.start), end.min(span.end));
        if span.is_empty() {
            return;
        }
        if summons.is_never()
            || self.model.teams.iter().all(|it| {
                overlap(&span, &(it.slots.start as usize..it.slots.end as usize)).is_empty()
            })
        {
            return code.for_each(start, end, |id| body(self.unit(id)));
        }
        let listed = (end - start).max(0);
        code.for_each(0, listed + summons, |place| {
            let summon = || code.load(self.storage.summons.list.items, (place - listed).max(0));
            let id = code.choose(place.lt(listed), || start + place, summon);
            let is_inside = id.ge(span.start) & id.lt(span.end);
            let unit = self.unit(within(id, &span));
            code.when(
                code.both(is_inside, || self.team_of(unit).eq(team) & self.is_present(unit)),
                || body(unit),
            );
        });
    }

    /// Goes through the present units of a span in listed order.
    pub(super) fn each_present(&self, span: &Span, body: impl FnMut(UnitRef<'b>)) {
        self.each_present_with(span, self.summon_count(), body);
    }

    /// The same, leaving out those summoned since there were so many summons.
    pub(super) fn each_present_with(
        &self,
        span: &Span,
        summons: Value<'b>,
        mut body: impl FnMut(UnitRef<'b>),
    ) {
        self.each_team(|team| self.each_of_team(team, span, summons, &mut body));
    }

    /// The same for a short `body`, which is written out for each unit if there are few.
    pub(super) fn each_present_unrolled(&self, span: &Span, mut body: impl FnMut(UnitRef<'b>)) {
        if span.len() > FEW_UNITS || self.usage.has_summons {
            return self.each_present(span, body);
        }
        for unit in span.clone().map(|id| self.unit(id)) {
            self.code.when(self.is_present(unit), || body(unit));
        }
    }
}
