//! What a PATH means.

use super::cells::cell_key;
use super::lookup::{
    THRESHOLD_POLICIES, all_stats, child, in_force, index, keys, params_of, stats_of, written,
};
use crate::diagnostic::{Diagnostic, nearest};
use crate::scenario::keys::{self, RULES, STEP, UNIT, names};
use crate::scenario::source::formula_name;
use crate::scenario::tree::{Node, NodeValue};

/// The top-level tables that a full key can start with, and what each one holds.
const SECTIONS: [(&str, &str); 12] = [
    ("params", "param"),
    ("formulas", "formula"),
    ("tables", "table"),
    ("defaults", "stat"),
    ("teams", "team"),
    ("units", "unit"),
    ("rules", "rule"),
    ("actions", "action"),
    ("damage_types", "damage type"),
    ("effects", "effect"),
    ("policies", "policy"),
    ("metrics", "metric"),
];
const MOST_PARTS: usize = 64;
const FORMS: &str =
    "a PATH is a param, UNIT.stat, POLICY.param or a full key like actions.attack.hit";

pub(super) struct ResolvedPath {
    pub(super) key: Vec<String>,
    /// `UNIT.policy` and `TEAM.policy` hand out a policy, and leave the tree alone.
    pub(super) assigns_policy: bool,
}

impl ResolvedPath {
    fn at(key: &[&str]) -> Self {
        Self { key: key.iter().map(|&part| part.to_owned()).collect(), assigns_policy: false }
    }

    pub(super) fn parts(&self) -> Vec<&str> {
        self.key.iter().map(String::as_str).collect()
    }
}

pub(super) fn resolve(tree: &Node, path: &str) -> Result<ResolvedPath, Diagnostic> {
    let parts = split(path)?;
    let mut meanings = short_meanings(tree, &parts);
    match full_key(tree, &parts) {
        Some(Ok(target)) => meanings.push(target),
        Some(Err(error)) if meanings.is_empty() => return Err(error),
        _ => {}
    }
    if meanings.len() > 1 {
        let keys: Vec<String> = meanings.iter().map(|meaning| meaning.key.join(".")).collect();
        return Err(Diagnostic::error(format!("`{path}` is ambiguous")).help(format!(
            "it could be `{}`: give the full key, or rename one",
            keys.join("` or `")
        )));
    }
    meanings.pop().ok_or_else(|| unknown_short(tree, &parts))
}

fn split(path: &str) -> Result<Vec<&str>, Diagnostic> {
    let parts: Vec<&str> =
        path.split('.').map(|part| part.trim().trim_matches(['"', '\''])).collect();
    if parts.len() > MOST_PARTS || parts.contains(&"") {
        return Err(Diagnostic::error(format!("`{path}` is not a PATH")).help(FORMS));
    }
    Ok(parts)
}

fn short_meanings(tree: &Node, parts: &[&str]) -> Vec<ResolvedPath> {
    let has = |section, name| written(tree, &[section, name]).is_some();
    let mut meanings = Vec::new();
    let param = [&["params"], parts].concat();
    if written(tree, &param).is_some() {
        meanings.push(ResolvedPath::at(&param));
    }
    if let &[owner, name] = parts {
        if has("units", owner) && stats_of(tree, owner).contains(&name) {
            meanings.push(ResolvedPath::at(&["units", owner, "stats", name]));
        }
        if meanings.is_empty() && written(tree, &["teams", owner, "stats", name]).is_some() {
            meanings.push(ResolvedPath::at(&["teams", owner, "stats", name]));
        }
        if params_of(tree, owner).is_some_and(|params| params.contains(&name)) {
            meanings.push(ResolvedPath::at(&["policies", owner, "params", name]));
        }
        let section = ["units", "teams"].into_iter().find(|&section| has(section, owner));
        if let (Some(section), "policy") = (section, name) {
            meanings.push(ResolvedPath {
                assigns_policy: true,
                ..ResolvedPath::at(&[section, owner, name])
            });
        }
    }
    let cell = [&["tables"], parts].concat();
    if meanings.is_empty() && matches!(cell_key(tree, &cell), Some(Ok(_))) {
        meanings.push(ResolvedPath::at(&cell));
    }
    meanings
}

