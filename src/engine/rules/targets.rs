//! The units that a selector has taken.

use super::field::within;
use super::{Rules, UnitRef};
use crate::engine::usage::Span;
use crate::formula::Life;
use crate::program::{Array, Value};

#[derive(Clone, Copy)]
pub(super) struct Target<'b> {
    pub(super) unit: UnitRef<'b>,
    /// It was alive when it was chosen, so it is passed over if it has fallen since.
    pub(super) stood: Value<'b>,
}

pub(super) enum Targets<'b> {
    One { target: Target<'b>, is_found: Value<'b> },
    Many(List<'b>),
}

/// A stretch of an array, in listed order. A list that steps go through is on the stack of targets.
#[derive(Clone)]
pub(super) struct List<'b> {
    pub(super) array: Array,
    pub(super) start: Value<'b>,
    pub(super) count: Value<'b>,
    pub(super) span: Span,
    /// Of the units that it can hold.
    pub(super) life: Life,
}

impl<'b> Targets<'b> {
    pub(super) fn has_any(&self) -> Value<'b> {
        match self {
            Self::One { is_found, .. } => *is_found,
            Self::Many(list) => list.count.gt(0),
        }
    }
}

impl<'b> Rules<'b> {
    /// A unit that a selector for this sort of life is taking now.
    pub(super) fn target(&self, unit: UnitRef<'b>, life: Life) -> Target<'b> {
        let stood = if life == Life::Any {
            self.is_alive(unit)
        } else {
            self.code.value(life != Life::Fallen)
        };
        Target { unit, stood }
    }

    pub(super) fn just(&self, unit: UnitRef<'b>) -> Targets<'b> {
        Targets::One { target: self.target(unit, Life::Any), is_found: self.code.value(true) }
    }

    /// A target as one number. Where either life is possible, a fallen unit's has the number of units added.
    pub(super) fn encode(&self, target: Target<'b>, life: Life) -> Value<'b> {
        target.unit.id + (!target.stood & (life == Life::Any)) * self.model.units.len()
    }

    pub(super) fn decode(&self, entry: Value<'b>, span: &Span, life: Life) -> Target<'b> {
        if life != Life::Any {
            return self.target(self.unit(within(entry, span)), life);
        }
        let stood = entry.lt(self.model.units.len());
        Target { unit: self.unit(within(entry - !stood * self.model.units.len(), span)), stood }
    }

    pub(super) fn target_at(&self, list: &List<'b>, place: Value<'b>) -> Target<'b> {
        self.decode(self.code.load(list.array, list.start + place), &list.span, list.life)
    }

    /// There must be one.
    pub(super) fn first_target(&self, targets: &Targets<'b>) -> UnitRef<'b> {
        match targets {
            Targets::One { target, .. } => target.unit,
            Targets::Many(list) => self.target_at(list, self.code.value(0)).unit,
        }
    }

    pub(super) fn each_target(&self, targets: &Targets<'b>, body: impl FnOnce(UnitRef<'b>)) {
        match targets {
            Targets::One { target, is_found } => self.code.when(*is_found, || body(target.unit)),
            Targets::Many(list) => {
                self.code.for_each(0, list.count, |place| body(self.target_at(list, place).unit))
            }
        }
    }

    /// Keeps a list on the stack of targets, so that the steps which go through it can make lists of their own.
    pub(super) fn keep(&self, targets: &Targets<'b>) {
        if let Targets::Many(list) = targets {
            self.code.set(self.storage.targets.count, list.start + list.count);
        }
    }

    pub(super) fn release(&self, targets: &Targets<'b>) {
        if let Targets::Many(list) = targets {
            self.code.set(self.storage.targets.count, list.start);
        }
    }
}
