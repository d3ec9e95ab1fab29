//! `oddsmith sweep`.

use std::path::PathBuf;

use crate::analysis::questions::Survey;
use crate::analysis::{Case, Command, Study};
use crate::cli::analyse::SharedArgs;
use crate::cli::options::{CriterionArgs, VaryArgs};
use crate::cli::shard::{ShardArgs, Surveying};
use crate::diagnostic::Error;

/// What happens across this range, or this grid?
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  oddsmith sweep dragon.toml --vary dragon.hp=1500..3000:250
  oddsmith sweep dragon.toml --vary dragon.hp=1500..3000:250 --vary hero.potions=0..3 --exact
  oddsmith sweep dragon.toml --vary hero.policy=always-attack,random --vary dragon.str=150,200
  oddsmith sweep dragon.toml --vary hero.potions=0..3 --by hero.mean_hp_left
  oddsmith sweep classes.toml --vary healer.threshold=10..60:10 --vary archer.hp=80..120:10
  oddsmith sweep dragon.toml --vary actions.attack.hit=50%..90%:5% -o sweep.xlsx")]
pub(crate) struct SweepArgs {
    /// The scenario
    file: PathBuf,
    #[command(flatten)]
    vary: VaryArgs,
    #[command(flatten)]
    criterion: CriterionArgs,
    #[command(flatten)]
    shared: SharedArgs,
    #[command(flatten)]
    shard: ShardArgs,
}

impl Surveying for SweepArgs {
    const COMMAND: Command = Command::Sweep;

    fn options(&self) -> (&SharedArgs, &ShardArgs) {
        (&self.shared, &self.shard)
    }

    fn files(&self) -> Vec<PathBuf> {
        vec![self.file.clone()]
    }

    fn words(&self) -> Vec<String> {
        self.vary.words()
    }

    fn criterion(&self) -> Option<&CriterionArgs> {
        Some(&self.criterion)
    }

    fn survey(&self, files: &[Case], study: &Study) -> Result<Survey, Error> {
        let cases = self.shared.scenario.cases_of(&files[0])?;
        let grid = self.vary.grid(&cases)?;
        Ok(Survey::sweep(cases, grid, study))
    }
}
