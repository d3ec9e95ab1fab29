//! The instructions that reach outside the program: rolls, checks and messages.

use super::{Array, Bounds, Builder, IntoValue, Label, Value};
use crate::chance::{DicePool, Keep, Reroll};
use crate::program::interpreter::MOST_MESSAGE_ARGUMENTS;
use crate::program::{CheckId, Instruction, MessageId, Roll, Sort, Type};

impl Builder {
    fn roll(&self, low: f64, high: f64, roll: Roll) -> Value<'_> {
        self.perform(Bounds::integers(low, high), |to| Instruction::Roll(to, roll.into()))
    }

    /// One of `0..count`, or 0 if the count is 0.
    pub(crate) fn roll_below<'b>(&'b self, count: impl IntoValue<'b>) -> Value<'b> {
        match self.value(count) {
            count if count.bounds.high <= 1.0 => self.value(0),
            count => {
                self.roll(0.0, count.bounds.high - 1.0, Roll::Below(count.as_type(Type::Integer)))
            }
        }
    }

    /// A probability below 0 or above 1 counts as 0 or 1.
    pub(crate) fn roll_happens<'b>(&'b self, probability: Value<'b>) -> Value<'b> {
        match probability.bounds {
            Bounds::CONDITION => probability,
            Bounds { is_integer: true, .. }
            | Bounds { low: 1.0.., .. }
            | Bounds { high: ..=0.0, .. } => probability.ge(1),
            _ => self.roll(0.0, 1.0, Roll::Happens(probability.as_type(Type::Float))),
        }
    }

    pub(crate) fn roll_pool(&self, pool: DicePool) -> Value<'_> {
        match pool {
            DicePool { count: 1, sides, keep: Keep::All, reroll: Reroll::Never } => {
                self.roll_below(sides as f64) + 1
            }
            _ => self.roll(pool.kept().into(), pool.most(), Roll::Pool(pool)),
        }
    }

    /// The sum can be [`Reroll::most_added`] times that of plain dice, and must still fit in an integer.
    pub(crate) fn roll_dice<'b>(
        &'b self,
        count: Value<'b>,
        sides: Value<'b>,
        reroll: Reroll,
    ) -> Value<'b> {
        match (count.constant(), sides.constant()) {
            (Some(1.0), _) if reroll == Reroll::Never => self.roll_below(sides) + 1,
            (Some(count), Some(sides)) => self.roll_pool(DicePool {
                count: count as u32,
                sides: sides as u64,
                keep: Keep::All,
                reroll,
            }),
            _ => {
                let most = count.bounds.high * sides.bounds.high * f64::from(reroll.most_added());
                let operands = [count, sides].map(|it| it.as_type(Type::Integer));
                self.roll(count.bounds.low, most, Roll::Dice(operands, reroll))
            }
        }
    }

    pub(crate) fn roll_successes<'b>(&'b self, tries: Value<'b>, chance: Value<'b>) -> Value<'b> {
        if tries.constant() == Some(1.0) {
            return self.roll_happens(chance);
        }
        let operands = [tries.as_type(Type::Integer), chance.as_type(Type::Float)];
        self.roll(0.0, tries.bounds.high, Roll::Successes(operands))
    }

    /// An index drawn in proportion to its weight, or one past the last if all of them are 0.
    pub(crate) fn roll_weighted<'b>(&'b self, weights: &[Value<'b>]) -> Value<'b> {
        let count = weights.len();
        let possible: Vec<usize> = (0..count).filter(|&at| !weights[at].is_never()).collect();
        match possible[..] {
            [] => self.value(count),
            [only] => weights[only].gt(0).select(only, count),
            _ => {
                let last = count - usize::from(weights.iter().any(|it| it.bounds.low > 0.0));
                if weights.iter().all(|it| it.bounds.is_integer)
                    && weights.iter().map(|it| it.bounds.high).sum::<f64>() < 1e18
                {
                    let totals = Self::running_totals(weights);
                    let drawn = self.roll_by_totals(&totals);
                    return totals[..last]
                        .iter()
                        .fold(self.value(0), |passed, total| passed + total.le(drawn));
                }
                let weights = weights.iter().map(|weight| weight.as_type(Type::Float));
                self.roll(0.0, count as f64, Roll::Weighted(weights.collect())).min(last)
            }
        }
    }

    /// The first of the weights, the sum of the first two, and so on.
    pub(crate) fn running_totals<'b>(weights: &[Value<'b>]) -> Vec<Value<'b>> {
        let mut totals = weights.to_vec();
        (1..totals.len()).for_each(|at| totals[at] = totals[at - 1] + weights[at]);
        totals
    }

    /// See [`crate::chance::Chance::by_totals`]. There must be a total.
    pub(crate) fn roll_by_totals<'b>(&'b self, totals: &[Value<'b>]) -> Value<'b> {
        let most = (totals[totals.len() - 1].bounds.high - 1.0).max(0.0);
        self.roll(
            0.0,
            most,
            Roll::ByTotals(totals.iter().map(|it| it.as_type(Type::Integer)).collect()),
        )
    }

    /// Fills the start of an array with `wanted` different numbers below `count`, in rising order.
    pub(crate) fn roll_subset(&self, array: Array, count: Value<'_>, wanted: Value<'_>) {
        self.push(Instruction::Subset(
            array.region,
            [count, wanted].map(|it| it.as_type(Type::Integer)),
        ));
    }

    /// Orders the first `count` items by their keys, highest first. Ties are shuffled or keep their order.
    pub(crate) fn sort(&self, items: Array, keys: Array, count: Value<'_>, shuffles_ties: bool) {
        if !items.is_used() {
            return;
        }
        let (key_type, count) = (keys.bounds.ty(), count.as_type(Type::Integer));
        let sort = Sort { keys: keys.region, key_type, items: items.region, count, shuffles_ties };
        self.push(Instruction::Sort(sort.into()));
    }

    /// Stops the program unless the condition holds. `check` is asked for only if it might not.
    pub(crate) fn check<'b>(
        &'b self,
        condition: Value<'b>,
        details: &[Value<'b>],
        check: impl FnOnce() -> CheckId,
    ) {
        if condition.constant() != Some(1.0) {
            let detail = |at: usize| details.get(at).unwrap_or(&condition).own_register();
            self.push(Instruction::Check(condition.own_register(), check(), [0, 1].map(detail)));
        }
    }

    /// Within `body`, a check that fails jumps to `handler`. Whatever it calls must not be recursive.
    pub(crate) fn catching<T>(&self, handler: Label, body: impl FnOnce() -> T) -> T {
        let outer = self.draft.borrow_mut().handler.replace(handler);
        let result = body();
        self.draft.borrow_mut().handler = outer;
        result
    }

    pub(crate) fn send(&self, message: MessageId, arguments: &[Value<'_>]) {
        assert!(arguments.len() <= MOST_MESSAGE_ARGUMENTS);
        self.push(Instruction::Send(
            message,
            arguments.iter().map(|it| it.own_register()).collect(),
        ));
    }

    pub(crate) fn halt(&self) {
        self.push(Instruction::Halt);
    }
}
