//! How much of the gap from a unit's own policy to perfect play `expert` closes, how long `solve` takes with it, and
//! how long a fight that is too large takes to be refused.

use std::process::{Command, Stdio};
use std::time::Instant;

use oddsmith::{Options, Scenario, TableName};

const FIGHTS: [&str; 6] = ["resource", "target", "combination", "deck", "gauge", "bench"];
const BATTLES: u64 = 10_000;
const REFUSED: i32 = 2;

fn win_rate(scenario: &Scenario, options: &Options) -> f64 {
    let report = scenario.run(options).unwrap();
    report.table(TableName::Summary).and_then(|table| table.cell(0, "win_rate")?.number()).unwrap()
}

fn time(line: &str, status: i32) {
    let (started, mut command) = (Instant::now(), Command::new(env!("CARGO_BIN_EXE_oddsmith")));
    command.args(line.split(' ')).args(["--threads", "2"]);
    command.stdout(Stdio::null()).stderr(Stdio::null());
    assert_eq!(command.status().unwrap().code(), Some(status));
    println!("{:8.1} s  oddsmith {line}", started.elapsed().as_secs_f64());
}

fn main() {
    println!("{:12} {:>7} {:>7} {:>7} {:>7}", "fight", "own", "expert", "optimal", "closed");
    let shares = FIGHTS.map(|fight| {
        let own = Scenario::load(format!("benches/skill/{fight}.toml")).unwrap();
        let [expert, optimal] =
            ["expert", "optimal"].map(|it| own.clone().policy("heroes", it).unwrap());
        let [own, optimal] = [own, optimal].map(|scenario| win_rate(&scenario, &Options::exact()));
        let expert = win_rate(&expert, &Options::sampled(BATTLES));
        let closed = (expert - own) / (optimal - own);
        println!("{fight:12} {own:7.3} {expert:7.3} {optimal:7.3} {closed:7.2}");
        closed
    });
    println!("{:44.2}\n", shares.iter().sum::<f64>() / shares.len() as f64);

    time("solve scenarios/party.toml", 0);
    time("solve tests/cases/games/raid.toml", 0);
    for fight in ["benches/large/many-triggers", "benches/large/three-a-side", "scenarios/magic"] {
        time(&format!("run {fight}.toml --exact"), REFUSED);
    }
}
