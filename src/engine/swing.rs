//! The commonest routine: blows from an urn, between two units that hold no effect.
//!
//! Nothing reacts to such a blow unless it fells. So it only lowers `hp`, with no branch on whether it hit, and is
//! counted here rather than marked. `replay` plays the same rolls the long way, and is tested against this.

use std::ops::ControlFlow;

use super::routine::Routine;
use super::{Battle, Flow, Frame, Mark, Observer, Phase};
use crate::chance::Chance;
use crate::formula::Role;
use crate::ids::{DeedId, UnitId};
use crate::model::{Event, Model, Reached, Step, Urn};
use crate::stats::Distribution;

/// For each unit. The default has none, and leaves every turn to the engine.
#[derive(Debug, Default)]
pub(crate) struct Swings<'m> {
    swings: Vec<Option<Swing<'m>>>,
    /// Dealt and taken, since it was last collected.
    damage: Vec<[u64; 2]>,
}

/// A routine whose only step may miss, and otherwise only deals damage.
#[derive(Debug)]
pub(super) struct Swing<'m> {
    routine: Routine<'m>,
    step: &'m Step,
    urn: &'m Urn,
    has_cooldowns: bool,
    turns: u64,
    /// 0 for a miss, and else 1 more than the damage. Blows that fell are marked instead.
    strikes: Distribution<u64>,
    /// How often each of the urn's traces was drawn.
    traces: Distribution<u64>,
}

/// What swings did, in place of marks.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Swung {
    Marked(Mark),
    /// A blow that another unit took in full.
    Blow {
        deed: DeedId,
        dealer: UnitId,
        amount: u64,
    },
}

impl<'m> Swing<'m> {
    fn of(model: &'m Model, unit: UnitId) -> Option<Self> {
        let routine = Routine::of(model, unit)?;
        let [step @ Step { to: None, when: None, damage: Some(_), .. }] = &routine.action.steps[..]
        else {
            return None;
        };
        let urn = step.urn.get().filter(|urn| urn.variable.is_none())?;
        let is_plain = step.miss.is_empty() && step.ops.is_empty();
        let has_plain_turns = !model.simultaneous && !model.heard.has(Event::AnyTurnStart);
        let has_cooldowns = !model.kind_of(unit).cooldowns.is_empty();
        let (turns, strikes, traces) = Default::default();
        (is_plain && has_plain_turns && routine.selector.team != model.unit(unit).team)
            .then_some(Self { routine, step, urn, has_cooldowns, turns, strikes, traces })
    }
}

impl<'m> Swings<'m> {
    /// The model's urns must have been filled.
    pub(crate) fn new(model: &'m Model) -> Self {
        let swings = model.unit_ids().map(|unit| Swing::of(model, unit)).collect();
        Self { swings, damage: vec![[0; 2]; model.units.len()] }
    }

    #[inline(always)]
    pub(super) fn of(&mut self, unit: UnitId) -> Option<(&mut Swing<'m>, &mut [[u64; 2]])> {
        Some((self.swings.get_mut(unit.index())?.as_mut()?, &mut self.damage))
    }

    /// The `hp` that each unit has dealt and taken since the last call.
    pub(crate) fn collect_damage(&mut self) -> impl Iterator<Item = [u64; 2]> {
        self.damage.iter_mut().map(std::mem::take)
    }

    /// Tells each thing that was counted, and how often it happened.
    pub(crate) fn tell(&self, mut tell: impl FnMut(Swung, u64)) {
        for (dealer, swing) in (0..).map(UnitId).zip(&self.swings) {
            let Some(swing) = swing else { continue };
            let Routine { rule, deed, .. } = swing.routine;
            tell(Swung::Marked(Mark::Ruled(rule)), swing.turns);
            tell(Swung::Marked(Mark::Used(deed)), swing.turns);
            for bin in swing.strikes.bins() {
                let amount = bin.low.checked_sub(1);
                if swing.step.hit.is_some() {
                    let tried = Mark::Tried { deed, target: dealer, hit: amount.is_some() };
                    tell(Swung::Marked(tried), bin.weight);
                }
                if let Some(amount) = amount {
                    tell(Swung::Blow { deed, dealer, amount }, bin.weight);
                }
            }
            for bin in swing.traces.bins() {
                for &(odds, above_one) in &swing.urn.traces[bin.low as usize].odds {
                    tell(Swung::Marked(Mark::Odds { odds, above_one }), bin.weight);
                }
            }
        }
    }
}

impl<'m, C: Chance, O: Observer> Battle<'m, C, O> {
    /// The turn of a unit that holds no effect.
    #[inline(always)]
    pub(super) fn swing(
        &mut self,
        user: UnitId,
        (swing, damage): (&mut Swing<'m>, &mut [[u64; 2]]),
    ) -> Flow<Phase> {
        let target = match self.aim_routine(&swing.routine)? {
            ControlFlow::Break(phase) => return Ok(phase),
            ControlFlow::Continue(target) => target,
        };
        let tray = swing.urn.trays.get(target.index()).filter(|_| self.state.is_bare(target));
        let Some(&Some(tray)) = tray else {
            return self.strike_routinely(&swing.routine, target);
        };
        swing.turns += 1;
        for _ in 0..swing.routine.repeats {
            self.count_step(swing.step)?;
            let draw = self.chance.draw().expect("only sampled battles have swings");
            let fate = swing.urn.fate(tray, draw);
            if let Some(trace) = fate.trace.checked_sub(1) {
                swing.traces.add(trace.into(), 1);
            }
            let (hp, amount) = (&mut self.state.cells[target.index()], u64::from(fate.damage));
            if f64::from(fate.damage) >= *hp {
                return self.fell(swing, target, fate.damage.into());
            }
            // A miss has a damage of 0.
            *hp -= f64::from(fate.damage);
            damage[user.index()][0] += amount;
            damage[target.index()][1] += amount;
            swing.strikes.add(amount + u64::from(fate.reached == Reached::End), 1);
        }
        if swing.has_cooldowns {
            return Ok(Phase::TurnEnd);
        }
        self.state.in_turn = false;
        Ok(Phase::Turn)
    }

    #[inline(never)]
    fn fell(&mut self, swing: &Swing<'m>, target: UnitId, amount: f64) -> Flow<Phase> {
        let mut frame = Frame { deed: swing.routine.deed, ..Frame::of(self.state.actor) };
        frame.cast(Role::Target, target);
        if swing.step.hit.is_some() {
            self.mark(Mark::Tried { deed: frame.deed, target, hit: true });
        }
        self.blow(&frame, amount)?;
        self.end_action()
    }
}
