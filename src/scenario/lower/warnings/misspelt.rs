//! A stat under a misspelt name, where `[defaults]` or a parent supplies the real one and so hides the mistake.

use rustc_hash::{FxHashMap, FxHashSet};

use super::overview::FightIndex;
use crate::diagnostic::Diagnostic;
use crate::scenario::lower::inherit::line;
use crate::scenario::spec::{NamedValue, UnitSpec};

impl FightIndex<'_, '_> {
    pub(super) fn misspelt_stats(&self, names_read: &FxHashSet<String>) -> Vec<Diagnostic> {
        let (spec, mut warnings) = (self.spec, Vec::new());
        // Two names that one unit or the rosters give side by side are two stats.
        let columns = spec.rows.as_ref().map(|rows| rows.stats()).unwrap_or_default();
        let mut known_pairs = FxHashMap::default();
        let mut are_distinct = |pair @ (wrong, meant)| {
            *known_pairs.entry(pair).or_insert_with(|| {
                (columns.contains(&wrong) && columns.contains(&meant))
                    || spec.units.values().any(|unit| gives(unit, wrong) && gives(unit, meant))
            })
        };
        for kind in &self.field.kinds {
            let stats = &kind.unit.stats;
            let (read, unread): (Vec<&str>, Vec<&str>) =
                stats.keys().partition(|name| is_read(name, names_read));
            let ancestry: Vec<&UnitSpec> = line(spec, &spec.units[kind.template.index()]).collect();
            // How many `extends` away a stat is given. Defaults come after every parent.
            let distance = |name: &str| -> usize {
                let giver = ancestry.iter().position(|unit| gives(unit, name));
                giver.unwrap_or(ancestry.len() + usize::from(stats[name].is_none()))
            };
            for wrong in unread {
                let mut is_hidden_by = |meant| {
                    is_misspelling(wrong, meant)
                        && distance(wrong) < distance(meant)
                        && !are_distinct((wrong, meant))
                };
                let (Some(NamedValue { name, .. }), Some(meant)) =
                    (stats[wrong], read.iter().copied().find(|&meant| is_hidden_by(meant)))
                else {
                    continue;
                };
                let origin = match stats[meant] {
                    Some(entry) => format!("`{}`", entry.name.site.key),
                    None => "its starting `hp`".to_owned(),
                };
                let warning = name.site.warning(format!(
                    "nothing reads `{wrong}`, and the unit takes its `{meant}` from {origin}"
                ));
                warnings.push(warning.help(format!("did you mean `{meant}`?")));
            }
        }
        warnings
    }
}

/// Whether a formula or a cost names the stat, or it is the cap of one that they name.
fn is_read(stat: &str, names_read: &FxHashSet<String>) -> bool {
    let is_named = |name: &str| name == "hp" || names_read.contains(name);
    is_named(stat) || stat.strip_prefix("max_").is_some_and(is_named)
}

fn gives(unit: &UnitSpec, stat: &str) -> bool {
    unit.stats.iter().any(|entry| entry.name.text == stat)
}

/// This is stricter than a "did you mean", since games are full of stats such as `def`, `dex` and `mdef`.
fn is_misspelling(wrong: &str, meant: &str) -> bool {
    let initial = |name: &str| name.chars().flat_map(char::to_lowercase).next();
    if initial(wrong) != initial(meant) {
        return false;
    }
    let (wrong, meant) = (wrong.to_lowercase(), meant.to_lowercase());
    if wrong.replace('_', "") == meant.replace('_', "") {
        return true;
    }
    let mut differing = wrong.split('_').zip(meant.split('_')).filter(|(a, b)| a != b);
    wrong.matches('_').count() == meant.matches('_').count()
        && differing.next().is_some_and(|(a, b)| is_same_word(a, b))
        && differing.next().is_none()
}

fn is_same_word(a: &str, b: &str) -> bool {
    let [mut short, mut long] = [a, b].map(|word| word.chars().collect::<Vec<char>>());
    if short.len() > long.len() {
        std::mem::swap(&mut short, &mut long);
    }
    if short.first() != long.first() || short.iter().chain(&long).any(char::is_ascii_digit) {
        return false;
    }
    let is_abbreviation = short.len() >= 3 && long.starts_with(&short);
    match long.len() {
        // Only swapped letters count in so short a word.
        0..=3 => short.len() == long.len() && long.iter().all(|letter| short.contains(letter)),
        4..=7 => is_abbreviation || strsim::osa_distance(a, b) == 1,
        8..=100 => is_abbreviation || strsim::osa_distance(a, b) <= 2,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::is_misspelling;

    #[test]
    fn other_spellings_are_told_from_other_stats() {
        let same = "defense defence, armor armour, Armour armour, maxhp max_hp, akt atk, def defence, \
                    fire_resit fire_resist, resistence resistance, браня броня";
        let different = "dex def, mp hp, mdef def, max_mp max_hp, slots_1 slots_2, skill1 skill2, \
                         resist_ice resist_fire, crit_damage crit, might light";
        for (pairs, expected) in [(same, true), (different, false)] {
            for (wrong, meant) in pairs.split(", ").map(|pair| pair.split_once(' ').unwrap()) {
                assert_eq!(is_misspelling(wrong, meant), expected, "{wrong}, {meant}");
            }
        }
    }
}
