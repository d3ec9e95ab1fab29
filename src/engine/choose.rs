//! Choosing an action: by a policy's rules and weights, or by asking.

use super::action::Obstacle;
use super::{Battle, Cause, Fault, Flow, Frame, Mark, Note, Observer, Phase};
use crate::chance::Chance;
use crate::formula::Role;
use crate::ids::{MoveId, RuleId, UnitId};
use crate::model::{Action, Kind, MOST_REPEATS, Plan, Rule, Weight};

/// An answer to [`Phase::Ask`]. At rest, `pass` ends the unit's rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Choice {
    pub(crate) action: MoveId,
    /// Present where the action leaves the choice of a target.
    pub(crate) target: Option<UnitId>,
}

impl<'m, C: Chance, O: Observer> Battle<'m, C, O> {
    #[inline(always)]
    pub(super) fn choose(&mut self) -> Flow<Phase> {
        match self.routines[self.state.actor.index()] {
            Some(routine) if !C::PAUSES && !self.state.resting && self.actions_taken == 0 => {
                self.follow_routine(&routine)
            }
            _ if self.model.unit(self.state.actor).mind.is_some() => Ok(Phase::Ask),
            _ => self.deliberate(0),
        }
    }

    /// Follows the actor's plan, whose first few rules are known not to apply.
    #[inline(never)]
    pub(super) fn deliberate(&mut self, rules_tried: usize) -> Flow<Phase> {
        let (action, rule) = self.follow_plan(rules_tried)?;
        self.take(action, rule)
    }

    /// What the actor's plan would answer to [`Phase::Ask`].
    pub(crate) fn consult(&mut self) -> Result<Choice, Fault> {
        let (action, _) = self.inspect(|battle| battle.follow_plan(0))?;
        let target = self.state.picked.drain(..).next().filter(|_| action.leaves_choice);
        Ok(Choice { action: action.position, target: target.map(|pick| pick.unit) })
    }

    /// The action and the rule that chose it. Its targets are left on `picked`.
    #[inline(always)]
    fn follow_plan(&mut self, rules_tried: usize) -> Flow<(&'m Action, Option<RuleId>)> {
        let kind = self.model.kind_of(self.state.actor);
        let Plan { rules, weights, rest } = &kind.plan;
        let (rules, weights) =
            if self.state.resting { (rest, &[][..]) } else { (rules, &weights[..]) };
        match self.first_that_applies(&rules[rules_tried..])? {
            Some((action, row)) => Ok((action, Some(row))),
            None => self.fall_back(kind, weights),
        }
    }

    #[inline(never)]
    pub(super) fn first_that_applies(
        &mut self,
        rules: &[Rule],
    ) -> Flow<Option<(&'m Action, RuleId)>> {
        let (kind, mut frame) = (self.model.kind_of(self.state.actor), Frame::of(self.state.actor));
        for rule in rules {
            let action = &kind.actions[rule.action.index()];
            if self.applies(rule, action, &mut frame)? {
                if self.state.resting && self.actions_taken == MOST_REPEATS && action.id.is_some() {
                    return Err(self.fail(rule.site, Cause::EndlessRest));
                }
                return Ok(Some((action, rule.row)));
            }
        }
        Ok(None)
    }

    /// If the rule applies, its targets are left on `picked`.
    #[inline(always)]
    fn applies(&mut self, rule: &Rule, action: &Action, frame: &mut Frame) -> Flow<bool> {
        if self.obstacle(action, frame)?.is_some() {
            return Ok(false);
        }
        self.select(rule.on.as_ref().unwrap_or(&action.target), frame)?;
        let Some(first) = self.state.picked.first() else { return Ok(false) };
        frame.cast(Role::Target, first.unit);
        let holds = self.holds(rule.condition.as_ref(), frame)?;
        if !holds {
            self.state.picked.clear();
        }
        Ok(holds)
    }

