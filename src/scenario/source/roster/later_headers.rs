//! Rows of headers further down a sheet, where a second table starts under the first.
//!
//! Only the first header says what a column is. If a later one disagrees, the numbers below it would
//! quietly become the wrong stats.

use rustc_hash::FxHashMap;

use super::header::HeadedSheet;
use super::names::{Names, identifier};
use super::sheet::{SheetFormat, SheetRow};
use crate::diagnostic::Diagnostic;

/// The indices of those rows, in order.
pub(super) struct LaterHeaders(Vec<usize>);

impl LaterHeaders {
    pub(super) fn find(table: &HeadedSheet, identifying: &[usize], names: &Names) -> Self {
        let HeadedSheet { sheet, header, .. } = table;
        if matches!(sheet.format, SheetFormat::Json { .. }) {
            return Self(Vec::new());
        }
        let titles = header.titles.iter().map(|(&at, title)| (identifier(title.place.text()), at));
        let columns: FxHashMap<String, usize> = titles.filter(|it| !it.0.is_empty()).collect();
        let hp = header.column("hp").or(header.column("max_hp"));
        // A flag repeats its own header and a formula may name a column, so one match is not enough,
        // unless it is a header that no unit has as a value.
        let is_header = |row: &SheetRow<'_>| {
            let mut moved = 0;
            row.cells().any(|cell| {
                let Some(&at) = columns.get(&identifier(cell.text)) else { return false };
                moved += usize::from(at != cell.column);
                moved > 1 || Some(at) == hp || identifying.contains(&at)
            })
        };
        let is_unit = |row: &SheetRow<'_>| {
            row.cell(identifying[0]).is_some_and(|cell| names.is_unit(cell.text))
        };
        // Rows straight under the header give types or translations, and start no table.
        let rows = sheet.rows().skip(header.below).skip_while(|row| !has_figure(*row));
        let rows = rows.filter(|row| row.filled() > 1 && !has_figure(*row));
        Self(rows.filter(|row| is_header(row) && !is_unit(row)).map(|row| row.index).collect())
    }

    /// A warning, if the nearest header above the row has another name for one of its cells.
    pub(super) fn doubt(
        &self,
        table: &HeadedSheet,
        identifying: &[usize],
        row: SheetRow<'_>,
    ) -> Option<Diagnostic> {
        let HeadedSheet { sheet, header, .. } = table;
        let nearest = self.0.partition_point(|&index| index < row.index).checked_sub(1)?;
        let later = sheet.row(self.0[nearest]);
        row.cells().filter(|cell| !identifying.contains(&cell.column)).find_map(|cell| {
            let (own, first) = (later.cell(cell.column)?.text, header.titles.get(&cell.column)?);
            let meanings = [first.place.text(), &first.name].map(identifier);
            (!meanings.contains(&identifier(own))).then(|| {
                let message = format!(
                    "`{}` is read as `{}`, although row {} heads its column `{own}`",
                    cell.text, first.name, later.number
                );
                Diagnostic::warning(message).at(&sheet.place(row, cell)).help(
                    "the first headers count for the whole sheet; give each table a sheet or a file of its own",
                )
            })
        })
    }
}

/// Whether a cell starts like a number or dice, which is quicker to tell than whether it is one.
fn has_figure(row: SheetRow<'_>) -> bool {
    row.cells().any(|cell| cell.text.starts_with(|first: char| first.is_ascii_digit()))
}
