//! A scenario's tree with changes made to it.

use std::sync::Arc;

use super::cells::cell_key;
use super::change::{Change, value};
use super::lookup::{THRESHOLD, in_force, index, keys, params_of, written};
use super::path::{is_team_key, resolve};
use crate::diagnostic::{Diagnostic, Place, nearest};
use crate::scenario::keys::{STEP, has};
use crate::scenario::tree::{Node, NodeValue};

#[derive(Clone, Debug)]
pub(crate) struct EditedTree {
    pub(crate) tree: Node,
    /// In the order given. They stay out of the tree because they must not reach heirs.
    pub(crate) assignments: Vec<Assignment>,
    /// Policy, param and value, at most one for each param. They stay out of the tree because
    /// they also win over a value written earlier after the policy's name.
    pub(crate) policy_params: Vec<(String, String, Node)>,
    pub(crate) units_set: Vec<UnitSet>,
}

/// Something of a unit's that was set, kept to see whether it reaches the field.
#[derive(Clone, Debug)]
pub(crate) struct UnitSet {
    pub(crate) unit: String,
    pub(crate) stat: Option<String>,
    pub(crate) place: Place,
}

/// A policy handed to a unit or a team; without `who`, to the first unit of the first team.
#[derive(Clone, Debug)]
pub(crate) struct Assignment {
    pub(crate) who: Option<String>,
    pub(crate) policy: Node,
    /// The params given after the policy's name that have not been set since.
    latest: Vec<String>,
}

impl EditedTree {
    pub(crate) fn new(tree: Node) -> Self {
        Self { tree, assignments: Vec::new(), policy_params: Vec::new(), units_set: Vec::new() }
    }

    pub(crate) fn apply(&mut self, change: &Change) -> Result<(), Diagnostic> {
        match change {
            Change::Set { path, value } => {
                self.set(path, value).map_err(|error| error.at(&value.key_place))
            }
            Change::Team { team, members } => {
                self.field(team, members).map_err(|error| error.at(&members.key_place))
            }
            Change::Policy { who, policy } => {
                self.assign(who.clone(), policy);
                Ok(())
            }
        }
    }

    /// The key that a PATH stands for. `TEAM.policy` gives `teams.TEAM.policy`.
    pub(crate) fn full_key(&self, path: &str) -> Result<Vec<String>, Diagnostic> {
        Ok(resolve(&self.tree, path)?.key)
    }

    /// The value in force at a PATH, unless it is left to one of the format's defaults.
    pub(crate) fn current(&self, path: &str) -> Option<Node> {
        let target = resolve(&self.tree, path).ok()?;
        let key = target.parts();
        if let ["policies", policy, "params", param] = key[..] {
            return self.policy_param(policy, param);
        }
        if let Some(cell) = cell_key(&self.tree, &key) {
            return written(&self.tree, &cell.ok()?.each_ref().map(String::as_str)).cloned();
        }
        let is_theirs =
            |given: &&Assignment| target.assigns_policy && given.who.as_deref() == Some(key[1]);
        let given = self.assignments.iter().rfind(is_theirs).map(|given| &given.policy);
        given.or_else(|| in_force(&self.tree, &key)).cloned()
    }

    fn set(&mut self, path: &str, value: &Node) -> Result<(), Diagnostic> {
        let target = resolve(&self.tree, path)?;
        let key = target.parts();
        match key[..] {
            [_, who, _] if target.assigns_policy => {
                if value.text().is_none() {
                    return Err(Diagnostic::error(format!("`{path}` takes the name of a policy"))
                        .help("for example: potion-threshold:300"));
                }
                self.assign(Some(who.into()), value);
                return Ok(());
            }
            ["policies", policy, "params", param] => {
                self.policy_params.retain(|set| (&*set.0, &*set.1) != (policy, param));
                self.policy_params.push((policy.into(), param.into(), value.clone()));
                for given in
                    self.assignments.iter_mut().filter(|it| policy_name(&it.policy) == policy)
                {
                    given.latest.retain(|name| name != param);
                }
                return Ok(());
            }
            ["tables", ..] if let Some(cell) = cell_key(&self.tree, &key) => {
                *slot(&mut self.tree, &cell?.each_ref().map(String::as_str), value)? =
                    value.clone();
                return Ok(());
            }
            ["teams", team] if value.table().is_none() => return self.field(team, value),
            ["teams", ..] if is_team_key(&self.tree, &key) => {
                let team = slot(&mut self.tree, &key[..2], value)?;
                team.value =
                    NodeValue::Table(Arc::new([("units".to_owned(), team.clone())].into()));
            }
            // To change one item of an inherited list, the unit needs its own copy.
            ["units", _, list, _, ..] if list != "stats" => {
                if let Some(inherited) = in_force(&self.tree, &key[..3]).cloned() {
                    *slot(&mut self.tree, &key[..3], value)? = inherited.clone();
                }
            }
            ["actions", _, "steps", ..] => {
                if let NodeValue::Table(action) = &mut slot(&mut self.tree, &key[..2], value)?.value
                {
                    Arc::make_mut(action).retain(|key, _| !has(STEP, key));
                }
            }
            _ => {}
        }
        *slot(&mut self.tree, &key, value)? = value.clone();
        if let ["units", unit, ref rest @ ..] = key[..] {
            let stat = if let ["stats", stat] = *rest { Some(stat.to_owned()) } else { None };
            let place = value.key_place.clone();
            self.units_set.retain(|set| set.unit != unit || set.stat != stat);
            self.units_set.push(UnitSet { unit: unit.into(), stat, place });
        }
        Ok(())
    }

