//! What the rules take for granted while they emit a program.
//!
//! A stat that stays small and whole needs no floats and few checks, but whether it does depends on all that is ever
//! stored in it. So the rules start from the best case, and emit the program again whenever it breaks an assumption.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ids::{ColumnId, EffectId, SiteId, VariableId};
use crate::number::LARGEST;
use crate::program::Bounds;

/// The sizes that assumed bounds grow through. Two values of the first can be multiplied as integers.
const SIZES: [f64; 4] = [0.0, (1 << 24) as f64, LARGEST, 1e16];

/// Somewhere that values are kept between one part of a program and another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum AssumptionSlot {
    Column(ColumnId),
    Variable(VariableId),
    EffectVariable(EffectId, usize),
    /// Scores and priorities.
    Initiative,
    /// The value and the cap of a waiting `change` or `set`.
    Waiting(SiteId),
    /// The terms of the `total`, `lowest` or `highest` with this address.
    Aggregate(usize),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Assumptions {
    /// Only those that are not small, whole and at least 0.
    bounds: FxHashMap<AssumptionSlot, Bounds>,
    /// Any slot may hold any number.
    pub(super) has_given_up: bool,
    /// Such an effect must be able to sit out the event that applied it.
    pub(super) applied_in_triggers: FxHashSet<EffectId>,
    /// A cooldown can start outside its user's turn.
    pub(super) cools_out_of_turn: bool,
}

impl Assumptions {
    pub(super) fn bounds(&self, slot: AssumptionSlot) -> Bounds {
        match self.has_given_up {
            true => Bounds::floats(-SIZES[3], SIZES[3]),
            false => self.bounds.get(&slot).copied().unwrap_or(Bounds::integers(0.0, SIZES[1])),
        }
    }

    /// Makes room in the slot for these values.
    pub(super) fn allow(&mut self, slot: AssumptionSlot, values: Bounds) {
        let assumed = self.bounds(slot);
        if !assumed.contains(values) && !self.has_given_up {
            let size =
                |needed: f64| SIZES.into_iter().find(|&size| size >= needed).unwrap_or(SIZES[3]);
            let needed = assumed.union(values);
            self.bounds.insert(
                slot,
                Bounds { low: 0.0 - size(-needed.low), high: size(needed.high), ..needed },
            );
        }
    }
}
