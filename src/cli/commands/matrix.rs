//! `oddsmith matrix`.

use std::path::PathBuf;

use crate::analysis::questions::Survey;
use crate::analysis::{Case, Command, Study};
use crate::cli::analyse::SharedArgs;
use crate::cli::shard::{ShardArgs, Surveying};
use crate::diagnostic::{Diagnostic, Error};
use crate::flag::Flag;

/// Who beats whom in my roster?
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  oddsmith matrix classes.toml --exact
  oddsmith matrix bestiary.toml knight wolf cave_troll -n 100k
  oddsmith matrix classes.toml --set mage.hp=110 --policy mage=healer:40 -o matrix.html")]
#[command(mut_arg("team", |team| team.hide(true)))]
pub(crate) struct MatrixArgs {
    /// The scenario
    file: PathBuf,
    /// The units to match, one against one [default: all of the file's]
    #[arg(value_name = "UNIT")]
    units: Vec<String>,
    #[command(flatten)]
    shared: SharedArgs,
    #[command(flatten)]
    shard: ShardArgs,
}

impl Surveying for MatrixArgs {
    const COMMAND: Command = Command::Matrix;

    fn options(&self) -> (&SharedArgs, &ShardArgs) {
        (&self.shared, &self.shard)
    }

    fn files(&self) -> Vec<PathBuf> {
        vec![self.file.clone()]
    }

    fn words(&self) -> Vec<String> {
        self.units.clone()
    }

    fn survey(&self, files: &[Case], study: &Study) -> Result<Survey, Error> {
        if self.shared.scenario.edits()?.iter().any(|edit| edit.option.0 == Flag::Team) {
            let error =
                Diagnostic::error("--team: a matrix fields its own teams, of one unit each");
            return Err(error.help("name the units to match, after the file").into());
        }
        Survey::matrix(self.shared.scenario.cases_of(&files[0])?, &self.units, study)
    }
}
