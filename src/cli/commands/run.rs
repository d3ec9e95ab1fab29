//! `oddsmith run`.

use std::path::PathBuf;

use crate::analysis::questions::Survey;
use crate::analysis::{Case, Command, Study};
use crate::cli::analyse::SharedArgs;
use crate::cli::shard::{ShardArgs, Surveying};
use crate::diagnostic::Error;

/// Who wins, how fast, and how hard do they hit?
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  oddsmith run dragon.toml
  oddsmith run dragon.toml --policy potion-threshold:300 --set dragon.hp=2500
  oddsmith run dragon.toml --exact --format csv --table rounds
  oddsmith run party.toml --team horde=goblin:4,ogre --precision 0.1% -o report.html")]
pub(crate) struct RunArgs {
    /// The scenario
    file: PathBuf,
    #[command(flatten)]
    shared: SharedArgs,
    #[command(flatten)]
    shard: ShardArgs,
}

impl Surveying for RunArgs {
    const COMMAND: Command = Command::Run;

    fn options(&self) -> (&SharedArgs, &ShardArgs) {
        (&self.shared, &self.shard)
    }

    fn files(&self) -> Vec<PathBuf> {
        vec![self.file.clone()]
    }

    fn survey(&self, files: &[Case], study: &Study) -> Result<Survey, Error> {
        Ok(Survey::run(self.shared.scenario.cases_of(&files[0])?, study))
    }
}
