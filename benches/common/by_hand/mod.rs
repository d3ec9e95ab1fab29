//! Fights as a studio would script them: hard-coded, on one thread.
//!
//! They count less than oddsmith does: wins, lengths, and the damage that each unit takes.

pub(crate) mod deck;
pub(crate) mod dragon;
pub(crate) mod gauge;
pub(crate) mod party;
pub(crate) mod raid;
pub(crate) mod siege;
pub(crate) mod swarm;

use rand::Rng;
use rand_pcg::Pcg64Mcg;

const MAX_ROUNDS: usize = 100;
const BINS: usize = 2048;

pub(crate) struct Dice(Pcg64Mcg);

impl Dice {
    fn of_battle(number: u64) -> Self {
        let scramble = |bits: u64| -> u64 {
            let bits = (bits ^ (bits >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93);
            (bits ^ (bits >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93)
        };
        let half = scramble(number);
        Self(Pcg64Mcg::new(u128::from(half) << 64 | u128::from(scramble(half))))
    }

    fn d(&mut self, sides: u32) -> i32 {
        (((self.0.next_u64() >> 32) * u64::from(sides)) >> 32) as i32 + 1
    }

    fn below(&mut self, count: usize) -> usize {
        self.d(count as u32) as usize - 1
    }

    fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    fn pool(&mut self, count: u32, sides: u32) -> i32 {
        (0..count).map(|_| self.d(sides)).sum()
    }
}

pub(crate) struct Ending<const UNITS: usize> {
    won: bool,
    rounds: usize,
    /// In the bins of its histogram.
    taken: [i32; UNITS],
}

/// Plays battles, and gives the win rate.
pub(crate) fn win_rate<const UNITS: usize>(
    battles: u64,
    play: impl Fn(&mut Dice) -> Ending<UNITS>,
) -> f64 {
    let (mut wins, mut lengths) = (0, [0u64; MAX_ROUNDS + 1]);
    let mut histograms = vec![[0u64; BINS]; UNITS];
    for number in 1..=battles {
        let Ending { won, rounds, taken } = play(&mut Dice::of_battle(number));
        wins += u64::from(won);
        lengths[rounds] += 1;
        (0..UNITS).for_each(|unit| histograms[unit][(taken[unit] as usize).min(BINS - 1)] += 1);
    }
    std::hint::black_box((lengths, histograms));
    wins as f64 / battles as f64
}
