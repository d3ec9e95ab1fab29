//! A battle between two phases as a few bytes. Battles with equal keys have the same future.
//!
//! Whatever cannot affect that future is left out, the round's number included unless a formula reads it. A key does
//! not depend on the program's [`super::Mode`], so a sampled battle can be looked up in a graph.

use super::storage::{EffectStorage, Stack, Storage};
use super::usage::TurnOrder;
use super::{BattleRunner, Observer, Phase};
use crate::chance::Chance;
use crate::model::Model;
use crate::program::Array;

impl Phase {
    pub(crate) fn of_key(key: &[u8]) -> Self {
        Self::ALL[usize::from(key[0])]
    }
}

impl<C: Chance, O: Observer> BattleRunner<'_, C, O> {
    pub(crate) fn save(&self, key: &mut Vec<u8>) {
        key.clear();
        key.push(self.phase as u8);
        transfer(
            &mut KeyWriter { memory: &self.memory, key },
            self.model,
            &self.compiled.storage,
            self.phase,
        );
    }

    /// Puts the battle where [`Self::save`] found one.
    pub(crate) fn load(&mut self, key: &[u8]) {
        self.restart();
        self.phase = Phase::of_key(key);
        transfer(
            &mut KeyReader { memory: &mut self.memory, key: &key[1..] },
            self.model,
            &self.compiled.storage,
            self.phase,
        );
        if self.phase != Phase::Over || !self.model.metrics.is_empty() {
            self.restore();
        }
    }
}

/// Copies numbers between a battle's memory and a key, one way or the other.
trait Transfer {
    /// Copies one cell, and gives it as a whole number.
    fn cell(&mut self, array: Array, index: usize) -> usize;

    /// Copies the cells from `start` up to the `end` that is in a cell, which are loaded from the array's start on.
    fn rest(&mut self, items: Array, start: Array, end: Array);

    /// Copies the effects that are held.
    fn effects(&mut self, effects: &[EffectStorage], next_serial: Array);

    #[inline]
    fn cells(&mut self, array: Array, count: usize) {
        if array.is_used() {
            (0..count).for_each(|index| _ = self.cell(array, index));
        }
    }

    fn stack(&mut self, stack: Stack) {
        let count = self.cell(stack.count, 0);
        self.cells(stack.items, count);
    }

    /// Copies all that there is to one holder's effect, and gives the number of copies.
    fn holding(&mut self, effect: &EffectStorage, holder: usize) -> usize {
        let copies = self.cell(effect.stacks, holder).min(effect.capacity);
        self.cell(effect.innate, holder);
        for copy in 0..copies {
            effect
                .copy_arrays()
                .for_each(|array| _ = self.cell(array, holder * effect.capacity + copy));
        }
        copies
    }
}

/// What a key holds, in order.
fn transfer(key: &mut impl Transfer, model: &Model, storage: &Storage, phase: Phase) {
    let (schedule, units) = (&storage.schedule, model.units.len());
    model
        .layout
        .key_columns
        .iter()
        .for_each(|column| key.cells(storage.columns[column.index()], units));
    key.cells(storage.wave, model.teams.len());
    if phase == Phase::Over {
        key.cell(schedule.outcome, 0);
        if model.metrics.is_empty() {
            return;
        }
    }
    key.cells(schedule.round, model.reads_round.into());
    // `end` in a unit's `death` steps leaves it dying, which a metric could tell by its effects.
    key.cells(storage.dying, if phase == Phase::Over { units } else { 0 });
    [storage.owed_turn, storage.just_fell].into_iter().for_each(|flags| key.cells(flags, units));
    key.effects(&storage.effects, schedule.next_serial);
    transfer_field(key, model, storage);
    let is_resting = key.cell(schedule.resting, 0) == 1;
    if phase == Phase::Over {
        return;
    }
    [
        schedule.in_simultaneous_round,
        schedule.acting,
        schedule.again,
        schedule.actions_left,
        schedule.rule,
    ]
    .into_iter()
    .for_each(|cell| key.cells(cell, 1));
    transfer_round(key, model, storage);
    let is_picking = key.cell(storage.picks.picking, 0) == 1;
    let has_actor = (is_resting || is_picking) && !matches!(phase, Phase::Rest | Phase::Pick);
    if key.cell(schedule.in_turn, 0) == 1 || has_actor {
        key.cell(schedule.actor, 0);
    }
    if !is_resting {
        key.stack(schedule.battle_order);
    }
    match storage.order {
        _ if is_resting || is_picking => key.cells(schedule.cursor, 1),
        // Those who have had their turn no longer matter if the order is about to be made again.
        TurnOrder::EachRound => {
            key.rest(schedule.order.items, schedule.cursor, schedule.order.count)
        }
        TurnOrder::EachWave if model.initiative.is_some() => {
            key.cell(schedule.cursor, 0);
            key.stack(schedule.order);
        }
        TurnOrder::EachWave => key.cells(schedule.cursor, 1),
        TurnOrder::EachTurn | TurnOrder::Gauge => {}
    }
    if phase == Phase::Strike {
        let pause = &storage.pause;
        [pause.action, pause.target, pause.repeats_left]
            .into_iter()
            .for_each(|cell| key.cells(cell, 1));
        key.cells(pause.variables, pause.variables.len());
        key.stack(storage.targets);
    }
}

