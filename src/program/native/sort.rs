//! Sorts a few items with no branch and no call. The result is that of [`crate::chance::Seeded`], draw for draw.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Endianness, InstBuilder, MemFlagsData, Value, types};

use super::translator::Translator;
use crate::program::{Body, Instruction, Sort, Type};

const MOST_ITEMS: u64 = 16;

/// The ranks in one vector.
const LANES: usize = 4;

/// A key must be smaller in size than this.
const KEY_LIMIT: i64 = 1 << 14;

/// The number of items, if the sort is one to write out.
pub(super) fn inline_count(sort: &Sort, body: &Body) -> Option<usize> {
    let count = body.registers[sort.count.index()].constant?;
    let most = MOST_ITEMS.min(sort.items.length.min(sort.keys.length).into());
    (sort.key_type == Type::Integer && (2..=most).contains(&count)).then_some(count as usize)
}

impl Translator<'_> {
    /// Each item goes to the place that is the number of higher ranks. Large keys and tied ranks are left to Rust.
    pub(super) fn sort(&mut self, instruction: &Instruction, sort: &Sort, count: usize) {
        let before = self.generator_state();
        let (ranks, key_bits) = self.ranks(sort, count);
        let mut higher = vec![self.zeros(); ranks.len()];
        for other in 0..count {
            let lanes = [0, 1, 2, 3].map(|byte| (4 * (other % LANES) + byte) as u8).repeat(LANES);
            let lanes = self.builder.func.dfg.immediates.push(lanes.into());
            let bytes = self.reinterpret(ranks[other / LANES], types::I8X16);
            let rank = self.builder.ins().shuffle(bytes, bytes, lanes);
            let rank = self.reinterpret(rank, types::I32X4);
            for (&own, higher) in ranks.iter().zip(&mut higher) {
                // A lane is -1 where the comparison holds.
                let is_higher = self.builder.ins().icmp(IntCC::SignedGreaterThan, rank, own);
                *higher = self.builder.ins().isub(*higher, is_higher);
            }
        }
        let sums = higher.iter().copied().reduce(|sums, it| self.builder.ins().iadd(sums, it));
        let sums = sums.expect("there is something to sort");
        let parts: Vec<Value> = (0..LANES).map(|lane| self.lane(sums, lane)).collect();
        let sum = parts.into_iter().reduce(|sum, it| self.builder.ins().iadd(sum, it));

        let [in_rust, end] = [(); 2].map(|()| self.builder.create_block());
        self.builder.set_cold_block(in_rust);
        // A tie leaves out a place, and so lowers the sum. The lanes that are left over rank below every item.
        let expected = count * (count - 1) / 2 + (LANES * ranks.len() - count) * count;
        let without_ties = (IntCC::Equal, sum.expect("a vector has lanes"), expected as i64);
        for (comparison, value, limit) in
            [(IntCC::UnsignedLessThan, key_bits, 2 * KEY_LIMIT), without_ties]
        {
            let (holds, next) = (
                self.builder.ins().icmp_imm_u(comparison, value, limit),
                self.builder.create_block(),
            );
            self.builder.ins().brif(holds, next, &[], in_rust, &[]);
            self.go_on_in(next);
        }
        // They wait as floats, which have registers to spare.
        let items: Vec<Value> =
            (0..count).map(|at| self.load_cell(types::F64, sort.items, at)).collect();
        for (at, item) in items.into_iter().enumerate() {
            let place = self.lane(higher[at / LANES], at % LANES);
            let at = self.masked_address(sort.items, place);
            self.store(at, item);
        }
        self.builder.ins().jump(end, &[]);
        self.go_on_in(in_rust);
        self.set_generator_state(before);
        self.outline(instruction);
        self.builder.ins().jump(end, &[]);
        self.go_on_in(end);
    }

    /// Each key with 16 bits of tie-break below it, in vectors. Also gives all the bits of the keys, each raised by the limit.
    fn ranks(&mut self, sort: &Sort, count: usize) -> (Vec<Value>, Value) {
        let draws = if sort.shuffles_ties { count.max(8).div_ceil(LANES) } else { 0 };
        let draws: Vec<Value> = (0..draws).map(|_| self.draw()).collect();
        let (mut ranks, mut key_bits) = (Vec::new(), self.integer(0));
        for first in (0..count).step_by(LANES) {
            let mut keys = self.zeros();
            for (lane, at) in (0..).zip(first..count.min(first + LANES)) {
                let key = self.load_cell(types::I64, sort.keys, at);
                let raised = self.builder.ins().iadd_imm_s(key, KEY_LIMIT);
                key_bits = self.builder.ins().bor(key_bits, raised);
                let narrow = self.builder.ins().ireduce(types::I32, raised);
                keys = self.builder.ins().insertlane(keys, narrow, lane);
            }
            let in_listed_order =
                (0..LANES).map(|lane| (count.saturating_sub(first + lane) as u64) << (16 * lane));
            let bits = draws
                .get(first / LANES)
                .copied()
                .unwrap_or_else(|| self.integer(in_listed_order.sum::<u64>() as i64));
            let bits = self.builder.ins().scalar_to_vector(types::I64X2, bits);
            let quarters = self.reinterpret(bits, types::I16X8);
            let tie_breaks = self.builder.ins().uwiden_low(quarters);
            let keys = self.builder.ins().ishl_imm_u(keys, 16);
            ranks.push(self.builder.ins().bor(keys, tie_breaks));
        }
        (ranks, key_bits)
    }

    fn lane(&mut self, vector: Value, lane: usize) -> Value {
        let number = self.builder.ins().extractlane(vector, lane as u8);
        self.builder.ins().uextend(types::I64, number)
    }

    fn zeros(&mut self) -> Value {
        let bytes = self.builder.func.dfg.constants.insert(vec![0u8; 16].into());
        self.builder.ins().vconst(types::I32X4, bytes)
    }

    fn reinterpret(&mut self, vector: Value, ty: types::Type) -> Value {
        self.builder.ins().bitcast(
            ty,
            MemFlagsData::new().with_endianness(Endianness::Little),
            vector,
        )
    }
}
