//! The operators, and what each does to the bits of its operands.

use crate::number;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operator {
    Copy,
    // On integers.
    Add,
    Subtract,
    Multiply,
    ShiftLeft,
    ShiftRight,
    TrailingZeros,
    Min,
    Max,
    And,
    Or,
    Equal,
    Unequal,
    Less,
    AtMost,
    ToFloat,
    // On floats.
    FloatAdd,
    FloatSubtract,
    FloatMultiply,
    Divide,
    FloatMin,
    FloatMax,
    FloatEqual,
    FloatUnequal,
    FloatLess,
    FloatAtMost,
    Abs,
    Sqrt,
    Floor,
    Power,
    /// [`number::snap`].
    Snap,
    /// Drops the fraction.
    ToInteger,
}

impl Operator {
    #[inline(always)]
    pub(super) fn apply(self, left: u64, right: u64) -> u64 {
        let (a, b) = (left as i64, right as i64);
        let (x, y) = (f64::from_bits(left), f64::from_bits(right));
        match self {
            Self::Copy => left,
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::ShiftLeft => left.wrapping_shl(right as u32),
            Self::ShiftRight => a.wrapping_shr(right as u32) as u64,
            Self::TrailingZeros => left.trailing_zeros().into(),
            Self::Min => a.min(b) as u64,
            Self::Max => a.max(b) as u64,
            Self::And => left & right,
            Self::Or => left | right,
            Self::Equal => (a == b).into(),
            Self::Unequal => (a != b).into(),
            Self::Less => (a < b).into(),
            Self::AtMost => (a <= b).into(),
            Self::ToFloat => (a as f64).to_bits(),
            Self::FloatAdd => (x + y).to_bits(),
            Self::FloatSubtract => (x - y).to_bits(),
            Self::FloatMultiply => (x * y).to_bits(),
            Self::Divide => (x / y).to_bits(),
            Self::FloatMin => (if y < x { y } else { x }).to_bits(),
            Self::FloatMax => (if x < y { y } else { x }).to_bits(),
            Self::FloatEqual => (x == y).into(),
            Self::FloatUnequal => (x != y).into(),
            Self::FloatLess => (x < y).into(),
            Self::FloatAtMost => (x <= y).into(),
            Self::Abs => x.abs().to_bits(),
            Self::Sqrt => x.sqrt().to_bits(),
            Self::Floor => x.floor().to_bits(),
            // The platforms' own `powf` differ in the last bit.
            Self::Power => libm::pow(x, y).to_bits(),
            Self::Snap => number::snap(x, y).to_bits(),
            Self::ToInteger => x as i64 as u64,
        }
    }

    pub(super) fn is_unary(self) -> bool {
        use Operator::*;
        matches!(self, Copy | TrailingZeros | ToFloat | Abs | Sqrt | Floor | ToInteger)
    }

    /// True if it gives 0 or 1.
    pub(super) fn compares(self) -> bool {
        use Operator::*;
        matches!(
            self,
            Equal | Unequal | Less | AtMost | FloatEqual | FloatUnequal | FloatLess | FloatAtMost
        )
    }

    /// True if it takes too long to be worked out when its result may not be needed.
    pub(super) fn is_slow(self) -> bool {
        matches!(self, Self::Power | Self::Snap)
    }
}
