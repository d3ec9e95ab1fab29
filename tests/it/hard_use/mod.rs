//! The program at its limits and in bad conditions, under a cap on memory and time.

mod extremes;
mod limits;
mod mishaps;

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::{Folder, Outcome, words};

/// Processor seconds and kilobytes, so that a busy machine fails no test.
const CAPS: &str = "ulimit -t 40; ulimit -d 1000000; ulimit -c 0";

/// The table sampler if the fight fits, the interpreter, native code and the solver.
const WAYS: [&str; 4] = ["-n 2", "-n 2 --backend interpreter", "-n 1 --backend checked", "--exact"];

/// Starts `oddsmith` from a shell, after the caps and then `setup`.
fn start(folder: &Folder, setup: &str, line: &str) -> Child {
    let mut shell = Command::new("sh");
    shell.args([
        "-c",
        &format!("{CAPS}\n{setup}\nexec \"$@\""),
        "sh",
        env!("CARGO_BIN_EXE_oddsmith"),
    ]);
    shell.args(words(line)).args(["--threads", "2"]).current_dir(folder.path());
    shell.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn capped(folder: &Folder, line: &str) -> Outcome {
    Outcome::of(line, start(folder, "", line))
}

/// Presses Ctrl-C once the work is well under way.
fn interrupted(folder: &Folder, line: &str) -> Outcome {
    let mut child = start(folder, "", line);
    let (status, began) = (format!("/proc/{}/stat", child.id()), Instant::now());
    let hundredths = || -> Option<u64> {
        std::fs::read_to_string(&status).ok()?.split(' ').nth(13)?.parse().ok()
    };
    while child.try_wait().unwrap().is_none() && began.elapsed() < Duration::from_secs(60) {
        if hundredths() > Some(40) {
            let kill = format!("kill -INT {}", child.id());
            assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
            break;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    Outcome::of(line, child)
}

/// One round, in which a hero's `attack` lands on a dummy. The rest of the file is to follow.
const DUEL: &str = "\
teams = { heroes = 'hero', foes = 'dummy' }
rules.max_rounds = 1
units.dummy.stats.hp = 1e12
units.hero.stats.hp = 1
units.hero.stats.n = 0
units.hero.actions = 'attack'
";

fn duel(rest: &str) -> String {
    format!("{DUEL}{rest}\n")
}

fn damage(formula: &str) -> String {
    duel(&format!("actions.attack.damage = '{formula}'"))
}

/// A line for each number from 1 to `count`.
fn each(count: u64, line: impl Fn(u64) -> String) -> String {
    (1..=count).map(|number| line(number) + "\n").collect()
}

/// `core` inside `depth` of `open` and `close`.
fn nest(open: &str, core: &str, close: &str, depth: u64) -> String {
    [open.repeat(depth as usize), core.to_owned(), close.repeat(depth as usize)].concat()
}

fn saved(scenario: &str) -> Folder {
    let folder = Folder::new();
    folder.write("game.toml", scenario);
    folder
}

/// The `hp` that all units lose in a battle.
#[track_caller]
fn harm(folder: &Folder, way: &str) -> f64 {
    let run =
        capped(folder, &format!("run game.toml {way} --format json --table units")).succeeds();
    run.rows("units").iter().map(|unit| crate::support::number(unit, "mean_taken")).sum()
}
