//! Reads values of the expected type from the tree, and collects what is wrong.

use std::ops::Range;

use super::{Counted, Expression, Name, Named, NamedValue, Written};
use crate::diagnostic::Diagnostic;
use crate::formula::number::{self, LARGEST};
use crate::formula::syntax::{Form, Syntax, SyntaxError};
use crate::formula::{is_identifier, is_reserved, parse_formula};
use crate::model::Site;
use crate::scenario::keys::{self, Key};
use crate::scenario::tree::{Node, NodeValue};

/// A node and its full key.
#[derive(Clone)]
pub(in crate::scenario) struct At<'a> {
    pub(in crate::scenario) node: &'a Node,
    pub(in crate::scenario) key: String,
}

impl<'a> At<'a> {
    fn child(&self, key: impl std::fmt::Display, node: &'a Node) -> Self {
        Self {
            node,
            key: if self.key.is_empty() { key.to_string() } else { format!("{}.{key}", self.key) },
        }
    }

    pub(super) fn get(&self, key: &str) -> Option<Self> {
        Some(self.child(key, self.node.get(key)?))
    }

    /// A list's items, or a lone item.
    pub(super) fn items(&self) -> Vec<Self> {
        match &self.node.value {
            NodeValue::List(items) => {
                (1..).zip(items).map(|(number, item)| self.child(number, item)).collect()
            }
            _ => vec![self.clone()],
        }
    }

    pub(super) fn site(&self) -> Site {
        Site { key: self.key.clone(), place: self.node.place.clone() }
    }

    pub(super) fn key_site(&self) -> Site {
        Site { key: self.key.clone(), place: self.node.key_place.clone() }
    }
}

/// What a name may be made of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    Identifier,
    Hyphenated,
}

#[derive(Default)]
pub(in crate::scenario) struct SpecReader {
    pub(in crate::scenario) errors: Vec<Diagnostic>,
}

impl SpecReader {
    pub(super) fn refuse(&mut self, error: Diagnostic) {
        self.errors.push(error);
    }

    pub(super) fn mismatch(&mut self, at: &At<'_>, wanted: &str) {
        let found = match at.node.value {
            NodeValue::Number(_) => "a number",
            NodeValue::Flag(_) => "true or false",
            NodeValue::Text(_) => "text",
            NodeValue::List(_) => "a list",
            NodeValue::Table(_) => "a table",
        };
        self.refuse(at.site().error(format!("this is {found}")).help(format!("write {wanted}")));
    }

