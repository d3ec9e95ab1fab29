//! Who could do what to whom. It decides which rules are compiled for which kinds, and whose stats a
//! formula must find, so that a stat missing on a unit is an error only if it could be read there.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::field::Field;
use super::scope::Kinds;
use crate::formula::syntax::{GroupWord, SelectorSyntax};
use crate::ids::{ActionId, EffectId, KindId, TeamId, TemplateId};
use crate::model::Event;
use crate::scenario::spec::{Spec, StepSpec};

/// Each `Vec` has an entry for each kind.
#[derive(Default)]
pub(super) struct Reach {
    /// Its actions (`None` is `pass`), its own list first, with the kinds that each could be run on.
    pub(super) actions: Vec<IndexMap<Option<ActionId>, Kinds>>,
    /// The effects that it could hold, with their possible sources.
    pub(super) holdings: Vec<BTreeMap<EffectId, Kinds>>,
    /// The effects of which it could be the source.
    pub(super) inflicts: Vec<BTreeSet<EffectId>>,
    /// For each team and unit that it can summon, the kinds that do so.
    pub(super) summoners: IndexMap<(TeamId, TemplateId), Kinds>,
    /// The cards that steps can add to each kind's deck.
    pub(super) added_cards: BTreeSet<(KindId, ActionId)>,
    /// Whom it could damage, who could damage it, and who could run an action on it.
    victims: Vec<Kinds>,
    dealers: Vec<Kinds>,
    users: Vec<Kinds>,
}

/// Pairs of kinds, as each set of the second with all the first that go with it. Most kinds share their sets.
#[derive(Default)]
struct Pairs(FxHashMap<Kinds, Kinds>);

impl Pairs {
    fn add(&mut self, firsts: &Kinds, seconds: &Kinds) {
        match self.0.get_mut(seconds) {
            Some(known) => known.union_with(firsts),
            None => _ = self.0.insert(seconds.clone(), firsts.clone()),
        }
    }

    /// Gives each second kind with some of its firsts, going through whichever way takes fewer steps.
    fn each_second(&self, field: &Field<'_>, mut visit: impl FnMut(usize, &Kinds)) {
        let count = field.kinds.len();
        if self.0.keys().map(|seconds| seconds.count_ones(..)).sum::<usize>() <= 8 * count {
            return self
                .0
                .iter()
                .for_each(|(all, firsts)| all.ones().for_each(|it| visit(it, firsts)));
        }
        let mut rows = vec![field.nobody(); count];
        for (seconds, firsts) in &self.0 {
            firsts.ones().for_each(|first| rows[first].union_with(seconds));
        }
        transposed(&rows).iter().enumerate().for_each(|(second, firsts)| visit(second, firsts));
    }
}

/// What one pass over the kinds has found, which is shared out after it.
#[derive(Default)]
struct ReachPass {
    /// Victims and dealers.
    blows: Pairs,
    /// For each effect: its holders so far, and pairs of a source and a holder.
    applications: BTreeMap<EffectId, (Kinds, Pairs)>,
}

/// Swaps the rows and columns of a square of bits, a word by a word at a time.
fn transposed(rows: &[Kinds]) -> Vec<Kinds> {
    const BITS: usize = usize::BITS as usize;
    let mut columns = vec![Kinds::with_capacity(rows.len()); rows.len()];
    for (down, rows) in rows.chunks(BITS).enumerate() {
        for (across, columns) in columns.chunks_mut(BITS).enumerate() {
            let mut square = [0; BITS];
            square.iter_mut().zip(rows).for_each(|(word, row)| *word = row.as_slice()[across]);
            // Each step swaps the off-diagonal quarters of squares half as wide as the last.
            let (mut width, mut mask) = (BITS / 2, usize::MAX >> (BITS / 2));
            while width > 0 {
                for row in (0..BITS).filter(|row| row & width == 0) {
                    let changes = ((square[row] >> width) ^ square[row + width]) & mask;
                    square[row] ^= changes << width;
                    square[row + width] ^= changes;
                }
                width /= 2;
                mask ^= mask << width;
            }
            columns.iter_mut().zip(square).for_each(|(it, word)| it.as_mut_slice()[down] = word);
        }
    }
    columns
}

