//! Removes the branches that the dice decide, where doing the work anyway is quicker than guessing wrong.
//!
//! The likeliest path on each side of such a branch always runs, up to where the two meet. A predicate says whether it
//! takes effect: if not, its stores, rolls and checks do nothing, and it leaves by no other branch.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::program::{Body, BranchCounts, Instruction, Position, Register};

/// What a wrong guess costs, in instructions that could have run meanwhile.
const COST_OF_A_WRONG_GUESS: f64 = 70.0;

/// No longer path is looked at, and no branch whose sides lie further apart.
const LONGEST_PATH: usize = 100;
const WIDEST_BRANCH: usize = 400;

/// A variable is taken to be needed if this many instructions have not shown that it is not.
const LONGEST_SEARCH: usize = 500;

/// One side of a branch that has been removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct PredicatedArm {
    pub(super) branch: Position,
    /// It is the side that runs when the branch's test holds.
    pub(super) holds: bool,
}

/// A function's code, ready to be translated with some branches left out.
pub(super) struct PredicationPlan {
    /// A side that is followed by another jumps to that one's start, and not to where they meet.
    pub(super) code: Vec<Instruction>,
    /// For each instruction, the innermost side that it is on.
    pub(super) sides: Vec<Option<PredicatedArm>>,
    /// For each branch that has been removed, where its sides meet.
    pub(super) meetings: Vec<Option<Position>>,
    /// For each instruction, those that jump to it.
    sources: Vec<SmallVec<[Position; 2]>>,
    /// For each variable, the positions outside which its value is never needed.
    lifetimes: FxHashMap<Register, Range<usize>>,
}

/// About how many machine instructions it takes under a predicate, unless it cannot run under one.
fn cost(instruction: &Instruction) -> Option<f64> {
    match instruction {
        Instruction::Nothing | Instruction::Jump(_) => Some(0.0),
        Instruction::Compute(_, operator, ..) if !operator.is_slow() => Some(1.0),
        Instruction::Select(..)
        | Instruction::Load(..)
        | Instruction::JumpUnless(..)
        | Instruction::Check(..) => Some(1.5),
        Instruction::Store(..) | Instruction::Increase(..) => Some(3.0),
        Instruction::Roll(_, roll) if roll.is_inline() => Some(10.0),
        _ => None,
    }
}

/// Each runs from the variable's first mention, which sets it, to its last, or to the end of a loop that starts between.
fn lifetimes(
    body: &Body,
    sources: &[SmallVec<[Position; 2]>],
) -> FxHashMap<Register, Range<usize>> {
    let mut lifetimes = FxHashMap::<Register, Range<usize>>::default();
    for (position, mut instruction) in body.code.iter().cloned().enumerate() {
        let mut mention = |register: &mut Register| {
            if body.registers[register.index()].is_variable {
                lifetimes.entry(*register).or_insert(position..position).end = position + 1;
            }
        };
        instruction.each_operand(&mut mention);
        instruction.result().map(mention);
    }
    for lifetime in lifetimes.values_mut() {
        let mut position = lifetime.start + 1;
        while position < lifetime.end {
            let last_source = sources[position].iter().max().map_or(0, |&it| it as usize);
            (lifetime.end, position) = (lifetime.end.max(last_source + 1), position + 1);
        }
    }
    lifetimes
}

impl PredicationPlan {
    pub(super) fn new(body: &Body, counts: &[BranchCounts]) -> Self {
        let length = body.code.len();
        let mut sources = vec![SmallVec::new(); length];
        for (position, instruction) in (0..).zip(&body.code) {
            instruction
                .targets()
                .iter()
                .for_each(|&target| sources[target as usize].push(position));
        }
        let mut plan = Self {
            code: body.code.clone(),
            sides: vec![None; length],
            meetings: vec![None; length],
            lifetimes: lifetimes(body, &sources),
            sources,
        };
        (0..length).for_each(|position| _ = plan.try_to_remove(position, counts));
        plan
    }

    /// The likeliest path onwards from a position. Its last instruction need not be one that can take a predicate.
    fn likeliest_path(&self, start: usize, counts: &[BranchCounts]) -> Vec<usize> {
        let next = |&position: &usize| -> Option<usize> {
            cost(&self.code[position])?;
            let next = match self.code[position] {
                Instruction::Jump(target) => target as usize,
                Instruction::JumpUnless(_, target) if counts[position].usually_jumps() => {
                    target as usize
                }
                _ => position + 1,
            };
            (next > position).then_some(next)
        };
        std::iter::successors(Some(start), next).take(LONGEST_PATH).collect()
    }

