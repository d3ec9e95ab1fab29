//! What each operator and function means. Constants are folded with these, and the rules emit the same for other values.

use super::Vocabulary;
use super::number::{self, LARGEST, Rounding};
use crate::ids::TableId;

/// Why a value could not be worked out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Problem {
    DivisionByZero,
    TooLarge,
    NotReal,
    OutOfRange { index: f64, length: u32 },
    NotWhole(f64),
    Negative(f64),
    NoSides(f64),
    TooManyDice(f64),
    Reversed(f64, f64),
    NoCell { table: TableId, keys: [f64; 2], are_words: [bool; 2] },
}

impl Problem {
    /// The message and its remedy.
    pub(crate) fn explain(self, names: &Vocabulary) -> (String, &'static str) {
        let show = number::show;
        match self {
            Self::DivisionByZero => (
                "division by zero".into(),
                "guard the divisor, as in `if(x == 0, 0, 100 / x)` or `100 / max(1, x)`",
            ),
            Self::TooLarge => (
                "a value is past the limit of 10^12 in size".into(),
                "cap it with `min` or `clamp`",
            ),
            Self::NotReal => (
                "a root of a negative number".into(),
                "keep the number at 0 or more with `max(0, x)`",
            ),
            Self::OutOfRange { index, length } => (
                format!(
                    "index {} is out of range: the items are numbered 1 to {length}",
                    show(index)
                ),
                "add items, or keep the index in range with `clamp`",
            ),
            Self::NotWhole(value) => (
                format!("a count must be whole, but it is {}", show(value)),
                "use `floor`, `ceil` or `round`",
            ),
            Self::Negative(value) => {
                (format!("this cannot be negative, but it is {}", show(value)), "use `max(0, x)`")
            }
            Self::NoSides(sides) => {
                (format!("a die cannot have {} sides", show(sides)), "give it 1 side or more")
            }
            Self::TooManyDice(count) => (
                format!("{} dice in one roll is past the limit of 10,000", show(count)),
                "roll fewer dice and scale the result",
            ),
            Self::Reversed(low, high) => (
                format!("the low end, {}, is above the high end, {}", show(low), show(high)),
                "put the lower number first",
            ),
            Self::NoCell { table, keys, are_words } => (
                format!(
                    "the table `{}` has no value in row `{}`, column `{}`",
                    names.tables[table.index()],
                    names.show(keys[0], are_words[0]),
                    names.show(keys[1], are_words[1])
                ),
                "add that heading, or fill in that cell: a lookup goes by headings, not by positions",
            ),
        }
    }

    #[inline(always)]
    pub(crate) fn check_size(value: f64) -> Result<f64, Self> {
        if value.abs() <= LARGEST { Ok(value) } else { Err(Self::TooLarge) }
    }

    #[inline]
    pub(crate) fn check_whole(value: f64) -> Result<f64, Self> {
        number::as_whole(value).ok_or(Self::NotWhole(value))
    }

    /// A whole number that is not negative.
    #[inline]
    pub(crate) fn check_count(value: f64) -> Result<u64, Self> {
        if value < 0.0 { Err(Self::Negative(value)) } else { Ok(Self::check_whole(value)? as u64) }
    }
}

/// Where item number `index`, counted from 1, is in a list.
pub(crate) fn position(index: f64, length: usize) -> Result<usize, Problem> {
    let whole = Problem::check_whole(index)?;
    if whole < 1.0 || whole > length as f64 {
        return Err(Problem::OutOfRange { index, length: length as u32 });
    }
    Ok(whole as usize - 1)
}

pub(crate) fn kth_highest(k: f64, values: &mut [f64]) -> Result<f64, Problem> {
    let place = position(k, values.len())?;
    Ok(*values.select_nth_unstable_by(place, |a, b| b.total_cmp(a)).1)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Negate,
    Not,
    Whole(Rounding),
    Abs,
    Sqrt,
}

impl Unary {
    #[inline]
    pub(crate) fn apply(self, value: f64) -> Result<f64, Problem> {
        Ok(match self {
            Self::Negate => 0.0 - value,
            Self::Not => f64::from(value == 0.0),
            Self::Whole(rounding) => rounding.apply(value),
            Self::Abs => value.abs(),
            Self::Sqrt if value < 0.0 => return Err(Problem::NotReal),
            Self::Sqrt => value.sqrt(),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Mod,
    Min,
    Max,
    Compare(Comparison),
    /// The right side, which must not be below the left: the upper end of a `clamp`.
    UpTo,
}

impl Binary {
    #[inline(always)]
    pub(crate) fn apply(self, left: f64, right: f64) -> Result<f64, Problem> {
        match self {
            Self::Add => Problem::check_size(number::sum(left, right)),
            Self::Subtract => Problem::check_size(number::sum(left, -right)),
            Self::Multiply => Problem::check_size(left * right),
            Self::Divide | Self::Mod if right == 0.0 => Err(Problem::DivisionByZero),
            Self::Divide => Problem::check_size(left / right),
            Self::Power => power(left, right),
            Self::Mod => {
                let times = number::floor(Problem::check_size(left / right)?);
                let whole_part = times * right;
                Ok(if number::equal(left, whole_part) {
                    0.0
                } else {
                    number::sum(left, -whole_part)
                })
            }
            Self::Min => Ok(if right < left { right } else { left }),
            Self::Max => Ok(if right > left { right } else { left }),
            Self::Compare(comparison) => Ok(f64::from(comparison.holds(left, right))),
            Self::UpTo if number::greater(left, right) => Err(Problem::Reversed(left, right)),
            Self::UpTo => Ok(right),
        }
    }
}

/// Uses `libm`, because the platforms' `powf` differ in the last bit.
fn power(base: f64, exponent: f64) -> Result<f64, Problem> {
    if base == 0.0 && exponent < 0.0 {
        return Err(Problem::DivisionByZero);
    }
    let value = libm::pow(base, number::as_whole(exponent).unwrap_or(exponent));
    if value.is_nan() { Err(Problem::NotReal) } else { Problem::check_size(value) }
}

/// Each is the set of orders that it accepts (equal 1, less 2, greater 4), so that testing needs no branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal = 1,
    Less = 2,
    AtMost = 3,
    Greater = 4,
    AtLeast = 5,
    Unequal = 6,
}

impl Comparison {
    #[inline(always)]
    pub(crate) fn holds(self, left: f64, right: f64) -> bool {
        let order =
            u8::from(number::less(left, right)) + 2 * u8::from(number::greater(left, right));
        (self as u8 >> order) & 1 == 1
    }
}
