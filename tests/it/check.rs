//! `check` and the language of expectations, against a duel that is worked out on paper.

use serde_json::Value;

use crate::support::{Folder, Outcome, assert_near, number, oddsmith};

/// The first hit wins. A round decides it with 1 - 0.4 × 0.5 = 0.8, so it lasts 1.25 rounds, and
/// `ann` wins 0.6 / 0.8 = 75% of the time.
pub(crate) const DUEL: &str = r#"
teams = { left = "ann", right = "bob" }
units.ann = { stats = { hp = 10, aim = "60%", power = 13 }, actions = "attack" }
units.bob = { stats = { hp = 10, aim = "50%", power = 10 }, actions = "attack" }
actions.attack = { hit = "aim", damage = "power" }
[metrics]
squared = "round * round"
quick = { value = "round == 1", when = "won" }
never = { value = "round", when = "ann.hp > 10" }
"#;

/// Too little memory to solve anything.
pub(crate) const SAMPLED: &str = "--max-memory 1KB";

pub(crate) fn expecting(expects: &[&str]) -> Folder {
    let folder = Folder::new();
    folder.write("duel.toml", &format!("{DUEL}[cases.usual]\nexpect = {expects:?}\n"));
    folder
}

fn check(expects: &[&str], options: &str) -> Outcome {
    expecting(expects).oddsmith(&format!("check duel.toml {options}"))
}

fn verdicts(rows: &[Value]) -> Vec<&str> {
    rows.iter().map(|row| row["verdict"].as_str().unwrap()).collect()
}

#[test]
fn every_kind_of_figure_has_its_value_on_paper() {
    let figures = [
        ("win_rate", 0.75),
        ("win_low", 0.75),
        ("win_high", 0.75),
        ("loss_rate", 0.25),
        ("draw_rate", 0.0),
        ("timeout_rate", 0.0),
        ("other_rate", 0.0),
        ("mean_rounds", 1.25),
        ("mean_win_rounds", 1.25),
        ("median_rounds", 1.0),
        // 96% are over by round 2.
        ("p95_rounds", 2.0),
        ("right.share", 0.25),
        ("draw.share", 0.0),
        ("bob.survival_rate", 0.25),
        ("ann.mean_hp_left", 7.5),
        ("ann.mean_dealt", 7.5),
        ("ann.mean_taken", 2.5),
        ("ann.mean_healed", 0.0),
        ("ann.mean_overkill", 2.25),
        // (2 - 0.8) / 0.8²
        ("squared", 1.875),
        ("quick", 0.8),
    ];
    let expects = figures.map(|(name, value)| format!("{name} = {value} +- 0.04"));
    let expects: Vec<&str> = expects.iter().map(String::as_str).collect();
    for (options, method, tolerance) in [("", "exact", 1e-9), (SAMPLED, "sampled", 0.04)] {
        let rows = check(&expects, &format!("{options} --format json")).succeeds().rows("checks");
        assert_eq!(rows.len(), figures.len());
        for (row, (_, value)) in rows.iter().zip(figures) {
            assert_eq!(row["method"], method);
            assert_near(number(row, "value"), value, tolerance);
        }
    }
}

#[test]
fn bounds_and_tolerances_mean_what_they_say() {
    let table = [
        ("win_rate >= 75%", "pass"),
        ("win_rate > 75%", "fail"),
        ("0.75 >= win_rate", "pass"),
        ("win_rate < 0.75", "fail"),
        ("70% < win_rate <= 75%", "pass"),
        ("90% >= win_rate >= 76%", "fail"),
        // One point for a rate, and 1% of the value for anything else.
        ("win_rate=74%", "pass"),
        ("win_rate == 76%", "pass"),
        ("win_rate=73.9%", "fail"),
        ("ann.mean_hp_left = 7.57", "pass"),
        ("ann.mean_hp_left = 7.58", "fail"),
        ("win_rate=72%+-3%", "pass"),
        ("win_rate = 72% ± 2.9%", "fail"),
        ("mean_rounds = 1 +- 0.25", "pass"),
        ("mean_rounds = 1.5 +- 17%", "pass"),
        ("mean_rounds = 1.5 +- 16%", "fail"),
        ("timeout_rate <= 0", "pass"),
        ("never < 5", "fail"),
    ];
    let outcome = check(&table.map(|(expect, _)| expect), "--format json").exits(1);
    assert_eq!(verdicts(&outcome.rows("checks")), table.map(|(_, verdict)| verdict));
}

