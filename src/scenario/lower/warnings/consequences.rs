//! Every step that some steps could lead to, through `miss`, `use` and triggers.

use rustc_hash::FxHashMap;

use super::overview::{FightIndex, only_one};
use crate::formula::syntax::{GroupWord, SelectorSyntax};
use crate::ids::KindId;
use crate::model::Event;
use crate::scenario::lower::scope::Kinds;
use crate::scenario::spec::{ActionSpec, StepSpec};

/// Whether a unit is the user, which is the one whose steps began it all. Its kind cannot tell, as it may have copies.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    User,
    Other,
    Either,
}

/// The units that could play one part.
#[derive(Clone)]
pub(super) struct Units {
    pub(super) kinds: Kinds,
    pub(super) identity: Identity,
}

impl Units {
    pub(super) fn may_be(&self, user: KindId) -> bool {
        self.identity != Identity::Other && self.kinds.contains(user.index())
    }
}

/// Who `self`, `target` and `source` could be.
#[derive(Clone)]
pub(super) struct Roles {
    pub(super) me: Units,
    pub(super) target: Units,
    pub(super) source: Units,
    /// An action that a trigger uses fires neither `targeted` nor `attacked`.
    in_trigger: bool,
}

impl Roles {
    pub(super) fn aimed_at(&self, target: Units) -> Self {
        Self { target, ..self.clone() }
    }

    pub(super) fn of(me: Units) -> Self {
        Self { target: me.clone(), source: me.clone(), me, in_trigger: false }
    }
}

