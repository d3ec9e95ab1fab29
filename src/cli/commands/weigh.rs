//! `oddsmith weigh`.

use std::path::PathBuf;

use crate::analysis::{Case, Command, Report, Study, questions};
use crate::cli::analyse::{Analysis, SharedArgs};
use crate::cli::options::{self, numbers};
use crate::diagnostic::Error;
use crate::formula::number::show;

const USUAL_STEP: f64 = 0.1;

/// Which stats matter, and where are their breakpoints?
///
/// Turns each stat and param one step down and up, ranks them by how far the win rate moves, and
/// finds the nearest value on each side at which it jumps.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  oddsmith weigh dragon.toml --exact
  oddsmith weigh dragon.toml --policy potion-threshold:300 --step 25%
  oddsmith weigh party.toml -n 100k -o weights.html")]
pub(crate) struct WeighArgs {
    /// The scenario
    file: PathBuf,
    /// A step, as a share of each value; a whole number moves by at least 1 [default: 10%]
    #[arg(long, value_name = "SHARE", value_parser = numbers::share)]
    step: Option<f64>,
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
        options::repeated("--step", self.step.map(|step| show(step * 100.0) + "%"))
    }

    fn analyse(&self, files: &[Case], study: &Study) -> Result<Report, Error> {
        let cases = self.shared.scenario.cases_of(&files[0])?;
        questions::weigh(cases, self.step.unwrap_or(USUAL_STEP), study)
    }
}
