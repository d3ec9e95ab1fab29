//! Values, and arithmetic on them. Each operator writes an instruction, unless the bounds already give the answer.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use super::{Bounds, Builder};
use crate::program::{Instruction, Operator, Register, Type};

/// A number that the program will have worked out at this point. It never changes.
#[derive(Clone, Copy)]
pub(crate) struct Value<'b> {
    pub(super) code: &'b Builder,
    /// A constant has none until it is used.
    pub(super) register: Option<Register>,
    pub(crate) bounds: Bounds,
}

pub(crate) trait IntoValue<'b>: Copy {
    fn into_value(self, code: &'b Builder) -> Value<'b>;
}

impl<'b> IntoValue<'b> for Value<'b> {
    fn into_value(self, _: &'b Builder) -> Self {
        self
    }
}

macro_rules! constants {
    ($($ty:ty => $number:expr),*) => {$(
        impl<'b> IntoValue<'b> for $ty {
            fn into_value(self, code: &'b Builder) -> Value<'b> {
                let number: fn($ty) -> f64 = $number;
                Value { code, register: None, bounds: Bounds::exactly(number(self)) }
            }
        }
    )*};
}

constants!(f64 => |it| it, i32 => f64::from, u32 => f64::from, bool => f64::from, usize => |it| it as f64);

impl<'b> Value<'b> {
    pub(crate) fn constant(self) -> Option<f64> {
        self.bounds.constant()
    }

    pub(crate) fn is_never(self) -> bool {
        self.constant() == Some(0.0)
    }

    /// The register that holds it as this type.
    pub(super) fn as_type(self, ty: Type) -> Register {
        let Some(register) = self.register else {
            return self.code.constant_register(self.bounds.low, ty);
        };
        let operator = match (self.bounds.ty(), ty) {
            (Type::Integer, Type::Float) => Operator::ToFloat,
            (Type::Float, Type::Integer) => Operator::ToInteger,
            _ => return register,
        };
        let to =
            self.code.fresh_register(Bounds { is_integer: ty == Type::Integer, ..self.bounds });
        self.code.push(Instruction::Compute(to, operator, register, register));
        to
    }

    pub(super) fn own_register(self) -> Register {
        self.as_type(self.bounds.ty())
    }

    /// The same value, which is known for some other reason to lie between these.
    pub(crate) fn assume(self, low: f64, high: f64) -> Self {
        let Bounds { low: was_low, high: was_high, is_integer } = self.bounds;
        let (low, high) = if is_integer { (low.ceil(), high.floor()) } else { (low, high) };
        let bounds = Bounds { low: was_low.max(low), high: was_high.min(high), is_integer };
        match bounds.low < bounds.high {
            true => Self { bounds, ..self },
            false => self.code.value(bounds.low.min(high)),
        }
    }

    pub(super) fn compute(
        self,
        operator: Operator,
        other: Self,
        operands: Type,
        bounds: Bounds,
    ) -> Self {
        self.code.define(bounds, |to| {
            let left = self.as_type(operands);
            let right = if operator.is_unary() { left } else { other.as_type(operands) };
            Instruction::Compute(to, operator, left, right)
        })
    }

    /// For an operator whose result is least and most at the ends of its operands.
    fn monotonic(self, operators: [Operator; 2], other: Self, apply: fn(f64, f64) -> f64) -> Self {
        let (a, b) = (self.bounds, other.bounds);
        let ends = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)];
        let is_integer = a.is_integer && b.is_integer && operators[0] != operators[1];
        let bounds = Bounds::around(&ends.map(|(a, b)| apply(a, b)), is_integer);
        self.compute(operators[usize::from(!bounds.is_integer)], other, bounds.ty(), bounds)
    }

    pub(crate) fn min(self, other: impl IntoValue<'b>) -> Self {
        match self.code.value(other) {
            other if self.bounds.high <= other.bounds.low => self,
            other if other.bounds.high <= self.bounds.low => other,
            other => self.monotonic([Operator::Min, Operator::FloatMin], other, f64::min),
        }
    }

    pub(crate) fn max(self, other: impl IntoValue<'b>) -> Self {
        match self.code.value(other) {
            other if self.bounds.low >= other.bounds.high => self,
            other if other.bounds.low >= self.bounds.high => other,
            other => self.monotonic([Operator::Max, Operator::FloatMax], other, f64::max),
        }
    }

    fn compare(self, operators: [Operator; 2], other: Self, always: bool, never: bool) -> Self {
        let bounds = Bounds::integers(f64::from(always), f64::from(!never));
        let ty = self.bounds.union(other.bounds).ty();
        self.compute(operators[usize::from(ty == Type::Float)], other, ty, bounds)
    }

    pub(crate) fn lt(self, other: impl IntoValue<'b>) -> Self {
        let other = self.code.value(other);
        let (a, b) = (self.bounds, other.bounds);
        if self.is_never() && b == Bounds::CONDITION {
            return other;
        }
        self.compare([Operator::Less, Operator::FloatLess], other, a.high < b.low, a.low >= b.high)
    }

    pub(crate) fn le(self, other: impl IntoValue<'b>) -> Self {
        let other = self.code.value(other);
        let (a, b, operators) =
            (self.bounds, other.bounds, [Operator::AtMost, Operator::FloatAtMost]);
        self.compare(operators, other, a.high <= b.low, a.low > b.high)
    }

    pub(crate) fn gt(self, other: impl IntoValue<'b>) -> Self {
        self.code.value(other).lt(self)
    }

    pub(crate) fn ge(self, other: impl IntoValue<'b>) -> Self {
        self.code.value(other).le(self)
    }

    /// Whether the two are sure to be equal, and whether they are sure to differ.
    fn likeness(self, other: Self) -> (bool, bool) {
        let (a, b) = (self.bounds, other.bounds);
        let is_same = self.register == other.register && (self.register.is_some() || a == b);
        (is_same, !is_same && (a.high < b.low || b.high < a.low))
    }

    pub(crate) fn eq(self, other: impl IntoValue<'b>) -> Self {
        let other = self.code.value(other);
        let (is_same, differs) = self.likeness(other);
        self.compare([Operator::Equal, Operator::FloatEqual], other, is_same, differs)
    }

    pub(crate) fn ne(self, other: impl IntoValue<'b>) -> Self {
        let other = self.code.value(other);
        if self.bounds == Bounds::CONDITION && other.is_never() {
            return self;
        }
        let (is_same, differs) = self.likeness(other);
        self.compare([Operator::Unequal, Operator::FloatUnequal], other, differs, is_same)
    }

    /// The first if this condition holds, or else the second, with no branch.
    pub(crate) fn select(self, then: impl IntoValue<'b>, otherwise: impl IntoValue<'b>) -> Self {
        let (then, otherwise) = (self.code.value(then), self.code.value(otherwise));
        let bounds = then.bounds.union(otherwise.bounds);
        match self.constant() {
            Some(0.0) => otherwise,
            Some(_) => then,
            None if bounds == Bounds::CONDITION && otherwise.is_never() => self & then,
            None if bounds == Bounds::CONDITION && then.constant() == Some(1.0) => self | otherwise,
            None => self.code.define(bounds, |to| {
                let [then, otherwise] = [then, otherwise].map(|it| it.as_type(bounds.ty()));
                Instruction::Select(to, self.own_register(), then, otherwise)
            }),
        }
    }

    pub(crate) fn abs(self) -> Self {
        let bounds = Bounds { low: 0.0, high: self.bounds.size(), ..self.bounds };
        match self.bounds {
            Bounds { low: 0.0.., .. } => self,
            Bounds { high: ..=0.0, .. } => -self,
            Bounds { is_integer: true, .. } => self.max(-self).assume(0.0, bounds.high),
            _ => self.compute(Operator::Abs, self, Type::Float, bounds),
        }
    }

    /// It must not be negative.
    pub(crate) fn sqrt(self) -> Self {
        let bounds = Bounds::floats(self.bounds.low.sqrt(), self.bounds.high.sqrt());
        self.compute(Operator::Sqrt, self, Type::Float, bounds)
    }

    /// The greatest integer that is not above it. It must be small enough to be one.
    pub(crate) fn floor(self) -> Self {
        if self.bounds.is_integer {
            return self;
        }
        let (low, high) = (self.bounds.low.floor(), self.bounds.high.floor());
        let whole = match low < 0.0 {
            true => self.compute(Operator::Floor, self, Type::Float, Bounds::floats(low, high)),
            false => self,
        };
        whole.compute(Operator::ToInteger, whole, Type::Float, Bounds::integers(low, high))
    }

    /// Whether it has no fraction.
    pub(crate) fn is_whole(self) -> Self {
        if self.bounds.is_integer {
            return self.code.value(true);
        }
        let bounds = Bounds::floats(self.bounds.low.floor(), self.bounds.high.floor());
        self.compute(Operator::Floor, self, Type::Float, bounds).eq(self)
    }

    /// Not a number where there is no real answer.
    pub(crate) fn power(self, exponent: Self) -> Self {
        self.compute(Operator::Power, exponent, Type::Float, Bounds::ANY_FLOAT)
    }

    /// See [`crate::number::snap`].
    pub(crate) fn snap(self, scale: Self) -> Self {
        let (Bounds { low, high, .. }, slack) = (self.bounds, scale.bounds.high * 1e-14);
        // Snapping never passes a whole number.
        let bounds = Bounds::floats(low.floor().max(low - slack), high.ceil().min(high + slack));
        self.compute(Operator::Snap, scale, Type::Float, bounds)
    }
}

