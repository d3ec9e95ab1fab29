//! The functions that are called from outside a program. All but the first three only read the battle.

use rustc_hash::FxHashMap;

use super::action::Requirement;
use super::functions::FunctionKind;
use super::policy::OnChoice;
use super::targets::Targets;
use super::{Frame, Rules, UnitRef};
use crate::engine::compiled::{Entries, address};
use crate::engine::message::Message;
use crate::engine::storage::bounds_of;
use crate::engine::usage::TurnOrder;
use crate::engine::{Mode, Phase};
use crate::ids::KindId;
use crate::model::{Action, Controller, StatValue};
use crate::program::{Bounds, FunctionId, Value};

impl<'b> Rules<'b> {
    pub(super) fn entries(&self) -> Entries {
        let (phases, nothing) = (Bounds::up_to(Phase::Over as usize), || self.code.value(0));
        let plain = |job: FunctionKind, body: fn(&Self)| -> FunctionId {
            self.function(job, &[], |_| {
                body(self);
                nothing()
            })
            .0
        };
        Entries {
            advance: self
                .recursive_function(FunctionKind::Advance, &[phases], phases, |rules, phase| {
                    rules.advance(phase[0])
                })
                .0,
            restore: plain(FunctionKind::Restore, Self::restore),
            forget_picks: plain(FunctionKind::ForgetPicks, Self::forget_picks),
            measure: plain(FunctionKind::Measure, Self::measure),
            options: self.question(FunctionKind::Options, true, Self::options),
            plan_choice: self.question(
                FunctionKind::PlanChoice,
                self.mode == Mode::Explore,
                Self::plan_choice,
            ),
            why_unusable: self.question(
                FunctionKind::WhyUnusable,
                self.mode == Mode::Narrate,
                Self::why_unusable,
            ),
            readers: self.readers(),
        }
    }

    /// A key has no lists of the living, no listed order, and no list of the cooldowns that have just started.
    fn restore(&self) {
        self.recount();
        if self.model.initiative.is_none() && self.usage.order == TurnOrder::EachWave {
            self.line_up(None);
        }
        if self.storage.cooling.count.is_used()
            && matches!(self.mode, Mode::Explore | Mode::LookAhead)
        {
            self.code.set(self.storage.cooling.count, 0);
            self.code.for_each(0, self.model.units.len(), |id| {
                let timers =
                    self.usage.cooldowns.iter().map(|&column| self.cell(self.unit(id), column));
                let has_started =
                    timers.fold(self.code.value(false), |so_far, timer| so_far | (timer & 1));
                self.code.when(has_started, || self.push(self.storage.cooling, id));
            });
        }
    }

    fn measure(&self) {
        let frame = Frame::of(self.unit(0));
        for (position, metric) in self.model.metrics.iter().enumerate() {
            self.code.when(self.holds(metric.when.as_ref(), &frame), || {
                self.send(
                    Message::Metric,
                    &[self.code.value(position), self.value(&metric.value, &frame)],
                );
            });
        }
    }

    /// A function about the actor, when someone outside the rules decides for it. It takes one number.
    fn question(
        &self,
        job: fn(Option<KindId>) -> FunctionKind,
        is_needed: bool,
        body: fn(&Self, &Frame<'b>, Value<'b>),
    ) -> FunctionId {
        let mut kinds: Vec<KindId> = self
            .model
            .units
            .iter()
            .filter(|it| it.controller.is_some() && is_needed)
            .map(|it| it.kind)
            .collect();
        kinds.sort();
        kinds.dedup();
        let (any_number, nothing) = (Bounds::up_to(u32::MAX as usize), Bounds::up_to(0));
        let callee = self.function(job(None), &[any_number], |number| {
            let actor = self.unit(self.code.get(self.storage.schedule.actor));
            self.call_by_kind(actor, kinds, &[actor.id, number[0]], |kind| {
                let parameters = [bounds_of(&self.usage.kind_spans[kind.index()]), any_number];
                self.recursive_function(
                    job(Some(kind)),
                    &parameters,
                    nothing,
                    move |rules, arguments| {
                        body(
                            rules,
                            &Frame::of(UnitRef { id: arguments[0], kind: Some(kind) }),
                            arguments[1],
                        );
                        rules.code.value(0)
                    },
                )
            })
        });
        callee.0
    }

