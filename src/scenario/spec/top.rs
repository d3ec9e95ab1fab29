//! The top of a scenario, and its smaller tables.

use super::reader::Spelling::{Hyphenated, Identifier};
use super::{At, MetricSpec, Named, NamedFormula, Param, PolicySpec, Spec, SpecReader, Written};
use crate::diagnostic::Diagnostic;
use crate::formula::parse_rule;
use crate::formula::syntax::RuleSyntax;
use crate::scenario::keys;
use crate::scenario::tree::{Node, NodeValue};

/// `named` are the units that options speak of outside the tree.
pub(in crate::scenario) fn read<'a>(
    tree: &'a Node,
    named: impl Iterator<Item = &'a str>,
) -> (Spec, Vec<Diagnostic>) {
    let (mut reader, top) = (SpecReader::default(), At { node: tree, key: String::new() });
    reader.only(&top, &[keys::TOP]);
    let mut spec = Spec {
        title: reader.name(top.get("title")).map(|title| title.text),
        params: reader.named(top.get("params"), Identifier, |reader, _, at| reader.param(&at)),
        formulas: reader.named_formulas(top.get("formulas")),
        words: reader.identifiers(top.get("words")),
        tables: reader.named(top.get("tables"), Identifier, |reader, _, at| reader.table(&at)),
        defaults: reader.formulas(top.get("defaults"), Identifier),
        rules: top.get("rules").map(|at| reader.rules(&at)).unwrap_or_default(),
        teams: reader.teams(&top),
        units: reader.units(&top, named),
        rows: tree.get("units").and_then(Node::rows).cloned(),
        actions: reader
            .named(top.get("actions"), Hyphenated, |reader, name, at| reader.action(name, &at)),
        damage_types: reader
            .named(top.get("damage_types"), Hyphenated, |reader, _, at| reader.expression(&at)),
        effects: reader.named(top.get("effects"), Identifier, |reader, _, at| reader.effect(&at)),
        policies: reader.named(top.get("policies"), Hyphenated, |reader, _, at| reader.policy(&at)),
        metrics: reader.named(top.get("metrics"), Identifier, |reader, _, at| reader.metric(&at)),
    };
    spec.expand_tags();
    (spec, reader.errors)
}

impl SpecReader {
    fn param(&mut self, at: &At<'_>) -> Param {
        match at.node.value {
            NodeValue::List(_) => {
                Param::List(at.items().iter().map(|item| self.expression(item)).collect())
            }
            _ => Param::One(self.expression(at)),
        }
    }

    fn named_formulas(&mut self, at: Option<At<'_>>) -> Named<NamedFormula> {
        let mut formulas = Named::default();
        for (heading, at) in self.entries(at) {
            let (name, list) = heading
                .strip_suffix(')')
                .and_then(|open| open.split_once('('))
                .unwrap_or((heading, ""));
            let name = name.trim();
            self.check_name(name, Identifier, || at.key_site());
            let mut arguments: Vec<String> = Vec::new();
            for argument in list.split(',').map(str::trim).filter(|_| !list.trim().is_empty()) {
                self.check_name(argument, Identifier, || at.key_site());
                if arguments.iter().any(|earlier| earlier == argument) {
                    self.refuse(
                        at.key_site()
                            .error(format!("two arguments are called `{argument}`"))
                            .help("rename one"),
                    );
                }
                arguments.push(argument.to_owned());
            }
            let formula = NamedFormula { arguments, body: self.expression(&at) };
            if formulas.insert(name.to_owned(), formula).is_some() {
                self.refuse(
                    at.key_site()
                        .error(format!("two formulas are called `{name}`"))
                        .help("rename one"),
                );
            }
        }
        formulas
    }

    fn policy(&mut self, at: &At<'_>) -> PolicySpec {
        self.only(at, &[keys::POLICY]);
        PolicySpec {
            params: self.formulas(at.get("params"), Identifier),
            rules: self.policy_rules(at.get("rules")),
            sequence: self.names(at.get("sequence")).unwrap_or_default(),
            weights: self.formulas(at.get("weights"), Hyphenated),
            rest: self.policy_rules(at.get("rest")),
        }
    }

    fn policy_rules(&mut self, at: Option<At<'_>>) -> Vec<Written<RuleSyntax>> {
        self.names(at)
            .into_iter()
            .flatten()
            .filter_map(|text| self.parsed(text, parse_rule))
            .collect()
    }

    fn metric(&mut self, at: &At<'_>) -> MetricSpec {
        if at.node.table().is_some() {
            self.only(at, &[keys::METRIC]);
        }
        MetricSpec {
            value: self.expression(&at.get("value").unwrap_or(at.clone())),
            when: self.optional(at.get("when")),
        }
    }
}
