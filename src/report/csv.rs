//! One table as CSV.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::analysis::results::number::in_full;
use crate::analysis::results::{Cell, Table};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum CsvStyle {
    /// UTF-8 with commas, for scripts
    #[default]
    Plain,
    /// For Excel where numbers have a decimal point
    Excel,
    /// For Excel where numbers have a decimal comma
    ExcelEu,
}

pub(crate) fn csv(table: &Table, style: CsvStyle, out: &mut dyn Write) -> io::Result<()> {
    let mut builder = csv::WriterBuilder::new();
    // The library quotes only for its own delimiter, and a spreadsheet may split at another.
    builder.quote_style(csv::QuoteStyle::Never);
    if style != CsvStyle::Plain {
        out.write_all("\u{feff}".as_bytes())?;
        builder.terminator(csv::Terminator::CRLF);
    }
    if style == CsvStyle::ExcelEu {
        builder.delimiter(b';');
    }
    let mut writer = builder.from_writer(out);
    let headings = table.columns.iter().map(|column| quoted(&inert(&column.name)));
    writer.write_record(headings).map_err(cause)?;
    for row in &table.rows {
        writer.write_record(row.iter().map(|cell| field(cell, style))).map_err(cause)?;
    }
    writer.flush()
}

/// The library's own conversion hides the kind, by which callers know a closed pipe.
fn cause(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(inner) => io::Error::new(inner.kind(), error),
        _ => error.into(),
    }
}

fn field(cell: &Cell, style: CsvStyle) -> String {
    match cell {
        Cell::Empty => String::new(),
        Cell::Text(text) => quoted(&inert(text)),
        Cell::Count(count) => count.to_string(),
        Cell::Number(number) if style == CsvStyle::ExcelEu => in_full(*number).replace('.', ","),
        Cell::Number(number) => in_full(*number),
    }
}

fn quoted(text: &str) -> String {
    match text.contains([',', ';', '\t', '"', '\r', '\n']) {
        true => format!("\"{}\"", text.replace('"', "\"\"")),
        false => text.to_owned(),
    }
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
fn inert(text: &str) -> Cow<'_, str> {
    let is_negative_number = text.strip_prefix('-').is_some_and(|rest| {
        let digits = rest.strip_suffix('%').unwrap_or(rest);
        digits.starts_with(|letter: char| letter.is_ascii_digit()) && digits.parse::<f64>().is_ok()
    });
    if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_negative_number {
        format!("'{text}").into()
    } else {
        text.into()
    }
}
