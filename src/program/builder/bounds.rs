//! What is known about a value before the program runs.

use crate::program::Type;

/// Floats hold every integer up to this.
const LARGEST_INTEGER: f64 = (1u64 << 53) as f64;

/// The least and the most that a value can be. They choose its type, fold constants, and spare it checks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub(crate) low: f64,
    pub(crate) high: f64,
    pub(crate) is_integer: bool,
}

impl Bounds {
    pub(crate) const CONDITION: Self = Self::integers(0.0, 1.0);
    pub(crate) const ANY_FLOAT: Self = Self::floats(f64::NEG_INFINITY, f64::INFINITY);

    pub(crate) const fn integers(low: f64, high: f64) -> Self {
        Self { low, high, is_integer: true }
    }

    pub(crate) const fn floats(low: f64, high: f64) -> Self {
        Self { low, high, is_integer: false }
    }

    /// From 0 to `most`.
    pub(crate) const fn up_to(most: usize) -> Self {
        Self::integers(0.0, most as f64)
    }

    pub(crate) fn exactly(number: f64) -> Self {
        let is_integer = number.abs() <= LARGEST_INTEGER && number as i64 as f64 == number;
        Self { low: number + 0.0, high: number + 0.0, is_integer }
    }

    pub(crate) fn of(numbers: impl IntoIterator<Item = f64>) -> Self {
        numbers.into_iter().map(Self::exactly).reduce(Self::union).unwrap_or(Self::up_to(0))
    }

    /// Around the results of an operator at the ends of its operands.
    pub(super) fn around(ends: &[f64], is_integer: bool) -> Self {
        if ends.iter().any(|end| end.is_nan()) {
            return Self::ANY_FLOAT;
        }
        let low = ends.iter().copied().fold(f64::INFINITY, f64::min);
        let bounds = Self::floats(low, ends.iter().copied().fold(low, f64::max));
        Self { is_integer: is_integer && bounds.size() <= 512.0 * LARGEST_INTEGER, ..bounds }
    }

    #[inline]
    pub(crate) fn constant(self) -> Option<f64> {
        (self.low == self.high).then_some(self.low)
    }

    /// The most that it can be, whatever its sign.
    pub(crate) fn size(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    pub(crate) fn union(self, other: Self) -> Self {
        let is_integer = self.is_integer && other.is_integer;
        Self { low: self.low.min(other.low), high: self.high.max(other.high), is_integer }
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.union(other) == self
    }

    #[inline]
    pub(crate) fn ty(self) -> Type {
        if self.is_integer { Type::Integer } else { Type::Float }
    }

    pub(crate) fn bits(self) -> (u64, u64, bool) {
        (self.low.to_bits(), self.high.to_bits(), self.is_integer)
    }
}
