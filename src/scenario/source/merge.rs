//! Lays each file over the ones before it.

use std::collections::HashSet;
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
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

#[derive(Default)]
pub(super) struct Layers {
    top: Map,
    report: Report,
}

#[derive(Default)]
struct Report {
    warnings: Vec<Diagnostic>,
    overridden_cells: usize,
}

impl Layers {
    pub(super) fn add(&mut self, later: Map) {
        merge(&mut self.top, later, &[], &mut self.report);
    }

    pub(super) fn finish(self, notices: &mut Vec<Diagnostic>) -> Map {
        notices.extend(self.report.warnings);
        let unnamed = self.report.overridden_cells.saturating_sub(MOST_CELLS_NAMED);
        if unnamed > 0 {
            notices
                .push(Diagnostic::warning(format!("{unnamed} more roster cells are overridden")));
        }
        self.top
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
fn holds_steps(path: &[&str]) -> bool {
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
        report.warnings.push(Diagnostic::warning(message).at(&node.key_place).help(remedy));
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
            self.warnings.push(Diagnostic::warning(message).at(&new.place).help(remedy));
        }
    }
}
