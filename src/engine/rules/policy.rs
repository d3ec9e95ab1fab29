//! Choosing an action by a policy's rules and weights.

use super::targets::Targets;
use super::{Frame, Rules, UnitRef};
use crate::engine::Cause;
use crate::formula::Role;
use crate::ids::RuleId;
use crate::model::{Action, Blunder, MOST_REPEATS, Rule, Sequence, WeightedAction};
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
        code.either(code.get(self.storage.schedule.resting), at_rest, || {
            kind.plan.rules.iter().for_each(|rule| self.try_rule(rule, false, frame, on_choice));
            kind.plan.sequence.iter().for_each(|it| self.follow_sequence(it, frame, on_choice));
            self.draw_action(&kind.plan.weights, frame, on_choice);
        });
        if code.is_reachable() {
            on_choice(&kind.actions[kind.pass.index()], code.value(0), self.just(frame.actor()));
        }
    }

    /// Perfect play makes its blunders once it has chosen, so that it plans without them. A player makes its own.
    pub(super) fn may_blunder(&self, unit: UnitRef<'b>) -> Value<'b> {
        self.code.load(self.tables.blunders_in_rules, unit) & !self.is_experimenting(unit)
    }

    /// With the unit's chance of a `blunder`, a choice in battle is that of `random`.
    pub(super) fn blunder(
        &self,
        may_blunder: Value<'b>,
        frame: &Frame<'b>,
        on_choice: OnChoice<'_, 'b>,
    ) {
        let (code, (_, kind)) = (self.code, self.actor_kind(frame));
        let Some(Blunder { chance, row }) = kind.blunder else { return };
        let is_in_battle = may_blunder & !code.get(self.storage.schedule.resting);
        code.when(code.both(is_in_battle, || code.roll_happens(code.value(chance))), || {
            let rule = code.value(row.map_or(0, number));
            self.choose_at_random(kind.listed_actions().iter().collect(), rule, frame, on_choice);
            on_choice(&kind.actions[kind.pass.index()], rule, self.just(frame.actor()));
        });
    }

    /// The unit is an expert of the team that is looking ahead.
    fn is_experimenting(&self, unit: UnitRef<'b>) -> Value<'b> {
        let team = self.code.get(self.storage.look_ahead.team);
        self.code.load(self.tables.is_expert, unit) & team.eq(self.team_of(unit) + 1)
    }

    /// In looking ahead, some of an expert's later choices are made at random, which finds what its plan never tries.
    /// A policy written in Rust is opaque, so all of its choices are.
    pub(super) fn experiment(&self, frame: &Frame<'b>, on_choice: OnChoice<'_, 'b>) {
        let (code, (_, kind), unit) = (self.code, self.actor_kind(frame), frame.actor());
        let is_random = code.both(self.is_experimenting(unit), || {
            code.roll_happens(code.get(self.storage.look_ahead.randomness))
        });
        let is_opaque = code.load(self.tables.is_custom, unit);
        code.when((is_random | is_opaque) & !code.get(self.storage.schedule.resting), || {
            let stop = kind.actions_per_turn.as_ref().filter(|_| kind.pass.index() >= kind.listed);
            let actions =
                kind.listed_actions().iter().chain(stop.map(|_| &kind.actions[kind.pass.index()]));
            self.choose_at_random(actions.collect(), code.value(0), frame, on_choice);
        });
    }

    /// Each of the actions that is usable is as likely. If none is, nothing is chosen.
    fn choose_at_random(
        &self,
        actions: Vec<&'b Action>,
        rule: Value<'b>,
        frame: &Frame<'b>,
        on_choice: OnChoice<'_, 'b>,
    ) {
        let weights: Vec<_> = actions.iter().map(|action| self.is_usable(action, frame)).collect();
        self.draw_among(&actions, &weights, frame, &|drawn, targets| {
            on_choice(actions[drawn], rule, targets)
        });
    }

    /// `on_draw` is given the position of the action that is drawn, and its targets.
    fn draw_among(
        &self,
        actions: &[&'b Action],
        weights: &[Value<'b>],
        frame: &Frame<'b>,
        on_draw: &dyn Fn(usize, Targets<'b>),
    ) {
        self.code.match_index(self.code.roll_weighted(weights), actions.len() + 1, |drawn| {
            if let Some(action) = actions.get(drawn).filter(|_| !weights[drawn].is_never()) {
                on_draw(drawn, self.select(&action.target, frame));
            }
        });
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
                let actions_taken = code.get(self.storage.schedule.actions_taken);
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
            code.jump_if(code.get(self.storage.schedule.resting), end);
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
    fn draw_action(
        &self,
        entries: &[WeightedAction],
        frame: &Frame<'b>,
        on_choice: OnChoice<'_, 'b>,
    ) {
        let (code, (_, kind)) = (self.code, self.actor_kind(frame));
        let action = |entry: &WeightedAction| &kind.actions[entry.action.index()];
        let weights = entries.iter().map(|entry| {
            let weight = || self.not_negative(self.value(&entry.weight, frame), entry.weight.site);
            code.choose(self.is_usable(action(entry), frame), weight, || code.value(0))
        });
        let (weights, actions): (Vec<_>, Vec<_>) =
            (weights.collect(), entries.iter().map(action).collect());
        self.draw_among(&actions, &weights, frame, &|drawn, targets| {
            on_choice(actions[drawn], code.value(number(entries[drawn].row)), targets)
        });
    }
}
