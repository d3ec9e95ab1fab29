//! The exact distributions of rolls, so that `20d6` is 101 outcomes and not 6²⁰ paths.

use super::{DicePool, Keep, MOST_EXPLOSIONS, Reroll};

/// Each sum that can come up, with its probability.
pub(super) type RollDistribution = Vec<(u64, f64)>;

/// About how many multiplications [`of_pool`] takes.
pub(super) fn cost(pool: DicePool) -> f64 {
    let (count, sides) = (f64::from(pool.count), pool.sides as f64);
    match pool.keep {
        Keep::All => pool.most() * pool.most() / 2.0,
        Keep::Highest(kept) | Keep::Lowest(kept) => {
            let kept = f64::from(kept);
            sides * kept * (count + kept * kept * sides)
        }
    }
}

pub(super) fn of_pool(pool: DicePool) -> RollDistribution {
    let sides = pool.sides as usize;
    let odds = match pool.keep {
        Keep::All => sum_of_all(pool.count, sides, &weights_of_a_die(sides, pool.reroll)),
        Keep::Highest(kept) => sum_of_highest(pool.count, sides, kept as usize),
        Keep::Lowest(kept) => {
            let mut mirrored = sum_of_highest(pool.count, sides, kept as usize);
            mirrored.reverse();
            mirrored
        }
    };
    // A plain pool can give even the sums that are too unlikely for a float.
    let can_come_up = |&(_, chance): &(u64, f64)| chance > 0.0 || pool.reroll == Reroll::Never;
    (u64::from(pool.kept())..).zip(odds).filter(can_come_up).collect()
}

/// How likely each result of one die is from 1 up, as a multiple of a plain face's chance.
fn weights_of_a_die(sides: usize, reroll: Reroll) -> Vec<f64> {
    match reroll {
        Reroll::Never => vec![1.0; sides],
        Reroll::Once(most) => {
            let again = (most as f64 / sides as f64).min(1.0);
            (1..=sides as u64).map(|face| again + f64::from(face > most)).collect()
        }
        Reroll::Explode => {
            let (mut weights, mut weight) = (Vec::new(), 1.0);
            for explosions in 0..=MOST_EXPLOSIONS {
                weights.extend(std::iter::repeat_n(weight, sides - 1));
                weights.push(if explosions == MOST_EXPLOSIONS { weight } else { 0.0 });
                weight /= sides as f64;
            }
            weights
        }
    }
}

fn sum_of_all(count: u32, sides: usize, weights: &[f64]) -> Vec<f64> {
    let mut odds = vec![1.0];
    for _ in 0..count {
        let mut next = vec![0.0; odds.len() + weights.len() - 1];
        for (sum, chance) in odds.iter().map(|chance| chance / sides as f64).enumerate() {
            next[sum..].iter_mut().zip(weights).for_each(|(it, weight)| *it += chance * weight);
        }
        odds = next;
    }
    odds
}

/// Goes down the faces, asking how many of the dice not yet placed show this one.
fn sum_of_highest(count: u32, sides: usize, kept: usize) -> Vec<f64> {
    let empty = vec![vec![0.0; kept * (sides - 1) + 1]; kept + 1];
    let mut by_placed = empty.clone();
    by_placed[0][0] = 1.0;
    for face in (0..sides).rev() {
        let mut next = empty.clone();
        next[kept] = by_placed[kept].clone();
        for (placed, sums) in by_placed[..kept].iter().enumerate() {
            let mut showing = binomial(count - placed as u32, 1.0 / (face + 1) as f64);
            let enough: f64 = showing.drain(kept - placed..).sum();
            showing.push(enough);
            for (sum, &chance) in sums.iter().enumerate().filter(|&(_, &chance)| chance > 0.0) {
                for (dice, &share) in showing.iter().enumerate() {
                    next[placed + dice][sum + dice * face] += chance * share;
                }
            }
        }
        by_placed = next;
    }
    by_placed.swap_remove(kept)
}

/// Works outwards from the likeliest count, so that nothing overflows.
pub(super) fn binomial(tries: u32, probability: f64) -> Vec<f64> {
    let tries = tries as usize;
    let likeliest = (((tries + 1) as f64 * probability) as usize).min(tries);
    let mut odds = vec![0.0; tries + 1];
    odds[likeliest] = 1.0;
    let ratio = |count: usize| -> f64 {
        (tries - count) as f64 / (count + 1) as f64 * probability / (1.0 - probability)
    };
    for count in likeliest..tries {
        odds[count + 1] = odds[count] * ratio(count);
    }
    for count in (0..likeliest).rev() {
        odds[count] = odds[count + 1] / ratio(count);
    }
    let total: f64 = odds.iter().sum();
    odds.iter_mut().for_each(|entry| *entry /= total);
    odds
}
