//! The command line. No other module touches the terminal.

mod analyse;
mod bar;
mod commands;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod interrupt;
mod messages;
mod options;
mod output;
mod play;
mod shard;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::diagnostic::Error;
use crate::threads;
use commands::{
    check, compare, draft, matrix, merge, new, program, replay, run, solve, sweep, tune, weigh,
};
use messages::{complain, warn};

/// A Monte Carlo balance analyzer for turn-based combat
#[derive(Debug, Parser)]
#[command(name = "oddsmith", version, max_term_width = 100)]
#[command(after_help = "Start with `oddsmith new`. `oddsmith help COMMAND` has examples.")]
struct Cli {
    #[command(subcommand)]
    command: Commands,
    /// How many cores to use; never changes a result [default: all]
    #[arg(long, global = true, value_name = "N", value_parser = threads::parse)]
    #[arg(help_heading = "Machine")]
    threads: Option<usize>,
}

#[derive(Debug, Subcommand)]
enum Commands {
    Run(run::RunArgs),
    Compare(compare::CompareArgs),
    Sweep(sweep::SweepArgs),
    Matrix(matrix::MatrixArgs),
    Draft(draft::DraftArgs),
    Solve(solve::SolveArgs),
    Tune(tune::TuneArgs),
    Weigh(weigh::WeighArgs),
    Check(check::CheckArgs),
    Replay(replay::ReplayArgs),
    Play(play::PlayArgs),
    New(new::NewArgs),
    Merge(merge::MergeArgs),
    #[command(hide = true)]
    Program(program::ProgramArgs),
    /// Print a script that completes commands and options in a shell
    #[command(after_help = "Examples:
  oddsmith completions bash > ~/.local/share/bash-completion/completions/oddsmith
  oddsmith completions fish > ~/.config/fish/completions/oddsmith.fish
  oddsmith completions powershell | Out-String | Invoke-Expression")]
    Completions {
        shell: clap_complete::Shell,
    },
    /// Print a JSON Schema of scenario files, which gives editors completion
    #[command(after_help = "Example:
  oddsmith schema > oddsmith.schema.json
Then start a scenario with the line `#:schema ./oddsmith.schema.json`.")]
    Schema,
}

impl Commands {
    /// False if a check failed or a target was not reached.
    fn execute(&self) -> Result<bool, Error> {
        match self {
            Self::Run(args) => shard::execute(args),
            Self::Compare(args) => shard::execute(args),
            Self::Sweep(args) => shard::execute(args),
            Self::Matrix(args) => shard::execute(args),
            Self::Draft(args) => shard::execute(args),
            Self::Merge(args) => args.execute(),
            Self::Tune(args) => args.execute(),
            Self::Weigh(args) => watch::execute(args),
            Self::Check(args) => watch::execute(args),
            Self::Replay(args) => args.execute().map(|()| true),
            Self::Play(args) => args.execute().map(|()| true),
            Self::Program(args) => args.execute().map(|()| true),
            Self::New(args) => args.execute().map(|()| true),
            Self::Solve(args) => watch::execute(args),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut Cli::command(), "oddsmith", &mut script);
                output::print(&String::from_utf8_lossy(&script)).map(|()| true)
            }
            Self::Schema => {
                output::print(&format!("{:#}\n", crate::scenario::json_schema())).map(|()| true)
            }
        }
    }
}

const NOT_MET: u8 = 1;
const BAD_INPUT: u8 = 2;

/// Runs the `oddsmith` program on the process's arguments.
pub fn main() -> ExitCode {
    // Windows shells leave wildcards to the program.
    let cli = Cli::parse_from(wild::args_os());
    interrupt::listen();
    let outcome = threads::install(cli.threads, || cli.command.execute());
    interrupt::let_finish();
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(NOT_MET),
        Err(error) => {
            complain(&error);
            ExitCode::from(BAD_INPUT)
        }
    }
}
