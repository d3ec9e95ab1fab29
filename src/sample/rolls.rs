//! The source of chance for playing one sampled battle again.

use crate::chance::{Chance, DicePool, Scripted, Seeded};

#[derive(Clone, Debug)]
pub(crate) enum Rolls {
    Seeded(Seeded),
    Scripted(Scripted),
}

macro_rules! forward {
    ($($method:ident($($argument:ident: $sort:ty),*) -> $result:ty;)*) => {$(
        fn $method(&mut self, $($argument: $sort),*) -> $result {
            match self {
                Self::Seeded(chance) => chance.$method($($argument),*),
                Self::Scripted(chance) => chance.$method($($argument),*),
            }
        }
    )*};
}

impl Chance for Rolls {
    forward! {
        sort_by_integers(items: &mut [u64], keys: &[u64], shuffles_ties: bool) -> ();
        subset(count: u64, chosen: &mut [u64]) -> ();
        by_totals(totals: &[u64]) -> u64;
        below(count: u64) -> u64;
        happens(probability: f64) -> bool;
        roll(pool: DicePool) -> u64;
        successes(tries: u32, probability: f64) -> u64;
        weighted(weights: &[f64]) -> usize;
    }
}
