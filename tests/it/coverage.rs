//! Intervals hold the true value as often as they claim to, over many seeds of the duel on paper.
//!
//! An honest 95% interval misses 15 of 300 seeds, give or take 3.8. The limits here are so wide that
//! a change to the sampler's digits will not cross them, but an interval a third too narrow will.

use rayon::prelude::*;
use serde_json::Value;

use crate::check::{DUEL, SAMPLED, expecting};
use crate::criterion::{CASES, wall};
use crate::support::{Folder, number};
use crate::weigh::MIRROR;

const SEEDS: u64 = 300;

fn tables_by_seed(folder: &Folder, line: &str) -> Vec<Value> {
    let tables = |seed| {
        let line = format!("{line} --seed {seed} --threads 1 --format json");
        folder.oddsmith(&line).json()["tables"].take()
    };
    (1..=SEEDS).into_par_iter().map(tables).collect()
}

fn misses(row: &Value, [low, high]: [&str; 2], truth: f64) -> bool {
    !(number(row, low)..=number(row, high)).contains(&truth)
}

#[test]
fn rates_differences_and_means_are_covered() {
    let folder = Folder::new();
    folder.write("duel.toml", &format!("{DUEL}[cases.weak]\nset = {{ ann.aim = \"50%\" }}"));
    let runs = tables_by_seed(&folder, "compare duel.toml --case base --case weak -n 2000");
    for (table, row, ends, truth) in [
        ("summary", 0, ["win_low", "win_high"], 0.75),
        ("summary", 1, ["win_low", "win_high"], 2.0 / 3.0),
        ("differences", 0, ["diff_low", "diff_high"], 2.0 / 3.0 - 0.75),
        ("metrics", 0, ["low", "high"], 1.875),
        ("metrics", 1, ["low", "high"], 0.8),
    ] {
        let missed = runs.iter().filter(|run| misses(&run[table][row], ends, truth)).count();
        assert!((3..=31).contains(&missed), "row {row} of {table} missed {missed} times");
    }
}

#[test]
fn looking_again_and_again_does_not_raise_the_error_rate() {
    // Each true value is on its bound, where every verdict is luck.
    let on_the_bound =
        ["win_rate >= 75%", "mean_rounds >= 1.25", "ann.mean_overkill >= 2.25", "squared >= 1.875"];
    let near = ["win_rate >= 75.1%", "win_rate >= 74%"];
    let folder = expecting(&[&on_the_bound[..], &near].concat());
    let runs = tables_by_seed(&folder, &format!("check duel.toml --case usual -n 70k {SAMPLED}"));
    let times = |row: usize, verdict: &str| {
        assert_eq!(runs[0]["checks"][row]["method"], "sampled");
        runs.iter().filter(|run| run["checks"][row]["verdict"] == verdict).count()
    };
    // Six looks at a plain 95% interval would decide about 45 of them.
    for (row, expect) in on_the_bound.iter().enumerate() {
        let decided = times(row, "pass") + times(row, "fail");
        assert!((1..=28).contains(&decided), "`{expect}` was decided {decided} times");
    }
    assert!(times(4, "pass") <= 8);
    assert!(times(5, "pass") >= 297);
}

#[test]
fn differences_of_any_figure_and_the_worth_of_actions_are_covered() {
    let folder = wall();
    folder.write("mirror.toml", MIRROR);
    let compare = |by: &str| format!("compare wall.toml {CASES} -n 2000 --by {by}");
    let difference = ("differences", 0, ["figure_low", "figure_high"]);
    for (line, (table, row, ends), truth) in [
        (compare("ann.mean_taken --plain-engine"), difference, -1.5),
        (compare("quick"), difference, 0.39),
        (compare("ann.mean_taken"), ("summary", 0, ["figure_low", "figure_high"]), 3.0),
        (
            "weigh mirror.toml --actions -n 2000".into(),
            ("abilities", 1, ["low", "high"]),
            4.0 / 7.0 - 0.8,
        ),
    ] {
        let runs = tables_by_seed(&folder, &line);
        let missed = runs.iter().filter(|run| misses(&run[table][row], ends, truth)).count();
        assert!((3..=31).contains(&missed), "`{line}` missed {missed} times");
    }
}

/// Every party is as good as any other, so whichever leads was only lucky.
#[test]
fn the_leaders_of_a_draft_are_not_flattered() {
    let mut text = "rules.max_rounds = 1\nteams = { party = [], foes = 'wall' }\n\
        units.wall.stats.hp = 1\nactions.attack = { hit = '50%', damage = 1 }\n"
        .to_owned();
    text.extend((0..6).map(|it| format!("units.u{it} = {{ stats.hp = 1, actions = 'attack' }}\n")));
    let folder = Folder::new();
    folder.write("equals.toml", &text);
    // With a precision the parties race, and with a number of battles they all play alike.
    for method in ["--precision 4%", "-n 300"] {
        let runs = tables_by_seed(&folder, &format!("draft equals.toml --pick 2 {method}"));
        let missed = |table: &str, key: &dyn Fn(&Value) -> bool, ends, truth| {
            let row =
                |run: &Value| run[table].as_array().unwrap().iter().find(|it| key(it)).cloned();
            runs.iter().filter(|run| misses(&row(run).unwrap(), ends, truth)).count()
        };
        let is_first = |row: &Value| {
            row["unit"] == "u0" && (row["partner"].is_null() || row["partner"] == "u1")
        };
        let counts = [
            missed("parties", &|_| true, ["win_low", "win_high"], 0.75),
            missed("picks", &is_first, ["low", "high"], 0.0),
            missed("pairs", &is_first, ["low", "high"], 0.0),
        ];
        assert!(counts.iter().all(|missed| (3..=31).contains(missed)), "{method}: {counts:?}");
    }
}
