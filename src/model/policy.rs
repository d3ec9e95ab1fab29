//! Policies, compiled for one kind of unit.

use crate::formula::{Formula, Selector};
use crate::ids::{ColumnId, MoveId, RuleId, SiteId};

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub(crate) rules: Vec<Rule>,
    pub(crate) sequence: Option<Sequence>,
    pub(crate) weights: Vec<WeightedAction>,
    pub(crate) rest: Vec<Rule>,
}

/// A decider outside the rules, for which the battle stops and asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Controller {
    Optimal,
    /// It looks at so many battles for each choice.
    Expert {
        effort: u32,
    },
    /// The policy written in Rust with this position among the scenario's.
    Custom(usize),
    /// Someone at the keyboard, or a program that drives the battle.
    Player,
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
pub(crate) struct WeightedAction {
    pub(crate) row: RuleId,
    pub(crate) action: MoveId,
    pub(crate) weight: Formula,
}

#[derive(Debug)]
pub(crate) struct Sequence {
    /// Each unit's place in the cycle.
    pub(crate) column: ColumnId,
    /// An entry is empty if the unit lacks its action.
    pub(crate) entries: Vec<Option<(RuleId, MoveId)>>,
}

/// The chance that a unit's choice in battle is replaced by that of `random`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Blunder {
    pub(crate) chance: f64,
    /// Absent for perfect play, which has no rules.
    pub(crate) row: Option<RuleId>,
}
