//! Selectors: finding units, and taking some of them.

use super::state::Pick;
use super::{Battle, Flow, Frame, Observer};
use crate::chance::Chance;
use crate::formula::{Extreme, Formula, Group, Life, OneOfTeam, Role, Selector, Take, number};
use crate::ids::{TeamId, UnitId};

impl<C: Chance, O: Observer> Battle<'_, C, O> {
    /// Pushes the units that the selector takes on `picked`, in listed order, and returns where they start.
    #[inline(always)]
    pub(super) fn select(&mut self, selector: &Selector, frame: &Frame) -> Flow<usize> {
        let start = self.state.picked.len();
        match selector.one_of_team() {
            Some(aim) if !self.state.resting => {
                if let Some(unit) = self.one_of_team(&aim) {
                    self.state.picked.push(Pick { unit, stood: true });
                }
            }
            _ => self.select_slowly(selector, frame)?,
        }
        Ok(start)
    }

    pub(super) fn finds_someone(&mut self, selector: &Selector, frame: &Frame) -> Flow<bool> {
        match (selector.group, self.whole_team(selector), &selector.take) {
            (Group::Just(_), ..) => Ok(true),
            (_, Some(team), Take::One | Take::All) => {
                Ok(!self.state.living[team.index()].is_empty())
            }
            _ => {
                let start = self.gather(selector, frame)?;
                let found = self.state.picked.len() > start;
                self.state.picked.truncate(start);
                Ok(found && self.wanted(selector, frame)? > 0)
            }
        }
    }

    #[inline(always)]
    pub(super) fn whole_team(&self, selector: &Selector) -> Option<TeamId> {
        selector.whole_team.filter(|_| !self.state.resting)
    }

    #[inline(always)]
    pub(super) fn pick(&mut self, unit: UnitId) {
        self.state.picked.push(Pick { unit, stood: self.state.is_alive(unit) });
    }

    /// The common case of [`Self::select_slowly`], with no list made and no formula run.
    #[inline(always)]
    pub(super) fn one_of_team(&mut self, selector: &OneOfTeam) -> Option<UnitId> {
        let units = &self.state.living[selector.team.index()];
        let &first = units.first()?;
        let Some((column, sign)) = selector.by else {
            return Some(if selector.first {
                first
            } else {
                units[self.chance.below(units.len() as u64) as usize]
            });
        };
        let cells = &self.state.cells[column.index()..];
        let rank = |unit: UnitId| -> f64 { sign * cells[unit.index()] };
        let (mut best, mut best_rank) = (first, rank(first));
        for &unit in &units[1..] {
            let rank = rank(unit);
            best = std::hint::select_unpredictable(rank < best_rank, unit, best);
            best_rank = if rank < best_rank { rank } else { best_rank };
        }
        if selector.first {
            return Some(best);
        }
        let mut tied = units.iter().copied().filter(|&unit| rank(unit) == best_rank);
        tied.nth(self.chance.below(tied.clone().count() as u64) as usize)
    }

    #[inline(never)]
    fn select_slowly(&mut self, selector: &Selector, frame: &Frame) -> Flow {
        let start = self.gather(selector, frame)?;
        let (found, wanted) = (self.state.picked.len() - start, self.wanted(selector, frame)?);
        if wanted == 0 {
            self.state.picked.truncate(start);
        } else if wanted == 1 && found > 1 && selector.by.is_none() {
            let place = if selector.first { 0 } else { self.chance.below(found as u64) as usize };
            self.state.picked.swap(start, start + place);
            self.state.picked.truncate(start + 1);
        } else if wanted < found {
            self.narrow(selector, frame, start, wanted)?;
        }
        Ok(())
    }

    fn wanted(&mut self, selector: &Selector, frame: &Frame) -> Flow<usize> {
        Ok(match &selector.take {
            Take::One => 1,
            Take::All => usize::MAX,
            Take::Count(count) => self.count(count, frame)?.try_into().unwrap_or(usize::MAX),
        })
    }

    /// Pushes every unit that the selector allows on `picked`, and returns where they start.
    pub(super) fn gather(&mut self, selector: &Selector, frame: &Frame) -> Flow<usize> {
        let start = self.state.picked.len();
        if let Some(team) = self.whole_team(selector) {
            let living = &self.state.living[team.index()];
            self.state.picked.extend(living.iter().map(|&unit| Pick { unit, stood: true }));
        } else if let Group::Just(who) = selector.group {
            self.consider(selector, frame.who(who), frame)?;
        } else {
            for team in (0..self.model.teams.len()).map(TeamId::new) {
                if self.looks_at(selector, team, frame) {
                    for unit in self.state.present(self.model, team) {
                        self.consider(selector, unit, frame)?;
                    }
                }
            }
        }
        Ok(start)
    }

    fn looks_at(&self, selector: &Selector, team: TeamId, frame: &Frame) -> bool {
        let is_own = || -> bool { team == self.model.unit(frame.who(selector.of)).team };
        let in_group = match selector.group {
            Group::Enemies => !is_own(),
            Group::Allies => is_own(),
            Group::Team(named) => team == named,
            Group::Just(_) | Group::Everyone | Group::CopiesOf(_) => true,
        };
        in_group && (!self.state.resting || is_own())
    }

    #[inline(always)]
    fn consider(&mut self, selector: &Selector, unit: UnitId, frame: &Frame) -> Flow {
        if let Some(within) = &selector.within {
            let team = self.model.unit(unit).team;
            if !(self.looks_at(within, team, frame) && self.admits(within, unit, frame)?) {
                return Ok(());
            }
        }
        if self.admits(selector, unit, frame)? {
            self.pick(unit);
        }
        Ok(())
    }

    /// Whether a unit of a team that the selector looks at is allowed.
    #[inline(always)]
    fn admits(&mut self, selector: &Selector, unit: UnitId, frame: &Frame) -> Flow<bool> {
        let fits = (selector.life == Life::Any
            || (selector.life == Life::Living) == self.state.is_alive(unit))
            && !(selector.other && unit == frame.who(selector.of))
            && !matches!(selector.group, Group::CopiesOf(template) if self.model.unit(unit).template != template);
        let mut frame = *frame;
        frame.cast(Role::It, unit);
        Ok(fits && self.holds(selector.filter.as_ref(), &frame)?)
    }

    /// Keeps `wanted` of `picked[start..]`, which are more: the best, and then by chance or listed order.
    #[inline(never)]
    fn narrow(&mut self, selector: &Selector, frame: &Frame, start: usize, wanted: usize) -> Flow {
        let found = self.state.picked.len() - start;
        let ranks = self.scratch.len();
        let mut cut = 0.0;
        match &selector.by {
            Some((extreme, by)) => cut = self.rank(*extreme, by, frame, start, wanted)?,
            None => self.scratch.resize(ranks + found, cut),
        }
        let ranked = self.scratch[ranks..].iter();
        let mut places = wanted - ranked.clone().filter(|&&rank| number::less(rank, cut)).count();
        let mut tied = ranked.filter(|&&rank| number::equal(rank, cut)).count();
        let mut to_skip =
            if places == 1 && !selector.first { self.chance.below(tied as u64) } else { 0 };
        let by_lot = places > 1 && !selector.first;
        let mut kept = start;
        for place in 0..found {
            let rank = self.scratch[ranks + place];
            let mut keep = number::less(rank, cut);
            if places > 0 && number::equal(rank, cut) {
                keep = to_skip == 0
                    && (!by_lot
                        || places == tied
                        || self.chance.happens(places as f64 / tied as f64));
                (to_skip, tied, places) =
                    (to_skip.saturating_sub(1), tied - 1, places - usize::from(keep));
            }
            self.state.picked[kept] = self.state.picked[start + place];
            kept += usize::from(keep);
        }
        self.state.picked.truncate(kept);
        self.scratch.truncate(ranks);
        Ok(())
    }

    /// Pushes each candidate's rank on `scratch`, the least being best, and returns that of the last one wanted.
    fn rank(
        &mut self,
        extreme: Extreme,
        by: &Formula,
        frame: &Frame,
        start: usize,
        wanted: usize,
    ) -> Flow<f64> {
        let (mut frame, ranks) = (*frame, self.scratch.len());
        for place in start..self.state.picked.len() {
            frame.cast(Role::It, self.state.picked[place].unit);
            let rank = extreme.sign() * self.value(by, &frame)?;
            self.scratch.push(rank);
        }
        let copy = self.scratch.len();
        self.scratch.extend_from_within(ranks..);
        let cut = *self.scratch[copy..].select_nth_unstable_by(wanted - 1, f64::total_cmp).1;
        self.scratch.truncate(copy);
        Ok(cut)
    }
}
