//! Running steps, key by key.

use super::arithmetic::Precision;
use super::strict::ALL_STACKS;
use super::{Frame, Rules, UnitRef};
use crate::engine::Cause;
use crate::engine::assumptions::AssumptionSlot;
use crate::engine::message::Message;
use crate::engine::storage::ANY_COUNT;
use crate::engine::usage::DeferredChange;
use crate::formula::{Binary, Group, Role, Selector};
use crate::ids::{ColumnId, SiteId, VariableId};
use crate::model::{CompiledStep, Damage, Event, MOST_STEPS, Op, StatChange};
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
fn conditional_lets(
    steps: &[CompiledStep],
    mut is_conditional: bool,
    outlives: bool,
    found: &mut Vec<VariableId>,
) {
    for step in steps {
        let may_repeat = step.to.as_ref().is_some_and(|to| !matches!(to.group, Group::Just(_)));
        found.extend(
            step.lets.iter().filter(|_| is_conditional || may_repeat).map(|(variable, _)| variable),
        );
        conditional_lets(&step.miss, true, outlives, found);
        is_conditional |= outlives && step.hit.is_some() && step.to.is_none();
    }
}

impl<'b> Rules<'b> {
    /// `outlives` is for steps whose variables are read even after a miss has cut them short.
    pub(super) fn run(&self, steps: &'b [CompiledStep], outlives: bool, frame: &Frame<'b>) {
        let mut conditional = Vec::new();
        conditional_lets(steps, false, outlives, &mut conditional);
        conditional.sort();
        conditional.dedup();
        conditional.into_iter().for_each(|variable| self.make_mutable(variable, frame));
        self.run_in_order(steps, frame);
    }

