//! The top of a scenario, and its smaller tables.

use super::reader::Spelling::{Hyphenated, Identifier};
use super::{
    At, MetricSpec, Named, NamedFormula, Param, PolicySpec, Reader, RulesSpec, Spec, Written,
};
use crate::diagnostic::Diagnostic;
use crate::formula::number::Rounding;
use crate::formula::parse_rule;
use crate::formula::syntax::RuleSyntax;
use crate::model::Initiative;
use crate::scenario::tree::{Node, Value};

const KEYS: &[&str] = &[
    "format",
    "title",
    "include",
    "params",
    "formulas",
    "defaults",
    "teams",
    "units",
    "rules",
    "actions",
    "damage_types",
    "effects",
    "policies",
    "cases",
    "metrics",
];

/// `named` are the units that options speak of outside the tree.
pub(in crate::scenario) fn read<'a>(
    tree: &'a Node,
    named: impl Iterator<Item = &'a str>,
) -> (Spec, Vec<Diagnostic>) {
    let (mut reader, top) = (Reader::default(), At { node: tree, key: String::new() });
    reader.only(&top, KEYS);
    let spec = Spec {
        title: reader.name(top.get("title")).map(|title| title.text),
        params: reader.named(top.get("params"), Identifier, |reader, _, at| reader.param(&at)),
        formulas: reader.named_formulas(top.get("formulas")),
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
    (spec, reader.errors)
}

impl Reader {
    fn param(&mut self, at: &At<'_>) -> Param {
        match at.node.value {
            Value::List(_) => {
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

    fn rules(&mut self, at: &At<'_>) -> RulesSpec {
        self.only(at, &["max_rounds", "initiative", "simultaneous", "rounding"]);
        let roundings =
            [("down", Rounding::Down), ("nearest", Rounding::Nearest), ("up", Rounding::Up)];
        let initiative = at.get("initiative");
        RulesSpec {
            max_rounds: self.optional(at.get("max_rounds")),
            initiative: initiative.as_ref().map(|at| self.initiative(at)),
            initiative_by: self.optional(initiative.and_then(|at| at.get("by"))),
            simultaneous: self.flag(at.get("simultaneous")),
            rounding: self.choice(at.get("rounding"), &roundings).unwrap_or_default(),
        }
    }

    fn initiative(&mut self, at: &At<'_>) -> Initiative {
        self.only(at, &["by", "every", "ties"]);
        if at.get("every").is_none() {
            let error = at.site().error("initiative must say how often it is rolled");
            self.refuse(
                error.help(
                    r#"write `{ by = "d20 + dex", every = "battle" }`, or `every = "round"`"#,
                ),
            );
        }
        let random_ties = self.choice(at.get("ties"), &[("random", true), ("listed", false)]);
        Initiative {
            every_round: self
                .choice(at.get("every"), &[("round", true), ("battle", false)])
                .unwrap_or(false),
            random_ties: random_ties.unwrap_or(true) || at.get("by").is_none(),
        }
    }

    fn policy(&mut self, at: &At<'_>) -> PolicySpec {
        self.only(at, &["params", "rules", "weights", "rest"]);
        PolicySpec {
            params: self.formulas(at.get("params"), Identifier),
            rules: self.policy_rules(at.get("rules")),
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
            self.only(at, &["value", "when"]);
        }
        MetricSpec {
            value: self.expression(&at.get("value").unwrap_or(at.clone())),
            when: self.optional(at.get("when")),
        }
    }
}
