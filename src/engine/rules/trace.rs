//! What a [`crate::timeline`] counts. An exploring program always tells it, and a sampling one in the battles that it traces.

use super::{Rules, UnitRef};
use crate::engine::message::Message;
use crate::engine::storage::ANY_COUNT;
use crate::engine::{Mode, rounds_kept};
use crate::ids::EffectId;
use crate::model::{HP, Kind};
use crate::program::{Array, Value};

impl<'b> Rules<'b> {
    fn is_traced(&self) -> Value<'b> {
        self.code.get(self.storage.counters.is_traced) | (self.mode == Mode::Explore)
    }

    /// An exploring program stops before each round, so it has no need to tell of one.
    pub(super) fn trace_round(&self) {
        let (code, limit) = (self.code, self.storage.counters.round_limit);
        code.when(self.is_traced() & (self.mode == Mode::Sample), || {
            let round = code.get(self.storage.schedule.round);
            let count =
                || self.each_team(|team| self.count_round(round.assume(1.0, limit as f64), team));
            // Past the timeline's last row, only the lengths of waves are still counted.
            let teams = &self.model.teams;
            let is_wanted =
                round.le(rounds_kept(teams.len())) | teams.iter().any(|team| team.waves.len() > 1);
            let tell = || code.when(is_wanted, || self.send(Message::Round, &[]));
            code.either(round.le(limit) & (limit > 0), count, tell);
        });
    }

    fn count_round(&self, round: Value<'b>, team: Value<'b>) {
        let (code, storage) = (self.code, self.storage);
        let hp = code.variable(ANY_COUNT, 0);
        self.each_of_wave_unrolled(team, |unit| {
            hp.set(hp.get() + !self.is_slot(unit) * self.cell(unit, HP))
        });
        let alive = self.living_count(team) + code.load(storage.bench.counts, team);
        let waves: usize = self.model.teams.iter().map(|team| team.waves.len()).sum();
        let cell = (round - 1) * waves + self.wave_number(team);
        for (counter, amount) in
            storage.counters.rounds.into_iter().zip([code.value(1), hp.get(), alive])
        {
            code.increase(counter, cell, amount);
        }
    }

    /// The team has several waves, and one of them has just entered.
    pub(super) fn trace_wave(&self, team: Value<'b>) {
        self.code.when(self.is_traced(), || self.send(Message::Entered, &[team]));
    }

    pub(super) fn trace_turn(&self, unit: UnitRef<'b>, kind: &Kind) {
        let counters = &self.storage.counters;
        self.code.when(self.is_traced() & !kind.holdings.is_empty(), || {
            self.mark(Message::TurnBegan, &[unit.id], (counters.turns, self.row_of(unit)));
            for effect in kind.holdings.iter().map(|holding| holding.effect) {
                let is_held = self.is_held(unit, effect);
                self.mark_effect(is_held, (Message::Held, &counters.held), unit, effect);
            }
        });
    }

    pub(super) fn trace_application(&self, unit: UnitRef<'b>, effect: EffectId) {
        let counters = &self.storage.counters;
        self.mark_effect(self.is_traced(), (Message::Gained, &counters.gained), unit, effect);
    }

    /// A sampling program adds the condition to a counter, which takes no branch.
    fn mark_effect(
        &self,
        condition: Value<'b>,
        (message, counters): (Message, &[Array]),
        unit: UnitRef<'b>,
        effect: EffectId,
    ) {
        let code = self.code;
        if self.mode == Mode::Sample {
            code.increase(counters[effect.index()], self.holder_position(unit, effect), condition);
        } else {
            code.when(condition, || self.send(message, &[unit.id, code.value(effect.0)]));
        }
    }
}
