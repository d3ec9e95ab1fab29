//! `oddsmith program`, which is for maintainers.

use std::path::PathBuf;

use crate::cli::options::ScenarioArgs;
use crate::cli::output;
use crate::diagnostic::Error;
use crate::engine::{Compiled, Mode};

/// Print the program that the rules emit for a fight
#[derive(Debug, clap::Args)]
pub(crate) struct ProgramArgs {
    /// The scenario
    file: PathBuf,
    /// What the program is for
    #[arg(long, default_value = "sample", value_parser = ["sample", "explore", "narrate"])]
    mode: String,
    #[command(flatten)]
    scenario: ScenarioArgs,
}

impl ProgramArgs {
    pub(crate) fn execute(&self) -> Result<(), Error> {
        let mode = match self.mode.as_str() {
            "explore" => Mode::Explore,
            "narrate" => Mode::Narrate,
            _ => Mode::Sample,
        };
        let model = self.scenario.one_case(&self.file)?.definition.build(&[])?;
        output::print(&Compiled::new(&model, mode).program.to_string())
    }
}
