//! A sheet that `[tables]` names, as the rows that the scenario could have written out instead.

use std::collections::BTreeMap;

use super::content::{self, CellContent};
use super::formats::{self, RosterFile};
use super::header::{HeadedSheet, Header, has_number, is_number, unclosed_quote};
use super::names::{Names, word_of};
use super::number::{self, Numeral};
use super::sheet::{Purpose, Sheet, SheetCell, SheetFormat, SheetRow, Stored};
use super::stat::{ColumnContents, Stat};
use super::widths;
use crate::diagnostic::{Diagnostic, Place};
use crate::scenario::tree::{Node, NodeValue};

/// A list of rows of one length. The first row and the first item of each hold the headings.
pub(in crate::scenario::source) fn read_table(
    file: RosterFile,
    names: &Names,
    notices: &mut Vec<Diagnostic>,
) -> Result<NodeValue, Diagnostic> {
    let (sheet, options, entry) = formats::cells(file, names, notices)?;
    let header = Header::of(&sheet, top_row(&sheet).ok_or_else(|| no_table(&sheet))?)?;
    let table = HeadedSheet { sheet, header, options, entry };
    let HeadedSheet { sheet, header, .. } = &table;
    let top = sheet.row(header.below - 1);
    let below = sheet.rows().skip(header.below).filter(|row| !header.is_repeated_by(*row));
    let mut rows: Vec<SheetRow<'_>> = below.collect();
    let side = side_column(top, &rows);
    rows.retain(|row| row.cell(side).is_some_and(is_heading));
    let headings: Vec<SheetCell<'_>> =
        top.cells().filter(|&cell| cell.column > side && is_heading(cell)).collect();
    if rows.is_empty() || headings.is_empty() {
        return Err(no_table(sheet));
    }
    if (rows.len() + 1).saturating_mul(headings.len() + 1) > Purpose::Table.most_cells() {
        return Err(Purpose::Table.too_many_cells(&sheet.name));
    }
    let reader = LookupTableReader::new(&table, side, &headings, &rows, names);
    let corner =
        Node::cell(NodeValue::Text(String::new()), &sheet.place_at(top.number, side, ""), vec![]);
    let first = headings.iter().map(|&cell| reader.heading(top, cell, &reader.top));
    let first = list([corner].into_iter().chain(first).collect());
    let others = rows.iter().map(|&row| list(reader.row(row, &headings)));
    Ok(NodeValue::List([first].into_iter().chain(others).collect()))
}

fn list(cells: Vec<Node>) -> Node {
    let place = cells[0].place.clone();
    Node::new(NodeValue::List(cells), &place)
}

fn no_table(sheet: &Sheet) -> Diagnostic {
    Diagnostic::error(format!("`{}` holds no table", sheet.name))
        .help("a table has headings in its first row and its first column, and values between them")
}

fn is_heading(cell: SheetCell<'_>) -> bool {
    !word_of(cell.text).is_empty()
}

/// The first row that is more than a title, or than a label over the headings such as `Defender`.
fn top_row(sheet: &Sheet) -> Option<SheetRow<'_>> {
    if matches!(sheet.format, SheetFormat::Json { .. }) {
        return sheet.rows().next();
    }
    let widest = sheet.rows().map(SheetRow::filled).max()?;
    let found = sheet.rows().zip(sheet.rows().skip(1)).find(|&(row, next)| {
        let lacks_corner = row.first().column > next.first().column;
        let width = row.filled() + usize::from(lacks_corner);
        let is_label = row.filled() < next.filled() && width <= 2 && widest > 2;
        let is_above_words = next.last().column > row.last().column && !has_number(next);
        width > 1 && width * 2 > widest && !is_label && !is_above_words
    });
    found.map(|(row, _)| row)
}

/// The column of the rows' headings, which is left of the top row if the corner is empty.
fn side_column(top: SheetRow<'_>, rows: &[SheetRow<'_>]) -> usize {
    let (first, mut filled) = (top.first().column, BTreeMap::<usize, usize>::new());
    for cell in rows.iter().flat_map(|row| row.cells().take_while(|cell| cell.column < first)) {
        *filled.entry(cell.column).or_default() += 1;
    }
    filled.into_iter().rfind(|&(_, count)| count * 2 > rows.len()).map_or(first, |(at, _)| at)
}

struct LookupTableReader<'a> {
    table: &'a HeadedSheet,
    names: &'a Names,
    side: usize,
    is_regular: bool,
    /// How to read the numbers of the top row, and those of each column.
    top: Stat,
    columns: BTreeMap<usize, Stat>,
}

