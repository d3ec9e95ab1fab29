//! Summons. Each takes a slot, a unit number that is set aside for its kind, and gives it back some time after it falls.

use super::field::overlap;
use super::functions::FunctionKind;
use super::{Rules, UnitRef};
use crate::engine::Cause;
use crate::engine::message::Message;
use crate::engine::storage::{ANY_COUNT, bounds_of};
use crate::ids::{EffectId, KindId, SiteId};
use crate::program::{Bounds, Value};

impl<'b> Rules<'b> {
    /// The slots that are taken, in all teams.
    pub(super) fn summon_count(&self) -> Value<'b> {
        self.code.get(self.storage.summons.list.count)
    }

    /// The step key `summon`. `is_dying` is true in the summoner's `death` steps.
    pub(super) fn summon(
        &self,
        kind: KindId,
        site: SiteId,
        summoner: UnitRef<'b>,
        copies: Value<'b>,
        is_dying: Value<'b>,
    ) {
        let parameters = [self.peers(summoner), ANY_COUNT, Bounds::CONDITION];
        let callee = self.recursive_function(
            FunctionKind::Summon(kind),
            &parameters,
            Bounds::up_to(0),
            move |rules, arguments| {
                let (code, summoner) = (rules.code, rules.unit(arguments[0]));
                let first = rules.unit(rules.usage.kind_spans[kind.index()].start);
                let team = &rules.model.teams[rules.model.units[first.span().start].team.index()];
                code.for_each(0, arguments[1], |_| {
                    code.when(rules.living_count(rules.team_of(first)).ge(team.max_units), || {
                        rules.note(Message::NoRoom, &[first.id]);
                        code.leave(0);
                    });
                    rules.field_summon(rules.take_slot(kind, site), summoner, arguments[2]);
                });
                code.value(0)
            },
        );
        self.code.call(callee, &[summoner.id, copies, is_dying]);
    }

    fn take_slot(&self, kind: KindId, site: SiteId) -> UnitRef<'b> {
        let (code, summons, span) =
            (self.code, &self.storage.summons, &self.usage.kind_spans[kind.index()]);
        let slot = code.variable(bounds_of(span), span.start);
        code.block(|found| {
            code.for_each(span.start, span.end, |id| {
                slot.set(id);
                code.jump_unless(code.load(summons.is_taken, id), found);
            });
        });
        let unit = UnitRef { id: slot.get(), kind: Some(kind) };
        self.check(!code.load(summons.is_taken, unit), site, Cause::TooManySummons, &[]);
        code.store(summons.is_taken, unit, true);
        self.push(summons.list, unit);
        unit
    }

    fn field_summon(&self, unit: UnitRef<'b>, summoner: UnitRef<'b>, is_dying: Value<'b>) {
        let (code, storage) = (self.code, self.storage);
        self.roll_stats(unit);
        code.when(self.is_alive(unit), || {
            self.recount();
            let (back, place) = (self.back_of_line(self.team_of(unit)), self.place_of(summoner));
            let goes_behind = is_dying & place.gt(0);
            code.increase(storage.line.summoned_behind, summoner, goes_behind);
            let behind = place + code.load(storage.line.summoned_behind, summoner);
            self.join_line(unit, goes_behind.select(behind.min(back), back));
            self.give_starting_effects(unit);
            self.start_gauge(unit);
            self.deal(unit);
            code.store(storage.sits_out, unit, self.model.gauge.is_none());
            self.note(Message::Summoned, &[unit.id]);
            self.announce(unit, summoner);
        });
    }

    /// Between turns, nothing refers to a fallen summon but the effects that it is the source of.
    pub(super) fn free_slots(&self) {
        let (code, list) = (self.code, self.storage.summons.list);
        if !self.usage.has_summons {
            return;
        }
        self.procedure(FunctionKind::FreeSlots, [], |[]| {
            let kept = code.variable(list.count.bounds, 0);
            code.for_each(0, self.summon_count(), |place| {
                let unit = self.unit(code.load(list.items, place));
                let is_free = code.both(!self.is_present(unit), || {
                    self.lose_all_effects(unit);
                    !self.is_source(unit)
                });
                code.when(is_free, || self.empty_slot(unit));
                code.store(list.items, kept.get(), unit);
                kept.set(kept.get() + !is_free);
            });
            code.set(list.count, kept.get());
        });
    }

    /// Whether anyone holds an effect whose triggers the unit gets the credit for.
    fn is_source(&self, unit: UnitRef<'b>) -> Value<'b> {
        let (code, is_source) = (self.code, self.code.variable(Bounds::CONDITION, false));
        let slots = || {
            self.model.teams.iter().map(|team| team.slots.start as usize..team.slots.end as usize)
        };
        for (effect, usage) in (0..).map(EffectId).zip(&self.usage.effects) {
            if !usage.is_applied
                || slots().all(|slots| overlap(&slots, &usage.source_span).is_empty())
            {
                continue;
            }
            let kept = self.effect_storage(effect);
            self.each_present(&usage.holder_span, |holder| {
                let first = self.holder_position(holder, effect) * kept.capacity;
                code.for_each(0, self.held_stacks(holder, effect).min(kept.capacity), |copy| {
                    is_source.set(is_source.get() | code.load(kept.source, first + copy).eq(unit));
                });
            });
        }
        is_source.get()
    }

    /// Puts the slot back as it was when the battle began.
    fn empty_slot(&self, unit: UnitRef<'b>) {
        let (code, storage, layout) = (self.code, self.storage, &self.model.layout);
        for &column in &layout.personal {
            let start = code.load(code.table("start", &layout.columns[column.index()]), unit);
            code.store(storage.columns[column.index()], unit, start);
        }
        for flags in [storage.summons.is_taken, storage.just_fell, storage.bench.benched] {
            code.store(flags, unit, false);
        }
        if self.model.chooses_first {
            self.each_present(&self.everyone(), |picker| {
                let aim = code.load(storage.picks.target, picker);
                code.store(storage.picks.target, picker, aim * aim.ne(unit.id + 1));
            });
        }
    }
}
