//! Rolls read from a list, to play a known battle again.

use super::{Chance, DicePool, certain_index, certain_successes};

#[derive(Clone, Debug, Default)]
pub(crate) struct Scripted(std::vec::IntoIter<u64>);

impl Scripted {
    pub(crate) fn new(rolls: Vec<u64>) -> Self {
        Self(rolls.into_iter())
    }

    fn next(&mut self) -> u64 {
        self.0.next().expect("a script is recorded from the same rules, so it has every roll")
    }
}

impl Chance for Scripted {
    fn below(&mut self, count: u64) -> u64 {
        if count == 1 { 0 } else { self.next() }
    }

    fn happens(&mut self, probability: f64) -> bool {
        self.successes(1, probability) == 1
    }

    fn roll(&mut self, pool: DicePool) -> u64 {
        pool.certain_sum().unwrap_or_else(|| self.next() + u64::from(pool.is_one_plain_die()))
    }

    fn successes(&mut self, tries: u32, probability: f64) -> u64 {
        certain_successes(tries, probability).unwrap_or_else(|| self.next())
    }

    fn weighted(&mut self, weights: &[f64]) -> usize {
        certain_index(weights).unwrap_or_else(|| self.next() as usize)
    }
}
