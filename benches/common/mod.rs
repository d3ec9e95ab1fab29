//! What both benchmarks need.

pub(crate) mod by_hand;

use std::fmt::Write;
use std::path::{Path, PathBuf};

/// A fight that is too large for the table sampler.
pub(crate) struct Fight {
    pub(crate) name: &'static str,
    pub(crate) path: &'static str,
    pub(crate) battles: u64,
    /// Plays so many battles, and gives the win rate.
    pub(crate) by_hand: fn(u64) -> f64,
}

pub(crate) const RAID: &str = "tests/cases/games/raid.toml";

pub(crate) const FIGHTS: [Fight; 6] = [
    Fight {
        name: "party",
        path: "scenarios/party.toml",
        battles: 200_000,
        by_hand: |battles| by_hand::win_rate(battles, by_hand::party::play),
    },
    Fight {
        name: "raid",
        path: RAID,
        battles: 60_000,
        by_hand: |battles| by_hand::win_rate(battles, by_hand::raid::play),
    },
    Fight {
        name: "siege",
        path: "benches/siege.toml",
        battles: 100_000,
        by_hand: |battles| by_hand::win_rate(battles, by_hand::siege::play),
    },
    Fight {
        name: "swarm",
        path: "benches/swarm.toml",
        battles: 60_000,
        by_hand: |battles| by_hand::win_rate(battles, by_hand::swarm::play),
    },
    Fight {
        name: "gauge",
        path: "scenarios/gauge.toml",
        battles: 60_000,
        by_hand: |battles| by_hand::win_rate(battles, by_hand::gauge::play),
    },
    Fight {
        name: "deck",
        path: "scenarios/deck.toml",
        battles: 200_000,
        by_hand: |battles| by_hand::win_rate(battles, by_hand::deck::play),
    },
];

/// Writes a roster, and a scenario that fields two of its units.
pub(crate) fn roster(folder: &Path, rows: usize) -> PathBuf {
    let mut sheet = "unit,name,hp,power,armour,weapon,actions\n".to_owned();
    for row in 0..rows {
        let (hp, power, armour) = (20 + row % 50, 3 + row % 7, row % 4);
        writeln!(sheet, "u{row},Monster {row},{hp},{power},{armour},1d6+1,attack").unwrap();
    }
    std::fs::write(folder.join(format!("{rows}.csv")), sheet).unwrap();
    let scenario = format!(
        "include = '{rows}.csv'
         teams = {{ left = 'u0', right = 'u1' }}
         actions.attack = {{ hit = '80%', damage = 'weapon + power - target.armour' }}"
    );
    let path = folder.join(format!("{rows}.toml"));
    std::fs::write(&path, scenario).unwrap();
    path
}

/// Gives every unit a trigger that never does anything, and first in its list an action that is never usable.
#[allow(dead_code, reason = "only one of the benchmarks needs it")]
pub(crate) fn with_idle_rules(party: &str) -> String {
    let party = party.replace("actions = [", "effects = ['idle']\nactions = ['wish', ");
    party.replace("rules = [", "rules = ['wish', ")
        + "[actions.wish]\nrequires = 'hp > 1000'\ndamage = 'd6'\n"
        + "[effects.idle]\non.damaged = { to = 'self', when = 'hp > 1000', heal = 1 }\n"
}

/// A fight whose units are shared evenly among the kinds, and among the teams.
#[allow(dead_code, reason = "only one of the benchmarks needs it")]
pub(crate) fn crowd(units: usize, kinds: usize, teams: usize) -> String {
    let mut text = "actions.attack = { hit = '70%', damage = 'd6 + power' }\n".to_owned();
    for kind in 0..kinds {
        let stats = format!("{{ hp = {}, power = {} }}", 20 + kind % 50, 1 + kind % 7);
        writeln!(text, "units.u{kind} = {{ stats = {stats}, actions = 'attack' }}").unwrap();
    }
    for team in 0..teams {
        let members = (team..units).step_by(teams).map(|unit| format!("'u{}',", unit % kinds));
        writeln!(text, "teams.t{team} = [{}]", members.collect::<String>()).unwrap();
    }
    text
}
