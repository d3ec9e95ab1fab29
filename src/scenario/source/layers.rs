//! Makes one tree of all the files of a scenario.

use std::collections::HashSet;
use std::sync::Arc;

use super::catalog::Catalog;
use super::merge::{MergeLog, merge};
use super::roster::{self, Names, Roster, RosterFile};
use crate::diagnostic::{Diagnostic, Place};
use crate::scenario::tree::{Map, Node, NodeValue, Origin, Rows};

/// What one file adds.
pub(super) enum Layer {
    /// A scenario's tree, and the file of each table that it does not write out.
    Scenario(Map, Vec<(String, RosterFile)>),
    Roster(RosterFile),
}

/// The top-level keys of the whole scenario, and what there is to say about them, errors included.
pub(super) fn flatten(layers: Vec<Layer>) -> (Map, Vec<Diagnostic>) {
    let mut report = MergeLog::default();
    let (mut names, mut written) = (Names::default(), HashSet::new());
    let (mut scenarios, mut files) = (Vec::new(), Vec::new());
    for layer in layers {
        match layer {
            Layer::Scenario(keys, tables) => {
                names.learn(&keys);
                written.extend(units(&keys).cloned());
                scenarios.push(Some((keys, tables)));
            }
            Layer::Roster(file) => {
                files.push(file);
                scenarios.push(None);
            }
        }
    }
    for (keys, tables) in scenarios.iter_mut().flatten() {
        for (name, file) in tables.drain(..) {
            let entry = file.entry.clone();
            let all = keys.get_mut("tables").and_then(Node::table_mut);
            let Some(node) = all.and_then(|all| all.get_mut(&name)) else { continue };
            match roster::read_table(file, &names, &mut report.messages) {
                Ok(rows) => node.value = rows,
                Err(error) => report.messages.push(error.or_at(&entry)),
            }
        }
        names.learn_headings(keys);
    }
    let mut rosters = rosters(files, names, &mut report.messages).into_iter();
    let (mut top, mut catalog) = (Map::new(), Catalog::default());
    for keys in scenarios {
        let keys = match keys {
            Some((keys, _)) => {
                units(&keys).for_each(|name| catalog.list(name));
                keys
            }
            None => {
                let Some(roster) = rosters.next() else { continue };
                let entry = roster.entry().clone();
                let rows = catalog.add(roster, |name| written.contains(name));
                Map::from([("units".into(), Node::new(NodeValue::Table(Arc::new(rows)), &entry))])
            }
        };
        merge(&mut top, keys, &[], &mut report);
    }
    if let Some(units) = top.get_mut("units").filter(|_| !catalog.is_empty()) {
        catalog.check(|name| written.contains(name), &mut report);
        for (name, unit) in units.table_mut().into_iter().flatten() {
            catalog.complete(name, unit);
        }
        units.origin = Some(Arc::new(Origin::Rosters(Arc::new(catalog) as Arc<dyn Rows>)));
    }
    (top, report.finish())
}

fn units(file: &Map) -> impl Iterator<Item = &String> {
    file.get("units").and_then(Node::table).into_iter().flat_map(Map::keys)
}

/// Gives no rosters at all if one of them cannot be read.
fn rosters(
    files: Vec<RosterFile>,
    mut names: Names,
    messages: &mut Vec<Diagnostic>,
) -> Vec<Roster> {
    let count = files.len();
    let mut tables = Vec::new();
    for file in files {
        let entry: Place = file.entry.clone();
        match roster::open(file, &names, messages) {
            Ok(table) => tables.push(table),
            Err(error) => messages.push(error.or_at(&entry)),
        }
    }
    if tables.len() < count {
        return Vec::new();
    }
    // A formula in any roster can read the columns of every roster.
    tables.iter().for_each(|table| table.header.teach(&mut names));
    let names = Arc::new(names);
    tables.into_iter().map(|table| Roster::new(table, names.clone(), messages)).collect()
}
