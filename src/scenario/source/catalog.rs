//! Every unit of a scenario by name. A roster's row is made a unit only when it is asked for.

use std::fmt;
use std::sync::OnceLock;

use indexmap::{IndexMap, IndexSet};
use smallvec::SmallVec;

use super::merge::{MergeLog, merge};
use super::roster::{Roster, UnitRow};
use crate::diagnostic::Diagnostic;
use crate::scenario::tree::{Map, Node, NodeValue, Rows};

#[derive(Default)]
pub(super) struct Catalog {
    rosters: Vec<Roster>,
    /// In the order in which the files first mention them.
    units: IndexMap<Box<str>, CatalogEntry>,
}

#[derive(Default)]
struct CatalogEntry {
    /// Its row in each roster that has one, with the number of that roster.
    rows: SmallVec<[(u32, UnitRow); 1]>,
    node: OnceLock<Box<Node>>,
}

impl Catalog {
    pub(super) fn is_empty(&self) -> bool {
        self.rosters.is_empty()
    }

    /// Keeps the place of a unit that a scenario file writes.
    pub(super) fn list(&mut self, name: &str) {
        self.units.entry(name.into()).or_default();
    }

    /// Gives the units that a scenario file writes too, since those are merged file by file.
    pub(super) fn add(&mut self, roster: Roster, is_written: impl Fn(&str) -> bool) -> Map {
        let (mut written, rows) = (Map::new(), roster.units());
        self.units.reserve(rows.len());
        for (name, row) in rows {
            if is_written(&name) {
                written.insert(name.to_string(), roster.unit(row));
            }
            self.units.entry(name).or_default().rows.push((self.rosters.len() as u32, row));
        }
        self.rosters.push(roster);
        written
    }

    /// Reports the cells that one roster overrides in another, and the parents that do not exist.
    pub(super) fn check(&self, is_written: impl Fn(&str) -> bool, report: &mut MergeLog) {
        for (name, unit) in &self.units {
            if unit.rows.len() > 1 && !is_written(name) {
                self.merged(name, report);
            }
        }
        for parent in self.rosters.iter().filter_map(Roster::parent) {
            let name = parent.text().unwrap_or_default();
            if !self.units.contains_key(name) {
                let error = Diagnostic::error(format!("there is no unit `{name}` to extend"));
                let remedy = format!("add `[units.{name}]`, with the actions that the rows share");
                report.messages.push(error.at(&parent.place).help(remedy));
            }
        }
    }

    /// Adds what a row has unless some file says otherwise: its parent, and its name as typed.
    pub(super) fn complete(&self, name: &str, unit: &mut Node) {
        let Some(keys) = unit.table_mut() else { return };
        let parent = self.rows(name).rev().find_map(|(roster, _)| roster.parent());
        if let Some(parent) = parent.filter(|parent| parent.text() != Some(name)) {
            keys.entry("extends".into()).or_insert(parent);
        }
        if let Some((roster, row)) = self.rows(name).next() {
            let cell = roster.name_cell(row);
            let typed = || Node::new(NodeValue::Text(cell.text().to_owned()), &cell);
            keys.entry("name".into()).or_insert_with(typed);
        }
    }

    fn rows(&self, name: &str) -> impl DoubleEndedIterator<Item = (&Roster, UnitRow)> {
        let rows = self.units.get(name).into_iter().flat_map(|unit| &unit.rows);
        rows.map(|&(roster, row)| (&self.rosters[roster as usize], row))
    }

    fn merged(&self, name: &str, report: &mut MergeLog) -> Option<Node> {
        let mut units = Map::new();
        for (roster, row) in self.rows(name) {
            merge(&mut units, Map::from([(name.to_owned(), roster.unit(row))]), &["units"], report);
        }
        units.pop().map(|(_, unit)| unit)
    }
}

impl Rows for Catalog {
    fn names(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        Box::new(self.units.keys().map(|name| &**name))
    }

    fn read(&self, name: &str) -> Option<Node> {
        let mut unit = self.merged(name, &mut MergeLog::default())?;
        self.complete(name, &mut unit);
        Some(unit)
    }

    fn get(&self, name: &str) -> Option<&Node> {
        let cached = &self.units.get(name)?.node;
        if cached.get().is_none() {
            // Another thread may be quicker, with the same result.
            _ = cached.set(self.read(name)?.into());
        }
        cached.get().map(|node| &**node)
    }

    fn stats(&self) -> Vec<&str> {
        self.rosters.iter().flat_map(Roster::stats).map(|(name, _)| name).collect()
    }

    fn has_shares(&self, stat: &str) -> bool {
        self.rosters.iter().flat_map(Roster::stats).any(|found| found == (stat, true))
    }

    fn tags(&self) -> Vec<&str> {
        IndexSet::<&str>::from_iter(self.rosters.iter().flat_map(Roster::tags))
            .into_iter()
            .collect()
    }

    fn words(&self) -> Vec<&str> {
        IndexSet::<&str>::from_iter(self.rosters.iter().flat_map(Roster::words))
            .into_iter()
            .collect()
    }

    fn has_policies(&self) -> bool {
        self.rosters.iter().any(Roster::has_policies)
    }

    fn how_to_find_hp(&self, name: &str) -> Option<String> {
        self.rows(name).find_map(|(roster, _)| roster.how_to_find_hp())
    }

    fn unnamed(&self) -> Vec<Diagnostic> {
        self.rosters.iter().filter_map(Roster::unnamed).collect()
    }

    fn passed_over(&self) -> Vec<Diagnostic> {
        let is_unit = |name: &str| self.units.contains_key(name);
        self.rosters.iter().flat_map(|roster| roster.passed_over(is_unit)).collect()
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} units, from {} rosters", self.units.len(), self.rosters.len())
    }
}
