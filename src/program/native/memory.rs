//! Loads and stores. Every address in machine code is made here.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value, types};

use super::ranges::{constant_of, range_of, split_offset};
use super::translator::Translator;
use super::{OUT_OF_BOUNDS, Safety};
use crate::program::{RESERVED_CELLS, Region, Register};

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

    pub(super) fn mask(&mut self, index: Value, mask: u32) -> Value {
        let mask = self.integer(mask.into());
        self.builder.ins().band(index, mask)
    }

    /// Whether the index is sure to name a cell of one of the program's arrays, counting from the start of this one.
    fn stays_in_memory(&self, array: Region, index: Value) -> bool {
        let [first, end] = [RESERVED_CELLS, self.linker.program.cells]
            .map(|cell| i64::from(cell) - i64::from(array.start));
        range_of(&self.builder.func.dfg, index)
            .is_some_and(|[low, high]| first <= low && high < end)
    }

    pub(super) fn address(&mut self, array: Region, index: Register) -> Address {
        let value = self.get(index);
        if self.linker.safety == Safety::Checked {
            let length = self.integer(array.length.into());
            let is_inside = self.builder.ins().icmp(IntCC::UnsignedLessThan, value, length);
            self.unless(is_inside, |it| it.stop(OUT_OF_BOUNDS));
        }
        let mut known = [value].into_iter().chain(self.masked.get(&index).copied());
        match known.find(|&it| self.stays_in_memory(array, it)) {
            Some(index) => self.cell_at(array, index),
            None => self.masked_address(array, value),
        }
    }

    /// The index must stay in memory.
    fn cell_at(&mut self, array: Region, index: Value) -> Address {
        let (mut base, graph) = (self.builder.use_var(self.memory), &self.builder.func.dfg);
        let place = constant_of(graph, index).unwrap_or(0);
        let mut cell = i64::from(array.start).wrapping_add(place);
        if constant_of(graph, index).is_none() {
            let ((term, offset), shift) = (split_offset(graph, index), self.integer(3));
            let bytes = self.builder.ins().ishl(term, shift);
            (base, cell) = (self.builder.ins().iadd(base, bytes), cell.wrapping_add(offset));
        }
        match i32::try_from(cell.wrapping_mul(8)) {
            Ok(offset) => Address { base, offset },
            Err(_) => {
                let offset = self.integer(cell.wrapping_mul(8));
                Address { base: self.builder.ins().iadd(base, offset), offset: 0 }
            }
        }
    }

    pub(super) fn masked_address(&mut self, array: Region, index: Value) -> Address {
        let index = self.mask(index, array.room() - 1);
        self.cell_at(array, index)
    }

    /// The cell at a place that is known beforehand.
    pub(super) fn load_cell(&mut self, ty: types::Type, array: Region, place: usize) -> Value {
        assert!(place < array.length as usize);
        let index = self.integer(place as i64);
        let at = self.cell_at(array, index);
        self.load(ty, at)
    }

    pub(super) fn load(&mut self, ty: types::Type, at: Address) -> Value {
        self.builder.ins().load(ty, MemFlagsData::trusted(), at.base, at.offset)
    }

    pub(super) fn store(&mut self, at: Address, value: Value) {
        self.builder.ins().store(MemFlagsData::trusted(), value, at.base, at.offset);
    }

    /// Leaves the function, and all that called it, with this status.
    pub(super) fn stop(&mut self, status: i64) {
        let (status, exit) = (self.integer(status), self.exit());
        self.builder.ins().jump(exit, &[status.into()]);
    }
}
