//! Choosing an action by a policy's rules and weights.

use super::targets::Targets;
use super::{Frame, Rules};
use crate::engine::Cause;
use crate::formula::Role;
use crate::ids::RuleId;
use crate::model::{Action, MOST_REPEATS, Rule, Weight};

/// Is given the chosen action, the rule that chose it and its targets. It must jump away or leave.
pub(super) type OnChoice<'a, 'b> = &'a dyn Fn(&'b Action, Option<RuleId>, Targets<'b>);

impl<'b> Rules<'b> {
    /// The first rule that applies decides. If none does, the weights do, and failing those the actor passes.
    pub(super) fn follow_plan(&self, frame: &Frame<'b>, on_choice: OnChoice<'_, 'b>) {
        let (code, (_, kind)) = (self.code, self.actor_kind(frame));
        let at_rest =
            || kind.plan.rest.iter().for_each(|rule| self.try_rule(rule, true, frame, on_choice));
        code.either(code.get(self.storage.course.resting), at_rest, || {
            kind.plan.rules.iter().for_each(|rule| self.try_rule(rule, false, frame, on_choice));
            self.draw_action(&kind.plan.weights, frame, on_choice);
        });
        if code.is_reachable() {
            on_choice(&kind.actions[kind.pass.index()], None, self.just(frame.actor()));
        }
    }

    /// A rule applies if its action is usable, it finds a target, and its condition holds of the first.
    fn try_rule(&self, rule: &Rule, at_rest: bool, frame: &Frame<'b>, on_choice: OnChoice<'_, 'b>) {
        let (code, action) = (self.code, &self.actor_kind(frame).1.actions[rule.action.index()]);
        code.block(|next_rule| {
            code.jump_unless(self.meets_all(action, frame), next_rule);
            let targets = self.select(rule.on.as_ref().unwrap_or(&action.target), frame);
            code.jump_unless(targets.has_any(), next_rule);
            let aimed = frame.with(Role::Target, self.first_target(&targets));
            code.jump_unless(self.holds(rule.condition.as_ref(), &aimed), next_rule);
            if at_rest && action.id.is_some() {
                let actions_taken = code.get(self.storage.course.actions_taken);
                self.check(actions_taken.lt(MOST_REPEATS), rule.site, Cause::EndlessRest, &[]);
            }
            if code.is_reachable() {
                on_choice(action, Some(rule.row), targets);
            }
        });
    }

    /// Draws among the usable actions that have a weight, if there are any.
    fn draw_action(&self, entries: &[Weight], frame: &Frame<'b>, on_choice: OnChoice<'_, 'b>) {
        let (code, (_, kind)) = (self.code, self.actor_kind(frame));
        let action = |entry: &Weight| &kind.actions[entry.action.index()];
        let weights = entries.iter().map(|entry| {
            let weight = || self.not_negative(self.value(&entry.weight, frame), entry.weight.site);
            code.choose(self.is_usable(action(entry), frame), weight, || code.value(0))
        });
        let weights: Vec<_> = weights.collect();
        code.match_index(code.roll_weighted(&weights), entries.len() + 1, |drawn| {
            if let Some(entry) = entries.get(drawn).filter(|_| !weights[drawn].is_never()) {
                on_choice(
                    action(entry),
                    Some(entry.row),
                    self.select(&action(entry).target, frame),
                );
            }
        });
    }
}
