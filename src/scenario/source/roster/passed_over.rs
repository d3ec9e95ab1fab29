//! What a roster holds that no fight could use, as `check` lists it.

use indexmap::IndexMap;

use super::columns::ColumnRole;
use super::header::has_number;
use super::rows::Roster;
use crate::diagnostic::{Diagnostic, Place};
use crate::formula::{is_identifier, is_reserved, parse_formula};
use crate::scenario::tree::{Node, NodeValue};

const MOST_LISTED: usize = 8;

/// Faults of one kind.
#[derive(Default)]
struct FaultGroup {
    count: usize,
    listed: Vec<String>,
    first: Option<Diagnostic>,
}

impl FaultGroup {
    fn add(&mut self, label: impl FnOnce() -> String, fault: Diagnostic) {
        self.count += 1;
        self.listed.extend((self.count <= MOST_LISTED).then(label));
        self.first.get_or_insert(fault);
    }

    fn notice(self, what: &str) -> Option<Diagnostic> {
        let more = match self.count - self.listed.len() {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        let first = self.first?;
        let message = format!("passed over {what}: {}{more}", self.listed.join(", "));
        let reason = if self.count == 1 { "" } else { "in the first, " };
        let notice = Diagnostic::notice(message).help(format!("{reason}{}", first.message));
        Some(Diagnostic { place: first.place, ..notice })
    }
}

impl Roster {
    /// A notice of the rows that have values but no name.
    pub(in crate::scenario::source) fn unnamed(&self) -> Option<Diagnostic> {
        let (sheet, mut group) = (&self.table.sheet, FaultGroup::default());
        for row in self.rows().filter(|&it| self.id(&self.typed(it)).is_empty() && has_number(it)) {
            let fault = Diagnostic::error("this row has values but names no unit");
            group.add(|| sheet.row_label(row.number), fault.at(&self.name_place(row)));
        }
        group.notice(&format!("in `{}`", sheet.name))
    }

    /// A notice for the bad rows, and one for the bad cells of each column.
    pub(in crate::scenario::source) fn passed_over(
        &self,
        is_unit: impl Fn(&str) -> bool,
    ) -> Vec<Diagnostic> {
        let sheet = &self.table.sheet;
        let (mut rows, mut columns) =
            (FaultGroup::default(), IndexMap::<String, FaultGroup>::new());
        for (name, row) in self.units() {
            let (unit, number) = (self.unit(row), sheet.row(row.row as usize).number);
            let label = |node: &Node| {
                let text: String = node.place.text().chars().take(30).collect();
                format!("`{text}` ({})", sheet.row_label(number))
            };
            if let Some(fault) = unit.fault().cloned().or_else(|| bad_name(&name, &unit.place)) {
                rows.add(|| label(&unit), fault);
            }
            let keys = unit.table().into_iter().flatten().filter(|(key, _)| *key != "stats");
            let keys = keys.map(|(key, node)| (key, node, self.unknown_name(key, node, &is_unit)));
            let stats = unit.get("stats").and_then(Node::table).into_iter().flatten();
            let stats = stats.map(|(stat, node)| (stat, node, bad_stat(stat, node)));
            for (column, node, fault) in keys.chain(stats) {
                if let Some(fault) = node.fault().cloned().or(fault) {
                    columns.entry(column.clone()).or_default().add(|| label(node), fault);
                }
            }
        }
        let name = &sheet.name;
        let cells = columns.into_iter().filter_map(|(column, group)| {
            group.notice(&format!("in the column `{column}` of `{name}`"))
        });
        let unnamed = self.columns.iter().filter(|(_, it)| matches!(it.role, ColumnRole::Unnamed));
        let unnamed = unnamed.map(|(&at, _)| {
            let column = sheet.column_label(at);
            Diagnostic::notice(format!("passed over {column} of `{name}`, which has no header"))
        });
        let rows = rows.notice(&format!("in `{name}`")).into_iter().chain(self.unnamed());
        rows.chain(cells).chain(unnamed).collect()
    }

    fn unknown_name(
        &self,
        key: &str,
        node: &Node,
        is_unit: impl Fn(&str) -> bool,
    ) -> Option<Diagnostic> {
        node.items().iter().filter_map(Node::text).find_map(|name| {
            let (what, is_known) = match key {
                "extends" => ("unit", is_unit(name)),
                "actions" => ("action", self.names.actions.find(name).is_some()),
                "effects" => ("effect", self.names.effects.find(name).is_some()),
                _ => return None,
            };
            (!is_known)
                .then(|| Diagnostic::error(format!("there is no {what} `{name}`")).at(&node.place))
        })
    }
}

fn bad_name(name: &str, place: &Place) -> Option<Diagnostic> {
    (is_reserved(name) || !is_identifier(name))
        .then(|| Diagnostic::error(format!("`{name}` cannot be a name")).at(place))
}

fn bad_stat(stat: &str, node: &Node) -> Option<Diagnostic> {
    bad_name(stat, &node.key_place).or_else(|| match &node.value {
        NodeValue::Text(text) => {
            Some(Diagnostic::error(parse_formula(text).err()?.message).at(&node.place))
        }
        _ => None,
    })
}
