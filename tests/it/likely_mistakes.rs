//! The mistakes of `tests/cases/likely-mistakes`, and those that need a command line to show. The others are in
//! `tests/fine-print/likely_mistakes.txt` and `warnings.txt`.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::support::{COIN_DUEL, Folder, assert_near, number, oddsmith, root, run_in};

/// A folder of cases and the rows of its `expected.csv`, which has one for each scenario.
fn cases(name: &str) -> (PathBuf, Vec<HashMap<String, String>>) {
    let folder = root().join("tests/cases").join(name);
    let mut reader = csv::Reader::from_path(folder.join("expected.csv")).unwrap();
    let rows: Vec<HashMap<String, String>> = reader.deserialize().map(Result::unwrap).collect();
    for file in folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name()) {
        let file = file.into_string().unwrap();
        assert!(!file.ends_with(".toml") || rows.iter().any(|row| row["file"] == file), "{file}");
    }
    (folder, rows)
}

#[test]
fn fine_points_have_their_answers() {
    let (folder, rows) = cases("likely-mistakes");
    for row in rows {
        let (unit, column) = row["metric"].split_once('.').unwrap();
        for method in ["-n 100", "-n 100 --plain-engine", "--exact"] {
            let line = format!("run {} {} {method} --format json", row["file"], row["args"]);
            let units = run_in(&folder, &line, "").succeeds().rows("units");
            let found = number(units.iter().find(|it| it["unit"] == unit).unwrap(), column);
            assert_near(found, row["expected"].parse().unwrap(), 1e-8);
        }
    }
}

#[test]
fn other_notations_are_told_what_to_write() {
    let (folder, rows) = cases("likely-mistakes/bad");
    for row in rows {
        let refusal = run_in(&folder, &format!("run {}", row["file"]), "").exits(2).stderr;
        let mut remedies = refusal.lines().filter(|line| line.contains("= help"));
        assert!(remedies.any(|line| line.contains(&row["mentions"])), "{refusal}");
    }
}

#[test]
fn each_mistake_gets_a_warning_with_its_place_and_a_remedy() {
    let (folder, rows) = cases("likely-mistakes/warn");
    for row in rows {
        let line = format!("run {} {} -n 100", row["file"], row["args"]);
        let said = run_in(&folder, &line, "").succeeds().stderr;
        let is_about_it = |it: &&str| it.lines().next().unwrap_or("").contains(&row["warns"]);
        let warning = said.split("warning: ").find(is_about_it).expect(&said);
        let has_place = warning.contains(&format!("{}:", row["file"])) || warning.contains("= in");
        assert!(has_place && warning.contains("= help"), "{said}");
    }
}

#[test]
fn every_command_prints_the_warnings() {
    let folder = Folder::new();
    let mistake =
        root().join("tests/cases/likely-mistakes/warn/misspelt-stat-hidden-by-defaults.toml");
    std::fs::copy(mistake, folder.path().join("s.toml")).unwrap();
    for line in [
        "run s.toml -n 100 --format csv",
        "run s.toml --exact",
        "run s.toml -n 100 --shard 1/1 -o part.json",
        "merge part.json",
        "compare s.toml -n 100",
        "sweep s.toml --vary hero.hp=9,10 -n 100",
        "matrix s.toml -n 100",
        "tune s.toml --vary hero.hp=9,10 --target 'win_rate > 50%' --exact",
        "weigh s.toml --exact",
        "solve s.toml",
        "check s.toml",
        "replay s.toml",
        "play s.toml",
    ] {
        let said = folder.oddsmith(line).succeeds().stderr;
        assert_eq!(said.matches("nothing reads `defense`").count(), 1, "{line}\n{said}");
    }
    let line = "solve tests/cases/likely-mistakes/warn/second-seat-sees-the-throw.toml --as seer";
    oddsmith(line).succeeds().warns("after seeing what `guesser` did");
}

#[test]
fn the_example_games_load_without_a_warning() {
    for folder in ["scenarios", "tests/cases/games"] {
        for file in root().join(folder).read_dir().unwrap().map(|entry| entry.unwrap().file_name())
        {
            let file = file.into_string().unwrap();
            if file.ends_with(".toml") {
                let said = oddsmith(&format!("replay {folder}/{file}")).succeeds().stderr;
                assert!(!said.contains("warning"), "{said}");
            }
        }
    }
}

