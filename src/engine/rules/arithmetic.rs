//! Arithmetic "as on paper", in the program's plain integers and floats. [`crate::number`] gives the reasons.
//!
//! Whole values need none of this care, and the bounds of a value often show that a check cannot fail.

use super::Rules;
use crate::formula::{Binary, Comparison, Problem, Unary};
use crate::ids::SiteId;
use crate::number::{self, LARGEST, Rounding, TOLERANCE};
use crate::program::Value;

/// A sum that is at least its larger term over this has too little rounding error for a product or a comparison to notice.
const HARMLESS_CANCELLING: i32 = 8;

/// What is going to be done with a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Precision {
    /// It may be kept, added to, or tested against 0.
    Exact,
    /// It is only multiplied, compared, rounded or taken as a probability, all of which allow for rounding error.
    Tolerant,
    /// It is an amount of damage or healing, so its factors may also be taken in any order.
    Rounded,
}

impl Precision {
    /// What an operator needs of its operands, if this is needed of its result.
    pub(super) fn before(self, operator: Binary) -> Self {
        match operator {
            Binary::Multiply | Binary::Divide if self == Self::Rounded => self,
            Binary::Multiply | Binary::Divide | Binary::Compare(_) => Self::Tolerant,
            Binary::Min | Binary::Max => self,
            _ => Self::Exact,
        }
    }
}

fn are_whole(a: Value<'_>, b: Value<'_>) -> bool {
    a.bounds.is_integer && b.bounds.is_integer
}

