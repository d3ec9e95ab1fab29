//! `extends` and `[defaults]`.

use indexmap::IndexMap;

use super::Lowerer;
use crate::model::{DEEPEST_CHAIN, Site};
use crate::scenario::spec::{Entry, Name, Spec, UnitSpec};

/// A unit with everything that it inherits.
#[derive(Clone)]
pub(super) struct WholeUnit<'s> {
    pub(super) key: &'s str,
    pub(super) site: &'s Site,
    pub(super) name: Option<&'s str>,
    /// An undeclared `max_hp` has no entry.
    pub(super) stats: IndexMap<&'s str, Option<&'s Entry>>,
    pub(super) actions: &'s [Name],
    pub(super) policy: Option<&'s Name>,
    pub(super) effects: &'s [Name],
}

/// The unit and then its ancestors, cut off just past the limit in case they go round.
pub(super) fn line<'s>(spec: &'s Spec, unit: &'s UnitSpec) -> impl Iterator<Item = &'s UnitSpec> {
    std::iter::successors(Some(unit), |unit| spec.units.get(&unit.extends.as_ref()?.text))
        .take(DEEPEST_CHAIN + 2)
}

impl<'s> WholeUnit<'s> {
    pub(super) fn new(spec: &'s Spec, key: &'s str, unit: &'s UnitSpec) -> Self {
        let line: Vec<&UnitSpec> = line(spec, unit).collect();
        let mut stats = IndexMap::new();
        for entry in line.iter().rev().flat_map(|unit| &unit.stats) {
            stats.insert(entry.name.text.as_str(), Some(entry));
        }
        for entry in &spec.defaults {
            stats.entry(entry.name.text.as_str()).or_insert(Some(entry));
        }
        if stats.contains_key("hp") {
            stats.entry("max_hp").or_insert(None);
        }
        Self {
            key,
            site: &unit.site,
            name: line.iter().find_map(|unit| unit.name.as_deref()),
            stats,
            actions: line.iter().find_map(|unit| unit.actions.as_deref()).unwrap_or_default(),
            policy: line.iter().find_map(|unit| unit.policy.as_ref()),
            effects: line.iter().find_map(|unit| unit.effects.as_deref()).unwrap_or_default(),
        }
    }

    /// The remedy for a stat that it lacks.
    pub(super) fn how_to_add(&self, stat: &str) -> String {
        let own = match self.site.place.source.has_lines {
            true => format!("add `{stat}` to `units.{}.stats`", self.key),
            false => format!("fill in `{stat}` for the unit in {}", self.site.place),
        };
        own + ", or give every unit one under `[defaults]`"
    }

    pub(super) fn has_action(&self, name: &str) -> bool {
        self.actions.iter().any(|action| action.text == name)
    }
}

impl Lowerer<'_> {
    /// Checks what each unit of the file names, fielded or not.
    pub(super) fn check_units(&mut self) {
        let spec = self.spec;
        for (key, unit) in &spec.units {
            if let Some(parent) = &unit.extends
                && self.find(parent, "unit", &spec.units).is_some()
            {
                self.check_ancestry(key, unit, parent);
            }
            for action in unit.actions.iter().flatten() {
                self.action_named(action);
            }
            for effect in unit.effects.iter().flatten() {
                self.find(effect, "effect", &spec.effects);
            }
            for list in unit.actions.iter().chain(&unit.effects) {
                let mut seen = rustc_hash::FxHashSet::default();
                if let Some(twice) = list.iter().find(|name| !seen.insert(&name.text)) {
                    self.say(
                        twice
                            .site
                            .error(format!("`{}` is listed twice", twice.text))
                            .help("list it once"),
                    );
                }
            }
            if let Some(policy) = &unit.policy {
                self.policy_named(policy);
            }
        }
    }

    fn check_ancestry(&mut self, key: &str, unit: &UnitSpec, parent: &Name) {
        let parents =
            line(self.spec, unit).filter_map(|unit| Some(unit.extends.as_ref()?.text.as_str()));
        let parents: Vec<&str> = parents.collect();
        if let Some(end) = parents.iter().position(|&name| name == key) {
            let error = parent.site.error(format!(
                "units extend each other: {key} -> {}",
                parents[..=end].join(" -> ")
            ));
            self.say(error.help("remove one of these `extends`"));
        } else if parents.len() > DEEPEST_CHAIN
            && !parents[..DEEPEST_CHAIN].contains(&parents[DEEPEST_CHAIN])
        {
            self.say(
                parent
                    .site
                    .error("`extends` goes past the limit of 64 deep")
                    .help("shorten the chain"),
            );
        }
    }
}
