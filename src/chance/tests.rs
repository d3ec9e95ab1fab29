use std::collections::BTreeMap;

use super::*;

fn distribution(mut roll: impl FnMut(&mut Exhaustive) -> u64) -> BTreeMap<u64, f64> {
    let (mut exhaustive, mut odds) = (Exhaustive::new(1e9), BTreeMap::new());
    loop {
        let value = roll(&mut exhaustive);
        *odds.entry(value).or_insert(0.0) += exhaustive.probability();
        if !exhaustive.next_path() {
            return odds;
        }
    }
}

fn assert_same(found: &BTreeMap<u64, f64>, expected: &BTreeMap<u64, f64>) {
    assert!(found.keys().eq(expected.keys()), "{found:?} against {expected:?}");
    assert!(found.iter().all(|(value, chance)| (chance - expected[value]).abs() < 1e-13));
}

#[test]
fn pools_match_rolling_each_die() {
    for (count, sides) in [(1, 6), (3, 1), (4, 6), (5, 3), (2, 20)] {
        let keeps = (1..=count).flat_map(|kept| [Keep::Highest(kept), Keep::Lowest(kept)]);
        for keep in keeps.chain([Keep::All]) {
            let one_by_one = distribution(|exhaustive| {
                let mut faces: Vec<u64> = (0..count).map(|_| exhaustive.below(sides) + 1).collect();
                faces.sort();
                match keep {
                    Keep::All => faces.iter().sum(),
                    Keep::Highest(kept) => faces.iter().rev().take(kept as usize).sum(),
                    Keep::Lowest(kept) => faces.iter().take(kept as usize).sum(),
                }
            });
            assert_same(
                &distribution(|exhaustive| {
                    exhaustive.roll(DicePool { count, sides, keep, reroll: Reroll::Never })
                }),
                &one_by_one,
            );
        }
    }
}

/// One die, as the rule words it.
fn by_the_rule(chance: &mut impl Chance, sides: u64, reroll: Reroll) -> u64 {
    let mut faces = vec![chance.below(sides) + 1];
    while reroll == Reroll::Explode && faces.last() == Some(&sides) && faces.len() < 51 {
        faces.push(chance.below(sides) + 1);
    }
    match reroll {
        Reroll::Once(most) if faces[0] <= most => chance.below(sides) + 1,
        _ => faces.iter().sum(),
    }
}

#[test]
fn rerolled_pools_match_rolling_each_die() {
    for (count, sides) in [(0, 6), (1, 6), (2, 4), (3, 1), (2, 2)] {
        for reroll in [Reroll::Explode, Reroll::Once(1), Reroll::Once(2), Reroll::Once(9)] {
            let pool = DicePool { count, sides, keep: Keep::All, reroll };
            let exact = distribution(|exhaustive| exhaustive.roll(pool));
            let each = |exhaustive: &mut Exhaustive| {
                (0..count).map(|_| by_the_rule(exhaustive, sides, reroll)).sum()
            };
            assert_same(&exact, &distribution(each));
            assert_eq!(exact.keys().last(), Some(&(pool.most() as u64)));
            for battle in 0..200 {
                let [mut one, mut other] = [Seeded::new(Stream::new(1), battle); 2];
                let expected: u64 =
                    (0..count).map(|_| by_the_rule(&mut other, sides, reroll)).sum();
                assert_eq!(one.roll(pool), expected);
            }
            let mut exhaustive = Exhaustive::new(1e9);
            let sum = exhaustive.roll(pool);
            assert_eq!(Scripted::new(exhaustive.rolls().collect()).roll(pool), sum);
        }
    }
}

#[test]
fn rerolled_dice_have_the_means_that_paper_gives() {
    // An exploding d6 gives 3.5 × 6/5, and a d6 that rolls 1 and 2 again gives 3.5/3 + 4.5 × 2/3.
    for (reroll, mean) in [(Reroll::Explode, 4.2), (Reroll::Once(2), 25.0 / 6.0)] {
        let pool = DicePool { count: 2, sides: 6, keep: Keep::All, reroll };
        let odds = distribution(|exhaustive| exhaustive.roll(pool));
        let found: f64 = odds.iter().map(|(&sum, chance)| sum as f64 * chance).sum();
        assert!((found - 2.0 * mean).abs() < 1e-12);
    }
}

#[test]
fn successes_match_trying_one_by_one() {
    let one_by_one =
        distribution(|exhaustive| (0..7).map(|_| u64::from(exhaustive.happens(0.3))).sum());
    assert_same(&distribution(|exhaustive| exhaustive.successes(7, 0.3)), &one_by_one);
}

#[test]
fn every_order_is_equally_likely() {
    let orders = distribution(|exhaustive| {
        let mut digits = [1, 2, 3];
        exhaustive.shuffle(&mut digits);
        digits[0] * 100 + digits[1] * 10 + digits[2]
    });
    assert_same(&orders, &[123, 132, 213, 231, 312, 321].map(|order| (order, 1.0 / 6.0)).into());
}

