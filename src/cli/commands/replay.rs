//! `oddsmith replay`.

use std::path::PathBuf;

use crate::analysis::{Command, Study, questions};
use crate::cli::bar;
use crate::cli::messages::warn;
use crate::cli::options::{ScenarioArgs, numbers};
use crate::cli::output::{OutputArgs, Outputs};
use crate::diagnostic::Error;

/// What happened in that battle?
///
/// With the same file, options and seed, battle N is the very battle that any other command counted.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  oddsmith replay dragon.toml --battle 7
  oddsmith replay dragon.toml --battle 7 --policy potion-threshold:300 --seed 42
  oddsmith replay party.toml --battle 12 --format csv")]
pub(crate) struct ReplayArgs {
    /// The scenario
    file: PathBuf,
    /// The battle's number, from 1; reports name one for each outcome
    #[arg(long, value_name = "N", default_value = "1", value_parser = numbers::battles)]
    battle: u64,
    #[command(flatten)]
    scenario: ScenarioArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl ReplayArgs {
    pub(crate) fn execute(&self) -> Result<(), Error> {
        let case = self.scenario.one_case(&self.file)?;
        let outputs = Outputs::prepare(&self.output, Command::Replay, &case.definition.files)?;
        let own = ["replay", &case.file, "--battle", &self.battle.to_string()].map(String::from);
        let (report, failure) = bar::showing(|progress| {
            let study = Study {
                seed: self.scenario.seed.value,
                effort: self.scenario.effort(),
                progress,
                arguments: [own.to_vec(), self.scenario.words()].concat(),
                ..Study::default()
            };
            questions::replay(&case, self.battle, &study)
        })?;
        warn(&report.warnings);
        outputs.deliver(&report)?;
        failure.map_or(Ok(()), |failure| Err(failure.into()))
    }
}
