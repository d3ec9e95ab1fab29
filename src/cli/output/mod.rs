//! Where results go: standard output, files and folders.

mod destination;
mod staging;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::analysis::{Command, Report, Table, TableName};
use crate::diagnostic::{Diagnostic, Error};
use crate::report::{self, CsvStyle};
use destination::{Destination, DestinationKind, RUN_RECORD};
pub(crate) use destination::{check_destination, may_be_roster};
use staging::{STAGE, Transaction};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum OutputFormat {
    /// A report to read
    #[default]
    Text,
    /// One table
    Csv,
    /// Every table, or the one that --table names
    Json,
}

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Output", about = None, long_about = None)]
pub(crate) struct OutputArgs {
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    pub(crate) format: OutputFormat,
    /// The one table to print, and to write to a .csv file
    #[arg(long, value_name = "NAME")]
    pub(crate) table: Option<String>,
    /// Also write a .csv, .json, .xlsx or .html file, or a folder of every table; may repeat
    #[arg(short, long, value_name = "PATH")]
    pub(crate) out: Vec<PathBuf>,
    /// How CSV is written
    #[arg(long, value_enum, value_name = "STYLE", default_value_t)]
    pub(crate) csv_style: CsvStyle,
}

/// Outputs that were found sound before the run.
#[derive(Debug)]
pub(crate) struct Outputs {
    command: Command,
    format: OutputFormat,
    table: Option<TableName>,
    csv_style: CsvStyle,
    destinations: Vec<Destination>,
}

impl Outputs {
    pub(crate) fn prepare(
        args: &OutputArgs,
        command: Command,
        inputs: &[PathBuf],
    ) -> Result<Self, Error> {
        let table = args.table.as_deref().map(|name| table_named(name, command)).transpose()?;
        let destinations = destination::check_all(&args.out, &tables_of(command), inputs)?;
        Ok(Self { command, format: args.format, table, csv_style: args.csv_style, destinations })
    }

    /// Whether anything that will be printed or written uses a table.
    pub(crate) fn wants(&self, table: TableName) -> bool {
        let is_main = self.table.is_none() && table == self.command.main_table();
        let is_ordinary = table != TableName::Decisions;
        let is_shown = report::shows(self.command, table);
        let printed = match self.format {
            _ if self.table.is_some() => self.table == Some(table),
            OutputFormat::Text => is_shown,
            OutputFormat::Csv => is_main,
            OutputFormat::Json => is_ordinary,
        };
        printed
            || self.destinations.iter().any(|destination| match destination.kind {
                DestinationKind::Folder => true,
                DestinationKind::Csv => is_main,
                DestinationKind::Json | DestinationKind::Xlsx => is_ordinary,
                DestinationKind::Html => is_shown,
            })
    }

    /// Whether anything that will be written shows an example battle.
    pub(crate) fn wants_story(&self) -> bool {
        self.destinations.iter().any(|destination| destination.kind == DestinationKind::Html)
    }

    /// Writes the files, all or none, and then standard output.
    pub(crate) fn deliver(&self, report: &Report) -> Result<(), Error> {
        self.write_files(report)?;
        let colour = wants_colour(&io::stdout());
        match (self.format, self.table) {
            (OutputFormat::Text, None) => print(&report::text(report, colour)),
            (OutputFormat::Text, Some(_)) => {
                print(&report::text_table(self.chosen(report)?, colour))
            }
            (OutputFormat::Csv, _) => {
                let table = self.chosen(report)?;
                to_standard_output(|out| report::csv(table, self.csv_style, out))
            }
            (OutputFormat::Json, only) => {
                only.map(|_| self.chosen(report)).transpose()?;
                to_standard_output(|out| report::json(report, only, out))
            }
        }
    }

