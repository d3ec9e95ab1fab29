//! Damage and healing, falling and getting up.

use super::functions::Job;
use super::{Frame, Rules, Unit};
use crate::engine::message::Message;
use crate::formula::{Formula, Role};
use crate::model::{Event, HP};
use crate::program::{Bounds, Value};

impl<'b> Rules<'b> {
    /// Deals a whole amount of damage to the frame's target, and gives the `hp` that it really took.
    pub(super) fn blow(&self, amount: Value<'b>, frame: &Frame<'b>) -> Value<'b> {
        let (code, dealer, victim) = (self.code, frame.unit(Role::Source), frame.target());
        let is_incoming =
            amount.gt(0) & self.is_alive(victim) & self.listens(victim, Event::Incoming);
        let amount = code.choose(
            is_incoming,
            || self.fire(Event::Incoming, victim, dealer, amount),
            || amount,
        );
        let hp = self.cell(victim, HP);
        let taken = amount.min(hp);
        code.when(hp.gt(0), || {
            self.set_stat(victim, HP, (hp - taken).assume(0.0, hp.bounds.high));
            self.mark_blow(frame, amount, taken);
            let survives = || {
                code.when(taken.gt(0), || _ = self.fire(Event::Damaged, victim, dealer, taken));
                code.value(false)
            };
            let has_fallen = code.choose(taken.lt(hp), survives, || self.die(victim, dealer));
            let is_another = dealer.id.ne(victim);
            code.when(taken.gt(0) & is_another, || {
                _ = self.fire(Event::Damages, dealer, victim, taken)
            });
            code.when(has_fallen & is_another, || {
                _ = self.fire(Event::Kill, dealer, victim, code.value(0))
            });
        });
        taken
    }

    /// The unit's `hp` has reached 0. True if it falls, which its `death` steps can prevent.
    fn die(&self, unit: Unit<'b>, dealer: Unit<'b>) -> Value<'b> {
        let dealer = if self.model.heard.has(Event::Death) { dealer } else { unit };
        let peers = [unit, dealer].map(|it| self.peers(it));
        let callee =
            self.recursive_function(Job::Die, &peers, Bounds::CONDITION, |rules, units| {
                let (code, storage, unit) = (rules.code, rules.storage, rules.unit(units[0]));
                rules.update_living(unit);
                if rules.listens(unit, Event::Death) {
                    code.store(storage.dying, unit, true);
                    rules.fire(Event::Death, unit, rules.unit(units[1]), code.value(0));
                    code.when(!code.load(storage.dying, unit), || code.leave(false));
                    code.store(storage.dying, unit, false);
                }
                code.store(storage.just_fell, unit, code.get(storage.course.in_simultaneous_round));
                code.when(!code.load(storage.owed_turn, unit), || rules.lose_effects(unit));
                rules.note(Message::Fell, &[unit.id]);
                code.value(true)
            });
        self.code.call_rarely(callee, &[unit.id, dealer.id])
    }

    /// With no cap, it overheals.
    pub(super) fn heal(&self, amount: &Formula, cap: Option<&Formula>, frame: &Frame<'b>) {
        let (code, storage, unit) = (self.code, self.storage, frame.target());
        let (was, value) = (self.cell(unit, HP), self.tolerant_value(amount, frame));
        code.when(!code.load(storage.just_fell, unit) & self.is_present(unit), || {
            let mut hp = was + self.whole_amount(value);
            if let Some(cap) = cap {
                hp = hp.min(was.max(self.floor(self.tolerant_value(cap, frame))));
            }
            let hp = self.sized(hp, amount.site);
            self.set_stat(unit, HP, hp);
            self.mark_healed(frame, (hp - was).assume(0.0, hp.bounds.high));
            code.when(was.eq(0) & hp.gt(0), || {
                self.update_living(unit);
                code.when(!code.load(storage.dying, unit), || {
                    self.note(Message::Revived, &[unit.id])
                });
                code.store(storage.dying, unit, false);
            });
        });
    }
}
