//! Unknown names that are really another notation, such as `nd6` and `last enemies`.

use super::Lowerer;
use super::resolve::Subformula;
use super::scope::Scope;
use crate::formula::Expr;
use crate::formula::syntax::{Form, SELECTOR_WORDS};

impl Lowerer<'_> {
    /// Refuses dice whose count or sides are a name, as in `nd6`, `self.leveld6` and `dn`.
    pub(super) fn refuse_glued_dice(
        &mut self,
        owner: Option<&str>,
        name: &str,
        part: Subformula<'_>,
        scope: &Scope,
    ) -> Option<Expr> {
        if name.len() > 100 || !name.contains(['d', 'D']) || self.is_defined(name, scope) {
            return None;
        }
        let is_number = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
        let (count, sides) = name.match_indices(['d', 'D']).find_map(|(at, _)| {
            let (count, sides) = (name[..at].trim_end_matches('_'), &name[at + 1..]);
            let is_count = count.is_empty() || self.is_defined(count, scope);
            let is_dice = match is_number(sides) {
                true => is_count || count.len() == 1,
                false => is_count && self.is_defined(sides, scope),
            };
            is_dice.then_some((if count.is_empty() { "1" } else { count }, sides))
        })?;
        let owner = owner.map(|owner| format!("{owner}.")).unwrap_or_default();
        let error = part.site().error(format!("`{name}` is not known here, and is not dice"));
        Some(self.refuse(error.help(format!(
            "for dice with a count or sides that are worked out, write `dice({owner}{count}, {sides})`"
        ))))
    }

    /// A selector's count. Any word before the group is read as one, though most are meant as adjectives.
    pub(super) fn selector_count(&mut self, part: Subformula<'_>, scope: &Scope) -> Expr {
        match &part.syntax.form {
            Form::Name(word) if !self.is_defined(word, scope) => {
                let error = part.site().error(format!(
                    "`{word}` is not known here, as a count or as a selector's word"
                ));
                let params = self.spec.params.keys().map(String::as_str);
                let near = crate::diagnostic::nearest(word, params.chain(self.stats.known.clone()));
                let error = near
                    .into_iter()
                    .fold(error, |error, near| error.help(format!("did you mean `{near}`?")));
                self.refuse(error.help(SELECTOR_WORDS))
            }
            _ => self.resolve(part, scope),
        }
    }

    pub(super) fn is_defined(&self, name: &str, scope: &Scope) -> bool {
        let spec = self.spec;
        matches!(name, "round" | "wave")
            || scope.arguments.iter().chain(&scope.variables).any(|(known, _)| known == name)
            || spec.params.contains_key(name)
            || spec.formulas.contains_key(name)
            || spec.effects.contains_key(name)
            || self.stats.known.contains(name)
            || self.words.names.contains(name)
            || self.tags.of_units.contains(name)
    }
}
