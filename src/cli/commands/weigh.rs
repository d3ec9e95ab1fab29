//! `oddsmith weigh`.

use std::path::PathBuf;

use crate::analysis::questions::Weighing;
use crate::analysis::{Case, Command, Report, Study};
use crate::cli::analyse::{Analysis, SharedArgs};
use crate::cli::options::{self, CriterionArgs, numbers};
use crate::diagnostic::{Diagnostic, Error};
use crate::formula::number::show;

const USUAL_STEP: f64 = 0.1;

/// Which stats and actions matter, and where are their breakpoints?
///
/// Turns each stat and param one step down and up, ranks them by how far the win rate moves, and
/// finds the nearest value on each side at which it jumps. Without -n, it plays more battles for the
/// steps that matter most.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  oddsmith weigh dragon.toml --exact
  oddsmith weigh dragon.toml --policy potion-threshold:300 --step 25%
  oddsmith weigh party.toml --only \"ogre.*\" --by mean_rounds -o weights.html
  oddsmith weigh party.toml --actions")]
pub(crate) struct WeighArgs {
    /// The scenario
    file: PathBuf,
    /// A step, as a share of each value; a whole number moves by at least 1 [default: 10%]
    #[arg(long, value_name = "SHARE", value_parser = numbers::share)]
    step: Option<f64>,
    /// Take each action away from each unit of the first team, instead of turning stats
    #[arg(long, conflicts_with = "step")]
    actions: bool,
    /// Only the paths that match, such as "boss.*" or "*.hp"; may repeat
    #[arg(long, value_name = "PATTERN")]
    only: Vec<String>,
    #[command(flatten)]
    criterion: CriterionArgs,
    #[command(flatten)]
    shared: SharedArgs,
}

impl Analysis for WeighArgs {
    const COMMAND: Command = Command::Weigh;

    fn shared(&self) -> &SharedArgs {
        &self.shared
    }

    fn files(&self) -> Vec<PathBuf> {
        vec![self.file.clone()]
    }

    fn words(&self) -> Vec<String> {
        let mut words = options::repeated("--step", self.step.map(|step| show(step * 100.0) + "%"));
        words.extend(self.actions.then(|| "--actions".to_owned()));
        [words, options::repeated("--only", &self.only)].concat()
    }

    fn criterion(&self) -> Option<&CriterionArgs> {
        Some(&self.criterion)
    }

    fn analyse(&self, files: &[Case], study: &Study) -> Result<Report, Error> {
        let (lacking, remedy) = match self.actions {
            true => ("weights", "leave out --actions, or ask for `abilities`"),
            false => ("abilities", "add --actions"),
        };
        if self.shared.output.table.as_deref() == Some(lacking) {
            let error =
                Diagnostic::error(format!("--table: this weighing gives no table `{lacking}`"));
            return Err(error.help(remedy).into());
        }
        let step = self.step.unwrap_or(USUAL_STEP);
        let weighing = Weighing { step, only: &self.only, actions: self.actions };
        weighing.answer(self.shared.scenario.cases_of(&files[0])?, study)
    }
}
