//! Calls from machine code, to the program's other functions and to Rust.

use cranelift_codegen::ir::{
    AbiParam, Inst, InstBuilder, StackSlot, StackSlotData, StackSlotKind, Value, types,
};
use cranelift_module::Module;

use super::runtime::{Outlined, call_back};
use super::translator::Translator;
use crate::program::{Call, Instruction, Register};

impl Translator<'_> {
    fn stack_slot(&mut self, cells: usize) -> StackSlot {
        let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, 8 * cells.max(1) as u32, 3);
        self.builder.create_sized_stack_slot(slot)
    }

    /// The address of memory does not stay in a register over a call. If it did, the register allocator would move
    /// it about on the paths that make no call, too.
    fn around_call(&mut self, call: impl FnOnce(&mut Self) -> Inst) -> Inst {
        let slot = self.saved_memory.unwrap_or_else(|| self.stack_slot(1));
        self.saved_memory = Some(slot);
        let memory = self.builder.use_var(self.memory);
        self.builder.ins().stack_store(types::I64, memory, slot, 0);
        let call = call(self);
        let memory = self.builder.ins().stack_load(types::I64, types::I64, slot, 0);
        self.builder.def_var(self.memory, memory);
        self.generator = None;
        call
    }

    pub(super) fn call(&mut self, call: &Call) -> Value {
        let id = self.linker.ids[call.function.index()].expect("whatever is called is compiled");
        let declare = || self.linker.module.declare_func_in_func(id, self.builder.func);
        let callee = *self.callees.entry(call.function).or_insert_with(declare);
        let mut arguments = vec![self.builder.use_var(self.memory)];
        arguments.extend(call.arguments.iter().map(|&argument| self.get(argument)));
        let call = self.around_call(|it| it.builder.ins().call(callee, &arguments));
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
        let call =
            self.around_call(|it| it.builder.ins().call_indirect(signature, address, arguments));
        self.builder.inst_results(call)[0]
    }

    /// Has the interpreter carry out one instruction.
    pub(super) fn outline(&mut self, instruction: &Instruction) -> Value {
        let (mut instruction, mut registers) = (instruction.clone(), Vec::new());
        instruction.each_operand(|it| {
            registers.push(std::mem::replace(it, Register::new(registers.len())))
        });
        let slot = self.stack_slot(registers.len());
        for (offset, &register) in (0..).step_by(8).zip(&registers) {
            let value = self.get(register);
            self.builder.ins().stack_store(types::I64, value, slot, offset);
        }
        let operands = registers.iter().map(|it| self.body.registers[it.index()]).collect();
        let outlined = self.linker.outlined.push_mut(Box::new(Outlined { instruction, operands }));
        let address = (&raw const **outlined).expose_provenance() as i64;
        let arguments = [
            self.builder.use_var(self.memory),
            self.integer(address),
            self.builder.ins().stack_addr(types::I64, slot, 0),
        ];
        self.call_rust(call_back as *const (), &arguments, types::I64)
    }
}
