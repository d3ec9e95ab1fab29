//! Damage and healing, falling and getting up.

use super::{Battle, Flow, Frame, Mark, Note, Observer};
use crate::chance::Chance;
use crate::formula::{Formula, Problem, Role, number};
use crate::ids::UnitId;
use crate::model::Event;

impl<C: Chance, O: Observer> Battle<'_, C, O> {
    /// An amount of damage or healing: whole, and never below 0.
    #[inline(always)]
    pub(super) fn whole_amount(&self, amount: f64) -> f64 {
        self.model.rounding.apply(if amount > 0.0 { amount } else { 0.0 })
    }

    /// Deals a whole amount of damage to the frame's target, and returns the `hp` that it really took.
    #[inline(always)]
    pub(super) fn blow(&mut self, frame: &Frame, mut amount: f64) -> Flow<f64> {
        let (dealer, victim) = (frame.unit(Role::Source), frame.unit(Role::Target));
        let heard = self.model.heard;

        if heard.has(Event::Incoming) && amount > 0.0 && self.state.is_alive(victim) {
            amount = self.fire(Event::Incoming, victim, dealer, amount)?;
        }
        let hp = self.state.hp(victim);
        if hp == 0.0 {
            return Ok(0.0);
        }
        let taken = if amount < hp { amount } else { hp };
        self.state.cells[victim.index()] = hp - taken;
        let (deed, whole) = (frame.deed, number::count_of);
        self.mark(Mark::Blow { deed, dealer, victim, amount: whole(amount), taken: whole(taken) });
        let mut felled = false;
        if taken == hp {
            felled = self.die(victim, dealer)?;
        } else if heard.has(Event::Damaged) && taken > 0.0 {
            self.fire(Event::Damaged, victim, dealer, taken)?;
        }
        if heard.has(Event::Damages) && taken > 0.0 && dealer != victim {
            self.fire(Event::Damages, dealer, victim, taken)?;
        }
        if heard.has(Event::Kill) && felled && dealer != victim {
            self.fire(Event::Kill, dealer, victim, 0.0)?;
        }
        Ok(taken)
    }

    /// The unit's `hp` has reached 0. True if it falls, which its `death` steps can prevent.
    #[inline(never)]
    fn die(&mut self, unit: UnitId, dealer: UnitId) -> Flow<bool> {
        self.update_living(unit);
        if self.model.heard.has(Event::Death) {
            self.state.standing[unit.index()].dying = true;
            self.fire(Event::Death, unit, dealer, 0.0)?;
            if !std::mem::take(&mut self.state.standing[unit.index()].dying) {
                return Ok(false);
            }
        }
        let standing = &mut self.state.standing[unit.index()];
        standing.just_fell = self.state.in_simultaneous_round;
        if !standing.owed_turn {
            self.lose_effects(unit);
        }
        self.note(Note::Fell(unit));
        Ok(true)
    }

    #[inline(never)]
    pub(super) fn heal(&mut self, frame: &Frame, amount: &Formula, cap: Option<&Formula>) -> Flow {
        let unit = frame.unit(Role::Target);
        let (was, value) = (self.state.hp(unit), self.value(amount, frame)?);
        if self.state.standing[unit.index()].just_fell || !self.state.is_present(self.model, unit) {
            return Ok(());
        }
        let mut hp = was + self.whole_amount(value);
        if let Some(cap) = cap {
            hp = hp.min(was.max(number::floor(self.value(cap, frame)?)));
        }
        self.state.cells[unit.index()] = self.checked(amount.site, Problem::check_size(hp))?;
        self.mark(Mark::Healed { deed: frame.deed, unit, amount: (hp - was) as u64 });
        if was == 0.0 && hp > 0.0 {
            self.update_living(unit);
            if !std::mem::take(&mut self.state.standing[unit.index()].dying) {
                self.note(Note::Revived(unit));
            }
        }
        Ok(())
    }

    /// The unit's `hp` has just reached 0, or just left it.
    fn update_living(&mut self, unit: UnitId) {
        let team = self.model.unit(unit).team;
        let (is_alive, has_reserve) =
            (self.state.is_alive(unit), self.state.has_reserve(self.model, team));
        let living = &mut self.state.living[team.index()];
        let place = living.partition_point(|&other| other < unit);
        if is_alive {
            living.insert(place, unit);
        } else {
            living.remove(place);
        }
        match (living.len(), is_alive, has_reserve) {
            (0, _, false) => self.state.contenders -= 1,
            (0, _, true) => self.state.waves_down += 1,
            (1, true, false) => self.state.contenders += 1,
            (1, true, true) => self.state.waves_down -= 1,
            _ => {}
        }
    }
}
