//! Excel and OpenDocument workbooks.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{Cursor, Read};

use calamine::{Data, Dimensions, Ods, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use zip::ZipArchive;

use super::header;
use super::open_layout::{self, Layout};
use super::sheet::{Cell, MOST_CELLS, Row, Sheet, Stored, too_many_cells};
use crate::diagnostic::Diagnostic;
use crate::scenario::source::file::{MOST_BYTES, too_large};

/// Filled cells by row and column, both from 0.
type Grid = BTreeMap<(usize, usize), Cell>;

enum Book<'a> {
    Excel { book: Box<Xlsx<Cursor<&'a [u8]>>>, asks_to_recalculate: bool },
    Open { book: Box<Ods<Cursor<&'a [u8]>>>, layouts: Vec<Layout> },
}

/// The sheet named `wanted`, or else the only one that can be the roster.
pub(super) fn read(
    name: &str,
    bytes: &[u8],
    wanted: Option<&str>,
    notices: &mut Vec<Diagnostic>,
) -> Result<Sheet, Diagnostic> {
    let mut book = Book::open(name, bytes)?;
    let tabs = book.tabs();
    if let Some(wanted) = wanted {
        let is_wanted = |tab: &str| tab.trim().to_lowercase() == wanted.trim().to_lowercase();
        let Some(tab) = tabs.iter().find(|tab| is_wanted(&tab.name)) else {
            return Err(Diagnostic::error(format!("`{name}` has no sheet `{wanted}`"))
                .suggest(wanted, tabs.iter().map(|tab| tab.name.as_str())));
        };
        return book.sheet(name, &tab.name);
    }
    let mut filled = Vec::new();
    for tab in tabs.iter().filter(|tab| tab.visible == SheetVisible::Visible) {
        let sheet = book.sheet(name, &tab.name)?;
        if !sheet.rows.is_empty() {
            filled.push((tab.name.as_str(), sheet));
        }
    }
    if filled.len() > 1 {
        let tabs: Vec<&str> = filled.iter().map(|(tab, _)| *tab).collect();
        let several = format!("`{name}` has several sheets ({})", tabs.join(", "));
        filled.retain(|(_, sheet)| sheet.rows.iter().any(|row| header::familiar_cells(row) > 0));
        let tab = filled.first().map_or(tabs[0], |(tab, _)| tab);
        let remedy = format!("name the sheet by adding `#{tab}` to the path in `include`");
        if filled.len() != 1 {
            return Err(Diagnostic::error(several).help(remedy));
        }
        notices.push(Diagnostic::notice(format!("{several}; only {tab} was read")).help(remedy));
    }
    let sheet = filled.pop().map(|(_, sheet)| sheet);
    sheet.ok_or_else(|| Diagnostic::error(format!("`{name}` is empty")))
}

fn damaged(name: &str, cause: impl Display) -> Diagnostic {
    Diagnostic::error(format!("`{name}` cannot be read as a workbook: {cause}"))
        .help("open it in your spreadsheet, and save it as .xlsx or .ods without a password")
}

impl<'a> Book<'a> {
    fn open(name: &str, bytes: &'a [u8]) -> Result<Self, Diagnostic> {
        if bytes.is_empty() {
            return Err(damaged(name, "it is empty"));
        }
        if !bytes.starts_with(b"PK") {
            return Err(damaged(name, "it has a password, or is another kind of file renamed"));
        }
        let (part, xml) = main_part(name, bytes)?;
        if part != OPEN_DOCUMENT_PART {
            let book = Xlsx::new(Cursor::new(bytes)).map_err(|cause| damaged(name, cause))?;
            let asks_to_recalculate = xml.contains("fullCalcOnLoad=\"1\"");
            return Ok(Self::Excel { book: Box::new(book), asks_to_recalculate });
        }
        let layouts = open_layout::read(&xml).map_err(|cause| damaged(name, cause))?;
        if layouts.iter().map(Layout::area).fold(0, u64::saturating_add) > MOST_CELLS as u64 {
            return Err(too_many_cells(name));
        }
        let book = Ods::new(Cursor::new(bytes)).map_err(|cause| damaged(name, cause))?;
        Ok(Self::Open { book: Box::new(book), layouts })
    }

    fn tabs(&self) -> Vec<calamine::Sheet> {
        let tabs = match self {
            Self::Excel { book, .. } => book.sheets_metadata(),
            Self::Open { book, .. } => book.sheets_metadata(),
        };
        tabs.iter().filter(|tab| tab.typ == SheetType::WorkSheet).cloned().collect()
    }

    fn sheet(&mut self, name: &str, tab: &str) -> Result<Sheet, Diagnostic> {
        let (mut grid, merged) = match self {
            Self::Excel { book, asks_to_recalculate } => {
                let damaged = |cause| damaged(name, cause);
                let grid = excel_grid(book, tab, *asks_to_recalculate).map_err(damaged)?;
                (grid, book.merge_cells_by_sheet_name(tab).map_err(damaged)?)
            }
            Self::Open { book, layouts } => {
                let mut grid = open_grid(book, tab).map_err(|cause| damaged(name, cause))?;
                let layouts = || layouts.iter().filter(|layout| layout.name == tab);
                let formulas = layouts().flat_map(|layout| &layout.uncalculated);
                grid.extend(formulas.map(|(at, formula)| (*at, uncalculated(at.1, formula))));
                (grid, layouts().flat_map(|layout| layout.merged.clone()).collect())
            }
        };
        spread(&mut grid, &merged).ok_or_else(|| too_many_cells(name))?;
        let mut rows: Vec<Row> = Vec::new();
        for ((row, _), cell) in grid {
            match rows.last_mut() {
                Some(last) if last.number == row + 1 => last.cells.push(cell),
                _ => rows.push(Row { number: row + 1, cells: vec![cell], width: 0 }),
            }
        }
        Ok(Sheet { name: format!("{name}, sheet {tab}"), rows, delimiter: None })
    }
}

const OPEN_DOCUMENT_PART: &str = "content.xml";
const EXCEL_PART: &str = "xl/workbook.xml";

/// Unpacks everything, since the sizes that an archive declares may be false.
fn main_part(name: &str, bytes: &[u8]) -> Result<(&'static str, String), Diagnostic> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|cause| damaged(name, cause))?;
    let mut main = (EXCEL_PART, String::new());
    let mut room = MOST_BYTES;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(|cause| damaged(name, cause))?;
        let known = [OPEN_DOCUMENT_PART, EXCEL_PART];
        let known = known.into_iter().find(|known| known.as_bytes() == part.name_raw());
        let mut content = Vec::new();
        part.take(room + 1).read_to_end(&mut content).map_err(|cause| damaged(name, cause))?;
        room = room.checked_sub(content.len() as u64).ok_or_else(|| too_large(name))?;
        if let Some(known) = known {
            main = (known, String::from_utf8_lossy(&content).into_owned());
        }
    }
    Ok(main)
}

fn excel_grid(
    book: &mut Xlsx<Cursor<&[u8]>>,
    tab: &str,
    asks_to_recalculate: bool,
) -> Result<Grid, XlsxError> {
    let mut grid = Grid::new();
    let mut formulas = Vec::new();
    let mut reader = book.worksheet_cells_reader(tab)?;
    while let Some(found) = reader.next_cell_with_formula()? {
        let at = (found.pos.0 as usize, found.pos.1 as usize);
        let value = Data::from(found.value);
        grid.extend(cell(at.1, &value).map(|cell| (at, cell)));
        formulas.extend(found.formula.map(|formula| (at, formula, value)));
    }
    // Programs that write workbooks but cannot calculate store 0 for every formula.
    let are_stand_ins =
        asks_to_recalculate && formulas.iter().all(|(.., value)| *value == Data::Float(0.0));
    for (at, formula, value) in formulas {
        if are_stand_ins || value == Data::Empty {
            grid.insert(at, uncalculated(at.1, &formula));
        }
    }
    Ok(grid)
}

fn open_grid(book: &mut Ods<Cursor<&[u8]>>, tab: &str) -> Result<Grid, calamine::OdsError> {
    let values = book.worksheet_range(tab)?;
    let (top, left) = values.start().unwrap_or_default();
    let cells = values.used_cells().filter_map(|(row, column, value)| {
        let at = (top as usize + row, left as usize + column);
        Some((at, cell(at.1, value)?))
    });
    Ok(cells.collect())
}

fn uncalculated(column: usize, formula: &str) -> Cell {
    Cell { column, text: format!("={formula}"), stored: Stored::Uncalculated }
}

fn cell(column: usize, value: &Data) -> Option<Cell> {
    let (text, stored) = match value {
        Data::Empty => return None,
        Data::String(text) => return Cell::text(column, text),
        Data::Int(number) => (number.to_string(), Stored::Number(*number as f64)),
        Data::Float(number) => {
            // A spreadsheet shows 15 digits; beyond them is the dust of its arithmetic.
            let number = format!("{number:.14e}").parse().unwrap_or(*number);
            (number.to_string(), Stored::Number(number))
        }
        Data::Bool(flag) => (flag.to_string(), Stored::Number(f64::from(*flag))),
        Data::DateTime(date) if (0.0..3e6).contains(&date.as_f64()) => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            (format!("{year}-{month:02}-{day:02}"), Stored::Date)
        }
        Data::DateTime(_) | Data::DateTimeIso(_) | Data::DurationIso(_) => {
            (value.to_string(), Stored::Date)
        }
        Data::Error(error) => (error.to_string(), Stored::Error),
    };
    Some(Cell { column, text, stored })
}

/// A merged cell shows its value for every row that it covers, and a number for every column too.
/// Text merged across columns is a heading. Gives nothing if there are too many cells.
fn spread(grid: &mut Grid, merged: &[Dimensions]) -> Option<()> {
    let mut room = MOST_CELLS;
    for area in merged {
        let (top, left) = (area.start.0 as usize, area.start.1 as usize);
        let Some(first) = grid.get(&(top, left)).cloned() else { continue };
        let is_heading = first.stored == Stored::Text && area.end.1 > area.start.1;
        if is_heading {
            continue;
        }
        for row in top..=area.end.0 as usize {
            for column in left..=area.end.1 as usize {
                room = room.checked_sub(1)?;
                grid.insert((row, column), Cell { column, ..first.clone() });
            }
        }
    }
    Some(())
}
