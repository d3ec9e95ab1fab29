//! What is added up: whole battles when sampling, probability when solving.

use std::fmt::Debug;
use std::ops::AddAssign;

use ethnum::{AsI256, I256};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Anything that is added up, and stored in shards.
pub(crate) trait Summable:
    Copy + Debug + Default + PartialEq + AddAssign + Send + Serialize + DeserializeOwned
{
}

impl Summable for u64 {}
impl Summable for u128 {}
impl Summable for I256 {}
impl Summable for f64 {}

pub(crate) trait Weight: Summable {
    /// A sum of whole amounts.
    type Amount: Summable;
    /// A sum of any numbers up to 10²⁴.
    type Real: Summable;

    fn times(self, amount: u64) -> Self::Amount;
    fn times_real(self, value: f64) -> Self::Real;
    fn float(self) -> f64;
    fn amount_float(amount: Self::Amount) -> f64;
    fn real_float(real: Self::Real) -> f64;
}

/// Sums of floats depend on their order, so sampled ones are kept in units of 2⁻¹²⁰.
const FIXED_POINT: f64 = (1u128 << 120) as f64;

/// The sum of some whole parts, each over the same whole. However they are grouped, the groups add up to the same.
pub(crate) fn sum_of_shares(parts: u64, whole: f64) -> I256 {
    match 1.times_real(whole) {
        whole if whole > 0 => (1.times_real(FIXED_POINT) / whole).saturating_mul(parts.into()),
        _ => I256::ZERO,
    }
}

impl Weight for u64 {
    type Amount = u128;
    type Real = I256;

    #[inline(always)]
    fn times(self, amount: u64) -> u128 {
        u128::from(self) * u128::from(amount)
    }

    fn times_real(self, value: f64) -> I256 {
        (value * FIXED_POINT).as_i256() * I256::from(self)
    }

    fn float(self) -> f64 {
        self as f64
    }

    fn amount_float(amount: u128) -> f64 {
        amount as f64
    }

    fn real_float(real: I256) -> f64 {
        real.unsigned_abs().as_f64().copysign(if real < 0 { -1.0 } else { 1.0 }) / FIXED_POINT
    }
}

impl Weight for f64 {
    type Amount = f64;
    type Real = f64;

    fn times(self, amount: u64) -> f64 {
        self * amount as f64
    }

    fn times_real(self, value: f64) -> f64 {
        self * value
    }

    fn float(self) -> f64 {
        self
    }

    fn amount_float(amount: f64) -> f64 {
        amount
    }

    fn real_float(real: f64) -> f64 {
        real
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sampled_reals_come_back_as_they_went_in() {
        for value in [0.0, 0.1, -0.1, 3.0, -1e-12, 1e12, -1e24] {
            assert_eq!(u64::real_float(1.times_real(value)), value);
        }
        assert_eq!(u64::real_float(1_000_000_000_000_000.times_real(1e24)), 1e15 * 1e24);
    }
}
