//! Finds the row that names the columns, and checks that the rows below fit it.

use super::names::identifier;
use super::number::Numeral;
use super::sheet::{Cell, Row, Sheet, Stored, place};
use crate::diagnostic::Diagnostic;

/// The headers that can name the unit, the best first.
pub(super) const IDENTIFIERS: [&str; 3] = ["unit", "id", "name"];
/// The headers that are keys of a unit rather than stats.
pub(super) const KEYS: [&str; 5] = ["name", "extends", "actions", "effects", "policy"];

/// How many of the row's cells are headers that rosters usually have.
pub(super) fn familiar_cells(row: &Row) -> usize {
    let is_familiar = |cell: &&Cell| {
        let word = identifier(&cell.text);
        word == "hp" || IDENTIFIERS.contains(&&*word) || KEYS.contains(&&*word)
    };
    row.cells.iter().filter(is_familiar).count()
}

/// The column whose header says that it names the unit.
pub(super) fn identifying(header: &Row) -> Option<usize> {
    let headed = |name: &&str| header.cells.iter().find(|cell| identifier(&cell.text) == *name);
    IDENTIFIERS.iter().find_map(headed).map(|cell| cell.column)
}

fn has_number(row: &Row) -> bool {
    let is_number = |cell: &Cell| match cell.stored {
        Stored::Text => Numeral::parse(&cell.text).is_some(),
        stored => matches!(stored, Stored::Number(_)),
    };
    row.cells.iter().any(is_number)
}

/// The header, and the rows below it. What stands above it is a title.
pub(super) fn split(sheet: &Sheet) -> Result<(&Row, &[Row]), Diagnostic> {
    let rows = &sheet.rows;
    let widest = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let is_wide = |row: &Row| row.cells.len() * 2 > widest;
    let at = (rows.iter().position(|row| familiar_cells(row) > 1))
        .or_else(|| rows.iter().position(|row| familiar_cells(row) > 0 && is_wide(row)))
        .or_else(|| rows.iter().position(|row| is_wide(row) && !has_number(row)));
    let Some(at) = at else {
        let fault = if rows.is_empty() { "is empty" } else { "has no row of headers" };
        return Err(Diagnostic::error(format!("the roster `{}` {fault}", sheet.name))
            .help("its first row names the columns, such as unit, hp, armour"));
    };
    let header = &rows[at];
    let looks_like_a_unit = |row: &&Row| {
        let count = row.cells.len();
        has_number(row) && count >= header.cells.len().min(3) && count * 2 > header.cells.len()
    };
    if let Some(row) = rows[..at].iter().find(looks_like_a_unit) {
        let message = format!("this looks like a unit, above the headers in row {}", header.number);
        return Err(Diagnostic::error(message)
            .at(&sheet.place(row, &row.cells[0]))
            .help("move the headers to the top, or delete this row"));
    }
    Ok((header, &rows[at + 1..]))
}

/// In a text file, one separator too many or too few moves values into the wrong columns.
pub(super) fn check_widths(sheet: &Sheet, header: &Row, rows: &[&Row]) -> Vec<Diagnostic> {
    let Some(delimiter) = sheet.delimiter else { return Vec::new() };
    let all_alike = rows.iter().all(|row| row.width == rows[0].width);
    let count = |row: &Row| format!("{} cells, but the header has {}", row.width, header.width);
    let mut messages = Vec::new();
    for row in rows.iter().filter(|row| row.width > header.width) {
        let extra = row.cells.iter().find(|cell| cell.column >= header.width);
        if extra.is_some() || (delimiter == b',' && !all_alike) {
            let (column, text) = extra.map_or((header.width, ""), |cell| (cell.column, &cell.text));
            let remedy = format!(
                "a cell with `{}` in it needs quotes round it, and every column needs a header",
                char::from(delimiter)
            );
            let error = Diagnostic::error(format!("this row has {}", count(row)));
            messages.push(error.at(&place(&sheet.name, row.number, column, text)).help(remedy));
        }
    }
    let named = header.cells.last().map_or(0, |cell| cell.column + 1);
    let mut short = rows.iter().filter(|row| row.width < named);
    if let Some(row) = short.next() {
        let others = match short.count() {
            0 => String::new(),
            count => format!(" (and so for {count} more)"),
        };
        messages.push(
            Diagnostic::warning(format!("this row has only {}{others}", count(row)))
                .at(&sheet.place(row, &row.cells[0]))
                .help("the last cells were taken as empty; add the separators that are missing"),
        );
    }
    messages
}
