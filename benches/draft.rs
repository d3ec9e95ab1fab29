//! Drafts four of forty heroes against the war band of `party.toml`, and checks that the planted party is found.

use std::fmt::Write;
use std::process::Command;
use std::time::Instant;

use serde_json::Value;

const HEROES: usize = 40;
const CLASSES: [(&str, usize); 4] =
    [("fighter", 44), ("rogue", 33), ("cleric", 38), ("wizard", 27)];

/// One of each class. Each is the frailest of its class, but hits harder for each of the others beside it.
const PLANTED: [usize; 4] = [4, 13, 26, 39];

fn scenario() -> String {
    let mut text =
        "include = 'party.toml'\ndefaults.sworn = 0\nteams.band = ['orc * 5', 'ogre', 'shaman']\n\
        effects.oath.on.battle_start.change.bonus = '12 * (count(allies where it.sworn) - 1)'\n"
            .to_owned();
    for hero in 0..HEROES {
        let (class, hp) = CLASSES[hero % CLASSES.len()];
        let own = match PLANTED.contains(&hero) {
            true => format!("stats = {{ hp = {}, sworn = 1 }}, effects = 'oath'", hp - 6),
            false => format!("stats.hp = {}", hp - 5 + hero * 7 % 11),
        };
        writeln!(text, "units.h{hero} = {{ extends = '{class}', {own} }}").unwrap();
    }
    text
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy("scenarios/party.toml", folder.path().join("party.toml")).unwrap();
    std::fs::write(folder.path().join("forty.toml"), scenario()).unwrap();
    let name = |hero: usize| format!("h{hero}");
    for seed in ["1", "2", "3"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_oddsmith"));
        command
            .current_dir(folder.path())
            .args(["draft", "forty.toml"])
            .args((0..HEROES).map(name));
        command.args(["--pick", "4", "--threads", "2", "--format", "json", "--seed", seed]);
        let started = Instant::now();
        let output = command.output().unwrap();
        let seconds = started.elapsed().as_secs_f64();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        let parties = report["tables"]["parties"].as_array().unwrap();
        let [best, next] = [0, 1].map(|rank| &parties[rank]["win_rate"]);
        println!(
            "{seconds:6.1} s  seed {seed}: {} parties tried, the best wins {best}, the next {next}",
            parties.len()
        );
        assert_eq!(parties[0]["party"], PLANTED.map(name).join(","));
    }
}
