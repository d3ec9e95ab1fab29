//! A workbook: an overview with charts, a sheet for each table, and the charts' own numbers.

mod charts;
mod sheets;

use rust_xlsxwriter::{
    DocProperties, ExcelDateTime, Format, FormatAlign, Workbook, Worksheet, XlsxError,
};
use unicode_width::UnicodeWidthStr;

use super::figure::{Section, Visual};
use super::view::{self, DisplayLimits};
use crate::analysis::results::number::count;
use crate::analysis::results::{Report, Table};
use crate::diagnostic::Diagnostic;
use crate::flag::Flag;
use charts::ChartData;
use sheets::Formats;

const LIMITS: DisplayLimits = DisplayLimits {
    rows: 40,
    bins: 40,
    shared_bins: 40,
    cases: 8,
    hitters: 2,
    cells: 60,
    details: true,
};
/// Excel's limit, less the heading.
const ROWS_A_SHEET: usize = 1_048_575;
const MOST_WARNINGS: usize = 50;

pub(crate) fn xlsx(report: &Report) -> Result<Vec<u8>, Diagnostic> {
    workbook(report, ROWS_A_SHEET).map_err(|cause| {
        Diagnostic::error(format!("cannot make the workbook: {cause}")).help(format!(
            "write a folder of CSV files instead: give {} a path without an extension",
            Flag::Out
        ))
    })
}

pub(super) fn workbook(report: &Report, rows_a_sheet: usize) -> Result<Vec<u8>, XlsxError> {
    let mut book = Workbook::new();
    // The clock must not reach the bytes.
    let created = ExcelDateTime::from_ymd(2000, 1, 1)?;
    book.set_properties(&DocProperties::new().set_creation_datetime(&created));
    let formats = Formats::new();
    let sections = view::sections(report, &LIMITS);

    let mut overview = OverviewSheet { sheet: Worksheet::new(), row: 0 };
    overview.sheet.set_name("overview")?.set_screen_gridlines(false);
    overview.sheet.set_column_range_width(0, OverviewSheet::COLUMNS - 1, 13)?;
    overview.sheet.set_landscape().set_print_fit_to_pages(1, 0);
    overview.words(report, rows_a_sheet)?;
    overview.main_figures(report, &sections, &formats)?;
    let mut data = ChartData::new(&formats)?;
    overview.charts(&sections, &mut data)?;

    book.push_worksheet(overview.sheet);
    for table in &report.tables {
        for part in 0..parts(table, rows_a_sheet) {
            let rows = table.rows.chunks(rows_a_sheet).nth(part).unwrap_or_default();
            book.push_worksheet(sheets::table(&sheet_name(table, part), table, rows, &formats)?);
        }
    }
    if let Some(sheet) = data.finish() {
        book.push_worksheet(sheet);
    }
    book.save_to_buffer()
}

fn parts(table: &Table, rows_a_sheet: usize) -> usize {
    table.rows.len().div_ceil(rows_a_sheet).max(1)
}

fn sheet_name(table: &Table, part: usize) -> String {
    if part == 0 { table.name.to_string() } else { format!("{} ({})", table.name, part + 1) }
}

/// The first sheet, filled from the top down.
struct OverviewSheet {
    sheet: Worksheet,
    row: u32,
}

impl OverviewSheet {
    /// How far a paragraph reaches.
    const COLUMNS: u16 = 10;

    fn words(&mut self, report: &Report, rows_a_sheet: usize) -> Result<(), XlsxError> {
        let (plain, bold) = (Format::new(), Format::new().set_bold());
        let faint = Format::new().set_font_color("#59626D");
        let warning = Format::new().set_font_color("#B3400A");
        self.paragraph(&report.title, &bold.clone().set_font_size(14))?;
        self.paragraph(&report.headline, &bold)?;
        self.paragraph(&view::method(report), &faint)?;
        report.notes.iter().try_for_each(|note| self.paragraph(note, &plain))?;
        for words in view::warnings(&report.warnings_beside_notes(), MOST_WARNINGS) {
            self.paragraph(&format!("Warning: {words}"), &warning)?;
        }
        for table in report.tables.iter().filter(|table| table.rows.len() > rows_a_sheet) {
            let (name, rows) = (table.name, count(table.rows.len() as u64));
            let last = sheet_name(table, parts(table, rows_a_sheet) - 1);
            let words = format!(
                "The {rows} rows of {name} do not fit one sheet, and run on to \"{last}\"."
            );
            self.paragraph(&words, &warning)?;
        }
        self.paragraph(&view::command_line(report), &faint)?;
        self.paragraph(&view::provenance(report), &faint)?;
        self.row += 1;
        Ok(())
    }

    fn paragraph(&mut self, text: &str, format: &Format) -> Result<(), XlsxError> {
        const LINE: usize = 115;
        if text.is_empty() {
            return Ok(());
        }
        let format = format.clone().set_text_wrap().set_align(FormatAlign::Top);
        let (row, text) = (self.row, sheets::storable(text));
        self.sheet.merge_range(row, 0, row, Self::COLUMNS - 1, &text, &format)?;
        // Excel does not fit the height of merged cells.
        self.sheet.set_row_height(row, (text.width().div_ceil(LINE) * 15 + 5).min(400) as u32)?;
        self.row += 1;
        Ok(())
    }

    /// The heat maps if there are any, and otherwise the start of the main table.
    fn main_figures(
        &mut self,
        report: &Report,
        sections: &[Section],
        formats: &Formats,
    ) -> Result<(), XlsxError> {
        let top = self.row;
        for section in sections {
            if let Visual::HeatMap(map) = &section.figure {
                self.paragraph(&section.title, &Format::new().set_bold())?;
                self.row += sheets::heat_map(&mut self.sheet, self.row, map, formats)?;
                section
                    .captions
                    .iter()
                    .try_for_each(|words| self.paragraph(words, &Format::new()))?;
                self.row += 1;
            }
        }
        let Some(table) = report.table(report.main_table()).filter(|_| self.row == top) else {
            return Ok(());
        };
        let rows = &table.rows[..table.rows.len().min(LIMITS.rows)];
        sheets::rows(&mut self.sheet, self.row, table, rows, formats)?;
        self.row += rows.len() as u32 + 1;
        if rows.len() < table.rows.len() {
            self.paragraph(
                &format!("The sheet \"{}\" has every row.", table.name),
                &Format::new(),
            )?;
        }
        self.row += 1;
        Ok(())
    }

    /// Two abreast.
    fn charts(&mut self, sections: &[Section], data: &mut ChartData) -> Result<(), XlsxError> {
        const ROW_PIXELS: u32 = 20;
        let mut charts = Vec::new();
        for section in sections {
            charts.extend(data.charts(section)?);
        }
        for pair in charts.chunks(2) {
            for (offset, (chart, _)) in [0, charts::WIDTH + 12].into_iter().zip(pair) {
                self.sheet.insert_chart_with_offset(self.row, 0, chart, offset, 0)?;
            }
            self.row += pair.iter().map(|(_, height)| height / ROW_PIXELS + 1).max().unwrap_or(0);
        }
        Ok(())
    }
}
