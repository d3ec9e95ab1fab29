use crate::analysis::results::number::{
    Quantity, fixed, percent, percent_to, points, whole_percent,
};
use crate::report::figure::ticks;
use crate::stats::Interval;

#[test]
fn only_never_is_0_and_only_always_is_100() {
    for (rate, shown) in [
        (0.0, "0%"),
        (1.0, "100%"),
        (0.628_941, "62.89%"),
        (0.000_1, "0.01%"),
        (0.000_034, "0.0034%"),
        (1e-15, "1e-13%"),
        (0.999_94, "99.99%"),
        (0.999_96, "99.996%"),
        (0.999_999_9, "99.99999%"),
        (1.0 - 1e-15, ">99.999999%"),
    ] {
        assert_eq!(percent(rate), shown);
    }
    assert_eq!(percent_to(0.000_4, 1), "0.04%");
    assert_eq!(
        [0.0, 1e-15, 0.5, 0.999_999_9, 1.0].map(whole_percent),
        ["0", "<1", "50", "99", "100"]
    );
}

#[test]
fn differences_have_a_sign_unless_they_are_0() {
    assert_eq!(
        [0.255, -0.000_002, 0.0, -1.0].map(|it| points(it, 2)),
        ["+25.50", "-0.0002", "0", "-100"]
    );
}

#[test]
fn large_numbers_have_separators_and_small_ones_keep_digits() {
    assert_eq!(fixed(-1_234_567.891, 1), "-1,234,567.9");
    assert_eq!(fixed(999.96, 1), "1,000.0");
    assert_eq!(fixed(0.001_25 + 1e-9, 1), "0.0013");
}

#[test]
fn a_narrow_interval_gets_the_digits_to_tell_its_ends_apart() {
    let reading = |value, margin: f64| {
        Quantity::Rate.reading(Interval { value, low: value - margin, high: value + margin })
    };
    assert_eq!(reading(0.628_94, 0.001), "62.89% (62.79% to 62.99%)");
    assert_eq!(reading(0.628_94, 0.000_03), "62.894% (62.891% to 62.897%)");
    assert_eq!(reading(0.628_94, 1e-12), "62.89%");
}

#[test]
fn ticks_are_round_and_cover_the_range() {
    assert_eq!(ticks(0.03, 0.97, 4), [0.0, 0.25, 0.5, 0.75, 1.0]);
    assert_eq!(ticks(-0.1, 0.3, 4), [-0.1, 0.0, 0.1, 0.2, 0.3]);
}
