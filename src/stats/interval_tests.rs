use super::*;

fn assert_ends(interval: Interval, low: f64, high: f64, tolerance: f64) {
    let off = (interval.low - low).abs().max((interval.high - high).abs());
    assert!(off <= tolerance, "{interval:?} is not {low} to {high}");
}

fn binomial(successes: u64, trials: u64, chance: f64) -> f64 {
    let ways: f64 = (0..successes).map(|k| (trials - k) as f64 / (k + 1) as f64).product();
    ways * chance.powi(successes as i32) * (1.0 - chance).powi((trials - successes) as i32)
}

#[test]
fn normal_and_student_quantiles_match_the_tables() {
    assert!((Confidence::shared_by(1).z - Confidence::USUAL.z).abs() < 1e-12);
    assert!((Confidence::shared_by(5).z - 2.5758).abs() < 1e-4);
    assert!((Confidence::shared_by(50).z - 3.2905).abs() < 1e-4);
    assert!((Confidence::USUAL.student(10.0) - 2.228).abs() < 1e-3);
    assert!((Confidence::shared_by(5).student(30.0) - 2.750).abs() < 1e-3);
}

#[test]
fn student_matches_the_table_at_every_size() {
    // Two-sided 95%, 99% and 99.9%.
    let table = [
        (1, [12.706, 63.657, 636.619]),
        (2, [4.303, 9.925, 31.599]),
        (3, [3.182, 5.841, 12.924]),
        (4, [2.776, 4.604, 8.610]),
        (5, [2.571, 4.032, 6.869]),
        (6, [2.447, 3.707, 5.959]),
        (7, [2.365, 3.499, 5.408]),
        (8, [2.306, 3.355, 5.041]),
        (9, [2.262, 3.250, 4.781]),
        (20, [2.086, 2.845, 3.850]),
        (100, [1.984, 2.626, 3.390]),
        (120, [1.980, 2.617, 3.373]),
    ];
    for (freedom, row) in table {
        for (intervals, expected) in [1, 5, 50].into_iter().zip(row) {
            let found = Confidence::shared_by(intervals).student(freedom.into());
            assert!((found - expected).abs() < 6e-4, "{freedom}: {found} is not {expected}");
        }
    }
}

#[test]
fn wilson_ends_are_where_the_score_test_begins_to_reject() {
    let Interval { value, low, high } = Confidence::USUAL.rate(81.0 / 263.0, 263.0);
    for end in [low, high] {
        let score = (value - end).abs() / (end * (1.0 - end) / 263.0).sqrt();
        assert!((score - 1.959964).abs() < 1e-6);
    }
    // With no successes the upper end is z² / (n + z²).
    assert_ends(Confidence::USUAL.rate(0.0, 20.0), 0.0, 3.841459 / 23.841459, 1e-6);
    assert_eq!(Confidence::USUAL.rate(1.0, 1e15).high, 1.0);
}

#[test]
fn a_difference_without_discordant_pairs_keeps_a_width() {
    let interval = Confidence::USUAL.difference(0, 0, 100);
    assert_eq!(interval.value, 0.0);
    assert_ends(interval, -3.841459 / 103.841459, 3.841459 / 103.841459, 1e-6);
    assert_eq!(Confidence::USUAL.difference(7, 0, 7).high, 1.0);
}

#[test]
fn differences_cover_the_truth_by_enumeration() {
    const PAIRS: u64 = 80;
    for (gain, loss) in [(0.2, 0.1), (0.02, 0.0), (0.01, 0.01), (0.05, 0.6)] {
        let mut covered = 0.0;
        for won in 0..=PAIRS {
            for lost in 0..=PAIRS - won {
                let interval = Confidence::USUAL.difference(won, lost, PAIRS);
                if (interval.low..=interval.high).contains(&(gain - loss)) {
                    covered += binomial(won, PAIRS, gain)
                        * binomial(lost, PAIRS - won, loss / (1.0 - gain));
                }
            }
        }
        assert!((0.92..0.9999).contains(&covered), "{gain}, {loss}: {covered}");
    }
}

#[test]
fn a_fair_coin_is_told_apart_at_most_one_time_in_twenty() {
    for pairs in 0..200 {
        let told = (0..=pairs).filter(|&won| Confidence::USUAL.tells_apart(won, pairs - won));
        assert!(told.map(|won| binomial(won, pairs, 0.5)).sum::<f64>() <= 0.05, "{pairs}");
    }
    assert!(Confidence::USUAL.tells_apart(0, 6));
}
