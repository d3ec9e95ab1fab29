//! The fight, indexed so that a question about one kind never has to visit all the others.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::formula::syntax::{GroupWord, SelectorSyntax};
use crate::ids::{KindId, TeamId};
use crate::scenario::lower::Lowerer;
use crate::scenario::lower::field::Field;
use crate::scenario::lower::policy_names::Behaviour;
use crate::scenario::lower::reach::Reach;
use crate::scenario::lower::scope::Kinds;
use crate::scenario::spec::{EffectSpec, Name, Spec};

/// Where a kind stands in the fight, and who decides for it.
pub(super) struct Seat<'s> {
    pub(super) kind: KindId,
    pub(super) team: TeamId,
    pub(super) wave: usize,
    /// The places of its first and last copies in listed order.
    pub(super) first: usize,
    pub(super) last: usize,
    pub(super) policy: Name,
    pub(super) behaviour: Behaviour<'s>,
}

/// An effect, with everyone who could hold it.
pub(super) struct HeldEffect<'s> {
    pub(super) name: &'s str,
    pub(super) spec: &'s EffectSpec,
    pub(super) holders: Kinds,
    pub(super) sources: Kinds,
    /// Each holder is its own source, as with a starting effect.
    pub(super) is_own: bool,
}

pub(super) struct FightIndex<'a, 's> {
    pub(super) spec: &'s Spec,
    pub(super) field: &'a Field<'s>,
    pub(super) reach: &'a Reach,
    /// One for each kind, so they are sorted by team and then by wave.
    pub(super) seats: Vec<Seat<'s>>,
    /// One for each effect.
    pub(super) effects: Vec<HeldEffect<'s>>,
    groups: RefCell<FxHashMap<(GroupWord, Kinds), Kinds>>,
}

impl<'a, 's> FightIndex<'a, 's> {
    pub(super) fn new(lowerer: &'a Lowerer<'s>, policies: &[(&Name, Behaviour<'s>)]) -> Self {
        let (spec, field, reach) = (lowerer.spec, &lowerer.field, &lowerer.reach);
        let (seats, effects) = (seats(field, policies), held_effects(spec, field, reach));
        Self { spec, field, reach, seats, effects, groups: RefCell::default() }
    }

    pub(super) fn key_of(&self, kind: KindId) -> &'s str {
        self.field.kinds[kind.index()].unit.key
    }

    /// The kinds in a group, as any of the viewers sees it.
    pub(super) fn group(&self, group: &GroupWord, viewers: &Kinds) -> Kinds {
        // A whole wave sees the same groups, so its first kind stands for the rest.
        let viewers = only_one(viewers).map_or(viewers.clone(), |viewer| {
            let wave = |seat: &Seat<'s>| (seat.team, seat.wave);
            let first = self.seats.partition_point(|it| wave(it) < wave(&self.seats[viewer]));
            self.field.just(KindId::new(first))
        });
        let mut groups = self.groups.borrow_mut();
        let found =
            groups.entry((group.clone(), viewers)).or_insert_with_key(|(group, viewers)| {
                let everyone = SelectorSyntax::all_of(group.clone(), 0..0);
                self.field.could_find(self.spec, &everyone, Some(viewers))
            });
        found.clone()
    }
}

pub(super) fn only_one(kinds: &Kinds) -> Option<usize> {
    kinds.minimum().filter(|&first| Some(first) == kinds.maximum())
}

fn seats<'s>(field: &Field<'s>, policies: &[(&Name, Behaviour<'s>)]) -> Vec<Seat<'s>> {
    let mut seats: Vec<Seat<'s>> = Vec::new();
    for (place, unit) in field.units.iter().enumerate() {
        let (kind, team) = (unit.kind, unit.team);
        if let Some(seat) = seats.get_mut(kind.index()) {
            seat.last = place;
            continue;
        }
        let waves = &field.teams[team.index()].waves;
        let wave = waves.partition_point(|wave| wave.end as usize <= place);
        let (policy, behaviour) = policies[kind.index()];
        let policy = policy.clone();
        seats.push(Seat { kind, team, wave, first: place, last: place, policy, behaviour });
    }
    seats
}

fn held_effects<'s>(spec: &'s Spec, field: &Field<'s>, reach: &Reach) -> Vec<HeldEffect<'s>> {
    let unheld = spec.effects.iter().map(|(name, spec)| HeldEffect {
        name,
        spec,
        holders: field.nobody(),
        sources: field.nobody(),
        is_own: true,
    });
    let mut effects: Vec<HeldEffect<'s>> = unheld.collect();
    for (holder, holdings) in reach.holdings.iter().enumerate() {
        for (effect, sources) in holdings {
            let effect = &mut effects[effect.index()];
            effect.holders.insert(holder);
            effect.sources.union_with(sources);
            effect.is_own &= only_one(sources) == Some(holder);
        }
    }
    effects
}