    fn offer(&self, action: &Action, target: Option<UnitRef<'b>>) {
        let target =
            target.filter(|_| action.leaves_choice).map_or(self.code.value(0), |unit| unit.id + 1);
        self.send(Message::Choice, &[self.code.value(action.position.0), target]);
    }

    /// Everything that the actor could do now, in listed order. At rest, stopping comes first.
    fn options(&self, frame: &Frame<'b>, _: Value<'b>) {
        let (code, (_, kind)) = (self.code, self.actor_kind(frame));
        let (resting, pass) =
            (code.get(self.storage.schedule.resting), &kind.actions[kind.pass.index()]);
        let has_any = code.variable(Bounds::CONDITION, resting);
        code.when(resting, || self.offer(pass, None));
        for action in kind.listed_actions() {
            code.when(
                code.both(!resting | action.anywhere, || self.is_usable(action, frame)),
                || {
                    has_any.set(true);
                    match action.leaves_choice {
                        true => self.each_target(
                            &Targets::Many(self.gather(&action.target, frame)),
                            |it| self.offer(action, Some(it)),
                        ),
                        false => self.offer(action, None),
                    }
                },
            );
        }
        let may_stop = kind.actions_per_turn.is_some() && kind.pass.index() >= kind.listed;
        code.when(!has_any.get() | (!resting & may_stop), || self.offer(pass, None));
    }

    /// What the actor's own plan would choose.
    fn plan_choice(&self, frame: &Frame<'b>, _: Value<'b>) {
        let sequence = self.actor_kind(frame).1.plan.sequence.as_ref();
        let place =
            sequence.map(|sequence| (sequence.column, self.cell(frame.actor(), sequence.column)));
        let on_choice: OnChoice<'_, 'b> = &|action, _, targets| {
            place
                .into_iter()
                .for_each(|(column, place)| self.set_stat(frame.actor(), column, place));
            self.offer(action, Some(self.first_target(&targets)));
            self.code.leave(0);
        };
        self.blunder(self.code.value(true), frame, on_choice);
        self.follow_plan(frame, on_choice);
    }

    fn why_unusable(&self, frame: &Frame<'b>, position: Value<'b>) {
        let (code, actions) = (self.code, &self.actor_kind(frame).1.actions);
        code.match_index(position, actions.len(), |position| {
            let action = &actions[position];
            for requirement in self.requirements(action, frame) {
                code.when(!self.meets(requirement, action, frame), || {
                    match requirement {
                        Requirement::NotBlockedBy(effect) => {
                            self.send(Message::Blocked, &[code.value(effect.0)])
                        }
                        Requirement::InHand(_) => self.send(Message::NotInHand, &[]),
                        Requirement::CooledDown => self.send(Message::Cooldown, &[]),
                        Requirement::Requires => self.send(Message::Requires, &[]),
                        Requirement::Affordable(cost) => {
                            self.send(
                                Message::Cost,
                                &[code.value(cost.column.0), self.value(&cost.amount, frame)],
                            );
                        }
                    }
                    code.leave(0);
                });
            }
            code.when(!self.finds_someone(&action.target, frame), || {
                self.send(Message::NoTarget, &[])
            });
        });
    }

    /// A function for each stat and cost that takes more than a look at one number.
    fn readers(&self) -> FxHashMap<usize, FunctionId> {
        let is_needed = !self.mode.plays_on()
            || self
                .model
                .controllers()
                .any(|controller| matches!(controller, Controller::Custom(_)));
        let mut readers = FxHashMap::default();
        for (id, kind) in (0..).map(KindId).zip(&self.model.kinds).filter(|_| is_needed) {
            let stats = kind.stat_entries.iter().filter_map(|entry| match &entry.reading {
                StatValue::Value { base, effective } => Some([base, effective]),
                StatValue::Rolled(_) => None,
            });
            let costs = kind
                .listed_actions()
                .iter()
                .flat_map(|action| &action.costs)
                .map(|cost| &cost.amount);
            for formula in stats
                .flatten()
                .chain(costs)
                .filter(|formula| formula.plain_value(|_| 0.0).is_none())
            {
                let parameters = [bounds_of(&self.usage.kind_spans[id.index()])];
                let read = |ids: &[Value<'b>]| {
                    self.value(formula, &Frame::of(UnitRef { id: ids[0], kind: Some(id) }))
                };
                readers.insert(
                    address(formula),
                    self.code.function(|| "Read".into(), &parameters, read).0,
                );
            }
        }
        readers
    }
}
