//! Running an action's steps on each of its targets, in each repeat.

use super::action::ActionOrigin;
use super::frame::StepContext;
use super::policy::number;
use super::targets::{List, Target, Targets};
use super::{Frame, Rules};
use crate::engine::Phase;
use crate::engine::message::Message;
use crate::engine::storage::bounds_of;
use crate::formula::{Group, Life, Role, Selector};
use crate::model::{Action, Event};
use crate::program::{Bounds, Label, Value, Variable};

impl<'b> Rules<'b> {
    pub(super) fn strike_all(
        &self,
        action: &'b Action,
        targets: &Targets<'b>,
        repeats: Value<'b>,
        call: ActionOrigin,
        frame: &Frame<'b>,
    ) {
        let frame = &frame.with_run(StepContext { is_together: action.together, ..frame.run() });
        // No blow is held back when a turn's own action begins, nor when it goes on after a pause.
        let first_blow = if matches!(call, ActionOrigin::Turn(_)) {
            self.code.value(0)
        } else {
            self.code.get(self.storage.landed.count)
        };
        let end_repeat = || {
            self.code.when(self.code.value(action.together), || self.release_triggers(first_blow))
        };
        match targets {
            Targets::One { target, .. } if action.repeat.is_none() => {
                self.strike(action, *target, frame)
            }
            _ => self.strike_each(action, targets, repeats, call, &end_repeat, frame),
        }
        end_repeat();
    }

    /// Each repeat goes through all the targets. It all stops if the user falls.
    fn strike_each(
        &self,
        action: &'b Action,
        targets: &Targets<'b>,
        repeats: Value<'b>,
        call: ActionOrigin,
        end_repeat: &dyn Fn(),
        frame: &Frame<'b>,
    ) {
        let code = self.code;
        let retargets = action.retarget
            && !matches!(call, ActionOrigin::Use { is_aimed: true })
            && !matches!(action.target.group, Group::Just(_));
        // A pause forgets every value, so all that the loop needs is in variables.
        let keep = |value: Value<'b>| code.variable(value.bounds, value);
        let lasting: Vec<_> = action
            .lasting
            .iter()
            .map(|&variable| keep(self.read_variable(variable, frame)))
            .collect();
        let (list, entry) = match targets {
            Targets::Many(list) => (list.clone(), None),
            Targets::One { target, .. } if retargets => {
                let (span, life) = (self.span_of(&action.target, frame), action.target.life);
                let bounds = if life == Life::Any {
                    self.storage.targets.items.bounds
                } else {
                    bounds_of(&span)
                };
                let (array, entry) =
                    (self.storage.targets.items, code.variable(bounds, self.encode(*target, life)));
                (
                    List { array, start: code.value(0), count: code.value(1), span, life },
                    Some(entry),
                )
            }
            Targets::One { target, .. } => {
                let life =
                    if target.stood.constant() == Some(1.0) { Life::Living } else { Life::Any };
                let (array, span) = (self.storage.targets.items, target.unit.span());
                (
                    List { array, start: code.value(0), count: code.value(1), span, life },
                    Some(keep(self.encode(*target, life))),
                )
            }
        };
        let progress = RepeatState {
            count: keep(list.count),
            next: code
                .variable(Bounds::up_to((list.count.bounds.high as usize).saturating_sub(1)), 0),
            repeats_left: code.variable(Bounds::integers(0.0, repeats.bounds.high), repeats),
            entry,
            lasting,
        };
        let bind_lasting = || {
            action
                .lasting
                .iter()
                .zip(&progress.lasting)
                .for_each(|(&it, kept)| frame.bind(it, kept.get()))
        };
        code.when(repeats.gt(0), || {
            code.repeat(|done| {
                code.jump_unless(self.can_act(frame.actor()), done);
                bind_lasting();
                let mut target = match progress.entry {
                    Some(entry) => self.decode(entry.get(), &list.span, list.life),
                    None => self.target_at(&list, progress.next.get()),
                };
                if let (Targets::One { target: only, .. }, false) = (targets, retargets) {
                    target.unit.kind = only.unit.kind;
                }
                self.strike(action, target, frame);
                let is_last = (progress.next.get() + 1).eq(progress.count.get());
                let is_last = if repeats.bounds.high <= 1.0 {
                    code.jump_if(is_last, done);
                    code.value(false)
                } else {
                    progress.repeats_left.set(progress.repeats_left.get() - is_last);
                    code.jump_unless(progress.repeats_left.get().gt(0), done);
                    is_last
                };
                progress.next.set(is_last.select(0, progress.next.get() + 1));
                code.when(is_last & (action.together || retargets), || {
                    end_repeat();
                    if retargets {
                        code.jump_unless(self.can_act(frame.actor()), done);
                        self.release(targets);
                        self.retarget(action, call, &progress, done, frame);
                    }
                });
                if let ActionOrigin::Turn(Some(resume)) = call {
                    code.when(is_last | !action.together, || {
                        self.pause(action, &progress, resume, frame)
                    });
                }
            });
        });
        bind_lasting();
    }

