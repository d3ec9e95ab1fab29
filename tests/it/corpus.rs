//! Scenarios with known answers, held against every way of getting one.
//!
//! Each folder of `tests/cases` has an `expected.csv`. A row gives a `file`, its `args`, a `metric` and the `expected`
//! value. `only` keeps a row to `sampled` or `exact`, `tolerance` is for an answer that was itself sampled or rounded,
//! and `spread` is about the standard deviation behind a mean. In `bad`, a row gives a word that the refusal `mentions`.
//! In `warn`, it gives a word that the program `warns` of.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::support::{number, root, run_in};

const BATTLES: f64 = 50_000.0;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    /// From a table, for each fight that is small enough for one.
    Table,
    Plain,
    Exact,
}

impl Way {
    fn options(self) -> String {
        match self {
            Self::Table => format!("-n {BATTLES} --backend table"),
            Self::Plain => format!("-n {BATTLES} --plain-engine"),
            Self::Exact => "--exact".to_owned(),
        }
    }
}

#[derive(Deserialize)]
struct Answer {
    file: String,
    args: String,
    metric: String,
    expected: f64,
    only: Option<String>,
    tolerance: Option<f64>,
    spread: Option<f64>,
}

impl Answer {
    fn is_for(&self, way: Way) -> bool {
        self.only.as_deref() != Some(if way == Way::Exact { "sampled" } else { "exact" })
    }

    fn slack(&self, way: Way) -> f64 {
        let error = if way == Way::Exact {
            1e-8 * self.expected.abs().max(1.0)
        } else if self.metric.contains("mean") {
            8.0 * self.spread.expect("a mean has a spread") / BATTLES.sqrt() + 1e-8
        } else {
            5.0 * (self.expected * (1.0 - self.expected) / BATTLES).sqrt() + 1e-9
        };
        error + self.tolerance.unwrap_or(0.0)
    }

    fn found_in(&self, tables: &Value) -> f64 {
        let rows = |table: &str| tables[table].as_array().unwrap().iter();
        match self.metric.rsplit_once('.') {
            None => number(&tables["summary"][0], &self.metric),
            Some((outcome, "share")) => rows("outcomes")
                .filter(|row| row["outcome"] == outcome)
                .map(|row| number(row, "share"))
                .sum(),
            Some((unit, column)) => {
                number(rows("units").find(|row| row["unit"] == unit).unwrap(), column)
            }
        }
    }
}

fn cases<Row: DeserializeOwned>(name: &str) -> (PathBuf, Vec<Row>) {
    let folder = root().join("tests/cases").join(name);
    let mut reader = csv::Reader::from_path(folder.join("expected.csv")).unwrap();
    let rows: Vec<Row> = reader.deserialize().map(Result::unwrap).collect();
    assert!(!rows.is_empty());
    (folder, rows)
}

fn holds(name: &str, way: Way) {
    let (folder, answers) = cases::<Answer>(name);
    let mut runs = HashMap::new();
    let (mut faults, mut judged) = (Vec::new(), 0);
    for answer in answers.iter().filter(|answer| answer.is_for(way)) {
        let line = format!("run {} {} {} --format json", answer.file, answer.args, way.options());
        let run = runs.entry(line.clone()).or_insert_with(|| run_in(&folder, &line, ""));
        if way == Way::Table && run.stderr.contains("does not fit in a table") {
            continue;
        }
        judged += 1;
        if run.status != 0 {
            faults.push(format!("{line}: status {}\n{}", run.status, run.stderr));
            continue;
        }
        let found = answer.found_in(&run.json()["tables"]);
        if (found - answer.expected).abs() > answer.slack(way) {
            faults.push(format!("{line}: {} is {found}, not {}", answer.metric, answer.expected));
        }
    }
    assert!(faults.is_empty(), "in {name}:\n{}", faults.join("\n"));
    assert!(4 * judged >= answers.len(), "only {judged} of {} answers were judged", answers.len());
}

macro_rules! folders {
    ($($folder:ident),*) => {$(
        mod $folder {
            #[test]
            fn on_the_table_sampler() {
                super::holds(stringify!($folder), super::Way::Table);
            }

            #[test]
            fn on_the_plain_engine() {
                super::holds(stringify!($folder), super::Way::Plain);
            }

            #[test]
            fn solved_exactly() {
                super::holds(stringify!($folder), super::Way::Exact);
            }
        }
    )*};
}

folders!(field, games, published, rules, sheets, turns);

#[derive(Deserialize)]
struct Refusal {
    file: String,
    mentions: String,
}

#[test]
fn bad_files_are_refused_with_their_place() {
    let folders = ["bad", "field/bad", "turns/bad"].map(cases::<Refusal>);
    let refusals =
        folders.iter().flat_map(|(folder, rows)| rows.iter().map(move |row| (folder, row)));
    for (folder, Refusal { file, mentions }) in refusals {
        for options in ["-n 1000", "-n 1000 --plain-engine", "--exact"] {
            run_in(folder, &format!("run {file} {options}"), "")
                .is_refused(mentions)
                .warns(&format!("{file}:"));
        }
    }
}

#[test]
fn a_bad_cell_that_the_fight_needs_is_refused_with_its_place() {
    let (folder, refusals) = cases::<Refusal>("sheets/bad");
    for Refusal { file, mentions } in &refusals {
        let sheet = file.trim_end_matches("toml");
        let refusal = run_in(&folder, &format!("run {file} -n 1000"), "").is_refused(mentions);
        assert!(
            ["csv, row", "json, entry"]
                .iter()
                .any(|it| refusal.stderr.contains(&format!("{sheet}{it}")))
        );
    }
}

#[test]
fn doubtful_files_run_with_a_warning() {
    #[derive(Deserialize)]
    struct Doubt {
        file: String,
        args: String,
        warns: String,
    }
    let (folder, doubts) = cases::<Doubt>("sheets/warn");
    for Doubt { file, args, warns } in &doubts {
        let line = format!("run {file} {args} -n 1000");
        let said = run_in(&folder, &line, "").succeeds().warns("warning").stderr;
        assert!(said.to_lowercase().contains(&warns.to_lowercase()), "{line}:\n{said}");
    }
}

#[test]
fn every_case_has_a_row() {
    #[derive(Deserialize)]
    struct Row {
        file: String,
    }
    let sound = ["field", "games", "published", "rules", "sheets", "turns"];
    for name in
        sound.into_iter().chain(["bad", "field/bad", "sheets/bad", "sheets/warn", "turns/bad"])
    {
        let (folder, rows) = cases::<Row>(name);
        let listed: BTreeSet<String> = rows.into_iter().map(|row| row.file).collect();
        let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name());
        let files = files.map(|file| file.into_string().unwrap());
        assert_eq!(listed, files.filter(|file| file.ends_with(".toml")).collect());
    }
}
