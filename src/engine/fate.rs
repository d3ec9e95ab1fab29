//! How a step comes out: its `let`, `when`, `hit` and amount of damage, worked out or drawn from its urn.

use super::{Battle, Fault, Flow, Frame, Mark, Observer};
use crate::chance::Chance;
use crate::formula::{Formula, Role};
use crate::ids::{Register, UnitId};
use crate::model::{Damage, Reached, Step, Sway, Trace, Trays, Urn};

impl<C: Chance, O: Observer> Battle<'_, C, O> {
    /// How far the step gets, and its damage. It changes nothing but variables.
    #[inline(never)]
    pub(super) fn work_out_fate(&mut self, step: &Step, frame: &Frame) -> Flow<(Reached, f64)> {
        for (variable, formula) in &step.lets {
            self.set(*variable, formula, frame)?;
        }
        if !self.holds(step.when.as_ref(), frame)? {
            return Ok((Reached::Skipped, 0.0));
        }
        if let Some((chance, watch)) = &step.hit
            && !self.test(chance, *watch, frame)?
        {
            return Ok((Reached::Missed, 0.0));
        }
        let Some(Damage { untyped, amount }) = &step.damage else { return Ok((Reached::End, 0.0)) };
        if let Some((variable, formula)) = untyped {
            self.set(*variable, formula, frame)?;
        }
        let amount = self.value(amount, frame)?;
        Ok((Reached::End, self.whole_amount(amount)))
    }

    /// Works out a fate outside any action, for filling an urn.
    pub(crate) fn try_opening(
        &mut self,
        step: &Step,
        actor: UnitId,
        target: UnitId,
    ) -> Result<(Reached, f64), Fault> {
        let mut frame = Frame::of(actor);
        frame.cast(Role::Target, target);
        self.inspect(|battle| battle.work_out_fate(step, &frame))
    }

    #[inline(always)]
    pub(super) fn set(&mut self, variable: Register, formula: &Formula, frame: &Frame) -> Flow {
        let value = self.value(formula, frame)?;
        self.put(variable, value);
        Ok(())
    }

    /// The same as [`Self::work_out_fate`] in one draw, where the step's urn holds for these units.
    #[inline(always)]
    pub(super) fn draw_fate(&mut self, step: &Step, frame: &Frame) -> Option<(Reached, f64)> {
        let urn = step.urn.get()?;
        let [actor, target] = [Role::Actor, Role::Target].map(|role| frame.unit(role));
        let is_unswayed =
            |unit: UnitId, sways: &[Sway]| -> bool { sways.is_empty() || self.state.is_bare(unit) };
        let trays =
            match is_unswayed(actor, &urn.actor_sways) && is_unswayed(target, &urn.target_sways) {
                true => &urn.trays,
                false => self.trays_under_effects(urn, actor, target)?,
            };
        let mut place = target.index();
        if let Some((variable, least)) = urn.variable {
            let row = (self.get(variable) - least) as u16;
            place += (least + f64::from(row) == self.get(variable)).then_some(usize::from(row))?
                * self.model.units.len();
        }
        let fate = urn.fate((*trays.get(place)?)?, self.chance.draw()?);
        if let Some(trace) = urn.trace(fate) {
            self.leave(trace);
        }
        Some((fate.reached, fate.damage.into()))
    }

    #[inline(never)]
    fn trays_under_effects<'a>(
        &self,
        urn: &'a Urn,
        actor: UnitId,
        target: UnitId,
    ) -> Option<&'a Trays> {
        let mut found = None;
        for (unit, sways) in [(actor, &urn.actor_sways), (target, &urn.target_sways)] {
            for held in self.state.effects(unit) {
                if let Some(sway) = sways.iter().find(|sway| sway.effect == held.effect)
                    && (found.replace(&sway.trays).is_some() || held.stacks > 1)
                {
                    return None;
                }
            }
        }
        found.or(Some(&urn.trays))
    }

    #[inline(never)]
    fn leave(&mut self, trace: &Trace) {
        for &(variable, bits) in &trace.variables {
            self.put(variable, f64::from_bits(bits));
        }
        for &(odds, above_one) in &trace.odds {
            self.mark(Mark::Odds { odds, above_one });
        }
    }
}
