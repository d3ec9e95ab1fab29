//! Random rolls that depend only on the seed and the battle's number.
//!
//! Only `next_u64` is taken from the generator: `rand` may change its ranges and shuffles in any release.

use rand::Rng;
use rand_pcg::Pcg64Mcg;

use super::{Chance, Keep, Pool};

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// SplitMix64's finaliser, which is one-to-one.
#[inline(always)]
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// From 0 up to, but not including, 1.
#[inline]
pub(crate) fn fraction(generator: &mut Pcg64Mcg) -> f64 {
    (generator.next_u64() >> 11) as f64 / (1u64 << 53) as f64
}

/// The generators of all the battles of one seed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stream(u64);

impl Stream {
    pub(crate) fn new(seed: u64) -> Self {
        Self(mix(seed.wrapping_add(GOLDEN_RATIO)))
    }

    /// Both halves of the state together determine the seed and the number, so seeds share no battles.
    #[inline(always)]
    pub(crate) fn battle(self, number: u64) -> Pcg64Mcg {
        let high = mix(number.wrapping_mul(GOLDEN_RATIO).wrapping_add(self.0));
        let low = mix(high ^ self.0);
        Pcg64Mcg::new(u128::from(high) << 64 | u128::from(low))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Seeded {
    generator: Pcg64Mcg,
    faces: Vec<u64>,
}

impl Seeded {
    pub(crate) fn new(stream: Stream, battle: u64) -> Self {
        Self { generator: stream.battle(battle), faces: Vec::new() }
    }

    pub(crate) fn restart(&mut self, stream: Stream, battle: u64) {
        self.generator = stream.battle(battle);
    }

    #[inline(never)]
    fn roll_and_keep(&mut self, pool: Pool, kept: std::ops::Range<u32>) -> u64 {
        self.faces.clear();
        for _ in 0..pool.count {
            let face = self.below(pool.sides) + 1;
            self.faces.push(face);
        }
        self.faces.sort_unstable();
        self.faces[kept.start as usize..kept.end as usize].iter().sum()
    }
}

impl Chance for Seeded {
    #[inline(always)]
    fn draw(&mut self) -> Option<u64> {
        Some(self.generator.next_u64())
    }

    /// Lemire's multiply-and-reject, which has no bias.
    #[inline(always)]
    fn below(&mut self, count: u64) -> u64 {
        loop {
            let wide = u128::from(self.generator.next_u64()) * u128::from(count);
            if wide as u64 >= count || wide as u64 >= count.wrapping_neg() % count {
                return (wide >> 64) as u64;
            }
        }
    }

    #[inline]
    fn happens(&mut self, probability: f64) -> bool {
        fraction(&mut self.generator) < probability
    }

    #[inline(always)]
    fn roll(&mut self, pool: Pool) -> u64 {
        match pool.keep {
            Keep::All => (0..pool.count).map(|_| self.below(pool.sides) + 1).sum(),
            Keep::Highest(kept) => self.roll_and_keep(pool, pool.count - kept..pool.count),
            Keep::Lowest(kept) => self.roll_and_keep(pool, 0..kept),
        }
    }

    fn successes(&mut self, tries: u32, probability: f64) -> u64 {
        (0..tries).map(|_| u64::from(self.happens(probability))).sum()
    }

    fn weighted(&mut self, weights: &[f64]) -> usize {
        let mark = fraction(&mut self.generator) * weights.iter().sum::<f64>();
        let (mut so_far, mut passed) = (0.0, 0);
        for weight in &weights[..weights.len() - 1] {
            so_far += weight;
            passed += usize::from(so_far <= mark);
        }
        passed
    }
}
