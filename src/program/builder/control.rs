//! Branches, loops and variables.

use std::cell::RefCell;

use super::{Bounds, Builder, IntoValue, Value};
use crate::program::{Instruction, Operator, Position, Register, Type};

/// Working out this many instructions needlessly is quicker than a branch that the dice decide.
const MOST_SPECULATED: usize = 12;

/// Among this many labels, a row of comparisons finds the right one sooner than a table does.
const MOST_COMPARED: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Label(pub(super) Position);

/// A number that can be set again, always within the same bounds.
#[derive(Clone, Copy)]
pub(crate) struct Variable<'b> {
    code: &'b Builder,
    register: Register,
    pub(crate) bounds: Bounds,
}

impl<'b> Variable<'b> {
    pub(crate) fn get(self) -> Value<'b> {
        let from = self.register;
        self.code.define(self.bounds, |to| Instruction::Compute(to, Operator::Copy, from, from))
    }

    pub(crate) fn set(self, value: impl IntoValue<'b>) {
        let from = self.code.value(value).as_type(self.bounds.ty());
        self.code.push(Instruction::Compute(self.register, Operator::Copy, from, from));
    }
}

/// A value that each of several branches gives. Its bounds are known once they all have.
pub(crate) struct Merge<'b> {
    code: &'b Builder,
    register: Register,
    /// Where each branch gives it.
    given: RefCell<Vec<(usize, Bounds)>>,
}

impl<'b> Merge<'b> {
    pub(crate) fn give(&self, value: impl IntoValue<'b>) {
        let value = self.code.value(value);
        let from = value.own_register();
        if self.code.is_reachable() {
            self.given.borrow_mut().push((self.code.position(), value.bounds));
            self.code.push(Instruction::Compute(self.register, Operator::Copy, from, from));
        }
    }

    pub(crate) fn take(&self) -> Value<'b> {
        let given = self.given.take();
        let bounds = given.iter().map(|it| it.1).reduce(Bounds::union).unwrap_or(Bounds::up_to(0));
        let mut draft = self.code.draft.borrow_mut();
        draft.registers[self.register.index()].ty = bounds.ty();
        draft.bounds[self.register.index()] = bounds;
        for (position, _) in given.into_iter().filter(|it| it.1.ty() != bounds.ty()) {
            if let Instruction::Compute(_, operator, ..) = &mut draft.code[position] {
                *operator = Operator::ToFloat;
            }
        }
        drop(draft);
        self.code.held_in(self.register, bounds)
    }
}

impl Builder {
    fn position(&self) -> usize {
        self.draft.borrow().code.len()
    }

    pub(crate) fn is_reachable(&self) -> bool {
        !self.draft.borrow().is_unreachable
    }

