//! From users' files to a checked model: text, then a tree, then a spec, then the model.

mod keys;
mod lower;
mod overrides;
mod patch;
mod schema;
mod source;
mod spec;
mod tree;

use std::path::{Path, PathBuf};

pub(crate) use overrides::{CaseSpec, Change};
pub(crate) use patch::Patch;
pub(crate) use schema::json_schema;
pub(crate) use source::OVERRIDES_SHEET;
pub(crate) use tree::{Node, NodeValue};

use crate::diagnostic::{Diagnostic, Error};
use crate::model::Model;
use overrides::EditedTree;
use tree::Rows;

/// A scenario as it was read, with any changes made to it since. Copies are cheap.
#[derive(Clone, Debug)]
pub(crate) struct ScenarioDefinition {
    edited: EditedTree,
    /// What reading its files had to remark on.
    pub(crate) notices: Vec<Diagnostic>,
    /// Every file that was read, the main one first.
    pub(crate) files: Vec<PathBuf>,
}

impl From<source::Loaded> for ScenarioDefinition {
    fn from(loaded: source::Loaded) -> Self {
        Self { edited: EditedTree::new(loaded.tree), notices: loaded.notices, files: loaded.files }
    }
}

impl ScenarioDefinition {
    pub(crate) fn load(path: &Path) -> Result<Self, Error> {
        source::load(path).map(Self::from)
    }

    pub(crate) fn parse(name: &str, text: &str) -> Result<Self, Error> {
        source::parse(name, text).map(Self::from)
    }

    /// A copy with the changes made, in order.
    pub(crate) fn with<'a>(
        &self,
        changes: impl IntoIterator<Item = &'a Change>,
    ) -> Result<Self, Error> {
        let mut changed = self.clone();
        let errors: Vec<Diagnostic> =
            changes.into_iter().filter_map(|change| changed.edited.apply(change).err()).collect();
        if errors.is_empty() { Ok(changed) } else { Err(errors.into()) }
    }

    pub(crate) fn tree(&self) -> &Node {
        &self.edited.tree
    }

    /// The key that a PATH stands for.
    pub(crate) fn full_key(&self, path: &str) -> Result<Vec<String>, Diagnostic> {
        self.edited.full_key(path)
    }

    /// The value in force at a PATH, unless it is left to one of the format's defaults.
    pub(crate) fn current(&self, path: &str) -> Option<Node> {
        self.edited.current(path)
    }

    /// The names of a policy's params.
    pub(crate) fn params_of(&self, policy: &str) -> Vec<&str> {
        overrides::params_of(self.tree(), policy).unwrap_or_default()
    }

    pub(crate) fn has_own_policy(&self, name: &str) -> bool {
        self.tree().get("policies").is_some_and(|policies| policies.get(name).is_some())
    }

    pub(crate) fn cases(&self) -> Result<Vec<CaseSpec>, Error> {
        overrides::cases(self.tree())
    }

    fn spec(&self) -> (spec::Spec, Vec<Diagnostic>) {
        let named = self.edited.assignments.iter().filter_map(|given| given.who.as_deref());
        spec::read(self.tree(), named)
    }

    /// Its rosters, if it has any.
    pub(crate) fn rows(&self) -> Option<&dyn Rows> {
        self.tree().get("units")?.rows().map(|rows| &**rows)
    }

    /// Checks everything and compiles it. `custom` names the policies written in Rust.
    pub(crate) fn build(&self, custom: &[&str]) -> Result<Model, Error> {
        let (spec, mut errors) = self.spec();
        errors.extend(self.cases().err().into_iter().flat_map(|error| error.diagnostics));
        lower::lower(&spec, &self.edited, custom, errors).map_err(|mut error| {
            // How a whole file was read, such as in which encoding, may be why a name is not found.
            error.diagnostics.extend(self.notices.iter().filter(|it| it.place.is_none()).cloned());
            error
        })
    }

    /// The policies worth comparing for a unit of `[units]`.
    pub(crate) fn policies_for(&self, template: &str) -> Vec<String> {
        lower::fitting_policies(&self.spec().0, template)
    }

    /// The units that are meant to be fielded.
    pub(crate) fn fighters(&self) -> impl Iterator<Item = &str> {
        self.edited.fighters()
    }

    /// Whether a unit has `hp`, or a roster's row that should give it some.
    pub(crate) fn is_fighter(&self, unit: &str) -> bool {
        self.edited.has_hp(unit) || self.edited.is_from_roster(unit)
    }

    /// The same for any two units that have the same actions, effects and policy.
    pub(crate) fn rules_of(&self, unit: &str) -> [Option<u64>; 4] {
        self.edited.rules_of(unit)
    }

    /// Makes the policies that were handed to a team or to the first unit stay with those units.
    /// False if there were none.
    pub(crate) fn pin_policies(&mut self, custom: &[&str]) -> Result<bool, Error> {
        let is_needed = self.edited.gives_policies_by_seat();
        if is_needed {
            let model = self.build(custom)?;
            self.edited.pin_policies(&model);
        }
        Ok(is_needed)
    }

    /// The same rules, with one unit against another.
    pub(crate) fn duel(&self, units: [&str; 2]) -> Self {
        let mut duel = self.clone();
        duel.edited.stage_duel(units);
        duel
    }

    /// A warning for each action that only `random` and `optimal` could choose.
    pub(crate) fn unchosen_actions(&self, model: &Model) -> Vec<Diagnostic> {
        lower::unchosen_actions(&self.spec().0, model)
    }

    /// Tells scenarios apart by what they say, whatever their layout, comments and file names.
    pub(crate) fn fingerprint(&self) -> u64 {
        self.tree().fingerprint()
    }
}
