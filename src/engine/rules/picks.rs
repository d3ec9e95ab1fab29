//! Choosing first: every unit picks its action as the round starts, and carries it out when its turn comes.

use super::policy::OnChoice;
use super::targets::Targets;
use super::{Frame, Rules, UnitRef};
use crate::engine::Mode;
use crate::engine::assumptions::AssumptionSlot;
use crate::engine::message::Message;
use crate::engine::usage::TurnOrder;
use crate::model::Action;
use crate::program::{Bounds, Value};

impl<'b> Rules<'b> {
    /// A unit with a deck needs its hand to pick from, so it draws now.
    pub(super) fn start_picks(&self) {
        if self.usage.has_decks {
            self.each_present(&self.everyone(), |unit| {
                self.code.when(self.can_take_turn(unit), || self.draw_for_turn(unit))
            });
        }
        self.code.set(self.storage.picks.picking, true);
    }

    /// Makes the next unit that has to pick the actor, and says whether there was one.
    ///
    /// Experts and units that play perfectly pick before all others, so that the state which they see holds no other's pick.
    pub(super) fn next_to_pick(&self) -> Value<'b> {
        let (code, schedule, units) = (self.code, &self.storage.schedule, self.model.units.len());
        let is_found = code.variable(Bounds::CONDITION, false);
        let first = if self.tables.is_optimal.bounds.high > 0.0 || self.model.has_experts() {
            0
        } else {
            units
        };
        code.block(|found| {
            code.for_each(code.get(schedule.cursor).max(first), 2 * units, |place| {
                let is_early = place.lt(units);
                let unit = self.unit(place - !is_early * units);
                let is_next = (code.load(self.tables.is_optimal, unit)
                    | code.load(self.tables.is_expert, unit))
                .eq(is_early)
                    & code.load(self.storage.picks.action, unit).eq(0);
                code.when(is_next & self.can_take_turn(unit) & self.is_present(unit), || {
                    code.set(schedule.actor, unit);
                    code.set(schedule.cursor, place + 1);
                    is_found.set(true);
                    code.jump(found);
                });
            });
        });
        is_found.get()
    }

    /// `rule` is the number of the rule that chose the action, plus 1.
    pub(super) fn keep_pick(
        &self,
        unit: UnitRef<'b>,
        action: &Action,
        rule: Value<'b>,
        targets: &Targets<'b>,
    ) {
        let (code, picks) = (self.code, &self.storage.picks);
        code.store(picks.action, unit, action.position.0 + 1);
        code.store(picks.rule, unit, rule);
        if action.leaves_choice {
            code.store(picks.target, unit, self.first_target(targets).id + 1);
        }
        if let Some(priority) = &action.priority {
            let priority = self.tidy(self.value(priority, &Frame::of(unit)));
            code.store(picks.priority, unit, self.fit(AssumptionSlot::Initiative, priority));
        }
    }

    /// Turns go by priority, and then in the order that they would have had.
    pub(super) fn end_picks(&self) {
        let (code, storage, order) = (self.code, self.storage, self.storage.schedule.order);
        code.set(storage.picks.picking, false);
        code.set(storage.schedule.cursor, 0);
        self.arrange_round();
        let has_priorities = self.has_priorities();
        if self.usage.order == TurnOrder::EachRound && has_priorities {
            code.for_each(0, code.get(order.count), |place| {
                let unit = code.load(order.items, place);
                code.store(storage.scores, place, code.load(storage.picks.priority, unit));
                code.store(storage.picks.priority, unit, 0);
            });
            code.sort(order.items, storage.scores, code.get(order.count), false);
        }
        let is_news = has_priorities || self.model.initiative.is_some();
        self.note_if(
            code.value(self.usage.order == TurnOrder::EachRound && is_news),
            Message::Initiative,
            &[],
        );
        self.start_strict_turns();
    }

    /// The actor passes if it has no pick, or one that is no longer usable.
    pub(super) fn carry_out_pick(&self, frame: &Frame<'b>, on_choice: OnChoice<'_, 'b>) {
        let (code, picks, actor) = (self.code, &self.storage.picks, frame.actor());
        let [picked, aim, rule] =
            [picks.action, picks.target, picks.rule].map(|it| code.load(it, actor));
        code.set(picks.is_due, false);
        self.drop_pick(actor);
        let is_forgotten = picked.eq(picks.action.bounds.high) & (self.mode == Mode::LookAhead);
        code.when(!is_forgotten, || self.follow_pick([picked, aim, rule], frame, on_choice));
    }

    fn follow_pick(
        &self,
        [picked, aim, rule]: [Value<'b>; 3],
        frame: &Frame<'b>,
        on_choice: OnChoice<'_, 'b>,
    ) {
        let (code, (_, kind)) = (self.code, self.actor_kind(frame));
        code.match_index(picked, kind.actions.len() + 1, |number| {
            let Some(action) = number.checked_sub(1).map(|position| &kind.actions[position]) else {
                return;
            };
            if action.id.is_some() && action.position.index() >= kind.listed {
                return;
            }
            code.when(self.is_usable(action, frame), || {
                code.when(aim.gt(0) & action.leaves_choice, || {
                    let unit = self
                        .unit(super::field::within(aim - 1, &self.span_of(&action.target, frame)));
                    code.when(self.allows(&action.target, unit, frame), || {
                        let target = self.target(unit, action.target.life);
                        on_choice(
                            action,
                            rule,
                            Targets::One { target, is_found: code.value(true) },
                        );
                    });
                });
                on_choice(action, rule, self.select(&action.target, frame));
            });
        });
        on_choice(&kind.actions[kind.pass.index()], code.value(0), self.just(frame.actor()));
    }

    /// While picks are being made, the others pick again after the actor. Once the turns have begun, each of them will
    /// choose on the spot, in an order that tells nothing of their priorities.
    pub(super) fn forget_picks(&self) {
        let (code, storage, picks) = (self.code, self.storage, &self.storage.picks);
        if self.mode != Mode::LookAhead || !self.model.chooses_first {
            return;
        }
        let is_picking = code.get(picks.picking);
        self.each_present(&self.everyone(), |unit| {
            let is_pending = code.load(picks.action, unit).gt(0) & !is_picking;
            self.drop_pick(unit);
            code.store(picks.action, unit, is_pending.select(picks.action.bounds.high, 0));
        });
        code.set(storage.schedule.cursor, 0);
        if self.has_priorities() {
            let (order, count) = (storage.schedule.order, code.get(storage.schedule.order.count));
            code.for_each(0, count, |place| code.store(storage.scores, place, 0));
            code.sort(order.items, storage.scores, count, true);
        }
    }

    fn has_priorities(&self) -> bool {
        self.model
            .kinds
            .iter()
            .flat_map(|kind| &kind.actions)
            .any(|action| action.priority.is_some())
    }

    pub(super) fn drop_pick(&self, unit: UnitRef<'b>) {
        let picks = &self.storage.picks;
        [picks.action, picks.target, picks.rule, picks.priority]
            .into_iter()
            .for_each(|it| self.code.store(it, unit, 0));
    }

    /// Those who never got their turn lose their picks, and the hands that they drew for it.
    pub(super) fn drop_picks(&self) {
        if self.model.chooses_first {
            self.code.set(self.storage.picks.is_due, false);
            self.each_present_unrolled(&self.everyone(), |unit| {
                self.code.when(
                    self.code.load(self.storage.picks.action, unit).gt(0) & !self.model.strict,
                    || self.discard_hand(unit),
                );
                self.drop_pick(unit);
            });
        }
    }
}
