//! Where a battle stands, as those outside the rules see it.

use super::storage::{EffectStorage, Storage};
use super::usage::TurnOrder;
use crate::ids::{ColumnId, EffectId, MoveId, OutcomeId, TeamId, UnitId};
use crate::model::Model;
use crate::number;
use crate::program::Array;

/// What happens next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Setup,
    Rest,
    /// Waves enter, and `battle_start` runs.
    Enter,
    NewRound,
    /// The next unit picks its action for the round.
    Pick,
    Turn,
    /// The actor's policy picks an action.
    Choose,
    /// The battle waits for a choice from outside.
    Ask,
    /// The action under way goes on to its next target.
    Strike,
    TurnEnd,
    RoundEnd,
    Over,
}

impl Phase {
    /// In the order of their declaration.
    pub(super) const ALL: [Self; 12] = {
        use Phase::*;
        [Setup, Rest, Enter, NewRound, Pick, Turn, Choose, Ask, Strike, TurnEnd, RoundEnd, Over]
    };
}

/// An effect on a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Held {
    pub(crate) effect: EffectId,
    pub(crate) stacks: u32,
    /// 0 is for ever.
    pub(crate) turns: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct State<'a> {
    pub(super) model: &'a Model,
    pub(super) storage: &'a Storage,
    pub(super) memory: &'a [u64],
    pub(crate) phase: Phase,
}

impl EffectStorage {
    /// The stacks or copies at a holder's position, whether or not they are working.
    #[inline]
    pub(super) fn stacks_in(&self, memory: &[u64], holder: usize) -> usize {
        let is_over = self.is_held_while_timed && memory[self.timer.cells()][holder] == 0;
        if is_over { 0 } else { self.stacks.read(memory, holder) as usize }
    }
}

impl<'a> State<'a> {
    #[inline]
    pub(super) fn whole(self, array: Array, index: usize) -> usize {
        array.read(self.memory, index) as usize
    }

    #[inline]
    pub(super) fn flag(self, array: Array, index: usize) -> bool {
        array.read(self.memory, index) != 0.0
    }

    #[inline]
    pub(crate) fn round(self) -> u32 {
        self.whole(self.storage.schedule.round, 0) as u32
    }

    /// Whose turn or rest it is.
    pub(crate) fn actor(self) -> UnitId {
        UnitId::new(self.whole(self.storage.schedule.actor, 0))
    }

    pub(crate) fn is_resting(self) -> bool {
        self.flag(self.storage.schedule.resting, 0)
    }

    /// The order of turns. It is empty when initiative is due.
    pub(crate) fn order(self) -> Vec<UnitId> {
        let order = self.storage.schedule.order;
        (0..self.whole(order.count, 0))
            .map(|place| UnitId::new(self.whole(order.items, place)))
            .collect()
    }

    #[inline]
    pub(crate) fn outcome(self) -> Option<OutcomeId> {
        (self.phase == Phase::Over)
            .then(|| OutcomeId::new(self.whole(self.storage.schedule.outcome, 0)))
    }

    pub(crate) fn steps_run(self) -> u64 {
        self.whole(self.storage.schedule.steps_run, 0) as u64
    }

    pub(crate) fn teams(self) -> impl Iterator<Item = TeamId> + use<> {
        (0..self.model.teams.len()).map(TeamId::new)
    }

    /// Counted from 0.
    #[inline]
    pub(crate) fn wave(self, team: TeamId) -> usize {
        self.whole(self.storage.wave, team.index())
    }

    pub(super) fn wave_of(self, team: TeamId) -> std::ops::Range<u32> {
        self.model.teams[team.index()].waves[self.wave(team)].clone()
    }

    /// The units that keep the team's current wave in the battle, with its bench and its summons.
    #[inline]
    pub(crate) fn living_count(self, team: TeamId) -> usize {
        let (health, slots) = (self.health(), self.model.teams[team.index()].slots.clone());
        self.wave_of(team).chain(slots).filter(|&unit| health[unit as usize] > 0).count()
    }