#[test]
fn mistakes_are_refused_with_a_remedy() {
    for (expect, words) in [
        ("win_rate >= 75", "did you mean `75%`?"),
        ("quick >= 50", "did you mean `50%`?"),
        ("win_rate = 70% +- 3", "did you mean `3%`?"),
        ("win_rate <= 150%", "from 0% to 100%"),
        ("win_rate > 100%", "can never hold"),
        ("90% <= win_rate <= 75%", "no value lies between"),
        ("70% <= win_rate >= 80%", "point the same way"),
        ("mean_rounds < 10%", "not a rate"),
        ("win_rat >= 75%", "did you mean `win_rate`?"),
        ("sqared < 3", "did you mean `squared`?"),
        ("an.mean_dealt > 1", "did you mean `ann`?"),
        ("ann.mean_delt > 1", "did you mean `mean_dealt`?"),
        ("mean_dealt > 1", "`ann.mean_dealt`"),
        ("lefft.share > 1%", "did you mean `left`?"),
        ("win_rate => 75%", "no sign `=>`"),
        ("win_rate > 0,7", "with a point"),
        ("win_rate > loss_rate", "make a metric"),
        ("win_rate > 70% +- 1%", "only with `=`"),
        ("win_rate > 70% and mean_rounds < 3", "just one figure"),
        ("win_rate > nan", "not a number"),
        ("win_rate", "does not compare"),
        ("1 < 2", "names no figure"),
        ("", "does not compare"),
    ] {
        // The sound expectation before it could never be decided in this many battles.
        let options = format!("{SAMPLED} -n 1e15");
        check(&["win_rate >= 75%", expect], &options).is_refused(words).warns("duel.toml:11:");
    }
}

#[test]
fn sampling_stops_when_the_answer_is_clear_and_undecided_fails() {
    let options = format!("{SAMPLED} -n 50k");
    let clear = check(&["win_rate > 50%", "win_rate > 90%"], &format!("{options} --format json"));
    let rows = clear.exits(1).rows("checks");
    assert_eq!(verdicts(&rows), ["pass", "fail"]);
    assert!(rows.iter().all(|row| number(row, "battles") < 50_000.0));
    // The interval is 1.7 points wide, and so cannot fit.
    check(&["win_rate = 75% +- 0.4%"], &format!("{SAMPLED} -n 10k"))
        .exits(1)
        .says("undecided, which counts as failing")
        .says("after 10,000 battles");
    check(&["timeout_rate <= 0", "ann.mean_healed <= 0"], &options).succeeds().says("All 2");
    check(&["win_rate >= 1%", "mean_rounds < 99"], &format!("{SAMPLED} -n 1")).exits(1);
    check(&["loss_rate <= 0"], &options).exits(1).says("1 of 1 expectation fails");
}

