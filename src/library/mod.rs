//! The face that the crate shows to other Rust programs.

mod battle;
mod monitor;
mod options;
mod questions;

use std::fmt::{self, Display};
use std::path::Path;
use std::sync::Arc;

pub use battle::{Battle, Encounter, Step};
pub use monitor::{Monitor, Progress};
pub use options::Options;
pub use questions::Draft;

use crate::analysis::{Case, Edit, Report, Study};
use crate::diagnostic::{Diagnostic, Error};
use crate::fight::Fight;
use crate::policy::Policy;
use crate::scenario::ScenarioDefinition;
use crate::{report, threads};

/// A scenario as it was read, with any changes made to it since. Copies are cheap.
///
/// Reading checks only its syntax, and a change only what it names. The rest is checked when the scenario
/// is run or built, by when it can have the policies written in Rust that it mentions.
#[derive(Clone)]
pub struct Scenario {
    case: Case,
    /// The file as it was read, and the changes made since, unless one of its cases has been chosen.
    whole: Option<(Case, Vec<Edit>)>,
    /// The policies written in Rust, and their names in the same order.
    custom: Vec<Arc<dyn Policy>>,
    custom_names: Vec<String>,
}

impl Scenario {
    /// Reads a scenario file and everything that it includes.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::read(&path.to_string_lossy(), || ScenarioDefinition::load(path))
    }

    /// Reads a scenario's text. Its includes are relative to the current folder.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::read("scenario", || ScenarioDefinition::parse("scenario", text))
    }

    fn read(
        name: &str,
        reader: impl FnOnce() -> Result<ScenarioDefinition, Error> + Send,
    ) -> Result<Self, Error> {
        let case = Case::base(name, on_a_deep_stack(reader)?);
        Ok(Self {
            whole: Some((case.clone(), Vec::new())),
            case,
            custom: Vec::new(),
            custom_names: Vec::new(),
        })
    }

    /// Makes the changes of one of the file's `[cases]`. Changes made later apply on top of them.
    pub fn case(self, name: &str) -> Result<Self, Error> {
        match <[Case; 1]>::try_from(self.case.named(&[name.to_owned()])?) {
            Ok([case]) => Ok(Self { case, whole: None, ..self }),
            Err(_) => Err(Diagnostic::error("a scenario takes one case at a time").into()),
        }
    }

    /// Changes a value, as `--set PATH=VALUE` does: `set("dragon.hp", 2500)`.
    pub fn set(self, path: &str, value: impl Display) -> Result<Self, Error> {
        self.edited(Edit::set, &format!("{path}={value}"))
    }

    /// Gives a policy to a unit or a whole team: `policy("hero", "potion-threshold:300")`.
    pub fn policy(self, who: &str, policy: &str) -> Result<Self, Error> {
        self.edited(Edit::policy, &format!("{who}={policy}"))
    }

    /// Fields other units: `team("horde", "goblin:4, ogre")`.
    pub fn team(self, team: &str, units: &str) -> Result<Self, Error> {
        self.edited(Edit::team, &format!("{team}={units}"))
    }

    fn edited(
        mut self,
        read: fn(&str) -> Result<Edit, Diagnostic>,
        text: &str,
    ) -> Result<Self, Error> {
        let (case, edit) = on_a_deep_stack(|| {
            let edit = [read(text)?];
            Ok((self.case.edited(&edit)?, edit))
        })?;
        if let Some((_, edits)) = &mut self.whole {
            edits.extend(edit);
        }
        Ok(Self { case, ..self })
    }

    /// Makes a [`Policy`] known by a name, which then works wherever a policy is named.
    #[must_use]
    pub fn register(mut self, name: &str, policy: impl Policy + 'static) -> Self {
        if let Some(old) = self.custom_names.iter().position(|known| known == name) {
            self.custom.remove(old);
            self.custom_names.remove(old);
        }
        self.custom.push(Arc::new(policy));
        self.custom_names.push(name.to_owned());
        self
    }

    /// Checks everything, and makes the fight ready to be followed one battle at a time.
    pub fn build(&self) -> Result<Encounter, Error> {
        self.build_with_players(&[])
    }

    /// The same, for battles that wait for the caller to choose for some units. Each of the `players` is a
    /// unit (`goblin#2`), all units of a name (`goblin`) or a team. See [`Battle::next_turn`].
    pub fn build_with_players(&self, players: &[&str]) -> Result<Encounter, Error> {
        self.study(&Options::default().threads(1), |study| {
            let mut model = study.build(&self.case)?;
            let players = players.iter().map(|name| model.units_called(name));
            let players = players.collect::<Result<Vec<_>, _>>()?.concat();
            model.seat_players(&players, false);
            let fight = Fight::new(model, study.custom, study.effort, study.progress)?;
            Ok(Encounter { fight, players })
        })
    }

    fn study<T: Send>(
        &self,
        options: &Options,
        work: impl FnOnce(&Study) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let names: Vec<&str> = self.custom_names.iter().map(String::as_str).collect();
        let study = Study { custom: &self.custom, custom_names: &names, ..options.study()? };
        let result = threads::install(options.threads, || work(&study));
        // Some questions go on past a case that fails, so their answer may lack what was cancelled.
        if study.progress.is_cancelled() { Err(Diagnostic::cancelled().into()) } else { result }
    }
}

impl fmt::Debug for Scenario {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Case { file, options, .. } = &self.case;
        out.debug_struct("Scenario")
            .field("file", file)
            .field("changes", options)
            .finish_non_exhaustive()
    }
}

/// What the command line prints, without colour. Its wording may change in any release.
impl Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&report::text(self, false))
    }
}

/// What users write can nest deeper than the caller's stack allows.
fn on_a_deep_stack<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    threads::install(Some(1), work)
}
