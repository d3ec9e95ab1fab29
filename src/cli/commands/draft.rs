//! `oddsmith draft`.

use std::path::PathBuf;

use crate::analysis::questions::{Drafting, Survey};
use crate::analysis::{Case, Command, Report, Study};
use crate::cli::analyse::SharedArgs;
use crate::cli::options::{CriterionArgs, repeated};
use crate::cli::shard::{ShardArgs, Surveying};
use crate::diagnostic::Error;

/// Which party, and who carries it?
///
/// Fills the first team with each choice of units, ranks the parties, and says what each unit and
/// each pair adds. Without -n, it plays more battles for the parties that may be best.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  oddsmith draft game.toml --pick 4
  oddsmith draft game.toml --pick 3 knight archer mage rogue --keep cleric
  oddsmith draft party.toml --pick 4 --repeats --by mean_rounds --lowest -o draft.html")]
pub(crate) struct DraftArgs {
    /// The scenario
    file: PathBuf,
    /// The units to draft from, in the order in which they stand [default: all on no other team]
    #[arg(value_name = "UNIT")]
    units: Vec<String>,
    /// How many units a party has
    #[arg(long, value_name = "N")]
    pick: usize,
    /// A unit that is in every party, and counts towards --pick; may repeat
    #[arg(long, value_name = "UNIT", value_delimiter = ',')]
    keep: Vec<String>,
    /// Allow copies of a unit
    #[arg(long)]
    repeats: bool,
    #[command(flatten)]
    criterion: CriterionArgs,
    #[command(flatten)]
    shared: SharedArgs,
    #[command(flatten)]
    shard: ShardArgs,
}

impl DraftArgs {
    fn drafting(&self) -> Drafting<'_> {
        Drafting { pick: self.pick, units: &self.units, keep: &self.keep, repeats: self.repeats }
    }
}

impl Surveying for DraftArgs {
    const COMMAND: Command = Command::Draft;

    fn options(&self) -> (&SharedArgs, &ShardArgs) {
        (&self.shared, &self.shard)
    }

    fn files(&self) -> Vec<PathBuf> {
        vec![self.file.clone()]
    }

    fn words(&self) -> Vec<String> {
        let repeats = Vec::from_iter(self.repeats.then(|| "--repeats".to_owned()));
        [
            self.units.clone(),
            repeated("--pick", [self.pick]),
            repeated("--keep", &self.keep),
            repeats,
        ]
        .concat()
    }

    fn criterion(&self) -> Option<&CriterionArgs> {
        Some(&self.criterion)
    }

    fn survey(&self, files: &[Case], study: &Study) -> Result<Survey, Error> {
        Survey::draft(self.shared.scenario.cases_of(&files[0])?, &self.drafting(), study)
    }

    fn whole(&self, files: &[Case], study: &Study) -> Result<Report, Error> {
        self.drafting().answer(self.shared.scenario.cases_of(&files[0])?, study)
    }
}
