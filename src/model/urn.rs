//! Every fate that a step can have, worked out beforehand, so that one draw stands for all its dice and formulas.

use crate::chance::{Lots, Tray};
use crate::ids::{EffectId, OddsId, Register};

/// How far a step got with one unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reached {
    End,
    Skipped,
    Missed,
}

/// One way for a step's `let`, `when`, `hit` and amount of damage to come out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fate {
    pub(crate) reached: Reached,
    pub(crate) damage: u32,
    /// Which of the urn's traces, from 1; 0 for none.
    pub(crate) trace: u16,
}

/// What working a fate out would have left behind.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Trace {
    /// Each variable, as its value's bits.
    pub(crate) variables: Vec<(Register, u64)>,
    /// Each watched probability, and whether it was above 1.
    pub(crate) odds: Vec<(OddsId, bool)>,
}

#[derive(Debug, Default)]
pub(crate) struct Urn {
    /// These hold while no sway is held.
    pub(crate) trays: Trays,
    /// Each is a place in `fates`.
    pub(crate) lots: Lots,
    pub(crate) fates: Vec<Fate>,
    pub(crate) traces: Vec<Trace>,
    /// A variable of an earlier step that it reads, and the least whole value of it that has trays.
    pub(crate) variable: Option<(Register, f64)>,
    pub(crate) actor_sways: Vec<Sway>,
    pub(crate) target_sways: Vec<Sway>,
}

/// For each value of the variable, and each unit as the target. Where one is lacking, the step must be worked out.
pub(crate) type Trays = Vec<Option<Tray>>;

/// An effect that changes what the step reads.
#[derive(Debug)]
pub(crate) struct Sway {
    pub(crate) effect: EffectId,
    /// These hold while one stack of it is the only sway.
    pub(crate) trays: Trays,
}

impl Urn {
    #[inline(always)]
    pub(crate) fn trace(&self, fate: Fate) -> Option<&Trace> {
        Some(&self.traces[usize::from(fate.trace).checked_sub(1)?])
    }

    #[inline(always)]
    pub(crate) fn fate(&self, tray: Tray, draw: u64) -> Fate {
        self.fates[usize::from(self.lots.pick(tray, draw))]
    }
}
