//! Turns one function into Cranelift's own language.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    AbiParam, AliasRegionData, Block, FuncRef, InstBuilder, JumpTableData, MemFlagsData,
    StackSlotData, StackSlotKind, Value, types,
};
use cranelift_frontend::{FunctionBuilder, Variable};
use cranelift_jit::JITModule;
use cranelift_module::{FuncId, Module};
use rustc_hash::FxHashMap;

use super::predication::{Plan, Side, usually_jumps};
use super::runtime::{Outlined, call_back};
use super::{
    FAILED, HALTED, OUT_OF_BOUNDS, RESULTS, RETURNED, Safety, gives_status, machine_type, rolls,
};
use crate::program::{
    Body, Call, CheckId, FunctionId, Instruction, Operator, Region, Register, Type,
};

/// A branch's other side must have run this often before one that never ran is taken to be rare.
const LEAST_EVIDENCE: u32 = 20;

/// What the functions of one program share.
pub(super) struct Linker<'a> {
    pub(super) module: &'a mut JITModule,
    pub(super) ids: &'a [FuncId],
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
    pub(super) memory: Value,
    linker: Linker<'a>,
    body: &'a Body,
    /// From the profile, for each instruction.
    counts: &'a [[u32; 2]],
    plan: &'a Plan,
    /// The instruction that is being translated.
    position: usize,
    homes: Vec<Home>,
    /// The block that starts at each position that is jumped to.
    blocks: Vec<Option<Block>>,
    callees: FxHashMap<FunctionId, FuncRef>,
    /// Returns the status that it is given.
    exit: Option<Block>,
    /// Where a branch has been removed, the instructions take effect only if this holds.
    predicate: Option<Value>,
}

impl<'a> Translator<'a> {
    pub(super) fn translate(
        mut builder: FunctionBuilder<'a>,
        linker: Linker<'a>,
        body: &'a Body,
        counts: &'a [[u32; 2]],
    ) {
        let start = builder.create_block();
        builder.append_block_params_for_function_params(start);
        builder.switch_to_block(start);
        builder.seal_block(start);
        let homes = body.registers.iter().map(|it| match it.is_variable {
            true => Home::Variable(builder.declare_var(machine_type(it.ty))),
            false => Home::Unset,
        });
        let (homes, parameters) = (homes.collect(), builder.block_params(start).to_vec());
        let (blocks, callees, memory) =
            (vec![None; body.code.len()], FxHashMap::default(), parameters[0]);
        let plan = &Plan::new(body, counts);
        let mut translator = Translator {
            builder,
            memory,
            linker,
            body,
            counts,
            plan,
            position: 0,
            homes,
            blocks,
            callees,
            exit: None,
            predicate: None,
        };
        for (number, &value) in parameters[1..].iter().enumerate() {
            translator.set(Register::new(number), value);
        }
        translator.code();
        translator.finish();
    }

    fn code(&mut self) {
        let Plan { code, sides, meetings, .. } = self.plan;
        for (instruction, _) in code.iter().zip(meetings).filter(|(_, meeting)| meeting.is_none()) {
            for &target in instruction.targets() {
                self.blocks[target as usize].get_or_insert_with(|| self.builder.create_block());
            }
        }
        let (mut falls_in, mut predicates) = (true, FxHashMap::default());
        for (position, instruction) in code.iter().enumerate() {
            if let Some(block) = self.blocks[position] {
                if falls_in {
                    self.builder.ins().jump(block, &[]);
                }
                self.builder.switch_to_block(block);
            }
            if self.counts[position] == [0; 2] && self.counts[0][0] >= LEAST_EVIDENCE {
                self.mark_cold();
            }
            (self.position, self.predicate) =
                (position, sides[position].map(|side| predicates[&side]));
            match *instruction {
                Instruction::JumpUnless(test, _) if meetings[position].is_some() => {
                    for holds in [true, false] {
                        predicates.insert(
                            Side { branch: position as u32, holds },
                            self.is_active_and(test, holds),
                        );
                    }
                }
                _ => self.instruction(instruction),
            }
            falls_in = instruction.falls_through();
        }
    }