/// Gives `None` if the path does not start as a full key does.
fn full_key(tree: &Node, parts: &[&str]) -> Option<Result<ResolvedPath, Diagnostic>> {
    let &[section, name, ref rest @ ..] = parts else {
        return (parts == ["title"]).then(|| Ok(ResolvedPath::at(parts)));
    };
    let &(_, kind) = SECTIONS.iter().find(|(known, _)| *known == section)?;
    let mut known: Vec<&str> = keys(tree.get(section)).collect();
    let mut name = name;
    match (section, rest) {
        ("rules", _) => known = names(RULES).collect(),
        ("defaults", _) => known = all_stats(tree),
        ("policies", ["params", _]) => known.extend(THRESHOLD_POLICIES),
        ("formulas", _) => {
            name = known.iter().find(|key| formula_name(key) == name).unwrap_or(&name)
        }
        _ => {}
    }
    let parts = [&[section, name], rest].concat();
    let checked = require(kind, name, &known).and_then(|()| check_inner_name(tree, &parts));
    Some(checked.and_then(|()| match cell_key(tree, &parts) {
        Some(cell) => cell.map(|_| ResolvedPath::at(&parts)),
        None if is_team_key(tree, &parts) => Ok(ResolvedPath::at(&parts)),
        None => descend(tree, &parts),
    }))
}

/// Whether it is a key that a team written as a list would have as a table.
pub(super) fn is_team_key(tree: &Node, parts: &[&str]) -> bool {
    matches!(parts, ["teams", team, "units" | "active" | "max_units"]
        if written(tree, &["teams", team]).is_some_and(|team| team.table().is_none()))
}

fn require(kind: &str, name: &str, known: &[&str]) -> Result<(), Diagnostic> {
    if known.contains(&name) {
        return Ok(());
    }
    Err(Diagnostic::error(format!("there is no {kind} `{name}`")).suggest(name, known.to_vec()))
}

/// Users choose these names, so later checks would take a mistake in one for a new name.
fn check_inner_name(tree: &Node, parts: &[&str]) -> Result<(), Diagnostic> {
    match *parts {
        ["units", unit, "stats", stat, ..] => {
            let own = stats_of(tree, unit);
            let is_cap = stat.strip_prefix("max_").is_some_and(|capped| own.contains(&capped));
            if own.contains(&stat) || is_cap || all_stats(tree).contains(&stat) {
                return Ok(());
            }
            Err(lacks(unit, "stat", stat, own))
        }
        ["teams", team, "stats", stat, ..] => {
            let own: Vec<&str> = keys(written(tree, &parts[..3])).collect();
            let is_known = own.contains(&stat.strip_prefix("max_").unwrap_or(stat));
            if is_known { Ok(()) } else { Err(lacks(team, "stat", stat, own)) }
        }
        ["policies", policy, "params", param, ..] => {
            let params = params_of(tree, policy).unwrap_or_default();
            if params.contains(&param) {
                Ok(())
            } else {
                Err(lacks(policy, "param", param, params))
            }
        }
        [_, _, .., "let", variable] => {
            let variables: Vec<&str> = keys(written(tree, &parts[..parts.len() - 1])).collect();
            require("variable", variable, &variables)
        }
        _ => Ok(()),
    }
}

fn lacks(owner: &str, kind: &str, name: &str, known: Vec<&str>) -> Diagnostic {
    Diagnostic::error(format!("`{owner}` has no {kind} `{name}`")).suggest(name, known)
}

/// Follows a full key down the tree, to see that a value can stand there.
fn descend(tree: &Node, parts: &[&str]) -> Result<ResolvedPath, Diagnostic> {
    let parts = &into_step(tree, parts)?;
    let mut key = parts[..2].to_vec();
    for &part in &parts[2..] {
        let node = in_force(tree, &key);
        let here = key.join(".");
        let is_number = part.bytes().all(|byte| byte.is_ascii_digit());
        let items = node.map_or(0, |node| node.items().len());
        match node.map(|node| &node.value) {
            _ if is_number && index(part).is_none_or(|index| index >= items) => {
                return Err(Diagnostic::error(format!("`{here}` has no item {part}"))
                    .help(format!("items count from 1, and it has {items}")));
            }
            Some(NodeValue::List(_)) if is_number => key.push(part),
            // One item alone stands for a list of one.
            _ if is_number => {}
            Some(NodeValue::List(_)) => {
                return Err(Diagnostic::error(format!("`{here}` is a list"))
                    .help(format!("say which item, counting from 1: `{here}.1`")));
            }
            None | Some(NodeValue::Table(_)) => key.push(part),
            Some(_) => {
                return Err(Diagnostic::error(format!("`{here}` has no `{part}` inside it"))
                    .help(format!("set `{here}` as a whole")));
            }
        }
    }
    Ok(ResolvedPath::at(&key))
}

