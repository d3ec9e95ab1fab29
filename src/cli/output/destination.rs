//! Judges output paths before the run, so that no long run ends with nowhere to put its results.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{self, Path, PathBuf};

use super::staging::{STAGE, Transaction, cannot_write, real_path};
use crate::analysis::TableName;
use crate::diagnostic::{Diagnostic, Error};

pub(super) const RUN_RECORD: &str = "run.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DestinationKind {
    Folder,
    Csv,
    Json,
    Xlsx,
    Html,
}

const EXTENSIONS: &[(&str, DestinationKind)] = &[
    ("csv", DestinationKind::Csv),
    ("json", DestinationKind::Json),
    ("xlsx", DestinationKind::Xlsx),
    ("html", DestinationKind::Html),
];

#[derive(Debug)]
pub(super) struct Destination {
    pub(super) path: PathBuf,
    pub(super) kind: DestinationKind,
}

impl Destination {
    fn of(path: &Path) -> Result<Self, Diagnostic> {
        let name = path.to_string_lossy().to_lowercase();
        if name.is_empty() || name == "-" {
            return Err(Diagnostic::error("--out needs the name of a file or a folder")
                .help("to print a table instead, use --format csv or --format json"));
        }
        let known =
            EXTENSIONS.iter().find(|(extension, _)| name.ends_with(&format!(".{extension}")));
        let is_folder =
            path.extension().is_none() || name.ends_with(path::is_separator) || path.is_dir();
        let kind = match known {
            Some(&(_, kind)) => kind,
            None if is_folder => DestinationKind::Folder,
            None => {
                let extension = path.extension().unwrap_or_default().to_string_lossy();
                return Err(refusal(path, &format!("`.{extension}` is not a format of results"))
                    .suggest(&extension, EXTENSIONS.iter().map(|&(extension, _)| extension))
                    .help("for a folder of that name, end the path with /"));
            }
        };
        Ok(Self { path: path.to_owned(), kind })
    }
}

/// The destinations without repeats, or all that is wrong with them. Nothing is left on disk.
pub(super) fn check_all(
    paths: &[PathBuf],
    tables: &[TableName],
    inputs: &[PathBuf],
) -> Result<Vec<Destination>, Error> {
    let mut faults = Vec::new();
    let mut destinations: Vec<Destination> = Vec::new();
    for path in paths {
        match Destination::of(path) {
            Ok(new) => destinations.push(new),
            Err(fault) => faults.push(fault),
        }
    }
    // Folders come first, since a file may be meant to go into one that does not exist yet.
    destinations.sort_by_key(|destination| destination.kind != DestinationKind::Folder);
    let mut rehearsal = Transaction::on(&STAGE);
    let (mut seen, mut taken) = (Vec::new(), Vec::new());
    destinations.retain(|Destination { path, kind }| {
        let real = real_path(path);
        if seen.contains(&(real.clone(), *kind)) {
            return false;
        }
        let checked = match kind {
            DestinationKind::Folder => check_folder(&mut rehearsal, path, tables, inputs),
            _ if taken.contains(&real) => Err(refusal(path, "another --out writes there too")),
            _ => check_file(&mut rehearsal, path, inputs),
        };
        match kind {
            DestinationKind::Folder => taken.extend(folder_files(&real, TableName::ALL)),
            _ => taken.push(real.clone()),
        }
        seen.push((real, *kind));
        faults.extend(checked.err());
        true
    });
    if faults.is_empty() { Ok(destinations) } else { Err(faults.into()) }
}

/// Refuses a path where no file can be written, or which is one of `inputs`.
pub(crate) fn check_destination(path: &Path, inputs: &[PathBuf]) -> Result<(), Error> {
    Ok(check_file(&mut Transaction::on(&STAGE), path, inputs)?)
}

