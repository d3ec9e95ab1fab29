//! The commonest turn, without the bookkeeping that others need: a free action on one unit of a whole team.

use super::state::Pick;
use super::{Battle, Flow, Frame, Mark, Observer, Phase};
use crate::chance::Chance;
use crate::formula::{Formula, OneOfTeam, Problem};
use crate::ids::{DeedId, RuleId, UnitId};
use crate::model::{Action, MOST_REPEATS, Model, Rule};

/// The first of a unit's rules that nothing but a blocking effect or an empty team can stop.
#[derive(Clone, Copy, Debug)]
pub(super) struct Routine<'m> {
    pub(super) earlier_rules: &'m [Rule],
    pub(super) action: &'m Action,
    pub(super) selector: OneOfTeam,
    pub(super) rule: RuleId,
    pub(super) deed: DeedId,
    pub(super) repeats: u32,
}

impl<'m> Routine<'m> {
    pub(super) fn of(model: &'m Model, unit: UnitId) -> Option<Self> {
        let (kind, unit) = (model.kind_of(unit), model.unit(unit));
        let fixed_count = |formula: &Formula| -> Option<u32> {
            let count =
                Problem::check_count(model.layout.registers[formula.result.index()]).ok()?;
            (formula.is_constant() && count <= MOST_REPEATS.into()).then_some(count as u32)
        };
        let routine = |(position, rule): (usize, &'m Rule)| -> Option<Self> {
            let action = &kind.actions[rule.action.index()];
            let Action { requires: None, cooldown: None, success: None, .. } = action else {
                return None;
            };
            let is_free =
                action.costs.is_empty() && action.before.is_empty() && action.after.is_empty();
            let selector = rule.on.as_ref().unwrap_or(&action.target);
            Some(Self {
                earlier_rules: &kind.plan.rules[..position],
                action,
                selector: selector.one_of_team().filter(|_| is_free && rule.condition.is_none())?,
                rule: unit.rule(rule.row),
                deed: unit.deed(action),
                repeats: action.repeat.as_ref().map_or(Some(1), fixed_count)?,
            })
        };
        kind.plan.rules.iter().enumerate().find_map(routine).filter(|_| unit.mind.is_none())
    }
}

impl<'m, C: Chance, O: Observer> Battle<'m, C, O> {
    /// Rolls and tells just what [`Self::deliberate`] would. The solver takes that way, and is tested against this.
    #[inline(always)]
    pub(super) fn follow_routine(&mut self, routine: &Routine<'m>) -> Flow<Phase> {
        let &Routine { earlier_rules, action, ref selector, .. } = routine;
        if !earlier_rules.is_empty()
            && let Some((action, row)) = self.first_that_applies(earlier_rules)?
        {
            return self.take(action, Some(row));
        }
        let is_blocked = self.model.has_blocks && self.blocker(self.state.actor, action).is_some();
        match if is_blocked { None } else { self.one_of_team(selector) } {
            Some(target) => self.strike_routinely(routine, target),
            None => self.deliberate(earlier_rules.len() + 1),
        }
    }

    #[inline(never)]
    pub(super) fn strike_routinely(
        &mut self,
        routine: &Routine<'m>,
        target: UnitId,
    ) -> Flow<Phase> {
        let (user, &Routine { action, rule, deed, repeats, .. }) = (self.state.actor, routine);
        self.mark(Mark::Ruled(rule));
        (self.actions_taken, self.state.acting) = (1, true);
        self.mark(Mark::Used(deed));
        let (mut frame, pick) =
            (Frame { deed, ..Frame::of(user) }, Pick { unit: target, stood: true });
        for repeat in 0..repeats {
            if repeat > 0 && !self.can_strike(user, pick) {
                break;
            }
            self.strike_at(action, &mut frame, pick)?;
        }
        self.end_action()
    }
}