    /// The positions in one side of a branch that can be reached without going through that branch.
    fn shared_code(&self, branch: usize, side: Range<usize>) -> FxHashSet<usize> {
        let is_entry = |&position: &usize| {
            let is_own = |source: usize| {
                side.contains(&source) || (source, position) == (branch, side.start)
            };
            !self.sources[position].iter().all(|&source| is_own(source as usize))
        };
        let (mut waiting, mut shared): (Vec<usize>, _) =
            (side.clone().filter(is_entry).collect(), FxHashSet::default());
        while let Some(position) = waiting.pop() {
            if side.contains(&position) && shared.insert(position) {
                waiting.extend(self.code[position].targets().iter().map(|&target| target as usize));
                waiting.extend(self.code[position].falls_through().then_some(position + 1));
            }
        }
        shared
    }

    fn try_to_remove(&mut self, branch: usize, counts: &[BranchCounts]) -> Option<()> {
        let (&Instruction::JumpUnless(_, second), BranchCounts { stays: 1.., jumps: 1.. }) =
            (&self.code[branch], counts[branch])
        else {
            return None;
        };
        let second = Some(second as usize).filter(|&second| second > branch)?;
        let mut paths = [branch + 1, second].map(|start| self.likeliest_path(start, counts));
        let meeting = *paths[0].iter().find(|position| paths[1].contains(position))?;
        paths.iter_mut().for_each(|path| path.retain(|&position| position < meeting));

        if meeting - branch > WIDEST_BRANCH
            || (second != meeting && self.code[second - 1].falls_through())
        {
            return None;
        }
        // Other code may lie between, so long as it never joins a path, where it would find no predicate.
        let sides = [branch + 1..second, second..meeting];
        let shared = sides.clone().map(|side| self.shared_code(branch, side));
        let is_well_formed = (0..2).all(|side| {
            paths[side]
                .iter()
                .all(|position| sides[side].contains(position) && !shared[side].contains(position))
        });
        let runs = [counts[branch].stays, counts[branch].jumps].map(|it| it as f64);
        let work = |path: &Vec<usize>| {
            path.iter().filter_map(|&position| cost(&self.code[position])).sum::<f64>()
        };
        let wasted = work(&paths[0]) * runs[1] + work(&paths[1]) * runs[0];
        if !is_well_formed
            || wasted + 2.0 * (runs[0] + runs[1]) > COST_OF_A_WRONG_GUESS * runs[0].min(runs[1])
        {
            return None;
        }

        for position in
            (branch + 1..second).filter(|it| second != meeting && !shared[0].contains(it))
        {
            for target in self.code[position]
                .targets_mut()
                .iter_mut()
                .filter(|target| **target as usize == meeting)
            {
                *target = second as Position;
                self.sources[meeting].retain(|source| *source as usize != position);
                self.sources[second].push(position as Position);
            }
        }
        for (path, holds) in paths.into_iter().zip([true, false]) {
            path.into_iter().for_each(|position| {
                self.sides[position] = Some(PredicatedArm { branch: branch as Position, holds })
            });
        }
        self.meetings[branch] = Some(meeting as Position);
        Some(())
    }

    /// Whether a variable's value can matter to a battle that would have jumped over the instruction at a position.
    pub(super) fn must_keep(&self, body: &Body, variable: Register, position: usize) -> bool {
        let sides =
            std::iter::successors(self.sides[position], |side| self.sides[side.branch as usize]);
        let mut waiting: Vec<Position> = Vec::new();
        for (depth, PredicatedArm { branch, holds }) in sides.enumerate() {
            waiting.extend(body.code[branch as usize].targets().iter().filter(|_| holds));
            waiting.extend(self.meetings[branch as usize].filter(|_| !holds || depth > 0));
        }
        let (mut seen, lifetime) = (FxHashSet::default(), &self.lifetimes[&variable]);
        while let Some(position) = waiting.pop() {
            let (mut instruction, mut is_read) = (body.code[position as usize].clone(), false);
            instruction.each_operand(|operand| is_read |= *operand == variable);
            if !lifetime.contains(&(position as usize)) {
                continue;
            }
            if is_read || seen.len() > LONGEST_SEARCH {
                return true;
            }
            if seen.insert(position)
                && instruction.result().is_none_or(|result| *result != variable)
            {
                waiting.extend(instruction.targets());
                waiting.extend(instruction.falls_through().then_some(position + 1));
            }
        }
        false
    }
}
