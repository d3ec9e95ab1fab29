//! How a step comes out: its `let`, `when`, `hit` and amount of damage, worked out or drawn from its urn.

use super::{Battle, Fault, Flow, Frame, Mark, Observer};
use crate::chance::Chance;
use crate::formula::{Formula, Role};
use crate::ids::{EffectId, Register, UnitId};
use crate::model::{Damage, Reached, Step, Trace, Urn};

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
        let urn = step.urn.get().filter(|urn| !self.is_spoiled(urn, frame))?;
        let fate = urn.fate(urn.tray(frame.unit(Role::Target))?, self.chance.draw()?);
        if let Some(trace) = usize::from(fate.trace).checked_sub(1) {
            self.leave(&urn.traces[trace]);
        }
        Some((fate.reached, fate.damage.into()))
    }

    #[inline(always)]
    fn is_spoiled(&self, urn: &Urn, frame: &Frame) -> bool {
        let spoils = |role: Role, effects: &[EffectId]| -> bool {
            !effects.is_empty()
                && self.state.held[frame.unit(role).index()]
                    .iter()
                    .any(|held| effects.contains(&held.effect))
        };
        spoils(Role::Actor, &urn.spoilers.actor) || spoils(Role::Target, &urn.spoilers.target)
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
