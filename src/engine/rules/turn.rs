//! One unit's turn, or one action of its rest. Each kind has a function of its own for it.

use super::action::ActionOrigin;
use super::frame::AbilityRef;
use super::functions::FunctionKind;
use super::policy::OnChoice;
use super::select::takes_one;
use super::targets::{List, Target, Targets};
use super::triggers::tick;
use super::{Frame, Rules, UnitRef};
use crate::engine::message::Message;
use crate::engine::storage::{MANY_UNITS, bounds_of};
use crate::engine::usage::TurnOrder;
use crate::engine::{Cause, Mode, Phase};
use crate::ids::KindId;
use crate::model::{Action, ActionsPerTurn, Event, Kind, MOST_REPEATS};
use crate::program::{Bounds, Label, Merge, Value};

/// The phases that a turn's function can be asked to play. They are numbered together.
const FIRST_PHASE: Phase = Phase::Turn;
const LAST_PHASE: Phase = Phase::TurnEnd;

struct TurnContext<'b> {
    actor: UnitRef<'b>,
    kind: &'b Kind,
    /// Where each phase starts, from [`FIRST_PHASE`] on.
    phases: Vec<Label>,
    /// For each of the kind's actions.
    starts: Vec<Start<'b>>,
}

/// Where an action starts, and its one target if it has no list.
struct Start<'b> {
    label: Label,
    unit: Merge<'b>,
    stood: Merge<'b>,
}

impl TurnContext<'_> {
    fn label(&self, phase: Phase) -> Label {
        self.phases[phase as usize - FIRST_PHASE as usize]
    }
}

impl<'b> Rules<'b> {
    /// The phases of a turn that the battle can come back to, after it has stopped.
    pub(super) fn turn_phases(&self) -> Bounds {
        let last = match self.mode {
            Mode::Sample if self.model.controllers().next().is_some() => Phase::Ask,
            Mode::Sample if self.model.has_rest || self.model.chooses_first => Phase::Choose,
            Mode::Sample => FIRST_PHASE,
            Mode::LookAhead => Phase::Ask,
            Mode::Explore | Mode::Narrate => LAST_PHASE,
        };
        Bounds::integers(f64::from(FIRST_PHASE as u8), f64::from(last as u8))
    }