impl<'b, T: IntoValue<'b>> Add<T> for Value<'b> {
    type Output = Self;

    fn add(self, other: T) -> Self {
        match self.code.value(other) {
            other if other.is_never() => self,
            other if self.is_never() => other,
            other => self.monotonic([Operator::Add, Operator::FloatAdd], other, |a, b| a + b),
        }
    }
}

impl<'b, T: IntoValue<'b>> Sub<T> for Value<'b> {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        let operators = [Operator::Subtract, Operator::FloatSubtract];
        match self.code.value(other) {
            other if other.is_never() => self,
            other => self.monotonic(operators, other, |a, b| a - b),
        }
    }
}

impl<'b, T: IntoValue<'b>> Mul<T> for Value<'b> {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        let operators = [Operator::Multiply, Operator::FloatMultiply];
        match self.code.value(other) {
            other if other.constant() == Some(1.0) => self,
            other if self.constant() == Some(1.0) => other,
            other => self.monotonic(operators, other, |a, b| a * b),
        }
    }
}

impl<'b, T: IntoValue<'b>> Div<T> for Value<'b> {
    type Output = Self;

    fn div(self, other: T) -> Self {
        match self.code.value(other) {
            other if other.constant() == Some(1.0) => self,
            other if other.bounds.low <= 0.0 && other.bounds.high >= 0.0 => {
                let is_positive = self.bounds.low >= 0.0 && other.bounds.low >= 0.0;
                let low = if is_positive { 0.0 } else { f64::NEG_INFINITY };
                self.compute(
                    Operator::Divide,
                    other,
                    Type::Float,
                    Bounds::floats(low, f64::INFINITY),
                )
            }
            other => self.monotonic([Operator::Divide; 2], other, |a, b| a / b),
        }
    }
}

