//! `[teams]`.

use super::reader::Spelling::Identifier;
use super::{At, Counted, Name, Named, SpecReader, TeamSpec};
use crate::diagnostic::{Diagnostic, Place};
use crate::scenario::keys;
use crate::scenario::tree::NodeValue;

impl SpecReader {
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
        let is_table = at.node.table().is_some();
        let members = if is_table { at.get("units") } else { Some(at.clone()) };
        if is_table {
            self.only(at, &[keys::TEAM]);
        }
        if members.is_none() {
            let error = at.key_site().error("this team does not say who is in it");
            self.refuse(error.help(r#"add `units = ["orc * 2"]`, or a list of lists for waves"#));
        }
        TeamSpec {
            site: at.key_site(),
            waves: members.map_or_else(Vec::new, |members| self.waves(members)),
            active: self.optional(at.get("active")),
            max_units: self.optional(at.get("max_units")),
            stats: self.formulas(at.get("stats"), Identifier),
        }
    }

    fn waves(&mut self, at: At<'_>) -> Vec<Vec<Counted>> {
        let items = at.items();
        let has_waves = items.iter().any(|item| matches!(item.node.value, NodeValue::List(_)));
        let waves = if has_waves { items } else { vec![at] };
        waves.into_iter().map(|wave| self.multiples(Some(wave))).collect()
    }

    /// A list of the like of `goblin` and `goblin * 3`.
    pub(super) fn multiples(&mut self, at: Option<At<'_>>) -> Vec<Counted> {
        let items = self.names(at).into_iter().flatten().map(|whole| {
            let star = whole.text.find('*');
            let end = star.unwrap_or(whole.text.len());
            let text = whole.text[..end].trim().to_owned();
            let count = star.map(|star| self.formula_in(&whole, star + 1..whole.text.len()));
            (Name { value: (), text, site: whole.part(0..end) }, count)
        });
        items.collect()
    }
}
