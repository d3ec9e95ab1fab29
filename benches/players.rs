//! How much of the gap from a unit's own policy to perfect play `expert` closes, and how long `solve` takes with it.

use std::process::{Command, Stdio};
use std::time::Instant;

use oddsmith::{Options, Scenario, TableName};

const FIGHTS: [&str; 6] = ["resource", "target", "combination", "deck", "gauge", "bench"];
const BATTLES: u64 = 10_000;

fn win_rate(scenario: &Scenario, options: &Options) -> f64 {
    let report = scenario.run(options).unwrap();
    report.table(TableName::Summary).and_then(|table| table.cell(0, "win_rate")?.number()).unwrap()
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

    for fight in ["scenarios/party.toml", "tests/cases/games/raid.toml"] {
        let (started, mut command) = (Instant::now(), Command::new(env!("CARGO_BIN_EXE_oddsmith")));
        command
            .args(["solve", fight, "--threads", "2"])
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        assert!(command.status().unwrap().success());
        println!("{:8.1} s  oddsmith solve {fight}", started.elapsed().as_secs_f64());
    }
}