    pub(crate) fn variable<'b>(
        &'b self,
        bounds: Bounds,
        start: impl IntoValue<'b>,
    ) -> Variable<'b> {
        let variable = Variable { code: self, register: self.fresh_register(bounds), bounds };
        variable.set(start);
        variable
    }

    pub(crate) fn merge(&self) -> Merge<'_> {
        Merge {
            code: self,
            register: self.fresh_register(Bounds::up_to(0)),
            given: RefCell::default(),
        }
    }

    pub(crate) fn label(&self) -> Label {
        let labels = &mut self.draft.borrow_mut().labels;
        labels.push((0, false));
        Label(labels.len() as Position - 1)
    }

    /// Puts the label here. True if this place can be reached from the code so far.
    pub(crate) fn place(&self, label: Label) -> bool {
        let draft = &mut *self.draft.borrow_mut();
        let (position, is_used) = &mut draft.labels[label.0 as usize];
        *position = draft.code.len() as Position;
        draft.is_unreachable &= !*is_used;
        !draft.is_unreachable
    }

    /// Puts a label here that later code may be the first to jump to.
    pub(crate) fn place_ahead_of_use(&self, label: Label) {
        self.place(label);
        self.draft.borrow_mut().is_unreachable = false;
    }

    pub(crate) fn jump(&self, label: Label) {
        self.push(Instruction::Jump(label.0));
    }

    pub(crate) fn jump_unless(&self, condition: Value<'_>, label: Label) {
        match condition.constant() {
            Some(0.0) => self.jump(label),
            Some(_) => {}
            None => self.push(Instruction::JumpUnless(condition.own_register(), label.0)),
        }
    }

    pub(crate) fn jump_if(&self, condition: Value<'_>, label: Label) {
        self.when(condition, || self.jump(label));
    }

    /// The index must be that of one of the labels.
    pub(crate) fn switch(&self, index: Value<'_>, labels: &[Label]) {
        let ends = [index.bounds.low, index.bounds.high];
        match ends.map(|end| (end as usize).min(labels.len() - 1)) {
            [first, last] if last - first < MOST_COMPARED => {
                // The first label usually stands next, so its test comes last.
                (first + 1..=last).rev().for_each(|at| self.jump_unless(index.ne(at), labels[at]));
                self.jump(labels[first]);
            }
            [first, last] => {
                let targets = (0..=last).map(|at| labels[at.max(first)].0).collect();
                self.push(Instruction::Switch(index.as_type(Type::Integer), targets));
            }
        }
    }

    /// Runs the arm with this index, of so many.
    pub(crate) fn match_index(&self, index: Value<'_>, arms: usize, mut arm: impl FnMut(usize)) {
        let (labels, end) = ((0..arms).map(|_| self.label()).collect::<Vec<_>>(), self.label());
        self.switch(index, &labels);
        for (number, label) in labels.into_iter().enumerate() {
            if self.place(label) {
                arm(number);
                self.jump(end);
            }
        }
        self.place(end);
    }

    /// `body` is given the label of its own end.
    pub(crate) fn block(&self, body: impl FnOnce(Label)) {
        let end = self.label();
        if self.is_reachable() {
            body(end);
        }
        self.place(end);
    }

    pub(crate) fn when(&self, condition: Value<'_>, body: impl FnOnce()) {
        self.block(|end| {
            self.jump_unless(condition, end);
            if self.is_reachable() {
                body();
            }
        });
    }

    pub(crate) fn either(
        &self,
        condition: Value<'_>,
        then: impl FnOnce(),
        otherwise: impl FnOnce(),
    ) {
        self.block(|end| {
            self.when(condition, || {
                then();
                self.jump(end);
            });
            if self.is_reachable() {
                otherwise();
            }
        });
    }

    /// One of two values, of which only that one need be worked out.
    pub(crate) fn choose<'b>(
        &'b self,
        condition: Value<'b>,
        then: impl FnOnce() -> Value<'b>,
        otherwise: impl FnOnce() -> Value<'b>,
    ) -> Value<'b> {
        if let Some(truth) = condition.constant() {
            return if truth != 0.0 { then() } else { otherwise() };
        }
        let (merge, second, end, start) =
            (self.merge(), self.label(), self.label(), self.position());
        self.jump_unless(condition, second);
        let first = then();
        let (is_cheap, middle) = (self.can_speculate(start + 1), self.position());
        merge.give(first);
        self.jump(end);
        self.place(second);
        let other = otherwise();
        if is_cheap && self.can_speculate(middle + 2) {
            self.erase([start, middle, middle + 1]);
            return condition.select(first, other);
        }
        merge.give(other);
        self.place(end);
        merge.take()
    }

    /// Whether both conditions hold. The second need be worked out only if the first does.
    pub(crate) fn both<'b>(
        &'b self,
        first: Value<'b>,
        second: impl FnOnce() -> Value<'b>,
    ) -> Value<'b> {
        self.choose(first, second, || self.value(false))
    }

    /// Whether the code from here on is short, and harmless to run when it is not needed.
    fn can_speculate(&self, start: usize) -> bool {
        let draft = self.draft.borrow();
        let is_harmless = |instruction: &Instruction| match *instruction {
            Instruction::Compute(_, operator, ..) => {
                !operator.is_slow() && operator != Operator::Copy
            }
            Instruction::Load(_, array, index) => {
                Bounds::up_to(array.length as usize - 1).contains(draft.bounds[index.index()])
            }
            _ => instruction.is_pure(),
        };
        let code = draft.code.get(start..).filter(|_| !draft.is_unreachable);
        code.is_some_and(|code| code.len() <= MOST_SPECULATED && code.iter().all(is_harmless))
    }

    fn erase(&self, positions: impl IntoIterator<Item = usize>) {
        let code = &mut self.draft.borrow_mut().code;
        positions.into_iter().for_each(|position| code[position] = Instruction::Nothing);
    }

    /// Whether `body` could fail a check or call a function that can. Nothing of it is kept.
    pub(crate) fn might_stop(&self, body: impl FnOnce()) -> bool {
        let (start, was_unreachable) = (self.position(), !self.is_reachable());
        let handler = self.draft.borrow_mut().handler.take();
        body();
        let mut draft = self.draft.borrow_mut();
        (draft.is_unreachable, draft.handler) = (was_unreachable, handler);
        draft.code.drain(start..).any(|instruction| instruction.may_stop())
    }

    /// Runs `body` again and again, until it jumps to the label that it is given.
    pub(crate) fn repeat(&self, body: impl FnOnce(Label)) {
        self.block(|end| {
            let start = self.label();
            self.place(start);
            body(end);
            self.jump(start);
        });
    }

    /// Runs `body` for each integer from `start` up to, but not including, `end`.
    pub(crate) fn for_each<'b>(
        &'b self,
        start: impl IntoValue<'b>,
        end: impl IntoValue<'b>,
        body: impl FnOnce(Value<'b>),
    ) {
        let (start, end) = (self.value(start), self.value(end));
        let (low, high) = (start.bounds.low, end.bounds.high);
        self.when(start.lt(end), || {
            if high - low <= 1.0 {
                return body(self.value(low));
            }
            let (next, again) = (self.variable(Bounds::integers(low, high), start), self.label());
            self.place(again);
            let index = next.get().assume(low, high - 1.0);
            body(index);
            let following = index + 1;
            next.set(following);
            self.jump_unless(following.ge(end), again);
        });
    }
}
