//! `progress`, `waves`, `effects` and `mean_overheal`, against fights that are worked out on paper.

use serde_json::Value;

use crate::support::{COIN_DUEL, Folder, assert_near, number};

/// The solver, the table and both back ends of the program, each with how near it should come.
const METHODS: [(&str, f64); 4] = [
    ("--exact", 1e-9),
    ("-n 20k", 0.02),
    ("-n 20k --backend interpreter", 0.02),
    ("-n 20k --backend checked", 0.02),
];

fn tables(text: &str, line: &str) -> Value {
    let folder = Folder::new();
    folder.write("fight.toml", text);
    folder.oddsmith(&format!("{line} fight.toml --format json")).succeeds().json()["tables"].take()
}

/// `rows` are the first of the table, as the numbers in `columns`.
#[track_caller]
fn assert_starts<const N: usize>(text: &str, table: &str, columns: [&str; N], rows: &[[f64; N]]) {
    for (method, tolerance) in METHODS {
        let found = &tables(text, &format!("run {method}"))[table];
        for (place, row) in rows.iter().enumerate() {
            for (column, value) in columns.iter().zip(row) {
                let is_near =
                    (number(&found[place], column) - value).abs() <= tolerance * value.max(1.0);
                assert!(is_near, "{method}: {column} is not {value} in {}", found[place]);
            }
        }
    }
}

const PROGRESS: [&str; 4] = ["round", "share", "mean_hp_share", "mean_alive"];

/// She fells a rat half the time, and each rat that is left bites her.
const RATS: &str = r#"
rules.max_rounds = 3
teams = { left = "ann", right = "rat * 2" }
units.ann = { stats = { hp = 8, max_hp = 10, aim = "50%" }, actions = "attack" }
units.rat = { stats = { hp = 1, aim = 1 }, actions = "attack" }
actions.attack = { hit = "aim", damage = 1 }
"#;

#[test]
fn progress_is_of_the_battles_that_begin_each_round() {
    // After a hit and a miss she has 6 hp, after a miss and a hit 5, and after two misses 4.
    let rows = [
        [1.0, 1.0, 0.8, 1.0],
        [1.0, 1.0, 1.0, 2.0],
        [2.0, 1.0, 0.65, 1.0],
        [2.0, 1.0, 0.75, 1.5],
        [3.0, 0.75, 0.5, 1.0],
        [3.0, 0.75, 2.0 / 3.0, 4.0 / 3.0],
    ];
    assert_starts(RATS, "progress", PROGRESS, &rows);
    for (method, _) in METHODS {
        assert_eq!(tables(RATS, &format!("run {method}"))["progress"].as_array().unwrap().len(), 6);
    }
}

#[test]
fn hp_that_is_rolled_is_a_share_of_its_own_roll() {
    let text = r#"
        teams = { left = "ann", right = "slime" }
        units = { ann = { stats.hp = 1, actions = "attack" }, slime.stats.hp = "d4" }
        actions.attack.damage = 1
    "#;
    let second = (1.0 / 2.0 + 2.0 / 3.0 + 3.0 / 4.0) / 3.0;
    let rows = [
        [1.0, 1.0, 1.0, 1.0],
        [1.0, 1.0, 1.0, 1.0],
        [2.0, 0.75, 1.0, 1.0],
        [2.0, 0.75, second, 1.0],
    ];
    assert_starts(text, "progress", PROGRESS, &rows);
}

/// She lasts for three bites, and mends 1 hp at rest if she has only 1.
const WAVES: &str = r#"
teams = { left = "ann", right = [["rat"], ["rat"]] }
units.ann = { stats = { hp = 3, aim = "50%" }, actions = ["attack", "mend"], policy = "careful" }
units.rat = { stats = { hp = 1, aim = 1 }, actions = "attack" }
actions.attack = { hit = "aim", damage = 1 }
actions.mend = { target = "self", anywhere = true, heal = 1 }
policies.careful = { rules = ["attack"], rest = ["mend if hp == 1"] }
"#;

#[test]
fn waves_say_how_far_battles_get() {
    // She meets the second with 3 hp half the time, and with 2 hp in 3/8 of the battles.
    let cleared = 0.5 * 0.875 + 0.375 * 0.75;
    let rounds = (0.5 * 1.75 + 0.375 * 1.5) / 0.875;
    let health = (0.5 + 0.375 * 2.0 / 3.0) / 0.875;
    let columns = ["wave", "reached", "cleared", "mean_rounds", "mean_hp_share"];
    let rows = [[1.0, 1.0, 0.875, 1.75, 1.0], [2.0, 0.875, cleared, rounds, health]];
    assert_starts(WAVES, "waves", columns, &rows);
    assert_eq!(tables(RATS, "run")["waves"], Value::Array(Vec::new()));
}

#[test]
fn effects_count_what_takes_hold_and_the_turns_begun_with_it() {
    let text = r#"
        rules.max_rounds = 3
        teams = { left = "ann", right = ["bob", "saint"] }
        units.ann = { stats.hp = 1, actions = "hex" }
        units.bob.stats.hp = 1
        units.saint = { stats.hp = 1, effects = "holy" }
        actions.hex = { target = "enemies", hit = "50%", apply = "hexed" }
        effects = { hexed.turns = 2, holy.blocks = "hexed" }
    "#;
    // Each of his turns but the first has two casts that it could follow from.
    let rows = [[1.5, (0.5 + 0.75 + 0.75) / 3.0], [0.0, 0.0], [0.0, 1.0]];
    assert_starts(text, "effects", ["applied_per_battle", "uptime"], &rows);
    let rows = &tables(text, "run")["effects"];
    assert_eq!([&rows[2]["unit"], &rows[2]["effect"]], ["saint", "holy"]);
}

