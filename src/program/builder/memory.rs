//! Arrays, and loading from and storing to them.

use rustc_hash::FxHashMap;

use super::{Bounds, Builder, IntoValue, Value};
use crate::program::{DeclaredArray, Function, Instruction, Program, RESERVED_CELLS, Region, Type};

/// Cells that all hold numbers within the same bounds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Array {
    pub(super) region: Region,
    pub(crate) bounds: Bounds,
    /// Which of the tables it is, if it never changes.
    table: Option<u32>,
}

impl Array {
    pub(crate) fn len(self) -> usize {
        self.region.length as usize
    }

    /// Where its cells are in memory.
    #[inline(always)]
    pub(crate) fn cells(self) -> std::ops::Range<usize> {
        self.region.cells()
    }

    #[inline(always)]
    pub(crate) fn read(self, memory: &[u64], index: usize) -> f64 {
        self.bounds
            .constant()
            .unwrap_or_else(|| self.bounds.ty().decode(memory[self.cells()][index]))
    }

    pub(crate) fn write(self, memory: &mut [u64], index: usize, number: f64) {
        if self.is_used() {
            memory[self.cells()][index] = self.bounds.ty().encode(number);
        }
    }

    /// True unless it is a table or is not used.
    pub(crate) fn is_variable(self) -> bool {
        self.is_used() && self.table.is_none()
    }

    /// False if its bounds leave only one number. It then takes no room, and storing to it does nothing.
    #[inline]
    pub(crate) fn is_used(self) -> bool {
        self.bounds.constant().is_none()
    }
}

#[derive(Default)]
pub(super) struct Allocator {
    arrays: Vec<DeclaredArray>,
    tables: Vec<(Region, Vec<u64>)>,
    by_contents: FxHashMap<(Vec<u64>, Type), Array>,
    /// The bounds of a stretch of a table, by the table and the stretch's ends.
    stretches: FxHashMap<(u32, usize, usize), Bounds>,
}

impl Allocator {
    fn end(&self) -> u32 {
        self.arrays.last().map_or(RESERVED_CELLS, |last| last.region.start + last.region.length)
    }

    pub(super) fn into_program(self, functions: Vec<Function>) -> Program {
        let cells = self
            .arrays
            .iter()
            .map(|it| it.region.start + it.region.room())
            .fold(self.end(), u32::max);
        Program { cells, functions, arrays: self.arrays, tables: self.tables }
    }
}

impl Builder {
    pub(crate) fn array(&self, name: impl Into<String>, length: usize, bounds: Bounds) -> Array {
        let mut memory = self.memory.borrow_mut();
        let start = memory.end();
        if bounds.constant().is_some() {
            return Array { region: Region { start, length: 0 }, bounds, table: None };
        }
        let end = u32::try_from(start as usize + length.next_power_of_two());
        end.expect("the limits of a scenario keep its memory within 32 bits");
        let region = Region { start, length: length.max(1) as u32 };
        memory.arrays.push(DeclaredArray { region, name: name.into(), bounds });
        Array { region, bounds, table: None }
    }

    /// An array that never changes. Loading from it is free wherever the index leaves no doubt.
    pub(crate) fn table(&self, name: &str, numbers: &[f64]) -> Array {
        let bounds = Bounds::of(numbers.iter().copied());
        if bounds.constant().is_some() {
            return self.array(name, 0, bounds);
        }
        let cells: Vec<u64> = numbers.iter().map(|&it| bounds.ty().encode(it)).collect();
        let key = (cells, bounds.ty());
        if let Some(&known) = self.memory.borrow().by_contents.get(&key) {
            return known;
        }
        let mut array = self.array(name, numbers.len(), bounds);
        let mut memory = self.memory.borrow_mut();
        array.table = Some(memory.tables.len() as u32);
        memory.tables.push((array.region, key.0.clone()));
        memory.by_contents.insert(key, array);
        array
    }

    /// What the array can hold at this index.
    pub(crate) fn bounds_at(&self, array: Array, index: Value<'_>) -> Bounds {
        let Some(table) = array.table else { return array.bounds };
        let ends = [index.bounds.low, index.bounds.high];
        let [first, last] = ends.map(|end| (end as usize).min(array.len() - 1));
        let Allocator { tables, stretches, .. } = &mut *self.memory.borrow_mut();
        let stretch = *stretches.entry((table, first, last)).or_insert_with(|| {
            let cells = &tables[table as usize].1[first..=last];
            Bounds::of(cells.iter().map(|&bits| array.bounds.ty().decode(bits)))
        });
        Bounds { is_integer: array.bounds.is_integer, ..stretch }
    }

    pub(crate) fn load<'b>(&'b self, array: Array, index: impl IntoValue<'b>) -> Value<'b> {
        let index = self.value(index);
        self.define(self.bounds_at(array, index), |to| {
            Instruction::Load(to, array.region, index.as_type(Type::Integer))
        })
    }

    /// The value must be within the array's bounds.
    pub(crate) fn store<'b>(
        &'b self,
        array: Array,
        index: impl IntoValue<'b>,
        value: impl IntoValue<'b>,
    ) {
        if !array.is_used() {
            return;
        }
        let index = self.value(index).as_type(Type::Integer);
        self.push(Instruction::Store(
            array.region,
            index,
            self.value(value).as_type(array.bounds.ty()),
        ));
    }

    /// Adds to a cell.
    pub(crate) fn increase<'b>(
        &'b self,
        array: Array,
        index: impl IntoValue<'b>,
        amount: impl IntoValue<'b>,
    ) {
        let (index, amount) = (self.value(index), self.value(amount));
        if amount.is_never() || !array.is_used() {
            return;
        }
        if array.bounds.is_integer && amount.bounds.is_integer {
            let [index, amount] = [index, amount].map(|it| it.as_type(Type::Integer));
            self.push(Instruction::Increase(array.region, index, amount));
        } else {
            self.store(array, index, self.load(array, index) + amount);
        }
    }

    /// The only cell of an array.
    pub(crate) fn get(&self, cell: Array) -> Value<'_> {
        self.load(cell, 0)
    }

    pub(crate) fn set<'b>(&'b self, cell: Array, value: impl IntoValue<'b>) {
        self.store(cell, 0, value);
    }

    /// Moves a stretch of an array, which may overlap where it goes.
    pub(crate) fn move_cells<'b>(
        &'b self,
        array: Array,
        to: Value<'b>,
        from: Value<'b>,
        count: Value<'b>,
    ) {
        if array.is_used() {
            let span = [to, from, count].map(|it| it.as_type(Type::Integer));
            self.push(Instruction::Move(array.region, span));
        }
    }
}
