//! The commonest routine: blows from an urn, between two units that hold no effect.
//!
//! Nothing reacts to such a blow unless it fells. So it only lowers `hp`, with no branch on whether it hit, and is
//! counted here rather than marked. `replay` plays the same rolls the long way, and is tested against this.

use super::routine::Routine;
use super::{Battle, Flow, Frame, Mark, Observer, Phase};
use crate::chance::{Chance, Lots, Tray};
use crate::formula::Role;
use crate::ids::{DeedId, UnitId};
use crate::model::{Event, Fate, Model, Reached, Step, Urn};

/// For all units together, which bounds the memory of a thread's counts.
const MOST_COUNTS: usize = 1 << 18;

/// For each unit.
#[derive(Debug)]
pub(crate) struct Swings<'m> {
    swings: Vec<Option<Swing<'m>>>,
    /// Dealt and taken, since it was last collected.
    damage: Vec<[u64; 2]>,
}

/// A routine whose only step may miss, and otherwise only deals damage.
#[derive(Debug)]
struct Swing<'m> {
    routine: Routine<'m>,
    step: &'m Step,
    urn: &'m Urn,
    /// The urn's, at hand.
    trays: &'m [Option<Tray>],
    lots: &'m Lots,
    has_cooldowns: bool,
    turns: u64,
    /// For each of the urn's fates, its damage and how often it came. Blows that fell are marked instead.
    counts: Vec<(u32, u64)>,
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
        let is_plain = step.miss.is_empty()
            && step.ops.is_empty()
            && routine.selector.team != model.unit(unit).team
            && !model.simultaneous
            && !model.heard.has(Event::AnyTurnStart);
        (is_plain && urn.fates.len() * model.units.len() <= MOST_COUNTS).then(|| Self {
            routine,
            step,
            urn,
            trays: &urn.trays,
            lots: &urn.lots,
            has_cooldowns: !model.kind_of(unit).cooldowns.is_empty(),
            turns: 0,
            counts: urn.fates.iter().map(|fate| (fate.damage, 0)).collect(),
        })
    }

    /// What comes before the blow.
    fn marks(&self, fate: Fate, target: UnitId) -> impl Iterator<Item = Mark> {
        let odds = self.urn.trace(fate).into_iter().flat_map(|trace| &trace.odds);
        let (deed, hit) = (self.routine.deed, fate.reached == Reached::End);
        odds.map(|&(odds, above_one)| Mark::Odds { odds, above_one })
            .chain(self.step.hit.is_some().then_some(Mark::Tried { deed, target, hit }))
    }
}

impl<'m> Swings<'m> {
    /// The model's urns must have been filled.
    pub(crate) fn new(model: &'m Model) -> Self {
        let swings = model.unit_ids().map(|unit| Swing::of(model, unit)).collect();
        Self { swings, damage: vec![[0; 2]; model.units.len()] }
    }

    /// The `hp` that each unit has dealt and taken since the last call.
    pub(crate) fn collect_damage(&mut self) -> impl Iterator<Item = [u64; 2]> {
        self.damage.iter_mut().map(std::mem::take)
    }

    /// Tells each thing that was counted, and how often it happened. Targets were not kept.
    pub(crate) fn tell(&self, mut tell: impl FnMut(Swung, u64)) {
        for (dealer, swing) in (0..).map(UnitId).zip(&self.swings) {
            let Some(swing) = swing else { continue };
            let Routine { rule, deed, .. } = swing.routine;
            tell(Swung::Marked(Mark::Ruled(rule)), swing.turns);
            tell(Swung::Marked(Mark::Used(deed)), swing.turns);
            for (&fate, &(_, count)) in swing.urn.fates.iter().zip(&swing.counts) {
                swing.marks(fate, dealer).for_each(|mark| tell(Swung::Marked(mark), count));
                if fate.reached == Reached::End {
                    tell(Swung::Blow { deed, dealer, amount: fate.damage.into() }, count);
                }
            }
        }
    }
}

impl<'m, C: Chance, O: Observer> Battle<'m, C, O> {
    /// Plays turns while they are swings that fell nobody, and then one more up to its end.
    #[inline(always)]
    pub(super) fn take_turns(&mut self, swings: &mut Swings<'m>) -> Flow<Phase> {
        let Swings { swings, damage } = swings;
        let mut next = self.pass_turn();
        while let Some(user) = next {
            let swing = swings.get_mut(user.index()).filter(|_| self.state.is_bare(user));
            let Some(Some(swing)) = swing else { return self.start_and_choose(user) };
            let routine = &swing.routine;
            if !routine.earlier_rules.is_empty()
                && let Some((action, row)) = self.first_that_applies(routine.earlier_rules)?
            {
                return self.take(action, Some(row));
            }
            let Some(target) = self.one_of_team(&routine.selector) else {
                return self.deliberate(routine.earlier_rules.len() + 1);
            };
            let tray = swing.trays.get(target.index()).filter(|_| self.state.is_bare(target));
            let Some(&Some(tray)) = tray else { return self.strike_routinely(routine, target) };
            swing.turns += 1;
            for _ in 0..routine.repeats {
                self.count_step(swing.step)?;
                let draw = self.chance.draw().expect("only sampled battles have swings");
                let fate = usize::from(swing.lots.pick(tray, draw));
                // A miss has a damage of 0.
                let (amount, count) = &mut swing.counts[fate];
                let hp = &mut self.state.cells[target.index()];
                if f64::from(*amount) >= *hp {
                    return self.fell(swing, swing.urn.fates[fate], target);
                }
                *hp -= f64::from(*amount);
                *count += 1;
                damage[user.index()][0] += u64::from(*amount);
                damage[target.index()][1] += u64::from(*amount);
            }
            if swing.has_cooldowns {
                return Ok(Phase::TurnEnd);
            }
            next = self.next_in_order();
        }
        self.state.in_turn = false;
        Ok(Phase::RoundEnd)
    }

    #[inline(never)]
    fn fell(&mut self, swing: &Swing<'m>, fate: Fate, target: UnitId) -> Flow<Phase> {
        let mut frame = Frame { deed: swing.routine.deed, ..Frame::of(self.state.actor) };
        frame.cast(Role::Target, target);
        swing.marks(fate, target).for_each(|mark| self.mark(mark));
        self.blow(&frame, fate.damage.into())?;
        self.end_action()
    }
}
