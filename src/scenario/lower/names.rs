//! What a name in a formula means.

use std::sync::Arc;

use super::Lowerer;
use super::resolve::Subformula;
use super::scope::{NamedUnit, Scope, ScopeKind};
use crate::formula::syntax::{DEEPEST, Syntax};
use crate::formula::{Expr, Global, Leaf, Who, number, rerolled_dice};
use crate::ids::{EffectId, KindId};
use crate::model::Site;
use crate::scenario::spec::Param;

/// What the engine keeps about every unit.
pub(super) const ATTRIBUTES: [&str; 6] = ["place", "gauge", "acting", "hand", "ally", "enemy"];

#[derive(Clone)]
pub(super) enum ParamValue {
    One(f64),
    Word(f64),
    List(Arc<[f64]>),
}

/// Something that is defined by a formula, and so could be defined by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Definition<'s> {
    Param(&'s str),
    Formula(&'s str),
    Stat(KindId, &'s str),
}

impl<'s> Definition<'s> {
    fn name(self) -> &'s str {
        let (Self::Param(name) | Self::Formula(name) | Self::Stat(_, name)) = self;
        name
    }
}

impl<'s> Lowerer<'s> {
    /// Works a definition out, unless it is already under way.
    pub(super) fn define<T>(
        &mut self,
        what: Definition<'s>,
        site: &Site,
        work: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        if let Some(start) = self.under_way.iter().position(|&outer| outer == what) {
            let cycle: Vec<&str> =
                self.under_way[start..].iter().chain([&what]).map(|each| each.name()).collect();
            let error = site.error(format!(
                "`{}` is defined by itself: {}",
                what.name(),
                cycle.join(" -> ")
            ));
            self.say(error.help("break the cycle: recursion is not allowed"));
            return None;
        }
        if self.under_way.len() == DEEPEST {
            self.too_deep(site);
            return None;
        }
        self.under_way.push(what);
        let result = work(self);
        self.under_way.pop();
        Some(result)
    }

    /// `site` is where the param is read, or its own.
    pub(super) fn param(&mut self, name: &str, site: &Site) -> Option<ParamValue> {
        let (name, param) = self.spec.params.get_key_value(name)?;
        if let Some(value) = self.params.get(name.as_str()) {
            return Some(value.clone());
        }
        let value = self.define(Definition::Param(name), site, |lowerer| match param {
            Param::One(expression) => {
                let (value, is_word) = lowerer
                    .any_expression(expression, false, &Scope::new(ScopeKind::Params))
                    .split_word();
                let value = lowerer.check_failure(value, &expression.site).constant();
                (if is_word { ParamValue::Word } else { ParamValue::One })(
                    value.map_or(1.0, number::tidy),
                )
            }
            Param::List(items) => {
                ParamValue::List(items.iter().map(|item| lowerer.constant(item)).collect())
            }
        });
        let value = value.unwrap_or(ParamValue::One(1.0));
        self.params.insert(name, value.clone());
        Some(value)
    }

    pub(super) fn bare_name(&mut self, name: &str, part: Subformula<'_>, scope: &Scope) -> Expr {
        if let Some((_, value)) = scope.arguments.iter().rfind(|(argument, _)| argument == name) {
            return value.clone();
        }
        if let Some(gauge) = [("round", Global::Round), ("wave", Global::Wave)]
            .iter()
            .find(|(word, _)| *word == name)
        {
            return self.confined(name, part, scope).unwrap_or(Expr::Leaf(Leaf::Global(gauge.1)));
        }
        let (spec, word) = (self.spec, self.words.named(name));
        if let Some(word) =
            word.clone().filter(|_| part.wants_word && scope.variable(name).is_none())
        {
            return word;
        }
        let meanings = [
            (scope.variable(name).is_some(), "a variable"),
            (spec.params.contains_key(name), "a param"),
            (spec.formulas.contains_key(name), "a named formula"),
            (self.is_own_stat(name, scope), "a stat"),
            (scope.me.is_some() && spec.effects.contains_key(name), "an effect"),
        ];
        let found: Vec<&str> =
            meanings.iter().filter(|(applies, _)| *applies).map(|(_, what)| *what).collect();
        if found.len() > 1 {
            let error = part.site().error(format!("`{name}` could be {}", found.join(" or ")));
            return self
                .refuse(error.help(format!(
                    "rename one of them, or write `self.{name}` for the unit's own"
                )));
        }
        if let Some(value) = scope.variable(name) {
            return value.clone();
        }
        match self.param(name, &part.site()) {
            Some(ParamValue::One(value)) => Expr::Constant(value),
            Some(ParamValue::Word(value)) => Expr::Constant(value).word_if(true),
            Some(ParamValue::List(_)) => self.refuse(
                part.site()
                    .error(format!("`{name}` is a list"))
                    .help(format!("pick an item, as in `{name}[1]`")),
            ),
            None if spec.formulas.contains_key(name) => self.call(name, &[], part, scope),
            None if !found.is_empty()
                || (scope.me.is_some() && self.stats.known.contains(name)) =>
            {
                self.field_of("self", name, part, scope)
            }
            None if scope.me.is_some() && self.tags.of_units.contains(name) => {
                self.field_of("self", name, part, scope)
            }
            None if let Some(word) = word => word,
            None if scope.me.is_some() && self.is_attribute(name) => {
                self.field_of("self", name, part, scope)
            }
            None if matches!(scope.scope_kind, ScopeKind::Stat(_))
                && self.stats.known.contains(name) =>
            {
                self.field_of("self", name, part, scope)
            }
            None if name == "time" => self.time(part, scope),
            None => match rerolled_dice(name) {
                Some(Ok(pool)) => self.rolled(Expr::Leaf(Leaf::Roll(pool)), part, scope),
                Some(Err(message)) => {
                    self.refuse(part.site().error(message).help("write it as in `d6r2`"))
                }
                None => self.unknown_name(name, part, scope),
            },
        }
    }

    /// In `luck = "luck"` the formula means the param, not the stat that it defines.
    fn is_own_stat(&self, name: &str, scope: &Scope) -> bool {
        match (scope.scope_kind, &scope.me) {
            (ScopeKind::Stat(kind), _) => {
                let mut stats =
                    self.under_way.iter().rev().filter(|each| matches!(each, Definition::Stat(..)));
                self.field.has_stat(kind, name)
                    && stats.next() != Some(&Definition::Stat(kind, name))
            }
            (_, Some(me)) => me.each_kind().any(|kind| self.field.has_stat(kind, name)),
            _ => false,
        }
    }

    fn unknown_name(&mut self, name: &str, part: Subformula<'_>, scope: &Scope) -> Expr {
        let spec = self.spec;
        let mut known: Vec<&str> =
            scope.arguments.iter().chain(&scope.variables).map(|(name, _)| name.as_str()).collect();
        known.extend(spec.params.keys().chain(spec.formulas.keys()).map(String::as_str));
        let words = self.words.names.clone();
        known.extend(words.iter().map(String::as_str));
        match (scope.scope_kind, &scope.me) {
            (ScopeKind::Stat(kind), _) => {
                known.extend(self.field.kinds[kind.index()].unit.stats.keys())
            }
            (_, Some(me)) => known.extend(self.fields_of(me)),
            _ => {}
        }
        let mut error = part.site().error(format!("`{name}` is not known here"));
        if self.stats.known.contains(name) {
            error =
                error.help(scope.confinement().unwrap_or("say whose stat it is, as in `hero.hp`"));
        }
        let is_tag = self.tags.of_actions.contains(name);
        if scope.has_action && (is_tag || ["type", "damage_type", "tag", "action"].contains(&name))
        {
            let first = spec.damage_types.keys().next().map_or("fire", String::as_str);
            let example = if is_tag { name } else { first }.replace('-', "_");
            error = error.help(format!(
                "to test a blow's damage type or an action's tag, write `action.{example}`"
            ));
        }
        if part.wants_word || (matches!(scope.scope_kind, ScopeKind::Stat(_)) && part.text == name)
        {
            error = error.help(format!(
                r#"if it is a word, list it at the top of the file: `words = ["{name}"]`"#
            ));
        }
        self.say_unknown(error, name, known);
        Expr::Constant(1.0).word_if(part.wants_word)
    }

    /// The stats and effects that could be read on a party.
    fn fields_of(&self, party: &NamedUnit) -> Vec<&'s str> {
        let stats: Vec<&str> = match party.each_kind().next() {
            Some(kind) => self.field.kinds[kind.index()].unit.stats.keys().copied().collect(),
            None => self.stats.known.iter().copied().collect(),
        };
        let effects = self.spec.effects.keys().map(String::as_str);
        stats.into_iter().chain(effects).chain(self.tags.of_units.iter().copied()).collect()
    }

    /// A stand-in, with an error, if the battle cannot be read here.
    pub(super) fn confined(
        &mut self,
        what: &str,
        part: Subformula<'_>,
        scope: &Scope,
    ) -> Option<Expr> {
        let reason = scope.confinement()?;
        Some(self.refuse(part.site().error(format!("`{what}` cannot be read here")).help(reason)))
    }

    /// `owner.name`, where the owner is a unit, a team, or the action behind an event.
    pub(super) fn owned_name(
        &mut self,
        owner: &str,
        name: &str,
        part: Subformula<'_>,
        scope: &Scope,
    ) -> Expr {
        match self.team_field(owner, name, part, scope) {
            Some(stat) => stat,
            None if owner == "action" && !self.spec.units.contains_key(owner) => {
                self.action_tag(name, part, scope)
            }
            None => self.field_of(owner, name, part, scope),
        }
    }

    /// `owner.hand.card`
    pub(super) fn held_cards(
        &mut self,
        owner: &str,
        card: &str,
        part: Subformula<'_>,
        scope: &Scope,
    ) -> Expr {
        self.confined(&format!("{owner}.hand"), part, scope).unwrap_or_else(|| {
            let party = self.party(owner, &part.site(), scope);
            party.map_or(Expr::Constant(1.0), |party| self.hand(&party, Some(card), part))
        })
    }

    /// `unit.name`
    pub(super) fn field_of(
        &mut self,
        owner: &str,
        name: &str,
        part: Subformula<'_>,
        scope: &Scope,
    ) -> Expr {
        if let (ScopeKind::Stat(kind), "self") = (scope.scope_kind, owner) {
            let start = self.starting_stat(kind, name, &part.site());
            return start.word_if(self.is_word_stat(
                &self.field.party(Some(kind)),
                name,
                part.whole,
            ));
        }
        let effect = self.spec.effects.get_index_of(name);
        let is_base_stat = scope.scope_kind == ScopeKind::Modifier
            && owner == "self"
            && effect.is_none()
            && (self.stats.known.contains(name) || !self.is_attribute(name));
        if !is_base_stat
            && let Some(stand_in) = self.confined(&format!("{owner}.{name}"), part, scope)
        {
            return stand_in;
        }
        let Some(party) = self.party(owner, &part.site(), scope) else {
            return Expr::Constant(1.0);
        };
        match effect {
            Some(_) if party.each_kind().any(|kind| self.field.has_stat(kind, name)) => self
                .refuse(
                    part.site()
                        .error(format!("`{name}` could be a stat or an effect"))
                        .help("rename one of them"),
                ),
            Some(effect) => Expr::Leaf(Leaf::Stacks(party.who, EffectId::new(effect))),
            None if !self.stats.known.contains(name) && self.is_attribute(name) => {
                self.attribute(&party, name, part, scope)
            }
            None if !self.stats.known.contains(name) => {
                let error = part.site().error(format!("there is no stat or effect `{name}`"));
                let known = self.fields_of(&party).into_iter().chain(ATTRIBUTES);
                self.say_unknown(error, name, known);
                Expr::Constant(1.0)
            }
            None => {
                self.require_stat(&party, name, &part.site());
                let base = self.base_stat(&party, name, part.whole);
                let base = if base.rolls() { self.rolled(base, part, scope) } else { base };
                let value =
                    if is_base_stat { base } else { self.under_effects(&party, name, base) };
                value.word_if(self.is_word_stat(&party, name, &part.site()))
            }
        }
    }

    /// `self`, `target`, `source`, `it`, or a unit that is fielded once.
    pub(super) fn party(&mut self, word: &str, site: &Site, scope: &Scope) -> Option<NamedUnit> {
        let error = match (scope.party(word), self.spec.units.get_index_of(word)) {
            (Some(Ok(party)), _) => return Some(party.clone()),
            (Some(Err(remedy)), _) => site.error(format!("there is no `{word}` here")).help(remedy),
            (None, Some(template)) => match self.field.copies[template][..] {
                [unit] => {
                    let kind = self.field.units[unit.index()].kind;
                    return Some(NamedUnit {
                        who: Who::Unit(unit),
                        kinds: self.field.just(kind).into(),
                    });
                }
                _ if scope.me.as_ref().is_some_and(|me| me.kinds.is_clear()) => {
                    return scope.me.clone();
                }
                ref copies if copies.iter().any(|&unit| self.field.is_slot(unit)) => site
                    .error(format!(
                        "`{word}` can be summoned, so its name does not point to one unit"
                    ))
                    .help(format!("write `total({word}, it.hp)`, `count({word})` or the like")),
                ref copies => site
                    .error(format!(
                        "`{word}` is fielded {} times, so its name does not point to one unit",
                        copies.len()
                    ))
                    .help(format!("write `total(any {word}, it.hp)` or the like")),
            },
            (None, None) => {
                let known = ["self", "target", "source", "it"]
                    .into_iter()
                    .chain(self.spec.units.keys().map(String::as_str));
                self.say_unknown(site.error(format!("there is no unit `{word}`")), word, known);
                return None;
            }
        };
        self.say(error);
        None
    }

    /// `list[index]`
    pub(super) fn item(
        &mut self,
        list: &str,
        index: &Syntax,
        part: Subformula<'_>,
        scope: &Scope,
    ) -> Expr {
        let index = self.resolve(part.inner(index), scope);
        match self.param(list, &part.site()) {
            Some(ParamValue::List(items)) => Expr::item(index, items),
            Some(ParamValue::One(only)) => Expr::item(index, [only].into()),
            None if self.spec.tables.contains_key(list) => {
                let error =
                    part.site().error(format!("`{list}` is a table, so a column is needed too"));
                self.refuse(
                    error.help(format!("write `{list}[row].column` or `{list}[row, column]`")),
                )
            }
            Some(ParamValue::Word(_)) | None => {
                let error =
                    part.site().error(format!("there is no list `{list}` under `[params]`"));
                self.say_unknown(error, list, self.spec.params.keys().map(String::as_str));
                Expr::Constant(1.0)
            }
        }
    }
}
