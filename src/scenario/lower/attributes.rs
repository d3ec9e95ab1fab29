//! What a formula can read besides stats and effects: tags, and what the engine keeps.
//!
//! None of these names is reserved. Each is tried only once the file's own names have been.

use indexmap::IndexSet;

use super::Lowerer;
use super::names::ATTRIBUTES;
use super::resolve::Subformula;
use super::scope::{NamedUnit, Scope};
use super::stats::ColumnKey;
use crate::formula::{Attribute, Binary, Comparison, Expr, Global, Leaf, Role, Who};
use crate::ids::{EffectId, TagId};
use crate::model::Site;
use crate::scenario::spec::{Name, Spec};

/// A battle keeps each of these tags as one bit of a number.
const MOST_TAGS_READ: usize = 50;

pub(super) struct TagIndex<'s> {
    /// The tags of units and effects.
    pub(super) of_units: IndexSet<&'s str>,
    /// The tags of actions, and the damage types.
    pub(super) of_actions: IndexSet<&'s str>,
    pub(super) read: IndexSet<TagId>,
}

impl<'s> TagIndex<'s> {
    pub(super) fn new(spec: &'s Spec) -> Self {
        let text = |tag: &'s Name| -> &'s str { &tag.text };
        let units = spec.units.values().flat_map(|unit| unit.tags.iter().flatten());
        let effects = spec.effects.values().flat_map(|effect| &effect.tags);
        let rows = spec.rows.iter().flat_map(|rows| rows.tags());
        let actions = spec.actions.values().flat_map(|action| &action.tags).map(text);
        Self {
            of_units: units.chain(effects).map(text).chain(rows).collect(),
            of_actions: actions.chain(spec.damage_types.keys().map(String::as_str)).collect(),
            read: IndexSet::new(),
        }
    }

    pub(super) fn of_action(&self, tag: &Name) -> Option<TagId> {
        self.of_actions.get_index_of(tag.text.as_str()).map(TagId::new)
    }
}

impl<'s> Lowerer<'s> {
    pub(super) fn is_attribute(&self, name: &str) -> bool {
        self.tags.of_units.contains(name) || ATTRIBUTES.contains(&name)
    }

    /// `party.name`, for a name that [`Self::is_attribute`].
    pub(super) fn attribute(
        &mut self,
        party: &NamedUnit,
        name: &str,
        part: Subformula<'_>,
        scope: &Scope,
    ) -> Expr {
        let read = |attribute: Attribute| Expr::Leaf(Leaf::Attribute(party.who, attribute));
        if let Some(&tag) = self.tags.of_units.get(name) {
            return self.tag_count(party, tag);
        }
        match name {
            "place" => {
                self.has_places |= !self.words.is_lenient;
                read(Attribute::Place)
            }
            "gauge" => {
                self.require_gauge(name, &part.site());
                read(Attribute::Gauge)
            }
            "acting" => read(Attribute::Acting),
            "hand" => self.hand(party, None, part),
            _ => self.side(party, name, part, scope),
        }
    }

    /// 1 for the unit's own tag, and 1 for each different effect on it that has the tag.
    fn tag_count(&mut self, party: &NamedUnit, tag: &'s str) -> Expr {
        let has_tag: Vec<bool> = party
            .each_kind()
            .map(|kind| self.field.kinds[kind.index()].unit.has_tag(tag))
            .collect();
        let own = match has_tag.contains(&true) && has_tag.contains(&false) {
            true => Expr::Leaf(Leaf::Stat(party.who, self.column(ColumnKey::Tag(tag)))),
            false => Expr::Constant(has_tag.contains(&true).into()),
        };
        let effects = self.spec.effects.values().enumerate();
        let tagged = effects.filter(|(_, effect)| effect.tags.iter().any(|it| it.text == tag));
        tagged.fold(own, |count, (effect, _)| {
            let stacks = Expr::Leaf(Leaf::Stacks(party.who, EffectId::new(effect)));
            count.binary(
                Binary::Add,
                stacks.binary(Binary::Compare(Comparison::Greater), Expr::Constant(0.0)),
            )
        })
    }

    /// `X.ally` or `X.enemy`.
    fn side(&mut self, party: &NamedUnit, name: &str, part: Subformula<'_>, scope: &Scope) -> Expr {
        let Some(me) = self.party("self", &part.site(), scope) else { return Expr::Constant(1.0) };
        if scope.target_is_self && party.who == Who::Role(Role::Target) {
            let warning = part.site().warning(format!(
                r#"under `to = "self"` the target is the unit itself, so `target.{name}` is always {}"#,
                u8::from(name == "ally")
            ));
            self.say(warning.help(format!("for the event's second unit, write `other.{name}`")));
        }
        let is_ally = Expr::Leaf(Leaf::Attribute(party.who, Attribute::AllyOf(me.who)));
        if name == "ally" { is_ally } else { Expr::unary(crate::formula::Unary::Not, is_ally) }
    }

    pub(super) fn time(&mut self, part: Subformula<'_>, scope: &Scope) -> Expr {
        self.require_gauge("time", &part.site());
        self.confined("time", part, scope).unwrap_or(Expr::Leaf(Leaf::Global(Global::Time)))
    }

    pub(super) fn require_gauge(&mut self, what: &str, site: &Site) {
        if self.spec.rules.gauge.is_none() {
            let error =
                site.error(format!("`{what}` needs a speed gauge, and this fight has none"));
            self.say(error.help(r#"add `gauge = { speed = "spd" }` under `[rules]`"#));
        }
    }

    /// `action.name`. An underscore also matches the hyphen of a damage type.
    pub(super) fn action_tag(&mut self, name: &str, part: Subformula<'_>, scope: &Scope) -> Expr {
        if !scope.has_action {
            let error = part.site().error("there is no `action` here");
            return self.refuse(error.help(
                "only the triggers of an event that an action or a blow sets off, such as `damaged` or `used`, have one",
            ));
        }
        let known = &self.tags.of_actions;
        let similar = || known.iter().position(|tag| tag.replace('-', "_") == name);
        let Some(tag) = known.get_index_of(name).or_else(similar).map(TagId::new) else {
            let error = part
                .site()
                .error(format!("no action has the tag `{name}`, and it is not a damage type"));
            self.say_unknown(error, name, self.tags.of_actions.clone());
            return Expr::Constant(1.0);
        };
        if !self.words.is_lenient
            && self.tags.read.insert(tag)
            && self.tags.read.len() > MOST_TAGS_READ
        {
            let error =
                part.site().error("triggers read more tags of `action` than the limit of 50");
            return self.refuse(error.help("let several actions share a tag"));
        }
        Expr::Leaf(Leaf::ActionTag(tag))
    }
}
