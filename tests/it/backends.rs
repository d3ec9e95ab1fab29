//! The interpreter and native code play the same battles. `--backend` fails if it cannot be obeyed, so each test
//! knows which one ran.

use std::path::Path;

use crate::support::{Folder, Outcome, root, run_in};

/// The outcome of a command, if it is the same on the interpreter and on both sorts of native code.
pub(crate) fn on_every_back_end(folder: &Path, line: &str) -> Result<Outcome, String> {
    let run = |backend: &str| {
        run_in(folder, &format!("{line} --backend {backend} --threads 1 --format json"), "")
    };
    let interpreted = run("interpreter");
    for backend in ["native", "checked"] {
        let [a, b] = [&interpreted, &run(backend)]
            .map(|it| format!("status {}\n{}{}", it.status, it.stderr, it.stdout));
        if a != b {
            let (a, b) = a.lines().zip(b.lines()).find(|(a, b)| a != b).unwrap_or((&a, &b));
            return Err(format!("`{line}` gives\n{a}\non the interpreter, but\n{b}\non {backend}"));
        }
    }
    Ok(interpreted)
}

fn each_scenario(folder: &Path, mut test: impl FnMut(&str)) {
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    let files = files.map(|file| file.into_string().unwrap());
    files.filter(|file| file.ends_with(".toml")).for_each(|file| test(&file));
}

#[test]
fn every_case_gives_the_same_bytes() {
    let cases = root().join("tests/cases").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut played = 0;
    for folder in cases.chain([root().join("benches")]) {
        each_scenario(&folder, |file| {
            let run = on_every_back_end(&folder, &format!("run {file} -n 200"));
            played +=
                usize::from(run.unwrap_or_else(|difference| panic!("{difference}")).status == 0);
        });
    }
    assert!(played >= 80, "only {played} cases were played");
}

/// A battle fails if it rolls a 1. That is rare, since the first few battles are interpreted on every back end.
#[test]
fn a_fault_has_the_same_message_place_and_replay() {
    for (damage, words) in [
        ("1 / (d300 - 1)", "division by zero"),
        ("curve[min(d300 - 1, 2)]", "0"),
        ("dice(min(d300 - 1.5, 1), 6)", "-0.5"),
        ("1e12 / min(d300 - 0.5, 1)", "limit"),
    ] {
        let folder = Folder::new();
        let game = "teams = { us = 'hero', them = 'post' }\nrules.max_rounds = 1\nparams.curve = [1, 2]\n\
            defaults.hp = 1\nunits.post.actions = 'pass'\nunits.hero.actions = 'attack'";
        folder.write("game.toml", &format!("{game}\nactions.attack.damage = '{damage}'"));
        let run = on_every_back_end(folder.path(), "run game.toml -n 5000").unwrap();
        let message = run.is_refused(words).warns("game.toml:7").stderr;
        let battle = message.split("--battle ").nth(1).unwrap();
        let battle: u32 =
            battle.split(|it: char| !it.is_numeric()).next().unwrap().parse().unwrap();
        assert!(battle > 30, "battle {battle} may have been interpreted");
    }
}

#[test]
fn the_back_end_that_a_long_run_chooses_changes_no_byte() {
    let run = |options: &str| {
        let line = format!("run tests/cases/games/raid.toml -n 4000 --format json {options}");
        run_in(root(), &line, "").succeeds().stdout
    };
    let chosen = run("--plain-engine --threads 1");
    assert_eq!(chosen, run("--plain-engine --threads 3"));
    assert_eq!(chosen, run("--backend interpreter"));
}

#[test]
fn a_back_end_that_cannot_be_used_is_refused() {
    run_in(root(), "run scenarios/party.toml --backend table", "").is_refused("does not fit");
}
