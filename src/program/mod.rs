//! A small language of numbers, arrays, branches and rolls, with two back ends. It knows no game.
//!
//! A [`Builder`] writes a [`Program`]. The [`Interpreter`] runs it with any source of rolls, and [`Native`] compiles
//! it to machine code for seeded rolls. Both draw the same rolls in the same order and leave the same memory, so
//! which of them runs is only a matter of speed.

mod builder;
mod compiling;
mod interpreter;
#[cfg_attr(not(feature = "native"), path = "no_native.rs")]
mod native;
mod operator;
#[cfg(feature = "native")]
mod optimize;
mod print;
mod profile;
mod simplify;

use std::sync::Arc;

pub(crate) use builder::{Array, Bounds, Builder, IntoValue, Label, Merge, Value, Variable};
pub(crate) use compiling::{Safety, Unavailable};
pub(crate) use interpreter::{Exit, Host, Interpreter};
pub(crate) use native::Native;
use operator::Operator;
use profile::BranchCounts;
pub(crate) use profile::Profile;

use crate::chance::{DicePool, Keep, Reroll};
use crate::ids::ids;

ids! {
    FunctionId,
    /// One of a function's own registers.
    Register,
    /// A check that can fail. What it means is up to whoever wrote the program.
    CheckId,
    /// A sort of message to the [`Host`].
    MessageId,
}

/// The first cells of memory belong to the back end. No array covers them.
const RESERVED_CELLS: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    /// An `i64`. A condition is the integer 0 or 1.
    Integer,
    Float,
}

impl Type {
    pub(crate) fn encode(self, number: f64) -> u64 {
        match self {
            Self::Integer => number as i64 as u64,
            Self::Float => number.to_bits(),
        }
    }

    #[inline(always)]
    pub(crate) fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Integer => bits as i64 as f64,
            Self::Float => f64::from_bits(bits),
        }
    }
}

/// Where an array lies in memory, counted in cells of 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Region {
    start: u32,
    length: u32,
}

impl Region {
    /// How many cells a masked index can reach. They are a power of two, so some may be those of later arrays.
    fn room(self) -> u32 {
        self.length.next_power_of_two()
    }

    fn cells(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.length as usize
    }
}

/// An index into a function's code. While the function is being written, it numbers a [`Label`].
type Position = u32;

/// Where there is a result, its register comes first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
enum Instruction {
    Nothing,
    /// An operator with one operand names it twice.
    Compute(Register, Operator, Register, Register),
    Select(Register, Register, Register, Register),
    Load(Register, Region, Register),
    /// The index, and then the value.
    Store(Region, Register, Register),
    /// Adds an integer to a cell: the index, and then the amount.
    Increase(Region, Register, Register),
    /// Moves cells within an array: where to, where from, and how many.
    Move(Region, [Register; 3]),
    Jump(Position),
    JumpUnless(Register, Position),
    Switch(Register, Box<[Position]>),
    Call(Register, Box<Call>),
    Return(Register),
    /// Leaves every function that is under way.
    Halt,
    /// Stops the program unless the first register holds. The other two are for the message.
    Check(Register, CheckId, [Register; 2]),
    Roll(Register, Box<Roll>),
    Sort(Box<Sort>),
    /// Fills the start of an array with [`crate::chance::Chance::subset`]: out of how many, and how many.
    Subset(Region, [Register; 2]),
    Send(MessageId, Box<[Register]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Call {
    function: FunctionId,
    arguments: Box<[Register]>,
    /// The same as the function's [`Body::may_stop`].
    may_stop: bool,
}

/// Each is the method of [`crate::chance::Chance`] with its name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Roll {
    Below(Register),
    Happens(Register),
    Pool(DicePool),
    /// A pool whose count and sides are worked out.
    Dice([Register; 2], Reroll),
    Successes([Register; 2]),
    Weighted(Box<[Register]>),
    ByTotals(Box<[Register]>),
}

impl Roll {
    /// Native code leaves the others to Rust.
    fn is_inline(&self) -> bool {
        const MOST_DICE: u32 = 16;
        match *self {
            Self::Pool(DicePool { count, keep, reroll: Reroll::Never, .. }) => {
                matches!(keep, Keep::All | Keep::Highest(1) | Keep::Lowest(1))
                    && (1..=MOST_DICE).contains(&count)
            }
            Self::Pool(_) | Self::Dice(..) | Self::Successes(_) => false,
            Self::Below(_) | Self::Happens(_) | Self::Weighted(_) | Self::ByTotals(_) => true,
        }
    }
}

/// Orders the first `count` items by their keys, highest first. The keys stay where they are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Sort {
    keys: Region,
    key_type: Type,
    items: Region,
    count: Register,
    shuffles_ties: bool,
}

