//! CSV and TSV files.

use std::collections::BTreeMap;

use super::header;
use super::sheet::{Cell, MOST_CELLS, Row, Sheet, place, too_many_cells};
use crate::diagnostic::Diagnostic;

/// Of two that fit equally well the later is taken, since commas also stand inside cells.
const DELIMITERS: [u8; 4] = *b"|,;\t";
const BYTES_SAMPLED: usize = 1 << 16;

pub(super) fn read(name: &str, text: &str) -> Result<Sheet, Diagnostic> {
    let (first_line, rest) = text.split_once('\n').unwrap_or((text, ""));
    let (delimiter, text, first_row) = match declared_delimiter(first_line) {
        Some(delimiter) => (delimiter, rest, 2),
        None => (likeliest_delimiter(text), text, 1),
    };
    if text.split([delimiter.into(), '\n']).filter(|cell| !cell.is_empty()).count() > MOST_CELLS {
        return Err(too_many_cells(name));
    }
    let text = regular(text, delimiter.into()).map_err(|fault| {
        let line = text[fault.start..].lines().next().unwrap_or_default();
        unclosed_quote().at(&place(name, first_row + fault.row, fault.column, line))
    })?;
    let rows = rows(&text, delimiter, first_row).collect();
    Ok(Sheet { name: name.to_owned(), rows, delimiter: Some(delimiter) })
}

fn unclosed_quote() -> Diagnostic {
    Diagnostic::error("this cell opens a quote that is not closed at the cell's end").help(
        "put the whole cell in quotes, and double any quote inside it: \"the \"\"big\"\" one\"",
    )
}

/// Excel's `sep=;` line.
fn declared_delimiter(line: &str) -> Option<u8> {
    let (key, rest) = line.trim_start_matches(['"', ' ']).split_at_checked(4)?;
    rest.bytes().next().filter(|byte| key.eq_ignore_ascii_case("sep=") && byte.is_ascii())
}

/// The one that shows familiar headers, and then the one that splits most rows alike.
fn likeliest_delimiter(text: &str) -> u8 {
    let text = &text[..text.floor_char_boundary(BYTES_SAMPLED)];
    let fit = |&delimiter: &u8| {
        let mut familiar = 0;
        let mut widths = BTreeMap::new();
        for row in rows(text, delimiter, 1).filter(|row| row.width > 1) {
            familiar = familiar.max(header::familiar_cells(&row));
            *widths.entry(row.width).or_insert(0) += 1;
        }
        (familiar, widths.into_values().max())
    };
    DELIMITERS.into_iter().max_by_key(fit).unwrap_or(b',')
}

fn rows(text: &str, delimiter: u8, first_row: usize) -> impl Iterator<Item = Row> {
    let mut format = csv::ReaderBuilder::new();
    format.delimiter(delimiter).has_headers(false).flexible(true);
    // Reading valid UTF-8 from memory, with rows of any width, cannot fail.
    let records = format.from_reader(text.as_bytes()).into_records().flatten();
    let rows = records.zip(first_row..).map(|(record, number)| {
        let cells = record.iter().enumerate().filter_map(|(at, text)| Cell::text(at, text));
        Row { number, cells: cells.collect(), width: record.len() }
    });
    rows.filter(|row| !row.cells.is_empty())
}

struct OpenQuote {
    row: usize,
    column: usize,
    /// The offset of the cell in the text.
    start: usize,
}

/// The text in a form that the CSV reader cannot misread. Left alone, it lets an unclosed quote
/// swallow rows, takes a quote after a space for a letter, and does not count blank lines.
fn regular(text: &str, delimiter: char) -> Result<String, OpenQuote> {
    let is_padding = |letter| letter != delimiter && (letter == ' ' || letter == '\t');
    let mut regular = String::with_capacity(text.len());
    let (mut rest, mut row, mut column) = (text, 0, 0);
    while !rest.is_empty() {
        let fault = OpenQuote { row, column, start: text.len() - rest.len() };
        rest = rest.trim_start_matches(is_padding);
        let length = match rest.starts_with('"') {
            true => {
                quoted_length(rest).filter(|&end| !holds_a_row(&rest[..end], delimiter, column))
            }
            false => Some(rest.find([delimiter, '\n']).unwrap_or(rest.len())),
        };
        let Some(length) = length else { return Err(fault) };
        regular.push_str(if length == 0 && column == 0 { "\"\"" } else { &rest[..length] });
        let mut after = rest[length..].trim_start_matches(is_padding).chars();
        let end = after.next().unwrap_or('\n');
        (row, column) = match end {
            '\n' => (row + 1, 0),
            _ if end == delimiter => (row, column + 1),
            _ => return Err(fault),
        };
        regular.push(end);
        rest = after.as_str();
    }
    Ok(regular)
}

/// The length of the quoted cell that `text` starts with, both quotes included.
fn quoted_length(text: &str) -> Option<usize> {
    let mut end = 0;
    while text[end..].starts_with('"') {
        end += text[end + 1..].find('"')? + 2;
    }
    Some(end)
}

/// An unclosed quote can pair up with a stray one some rows further down.
fn holds_a_row(cell: &str, delimiter: char, column: usize) -> bool {
    cell.lines().skip(1).any(|line| {
        let mut later_cells = line.split(delimiter).skip(1);
        later_cells.clone().count() >= column && later_cells.any(|cell| cell.parse::<i64>().is_ok())
    })
}
