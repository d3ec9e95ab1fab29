//! A battle between two phases as a few bytes. Battles with equal keys have the same future.
//!
//! Whatever cannot affect that future is left out, the round's number included unless a formula reads it.

use super::state::{Held, Pick, Progress, Standing};
use super::{Battle, Observer, Phase};
use crate::chance::Chance;
use crate::ids::{MoveId, OutcomeId, UnitId};

/// In the order of their declaration.
const PHASES: [Phase; 11] = {
    use Phase::*;
    [Setup, Rest, Enter, NewRound, Turn, Choose, Ask, Strike, TurnEnd, RoundEnd, Over]
};

impl Phase {
    pub(crate) fn of_key(key: &[u8]) -> Self {
        PHASES[usize::from(key[0])]
    }
}

impl<C: Chance, O: Observer> Battle<'_, C, O> {
    pub(crate) fn save(&self, key: &mut Vec<u8>) {
        let (model, state) = (self.model, &self.state);
        key.clear();
        key.push(state.phase as u8);
        let mut out = Writer(key);
        for column in &model.layout.telling {
            state.cells[column.index()..][..model.units.len()]
                .iter()
                .for_each(|&cell| out.number(cell));
        }
        if state.phase == Phase::Over {
            out.whole(state.ending.index());
            if model.metrics.is_empty() {
                return;
            }
        }
        if model.reads_round {
            out.whole(state.round as usize);
        }
        for (team, &wave) in model.teams.iter().zip(&state.waves) {
            if team.waves.len() > 1 {
                out.whole(wave);
            }
        }
        self.save_units(&mut out);
        out.flags([
            state.resting,
            state.in_turn,
            state.in_simultaneous_round,
            state.acting,
            state.again,
        ]);
        if state.phase == Phase::Over {
            return;
        }
        if state.in_turn || (state.resting && state.phase != Phase::Rest) {
            out.whole(state.actor.index());
        }
        // Those who have had their turn no longer matter if the order is about to be rolled again.
        let is_rolled_anew = model.initiative.is_some_and(|initiative| initiative.every_round);
        let past = if is_rolled_anew && !state.resting { state.cursor } else { 0 };
        out.whole(state.cursor - past);
        if model.initiative.is_some() {
            let order = if state.resting { &[] } else { &state.order[past..] };
            out.whole(order.len());
            order.iter().for_each(|unit| out.whole(unit.index()));
        }
        if state.phase == Phase::Strike {
            self.save_action(&mut out);
        }
    }

    /// Puts the battle where [`Self::save`] found one.
    pub(crate) fn load(&mut self, key: &[u8]) {
        let model = self.model;
        self.restart();
        self.state.phase = Phase::of_key(key);
        let mut input = Reader(&key[1..]);
        for column in &model.layout.telling {
            self.state.cells[column.index()..][..model.units.len()].fill_with(|| input.number());
        }
        if self.state.phase == Phase::Over {
            self.state.ending = OutcomeId::new(input.whole());
            if model.metrics.is_empty() {
                return;
            }
        }
        if model.reads_round {
            self.state.round = input.whole() as u32;
        }
        for (team, wave) in model.teams.iter().zip(&mut self.state.waves) {
            if team.waves.len() > 1 {
                *wave = input.whole();
            }
        }
        self.load_units(&mut input);
        let state = &mut self.state;
        [state.resting, state.in_turn, state.in_simultaneous_round, state.acting, state.again] =
            input.flags();
        state.recount(model);
        if state.phase == Phase::Over {
            return;
        }
        if state.in_turn || (state.resting && state.phase != Phase::Rest) {
            state.actor = UnitId::new(input.whole());
        }
        state.cursor = input.whole();
        if model.initiative.is_some() {
            state.order.extend((0..input.whole()).map(|_| UnitId::new(input.whole())));
        } else {
            self.line_up();
        }
        if self.state.phase == Phase::Strike {
            self.load_action(&mut input);
        }
    }

    /// Makes a loaded battle one that has ended, for its metrics to be read.
    pub(crate) fn end_as(&mut self, outcome: OutcomeId, round: u32) {
        (self.state.phase, self.state.ending, self.state.round) = (Phase::Over, outcome, round);
    }

    fn save_units(&self, out: &mut Writer<'_>) {
        for unit in self.model.unit_ids() {
            if self.model.simultaneous {
                let Standing { owed_turn, just_fell, .. } = self.state.standing[unit.index()];
                out.flags([owed_turn, just_fell]);
            }
            let holdings = &self.model.kind_of(unit).holdings;
            if holdings.is_empty() {
                continue;
            }
            // `end` in a unit's `death` steps leaves it dying, which a metric could tell by its effects.
            let all_held = &self.state.held[unit.index()];
            out.whole(2 * all_held.len() + usize::from(self.state.standing[unit.index()].dying));
            for held in all_held {
                let source =
                    if holdings[held.holding].triggers.is_empty() { unit } else { held.source };
                for field in
                    [held.holding, held.stacks as usize, held.turns as usize, source.index()]
                {
                    out.whole(field);
                }
                out.flags([held.fresh && held.turns > 0, held.innate]);
                held.variables.iter().for_each(|&variable| out.number(variable));
            }
        }
    }

    fn load_units(&mut self, input: &mut Reader<'_>) {
        let (model, state) = (self.model, &mut self.state);
        for unit in model.unit_ids() {
            let standing = &mut state.standing[unit.index()];
            if model.simultaneous {
                [standing.owed_turn, standing.just_fell] = input.flags();
            }
            let cooldowns =
                model.kind_of(unit).cooldowns.iter().map(|column| column.index() + unit.index());
            state.just_used.extend(cooldowns.filter(|&cell| state.cells[cell] as u64 % 2 == 1));
            let holdings = &model.kind_of(unit).holdings;
            if holdings.is_empty() {
                continue;
            }
            let count = input.whole();
            standing.dying = count % 2 == 1;
            for _ in 0..count / 2 {
                let [holding, stacks, turns, source] = [(); 4].map(|()| input.whole());
                let [fresh, innate] = input.flags();
                state.held[unit.index()].push(Held {
                    effect: holdings[holding].effect,
                    holding,
                    stacks: stacks as u32,
                    turns: turns as u32,
                    source: UnitId::new(source),
                    serial: state.next_serial,
                    fresh,
                    innate,
                    variables: holdings[holding].variables.iter().map(|_| input.number()).collect(),
                });
                state.next_serial += 1;
            }
        }
    }

    fn save_action(&self, out: &mut Writer<'_>) {
        let (progress, picked) = (self.state.progress, &self.state.picked);
        let action = &self.model.kind_of(self.state.actor).actions[progress.action.index()];
        for field in [
            progress.action.index(),
            progress.next_target,
            progress.repeats_left as usize,
            picked.len(),
        ] {
            out.whole(field);
        }
        picked.iter().for_each(|pick| out.whole(2 * pick.unit.index() + usize::from(pick.stood)));
        out.number(if action.after_reads_dealt { progress.total } else { 0.0 });
        action.lasting.iter().for_each(|&register| out.number(self.get(register)));
    }

    fn load_action(&mut self, input: &mut Reader<'_>) {
        let [action, next_target, repeats_left, targets] = [(); 4].map(|()| input.whole());
        let picks = (0..targets).map(|_| input.whole());
        self.state
            .picked
            .extend(picks.map(|pick| Pick { unit: UnitId::new(pick / 2), stood: pick % 2 == 1 }));
        let (action, repeats_left, total) =
            (MoveId::new(action), repeats_left as u32, input.number());
        self.state.progress =
            Progress { action, first_target: 0, next_target, repeats_left, total };
        for &register in &self.model.kind_of(self.state.actor).actions[action.index()].lasting {
            self.put(register, input.number());
        }
    }
}

