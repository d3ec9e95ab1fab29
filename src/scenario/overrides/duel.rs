//! A scenario's rules with one unit against another in the place of its own fight.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::sync::Arc;

use super::edited_tree::{EditedTree, policy_name};
use super::lookup::{in_force, keys, lineage, written};
use crate::diagnostic::Place;
use crate::model::Model;
use crate::scenario::tree::{Map, Node, NodeValue, words};

impl EditedTree {
    /// Every unit that has `hp`, and every roster's row, short of those that are only there to be extended.
    pub(crate) fn fighters(&self) -> impl Iterator<Item = &str> {
        let (tree, parents) = (&self.tree, OnceCell::new());
        let all_parents = move || -> HashSet<&str> {
            let parent = |unit| written(tree, &["units", unit, "extends"])?.text();
            keys(tree.get("units")).filter_map(parent).collect()
        };
        keys(tree.get("units")).filter(move |unit| {
            self.has_hp(unit)
                || (self.is_from_roster(unit) && !parents.get_or_init(all_parents).contains(unit))
        })
    }

    pub(crate) fn has_hp(&self, unit: &str) -> bool {
        let has = |stat| in_force(&self.tree, &["units", unit, "stats", stat]).is_some();
        written(&self.tree, &["units", unit]).is_some()
            && (has("hp") || (self.is_from_roster(unit) && has("max_hp")))
    }

    /// Whether it has a row, or extends a unit that has.
    pub(crate) fn is_from_roster(&self, unit: &str) -> bool {
        lineage(&self.tree, unit).any(|unit| unit.messages().is_some())
    }

    /// The same for any two units that follow the same rules, and so read the same stats of a foe.
    pub(crate) fn rules_of(&self, unit: &str) -> [Option<u64>; 4] {
        ["actions", "effects", "policy", "deck"]
            .map(|key| in_force(&self.tree, &["units", unit, key]).map(Node::fingerprint))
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
            let member =
                units.get(seat).map(|&unit| Node::new(NodeValue::Text(unit.into()), &place));
            let mut team = Node::new(NodeValue::List(Vec::from_iter(member)), &place);
            let mut keys = written(&self.tree, &["teams", name])
                .and_then(Node::table)
                .cloned()
                .unwrap_or_default();
            // A unit brings the stats of its own team to whichever seat it has.
            let stats = keys
                .get("stats")
                .into_iter()
                .chain(units.get(seat).and_then(|unit| self.team_stats_of(unit)));
            let stats: Map = stats
                .filter_map(Node::table)
                .flatten()
                .map(|(key, node)| (key.clone(), node.clone()))
                .collect();
            if !stats.is_empty() {
                keys.insert("stats".to_owned(), Node::new(NodeValue::Table(stats.into()), &place));
            }
            if !keys.is_empty() {
                keys.insert("units".to_owned(), team);
                team = Node::new(NodeValue::Table(keys.into()), &place);
            }
            (name.to_owned(), team)
        });
        let teams = Node::new(NodeValue::Table(Arc::new(teams.collect())), &place);
        let Some(top) = self.tree.table_mut() else { return };
        top.insert("teams".to_owned(), teams);
        top.shift_remove("metrics");
    }

    /// Those of the team that fields the unit, or of the first team that has any if none does.
    fn team_stats_of(&self, unit: &str) -> Option<&Node> {
        let teams =
            || self.tree.get("teams").and_then(Node::table).into_iter().flat_map(Map::values);
        let fields = |team: &&Node| {
            let members = team.get("units").unwrap_or(team).items().iter().flat_map(Node::items);
            members.filter_map(Node::text).any(|text| words(text).next() == Some(unit))
        };
        teams()
            .find(fields)
            .map_or_else(|| teams().find_map(|team| team.get("stats")), |team| team.get("stats"))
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
