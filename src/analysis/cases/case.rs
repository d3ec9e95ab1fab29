//! One configuration of a scenario.

use crate::analysis::results::Cell;
use crate::diagnostic::{Diagnostic, Error};
use crate::flag::Flag;
use crate::scenario::{Change, Node, ScenarioDefinition};

/// The label of a scenario that is taken as its file has it.
const BASE: &str = "base";

/// A change, with the option that asks for it on the command line.
#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub(crate) change: Change,
    pub(crate) option: (Flag, String),
}

impl Edit {
    pub(crate) fn set(text: &str) -> Result<Self, Diagnostic> {
        Self::read(Flag::Set, text, Change::set)
    }

    pub(crate) fn policy(text: &str) -> Result<Self, Diagnostic> {
        Self::read(Flag::Policy, text, Change::policy)
    }

    pub(crate) fn team(text: &str) -> Result<Self, Diagnostic> {
        Self::read(Flag::Team, text, Change::team)
    }

    fn read(
        flag: Flag,
        text: &str,
        reader: fn(&str, &str) -> Result<Change, Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        Ok(Self { change: reader(&flag.to_string(), text)?, option: (flag, text.to_owned()) })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Case {
    /// The `case` column.
    pub(crate) label: String,
    /// The value of each varied PATH.
    pub(crate) settings: Vec<Cell>,
    pub(crate) definition: ScenarioDefinition,
    pub(crate) file: String,
    /// The options that make this case of its file.
    pub(crate) options: Vec<(Flag, String)>,
    /// Its name in the file's `[cases]`.
    pub(crate) name: Option<String>,
    pub(crate) expect: Vec<Node>,
    /// Stream 0 is the battles of the study's seed. Each other is independent of all the rest.
    pub(crate) stream: u64,
}

impl Case {
    /// A scenario as it stands.
    pub(crate) fn base(file: impl Into<String>, definition: ScenarioDefinition) -> Self {
        Self {
            label: BASE.to_owned(),
            settings: Vec::new(),
            definition,
            file: file.into(),
            options: Vec::new(),
            name: None,
            expect: Vec::new(),
            stream: 0,
        }
    }

    pub(crate) fn edited(&self, edits: &[Edit]) -> Result<Self, Error> {
        let definition = self.definition.with(edits.iter().map(|edit| &edit.change))?;
        let mut case = Self { definition, ..self.clone() };
        case.options.extend(edits.iter().map(|edit| edit.option.clone()));
        Ok(case)
    }

    /// Every case in the file's `[cases]`.
    pub(crate) fn all_named(&self) -> Result<Vec<Self>, Error> {
        let names: Vec<String> = self.definition.cases()?.into_iter().map(|it| it.name).collect();
        if names.is_empty() { Ok(Vec::new()) } else { self.named(&names) }
    }

    /// This case before the `named` ones, unless one of them takes its label.
    pub(crate) fn beside(&self, named: Vec<Self>) -> Vec<Self> {
        let base = named.iter().all(|case| case.label != self.label).then(|| self.clone());
        base.into_iter().chain(named).collect()
    }

    /// The cases that `--case` names: this one if there are no names, and each of the file's for `all`.
    pub(crate) fn named(&self, names: &[String]) -> Result<Vec<Self>, Error> {
        if names.is_empty() {
            return Ok(vec![self.clone()]);
        }
        let specs = self.definition.cases()?;
        let mut cases = Vec::new();
        for name in names {
            let before = cases.len();
            for spec in specs.iter().filter(|spec| name == "all" || spec.name == *name) {
                cases.push(Self {
                    label: spec.name.clone(),
                    definition: self.definition.with(&spec.changes)?,
                    options: vec![(Flag::Case, spec.name.clone())],
                    name: Some(spec.name.clone()),
                    expect: spec.expect.clone(),
                    ..self.clone()
                });
            }
            if cases.len() > before {
                continue;
            } else if name == BASE {
                cases.push(self.clone());
            } else if specs.is_empty() {
                let error =
                    Diagnostic::error(format!("{} {name}: {} has no cases", Flag::Case, self.file));
                return Err(error.help("a case is a table such as [cases.hard]").into());
            } else {
                let error = Diagnostic::error(format!("{} has no case `{name}`", self.file));
                return Err(error.suggest(name, specs.iter().map(|spec| &*spec.name)).into());
            }
        }
        Ok(cases)
    }

    /// The arguments that replay one of its battles, short of the seed.
    pub(crate) fn replay(&self, battle: u64) -> Vec<String> {
        let options = self.options.iter().cloned().chain([(Flag::Battle, battle.to_string())]);
        let words = options.flat_map(|(flag, value)| [flag.to_string(), value]);
        ["replay".to_owned(), self.file.clone()].into_iter().chain(words).collect()
    }
}

/// Numbers the repeats of a label, since tables tell cases apart by label alone.
pub(crate) fn label_apart(cases: &mut [Case]) {
    let mut seen = std::collections::HashMap::<String, usize>::new();
    for case in cases {
        let times = seen.entry(case.label.clone()).or_default();
        *times += 1;
        if *times > 1 {
            case.label += &format!(" ({times})");
        }
    }
}

/// Says in which case an error arose.
pub(crate) fn blame(case: &Case, error: Error) -> Error {
    let place = |it: Diagnostic| it.help(format!("this is in the case `{}`", case.label));
    error.diagnostics.into_iter().map(place).collect::<Vec<_>>().into()
}
