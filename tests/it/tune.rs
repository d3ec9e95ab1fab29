//! `tune`: what it finds, and what it says when it finds nothing.

use serde_json::Value;

use crate::check::{DUEL, RARE_DROP};
use crate::support::{Folder, Outcome, assert_near, number, oddsmith};

fn dragon(options: &str) -> Outcome {
    oddsmith(&format!("tune scenarios/dragon.toml --policy potion-threshold:300 {options}"))
}

fn duel(cases: &str, options: &str) -> Outcome {
    let folder = Folder::new();
    folder.write("duel.toml", &format!("{DUEL}{cases}"));
    folder.oddsmith(&format!("tune duel.toml {options}"))
}

fn column(rows: &[Value], name: &str) -> Vec<f64> {
    rows.iter().map(|row| number(row, name)).collect()
}

const METHODS: [(&str, f64); 2] = [("--exact", 5e-5), ("-n 300k", 0.004)];

#[test]
fn a_target_inside_a_jump_shows_both_sides() {
    for (method, tolerance) in METHODS {
        let options =
            format!("--vary dragon.hp=2000,2245..2255,2501 --target win_rate=80% {method}");
        let rows = dragon(&format!("{options} --format json")).exits(1).rows("summary");
        assert_eq!(column(&rows, "dragon.hp"), [2250.0, 2251.0]);
        for (row, rate) in rows.iter().zip([0.8249, 0.7544]) {
            assert_near(number(row, "win_rate"), rate, tolerance);
            assert_eq!(row["verdict"], "fail");
        }
        dragon(&options)
            .says("jumps past the target between dragon.hp=2250 and dragon.hp=2251")
            .says("Tried every point");
    }
}

#[test]
fn a_whole_plateau_is_found_nearest_first() {
    let exact = dragon("--vary dragon.hp=2200..2550 --target win_rate=75% --exact --format json");
    let plateau: Vec<f64> = (2251..=2500).map(f64::from).collect();
    assert_eq!(column(&exact.succeeds().rows("summary"), "dragon.hp"), plateau);
    dragon("--vary dragon.hp=1500..3000:50 --target win_rate=75% -n 300k")
        .succeeds()
        .says("5 settings will do: dragon.hp 2300 to 2500.");
}

#[test]
fn a_stronger_dragon_that_is_easier_is_found() {
    for (method, tolerance) in METHODS {
        let options = format!("--vary dragon.str=150..210:5 --target win_rate=75% {method}");
        let rows = dragon(&format!("{options} --format json")).succeeds().rows("summary");
        assert_eq!(column(&rows, "dragon.str"), [175.0]);
        assert_near(number(&rows[0], "win_rate"), 0.7474, tolerance);
    }
}

#[test]
fn a_grid_too_large_to_try_is_searched() {
    let wide = "--vary dragon.hp=1000..20000 --exact --max-points 120";
    dragon(&format!("{wide} --target win_rate=75%"))
        .succeeds()
        .says("is dragon.hp=2251,")
        .says("Tried 120 of 19,001 settings, not every point");
    dragon(&format!("{wide} --target win_rate=80%"))
        .exits(1)
        .says("between dragon.hp=2250 and dragon.hp=2251");
}

/// With chances p and q a round decides the duel with d = p + q - pq, `ann` wins p / d, and it lasts 1 / d.
#[test]
fn a_search_meets_two_targets_with_two_paths() {
    let options = "--vary ann.aim=1%..100%:0.2% --vary bob.aim=1%..100%:0.2% --max-points 600 \
                   --target win_rate=40%+-2% --target mean_rounds=4+-5% --format json";
    for method in ["--exact", "-n 30k"] {
        let rows = duel("", &format!("{options} {method}")).succeeds().rows("summary");
        assert!(!rows.is_empty());
        for (p, q) in column(&rows, "ann.aim").into_iter().zip(column(&rows, "bob.aim")) {
            let decided = p + q - p * q;
            assert_near(p / decided, 0.4, 0.025);
            assert_near(1.0 / decided, 4.0, 0.23);
        }
    }
}

#[test]
fn each_case_is_tuned_for_its_own_expectations() {
    // Against 25% she wins at least 80% from p = 1/2, and against 100% she wins p.
    let cases = r#"[cases]
        easy = { set = { bob.aim = "25%" }, expect = "win_rate >= 80%" }
        hard = { set = { bob.aim = "100%" }, expect = "win_rate < 60%" }
        other = { set = { bob.hp = 99 } }"#;
    let options = "--vary ann.aim=5%..95%:5% --exact --case all";
    let rows = duel(cases, &format!("{options} --format json")).succeeds().rows("summary");
    assert_eq!(column(&rows, "ann.aim"), [0.55, 0.55, 0.5, 0.5]);
    assert_eq!([&rows[0]["case"], &rows[1]["case"]], ["easy ann.aim=55%", "hard ann.aim=55%"]);
    duel(cases, &format!("{options} --target win_rate=50%")).exits(1);
}

