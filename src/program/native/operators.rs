//! The machine instructions for each operator.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, Value, types};

use super::ranges::constant_of;
use super::translator::Translator;
use crate::program::Operator;

extern "C" fn power(base: f64, exponent: f64) -> f64 {
    f64::from_bits(Operator::Power.apply(base.to_bits(), exponent.to_bits()))
}

extern "C" fn snap(value: f64, scale: f64) -> f64 {
    f64::from_bits(Operator::Snap.apply(value.to_bits(), scale.to_bits()))
}

impl Translator<'_> {
    /// A comparison gives a byte.
    pub(super) fn compute(&mut self, operator: Operator, a: Value, b: Value) -> Value {
        let factor = constant_of(&self.builder.func.dfg, b).map(i64::cast_unsigned);
        let shift = factor.filter(|it| it.is_power_of_two()).map(u64::ilog2);
        let ins = self.builder.ins();
        match operator {
            Operator::Copy => a,
            Operator::Add => ins.iadd(a, b),
            Operator::Subtract => ins.isub(a, b),
            Operator::Multiply => match shift {
                Some(shift) => ins.ishl_imm_u(a, i64::from(shift)),
                None => ins.imul(a, b),
            },
            Operator::ShiftLeft => ins.ishl(a, b),
            Operator::ShiftRight => ins.sshr(a, b),
            Operator::TrailingZeros => ins.ctz(a),
            Operator::Min => ins.smin(a, b),
            Operator::Max => ins.smax(a, b),
            Operator::And => ins.band(a, b),
            Operator::Or => ins.bor(a, b),
            Operator::Equal => ins.icmp(IntCC::Equal, a, b),
            Operator::Unequal => ins.icmp(IntCC::NotEqual, a, b),
            Operator::Less => ins.icmp(IntCC::SignedLessThan, a, b),
            Operator::AtMost => ins.icmp(IntCC::SignedLessThanOrEqual, a, b),
            Operator::ToFloat => ins.fcvt_from_sint(types::F64, a),
            Operator::FloatAdd => ins.fadd(a, b),
            Operator::FloatSubtract => ins.fsub(a, b),
            Operator::FloatMultiply => ins.fmul(a, b),
            Operator::Divide => ins.fdiv(a, b),
            Operator::FloatMin | Operator::FloatMax => {
                let [less, more] = if operator == Operator::FloatMin { [b, a] } else { [a, b] };
                let takes_second = ins.fcmp(FloatCC::LessThan, less, more);
                self.builder.ins().select(takes_second, b, a)
            }
            Operator::FloatEqual => ins.fcmp(FloatCC::Equal, a, b),
            Operator::FloatUnequal => ins.fcmp(FloatCC::NotEqual, a, b),
            Operator::FloatLess => ins.fcmp(FloatCC::LessThan, a, b),
            Operator::FloatAtMost => ins.fcmp(FloatCC::LessThanOrEqual, a, b),
            Operator::Abs => ins.fabs(a),
            Operator::Sqrt => ins.sqrt(a),
            Operator::Floor => ins.floor(a),
            Operator::ToInteger => ins.fcvt_to_sint_sat(types::I64, a),
            Operator::Power => self.call_rust(power as *const (), &[a, b], types::F64),
            Operator::Snap => self.call_rust(snap as *const (), &[a, b], types::F64),
        }
    }
}
