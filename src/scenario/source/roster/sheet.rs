//! The filled cells of a table, whatever kind of file it came from.
//!
//! They stay in memory for as long as the scenario does, so their texts share one string.

use crate::diagnostic::{Diagnostic, Place};

/// What a sheet is read as.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Purpose {
    #[default]
    Roster,
    /// An entry of `[tables]`.
    Table,
}

impl Purpose {
    /// A cell takes a few bytes of a file, or none if it is repeated or merged.
    pub(super) fn most_cells(self) -> usize {
        match self {
            Self::Roster => 4_000_000,
            Self::Table => 100_000,
        }
    }

    pub(super) fn too_many_cells(self, name: &str) -> Diagnostic {
        let (most, what) =
            (self.most_cells(), if self == Self::Table { "table" } else { "roster" });
        Diagnostic::error(format!("`{name}` spans more than the limit of {most} cells"))
            .help(format!("delete any cells far below or to the right of the {what}, or split it"))
    }
}

pub(super) struct Sheet {
    /// `monsters.csv`, or `monsters.xlsx, sheet Monsters`.
    pub(super) name: String,
    pub(super) format: SheetFormat,
    purpose: Purpose,
    text: String,
    cells: Vec<PackedCell>,
    /// Only the rows with a filled cell are kept.
    rows: Vec<PackedRow>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SheetFormat {
    /// A text file, with the byte that separates its columns.
    Delimited(u8),
    Workbook,
    /// Its first row holds the keys. In an object keyed by unit, its first column holds the units.
    Json {
        is_keyed: bool,
    },
}

struct PackedCell {
    column: u32,
    start: u32,
    end: u32,
    stored: Stored,
}

struct PackedRow {
    number: u32,
    width: u32,
    /// Where its cells end among the sheet's.
    end: u32,
}

#[derive(Clone, Copy)]
pub(super) struct SheetRow<'a> {
    /// Among the sheet's filled rows.
    pub(super) index: usize,
    /// From 1, as a spreadsheet shows it.
    pub(super) number: usize,
    /// In a text file, how many cells the row has, empty ones included.
    pub(super) width: usize,
    cells: &'a [PackedCell],
    text: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SheetCell<'a> {
    /// From 0.
    pub(super) column: usize,
    pub(super) text: &'a str,
    pub(super) stored: Stored,
}

/// What the file itself says a cell is. In a text file, everything is text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Stored {
    Text,
    /// Its text is `true`, `false` or a number as Rust writes it.
    Number,
    Date,
    Error,
    /// A spreadsheet formula that was saved without its result.
    Uncalculated,
    /// It opens a quote that it does not close, so the rest of its row is lost.
    Unclosed,
    /// A JSON list of texts, with commas between them.
    Texts,
    /// Any other JSON list.
    List,
    /// The value of a key that a JSON object has twice.
    Repeated,
}

impl<'a> SheetCell<'a> {
    /// Gives `None` if the cell looks empty.
    pub(super) fn text(column: usize, text: &'a str) -> Option<Self> {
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
        (!text.is_empty()).then_some(Self { column, text, stored })
    }

    /// The number that the file stores, if it does.
    pub(super) fn number(self) -> Option<f64> {
        match (self.stored, self.text) {
            (Stored::Number, "true") => Some(1.0),
            (Stored::Number, "false") => Some(0.0),
            (Stored::Number, text) => text.parse().ok(),
            _ => None,
        }
    }
}

impl<'a> SheetRow<'a> {
    fn unpack(self, cell: &PackedCell) -> SheetCell<'a> {
        let text = &self.text[cell.start as usize..cell.end as usize];
        SheetCell { column: cell.column as usize, text, stored: cell.stored }
    }

    /// The filled cells, from left to right. There is at least one.
    pub(super) fn cells(self) -> impl DoubleEndedIterator<Item = SheetCell<'a>> {
        self.cells.iter().map(move |cell| self.unpack(cell))
    }

    pub(super) fn filled(self) -> usize {
        self.cells.len()
    }

    pub(super) fn first(self) -> SheetCell<'a> {
        self.unpack(&self.cells[0])
    }

    pub(super) fn last(self) -> SheetCell<'a> {
        self.unpack(&self.cells[self.cells.len() - 1])
    }

    pub(super) fn cell(self, column: usize) -> Option<SheetCell<'a>> {
        let at = self.cells.binary_search_by_key(&column, |cell| cell.column as usize).ok()?;
        Some(self.unpack(&self.cells[at]))
    }
}

impl Sheet {
    pub(super) fn new(name: impl Into<String>, format: SheetFormat, purpose: Purpose) -> Self {
        Self {
            name: name.into(),
            format,
            purpose,
            text: String::new(),
            cells: Vec::new(),
            rows: Vec::new(),
        }
    }

    /// Adds a cell to the right of those in the row under way.
    pub(super) fn push(&mut self, cell: SheetCell<'_>) -> Result<(), Diagnostic> {
        let start = self.text.len() as u32;
        let end = u32::try_from(self.text.len() + cell.text.len());
        let Some(end) = end.ok().filter(|_| self.cells.len() < self.purpose.most_cells()) else {
            return Err(self.purpose.too_many_cells(&self.name));
        };
        self.text.push_str(cell.text);
        self.cells.push(PackedCell { column: cell.column as u32, start, end, stored: cell.stored });
        Ok(())
    }

    pub(super) fn end_row(&mut self, number: usize, width: usize) {
        let end = self.cells.len() as u32;
        if end > self.rows.last().map_or(0, |row| row.end) {
            self.rows.push(PackedRow { number: number as u32, width: width as u32, end });
        }
    }

    pub(super) fn row(&self, index: usize) -> SheetRow<'_> {
        let start = index.checked_sub(1).map_or(0, |before| self.rows[before].end);
        let PackedRow { number, width, end } = self.rows[index];
        let cells = &self.cells[start as usize..end as usize];
        SheetRow { index, number: number as usize, width: width as usize, cells, text: &self.text }
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = SheetRow<'_>> + Clone {
        (0..self.rows.len()).map(|index| self.row(index))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(super) fn place(&self, row: SheetRow<'_>, cell: SheetCell<'_>) -> Place {
        self.place_at(row.number, cell.column, cell.text)
    }

    pub(super) fn place_at(&self, row: usize, column: usize, text: &str) -> Place {
        let (sheet, column) = (&self.name, self.column_label(column));
        let name = match row {
            0 => format!("{sheet}, {column}"),
            _ => format!("{sheet}, {}, {column}", self.row_label(row)),
        };
        Place::detached(name, text)
    }

    pub(super) fn row_label(&self, number: usize) -> String {
        let word = if matches!(self.format, SheetFormat::Json { .. }) { "entry" } else { "row" };
        format!("{word} {number}")
    }

    pub(super) fn column_label(&self, column: usize) -> String {
        match self.format {
            SheetFormat::Json { .. } => match self.row(0).cell(column) {
                Some(key) => format!("key {}", key.text),
                None => "its own key".to_owned(),
            },
            _ => format!("column {}", letters(column)),
        }
    }
}

/// A, B, … Z, AA, AB, …
fn letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.into() } else { format!("{}{last}", letters(column / 26 - 1)) }
}
