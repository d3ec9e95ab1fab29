//! Turns one function into Cranelift's own language.

use cranelift_codegen::ir::{Block, InstBuilder, JumpTableData, types};
use cranelift_frontend::FunctionBuilder;
use cranelift_module::Module;
use rustc_hash::FxHashMap;

use super::predication::{PredicatedArm, PredicationPlan};
use super::translator::{Linker, Translator};
use super::{FAILED, HALTED, RESULTS, RETURNED, gives_status, layout, machine_type, sort};
use crate::program::optimize::Profiled;
use crate::program::{CheckId, Instruction, Operator, Position, Register, Type};

/// The block that starts at each position that is jumped to.
type Blocks = FxHashMap<Position, Block>;

pub(super) fn translate(builder: FunctionBuilder<'_>, linker: Linker<'_>, function: &Profiled) {
    let Profiled { body, counts } = function;
    let plan = PredicationPlan::new(body, counts);
    let mut translator = Translator::new(builder, linker, (body, counts), &plan);
    translator.code();
    translator.finish();
}

impl Translator<'_> {
    fn code(&mut self) {
        let (PredicationPlan { code, sides, meetings, .. }, mut blocks) =
            (self.plan, Blocks::default());
        for (instruction, _) in code.iter().zip(meetings).filter(|(_, meeting)| meeting.is_none()) {
            for &target in instruction.targets() {
                blocks.entry(target).or_insert_with(|| self.builder.create_block());
            }
        }
        let is_rare = layout::rare_code(self.plan, self.counts);
        let (mut falls_in, mut predicates, mut latest) = (true, FxHashMap::default(), None);
        for (position, instruction) in code.iter().enumerate() {
            if let Some(&block) = blocks.get(&(position as Position)) {
                if falls_in {
                    self.builder.ins().jump(block, &[]);
                }
                self.builder.switch_to_block(block);
            }
            let block = self.builder.current_block();
            if let Some(block) = block.filter(|_| is_rare[position] && block != latest) {
                self.builder.set_cold_block(block);
            }
            (self.position, self.predicate, latest) =
                (position, sides[position].map(|side| predicates[&side]), block);
            match *instruction {
                Instruction::JumpUnless(test, _) if meetings[position].is_some() => {
                    let test = self.get_narrow(test);
                    for holds in [true, false] {
                        let side = PredicatedArm { branch: position as Position, holds };
                        predicates.insert(side, self.is_active_and(test, holds));
                    }
                }
                _ => self.instruction(instruction, &blocks),
            }
            falls_in = instruction.falls_through();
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

    fn instruction(&mut self, instruction: &Instruction, blocks: &Blocks) {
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
                let (test, ty) = (self.get_narrow(test), self.body.registers[to.index()].ty);
                let [a, b] = [a, b].map(|it| self.get_bits(it));
                let bits = self.builder.ins().select(test, a, b);
                let value = self.with_type(bits, machine_type(ty));
                self.set(to, value);
            }
            Instruction::Load(to, array, index) => {
                let at = self.address(array, index);
                let mut value = self.load(machine_type(self.body.registers[to.index()].ty), at);
                if let Some(&mask) = self.masks.of_loads.get(&to) {
                    value = self.mask(value, mask);
                }
                self.set(to, value);
            }
            Instruction::Store(array, index, value) => {
                let (at, mut value) = (self.address(array, index), self.get(value));
                if self.predicate.is_some() {
                    let old = self.load(self.type_of(value), at);
                    value = self.if_active(value, old);
                }
                self.store(at, value);
            }
            Instruction::Increase(array, index, amount) => {
                let (at, amount) = (self.address(array, index), self.if_active_or_zero(amount));
                let old = self.load(types::I64, at);
                let sum = self.builder.ins().iadd(old, amount);
                self.store(at, sum);
            }
            Instruction::Jump(target) => _ = self.builder.ins().jump(blocks[&target], &[]),
            Instruction::JumpUnless(test, target) => self.branch(test, blocks[&target]),
            Instruction::Switch(index, ref targets) => {
                let index = self.get(index);
                let index = self.builder.ins().ireduce(types::I32, index);
                let call =
                    |target: &Position| self.builder.func.dfg.block_call(blocks[target], &[]);
                let calls: Vec<_> = targets.iter().map(call).collect();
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
                let first = usize::from(!gives_status(self.body, self.linker.safety));
                self.builder.ins().return_(&results[first..]);
            }
            Instruction::Halt => self.stop(HALTED),
            Instruction::Check(test, check, details) => self.check(test, check, details),
            Instruction::Roll(to, ref roll) => {
                let value =
                    if roll.is_inline() { self.roll(roll) } else { self.outline(instruction) };
                self.set(to, value);
            }
            Instruction::Sort(ref how) if let Some(count) = sort::inline_count(how, self.body) => {
                self.sort(instruction, how, count)
            }
            Instruction::Move(..)
            | Instruction::Sort(_)
            | Instruction::Subset(..)
            | Instruction::Send(..) => _ = self.outline(instruction),
        }
    }

    /// Under a predicate that does not hold, a branch goes its likeliest way.
    fn branch(&mut self, test: Register, target: Block) {
        let (jumps, next) =
            (self.counts[self.position].usually_jumps(), self.builder.create_block());
        let (test, [likely, unlikely]) =
            (self.get_narrow(test), if jumps { [target, next] } else { [next, target] });
        if self.predicate.is_some() {
            let surprises = self.is_active_and(test, jumps);
            self.builder.ins().brif(surprises, unlikely, &[], likely, &[]);
        } else {
            self.builder.ins().brif(test, next, &[], target, &[]);
        }
        self.go_on_in(next);
    }

    fn check(&mut self, test: Register, check: CheckId, details: [Register; 2]) {
        let holds = self.get_narrow(test);
        self.unless(holds, |it| {
            for (detail, offset) in
                details.into_iter().zip(RESULTS).filter(|_| details != [test; 2])
            {
                let mut value = it.get(detail);
                if it.body.registers[detail.index()].ty == Type::Integer {
                    value = it.builder.ins().fcvt_from_sint(types::F64, value);
                }
                let at = it.reserved(offset);
                it.store(at, value);
            }
            it.stop(FAILED + i64::from(check.0));
        });
    }
}
