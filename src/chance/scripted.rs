//! Rolls read from a list, to play a known battle again.

use super::{Chance, Pool};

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
    fn below(&mut self, _: u64) -> u64 {
        self.next()
    }

    fn happens(&mut self, _: f64) -> bool {
        self.next() == 1
    }

    fn roll(&mut self, _: Pool) -> u64 {
        self.next()
    }

    fn successes(&mut self, _: u32, _: f64) -> u64 {
        self.next()
    }

    fn weighted(&mut self, _: &[f64]) -> usize {
        self.next() as usize
    }
}
