//! `[teams]` and `[units.*]`.

use indexmap::IndexSet;

use super::reader::Spelling::Identifier;
use super::reader::plain_number;
use super::{At, Entry, Member, Name, Named, Reader, TeamSpec, UnitSpec};
use crate::diagnostic::{Diagnostic, Place};
use crate::scenario::tree::{Node, Value, words};

impl Reader {
    pub(super) fn teams(&mut self, top: &At<'_>) -> Named<TeamSpec> {
        let teams =
            self.named(top.get("teams"), Identifier, |reader, name, at| reader.team(name, &at));
        if teams.len() < 2 {
            let start = Place { span: 0..0, ..top.node.place.clone() };
            let error = Diagnostic::error("a fight needs two or more teams under `[teams]`");
            let error = error.at(top.get("teams").map_or(&start, |teams| &teams.node.key_place));
            self.refuse(error.help(
                r#"give each a line, such as `heroes = ["hero"]` and `monsters = ["dragon"]`"#,
            ));
        }
        teams
    }

    fn team(&mut self, name: &str, at: &At<'_>) -> TeamSpec {
        if matches!(name, "win" | "draw" | "timeout") {
            let error =
                at.key_site().error(format!("`{name}` is an outcome, so it cannot be a team"));
            self.refuse(error.help("choose another name"));
        }
        if at.node.table().is_some() {
            self.mismatch(at, r#"a list, such as `["orc * 2"]`, or a list of lists for waves"#);
            return TeamSpec { site: at.key_site(), waves: vec![Vec::new()] };
        }
        let items = at.items();
        let has_waves = items.iter().any(|item| matches!(item.node.value, Value::List(_)));
        let waves = if has_waves { items } else { vec![at.clone()] };
        let waves = waves.into_iter().map(|wave| {
            self.names(Some(wave)).into_iter().flatten().map(|text| self.member(&text)).collect()
        });
        TeamSpec { site: at.key_site(), waves: waves.collect() }
    }

    /// `goblin` or `goblin * 3`
    fn member(&mut self, whole: &Name) -> Member {
        let star = whole.text.find('*');
        let end = star.unwrap_or(whole.text.len());
        let unit =
            Name { value: (), text: whole.text[..end].trim().to_owned(), site: whole.part(0..end) };
        Member { unit, count: star.map(|star| self.formula_in(whole, star + 1..whole.text.len())) }
    }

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
            let rules = sections.filter(|(key, _)| !["units", "cases", "title"].contains(&&***key));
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
        self.only(at, &["name", "extends", "stats", "actions", "policy", "effects"]);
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
            stats.push(Entry { name, value });
        }
        UnitSpec {
            site: at.key_site(),
            name: self.name(at.get("name")).map(|name| name.text),
            extends: self.name(at.get("extends")),
            stats,
            actions: self.names(at.get("actions")),
            policy: self.name(at.get("policy")),
            effects: self.names(at.get("effects")),
            row,
            key_cells: key_cells.collect(),
            stat_cells,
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
        Value::Text(text) => found.extend(words(text)),
        Value::List(items) => items.iter().for_each(|item| gather_words(item, found)),
        Value::Table(table) => table.values().for_each(|node| gather_words(node, found)),
        Value::Number(_) | Value::Flag(_) => {}
    }
}