/// The kinds that could play each part in some steps.
#[derive(Clone, Copy)]
struct RoleKinds<'a> {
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
        }
        reach.inflicts = reach.holdings.iter().map(|it| it.keys().copied().collect()).collect();
        let nobody = || vec![field.nobody(); field.kinds.len()];
        (reach.victims, reach.dealers, reach.users) = (nobody(), nobody(), nobody());
        loop {
            let (before, mut found) = (reach.size(), ReachPass::default());
            field.kind_ids().for_each(|kind| reach.spread(spec, field, kind, &mut found));
            reach.share_out(field, &found);
            if reach.size() == before {
                return reach;
            }
        }
    }

    /// Sets only grow, so a pass that leaves this as it was has changed nothing.
    fn size(&self) -> usize {
        let targets = self.actions.iter().flat_map(IndexMap::values);
        let sources = self.holdings.iter().flat_map(BTreeMap::values);
        targets
            .chain(sources)
            .chain(&self.victims)
            .chain(self.summoners.values())
            .map(|kinds| 1 + kinds.count_ones(..))
            .sum()
    }

    fn share_out(&mut self, field: &Field<'_>, found: &ReachPass) {
        found.blows.each_second(field, |dealer, victims| self.victims[dealer].union_with(victims));
        self.dealers = transposed(&self.victims);
        for (effect, (_, pairs)) in &found.applications {
            pairs.each_second(field, |holder, sources| {
                self.holdings[holder].entry(*effect).and_modify(|known| known.union_with(sources));
            });
        }
        let targets = self.actions.iter().map(|actions| {
            let mut all = field.nobody();
            actions.values().for_each(|targets| all.union_with(targets));
            all
        });
        self.users = transposed(&targets.collect::<Vec<_>>());
    }

    fn spread(&mut self, spec: &Spec, field: &Field<'_>, me: KindId, found: &mut ReachPass) {
        let myself = field.just(me);
        let on_myself = RoleKinds { me, target: &myself, source: &myself };
        let mut next = 0;
        while let Some((&action, targets)) = self.actions[me.index()].get_index_mut(next) {
            next += 1;
            let Some(action) = action.map(|action| &spec.actions[action.index()]) else { continue };
            targets.union_with(&found_by(spec, field, &action.target.value, on_myself));
            let targets = targets.clone();
            self.follow(spec, field, &action.before, on_myself, found);
            self.follow(
                spec,
                field,
                &action.steps,
                RoleKinds { target: &targets, ..on_myself },
                found,
            );
            self.follow(spec, field, &action.after, on_myself, found);
        }
        for (effect, sources) in self.holdings[me.index()].clone() {
            for (event, steps) in &spec.effects[effect.index()].triggers {
                let target = self.other_party(spec, field, me, *event);
                self.follow(
                    spec,
                    field,
                    steps,
                    RoleKinds { me, target: &target, source: &sources },
                    found,
                );
            }
        }
    }

    fn follow(
        &mut self,
        spec: &Spec,
        field: &Field<'_>,
        steps: &[StepSpec],
        parts: RoleKinds<'_>,
        found: &mut ReachPass,
    ) {
        for step in steps {
            let aimed = step.to.as_ref().map(|to| found_by(spec, field, &to.value, parts));
            let target = aimed.as_ref().unwrap_or(parts.target);
            if step.damage.is_some() {
                found.blows.add(target, parts.source);
            }
            for effect in
                step.apply.iter().filter_map(|(name, _)| spec.effects.get_index_of(&name.text))
            {
                self.apply(field, EffectId::new(effect), parts.me, target, found);
            }
            if let Some(action) =
                step.uses.as_ref().and_then(|name| spec.actions.get_index_of(&name.text))
            {
                let actions = &mut self.actions[parts.me.index()];
                let targets =
                    actions.entry(Some(ActionId::new(action))).or_insert_with(|| field.nobody());
                aimed.iter().for_each(|aimed| targets.union_with(aimed));
            }
            self.note_additions(spec, field, step, parts.me, target);
            self.follow(spec, field, &step.miss, RoleKinds { target, ..parts }, found);
        }
    }

    fn note_additions(
        &mut self,
        spec: &Spec,
        field: &Field<'_>,
        step: &StepSpec,
        me: KindId,
        target: &Kinds,
    ) {
        for template in
            step.summon.iter().filter_map(|(unit, _)| spec.units.get_index_of(&unit.text))
        {
            let key = (field.kinds[me.index()].team, TemplateId::new(template));
            self.summoners.entry(key).or_insert_with(|| field.nobody()).insert(me.index());
        }
        for card in
            step.add_card.iter().filter_map(|(card, _)| spec.actions.get_index_of(&card.text))
        {
            let holders = target.ones().filter(|&kind| field.kinds[kind].unit.deck.is_some());
            self.added_cards.extend(holders.map(|kind| (KindId::new(kind), ActionId::new(card))));
        }
    }

    fn apply(
        &mut self,
        field: &Field<'_>,
        effect: EffectId,
        source: KindId,
        target: &Kinds,
        found: &mut ReachPass,
    ) {
        let (holders, pairs) = found.applications.entry(effect).or_default();
        if !target.is_subset(holders) {
            let mut newcomers = target.clone();
            newcomers.difference_with(holders);
            for holder in newcomers.ones() {
                self.holdings[holder].entry(effect).or_insert_with(|| field.just(source));
            }
            holders.union_with(target);
        }
        if !target.is_clear() {
            pairs.add(&field.just(source), target);
            self.inflicts[source.index()].insert(effect);
        }
    }

    /// Who `target` could be when an event happens to a holder.
    pub(super) fn other_party(
        &self,
        spec: &Spec,
        field: &Field<'_>,
        holder: KindId,
        event: Event,
    ) -> Kinds {
        let around = |group: GroupWord, other: bool| -> Kinds {
            let selector = SelectorSyntax { other, ..SelectorSyntax::all_of(group, 0..0) };
            field.could_find(spec, &selector, Some(&field.just(holder)))
        };
        let has_bench = |kind: usize| field.teams[field.kinds[kind].team.index()].active.is_some();
        let only = |kinds: Kinds, keeps: &dyn Fn(usize) -> bool| -> Kinds {
            let mut kept = field.nobody();
            kept.extend(kinds.ones().filter(|&kind| keeps(kind)));
            kept
        };
        let is_summoned = |kind: usize| field.is_summoned(KindId::new(kind));
        match event {
            Event::Targeted | Event::Attacked => {
                let mut users = self.users[holder.index()].clone();
                users.remove_range(field.kinds_of_team(field.kinds[holder.index()].team));
                users
            }
            Event::Incoming | Event::Damaged | Event::Death => self.dealers[holder.index()].clone(),
            Event::Damages | Event::Kill => {
                let mut victims = self.victims[holder.index()].clone();
                if field.kinds[holder.index()].copies == 1 {
                    victims.remove(holder.index());
                }
                victims
            }
            Event::AnyTurnEnd => around(GroupWord::Everyone, false),
            Event::AnyDeath => around(GroupWord::Everyone, true),
            Event::Enter if field.is_summoned(holder) => {
                let kind = &field.kinds[holder.index()];
                self.summoners
                    .get(&(kind.team, kind.template))
                    .cloned()
                    .unwrap_or_else(|| field.nobody())
            }
            Event::Enter => {
                only(around(GroupWord::Allies, true), &|it| has_bench(it) && !is_summoned(it))
            }
            Event::AnyEnter => {
                only(around(GroupWord::Everyone, true), &|it| has_bench(it) || is_summoned(it))
            }
            _ => field.just(holder),
        }
    }
}

fn found_by(
    spec: &Spec,
    field: &Field<'_>,
    selector: &SelectorSyntax,
    parts: RoleKinds<'_>,
) -> Kinds {
    match selector.group {
        GroupWord::Myself => field.just(parts.me),
        GroupWord::Target => parts.target.clone(),
        GroupWord::Source => parts.source.clone(),
        _ => field.could_find(spec, selector, Some(&field.just(parts.me))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn transposing_swaps_every_pair() {
        let has = |row: usize, column: usize| (row * row + 7 * column + row * column) % 5 < 2;
        let square = |has: &dyn Fn(usize, usize) -> bool| -> Vec<Kinds> {
            let mut rows = vec![Kinds::with_capacity(150); 150];
            for (number, row) in rows.iter_mut().enumerate() {
                row.extend((0..150).filter(|&column| has(number, column)));
            }
            rows
        };
        assert_eq!(transposed(&square(&has)), square(&|row, column| has(column, row)));
    }
}