impl<'a> LookupTableReader<'a> {
    fn new(
        table: &'a HeadedSheet,
        side: usize,
        headings: &[SheetCell<'_>],
        rows: &[SheetRow<'_>],
        names: &'a Names,
    ) -> Self {
        let sound: Vec<SheetRow<'_>> =
            rows.iter().copied().filter(|&it| !widths::is_shifted(table, it)).collect();
        let column = |at: usize| {
            let typed = table.header.name(at);
            let cells = sound.iter().filter_map(|row| Some((row.cell(at)?, 1)));
            (at, ColumnContents::new(&word_of(typed), typed, cells, names))
        };
        let columns: Vec<_> =
            headings.iter().map(|it| it.column).chain([side]).map(column).collect();
        let top = ColumnContents::new("", "", headings.iter().map(|&cell| (cell, 1)), names);
        let all = columns.iter().map(|(_, contents)| contents).chain([&top]);
        let agreed = number::agreed_mark(all.flat_map(ColumnContents::plain_numerals));
        let stat = |contents: ColumnContents| {
            contents.without_words().into_stat(table.sheet.format, agreed, false)
        };
        let columns = columns.into_iter().map(|(at, contents)| (at, stat(contents))).collect();
        Self { table, names, side, is_regular: widths::is_regular(&sound), top: stat(top), columns }
    }

    fn row(&self, row: SheetRow<'_>, headings: &[SheetCell<'_>]) -> Vec<Node> {
        let sheet = &self.table.sheet;
        let is_unclosed = row.last().stored == Stored::Unclosed;
        let fault = is_unclosed.then(|| unclosed_quote().at(&sheet.place(row, row.last())));
        let fault = fault.or_else(|| widths::extra_cells(self.table, row, self.is_regular));
        let doubt = widths::missing_cells(self.table, row);
        let cells = headings.iter().map(|heading| {
            let cell = row.cell(heading.column);
            let place = sheet.place_at(row.number, heading.column, cell.map_or("", |it| it.text));
            let read = match (&fault, cell) {
                (Some(fault), _) => Err(fault.clone()),
                (None, None) => Ok((NodeValue::Text(String::new()), Vec::new())),
                (None, Some(cell)) => self.value(cell, heading.text),
            };
            node(
                read.map(|(value, own)| (value, own.into_iter().chain(doubt.clone()).collect())),
                &place,
            )
        });
        let side =
            row.cell(self.side).map(|cell| self.heading(row, cell, &self.columns[&self.side]));
        side.into_iter().chain(cells).collect()
    }

    fn value(
        &self,
        cell: SheetCell<'_>,
        heading: &str,
    ) -> Result<(NodeValue, Vec<Diagnostic>), Diagnostic> {
        let name = word_of(heading);
        let labels = [&*self.table.sheet.name, &name, heading];
        self.columns[&cell.column].value(cell, labels, self.names).map_err(|fault| {
            match content::read(cell, &name, heading, self.names).content {
                CellContent::Prose => {
                    Diagnostic::error(format!("`{}` is not a number or dice", cell.text))
                        .help("a table's cell holds a value such as 12, 25% or 1d8+3")
                }
                _ => fault,
            }
        })
    }

    fn heading(&self, row: SheetRow<'_>, cell: SheetCell<'_>, line: &Stat) -> Node {
        let sheet = &self.table.sheet;
        let read = match content::fault(cell) {
            Some(fault) => Err(fault),
            None if is_number(cell) => {
                let read = line.value(cell, [&sheet.name, "", cell.text], self.names);
                read.map(|(value, doubts)| (plain_number(value), doubts))
            }
            None => Ok((NodeValue::Text(word_of(cell.text)), Vec::new())),
        };
        node(read, &sheet.place(row, cell))
    }
}

/// A percentage is a formula in a cell, but must be a number in a heading.
fn plain_number(value: NodeValue) -> NodeValue {
    let NodeValue::Text(text) = &value else { return value };
    Numeral::parse(text).map_or(value, |percent| NodeValue::Number(percent.roughly()))
}

fn node(read: Result<(NodeValue, Vec<Diagnostic>), Diagnostic>, place: &Place) -> Node {
    let (value, messages) =
        read.unwrap_or_else(|fault| (NodeValue::Text(place.text().to_owned()), vec![fault]));
    Node::cell(value, place, messages.into_iter().map(|message| message.or_at(place)).collect())
}
