//! The lists of the living, which are kept up to date as units fall and rise.

use super::field::{FEW_UNITS, within};
use super::functions::FunctionKind;
use super::{Rules, UnitRef};
use crate::engine::storage::Stack;
use crate::program::{Array, Bounds, IntoValue, Value};

impl<'b> Rules<'b> {
    pub(super) fn living_count(&self, team: Value<'b>) -> Value<'b> {
        let most = self.code.bounds_at(self.tables.most_living, team).high;
        self.code.load(self.storage.living.counts, team).assume(0.0, most)
    }

    pub(super) fn team_start(&self, team: Value<'b>) -> Value<'b> {
        self.code.load(self.tables.team_start, team)
    }

    /// The team's living unit at this place in listed order.
    pub(super) fn living_at(&self, team: Value<'b>, place: Value<'b>) -> Value<'b> {
        within(
            self.code.load(self.storage.living.by_team, self.team_start(team) + place),
            &self.team_span(team),
        )
    }

    pub(super) fn push(&self, stack: Stack, item: impl IntoValue<'b>) {
        let count = self.code.get(stack.count);
        self.code.store(stack.items, count, item);
        self.code.set(stack.count, count + 1);
    }

    /// Works out who is living and which teams are left.
    pub(super) fn recount(&self) {
        let (code, living) = (self.code, &self.storage.living);
        self.procedure(FunctionKind::Recount, [], |[]| {
            [living.teams_left, living.waves_down, living.all.count]
                .into_iter()
                .for_each(|cell| code.set(cell, 0));
            self.each_team(|team| {
                let count = self.list_living(team);
                let (has_living, has_reserve) = (self.has_living(team), self.has_reserve(team));
                code.increase(living.teams_left, 0, has_living | has_reserve);
                code.increase(living.waves_down, 0, !has_living & has_reserve);
                code.for_each(0, count, |place| self.push(living.all, self.living_at(team, place)));
            });
            self.mark_living_in_order(code.get(self.storage.schedule.order.count));
        });
    }

    /// Lists a team's living units afresh, and gives their number.
    fn list_living(&self, team: Value<'b>) -> Value<'b> {
        let (code, living) = (self.code, &self.storage.living);
        let callee = self.function(FunctionKind::RecountTeam, &[team.bounds], |arguments| {
            let (team, count) =
                (arguments[0], code.variable(Bounds::up_to(self.model.units.len()), 0));
            let (start, benched) = (self.team_start(team), self.storage.bench.counts);
            code.store(benched, team, 0);
            self.each_of_wave_unrolled(team, |unit| {
                code.store(living.by_team, start + count.get(), unit);
                count.set(count.get() + self.is_active(unit));
                code.increase(benched, team, self.is_alive(unit) & self.is_benched(unit));
            });
            code.store(living.counts, team, count.get());
            count.get()
        });
        code.call(callee, &[team])
    }

    /// The unit's `hp` has just reached 0, or just left it.
    pub(super) fn update_living(&self, unit: UnitRef<'b>) {
        let (code, living) = (self.code, &self.storage.living);
        if self.usage.has_summons || self.usage.has_bench {
            return self.recount();
        }
        self.procedure(FunctionKind::UpdateLiving, [unit], |[unit]| {
            let (team, is_alive) = (self.team_of(unit), self.is_alive(unit));
            let (was, change) = (self.living_count(team), is_alive * 2 - 1);
            if code.bounds_at(self.tables.most_living, team).high <= FEW_UNITS as f64 {
                self.list_living(team);
            } else {
                self.insert_or_remove(living.by_team, [self.team_start(team), was], unit, is_alive);
                code.store(living.counts, team, was + change);
            }
            if living.all.count.is_used() {
                self.insert_or_remove(
                    living.all.items,
                    [code.value(0), code.get(living.all.count)],
                    unit,
                    is_alive,
                );
                code.increase(living.all.count, 0, change);
            }
            let (is_last_or_first, has_reserve) = ((was + is_alive).eq(1), self.has_reserve(team));
            code.increase(living.teams_left, 0, change * (is_last_or_first & !has_reserve));
            code.increase(living.waves_down, 0, -change * (is_last_or_first & has_reserve));
            let (marked, bit) = (code.get(living.in_order), code.load(living.order_bit, unit));
            code.set(living.in_order, marked - (marked & bit) + is_alive.select(bit, 0));
        });
    }

    /// Changes a list that is in listed order.
    fn insert_or_remove(
        &self,
        list: Array,
        [start, count]: [Value<'b>; 2],
        unit: UnitRef<'b>,
        inserts: Value<'b>,
    ) {
        let (code, end) = (self.code, start + count);
        let bounds = Bounds::up_to(self.model.units.len() + 1);
        let (low, high) = (code.variable(bounds, start), code.variable(bounds, end));
        code.repeat(|found| {
            code.jump_unless(low.get().lt(high.get()), found);
            let middle = (low.get() + high.get()).shift_right(1);
            let is_before = code.load(list, middle).lt(unit);
            low.set(is_before.select(middle + 1, low.get()));
            high.set(is_before.select(high.get(), middle));
        });
        let (place, removes) = (low.get(), !inserts);
        code.move_cells(list, place + inserts, place + removes, end - place - removes);
        code.when(inserts, || code.store(list, place, unit));
    }
}
