//! Names as a spreadsheet has them, and as the scenario spells them.

use std::collections::{HashMap, HashSet};

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::mentions::Mentions;
use crate::scenario::source::paths::formula_name;
use crate::scenario::source::text;
use crate::scenario::tree::{Map, Node, NodeValue};

/// The keys whose own keys are stats.
const OF_STATS: [&str; 5] = ["cost", "change", "set", "add", "multiply"];

/// `Fire Resist` as `fire_resist`.
pub(super) fn identifier(text: &str) -> String {
    let lower = text.to_lowercase();
    if lower.chars().all(is_letter) {
        return lower;
    }
    let words = lower.split(|letter| !is_letter(letter)).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

/// Some programs save `é` as `e` and an accent. This is the identifier of such a text as people type it.
fn composed(text: &str) -> Option<String> {
    (!is_nfc(text)).then(|| identifier(&text.nfc().collect::<String>()))
}

/// The identifier of a unit, where `Nidoran♀` is `nidoran_f`.
pub(super) fn unit_identifier(text: &str) -> String {
    match text.contains(['♀', '♂']) {
        true => identifier(&text.replace('♀', " f ").replace('♂', " m ")),
        false => identifier(text),
    }
}

/// The word that a table's heading or a roster's cell stands for: `Holy Fire` is `holy_fire`.
pub(in crate::scenario) fn word_of(text: &str) -> String {
    if is_nfc(text) {
        unit_identifier(text)
    } else {
        unit_identifier(&text.nfc().collect::<String>())
    }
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
        let found = exact.or_else(|| self.by_identifier.get(&plain));
        found.or_else(|| self.by_identifier.get(&composed(typed)?)).map(String::as_str)
    }
}

/// What the scenario's files define. It tells `level * 2` from prose, and `l2` from a formula.
#[derive(Default)]
pub(in crate::scenario::source) struct Names {
    pub(super) units: Spellings,
    /// The units that `[teams]`, a case or a `summon` names.
    fielded: Spellings,
    pub(super) stats: Spellings,
    pub(super) defaults: Vec<String>,
    /// Whatever a stat's formula can read, the columns of every roster included.
    pub(super) values: Spellings,
    pub(super) actions: Spellings,
    pub(super) effects: Spellings,
    pub(super) policies: Spellings,
    /// The headers of every roster.
    pub(super) columns: HashSet<String>,
    /// The params and the named formulas.
    pub(super) params: HashSet<String>,
    /// Whatever a formula can name other than a stat.
    pub(super) others: HashSet<String>,
    pub(super) mentions: Mentions,
    pub(super) tables: Spellings,
    pub(super) tags: Spellings,
    /// The words under `words`, and the headings of the tables.
    pub(super) declared_words: Spellings,
}

impl Names {
    /// The scenario's spelling of a unit, or else its identifier.
    pub(super) fn unit(&self, typed: &str) -> String {
        let known = self
            .units
            .find(typed)
            .or_else(|| composed(typed).and_then(|_| self.fielded.find(typed)));
        known.map_or_else(|| identifier(typed), str::to_owned)
    }

    /// The scenario's own spelling of a stat's name.
    pub(super) fn stat(&self, typed: &str) -> String {
        let read = || self.mentions.all.get(&composed(typed)?).map(String::as_str);
        self.stats.find(typed).or_else(read).map_or_else(|| identifier(typed), str::to_owned)
    }

    pub(super) fn is_unit(&self, name: &str) -> bool {
        self.units.find(name).or_else(|| self.fielded.find(name)).is_some()
    }

    pub(super) fn is_only_a_column(&self, name: &str) -> bool {
        self.columns.contains(name) && !self.params.contains(name)
    }

    /// The words of its names that are not ASCII, in lower case.
    pub(super) fn foreign_words(&self) -> Vec<String> {
        let kinds = [
            &self.units,
            &self.fielded,
            &self.values,
            &self.actions,
            &self.effects,
            &self.declared_words,
        ];
        let names = kinds.into_iter().flat_map(|kind| &kind.exact).chain(&self.mentions.all);
        text::foreign_words(names.map(String::as_str))
    }

