//! The bench: units that wait off the field, to replace the fallen or to be swapped in.

use super::functions::FunctionKind;
use super::{Rules, UnitRef};
use crate::engine::message::Message;
use crate::model::Event;
use crate::program::{Bounds, Value};

impl<'b> Rules<'b> {
    /// It is true of a fallen unit too, once that has been replaced.
    pub(super) fn is_benched(&self, unit: UnitRef<'b>) -> Value<'b> {
        self.code.load(self.storage.bench.benched, unit)
    }

    /// The newcomer takes the unit's place, or goes to the back if it has none.
    fn substitute(&self, unit: UnitRef<'b>, newcomer: UnitRef<'b>) {
        let (code, storage, place) = (self.code, self.storage, self.place_of(unit));
        code.store(storage.bench.benched, unit, true);
        code.store(storage.bench.benched, newcomer, false);
        code.store(storage.line.place, unit, 0);
        code.store(storage.line.place, newcomer, place);
        code.when(place.eq(0), || self.join_back_of_line(newcomer));
        self.recount();
        self.note(Message::Replaced, &[unit.id, newcomer.id]);
    }

    /// The unit has been summoned by `other`, or has replaced it.
    pub(super) fn announce(&self, unit: UnitRef<'b>, other: UnitRef<'b>) {
        self.fire(Event::Enter, unit, other, self.code.value(0));
        self.broadcast(Event::AnyEnter, Some(unit));
    }

    /// The step key `swap`.
    pub(super) fn swap(&self, user: UnitRef<'b>, target: UnitRef<'b>) {
        if !self.usage.has_bench {
            return;
        }
        let parameters = [user, target].map(|unit| self.peers(unit));
        let callee = self.recursive_function(
            FunctionKind::Swap,
            &parameters,
            Bounds::up_to(0),
            |rules, ids| {
                let (code, [user, target]) =
                    (rules.code, [ids[0], ids[1]].map(|id| rules.unit(id)));
                let is_ready =
                    rules.is_alive(target) & rules.is_benched(target) & rules.is_present(target);
                let is_ally = rules.team_of(user).eq(rules.team_of(target));
                code.when(is_ready & is_ally & !rules.is_benched(user), || {
                    code.store(rules.storage.sits_out, target, true);
                    rules.substitute(user, target);
                    rules.announce(target, user);
                });
                code.value(0)
            },
        );
        self.code.call(callee, &[user.id, target.id]);
    }

    /// All the replacements take the field before any `enter` fires, and one that falls there is replaced in turn.
    pub(super) fn replace_fallen(&self) {
        let (code, bench, everyone) = (self.code, &self.storage.bench, self.everyone());
        if !self.usage.has_bench {
            return;
        }
        code.repeat(|done| {
            self.settle();
            let has_any = code.variable(Bounds::CONDITION, false);
            self.each_present(&everyone, |unit| {
                let team = self.team_of(unit);
                let is_due = !(self.is_alive(unit) | self.is_benched(unit) | self.is_slot(unit));
                code.when(is_due & code.load(bench.counts, team).gt(0), || {
                    let newcomer = self.first_benched(team);
                    self.substitute(unit, newcomer);
                    code.store(bench.replaces, newcomer, unit.id + 1);
                    has_any.set(true);
                });
            });
            code.jump_unless(has_any.get(), done);
            code.set(self.storage.schedule.tags, 0);
            self.each_present(&everyone, |unit| {
                let replaced = code.load(bench.replaces, unit);
                code.when(replaced.gt(0), || {
                    code.store(bench.replaces, unit, 0);
                    self.announce(unit, self.unit(replaced - 1));
                });
            });
        });
    }

    /// The team must have a living unit on the bench.
    fn first_benched(&self, team: Value<'b>) -> UnitRef<'b> {
        let (code, first) = (self.code, self.code.merge());
        code.block(|found| {
            self.each_of_wave(team, &self.everyone(), |unit| {
                first.give(unit);
                code.jump_if(self.is_alive(unit) & self.is_benched(unit), found);
            });
            first.give(self.team_start(team));
        });
        self.unit(first.take())
    }
}
