//! Rolls in machine code. Each draws just as [`crate::chance::Seeded`] does.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, Value, types};

use super::GENERATOR;
use super::translator::Translator;

use crate::chance::seeded::{FRACTION_BITS, WYRAND, dice_per_draw};
use crate::chance::{DicePool, Keep};
use crate::program::Roll;

const FRACTIONS: f64 = (1u64 << FRACTION_BITS) as f64;

impl Translator<'_> {
    pub(super) fn generator_state(&mut self) -> Value {
        let known = self.generator.filter(|&(block, _)| block == self.builder.current_block());
        known.map(|(_, state)| state).unwrap_or_else(|| {
            let at = self.reserved(GENERATOR);
            self.load(types::I64, at)
        })
    }

    pub(super) fn set_generator_state(&mut self, state: Value) {
        let at = self.reserved(GENERATOR);
        self.store(at, state);
        self.generator = Some((self.builder.current_block(), state));
    }

    pub(super) fn draw(&mut self) -> Value {
        let state = self.generator_state();
        let [increment, bits] = WYRAND.map(|it| self.integer(it as i64));
        let next = self.builder.ins().iadd(state, increment);
        let kept = self.if_active(next, state);
        self.set_generator_state(kept);
        let flipped = self.builder.ins().bxor(next, bits);
        let [a, b] = [next, flipped].map(|it| self.builder.ins().uextend(types::I128, it));
        let product = self.builder.ins().imul(a, b);
        let (low, high) = self.builder.ins().isplit(product);
        self.builder.ins().bxor(high, low)
    }

    /// A fraction from 0 to 1, times [`FRACTIONS`].
    fn draw_numerator(&mut self) -> Value {
        let (draw, shift) = (self.draw(), self.integer((u64::BITS - FRACTION_BITS).into()));
        self.builder.ins().ushr(draw, shift)
    }

    fn draw_fraction(&mut self) -> Value {
        let numerator = self.draw_numerator();
        let numerator = self.builder.ins().fcvt_from_sint(types::F64, numerator);
        let scale = self.builder.ins().f64const(1.0 / FRACTIONS);
        self.builder.ins().fmul(numerator, scale)
    }

    pub(super) fn roll(&mut self, roll: &Roll) -> Value {
        match *roll {
            Roll::Below(count) => {
                let (draw, count) = (self.draw(), self.get(count));
                self.builder.ins().umulhi(draw, count)
            }
            Roll::Happens(probability) => match self.constant(probability) {
                Some(bits) => {
                    let threshold = self.integer((f64::from_bits(bits) * FRACTIONS).ceil() as i64);
                    let numerator = self.draw_numerator();
                    self.builder.ins().icmp(IntCC::SignedLessThan, numerator, threshold)
                }
                None => {
                    let (fraction, probability) = (self.draw_fraction(), self.get(probability));
                    self.builder.ins().fcmp(FloatCC::LessThan, fraction, probability)
                }
            },
            Roll::Pool(pool) => self.roll_pool(pool),
            Roll::Weighted(ref weights) => {
                let mut sums: Vec<Value> = Vec::new();
                for &weight in weights {
                    let weight = self.get(weight);
                    sums.push(
                        sums.last().map_or(weight, |&sum| self.builder.ins().fadd(sum, weight)),
                    );
                }
                let fraction = self.draw_fraction();
                let mark = self.builder.ins().fmul(fraction, sums[sums.len() - 1]);
                sums.into_iter().fold(self.integer(0), |passed, sum| {
                    let is_passed = self.builder.ins().fcmp(FloatCC::LessThanOrEqual, sum, mark);
                    let is_passed = self.widen(is_passed);
                    self.builder.ins().iadd(passed, is_passed)
                })
            }
            Roll::ByTotals(ref totals) => self.roll(&Roll::Below(totals[totals.len() - 1])),
            Roll::Dice(..) | Roll::Successes(_) => unreachable!("these are not inline"),
        }
    }

    fn roll_pool(&mut self, DicePool { count, sides, keep, .. }: DicePool) -> Value {
        let (shared, sides) = (dice_per_draw(sides), self.integer(sides as i64));
        let mut rest = self.draw();
        let mut result = self.builder.ins().umulhi(rest, sides);
        for die in 1..count {
            rest =
                if die % shared == 0 { self.draw() } else { self.builder.ins().imul(rest, sides) };
            let face = self.builder.ins().umulhi(rest, sides);
            result = match keep {
                Keep::All => self.builder.ins().iadd(result, face),
                Keep::Highest(_) => self.builder.ins().smax(result, face),
                Keep::Lowest(_) => self.builder.ins().smin(result, face),
            };
        }
        let least = self.integer(if keep == Keep::All { count.into() } else { 1 });
        self.builder.ins().iadd(result, least)
    }
}
