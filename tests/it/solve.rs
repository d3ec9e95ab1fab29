//! `solve`: perfect play, and how far other policies are from it.

use crate::support::{Folder, assert_near, number, oddsmith};

/// One round. A jab wins half the time, and a lunge four times in five.
const ONE_SHOT: &str = r#"
rules.max_rounds = 1
teams = { us = "hero", them = "post" }
units.hero = { stats = { hp = 1 }, actions = ["jab", "lunge", "bow"] }
units.post = { stats = { hp = 1 } }
actions.jab = { hit = "50%", damage = 1 }
actions.lunge = { hit = "80%", damage = 1 }
actions.bow = { target = "self" }
"#;

/// Two pokes surely win, but with one round left only a swing can, half the time. A swing that misses
/// is the hero's end.
const CLOCK: &str = r#"
rules.max_rounds = 3
teams = { us = "hero", them = "post" }
units.hero = { stats = { hp = 1 }, actions = ["rest", "poke", "swing"], policy = "lazy" }
units.post = { stats = { hp = 2 } }
actions.rest = { target = "self" }
actions.poke = { damage = 1 }
actions.swing = { hit = "50%", damage = 2, miss = { to = "self", damage = 1 } }
policies.lazy.rules = ["rest"]
"#;

fn solved(scenario: &str, options: &str, table: &str) -> Vec<serde_json::Value> {
    let folder = Folder::new();
    folder.write("fight.toml", scenario);
    let line = format!("solve fight.toml {options} --format json --table {table}");
    folder.oddsmith(&line).succeeds().rows(table)
}

#[test]
fn the_dragon_under_perfect_play_does_not_stall() {
    let rows = oddsmith("solve scenarios/dragon.toml --format json").succeeds().rows("summary");
    assert_eq!(rows[0]["case"], "optimal");
    assert_near(number(&rows[0], "win_rate"), 0.8839676766, 1e-9);
    assert_near(number(&rows[0], "mean_rounds"), 10.99, 0.005);
}

#[test]
fn it_tells_the_shortfall_the_costliest_decision_and_the_unused_actions() {
    let folder = Folder::new();
    folder.write("fight.toml", ONE_SHOT);
    folder
        .oddsmith("solve fight.toml")
        .succeeds()
        .says("Perfect play wins 80% for us. The policy in use, always-attack, is 30")
        .says("hero chooses jab; lunge wins 30")
        .says("perfect play never uses jab and bow.");
    // `random` wins (0.5 + 0.8 + 0) / 3.
    let differences = solved(ONE_SHOT, "", "differences");
    let random = differences.iter().find(|row| row["case"] == "random").unwrap();
    assert_near(number(random, "win_diff"), 1.3 / 3.0 - 0.8, 1e-12);
}

#[test]
fn a_policy_that_draws_lots_has_a_mistake_for_each_worse_option() {
    let rows = solved(ONE_SHOT, "--policy random", "mistakes");
    assert_eq!(rows.len(), 2);
    for (row, (chosen, lost)) in rows.iter().zip([("bow", 0.8), ("jab", 0.3)]) {
        assert_eq!((&row["chosen"], &row["better"]), (&chosen.into(), &"lunge".into()));
        assert_near(number(row, "points_lost"), lost, 1e-12);
        assert_near(number(row, "visits_per_battle"), 1.0 / 3.0, 1e-12);
    }
}

#[test]
fn waiting_is_a_mistake_only_once_time_runs_short() {
    // Resting in round 1 costs nothing, in round 2 leaves only the swing, and in round 3 gives that up.
    let rows = solved(CLOCK, "", "mistakes");
    let mut found: Vec<_> =
        rows.iter().map(|row| (number(row, "round"), row["better"].as_str().unwrap())).collect();
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    assert_eq!(found, [(2.0, "poke"), (3.0, "swing")]);
    rows.iter().for_each(|row| assert_near(number(row, "points_lost"), 0.5, 1e-12));
}

#[test]
fn the_decision_table_has_each_situation_and_when_the_choice_changes() {
    let rows = solved(CLOCK, "", "decisions");
    let cells = |row: &serde_json::Value| {
        let columns = ["situation", "round", "last_round", "best", "win_chance"];
        columns.map(|column| row[column].to_string().replace(".0", "")).join(" ")
    };
    assert_eq!(
        rows.iter().map(cells).collect::<Vec<_>>(),
        [
            r#""hp 1; post: hp 2" 1 2 "poke" 1"#,
            r#""hp 1; post: hp 2" 3 3 "swing" 0.5"#,
            r#""hp 1; post: hp 1" 2 3 "poke" 1"#,
        ]
    );
}

#[test]
fn the_costs_of_the_mistakes_add_up_to_the_shortfall() {
    for (policy, wins) in [("always-attack", 0.6289415583), ("defend-low-hp:300", 0.3493930244)] {
        let line = format!("solve scenarios/dragon.toml --policy {policy} --format json");
        let mistakes = oddsmith(&line).succeeds().rows("mistakes");
        let cost: f64 = mistakes.iter().map(|row| number(row, "cost")).sum();
        assert_near(cost, 0.8839676766 - wins, 1e-7);
    }
}

#[test]
fn it_solves_for_the_other_side() {
    let swapped =
        ONE_SHOT.replace(r#"us = "hero", them = "post""#, r#"them = "post", us = "hero""#);
    assert_near(number(&solved(&swapped, "--as us", "summary")[0], "loss_rate"), 0.8, 1e-12);
    assert_near(number(&solved(&swapped, "--as hero", "mistakes")[0], "cost"), 0.3, 1e-12);
}

#[test]
fn a_fight_that_is_too_large_is_refused_with_advice() {
    oddsmith("solve scenarios/party.toml --exact").is_refused("too large").warns("sampl");
}