struct Writer<'a>(&'a mut Vec<u8>);

impl Writer<'_> {
    /// Seven bits a byte, so that small numbers are short.
    #[inline]
    fn whole(&mut self, mut value: usize) {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }

    #[inline]
    fn number(&mut self, value: f64) {
        let whole = value as u16;
        if f64::from(whole) == value {
            self.whole(usize::from(whole) + 1);
        } else {
            self.whole(0);
            self.0.extend(value.to_le_bytes());
        }
    }

    fn flags<const N: usize>(&mut self, flags: [bool; N]) {
        self.0.push(flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u8::from(flag)));
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    #[inline]
    fn byte(&mut self) -> u8 {
        let byte = self.0[0];
        self.0 = &self.0[1..];
        byte
    }

    #[inline]
    fn whole(&mut self) -> usize {
        let (mut value, mut shift) = (0, 0);
        loop {
            let byte = self.byte();
            value |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return value;
            }
            shift += 7;
        }
    }

    #[inline]
    fn number(&mut self) -> f64 {
        match self.whole() {
            0 => f64::from_le_bytes([(); 8].map(|()| self.byte())),
            whole => (whole - 1) as f64,
        }
    }

    fn flags<const N: usize>(&mut self) -> [bool; N] {
        let bits = self.byte();
        std::array::from_fn(|place| bits >> place & 1 == 1)
    }
}
