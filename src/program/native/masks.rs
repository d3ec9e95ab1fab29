//! Where to mask the numbers that become indices, so that one mask serves many loads and stores.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::program::{Body, Instruction, Operator, Program, Register, Roll};

/// A cell that may hold more than this is not masked when it is loaded.
const LARGEST_MASKED: u32 = 1 << 16;

pub(super) struct Masks {
    /// For each register that is an index, a mask that is wide enough for all its arrays.
    pub(super) of_indices: FxHashMap<Register, u32>,
    /// For each loaded number that indices are worked out from, a mask that leaves whatever its array holds unchanged.
    pub(super) of_loads: FxHashMap<Register, u32>,
}

impl Masks {
    pub(super) fn new(body: &Body, program: &Program) -> Self {
        let mut of_indices = FxHashMap::<Register, u32>::default();
        for (array, index) in body.code.iter().filter_map(Instruction::cell) {
            *of_indices.entry(index).or_default() |= array.room() - 1;
        }
        let mut sources: FxHashSet<Register> = of_indices.keys().copied().collect();
        let mut of_loads = FxHashMap::default();
        let is_source = |sources: &FxHashSet<Register>, it: Register| {
            sources.contains(&it) && !body.registers[it.index()].is_variable
        };
        for instruction in body.code.iter().rev() {
            use Operator::{Add, Copy, Max, Multiply, Subtract};
            match *instruction {
                Instruction::Compute(to, Copy | Add | Subtract | Multiply | Max, a, b)
                | Instruction::Select(to, _, a, b)
                    if is_source(&sources, to) =>
                {
                    sources.extend([a, b])
                }
                Instruction::Roll(to, ref roll) if is_source(&sources, to) => {
                    if let Roll::Below(count) = **roll {
                        sources.insert(count);
                    }
                }
                Instruction::Load(to, array, _) if is_source(&sources, to) => {
                    let bounds = program.array(array).bounds;
                    if bounds.is_integer && bounds.low >= 0.0 && bounds.high < LARGEST_MASKED.into()
                    {
                        of_loads.insert(to, (bounds.high as u32 + 1).next_power_of_two() - 1);
                    }
                }
                _ => {}
            }
        }
        Self { of_indices, of_loads }
    }
}