    /// Finds the next repeat's targets by the rule's `on`, or else by the action's selector. With none, it jumps to `done`.
    fn retarget(
        &self,
        action: &'b Action,
        call: ActionOrigin,
        progress: &RepeatState<'b>,
        done: Label,
        frame: &Frame<'b>,
    ) {
        let (code, plan) = (self.code, &self.actor_kind(frame).1.plan);
        let aim = |selector: &Selector| {
            let targets = self.select(selector, frame);
            code.jump_unless(targets.has_any(), done);
            self.keep(&targets);
            match (targets, progress.entry) {
                (Targets::Many(list), None) => progress.count.set(list.count),
                (targets, entry) => {
                    let life = action.target.life;
                    entry.into_iter().for_each(|entry| {
                        entry.set(self.encode(self.target(self.first_target(&targets), life), life))
                    });
                }
            }
        };
        code.block(|found| {
            let rules = plan.rules.iter().chain(&plan.rest).filter(|rule| {
                rule.action == action.position && matches!(call, ActionOrigin::Turn(_))
            });
            for (row, on) in rules.filter_map(|rule| Some((rule.row, rule.on.as_ref()?))) {
                code.when(code.get(self.storage.schedule.rule).eq(number(row)), || {
                    aim(on);
                    code.jump(found);
                });
            }
            aim(&action.target);
        });
    }

    /// Stops between two targets, so that equal states can be merged, and goes on again from `resume`.
    fn pause(&self, action: &Action, progress: &RepeatState<'b>, resume: Label, frame: &Frame<'b>) {
        let (code, pause, stack, total) =
            (self.code, &self.storage.pause, self.storage.targets, frame.run().total);
        let cells = [
            (pause.target, progress.next),
            (pause.repeats_left, progress.repeats_left),
            (stack.count, progress.count),
        ];
        let cells = cells
            .into_iter()
            .chain(progress.entry.map(|entry| (stack.items, entry)))
            .map(|(cell, it)| (cell, 0, it));
        let variables =
            progress.lasting.iter().copied().chain(action.after_reads_dealt.then_some(total));
        let saved: Vec<_> = cells
            .chain(variables.enumerate().map(|(place, it)| (pause.variables, place, it)))
            .collect();
        code.set(pause.action, action.position.0);
        (0..pause.variables.len()).for_each(|place| code.store(pause.variables, place, 0));
        saved.iter().for_each(|&(array, place, variable)| code.store(array, place, variable.get()));
        code.leave(Phase::Strike as u32);

        code.place_ahead_of_use(resume);
        total.set(0);
        saved.iter().for_each(|&(array, place, variable)| variable.set(code.load(array, place)));
        if progress.entry.is_some() {
            code.set(stack.count, 0);
        }
    }

    /// Runs the action's steps on one target, unless the user has fallen, or the target has since it was chosen.
    fn strike(
        &self,
        action: &'b Action,
        Target { unit: target, stood }: Target<'b>,
        frame: &Frame<'b>,
    ) {
        let (code, user, nothing) = (self.code, frame.actor(), self.code.value(0));
        let provokes = self.team_of(user).ne(self.team_of(target)) & !frame.run().in_trigger;
        let tags = self.tags_behind(None, frame);
        code.block(|end| {
            let can_strike = || self.can_act(user) & (self.is_alive(target) | !stood);
            code.jump_unless(can_strike(), end);
            self.note(Message::Aimed, &[target.id]);
            code.when(provokes & self.listens(target, Event::Targeted), || {
                code.set(self.storage.schedule.tags, tags);
                self.fire(Event::Targeted, target, user, nothing);
                code.jump_unless(can_strike(), end);
            });
            frame.run().dealt.set(0);
            self.run(&action.steps, false, &frame.with(Role::Target, target));
            let both_live = self.is_alive(user) & self.is_alive(target);
            code.when(
                provokes & (both_live | action.together) & self.listens(target, Event::Attacked),
                || {
                    if action.together {
                        return self.hold_back_attacked(user, target, action.site, tags);
                    }
                    code.set(self.storage.schedule.tags, tags);
                    self.fire(Event::Attacked, target, user, nothing);
                },
            );
        });
    }
}

/// How far an action has got with its targets.
struct RepeatState<'b> {
    count: Variable<'b>,
    next: Variable<'b>,
    repeats_left: Variable<'b>,
    /// The target, where there is only one.
    entry: Option<Variable<'b>>,
    /// The variables of `before`.
    lasting: Vec<Variable<'b>>,
}
