//! Using an action: whether it can be used, paying for it, and running it on each target.

use super::state::{Pick, Progress};
use super::{Battle, Cause, Flow, Frame, Mark, Note, Observer, Phase};
use crate::chance::Chance;
use crate::formula::{Role, number};
use crate::ids::{Column, EffectId, MoveId, UnitId};
use crate::model::{Action, Cost, DEEPEST_CHAIN, Event, HP, MOST_REPEATS};

/// Why an action is not usable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Obstacle {
    Blocked(EffectId),
    Cooldown,
    Requires,
    Cost { column: Column, amount: f64 },
    NoTarget,
}

impl<'m, C: Chance, O: Observer> Battle<'m, C, O> {
    /// Anything but the lack of a target.
    #[inline(always)]
    pub(super) fn obstacle(&mut self, action: &Action, frame: &Frame) -> Flow<Option<Obstacle>> {
        let user = frame.unit(Role::Actor);
        if self.model.has_blocks
            && let Some(effect) = self.blocker(user, action)
        {
            return Ok(Some(Obstacle::Blocked(effect)));
        }
        if action.cooldown.as_ref().is_some_and(|&(column, _)| self.state.cell(user, column) != 0.0)
        {
            return Ok(Some(Obstacle::Cooldown));
        }
        if !self.holds(action.requires.as_ref(), frame)? {
            return Ok(Some(Obstacle::Requires));
        }
        for cost in &action.costs {
            let (column, amount) = (cost.column, self.not_negative(&cost.amount, frame)?);
            let has = self.state.cell(user, column);
            if if column == HP { has <= amount } else { number::less(has, amount) } {
                return Ok(Some(Obstacle::Cost { column, amount }));
            }
        }
        Ok(None)
    }

    pub(super) fn is_usable(&mut self, action: &Action, frame: &Frame) -> Flow<bool> {
        Ok(self.obstacle(action, frame)?.is_none() && self.finds_someone(&action.target, frame)?)
    }

    /// Starts the actor's own action, on the targets in `picked`.
    #[inline(always)]
    pub(super) fn act(&mut self, action: &'m Action) -> Flow<Phase> {
        self.state.acting = true;
        let mut frame = self.frame_for(self.state.actor, action);
        let progress = self.begin(action, &mut frame, 0)?;
        self.carry_on(action, &mut frame, progress)
    }

    /// Takes the actor's own action up again between two targets.
    #[inline(never)]
    pub(super) fn go_on(&mut self) -> Flow<Phase> {
        let progress = self.state.progress;
        let action = &self.model.kind_of(self.state.actor).actions[progress.action.index()];
        let mut frame = self.frame_for(self.state.actor, action);
        frame.total = progress.total;
        self.carry_on(action, &mut frame, Some(progress))
    }

    #[inline(always)]
    fn carry_on(
        &mut self,
        action: &'m Action,
        frame: &mut Frame,
        progress: Option<Progress>,
    ) -> Flow<Phase> {
        if let Some(mut progress) = progress {
            while self.strike(action, frame, &mut progress)? {
                if C::PAUSES {
                    self.state.progress = Progress { total: frame.total, ..progress };
                    return Ok(Phase::Strike);
                }
            }
            self.conclude(action, frame)?;
        }
        self.state.picked.clear();
        self.end_action()
    }

    #[inline(always)]
    pub(super) fn end_action(&mut self) -> Flow<Phase> {
        self.state.acting = false;
        self.note(Note::Done);
        let wants_more = std::mem::take(&mut self.state.again) | self.state.resting;
        self.settle()?;
        Ok(match (wants_more && self.state.is_awake(self.state.actor), self.state.resting) {
            (true, _) => Phase::Choose,
            (false, true) => Phase::Rest,
            (false, false) => Phase::TurnEnd,
        })
    }

    /// A `use` step: on `target`, or else on the action's own selector.
    #[inline(never)]
    pub(super) fn use_action(
        &mut self,
        user: UnitId,
        action: MoveId,
        target: Option<UnitId>,
    ) -> Flow {
        let action = &self.model.kind_of(user).actions[action.index()];
        let mut frame = self.frame_for(user, action);
        if !self.state.is_awake(user) || !self.is_usable(action, &frame)? {
            return Ok(());
        }
        if self.uses == DEEPEST_CHAIN {
            return Err(self.fail(action.site, Cause::TooDeep));
        }
        let first_target = self.state.picked.len();
        match target {
            Some(unit) => self.pick(unit),
            None => _ = self.select(&action.target, &frame)?,
        }
        self.uses += 1;
        self.keeping(action.registers.clone(), |battle| {
            let Some(mut progress) = battle.begin(action, &mut frame, first_target)? else {
                return Ok(());
            };
            while battle.strike(action, &mut frame, &mut progress)? {}
            battle.conclude(action, &mut frame)
        })?;
        self.uses -= 1;
        self.note(Note::Done);
        self.state.picked.truncate(first_target);
        Ok(())
    }

    #[inline(always)]
    fn frame_for(&self, user: UnitId, action: &Action) -> Frame {
        Frame { deed: self.model.unit(user).deed(action), ..Frame::of(user) }
    }

