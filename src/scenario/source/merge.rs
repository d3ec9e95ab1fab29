//! Lays each file over the ones before it.

use std::collections::HashSet;
use std::sync::Arc;

use super::paths::{formula_name, holds_steps};
use crate::diagnostic::Diagnostic;
use crate::scenario::keys;
use crate::scenario::tree::{Map, Node, NodeValue};

const MOST_CELLS_NAMED: usize = 10;

/// A file that starts with this comment is not warned that it replaces values of a sheet.
pub(crate) const OVERRIDES_SHEET: &str = "# This file overrides the sheet on purpose.";

#[derive(Default)]
pub(super) struct MergeLog {
    pub(super) messages: Vec<Diagnostic>,
    overridden_cells: usize,
}

pub(super) fn merge(earlier: &mut Map, later: Map, path: &[&str], report: &mut MergeLog) {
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
            (NodeValue::Table(below), NodeValue::Table(above)) if !holds_steps(&path) => {
                merge(Arc::make_mut(below), Arc::unwrap_or_clone(above), &path, report);
                // A unit that has a row keeps whatever is wrong with that row.
                if old.fault().is_none() && node.origin.is_some() {
                    old.origin = node.origin;
                }
            }
            // Each file's formulas need the words that it declares.
            (_, value) if path == ["words"] => {
                let (node, mut seen) = (Node { value, ..node }, HashSet::new());
                let words = old.items().iter().chain(node.items());
                let words = words.filter(|word| seen.insert(word.fingerprint())).cloned();
                old.value = NodeValue::List(words.collect());
            }
            (_, value) => {
                let node = Node { value, ..node };
                report.replaced(&path, old, &node);
                *old = node;
            }
        }
    }
}

/// Step keys in the action itself merge like its other keys, but never mix with `steps`.
fn drop_other_form_of_steps(action: &str, earlier: &mut Map, later: &Map, report: &mut MergeLog) {
    let is_step_key = |key: &String| keys::has(keys::STEP, key);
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

impl MergeLog {
    pub(super) fn finish(mut self) -> Vec<Diagnostic> {
        let unnamed = self.overridden_cells.saturating_sub(MOST_CELLS_NAMED);
        if unnamed > 0 {
            let message = format!("{unnamed} more roster cells are overridden");
            self.messages.push(Diagnostic::warning(message));
        }
        self.messages
    }

    fn replaced(&mut self, path: &[&str], old: &Node, new: &Node) {
        if new.place.source.text.starts_with(OVERRIDES_SHEET) {
            return;
        }
        let is_sheet =
            old.items().iter().flat_map(Node::items).any(|cell| !cell.place.source.has_lines);
        if matches!(path, ["tables", _]) && is_sheet {
            let message =
                format!("`{}` replaces a whole table that is kept in a sheet", path.join("."));
            let remedy =
                "editing that sheet changes nothing; copy the new values into it, and remove this";
            return self
                .messages
                .push(Diagnostic::warning(message).at(&new.key_place).help(remedy));
        }
        // The scenario is the place to mend a bad cell of a sheet that cannot be edited.
        if old.messages().is_none_or(|messages| !messages.is_empty()) {
            return;
        }
        self.overridden_cells += 1;
        if self.overridden_cells <= MOST_CELLS_NAMED {
            let message = format!("`{}` overrides a roster cell ({})", path.join("."), old.place);
            let remedy = "editing that cell changes nothing; keep the value in one place only";
            let warning = Diagnostic::warning(message).at(&new.place).help(remedy);
            self.messages.push(
                warning.help(format!("or make this the file's first line: `{OVERRIDES_SHEET}`")),
            );
        }
    }
}
