//! Using an action: whether it can be used, paying for it, and what runs in which order.

use super::arithmetic::Precision;
use super::frame::AbilityRef;
use super::functions::FunctionKind;
use super::targets::Targets;
use super::{Frame, Rules, UnitRef};
use crate::engine::Cause;
use crate::engine::message::Message;
use crate::ids::{EffectId, KindId, MoveId};
use crate::model::{Action, Card, Cost, DEEPEST_CHAIN, Event, HP, Kind, MOST_REPEATS};
use crate::program::{Bounds, Label, Value};

/// Something that must hold for an action to be usable, besides its having a target.
#[derive(Clone, Copy)]
pub(super) enum Requirement<'b> {
    InHand(Card),
    NotBlockedBy(EffectId),
    CooledDown,
    Requires,
    Affordable(&'b Cost),
}

/// How an action comes to be performed.
#[derive(Clone, Copy)]
pub(super) enum ActionOrigin {
    /// Its user chose it. With a label, it pauses between its targets and goes on from there.
    Turn(Option<Label>),
    Use {
        is_aimed: bool,
    },
}

impl<'b> Rules<'b> {
    /// Rules are compiled for one kind, so the actor's is always known.
    pub(super) fn actor_kind(&self, frame: &Frame<'b>) -> (KindId, &'b Kind) {
        let kind =
            frame.actor().kind.expect("whoever runs steps or follows a plan is of a known kind");
        (kind, &self.model.kinds[kind.index()])
    }

