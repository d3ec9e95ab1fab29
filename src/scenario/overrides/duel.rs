//! A scenario's rules with one unit against another in the place of its own fight.

use std::sync::Arc;

use super::draft::{Draft, policy_name};
use super::lookup::{in_force, keys};
use crate::diagnostic::Place;
use crate::model::Model;
use crate::scenario::tree::{Map, Node, Value};

impl Draft {
    /// Every unit that has `hp`. The others are only there to be extended.
    pub(crate) fn fighters(&self) -> Vec<&str> {
        let has_hp = |unit: &&str| in_force(&self.tree, &["units", unit, "stats", "hp"]).is_some();
        keys(self.tree.get("units")).filter(has_hp).collect()
    }

    /// Whether a policy was handed to a team or to "the first unit", and not to a unit by name.
    pub(crate) fn gives_policies_by_seat(&self) -> bool {
        let is_team = |who: &String| keys(self.tree.get("teams")).any(|team| team == who);
        self.assignments.iter().any(|given| given.who.as_ref().is_none_or(is_team))
    }

    /// Hands each such policy to the units that have it in `model`, to keep wherever they sit.
    pub(crate) fn pin_policies(&mut self, model: &Model) {
        for given in std::mem::take(&mut self.assignments) {
            let is_theirs = |unit: &&crate::model::Unit| match &given.who {
                None => unit.template == model.units[0].template,
                Some(who) => model.teams[unit.team.index()].name == *who,
            };
            let mut units: Vec<String> = (model.units.iter().filter(is_theirs))
                .map(|unit| model.kinds[unit.kind.index()].template.clone())
                .collect();
            units.dedup();
            units.extend(given.who.clone().filter(|_| units.is_empty()));
            for unit in units {
                let mut pinned = given.clone();
                pinned.who = Some(unit);
                self.assignments.push(pinned);
            }
        }
    }

    /// Fields the two units alone, as the first and the second team. Metrics go, since they speak of
    /// the file's own fight.
    pub(crate) fn stage_duel(&mut self, units: [&str; 2]) {
        self.forget_policies_of_others(units);
        // Every unit has its turn on the field.
        self.units_set.clear();
        let place = Place::detached("the duel", units.join(" against "));
        let mut names: Vec<&str> = keys(self.tree.get("teams")).collect();
        if names.len() < 2 {
            names = vec!["first_team", "second_team"];
        }
        // Formulas may name any of the teams, so the others stay, with nobody in them.
        let teams = names.iter().enumerate().map(|(seat, &name)| {
            let member = units.get(seat).map(|&unit| Node::new(Value::Text(unit.into()), &place));
            (name.to_owned(), Node::new(Value::List(Vec::from_iter(member)), &place))
        });
        let teams = Node::new(Value::Table(Arc::new(teams.collect())), &place);
        let Some(top) = table(&mut self.tree) else { return };
        top.insert("teams".to_owned(), teams);
        top.shift_remove("metrics");
    }

    /// Otherwise each would earn a warning that it changes nothing.
    fn forget_policies_of_others(&mut self, units: [&str; 2]) {
        let Self { tree, assignments, policy_params, .. } = self;
        let policy_of = |unit: &str| {
            let given = assignments.iter().rfind(|given| given.who.as_deref() == Some(unit));
            let mention = given.map(|given| &given.policy);
            mention.or_else(|| in_force(tree, &["units", unit, "policy"])).map(policy_name)
        };
        policy_params.retain(|(policy, ..)| {
            let follows = |unit| policy_of(unit) == Some(policy);
            units.into_iter().any(follows) || !keys(tree.get("units")).any(follows)
        });
        let is_away =
            |who: &str| !units.contains(&who) && in_force(tree, &["units", who]).is_some();
        assignments.retain(|given| !given.who.as_deref().is_some_and(is_away));
    }
}

fn table(node: &mut Node) -> Option<&mut Map> {
    match &mut node.value {
        Value::Table(map) => Some(Arc::make_mut(map)),
        _ => None,
    }
}