impl Neg for Value<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.code.value(0) - self
    }
}

/// Both conditions hold. An integer may also be masked: with one that is not negative, or to clear its low bits.
impl<'b, T: IntoValue<'b>> BitAnd<T> for Value<'b> {
    type Output = Self;

    fn bitand(self, other: T) -> Self {
        let other = self.code.value(other);
        let (a, b) = (self.bounds, other.bounds);
        let are_conditions = Bounds::CONDITION.contains(a.union(b));
        match (a.constant(), b.constant()) {
            (Some(a), Some(b)) => self.code.value((a as i64 & b as i64) as f64),
            (Some(1.0), _) if are_conditions => other,
            (_, Some(1.0)) if are_conditions => self,
            _ => {
                let bounds = match (a.low < 0.0, b.low < 0.0) {
                    (false, false) => Bounds::integers(0.0, a.high.min(b.high)),
                    (false, true) => Bounds::integers(0.0, a.high),
                    (true, false) => Bounds::integers(0.0, b.high),
                    (true, true) => Bounds::integers(a.low + b.low, a.high),
                };
                self.compute(Operator::And, other, Type::Integer, bounds)
            }
        }
    }
}

/// Either condition holds.
impl<'b, T: IntoValue<'b>> BitOr<T> for Value<'b> {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        let other = self.code.value(other);
        match (self.constant(), other.constant()) {
            (Some(0.0), _) | (_, Some(1.0)) => other,
            (_, Some(0.0)) | (Some(1.0), _) => self,
            _ => self.compute(Operator::Or, other, Type::Integer, Bounds::CONDITION),
        }
    }
}

impl Not for Value<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.eq(0)
    }
}
