//! Drawing units in proportion to their weights, without replacement.

use super::targets::List;
use super::{Frame, Rules};
use crate::formula::{Formula, Role};
use crate::program::{Bounds, Value};

/// The weight of a unit that has been drawn.
const DRAWN: i32 = -1;

impl<'b> Rules<'b> {
    /// Keeps `wanted` units of a list that has more, and gives their number.
    pub(super) fn draw_weighted(
        &self,
        list: &List<'b>,
        weight: &Formula,
        wanted: Value<'b>,
        frame: &Frame<'b>,
    ) -> Value<'b> {
        let (code, weights) = (self.code, self.scratch(frame).ranks);
        code.for_each(0, list.count, |place| {
            let frame = frame.with(Role::It, self.target_at(list, place).unit);
            code.store(weights, place, self.not_negative(self.value(weight, &frame), weight.site));
        });
        code.for_each(0, wanted, |_| code.store(weights, self.draw_one(list, frame), DRAWN));
        let kept = code.variable(Bounds::up_to(list.span.len()), 0);
        code.for_each(0, list.count, |place| {
            code.store(
                list.array,
                list.start + kept.get(),
                code.load(list.array, list.start + place),
            );
            kept.set(kept.get() + code.load(weights, place).lt(0));
        });
        kept.get()
    }

    /// Each unit, from the last, is drawn by its share of the weight up to it. That forks an exact battle once for each unit.
    fn draw_one(&self, list: &List<'b>, frame: &Frame<'b>) -> Value<'b> {
        let (code, scratch) = (self.code, self.scratch(frame));
        let has_weight = code.variable(Bounds::CONDITION, false);
        code.for_each(0, list.count, |place| {
            has_weight.set(has_weight.get() | code.load(scratch.ranks, place).gt(0))
        });
        // Units of weight 0 are drawn, evenly, only when no other is left.
        let weight_at = |place: Value<'b>| {
            let weight = code.load(scratch.ranks, place);
            has_weight.get().select(weight.max(0), weight.ge(0))
        };
        let sum = code.variable(scratch.sums.bounds, 0);
        code.for_each(0, list.count, |place| {
            sum.set(sum.get() + weight_at(place));
            code.store(scratch.sums, place, sum.get());
        });
        let drawn = code.variable(Bounds::up_to(list.span.len()), 0);
        code.block(|found| {
            code.for_each(0, list.count, |from_end| {
                drawn.set((list.count - 1 - from_end).max(0));
                let weight = weight_at(drawn.get());
                code.when(weight.gt(0), || {
                    code.jump_if(
                        code.roll_happens(weight / code.load(scratch.sums, drawn.get())),
                        found,
                    )
                });
            });
        });
        drawn.get()
    }
}