    /// Plays the actor's turn from one of its phases, and gives the phase that comes next.
    pub(super) fn play_turn(&self, actor: UnitRef<'b>, phase: Value<'b>) -> Value<'b> {
        let phases = self.turn_phases();
        let next =
            if phases.constant().is_some() { phases } else { Bounds::up_to(Phase::Over as usize) };
        self.call_by_kind(actor, self.kinds_of(actor), &[actor.id, phase], |kind| {
            // Many kinds come out alike, and so share one function, if none knows which units it has.
            let units = match self.model.kinds.len() > MANY_UNITS {
                true => self.peers(UnitRef { kind: Some(kind), ..actor }),
                false => bounds_of(&self.usage.kind_spans[kind.index()]),
            };
            let parameters = [units, phases];
            self.recursive_function(
                FunctionKind::Turn(kind),
                &parameters,
                next,
                move |rules, arguments| rules.turn(kind, arguments),
            )
        })
    }

    fn turn(&self, id: KindId, arguments: &[Value<'b>]) -> Value<'b> {
        let (code, kind) = (self.code, &self.model.kinds[id.index()]);
        let starts = kind.actions.iter().map(|_| Start {
            label: code.label(),
            unit: code.merge(),
            stood: code.merge(),
        });
        let phases = (FIRST_PHASE as u8..=LAST_PHASE as u8).map(|_| code.label()).collect();
        let turn = TurnContext {
            actor: UnitRef { id: arguments[0], kind: Some(id) },
            kind,
            phases,
            starts: starts.collect(),
        };
        code.switch(arguments[1] - FIRST_PHASE as u32, &turn.phases);

        code.place(turn.label(Phase::Turn));
        self.start_turn(&turn);
        code.place_ahead_of_use(turn.label(Phase::Choose));
        let (has_controller, frame) = (self.has_controller(turn.actor), Frame::of(turn.actor));
        code.when(code.get(self.storage.picks.is_due), || {
            self.carry_out_pick(&frame, &|action, rule, targets| {
                self.begin(&turn, action, rule, targets)
            })
        });
        let take: OnChoice<'_, 'b> =
            &|action, rule, targets| self.take(&turn, action, rule, targets);
        self.blunder(self.may_blunder(turn.actor), &frame, take);
        match self.mode {
            Mode::LookAhead => self.experiment(&frame, take),
            _ => code.when(has_controller, || code.leave(Phase::Ask as u32)),
        }
        let by_plan = code.label();
        // An expert can leave the choice to its plan after all.
        if code.place(by_plan) || self.storage.pause.follows_plan.is_used() {
            code.place_ahead_of_use(by_plan);
            self.follow_plan(&frame, take);
        }
        if code.place(turn.label(Phase::Ask)) && !has_controller.is_never() {
            code.jump_if(code.get(self.storage.pause.follows_plan), by_plan);
            self.take_answer(&turn);
        }
        code.leave(Phase::Ask as u32);
        let resumes = self.act(&turn);
        if code.place(turn.label(Phase::Strike)) {
            code.switch(code.get(self.storage.pause.action), &resumes);
        }
        code.place_ahead_of_use(turn.label(Phase::TurnEnd));
        self.end_turn(&turn)
    }

    /// Whether someone outside the rules decides for the unit.
    pub(super) fn has_controller(&self, unit: UnitRef<'b>) -> Value<'b> {
        self.code.load(self.tables.has_controller, unit)
    }

    /// Goes on to a phase of the turn, or stops before it, as the program's mode says.
    fn go_to(&self, turn: &TurnContext<'b>, phase: Phase) {
        if self.mode.plays_on() {
            self.code.jump(turn.label(phase))
        } else {
            self.code.leave(phase as u32)
        }
    }

    fn start_turn(&self, turn: &TurnContext<'b>) {
        self.start_strict_turn(turn.actor);
        self.trace_turn(turn.actor, turn.kind);
        if !self.model.chooses_first {
            self.draw_for_turn(turn.actor);
        }
        self.moment_for_all(Event::AnyTurnStart);
        self.moment_for(turn.actor, Event::TurnStart);
        let may_have_fallen = self.model.heard.has(Event::AnyTurnStart)
            || [Event::TurnStart, Event::Expire]
                .into_iter()
                .any(|event| self.listens(turn.actor, event));
        self.code.when(!self.is_awake(turn.actor) & may_have_fallen, || {
            self.go_to(turn, Phase::TurnEnd)
        });
        if let Some(limit) = &turn.kind.actions_per_turn {
            let actions = match limit {
                ActionsPerTurn::Count(count) => {
                    self.count(count, &Frame::of(turn.actor)).min(MOST_REPEATS + 1)
                }
                ActionsPerTurn::Any => self.code.value(1),
            };
            self.code.set(self.storage.schedule.actions_left, actions);
            self.code.when(actions.eq(0), || self.go_to(turn, Phase::TurnEnd));
        }
        self.go_to(turn, Phase::Choose);
    }

    /// Takes the choice that answered [`Phase::Ask`]. One that names no target leaves it to the action's selector.
    fn take_answer(&self, turn: &TurnContext<'b>) {
        let (code, pause, frame) = (self.code, &self.storage.pause, Frame::of(turn.actor));
        self.keep_up_sequence(&frame);
        code.match_index(code.get(pause.action), turn.kind.actions.len(), |position| {
            let (action, aim) = (&turn.kind.actions[position], code.get(pause.target));
            code.when(aim.gt(0) & action.leaves_choice, || {
                let unit =
                    self.unit(super::field::within(aim - 1, &self.span_of(&action.target, &frame)));
                let (target, is_found) = (self.target(unit, action.target.life), code.value(true));
                self.take(turn, action, code.value(0), Targets::One { target, is_found });
            });
            self.take(turn, action, code.value(0), self.select(&action.target, &frame));
        });
    }

    /// The actor takes an action on these targets, or only picks it if the turns have yet to begin.
    fn take(&self, turn: &TurnContext<'b>, action: &Action, rule: Value<'b>, targets: Targets<'b>) {
        self.code.when(self.code.get(self.storage.picks.picking), || {
            self.keep_pick(turn.actor, action, rule, &targets);
            self.code.leave(Phase::Pick as u32);
        });
        self.begin(turn, action, rule, targets);
    }

    /// At rest, `pass` ends the unit's rest.
    fn begin(
        &self,
        turn: &TurnContext<'b>,
        action: &Action,
        rule: Value<'b>,
        targets: Targets<'b>,
    ) {
        let (code, start) = (self.code, &turn.starts[action.position.index()]);
        let resting = code.get(self.storage.schedule.resting);
        code.when(resting & action.id.is_some(), || self.note(Message::Rest, &[]));
        self.mark_ruled(turn.actor, rule);
        code.when(resting & action.id.is_none(), || code.leave(Phase::Rest as u32));
        if action.retarget {
            code.set(self.storage.schedule.rule, rule);
        }
        self.keep(&targets);
        if let Targets::One { target, .. } = targets {
            start.unit.give(target.unit);
            start.stood.give(target.stood);
        }
        code.jump(start.label);
    }

    /// Writes each action that can be taken, and gives the places where they go on after a pause.
    fn act(&self, turn: &TurnContext<'b>) -> Vec<Label> {
        let (code, schedule, done) = (self.code, &self.storage.schedule, self.code.label());
        let resumes = turn.kind.actions.iter().zip(&turn.starts).map(|(action, start)| {
            let resume = code.label();
            // An action that never pauses is never resumed, so anywhere will do.
            code.place(resume);
            if code.place(start.label) {
                let (actions_taken, resting) =
                    (code.get(schedule.actions_taken), code.get(schedule.resting));
                self.check(
                    actions_taken.lt(MOST_REPEATS) | !resting,
                    action.site,
                    Cause::EndlessRest,
                    &[],
                );
                self.check(actions_taken.lt(MOST_REPEATS), action.site, Cause::EndlessTurn, &[]);
                code.set(schedule.actions_taken, actions_taken + 1);
                code.set(schedule.acting, true);
                let frame = self.start_run(turn.actor, AbilityRef::Action(action.position), false);
                let targets = self.chosen_targets(action, start, &frame);
                self.perform(
                    action,
                    &targets,
                    ActionOrigin::Turn((self.mode == Mode::Explore).then_some(resume)),
                    &frame,
                );
                if action.retarget {
                    code.set(schedule.rule, 0);
                }
                if action.id.is_none() {
                    code.set(schedule.actions_left, 0);
                }
                code.jump(done);
            }
            resume
        });
        let resumes = resumes.collect();
        code.place_ahead_of_use(done);
        self.end_action(turn);
        resumes
    }

    /// The actor's own list of targets is the only one on the stack.
    fn chosen_targets(&self, action: &Action, start: &Start<'b>, frame: &Frame<'b>) -> Targets<'b> {
        let (code, selector, stack) = (self.code, &action.target, self.storage.targets);
        if takes_one(selector) {
            let unit = start.unit.take();
            let unit = if selector.is_actor() { frame.actor() } else { self.unit(unit) };
            return Targets::One {
                target: Target { unit, stood: start.stood.take() },
                is_found: code.value(true),
            };
        }
        let span = self.span_of(selector, frame);
        let count = code.get(stack.count).assume(1.0, span.len() as f64);
        Targets::Many(List {
            array: stack.items,
            start: code.value(0),
            count,
            span,
            life: selector.life,
        })
    }

    fn end_action(&self, turn: &TurnContext<'b>) {
        let (code, schedule) = (self.code, &self.storage.schedule);
        code.set(schedule.acting, false);
        self.note(Message::Done, &[]);
        let has_more = match &turn.kind.actions_per_turn {
            None => code.get(schedule.again),
            Some(ActionsPerTurn::Any) => code.get(schedule.actions_left).gt(0),
            Some(ActionsPerTurn::Count(_)) => {
                let left = (code.get(schedule.actions_left) + code.get(schedule.again) - 1).max(0);
                code.set(schedule.actions_left, left);
                left.gt(0)
            }
        };
        let wants_more = has_more | code.get(schedule.resting);
        code.set(schedule.again, false);
        self.settle();
        code.when(wants_more & self.is_awake(turn.actor), || self.go_to(turn, Phase::Choose));
        code.when(code.get(schedule.resting), || code.leave(Phase::Rest as u32));
        self.go_to(turn, Phase::TurnEnd);
    }

    fn end_turn(&self, turn: &TurnContext<'b>) -> Value<'b> {
        let (code, schedule, actor) = (self.code, &self.storage.schedule, turn.actor);
        code.set(schedule.actions_left, 0);
        code.set(self.storage.picks.is_due, false);
        self.drop_pick(actor);
        self.moment_for(actor, Event::TurnEnd);
        self.discard_hand(actor);
        for column in &turn.kind.cooldowns {
            code.store(
                self.storage.columns[column.index()],
                actor,
                tick(self.cell(actor, *column)),
            );
        }
        self.change_of_turn();
        code.set(schedule.in_turn, false);
        code.store(self.storage.owed_turn, actor, false);
        code.when(!self.is_alive(actor) & self.model.simultaneous, || self.lose_effects(actor));
        code.set(schedule.is_ending_turn, true);
        self.broadcast(Event::AnyTurnEnd, Some(actor));
        code.set(schedule.is_ending_turn, false);
        if self.model.strict && self.model.heard.has(Event::AnyTurnEnd) {
            self.change_of_turn();
        }
        self.end_strict_turn(actor);
        let has_order = matches!(self.usage.order, TurnOrder::EachWave | TurnOrder::EachRound);
        let is_last = code.get(schedule.cursor).ge(code.get(schedule.order.count))
            & (has_order && !self.mode.plays_on());
        is_last.select(Phase::RoundEnd as u32, Phase::Turn as u32)
    }

    /// From now on, the cooldowns that were started outside their users' turns count.
    pub(super) fn change_of_turn(&self) {
        let (code, cooling) = (self.code, self.storage.cooling);
        code.when(code.get(cooling.count).gt(0), || {
            self.procedure(FunctionKind::ChangeOfTurn, [], |[]| {
                code.for_each(0, code.get(cooling.count), |place| {
                    let unit = self.unit(code.load(cooling.items, place));
                    for &column in &self.usage.cooldowns {
                        code.store(
                            self.storage.columns[column.index()],
                            unit,
                            self.cell(unit, column) & -2,
                        );
                    }
                });
                code.set(cooling.count, 0);
            });
        });
    }
}
