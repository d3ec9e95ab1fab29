//! What is needed all through the translation of one function: its registers, its blocks and the predicate in force.

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{
    Block, FuncRef, InstBuilder, InstructionData, MemFlagsData, StackSlot, Value, types,
};
use cranelift_frontend::{FunctionBuilder, Variable};
use cranelift_jit::JITModule;
use cranelift_module::FuncId;
use rustc_hash::FxHashMap;

use super::masks::Masks;
use super::predication::PredicationPlan;
use super::runtime::Outlined;
use super::{Safety, machine_type};
use crate::program::{Body, BranchCounts, FunctionId, Program, Register, Type};

/// What the functions of one program share.
pub(super) struct Linker<'a> {
    pub(super) program: &'a Program,
    pub(super) module: &'a mut JITModule,
    /// Of each function that is compiled.
    pub(super) ids: &'a [Option<FuncId>],
    #[expect(clippy::vec_box, reason = "they must not move as the list grows")]
    pub(super) outlined: &'a mut Vec<Box<Outlined>>,
    pub(super) safety: Safety,
}

#[derive(Clone, Copy)]
enum Home {
    Unset,
    /// The register is written once. A condition may be kept as a byte.
    Value(Value),
    Variable(Variable),
}

pub(super) struct Translator<'a> {
    pub(super) builder: FunctionBuilder<'a>,
    pub(super) linker: Linker<'a>,
    pub(super) body: &'a Body,
    /// From the profile, for each instruction.
    pub(super) counts: &'a [BranchCounts],
    pub(super) plan: &'a PredicationPlan,
    /// The instruction that is being translated.
    pub(super) position: usize,
    /// Where a branch has been removed, the instructions take effect only if this holds.
    pub(super) predicate: Option<Value>,
    /// The address of memory.
    pub(super) memory: Variable,
    /// Where that address waits during a call, if the function makes any.
    pub(super) saved_memory: Option<StackSlot>,
    /// The state that the last draw left in memory, and the block that it was made in.
    pub(super) generator: Option<(Option<Block>, Value)>,
    pub(super) callees: FxHashMap<FunctionId, FuncRef>,
    /// Returns the status that it is given.
    pub(super) exit: Option<Block>,
    pub(super) masks: Masks,
    /// Each index that is written once, under its mask.
    pub(super) masked: FxHashMap<Register, Value>,
    /// What [`Self::if_active_or_zero`] has given, by block, predicate and value.
    zeroed: FxHashMap<(Option<Block>, Value, Value), Value>,
    homes: Vec<Home>,
}

impl<'a> Translator<'a> {
    /// Starts the function, with its parameters in their registers.
    pub(super) fn new(
        mut builder: FunctionBuilder<'a>,
        linker: Linker<'a>,
        (body, counts): (&'a Body, &'a [BranchCounts]),
        plan: &'a PredicationPlan,
    ) -> Self {
        let start = builder.create_block();
        builder.append_block_params_for_function_params(start);
        builder.switch_to_block(start);
        builder.seal_block(start);
        let (parameters, memory) =
            (builder.block_params(start).to_vec(), builder.declare_var(types::I64));
        builder.def_var(memory, parameters[0]);
        let homes = body.registers.iter().map(|it| match it.is_variable {
            true => Home::Variable(builder.declare_var(machine_type(it.ty))),
            false => Home::Unset,
        });
        let mut translator = Self {
            masks: Masks::new(body, linker.program),
            masked: FxHashMap::default(),
            zeroed: FxHashMap::default(),
            homes: homes.collect(),
            builder,
            linker,
            body,
            counts,
            plan,
            position: 0,
            predicate: None,
            memory,
            saved_memory: None,
            generator: None,
            callees: FxHashMap::default(),
            exit: None,
        };
        for (number, &value) in parameters[1..].iter().enumerate() {
            translator.set(Register::new(number), value);
        }
        translator
    }

    pub(super) fn constant(&self, register: Register) -> Option<u64> {
        self.body.registers[register.index()].constant
    }

    pub(super) fn integer(&mut self, value: i64) -> Value {
        self.builder.ins().iconst(types::I64, value)
    }

    pub(super) fn number(&mut self, bits: u64, ty: Type) -> Value {
        match ty {
            Type::Integer => self.integer(bits as i64),
            Type::Float => self.builder.ins().f64const(f64::from_bits(bits)),
        }
    }

    pub(super) fn type_of(&self, value: Value) -> types::Type {
        self.builder.func.dfg.value_type(value)
    }

    pub(super) fn widen(&mut self, value: Value) -> Value {
        if self.type_of(value) == types::I8 {
            self.builder.ins().uextend(types::I64, value)
        } else {
            value
        }
    }

