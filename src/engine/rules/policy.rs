//! Choosing an action by a policy's rules and weights.

use super::targets::Targets;
use super::{Frame, Rules};
use crate::engine::Cause;
use crate::formula::Role;
use crate::ids::RuleId;
use crate::model::{Action, MOST_REPEATS, Rule, Sequence, Weight};
use crate::program::Value;

/// Is given the chosen action, the [`number`] of the rule that chose it, and its targets. It must jump away or leave.
pub(super) type OnChoice<'a, 'b> = &'a dyn Fn(&'b Action, Value<'b>, Targets<'b>);

/// A rule as one number, where 0 stands for none.
pub(super) fn number(rule: RuleId) -> u32 {
    rule.0 + 1
}

impl<'b> Rules<'b> {
    /// The first rule that applies decides. If none does, the sequence does, then the weights, and failing those the actor passes.
    pub(super) fn follow_plan(&self, frame: &Frame<'b>, on_choice: OnChoice<'_, 'b>) {
        let (code, (_, kind)) = (self.code, self.actor_kind(frame));
        let at_rest =
            || kind.plan.rest.iter().for_each(|rule| self.try_rule(rule, true, frame, on_choice));
        code.either(code.get(self.storage.course.resting), at_rest, || {
            kind.plan.rules.iter().for_each(|rule| self.try_rule(rule, false, frame, on_choice));
            kind.plan.sequence.iter().for_each(|it| self.follow_sequence(it, frame, on_choice));
            self.draw_action(&kind.plan.weights, frame, on_choice);
        });
        if code.is_reachable() {
            on_choice(&kind.actions[kind.pass.index()], code.value(0), self.just(frame.actor()));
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
                on_choice(action, code.value(number(rule.row)), targets);
            }
        });
    }

    /// The sequence moves on whether or not its action is usable.
    fn follow_sequence(&self, sequence: &Sequence, frame: &Frame<'b>, on_choice: OnChoice<'_, 'b>) {
        let (code, length) = (self.code, sequence.entries.len());
        code.match_index(self.next_in_sequence(sequence, frame), length, |place| {
            if let Some((row, action)) = sequence.entries[place] {
                let action = &self.actor_kind(frame).1.actions[action.index()];
                code.when(self.is_usable(action, frame), || {
                    on_choice(action, code.value(number(row)), self.select(&action.target, frame))
                });
            }
        });
    }

    /// Moves the actor's sequence on as its plan would have, when someone else has chosen for it.
    pub(super) fn keep_up_sequence(&self, frame: &Frame<'b>) {
        let (code, plan) = (self.code, &self.actor_kind(frame).1.plan);
        let Some(sequence) = &plan.sequence else { return };
        code.block(|end| {
            code.jump_if(code.get(self.storage.course.resting), end);
            plan.rules
                .iter()
                .for_each(|rule| self.try_rule(rule, false, frame, &|_, _, _| code.jump(end)));
            self.next_in_sequence(sequence, frame);
        });
    }

    fn next_in_sequence(&self, sequence: &Sequence, frame: &Frame<'b>) -> Value<'b> {
        let last = sequence.entries.len() - 1;
        let place = self.cell(frame.actor(), sequence.column).assume(0.0, last as f64);
        self.set_stat(frame.actor(), sequence.column, place.lt(last).select(place + 1, 0));
        place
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
                    code.value(number(entry.row)),
                    self.select(&action(entry).target, frame),
                );
            }
        });
    }
}
