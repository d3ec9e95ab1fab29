//! A policy's rules and weights, compiled for one kind. The built-in policies are rules like any other.

use super::Lowerer;
use super::actions::written_number;
use super::policy_names::{Behaviour, Chosen, ParamSetting, targets_enemies};
use super::resolve::Subformula;
use super::scope::Scope;
use super::stats::ColumnKey;
use crate::formula::syntax::RuleSyntax;
use crate::formula::{Binary, Comparison, Expr, Group, Problem, Selector, Take, number};
use crate::ids::{KindId, RuleId, SiteId};
use crate::model::{Action, Blunder, Controller, Plan, Rule, Sequence, Site, WeightedAction};
use crate::scenario::spec::{Expression, Name, NamedValue, PolicySpec, Written};

/// The unit that a policy is compiled for, and the rows of the `rules` table so far.
pub(super) struct PolicyUser<'a> {
    /// Absent for a policy that is only being checked.
    pub(super) kind: Option<KindId>,
    pub(super) actions: &'a [Action],
    pub(super) listed: usize,
    pub(super) rows: Vec<(String, Option<SiteId>)>,
}

impl<'a> PolicyUser<'a> {
    fn action(&self, name: &str) -> Option<&'a Action> {
        self.actions[..if name == "pass" { self.actions.len() } else { self.listed }]
            .iter()
            .find(|action| action.name == name)
    }

    fn row(&mut self, text: String, site: Option<SiteId>) -> RuleId {
        self.rows.push((text, site));
        RuleId::new(self.rows.len() - 1)
    }
}

impl<'s> Lowerer<'s> {
    pub(super) fn plan(
        &mut self,
        chosen: &Chosen<'s>,
        site: &Site,
        policy_user: &mut PolicyUser<'_>,
    ) -> Plan {
        let (mut rules, mut weights) = (Vec::new(), Vec::new());
        match chosen.behaviour {
            Behaviour::Open(_) => {}
            Behaviour::Written(spec) => {
                return self.written_plan(spec, &chosen.params, policy_user);
            }
            Behaviour::Random => {
                for action in &policy_user.actions[..policy_user.listed] {
                    let weight = self.compile(&Expr::Constant(1.0), site);
                    weights.push(WeightedAction {
                        row: policy_user.row(format!("{} (weight 1)", action.name), None),
                        action: action.position,
                        weight,
                    });
                }
            }
            Behaviour::WhenLow(action) => {
                rules.extend(self.when_low(action, chosen, site, policy_user));
                rules.extend(self.always_attack(policy_user));
            }
            Behaviour::AlwaysAttack => rules = self.always_attack(policy_user),
        }
        Plan { rules, weights, ..Plan::default() }
    }

