//! Policies, compiled for one kind of unit.

use crate::formula::{Formula, Selector};
use crate::ids::{MoveId, RuleId, SiteId};

#[derive(Debug)]
pub(crate) enum Plan {
    Rules { rules: Vec<Rule>, weights: Vec<Weight>, rest: Vec<Rule> },
    /// The battle stops and asks.
    Open(Mind),
}

/// A decider outside the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mind {
    Optimal,
    /// The policy written in Rust with this position among the scenario's.
    Custom(usize),
}

#[derive(Debug)]
pub(crate) struct Rule {
    /// Counted from the unit's first.
    pub(crate) row: RuleId,
    pub(crate) site: SiteId,
    pub(crate) action: MoveId,
    pub(crate) on: Option<Selector>,
    pub(crate) condition: Option<Formula>,
}

#[derive(Debug)]
pub(crate) struct Weight {
    pub(crate) row: RuleId,
    pub(crate) action: MoveId,
    pub(crate) weight: Formula,
}
