//! Integers as sets of bits, and as two numbers packed into one.

use super::{Bounds, IntoValue, Value};
use crate::program::{Operator, Type};

impl<'b> Value<'b> {
    /// This integer times a power of two. The result must stay below 2⁶².
    pub(crate) fn shift_left(self, places: impl IntoValue<'b>) -> Self {
        let places = self.code.value(places);
        if let Some(places) = places.constant() {
            return self * places.exp2();
        }
        let (Bounds { low, high, .. }, most) = (self.bounds, places.bounds.high.exp2());
        let bounds = Bounds::integers(low.min(low * most), high.max(high * most));
        self.compute(Operator::ShiftLeft, places, Type::Integer, bounds)
    }

    /// This integer over a power of two, rounded down.
    pub(crate) fn shift_right(self, places: impl IntoValue<'b>) -> Self {
        let (places, Bounds { low, high, .. }) = (self.code.value(places), self.bounds);
        let bounds = match places.constant().map(f64::exp2) {
            Some(divisor) => Bounds::integers((low / divisor).floor(), (high / divisor).floor()),
            None => Bounds::integers(low.min(0.0), high.max(0.0)),
        };
        self.compute(Operator::ShiftRight, places, Type::Integer, bounds)
    }

    /// The quotient by a constant, rounded down, if both are small counts. It takes a multiplication and a shift.
    pub(crate) fn divide_counts(self, divisor: Self) -> Option<Self> {
        let is_small = |it: Self| Bounds::up_to(1 << 24).contains(it.bounds);
        let divisor =
            divisor.constant().filter(|&it| it >= 1.0 && is_small(self) && is_small(divisor))?
                as u64;
        let places = (self.bounds.high as u64 * divisor + 1).next_power_of_two().ilog2();
        Some((self * (1u64 << places).div_ceil(divisor) as f64).shift_right(places))
    }

    /// The place of the lowest bit that is set. It is 64 if there is none.
    pub(crate) fn lowest_bit(self) -> Self {
        self.compute(Operator::TrailingZeros, self, Type::Integer, Bounds::up_to(64))
    }
}
