//! Loads and stores. Every address in machine code is made here.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value, types};

use super::translator::Translator;
use super::{GENERATOR, OUT_OF_BOUNDS, Safety};
use crate::program::{Region, Register};

/// A cell of memory, as Cranelift's loads and stores take it.
#[derive(Clone, Copy)]
pub(super) struct Address {
    base: Value,
    offset: i32,
}

impl Translator<'_> {
    /// One of the cells that belong to the back end.
    pub(super) fn reserved(&mut self, offset: i32) -> Address {
        Address { base: self.builder.use_var(self.memory), offset }
    }

    pub(super) fn address(&mut self, array: Region, index: Register) -> Address {
        let mask = array.room() - 1;
        if self.linker.safety == Safety::Checked {
            let (index, length) = (self.get(index), self.integer(array.length.into()));
            let is_inside = self.builder.ins().icmp(IntCC::UnsignedLessThan, index, length);
            self.unless(is_inside, |it| it.stop(OUT_OF_BOUNDS));
        }
        let (mut base, mut cell) = (self.builder.use_var(self.memory), i64::from(array.start));
        match self.constant(index) {
            Some(index) => cell += (index & u64::from(mask)) as i64,
            None => {
                let (index, shift) = (self.mask(index, mask), self.integer(3));
                let bytes = self.builder.ins().ishl(index, shift);
                base = self.builder.ins().iadd(base, bytes);
            }
        }
        match i32::try_from(8 * cell) {
            Ok(offset) => Address { base, offset },
            Err(_) => {
                let offset = self.integer(8 * cell);
                Address { base: self.builder.ins().iadd(base, offset), offset: 0 }
            }
        }
    }

    pub(super) fn load(&mut self, ty: types::Type, at: Address) -> Value {
        self.builder.ins().load(ty, MemFlagsData::trusted(), at.base, at.offset)
    }

    pub(super) fn store(&mut self, at: Address, value: Value) {
        self.builder.ins().store(MemFlagsData::trusted(), value, at.base, at.offset);
    }

    /// Puts the generator back in memory, where callers and callees look for it.
    pub(super) fn save_generator(&mut self) {
        if let Some(generator) = self.generator {
            let (at, state) = (self.reserved(GENERATOR), self.builder.use_var(generator));
            self.store(at, state);
        }
    }

    pub(super) fn load_generator(&mut self) {
        if let Some(generator) = self.generator {
            let at = self.reserved(GENERATOR);
            let state = self.load(types::I64, at);
            self.builder.def_var(generator, state);
        }
    }

    /// Leaves the function, and all that called it, with this status.
    pub(super) fn stop(&mut self, status: i64) {
        self.save_generator();
        let (status, exit) = (self.integer(status), self.exit());
        self.builder.ins().jump(exit, &[status.into()]);
    }
}
