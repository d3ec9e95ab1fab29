//! Selectors, and the functions over them.

use super::Lowerer;
use super::resolve::Subformula;
use super::scope::{Kinds, NamedUnit, Scope};
use crate::formula::syntax::{Draw, Form, GroupWord, SelectorSyntax, Syntax};
use crate::formula::{Aggregate, Expr, Fold, Group, Life, Role, Selector, Take, Who};
use crate::ids::{TeamId, TemplateId};
use crate::model::Site;
use crate::scenario::spec::Written;

/// Each group inside another multiplies the work, and takes no step that the battle would count.
const MOST_REREADINGS: u64 = 100_000_000;

/// A selector, and what it could find.
pub(super) struct Lowered {
    pub(super) selector: Selector,
    pub(super) finds: Kinds,
}

impl Lowerer<'_> {
    /// `among` narrows the kinds that the selector's own formulas must fit.
    pub(super) fn selector<T>(
        &mut self,
        written: &Written<T>,
        syntax: &SelectorSyntax,
        among: Option<&Kinds>,
        scope: &Scope,
    ) -> Lowered {
        let group = Syntax { form: Form::Number(0.0), span: syntax.group_span.clone() };
        self.selector_in(syntax, Subformula::of(written, &group), among, scope)
    }

    fn selector_in(
        &mut self,
        syntax: &SelectorSyntax,
        part: Subformula<'_>,
        among: Option<&Kinds>,
        scope: &Scope,
    ) -> Lowered {
        let site = part.site_of(syntax.group_span.clone());
        let word = match syntax.group {
            GroupWord::Myself => "self",
            GroupWord::Target => "target",
            GroupWord::Source => "source",
            _ => return self.group_selector(syntax, part, &site, among, scope),
        };
        let party = self.party(word, &site, scope).unwrap_or_else(|| self.field.party(None));
        Lowered { selector: Selector::just(party.who), finds: (*party.kinds).clone() }
    }

    fn group_selector(
        &mut self,
        syntax: &SelectorSyntax,
        part: Subformula<'_>,
        site: &Site,
        among: Option<&Kinds>,
        scope: &Scope,
    ) -> Lowered {
        let me = scope.me.as_ref();
        if me.is_none()
            && (syntax.other || matches!(syntax.group, GroupWord::Enemies | GroupWord::Allies))
        {
            self.say(
                site.error("there is no `self` here to have enemies or allies")
                    .help("name a team or a unit instead"),
            );
        }
        let group = self.group(&syntax.group, site);
        let mut finds = self.field.could_find(self.spec, syntax, me.map(|me| &*me.kinds));
        among.inspect(|among| finds.intersect_with(among));
        let inside =
            Scope { it: Some(NamedUnit::new(Role::It, finds.clone())), ..scope.without_dice() };
        // Before a plural, `benched` is a count only if the file has given it a value.
        let is_benched = |count: &&Syntax| matches!(&count.form, Form::Name(word) if word == "benched" && !self.is_defined(word, scope));
        let (count, life) = match syntax.count.as_ref().filter(is_benched) {
            Some(_) if syntax.life == Life::Living => (None, Life::Benched),
            _ => (syntax.count.as_ref(), syntax.life),
        };
        let take = match count
            .map(|count| self.selector_count(part.inner(count), &scope.without_dice()))
        {
            None => Take::All,
            Some(Expr::Constant(1.0)) => Take::One,
            Some(count) => Take::Count(self.compile(&count, part.whole)),
        };
        if matches!(take, Take::All)
            && among.is_none()
            && (syntax.draw.is_some() || syntax.by.is_some() || syntax.weight.is_some())
        {
            let warning = site.warning(
                "this takes all of the group, so `random`, `first` and `by` change nothing",
            );
            self.say(warning.help("to take one, put `1` at the start of the selector"));
        }
        let filter =
            syntax.filter.as_ref().map(|filter| self.condition(part.inner(filter), &inside));
        let by = syntax
            .by
            .as_ref()
            .map(|(extreme, by)| (*extreme, self.resolve(part.inner(by), &inside)));
        let weight = syntax.weight.as_ref().map(|weight| {
            let value = self.resolve(part.inner(weight), &inside);
            self.rolled(value, part.inner(weight), scope)
        });
        let selector = Selector {
            group,
            of: me.map_or(Who::ACTOR, |me| me.who),
            life,
            other: syntax.other,
            filter: filter.map(|filter| self.compile(&filter, part.whole)),
            within: None,
            take,
            by: by.map(|(extreme, by)| (extreme, self.compile(&by, part.whole))),
            weight: weight.map(|weight| self.compile(&weight, part.whole)),
            first: syntax.draw == Some(Draw::First) || !scope.dice,
        };
        Lowered { selector, finds }
    }

    fn group(&mut self, word: &GroupWord, site: &Site) -> Group {
        let GroupWord::Named(name) = word else {
            return match word {
                GroupWord::Enemies => Group::Enemies,
                GroupWord::Allies => Group::Allies,
                _ => Group::Everyone,
            };
        };
        self.team_or_unit(name, site).unwrap_or(Group::Everyone)
    }

    /// A team may share its name with a unit only if the two are the same units.
    pub(super) fn team_or_unit(&mut self, name: &str, site: &Site) -> Option<Group> {
        let spec = self.spec;
        match (
            spec.teams.get_index_of(name).map(TeamId::new),
            spec.units.get_index_of(name).map(TemplateId::new),
        ) {
            (Some(team), Some(template))
                if self
                    .field
                    .kinds
                    .iter()
                    .any(|kind| (kind.team == team) != (kind.template == template)) =>
            {
                self.say(
                    site.error(format!("`{name}` could be a team or a unit"))
                        .help("rename one of them"),
                );
            }
            (Some(team), _) => {
                self.mention_team(site);
                return Some(Group::Team(team));
            }
            (None, Some(template)) => return Some(Group::CopiesOf(template)),
            (None, None) => {
                let known = spec.teams.keys().chain(spec.units.keys()).map(String::as_str);
                let error = site.error(format!("there is no team or unit `{name}`"));
                self.say_unknown(
                    error,
                    name,
                    known.chain(["self", "enemy", "enemies", "ally", "allies"]),
                );
            }
        }
        None
    }

    pub(super) fn aggregate(
        &mut self,
        fold: Fold,
        selector: &SelectorSyntax,
        value: Option<&Syntax>,
        part: Subformula<'_>,
        scope: &Scope,
    ) -> Expr {
        if let Some(stand_in) = self.confined(&part.text[part.syntax.span.clone()], part, scope) {
            return stand_in;
        }
        let rereadings = scope.rereadings * self.field.units.len() as u64;
        if rereadings > MOST_REREADINGS {
            let error = part.site().error("these groups within groups could look at units past the limit of 100,000,000 times");
            return self.refuse(error.help("work out an inner group once, with `let`"));
        }
        let scope = &Scope { rereadings, ..scope.clone() };
        let Lowered { selector, finds } = self.selector_in(selector, part, None, scope);
        let value = value.map(|value| {
            let scope = &Scope { it: Some(NamedUnit::new(Role::It, finds)), ..scope.clone() };
            let value = self
                .guarded_if(selector.filter.is_some(), |it| it.resolve(part.inner(value), scope));
            self.compile(&value, part.whole)
        });
        Expr::Aggregate(Aggregate { fold, selector, value }.into())
    }
}
