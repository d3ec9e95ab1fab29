//! `oddsmith check`.

use std::path::PathBuf;

use crate::analysis::questions::{self, CheckFailure, Subject};
use crate::analysis::{Case, Command, Report, Study};
use crate::cli::analyse::{Analysis, SharedArgs};
use crate::cli::options;
use crate::diagnostic::Error;

/// Are the files sound, and do my balance targets still hold?
///
/// Judges the `expect` of each case: exactly where that is cheap, and otherwise by sampling until
/// the answer is clear. What is still undecided after -n battles fails.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  oddsmith check dragon.toml
  oddsmith check fights/*.toml -o checks.csv
  oddsmith check dragon.toml --case hard --set hero.potions=2

In the file:
  [cases.hard]
  set = { \"dragon.hp\" = 2250 }
  expect = [\"40% <= win_rate <= 60%\", \"timeout_rate <= 0\"]

The exit status is 0 if all holds, 1 if an expectation does not, and 2 if a file has errors
or cannot be checked as asked.")]
pub(crate) struct CheckArgs {
    /// The scenarios
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    shared: SharedArgs,
}

impl CheckArgs {
    /// Those that `--case` names, or else the file as it stands and each of its cases.
    fn cases(&self, file: &Case) -> Result<Vec<Case>, CheckFailure> {
        let (scenario, named) = (&self.shared.scenario, file.all_named()?);
        let is_all_there_is = named.is_empty() && scenario.case == ["all"];
        if !scenario.case.is_empty() && !is_all_there_is {
            return scenario.cases_of(file).map_err(CheckFailure::Unchecked);
        }
        scenario.edited(file.beside(named)).map_err(CheckFailure::Unchecked)
    }
}

impl Analysis for CheckArgs {
    const COMMAND: Command = Command::Check;

    fn shared(&self) -> &SharedArgs {
        &self.shared
    }

    fn files(&self) -> Vec<PathBuf> {
        self.files.iter().cloned().collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// Nobody knows what such a file includes, so a sheet that `--out` would replace may be its roster.
    fn survives_unreadable_files(&self) -> bool {
        !self.shared.output.out.iter().any(|path| crate::cli::output::may_be_roster(path))
    }

    fn analyse(&self, files: &[Case], study: &Study) -> Result<Report, Error> {
        self.shared.scenario.edits()?;
        let subjects = self.files().into_iter().map(|path| {
            let file = path.to_string_lossy().into_owned();
            let loaded = files.iter().find(|case| case.file == file).cloned();
            let loaded = loaded.map_or_else(|| options::load(&path), Ok);
            Subject {
                cases: loaded.map_err(CheckFailure::Unsound).and_then(|case| self.cases(&case)),
                file,
            }
        });
        questions::check(subjects.collect(), study)
    }
}
