//! Compiles an expression to a flat list of instructions over registers.
//!
//! Constants and variables already sit in registers, so reading them costs no instruction. Every
//! intermediate value has a register of its own, so a result stays put until its formula runs again.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Aggregate, Binary, Comparison, Expr, Gauge, Leaf, Problem, Random, Unary, Who};
use crate::chance::Pool;
use crate::ids::{Column, EffectId, Register, SiteId, StatId};

#[derive(Clone, Debug)]
pub(crate) struct Formula {
    pub(crate) code: Box<[Instruction]>,
    pub(crate) result: Register,
    pub(crate) site: SiteId,
    /// Those that it reads and does not set itself.
    pub(crate) variables: Box<[Register]>,
}

impl Formula {
    pub(crate) fn is_constant(&self) -> bool {
        self.code.is_empty() && self.variables.is_empty()
    }
}

/// The first register of each is where its result goes. The commonest operators have a variant
/// each, which saves them a second dispatch.
#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum Instruction {
    Copy(Register, Register),
    Add(Register, Register, Register),
    Subtract(Register, Register, Register),
    Multiply(Register, Register, Register),
    Compare(Register, Comparison, Register, Register),
    Both(Register, Register, Register),
    Either(Register, Register, Register),
    Binary(Register, Binary, Register, Register),
    Unary(Register, Unary, Register),
    Stat(Register, Who, Column),
    Modify(Register, Who, StatId, Register),
    Stacks(Register, Who, EffectId),
    Kind(Register, Who),
    Gauge(Register, Gauge),
    /// With a small whole number added, as in `d20 + 3`.
    Die(Register, u64, i32),
    Roll(Register, Pool, i32),
    Random(Register, Random, Register, Register),
    Item(Register, Register, Arc<[f64]>),
    Large(Register, Register, Box<[Register]>),
    Aggregate(Register, Arc<Aggregate>),
    Jump(usize),
    /// Jumps if the register's truth is the one given.
    JumpIf(Register, bool, usize),
    /// Jumps to the place that the register numbers, from 1.
    Switch(Register, Box<[usize]>),
    Fail(Problem),
}

impl Instruction {
    /// False if it reads only registers and dice.
    pub(crate) fn reads_battle(&self) -> bool {
        use Instruction::*;
        match self {
            Stat(..) | Modify(..) | Stacks(..) | Kind(..) | Gauge(..) | Aggregate(..) => true,
            Copy(..) | Add(..) | Subtract(..) | Multiply(..) | Compare(..) | Both(..)
            | Either(..) => false,
            Binary(..) | Unary(..) | Die(..) | Roll(..) | Random(..) | Item(..) | Large(..) => {
                false
            }
            Jump(..) | JumpIf(..) | Switch(..) | Fail(..) => false,
        }
    }
}

/// The registers of one model, with the values that they start with.
#[derive(Debug, Default)]
pub(crate) struct Registers {
    pub(crate) values: Vec<f64>,
    constants: FxHashMap<u64, Register>,
}

impl Registers {
    pub(crate) fn fresh(&mut self) -> Register {
        self.values.push(0.0);
        Register::new(self.values.len() - 1)
    }

    fn constant(&mut self, value: f64) -> Register {
        *self.constants.entry(value.to_bits()).or_insert_with(|| {
            self.values.push(value);
            Register::new(self.values.len() - 1)
        })
    }

    pub(crate) fn compile(&mut self, expr: &Expr, site: SiteId) -> Formula {
        let (code, read, bound) = Default::default();
        let mut writer = Writer { registers: self, code, read, bound };
        let result = writer.value(expr);
        let variables = writer.read.difference(&writer.bound).copied().collect();
        Formula { code: writer.code.into(), result, site, variables }
    }

    pub(crate) fn constant_of(&self, formula: &Formula) -> Option<f64> {
        formula.is_constant().then(|| self.values[formula.result.index()])
    }
}

struct Writer<'a> {
    registers: &'a mut Registers,
    code: Vec<Instruction>,
    /// Variables.
    read: BTreeSet<Register>,
    bound: BTreeSet<Register>,
}