/// The vectors were worked out in Python from the definitions of SplitMix64 and wyrand.
#[test]
fn draws_are_pinned() {
    let mut chance = Seeded::new(Stream::new(1), 1);
    assert_eq!([0; 8].map(|_| chance.below(1000)), [976, 541, 857, 598, 681, 39, 358, 659]);
    let mut deck = [0, 1, 2, 3, 4, 5];
    Seeded::new(Stream::new(2), 7).shuffle(&mut deck);
    assert_eq!(deck, [4, 5, 3, 2, 0, 1]);
}

#[test]
fn seeds_share_no_battles() {
    let mut seen = std::collections::BTreeSet::new();
    for (seed, battle) in (0..50).flat_map(|seed| (1..=200).map(move |battle| (seed, battle))) {
        assert!(seen.insert(Seeded::new(Stream::new(seed), battle).below(u64::MAX)));
    }
}

#[test]
fn sorting_by_counting_agrees_with_a_stable_sort() {
    for count in 0..80u64 {
        let keys: Vec<u64> = (0..count).map(|item| ((item * 7 % 5) as i64 - 2) as u64).collect();
        let (mut items, mut expected): (Vec<u64>, Vec<u64>) = (0..count).map(|it| (it, it)).unzip();
        expected.sort_by_key(|&item| -(keys[item as usize] as i64));
        Seeded::new(Stream::new(1), 1).sort_by_integers(&mut items, &keys, false);
        assert_eq!(items, expected);
    }
}

#[test]
fn a_seeded_sort_shuffles_ties_evenly() {
    let mut orders = BTreeMap::new();
    for battle in 0..60_000 {
        let mut items = [1, 9, 2, 3];
        Seeded::new(Stream::new(1), battle).sort_by_integers(&mut items, &[5, 6, 5, 5], true);
        *orders.entry(items).or_insert(0) += 1;
    }
    assert_eq!(orders.len(), 6);
    // Each count has a standard deviation of 91.
    assert!(orders.iter().all(|(order, count)| order[0] == 9 && (9_500..10_500).contains(count)));
}

#[test]
fn a_drawn_path_comes_up_as_often_as_its_probability_says() {
    let pool = DicePool { count: 3, sides: 4, keep: Keep::Lowest(2), reroll: Reroll::Never };
    let rolls: [&dyn Fn(&mut Exhaustive) -> u64; 5] = [
        &|exhaustive| exhaustive.below(3),
        &|exhaustive| exhaustive.happens(0.2).into(),
        &|exhaustive| exhaustive.roll(pool),
        &|exhaustive| exhaustive.successes(3, 0.8),
        &|exhaustive| exhaustive.weighted(&[0.0, 1.0, 0.0, 3.0]) as u64,
    ];
    for roll in rolls {
        let (mut exhaustive, mut shares) = (Exhaustive::new(1e9), BTreeMap::new());
        exhaustive.draw_with(Some(Seeded::new(Stream::new(1), 1)));
        for _ in 0..10_000 {
            exhaustive.first_path();
            *shares.entry(roll(&mut exhaustive)).or_insert(0.0) += 1e-4;
        }
        // A share has a standard deviation of at most 0.005.
        let expected = distribution(roll);
        assert!(expected.iter().all(|(value, chance)| (shares[value] - chance).abs() < 0.02));
    }
}

/// The set as bits.
fn subset_of_five(chance: &mut impl Chance) -> u64 {
    let mut chosen = [0; 3];
    chance.subset(5, &mut chosen);
    assert!(chosen.is_sorted());
    chosen.iter().map(|number| 1 << number).sum()
}

#[test]
fn every_subset_is_equally_likely() {
    let expected: BTreeMap<u64, f64> =
        (0..32u64).filter(|set| set.count_ones() == 3).map(|set| (set, 0.1)).collect();
    assert_same(&distribution(subset_of_five), &expected);
    let mut counts = BTreeMap::new();
    for battle in 0..100_000 {
        *counts.entry(subset_of_five(&mut Seeded::new(Stream::new(1), battle))).or_insert(0) += 1;
    }
    // Each count has a standard deviation of 95.
    assert!(counts.keys().eq(expected.keys()));
    assert!(counts.values().all(|count| (9_500..10_500).contains(count)));
}

#[test]
fn a_draw_by_totals_has_one_path_for_each_weight() {
    // The weights are 0, 1, 0 and 3.
    let found = distribution(|chance| chance.by_totals(&[0, 1, 1, 4]));
    assert_same(&found, &BTreeMap::from([(0, 0.25), (1, 0.75)]));
}

#[test]
fn many_equal_keys_are_shuffled() {
    let mut firsts = [0; 20];
    for battle in 0..20_000 {
        let mut items: [u64; 20] = std::array::from_fn(|item| item as u64);
        Seeded::new(Stream::new(1), battle).sort_by_integers(&mut items, &[7; 20], true);
        firsts[items[0] as usize] += 1;
    }
    // Each count has a standard deviation of 31.
    assert!(firsts.iter().all(|count| (850..1_150).contains(count)));
}
