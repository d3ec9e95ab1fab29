//! From the bytes of each kind of file to a sheet.

mod delimited;
mod json;
#[cfg(feature = "workbooks")]
mod open_document;
#[cfg_attr(not(feature = "workbooks"), path = "no_workbook.rs")]
mod workbook;

use std::path::Path;

use super::header::{HeadedSheet, Header};
use super::names::Names;
use super::options::IncludeOptions;
use super::sheet::Sheet;
use crate::diagnostic::{Diagnostic, Place};
use crate::scenario::source::{file, text};

#[derive(Clone, Copy, PartialEq)]
pub(in crate::scenario::source) enum RosterFileKind {
    Delimited,
    Workbook,
    Json,
    /// A spreadsheet, but of a kind that cannot be read.
    Unsupported,
}

impl RosterFileKind {
    /// Gives `None` if the path is not that of a roster.
    pub(in crate::scenario::source) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "csv" | "tsv" => Some(Self::Delimited),
            "xlsx" | "xlsm" | "ods" => Some(Self::Workbook),
            "json" => Some(Self::Json),
            "xls" | "xlsb" | "fods" | "numbers" | "gsheet" => Some(Self::Unsupported),
            _ => None,
        }
    }

    /// The same for an include that is a table. A plain include of a `.txt` file is a scenario.
    pub(in crate::scenario::source) fn of_table(path: &Path) -> Option<Self> {
        let is_text = path.extension()?.eq_ignore_ascii_case("txt");
        if is_text { Some(Self::Delimited) } else { Self::of(path) }
    }
}

/// Parts `book.xlsx#Monsters` into the path and the sheet. Either may hold a `#` of its own.
pub(in crate::scenario::source) fn split_sheet(written: &str) -> (&str, Option<&str>) {
    let mut signs = written.match_indices('#').map(|(at, _)| at);
    match signs.find(|&at| RosterFileKind::of(Path::new(&written[..at])).is_some()) {
        Some(at) => (&written[..at], Some(&written[at + 1..])),
        None => (written, None),
    }
}

/// A roster or a table that has been read from the disk, and no more.
pub(in crate::scenario::source) struct RosterFile {
    name: String,
    kind: RosterFileKind,
    bytes: Vec<u8>,
    options: IncludeOptions,
    /// The entry of `include` or `[tables]`.
    pub(in crate::scenario::source) entry: Place,
}

impl RosterFile {
    pub(in crate::scenario::source) fn read(
        path: &Path,
        kind: RosterFileKind,
        options: IncludeOptions,
        entry: &Place,
    ) -> Result<Self, Diagnostic> {
        let name = path.display().to_string();
        match (kind, split_sheet(&options.file).1) {
            (RosterFileKind::Delimited, Some(sheet)) => {
                Err(Diagnostic::error(format!("`{name}` has no sheets"))
                    .help(format!("leave out `#{sheet}`")))
            }
            (RosterFileKind::Unsupported, _) => {
                let message = format!("`{name}` is a kind of spreadsheet that cannot be read");
                Err(Diagnostic::error(message).help("save it as .xlsx, .ods or .csv"))
            }
            _ => Ok(Self { name, kind, bytes: file::read(path)?, options, entry: entry.clone() }),
        }
    }
}

/// Reads its cells, and finds its header.
pub(in crate::scenario::source) fn open(
    file: RosterFile,
    names: &Names,
    notices: &mut Vec<Diagnostic>,
) -> Result<HeadedSheet, Diagnostic> {
    let (sheet, options, entry) = cells(file, names, notices)?;
    let header = Header::read(&sheet, &options)?;
    notices.extend(header.transposed(&sheet));
    Ok(HeadedSheet { header, sheet, options, entry })
}

/// Its sheet, with the options and the place of its entry.
pub(super) fn cells(
    file: RosterFile,
    names: &Names,
    notices: &mut Vec<Diagnostic>,
) -> Result<(Sheet, IncludeOptions, Place), Diagnostic> {
    let RosterFile { name, kind, bytes, options, entry } = file;
    let part = split_sheet(&options.file).1;
    let sheet = if kind == RosterFileKind::Workbook {
        workbook::read(&name, &bytes, part, &options, notices)?
    } else {
        let roster = text::FileKind::Roster(options.encoding);
        let text = text::decode(&name, &bytes, roster, &names.foreign_words(), notices)?;
        drop(bytes);
        match kind {
            RosterFileKind::Json => json::read(&name, &text, part, options.purpose)?,
            _ => delimited::read(&name, &text, &options)?,
        }
    };
    Ok((sheet, options, entry))
}
