//! How the order of turns is decided.

use crate::formula::Formula;
use crate::ids::SiteId;

/// The limit on turns at one instant of a gauge's clock.
pub(crate) const MOST_TURNS_AT_ONCE: u32 = 10_000;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Initiative {
    pub(crate) every: InitiativePeriod,
    pub(crate) random_ties: bool,
}

/// How often initiative is worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InitiativePeriod {
    Battle,
    Round,
    Turn,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Gauge {
    pub(crate) site: SiteId,
    pub(crate) full: f64,
    /// The time that a round spans.
    pub(crate) round: f64,
    pub(crate) ties: Ties,
}

/// Who is next among those whose gauges are full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ties {
    Random,
    Listed,
    /// The one that `advance` filled last, and then listed order.
    Advanced,
}

/// The gauge's formulas, compiled for one kind of unit.
#[derive(Debug)]
pub(crate) struct GaugeFormulas {
    pub(crate) speed: Formula,
    pub(crate) start: Option<Formula>,
}

#[derive(Debug)]
pub(crate) enum ActionsPerTurn {
    Count(Formula),
    Any,
}
