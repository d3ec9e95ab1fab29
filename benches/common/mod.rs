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