    pub(in crate::scenario::source) fn learn(&mut self, file: &Map) {
        let section = |name| keys(file.get(name));
        section("units").for_each(|name| self.units.add(name));
        section("actions").chain(["pass"]).for_each(|name| self.actions.add(name));
        section("effects").for_each(|name| self.effects.add(name));
        section("policies").for_each(|name| self.policies.add(name));
        let cases = entries(file.get("cases"));
        let teams = cases.filter_map(|case| case.get("team")).chain(file.get("teams"));
        let teams = teams.filter_map(Node::table).flat_map(Map::values);
        let teams = teams.map(|team| team.get("units").unwrap_or(team));
        teams.flat_map(Node::items).for_each(|wave| self.learn_members(wave));
        for rule in entries(file.get("actions")).chain(entries(file.get("effects"))) {
            self.learn_summons(rule);
        }
        for owner in
            ["units", "actions", "effects"].into_iter().flat_map(|it| entries(file.get(it)))
        {
            texts(owner.get("tags")).for_each(|tag| self.tags.add(tag));
        }
        texts(file.get("words")).for_each(|word| self.declared_words.add(word));
        section("tables").for_each(|name| self.tables.add(name));
        self.defaults.extend(section("defaults").map(str::to_owned));
        let units = file.get("units").and_then(Node::table).into_iter().flatten();
        let stats = units.flat_map(|(_, unit)| keys(unit.get("stats")));
        for stat in stats.chain(section("defaults")).chain(["hp", "max_hp"]) {
            self.stats.add(stat);
            self.values.add(stat);
        }
        let values = section("params").chain(section("formulas").map(formula_name));
        for name in values {
            self.values.add(name);
            self.params.insert(name.to_owned());
            self.others.insert(name.to_owned());
        }
        self.others.extend(section("effects").chain(["amount", "won"]).map(str::to_owned));
        let rules = file.iter().filter(|(key, _)| !["words", "tables"].contains(&key.as_str()));
        rules.for_each(|(key, node)| self.learn_mentions(key, node));
    }

    /// Call it once the file's tables are all written out.
    pub(in crate::scenario::source) fn learn_headings(&mut self, file: &Map) {
        for table in entries(file.get("tables")) {
            let Some((top, rows)) = table.items().split_first() else { continue };
            let side = rows.iter().filter_map(|row| row.items().first());
            for heading in top.items().iter().skip(1).chain(side).filter_map(Node::text) {
                self.declared_words.add(&word_of(heading));
            }
        }
    }

    /// Learns the names in a team's entry, such as `goblin * 3`, or in a list of entries.
    fn learn_members(&mut self, members: &Node) {
        let names = texts(Some(members)).filter_map(|member| member.split('*').next());
        names.for_each(|name| self.fielded.add(name.trim()));
    }

    /// Looks through an action, an effect or some steps.
    fn learn_summons(&mut self, node: &Node) {
        for (key, inner) in node.items().iter().filter_map(Node::table).flatten() {
            if key == "summon" {
                self.learn_members(inner);
                keys(Some(inner)).for_each(|name| self.fielded.add(name));
            } else if key != "let" && !OF_STATS.contains(&key.as_str()) {
                self.learn_summons(inner);
            }
        }
    }

    fn learn_mentions(&mut self, key: &str, node: &Node) {
        match (key, &node.value) {
            ("title" | "teams", _) | ("name" | "actions" | "type", NodeValue::Text(_)) => {}
            (_, NodeValue::Text(text)) => self.mentions.add(key, text),
            (_, NodeValue::List(items)) => {
                items.iter().for_each(|item| self.learn_mentions(key, item))
            }
            (_, NodeValue::Table(table)) => {
                match key {
                    "let" | "params" => self.others.extend(table.keys().cloned()),
                    _ if OF_STATS.contains(&key) => {
                        // The table under `team` holds stats of the team.
                        let stats = table.iter().filter(|(_, node)| node.table().is_none());
                        self.mentions.all.extend(stats.map(|(stat, _)| stat.clone()));
                    }
                    _ => {}
                }
                table.iter().for_each(|(key, node)| self.learn_mentions(key, node));
            }
            _ => {}
        }
    }
}

fn entries(node: Option<&Node>) -> impl Iterator<Item = &Node> {
    node.and_then(Node::table).into_iter().flat_map(Map::values)
}

fn texts(node: Option<&Node>) -> impl Iterator<Item = &str> {
    node.into_iter().flat_map(Node::items).filter_map(Node::text)
}

fn keys(node: Option<&Node>) -> impl Iterator<Item = &str> {
    node.and_then(Node::table).into_iter().flatten().map(|(key, _)| key.as_str())
}