#[test]
fn overheal_is_what_goes_past_the_maximum_whether_it_is_kept_or_not() {
    let text = |keys: &str| {
        format!(
            "rules.max_rounds = 1\nteams = {{ left = 'ann', right = 'bob' }}\nunits.bob.stats.hp = 1
             units.ann = {{ stats = {{ hp = 8, max_hp = 10 }}, actions = 'mend', policy = 'random' }}
             actions.mend = {{ target = 'self', {keys} }}"
        )
    };
    for (keys, row) in [
        ("heal = 'd4'", [1.75, 0.75]),
        ("heal = 'd4', overheal = true", [2.5, 0.75]),
        ("heal = 1000002", [2.0, 1e6]),
    ] {
        assert_starts(&text(keys), "units", ["mean_healed", "mean_overheal"], &[row]);
    }
}

#[test]
fn the_first_battles_are_the_ones_that_are_traced() {
    for engine in ["", "--plain-engine"] {
        let [some, all] = ["20k", "30k"].map(|n| tables(WAVES, &format!("run -n {n} {engine}")));
        assert_eq!([&some["progress"], &some["waves"]], [&all["progress"], &all["waves"]]);
        assert_eq!(all["waves"][0]["battles"], 20_000);
        assert_eq!(some["waves"][1]["cleared"], some["summary"][0]["win_rate"]);
        let shares = some["progress"].as_array().unwrap().iter().map(|row| number(row, "share"));
        assert_near(shares.sum::<f64>() / 2.0, number(&some["summary"][0], "mean_rounds"), 1e-9);
    }
}

#[test]
fn a_varied_param_keeps_its_column_where_it_clashes_with_none() {
    let found = tables(&format!("params.cleared = 1\n{WAVES}"), "sweep --vary cleared=7,8 --exact");
    assert_eq!(found["summary"][0]["cleared"], 7);
    assert_eq!([&found["waves"][0]["params.cleared"], &found["waves"][0]["cleared"]], [7.0, 0.875]);
}

#[test]
fn a_very_long_fight_has_a_table_of_its_first_rounds() {
    let text = format!("rules.max_rounds = 30000\n{}", COIN_DUEL.replace("0.5", "0"));
    assert_eq!(tables(&text, "run -n 2")["progress"].as_array().unwrap().len(), 20_000);
}

/// Each unit loses 1 `hp` a round.
const BLEEDING: &str = r#"
units.x = { stats = { hp = 100 }, actions = "bleed", policy = "random" }
actions.bleed = { target = "self", damage = 1 }
"#;

#[test]
fn many_teams_have_a_table_of_their_first_rounds() {
    let teams: String = (0..300).map(|team| format!("teams.t{team} = 'x * 2'\n")).collect();
    for backend in ["interpreter", "checked"] {
        let found = tables(&(teams.clone() + BLEEDING), &format!("run -n 3 --backend {backend}"));
        let rows = found["progress"].as_array().unwrap();
        assert_eq!(rows.len(), 67 * 300);
        for (row, expected) in [(0, [1.0, 1.0, 1.0, 2.0]), (67 * 300 - 1, [67.0, 1.0, 0.34, 2.0])] {
            for (column, value) in PROGRESS.iter().zip(expected) {
                assert!((number(&rows[row], column) - value).abs() < 1e-12, "{}", rows[row]);
            }
        }
    }
}

#[test]
fn a_wave_is_timed_past_the_last_row_of_progress() {
    let text = format!(
        "rules.max_rounds = 30000
         teams = {{ left = 'wall', right = [['x'], ['x']] }}
         units.wall = {{ stats = {{ hp = 1 }}, actions = 'pass' }}{}",
        BLEEDING.replace("100", "12000")
    );
    let found = tables(&text, "run -n 2 --backend checked");
    assert_eq!([0, 1].map(|wave| number(&found["waves"][wave], "mean_rounds")), [12_000.0; 2]);
}

#[test]
fn the_report_draws_them() {
    let outcome = Folder::with_scenarios().oddsmith("run magic.toml -n 25k").succeeds();
    let outcome =
        outcome.says("Where the run of waves ends").says("● circle ○ horde ▪ still going");
    outcome.says("Effects, in an average battle").says("From the first 20,000 battles.");
}

#[test]
fn summons_share_a_row_and_are_alive_but_add_no_health() {
    let text = r#"
        rules.max_rounds = 3
        teams = { left = "ann", right = "bob" }
        units.ann = { stats = { hp = 1, max_hp = 2 }, actions = "call", policy = "random" }
        units.imp = { stats.hp = 9, actions = "glow", policy = "random" }
        units.bob.stats.hp = 1
        actions = { call = { target = "self", summon = "imp" }, glow = { target = "self", apply = "lit" } }
        effects.lit = {}
    "#;
    let rows = [1.0, 2.0, 3.0].map(|round| [[round, 1.0, 0.5, round], [round, 1.0, 1.0, 1.0]]);
    assert_starts(text, "progress", PROGRESS, rows.as_flattened());
    // One imp has two turns and another has one, and each begins its first unlit.
    assert_starts(text, "effects", ["applied_per_battle", "uptime"], &[[3.0, 1.0 / 3.0]]);
}
