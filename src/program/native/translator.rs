//! What is needed all through the translation of one function: its registers, its blocks and the predicate in force.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, FuncRef, InstBuilder, MemFlagsData, StackSlot, Value, types};
use cranelift_frontend::{FunctionBuilder, Variable};
use cranelift_jit::JITModule;
use cranelift_module::FuncId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::predication::PredicationPlan;
use super::runtime::Outlined;
use super::{Safety, machine_type};
use crate::program::{Body, BranchCounts, FunctionId, Instruction, Register, Type};

/// What the functions of one program share.
pub(super) struct Linker<'a> {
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

/// The masks that a register is given as an index. If it is written once, each has its value from then on.
type Masks = SmallVec<[(u32, Option<Value>); 2]>;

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
    /// The state of the random generator, if the function draws from it.
    pub(super) generator: Option<Variable>,
    pub(super) callees: FxHashMap<FunctionId, FuncRef>,
    /// Returns the status that it is given.
    pub(super) exit: Option<Block>,
    masked: FxHashMap<Register, Masks>,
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
        let mut masked = FxHashMap::<Register, Masks>::default();
        for (array, index) in body.code.iter().filter_map(Instruction::cell) {
            let (masks, mask) = (masked.entry(index).or_default(), (array.room() - 1, None));
            masks.extend(Some(mask).filter(|_| !masks.contains(&mask)));
        }
        let mut translator = Self {
            masked,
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
                if let Some(mut masks) = self.masked.remove(&register) {
                    masks.iter_mut().for_each(|(mask, it)| *it = Some(self.mask(register, *mask)));
                    self.masked.insert(register, masks);
                }
            }
        }
    }

    /// An index with only the bits of the mask. That is worked out where it is written, to serve all its uses.
    pub(super) fn mask(&mut self, index: Register, mask: u32) -> Value {
        let known =
            self.masked.get(&index).and_then(|masks| masks.iter().find(|it| it.0 == mask)?.1);
        known.unwrap_or_else(|| {
            let (index, mask) = (self.get(index), self.integer(mask.into()));
            self.builder.ins().band(index, mask)
        })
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

    /// Whether the instruction takes effect, and the test has this truth.
    pub(super) fn is_active_and(&mut self, mut test: Value, holds: bool) -> Value {
        if !holds || self.type_of(test) != types::I8 {
            let comparison = if holds { IntCC::NotEqual } else { IntCC::Equal };
            test = self.builder.ins().icmp_imm_u(comparison, test, 0);
        }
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
        let fails = self.is_active_and(test, false);
        self.builder.ins().brif(fails, failed, &[], next, &[]);
        self.go_on_in(failed);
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
