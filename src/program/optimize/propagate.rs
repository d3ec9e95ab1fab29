//! Leaves out what is already known: constants, values that have been worked out or loaded, and conditions that a
//! branch has settled. The rules ask again and again whether a unit is alive, and this is what makes that free.
//!
//! It goes through the code once, in order. At the top of a loop it forgets whatever the loop could change.

use rustc_hash::FxHashMap;

use super::Profiled;
use super::facts::{Facts, Known, ValueKey};
use crate::program::{
    BranchCounts, Declaration, Instruction, Operator, Position, Program, Region, Register, Roll,
    Type,
};

/// A switch on a cell of a table that is no longer than this becomes a switch on the index.
const LONGEST_SWITCHED_TABLE: usize = 64;

/// A branch on two conditions becomes two branches if it jumps less often than this, as both are then easy to predict.
const RARELY: f64 = 0.02;

struct Propagator<'a> {
    function: &'a mut Profiled,
    program: &'a Program,
    facts: Facts,
    /// For each register that is not a variable, an earlier one with the same value.
    originals: FxHashMap<Register, Register>,
    /// How each register that is not a variable got its value.
    definitions: FxHashMap<Register, ValueKey>,
    /// The registers that hold 0 or 1.
    conditions: rustc_hash::FxHashSet<Register>,
    constants: FxHashMap<(u64, Type), Register>,
    /// What is known on the jumps to each position that is still to come.
    arrivals: FxHashMap<Position, Known>,
    /// Of the instruction in hand.
    counts: BranchCounts,
    is_reached: bool,
}

pub(super) fn propagate(function: &mut Profiled, program: &Program) {
    let (code, counts) = function.take_code();
    let jumps =
        (0..).zip(&code).flat_map(|(from, it)| it.targets().iter().map(move |&to| (from, to)));
    let jumps: Vec<(Position, Position)> = jumps.collect();
    let loop_ends: FxHashMap<Position, Position> =
        jumps.iter().filter(|(from, to)| to <= from).map(|&(from, to)| (to, from)).collect();
    let (facts, originals, definitions, conditions, constants, arrivals) = Default::default();
    let mut pass = Propagator {
        function,
        program,
        facts,
        originals,
        definitions,
        conditions,
        constants,
        arrivals,
        counts: BranchCounts::default(),
        is_reached: true,
    };
    let mut positions = Vec::new();
    for ((position, instruction), counts) in (0..).zip(&code).zip(counts) {
        positions.push(pass.function.body.code.len() as Position);
        pass.arrive_at(position);
        if let Some(&end) = loop_ends.get(&position) {
            let has_other_entry = jumps.iter().any(|(from, to)| {
                (position + 1..=end).contains(to) && !(position..=end).contains(from)
            });
            pass.enter_loop(&code[position as usize..=end as usize], has_other_entry);
        }
        if pass.is_reached {
            pass.counts = counts;
            pass.rewrite(instruction.clone());
        }
    }
    let targets = function.body.code.iter_mut().flat_map(Instruction::targets_mut);
    targets.for_each(|target| *target = positions[*target as usize]);
}

