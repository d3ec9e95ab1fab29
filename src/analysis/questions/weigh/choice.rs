//! Which paths are weighed.

use glob::Pattern;
use rustc_hash::FxHashSet;

use crate::analysis::cases::Case;
use crate::analysis::cases::parameter::Parameter;
use crate::analysis::study::Study;
use crate::diagnostic::{Diagnostic, Error, Place};
use crate::flag::Flag;
use crate::formula::number::show;
use crate::model::Model;
use crate::scenario::{Node, NodeValue, ScenarioDefinition};

const EXAMPLES: &str = "`*` stands for any text, as in \"boss.*\" or \"*.hp\"";

pub(super) struct Patterns(Vec<Pattern>);

/// The stats and params of a case that the patterns keep.
pub(super) struct ChosenStats {
    pub(super) read: Vec<Parameter>,
    /// No formula has their names, so they need not be played.
    pub(super) unread: Vec<Parameter>,
    /// The paths that have no single number to adjust.
    pub(super) left_out: Vec<String>,
    /// The paths that no pattern matches.
    passed_over: Vec<String>,
}

impl ChosenStats {
    /// All the paths, whether or not they are kept.
    pub(super) fn paths(self) -> Vec<String> {
        let turned = self.read.into_iter().chain(self.unread).map(|parameter| parameter.path);
        turned.chain(self.left_out).chain(self.passed_over).collect()
    }
}

fn place(pattern: &str) -> Place {
    Place::detached(Flag::Only.to_string(), pattern)
}

impl Patterns {
    pub(super) fn read(texts: &[String]) -> Result<Self, Diagnostic> {
        let read = |text: &String| {
            Pattern::new(text.trim()).map_err(|cause| {
                let error = Diagnostic::error(format!("this is not a pattern: {}", cause.msg));
                error.at(&place(text)).help(EXAMPLES)
            })
        };
        texts.iter().map(read).collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn keep(&self, path: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|pattern| pattern.matches(path))
    }

    /// Refuses each pattern that matches none of the paths, each of which is that of a `what`.
    /// `out_of_reach` has the paths that cannot be weighed, each with a remedy.
    pub(super) fn check(
        &self,
        paths: &[String],
        out_of_reach: &[(String, String)],
        what: &str,
    ) -> Result<(), Error> {
        let idle = self.0.iter().filter(|pattern| !paths.iter().any(|path| pattern.matches(path)));
        let errors = idle.map(|pattern| {
            let unreached = out_of_reach.iter().find(|(path, _)| pattern.matches(path));
            let pattern = pattern.as_str();
            let wider = paths.iter().filter_map(|path| path.split_once('.'));
            let wider = wider.flat_map(|(owner, name)| [format!("{owner}.*"), format!("*.{name}")]);
            let wider: indexmap::IndexSet<String> = wider.collect();
            let error =
                Diagnostic::error(format!("no {what} matches `{pattern}`")).at(&place(pattern));
            let part = wider.iter().find(|it| it.trim_matches(['*', '.']) == pattern);
            match (unreached, part) {
                (Some((_, remedy)), _) => error.help(remedy.clone()),
                (None, Some(meant)) => error.help(format!("did you mean \"{meant}\"?")),
                (None, None) => error
                    .suggest(pattern, paths.iter().chain(&wider).map(String::as_str))
                    .help(EXAMPLES),
            }
        });
        let errors: Vec<Diagnostic> = errors.collect();
        if errors.is_empty() { Ok(()) } else { Err(errors.into()) }
    }

