//! `[units.*]`.

use indexmap::IndexSet;

use super::reader::Spelling::Identifier;
use super::reader::plain_number;
use super::{At, DeckSpec, Name, Named, NamedValue, PerTurn, SpecReader, UnitSpec};
use crate::diagnostic::Diagnostic;
use crate::scenario::keys;
use crate::scenario::tree::{Node, NodeValue, words};

impl SpecReader {
    /// Every unit that a file writes, and the rows that anything names, with their ancestors.
    pub(super) fn units<'a>(
        &mut self,
        top: &At<'a>,
        named: impl Iterator<Item = &'a str>,
    ) -> Named<UnitSpec> {
        let mut names: IndexSet<&str> =
            self.entries(top.get("units")).into_iter().map(|(name, _)| name).collect();
        let Some(units) = top.get("units") else { return Named::default() };
        if units.node.rows().is_some() {
            names.extend(named);
            let sections = top.node.table().into_iter().flatten();
            let rules = sections
                .filter(|(key, _)| !["units", "cases", "title", "tables"].contains(&&***key));
            rules.for_each(|(_, section)| gather_words(section, &mut names));
        }
        let (mut specs, mut next) = (Named::default(), 0);
        while let Some(&name) = names.get_index(next) {
            next += 1;
            let Some(at) = units.get(name) else { continue };
            names.extend(at.node.get("extends").and_then(Node::text));
            specs.insert(name.to_owned(), self.unit(name, &at));
        }
        specs
    }

    fn unit(&mut self, name: &str, at: &At<'_>) -> UnitSpec {
        let ((), row) =
            self.holding(at.node, |it| it.check_name(name, Identifier, || at.key_site()));
        self.only(at, &[keys::UNIT]);
        let keys = at.node.table().into_iter().flatten();
        let key_cells = keys.filter_map(|(key, node)| Some((key.clone(), node.messages()?.into())));
        let (mut stats, mut stat_cells) = (Vec::new(), Named::default());
        for (name, at) in self.entries(at.get("stats")) {
            let (value, held) = self.holding(at.node, |reader| {
                reader.check_name(name, Identifier, || at.key_site());
                match at.node.fault() {
                    Some(_) => plain_number(1.0, at.site()),
                    None => reader.expression(&at),
                }
            });
            stat_cells.extend(held.map(|held| (name.to_owned(), held)));
            let name = Name { value: (), text: name.to_owned(), site: at.key_site() };
            stats.push(NamedValue { name, value });
        }
        let effects = at.get("effects").map(|at| self.counted(Some(at), Identifier));
        let stacks = effects.iter().flatten();
        UnitSpec {
            effect_stacks: stacks
                .filter_map(|(name, it)| Some((name.text.clone(), it.clone()?)))
                .collect(),
            site: at.key_site(),
            name: self.name(at.get("name")).map(|name| name.text),
            extends: self.name(at.get("extends")),
            stats,
            actions: self.names(at.get("actions")),
            policy: self.name(at.get("policy")),
            effects: effects.map(|effects| effects.into_iter().map(|(name, _)| name).collect()),
            tags: at.get("tags").map(|at| self.identifiers(Some(at))),
            deck: at.get("deck").map(|at| self.deck(&at)),
            actions_per_turn: at.get("actions_per_turn").map(|at| match at.node.text() {
                Some("any") => PerTurn::Any,
                Some("all" | "unlimited" | "infinite") => {
                    self.mismatch(&at, r#"a number, a formula or "any""#);
                    PerTurn::Any
                }
                _ => PerTurn::Count(self.expression(&at)),
            }),
            blunder: self.optional(at.get("blunder")),
            row,
            key_cells: key_cells.collect(),
            stat_cells,
        }
    }

    fn deck(&mut self, at: &At<'_>) -> DeckSpec {
        self.only(at, &[keys::DECK]);
        for key in ["cards", "draw"].into_iter().filter(|key| at.get(key).is_none()) {
            let error = at.key_site().error(format!("a deck needs `{key}`"));
            self.refuse(
                error.help(r#"write `deck = { cards = ["strike * 5", "bash"], draw = 5 }`"#),
            );
        }
        let is_table = |cards: &At<'_>| cards.node.table().is_some();
        if let Some(cards) = at.get("cards").filter(is_table) {
            self.mismatch(&cards, r#"a list such as `["strike * 5", "bash"]`"#);
        }
        DeckSpec {
            site: at.key_site(),
            cards: self.multiples(at.get("cards").filter(|cards| !is_table(cards))),
            draw: self.optional(at.get("draw")).unwrap_or_else(|| plain_number(1.0, at.site())),
            keep: self.flag(at.get("keep")),
            max_hand: self.optional(at.get("max_hand")),
        }
    }

    /// Reads something of a node. If that is a roster's, its messages are held back and returned.
    fn holding<T>(
        &mut self,
        node: &Node,
        read: impl FnOnce(&mut Self) -> T,
    ) -> (T, Option<Vec<Diagnostic>>) {
        let before = self.errors.len();
        let value = read(self);
        let held = node.messages().map(|own| {
            let found = self.errors.drain(before..).filter(|_| node.fault().is_none());
            own.iter().cloned().chain(found).collect()
        });
        (value, held)
    }
}

fn gather_words<'a>(node: &'a Node, found: &mut IndexSet<&'a str>) {
    match &node.value {
        NodeValue::Text(text) => found.extend(words(text)),
        NodeValue::List(items) => items.iter().for_each(|item| gather_words(item, found)),
        NodeValue::Table(table) => {
            let summoned = table.get("summon").map_or(&[][..], Node::items);
            found.extend(summoned.iter().flat_map(Node::keys));
            table.values().for_each(|node| gather_words(node, found));
        }
        NodeValue::Number(_) | NodeValue::Flag(_) => {}
    }
}