    fn chosen<'a>(&self, report: &'a Report) -> Result<&'a Table, Diagnostic> {
        let name = self.table.unwrap_or(report.main_table());
        report.table(name).ok_or_else(|| {
            let given: Vec<&str> = report.tables.iter().map(|table| table.name.as_str()).collect();
            Diagnostic::error(format!("this result has no `{name}` table"))
                .help(format!("its tables are: {}", given.join(", ")))
        })
    }

    fn write_files(&self, report: &Report) -> Result<(), Diagnostic> {
        let mut batch = Transaction::on(&STAGE);
        let of_kind = |folders| {
            self.destinations
                .iter()
                .filter(move |it| folders == (it.kind == DestinationKind::Folder))
        };
        of_kind(true).try_for_each(|folder| batch.make_folder(&folder.path))?;
        for Destination { path, kind } in of_kind(false).chain(of_kind(true)) {
            match kind {
                DestinationKind::Csv => {
                    let table = self.chosen(report)?;
                    batch.write(path, |out| report::csv(table, self.csv_style, out))
                }
                DestinationKind::Json => batch.write(path, |out| report::json(report, None, out)),
                DestinationKind::Xlsx => {
                    let bytes = report::xlsx(report)?;
                    batch.write(path, |out| out.write_all(&bytes))
                }
                DestinationKind::Html => {
                    batch.write(path, |out| out.write_all(report::html(report).as_bytes()))
                }
                DestinationKind::Folder => self.fill_folder(&mut batch, path, report),
            }?;
        }
        batch.commit()
    }

    fn fill_folder(
        &self,
        batch: &mut Transaction,
        folder: &Path,
        report: &Report,
    ) -> Result<(), Diagnostic> {
        for &name in TableName::ALL {
            let path = destination::table_file(folder, name);
            match report.table(name) {
                Some(table) => {
                    destination::check_replaceable(&path)?;
                    batch.write(&path, |out| report::csv(table, self.csv_style, out))?;
                }
                None if destination::is_result(&path) => batch.remove(path),
                None => {}
            }
        }
        // Last, because a folder that has it is complete.
        batch.write(&folder.join(RUN_RECORD), |out| report::run_json(report, out))
    }
}

/// The tables that a command can give.
fn tables_of(command: Command) -> Vec<TableName> {
    use TableName::*;
    let of_each_case = [
        Summary, Outcomes, Rounds, Damage, Health, Units, Actions, Rules, Metrics, Progress, Waves,
        Effects,
    ];
    match command {
        Command::Run | Command::Sweep => of_each_case.to_vec(),
        Command::Tune => [&of_each_case[..], &[Checks]].concat(),
        Command::Compare => [&of_each_case[..], &[Differences]].concat(),
        Command::Solve => [&of_each_case[..], &[Differences, Mistakes, Decisions]].concat(),
        Command::Weigh => vec![Weights, Abilities, Summary],
        Command::Draft => vec![Parties, Picks, Pairs],
        Command::Matrix => vec![Matrix, Ranking],
        Command::Check | Command::Replay => vec![command.main_table()],
    }
}

fn table_named(name: &str, command: Command) -> Result<TableName, Diagnostic> {
    let tables = tables_of(command);
    tables.iter().copied().find(|table| table.as_str() == name).ok_or_else(|| {
        Diagnostic::error(format!("--table: this command gives no table `{name}`"))
            .suggest(name, tables.iter().map(|table| table.as_str()))
    })
}

/// Writes a file whole or not at all.
pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let mut batch = Transaction::on(&STAGE);
    batch.write(path, |out| out.write_all(bytes))?;
    Ok(batch.commit()?)
}

/// Removes unfinished files, after any commit under way. Later writes wait for ever, so exit next.
/// Gives the files that have already taken their places.
pub(crate) fn abandon() -> BTreeSet<PathBuf> {
    STAGE.abandon()
}

/// Writes to standard output. A reader that has gone, as `head` does, is no error.
pub(crate) fn print(text: &str) -> Result<(), Error> {
    write_to(anstream::stdout().lock(), |out| out.write_all(text.as_bytes()))
}

/// Data goes round the stream for colour, which would strip the control characters in users' text.
fn to_standard_output(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    write_to(io::stdout().lock(), write)
}

fn write_to(
    standard_output: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let mut out = BufWriter::with_capacity(1 << 16, standard_output);
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::error(format!("cannot write to standard output: {cause}")).into())
        }
        _ => Ok(()),
    }
}

pub(crate) fn wants_colour(stream: &impl anstream::stream::RawStream) -> bool {
    anstream::AutoStream::choice(stream) != anstream::ColorChoice::Never
}
