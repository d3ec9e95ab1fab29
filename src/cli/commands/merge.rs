//! `oddsmith merge`.

use std::path::PathBuf;

use crate::analysis::questions::Shards;
use crate::cli::analyse;
use crate::cli::output::{OutputArgs, Outputs};
use crate::diagnostic::{Diagnostic, Error};

/// Put the parts that --shard wrote together
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  oddsmith run party.toml -n 100M --shard 1/2 -o part-1.json    (on one machine)
  oddsmith run party.toml -n 100M --shard 2/2 -o part-2.json    (on another)
  oddsmith merge part-1.json part-2.json -o report.html")]
pub(crate) struct MergeArgs {
    /// Every part, in any order
    #[arg(value_name = "SHARD", required = true)]
    shards: Vec<String>,
    #[command(flatten)]
    output: OutputArgs,
}

impl MergeArgs {
    pub(crate) fn execute(&self) -> Result<bool, Error> {
        let shards = Shards::check(&self.shards, &read)?;
        let run = shards.run();
        let inputs: Vec<PathBuf> =
            self.shards.iter().chain(&run.files).map(PathBuf::from).collect();
        let outputs = Outputs::prepare(&self.output, run.command, &inputs)?;
        let report = shards.merge(&analyse::tables_for(&outputs))?;
        analyse::deliver(&report, &self.output, &outputs)?;
        Ok(report.passed)
    }
}

fn read(name: &str) -> Result<String, Diagnostic> {
    let bytes = std::fs::read(name);
    let bytes =
        bytes.map_err(|cause| Diagnostic::error(format!("cannot read `{name}`: {cause}")))?;
    Ok(String::from_utf8(bytes)
        .unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into()))
}