    /// Draws among the usable actions that have a weight, or else passes.
    #[inline(never)]
    fn fall_back(
        &mut self,
        kind: &'m Kind,
        weights: &[Weight],
    ) -> Flow<(&'m Action, Option<RuleId>)> {
        let frame = Frame::of(self.state.actor);
        let mut usable = smallvec::SmallVec::<[&Weight; 16]>::new();
        for entry in weights {
            if self.is_usable(&kind.actions[entry.action.index()], &frame)? {
                let weight = self.not_negative(&entry.weight, &frame)?;
                if weight > 0.0 {
                    self.scratch.push(weight);
                    usable.push(entry);
                }
            }
        }
        let drawn = match usable[..] {
            [] => None,
            [only] => Some(only),
            _ => Some(usable[self.chance.weighted(&self.scratch)]),
        };
        self.scratch.clear();
        let action = &kind.actions[drawn.map_or(kind.pass, |entry| entry.action).index()];
        self.select(&action.target, &frame)?;
        Ok((action, drawn.map(|entry| entry.row)))
    }

    /// The actor takes the action, on the targets in `picked`.
    #[inline(never)]
    pub(super) fn take(&mut self, action: &'m Action, rule: Option<RuleId>) -> Flow<Phase> {
        let stops_resting = self.state.resting && action.id.is_none();
        if self.state.resting && !stops_resting {
            self.note(Note::Rest);
        }
        if let Some(row) = rule {
            self.mark(Mark::Ruled(self.model.unit(self.state.actor).rule(row)));
        }
        if stops_resting {
            self.state.picked.clear();
            return Ok(Phase::Rest);
        }
        if self.actions_taken == MOST_REPEATS {
            let cause = if self.state.resting { Cause::EndlessRest } else { Cause::EndlessTurn };
            return Err(self.fail(action.site, cause));
        }
        self.actions_taken += 1;
        self.act(action)
    }

    /// Everything that the actor could do now, in listed order. At rest, stopping comes first.
    pub(crate) fn options(&mut self, options: &mut Vec<Choice>) -> Result<(), Fault> {
        let (kind, resting) = (self.model.kind_of(self.state.actor), self.state.resting);
        let frame = Frame::of(self.state.actor);
        let pass = Choice { action: kind.pass, target: None };
        options.clear();
        options.extend(resting.then_some(pass));
        self.inspect(|battle| {
            for action in kind.listed_actions() {
                if (resting && !action.anywhere) || !battle.is_usable(action, &frame)? {
                    continue;
                }
                let choice = Choice { action: action.position, target: None };
                if action.leaves_choice {
                    battle.gather(&action.target, &frame)?;
                    let targets = battle.state.picked.drain(..);
                    options
                        .extend(targets.map(|pick| Choice { target: Some(pick.unit), ..choice }));
                } else {
                    options.push(choice);
                }
            }
            Ok(())
        })?;
        if options.is_empty() {
            options.push(pass);
        }
        Ok(())
    }

    /// Why the actor cannot use one of its actions now.
    pub(crate) fn why_unusable(&mut self, action: MoveId) -> Result<Option<Obstacle>, Fault> {
        let action = &self.model.kind_of(self.state.actor).actions[action.index()];
        let frame = Frame::of(self.state.actor);
        self.inspect(|battle| match battle.obstacle(action, &frame)? {
            None if !battle.finds_someone(&action.target, &frame)? => Ok(Some(Obstacle::NoTarget)),
            obstacle => Ok(obstacle),
        })
    }

    /// Answers [`Phase::Ask`] with one of [`Self::options`], or with `pass`.
    pub(crate) fn decide(&mut self, choice: Choice) -> Result<(), Fault> {
        let action = &self.model.kind_of(self.state.actor).actions[choice.action.index()];

        let aimed = match choice.target {
            Some(target) => {
                self.pick(target);
                Ok(0)
            }
            None => self.select(&action.target, &Frame::of(self.state.actor)),
        };
        let next = aimed.and_then(|_| self.take(action, None));
        self.arrive(next)
    }
}