/// Where the units are, which a metric can read too.
fn transfer_field(key: &mut impl Transfer, model: &Model, storage: &Storage) {
    let Storage { gauges, line, bench, summons, .. } = storage;
    [gauges.level, line.place, bench.benched, summons.is_taken]
        .into_iter()
        .for_each(|array| key.cells(array, model.units.len()));
    key.cells(gauges.remaining, 1);
    key.cells(line.length, model.teams.len());
    key.stack(summons.list);
}

/// What is still to come in this round.
fn transfer_round(key: &mut impl Transfer, model: &Model, storage: &Storage) {
    let (Storage { picks, strict, waiting, .. }, units) = (storage, model.units.len());
    [
        storage.sits_out,
        storage.gauges.filled,
        picks.action,
        picks.target,
        picks.rule,
        picks.priority,
    ]
    .into_iter()
    .for_each(|array| key.cells(array, units));
    key.cells(picks.is_due, 1);
    if key.cell(strict.is_waiting, 0) == 1 {
        [strict.ending, strict.turns].into_iter().for_each(|cell| key.cells(cell, 1));
        let key_columns =
            strict.columns.iter().filter(|(column, _)| model.layout.key_columns.contains(column));
        key_columns.chain(&strict.debts).for_each(|&(_, array)| key.cells(array, units));
        key.effects(&strict.effects, storage.schedule.next_serial);
        let count = key.cell(waiting.count, 0);
        key.cells(waiting.fields, count * waiting.width);
    }
}

/// The effects that can come and go.
fn changing(effects: &[EffectStorage]) -> impl Iterator<Item = &EffectStorage> {
    effects.iter().filter(|effect| effect.timer.is_used() || effect.stacks.is_variable())
}

struct KeyWriter<'a> {
    memory: &'a [u64],
    key: &'a mut Vec<u8>,
}

impl KeyWriter<'_> {
    /// Seven bits a byte, so that small numbers are short.
    #[inline]
    fn whole(&mut self, mut value: usize) {
        while value >= 0x80 {
            self.key.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.key.push(value as u8);
    }
}

impl Transfer for KeyWriter<'_> {
    #[inline]
    fn cell(&mut self, array: Array, index: usize) -> usize {
        let value = array.read(self.memory, index);
        let whole = value as u32;
        if array.is_used() && f64::from(whole) == value {
            self.whole(whole as usize + 1);
        } else if array.is_used() {
            self.whole(0);
            self.key.extend(value.to_le_bytes());
        }
        whole as usize
    }

    fn rest(&mut self, items: Array, start: Array, end: Array) {
        let [start, end] = [start, end].map(|cell| cell.read(self.memory, 0) as usize);
        self.whole(end - start);
        (start..end).for_each(|index| _ = self.cell(items, index));
    }

    /// Each is found by how many places on it is from the one before, and 0 ends the list.
    fn effects(&mut self, effects: &[EffectStorage], _: Array) {
        let mut gap = 0;
        for effect in changing(effects) {
            for holder in 0..effect.span.len() {
                gap += 1;
                if effect.stacks_in(self.memory, holder) > 0 {
                    self.whole(std::mem::take(&mut gap));
                    self.holding(effect, holder);
                }
            }
        }
        self.whole(0);
    }
}

struct KeyReader<'a> {
    memory: &'a mut [u64],
    key: &'a [u8],
}

impl KeyReader<'_> {
    #[inline]
    fn byte(&mut self) -> u8 {
        *self.key.split_off_first().expect("a key is read as it was written")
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
}

impl Transfer for KeyReader<'_> {
    #[inline]
    fn cell(&mut self, array: Array, index: usize) -> usize {
        let value = array.bounds.constant().unwrap_or_else(|| match self.whole() {
            0 => f64::from_le_bytes([(); 8].map(|()| self.byte())),
            whole => (whole - 1) as f64,
        });
        array.write(self.memory, index, value);
        value as usize
    }

    fn rest(&mut self, items: Array, _: Array, end: Array) {
        let count = self.whole();
        end.write(self.memory, 0, count as f64);
        self.cells(items, count);
    }

    fn effects(&mut self, effects: &[EffectStorage], next_serial: Array) {
        let (mut place, mut serial) = (self.whole(), next_serial.read(self.memory, 0));
        for effect in changing(effects) {
            while (1..=effect.span.len()).contains(&place) {
                for copy in 0..self.holding(effect, place - 1) {
                    serial += 1.0;
                    effect.serial.write(self.memory, (place - 1) * effect.capacity + copy, serial);
                }
                place = match self.whole() {
                    0 => 0,
                    gap => place + gap,
                };
            }
            place = place.saturating_sub(effect.span.len());
        }
        next_serial.write(self.memory, 0, serial);
    }
}