    /// Everything before the first target. Gives `None` if the cast fails.
    #[inline(always)]
    fn begin(
        &mut self,
        action: &'m Action,
        frame: &mut Frame,
        first_target: usize,
    ) -> Flow<Option<Progress>> {
        self.mark(Mark::Used(frame.deed));
        let repeats = self.prepare(action, frame)?;
        Ok(repeats.map(|repeats_left| Progress {
            action: action.position,
            first_target,
            next_target: first_target,
            repeats_left,
            total: 0.0,
        }))
    }

    /// Gives the number of repeats, unless the cast fails.
    #[inline(always)]
    fn prepare(&mut self, action: &'m Action, frame: &mut Frame) -> Flow<Option<u32>> {
        if !action.costs.is_empty() {
            self.pay(&action.costs, frame)?;
        }
        if let Some((column, turns)) = &action.cooldown {
            let turns = self.count(turns, frame)?;
            self.start_cooldown(frame.unit(Role::Actor), *column, turns);
        }
        if let Some((success, watch)) = &action.success
            && !self.test(success, *watch, frame)?
        {
            self.mark(Mark::Fizzled(frame.deed));
            return Ok(None);
        }
        if !action.before.is_empty() {
            self.run(&action.before, frame)?;
        }
        let Some(repeat) = &action.repeat else { return Ok(Some(1)) };
        match self.count(repeat, frame)? {
            repeats if repeats > MOST_REPEATS.into() => {
                Err(self.fail(repeat.site, Cause::TooManyRepeats))
            }
            repeats => Ok(Some(repeats as u32)),
        }
    }

    fn pay(&mut self, costs: &[Cost], frame: &Frame) -> Flow {
        let unit = frame.unit(Role::Actor);
        for cost in costs {
            self.value(&cost.amount, frame)?;
        }
        for &Cost { column, ref amount } in costs {
            let was = self.state.cell(unit, column);
            self.state.cells[column.index() + unit.index()] =
                number::sum(was, -self.get(amount.result));
            self.note(Note::Stored { unit, column, was, paid: true });
        }
        Ok(())
    }

    /// Runs the steps on the next target. True if there are more to come.
    #[inline(always)]
    fn strike(
        &mut self,
        action: &'m Action,
        frame: &mut Frame,
        progress: &mut Progress,
    ) -> Flow<bool> {
        let user = frame.unit(Role::Actor);
        if progress.repeats_left == 0 || !self.state.is_awake(user) {
            return Ok(false);
        }
        let pick = self.state.picked[progress.next_target];
        progress.next_target += 1;
        if progress.next_target == self.state.picked.len() {
            progress.next_target = progress.first_target;
            progress.repeats_left -= 1;
        }
        if self.can_strike(user, pick) {
            self.strike_at(action, frame, pick)?;
        }
        Ok(progress.repeats_left > 0)
    }

    /// False if the user has fallen, or the target has since it was chosen.
    #[inline(always)]
    pub(super) fn can_strike(&self, user: UnitId, pick: Pick) -> bool {
        self.state.is_awake(user) && (self.state.is_alive(pick.unit) || !pick.stood)
    }

    #[inline(always)]
    pub(super) fn strike_at(&mut self, action: &'m Action, frame: &mut Frame, pick: Pick) -> Flow {
        let (user, target) = (frame.unit(Role::Actor), pick.unit);
        self.note(Note::Aimed(target));
        if self.provokes(Event::Targeted, user, target) {
            self.fire(Event::Targeted, target, user, 0.0)?;
            if !self.can_strike(user, pick) {
                return Ok(());
            }
        }
        frame.cast(Role::Target, target);
        frame.dealt = 0.0;
        self.run(&action.steps, frame)?;
        if self.provokes(Event::Attacked, user, target)
            && self.state.is_alive(user)
            && self.state.is_alive(target)
        {
            self.fire(Event::Attacked, target, user, 0.0)?;
        }
        Ok(())
    }

    /// An action used inside a trigger provokes nothing, so two counter-attackers cannot loop.
    #[inline(always)]
    fn provokes(&self, event: Event, user: UnitId, target: UnitId) -> bool {
        self.model.heard.has(event)
            && self.running.is_empty()
            && self.model.unit(user).team != self.model.unit(target).team
    }

    #[inline(always)]
    fn conclude(&mut self, action: &'m Action, frame: &mut Frame) -> Flow {
        let user = frame.unit(Role::Actor);
        if action.after.is_empty() || !self.state.is_awake(user) {
            return Ok(());
        }
        frame.cast(Role::Target, user);
        frame.dealt = frame.total;
        self.run(&action.after, frame)
    }

    /// A cooldown's cell holds twice the user's turns to sit out, plus 1 until the turn changes.
    fn start_cooldown(&mut self, user: UnitId, column: Column, turns: u64) {
        let cell = column.index() + user.index();
        self.state.cells[cell] = (2 * turns + 1) as f64;
        self.state.just_used.push(cell);
    }

    /// Counts a turn off the cooldowns that were not started in it.
    #[inline(always)]
    pub(super) fn cool_down(&mut self, unit: UnitId) {
        for column in &self.model.kind_of(unit).cooldowns {
            let cell = &mut self.state.cells[column.index() + unit.index()];
            if *cell != 0.0 && *cell as i64 % 2 == 0 {
                *cell -= 2.0;
            }
        }
    }

    #[inline(always)]
    pub(super) fn change_of_turn(&mut self) {
        while let Some(cell) = self.state.just_used.pop() {
            self.state.cells[cell] -= 1.0;
        }
    }
}