impl<'b> Rules<'b> {
    /// A value that is known beforehand, or else its failure.
    pub(super) fn settled(&self, result: Result<f64, Problem>, site: SiteId) -> Value<'b> {
        if let Err(problem) = result {
            self.check(self.code.value(false), site, problem, &[]);
        }
        self.code.value(result.unwrap_or(1.0))
    }

    pub(super) fn sized(&self, value: Value<'b>, site: SiteId) -> Value<'b> {
        self.check(value.le(LARGEST) & value.ge(-LARGEST), site, Problem::TooLarge, &[]);
        value.assume(-LARGEST, LARGEST)
    }

    pub(super) fn not_negative(&self, value: Value<'b>, site: SiteId) -> Value<'b> {
        self.check(value.ge(0), site, Problem::Negative(0.0), &[value]);
        value.assume(0.0, f64::INFINITY)
    }

    /// The closest whole number, and whether the value is that.
    fn as_whole(&self, value: Value<'b>) -> (Value<'b>, Value<'b>) {
        let whole = if value.bounds.is_integer { value } else { (value + 0.5).floor() };
        (whole, self.equal(whole, value))
    }

    pub(super) fn whole(&self, value: Value<'b>, site: SiteId) -> Value<'b> {
        let (whole, is_whole) = self.as_whole(value);
        self.check(is_whole, site, Problem::NotWhole(0.0), &[value]);
        whole
    }

    /// A whole number that is not negative.
    pub(super) fn as_count(&self, value: Value<'b>, site: SiteId) -> Value<'b> {
        self.whole(self.not_negative(value, site), site)
    }

    /// Where item number `index`, counted from 1, is in a list.
    pub(super) fn position(&self, index: Value<'b>, length: usize, site: SiteId) -> Value<'b> {
        let (whole, problem) =
            (self.whole(index, site), Problem::OutOfRange { index: 0.0, length: length as u32 });
        self.check(whole.ge(1) & whole.le(length), site, problem, &[index]);
        whole.assume(1.0, length as f64) - 1
    }

    pub(super) fn sum(&self, a: Value<'b>, b: Value<'b>, precision: Precision) -> Value<'b> {
        self.snapped(a + b, [a, b], precision)
    }

    pub(super) fn difference(&self, a: Value<'b>, b: Value<'b>, precision: Precision) -> Value<'b> {
        self.snapped(a - b, [a, -b], precision)
    }

    /// The form in which a value is stored, so that equal values have equal bits.
    pub(super) fn tidy(&self, value: Value<'b>) -> Value<'b> {
        self.sum(value, self.code.value(0), Precision::Exact)
    }

    fn snapped(&self, total: Value<'b>, [a, b]: [Value<'b>; 2], precision: Precision) -> Value<'b> {
        if let (Some(a), Some(b)) = (a.constant(), b.constant()) {
            return self.code.value(number::sum(a, b));
        }
        let cannot_cancel =
            a.bounds.low.min(b.bounds.low) >= 0.0 || a.bounds.high.max(b.bounds.high) <= 0.0;
        if are_whole(a, b) || (precision != Precision::Exact && cannot_cancel) {
            return total;
        }
        let scale = a.abs().max(b.abs());
        let is_clean = match precision {
            Precision::Exact => total.is_whole(),
            Precision::Tolerant | Precision::Rounded => {
                (total.abs() * HARMLESS_CANCELLING).ge(scale)
            }
        };
        self.code.choose(is_clean, || total, || total.snap(scale))
    }

    pub(super) fn less(&self, a: Value<'b>, b: Value<'b>) -> Value<'b> {
        match are_whole(a, b) || a.is_never() || b.is_never() {
            true => a.lt(b),
            false => (b - a).gt(a.abs() * TOLERANCE),
        }
    }

    pub(super) fn greater(&self, a: Value<'b>, b: Value<'b>) -> Value<'b> {
        match are_whole(a, b) || a.is_never() || b.is_never() {
            true => a.gt(b),
            false => (a - b).gt(a.abs() * TOLERANCE),
        }
    }

    pub(super) fn equal(&self, a: Value<'b>, b: Value<'b>) -> Value<'b> {
        match are_whole(a, b) || a.is_never() || b.is_never() {
            true => a.eq(b),
            false => (a - b).abs().le(a.abs() * TOLERANCE),
        }
    }

    fn compare(&self, comparison: Comparison, a: Value<'b>, b: Value<'b>) -> Value<'b> {
        match (comparison, are_whole(a, b)) {
            (Comparison::Equal, _) => self.equal(a, b),
            (Comparison::Less, _) => self.less(a, b),
            (Comparison::Greater, _) => self.greater(a, b),
            (Comparison::AtMost, true) => a.le(b),
            (Comparison::AtLeast, true) => a.ge(b),
            (Comparison::Unequal, true) => a.ne(b),
            (Comparison::AtMost, false) => !self.greater(a, b),
            (Comparison::AtLeast, false) => !self.less(a, b),
            (Comparison::Unequal, false) => !self.equal(a, b),
        }
    }

    pub(super) fn floor(&self, value: Value<'b>) -> Value<'b> {
        match value.bounds {
            bounds if bounds.is_integer => value,
            bounds if bounds.low >= 0.0 => value.times_roughly(1.0 + TOLERANCE).floor(),
            _ => (value + value.abs() * TOLERANCE).floor(),
        }
    }

    pub(super) fn round(&self, rounding: Rounding, value: Value<'b>) -> Value<'b> {
        match rounding {
            _ if value.bounds.is_integer => value,
            Rounding::Down => self.floor(value),
            Rounding::Up => -self.floor(-value),
            Rounding::Nearest => {
                let size = self.floor(value.abs() + 0.5);
                value.lt(0).select(-size, size)
            }
        }
    }

    /// An amount of damage or healing: whole, and never below 0.
    pub(super) fn whole_amount(&self, amount: Value<'b>) -> Value<'b> {
        self.round(self.model.rounding, amount.max(0)).assume(0.0, f64::INFINITY)
    }

    pub(super) fn unary(&self, operator: Unary, value: Value<'b>, site: SiteId) -> Value<'b> {
        if let Some(value) = value.constant() {
            return self.settled(operator.apply(value), site);
        }
        match operator {
            Unary::Negate => -value,
            Unary::Not => !value,
            Unary::Whole(rounding) => self.round(rounding, value),
            Unary::Abs => value.abs(),
            Unary::Sqrt => {
                self.check(value.ge(0), site, Problem::NotReal, &[]);
                value.assume(0.0, f64::INFINITY).sqrt()
            }
        }
    }

    pub(super) fn binary(
        &self,
        operator: Binary,
        [a, b]: [Value<'b>; 2],
        precision: Precision,
        site: SiteId,
    ) -> Value<'b> {
        if let (Some(a), Some(b)) = (a.constant(), b.constant()) {
            return self.settled(operator.apply(a, b), site);
        }
        match operator {
            Binary::Add => self.sized(self.sum(a, b, precision), site),
            Binary::Subtract => self.sized(self.difference(a, b, precision), site),
            Binary::Multiply if precision == Precision::Rounded => {
                self.sized(a.times_roughly(b), site)
            }
            Binary::Multiply => self.sized(a * b, site),
            Binary::Divide => self.quotient([a, b], precision, site),
            Binary::Power => self.power(a, b, site),
            Binary::Mod => self.remainder(a, b, site),
            Binary::Min => a.min(b),
            Binary::Max => a.max(b),
            Binary::Compare(comparison) => self.compare(comparison, a, b),
            Binary::UpTo => {
                self.check(!self.greater(a, b), site, Problem::Reversed(0.0, 0.0), &[a, b]);
                b
            }
        }
    }

    fn quotient(&self, [a, b]: [Value<'b>; 2], precision: Precision, site: SiteId) -> Value<'b> {
        self.check(b.ne(0), site, Problem::DivisionByZero, &[]);
        let is_count = b.bounds.is_integer && b.bounds.low == 0.0;
        let b = if is_count { b.max(1) } else { b };
        self.sized(if precision == Precision::Rounded { a.over_roughly(b) } else { a / b }, site)
    }

    fn remainder(&self, a: Value<'b>, b: Value<'b>, site: SiteId) -> Value<'b> {
        let times = a
            .divide_counts(b)
            .unwrap_or_else(|| self.floor(self.quotient([a, b], Precision::Tolerant, site)));
        let whole_part = times * b;
        if are_whole(a, b) && b.bounds.low >= 0.0 {
            return (a - whole_part).assume(0.0, b.bounds.high - 1.0);
        }
        let rest = || self.difference(a, whole_part, Precision::Exact);
        self.code
            .choose(self.equal(a, whole_part), || self.code.value(0), rest)
            .assume(-LARGEST, LARGEST)
    }

    fn power(&self, base: Value<'b>, exponent: Value<'b>, site: SiteId) -> Value<'b> {
        if exponent.constant() == Some(2.0) {
            return self.sized(base * base, site);
        }
        self.check(base.ne(0) | exponent.ge(0), site, Problem::DivisionByZero, &[]);
        let (whole, is_whole) = self.as_whole(exponent);
        self.check(base.ge(0) | is_whole, site, Problem::NotReal, &[]);
        let low = if base.bounds.low >= 0.0 { 0.0 } else { f64::NEG_INFINITY };
        self.sized(base.power(is_whole.select(whole, exponent)).assume(low, f64::INFINITY), site)
    }
}
