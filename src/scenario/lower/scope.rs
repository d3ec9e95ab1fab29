//! What a formula can see where it is written.

use std::rc::Rc;

use fixedbitset::FixedBitSet;

use crate::formula::{Expr, Role, Who};
use crate::ids::KindId;

/// A set of kinds.
pub(super) type Kinds = FixedBitSet;

/// A unit that a formula can name, and every kind that it could be. With none, any known stat will do.
#[derive(Clone)]
pub(super) struct NamedUnit {
    pub(super) who: Who,
    pub(super) kinds: Rc<Kinds>,
}

impl NamedUnit {
    pub(super) fn new(role: Role, kinds: Kinds) -> Self {
        Self { who: Who::Role(role), kinds: kinds.into() }
    }

    pub(super) fn as_role(&self, role: Role) -> Self {
        Self { who: Who::Role(role), kinds: self.kinds.clone() }
    }

    pub(super) fn each_kind(&self) -> impl Iterator<Item = KindId> {
        self.kinds.ones().map(KindId::new)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScopeKind {
    Params,
    Stat(KindId),
    /// An effect's `add` and `multiply`.
    Modifier,
    Battle,
}

#[derive(Clone)]
pub(super) struct Scope {
    pub(super) scope_kind: ScopeKind,
    pub(super) dice: bool,
    pub(super) me: Option<NamedUnit>,
    pub(super) target: Option<NamedUnit>,
    pub(super) source: Option<NamedUnit>,
    pub(super) it: Option<NamedUnit>,
    /// An event's second unit.
    pub(super) other: Option<NamedUnit>,
    /// True in a trigger that can have an action or a blow behind it.
    pub(super) has_action: bool,
    /// True in a step with `to = "self"`.
    pub(super) target_is_self: bool,
    /// Later ones hide earlier ones.
    pub(super) variables: Vec<(String, Expr)>,
    /// The arguments of named formulas. They hide every other meaning of their names.
    pub(super) arguments: Vec<(String, Expr)>,
    /// The most times that this is worked out for one reading of the whole formula, as groups go through their units.
    pub(super) rereadings: u64,
}

impl Scope {
    pub(super) fn new(scope_kind: ScopeKind) -> Self {
        let (variables, arguments) = (Vec::new(), Vec::new());
        let dice = matches!(scope_kind, ScopeKind::Stat(_) | ScopeKind::Battle);
        Self {
            scope_kind,
            dice,
            me: None,
            target: None,
            source: None,
            it: None,
            other: None,
            has_action: false,
            target_is_self: false,
            variables,
            arguments,
            rereadings: 1,
        }
    }

    pub(super) fn of(me: &NamedUnit) -> Self {
        Self { me: Some(me.clone()), ..Self::new(ScopeKind::Battle) }
    }

    pub(super) fn without_dice(&self) -> Self {
        Self { dice: false, ..self.clone() }
    }

    pub(super) fn aimed_at(&self, kinds: Kinds) -> Self {
        Self { target: Some(NamedUnit::new(Role::Target, kinds)), ..self.clone() }
    }

    /// The kind that `self` is, if it can be only one.
    pub(super) fn only_kind(&self) -> Option<KindId> {
        if let ScopeKind::Stat(kind) = self.scope_kind {
            return Some(kind);
        }
        let mut kinds = self.me.as_ref()?.each_kind();
        kinds.next().filter(|_| kinds.next().is_none())
    }

    pub(super) fn variable(&self, name: &str) -> Option<&Expr> {
        self.variables.iter().rfind(|(known, _)| known == name).map(|(_, value)| value)
    }

    pub(super) fn define(&mut self, name: &str, value: Expr) {
        self.variables.push((name.to_owned(), value));
    }

    /// The party that `self`, `target`, `source`, `other` or `it` names, or else why there is none here.
    pub(super) fn party(&self, word: &str) -> Option<Result<&NamedUnit, &'static str>> {
        let (party, remedy) = match word {
            "self" => (&self.me, "name the unit, as in `hero.hp`"),
            "target" => {
                (&self.target, "only steps, damage types and a rule's condition have a target")
            }
            "source" => {
                (&self.source, "only an effect's `let`, `turns` and triggers have a source")
            }
            "it" => (
                &self.it,
                "`it` is the candidate in `where`, `by`, `total`, `lowest` and `highest`",
            ),
            "other" => {
                (&self.other, "only the triggers of an event with a second unit have `other`")
            }
            _ => return None,
        };
        Some(party.as_ref().ok_or(remedy))
    }

    /// Why the state of the battle cannot be read here, if it cannot.
    pub(super) fn confinement(&self) -> Option<&'static str> {
        match self.scope_kind {
            ScopeKind::Params => Some("this is worked out once, from params"),
            ScopeKind::Stat(_) => {
                Some("a stat is a starting value, made of params and the unit's other stats")
            }
            ScopeKind::Modifier => Some(
                "`add` and `multiply` read params, the holder's base stats and the effect's `let`: put it there",
            ),
            ScopeKind::Battle => None,
        }
    }
}