    /// A miss ends the steps, unless its step has a `to`.
    fn run_in_order(&self, steps: &'b [CompiledStep], frame: &Frame<'b>) {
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
    fn run_on_each(&self, step: &'b CompiledStep, selector: &Selector, frame: &Frame<'b>) {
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

    fn run_step(&self, step: &'b CompiledStep, exits: Exits, frame: &Frame<'b>) {
        let (code, run) = (self.code, frame.run());
        self.count_step(step.site);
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
        if let (Some(amount), Some(Damage { damage_type, .. })) = (damage, &step.damage) {
            let taken = self.blow(amount, self.tags_behind(*damage_type, frame), step.site, frame);
            run.dealt.set(taken);
            run.total.set(total_of(run.total.get(), taken));
        }
        step.ops.iter().for_each(|op| self.run_op(op, step.site, frame));
    }

    pub(super) fn count_step(&self, site: SiteId) {
        let steps_run = self.code.get(self.storage.schedule.steps_run) + 1;
        self.code.set(self.storage.schedule.steps_run, steps_run);
        self.check(steps_run.le(MOST_STEPS as f64), site, Cause::TooManySteps, &[]);
    }

    fn damage(&self, Damage { untyped, amount, .. }: &Damage, frame: &Frame<'b>) -> Value<'b> {
        if let Some((variable, formula)) = untyped {
            frame.bind(*variable, self.amount(formula, frame));
        }
        self.whole_amount(self.amount(amount, frame))
    }

    fn run_op(&self, op: &'b Op, site: SiteId, frame: &Frame<'b>) {
        let (code, schedule, user, target) =
            (self.code, &self.storage.schedule, frame.actor(), frame.target());
        // A change to who stands where shows in every turn, so it waits even if the user makes it to itself.
        let is_waiting = code.get(self.storage.strict.is_waiting);
        let counted = |change: DeferredChange, count: Value<'b>, now: &dyn Fn(Value<'b>)| {
            self.now_or_later(change, site, frame, &[count], || now(count))
        };
        match op {
            _ if !code.is_reachable() => {}
            Op::Let(variable, formula) => {
                frame.bind(*variable, self.tolerant_value(formula, frame))
            }
            Op::Heal { amount, cap, heal_options } => {
                self.heal(amount, cap.as_ref(), *heal_options, frame)
            }
            Op::Store(changes) => self.change_stats(changes, frame),
            Op::Remove(effect, stacks) => {
                let stacks = stacks.as_ref().map(|it| self.count(it, frame));
                let count = stacks.unwrap_or(code.value(ALL_STACKS));
                counted(DeferredChange::Remove(*effect), count, &|_| {
                    self.remove(target, *effect, stacks)
                });
            }
            Op::Apply(effect, stacks) => self.apply(*effect, self.count(stacks, frame), frame),
            Op::Advance(share) => self.advance_gauge(share, frame),
            Op::Move(places) => {
                let places = self.whole(self.value(places, frame), places.site);
                code.either(
                    is_waiting,
                    || self.wait(DeferredChange::Move, site, target, &[places]),
                    || self.move_in_line(target, places),
                );
            }
            Op::Draw(cards) => counted(DeferredChange::Draw, self.count(cards, frame), &|count| {
                self.draw(target, count)
            }),
            Op::Discard(cards) => {
                counted(DeferredChange::Discard, self.count(cards, frame), &|count| {
                    self.discard(target, count)
                })
            }
            Op::AddCard(card, copies) => counted(
                DeferredChange::AddCard(*card, copies.site),
                self.count(copies, frame),
                &|count| self.add_card(target, *card, copies.site, count),
            ),
            Op::Summon(kind, copies) => {
                let (count, tags) = (self.count(copies, frame), self.tags_behind(None, frame));
                let is_dying =
                    code.load(self.storage.dying, user) | (frame.event() == Some(Event::Death));
                code.set(schedule.tags, tags);
                code.either(
                    is_waiting,
                    || {
                        self.wait(
                            DeferredChange::Summon(*kind, copies.site),
                            site,
                            user,
                            &[count, tags, is_dying],
                        )
                    },
                    || self.summon(*kind, copies.site, user, count, is_dying),
                );
            }
            Op::Swap => {
                let tags = self.tags_behind(None, frame);
                code.set(schedule.tags, tags);
                code.either(
                    is_waiting,
                    || self.wait(DeferredChange::Swap, site, user, &[target.id, tags]),
                    || self.swap(user, target),
                );
            }
            Op::Use { action, on_target } => {
                self.use_action(*action, on_target.then(|| frame.target()), frame)
            }
            Op::Again => {
                let is_own_action =
                    code.get(schedule.acting) & code.get(schedule.actor).eq(frame.actor());
                code.set(schedule.again, code.get(schedule.again) | is_own_action);
            }
            Op::End(outcome) => self.end_battle(*outcome),
        }
    }

    /// Every value is worked out before any is stored.
    fn change_stats(&self, changes: &[StatChange], frame: &Frame<'b>) {
        let work_out = |it: &StatChange| {
            (it.cap.as_ref().map(|cap| self.value(cap, frame)), self.value(&it.value, frame))
        };
        let values: Vec<_> = changes.iter().map(work_out).collect();
        for (change, (cap, value)) in changes.iter().zip(values) {
            let site = change.value.site;
            let store = |unit: UnitRef<'b>| {
                self.store_stat(unit, change.column, site, change.replaces, (cap, value))
            };
            let wait = |unit: UnitRef<'b>| {
                let fields: Vec<_> = [value]
                    .into_iter()
                    .chain(cap)
                    .map(|it| self.fit(AssumptionSlot::Waiting(site), it))
                    .collect();
                self.wait(DeferredChange::of_stat(change), site, unit, &fields);
            };
            let unit = change.team_cell.map_or(frame.target(), |team_cell| self.unit(team_cell.0));
            let must_wait = change.team_cell.map_or_else(
                || self.must_wait(frame),
                |_| self.is_out_of_turn(unit, change.team_cell),
            );
            self.code.either(must_wait, || wait(unit), || store(unit));
        }
    }

    /// A cap never lowers a stat that is already over it.
    pub(super) fn store_stat(
        &self,
        unit: UnitRef<'b>,
        column: ColumnId,
        site: SiteId,
        replaces: bool,
        (cap, value): (Option<Value<'b>>, Value<'b>),
    ) {
        let (code, was) = (self.code, self.cell(unit, column));
        let base = if replaces { code.value(0) } else { was };
        let new = self.binary(Binary::Add, [base, value], Precision::Exact, site);
        self.set_stat(unit, column, cap.map_or(new, |cap| new.min(was.max(self.tidy(cap)))));
        self.note(Message::Stored, &[unit.id, code.value(column.0), was, code.value(false)]);
    }
}