    /// The paths of the cells that match a pattern which starts with the name of their table.
    fn cells(&self, definition: &ScenarioDefinition) -> Vec<String> {
        let heading = |cell: &Node| match &cell.value {
            NodeValue::Number(number) => Some(show(*number)),
            NodeValue::Text(text) => Some(text.trim().to_lowercase()),
            _ => None,
        };
        let mut paths = Vec::new();
        for (name, table) in
            definition.tree().get("tables").and_then(Node::table).into_iter().flatten()
        {
            let own = self.0.iter().filter(|it| it.as_str().split('.').next() == Some(name));
            let own: Vec<&Pattern> = own.collect();
            let ([columns, rows @ ..], [_, ..]) = (table.items(), &own[..]) else { continue };
            for row in rows.iter().filter_map(|row| heading(row.items().first()?)) {
                let columns = columns.items().iter().skip(1).filter_map(heading);
                let cells = columns.map(|column| format!("{name}.{row}.{column}"));
                paths.extend(cells.filter(|path| own.iter().any(|it| it.matches(path))));
            }
        }
        paths
    }

    pub(super) fn stats(&self, case: &Case, model: &Model, study: &Study) -> ChosenStats {
        let definition = &case.definition;
        let (mut parameters, mut left_out) = Parameter::all(definition, model);
        let mentioned =
            mentioned_names(definition, parameters.iter().map(|it| &it.path).chain(&left_out));
        // Any other number is weighed only if it is asked for by its PATH.
        let cells = self.cells(definition);
        for path in cells.iter().map(String::as_str).chain(self.0.iter().map(Pattern::as_str)) {
            if !parameters.iter().map(|it| &it.path).chain(&left_out).any(|it| it == path) {
                parameters.extend(Parameter::at(path, definition, model));
            }
        }
        let mut passed_over: Vec<String> =
            left_out.extract_if(.., |path| !self.keep(path)).collect();
        passed_over.extend(parameters.extract_if(.., |it| !self.keep(&it.path)).map(|it| it.path));

        // Nothing can be added to a stat that holds a word.
        let is_word = |it: &mut Parameter| {
            it.is_formula() && it.adjusted_by_nothing(case).and_then(|it| study.build(&it)).is_err()
        };
        left_out.extend(parameters.extract_if(.., is_word).map(|it| it.path));
        let (read, unread) =
            parameters.into_iter().partition(|it| is_read(&it.path, definition, &mentioned));
        ChosenStats { read, unread, left_out, passed_over }
    }
}

fn is_read(path: &str, definition: &ScenarioDefinition, mentioned: &FxHashSet<String>) -> bool {
    let is_named = |name: &str| name == "hp" || mentioned.contains(&name.to_lowercase());
    let key = definition.full_key(path).unwrap_or_default();
    match key.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["params", name, ..] => is_named(name),
        ["units" | "teams", _, "stats", name] => {
            is_named(name) || name.strip_prefix("max_").is_some_and(is_named)
        }
        _ => true,
    }
}

/// Every word of the scenario but the keys that declare stats and params. It may have more than is
/// ever read, and never less. A roster's cells are not in the tree, so those at `paths` are added.
fn mentioned_names<'a>(
    definition: &ScenarioDefinition,
    paths: impl Iterator<Item = &'a String>,
) -> FxHashSet<String> {
    fn words(text: &str, found: &mut FxHashSet<String>) {
        let is_between = |it: char| !unicode_ident::is_xid_continue(it) && !it.is_alphanumeric();
        found.extend(text.split(is_between).map(str::to_lowercase));
    }
    fn walk(node: &Node, declares: bool, found: &mut FxHashSet<String>) {
        match &node.value {
            NodeValue::Text(text) => words(text, found),
            NodeValue::List(items) => items.iter().for_each(|item| walk(item, false, found)),
            NodeValue::Table(table) => {
                for (key, inner) in table.iter() {
                    if !declares {
                        words(key, found);
                    }
                    walk(inner, key == "stats", found);
                }
            }
            _ => {}
        }
    }
    let mut found = FxHashSet::default();
    for (key, node) in definition.tree().table().into_iter().flatten() {
        if !["title", "cases"].contains(&&**key) {
            walk(node, ["params", "defaults"].contains(&&**key), &mut found);
        }
    }
    paths
        .filter_map(|path| definition.current(path))
        .for_each(|node| walk(&node, false, &mut found));
    found
}
