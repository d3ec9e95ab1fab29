//! What must hold in every game, tried on invented ones.
//!
//! The games are the same on every run. For more, or others:
//! `PROPTEST_CASES=2000 PROPTEST_RNG_SEED=7 cargo test --test it properties`

mod formulas;
mod invent;
mod keys;
mod mechanics;

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};
use serde_json::Value;

use crate::backends::on_every_back_end;
use crate::support::{Folder, number};
use invent::{Game, Names, Size, invent, invent_sized};

const NAMES: Names = ["anna", "boris", "cleo", "dirk"];
const TAPE_LENGTH: usize = 700;
const BATTLES: f64 = 10_000.0;
const TABLE: &str = "-n 10000";
const PLAIN: &str = "-n 10000 --plain-engine";
const EXACT: &str = "--exact --max-memory 16MB";

/// Tries a property on `cases` tapes, and shows the simplest game found to break it.
fn for_all(cases: u32, property: impl Fn(&[u8]) -> TestCaseResult) {
    for_all_tapes(cases, property, |tape| invent(tape, NAMES).text);
}

fn for_all_tapes(
    cases: u32,
    property: impl Fn(&[u8]) -> TestCaseResult,
    game: impl Fn(&[u8]) -> String,
) {
    let mut config = Config {
        failure_persistence: None,
        max_shrink_iters: 2_000,
        max_shrink_time: 60_000,
        ..Config::default()
    };
    let is_long_run = std::env::var_os("PROPTEST_CASES").is_some();
    if !is_long_run {
        config.cases = cases;
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    // A game too large to solve is passed over, but not so many that little is tested.
    // About half are too large for perfect play, so a long run on any seed needs room above that.
    config.max_global_rejects = if is_long_run { 2 * config.cases } else { config.cases };
    let tapes = proptest::collection::vec(any::<u8>(), TAPE_LENGTH);
    match TestRunner::new(config).run(&tapes, |tape| property(&tape)) {
        Err(proptest::test_runner::TestError::Fail(reason, tape)) => {
            panic!("{reason}\nin this game:\n{}", game(&tape))
        }
        outcome => outcome.unwrap(),
    }
}

/// `check` solves a fight only within a small budget of work, which is counted and so the same on every machine.
fn is_cheap_to_solve(game: &Game, options: &str) -> bool {
    let folder = Folder::new();
    folder.write("game.toml", &format!("{}[cases.any]\nexpect = 'win_rate >= 0'\n", game.text));
    // Perfect play is not held to that budget, but it tries the same choices as random play.
    let options = options.replace("--exact", "-n 1").replace("optimal", "random");
    let check = folder.oddsmith(&format!("check game.toml {options} --threads 1 --format json"));
    // The run that follows reports any error.
    check.status == 2 || check.rows("checks")[0]["method"] == "exact"
}

/// The tables of a run.
struct Tables(Value);

impl Tables {
    fn of(game: &Game, options: &str) -> Result<Self, TestCaseError> {
        let folder = Folder::new();
        folder.write("game.toml", &game.text);
        prop_assume!(!options.contains("--exact") || is_cheap_to_solve(game, options));
        let run = folder.oddsmith(&format!("run game.toml {options} --threads 1 -o tables.json"));
        prop_assume!(
            !(run.status == 2
                && ["too large to solve", "can have a further action"]
                    .iter()
                    .any(|it| run.stderr.contains(it)))
        );
        prop_assert!(
            run.status == 0,
            "`run {options}` gave status {}:\n{}",
            run.status,
            run.stderr
        );
        Ok(Self(
            serde_json::from_str::<Value>(&folder.read("tables.json")).unwrap()["tables"].take(),
        ))
    }

    fn rows(&self, table: &str) -> impl Iterator<Item = &Value> {
        self.0[table].as_array().into_iter().flatten()
    }

    fn summary(&self, column: &str) -> f64 {
        number(&self.0["summary"][0], column)
    }

    /// The sum of a column for each value of the `keys` columns.
    fn sums(&self, table: &str, keys: &[&str], column: &str) -> BTreeMap<String, f64> {
        let mut sums = BTreeMap::new();
        for row in self.rows(table) {
            let key: Vec<String> = keys.iter().map(|key| row[key].to_string()).collect();
            *sums.entry(key.join(" ")).or_default() += row[column].as_f64().unwrap_or(0.0);
        }
        sums
    }

    fn total(&self, table: &str, column: &str) -> f64 {
        self.rows(table).map(|row| number(row, column)).sum()
    }

    /// The mean of one unit's histogram. All the values here have a row of their own.
    fn mean(&self, table: &str, unit: &Value, measure: Option<&str>) -> Option<f64> {
        let rows = self.rows(table).filter(|row| row["unit"] == *unit);
        let rows = rows.filter(|row| row["measure"].as_str() == measure);
        rows.map(|row| number(row, "low") * number(row, "share")).reduce(|sum, part| sum + part)
    }
}

fn is_near(a: f64, b: f64) -> bool {
    (a - b).abs() < 1e-8
}

/// A table, the columns that tell its rows apart, a figure, and about the most that one battle adds to it.
const FIGURES: [(&str, &[&str], &str, f64); 14] = [
    ("outcomes", &["outcome"], "share", 1.0),
    ("rounds", &["outcome", "rounds"], "share", 1.0),
    ("health", &["unit", "low"], "share", 1.0),
    ("damage", &["unit", "measure", "low"], "share", 1.0),
    ("units", &["unit"], "survival_rate", 1.0),
    ("units", &["unit"], "mean_dealt", 12.0),
    ("units", &["unit"], "mean_taken", 12.0),
    ("units", &["unit"], "mean_healed", 12.0),
    ("units", &["unit"], "mean_overkill", 12.0),
    ("actions", &["unit", "action"], "uses_per_battle", 12.0),
    ("actions", &["unit", "action"], "damage_per_battle", 12.0),
    ("actions", &["unit", "action"], "healing_per_battle", 12.0),
    ("rules", &["unit", "rule"], "uses_per_battle", 12.0),
    ("summary", &[], "mean_rounds", 2.0),
];

fn agree(exact: &Tables, sampled: &Tables, way: &str) -> TestCaseResult {
    let histograms = exact.sums("damage", &["unit", "measure"], "share");
    let counts = sampled.sums("damage", &["unit", "measure"], "count");
    for (table, keys, column, most) in FIGURES {
        let [truth, found] = [exact, sampled].map(|tables| tables.sums(table, keys, column));
        for key in truth.keys().chain(found.keys()) {
            let [truth, found] = [&truth, &found].map(|sums| sums.get(key).copied().unwrap_or(0.0));
            let is_blow = key.contains("\"blow\"");
            let histogram = key.rsplit_once(' ').map_or("", |(start, _)| start);
            // The solver leaves out a histogram that costs too much.
            if table == "damage" && !is_blow && !histograms.contains_key(histogram) {
                continue;
            }
            // A blow's share is of however few blows there were.
            let blows = || counts.get(histogram).map_or(0.0, |blows| blows / 4.0);
            let trials = if is_blow { blows().min(BATTLES) } else { BATTLES };
            // Bernstein's bound: chance alone goes past it once in a billion times.
            let slack = 6.5 * (truth * most.max(truth) / trials).sqrt() + 15.0 * most / trials;
            prop_assert!(
                if truth == 0.0 { found == 0.0 } else { (found - truth).abs() <= slack },
                "{table}, {key}: {column} is {truth} exactly, but {found} with `{way}`"
            );
        }
    }
    Ok(())
}

#[test]
fn the_solver_the_table_and_the_engine_agree() {
    for_all(40, |tape| {
        let game = invent(tape, NAMES);
        let exact = Tables::of(&game, EXACT)?;
        [TABLE, PLAIN].iter().try_for_each(|way| agree(&exact, &Tables::of(&game, way)?, way))
    });
}

#[test]
fn perfect_play_is_never_worse_and_samples_as_it_solves() {
    for_all(16, |tape| {
        let game = invent(tape, NAMES);
        let perfect = Tables::of(&game, &format!("{EXACT} --policy us=optimal"))?;
        for rival in ["", "--policy us=random", "--policy us=always-attack", "--policy us=cunning"]
        {
            let other = Tables::of(&game, &format!("{EXACT} {rival}"))?.summary("win_rate");
            let best = perfect.summary("win_rate");
            prop_assert!(best >= other - 1e-8, "perfect play wins {best}, but `{rival}` {other}");
        }
        let way = format!("{TABLE} --policy us=optimal");
        agree(&perfect, &Tables::of(&game, &way)?, &way)
    });
}

fn shares_sum_to_one(tables: &Tables) -> TestCaseResult {
    let ends = ["win_rate", "loss_rate", "draw_rate", "timeout_rate", "other_rate"];
    let whole = ends.iter().map(|column| tables.summary(column)).sum();
    prop_assert!(is_near(whole, 1.0), "the summary's rates sum to {whole}");
    let groups: [(&str, &[&str]); 4] = [
        ("outcomes", &[]),
        ("rounds", &[]),
        ("health", &["unit"]),
        ("damage", &["unit", "measure"]),
    ];
    for (table, keys) in groups {
        for (key, sum) in tables.sums(table, keys, "share") {
            prop_assert!(is_near(sum, 1.0), "the shares of {table} {key} sum to {sum}");
        }
    }
    Ok(())
}

fn health_is_accounted_for(game: &Game, tables: &Tables) -> TestCaseResult {
    for row in tables.rows("units") {
        let unit = &row["unit"];
        let [left, dealt, taken, healed] =
            ["mean_hp_left", "mean_dealt", "mean_taken", "mean_healed"].map(|it| number(row, it));
        for (table, measure, mean) in [
            ("health", None, left),
            ("damage", Some("dealt"), dealt),
            ("damage", Some("taken"), taken),
        ] {
            let found = tables.mean(table, unit, measure).unwrap_or(mean);
            prop_assert!(
                is_near(found, mean),
                "{unit}: {table} {measure:?} gives {found}, not {mean}"
            );
        }
        let ends = || tables.rows("health").filter(|row| row["unit"] == *unit);
        let fallen: f64 =
            ends().filter(|row| row["low"] == 0).map(|row| number(row, "share")).sum();
        prop_assert!(is_near(fallen, 1.0 - number(row, "survival_rate")), "{unit} falls {fallen}");
        prop_assert!(ends().all(|row| number(row, "low") >= 0.0), "{unit} ends below 0");
        let is_this = |(name, _): &&(&str, f64)| unit.as_str().unwrap().starts_with(name);
        let Some(&(_, start)) = game.health.iter().find(is_this) else { continue };
        let paid = start + healed - taken - left;
        if game.is_gentle {
            prop_assert!(
                ends().all(|row| number(row, "high") <= start),
                "{unit} ends above {start}"
            );
            prop_assert!(is_near(paid, 0.0), "{unit} lost {paid} hp to nothing");
        }
        prop_assert!(paid > -1e-8, "{unit} got {} hp from nowhere", -paid);
    }
    Ok(())
}

fn damage_balances(game: &Game, tables: &Tables) -> TestCaseResult {
    let [dealt, taken, healed] =
        ["mean_dealt", "mean_taken", "mean_healed"].map(|column| tables.total("units", column));
    let [harm, help] =
        ["damage_per_battle", "healing_per_battle"].map(|column| tables.total("actions", column));
    prop_assert!(is_near(help, healed), "actions heal {help}, and units are healed {healed}");
    prop_assert!(dealt <= harm + 1e-8 && harm <= taken + 1e-8, "{dealt}, {harm}, {taken}");
    prop_assert!(!game.is_gentle || is_near(dealt, taken), "{dealt} is dealt, and {taken} taken");
    Ok(())
}

#[test]
fn shares_health_and_damage_add_up() {
    for_all(30, |tape| {
        let game = invent(tape, NAMES);
        for way in ["-n 1003", "-n 1003 --plain-engine", EXACT] {
            let tables = Tables::of(&game, way)?;
            shares_sum_to_one(&tables)
                .and_then(|()| health_is_accounted_for(&game, &tables))
                .and_then(|()| damage_balances(&game, &tables))
                .map_err(|fault| TestCaseError::fail(format!("with `{way}`: {fault}")))?;
        }
        Ok(())
    });
}

#[test]
fn renaming_units_changes_nothing() {
    // In another order of the alphabet, and of other lengths.
    const OTHERS: Names = ["змей", "yeti_2", "Xerxes", "aa_wolf"];
    for_all(16, |tape| {
        for way in ["-n 500", "-n 500 --plain-engine", EXACT] {
            let before = Tables::of(&invent(tape, NAMES), way)?.0.to_string();
            let after = Tables::of(&invent(tape, OTHERS), way)?.0.to_string();
            let pairs = OTHERS.iter().zip(NAMES);
            let after = pairs.fold(after, |text, (new, old)| text.replace(new, old));
            prop_assert!(before == after, "with `{way}`:\n{before}\n{after}");
        }
        Ok(())
    });
}

#[test]
fn the_back_ends_give_the_same_bytes() {
    for (size, cases) in [(Size::Small, 15), (Size::Large, 30)] {
        let game = |tape: &[u8]| invent_sized(tape, NAMES, size).text;
        let property = |tape: &[u8]| -> TestCaseResult {
            let folder = Folder::new();
            folder.write("game.toml", &game(tape));
            let run = on_every_back_end(folder.path(), "run game.toml -n 16");
            // A crowd may pass a limit, but most games must be played to the end.
            let run = run.map_err(TestCaseError::fail)?;
            prop_assume!(run.status == 0, "{}", run.stderr);
            Ok(())
        };
        for_all_tapes(cases, property, game);
    }
}