/// Something that could run.
#[derive(Clone, Copy)]
pub(super) enum Activity<'s> {
    Action(&'s ActionSpec),
    /// A trigger of the effect with this name.
    Trigger(&'s str, &'s [StepSpec]),
    Step(&'s StepSpec),
}

/// Goes through activities and all that they set off. A step's roles are those from before its `to`.
pub(super) struct Consequences<'a, 's> {
    overview: &'a FightIndex<'a, 's>,
    waiting: Vec<(Activity<'s>, Roles)>,
    /// Each action and trigger is followed once for each kind, so counters cannot loop.
    seen: FxHashMap<(*const (), Identity), Kinds>,
    /// A step whose `miss` steps are left out.
    known_hit: Option<&'s StepSpec>,
}

impl<'a, 's> Consequences<'a, 's> {
    pub(super) fn new(overview: &'a FightIndex<'a, 's>) -> Self {
        Self { overview, waiting: Vec::new(), seen: FxHashMap::default(), known_hit: None }
    }

    /// What a step could have led to by the time that the next one runs.
    pub(super) fn of_earlier_step(
        overview: &'a FightIndex<'a, 's>,
        step: &'s StepSpec,
        roles: &Roles,
    ) -> Self {
        // With no `to`, a miss would have skipped the later steps.
        let known_hit = step.to.is_none().then_some(step);
        Self {
            known_hit,
            waiting: vec![(Activity::Step(step), roles.clone())],
            ..Self::new(overview)
        }
    }

    fn add_steps(&mut self, steps: &'s [StepSpec], roles: &Roles) {
        self.waiting.extend(steps.iter().rev().map(|step| (Activity::Step(step), roles.clone())));
    }

    /// With no `target`, the action finds its own.
    pub(super) fn add_action(&mut self, action: &'s ActionSpec, by: &Roles, target: Option<Units>) {
        let roles = Roles { in_trigger: by.in_trigger, ..Roles::of(by.me.clone()) };
        let target =
            target.unwrap_or_else(|| self.overview.units_found(&action.target.value, &roles));
        if self.is_new(action, &by.me) {
            self.waiting.push((Activity::Action(action), roles.aimed_at(target)));
        }
    }

    pub(super) fn add_triggers(&mut self, events: &[Event], holders: &Units, other: &Units) {
        let FightIndex { effects, reach, .. } = self.overview;
        // A single kind knows its own effects and their sources. More are followed together.
        let held: Vec<_> = match only_one(&holders.kinds) {
            Some(holder) => {
                reach.holdings[holder].iter().map(|(id, by)| (&effects[id.index()], by)).collect()
            }
            None => effects.iter().map(|effect| (effect, &effect.sources)).collect(),
        };
        for (effect, sources) in held {
            for (_, steps) in effect.spec.triggers.iter().filter(|(on, _)| events.contains(on)) {
                let mut me = holders.clone();
                me.kinds.intersect_with(&effect.holders);
                if self.is_new(steps, &me) {
                    let sources = if effect.is_own { &me.kinds } else { sources };
                    let roles = trigger_roles(me.clone(), other.clone(), sources);
                    self.waiting.push((Activity::Trigger(effect.name, steps), roles));
                }
            }
        }
    }

    /// Whether an action or a trigger has yet to be followed for any of these units.
    fn is_new<T>(&mut self, activity: &'s T, me: &Units) -> bool {
        let seen = self.seen.entry((std::ptr::from_ref(activity).cast(), me.identity)).or_default();
        let is_new = !me.kinds.is_subset(seen);
        seen.union_with(&me.kinds);
        is_new
    }

    fn follow_action(&mut self, action: &'s ActionSpec, roles: &Roles) {
        if !roles.in_trigger {
            let mut enemies = roles.target.clone();
            enemies
                .kinds
                .intersect_with(&self.overview.group(&GroupWord::Enemies, &roles.me.kinds));
            self.add_triggers(&[Event::Targeted, Event::Attacked], &enemies, &roles.me);
        }
        self.add_triggers(&[Event::Used], &roles.me, &roles.me);
        let on_user = roles.aimed_at(roles.me.clone());
        self.add_steps(&action.after, &on_user);
        self.add_steps(&action.steps, roles);
        self.add_steps(&action.before, &on_user);
    }

    fn follow_step(&mut self, step: &'s StepSpec, roles: &Roles) {
        let roles = &self.overview.roles_in(step, roles);
        if !self.known_hit.is_some_and(|hit| std::ptr::eq(hit, step)) {
            self.add_steps(&step.miss, roles);
        }
        if step.damage.is_some() {
            let (victim, dealer) = (&roles.target, &roles.source);
            self.add_triggers(&[Event::Incoming, Event::Damaged, Event::Death], victim, dealer);
            if self
                .overview
                .spec
                .effects
                .values()
                .flat_map(|it| &it.triggers)
                .any(|it| it.0 == Event::AnyDeath)
            {
                let kinds = self.overview.group(&GroupWord::Everyone, &victim.kinds);
                self.add_triggers(
                    &[Event::AnyDeath],
                    &Units { kinds, identity: Identity::Either },
                    victim,
                );
            }
            if victim.identity != Identity::User || dealer.identity != Identity::User {
                self.add_triggers(&[Event::Damages, Event::Kill], dealer, victim);
            }
        }
        let actions = &self.overview.spec.actions;
        if let Some(action) = step.uses.as_ref().and_then(|name| actions.get(&name.text)) {
            self.add_action(action, roles, step.to.as_ref().map(|_| roles.target.clone()));
        }
    }
}

impl<'s> Iterator for Consequences<'_, 's> {
    type Item = (Activity<'s>, Roles);

    fn next(&mut self) -> Option<Self::Item> {
        let (activity, roles) = self.waiting.pop()?;
        match activity {
            Activity::Action(action) => self.follow_action(action, &roles),
            Activity::Trigger(_, steps) => self.add_steps(steps, &roles),
            Activity::Step(step) => self.follow_step(step, &roles),
        }
        Some((activity, roles))
    }
}

pub(super) fn trigger_roles(me: Units, target: Units, sources: &Kinds) -> Roles {
    let identity = if *sources == me.kinds { me.identity } else { Identity::Either };
    Roles { source: Units { kinds: sources.clone(), identity }, me, target, in_trigger: true }
}

impl FightIndex<'_, '_> {
    pub(super) fn as_user(&self, kind: KindId) -> Units {
        Units { kinds: self.field.just(kind), identity: Identity::User }
    }

    pub(super) fn units_found(&self, selector: &SelectorSyntax, roles: &Roles) -> Units {
        match selector.group {
            GroupWord::Myself => roles.me.clone(),
            GroupWord::Target => roles.target.clone(),
            GroupWord::Source => roles.source.clone(),
            _ => {
                let mut kinds = self.group(&selector.group, &roles.me.kinds);
                let me = only_one(&roles.me.kinds).filter(|_| selector.other);
                if let Some(me) = me.filter(|&me| self.field.kinds[me].copies == 1) {
                    kinds.remove(me);
                }
                let is_other = selector.other && roles.me.identity == Identity::User;
                Units { kinds, identity: if is_other { Identity::Other } else { Identity::Either } }
            }
        }
    }

    /// The roles once a step's `to` has had its say.
    pub(super) fn roles_in(&self, step: &StepSpec, outer: &Roles) -> Roles {
        match &step.to {
            Some(to) => outer.aimed_at(self.units_found(&to.value, outer)),
            None => outer.clone(),
        }
    }
}