#[test]
fn check_knows_that_random_can_choose_any_action() {
    let folder = Folder::new();
    let with_nap = COIN_DUEL.replacen(r#""attack" }"#, r#"["attack", "nap"] }"#, 1);
    folder.write("s.toml", &format!("{with_nap}actions.nap.target = 'self'"));
    folder.oddsmith("check s.toml").warns("can choose `nap`");
    for options in ["--set units.a.policy=random", "--policy a=random", "--policy a=optimal"] {
        assert_eq!(folder.oddsmith(&format!("check s.toml {options}")).succeeds().stderr, "");
    }
}

#[test]
fn a_precision_without_a_percent_sign_is_explained() {
    let folder = with_reserves();
    let bare = folder.oddsmith("run s.toml --precision 0.05").succeeds();
    let bare = bare.warns("0.05 is read as 5%").warns("write --precision 0.05%");
    let signed = folder.oddsmith("run s.toml --precision 5%").succeeds();
    assert_eq!((signed.stdout, &*signed.stderr), (bare.stdout, ""));
}

fn with_reserves() -> Folder {
    let reserves = r#"
units.wall = { name = "Kay", stats = { hp = 3, aim = 0.5 }, actions = "attack" }
units.gate = { extends = "wall", stats.aim = 0.25 }
"#;
    let folder = Folder::new();
    folder.write("s.toml", &format!("{COIN_DUEL}{reserves}"));
    folder
}

#[test]
fn an_override_that_reaches_nobody_gets_a_warning() {
    let folder = with_reserves();
    let exactly = |line: &str| folder.oddsmith(&format!("{line} --exact")).succeeds();
    exactly("run s.toml --set wall.hp=1").warns("nobody of `wall` is on the field");
    exactly("sweep s.toml --vary wall.hp=1..3").warns("so this changes nothing | = in");
    exactly("run s.toml --team right=gate --set wall.aim=1").warns("takes its `aim` from `wall`");
    for line in ["run s.toml --team right=gate --set wall.hp=1", "matrix s.toml --set wall.hp=1"] {
        assert_eq!(exactly(line).stderr, "", "{line}");
    }
}

#[test]
fn a_range_with_a_dash_is_not_taken_in_silence() {
    let folder = with_reserves();
    folder.oddsmith("sweep s.toml --vary a.hp=1-4").is_refused("write 1..4");
    let line = "run s.toml --set actions.attack.damage=0.5-2 --exact";
    folder.oddsmith(line).succeeds().warns("between(5, 20) / 10");
}

#[test]
fn different_units_with_one_name_are_told_apart() {
    let folder = with_reserves();
    let story = |teams: &str| folder.oddsmith(&format!("replay s.toml --battle 1 {teams}"));
    story("--team left=wall --team right=gate").says("Kay (wall) uses attack on Kay (gate)");
    story("--team left=wall --team right=gate:2").says("Kay (gate#2) uses attack on Kay (wall)");
    story("--team left=gate --team right=gate").says("Kay#1 uses attack on Kay#2");
}

#[test]
fn a_team_written_as_a_table_is_shown_the_list() {
    let line = "run s.toml --set 'teams.right={ waves = [[\"wall\"], [\"gate\"]] }'";
    with_reserves().oddsmith(line).is_refused("a list of lists for waves");
}

#[test]
fn an_exact_metric_that_is_always_zero_has_no_interval() {
    let folder = Folder::new();
    for formula in ["a.hp * 0", "a.hp < 0"] {
        folder.write("s.toml", &format!("{COIN_DUEL}\nmetrics.spare = '{formula}'"));
        let rows = folder.oddsmith("run s.toml --exact --format json").succeeds().rows("metrics");
        let spare = rows.iter().find(|row| row["metric"] == "spare").unwrap();
        assert_eq!(["low", "mean", "high"].map(|column| number(spare, column)), [0.0; 3]);
    }
}