fn check_file(
    rehearsal: &mut Transaction,
    path: &Path,
    inputs: &[PathBuf],
) -> Result<(), Diagnostic> {
    check_not_input(path, inputs)?;
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => return Err(refusal(path, "it is a folder")),
        Ok(found) if !found.is_file() => return Err(refusal(path, "it is not an ordinary file")),
        Ok(found) if found.permissions().readonly() => {
            return Err(refusal(path, "it is read-only"));
        }
        // This changes nothing, but it fails if a spreadsheet program has the file locked.
        Ok(_) => File::options().append(true).open(path).map(drop),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(cause) => Err(cause),
    }
    .map_err(|cause| cannot_write(path, &cause))?;
    rehearsal.rehearse(path)
}

fn check_folder(
    rehearsal: &mut Transaction,
    folder: &Path,
    tables: &[TableName],
    inputs: &[PathBuf],
) -> Result<(), Diagnostic> {
    if folder.exists() && !folder.is_dir() {
        return Err(refusal(
            folder,
            "it is a file, and a path without an extension means a folder",
        ));
    }
    rehearsal.make_folder(folder)?;
    // A table of an earlier run is removed even if this command has none to replace it.
    let earlier = folder_files(folder, TableName::ALL).filter(|path| is_result(path));
    folder_files(folder, tables).chain(earlier).try_for_each(|path| {
        check_file(rehearsal, &path, inputs)?;
        check_replaceable(&path)
    })
}

fn check_not_input(path: &Path, inputs: &[PathBuf]) -> Result<(), Diagnostic> {
    let real = real_path(path);
    match inputs.iter().find(|input| real_path(input) == real) {
        Some(input) => Err(refusal(path, &format!("it is the input file `{}`", input.display()))),
        None => Ok(()),
    }
}

/// Whether a path is that of a sheet which is already there, and is not known to be a result.
pub(crate) fn may_be_roster(path: &Path) -> bool {
    let is_sheet = Destination::of(path)
        .is_ok_and(|it| matches!(it.kind, DestinationKind::Csv | DestinationKind::Xlsx));
    is_sheet && path.is_file() && !is_result(path)
}

/// The user named the folder and not this file, so only an earlier result may be replaced.
pub(super) fn check_replaceable(path: &Path) -> Result<(), Diagnostic> {
    match fs::metadata(path) {
        Ok(found) if found.len() > 0 && !is_result(path) => {
            Err(refusal(path, "it is already there, and is not an earlier result"))
        }
        _ => Ok(()),
    }
}

/// Whether a file in a results folder starts the way that ours of that name do.
pub(super) fn is_result(path: &Path) -> bool {
    let mut start = Vec::new();
    if !path.is_file()
        || File::open(path).and_then(|file| file.take(1 << 16).read_to_end(&mut start)).is_err()
    {
        return false;
    }
    let start = String::from_utf8_lossy(&start);
    if path.ends_with(RUN_RECORD) {
        return start.contains("\"version\"") && start.contains("\"command\"");
    }
    let header = start.trim_start_matches('\u{feff}').lines().next().unwrap_or_default();
    let mut headings = header.split([',', ';']).map(|heading| heading.trim_matches('"'));
    headings.next() == Some("case") && headings.any(|heading| TELLTALES.contains(&heading))
}

/// Every table has one of these columns, and a user's own sheet is unlikely to.
const TELLTALES: &[&str] = &[
    "win_rate",
    "share",
    "survival_rate",
    "uses_per_battle",
    "metric",
    "win_diff",
    "win_rate_up",
    "verdict",
    "hp_after",
    "situation",
    "win_rate_with",
    "synergy",
    "mean_hp_share",
    "applied_per_battle",
];

pub(super) fn table_file(folder: &Path, table: TableName) -> PathBuf {
    folder.join(format!("{table}.csv"))
}

fn folder_files(folder: &Path, tables: &[TableName]) -> impl Iterator<Item = PathBuf> {
    tables.iter().map(|&table| table_file(folder, table)).chain([folder.join(RUN_RECORD)])
}

fn refusal(path: &Path, reason: &str) -> Diagnostic {
    Diagnostic::error(format!("cannot write `{}`: {reason}", path.display()))
        .help("choose another path")
}
