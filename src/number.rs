//! Arithmetic that is good to 12 significant digits and hides floating-point rounding error.
//!
//! Products and quotients keep their relative error tiny, so comparing and rounding allow for that much.
//! Only a sum can magnify it, by cancelling, so a sum is moved to the short decimal or simple fraction
//! that it misses by rounding error. No tolerance is absolute, which keeps a chance of 1e-10 from being 0.

use std::hint::select_unpredictable;

/// No value may be larger in size.
pub(crate) const LARGEST: f64 = 1e12;

/// Values that differ by less than this share are equal.
pub(crate) const TOLERANCE: f64 = 1e-13;

/// The share of its larger term by which a sum may be moved.
const SUM_TOLERANCE: f64 = 4e-15;

/// A multiple of every denominator up to 16.
const SIMPLE_FRACTIONS: f64 = 720_720.0;

const POWERS_OF_TEN: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
];

/// Exact below 2⁵¹, and much quicker than `f64::round` on processors without an instruction for it.
#[inline(always)]
fn closest_whole(value: f64) -> f64 {
    const SHIFT: f64 = (3u64 << 51) as f64;
    (value + SHIFT) - SHIFT
}

#[inline(always)]
pub(crate) fn sum(left: f64, right: f64) -> f64 {
    let total = left + right;
    if closest_whole(total) == total { total } else { snap(total, left.abs().max(right.abs())) }
}

/// The form in which a value is stored, so that equal values have equal bits.
#[inline]
pub(crate) fn tidy(value: f64) -> f64 {
    sum(value, 0.0)
}

/// The short decimal or simple fraction that a sum misses by rounding error, if any. `scale` is the size of its larger term.
#[inline(never)]
pub(crate) fn snap(value: f64, scale: f64) -> f64 {
    let binary_exponent = (scale.to_bits() >> 52) as i32 - 1023;
    let decimal_exponent = (binary_exponent * 1233) >> 12;
    let decimals = POWERS_OF_TEN[(11 - decimal_exponent).clamp(0, 22) as usize];
    let neat = |grid: f64| closest_whole(value * grid) / grid;
    let is_near = |neat: f64| (neat - value).abs() <= scale * SUM_TOLERANCE;
    let (decimal, fraction) = (neat(decimals), neat(SIMPLE_FRACTIONS));
    // Both are worked out, since the processor cannot guess which will do.
    let otherwise = select_unpredictable(is_near(fraction), fraction.to_bits(), value.to_bits());
    f64::from_bits(select_unpredictable(is_near(decimal), decimal.to_bits(), otherwise))
}

#[inline(always)]
pub(crate) fn less(left: f64, right: f64) -> bool {
    right - left > left.abs() * TOLERANCE
}

#[inline(always)]
pub(crate) fn greater(left: f64, right: f64) -> bool {
    left - right > left.abs() * TOLERANCE
}

#[inline(always)]
pub(crate) fn equal(left: f64, right: f64) -> bool {
    (left - right).abs() <= left.abs() * TOLERANCE
}

#[inline]
pub(crate) fn as_whole(value: f64) -> Option<f64> {
    let whole = closest_whole(value);
    equal(whole, value).then_some(whole)
}

#[inline(always)]
pub(crate) fn floor(value: f64) -> f64 {
    let whole = closest_whole(value);
    whole - f64::from(greater(whole, value))
}

/// How damage and healing become whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Rounding {
    #[default]
    Down,
    /// Halves go away from zero.
    Nearest,
    Up,
}

impl Rounding {
    #[inline(always)]
    pub(crate) fn apply(self, value: f64) -> f64 {
        match self {
            Self::Down => floor(value),
            Self::Nearest => floor(value.abs() + 0.5).copysign(value) + 0.0,
            Self::Up => 0.0 - floor(-value),
        }
    }
}

/// A number as a designer would write it.
pub(crate) fn show(value: f64) -> String {
    let rounded: f64 = format!("{value:.11e}").parse().unwrap_or(value);
    (rounded + 0.0).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_of_decimals_are_those_decimals() {
        for (a, b) in (-300..300).flat_map(|a| (-300..300).map(move |b| (a * 7919, b))) {
            let (left, right) = (f64::from(a) / 1000.0, f64::from(b) / 100.0);
            assert_eq!(sum(left, right), f64::from(a + 10 * b) / 1000.0, "{left} + {right}");
        }
    }

    #[test]
    fn cancelling_leaves_no_rounding_error() {
        assert_eq!(sum(1_000_000.1, -1_000_000.0), 0.1);
        assert_eq!(sum(sum(1e6, 1.0 / 3.0), -1e6), 1.0 / 3.0);
        assert_eq!(sum(0.1 * 3.0, -0.3), 0.0);
    }

    #[test]
    fn twelve_digits_and_tiny_values_are_kept() {
        assert!(greater(1.000_000_000_01, 1.0) && greater(1e-30, 0.0));
        assert!(less(999_999_999_999.0, LARGEST));
        assert_eq!(sum(1.0, 1e-11), 1.000_000_000_01);
        assert_eq!(floor(0.999_999_999_999), 0.0);
    }

    #[test]
    fn rounding_ignores_rounding_error() {
        assert_eq!(Rounding::Down.apply(0.29 * 100.0), 29.0);
        assert_eq!(Rounding::Up.apply(0.07 * 100.0), 7.0);
        assert_eq!(Rounding::Nearest.apply(1.005 * 100.0), 101.0);
        assert_eq!(
            [-2.5, -2.4, 2.5].map(|value| Rounding::Nearest.apply(value)),
            [-3.0, -2.0, 3.0]
        );
        assert_eq!([Rounding::Down, Rounding::Up].map(|way| way.apply(-2.5)), [-3.0, -2.0]);
    }
}
