//! Running steps, key by key.

use super::arithmetic::Precision;
use super::{Frame, Rules};
use crate::engine::Cause;
use crate::engine::message::Message;
use crate::engine::storage::ANY_COUNT;
use crate::formula::{Binary, Group, Role, Selector};
use crate::ids::Register;
use crate::model::{Damage, MOST_STEPS, Op, StatChange, Step};
use crate::program::{Bounds, Label, Value};

/// Where a step goes if it does not reach its end.
#[derive(Clone, Copy)]
struct Exits {
    /// Its `when` does not hold.
    skipped: Label,
    missed: Label,
}

/// Adds up `hp` taken. The limit is far past any that a formula may use.
fn total_of<'b>(a: Value<'b>, b: Value<'b>) -> Value<'b> {
    (a + b).min(ANY_COUNT.high)
}

/// The variables that only some paths through the steps set. `outlives` is for steps whose variables are read after them.
fn doubtful_lets(steps: &[Step], mut is_doubtful: bool, outlives: bool, found: &mut Vec<Register>) {
    for step in steps {
        let may_repeat = step.to.as_ref().is_some_and(|to| !matches!(to.group, Group::Just(_)));
        found.extend(
            step.lets.iter().filter(|_| is_doubtful || may_repeat).map(|(variable, _)| variable),
        );
        doubtful_lets(&step.miss, true, outlives, found);
        is_doubtful |= outlives && step.hit.is_some() && step.to.is_none();
    }
}

impl<'b> Rules<'b> {
    /// `outlives` is for steps whose variables are read even after a miss has cut them short.
    pub(super) fn run(&self, steps: &'b [Step], outlives: bool, frame: &Frame<'b>) {
        let mut doubtful = Vec::new();
        doubtful_lets(steps, false, outlives, &mut doubtful);
        doubtful.sort();
        doubtful.dedup();
        doubtful.into_iter().for_each(|variable| self.make_mutable(variable, frame));
        self.run_in_order(steps, frame);
    }

    /// A miss ends the steps, unless its step has a `to`.
    fn run_in_order(&self, steps: &'b [Step], frame: &Frame<'b>) {
        self.code.block(|missed| {
            for step in steps {
                self.code.block(|skipped| match &step.to {
                    Some(selector) => self.run_on_each(step, selector, frame),
                    None => self.run_step(step, Exits { skipped, missed }, frame),
                });
            }
        });
    }

    /// Afterwards `dealt` is the sum over the targets, if the step deals damage or missed any.
    fn run_on_each(&self, step: &'b Step, selector: &Selector, frame: &Frame<'b>) {
        let (code, dealt) = (self.code, frame.run().dealt);
        let (before, targets) = (dealt.get(), self.select(selector, frame));
        let sum = code.variable(ANY_COUNT, 0);
        let has_sum = code.variable(Bounds::CONDITION, !targets.has_any() & step.damage.is_some());
        self.keep(&targets);
        self.each_target(&targets, |target| {
            dealt.set(before);
            code.block(|skipped| {
                code.block(|missed| {
                    self.run_step(
                        step,
                        Exits { skipped, missed },
                        &frame.with(Role::Target, target),
                    );
                    code.jump_unless(code.value(step.damage.is_some()), skipped);
                });
                sum.set(total_of(sum.get(), dealt.get()));
                has_sum.set(true);
            });
        });
        self.release(&targets);
        dealt.set(has_sum.get().select(sum.get(), before));
    }

    fn run_step(&self, step: &'b Step, exits: Exits, frame: &Frame<'b>) {
        let (code, run) = (self.code, frame.run());
        self.count_step(step);
        for (variable, formula) in &step.lets {
            self.set_variable(*variable, self.value(formula, frame), frame);
        }
        code.jump_unless(self.holds(step.when.as_ref(), frame), exits.skipped);
        if let Some(chance) = &step.hit {
            let is_hit = self.test(chance, frame);
            self.mark_tried(frame, is_hit);
            code.either(
                is_hit,
                || {},
                || {
                    let before = run.total.get();
                    run.dealt.set(0);
                    self.run_in_order(&step.miss, frame);
                    run.dealt.set(run.total.get() - before);
                    code.jump(exits.missed);
                },
            );
        }
        let damage = step.damage.as_ref().map(|damage| self.damage(damage, frame));
        step.say.iter().for_each(|phrases| self.say(phrases, frame));
        if let Some(amount) = damage {
            let taken = self.blow(amount, frame);
            run.dealt.set(taken);
            run.total.set(total_of(run.total.get(), taken));
        }
        step.ops.iter().for_each(|op| self.run_op(op, frame));
    }

    fn count_step(&self, step: &Step) {
        let steps_run = self.code.get(self.storage.course.steps_run) + 1;
        self.code.set(self.storage.course.steps_run, steps_run);
        self.check(steps_run.le(MOST_STEPS as f64), step.site, Cause::TooManySteps, &[]);
    }

    fn damage(&self, Damage { untyped, amount }: &Damage, frame: &Frame<'b>) -> Value<'b> {
        if let Some((variable, formula)) = untyped {
            frame.bind(*variable, self.tolerant_value(formula, frame));
        }
        self.whole_amount(self.tolerant_value(amount, frame))
    }

    fn run_op(&self, op: &'b Op, frame: &Frame<'b>) {
        let (code, course) = (self.code, &self.storage.course);
        match op {
            _ if !code.is_reachable() => {}
            Op::Let(variable, formula) => {
                frame.bind(*variable, self.tolerant_value(formula, frame))
            }
            Op::Heal { amount, cap } => self.heal(amount, cap.as_ref(), frame),
            Op::Store(changes) => self.change_stats(changes, frame),
            Op::Remove(effect, stacks) => self.remove(
                frame.target(),
                *effect,
                stacks.as_ref().map(|it| self.count(it, frame)),
            ),
            Op::Apply(effect, stacks) => self.apply(*effect, self.count(stacks, frame), frame),
            Op::Use { action, on_target } => {
                self.use_action(*action, on_target.then(|| frame.target()), frame)
            }
            Op::Again => {
                let is_own_action =
                    code.get(course.acting) & code.get(course.actor).eq(frame.actor());
                code.set(course.again, code.get(course.again) | is_own_action);
            }
            Op::End(outcome) => self.finish(code.value(outcome.0)),
        }
    }

    /// Every value is worked out before any is stored.
    fn change_stats(&self, changes: &[StatChange], frame: &Frame<'b>) {
        let (code, unit) = (self.code, frame.target());
        let work_out = |it: &StatChange| {
            (it.cap.as_ref().map(|cap| self.value(cap, frame)), self.value(&it.value, frame))
        };
        let values: Vec<_> = changes.iter().map(work_out).collect();
        for (change, (cap, value)) in changes.iter().zip(values) {
            let was = self.cell(unit, change.column);
            let base = if change.replaces { code.value(0) } else { was };
            let new = self.binary(Binary::Add, [base, value], Precision::Exact, change.value.site);
            self.set_stat(
                unit,
                change.column,
                cap.map_or(new, |cap| new.min(was.max(self.tidy(cap)))),
            );
            self.note(
                Message::Stored,
                &[unit.id, code.value(change.column.0), was, code.value(false)],
            );
        }
    }
}