    /// Whether the instruction takes effect, and the test has this truth.
    fn is_active_and(&mut self, test: Register, holds: bool) -> Value {
        let test = self.get_narrow(test);
        let test = self.has_truth(test, holds);
        self.predicate.map_or(test, |predicate| self.builder.ins().band(predicate, test))
    }

    fn has_truth(&mut self, test: Value, holds: bool) -> Value {
        if holds && self.type_of(test) == types::I8 {
            return test;
        }
        self.builder.ins().icmp_imm_u(if holds { IntCC::NotEqual } else { IntCC::Equal }, test, 0)
    }

    fn mark_cold(&mut self) {
        let block = self.builder.current_block().expect("there is always a block");
        if self.builder.func.layout.entry_block().is_some_and(|entry| entry != block) {
            self.builder.set_cold_block(block);
        }
    }

    fn finish(mut self) {
        if let Some(exit) = self.exit {
            self.builder.switch_to_block(exit);
            let results = [self.builder.block_params(exit)[0], self.number(0, self.body.result)];
            self.builder.ins().return_(&results);
        }
        self.builder.seal_all_blocks();
        self.builder.finalize(self.linker.module.target_config());
    }

    fn block(&self, position: u32) -> Block {
        self.blocks[position as usize].expect("every target has a block")
    }

    fn instruction(&mut self, instruction: &Instruction) {
        match *instruction {
            Instruction::Nothing => {}
            Instruction::Compute(to, operator, a, b) => {
                let pair = [a, b].map(|it| self.get_narrow(it));
                let are_bytes = pair.iter().all(|&it| self.type_of(it) == types::I8);
                let [a, b] = match operator {
                    Operator::Copy => pair,
                    Operator::And | Operator::Or if are_bytes => pair,
                    _ => pair.map(|it| self.widen(it)),
                };
                let value = self.compute(operator, a, b);
                self.set(to, value);
            }
            Instruction::Select(to, test, a, b) => {
                let (test, a, b) = (self.get_narrow(test), self.get(a), self.get(b));
                let value = self.select(test, a, b);
                self.set(to, value);
            }
            Instruction::Load(to, array, index) => {
                let (flags, address, offset) = self.address(array, index);
                let ty = machine_type(self.body.registers[to.index()].ty);
                let value = self.builder.ins().load(ty, flags, address, offset);
                self.set(to, value);
            }
            Instruction::Store(array, index, value) => {
                let ((flags, address, offset), mut value) =
                    (self.address(array, index), self.get(value));
                if self.predicate.is_some() {
                    let ty = self.type_of(value);
                    let old = self.builder.ins().load(ty, flags, address, offset);
                    value = self.if_active(value, old);
                }
                self.builder.ins().store(flags, value, address, offset);
            }
            Instruction::Jump(target) => {
                let target = self.block(target);
                self.builder.ins().jump(target, &[]);
            }
            Instruction::JumpUnless(test, target) => {
                // Under a predicate that does not hold, the branch goes its likeliest way.
                let stays = self.predicate.is_none() || usually_jumps(self.counts[self.position]);
                let (test, next, target) = (
                    self.is_active_and(test, stays),
                    self.builder.create_block(),
                    self.block(target),
                );
                let [then, otherwise] = if stays { [next, target] } else { [target, next] };
                self.builder.ins().brif(test, then, &[], otherwise, &[]);
                self.go_on_in(next);
            }
            Instruction::Switch(index, ref targets) => {
                let index = self.get(index);
                let index = self.builder.ins().ireduce(types::I32, index);
                let blocks: Vec<Block> = targets.iter().map(|&target| self.block(target)).collect();
                let calls: Vec<_> =
                    blocks.iter().map(|&it| self.builder.func.dfg.block_call(it, &[])).collect();
                let (last, others) = calls.split_last().expect("a switch has targets");
                let table = self.builder.create_jump_table(JumpTableData::new(*last, others));
                self.builder.ins().br_table(index, table);
            }
            Instruction::Call(to, ref call) => {
                let value = self.call(call);
                self.set(to, value);
            }
            Instruction::Return(value) => {
                let results = [self.integer(RETURNED), self.get(value)];
                self.builder
                    .ins()
                    .return_(&results[usize::from(!gives_status(self.body, self.linker.safety))..]);
            }
            Instruction::Halt => self.stop(HALTED),
            Instruction::Check(test, check, details) => self.check(test, check, details),
            Instruction::Roll(to, ref roll) => {
                let value = if rolls::is_inline(roll) {
                    self.roll(roll)
                } else {
                    self.outline(instruction)
                };
                self.set(to, value);
            }
            Instruction::Move(..) | Instruction::Sort(_) | Instruction::Send(..) => {
                _ = self.outline(instruction)
            }
        }
    }

