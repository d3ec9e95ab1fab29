//! Names as a spreadsheet has them, and as the scenario spells them.

use std::collections::{HashMap, HashSet};

use crate::scenario::source::merge::formula_name;
use crate::scenario::tree::{Map, Node};

/// `Fire Resist` as `fire_resist`.
pub(super) fn identifier(text: &str) -> String {
    let lower = text.to_lowercase();
    let words = lower.split(|letter| !is_letter(letter)).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

/// A letter or a digit, or a mark that belongs to one: an accent, or a sign of India or Thailand.
pub(super) fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '\u{300}'..='\u{36f}' | '\u{900}'..='\u{eff}')
}

/// Names of one kind, found whatever their letter case and punctuation.
#[derive(Default)]
pub(super) struct Spellings {
    exact: HashSet<String>,
    by_identifier: HashMap<String, String>,
}

impl Spellings {
    pub(super) fn add(&mut self, name: &str) {
        if self.exact.insert(name.to_owned()) {
            self.by_identifier.entry(identifier(name)).or_insert_with(|| name.to_owned());
        }
    }

    pub(super) fn find(&self, typed: &str) -> Option<&str> {
        let plain = identifier(typed);
        let exact = self.exact.get(typed).or_else(|| self.exact.get(&plain));
        exact.or_else(|| self.by_identifier.get(&plain)).map(String::as_str)
    }

    /// The scenario's spelling, or else the identifier.
    pub(super) fn spell(&self, typed: &str) -> String {
        self.find(typed).map_or_else(|| identifier(typed), str::to_owned)
    }
}

/// What the scenario's files define. It tells `level * 2` from prose, and `l2` from a formula.
#[derive(Default)]
pub(in crate::scenario::source) struct Names {
    pub(super) units: Spellings,
    /// The units that `[teams]` names.
    fielded: Spellings,
    pub(super) stats: Spellings,
    pub(super) defaults: Vec<String>,
    /// Whatever a stat's formula can read, the columns of every roster included.
    pub(super) values: Spellings,
    pub(super) actions: Spellings,
    pub(super) effects: Spellings,
    pub(super) policies: Spellings,
}

impl Names {
    pub(super) fn is_unit(&self, name: &str) -> bool {
        self.units.find(name).or_else(|| self.fielded.find(name)).is_some()
    }
    pub(in crate::scenario::source) fn learn(&mut self, file: &Map) {
        let section = |name| keys(file.get(name));
        section("units").for_each(|name| self.units.add(name));
        section("actions").chain(["pass"]).for_each(|name| self.actions.add(name));
        section("effects").for_each(|name| self.effects.add(name));
        section("policies").for_each(|name| self.policies.add(name));
        let teams = file.get("teams").and_then(Node::table).into_iter().flat_map(Map::values);
        let members = teams.flat_map(Node::items).flat_map(Node::items).filter_map(Node::text);
        members
            .filter_map(|member| member.split('*').next())
            .for_each(|name| self.fielded.add(name.trim()));
        self.defaults.extend(section("defaults").map(str::to_owned));
        let units = file.get("units").and_then(Node::table).into_iter().flatten();
        let stats = units.flat_map(|(_, unit)| keys(unit.get("stats")));
        for stat in stats.chain(section("defaults")).chain(["hp", "max_hp"]) {
            self.stats.add(stat);
            self.values.add(stat);
        }
        let values = section("params").chain(section("formulas").map(formula_name));
        values.for_each(|name| self.values.add(name));
    }
}

fn keys(node: Option<&Node>) -> impl Iterator<Item = &str> {
    node.and_then(Node::table).into_iter().flatten().map(|(key, _)| key.as_str())
}
