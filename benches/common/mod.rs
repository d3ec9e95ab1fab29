//! What both benchmarks need.

pub(crate) mod by_hand;

use std::fmt::Write;
use std::path::{Path, PathBuf};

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
