//! Running steps, key by key.

use std::ops::Range;

use super::{Battle, Cause, Flow, Frame, Mark, Note, Observer};
use crate::chance::Chance;
use crate::formula::{Binary, Role, Selector, number};
use crate::model::{MOST_STEPS, Op, Phrase, Reached, StatChange, Step};

impl<'m, C: Chance, O: Observer> Battle<'m, C, O> {
    #[inline(never)]
    pub(super) fn run(&mut self, steps: &'m [Step], frame: &mut Frame) -> Flow {
        for step in steps {
            match &step.to {
                Some(selector) => self.run_on_each(step, selector, frame)?,
                None if self.run_on_target(step, frame)? == Reached::Missed => break,
                None => {}
            }
        }
        Ok(())
    }

    /// Runs steps that may be interrupting themselves, and then puts their registers back.
    pub(super) fn keeping<T>(
        &mut self,
        registers: Range<usize>,
        run: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<T> {
        let saved = self.scratch.len();
        self.scratch.extend_from_slice(&self.registers[registers.clone()]);
        let result = run(self)?;
        self.registers[registers].copy_from_slice(&self.scratch[saved..]);
        self.scratch.truncate(saved);
        Ok(result)
    }

    #[inline(never)]
    fn run_on_each(&mut self, step: &'m Step, selector: &Selector, frame: &mut Frame) -> Flow {
        let (target, dealt_before) = (frame.unit(Role::Target), frame.dealt);
        let start = self.select(selector, frame)?;
        let end = self.state.picked.len();
        let mut dealt = (step.damage.is_some() && start == end).then_some(0.0);
        for place in start..end {
            frame.cast(Role::Target, self.state.picked[place].unit);
            frame.dealt = dealt_before;
            let reached = self.run_on_target(step, frame)?;
            if reached == Reached::Missed || (reached == Reached::End && step.damage.is_some()) {
                dealt = Some(dealt.unwrap_or(0.0) + frame.dealt);
            }
        }
        self.state.picked.truncate(start);
        frame.cast(Role::Target, target);
        frame.dealt = dealt.unwrap_or(dealt_before);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn count_step(&mut self, step: &Step) -> Flow {
        self.steps_run += 1;
        if self.steps_run > MOST_STEPS {
            return Err(self.fail(step.site, Cause::TooManySteps));
        }
        Ok(())
    }

    #[inline(always)]
    fn run_on_target(&mut self, step: &'m Step, frame: &mut Frame) -> Flow<Reached> {
        self.count_step(step)?;
        let (reached, damage) = match self.draw_fate(step, frame) {
            Some(fate) => fate,
            None => self.work_out_fate(step, frame)?,
        };
        if reached == Reached::Skipped {
            return Ok(reached);
        }
        if step.hit.is_some() {
            let (target, hit) = (frame.unit(Role::Target), reached == Reached::End);
            self.mark(Mark::Tried { deed: frame.deed, target, hit });
        }
        if reached == Reached::Missed {
            let total = frame.total;
            if !step.miss.is_empty() {
                frame.dealt = 0.0;
                self.run(&step.miss, frame)?;
            }
            frame.dealt = frame.total - total;
            return Ok(reached);
        }
        if O::NARRATES
            && let Some(phrases) = &step.say
        {
            self.say(phrases, frame);
        }
        if step.damage.is_some() {
            frame.dealt = self.blow(frame, damage)?;
            frame.total += frame.dealt;
        }
        if !step.ops.is_empty() {
            self.follow_through(&step.ops, frame)?;
        }
        Ok(reached)
    }

    #[inline(never)]
    fn follow_through(&mut self, ops: &'m [Op], frame: &Frame) -> Flow {
        let (actor, target) = (frame.unit(Role::Actor), frame.unit(Role::Target));
        for op in ops {
            match op {
                Op::Let(register, formula) => self.set(*register, formula, frame)?,
                Op::Heal { amount, cap } => self.heal(frame, amount, cap.as_ref())?,
                Op::Store(changes) => self.store(changes, frame)?,
                Op::Remove(effect, stacks) => {
                    let stacks =
                        stacks.as_ref().map_or(Ok(u64::MAX), |stacks| self.count(stacks, frame))?;
                    self.remove(target, *effect, stacks);
                }
                Op::Apply(effect, stacks) => {
                    let stacks = self.count(stacks, frame)?;
                    self.apply(target, *effect, actor, stacks)?;
                }
                Op::Use { action, on_target } => {
                    self.use_action(actor, *action, on_target.then_some(target))?
                }
                Op::Again => self.state.again |= self.state.acting && actor == self.state.actor,
                Op::End(outcome) => return Err(self.finish(*outcome)),
            }
        }
        Ok(())
    }

    /// Every value is worked out, and waits in its register, before any is stored.
    #[inline(never)]
    fn store(&mut self, changes: &[StatChange], frame: &Frame) -> Flow {
        let unit = frame.unit(Role::Target);
        for formula in changes.iter().flat_map(|change| change.cap.iter().chain([&change.value])) {
            self.value(formula, frame)?;
        }
        for &StatChange { column, ref value, replaces, ref cap } in changes {
            let was = self.state.cell(unit, column);
            let base = if replaces { 0.0 } else { was };
            let mut new =
                self.checked(value.site, Binary::Add.apply(base, self.get(value.result)))?;
            if let Some(cap) = cap {
                new = new.min(was.max(number::tidy(self.get(cap.result))));
            }
            self.state.cells[column.index() + unit.index()] = new + 0.0;
            self.note(Note::Stored { unit, column, was, paid: false });
        }
        Ok(())
    }

    /// Narration must not change a battle, so a value that cannot be worked out is only shown as `?`.
    #[inline(never)]
    fn say(&mut self, phrases: &[Phrase], frame: &Frame) {
        let mut text = String::new();
        for phrase in phrases {
            match phrase {
                Phrase::Text(words) => text += words,
                Phrase::Name(role) => text += &self.model.unit(frame.unit(*role)).name,
                Phrase::Value(formula) => {
                    text += &self
                        .inspect(|battle| battle.value(formula, frame))
                        .map_or("?".into(), number::show);
                }
            }
        }
        self.note(Note::Said { target: frame.unit(Role::Target), text: &text });
    }
}
