//! `[teams]` and `[units.*]`.

use super::reader::Spelling::Identifier;
use super::{At, Member, Name, Named, Reader, TeamSpec, UnitSpec};
use crate::diagnostic::{Diagnostic, Place};
use crate::scenario::tree::Value;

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

    pub(super) fn unit(&mut self, at: &At<'_>) -> UnitSpec {
        self.only(at, &["name", "extends", "stats", "actions", "policy", "effects"]);
        UnitSpec {
            site: at.key_site(),
            name: self.name(at.get("name")).map(|name| name.text),
            extends: self.name(at.get("extends")),
            stats: self.formulas(at.get("stats"), Identifier),
            actions: self.names(at.get("actions")),
            policy: self.name(at.get("policy")),
            effects: self.names(at.get("effects")),
        }
    }
}
