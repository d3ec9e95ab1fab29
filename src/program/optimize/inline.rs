//! Writes functions out where they are often called.

use super::{LONGEST_FUNCTION, Profiled};
use crate::program::{BranchCounts, Call, FunctionId, Instruction, Operator, Position, Register};

/// A call that is made once in each run of the program is worth this many more instructions to compile.
const WORTH_OF_A_CALL: f64 = 12.0;

pub(super) struct Inliner {
    /// For each function, how many places call it.
    callers: Vec<usize>,
    /// Only these have had their own calls inlined, which also keeps a function out of itself.
    is_ready: Vec<bool>,
    /// How often the program was run for the profile.
    runs: f64,
}

impl Inliner {
    pub(super) fn new(functions: &[Profiled], used: &[FunctionId], entries: &[FunctionId]) -> Self {
        let mut callers = vec![0; functions.len()];
        let calls = used.iter().flat_map(|function| functions[function.index()].callees());
        calls.chain(entries.iter().copied()).for_each(|callee| callers[callee.index()] += 1);
        let runs = entries.iter().map(|entry| functions[entry.index()].counts[0].total());
        let runs = runs.max().unwrap_or(0).max(1) as f64;
        Self { callers, is_ready: vec![false; functions.len()], runs }
    }

    fn is_worth_it(&self, call: &Call, times: u64, size: usize) -> bool {
        let is_only_call = self.callers[call.function.index()] == 1;
        let is_frequent = times as f64 / self.runs * WORTH_OF_A_CALL >= size as f64;
        self.is_ready[call.function.index()] && times > 0 && (is_only_call || is_frequent)
    }

    pub(super) fn inline_calls(&mut self, function: FunctionId, functions: &mut [Profiled]) {
        let (code, counts) = functions[function.index()].take_code();
        let body = functions[function.index()].body.clone();
        let (mut caller, mut length) = (Profiled { body, counts: Vec::new() }, code.len());
        // Where each instruction has gone, and those of the new code whose targets are still the old positions.
        let (mut positions, mut own) = (Vec::new(), Vec::new());
        for (instruction, counts) in code.into_iter().zip(counts) {
            positions.push(caller.body.code.len() as Position);
            if let Instruction::Call(to, call) = &instruction
                && let callee = &functions[call.function.index()]
                && self.is_worth_it(call, counts.total(), callee.body.code.len())
                && length + callee.body.code.len() <= LONGEST_FUNCTION
            {
                length += callee.body.code.len();
                write_out(&mut caller, callee, (*to, &call.arguments), counts);
            } else {
                own.push(caller.body.code.len());
                caller.push(instruction, counts);
            }
        }
        for position in own {
            let targets = caller.body.code[position].targets_mut();
            targets.iter_mut().for_each(|target| *target = positions[*target as usize]);
        }
        (functions[function.index()], self.is_ready[function.index()]) = (caller, true);
    }
}

fn write_out(
    caller: &mut Profiled,
    callee: &Profiled,
    (result, arguments): (Register, &[Register]),
    calls: BranchCounts,
) {
    let (declared, code) = (&mut caller.body.registers, &callee.body.code);
    let own = (declared.len()..).map(Register::new);
    let registers: Vec<Register> =
        arguments.iter().copied().chain(own).take(callee.body.registers.len()).collect();
    declared.extend(&callee.body.registers[arguments.len()..]);
    let is_return = |instruction: &Instruction| matches!(instruction, Instruction::Return(_));
    declared[result.index()].is_variable |= code.iter().filter(|it| is_return(it)).count() != 1;

    // A return becomes a copy and a jump.
    let mut end = caller.body.code.len() as Position;
    let mut place = |instruction: &Instruction| -> Position {
        let position = end;
        end += 1 + Position::from(is_return(instruction));
        position
    };
    let positions: Vec<Position> = code.iter().map(&mut place).collect();
    let share = calls.total() as f64 / callee.counts[0].total().max(1) as f64;
    for (instruction, counts) in code.iter().zip(&callee.counts) {
        let (mut instruction, counts) = (instruction.clone(), counts.scaled(share));
        instruction.each_operand(|it| *it = registers[it.index()]);
        instruction.result().into_iter().for_each(|it| *it = registers[it.index()]);
        instruction.targets_mut().iter_mut().for_each(|it| *it = positions[*it as usize]);
        if let Instruction::Return(value) = instruction {
            caller.push(Instruction::Compute(result, Operator::Copy, value, value), counts);
            instruction = Instruction::Jump(end);
        }
        caller.push(instruction, counts);
    }
}
