//! The filled cells of a table, whatever kind of file it came from.

use crate::diagnostic::{Diagnostic, Place};

/// A cell takes a few bytes of a file, or none if it is repeated or merged, but hundreds in memory.
pub(super) const MOST_CELLS: usize = 4_000_000;

pub(super) fn too_many_cells(name: &str) -> Diagnostic {
    Diagnostic::error(format!("`{name}` spans more than the limit of {MOST_CELLS} cells"))
        .help("delete any cells far below or to the right of the roster, or split it")
}

pub(in crate::scenario::source) struct Sheet {
    /// `monsters.csv`, or `monsters.xlsx, sheet Monsters`.
    pub(super) name: String,
    /// Only those with a filled cell.
    pub(super) rows: Vec<Row>,
    /// What separates the columns of a text file.
    pub(super) delimiter: Option<u8>,
}

pub(super) struct Row {
    /// From 1, as a spreadsheet shows it.
    pub(super) number: usize,
    /// The filled cells, from left to right.
    pub(super) cells: Vec<Cell>,
    /// In a text file, how many cells the row has, empty ones included.
    pub(super) width: usize,
}

#[derive(Clone)]
pub(super) struct Cell {
    /// From 0.
    pub(super) column: usize,
    pub(super) text: String,
    pub(super) stored: Stored,
}

/// What the file itself says a cell is. In a text file, everything is text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stored {
    Text,
    Number(f64),
    Date,
    Error,
    /// A spreadsheet formula that was saved without its result.
    Uncalculated,
}

impl Cell {
    /// Nothing, if the cell looks empty.
    pub(super) fn text(column: usize, text: &str) -> Option<Self> {
        let is_blank = |letter: char| {
            letter.is_whitespace() || matches!(letter, '\u{200b}'..='\u{200f}' | '\u{feff}')
        };
        let text = text.trim_matches(is_blank);
        // In a text file, only their spelling shows errors: #N/A, #DIV/0!, #ЗНАЧ!, Err:502, ####.
        let is_error =
            text.strip_prefix('#').is_some_and(|code| {
                let is_code = !code.contains(|letter: char| letter == ' ' || letter.is_lowercase());
                is_code && (code.ends_with(['!', '?', '#']) || code.contains('/') || code == "NV")
            }) || text.strip_prefix("Err:").is_some_and(|code| code.parse::<u16>().is_ok());
        let stored = if is_error { Stored::Error } else { Stored::Text };
        (!text.is_empty()).then(|| Self { column, text: text.to_owned(), stored })
    }
}

impl Row {
    pub(super) fn cell(&self, column: usize) -> Option<&Cell> {
        self.cells.binary_search_by_key(&column, |cell| cell.column).ok().map(|at| &self.cells[at])
    }
}

impl Sheet {
    pub(super) fn place(&self, row: &Row, cell: &Cell) -> Place {
        place(&self.name, row.number, cell.column, &cell.text)
    }
}

pub(super) fn place(sheet: &str, row: usize, column: usize, text: &str) -> Place {
    Place::detached(format!("{sheet}, row {row}, column {}", letters(column)), text)
}

/// A, B, … Z, AA, AB, …
pub(super) fn letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.into() } else { format!("{}{last}", letters(column / 26 - 1)) }
}
