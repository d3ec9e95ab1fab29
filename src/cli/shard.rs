//! `--shard`, for the commands that measure a fixed list of cases.

use std::path::{Path, PathBuf};

use super::analyse::{self, Analysis, SharedArgs};
use super::messages::warn;
use super::options::CriterionArgs;
use super::{output, watch};
use crate::analysis::questions::{ShardNumber, Survey};
use crate::analysis::{Case, Command, Report, Study};
use crate::diagnostic::{Diagnostic, Error};

const MOST_PARTS: u32 = 1_000_000;

#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct ShardArgs {
    /// Do only part I of N, and write it to --out FILE.json for `oddsmith merge`
    #[arg(long, value_name = "I/N", value_parser = part, help_heading = "Machine")]
    #[arg(conflicts_with_all = ["watch", "format", "table", "csv_style"])]
    shard: Option<ShardNumber>,
}

fn part(text: &str) -> Result<ShardNumber, String> {
    let numbers = text.split_once('/').and_then(|(i, n)| Some((i.parse().ok()?, n.parse().ok()?)));
    match numbers {
        Some((_, of)) if of > MOST_PARTS => Err("the limit is 1,000,000 parts".to_owned()),
        Some((number, of)) if (1..=of).contains(&number) => Ok(ShardNumber { number, of }),
        _ => Err("give a part and the number of parts, from 1/8 to 8/8 for example".to_owned()),
    }
}

/// An [`Analysis`] that can be done in parts.
pub(super) trait Surveying {
    const COMMAND: Command;

    fn options(&self) -> (&SharedArgs, &ShardArgs);

    fn files(&self) -> Vec<PathBuf>;

    fn words(&self) -> Vec<String> {
        Vec::new()
    }

    fn criterion(&self) -> Option<&CriterionArgs> {
        None
    }

    fn survey(&self, files: &[Case], study: &Study) -> Result<Survey, Error>;

    /// The answer when it is not split.
    fn whole(&self, files: &[Case], study: &Study) -> Result<Report, Error> {
        self.survey(files, study)?.answer(study)
    }
}

impl<S: Surveying> Analysis for S {
    const COMMAND: Command = S::COMMAND;

    fn shared(&self) -> &SharedArgs {
        self.options().0
    }

    fn files(&self) -> Vec<PathBuf> {
        Surveying::files(self)
    }

    fn words(&self) -> Vec<String> {
        Surveying::words(self)
    }

    fn criterion(&self) -> Option<&CriterionArgs> {
        Surveying::criterion(self)
    }

    fn analyse(&self, files: &[Case], study: &Study) -> Result<Report, Error> {
        self.whole(files, study)
    }
}

/// Does the whole of a command, or the part that was asked for.
pub(super) fn execute(command: &impl Surveying) -> Result<bool, Error> {
    let (shared, ShardArgs { shard }) = command.options();
    let Some(part) = *shard else { return watch::execute(command) };
    if shared.scenario.seed.is_random {
        let error = Diagnostic::error("--seed random would give each part a seed of its own");
        return Err(error.help("give all the parts the same number").into());
    }
    let out = destination(&shared.output.out)?;
    let files = analyse::load(command)?;
    output::check_destination(out, &analyse::inputs(command, &files))?;
    let shard = analyse::studying(command, &files, |study| {
        command.survey(&files, &study)?.shard(part, &study)
    })?;
    warn(&shard.warnings());
    if shard.is_idle() {
        let notice = Diagnostic::notice("this part had nothing to do, though merge still needs it");
        warn(
            &[notice.help("--exact and --precision share out whole cases; -n shares out battles")],
        );
    }
    output::write_whole(out, shard.to_text().as_bytes()).map(|()| true)
}

fn destination(paths: &[PathBuf]) -> Result<&Path, Diagnostic> {
    match paths {
        [path] if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")) => Ok(path),
        _ => Err(Diagnostic::error("--shard writes to one file, given as --out FILE.json")
            .help("ask `oddsmith merge` for the reports and tables")),
    }
}