    /// Starts a block that only the branch just written leads to.
    fn go_on_in(&mut self, block: Block) {
        self.builder.seal_block(block);
        self.builder.switch_to_block(block);
    }

    pub(super) fn constant(&self, register: Register) -> Option<u64> {
        self.body.registers[register.index()].constant
    }

    pub(super) fn integer(&mut self, value: i64) -> Value {
        self.builder.ins().iconst(types::I64, value)
    }

    fn number(&mut self, bits: u64, ty: Type) -> Value {
        match ty {
            Type::Integer => self.integer(bits as i64),
            Type::Float => self.builder.ins().f64const(f64::from_bits(bits)),
        }
    }

    fn type_of(&self, value: Value) -> types::Type {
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
    fn get_narrow(&mut self, register: Register) -> Value {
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

    fn set(&mut self, register: Register, value: Value) {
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
            _ => self.homes[register.index()] = Home::Value(value),
        }
    }

    /// Floats are chosen between as integers, because x86 has no conditional move for them.
    fn select(&mut self, test: Value, a: Value, b: Value) -> Value {
        if self.type_of(a) != types::F64 {
            return self.builder.ins().select(test, a, b);
        }
        let flags = MemFlagsData::new();
        let [a, b] = [a, b].map(|it| self.builder.ins().bitcast(types::I64, flags, it));
        let bits = self.builder.ins().select(test, a, b);
        self.builder.ins().bitcast(types::F64, flags, bits)
    }

    /// The first, unless a predicate is in force and does not hold.
    pub(super) fn if_active(&mut self, active: Value, idle: Value) -> Value {
        self.predicate.map_or(active, |predicate| self.select(predicate, active, idle))
    }

    /// Each array is a region of its own, so that storing to one does not make Cranelift load the others again.
    pub(super) fn flags(&mut self, first_cell: u32) -> MemFlagsData {
        const MOST_REGIONS: u32 = 1021;
        let region = AliasRegionData { user_id: first_cell % MOST_REGIONS, description: "".into() };
        MemFlagsData::trusted()
            .with_alias_region(Some(self.builder.func.dfg.alias_regions.insert(region)))
    }

    fn address(&mut self, array: Region, index: Register) -> (MemFlagsData, Value, i32) {
        let (flags, mask) = (self.flags(array.start), array.room() - 1);
        if self.linker.safety == Safety::Checked {
            let (index, length) = (self.get(index), self.integer(array.length.into()));
            let is_inside = self.builder.ins().icmp(IntCC::UnsignedLessThan, index, length);
            self.unless(is_inside, |it| it.stop(OUT_OF_BOUNDS));
        }
        let (mut address, mut cell) = (self.memory, i64::from(array.start));
        match self.constant(index) {
            Some(index) => cell += (index & u64::from(mask)) as i64,
            None => {
                let (index, mask, shift) =
                    (self.get(index), self.integer(mask.into()), self.integer(3));
                let index = self.builder.ins().band(index, mask);
                let bytes = self.builder.ins().ishl(index, shift);
                address = self.builder.ins().iadd(address, bytes);
            }
        }
        match i32::try_from(8 * cell) {
            Ok(offset) => (flags, address, offset),
            Err(_) => {
                let offset = self.integer(8 * cell);
                (flags, self.builder.ins().iadd(address, offset), 0)
            }
        }
    }

    /// Runs `failure`, which must leave the function, unless the test holds.
    fn unless(&mut self, test: Value, failure: impl FnOnce(&mut Self)) {
        let [next, failed] = [(); 2].map(|()| self.builder.create_block());
        self.builder.set_cold_block(failed);
        let fails = self.has_truth(test, false);
        let fails =
            self.predicate.map_or(fails, |predicate| self.builder.ins().band(predicate, fails));
        self.builder.ins().brif(fails, failed, &[], next, &[]);
        self.go_on_in(failed);
        failure(self);
        self.go_on_in(next);
    }

    fn exit(&mut self) -> Block {
        *self.exit.get_or_insert_with(|| {
            let exit = self.builder.create_block();
            self.builder.append_block_param(exit, types::I64);
            self.builder.set_cold_block(exit);
            exit
        })
    }

    fn stop(&mut self, status: i64) {
        let (status, exit) = (self.integer(status), self.exit());
        self.builder.ins().jump(exit, &[status.into()]);
    }

    fn check(&mut self, test: Register, check: CheckId, details: [Register; 2]) {
        let holds = self.get_narrow(test);
        self.unless(holds, |it| {
            for (detail, offset) in
                details.into_iter().zip(RESULTS).filter(|_| details != [test; 2])
            {
                let mut value = it.get(detail);
                if it.type_of(value) == types::I64 {
                    value = it.builder.ins().fcvt_from_sint(types::F64, value);
                }
                let (flags, memory) = (it.flags(0), it.memory);
                it.builder.ins().store(flags, value, memory, offset);
            }
            it.stop(FAILED + i64::from(check.0));
        });
    }

    fn call(&mut self, call: &Call) -> Value {
        let Linker { module, ids, .. } = &mut self.linker;
        let callee = *self.callees.entry(call.function).or_insert_with(|| {
            module.declare_func_in_func(ids[call.function.index()], self.builder.func)
        });
        let mut arguments = vec![self.memory];
        arguments.extend(call.arguments.iter().map(|&argument| self.get(argument)));
        let call = self.builder.ins().call(callee, &arguments);
        let results = self.builder.inst_results(call);
        let &[status, value] = results else { return results[0] };
        let (exit, next) = (self.exit(), self.builder.create_block());
        self.builder.ins().brif(status, exit, &[status.into()], next, &[]);
        self.go_on_in(next);
        value
    }

    pub(super) fn call_rust(
        &mut self,
        function: *const (),
        arguments: &[Value],
        result: types::Type,
    ) -> Value {
        let mut signature = self.linker.module.make_signature();
        signature.params.extend(arguments.iter().map(|&it| AbiParam::new(self.type_of(it))));
        signature.returns.push(AbiParam::new(result));
        let signature = self.builder.import_signature(signature);
        let address = self.integer(function.expose_provenance() as i64);
        let call = self.builder.ins().call_indirect(signature, address, arguments);
        self.builder.inst_results(call)[0]
    }

    /// Has the interpreter carry out one instruction.
    fn outline(&mut self, instruction: &Instruction) -> Value {
        let (mut instruction, mut registers) = (instruction.clone(), Vec::new());
        instruction.each_operand(|it| {
            registers.push(std::mem::replace(it, Register::new(registers.len())))
        });
        let slot =
            StackSlotData::new(StackSlotKind::ExplicitSlot, 8 * registers.len().max(1) as u32, 3);
        let slot = self.builder.create_sized_stack_slot(slot);
        for (offset, &register) in (0..).step_by(8).zip(&registers) {
            let value = self.get(register);
            self.builder.ins().stack_store(types::I64, value, slot, offset);
        }
        let operands = registers.iter().map(|it| self.body.registers[it.index()]).collect();
        let outlined = self.linker.outlined.push_mut(Box::new(Outlined { instruction, operands }));
        let address = (&raw const **outlined).expose_provenance() as i64;
        let arguments = [
            self.memory,
            self.integer(address),
            self.builder.ins().stack_addr(types::I64, slot, 0),
        ];
        self.call_rust(call_back as *const (), &arguments, types::I64)
    }
}
