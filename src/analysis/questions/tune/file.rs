//! A setting as a scenario file that includes the original.
//!
//! A file can say less than options can: it cannot take a key away, nor give a unit one policy on
//! each side. So whatever is written is read back, and compared with the fight that was tuned.

use indexmap::IndexMap;

use super::Tuning;
use crate::analysis::cases::Case;
use crate::analysis::results::words::command_line;
use crate::analysis::study::Study;
use crate::diagnostic::{Diagnostic, Error, printable};
use crate::flag::Flag;
use crate::model::Model;
use crate::scenario::{Change, OVERRIDES_SHEET, Patch, ScenarioDefinition};

/// The case that holds the targets, and whatever the rest of the file cannot say.
const TUNED: &str = "tuned";

pub(crate) struct TunedFile {
    comment: String,
    patch: Patch,
    /// The case to ask for, if the file as it stands is not the tuned fight.
    pub(crate) case: Option<String>,
}

impl TunedFile {
    /// `include` is the way from this file to the original.
    pub(crate) fn text(&self, include: &str) -> String {
        self.comment.clone() + &self.patch.text(include)
    }
}

impl Tuning {
    /// `original` is the file as it stands.
    pub(crate) fn file(
        &self,
        original: &Case,
        point: usize,
        study: &Study,
    ) -> Result<TunedFile, Error> {
        let cases = self.cases.iter().map(|(base, _)| self.grid.case(base, point));
        let cases = cases.collect::<Result<Vec<_>, _>>()?;
        let options = options(&cases[0])?;
        let mut writer = Writer { original, study, patch: Patch::default() };
        let is_flat = match &cases[..] {
            [only] => writer.lay_over(&only.definition),
            _ => original.definition.with(&options).and_then(|all| writer.lay_over(&all)),
        };
        let is_flat = is_flat.unwrap_or(false);
        if !is_flat {
            writer.patch = Patch::default();
        }
        let mut is_true = true;
        let is_tuned = |name: &Option<String>| cases.iter().any(|case| case.name == *name);
        for other in original.all_named().unwrap_or_default() {
            if let Some(name) = other.name.as_ref().filter(|_| !is_tuned(&other.name)) {
                // Its own faults are no reason to withhold the file, and `check` will show them.
                let _ = writer.shield_case(name, &options);
            }
        }
        for case in &cases {
            is_true &= match &case.name {
                Some(name) => writer.mend_case(name, &options, &case.definition)?,
                None => is_flat || cases.len() == 1,
            };
        }
        let mut case = cases.iter().find_map(|case| case.name.clone()).filter(|_| !is_flat);
        if let [(only, expects)] = &self.cases[..] {
            let name = free_name(&original.definition)?;
            if is_flat || only.name.is_none() {
                writer.patch.expect(&name, expects.iter().map(|expect| &*expect.text));
                is_true &= writer.mend_case(&name, &options, &cases[0].definition)?;
                case = (!is_flat).then_some(name);
            }
        }
        if !is_true {
            let error = Diagnostic::error("these changes cannot be written as a scenario file");
            return Err(error
                .help(format!("leave out the .toml file, and use the setting with {}", Flag::Set))
                .into());
        }
        let mut comment = String::new();
        if writer.overrides_sheet()? {
            comment += OVERRIDES_SHEET;
            comment += "\n# Editing those cells changes nothing here. To keep the values, copy them into the sheet.\n";
        }
        comment += &format!("# {}, found by\n", printable(&self.grid.label(point)));
        comment += &format!("#   {}\n", printable(&command_line(&study.arguments)));
        comment.extend(case.iter().map(|case| format!("# Run it with {} {case}.\n", Flag::Case)));
        Ok(TunedFile { comment, patch: writer.patch, case })
    }
}

/// The changes that were made to a case after the file's own.
fn options(case: &Case) -> Result<Vec<Change>, Diagnostic> {
    let changes = case.options.iter().filter_map(|(flag, text)| match flag {
        Flag::Set => Some(Change::set(&flag.to_string(), text)),
        Flag::Team => Some(Change::team(&flag.to_string(), text)),
        Flag::Policy => Some(Change::policy(&flag.to_string(), text)),
        _ => None,
    });
    changes.collect()
}

/// The case of an earlier tuning, which changes nothing, is taken over.
fn free_name(original: &ScenarioDefinition) -> Result<String, Error> {
    let (cases, mut name) = (original.cases()?, TUNED.to_owned());
    while cases.iter().any(|case| case.name == name && !case.changes.is_empty()) {
        name += "-again";
    }
    Ok(name)
}

struct Writer<'a> {
    original: &'a Case,
    study: &'a Study<'a>,
    patch: Patch,
}