    pub(super) fn entries<'a>(&mut self, at: Option<At<'a>>) -> Vec<(&'a str, At<'a>)> {
        let Some(at) = at else { return Vec::new() };
        let Some(table) = at.node.table() else {
            self.mismatch(&at, "a table, as in `{ name = value }`");
            return Vec::new();
        };
        table.iter().map(|(key, node)| (key.as_str(), at.child(key, node))).collect()
    }

    /// Checks that this is a table with no other keys than `known`.
    pub(super) fn only(&mut self, at: &At<'_>, known: &[&[Key]]) {
        for (key, entry) in self.entries(Some(at.clone())) {
            if !known.iter().any(|known| keys::has(known, key)) {
                let error = entry.key_site().error(format!("`{key}` is not a known key here"));
                self.refuse(error.suggest(key, known.iter().flat_map(|it| keys::names(it))));
            }
        }
    }

    /// A table of things that the user names.
    pub(super) fn named<T>(
        &mut self,
        at: Option<At<'_>>,
        spelling: Spelling,
        mut read: impl FnMut(&mut Self, &str, At<'_>) -> T,
    ) -> Named<T> {
        let mut named = Named::default();
        for (name, entry) in self.entries(at) {
            self.check_name(name, spelling, || entry.key_site());
            named.insert(name.to_owned(), read(self, name, entry));
        }
        named
    }

    pub(super) fn check_name(
        &mut self,
        name: &str,
        spelling: Spelling,
        site: impl FnOnce() -> Site,
    ) {
        let hyphens = spelling == Spelling::Hyphenated;
        if is_reserved(name) {
            let error =
                site().error(format!("`{name}` is a keyword or dice, so it cannot be a name"));
            self.refuse(error.help(format!("choose another, such as `my_{name}`")));
        } else if !(is_identifier(name)
            || (hyphens && !name.starts_with('-') && is_identifier(&name.replace('-', "_"))))
        {
            let others = if hyphens { "digits, `_` and `-`" } else { "digits and `_`" };
            let error = site().error(format!("`{name}` cannot be a name"));
            self.refuse(
                error.help(format!("start it with a letter, and use only letters, {others}")),
            );
        }
    }

    /// A table of names and formulas.
    pub(super) fn formulas(&mut self, at: Option<At<'_>>, spelling: Spelling) -> Vec<NamedValue> {
        let entries = self.named(at, spelling, |reader, name, at| NamedValue {
            name: Name { value: (), text: name.to_owned(), site: at.key_site() },
            value: reader.expression(&at),
        });
        entries.into_values().collect()
    }

    pub(super) fn name(&mut self, at: Option<At<'_>>) -> Option<Name> {
        let at = at?;
        if at.node.text().is_none() {
            self.mismatch(&at, "text in quotes");
        }
        Some(Name { value: (), text: at.node.text()?.to_owned(), site: at.site() })
    }

    pub(super) fn names(&mut self, at: Option<At<'_>>) -> Option<Vec<Name>> {
        Some(at?.items().into_iter().filter_map(|item| self.name(Some(item))).collect())
    }

    /// A list of names that the user makes up on the spot.
    pub(super) fn identifiers(&mut self, at: Option<At<'_>>) -> Vec<Name> {
        let names = self.names(at).unwrap_or_default();
        names
            .iter()
            .for_each(|it| self.check_name(&it.text, Spelling::Identifier, || it.site.clone()));
        names
    }

    /// Things by name, or a table of how many of each.
    pub(super) fn counted(&mut self, at: Option<At<'_>>, spelling: Spelling) -> Vec<Counted> {
        let mut all = Vec::new();
        for item in at.iter().flat_map(At::items) {
            if item.node.table().is_some() {
                let counted = self.formulas(Some(item), spelling);
                all.extend(counted.into_iter().map(|entry| (entry.name, Some(entry.value))));
            } else if let Some((name, count)) =
                item.node.text().and_then(|text| text.split_once('*'))
            {
                let error = item.site().error("a count is not written with `*` here");
                self.refuse(error.help(format!(
                    "write `{{ {} = {} }}`",
                    name.trim(),
                    count.trim()
                )));
            } else {
                all.extend(self.name(Some(item)).map(|name| (name, None)));
            }
        }
        all
    }

    /// A table of stats and formulas, where a team's stat is `team.points`, dotted or quoted.
    pub(super) fn stats_of_unit_or_team(&mut self, at: Option<At<'_>>) -> Vec<NamedValue> {
        let mut stats = Vec::new();
        for (key, at) in self.entries(at) {
            let entries = match key {
                "team" if at.node.table().is_some() => self
                    .entries(Some(at))
                    .into_iter()
                    .map(|(key, at)| (format!("team.{key}"), at))
                    .collect(),
                _ => vec![(key.to_owned(), at)],
            };
            for (text, at) in entries {
                let name = text.strip_prefix("team.").unwrap_or(&text);
                if let Some((_, stat)) = name.split_once('.') {
                    let error = at.key_site().error(format!(
                        "`{text}` is neither a stat of the unit nor one of its own team"
                    ));
                    self.refuse(error.help(format!(
                        "write `{stat}`, or `team.{stat}`; for another unit, give the step a `to`"
                    )));
                    continue;
                }
                self.check_name(name, Spelling::Identifier, || at.key_site());
                if stats.iter().any(|known: &NamedValue| known.name.text == text) {
                    self.refuse(
                        at.key_site().error(format!("`{text}` is here twice")).help("keep one"),
                    );
                }
                let name = Name { value: (), text, site: at.key_site() };
                stats.push(NamedValue { name, value: self.expression(&at) });
            }
        }
        stats
    }

    pub(super) fn flag(&mut self, at: Option<At<'_>>) -> bool {
        match at {
            Some(At { node: &Node { value: NodeValue::Flag(flag), .. }, .. }) => return flag,
            Some(at) => self.mismatch(&at, "`true` or `false`, without quotes"),
            None => {}
        }
        false
    }

    /// The meaning of a word that must be one of `choices`.
    pub(super) fn one_of<T: Copy>(
        &mut self,
        word: Option<Name>,
        choices: &[(&str, T)],
    ) -> Option<T> {
        let word = word?;
        let found = choices.iter().find(|(choice, _)| *choice == word.text);
        if found.is_none() {
            let error = word.site.error(format!("`{}` is not known here", word.text));
            self.refuse(error.suggest(&word.text, choices.iter().map(|(choice, _)| *choice)));
        }
        found.map(|&(_, meaning)| meaning)
    }

    pub(super) fn choice<T: Copy>(
        &mut self,
        at: Option<At<'_>>,
        choices: &[(&str, T)],
    ) -> Option<T> {
        let word = self.name(at);
        self.one_of(word, choices)
    }

    pub(super) fn optional(&mut self, at: Option<At<'_>>) -> Option<Expression> {
        at.map(|at| self.expression(&at))
    }

    pub(in crate::scenario) fn expression(&mut self, at: &At<'_>) -> Expression {
        let value = match at.node.value {
            NodeValue::Text(ref text) => {
                return self.formula_in(
                    &Name { value: (), text: text.clone(), site: at.site() },
                    0..text.len(),
                );
            }
            NodeValue::Flag(flag) => flag.into(),
            NodeValue::Number(value) if value.abs() <= LARGEST => value,
            NodeValue::Number(_) => {
                let error =
                    at.site().error("this is not a finite number within the limit of 10^12");
                self.refuse(error.help("write an ordinary number"));
                1.0
            }
            _ => {
                self.mismatch(at, "a number, or a formula in quotes");
                1.0
            }
        };
        plain_number(value, at.site())
    }

    /// The formula that is part of some text.
    pub(in crate::scenario) fn formula_in(
        &mut self,
        whole: &Name,
        span: Range<usize>,
    ) -> Expression {
        let site = if span.len() == whole.text.len() {
            whole.site.clone()
        } else {
            whole.part(span.clone())
        };
        let part = Name { value: (), text: whole.text[span].to_owned(), site: site.clone() };
        self.parsed(part, parse_formula).unwrap_or_else(|| plain_number(1.0, site))
    }

    pub(super) fn parsed<T>(
        &mut self,
        text: Name,
        parse: fn(&str) -> Result<T, SyntaxError>,
    ) -> Option<Written<T>> {
        match parse(&text.text) {
            Ok(value) => Some(Written { value, text: text.text, site: text.site }),
            Err(SyntaxError { span, message, help }) => {
                self.refuse(
                    help.into_iter().fold(text.part(span).error(message), Diagnostic::help),
                );
                None
            }
        }
    }
}

pub(super) fn plain_number(value: f64, site: Site) -> Expression {
    let text = number::show(value);
    Written { value: Syntax { form: Form::Number(value), span: 0..text.len() }, text, site }
}