    fn assign(&mut self, who: Option<String>, policy: &Node) {
        let latest = self.after_name(policy).map(|(param, _)| param.to_owned()).collect();
        self.assignments.push(Assignment { who, policy: policy.clone(), latest });
    }

    /// Whether the `NAME:VALUE` written at a place came after the last setting of that param.
    pub(crate) fn is_latest(&self, mention: &Place, param: &str) -> bool {
        self.assignments.iter().any(|Assignment { policy, latest, .. }| {
            Arc::ptr_eq(&policy.place.source, &mention.source)
                && policy.place.span == mention.span
                && latest.iter().any(|name| name == param)
        })
    }

    fn field(&mut self, team: &str, members: &Node) -> Result<(), Diagnostic> {
        let teams: Vec<&str> = keys(self.tree.get("teams")).collect();
        // A file without a fight of its own, such as a bestiary, can be given one.
        let may_add = teams.len() < 2 && nearest(team, teams.iter().copied()).is_none();
        if !teams.contains(&team) && !may_add {
            return Err(
                Diagnostic::error(format!("there is no team `{team}`")).suggest(team, teams)
            );
        }
        // A team's bench and stats stay as they are, whoever is in it.
        let is_table = written(&self.tree, &["teams", team]).is_some_and(|it| it.table().is_some());
        let key = &["teams", team, "units"][..if is_table { 3 } else { 2 }];
        *slot(&mut self.tree, key, members)? = members.clone();
        Ok(())
    }

    fn policy_param(&self, policy: &str, param: &str) -> Option<Node> {
        let set = self.policy_params.iter().find(|set| (&*set.0, &*set.1) == (policy, param));
        let default = || match written(&self.tree, &["policies", policy, "params", param]) {
            Some(default) => default.clone(),
            None => value(&format!("the default {THRESHOLD} of `{policy}`"), "30%"),
        };
        let mention = self.last_mention(policy);
        let after_name = mention.and_then(|mention| {
            let (_, text) = self.after_name(mention).find(|(name, _)| *name == param)?;
            Some(value(&mention.place.to_string(), text))
        });
        let set = set.filter(|_| !mention.is_some_and(|it| self.is_latest(&it.place, param)));
        set.map(|set| set.2.clone()).or(after_name).or_else(|| Some(default()))
    }

    /// Where the policy was handed out last or, failing that, where the file first gives it to a unit.
    fn last_mention(&self, policy: &str) -> Option<&Node> {
        let units = self.tree.get("units");
        let has_policies = units.and_then(Node::rows).is_none_or(|rows| rows.has_policies());
        let is_written =
            |name: &str| units.and_then(Node::table).is_some_and(|it| it.contains_key(name));
        let units = keys(units).filter(|name| has_policies || is_written(name));
        (self.assignments.iter().rev().map(|given| &given.policy))
            .chain(units.filter_map(|unit| written(&self.tree, &["units", unit, "policy"])))
            .find(|mention| policy_name(mention) == policy)
    }

    /// The params and values in `NAME:VALUE` or `NAME:param=VALUE`.
    fn after_name<'a>(&'a self, mention: &'a Node) -> impl Iterator<Item = (&'a str, &'a str)> {
        let params = params_of(&self.tree, policy_name(mention)).unwrap_or_default();
        let first = params.first().copied().unwrap_or_default();
        let parts = mention.text().unwrap_or_default().split(':').skip(1);
        parts.map(move |part| {
            part.split_once('=').map_or((first, part), |(name, text)| (name.trim(), text))
        })
    }
}

/// `NAME`, of `NAME:VALUE`.
pub(super) fn policy_name(mention: &Node) -> &str {
    mention.text().and_then(|text| text.split(':').next()).unwrap_or_default().trim()
}

/// The node at `key`. Missing tables on the way are made, at the place of `cause`.
fn slot<'a>(tree: &'a mut Node, key: &[&str], cause: &Node) -> Result<&'a mut Node, Diagnostic> {
    let empty = || Node::new(NodeValue::Table(Arc::default()), &cause.key_place);
    key.iter().enumerate().try_fold(tree, |node, (depth, &part)| {
        let row = node.rows().and_then(|rows| rows.get(part)).cloned();
        match &mut node.value {
            NodeValue::Table(map) => {
                let new = || row.unwrap_or_else(empty);
                Some(Arc::make_mut(map).entry(part.into()).or_insert_with(new))
            }
            NodeValue::List(items) => index(part).and_then(|index| items.get_mut(index)),
            _ => None,
        }
        .ok_or_else(|| Diagnostic::error(format!("`{}` is not a table", key[..depth].join("."))))
    })
}