impl Writer<'_> {
    /// The file as it is so far, or one of its cases.
    fn read_back(&self, case: Option<&str>) -> Result<ScenarioDefinition, Error> {
        in_case(
            &ScenarioDefinition::parse("the tuned file", &self.patch.text(&self.original.file))?,
            case,
        )
    }

    /// Whether the file would be warned that it replaces values of a sheet, unless it says that it means to.
    fn overrides_sheet(&self) -> Result<bool, Error> {
        let marked = format!("{OVERRIDES_SHEET}\n{}", self.patch.text(&self.original.file));
        let marked = ScenarioDefinition::parse("the tuned file", &marked)?;
        Ok(marked.notices.len() < self.read_back(None)?.notices.len())
    }

    fn model(&self, definition: &ScenarioDefinition) -> Result<Model, Error> {
        definition.build(self.study.custom_names)
    }

    fn gives(&self, case: Option<&str>, wanted: &ScenarioDefinition) -> Result<bool, Error> {
        let (written, model) = (self.read_back(case)?, self.model(wanted)?);
        let has_policies = |other: Model| policies(&other).eq(policies(&model));
        Ok(Patch::is_same_game(&written, wanted) && self.model(&written).is_ok_and(has_policies))
    }

    /// Makes the file as it stands the wanted fight, if that can be done.
    fn lay_over(&mut self, wanted: &ScenarioDefinition) -> Result<bool, Error> {
        self.patch.lay_over(&self.original.definition, wanted);
        let model = self.model(wanted)?;
        // A policy written for a unit reaches its heirs, who then need their own written too.
        for _ in 0..=model.kinds.len() {
            let written = self.read_back(None)?;
            let mut units = model.kinds.iter().map(|kind| (&*kind.template, &*kind.policy));
            let Some((unit, policy)) =
                units.find(|&(unit, policy)| own_policy(&written, unit) != policy)
            else {
                break;
            };
            self.patch.put_text(&["units", unit, "policy"], policy);
        }
        self.gives(None, wanted)
    }

    /// A case is applied on top of the file, and so may undo the changes unless it repeats them.
    fn mend_case(
        &mut self,
        name: &str,
        changes: &[Change],
        wanted: &ScenarioDefinition,
    ) -> Result<bool, Error> {
        if !self.gives(Some(name), wanted)? {
            changes.iter().for_each(|change| self.patch.change_case(name, change));
        }
        self.mend_policies(name, wanted)?;
        self.gives(Some(name), wanted)
    }

    /// A case that was not tuned gets the new values, but keeps its policies and is spared what the
    /// tuned case itself changed.
    fn shield_case(&mut self, name: &str, changes: &[Change]) -> Result<(), Error> {
        let values = changes.iter().filter(|change| !Patch::hands_out_policy(change));
        let wanted = in_case(&self.original.definition.with(values)?, Some(name))?;
        self.patch.restore_in_case(name, &self.read_back(Some(name))?, &wanted);
        self.mend_policies(name, &wanted)
    }

    fn mend_policies(&mut self, name: &str, wanted: &ScenarioDefinition) -> Result<(), Error> {
        let (model, written) = (self.model(wanted)?, self.read_back(Some(name))?);
        let own = wanted.cases()?.into_iter().filter(|case| case.name == name);
        let has_own = own.flat_map(|case| case.changes).any(|it| Patch::hands_out_policy(&it));
        if !self.model(&written).is_ok_and(|other| policies(&other).eq(policies(&model))) {
            let mut of_units = IndexMap::new();
            let is_by_unit = policies(&model)
                .all(|(_, unit, policy)| *of_units.entry(unit).or_insert(policy) == policy);
            for (team, unit, policy) in policies(&model) {
                let who = if is_by_unit { unit } else { team };
                if has_own || !is_by_unit || own_policy(&written, unit) != policy {
                    self.patch.put_text(&["cases", name, "policy", who], policy);
                }
            }
        }
        Ok(())
    }
}

fn in_case(file: &ScenarioDefinition, case: Option<&str>) -> Result<ScenarioDefinition, Error> {
    let spec = file.cases()?.into_iter().find(|spec| Some(&*spec.name) == case);
    file.with(spec.iter().flat_map(|spec| &spec.changes))
}

fn own_policy(file: &ScenarioDefinition, unit: &str) -> String {
    let own = file.current(&format!("units.{unit}.policy"));
    own.as_ref().and_then(|own| own.text()).unwrap_or("always-attack").to_owned()
}

/// The team, the key in `[units]` and the policy of each unit on the field.
fn policies(model: &Model) -> impl Iterator<Item = (&str, &str, &str)> {
    model.unit_ids().map(|unit| {
        let (team, kind) = (&model.teams[model.unit(unit).team.index()], model.kind_of(unit));
        (&*team.name, &*kind.template, &*kind.policy)
    })
}
