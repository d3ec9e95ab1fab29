//! Units from spreadsheets.
//!
//! A file is first read into a [`Sheet`]. Its cells are understood only once every scenario file is
//! in, because it takes the scenario's [`Names`] to tell a formula from prose or from a typo.

mod columns;
mod content;
mod delimited;
mod header;
mod names;
mod number;
mod open_layout;
mod sheet;
mod units;
mod workbook;

use std::path::Path;

pub(super) use names::Names;
pub(super) use sheet::Sheet;
pub(super) use units::units;

use super::file;
use crate::diagnostic::Diagnostic;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Delimited,
    Workbook,
    /// A spreadsheet, but of a kind that cannot be read.
    Unsupported,
}

impl Kind {
    /// Nothing, if the path is not that of a spreadsheet.
    pub(super) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "csv" | "tsv" => Some(Self::Delimited),
            "xlsx" | "xlsm" | "ods" => Some(Self::Workbook),
            "xls" | "xlsb" | "fods" | "numbers" | "gsheet" => Some(Self::Unsupported),
            _ => None,
        }
    }
}

/// Parts `book.xlsx#Monsters` into the path and the sheet. Either may hold a `#` of its own.
pub(super) fn split_sheet(written: &str) -> (&str, Option<&str>) {
    let mut signs = written.match_indices('#').map(|(at, _)| at);
    match signs.find(|&at| Kind::of(Path::new(&written[..at])).is_some()) {
        Some(at) => (&written[..at], Some(&written[at + 1..])),
        None => (written, None),
    }
}

pub(super) fn read(
    path: &Path,
    kind: Kind,
    sheet: Option<&str>,
    notices: &mut Vec<Diagnostic>,
) -> Result<Sheet, Diagnostic> {
    let name = path.display().to_string();
    match (kind, sheet) {
        (Kind::Workbook, _) => workbook::read(&name, &file::read(path)?, sheet, notices),
        (Kind::Delimited, None) => {
            delimited::read(&name, &file::decode(&name, &file::read(path)?, notices)?)
        }
        (Kind::Delimited, Some(sheet)) => Err(Diagnostic::error(format!("`{name}` has no sheets"))
            .help(format!("leave out `#{sheet}`"))),
        (Kind::Unsupported, _) => {
            Err(Diagnostic::error(format!("`{name}` is a kind of spreadsheet that cannot be read"))
                .help("save it as .xlsx, .ods or .csv"))
        }
    }
}

impl Names {
    /// Lets formulas in any roster read the columns of this one.
    pub(super) fn learn_columns(&mut self, sheet: &Sheet) {
        for cell in header::split(sheet).iter().flat_map(|(header, _)| &header.cells) {
            let name = self.stats.spell(&cell.text);
            if !header::IDENTIFIERS.contains(&&*name) && !header::KEYS.contains(&&*name) {
                self.values.add(&name);
            }
        }
    }
}
