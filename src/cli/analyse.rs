//! What every analysing command does around its analysis: load, check the outputs, work, deliver.

use std::path::PathBuf;

use clap::Args;

use super::options::{self, MethodArgs, ScenarioArgs};
use super::output::{OutputArgs, Outputs};
use super::{bar, warn};
use crate::analysis::{Case, Command, Report, Study, TableName};
use crate::diagnostic::{Diagnostic, Error, Severity};

/// The options of every analysing command.
#[derive(Clone, Debug, Args)]
#[command(about = None, long_about = None)]
pub(crate) struct SharedArgs {
    #[command(flatten)]
    pub(crate) scenario: ScenarioArgs,
    #[command(flatten)]
    pub(crate) method: MethodArgs,
    #[command(flatten)]
    pub(crate) output: OutputArgs,
}

pub(crate) trait Analysis {
    const COMMAND: Command;

    fn shared(&self) -> &SharedArgs;

    /// The scenario files to load.
    fn files(&self) -> Vec<PathBuf>;

    /// The command's own arguments that can change its result, after the files.
    fn words(&self) -> Vec<String> {
        Vec::new()
    }

    /// Whether to go on without the files that cannot be loaded. The report must then hold their errors.
    fn survives_unreadable_files(&self) -> bool {
        false
    }

    /// `files` are the scenarios as they stand.
    fn analyse(&self, files: &[Case], study: &Study) -> Result<Report, Error>;
}

/// False if a check failed or a target was not reached.
pub(crate) fn execute<A: Analysis>(analysis: &A) -> Result<bool, Error> {
    let shared = analysis.shared();
    let paths = analysis.files();
    let files = paths.iter().map(|file| options::load(file));
    let files = files.filter(|file| file.is_ok() || !analysis.survives_unreadable_files());
    let files = files.collect::<Result<Vec<_>, _>>()?;
    let inputs: Vec<PathBuf> = files.iter().flat_map(|case| case.blueprint.files.clone()).collect();
    let outputs = Outputs::prepare(&shared.output, A::COMMAND, &inputs)?;
    let mut arguments = vec![format!("{:?}", A::COMMAND).to_lowercase()];
    arguments.extend(paths.iter().map(|path| path.to_string_lossy().into_owned()));
    arguments.extend([analysis.words(), shared.scenario.words(), shared.method.words()].concat());
    if shared.scenario.seed.is_random {
        warn(&[Diagnostic::notice(format!("the seed is {}", shared.scenario.seed.value))]);
    }
    let report = bar::showing(|progress| {
        let study = Study {
            method: shared.method.method(),
            seed: shared.scenario.seed.value,
            effort: shared.scenario.effort(),
            progress,
            tables: TableName::ALL.iter().copied().filter(|&table| outputs.wants(table)).collect(),
            tells_story: outputs.wants_story(),
            arguments,
            ..Study::default()
        };
        analysis.analyse(&files, &study)
    })?;
    warn(&report.warnings);
    outputs.deliver(&report)?;
    if report.warnings.iter().any(|message| message.severity == Severity::Error) {
        return Err(Diagnostic::error("some files have errors, which are shown above").into());
    }
    Ok(report.passed)
}
