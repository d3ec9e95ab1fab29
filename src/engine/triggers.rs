//! Moments and events: running effects' triggers, and counting effects down.

use super::state::Held;
use super::{Battle, Cause, Flow, Frame, Mark, Note, Observer};
use crate::chance::Chance;
use crate::formula::Role;
use crate::ids::{DeedId, EffectId, TeamId, UnitId};
use crate::model::{DEEPEST_CHAIN, Event, Trigger};

/// A trigger that is under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Running {
    holder: UnitId,
    effect: EffectId,
    event: Event,
    /// Separate copies count as different triggers.
    copy: Option<u64>,
}

/// Goes through a unit's effects while steps add and remove them.
#[derive(Clone, Copy)]
struct Walk {
    after: (EffectId, u64),
    /// Effects with this serial or a later one sit the event out.
    too_new: u64,
}

impl Walk {
    #[inline(always)]
    fn next(&mut self, held: &[Held]) -> Option<usize> {
        let from = held.partition_point(|held| (held.effect, held.serial) <= self.after);
        let place = from + held[from..].iter().position(|held| held.serial < self.too_new)?;
        self.after = (held[place].effect, held[place].serial);
        Some(place)
    }
}

impl<'m, C: Chance, O: Observer> Battle<'m, C, O> {
    #[inline(always)]
    pub(super) fn moment_for_all(&mut self, event: Event) -> Flow {
        if self.model.heard.has(event) { self.moment(event, None) } else { Ok(()) }
    }

    #[inline(always)]
    pub(super) fn moment_for_actor(&mut self, event: Event) -> Flow {
        let actor = self.state.actor;
        if self.model.heard.has(event) && !self.state.is_bare(actor) {
            return self.moment(event, Some(actor));
        }
        Ok(())
    }

    #[inline(never)]
    fn moment(&mut self, event: Event, only: Option<UnitId>) -> Flow {
        let walk = self.walk();
        if self.model.triggering.has(event) {
            self.each_holder(only, |battle, unit| {
                battle.fire_from(walk, event, unit, unit, 0.0).map(drop)
            })?;
        }
        if self.model.counting_down.has(event) {
            self.each_holder(only, |battle, unit| battle.count_down(walk, event, unit))?;
        }
        self.settle()
    }

    #[inline(always)]
    fn each_holder(
        &mut self,
        only: Option<UnitId>,
        mut visit: impl FnMut(&mut Self, UnitId) -> Flow,
    ) -> Flow {
        if let Some(unit) = only {
            return visit(self, unit);
        }
        for team in (0..self.model.teams.len()).map(TeamId::new) {
            for unit in self.state.present(self.model, team) {
                if !self.state.is_bare(unit) {
                    visit(self, unit)?;
                }
            }
        }
        Ok(())
    }

    fn walk(&self) -> Walk {
        Walk { after: (EffectId(0), 0), too_new: self.state.next_serial }
    }

    /// Runs the holder's triggers for an event, and returns `amount` as they leave it.
    pub(super) fn fire(
        &mut self,
        event: Event,
        holder: UnitId,
        other: UnitId,
        amount: f64,
    ) -> Flow<f64> {
        self.fire_from(self.walk(), event, holder, other, amount)
    }

    fn fire_from(
        &mut self,
        mut walk: Walk,
        event: Event,
        holder: UnitId,
        other: UnitId,
        mut amount: f64,
    ) -> Flow<f64> {
        while let Some(place) = walk.next(&self.state.held[holder.index()])
            && self.attends(holder, event)
        {
            let held = &self.state.held[holder.index()][place];
            if let Some(trigger) = self.trigger_of(holder, held, event) {
                let left = self.run_trigger(trigger, &held.clone(), holder, other, amount)?;
                if event == Event::Incoming {
                    amount = self.whole_amount(left);
                    if amount == 0.0 {
                        break;
                    }
                }
            }
        }
        Ok(amount)
    }

    #[inline(always)]
    fn attends(&self, unit: UnitId, event: Event) -> bool {
        let state = &self.state;
        match event {
            Event::Death => state.standing[unit.index()].dying,
            _ if state.is_alive(unit) => true,
            _ if event.has_two_parties() => state.is_awake(unit),
            // A unit felled in a simultaneous round takes part only in its own turn's moments.
            _ => state.in_turn && state.actor == unit && state.is_awake(unit),
        }
    }

    #[inline(always)]
    fn trigger_of(&self, holder: UnitId, held: &Held, event: Event) -> Option<&'m Trigger> {
        self.model.kind_of(holder).holdings[held.holding]
            .triggers
            .iter()
            .find(|trigger| trigger.event == event)
    }

    fn run_trigger(
        &mut self,
        trigger: &'m Trigger,
        held: &Held,
        holder: UnitId,
        other: UnitId,
        amount: f64,
    ) -> Flow<f64> {
        let effect = &self.model.effects[held.effect.index()];
        let copy = effect.separate.then_some(held.serial);
        let running = Running { holder, effect: held.effect, event: trigger.event, copy };
        if self.running.contains(&running) {
            return Ok(amount);
        }
        if self.running.len() == DEEPEST_CHAIN {
            return Err(self.fail(effect.site, Cause::TooDeep));
        }
        let kind = self.model.kind_of(held.source);
        let row =
            kind.actions.len() + kind.inflicts.partition_point(|&effect| effect < held.effect);
        let deed = DeedId::new(self.model.unit(held.source).first_deed.index() + row);
        let mut frame = Frame { deed, ..Frame::of(holder) };
        frame.cast(Role::Target, other);
        frame.cast(Role::Source, held.source);
        self.running.push(running);
        self.note(Note::Triggered { holder, event: trigger.event });
        self.mark(Mark::Used(deed));
        let left = self.keeping(trigger.registers.clone(), |battle| {
            battle.put(trigger.amount, amount);
            for (&register, &variable) in trigger.variables.iter().zip(&held.variables) {
                battle.put(register, variable);
            }
            battle.run(&trigger.steps, &mut frame)?;
            Ok(battle.get(trigger.amount))
        })?;
        if O::NARRATES && trigger.event == Event::Incoming {
            self.note(Note::Adjusted { was: amount, amount: self.whole_amount(left) });
        }
        self.note(Note::Done);
        self.running.pop();
        Ok(left)
    }

    fn count_down(&mut self, mut walk: Walk, moment: Event, unit: UnitId) -> Flow {
        while let Some(place) = walk.next(&self.state.held[unit.index()])
            && self.attends(unit, moment)
        {
            let held = &mut self.state.held[unit.index()][place];
            if held.turns == 0
                || held.fresh
                || self.model.effects[held.effect.index()].countdown != moment
            {
                continue;
            }
            held.turns -= 1;
            if held.turns == 0 {
                let held = self.state.held[unit.index()].remove(place);
                self.note(Note::Expired { unit, effect: held.effect });
                if let Some(trigger) = self.trigger_of(unit, &held, Event::Expire) {
                    self.run_trigger(trigger, &held, unit, unit, 0.0)?;
                }
            }
        }
        Ok(())
    }
}
