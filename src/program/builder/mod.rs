//! Writes a program from Rust code that reads like the program itself.
//!
//! Every method takes `&self`, so that values can be combined with operators and closures can nest freely. What is
//! known early costs nothing: a branch on a constant is not written, and neither is a check that cannot fail.

mod bits;
mod bounds;
mod control;
mod effects;
mod function;
mod memory;
mod product;
mod value;

use std::cell::RefCell;
use std::sync::Arc;

pub(crate) use bounds::Bounds;
pub(crate) use control::{Label, Merge, Variable};
pub(crate) use memory::Array;
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use value::{IntoValue, Value};

use super::{
    Body, Declaration, Function, FunctionId, Instruction, Position, Program, Register, Type,
};

#[derive(Default)]
pub(crate) struct Builder {
    /// The function that is being written.
    draft: RefCell<PartialFunction>,
    functions: RefCell<Vec<Declared>>,
    /// A function that does just what an earlier one does is not kept.
    bodies: RefCell<FxHashMap<Arc<Body>, FunctionId>>,
    /// The functions that were called before they were written, so that their callers expect them to stop.
    called_early: RefCell<FxHashSet<FunctionId>>,
    memory: RefCell<memory::Allocator>,
}

struct Declared {
    name: String,
    parameters: Vec<Type>,
    result: Bounds,
    /// Absent until it has been written.
    body: Option<Arc<Body>>,
}

#[derive(Default)]
struct PartialFunction {
    code: Vec<Instruction>,
    registers: Vec<Declaration>,
    bounds: Vec<Bounds>,
    constants: FxHashMap<(u64, Type), Register>,
    /// The registers that hold a term times a constant: the term, its bounds and the constant.
    products: FxHashMap<Register, (Register, Bounds, f64)>,
    /// Where each label stands, and whether anything jumps to it.
    labels: Vec<(Position, bool)>,
    is_unreachable: bool,
    is_next_call_rare: bool,
    /// Where a failed check jumps to, if it is not to stop the program.
    handler: Option<Label>,
    result: Option<Type>,
}

impl Builder {
    pub(crate) fn value<'b>(&'b self, value: impl IntoValue<'b>) -> Value<'b> {
        value.into_value(self)
    }

    /// The program, and the numbers that these functions have in it. It keeps only what they can call.
    pub(crate) fn finish(&self, entries: &mut [&mut FunctionId]) -> Program {
        let declared = self.functions.take();
        let mut kept: indexmap::IndexSet<FunctionId> = indexmap::IndexSet::new();
        let renumber = |kept: &mut indexmap::IndexSet<_>, function: &mut FunctionId| {
            *function = FunctionId::new(kept.insert_full(*function).0);
        };
        entries.iter_mut().for_each(|entry| renumber(&mut kept, entry));
        let mut functions = Vec::new();
        while let Some(next) = kept.get_index(functions.len()) {
            let Declared { name, body, .. } = &declared[next.index()];
            let body = body.as_ref().expect("every function that is declared gets written");
            let mut code = body.code.clone();
            for instruction in &mut code {
                if let Instruction::Call(_, call) = instruction {
                    renumber(&mut kept, &mut call.function);
                }
            }
            let body = Arc::new(Body { code, registers: body.registers.clone(), ..**body });
            functions.push(Function { name: name.clone(), body });
        }
        self.memory.take().into_program(functions)
    }

    fn push(&self, mut instruction: Instruction) {
        let mut draft = self.draft.borrow_mut();
        if draft.is_unreachable {
            return;
        }
        if let (Instruction::Check(test, ..), Some(handler)) = (&instruction, draft.handler) {
            instruction = Instruction::JumpUnless(*test, handler.0);
        }
        instruction.targets().iter().for_each(|&label| draft.labels[label as usize].1 = true);
        draft.is_unreachable = !instruction.falls_through();
        draft.code.push(instruction);
    }

    fn fresh_register(&self, bounds: Bounds) -> Register {
        let mut draft = self.draft.borrow_mut();
        draft.registers.push(Declaration { ty: bounds.ty(), constant: None, is_variable: false });
        draft.bounds.push(bounds);
        Register::new(draft.registers.len() - 1)
    }

    fn constant_register(&self, number: f64, ty: Type) -> Register {
        let bits = ty.encode(number);
        if let Some(&register) = self.draft.borrow().constants.get(&(bits, ty)) {
            return register;
        }
        let register = self
            .fresh_register(Bounds { is_integer: ty == Type::Integer, ..Bounds::exactly(number) });
        let mut draft = self.draft.borrow_mut();
        draft.registers[register.index()].constant = Some(bits);
        draft.constants.insert((bits, ty), register);
        register
    }

    /// The result of an instruction that does nothing else, and so is not written if the result is known.
    fn define(&self, bounds: Bounds, write: impl FnOnce(Register) -> Instruction) -> Value<'_> {
        bounds.constant().map_or_else(|| self.perform(bounds, write), |number| self.value(number))
    }

    /// The result of an instruction that must run in any case.
    fn perform(&self, bounds: Bounds, write: impl FnOnce(Register) -> Instruction) -> Value<'_> {
        let register = self.fresh_register(bounds);
        self.push(write(register));
        self.held_in(register, bounds)
    }

    fn held_in(&self, register: Register, bounds: Bounds) -> Value<'_> {
        match bounds.constant() {
            Some(number) => self.value(number),
            None => Value { code: self, register: Some(register), bounds },
        }
    }
}
