//! Damage and healing, falling and getting up.

use super::functions::FunctionKind;
use super::{Frame, Rules, UnitRef};
use crate::engine::message::Message;
use crate::engine::usage::DeferredChange;
use crate::formula::{Formula, Role};
use crate::ids::SiteId;
use crate::model::{Event, HP, Healing};
use crate::number::LARGEST;
use crate::program::{Bounds, Value};

/// The cap of waiting healing that has none. Healing up to it is past the limit of any value.
pub(super) const UNCAPPED: f64 = 2.0 * LARGEST;

/// A blow that has landed.
#[derive(Clone, Copy)]
pub(super) struct Blow<'b> {
    pub(super) dealer: UnitRef<'b>,
    pub(super) victim: UnitRef<'b>,
    pub(super) taken: Value<'b>,
}

impl<'b> Rules<'b> {
    /// Deals a whole amount of damage to the frame's target, and gives the `hp` that it took or would take.
    pub(super) fn blow(
        &self,
        amount: Value<'b>,
        tags: Value<'b>,
        site: SiteId,
        frame: &Frame<'b>,
    ) -> Value<'b> {
        let (code, dealer, victim) = (self.code, frame.unit(Role::Source), frame.target());
        let wait = || {
            let hp = self.cell(victim, HP);
            code.when(hp.gt(0), || {
                self.wait(
                    DeferredChange::Damage,
                    site,
                    victim,
                    &[dealer.id, self.ability(frame), amount, tags],
                )
            });
            amount.min(hp)
        };
        code.choose(self.must_wait(frame), wait, || self.land(amount, tags, site, frame))
    }

    pub(super) fn land(
        &self,
        amount: Value<'b>,
        tags: Value<'b>,
        site: SiteId,
        frame: &Frame<'b>,
    ) -> Value<'b> {
        let (code, dealer, victim) = (self.code, frame.unit(Role::Source), frame.target());
        code.set(self.storage.schedule.tags, tags);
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
            let (blow, is_fatal) = (Blow { dealer, victim, taken }, taken.ge(hp));
            match frame.run().is_together {
                true => self.hold_back_triggers(blow, site, is_fatal),
                false => self.react(blow, is_fatal, code.value(true)),
            }
        });
        taken
    }

    /// Fires the triggers of a blow. One that was not fatal is felt unless another has been since.
    pub(super) fn react(
        &self,
        Blow { dealer, victim, taken }: Blow<'b>,
        is_fatal: Value<'b>,
        is_felt: Value<'b>,
    ) {
        let code = self.code;
        let survives = || {
            code.when(taken.gt(0) & is_felt, || {
                _ = self.fire(Event::Damaged, victim, dealer, taken)
            });
            code.value(false)
        };
        let has_fallen = code.choose(!is_fatal, survives, || self.die(victim, dealer));
        let is_another = dealer.id.ne(victim);
        code.when(taken.gt(0) & is_another, || {
            _ = self.fire(Event::Damages, dealer, victim, taken)
        });
        code.when(has_fallen & is_another, || {
            _ = self.fire(Event::Kill, dealer, victim, code.value(0))
        });
    }

    /// The unit's `hp` has reached 0. True if it falls, which its `death` steps can prevent.
    fn die(&self, unit: UnitRef<'b>, dealer: UnitRef<'b>) -> Value<'b> {
        let dealer = if self.model.heard.has(Event::Death) { dealer } else { unit };
        let peers = [unit, dealer].map(|it| self.peers(it));
        let callee = self.recursive_function(
            FunctionKind::Die,
            &peers,
            Bounds::CONDITION,
            |rules, units| {
                let (code, storage, unit) = (rules.code, rules.storage, rules.unit(units[0]));
                code.when(!code.load(storage.falling, unit), || rules.update_living(unit));
                code.store(storage.falling, unit, false);
                code.when(!rules.is_benched(unit) & rules.listens(unit, Event::Death), || {
                    code.store(storage.dying, unit, true);
                    rules.fire(Event::Death, unit, rules.unit(units[1]), code.value(0));
                    code.store(storage.line.summoned_behind, unit, 0);
                    code.when(!code.load(storage.dying, unit), || code.leave(false));
                    code.store(storage.dying, unit, false);
                });
                rules.fall(unit);
                code.value(true)
            },
        );
        self.code.call_rarely(callee, &[unit.id, dealer.id])
    }

    fn fall(&self, unit: UnitRef<'b>) {
        let (code, storage) = (self.code, self.storage);
        code.store(storage.just_fell, unit, code.get(storage.schedule.in_simultaneous_round));
        code.when(!code.load(storage.owed_turn, unit), || {
            self.lose_effects(unit);
            self.drop_pick(unit);
        });
        self.empty_gauge(unit);
        code.store(storage.line.former_place, unit, self.place_of(unit));
        code.when(!code.get(storage.strict.is_waiting), || self.leave_line(unit));
        self.note(Message::Fell, &[unit.id]);
        self.broadcast(Event::AnyDeath, Some(unit));
        code.store(storage.line.former_place, unit, 0);
    }

    pub(super) fn heal(
        &self,
        amount: &Formula,
        cap: Option<&Formula>,
        heal_options: Healing,
        frame: &Frame<'b>,
    ) {
        let (site, value) = (amount.site, self.amount(amount, frame));
        let cap = || cap.map(|cap| self.floor(self.tolerant_value(cap, frame)));
        let wait = || {
            let fields = [
                self.ability(frame),
                self.whole_amount(value),
                cap().unwrap_or(self.code.value(UNCAPPED)),
            ];
            self.wait(DeferredChange::Heal { site, heal_options }, site, frame.target(), &fields);
        };
        self.code.either(self.must_wait(frame), wait, || {
            self.restore_hp(value, cap, heal_options, site, frame)
        });
    }

    pub(super) fn restore_hp(
        &self,
        amount: Value<'b>,
        cap: impl FnOnce() -> Option<Value<'b>>,
        heal_options: Healing,
        site: SiteId,
        frame: &Frame<'b>,
    ) {
        let (code, storage, unit) = (self.code, self.storage, frame.target());
        let was = self.cell(unit, HP);
        let is_reached = was.gt(0) | code.load(storage.dying, unit) | heal_options.revives;
        code.when(is_reached & !code.load(storage.just_fell, unit) & self.is_present(unit), || {
            let uncapped = was + self.whole_amount(amount);
            let capped = cap().map_or(uncapped, |cap| uncapped.min(was.max(cap)));
            let hp = self.sized(if heal_options.overheals { uncapped } else { capped }, site);
            let excess = (uncapped - capped).assume(0.0, uncapped.bounds.high).min(LARGEST);
            self.set_stat(unit, HP, hp);
            self.mark_healed(frame, (hp - was).assume(0.0, hp.bounds.high), excess);
            code.when(was.eq(0) & hp.gt(0), || self.rise(unit));
        });
    }

    /// A unit whose `death` is not over never fell, and so keeps its place.
    fn rise(&self, unit: UnitRef<'b>) {
        let (code, storage) = (self.code, self.storage);
        self.update_living(unit);
        code.when(!(code.load(storage.dying, unit) | code.load(storage.falling, unit)), || {
            code.when(!self.is_benched(unit), || self.join_back_of_line(unit));
            self.note(Message::Revived, &[unit.id])
        });
        code.store(storage.dying, unit, false);
        code.store(storage.falling, unit, false);
    }
}