#[test]
fn the_best_setting_has_the_figures_of_a_run_and_the_others_cost_less() {
    let options = "--vary ann.aim=10%..90%:10% --target 'win_rate < 60%' -n 100k --format json";
    let rows = duel("", options).succeeds().rows("summary");
    assert_eq!(column(&rows, "ann.aim"), [0.4, 0.3, 0.2, 0.1]);
    assert!(column(&rows, "battles")[1..].iter().all(|&battles| battles < 100_000.0));
    let folder = Folder::new();
    folder.write("duel.toml", DUEL);
    let run = folder.oddsmith("run duel.toml --set ann.aim=40% -n 100k --format json");
    assert_eq!(run.rows("summary")[0]["win_rate"], rows[0]["win_rate"]);
}

#[test]
fn it_says_why_nothing_was_found() {
    duel("", "--vary ann.aim=60%..90%:10% --target 'win_rate < 50%' --exact")
        .exits(1)
        .says("Nearest: ann.aim=60%, with win_rate 75")
        .says("every setting tried is too high");
    duel("", "--vary ann.power=10..12 --target win_rate=75% -n 20")
        .exits(1)
        .says("Too close to call: ann.power 10 to 12");
    duel("", "--vary ann.power=10..20 --target win_rate=75% --exact")
        .succeeds()
        .says("Nothing need change");
}

#[test]
fn bad_input_is_refused_before_any_battle() {
    for (options, words) in [
        ("--vary ann.hp=1..9:0 --target win_rate=75%", "step must be above 0"),
        ("--vary ann.hp=9..1 --target win_rate=75%", "reversed"),
        ("--vary ann.pwer=1..9 --target win_rate=75%", "did you mean `power`?"),
        ("--vary ann.hp=1..9 --target quik=75%", "did you mean `quick`?"),
        ("--vary ann.hp=1..9 --target win_rate=75", "did you mean `75%`?"),
        ("--vary ann.hp=1..2000 --vary bob.hp=1..2000 --target win_rate=75%", "past the limit"),
        ("--vary ann.hp=10,oops --target 'win_rate>=75%'", "ann.hp=oops"),
        ("--vary ann.hp=1..9", "no target"),
        ("--vary ann.hp=1..9 --target 'win_rate>=75%' -o duel.toml", "is the input file"),
        ("--vary ann.hp=1..9 --target 'win_rate>=75%' -o nowhere/tuned.toml", "cannot write"),
    ] {
        duel("", &format!("{options} -n 1e15")).is_refused(words);
    }
}

#[test]
fn the_own_value_is_worked_out_or_nothing_is_called_nearest() {
    let folder = Folder::new();
    let text = r#"params = { level = 2, bonus = "level * 2", curve = [1, "level + 1"] }
        teams = { left = "ann", right = "bob" }
        units.ann = { stats = { hp = 50, blade = "1d4 + 3" }, actions = ["attack", "potion"], policy = "potion-threshold" }
        units.bob = { stats = { hp = 9, blade = 1 }, actions = "attack" }
        actions.attack = { damage = "blade + bonus" }
        actions.potion = { target = "self", heal = 9 }"#;
    folder.write("own.toml", text);
    let tune = |options: &str| {
        folder.oddsmith(&format!("tune own.toml --target 'win_rate>50%' --exact --vary {options}"))
    };
    for (options, kept) in [
        ("ann.blade=1d4+1,1d4+3,1d4+4", "ann.blade=1d4+3"),
        ("bonus=2..6", "bonus=4"),
        ("curve.2=1..4", "curve.2=3"),
        ("potion-threshold.threshold=5..25:5", "potion-threshold.threshold=15"),
        (
            "potion-threshold.threshold=10%..50%:10% --policy potion-threshold:20",
            "potion-threshold.threshold=40%",
        ),
        ("rules.max_rounds=500..1500:500", "rules.max_rounds=1000"),
        ("bob.policy=random,always-attack", "bob.policy=always-attack"),
    ] {
        tune(options).says(&format!("Nothing need change to meet `win_rate>50%`: keep {kept},"));
    }
    let unknown = tune("ann.blade=1d4+9,1d4+4").says("One setting that meets");
    unknown.says("may not be the nearest: how far ann.blade moves");
}

#[test]
fn a_setting_is_not_judged_before_its_rare_drops_are_seen() {
    let folder = Folder::new();
    folder.write("rare.toml", RARE_DROP);
    let tune =
        |options: &str| folder.oddsmith(&format!("tune rare.toml --vary ann.hp=1..3 {options}"));
    tune("--target 'loot<3' -n 4M").exits(1);
    tune("--target 'loot>3' -n 4M").succeeds().says("3 settings will do");
    tune("--target 'health<9' -n 5k").says("with health 1.").says("never varied in 5,000 battles");
}
