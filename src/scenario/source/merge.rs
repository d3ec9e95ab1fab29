//! Lays each file over the ones before it.

use std::collections::HashSet;
use std::sync::Arc;

use super::or_at;
use super::roster::{self, Names, Sheet};
use crate::diagnostic::{Diagnostic, Place};
use crate::scenario::tree::{Map, Node, Value};

/// The keys of a step, which may also stand in an action itself in place of `steps`.
pub(in crate::scenario) const STEP_KEYS: [&str; 17] = [
    "to", "let", "when", "hit", "miss", "say", "damage", "heal", "type", "overheal", "change",
    "set", "remove", "apply", "use", "again", "end",
];

const MOST_CELLS_NAMED: usize = 10;

/// `mitigate` of the key `mitigate(x, armour)`.
pub(in crate::scenario) fn formula_name(key: &str) -> &str {
    key.split_once('(').map_or(key, |(name, _)| name).trim()
}

/// What one file adds.
pub(super) enum Layer {
    Scenario(Map),
    /// With the `include` entry that names it.
    Roster(Sheet, Place),
}

#[derive(Default)]
struct Report {
    messages: Vec<Diagnostic>,
    overridden_cells: usize,
}

/// The top-level keys of the whole scenario, and what there is to say about them, errors included.
pub(super) fn flatten(layers: Vec<Layer>) -> (Map, Vec<Diagnostic>) {
    let names = names(&layers);
    let (mut top, mut report) = (Map::new(), Report::default());
    let mut unit_cells = Vec::new();
    for layer in layers {
        let keys = match layer {
            Layer::Scenario(keys) => keys,
            Layer::Roster(sheet, entry) => {
                let units = roster::units(&sheet, &names, &mut report.messages);
                let units = units.unwrap_or_else(|error| {
                    report.messages.push(or_at(error, &entry));
                    Map::new()
                });
                unit_cells.extend(units.iter().map(|(id, unit)| (id.clone(), unit.place.clone())));
                Map::from([("units".into(), Node::new(Value::Table(Arc::new(units)), &entry))])
            }
        };
        merge(&mut top, keys, &[], &mut report);
    }
    name_units(&mut top, unit_cells);
    let unnamed = report.overridden_cells.saturating_sub(MOST_CELLS_NAMED);
    if unnamed > 0 {
        let message = format!("{unnamed} more roster cells are overridden");
        report.messages.push(Diagnostic::warning(message));
    }
    (top, report.messages)
}

fn names(layers: &[Layer]) -> Names {
    let mut names = Names::default();
    for layer in layers {
        if let Layer::Scenario(keys) = layer {
            names.learn(keys);
        }
    }
    // Afterwards, so that a column takes the spelling of the stat that it stands for.
    for layer in layers {
        if let Layer::Roster(sheet, _) = layer {
            names.learn_columns(sheet);
        }
    }
    names
}

/// A roster's unit is shown by its cell as typed, unless some file gives it a name.
fn name_units(top: &mut Map, cells: Vec<(String, Place)>) {
    fn table(node: Option<&mut Node>) -> Option<&mut Map> {
        match &mut node?.value {
            Value::Table(map) => Some(Arc::make_mut(map)),
            _ => None,
        }
    }
    let Some(units) = table(top.get_mut("units")) else { return };
    for (id, cell) in cells {
        if let Some(unit) = table(units.get_mut(&id)) {
            let typed = || Node::new(Value::Text(cell.text().to_owned()), &cell);
            unit.entry("name".into()).or_insert_with(typed);
        }
    }
}

fn merge(earlier: &mut Map, later: Map, path: &[&str], report: &mut Report) {
    match path {
        ["actions", action] => drop_other_form_of_steps(action, earlier, &later, report),
        ["formulas"] => {
            let redefined: HashSet<&str> = later.keys().map(|key| formula_name(key)).collect();
            earlier
                .retain(|key, _| later.contains_key(key) || !redefined.contains(formula_name(key)));
        }
        _ => {}
    }
    for (key, node) in later {
        let Some(old) = earlier.get_mut(&key) else {
            earlier.insert(key, node);
            continue;
        };
        let path = [path, &[&key]].concat();
        match (&mut old.value, node.value) {
            (Value::Table(below), Value::Table(above)) if !holds_steps(&path) => {
                merge(Arc::make_mut(below), Arc::unwrap_or_clone(above), &path, report);
            }
            (_, value) => {
                let node = Node { value, ..node };
                report.replaced(&path, old, &node);
                *old = node;
            }
        }
    }
}

/// One step alone is written as a table, but is replaced whole like the list that it stands for.
pub(in crate::scenario) fn holds_steps(path: &[&str]) -> bool {
    matches!(path, ["actions", _, "steps" | "before" | "after" | "miss"] | ["effects", _, "on", _])
}

/// Step keys in the action itself merge like its other keys, but never mix with `steps`.
fn drop_other_form_of_steps(action: &str, earlier: &mut Map, later: &Map, report: &mut Report) {
    let is_step_key = |key: &String| STEP_KEYS.contains(&key.as_str());
    if later.contains_key("steps") {
        earlier.retain(|key, _| !is_step_key(key));
    } else if let Some((key, node)) = later.iter().find(|(key, _)| is_step_key(key))
        && let Some(steps) = earlier.shift_remove("steps")
    {
        let message = format!("`{key}` replaces all the steps of `{action}` ({})", steps.key_place);
        let remedy = "write out `steps = [...]` here, with every step that the action should have";
        report.messages.push(Diagnostic::warning(message).at(&node.key_place).help(remedy));
    }
}

impl Report {
    fn replaced(&mut self, path: &[&str], old: &Node, new: &Node) {
        let is_cell = !old.place.source.has_lines;
        if !is_cell {
            return;
        }
        self.overridden_cells += 1;
        if self.overridden_cells <= MOST_CELLS_NAMED {
            let message = format!("`{}` overrides a roster cell ({})", path.join("."), old.place);
            let remedy = "editing that cell changes nothing; keep the value in one place only";
            self.messages.push(Diagnostic::warning(message).at(&new.place).help(remedy));
        }
    }
}
