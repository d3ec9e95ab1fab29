//! Which code is moved out of the way, so that the usual path takes few jumps.

use super::predication::PredicationPlan;
use crate::program::{BranchCounts, Instruction};

/// A branch must have run this often before one of its sides is taken to be rare.
const LEAST_EVIDENCE: u64 = 20;

/// A side is rare if it is taken in less than this share of the runs.
const RARE: f64 = 0.3;

/// For each instruction, whether it is rare beside the branch that leads to it.
pub(super) fn rare_code(plan: &PredicationPlan, counts: &[BranchCounts]) -> Vec<bool> {
    let mut is_rare = vec![false; counts.len()];
    for (position, instruction) in plan.code.iter().enumerate() {
        let (runs, is_kept) = (counts[position].total(), plan.meetings[position].is_none());
        if let Instruction::JumpUnless(_, target) = *instruction
            && target as usize > position
            && is_kept
            && runs >= LEAST_EVIDENCE
        {
            let side =
                if counts[position].usually_jumps() { position + 1 } else { target as usize };
            let seldom_runs = |&at: &usize| (counts[at].total() as f64) < RARE * runs as f64;
            for at in (side..counts.len()).take_while(seldom_runs) {
                if plan.sides[at].is_some() && plan.sides[at] == plan.sides[position]
                    || std::mem::replace(&mut is_rare[at], true)
                {
                    break;
                }
            }
        }
    }
    is_rare
}
