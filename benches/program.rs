//! Time and peak memory of the whole program, and each target as a ratio within one run.

mod common;

use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

use common::{FIGHTS, Fight, RAID, by_hand};

const DRAGON: &str = "scenarios/dragon.toml --policy potion-threshold:300";
const GRID: &str = "--vary dragon.hp=1000..5750:250 --vary hero.hp=500..";

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    megabytes: f64,
}

fn once(arguments: &str) -> Cost {
    let started = Instant::now();
    let mut command = Command::new(env!("CARGO_BIN_EXE_oddsmith"));
    command.args(arguments.split(' ')).stdout(Stdio::null()).stderr(Stdio::null());
    let usage = command.spawn().and_then(|child| child.wait4()).unwrap();
    assert!(usage.status.success(), "oddsmith {arguments} failed");
    Cost { seconds: started.elapsed().as_secs_f64(), megabytes: usage.rusage.maxrss as f64 / 1e6 }
}

/// The quickest of three.
fn cost(arguments: &str) -> Cost {
    let runs = (0..3).map(|_| once(arguments));
    let best = runs.min_by(|a, b| a.seconds.total_cmp(&b.seconds)).unwrap();
    println!("{:8.3} s {:7.1} MB  oddsmith {arguments}", best.seconds, best.megabytes);
    best
}

fn by_hand(what: &str, play: impl Fn() -> f64) -> f64 {
    let runs = (0..3).map(|_| (Instant::now(), std::hint::black_box(play())).0.elapsed());
    let seconds = runs.min().unwrap().as_secs_f64();
    println!("{seconds:8.3} s {:10}  {what} by hand", "");
    seconds
}

fn ratio(what: &str, value: f64) {
    println!("{value:>21.2}  = {what}\n");
}

fn run(options: &str) -> Cost {
    cost(&format!("run {options} --format json"))
}

/// What compiling costs, and how the cost of a fight grows with what is in it.
fn compiled_fights() {
    let folder = tempfile::tempdir().unwrap();
    let save = |text: String| -> String {
        let path = folder.path().join("fight.toml");
        std::fs::write(&path, text).unwrap();
        format!("{} --threads 1", path.display())
    };
    let [interpreted, compiled] = ["interpreter", "native"]
        .map(|backend| run(&format!("{RAID} -n 40 --threads 1 --backend {backend}")).seconds);
    ratio("ms to compile the raid", 1e3 * (compiled - interpreted));
    let grid = "--vary tyrant.hp=6200..8100:100 --vary tyrant.atk=550..740:10";
    let swept = cost(&format!("sweep {RAID} {grid} -n 20000 --threads 1"));
    let long = run(&format!("{RAID} -n 8M --threads 1"));
    ratio("of the battles per second of one long run", long.seconds / swept.seconds);

    let party = std::fs::read_to_string("scenarios/party.toml").unwrap();
    let [plain, burdened] =
        [party.clone(), common::with_idle_rules(&party)].map(|it| run(&(save(it) + " -n 1M")));
    ratio("times the time with an idle trigger and action", burdened.seconds / plain.seconds);
    let [two, many] =
        [2, 1_000].map(|teams| run(&(save(common::crowd(1_000, 1, teams)) + " -n 1000")));
    ratio("times the time for 1,000 teams as for 2", many.seconds / two.seconds);
    let [small, large] =
        [1_000, 10_000].map(|kinds| run(&(save(common::crowd(kinds, kinds, 2)) + " -n 100")));
    ratio("times the time for ten times the kinds", large.seconds / small.seconds);
    ratio("times the memory", large.megabytes / small.megabytes);
}

fn main() {
    let looped =
        by_hand("10M dragon battles", || by_hand::win_rate(10_000_000, by_hand::dragon::play));
    ratio("times as fast", looped / run(&format!("{DRAGON} -n 10M --threads 1")).seconds);
    for Fight { name, path, battles, by_hand: play } in FIGHTS {
        let looped = by_hand(&format!("{battles} {name} battles"), || play(battles));
        ratio("times as fast", looped / run(&format!("{path} -n {battles} --threads 1")).seconds);
    }

    compiled_fights();

    let [one, two] = [1, 2].map(|threads| run(&format!("{DRAGON} -n 100M --threads {threads}")));
    ratio("times as fast on 2 threads", one.seconds / two.seconds);
    let few = run(&format!("{DRAGON} -n 1M --threads 2"));
    ratio("times the memory for 100 times the battles", two.megabytes / few.megabytes);

    let pig = "tests/cases/published/pig.toml --policy ann=optimal --policy bob=optimal --exact";
    ratio("of the time of 150M dragon battles by hand", run(pig).seconds / (15.0 * looped));

    let long = run("scenarios/dragon.toml -n 400M");
    let grid = cost(&format!("sweep scenarios/dragon.toml {GRID}1450:50"));
    ratio("of the battles per second of one long run", long.seconds / grid.seconds);
    let finer = cost(&format!("sweep scenarios/dragon.toml {GRID}1495:5"));
    ratio("times the time for ten times the grid", finer.seconds / grid.seconds);

    let folder = tempfile::tempdir().unwrap();
    let [none, small, large] =
        [2, 10_000, 100_000].map(|rows| common::roster(folder.path(), rows).display().to_string());
    let swept = cost(&format!("sweep {small} --vary u0.hp=11..30 -n 1000"));
    let small = run(&format!("{small} -n 1000"));
    ratio("times one run for a sweep of 20 points", swept.seconds / small.seconds);
    let [none, large] = [none, large].map(|path| run(&format!("{path} -n 1000")).megabytes);
    let added = (large - none) / (small.megabytes - none);
    ratio("times the added memory for ten times the roster", added);
}
