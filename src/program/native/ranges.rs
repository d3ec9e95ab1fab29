//! What a value in machine code can be, whatever is in memory. An index that cannot leave memory needs no mask.
//!
//! It looks only at the machine's own instructions. It does not trust the bounds that the program was written with.

use cranelift_codegen::ir::{DataFlowGraph, InstructionData, Opcode, Value, types};

/// A value that takes more instructions than this to trace is taken to be anything.
const DEEPEST_SEARCH: u32 = 6;

fn definition(graph: &DataFlowGraph, value: Value) -> Option<&InstructionData> {
    Some(&graph.insts[graph.value_def(value).inst()?])
}

pub(super) fn constant_of(graph: &DataFlowGraph, value: Value) -> Option<i64> {
    match *definition(graph, value)? {
        InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => Some(imm.bits()),
        _ => None,
    }
}

/// The value as a term plus a constant.
pub(super) fn split_offset(graph: &DataFlowGraph, value: Value) -> (Value, i64) {
    match definition(graph, value) {
        Some(&InstructionData::Binary { opcode: Opcode::Iadd, args: [term, offset] }) => {
            constant_of(graph, offset).map_or((value, 0), |offset| (term, offset))
        }
        _ => (value, 0),
    }
}

/// The least and the most that an integer of 64 bits can be.
pub(super) fn range_of(graph: &DataFlowGraph, value: Value) -> Option<[i64; 2]> {
    search(graph, value, DEEPEST_SEARCH)
}

fn search(graph: &DataFlowGraph, value: Value, depth: u32) -> Option<[i64; 2]> {
    if graph.value_type(value) != types::I64 {
        return None;
    }
    if let Some(constant) = constant_of(graph, value) {
        return Some([constant; 2]);
    }
    let depth = depth.checked_sub(1)?;
    let range = |operand: Value| search(graph, operand, depth);
    let natural = |operand: Value| range(operand).filter(|&[low, _]| low >= 0);
    match *definition(graph, value)? {
        InstructionData::Unary { opcode: Opcode::Uextend, arg } => {
            let is_test =
                matches!(definition(graph, arg), Some(InstructionData::IntCompare { .. }));
            (graph.value_type(arg) == types::I8)
                .then_some([0, if is_test { 1 } else { u8::MAX.into() }])
        }
        InstructionData::Ternary { opcode: Opcode::Select, args: [_, a, b] } => {
            let (a, b) = (range(a)?, range(b)?);
            Some([a[0].min(b[0]), a[1].max(b[1])])
        }
        InstructionData::Binary { opcode: Opcode::Band | Opcode::Umulhi, args: [_, limit] } => {
            Some([0, natural(limit)?[1]])
        }
        InstructionData::Binary { opcode, args: [a, b] } => {
            let apply: fn(i64, i64) -> Option<i64> = match opcode {
                Opcode::Iadd => i64::checked_add,
                Opcode::Isub => i64::checked_sub,
                Opcode::Imul => i64::checked_mul,
                Opcode::Ishl => |a, b| a.checked_mul(2i64.checked_pow(b.try_into().ok()?)?),
                Opcode::Smin => |a, b| Some(a.min(b)),
                Opcode::Smax => |a, b| Some(a.max(b)),
                _ => return None,
            };
            // Each of these is least and most at the ends of its operands.
            let (a, b) = (range(a)?, range(b)?);
            let ends =
                [apply(a[0], b[0])?, apply(a[0], b[1])?, apply(a[1], b[0])?, apply(a[1], b[1])?];
            Some([ends.into_iter().min()?, ends.into_iter().max()?])
        }
        _ => None,
    }
}
