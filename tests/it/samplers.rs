//! Sampled battles have the odds that paper gives, and tuning changes no battle unawares.

use crate::support::{Folder, assert_near, number, oddsmith};

/// The hero strikes once at each of two posts. `steps` and further tables follow.
const RANGE: &str = r#"
rules.max_rounds = 1
teams = { us = "hero", them = ["soft", "hard"] }
units.hero = { stats = { hp = "d10", aim = 0 }, actions = "attack" }
units.soft.stats = { hp = 1000, ac = 6 }
units.hard.stats = { hp = 1000, ac = 16 }
effects.keen = { add = { aim = 5 }, stacks = 2 }
effects.exposed.add = { ac = -5 }
[actions.attack]
target = "enemies"
"#;

/// What the two posts take on average, without the table.
#[track_caller]
fn assert_posts_take(steps: &str, expected: [f64; 2]) {
    let folder = Folder::new();
    folder.write("range.toml", &format!("{RANGE}{steps}"));
    let line = "run range.toml --plain-engine -n 200k --format json";
    let units = folder.oddsmith(line).succeeds().rows("units");
    for (post, mean) in units[1..].iter().zip(expected) {
        assert_near(number(post, "mean_taken"), mean, 0.07);
    }
}

const SWING: &str = r#"hit = "d20 + aim >= target.ac", damage = 10"#;

#[test]
fn each_target_has_its_own_odds() {
    assert_posts_take(&format!("steps = [{{ {SWING} }}]"), [7.5, 2.5]);
}

#[test]
fn an_effect_on_either_side_changes_the_odds() {
    let keen = format!("before.apply = 'keen'\nsteps = [{{ {SWING} }}]");
    assert_posts_take(&keen, [10.0, 5.0]);
    assert_posts_take(&format!(r#"steps = [{{ apply = "exposed" }}, {{ {SWING} }}]"#), [10.0, 5.0]);
}

#[test]
fn effects_and_their_stacks_add_up() {
    let stacked = r#"before = { apply = { keen = 2 } }"#;
    assert_posts_take(&format!("{stacked}\nsteps = [{{ {SWING} }}]"), [10.0, 7.5]);
    let both = format!(r#"steps = [{{ apply = "exposed" }}, {{ {SWING} }}]"#);
    assert_posts_take(&format!("before.apply = 'keen'\n{both}"), [10.0, 7.5]);
}

#[test]
fn a_stat_that_has_changed_is_read_afresh() {
    assert_posts_take(&format!("steps = [{{ change.ac = 4 }}, {{ {SWING} }}]"), [5.5, 0.5]);
}

#[test]
fn later_steps_see_the_roll_that_decided_the_hit() {
    // The faces from 6 to 20 add up to 195, and those from 16 to 90.
    let steps = r#"steps = [{ let.roll = "d20", hit = "roll >= target.ac" }, { damage = "roll" }]"#;
    assert_posts_take(steps, [195.0 / 20.0, 90.0 / 20.0]);
}

#[test]
fn a_roll_made_before_the_steps_is_shared_by_their_targets() {
    // The soft post is hit on 2, 3 and 4, and the hard one only on 4.
    let steps = r#"steps = [{ when = "heat * 4 >= target.ac", damage = "heat + d2" }]"#;
    assert_posts_take(&format!("before.let.heat = 'd4'\n{steps}"), [13.5 / 4.0, 5.5 / 4.0]);
    // With halves, 1.5 and 2 hit the soft post, for 2.5 and 3.5 once rounded.
    assert_posts_take(&format!("before.let.heat = 'd4 / 2'\n{steps}"), [6.0 / 4.0, 0.0]);
}

#[test]
fn a_variable_carries_over_from_one_unit_of_a_step_to_the_next() {
    // A spark that gains 1 with each jump, in a run of steps for each post: 2 × (2.5 + 1) and 2 × (2.5 + 2).
    let jump = r#"{ to = "enemies", let.spark = "spark + 1", damage = "spark" }"#;
    assert_posts_take(&format!(r#"steps = [{{ let.spark = "d4" }}, {jump}]"#), [7.0, 9.0]);
}

#[test]
fn a_miss_sees_its_roll() {
    let steps =
        r#"steps = [{ let.roll = "d20", hit = "roll >= target.ac", miss.damage = "roll" }]"#;
    assert_posts_take(steps, [15.0 / 20.0, 120.0 / 20.0]);
}

/// These digests are the samplers' own output, so they prove no rule. They say only that battle N of a seed is
/// still the same battle. A change that moves them must say in CHANGELOG.md that replays of old seeds differ.
#[test]
fn the_signature_of_a_fixed_seed_is_unchanged() {
    let digest = |game: &str, options: &str| {
        let line = format!("run tests/cases/games/{game}.toml {options} -n 2000 --format json");
        let outcome = oddsmith(&line).succeeds();
        let rows = ["rounds", "damage", "health"].into_iter().flat_map(|table| outcome.rows(table));
        let counts = rows.map(|row| row["count"].as_u64().unwrap());
        counts.fold(0u64, |digest, count| (digest * 31 + count) % 1_000_000_007)
    };
    let found = [
        digest("dragon", ""),
        digest("dragon", "--plain-engine"),
        digest("dragon", "--policy optimal"),
        digest("party", ""),
        digest("magic", ""),
    ];
    assert_eq!(found, [586552146, 246088886, 489868620, 662901826, 252619942]);
}