    /// In the order in which they are tested.
    pub(super) fn requirements(
        &self,
        action: &'b Action,
        frame: &Frame<'b>,
    ) -> Vec<Requirement<'b>> {
        let blockers =
            self.actor_kind(frame).1.holdings.iter().map(|it| it.effect).filter(|effect| {
                let effect = &self.model.effects[effect.index()];
                action.id.is_some_and(|id| {
                    effect.blocks_all_actions || effect.blocked_actions.contains(&id)
                })
            });
        let (blocks, costs) = (
            blockers.map(Requirement::NotBlockedBy),
            action.costs.iter().map(Requirement::Affordable),
        );
        // An action that a step uses needs no card.
        let card = action.card.filter(|_| !frame.is_in_steps()).map(Requirement::InHand);
        card.into_iter()
            .chain(blocks)
            .chain([Requirement::CooledDown, Requirement::Requires])
            .chain(costs)
            .collect()
    }

    pub(super) fn meets(
        &self,
        requirement: Requirement<'b>,
        action: &Action,
        frame: &Frame<'b>,
    ) -> Value<'b> {
        let user = frame.actor();
        match requirement {
            Requirement::InHand(card) => self.cell(user, card.hand).gt(0),
            Requirement::NotBlockedBy(effect) => !self.stacks(user, effect),
            Requirement::CooledDown => {
                action.cooldown.as_ref().map_or(self.code.value(true), |it| {
                    self.cell(user, it.0).le(0) & !self.debt(user, it.0, None)
                })
            }
            Requirement::Requires => self.holds(action.requires.as_ref(), frame),
            Requirement::Affordable(cost @ Cost { column, amount, team_cell }) => {
                let payer = self.payer(cost, frame);
                let (has, debt) =
                    (self.cell(payer, *column), self.debt(payer, *column, *team_cell));
                let (has, amount) = (
                    if debt.is_never() {
                        has
                    } else {
                        self.difference(has, debt, Precision::Exact)
                    },
                    self.not_negative(self.value(amount, frame), amount.site),
                );
                if *column == HP { has.gt(amount) } else { !self.less(has, amount) }
            }
        }
    }

    pub(super) fn meets_all(&self, action: &'b Action, frame: &Frame<'b>) -> Value<'b> {
        let requirements = self.requirements(action, frame).into_iter();
        requirements.fold(self.code.value(true), |so_far, next| {
            self.code.both(so_far, || self.meets(next, action, frame))
        })
    }

    pub(super) fn is_usable(&self, action: &'b Action, frame: &Frame<'b>) -> Value<'b> {
        self.code.both(self.meets_all(action, frame), || self.finds_someone(&action.target, frame))
    }

    /// A `use` step: on `target`, or else on the action's own selector.
    pub(super) fn use_action(
        &self,
        action: MoveId,
        target: Option<UnitRef<'b>>,
        frame: &Frame<'b>,
    ) {
        let (user, (kind, rules), in_trigger) =
            (frame.actor(), self.actor_kind(frame), frame.run().in_trigger);
        let job = FunctionKind::Use { kind, action, is_aimed: target.is_some(), in_trigger };
        let (action, units, is_aimed) =
            (&rules.actions[action.index()], [user, target.unwrap_or(user)], target.is_some());
        let callee = self.recursive_function(
            job,
            &units.map(|it| self.peers(it)),
            Bounds::up_to(0),
            move |rules, units| {
                let (code, uses, user) = (
                    rules.code,
                    rules.storage.schedule.uses,
                    UnitRef { id: units[0], kind: Some(kind) },
                );
                let frame = rules.start_run(user, AbilityRef::Action(action.position), in_trigger);
                code.when(
                    code.both(rules.is_awake(user), || rules.is_usable(action, &frame)),
                    || {
                        let depth = code.get(uses);
                        rules.check(depth.lt(DEEPEST_CHAIN), action.site, Cause::TooDeep, &[]);
                        let targets = if is_aimed {
                            rules.just(rules.unit(units[1]))
                        } else {
                            rules.select(&action.target, &frame)
                        };
                        code.set(uses, depth + 1);
                        rules.keep(&targets);
                        rules.perform(action, &targets, ActionOrigin::Use { is_aimed }, &frame);
                        code.set(uses, depth);
                        rules.note(Message::Done, &[]);
                    },
                );
                code.value(0)
            },
        );
        self.code.call(callee, &units.map(|unit| unit.id));
    }

    /// Carries out a usable action on targets that have been found and kept, and releases them.
    pub(super) fn perform(
        &self,
        action: &'b Action,
        targets: &Targets<'b>,
        call: ActionOrigin,
        frame: &Frame<'b>,
    ) {
        let code = self.code;
        self.note(Message::Acting, &[frame.actor().id]);
        self.mark_used(frame);
        self.pay(&action.costs, frame);
        let is_chosen = matches!(call, ActionOrigin::Turn(_));
        if is_chosen {
            self.play_card(action, frame);
        }
        self.start_cooldown(action, frame);
        code.block(|fizzled| {
            if let Some(chance) = &action.success {
                code.either(
                    self.test(chance, frame),
                    || {},
                    || {
                        self.mark_fizzled(frame);
                        code.jump(fizzled);
                    },
                );
            }
            self.run(&action.before, true, frame);
            let repeats = action.repeat.as_ref().map_or(code.value(1), |repeat| {
                let repeats = self.count(repeat, frame);
                self.check(repeats.le(MOST_REPEATS), repeat.site, Cause::TooManyRepeats, &[]);
                repeats.assume(0.0, MOST_REPEATS.into())
            });
            self.strike_all(action, targets, repeats, call, frame);
            code.when(self.can_act(frame.actor()), || {
                frame.run().dealt.set(frame.run().total.get());
                self.run(&action.after, false, frame);
            });
        });
        self.release(targets);
        if is_chosen {
            self.put_card_away(action, frame);
        }
        if action.id.is_some() && self.listens(frame.actor(), Event::Used) {
            code.set(self.storage.schedule.tags, self.tags_behind(None, frame));
            self.fire(Event::Used, frame.actor(), frame.actor(), code.value(0));
        }
    }

    /// The unit in whose cells the cost's stat is kept.
    fn payer(&self, cost: &Cost, frame: &Frame<'b>) -> UnitRef<'b> {
        cost.team_cell.map_or(frame.actor(), |team_cell| self.unit(team_cell.0))
    }

    /// Every amount is worked out before any is paid.
    fn pay(&self, costs: &[Cost], frame: &Frame<'b>) {
        let code = self.code;
        let amounts: Vec<_> = costs
            .iter()
            .map(|cost| self.value(&cost.amount, frame).assume(0.0, f64::INFINITY))
            .collect();
        for (cost, amount) in costs.iter().zip(amounts) {
            let (user, column) = (self.payer(cost, frame), cost.column);
            let was = self.cell(user, column);
            let left = self.difference(was, amount, Precision::Exact);
            // The user could afford it, to within rounding error.
            let least = if left.bounds.is_integer { 0.0 } else { -1.0 };
            self.pay_or_owe(user, column, cost.team_cell, amount, || {
                self.set_stat(user, column, left.assume(least, was.bounds.high));
                self.note(Message::Stored, &[user.id, code.value(column.0), was, code.value(true)]);
            });
        }
    }

    /// A cooldown's timer is twice the user's turns to sit out, plus 1 until the turn changes.
    fn start_cooldown(&self, action: &Action, frame: &Frame<'b>) {
        let Some((column, turns)) = &action.cooldown else { return };
        let (user, timer) = (frame.actor(), self.count(turns, frame) * 2 + 1);
        self.pay_or_owe(user, *column, None, timer, || {
            self.code.store(self.storage.columns[column.index()], user, timer)
        });
        if frame.run().in_trigger || self.model.has_rest {
            self.needed.borrow_mut().cools_out_of_turn = true;
            self.push(self.storage.cooling, frame.actor());
        }
    }
}
