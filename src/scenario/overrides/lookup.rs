//! Finds values in a tree that nothing has checked yet.

use crate::scenario::tree::{Node, NodeValue};

/// The limit on `extends`. Stopping there also ends a cycle, which loading then reports.
const MOST_ANCESTORS: usize = 64;

/// The built-in policies that have a param, and that param.
pub(super) const THRESHOLD_POLICIES: [&str; 2] = ["defend-low-hp", "potion-threshold"];
pub(super) const THRESHOLD: &str = "threshold";

pub(super) fn keys(node: Option<&Node>) -> impl Iterator<Item = &str> {
    node.into_iter().flat_map(Node::keys)
}

/// The index of the list item that a key counts from 1.
pub(super) fn index(key: &str) -> Option<usize> {
    key.parse::<usize>().ok()?.checked_sub(1)
}

pub(super) fn child<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    match &node.value {
        NodeValue::List(items) => items.get(index(key)?),
        _ => node.get(key),
    }
}

/// The value written at exactly this key.
pub(super) fn written<'a>(node: &'a Node, key: &[&str]) -> Option<&'a Node> {
    key.iter().try_fold(node, |node, key| child(node, key))
}

/// The value at this key, where a unit also has what it gets through `extends` and `[defaults]`.
pub(super) fn in_force<'a>(tree: &'a Node, key: &[&str]) -> Option<&'a Node> {
    match key {
        ["units", unit, "stats", name, rest @ ..] => {
            let stat = |name| stat_tables(tree, unit).find_map(|stats| stats.get(name));
            written(stat(name).or_else(|| stat("hp").filter(|_| *name == "max_hp"))?, rest)
        }
        ["units", unit, name, rest @ ..] => {
            written(lineage(tree, unit).find_map(|unit| unit.get(name))?, rest)
        }
        _ => written(tree, key),
    }
}

/// A unit, the unit that it extends, and so on.
pub(super) fn lineage<'a>(tree: &'a Node, unit: &str) -> impl Iterator<Item = &'a Node> + use<'a> {
    let parent = |unit: &&'a Node| written(tree, &["units", unit.get("extends")?.text()?]);
    std::iter::successors(written(tree, &["units", unit]), parent).take(MOST_ANCESTORS + 1)
}

fn stat_tables<'a>(tree: &'a Node, unit: &str) -> impl Iterator<Item = &'a Node> + use<'a> {
    lineage(tree, unit).filter_map(|unit| unit.get("stats")).chain(tree.get("defaults"))
}

pub(super) fn stats_of<'a>(tree: &'a Node, unit: &str) -> Vec<&'a str> {
    // A roster's unit that has only `max_hp` starts full.
    let implied = lineage(tree, unit).any(|unit| unit.messages().is_some()).then_some("hp");
    stat_names(stat_tables(tree, unit), implied)
}

/// Every stat that some unit has.
pub(super) fn all_stats(tree: &Node) -> Vec<&str> {
    let units = tree.get("units").and_then(Node::table).into_iter().flat_map(|map| map.values());
    let columns = tree.get("units").and_then(Node::rows).into_iter().flat_map(|rows| rows.stats());
    stat_names(units.filter_map(|unit| unit.get("stats")).chain(tree.get("defaults")), columns)
}

fn stat_names<'a>(
    tables: impl Iterator<Item = &'a Node>,
    more: impl IntoIterator<Item = &'a str>,
) -> Vec<&'a str> {
    let names = tables.flat_map(|stats| keys(Some(stats))).chain(more).chain(["max_hp"]);
    names.collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

/// A policy's params, or nothing if it is neither in the file nor a built-in with a param.
pub(in crate::scenario) fn params_of<'a>(tree: &'a Node, policy: &str) -> Option<Vec<&'a str>> {
    match written(tree, &["policies", policy]) {
        Some(policy) => Some(keys(policy.get("params")).collect()),
        None => THRESHOLD_POLICIES.contains(&policy).then(|| vec![THRESHOLD]),
    }
}
