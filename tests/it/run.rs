//! `run`: its tables, warnings and options.

use crate::support::{assert_near, number, oddsmith};

#[test]
fn the_dragon_fight_has_its_known_answer() {
    let summary = &oddsmith("run scenarios/dragon.toml -n 200k --format json").rows("summary")[0];
    assert_near(number(summary, "win_rate"), 0.6289415583, 0.005);
    assert_near(number(summary, "mean_rounds"), 9.4713696742, 0.03);
}