    /// The team's current wave, fallen and benched units too, and then its summons.
    pub(crate) fn present(self, team: TeamId) -> impl Iterator<Item = UnitId> + use<'a> {
        let list = self.storage.summons.list;
        let summons = (0..self.whole(list.count, 0))
            .map(move |place| UnitId::new(self.whole(list.items, place)));
        let summons = summons
            .filter(move |&unit| self.model.unit(unit).team == team && self.is_present(unit));
        self.wave_of(team).map(UnitId).chain(summons)
    }

    pub(crate) fn is_present(self, unit: UnitId) -> bool {
        match self.model.kind_of(unit).is_summoned {
            true => self.can_act(unit),
            false => self.wave_of(self.model.unit(unit).team).contains(&unit.0),
        }
    }

    /// It lives, or has not quite fallen.
    fn can_act(self, unit: UnitId) -> bool {
        let Storage { dying, owed_turn, .. } = self.storage;
        self.is_alive(unit)
            || self.flag(*dying, unit.index())
            || self.flag(*owed_turn, unit.index())
    }

    /// It lives, and waits on the bench.
    pub(crate) fn is_benched(self, unit: UnitId) -> bool {
        self.is_alive(unit) && self.flag(self.storage.bench.benched, unit.index())
    }

    /// The turns of a strict round are under way.
    pub(crate) fn has_changes_waiting(self) -> bool {
        self.flag(self.storage.strict.is_waiting, 0)
    }

    /// How far the round has got in its order of turns, if it has one.
    pub(crate) fn place_in_order(self) -> Option<usize> {
        let has_order = matches!(self.storage.order, TurnOrder::EachWave | TurnOrder::EachRound);
        has_order.then(|| self.whole(self.storage.schedule.cursor, 0))
    }

    /// The actor is picking its action before the round's turns.
    pub(crate) fn is_picking(self) -> bool {
        self.flag(self.storage.picks.picking, 0)
    }

    /// From 1 at the front. It is 0 off the field, and in a fight where places do not matter.
    pub(crate) fn place(self, unit: UnitId) -> u32 {
        self.whole(self.storage.line.place, unit.index()) as u32
    }

    /// As a share of a full one.
    pub(crate) fn gauge(self, unit: UnitId) -> Option<f64> {
        Some(self.storage.gauges.level.read(self.memory, unit.index()) / self.model.gauge?.full)
    }

    pub(crate) fn time(self) -> Option<f64> {
        let remaining = self.storage.gauges.remaining.read(self.memory, 0);
        Some(number::sum(f64::from(self.round()) * self.model.gauge?.round, -remaining))
    }

    /// Each card that the unit holds, and how many copies of it.
    pub(crate) fn hand(self, unit: UnitId) -> Vec<(MoveId, u32)> {
        let cards = self.model.kind_of(unit).deck.iter().flat_map(|deck| &deck.cards);
        let held = cards.map(|card| (card.action, self.cell(unit, card.hand) as u32));
        held.filter(|&(_, copies)| copies > 0).collect()
    }

    pub(crate) fn team_stats(self, team: TeamId) -> impl Iterator<Item = (&'a str, f64)> {
        let team = &self.model.teams[team.index()];
        let team_cell = team.waves[0].clone().next().map(UnitId);
        team.stats
            .iter()
            .filter_map(move |(name, column)| Some((&**name, self.cell(team_cell?, *column))))
    }

    /// Every unit's `hp`.
    #[inline]
    pub(crate) fn health(self) -> &'a [u64] {
        &self.memory[self.storage.hp().cells()]
    }

    pub(crate) fn hp(self, unit: UnitId) -> f64 {
        self.health()[unit.index()] as f64
    }

    /// A stat's base value, before effects.
    pub(crate) fn cell(self, unit: UnitId, column: ColumnId) -> f64 {
        self.storage.columns[column.index()].read(self.memory, unit.index())
    }

    pub(crate) fn is_alive(self, unit: UnitId) -> bool {
        self.hp(unit) > 0.0
    }

    /// The effects that are working on the unit, in the order of the file, and then oldest first.
    pub(crate) fn effects(self, unit: UnitId) -> Vec<Held> {
        let (effects, is_awake) =
            (&self.storage.effects, self.can_act(unit) && !self.is_benched(unit));
        let holdings = self.model.kind_of(unit).holdings.iter().filter(|_| is_awake);
        let held = holdings.flat_map(|holding| {
            let (effect, kept) = (holding.effect, &effects[holding.effect.index()]);
            let holder = unit.index() - kept.span.start;
            let (copies, stacks) = match kept.stacks_in(self.memory, holder) {
                copies if self.model.effects[effect.index()].separate => (copies, 1),
                stacks => (stacks.min(1), stacks as u32),
            };
            let turns =
                move |copy: usize| self.whole(kept.timer, holder * kept.capacity + copy) as u32 / 2;
            (0..copies).map(move |copy| Held { effect, stacks, turns: turns(copy) })
        });
        held.collect()
    }

    pub(crate) fn stacks(self, unit: UnitId, effect: EffectId) -> u32 {
        self.effects(unit).iter().filter(|held| held.effect == effect).map(|held| held.stacks).sum()
    }

    /// How many of its own turns the unit must still sit out, or `None` if the cooldown is over.
    pub(crate) fn cooldown(self, unit: UnitId, column: ColumnId) -> Option<u64> {
        let timer = self.cell(unit, column) as u64;
        (timer > 0).then_some(timer / 2)
    }
}
