//! Who could do what to whom. It decides which rules are compiled for which kinds, and whose stats a
//! formula must find, so that a stat missing on a unit is an error only if it could be read there.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::field::Field;
use super::scope::Kinds;
use crate::formula::syntax::{GroupWord, SelectorSyntax};
use crate::ids::{ActionId, EffectId, KindId};
use crate::model::Event;
use crate::scenario::spec::{Spec, StepSpec};

/// Each list has an entry for each kind.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Reach {
    /// Its actions (`None` is `pass`), its own list first, with the kinds that each could be run on.
    pub(super) actions: Vec<IndexMap<Option<ActionId>, Kinds>>,
    /// The effects that it could hold, with their possible sources.
    pub(super) holdings: Vec<BTreeMap<EffectId, Kinds>>,
    /// Whom it could damage.
    victims: Vec<Kinds>,
}

/// The kinds that could play each part in some steps.
#[derive(Clone, Copy)]
struct Parts<'a> {
    me: KindId,
    target: &'a Kinds,
    source: &'a Kinds,
}

impl Reach {
    pub(super) fn new(spec: &Spec, field: &Field<'_>) -> Self {
        let mut reach = Self::default();
        for (kind, fielded) in field.kind_ids().zip(&field.kinds) {
            let listed = fielded
                .unit
                .actions
                .iter()
                .map(|name| spec.actions.get_index_of(&name.text).map(ActionId::new));
            let innate = fielded
                .unit
                .effects
                .iter()
                .filter_map(|name| spec.effects.get_index_of(&name.text));
            reach
                .actions
                .push(listed.chain([None]).map(|action| (action, field.nobody())).collect());
            reach
                .holdings
                .push(innate.map(|effect| (EffectId::new(effect), field.just(kind))).collect());
            reach.victims.push(field.nobody());
        }
        loop {
            let before = reach.clone();
            field.kind_ids().for_each(|kind| reach.spread(spec, field, kind));
            if reach == before {
                return reach;
            }
        }
    }

    fn spread(&mut self, spec: &Spec, field: &Field<'_>, me: KindId) {
        let myself = field.just(me);
        let on_myself = Parts { me, target: &myself, source: &myself };
        let mut next = 0;
        while let Some((&action, targets)) = self.actions[me.index()].get_index_mut(next) {
            next += 1;
            let Some(action) = action.map(|action| &spec.actions[action.index()]) else { continue };
            targets.union_with(&found_by(spec, field, &action.target.value, on_myself));
            let targets = targets.clone();
            self.follow(spec, field, &action.before, on_myself);
            self.follow(spec, field, &action.steps, Parts { target: &targets, ..on_myself });
            self.follow(spec, field, &action.after, on_myself);
        }
        for (effect, sources) in self.holdings[me.index()].clone() {
            for (event, steps) in &spec.effects[effect.index()].triggers {
                let target = self.other_party(field, me, *event);
                self.follow(spec, field, steps, Parts { me, target: &target, source: &sources });
            }
        }
    }

    fn follow(&mut self, spec: &Spec, field: &Field<'_>, steps: &[StepSpec], parts: Parts<'_>) {
        for step in steps {
            let aimed = step.to.as_ref().map(|to| found_by(spec, field, &to.value, parts));
            let target = aimed.as_ref().unwrap_or(parts.target);
            if step.damage.is_some() {
                parts.source.ones().for_each(|dealer| self.victims[dealer].union_with(target));
            }
            for effect in
                step.apply.iter().filter_map(|(name, _)| spec.effects.get_index_of(&name.text))
            {
                for holder in target.ones() {
                    let sources = self.holdings[holder]
                        .entry(EffectId::new(effect))
                        .or_insert_with(|| field.nobody());
                    sources.insert(parts.me.index());
                }
            }
            if let Some(action) =
                step.uses.as_ref().and_then(|name| spec.actions.get_index_of(&name.text))
            {
                let actions = &mut self.actions[parts.me.index()];
                let targets =
                    actions.entry(Some(ActionId::new(action))).or_insert_with(|| field.nobody());
                aimed.iter().for_each(|aimed| targets.union_with(aimed));
            }
            self.follow(spec, field, &step.miss, Parts { target, ..parts });
        }
    }

    /// Who `target` could be when an event happens to a holder.
    pub(super) fn other_party(&self, field: &Field<'_>, holder: KindId, event: Event) -> Kinds {
        let those = |test: &dyn Fn(usize) -> bool| -> Kinds {
            let mut kinds = field.nobody();
            kinds.extend((0..field.kinds.len()).filter(|&kind| test(kind)));
            kinds
        };
        match event {
            Event::Targeted | Event::Attacked => those(&|kind| {
                field.kinds[kind].team != field.kinds[holder.index()].team
                    && self.actions[kind].values().any(|targets| targets.contains(holder.index()))
            }),
            Event::Incoming | Event::Damaged | Event::Death => {
                those(&|kind| self.victims[kind].contains(holder.index()))
            }
            Event::Damages | Event::Kill => {
                let mut victims = self.victims[holder.index()].clone();
                if field.kinds[holder.index()].copies == 1 {
                    victims.remove(holder.index());
                }
                victims
            }
            _ => field.just(holder),
        }
    }
}

fn found_by(spec: &Spec, field: &Field<'_>, selector: &SelectorSyntax, parts: Parts<'_>) -> Kinds {
    match selector.group {
        GroupWord::Myself => field.just(parts.me),
        GroupWord::Target => parts.target.clone(),
        GroupWord::Source => parts.source.clone(),
        _ => field.could_find(spec, selector, Some(&field.just(parts.me))),
    }
}
