//! What every analysing command does around its analysis: load, check the outputs, work, deliver.

use std::path::PathBuf;

use clap::Args;

use super::bar;
use super::messages::warn;
use super::options::{self, CriterionArgs, MethodArgs, ScenarioArgs};
use super::output::{OutputArgs, OutputFormat, Outputs};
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
    /// Run again each time the scenario or a roster is saved, and show what moved
    #[arg(long, help_heading = "Output")]
    pub(super) watch: bool,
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

    /// The options that judge its cases, if it has them.
    fn criterion(&self) -> Option<&CriterionArgs> {
        None
    }

    /// Whether to go on without the files that cannot be loaded. The report must then hold their errors.
    fn survives_unreadable_files(&self) -> bool {
        false
    }

    /// `files` are the scenarios as they stand.
    fn analyse(&self, files: &[Case], study: &Study) -> Result<Report, Error>;
}

pub(super) fn load(analysis: &impl Analysis) -> Result<Vec<Case>, Error> {
    let files = analysis.files().into_iter().map(|file| options::load(&file));
    files.filter(|file| file.is_ok() || !analysis.survives_unreadable_files()).collect()
}

/// Every file that was named, or read because another includes it.
pub(super) fn inputs(analysis: &impl Analysis, files: &[Case]) -> Vec<PathBuf> {
    let read = files.iter().flat_map(|case| case.definition.files.clone());
    analysis.files().into_iter().chain(read).collect()
}

pub(super) fn once<A: Analysis>(analysis: &A, files: &[Case]) -> Result<Report, Error> {
    let outputs =
        Outputs::prepare(&analysis.shared().output, A::COMMAND, &inputs(analysis, files))?;
    let report = studying(analysis, files, |study| {
        let (tables, tells_story) = (tables_for(&outputs), outputs.wants_story());
        analysis.analyse(files, &Study { tables, tells_story, ..study })
    })?;
    deliver(&report, &analysis.shared().output, &outputs)?;
    Ok(report)
}

pub(super) fn tables_for(outputs: &Outputs) -> Vec<TableName> {
    TableName::ALL.iter().copied().filter(|&table| outputs.wants(table)).collect()
}

/// Does some work with the study that the options ask for, showing its progress.
pub(super) fn studying<A: Analysis, T>(
    analysis: &A,
    files: &[Case],
    work: impl FnOnce(Study) -> T,
) -> T {
    let SharedArgs { scenario, method, .. } = analysis.shared();
    let mut arguments = vec![format!("{:?}", A::COMMAND).to_lowercase()];
    arguments.extend(analysis.files().iter().map(|path| path.to_string_lossy().into_owned()));
    let criterion = analysis.criterion();
    let judging = criterion.map(CriterionArgs::words).unwrap_or_default();
    arguments.extend([analysis.words(), judging, scenario.words(), method.words()].concat());
    if scenario.seed.is_random {
        warn(&[Diagnostic::notice(format!("the seed is {}", scenario.seed.value))]);
    }
    warn(method.notice().as_slice());
    let mut study = Study {
        method: method.method(),
        is_method_open: method.is_open(),
        criterion: criterion.map(CriterionArgs::criterion).unwrap_or_default(),
        seed: scenario.seed.value,
        effort: scenario.effort(),
        arguments,
        ..Study::default()
    };
    if study.is_method_open && has_expert(analysis, files) {
        let notice;
        (study, notice) = study.for_experts();
        warn(notice.as_slice());
    }
    bar::showing(|progress| work(Study { progress, ..study }))
}

/// Whether `expert` plays in a case that the options choose, or is among the policies that the command tries.
fn has_expert<A: Analysis>(analysis: &A, files: &[Case]) -> bool {
    let (words, scenario) = (analysis.words(), &analysis.shared().scenario);
    let tried = words.iter().filter_map(|word| match word.split_once('=') {
        Some((path, policies)) if path.ends_with(".policy") => Some(policies),
        _ if A::COMMAND != Command::Compare => None,
        Some((who, policy)) if !who.contains(':') => Some(policy),
        _ => Some(word),
    });
    let is_tried = tried
        .flat_map(|it| it.split(','))
        .any(|it| it.split(':').next().map(str::trim) == Some("expert"));
    files.iter().filter(|file| !file.definition.has_own_policy("expert")).any(|file| {
        let named = if A::COMMAND == Command::Check && scenario.case.is_empty() {
            file.all_named()
        } else {
            scenario.cases_of(file)
        };
        let mut models =
            named.into_iter().flatten().filter_map(|case| case.definition.build(&[]).ok());
        is_tried || models.any(|model| model.has_experts())
    })
}

pub(super) fn deliver(report: &Report, asked: &OutputArgs, outputs: &Outputs) -> Result<(), Error> {
    match (asked.format, &asked.table) {
        (OutputFormat::Text, None) => warn(&report.warnings_beside_notes()),
        _ => warn(&report.warnings),
    }
    outputs.deliver(report)?;
    if report.warnings.iter().any(|message| message.severity == Severity::Error) {
        return Err(Diagnostic::error(
            "not every file could be checked, for the reasons shown above",
        )
        .into());
    }
    Ok(())
}
