//! The source of every roll. The engine asks; a source draws at random, tries every value or reads a script.

mod alias;
mod exhaustive;
mod odds;
mod scripted;
pub(crate) mod seeded;
#[cfg(test)]
mod tests;

pub(crate) use alias::Alias;
pub(crate) use exhaustive::Exhaustive;
pub(crate) use scripted::Scripted;
pub(crate) use seeded::{Seeded, Stream, fraction};

use smallvec::SmallVec;

use crate::number;

/// It goes up whenever battle N of a seed becomes another battle, so that shards of the two are not mixed.
pub(crate) const DICE_VERSION: u32 = 2;

pub(crate) const MOST_DICE: u32 = 10_000;

pub(crate) const MOST_EXPLOSIONS: u32 = 50;

/// Dice that are rolled together and added up, such as `4d6kh3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DicePool {
    pub(crate) count: u32,
    pub(crate) sides: u64,
    pub(crate) keep: Keep,
    /// Only a pool that keeps all its dice may roll them again.
    pub(crate) reroll: Reroll,
}

impl DicePool {
    /// How many dice are added up.
    pub(crate) fn kept(self) -> u32 {
        match self.keep {
            Keep::All => self.count,
            Keep::Highest(kept) | Keep::Lowest(kept) => kept,
        }
    }

    /// The largest sum that it can give.
    pub(crate) fn most(self) -> f64 {
        f64::from(self.kept()) * self.sides as f64 * f64::from(self.reroll.most_added())
    }

    fn certain_sum(self) -> Option<u64> {
        (self.count == 0 || self.sides == 1).then(|| self.most() as u64)
    }

    /// Such a pool is rolled with [`Chance::below`].
    fn is_one_plain_die(self) -> bool {
        self.count == 1 && self.keep == Keep::All && self.reroll == Reroll::Never
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(not(test), allow(dead_code, reason = "no formula asks for `Once` yet"))]
pub(crate) enum Reroll {
    Never,
    /// A die that shows its highest face is rolled again and added, at most [`MOST_EXPLOSIONS`] times.
    Explode,
    /// A die that shows this or less is rolled once more, and the second roll stands.
    Once(u64),
}

impl Reroll {
    /// The most rolls of one die that are added up.
    pub(crate) fn most_added(self) -> u32 {
        if self == Self::Explode { 1 + MOST_EXPLOSIONS } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Keep {
    All,
    Highest(u32),
    Lowest(u32),
}

pub(crate) trait Chance {
    /// Native code can draw only from a seeded source.
    fn as_seeded(&mut self) -> Option<&mut Seeded> {
        None
    }

    /// One of `0..count`, all equally likely. `count` is at least 1.
    fn below(&mut self, count: u64) -> u64;

    /// A probability below 0 or above 1 counts as 0 or 1.
    fn happens(&mut self, probability: f64) -> bool;

    fn roll(&mut self, pool: DicePool) -> u64;

    fn successes(&mut self, tries: u32, probability: f64) -> u64;

    /// An index drawn in proportion to its weight, or one past the last if all of them are 0.
    fn weighted(&mut self, weights: &[f64]) -> usize;

    /// A weighted draw, given the running totals of whole weights. The index drawn is that of the first total that is
    /// above the result. Any such result will do, so a source that tries every value has only one to try for each index.
    fn by_totals(&mut self, totals: &[u64]) -> u64 {
        let before = |index: usize| index.checked_sub(1).map_or(0, |last| totals[last]);
        let weights = (0..totals.len()).map(|index| (totals[index] - before(index)) as f64);
        before(self.weighted(&weights.collect::<SmallVec<[f64; 16]>>()))
    }

    /// Fills `chosen` with different numbers below `count`, in rising order. Every such set is as likely.
    fn subset(&mut self, count: u64, chosen: &mut [u64]) {
        subset_in_order(self, count, chosen);
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }

    /// Orders items by their keys, highest first. Ties are shuffled or keep their order.
    fn sort(&mut self, items: &mut [u64], key: impl Fn(usize) -> f64, shuffles_ties: bool) {
        let mut ranked: Vec<(f64, u64)> =
            items.iter().enumerate().map(|(place, &item)| (key(place) + 0.0, item)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        if shuffles_ties {
            ranked.chunk_by_mut(|a, b| number::equal(a.0, b.0)).for_each(|tied| self.shuffle(tied));
        }
        items.iter_mut().zip(ranked).for_each(|(item, ranked)| *item = ranked.1);
    }

    /// The same for keys that are `i64`s, which a source may do more quickly.
    fn sort_by_integers(&mut self, items: &mut [u64], keys: &[u64], shuffles_ties: bool) {
        self.sort(items, |place| keys[place] as i64 as f64, shuffles_ties);
    }
}

/// Takes each number in turn or leaves it, so that there is only one way to reach each set.
fn subset_in_order(chance: &mut (impl Chance + ?Sized), count: u64, chosen: &mut [u64]) {
    let (mut next, wanted) = (0, chosen.len());
    for (taken, number) in chosen.iter_mut().enumerate() {
        while !chance.happens((wanted - taken) as f64 / (count - next) as f64) {
            next += 1;
        }
        (*number, next) = (next, next + 1);
    }
}

/// How many tries succeed, if that is certain. Such a roll is neither a fork nor a line of a script.
fn certain_successes(tries: u32, probability: f64) -> Option<u64> {
    match probability {
        1.0.. => Some(tries.into()),
        _ => (probability <= 0.0 || tries == 0).then_some(0),
    }
}

/// The result of a weighted draw, if no more than one weight is above 0.
fn certain_index(weights: &[f64]) -> Option<usize> {
    let mut possible = (0..weights.len()).filter(|&index| weights[index] > 0.0);
    let first = possible.next().unwrap_or(weights.len());
    possible.next().is_none().then_some(first)
}
