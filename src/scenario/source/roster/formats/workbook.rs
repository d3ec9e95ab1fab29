//! Excel and OpenDocument workbooks.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{Cursor, Read};
use std::rc::Rc;

use calamine::{Data, Dimensions, Ods, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use zip::ZipArchive;

use super::open_document::{self, SheetLayout};
use crate::diagnostic::Diagnostic;
use crate::scenario::source::file::{MOST_BYTES, too_large};
use crate::scenario::source::roster::header::familiar_cells;
use crate::scenario::source::roster::options::IncludeOptions;
use crate::scenario::source::roster::sheet::{Purpose, Sheet, SheetCell, SheetFormat, Stored};

/// Filled cells by row and column, both from 0.
type FilledCells = BTreeMap<(usize, usize), Filled>;
type Filled = (Rc<str>, Stored);

enum Book<'a> {
    Excel { book: Box<Xlsx<Cursor<&'a [u8]>>>, asks_to_recalculate: bool },
    Open { book: Box<Ods<Cursor<Cow<'a, [u8]>>>>, layouts: Vec<SheetLayout> },
}

/// The sheet named `wanted`, or else the only one that can be the roster.
pub(super) fn read(
    name: &str,
    bytes: &[u8],
    wanted: Option<&str>,
    options: &IncludeOptions,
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
        return book.sheet(name, &tab.name, options.purpose);
    }
    let mut filled = Vec::new();
    for tab in tabs.iter().filter(|tab| tab.visible == SheetVisible::Visible) {
        let sheet = book.sheet(name, &tab.name, options.purpose)?;
        if !sheet.is_empty() {
            filled.push((tab.name.as_str(), sheet));
        }
    }
    if filled.len() > 1 {
        let tabs: Vec<&str> = filled.iter().map(|(tab, _)| *tab).collect();
        let several = format!("`{name}` has several sheets ({})", tabs.join(", "));
        // Only a roster can be told by its headers.
        let is_roster = |sheet: &Sheet| sheet.rows().any(|row| familiar_cells(row, options) > 0);
        filled.retain(|(_, sheet)| options.purpose == Purpose::Roster && is_roster(sheet));
        let tab = filled.first().map_or(tabs[0], |(tab, _)| tab);
        let remedy = format!("name the sheet by adding `#{tab}` to its path");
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
        let (layouts, drawings) =
            open_document::read(&xml).map_err(|cause| damaged(name, cause))?;
        // The library unfolds every sheet, whichever is wanted.
        let area = layouts.iter().map(SheetLayout::area).fold(0, u64::saturating_add);
        if area > Purpose::Roster.most_cells() as u64 {
            return Err(Purpose::Roster.too_many_cells(name));
        }
        let bytes = match drawings.is_empty() {
            true => Cow::Borrowed(bytes),
            false => {
                open_document::without(&drawings, &xml).map_err(|it| damaged(name, it))?.into()
            }
        };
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

    fn sheet(&mut self, name: &str, tab: &str, purpose: Purpose) -> Result<Sheet, Diagnostic> {
        let most = purpose.most_cells();
        let (mut grid, merged) = match self {
            Self::Excel { book, asks_to_recalculate } => {
                let damaged = |cause| damaged(name, cause);
                let grid = excel_grid(book, tab, *asks_to_recalculate, most).map_err(damaged)?;
                if grid.len() > most {
                    return Err(purpose.too_many_cells(name));
                }
                (grid, book.merge_cells_by_sheet_name(tab).map_err(damaged)?)
            }
            Self::Open { book, layouts } => {
                let mut grid = open_grid(book, tab).map_err(|cause| damaged(name, cause))?;
                let layouts = || layouts.iter().filter(|layout| layout.name == tab);
                let formulas = layouts().flat_map(|layout| &layout.uncalculated);
                grid.extend(formulas.map(|(at, formula)| (*at, uncalculated(formula))));
                (grid, layouts().flat_map(|layout| layout.merged.clone()).collect())
            }
        };
        spread(&mut grid, &merged, most).ok_or_else(|| purpose.too_many_cells(name))?;
        let mut sheet = Sheet::new(format!("{name}, sheet {tab}"), SheetFormat::Workbook, purpose);
        let mut cells = grid.into_iter().peekable();
        while let Some(((row, column), (text, stored))) = cells.next() {
            sheet.push(SheetCell { column, text: &text, stored })?;
            if cells.peek().is_none_or(|((next, _), _)| *next != row) {
                sheet.end_row(row + 1, 0);
            }
        }
        Ok(sheet)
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

/// Stops once it has more than `most` cells.
fn excel_grid(
    book: &mut Xlsx<Cursor<&[u8]>>,
    tab: &str,
    asks_to_recalculate: bool,
    most: usize,
) -> Result<FilledCells, XlsxError> {
    let mut grid = FilledCells::new();
    let mut formulas = Vec::new();
    let mut reader = book.worksheet_cells_reader(tab)?;
    while grid.len() <= most
        && let Some(found) = reader.next_cell_with_formula()?
    {
        let at = (found.pos.0 as usize, found.pos.1 as usize);
        let value = Data::from(found.value);
        grid.extend(cell(&value).map(|cell| (at, cell)));
        formulas.extend(found.formula.map(|formula| (at, formula, value)));
    }
    // Programs that write workbooks but cannot calculate store 0 for every formula.
    let are_stand_ins =
        asks_to_recalculate && formulas.iter().all(|(.., value)| *value == Data::Float(0.0));
    for (at, formula, value) in formulas {
        if are_stand_ins || value == Data::Empty {
            grid.insert(at, uncalculated(&formula));
        }
    }
    Ok(grid)
}

fn open_grid(
    book: &mut Ods<Cursor<Cow<'_, [u8]>>>,
    tab: &str,
) -> Result<FilledCells, calamine::OdsError> {
    let values = book.worksheet_range(tab)?;
    let (top, left) = values.start().unwrap_or_default();
    let cells = values.used_cells().filter_map(|(row, column, value)| {
        let at = (top as usize + row, left as usize + column);
        Some((at, cell(value)?))
    });
    Ok(cells.collect())
}

fn uncalculated(formula: &str) -> Filled {
    (format!("={formula}").into(), Stored::Uncalculated)
}

fn cell(value: &Data) -> Option<Filled> {
    let (text, stored) = match value {
        Data::Empty => return None,
        Data::String(text) => {
            return SheetCell::text(0, text).map(|it| (it.text.into(), it.stored));
        }
        Data::Int(number) => (number.to_string(), Stored::Number),
        Data::Float(number) => {
            // A spreadsheet shows 15 digits; beyond them is the rounding error of its arithmetic.
            let number: f64 = format!("{number:.14e}").parse().unwrap_or(*number);
            (number.to_string(), Stored::Number)
        }
        Data::Bool(flag) => (flag.to_string(), Stored::Number),
        Data::DateTime(date) if (0.0..3e6).contains(&date.as_f64()) => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            (format!("{year}-{month:02}-{day:02}"), Stored::Date)
        }
        Data::DateTime(_) | Data::DateTimeIso(_) | Data::DurationIso(_) => {
            (value.to_string(), Stored::Date)
        }
        Data::Error(error) => (error.to_string(), Stored::Error),
    };
    Some((text.into(), stored))
}

/// A merged cell shows its value for every row that it covers, and a number for every column too.
/// Text counts in its first column alone. Gives nothing if there are too many cells.
fn spread(grid: &mut FilledCells, merged: &[Dimensions], mut room: usize) -> Option<()> {
    for area in merged {
        let (top, left) = (area.start.0 as usize, area.start.1 as usize);
        let Some(first) = grid.get(&(top, left)).cloned() else { continue };
        let right = if first.1 == Stored::Text { left } else { area.end.1 as usize };
        for row in top..=area.end.0 as usize {
            for column in left..=right {
                room = room.checked_sub(1)?;
                grid.insert((row, column), first.clone());
            }
        }
    }
    Some(())
}