impl Propagator<'_> {
    fn arrive_at(&mut self, position: Position) {
        match self.arrivals.remove(&position) {
            Some(known) if self.is_reached => self.facts.known.intersect_with(&known),
            Some(known) => (self.facts.known, self.is_reached) = (known, true),
            None => {}
        }
    }

    fn depart_for(&mut self, target: Position) {
        let known = &self.facts.known;
        let arrival = self.arrivals.entry(target);
        arrival.and_modify(|it| it.intersect_with(known)).or_insert_with(|| known.clone());
    }

    fn enter_loop(&mut self, code: &[Instruction], has_other_entry: bool) {
        if has_other_entry {
            self.facts.known.clear();
            self.is_reached = true;
        }
        for instruction in code {
            instruction.clone().result().into_iter().for_each(|it| self.facts.forget_variable(*it));
            self.forget_changed_cells(instruction, None);
        }
    }

    /// `index` is where a store goes, if that is known.
    fn forget_changed_cells(&mut self, instruction: &Instruction, index: Option<Register>) {
        let declared = &self.function.body.registers;
        let may_be_same = |other: Register| {
            let cells = index.and_then(|it| declared[it.index()].constant);
            cells.zip(declared[other.index()].constant).is_none_or(|(a, b)| a == b)
        };
        match instruction {
            Instruction::Store(array, ..)
            | Instruction::Increase(array, ..)
            | Instruction::Subset(array, _)
            | Instruction::Move(array, _) => self.facts.forget_cells(*array, may_be_same),
            Instruction::Sort(sort) => self.facts.forget_cells(sort.items, may_be_same),
            Instruction::Call(..) => self.facts.forget_memory(),

            _ => {}
        }
    }

    fn constant(&mut self, bits: u64, ty: Type) -> Register {
        let declared = &mut self.function.body.registers;
        *self.constants.entry((bits, ty)).or_insert_with(|| {
            declared.push(Declaration { ty, constant: Some(bits), is_variable: false });
            Register::new(declared.len() - 1)
        })
    }

    fn declared(&self, register: Register) -> Declaration {
        self.function.body.registers[register.index()]
    }

    fn fresh(&mut self, like: Register) -> Register {
        let declaration = Declaration { is_variable: false, ..self.declared(like) };
        self.function.body.registers.push(declaration);
        Register::new(self.function.body.registers.len() - 1)
    }

    fn emit(&mut self, instruction: Instruction) {
        self.function.push(instruction, self.counts);
    }

    fn is_condition(&self, register: Register) -> bool {
        self.conditions.contains(&register)
            || matches!(self.declared(register).constant, Some(0 | 1))
    }

    /// The best register to read in place of this one. It is never a variable.
    fn resolve(&mut self, register: Register) -> Register {
        let Declaration { ty, constant, is_variable } = self.declared(register);
        let register = match constant {
            Some(bits) => return self.constant(bits, ty),
            None if !is_variable => self.originals.get(&register).copied().unwrap_or(register),
            None => self.facts.value_of(ValueKey::Variable(register)).unwrap_or_else(|| {
                let copy = self.fresh(register);
                let counts = BranchCounts::straight(self.counts.total());
                self.function
                    .push(Instruction::Compute(copy, Operator::Copy, register, register), counts);
                self.facts.learn(ValueKey::Variable(register), copy);
                copy
            }),
        };
        match self.truth_of(register) {
            Some(truth) if !truth || self.is_condition(register) => self.constant(truth.into(), ty),
            _ => register,
        }
    }

    fn truth_of(&self, register: Register) -> Option<bool> {
        let known = self.facts.value_of(ValueKey::Truth(register)).unwrap_or(register);
        self.declared(known).constant.map(|bits| bits != 0)
    }

    /// Learns whether a register is true, and all that follows about the conditions that it was made from.
    fn assume(&mut self, register: Register, truth: bool) {
        let mut waiting = vec![(register, truth)];
        while let Some((register, truth)) = waiting.pop() {
            if self.truth_of(register).is_some() {
                continue;
            }
            let [value, opposite] =
                [truth, !truth].map(|it| self.constant(it.into(), Type::Integer));
            self.facts.learn(ValueKey::Truth(register), value);
            let Some(&ValueKey::Computed(operator, a, b)) = self.definitions.get(&register) else {
                continue;
            };
            match (operator, truth, self.declared(b).constant) {
                (Operator::And, true, _) | (Operator::Or, false, _) => {
                    waiting.extend([(a, truth), (b, truth)])
                }
                (Operator::Equal, _, Some(0)) => waiting.push((a, !truth)),
                (Operator::Unequal, _, Some(0)) => waiting.push((a, truth)),
                _ => {}
            }
            if let Some(negation) = negated(operator, a, b) {
                self.facts.learn(negation, opposite);
            }
        }
    }

    fn rewrite(&mut self, mut instruction: Instruction) {
        instruction.each_operand(|operand| *operand = self.resolve(*operand));
        match instruction {
            Instruction::Nothing => {}
            Instruction::Compute(to, Operator::Copy, from, _) => self.assign(to, from),
            Instruction::Compute(to, operator, a, b) => {
                self.define(to, ValueKey::Computed(operator, a, b))
            }
            Instruction::Select(to, test, a, b) => self.define(to, ValueKey::Selected(test, a, b)),
            Instruction::Load(to, array, index) => self.define(to, ValueKey::Cell(array, index)),
            Instruction::Store(array, index, value) => {
                if self.facts.value_of(ValueKey::Cell(array, index)) != Some(value) {
                    self.forget_changed_cells(&instruction, Some(index));
                    self.facts.learn(ValueKey::Cell(array, index), value);
                    self.emit(instruction);
                }
            }
            Instruction::Increase(_, _, amount) if self.truth_of(amount) == Some(false) => {}
            Instruction::JumpUnless(test, target) => self.branch(test, target),
            Instruction::Switch(index, targets) => self.switch(index, targets),
            Instruction::Check(test, ..) if self.truth_of(test) == Some(true) => {}
            _ => self.keep(instruction),
        }
    }

    fn keep(&mut self, mut instruction: Instruction) {
        self.forget_changed_cells(&instruction, None);
        instruction.result().into_iter().for_each(|to| self.facts.forget_variable(*to));
        instruction.targets().iter().for_each(|&target| self.depart_for(target));
        if let Instruction::Roll(to, roll) = &instruction
            && matches!(**roll, Roll::Happens(_))
        {
            self.conditions.insert(*to);
        }
        self.is_reached = instruction.falls_through();
        self.emit(instruction);
    }

    fn assign(&mut self, to: Register, value: Register) {
        if self.declared(to).is_variable {
            self.facts.forget_variable(to);
            self.facts.learn(ValueKey::Variable(to), value);
            self.emit(Instruction::Compute(to, Operator::Copy, value, value));
        } else {
            self.originals.insert(to, value);
        }
    }

    fn define(&mut self, to: Register, expression: ValueKey) {
        let expression = self.without_negation(expression);
        let expression = self.with_one_constant(expression);
        let known = self.fold(expression, self.declared(to).ty);
        let value = known.or_else(|| self.facts.value_of(expression)).unwrap_or_else(|| {
            let value = self.fresh(to);
            let (instruction, is_condition) = match expression {
                ValueKey::Computed(operator, a, b) => {
                    let joins_conditions = matches!(operator, Operator::And | Operator::Or)
                        && self.is_condition(a)
                        && self.is_condition(b);
                    let is_condition = operator.compares() || joins_conditions;
                    (Instruction::Compute(value, operator, a, b), is_condition)
                }
                ValueKey::Selected(test, a, b) => (Instruction::Select(value, test, a, b), false),
                ValueKey::Cell(array, index) => (Instruction::Load(value, array, index), false),
                ValueKey::Variable(_) | ValueKey::Truth(_) => {
                    unreachable!("no code gives these")
                }
            };
            self.emit(instruction);
            self.conditions.extend(is_condition.then_some(value));
            self.definitions.insert(value, expression);
            self.facts.learn(expression, value);
            value
        });
        self.assign(to, value);
    }

    /// `not (a < b)` becomes `b <= a`.
    fn without_negation(&self, expression: ValueKey) -> ValueKey {
        if let ValueKey::Computed(Operator::Equal, test, zero) = expression
            && self.declared(zero).constant == Some(0)
            && let Some(&ValueKey::Computed(operator, a, b)) = self.definitions.get(&test)
        {
            return negated(operator, a, b).unwrap_or(expression);
        }
        expression
    }

    /// `(a + 1) + 2` becomes `a + 3`, and `a + 1 < 5` becomes `a < 4`. No integer of a program is near overflowing.
    fn with_one_constant(&mut self, expression: ValueKey) -> ValueKey {
        use Operator::{Add, AtMost, Equal, Less, Unequal};
        let ValueKey::Computed(operator @ (Add | Equal | Unequal | Less | AtMost), a, b) =
            expression
        else {
            return expression;
        };
        let bits = |register: Register| self.declared(register).constant;
        let (sum, outer) = match (bits(a), bits(b)) {
            (None, Some(outer)) => (a, outer),
            (Some(outer), None) => (b, outer),
            _ => return expression,
        };
        let (term, inner) = match self.definitions.get(&sum) {
            Some(&ValueKey::Computed(Add, term, inner)) => {
                bits(inner).map_or((sum, 0), |inner| (term, inner))
            }
            _ => (sum, 0),
        };
        let joined =
            if operator == Add { outer.wrapping_add(inner) } else { outer.wrapping_sub(inner) };
        let joined = self.constant(joined, Type::Integer);
        match sum == a || !matches!(operator, Less | AtMost) {
            true => ValueKey::Computed(operator, term, joined),
            false => ValueKey::Computed(operator, joined, term),
        }
    }

    /// The register that has the expression's value, if that follows from its constants.
    fn fold(&mut self, expression: ValueKey, ty: Type) -> Option<Register> {
        use Operator::{Add, And, Multiply, Or, Subtract};
        let bits = |register: Register| self.declared(register).constant;
        match expression {
            ValueKey::Computed(operator, a, b) => match (operator, bits(a), bits(b)) {
                (_, Some(a), Some(b)) => Some(self.constant(operator.apply(a, b), ty)),
                (Add | Or | Subtract, _, Some(0)) | (Multiply, _, Some(1)) => Some(a),
                (Add | Or, Some(0), _) | (Multiply, Some(1), _) => Some(b),
                (And | Multiply, Some(0), _) => Some(a),
                (And | Multiply, _, Some(0)) => Some(b),
                (And, Some(1), _) | (Or, _, Some(1))
                    if self.is_condition(a) && self.is_condition(b) =>
                {
                    Some(b)
                }
                (And, _, Some(1)) | (Or, Some(1), _)
                    if self.is_condition(a) && self.is_condition(b) =>
                {
                    Some(a)
                }
                _ => None,
            },
            ValueKey::Selected(_, a, b) if a == b => Some(a),
            ValueKey::Selected(test, a, b) => self.truth_of(test).map(|it| if it { a } else { b }),
            ValueKey::Cell(array, index) => {
                let cell = *self.table(array)?.get(usize::try_from(bits(index)?).ok()?)?;
                Some(self.constant(cell, ty))
            }
            ValueKey::Variable(_) | ValueKey::Truth(_) => None,
        }
    }

    fn table(&self, array: Region) -> Option<&[u64]> {
        let tables = &self.program.tables;
        let place = tables.binary_search_by_key(&array.start, |(region, _)| region.start);
        Some(&tables[place.ok()?].1)
    }

    fn branch(&mut self, test: Register, target: Position) {
        let straight = BranchCounts::straight(self.counts.total());
        match (self.truth_of(test), self.definitions.get(&test)) {
            (Some(true), _) => {}
            (Some(false), _) => {
                self.counts = straight;
                self.keep(Instruction::Jump(target));
            }
            (None, Some(&ValueKey::Computed(Operator::And, a, b)))
                if self.is_condition(test) && self.counts.share_of_jumps() < RARELY =>
            {
                for part in [a, b] {
                    if self.truth_of(part) != Some(true) {
                        self.branch_once(part, target);
                    }
                }
            }
            (None, _) => self.branch_once(test, target),
        }
    }

    fn branch_once(&mut self, test: Register, target: Position) {
        let before = self.facts.known.clone();
        self.assume(test, false);
        self.depart_for(target);
        self.facts.known = before;
        self.assume(test, true);
        self.emit(Instruction::JumpUnless(test, target));
    }

    fn switch(&mut self, mut index: Register, mut targets: Box<[Position]>) {
        if let Some(&ValueKey::Cell(array, place)) = self.definitions.get(&index)
            && let Some(cells) = self.table(array).filter(|it| it.len() <= LONGEST_SWITCHED_TABLE)
        {
            let target = |&cell: &u64| targets[(cell as usize).min(targets.len() - 1)];
            (index, targets) = (place, cells.iter().map(target).collect());
        }
        let only = self.declared(index).constant.and_then(|it| targets.get(it as usize).copied());
        self.keep(only.map_or(Instruction::Switch(index, targets), Instruction::Jump));
    }
}

/// The opposite of a comparison of integers.
fn negated(operator: Operator, a: Register, b: Register) -> Option<ValueKey> {
    Some(match operator {
        Operator::Equal => ValueKey::Computed(Operator::Unequal, a, b),
        Operator::Unequal => ValueKey::Computed(Operator::Equal, a, b),
        Operator::Less => ValueKey::Computed(Operator::AtMost, b, a),
        Operator::AtMost => ValueKey::Computed(Operator::Less, b, a),
        _ => return None,
    })
}
