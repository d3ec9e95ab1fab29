//! Tries every value of every roll: run the same stretch of battle again until [`Exhaustive::next_path`] is false.

use rustc_hash::FxHashMap;

use super::odds::{self, RollDistribution};
use super::{Chance, DicePool, Seeded, certain_index, certain_successes};

#[derive(Clone, Copy, Debug)]
struct Fork {
    taken: u64,
    branches: u64,
    value: u64,
}

#[derive(Debug)]
pub(crate) struct Exhaustive {
    forks: Vec<Fork>,
    /// How many rolls the path under way has asked for.
    depth: usize,
    probability: f64,
    pools: FxHashMap<DicePool, RollDistribution>,
    binomials: FxHashMap<(u32, u64), Vec<f64>>,
    /// Multiplications left for working out the odds of dice pools.
    allowance: f64,
    /// If it is here, each new fork is taken as the dice fall, and not from its first branch on.
    dice: Option<Seeded>,
}

impl Exhaustive {
    pub(crate) fn new(allowance: f64) -> Self {
        let (pools, binomials) = Default::default();
        Self {
            forks: Vec::new(),
            depth: 0,
            probability: 1.0,
            pools,
            binomials,
            allowance,
            dice: None,
        }
    }

    /// Makes the first path a random one, drawn with its own probability. There is then no next path.
    pub(crate) fn draw_with(&mut self, dice: Option<Seeded>) {
        self.dice = dice;
    }

    pub(crate) fn first_path(&mut self) {
        self.forks.clear();
        (self.depth, self.probability) = (0, 1.0);
    }

    pub(crate) fn next_path(&mut self) -> bool {
        (self.depth, self.probability) = (0, 1.0);
        while let Some(fork) = self.forks.last_mut() {
            fork.taken += 1;
            if fork.taken < fork.branches {
                return true;
            }
            self.forks.pop();
        }
        false
    }

    /// Of the path so far.
    pub(crate) fn probability(&self) -> f64 {
        self.probability
    }

    pub(crate) fn has_forked(&self) -> bool {
        self.probability < 1.0
    }

    /// How many paths there would be if all forked as this one did.
    pub(crate) fn breadth(&self) -> f64 {
        self.forks.iter().map(|fork| fork.branches as f64).product()
    }

    /// True once a pool was too large to work out. The paths are then incomplete.
    pub(crate) fn is_incomplete(&self) -> bool {
        self.allowance < 0.0
    }

    /// The path just run, as [`super::Scripted`] takes it.
    pub(crate) fn rolls(&self) -> impl Iterator<Item = u64> {
        self.forks.iter().map(|fork| fork.value)
    }

    fn fork(&mut self, branches: u64, draw: impl FnOnce(&Self, &mut Seeded) -> u64) -> u64 {
        if self.depth == self.forks.len() {
            let mut dice = self.dice;
            let taken = dice.as_mut().map_or(0, |dice| draw(self, dice).min(branches - 1));
            self.dice = dice;
            self.forks.push(Fork { taken, branches, value: 0 });
        }
        self.forks[self.depth].taken
    }

    fn answer(&mut self, value: u64, probability: f64) -> u64 {
        self.forks[self.depth].value = value;
        self.depth += 1;
        self.probability *= probability;
        value
    }
}

impl Chance for Exhaustive {
    fn below(&mut self, count: u64) -> u64 {
        if count == 1 {
            return 0;
        }
        let taken = self.fork(count, |_, dice| dice.below(count));
        self.answer(taken, 1.0 / count as f64)
    }

    fn happens(&mut self, probability: f64) -> bool {
        if let Some(successes) = certain_successes(1, probability) {
            return successes == 1;
        }
        let taken = self.fork(2, |_, dice| dice.happens(probability).into());
        self.answer(taken, if taken == 1 { probability } else { 1.0 - probability }) == 1
    }

    fn roll(&mut self, pool: DicePool) -> u64 {
        if let Some(sum) = pool.certain_sum() {
            return sum;
        }
        if pool.is_one_plain_die() {
            return self.below(pool.sides) + 1;
        }
        if !self.pools.contains_key(&pool) {
            self.allowance -= odds::cost(pool);
            if self.is_incomplete() {
                return pool.count.into();
            }
            self.pools.insert(pool, odds::of_pool(pool));
        }
        let taken = self.fork(self.pools[&pool].len() as u64, |every, dice| {
            let rolled = dice.roll(pool);
            every.pools[&pool].partition_point(|&(sum, _)| sum < rolled) as u64
        });
        let (sum, probability) = self.pools[&pool][taken as usize];
        self.answer(sum, probability)
    }

    fn successes(&mut self, tries: u32, probability: f64) -> u64 {
        if let Some(successes) = certain_successes(tries, probability) {
            return successes;
        }
        // Computed probabilities may never repeat, so the cache must not grow for ever.
        if self.binomials.len() > 1000 {
            self.binomials.clear();
        }
        let taken = self.fork(u64::from(tries) + 1, |_, dice| dice.successes(tries, probability));
        let entry = self.binomials.entry((tries, probability.to_bits()));
        let chance = entry.or_insert_with(|| odds::binomial(tries, probability))[taken as usize];
        self.answer(taken, chance)
    }

    fn weighted(&mut self, weights: &[f64]) -> usize {
        if let Some(index) = certain_index(weights) {
            return index;
        }
        let mut possible = (0..weights.len()).filter(|&index| weights[index] > 0.0);
        let taken = self.fork(possible.clone().count() as u64, |_, dice| {
            let drawn = dice.weighted(weights);
            possible.clone().take_while(|&index| index < drawn).count() as u64
        });
        let index = possible.nth(taken as usize).unwrap_or_default();
        self.answer(index as u64, weights[index] / weights.iter().sum::<f64>()) as usize
    }
}
