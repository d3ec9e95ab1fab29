//! Rows of a text file that have more or fewer cells than the header.

use super::header::HeadedSheet;
use super::sheet::{SheetFormat, SheetRow, Stored};
use crate::diagnostic::Diagnostic;

/// Whether its values may stand in the wrong columns, so that they must not speak for those columns.
pub(super) fn is_shifted(table: &HeadedSheet, row: SheetRow<'_>) -> bool {
    let is_delimited = matches!(table.sheet.format, SheetFormat::Delimited(_));
    row.last().stored == Stored::Unclosed
        || (is_delimited && row.last().column >= table.header.width)
}

/// Whether the rows have the same number of cells.
pub(super) fn is_regular(rows: &[SheetRow<'_>]) -> bool {
    let mut widths = rows.iter().filter(|row| row.width > 1).map(|row| row.width);
    widths.next().is_none_or(|first| widths.all(|width| width == first))
}

/// In a text file, one separator too many moves values into the wrong columns.
pub(super) fn extra_cells(
    table: &HeadedSheet,
    row: SheetRow<'_>,
    is_regular: bool,
) -> Option<Diagnostic> {
    let HeadedSheet { sheet, header, .. } = table;
    let SheetFormat::Delimited(delimiter) = sheet.format else { return None };
    let extra = row.cells().find(|cell| cell.column >= header.width);
    if extra.is_none() && (row.width <= header.width || delimiter != b',' || is_regular) {
        return None;
    }
    let (column, text) = extra.map_or((header.width, ""), |cell| (cell.column, cell.text));
    let message = format!("this row has {} cells, but the header has {}", row.width, header.width);
    Some(Diagnostic::error(message).at(&sheet.place_at(row.number, column, text)).help(format!(
        "a cell with `{}` in it needs quotes round it, and every column needs a header",
        char::from(delimiter)
    )))
}

pub(super) fn missing_cells(table: &HeadedSheet, row: SheetRow<'_>) -> Option<Diagnostic> {
    let HeadedSheet { sheet, header, .. } = table;
    let last = *header.titles.keys().next_back()?;
    (matches!(sheet.format, SheetFormat::Delimited(_)) && row.width <= last).then(|| {
        let (own, wanted) = (row.width, header.width);
        Diagnostic::warning(format!("this row has only {own} cells, but the header has {wanted}"))
            .at(&sheet.place(row, row.first()))
            .help("the last cells were taken as empty; add the separators that are missing")
    })
}
