//! Random rolls that depend only on the seed and the battle's number.
//!
//! Battles roll with wyrand, whose state is one word, so native code draws in five instructions. It must draw just as
//! [`Seeded`] does. The table sampler has a generator of its own, and takes only `next_u64` from it: `rand` may change
//! its ranges and shuffles in any release.

use rand::Rng;
use rand_pcg::Pcg64Mcg;
use smallvec::SmallVec;

use super::{Chance, DicePool, Keep, MOST_EXPLOSIONS, Reroll, subset_in_order};

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// wyrand adds the first to its state, and flips the bits of the second before it multiplies.
pub(crate) const WYRAND: [u64; 2] = [0x2d35_8dcc_aa6c_78a5, 0x8bb8_4b93_962e_acc9];

/// The dice that share one draw have at most this many outcomes together, so each is fair to one part in 2⁴⁰.
const MOST_OUTCOMES_OF_A_DRAW: u64 = 1 << 24;

/// A fraction is made of the top bits of a draw.
pub(crate) const FRACTION_BITS: u32 = 53;

/// How many dice with so many sides share one draw.
pub(crate) fn dice_per_draw(sides: u64) -> u32 {
    (MOST_OUTCOMES_OF_A_DRAW.ilog2() / sides.max(2).next_power_of_two().ilog2()).max(1)
}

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
    as_fraction(generator.next_u64())
}

#[inline(always)]
fn as_fraction(draw: u64) -> f64 {
    (draw >> (u64::BITS - FRACTION_BITS)) as f64 / (1u64 << FRACTION_BITS) as f64
}

/// The generators of all the battles of one seed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stream(u64);

impl Stream {
    pub(crate) fn new(seed: u64) -> Self {
        Self(mix(seed.wrapping_add(GOLDEN_RATIO)))
    }

    /// A seed that has nothing in common with the one that it was made from.
    pub(crate) fn seed(self) -> u64 {
        self.0
    }

    /// Both halves of the state together determine the seed and the number, so seeds share no battles.
    #[inline(always)]
    pub(crate) fn battle(self, number: u64) -> Pcg64Mcg {
        let high = self.state(number);
        Pcg64Mcg::new(u128::from(high) << 64 | u128::from(mix(high ^ self.0)))
    }