impl Writer<'_> {
    /// Returns the register that will hold the value.
    fn value(&mut self, expr: &Expr) -> Register {
        match *expr {
            Expr::Constant(value) => self.registers.constant(value),
            Expr::Variable(register) => {
                self.read.insert(register);
                register
            }
            _ => {
                let to = self.registers.fresh();
                self.store(to, expr);
                to
            }
        }
    }

    /// `expr` must not read `to`.
    fn store(&mut self, to: Register, expr: &Expr) {
        let last = match expr {
            Expr::Constant(_) | Expr::Variable(_) => Instruction::Copy(to, self.value(expr)),
            Expr::Fail(problem) => Instruction::Fail(*problem),
            Expr::Leaf(leaf) => read(to, *leaf),
            Expr::Modified(who, stat, base) => {
                Instruction::Modify(to, *who, *stat, self.value(base))
            }
            Expr::Unary(operator, operand) => {
                Instruction::Unary(to, *operator, self.value(operand))
            }
            Expr::Item(index, list) => Instruction::Item(to, self.value(index), list.clone()),
            Expr::Aggregate(aggregate) => Instruction::Aggregate(to, aggregate.clone()),
            Expr::Random(random, pair) => {
                Instruction::Random(to, *random, self.value(&pair[0]), self.value(&pair[1]))
            }
            Expr::Large(k, values) => Instruction::Large(
                to,
                self.value(k),
                values.iter().map(|value| self.value(value)).collect(),
            ),
            Expr::Chain(first, rest) => return self.chain(to, first, rest),
            Expr::Logic { stop_at, terms } => return self.logic(to, *stop_at, terms),
            Expr::If(parts) => return self.either(to, parts),
            Expr::Choose(index, options) => return self.choose(to, index, options),
            Expr::Bind(register, pair) => {
                self.bound.insert(*register);
                self.store(*register, &pair[0]);
                return self.store(to, &pair[1]);
            }
        };
        self.code.push(last);
    }

    fn chain(&mut self, to: Register, first: &Expr, rest: &[(Binary, Expr)]) {
        let (mut left, rest) = match (first, rest) {
            (
                &Expr::Leaf(Leaf::Roll(pool)),
                &[(Binary::Add, Expr::Constant(bonus)), ref rest @ ..],
            ) if f64::from(bonus as i16) == bonus && pool.sides <= u16::MAX.into() => {
                self.code.push(roll(to, pool, bonus as i32));
                (to, rest)
            }
            _ => (self.value(first), rest),
        };
        for (operator, term) in rest {
            let right = self.value(term);
            self.code.push(combine(to, *operator, left, right));
            left = to;
        }
    }

    /// Working out a cheap term needlessly is quicker than a branch that the dice decide.
    fn logic(&mut self, to: Register, stop_at: bool, terms: &[Expr]) {
        let operator = if stop_at { Binary::Either } else { Binary::Both };
        let mut so_far = self.value(&terms[0]);
        if terms.len() == 1 {
            return self.code.push(combine(to, operator, so_far, so_far));
        }
        let mut exits = Vec::new();
        for term in &terms[1..] {
            if !is_cheap_and_safe(term) {
                self.code.push(combine(to, operator, so_far, so_far));
                exits.push(self.placeholder());
            }
            let next = self.value(term);
            self.code.push(combine(to, operator, so_far, next));
            so_far = to;
        }
        for exit in exits {
            self.code[exit] = Instruction::JumpIf(to, stop_at, self.code.len());
        }
    }

    fn either(&mut self, to: Register, [condition, then, otherwise]: &[Expr; 3]) {
        let condition = self.value(condition);
        let branch = self.placeholder();
        self.store(to, then);
        let exit = self.placeholder();
        self.code[branch] = Instruction::JumpIf(condition, false, self.code.len());
        self.store(to, otherwise);
        self.code[exit] = Instruction::Jump(self.code.len());
    }

    fn choose(&mut self, to: Register, index: &Expr, options: &[Expr]) {
        let index = self.value(index);
        let switch = self.placeholder();
        let (mut starts, mut exits) = (Vec::new(), Vec::new());
        for option in options {
            starts.push(self.code.len());
            self.store(to, option);
            exits.push(self.placeholder());
        }
        self.code[switch] = Instruction::Switch(index, starts.into());
        for exit in exits {
            self.code[exit] = Instruction::Jump(self.code.len());
        }
    }

    /// Keeps a place for a jump whose destination is not known yet.
    fn placeholder(&mut self) -> usize {
        self.code.push(Instruction::Jump(0));
        self.code.len() - 1
    }
}

fn read(to: Register, leaf: Leaf) -> Instruction {
    match leaf {
        Leaf::Stat(who, column) => Instruction::Stat(to, who, column),
        Leaf::Stacks(who, effect) => Instruction::Stacks(to, who, effect),
        Leaf::Kind(who) => Instruction::Kind(to, who),
        Leaf::Gauge(gauge) => Instruction::Gauge(to, gauge),
        Leaf::Roll(pool) => roll(to, pool, 0),
    }
}

fn roll(to: Register, pool: Pool, bonus: i32) -> Instruction {
    if pool.count == 1 {
        Instruction::Die(to, pool.sides, bonus)
    } else {
        Instruction::Roll(to, pool, bonus)
    }
}

fn combine(to: Register, operator: Binary, left: Register, right: Register) -> Instruction {
    match operator {
        Binary::Add => Instruction::Add(to, left, right),
        Binary::Subtract => Instruction::Subtract(to, left, right),
        Binary::Multiply => Instruction::Multiply(to, left, right),
        Binary::Compare(comparison) => Instruction::Compare(to, comparison, left, right),
        Binary::Both => Instruction::Both(to, left, right),
        Binary::Either => Instruction::Either(to, left, right),
        _ => Instruction::Binary(to, operator, left, right),
    }
}

/// True for a short term that rolls nothing, and only adds and compares.
fn is_cheap_and_safe(term: &Expr) -> bool {
    let mut safe = true;
    term.walk(&mut |part| {
        safe &= match part {
            Expr::Leaf(leaf) => !matches!(leaf, Leaf::Roll(_)),
            Expr::Chain(_, rest) => rest.iter().all(|(operator, _)| {
                matches!(operator, Binary::Add | Binary::Subtract | Binary::Compare(_))
            }),
            Expr::Constant(_) | Expr::Variable(_) | Expr::Modified(..) | Expr::Logic { .. } => true,
            _ => matches!(part, Expr::Unary(Unary::Not, _)),
        };
    });
    safe && term.size() <= 12
}