/// An action has its step's keys either in itself or under `steps`.
fn into_step<'a>(tree: &Node, parts: &[&'a str]) -> Result<Vec<&'a str>, Diagnostic> {
    let steps = |action| written(tree, &["actions", action, "steps"]);
    match *parts {
        ["actions", action, "steps", "1", key, ref rest @ ..] if steps(action).is_none() => {
            Ok([&["actions", action, key], rest].concat())
        }
        ["actions", action, key, ..] if keys::has(STEP, key) => {
            let Some(steps) = steps(action) else { return Ok(parts.to_vec()) };
            let step = steps.items().iter().position(|step| child(step, key).is_some());
            let example = format!("actions.{action}.steps.{}.{key}", step.unwrap_or(0) + 1);
            Err(Diagnostic::error(format!("`{action}` keeps its steps in a list"))
                .help(format!("say which step: `{example}`")))
        }
        _ => Ok(parts.to_vec()),
    }
}

fn unknown_short(tree: &Node, parts: &[&str]) -> Diagnostic {
    let path = parts.join(".");
    let names = |section| keys(tree.get(section));
    let has = |section, name| written(tree, &[section, name]).is_some();
    let unknown = Diagnostic::error(format!("the scenario has no `{path}`"));
    let meant = |better: String| unknown.clone().help(format!("did you mean `{better}`?"));
    let owner = parts[0];
    let section = ["units", "actions", "effects", "policies", "formulas", "teams", "damage_types"]
        .into_iter()
        .find(|&section| has(section, owner));
    match *parts {
        ["format" | "include" | "cases", ..] => {
            Diagnostic::error(format!("`{owner}` can be changed only in the file"))
        }
        _ if let Some(Err(error)) = cell_key(tree, &[&["tables"], parts].concat()) => error,
        [_, stat]
            if section == Some("teams")
                && !["units", "active", "max_units", "stats"].contains(&stat) =>
        {
            let own = keys(written(tree, &["teams", owner, "stats"]));
            lacks(owner, "stat", stat, own.chain(["policy"]).collect())
        }
        [_, stat] if section == Some("units") && !keys::has(UNIT, stat) => {
            lacks(owner, "stat", stat, [stats_of(tree, owner), vec!["policy"]].concat())
        }
        [_, param]
            if !["rules", "sequence", "weights", "rest"].contains(&param)
                && let Some(params) = params_of(tree, owner) =>
        {
            lacks(owner, "param", param, params)
        }
        [_, _, ..] if owner.contains('#') => {
            unknown.help("all copies of a unit share its stats and policy: leave out the `#`")
        }
        [_] if keys::has(RULES, owner) => meant(format!("rules.{owner}")),
        [_] if let Some(param) = nearest(owner, names("params")) => meant(param.to_owned()),
        [_] if all_stats(tree).contains(&owner)
            && let Some(unit) =
                names("units").find(|unit| stats_of(tree, unit).contains(&owner)) =>
        {
            unknown.help(format!("say whose stat it is, as in `{unit}.{owner}`"))
        }
        _ if has("params", owner) => {
            let items = written(tree, &["params", owner]).map_or(0, |list| list.items().len());
            unknown.help(format!("a list's items count from 1, and `{owner}` has {items}"))
        }
        _ if let Some(section) = section => meant(format!("{section}.{path}")),
        [_, ref rest @ ..] => {
            let owners = names("units").chain(names("teams")).chain(names("policies"));
            let owners = owners.chain(THRESHOLD_POLICIES).chain(SECTIONS.map(|(name, _)| name));
            match nearest(owner, owners) {
                Some(owner) if !rest.is_empty() => meant(format!("{owner}.{}", rest.join("."))),
                _ => unknown.help(FORMS),
            }
        }
        [] => unknown,
    }
}
