//! Effects coming and going, and what they do to stats and actions while they are held.

use smallvec::SmallVec;

use super::state::Held;
use super::{Battle, Cause, Flow, Frame, Note, Observer};
use crate::chance::Chance;
use crate::formula::{Binary, Role, number};
use crate::ids::{EffectId, StatId, UnitId};
use crate::model::{Action, Event, Holding, MOST_TURNS};

impl<'m, C: Chance, O: Observer> Battle<'m, C, O> {
    #[inline(never)]
    pub(super) fn apply(
        &mut self,
        unit: UnitId,
        effect: EffectId,
        source: UnitId,
        stacks: u64,
    ) -> Flow {
        if stacks == 0 || !self.state.is_alive(unit) {
            return Ok(());
        }
        let rules = &self.model.effects[effect.index()];
        let blocks = |held: &Held| -> bool {
            self.model.effects[held.effect.index()].blocked_effects.contains(&effect)
        };
        let room =
            rules.most_stacks - if rules.separate { self.state.stacks(unit, effect) } else { 0 };
        if room == 0 || self.state.effects(unit).iter().any(blocks) {
            self.note(Note::Resisted { unit, effect });
            return Ok(());
        }
        let stacks = stacks.min(room.into()) as u32;
        let (copies, stacks) = if rules.separate { (stacks, 1) } else { (1, stacks) };
        for _ in 0..copies {
            self.hold(unit, effect, source, stacks, false)?;
        }
        self.note(Note::Applied { unit, effect });
        Ok(())
    }

    /// Works out one application, and adds it to what the unit holds.
    pub(super) fn hold(
        &mut self,
        unit: UnitId,
        effect: EffectId,
        source: UnitId,
        stacks: u32,
        innate: bool,
    ) -> Flow {
        let rules = &self.model.effects[effect.index()];
        let holdings = &self.model.kind_of(unit).holdings;
        let holding = holdings.partition_point(|holding| holding.effect < effect);
        let mut frame = Frame::of(unit);
        frame.cast(Role::Source, source);
        let mut variables = SmallVec::new();
        for (register, formula) in &holdings[holding].variables {
            let value = number::tidy(self.value(formula, &frame)?);
            self.put(*register, value);
            variables.push(value);
        }
        let turns = self.turns(&holdings[holding], &frame)?;
        let fresh =
            rules.countdown == Event::TurnEnd && self.state.in_turn && self.state.actor == unit;
        let serial = self.state.next_serial;
        self.state.next_serial += 1;
        let new = Held { effect, holding, stacks, turns, source, serial, fresh, innate, variables };
        let held = &mut self.state.held[unit.index()];
        let end = held.partition_point(|held| held.effect <= effect);
        match held[..end].last_mut() {
            Some(old) if old.effect == effect && !rules.separate => {
                let stacks = (old.stacks + stacks).min(rules.most_stacks);
                *old = Held { stacks, serial: old.serial, innate: old.innate, ..new };
            }
            _ => held.insert(end, new),
        }
        Ok(())
    }

    /// Leaves the unit standing, with one stack of the effect and no other, for filling an urn. False if it cannot
    /// hold that effect, or if what the effect does to its stats can vary.
    pub(crate) fn suppose(&mut self, unit: UnitId, effect: Option<EffectId>) -> bool {
        self.state.cells[unit.index()] = 1.0;
        self.state.held[unit.index()].clear();
        let Some(effect) = effect else { return true };
        let is_steady = |holding: &Holding| -> bool {
            holding.effect == effect && holding.modifiers.iter().all(|it| it.by.is_constant())
        };
        let Some(holding) = self.model.kind_of(unit).holdings.iter().position(is_steady) else {
            return false;
        };
        let (turns, serial, fresh, innate, variables) = Default::default();
        let held = Held {
            effect,
            holding,
            stacks: 1,
            turns,
            source: unit,
            serial,
            fresh,
            innate,
            variables,
        };
        self.state.held[unit.index()].push(held);
        true
    }

    fn turns(&mut self, holding: &Holding, frame: &Frame) -> Flow<u32> {
        let Some(formula) = &holding.turns else { return Ok(0) };
        let turns = self.value(formula, frame)?;
        let turns = self.model.rounding.apply(turns).max(1.0);
        if turns > MOST_TURNS.into() {
            Err(self.fail(formula.site, Cause::TooManyTurns))
        } else {
            Ok(turns as u32)
        }
    }

    /// Takes stacks off, from the oldest copy first.
    #[inline(never)]
    pub(super) fn remove(&mut self, unit: UnitId, effect: EffectId, stacks: u64) {
        let mut left = stacks;
        self.state.held[unit.index()].retain_mut(|held| {
            let taken = if held.effect == effect { left.min(held.stacks.into()) } else { 0 };
            left -= taken;
            held.stacks -= taken as u32;
            held.stacks > 0
        });
        if left < stacks {
            self.note(Note::Removed { unit, effect });
        }
    }

    /// Those held from the start stay, and sleep.
    pub(super) fn lose_effects(&mut self, unit: UnitId) {
        self.state.held[unit.index()].retain(|held| held.innate);
    }

    #[inline(never)]
    pub(super) fn blocker(&self, unit: UnitId, action: &Action) -> Option<EffectId> {
        let action = action.id?;
        self.state.effects(unit).iter().map(|held| held.effect).find(|effect| {
            let effect = &self.model.effects[effect.index()];
            effect.blocks_all_actions || effect.blocked_actions.contains(&action)
        })
    }

    /// A stat as it reads under the unit's effects.
    #[inline(always)]
    pub(super) fn modify(&mut self, unit: UnitId, stat: StatId, base: f64) -> Flow<f64> {
        if self.state.is_bare(unit) { Ok(base) } else { self.modify_slowly(unit, stat, base) }
    }

    #[inline(never)]
    fn modify_slowly(&mut self, unit: UnitId, stat: StatId, base: f64) -> Flow<f64> {
        let mut value = base;
        for multiplies in [false, true] {
            for place in 0..self.state.effects(unit).len() {
                let held = &self.state.held[unit.index()][place];
                let holding = &self.model.kind_of(unit).holdings[held.holding];
                let mut modifiers = holding.modifiers.iter();
                let Some(modifier) =
                    modifiers.find(|each| each.stat == stat && each.multiplies == multiplies)
                else {
                    continue;
                };
                for (register, &variable) in holding.modifier_variables.iter().zip(&held.variables)
                {
                    self.registers[register.index()] = variable;
                }
                let stacks = f64::from(held.stacks);
                let by = self.value(&modifier.by, &Frame::of(unit))?;
                let result = match multiplies {
                    true if stacks == 1.0 => Binary::Multiply.apply(value, by),
                    true => Binary::Multiply.apply(value, libm::pow(by, stacks)),
                    false => Binary::Add.apply(value, by * stacks),
                };
                value = self.checked(modifier.by.site, result)?;
            }
        }
        Ok(value)
    }
}
