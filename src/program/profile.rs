//! How a program's branches have gone, which tells the compiler what is rare and what is hard to predict.

use super::Program;

#[derive(Clone, Debug, Default)]
pub(crate) struct Profile {
    /// For each function and instruction.
    pub(super) counts: Vec<Vec<BranchCounts>>,
    pub(crate) instructions_run: u64,
}

impl Profile {
    pub(crate) fn new(program: &Program) -> Self {
        let counts =
            program.functions.iter().map(|it| vec![BranchCounts::default(); it.body.code.len()]);
        Self { counts: counts.collect(), instructions_run: 0 }
    }
}

/// How often an instruction ran without taking a branch, and how often it took one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BranchCounts {
    pub(super) stays: u64,
    pub(super) jumps: u64,
}

impl BranchCounts {
    /// Of an instruction that is not a branch.
    pub(super) fn straight(runs: u64) -> Self {
        Self { stays: runs, jumps: 0 }
    }

    pub(super) fn total(self) -> u64 {
        self.stays + self.jumps
    }

    pub(super) fn usually_jumps(self) -> bool {
        self.jumps > self.stays
    }

    /// A branch that has never run may go either way.
    pub(super) fn share_of_jumps(self) -> f64 {
        (self.jumps as f64 + 0.5) / (self.total() as f64 + 1.0)
    }

    pub(super) fn scaled(self, share: f64) -> Self {
        let [stays, jumps] = [self.stays, self.jumps].map(|it| (it as f64 * share).ceil() as u64);
        Self { stays, jumps }
    }
}
