//! Products whose last digits do not matter, because they are about to be rounded.
//!
//! Their constant factors are gathered into one, which comes last. That spares most multiplications, and every
//! division by a constant.

use std::ops::RangeInclusive;

use super::{IntoValue, Value};

/// A factor outside this range is not moved, so that what is left of the product cannot overflow.
const MOVABLE_FACTORS: RangeInclusive<f64> = 1e-9..=1e9;

impl<'b> Value<'b> {
    /// The value as a term times a constant.
    fn factors(self) -> (Self, f64) {
        if let Some(factor) = self.constant().filter(|it| MOVABLE_FACTORS.contains(&it.abs())) {
            return (self.code.value(1), factor);
        }
        let known =
            self.register.and_then(|it| self.code.draft.borrow().products.get(&it).copied());
        known
            .map_or((self, 1.0), |(term, bounds, factor)| (self.code.held_in(term, bounds), factor))
    }

    fn scaled(self, factor: f64) -> Self {
        let product = self * factor;
        if let (Some(register), Some(term)) = (product.register, self.register)
            && register != term
            && MOVABLE_FACTORS.contains(&factor.abs())
        {
            self.code.draft.borrow_mut().products.insert(register, (term, self.bounds, factor));
        }
        product
    }

    /// The product, to within rounding error.
    pub(crate) fn times_roughly(self, other: impl IntoValue<'b>) -> Self {
        let other = self.code.value(other);
        if self.bounds.is_integer && other.bounds.is_integer {
            return self * other;
        }
        let [(left, left_factor), (right, right_factor)] = [self, other].map(Self::factors);
        (left * right).scaled(left_factor * right_factor)
    }

    /// The quotient, to within rounding error.
    pub(crate) fn over_roughly(self, other: Self) -> Self {
        let [(left, left_factor), (right, right_factor)] = [self, other].map(Self::factors);
        (left / right).scaled(left_factor / right_factor)
    }
}
