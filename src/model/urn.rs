//! Every fate that a step can have, worked out beforehand, so that one draw stands for all its dice and formulas.

use crate::chance::Alias;
use crate::formula::Role;
use crate::ids::{EffectId, OddsId, Register, UnitId};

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

/// The lots that apply to one target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tray {
    pub(crate) first: u32,
    pub(crate) count: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Urn {
    /// For each unit as the target.
    pub(crate) trays: Vec<Option<Tray>>,
    pub(crate) lots: Vec<Alias<Fate>>,
    pub(crate) traces: Vec<Trace>,
    pub(crate) spoilers: Spoilers,
}

/// While the unit holds one of these effects, the step must be worked out.
#[derive(Debug, Default)]
pub(crate) struct Spoilers {
    pub(crate) actor: Vec<EffectId>,
    pub(crate) target: Vec<EffectId>,
}

impl Spoilers {
    pub(crate) fn add(&mut self, role: Role, effect: EffectId) {
        let effects = if role == Role::Actor { &mut self.actor } else { &mut self.target };
        effects.extend((!effects.contains(&effect)).then_some(effect));
    }
}

impl Urn {
    #[inline(always)]
    pub(crate) fn tray(&self, target: UnitId) -> Option<Tray> {
        *self.trays.get(target.index())?
    }

    #[inline(always)]
    pub(crate) fn fate(&self, tray: Tray, draw: u64) -> Fate {
        let (place, rest) = Alias::<Fate>::split(draw, tray.count);
        self.lots[(tray.first + place) as usize].pick(rest)
    }
}
