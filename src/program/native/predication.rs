//! Removes the branches that the dice decide, where doing the work anyway is quicker than guessing wrong.
//!
//! The likeliest path on each side of such a branch always runs, up to where the two meet. A predicate says whether it
//! takes effect: if not, its stores, rolls and checks do nothing, and it leaves by no other branch.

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

    /// True if nothing but the instructions from `first` up to `end` jumps to those after `first`.
    fn has_one_entry(&self, first: usize, end: usize) -> bool {
        (first + 1..end)
            .flat_map(|position| &self.sources[position])
            .all(|&source| (first..end).contains(&(source as usize)))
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

        let is_apart = self.sources[second][..] == [branch as Position]
            && !self.code[second - 1].falls_through();
        let is_well_formed = meeting - branch <= WIDEST_BRANCH
            && self.has_one_entry(branch, second)
            && (second == meeting || is_apart && self.has_one_entry(second, meeting));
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

        for position in (branch + 1..second).filter(|_| second != meeting) {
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
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(position) = waiting.pop() {
            let (mut instruction, mut is_read) = (body.code[position as usize].clone(), false);
            instruction.each_operand(|operand| is_read |= *operand == variable);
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