impl Instruction {
    fn result(&mut self) -> Option<&mut Register> {
        use Instruction::*;
        match self {
            Compute(to, ..) | Select(to, ..) | Load(to, ..) | Call(to, _) | Roll(to, _) => Some(to),
            _ => None,
        }
    }

    fn each_operand(&mut self, visit: impl FnMut(&mut Register)) {
        match self {
            Self::Nothing | Self::Jump(_) | Self::Halt => {}
            Self::Compute(_, _, a, b)
            | Self::Store(_, a, b)
            | Self::Increase(_, a, b)
            | Self::Subset(_, [a, b]) => [a, b].into_iter().for_each(visit),
            Self::Select(_, a, b, c) | Self::Move(_, [a, b, c]) | Self::Check(a, _, [b, c]) => {
                [a, b, c].into_iter().for_each(visit)
            }
            Self::Load(_, _, a) | Self::JumpUnless(a, _) | Self::Switch(a, _) | Self::Return(a) => {
                [a].into_iter().for_each(visit)
            }
            Self::Call(_, call) => call.arguments.iter_mut().for_each(visit),
            Self::Sort(sort) => [&mut sort.count].into_iter().for_each(visit),
            Self::Send(_, arguments) => arguments.iter_mut().for_each(visit),
            Self::Roll(_, roll) => match &mut **roll {
                Roll::Pool(_) => {}
                Roll::Below(a) | Roll::Happens(a) => [a].into_iter().for_each(visit),
                Roll::Dice(pair, _) | Roll::Successes(pair) => pair.iter_mut().for_each(visit),
                Roll::Weighted(weights) | Roll::ByTotals(weights) => {
                    weights.iter_mut().for_each(visit)
                }
            },
        }
    }

    fn targets(&self) -> &[Position] {
        match self {
            Self::Jump(target) | Self::JumpUnless(_, target) => std::slice::from_ref(target),
            Self::Switch(_, targets) => targets,
            _ => &[],
        }
    }

    fn targets_mut(&mut self) -> &mut [Position] {
        match self {
            Self::Jump(target) | Self::JumpUnless(_, target) => std::slice::from_mut(target),
            Self::Switch(_, targets) => targets,
            _ => &mut [],
        }
    }

    /// True if it does nothing but give its result.
    fn is_pure(&self) -> bool {
        matches!(self, Self::Nothing | Self::Compute(..) | Self::Select(..) | Self::Load(..))
    }

    /// The array and the index of the one cell that it loads or changes.
    fn cell(&self) -> Option<(Region, Register)> {
        use Instruction::*;
        match *self {
            Load(_, array, index) | Store(array, index, _) | Increase(array, index, _) => {
                Some((array, index))
            }
            _ => None,
        }
    }

    fn may_stop(&self) -> bool {
        match self {
            Self::Call(_, call) => call.may_stop,
            _ => matches!(self, Self::Halt | Self::Check(..)),
        }
    }

    fn falls_through(&self) -> bool {
        !matches!(self, Self::Jump(_) | Self::Switch(..) | Self::Return(_) | Self::Halt)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Declaration {
    ty: Type,
    /// The bits that the register always holds.
    constant: Option<u64>,
    /// More than one instruction writes it.
    is_variable: bool,
}

/// All that a function does. Equal bodies compile to equal machine code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Body {
    /// They are the first registers.
    parameters: usize,
    result: Type,
    registers: Vec<Declaration>,
    code: Vec<Instruction>,
    /// False only if neither it nor anything that it calls can halt or fail a check.
    may_stop: bool,
}

#[derive(Clone, Debug)]
struct Function {
    name: String,
    body: Arc<Body>,
}

#[derive(Debug)]
struct DeclaredArray {
    region: Region,
    name: String,
    #[cfg_attr(not(feature = "native"), expect(dead_code, reason = "only the compiler asks"))]
    bounds: Bounds,
}

#[derive(Debug)]
pub(crate) struct Program {
    functions: Vec<Function>,
    arrays: Vec<DeclaredArray>,
    /// The arrays that never change, with their cells.
    tables: Vec<(Region, Vec<u64>)>,
    /// No array, and no masked index into one, goes past this.
    cells: u32,
}

impl Program {
    /// Memory for one run at a time, with the tables filled in and 0 elsewhere.
    pub(crate) fn memory(&self) -> Vec<u64> {
        let mut memory = vec![0; self.cells as usize];
        for (region, cells) in &self.tables {
            memory[region.cells()].copy_from_slice(cells);
        }
        memory
    }

    fn array(&self, region: Region) -> &DeclaredArray {
        &self.arrays[self.arrays.partition_point(|other| other.region.start < region.start)]
    }

    pub(crate) fn instruction_count(&self) -> usize {
        self.functions.iter().map(|function| function.body.code.len()).sum()
    }
}
