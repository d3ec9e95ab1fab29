//! `tune`: what it finds, and what it says when it finds nothing.

use serde_json::Value;

use crate::check::DUEL;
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
