//! CSV and TSV files.

use std::collections::BTreeMap;

use csv_core::{ReadFieldResult, ReaderBuilder};

use crate::diagnostic::Diagnostic;
use crate::scenario::source::roster::header::familiar_cells;
use crate::scenario::source::roster::options::IncludeOptions;
use crate::scenario::source::roster::sheet::{Purpose, Sheet, SheetCell, SheetFormat, Stored};

/// Of two that fit equally well the later is taken, since commas also stand inside cells.
const DELIMITERS: [u8; 4] = *b"|,;\t";
const BYTES_SAMPLED: usize = 1 << 16;

pub(super) fn read(name: &str, text: &str, options: &IncludeOptions) -> Result<Sheet, Diagnostic> {
    let (first_line, rest) = text.split_once('\n').unwrap_or((text, ""));
    let (delimiter, text, first_row) = match declared_delimiter(first_line) {
        Some(delimiter) => (delimiter, rest, 2),
        None => (likeliest_delimiter(text, options), text, 1),
    };
    let mut reader = CsvCellReader::new(name, text, delimiter, options.purpose);
    reader.read(first_row, usize::MAX)?;
    Ok(reader.sheet)
}

/// Excel's `sep=;` line.
fn declared_delimiter(line: &str) -> Option<u8> {
    let (key, rest) = line.trim_start_matches(['"', ' ']).split_at_checked(4)?;
    rest.bytes().next().filter(|byte| key.eq_ignore_ascii_case("sep=") && byte.is_ascii())
}

/// How well a separator suits the start of a file.
struct Fit {
    delimiter: u8,
    /// The most familiar headers in one row.
    familiar: usize,
    /// The most rows that it splits into the same number of cells.
    alike: usize,
    rows: usize,
    closes_quotes: bool,
}

impl Fit {
    fn new(text: &str, delimiter: u8, options: &IncludeOptions) -> Self {
        let mut reader = CsvCellReader::new("", text, delimiter, options.purpose);
        let closes_quotes = reader.read(1, BYTES_SAMPLED).is_ok() && !reader.is_misquoted;
        let split = reader.sheet.rows().filter(|row| row.width > 1);
        let mut widths = BTreeMap::new();
        split.clone().for_each(|row| *widths.entry(row.width).or_insert(0) += 1);
        Self {
            delimiter,
            familiar: split.map(|row| familiar_cells(row, options)).max().unwrap_or(0),
            alike: widths.into_values().max().unwrap_or(0),
            rows: reader.sheet.rows().count(),
            closes_quotes,
        }
    }
}

/// The one that shows familiar headers, and then the one that splits most rows alike. If the quotes
/// do not close under it, it gives way to any other that makes a table of the file.
fn likeliest_delimiter(text: &str, options: &IncludeOptions) -> u8 {
    let mut fits = DELIMITERS.map(|delimiter| Fit::new(text, delimiter, options));
    fits.sort_by_key(|fit| (fit.familiar, fit.alike));
    let [others @ .., best] = &fits;
    let is_sound = |fit: &&Fit| fit.closes_quotes && fit.alike * 2 > fit.rows;
    let is_doubtful = !best.closes_quotes && best.familiar < 2;
    others.iter().rfind(is_sound).filter(|_| is_doubtful).unwrap_or(best).delimiter
}

/// Takes one cell at a time from the CSV library, to see it as it was typed too. Left alone, the
/// library lets an unclosed quote swallow rows, takes a quote after a space for a letter, and does
/// not count blank lines.
struct CsvCellReader<'a> {
    text: &'a str,
    delimiter: char,
    parser: csv_core::Reader,
    sheet: Sheet,
    widest: usize,
    is_misquoted: bool,
}

impl<'a> CsvCellReader<'a> {
    fn new(name: &str, text: &'a str, delimiter: u8, purpose: Purpose) -> Self {
        let parser = ReaderBuilder::new().delimiter(delimiter).build();
        let sheet = Sheet::new(name, SheetFormat::Delimited(delimiter), purpose);
        Self { text, delimiter: delimiter.into(), parser, sheet, widest: 0, is_misquoted: false }
    }

    /// Reads the rows that start within so many bytes.
    fn read(&mut self, mut number: usize, bytes: usize) -> Result<(), Diagnostic> {
        let (length, mut buffer) = (self.text.len(), vec![0; self.text.len() + 1]);
        while !self.text.is_empty() && length - self.text.len() < bytes {
            self.skip_padding();
            match self.text.strip_prefix('\n') {
                Some(rest) => self.text = rest,
                None => {
                    let mut width = 1;
                    while self.cell(width - 1, &mut buffer)? {
                        width += 1;
                    }
                    self.widest = self.widest.max(width);
                    self.sheet.end_row(number, width);
                }
            }
            number += 1;
        }
        Ok(())
    }

    fn is_padding(&self) -> impl Fn(char) -> bool + use<> {
        let delimiter = self.delimiter;
        move |letter| letter != delimiter && (letter == ' ' || letter == '\t')
    }

    fn skip_padding(&mut self) {
        self.text = self.text.trim_start_matches(self.is_padding());
    }

    /// Reads one cell, and tells whether the row has another.
    fn cell(&mut self, column: usize, buffer: &mut [u8]) -> Result<bool, Diagnostic> {
        self.skip_padding();
        let (result, taken, written) = self.parser.read_field(self.text.as_bytes(), buffer);
        let is_ended = matches!(result, ReadFieldResult::Field { .. }) && taken > 0;
        let typed = self.text[..taken - usize::from(is_ended)].trim_end_matches(self.is_padding());
        let value = String::from_utf8_lossy(&buffer[..written]);
        let inside = typed.strip_prefix('"').map(|rest| rest.strip_suffix('"'));
        let is_sound = inside.is_none_or(|inside| {
            inside.is_some_and(|it| !it.replace("\"\"", "").contains('"') && !self.holds_a_row(it))
        });
        self.is_misquoted |= !is_sound;
        if !is_sound && (typed.contains([self.delimiter, '\n']) || typed.matches('"').count() < 2) {
            let (line, rest) = self.text.split_once('\n').unwrap_or((self.text, ""));
            let text = line.split(self.delimiter).next().unwrap_or(line);
            self.sheet.push(SheetCell { column, text, stored: Stored::Unclosed })?;
            self.text = rest;
            self.parser.reset();
            return Ok(false);
        }
        // A cell such as `"Big" Joe` moves no other, so it can stand as it is.
        if let Some(cell) = SheetCell::text(column, if is_sound { &value } else { typed }) {
            self.sheet.push(cell)?;
        }
        self.text = &self.text[taken..];
        Ok(result == ReadFieldResult::Field { record_end: false })
    }

    /// An unclosed quote can pair up with a stray one some rows further down.
    fn holds_a_row(&self, cell: &str) -> bool {
        cell.lines().skip(1).any(|line| {
            let mut later_cells = line.split(self.delimiter).skip(1);
            later_cells.clone().count() + 1 >= self.widest
                && later_cells.any(|cell| cell.parse::<i64>().is_ok())
        })
    }
}