    #[inline(always)]
    fn state(self, battle: u64) -> u64 {
        mix(battle.wrapping_mul(GOLDEN_RATIO).wrapping_add(self.0))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Seeded {
    pub(crate) state: u64,
}

impl Seeded {
    pub(crate) fn new(stream: Stream, battle: u64) -> Self {
        Self { state: stream.state(battle) }
    }

    #[inline(always)]
    fn draw(&mut self) -> u64 {
        self.state = self.state.wrapping_add(WYRAND[0]);
        let product = u128::from(self.state) * u128::from(self.state ^ WYRAND[1]);
        (product >> 64) as u64 ^ product as u64
    }

    /// Each die takes the high word of a product, and leaves the low word to the next.
    #[inline(always)]
    fn faces(&mut self, DicePool { count, sides, .. }: DicePool) -> impl Iterator<Item = u64> {
        let (shared, mut left, mut rest) = (dice_per_draw(sides), 0, 0);
        (0..count).map(move |_| {
            if left == 0 {
                (rest, left) = (self.draw(), shared);
            }
            let product = u128::from(rest) * u128::from(sides);
            (rest, left) = (product as u64, left - 1);
            (product >> 64) as u64 + 1
        })
    }

    fn die(&mut self, sides: u64, reroll: Reroll) -> u64 {
        let mut sum = self.below(sides) + 1;
        match reroll {
            Reroll::Once(most) if sum <= most => sum = self.below(sides) + 1,
            Reroll::Explode => {
                let mut rolls = 1;
                while sum == rolls * sides && rolls <= MOST_EXPLOSIONS.into() {
                    (sum, rolls) = (sum + self.below(sides) + 1, rolls + 1);
                }
            }
            Reroll::Never | Reroll::Once(_) => {}
        }
        sum
    }

    /// Places each of up to `N` items by counting those ahead of it, since the dice would decide every branch of a sort.
    /// Ties go by random low bits, which are all drawn again if two items are still tied.
    #[inline(never)]
    fn sort_by_counting<const N: usize>(
        &mut self,
        items: &mut [u64],
        keys: &[u64],
        shuffles: bool,
    ) {
        let count = items.len().min(N);
        let (mut unsorted, mut scores) = ([0; N], [i32::MIN; N]);
        for at in 0..count {
            (unsorted[at], scores[at]) = (items[at], (keys[at] as i32) << u16::BITS);
        }
        loop {
            let mut tie_breaks: [u16; N] = std::array::from_fn(|at| (N - at) as u16);
            if shuffles {
                for four in tie_breaks.as_chunks_mut::<4>().0 {
                    let bits = self.draw();
                    *four = [0, 16, 32, 48].map(|shift| (bits >> shift) as u16);
                }
            }
            let ranks: [i32; N] = std::array::from_fn(|at| scores[at] | i32::from(tie_breaks[at]));
            let places = count_higher(&ranks);
            let mut sum = 0;
            for at in 0..count {
                items[places[at] as usize] = unsorted[at];
                sum += places[at] as usize;
            }
            // A tie leaves out a place, and so lowers the sum.
            if 2 * sum + count == count * count {
                return;
            }
        }
    }
}

/// For each rank, how many are higher. On its own like this, it compiles to vector instructions.
#[inline(never)]
fn count_higher<const N: usize>(ranks: &[i32; N]) -> [u32; N] {
    let mut counts = [0; N];
    for at in 0..N {
        counts[at] = ranks.iter().map(|&other| u32::from(other > ranks[at])).sum();
    }
    counts
}

impl Chance for Seeded {
    fn as_seeded(&mut self) -> Option<&mut Seeded> {
        Some(self)
    }

    /// Each result is fair to `count` parts in 2⁶⁴.
    #[inline(always)]
    fn below(&mut self, count: u64) -> u64 {
        ((u128::from(self.draw()) * u128::from(count)) >> 64) as u64
    }

    #[inline]
    fn happens(&mut self, probability: f64) -> bool {
        as_fraction(self.draw()) < probability
    }

    fn roll(&mut self, pool: DicePool) -> u64 {
        let kept = match pool.keep {
            Keep::All if pool.reroll == Reroll::Never => return self.faces(pool).sum(),
            Keep::All => return (0..pool.count).map(|_| self.die(pool.sides, pool.reroll)).sum(),
            Keep::Highest(kept) => pool.count - kept..pool.count,
            Keep::Lowest(kept) => 0..kept,
        };
        let mut faces: SmallVec<[u64; 16]> = self.faces(pool).collect();
        faces.sort_unstable();
        faces[kept.start as usize..kept.end as usize].iter().sum()
    }

    fn successes(&mut self, tries: u32, probability: f64) -> u64 {
        (0..tries).map(|_| u64::from(self.happens(probability))).sum()
    }

    fn weighted(&mut self, weights: &[f64]) -> usize {
        let mark = as_fraction(self.draw()) * weights.iter().sum::<f64>();
        let (mut so_far, mut passed) = (0.0, 0);
        for weight in weights {
            so_far += weight;
            passed += usize::from(so_far <= mark);
        }
        passed
    }

    fn by_totals(&mut self, totals: &[u64]) -> u64 {
        self.below(totals.last().copied().unwrap_or(0))
    }

    /// A few are drawn one by one, each stepping over those that are taken.
    fn subset(&mut self, count: u64, chosen: &mut [u64]) {
        const FEW: usize = 8;
        if chosen.len() > FEW {
            return subset_in_order(self, count, chosen);
        }
        for taken in 0..chosen.len() {
            let mut number = self.below(count - taken as u64);
            for earlier in &mut chosen[..taken] {
                let is_past = number >= *earlier;
                (*earlier, number) =
                    (number.min(*earlier), (number + u64::from(is_past)).max(*earlier));
            }
            chosen[taken] = number;
        }
    }

    fn sort_by_integers(&mut self, items: &mut [u64], keys: &[u64], shuffles_ties: bool) {
        const SMALL: u64 = 1 << 15;
        // The lowest small key is left out, since it would tie with the ranks that pad the list.
        let are_small = keys.iter().all(|key| key.wrapping_add(SMALL - 1) < 2 * SMALL - 1);
        match items.len() {
            17.. if shuffles_ties && keys.iter().all(|&key| key == keys[0]) => self.shuffle(items),
            ..=8 if are_small => self.sort_by_counting::<8>(items, keys, shuffles_ties),
            ..=12 if are_small => self.sort_by_counting::<12>(items, keys, shuffles_ties),
            ..=16 if are_small => self.sort_by_counting::<16>(items, keys, shuffles_ties),
            ..=32 if are_small => self.sort_by_counting::<32>(items, keys, shuffles_ties),
            ..=64 if are_small => self.sort_by_counting::<64>(items, keys, shuffles_ties),
            _ => self.sort(items, |place| keys[place] as i64 as f64, shuffles_ties),
        }
    }
}
