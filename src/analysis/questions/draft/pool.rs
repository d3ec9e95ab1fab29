//! The parties that can be made of some units.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::chance::{Chance, Seeded, Stream};

/// Up to this many parties are all tried. Of more, this many are sampled.
pub(super) const MOST_PARTIES: usize = 2_000;

/// The places of its members among a pool's units, in order.
pub(super) type Party = Vec<usize>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pool {
    /// In the order in which they stand in a party.
    pub(super) units: Vec<String>,
    pub(super) kept: Party,
    /// How many places are left to fill.
    pub(super) places: usize,
    pub(super) repeats: bool,
}

impl Pool {
    /// The units that can fill a place.
    pub(super) fn candidates(&self) -> Vec<usize> {
        (0..self.units.len()).filter(|unit| self.repeats || !self.kept.contains(unit)).collect()
    }

    /// A party is a choice of `places` different numbers below this. With repeats, the nth lowest
    /// of them stands for the candidate n - 1 before it, so that neighbours are copies.
    fn numbers(&self) -> usize {
        self.candidates().len() + if self.repeats { self.places.saturating_sub(1) } else { 0 }
    }

    fn party(&self, numbers: &[usize], candidates: &[usize]) -> Party {
        let chosen = numbers.iter().enumerate();
        let chosen =
            chosen.map(|(nth, number)| candidates[number - if self.repeats { nth } else { 0 }]);
        let mut party: Party = chosen.chain(self.kept.iter().copied()).collect();
        party.sort_unstable();
        party
    }

    /// How many parties there are.
    pub(super) fn size(&self) -> f64 {
        let spare = (self.numbers() - self.places) as f64;
        (1..=self.places).fold(1.0, |size, nth| (size * (spare + nth as f64) / nth as f64).round())
    }

    pub(super) fn is_small(&self) -> bool {
        self.size() <= MOST_PARTIES as f64
    }

    /// Every party of a small pool, in listed order.
    pub(super) fn all(&self) -> Vec<Party> {
        let (candidates, spare) = (self.candidates(), self.numbers() - self.places);
        let (mut numbers, mut parties) = (Vec::from_iter(0..self.places), Vec::new());
        loop {
            parties.push(self.party(&numbers, &candidates));
            let Some(nth) = (0..self.places).rfind(|&nth| numbers[nth] < spare + nth) else {
                return parties;
            };
            let next = numbers[nth] + 1;
            numbers[nth..].iter_mut().zip(next..).for_each(|(number, next)| *number = next);
        }
    }

    /// Different parties of a large pool, each as likely as any other.
    pub(super) fn sample(&self, seed: u64) -> Vec<Party> {
        // No battle has the number 0.
        let (mut chance, mut parties) = (Seeded::new(Stream::new(seed), 0), IndexSet::new());
        let (candidates, end) = (self.candidates(), self.numbers());
        while parties.len() < MOST_PARTIES {
            // This is Floyd's way to draw without replacement.
            let mut numbers = Vec::new();
            for last in end - self.places..end {
                let drawn = chance.below(last as u64 + 1) as usize;
                numbers.push(if numbers.contains(&drawn) { last } else { drawn });
            }
            numbers.sort_unstable();
            parties.insert(self.party(&numbers, &candidates));
        }
        parties.into_iter().collect()
    }

    /// The parties that have one of `newcomers` in the place of one member, the first newcomer's first.
    pub(super) fn neighbours(&self, party: &Party, newcomers: &[usize]) -> Vec<Party> {
        let copies = |party: &Party, unit: usize| party.iter().filter(|&&it| it == unit).count();
        let mut neighbours = Vec::new();
        for &newcomer in newcomers.iter().filter(|unit| self.repeats || !party.contains(unit)) {
            for (place, &member) in party.iter().enumerate() {
                if copies(party, member) > copies(&self.kept, member) {
                    let mut neighbour = party.clone();
                    neighbour[place] = newcomer;
                    neighbour.sort_unstable();
                    neighbours.push(neighbour);
                }
            }
        }
        neighbours
    }

    /// Writes a party as a team is written on the command line.
    pub(super) fn name(&self, party: &Party) -> String {
        party.iter().map(|&unit| &*self.units[unit]).collect::<Vec<_>>().join(",")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pool(units: usize, kept: &[usize], places: usize, repeats: bool) -> Pool {
        Pool {
            units: (0..units).map(|it| it.to_string()).collect(),
            kept: kept.to_vec(),
            places,
            repeats,
        }
    }

    #[test]
    fn parties_are_listed_in_order_and_counted() {
        assert_eq!(pool(4, &[1], 2, false).all(), [[0, 1, 2], [0, 1, 3], [1, 2, 3]]);
        assert_eq!(pool(2, &[1], 2, true).all(), [[0, 0, 1], [0, 1, 1], [1, 1, 1]]);
        assert_eq!(pool(2, &[0, 1], 0, false).all(), [[0, 1]]);
        assert_eq!([false, true].map(|it| pool(40, &[], 4, it).size()), [91_390.0, 123_410.0]);
    }

    #[test]
    fn a_sample_with_repeats_is_even_over_parties_and_not_over_draws() {
        // Of the 123,410 parties 91,390 have no copies, where four free draws would have none 86% of the time.
        let sample = pool(40, &[], 4, true).sample(1);
        let plain = sample.iter().filter(|party| party.windows(2).all(|it| it[0] != it[1])).count();
        assert!((1_481 - 70..=1_481 + 70).contains(&plain), "{plain}");
    }
}
