//! What is known at one point of a function, on every path that leads there.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::program::{Operator, Region, Register};

/// Something whose value may be known. No register in it is a variable, unless it is said to be.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ValueKey {
    Computed(Operator, Register, Register),
    Selected(Register, Register, Register),
    Cell(Region, Register),
    Variable(Register),
    /// Whether the register is not 0.
    Truth(Register),
}

/// The numbers of the facts that hold.
pub(super) type Known = FixedBitSet;

/// Each fact says that an expression has the value of a register.
#[derive(Default)]
pub(super) struct Facts {
    /// For each expression, the number and the register of each fact about it.
    about: FxHashMap<ValueKey, SmallVec<[(usize, Register); 2]>>,
    /// For each array, the number and the index of each fact about its cells.
    cells: FxHashMap<Region, Vec<(usize, Register)>>,
    count: usize,
    pub(super) known: Known,
}

impl Facts {
    pub(super) fn value_of(&self, expression: ValueKey) -> Option<Register> {
        let mut facts = self.about.get(&expression)?.iter().rev();
        facts.find(|&&(number, _)| self.known.contains(number)).map(|&(_, value)| value)
    }

    pub(super) fn learn(&mut self, expression: ValueKey, value: Register) {
        let facts = self.about.entry(expression).or_default();
        let number = facts.iter().find(|fact| fact.1 == value).map_or(self.count, |fact| fact.0);
        if number == self.count {
            facts.push((number, value));
            if let ValueKey::Cell(array, index) = expression {
                self.cells.entry(array).or_default().push((number, index));
            }
            self.count += 1;
        }
        self.known.grow_and_insert(number);
    }

    pub(super) fn forget_variable(&mut self, variable: Register) {
        let facts = self.about.get(&ValueKey::Variable(variable)).into_iter().flatten();
        facts.for_each(|&(number, _)| forget(&mut self.known, number));
    }

    /// Forgets the cells of an array at each index that `may_change`.
    pub(super) fn forget_cells(&mut self, array: Region, may_change: impl Fn(Register) -> bool) {
        let facts = self.cells.get(&array).into_iter().flatten();
        facts.filter(|fact| may_change(fact.1)).for_each(|fact| forget(&mut self.known, fact.0));
    }

    pub(super) fn forget_memory(&mut self) {
        self.cells.values().flatten().for_each(|&(number, _)| forget(&mut self.known, number));
    }
}

fn forget(known: &mut Known, number: usize) {
    if number < known.len() {
        known.remove(number);
    }
}
