//! Writes a scenario file that includes another and changes some of it.

use indexmap::IndexMap;

use super::source::holds_steps;
use super::tree::Map;
use super::{Change, Node, NodeValue, ScenarioDefinition};

/// The tables whose entries are tables, which get a header each.
const OF_TABLES: [&str; 5] = ["units", "actions", "effects", "policies", "cases"];

/// Values as TOML, by their full keys.
#[derive(Clone, Debug, Default)]
pub(crate) struct Patch(IndexMap<Vec<String>, String>);

impl Patch {
    /// Adds what `wanted` has and `original` lacks, short of the policies that it hands out.
    pub(crate) fn lay_over(&mut self, original: &ScenarioDefinition, wanted: &ScenarioDefinition) {
        self.differences(&[], Some(original.tree()), wanted.tree());
    }

    /// Whether two scenarios differ in nothing but their cases and the policies of their units.
    pub(crate) fn is_same_game(one: &ScenarioDefinition, other: &ScenarioDefinition) -> bool {
        is_same(&[], one.tree(), other.tree())
    }

    /// Lists and steps replace those of an included file whole, so they are written whole.
    fn differences(&mut self, key: &[&str], before: Option<&Node>, after: &Node) {
        let has_entries = |table: &&Map| !table.is_empty() || after.rows().is_some();
        match after.table().filter(|table| has_entries(table) && !holds_steps(key)) {
            Some(table) => table.iter().for_each(|(name, node)| {
                self.differences(&[key, &[name]].concat(), before.and_then(|it| it.get(name)), node)
            }),
            None if before.is_some_and(|it| it.fingerprint() == after.fingerprint()) => {}
            None => self.put(key, inline(after)),
        }
    }

    fn put(&mut self, key: &[&str], value: String) {
        self.0.insert(key.iter().map(|&part| part.to_owned()).collect(), value);
    }

    pub(crate) fn put_text(&mut self, key: &[&str], text: &str) {
        self.put(key, quoted(text));
    }

    pub(crate) fn expect<'a>(&mut self, case: &str, texts: impl Iterator<Item = &'a str>) {
        let texts: Vec<String> = texts.map(quoted).collect();
        self.put(&["cases", case, "expect"], format!("[{}]", texts.join(", ")));
    }

    /// Adds a change to a case, unless it hands out a policy.
    pub(crate) fn change_case(&mut self, case: &str, change: &Change) {
        match change {
            Change::Set { path, value } if !Self::hands_out_policy(change) => {
                self.put(&["cases", case, "set", path], inline(value));
            }
            Change::Team { team, members } => {
                self.put(&["cases", case, "team", team], inline(members));
            }
            _ => {}
        }
    }

    pub(crate) fn hands_out_policy(change: &Change) -> bool {
        match change {
            Change::Set { path, .. } => path.ends_with(".policy"),
            Change::Policy { .. } => true,
            Change::Team { .. } => false,
        }
    }

    /// Makes a case set back each value of this patch that `wanted` has otherwise than `written`.
    pub(crate) fn restore_in_case(
        &mut self,
        case: &str,
        written: &ScenarioDefinition,
        wanted: &ScenarioDefinition,
    ) {
        let keys = self.0.keys().filter(|key| key[0] != "cases").map(|key| key.join("."));
        for path in keys.collect::<Vec<_>>() {
            let now = written.current(&path).map(|node| node.fingerprint());
            if let Some(value) = wanted.current(&path).filter(|it| Some(it.fingerprint()) != now) {
                self.change_case(case, &Change::Set { path, value });
            }
        }
    }

    pub(crate) fn text(&self, include: &str) -> String {
        let top = format!("include = {}\n", quoted(include));
        let mut tables = IndexMap::from([(&[][..], top)]);
        for (key, value) in &self.0 {
            let depth = if OF_TABLES.contains(&&*key[0]) { 2 } else { 1 };
            let (header, rest) = key.split_at(depth.min(key.len() - 1));
            let table = tables.entry(header).or_insert_with(|| format!("\n[{}]\n", dotted(header)));
            *table += &format!("{} = {value}\n", dotted(rest));
        }
        tables.into_values().collect()
    }
}

fn is_same(key: &[&str], one: &Node, other: &Node) -> bool {
    // Both have the same rosters, so only the units that were written to can differ.
    if one.rows().is_some() && other.rows().is_some() {
        let mut written = [one, other].into_iter().filter_map(Node::table).flat_map(Map::keys);
        return written.all(|name| {
            let units = one.get(name).zip(other.get(name));
            units.is_some_and(|(one, other)| is_same(&["units", name], one, other))
        });
    }
    let (Some(one), Some(other)) = (one.table(), other.table()) else {
        return one.fingerprint() == other.fingerprint();
    };
    let counts = |name: &str| !matches!((key, name), ([], "cases") | (["units", _], "policy"));
    // The order of the top-level tables means nothing. Elsewhere it may.
    let names = |table: &Map| {
        let mut names: Vec<String> = table.keys().filter(|name| counts(name)).cloned().collect();
        if key.is_empty() {
            names.sort_unstable();
        }
        names
    };
    let is_same_at = |name: &String| is_same(&[key, &[name]].concat(), &one[name], &other[name]);
    names(one) == names(other) && names(one).iter().all(is_same_at)
}

fn inline(node: &Node) -> String {
    let joined = |items: Vec<String>| items.join(", ");
    match &node.value {
        NodeValue::Number(number) => number.to_string(),
        NodeValue::Flag(flag) => flag.to_string(),
        NodeValue::Text(text) => quoted(text),
        NodeValue::List(items) => format!("[{}]", joined(items.iter().map(inline).collect())),
        NodeValue::Table(table) => {
            let entry = |(name, node): (&String, _)| format!("{} = {}", bare(name), inline(node));
            format!("{{ {} }}", joined(table.iter().map(entry).collect()))
        }
    }
}

fn dotted(key: &[String]) -> String {
    key.iter().map(|part| bare(part)).collect::<Vec<_>>().join(".")
}

fn bare(name: &str) -> String {
    let is_bare = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    if !name.is_empty() && name.bytes().all(is_bare) { name.to_owned() } else { quoted(name) }
}

/// A JSON string is a TOML string on one line, but for the delete character.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}
