//! Units that never act, and rules that test one unit where the writer meant any.

use super::consequences::{Identity, Roles, Units};
use super::overview::{FightIndex, Seat};
use super::reads::{Owner, Reads};
use crate::diagnostic::Diagnostic;
use crate::formula::Life;
use crate::formula::syntax::{Form, GroupWord, RuleSyntax, SelectorSyntax};
use crate::scenario::lower::policy_names::{Behaviour, targets_enemies};
use crate::scenario::spec::{ActionSpec, Written};

impl<'s> FightIndex<'_, 's> {
    /// The actions in a unit's list that its policy could choose, without `pass`.
    pub(super) fn choices(&self, seat: &Seat<'s>) -> Vec<(&'s str, &'s ActionSpec)> {
        let listed = self.field.kinds[seat.kind.index()].unit.actions.iter();
        let listed = listed.filter_map(|name| self.spec.actions.get_key_value(&name.text));
        let is_hostile = |name: &str| {
            let me = self.field.just(seat.kind);
            let named = self.group(&GroupWord::Named(name.to_owned()), &me);
            !named.is_disjoint(&self.group(&GroupWord::Enemies, &me))
        };
        let chosen = listed.filter(|&(name, action)| match seat.behaviour {
            Behaviour::Random | Behaviour::Open(_) => true,
            Behaviour::Written(policy) => policy.actions().any(|chosen| chosen == name),
            Behaviour::WhenLow(low) if low == name => true,
            Behaviour::WhenLow(_) | Behaviour::AlwaysAttack => {
                name == "attack" || targets_enemies(action, is_hostile)
            }
        });
        chosen.map(|(name, action)| (name.as_str(), action)).collect()
    }

    pub(super) fn idle_units(&self) -> Vec<Diagnostic> {
        self.seats.iter().filter_map(|seat| self.idle_unit(seat)).collect()
    }

    fn idle_unit(&self, seat: &Seat<'s>) -> Option<Diagnostic> {
        let unit = &self.field.kinds[seat.kind.index()].unit;
        let (key, policy) = (unit.key, &seat.policy.text);
        if unit.actions.is_empty() {
            let warning = unit.site.warning(format!("`{key}` has no actions, so it always passes"));
            return Some(warning.help(
                r#"list them, as in `actions = ["attack"]`; if it should do nothing, write `actions = ["pass"]`"#,
            ));
        }
        let wasted = unit.actions.iter().find(|name| {
            self.spec.actions.get(&name.text).is_some_and(|it| it.all_steps().next().is_some())
        })?;
        let remedy = match seat.behaviour {
            Behaviour::Written(written)
                if written.actions().next().is_some()
                    && written.actions().all(|it| it == "pass") =>
            {
                return None;
            }
            Behaviour::Written(_) => format!("add a rule or a weight for `{}` to it", wasted.text),
            _ => format!(
                "it takes only `attack` and actions whose `target` is an enemy: set `policy = \"random\"`, \
                 or write a policy with `rules = [\"{}\"]`",
                wasted.text
            ),
        };
        self.choices(seat).is_empty().then(|| {
            let message = format!(
                "`{key}` always passes, as its policy `{policy}` chooses none of its actions"
            );
            wasted.site.warning(message).help(remedy)
        })
    }

    pub(super) fn rules_that_test_one_unit(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for seat in &self.seats {
            let Behaviour::Written(policy) = seat.behaviour else { continue };
            let rules = policy.rules.iter().chain(&policy.rest);
            warnings.extend(rules.filter_map(|rule| self.rule_that_tests_one(rule, seat)));
        }
        warnings
    }

    fn rule_that_tests_one(
        &self,
        rule: &'s Written<RuleSyntax>,
        seat: &Seat<'s>,
    ) -> Option<Diagnostic> {
        let RuleSyntax { action: name, on, condition, .. } = &rule.value;
        let (condition, target) = (condition.as_ref()?, &self.spec.actions.get(name)?.target);
        let picker = on.as_ref().unwrap_or(&target.value);
        let takes_one = on.is_some() || takes_one(picker);
        let says_which = picker.draw.is_some()
            || picker.by.is_some()
            || on.as_ref().is_some_and(|on| on.filter.is_some());
        if (takes_one && says_which) || !self.field.kinds[seat.kind.index()].unit.has_action(name) {
            return None;
        }
        let reads = Reads::new(self.spec).part(condition, &rule.site).found;
        let stat = reads.iter().find(|read| matches!(read.owner, Owner::Named("target")))?.name;

        let roles = Roles::of(self.as_user(seat.kind));
        let mut candidates = self.units_found(picker, &roles);
        candidates.kinds.intersect_with(&self.units_found(&target.value, &roles).kinds);
        let filters = [picker, &target.value].into_iter().filter_map(|it| it.filter.as_ref());
        let goes_by_place = filters
            .flat_map(|filter| Reads::new(self.spec).part(filter, &rule.site).found)
            .any(|read| read.name == "place");
        let is_alone = picker.life == Life::Living && self.has_one_on_field(&candidates);
        if goes_by_place || is_alone || !self.can_be_several(&candidates, seat) {
            return None;
        }
        let [one, all] = match &picker.group {
            GroupWord::Enemies => ["enemy", "enemies"],
            GroupWord::Allies => ["ally", "allies"],
            GroupWord::Named(name) => [name.as_str(); 2],
            _ => ["unit", "units"],
        };
        let site = rule.part(condition.span.clone());
        Some(if takes_one {
            let message = format!(
                "this tests one {one} drawn at random, so `{name}` can be passed over although another would do"
            );
            site.warning(message).help(format!(
                "say which, as in `{name} on {one} by lowest it.{stat} if …` or `{name} on {one} where …`; \
                 to keep the draw, write `on random {one}`"
            ))
        } else {
            let message =
                format!("this tests only the first of the units that `{name}` is aimed at");
            site.warning(message).help(format!(
                "to test them all, write `count({all} where …) > 0`, with `it.{stat}` for `target.{stat}`"
            ))
        })
    }

    /// Whether these units are all of a team that fields one at a time.
    fn has_one_on_field(&self, units: &Units) -> bool {
        let mut teams = units.kinds.ones().map(|kind| self.seats[kind].team);
        teams.next().is_some_and(|first| {
            let team = &self.field.teams[first.index()];
            team.active == Some(1) && team.slots.is_empty() && teams.all(|team| team == first)
        })
    }

    /// Whether two of these units can be on the field together.
    fn can_be_several(&self, units: &Units, user: &Seat<'s>) -> bool {
        let mut previous: Option<&Seat<'s>> = None;
        units.identity != Identity::User
            && units.kinds.ones().map(|kind| &self.seats[kind]).any(|seat| {
                let is_left_out = seat.kind == user.kind && units.identity == Identity::Other;
                let meets = |other: &Seat<'s>| other.team != seat.team || other.wave == seat.wave;
                self.field.kinds[seat.kind.index()].copies - usize::from(is_left_out) > 1
                    || previous.replace(seat).is_some_and(meets)
            })
    }
}

fn takes_one(selector: &SelectorSyntax) -> bool {
    selector.count.as_ref().is_some_and(|count| matches!(count.form, Form::Number(1.0)))
}
