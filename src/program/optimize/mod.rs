//! Rewrites a program before it is compiled, with a profile to say what is worth it.
//!
//! The interpreter runs the program as it was written, so every test that holds native code against it tests these
//! passes too.

mod facts;
mod inline;
mod propagate;

use super::{Body, BranchCounts, FunctionId, Instruction, Profile, Program, simplify};

/// A longer function is left as it is, since the passes take more than linear time.
const LONGEST_FUNCTION: usize = 6_000;

/// A function, and how often each of its instructions ran.
pub(super) struct Profiled {
    pub(super) body: Body,
    pub(super) counts: Vec<BranchCounts>,
}

impl Profiled {
    fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.body.code.iter().filter_map(|instruction| match instruction {
            Instruction::Call(_, call) => Some(call.function),
            _ => None,
        })
    }

    fn push(&mut self, instruction: Instruction, counts: BranchCounts) {
        self.body.code.push(instruction);
        self.counts.push(counts);
    }

    /// The same function without its code, and that code.
    fn take_code(&mut self) -> (Vec<Instruction>, Vec<BranchCounts>) {
        (std::mem::take(&mut self.body.code), std::mem::take(&mut self.counts))
    }
}

/// The functions by their numbers. Those that the entries no longer call are absent.
pub(super) fn optimize(
    program: &Program,
    entries: &[FunctionId],
    profile: &Profile,
) -> Vec<Option<Profiled>> {
    let functions = program.functions.iter().zip(&profile.counts);
    let functions = functions
        .map(|(it, counts)| Profiled { body: Body::clone(&it.body), counts: counts.clone() });
    let mut functions: Vec<Profiled> = functions.collect();
    let order = callees_first(&functions, entries);
    let mut inliner = inline::Inliner::new(&functions, &order, entries);
    for function in order {
        inliner.inline_calls(function, &mut functions);
        let function = &mut functions[function.index()];
        if function.body.code.len() <= LONGEST_FUNCTION {
            propagate::propagate(function, program);
            simplify::remove_dead_code(&mut function.body, &mut function.counts);
        }
    }
    let called = callees_first(&functions, entries);
    let mut functions: Vec<_> = functions.into_iter().map(Some).collect();
    let mut kept: Vec<_> = functions.iter().map(|_| None).collect();
    called.into_iter().for_each(|it| kept[it.index()] = functions[it.index()].take());
    kept
}

/// All that the entries can call. Each comes after those that it calls, unless they lead back to it.
fn callees_first(functions: &[Profiled], entries: &[FunctionId]) -> Vec<FunctionId> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; functions.len()]);
    let mut waiting: Vec<_> = entries.iter().map(|&entry| (entry, false)).collect();
    while let Some((function, is_finished)) = waiting.pop() {
        if is_finished {
            order.push(function);
        } else if !std::mem::replace(&mut is_seen[function.index()], true) {
            waiting.push((function, true));
            waiting.extend(functions[function.index()].callees().map(|callee| (callee, false)));
        }
    }
    order
}
