//! Compiled selectors: which units, and how many of them.

use super::{Formula, Who};
use crate::ids::{TeamId, TemplateId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Life {
    /// On the field.
    Living,
    Fallen,
    Benched,
    /// Living or fallen.
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extreme {
    Lowest,
    Highest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Group {
    /// Found even if it has fallen.
    Just(Who),
    Enemies,
    Allies,
    Everyone,
    Team(TeamId),
    CopiesOf(TemplateId),
}

#[derive(Clone, Debug)]
pub(crate) enum Take {
    One,
    All,
    Count(Formula),
}

#[derive(Clone, Debug)]
pub(crate) struct Selector {
    pub(crate) group: Group,
    /// Whose enemies and allies are meant.
    pub(crate) of: Who,
    pub(crate) life: Life,
    pub(crate) other: bool,
    pub(crate) filter: Option<Formula>,
    /// For a policy's `on`: the action's own selector, which must allow the unit too.
    pub(crate) within: Option<Box<Selector>>,
    pub(crate) take: Take,
    pub(crate) by: Option<(Extreme, Formula)>,
    pub(crate) weight: Option<Formula>,
    /// Listed order breaks ties, not chance.
    pub(crate) first: bool,
}

impl Selector {
    /// True for `self`.
    pub(crate) fn is_actor(&self) -> bool {
        self.group == Group::Just(Who::ACTOR)
    }

    pub(crate) fn just(who: Who) -> Self {
        Self {
            group: Group::Just(who),
            of: who,
            life: Life::Any,
            other: false,
            filter: None,
            within: None,
            take: Take::All,
            by: None,
            weight: None,
            first: true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fold {
    Count,
    Total,
    Extreme(Extreme),
}

impl Fold {
    pub(crate) fn named(function: &str) -> Option<Self> {
        match function {
            "count" => Some(Self::Count),
            "total" => Some(Self::Total),
            "lowest" => Some(Self::Extreme(Extreme::Lowest)),
            "highest" => Some(Self::Extreme(Extreme::Highest)),
            _ => None,
        }
    }
}

/// `count(…)`, `total(…)`, `lowest(…)` or `highest(…)`.
#[derive(Clone, Debug)]
pub(crate) struct Aggregate {
    pub(crate) fold: Fold,
    pub(crate) selector: Selector,
    /// Absent for a count.
    pub(crate) value: Option<Formula>,
}
