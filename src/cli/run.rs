//! `oddsmith run`.

use std::path::PathBuf;

use super::analyse::SharedArgs;
use super::shard::{ShardArgs, Surveying};
use crate::analysis::{self, Case, Command, Study, Survey};
use crate::diagnostic::Error;

/// Who wins, how fast, and how hard do they hit?
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  oddsmith run dragon.toml
  oddsmith run dragon.toml --policy potion-threshold:300 --set dragon.hp=2500
  oddsmith run dragon.toml --exact --format csv --table rounds
  oddsmith run party.toml --team horde=goblin:4,ogre --precision 0.1% -o report.html")]
pub(super) struct RunArgs {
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
        Ok(analysis::run(self.shared.scenario.cases_of(&files[0])?, study))
    }
}