    pub(super) fn blunder(
        &mut self,
        chance: Option<&'s Expression>,
        controller: Option<Controller>,
        policy_user: &mut PolicyUser<'_>,
    ) -> Option<Blunder> {
        let (site, chance) = (&chance?.site, self.constant(chance?));
        if !(0.0..=1.0).contains(&chance) {
            let error = site.error(format!("{} is not a chance from 0 to 1", number::show(chance)));
            self.say(error.help(r#"write a percentage in quotes, as in `blunder = "10%"`"#));
        }
        let mut row = || {
            (controller != Some(Controller::Optimal))
                .then(|| policy_user.row("blunder".into(), None))
        };
        (chance > 0.0).then(|| Blunder { chance, row: row() })
    }

    fn always_attack(&self, policy_user: &mut PolicyUser<'_>) -> Vec<Rule> {
        let own_team = policy_user.kind.map(|kind| self.field.kinds[kind.index()].team);
        let is_hostile = |name: &str| -> bool {
            let mut others = self.field.kinds.iter().filter(|kind| Some(kind.team) != own_team);
            others.any(|kind| {
                kind.unit.key == name || self.field.teams[kind.team.index()].name == name
            })
        };
        let hostile = policy_user.actions[..policy_user.listed].iter().filter(|action| {
            action.name != "attack"
                && action
                    .id
                    .is_some_and(|id| targets_enemies(&self.spec.actions[id.index()], is_hostile))
        });
        let actions = policy_user.action("attack").into_iter().chain(hostile);
        actions
            .map(|action| plain_rule(action, policy_user.row(action.name.clone(), None)))
            .collect()
    }

    fn when_low(
        &mut self,
        name: &str,
        chosen: &Chosen<'s>,
        site: &Site,
        policy_user: &mut PolicyUser<'_>,
    ) -> Option<Rule> {
        let Some(action) = policy_user.action(name) else {
            let unit = self.field.kinds[policy_user.kind?.index()].unit.key;
            let error = site.error(format!(
                "`{}` needs an action `{name}`, which `{unit}` does not have",
                chosen.label
            ));
            self.say(error.help("add it to the unit's `actions`, or write a policy of your own"));
            return None;
        };
        let (me, threshold) = (self.field.party(policy_user.kind), chosen.params[0]);
        let mut limit = Expr::Constant(threshold.value);
        if threshold.is_share {
            limit = limit.binary(Binary::Multiply, self.stat(&me, "max_hp", site));
        } else if 0.0 < threshold.value && threshold.value < 1.0 {
            let warning =
                site.warning("this threshold is less than one hit point, so it is never reached");
            self.say(warning.help(format!(
                "for a share of `max_hp`, write `{}`",
                ParamSetting { is_share: true, ..threshold }.show()
            )));
        }
        let condition =
            self.stat(&me, "hp", site).binary(Binary::Compare(Comparison::AtMost), limit);
        let row = policy_user.row(format!("{name} if hp <= {}", threshold.show()), None);
        Some(Rule { condition: Some(self.compile(&condition, site)), ..plain_rule(action, row) })
    }

    pub(super) fn written_plan(
        &mut self,
        spec: &'s PolicySpec,
        params: &[ParamSetting<'_>],
        policy_user: &mut PolicyUser<'_>,
    ) -> Plan {
        let mut scope = Scope::of(&self.field.party(policy_user.kind));
        params.iter().for_each(|param| scope.define(param.name, Expr::Constant(param.value)));
        Plan {
            rules: spec
                .rules
                .iter()
                .filter_map(|rule| self.rule(rule, false, &scope, policy_user))
                .collect(),
            sequence: self.sequence(&spec.sequence, policy_user),
            weights: spec
                .weights
                .iter()
                .filter_map(|entry| self.weight(entry, &scope, policy_user))
                .collect(),
            rest: spec
                .rest
                .iter()
                .filter_map(|rule| self.rule(rule, true, &scope, policy_user))
                .collect(),
        }
    }

    fn sequence(&mut self, names: &[Name], policy_user: &mut PolicyUser<'_>) -> Option<Sequence> {
        let entries = (1..).zip(names).map(|(number, name)| {
            self.action_named(name)?;
            let action = policy_user.action(&name.text)?.position;
            Some((policy_user.row(format!("{} (sequence {number})", name.text), None), action))
        });
        let entries: Vec<_> = entries.collect();
        (!entries.is_empty())
            .then(|| Sequence { column: self.column(ColumnKey::Sequence), entries })
    }

    fn weight(
        &mut self,
        NamedValue { name, value }: &'s NamedValue,
        scope: &Scope,
        policy_user: &mut PolicyUser<'_>,
    ) -> Option<WeightedAction> {
        self.action_named(name)?;
        if let Some(negative) = written_number(value).filter(|&weight| weight < 0.0) {
            self.refuse_problem(Problem::Negative(negative), &value.site);
        }
        let action = policy_user.action(&name.text)?.position;
        let row = policy_user.row(format!("{} (weight {})", name.text, value.text), None);
        Some(WeightedAction { row, action, weight: self.formula(value, scope) })
    }

    fn rule(
        &mut self,
        written: &Written<RuleSyntax>,
        at_rest: bool,
        scope: &Scope,
        policy_user: &mut PolicyUser<'_>,
    ) -> Option<Rule> {
        let syntax = &written.value;
        let name = Name {
            value: (),
            text: syntax.action.clone(),
            site: written.part(syntax.action_span.clone()),
        };
        self.action_named(&name)?;
        let action = policy_user.action(&name.text)?;
        if at_rest && action.id.is_some() && !action.anywhere {
            let error = name.site.error(format!("`{}` cannot be used at rest", name.text));
            self.say(error.help("add `anywhere = true` to the action"));
        }
        let mut targets = match action.id.map(|id| &self.spec.actions[id.index()].target) {
            Some(target) => {
                self.aside(|lowerer| {
                    lowerer.selector(
                        target,
                        &target.value,
                        None,
                        &Scope { variables: Vec::new(), ..scope.clone() },
                    )
                })
                .finds
            }
            None => (*self.field.party(policy_user.kind).kinds).clone(),
        };
        let on =
            syntax.on.as_ref().map(|on| {
                if !action.leaves_choice {
                    let error = name.site.error(format!(
                        "`{}` leaves no choice of target, so `on` has nothing to choose",
                        name.text
                    ));
                    self.say(error.help(
                        "remove `on`, or give the action a `target` such as `enemy` or `ally`",
                    ));
                }
                let lowered = self.selector(written, on, Some(&targets), scope);
                if matches!(lowered.selector.take, Take::Count(_)) {
                    self.say(written.site.error("`on` chooses one unit").help("remove the count"));
                }
                targets.intersect_with(&lowered.finds);
                confine(lowered.selector, &action.target)
            });
        let condition = syntax.condition.as_ref().map(|condition| {
            let condition =
                self.condition(Subformula::of(written, condition), &scope.aimed_at(targets));
            self.compile(&condition, &written.site)
        });
        let site = self.site(&written.site);
        let row = policy_user
            .row(format!("{}{}", if at_rest { "at rest: " } else { "" }, written.text), Some(site));
        Some(Rule { row, site, action: action.position, on, condition })
    }
}

fn plain_rule(action: &Action, row: RuleId) -> Rule {
    Rule { row, site: action.site, action: action.position, on: None, condition: None }
}

/// A policy's choice of one unit, among those that the action allows.
fn confine(on: Selector, allowed: &Selector) -> Selector {
    let same_group = on.group == allowed.group && !matches!(on.group, Group::Just(_));
    let is_inside = same_group
        && on.life == allowed.life
        && allowed.filter.is_none()
        && (on.other || !allowed.other);
    let within = (!is_inside).then(|| Box::new(allowed.clone()));
    Selector { take: Take::One, within, ..on }
}
