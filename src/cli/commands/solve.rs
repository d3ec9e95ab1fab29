//! `oddsmith solve`.

use std::path::PathBuf;

use crate::analysis::{Case, Command, Report, Study, questions};
use crate::cli::analyse::{Analysis, SharedArgs};
use crate::cli::options::repeated;
use crate::diagnostic::Error;

/// What is perfect play, and how far is my policy from it?
#[derive(Debug, clap::Args)]
#[command(
    after_help = "It solves exactly if it can. A fight that is too large is played by `expert` instead,
with -n or --precision, unless --exact is given.

Examples:
  oddsmith solve dragon.toml
  oddsmith solve dragon.toml --policy defend-low-hp:300
  oddsmith solve dragon.toml --table decisions -o decisions.csv
  oddsmith solve party.toml --as party"
)]
pub(crate) struct SolveArgs {
    /// The scenario
    file: PathBuf,
    /// The unit or the team that is to play perfectly [default: the first unit]
    #[arg(long = "as", value_name = "UNIT|TEAM")]
    who: Option<String>,
    #[command(flatten)]
    shared: SharedArgs,
}

impl Analysis for SolveArgs {
    const COMMAND: Command = Command::Solve;

    fn shared(&self) -> &SharedArgs {
        &self.shared
    }

    fn files(&self) -> Vec<PathBuf> {
        vec![self.file.clone()]
    }

    fn words(&self) -> Vec<String> {
        repeated("--as", &self.who)
    }

    fn analyse(&self, _: &[Case], study: &Study) -> Result<Report, Error> {
        questions::solve(&self.shared.scenario.one_case(&self.file)?, self.who.as_deref(), study)
    }
}
