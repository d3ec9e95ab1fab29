//! The source of every roll. The engine asks; a source draws at random, tries every value or reads a script.

mod alias;
mod every;
mod odds;
mod scripted;
mod seeded;
#[cfg(test)]
mod tests;

pub(crate) use alias::{Alias, Lots, Tray};
pub(crate) use every::Every;
pub(crate) use scripted::Scripted;
pub(crate) use seeded::{Seeded, Stream, fraction};

pub(crate) const MOST_DICE: u32 = 10_000;

/// Dice that are rolled together and added up, such as `4d6kh3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pool {
    pub(crate) count: u32,
    pub(crate) sides: u64,
    pub(crate) keep: Keep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Keep {
    All,
    Highest(u32),
    Lowest(u32),
}

pub(crate) trait Chance {
    /// Whether an action stops between its targets and repeats, so that equal states can be merged there.
    const PAUSES: bool = false;

    /// 64 random bits, from a source that has them. Any other is asked for each roll.
    #[inline(always)]
    fn draw(&mut self) -> Option<u64> {
        None
    }

    /// One of `0..count`, all equally likely. `count` is at least 1.
    fn below(&mut self, count: u64) -> u64;

    /// `probability` is strictly between 0 and 1.
    fn happens(&mut self, probability: f64) -> bool;

    fn roll(&mut self, pool: Pool) -> u64;

    /// `probability` is strictly between 0 and 1.
    fn successes(&mut self, tries: u32, probability: f64) -> u64;

    /// An index into `weights`, which are all above 0.
    fn weighted(&mut self, weights: &[f64]) -> usize;

    fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }
}
