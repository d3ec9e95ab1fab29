//! `oddsmith compare`.

use std::path::{Path, PathBuf};

use crate::analysis::questions::Survey;
use crate::analysis::{Case, Command, Study};
use crate::cli::analyse::SharedArgs;
use crate::cli::options::CriterionArgs;
use crate::cli::shard::{ShardArgs, Surveying};
use crate::diagnostic::Error;

/// Which strategy is best, and is the difference real?
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  oddsmith compare dragon.toml
  oddsmith compare dragon.toml potion-threshold:300 potion-threshold:500
  oddsmith compare dragon.toml --case base --case hard
  oddsmith compare dragon.toml --by mean_win_rounds --lowest
  oddsmith compare before.toml after.toml")]
pub(crate) struct CompareArgs {
    /// The scenario
    file: PathBuf,
    /// Policies, as for --policy, or further scenario files [default: every policy that fits]
    #[arg(value_name = "POLICY|FILE")]
    others: Vec<String>,
    #[command(flatten)]
    criterion: CriterionArgs,
    #[command(flatten)]
    shared: SharedArgs,
    #[command(flatten)]
    shard: ShardArgs,
}

/// No policy has a dot or a slash in its name, though it may in its params.
fn is_file(word: &str) -> bool {
    let has_params = word.contains([':', '=']) && !Path::new(word).is_file();
    word.to_lowercase().ends_with(".toml") || word.contains(['.', '/', '\\']) && !has_params
}

impl Surveying for CompareArgs {
    const COMMAND: Command = Command::Compare;

    fn options(&self) -> (&SharedArgs, &ShardArgs) {
        (&self.shared, &self.shard)
    }

    fn files(&self) -> Vec<PathBuf> {
        let others = self.others.iter().filter(|word| is_file(word)).map(PathBuf::from);
        [self.file.clone()].into_iter().chain(others).collect()
    }

    fn words(&self) -> Vec<String> {
        self.others.iter().filter(|word| !is_file(word)).cloned().collect()
    }

    fn criterion(&self) -> Option<&CriterionArgs> {
        Some(&self.criterion)
    }

    fn survey(&self, files: &[Case], study: &Study) -> Result<Survey, Error> {
        let mut cases = Vec::new();
        for file in files {
            let chosen = self.shared.scenario.cases_of(file)?;
            let is_alone = chosen.len() == 1;
            cases.extend(chosen.into_iter().map(|case| match files.len() {
                1 => case,
                _ if is_alone => Case { label: case.file.clone(), ..case },
                _ => Case { label: format!("{} {}", case.file, case.label), ..case },
            }));
        }
        Survey::compare(cases, &self.words(), study)
    }
}