#[test]
fn it_goes_on_after_a_bad_file() {
    let folder = expecting(&["win_rate = 75%"]);
    folder.write("broken.toml", "teams = [");
    folder.write("faulty.toml", &DUEL.replace(r#""power" }"#, r#""power / (round - 3)" }"#));
    let line = "check broken.toml missing.toml faulty.toml duel.toml --format json";
    let outcome = folder.oddsmith(line).is_refused("broken.toml:1").warns("missing.toml");
    let rows = outcome.warns("faulty.toml:5").rows("checks");
    assert_eq!(verdicts(&rows), ["fail", "fail", "fail", "pass"]);
    assert_eq!(rows[3]["file"], "duel.toml");
}

#[test]
fn the_roster_of_a_broken_file_is_not_overwritten() {
    let folder = Folder::new();
    folder.write("units.csv", "unit,hp\norc,5\n");
    folder.write("broken.toml", "include = \"units.csv\"\nteams = [");
    folder.oddsmith("check broken.toml -o units.csv").is_refused("broken.toml:2");
    assert_eq!(folder.read("units.csv"), "unit,hp\norc,5\n");
}

#[test]
fn options_apply_on_top_of_each_case() {
    check(&["win_rate = 75%"], "--set ann.aim=50%").exits(1).says("66.67%");
    check(&["win_rate = 5%"], "--case base").succeeds().says("No case has an `expect`");
}

#[test]
fn only_check_warns_of_an_action_that_nobody_chooses() {
    let folder = Folder::new();
    let idle = DUEL.replacen(r#"actions = "attack""#, r#"actions = ["attack", "nap"]"#, 1);
    folder.write("duel.toml", &format!("{idle}[actions.nap]\ntarget = \"self\""));
    folder.oddsmith("check duel.toml").succeeds().warns("can choose `nap`");
    assert_eq!(folder.oddsmith("run duel.toml -n 100").succeeds().stderr, "");
}

#[test]
fn the_example_scenarios_are_sound() {
    let files = ["bestiary", "classes", "dragon", "magic", "party", "starter"];
    let files = files.map(|name| format!("scenarios/{name}.toml")).join(" ");
    let outcome = oddsmith(&format!("check {files}")).succeeds();
    assert!(!outcome.stderr.contains("warning"), "{}", outcome.stderr);
}

/// Each battle is one blow, which 1 time in 50,000 drops 1,000,000 gold: 20 on average.
pub(crate) const RARE_DROP: &str = r#"
teams = { left = "ann", right = "bob" }
units.ann = { stats = { hp = 1, gold = 0 }, actions = "attack" }
units.bob = { stats = { hp = 1 }, actions = "attack" }
actions.attack.steps = [
    { to = "self", change = { gold = "if(chance(0.002%), 1000000, 0) + coins" } },
    { damage = 1 },
]
defaults = { gold = 0, coins = 0 }
metrics = { loot = "ann.gold", health = "ann.hp" }
"#;

#[test]
fn a_mean_is_not_judged_on_a_spread_that_it_has_not_seen() {
    let folder = Folder::new();
    let cases = r#"cases = { low.expect = "loot < 3", high.expect = "loot > 3", flat.expect = "health < 2" }"#;
    folder.write("rare.toml", &format!("{RARE_DROP}{cases}"));
    for (seed, coins) in [(1, "0"), (2, "0"), (3, "d2"), (4, "d2")] {
        let line = format!("check rare.toml {SAMPLED} -n 4M --seed {seed} --set ann.coins={coins}");
        let rows =
            folder.oddsmith(&format!("{line} --case low --case high --format json")).rows("checks");
        assert_eq!(verdicts(&rows), ["fail", "pass"]);
    }
    let flat = folder.oddsmith(&format!("check rare.toml {SAMPLED} -n 30k --case flat"));
    flat.succeeds().says("`health` never varied in 30,000 battles");
}

#[test]
fn a_sound_file_is_not_said_to_have_errors() {
    let folder = expecting(&["win_rate = 75%"]);
    folder.write("plain.toml", DUEL);
    folder.oddsmith("check plain.toml duel.toml --case all").succeeds().says("expectation holds");
    for options in ["--case hard", &format!("--exact {SAMPLED}")] {
        let outcome = folder.oddsmith(&format!("check duel.toml {options}")).exits(2);
        assert!(!outcome.says("could not be checked as asked").stdout.contains("has errors"));
    }
}

#[test]
fn a_report_says_which_battles_a_metric_counts() {
    for command in ["run duel.toml", "sweep duel.toml --vary ann.hp=9,10"] {
        let outcome = expecting(&[]).oddsmith(&format!("{command} --exact"));
        outcome.says("quick counts only the battles where `won` holds.");
    }
}

#[test]
fn a_sampled_interval_without_width_is_printed() {
    check(&["median_rounds <= 5"], SAMPLED).succeeds().says("1.00 1.00 to 1.00");
}