    /// The register's value, which may be a byte if it is a condition.
    pub(super) fn get_narrow(&mut self, register: Register) -> Value {
        let declared = self.body.registers[register.index()];
        match self.homes[register.index()] {
            Home::Value(value) => value,
            Home::Variable(variable) => self.builder.use_var(variable),
            Home::Unset => self.number(declared.constant.unwrap_or(0), declared.ty),
        }
    }

    pub(super) fn get(&mut self, register: Register) -> Value {
        let value = self.get_narrow(register);
        self.widen(value)
    }

    pub(super) fn set(&mut self, register: Register, value: Value) {
        match self.homes[register.index()] {
            Home::Variable(variable) => {
                let mut value = self.widen(value);
                if self.predicate.is_some()
                    && self.plan.must_keep(self.body, register, self.position)
                {
                    let old = self.builder.use_var(variable);
                    value = self.if_active(value, old);
                }
                self.builder.def_var(variable, value);
            }
            _ => {
                self.homes[register.index()] = Home::Value(value);
                if let Some(&mask) = self.masks.of_indices.get(&register) {
                    let index = self.widen(value);
                    let index = self.mask(index, mask);
                    self.masked.insert(register, index);
                }
            }
        }
    }

    /// The same bits as another type. Floats are chosen between as integers, because x86 has no conditional move for them.
    pub(super) fn with_type(&mut self, value: Value, ty: types::Type) -> Value {
        match self.type_of(value) == ty {
            true => value,
            false => self.builder.ins().bitcast(ty, MemFlagsData::new(), value),
        }
    }

    pub(super) fn get_bits(&mut self, register: Register) -> Value {
        let value = match self.constant(register) {
            Some(bits) => self.integer(bits as i64),
            None => self.get(register),
        };
        self.with_type(value, types::I64)
    }

    /// The first, unless a predicate is in force and does not hold.
    pub(super) fn if_active(&mut self, active: Value, idle: Value) -> Value {
        let Some(predicate) = self.predicate else { return active };
        let (ty, [active, idle]) =
            (self.type_of(active), [active, idle].map(|it| self.with_type(it, types::I64)));
        let bits = self.builder.ins().select(predicate, active, idle);
        self.with_type(bits, ty)
    }

    /// The same with 0 as the second. Several counters often take the same amount, so it is worked out once.
    pub(super) fn if_active_or_zero(&mut self, amount: Register) -> Value {
        let value = self.get(amount);
        let Some(predicate) = self.predicate else { return value };
        let is_one = self.constant(amount) == Some(1);
        let key = (self.builder.current_block(), predicate, if is_one { predicate } else { value });
        if let Some(&known) = self.zeroed.get(&key) {
            return known;
        }
        let nothing = self.integer(0);
        let result = if is_one { self.widen(predicate) } else { self.if_active(value, nothing) };
        self.zeroed.insert(key, result);
        result
    }

    /// Whether the instruction takes effect, and the test has this truth.
    pub(super) fn is_active_and(&mut self, test: Value, holds: bool) -> Value {
        let graph = &self.builder.func.dfg;
        let test = match (graph.value_def(test).inst().map(|it| graph.insts[it]), holds) {
            (_, true) if self.type_of(test) == types::I8 => test,
            (_, true) => self.builder.ins().icmp_imm_u(IntCC::NotEqual, test, 0),
            (Some(InstructionData::IntCompare { cond, args: [a, b], .. }), _) => {
                self.builder.ins().icmp(cond.complement(), a, b)
            }
            _ => self.builder.ins().icmp_imm_u(IntCC::Equal, test, 0),
        };
        self.predicate.map_or(test, |predicate| self.builder.ins().band(predicate, test))
    }

    /// Starts a block that only the branch just written leads to.
    pub(super) fn go_on_in(&mut self, block: Block) {
        self.builder.seal_block(block);
        self.builder.switch_to_block(block);
    }

    /// Runs `failure`, which must leave the function, unless the test holds.
    pub(super) fn unless(&mut self, test: Value, failure: impl FnOnce(&mut Self)) {
        let [next, failed] = [(); 2].map(|()| self.builder.create_block());
        self.builder.set_cold_block(failed);
        self.builder.ins().brif(test, next, &[], failed, &[]);
        self.go_on_in(failed);
        if let Some(predicate) = self.predicate {
            let is_active = self.builder.create_block();
            self.builder.set_cold_block(is_active);
            self.builder.ins().brif(predicate, is_active, &[], next, &[]);
            self.go_on_in(is_active);
        }
        failure(self);
        self.go_on_in(next);
    }

    pub(super) fn exit(&mut self) -> Block {
        *self.exit.get_or_insert_with(|| {
            let exit = self.builder.create_block();
            self.builder.append_block_param(exit, types::I64);
            self.builder.set_cold_block(exit);
            exit
        })
    }
}
