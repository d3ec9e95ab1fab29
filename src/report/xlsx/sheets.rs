//! Tables as cells: numbers stay numbers, and text stays text.

use std::borrow::Cow;

use rust_xlsxwriter::{
    ConditionalFormat3ColorScale, ConditionalFormatType, Format, FormatAlign, FormatBorder,
    Worksheet, XlsxError,
};
use unicode_width::UnicodeWidthStr;

use crate::analysis::results::number::{fixed, in_full};
use crate::analysis::results::{Cell, ColumnKind, Table};
use crate::report::figure::HeatMap;

pub(super) struct Formats {
    pub(super) heading: Format,
    pub(super) general: Format,
    whole: Format,
    decimal: Format,
    percent: Format,
    fine_percent: Format,
    scientific: Format,
    all_but_certain: Format,
}

impl Formats {
    pub(super) fn new() -> Self {
        let number = |pattern| Format::new().set_num_format(pattern);
        Self {
            heading: Format::new()
                .set_bold()
                .set_background_color("#E8EDF3")
                .set_border_bottom(FormatBorder::Thin),
            general: Format::new(),
            whole: number("#,##0"),
            decimal: number("#,##0.00"),
            percent: number("0.00%"),
            fine_percent: number("0.000000%"),
            scientific: number("0.0E+00"),
            all_but_certain: number("\">99.999999%\""),
        }
    }

    /// One that does not round a rare thing to 0, or a likely one to 100%.
    pub(super) fn of(&self, kind: ColumnKind, value: f64) -> &Format {
        let (size, short_of_one) = (value.abs(), 1.0 - value.abs());
        match kind {
            ColumnKind::Rate if size > 0.0 && size < 1e-8 => &self.scientific,
            ColumnKind::Rate if short_of_one > 0.0 && short_of_one < 1e-8 => &self.all_but_certain,
            ColumnKind::Rate if size.min(short_of_one) > 0.0 && size.min(short_of_one) < 1e-4 => {
                &self.fine_percent
            }
            ColumnKind::Rate => &self.percent,
            ColumnKind::Count => &self.whole,
            ColumnKind::Number if size >= 1.0 && size.fract() == 0.0 => &self.whole,
            ColumnKind::Number if size >= 1.0 => &self.decimal,
            _ => &self.general,
        }
    }
}

/// Text within Excel's limit for a cell, and without the two characters that XML cannot hold.
pub(super) fn storable(text: &str) -> Cow<'_, str> {
    const LONGEST: usize = 32_000;
    const FORBIDDEN: [char; 2] = ['\u{fffe}', '\u{ffff}'];
    if text.len() <= LONGEST && !text.contains(FORBIDDEN) {
        return text.into();
    }
    let kept = &text[..text.floor_char_boundary(LONGEST)];
    let mark = if kept.len() < text.len() { "… (cut to fit a cell)" } else { "" };
    (kept.replace(FORBIDDEN, "\u{fffd}") + mark).into()
}

pub(super) fn table(
    name: &str,
    table: &Table,
    part: &[Vec<Cell>],
    formats: &Formats,
) -> Result<Worksheet, XlsxError> {
    let mut sheet = Worksheet::new();
    sheet.set_name(name)?.set_freeze_panes(1, 0)?.set_landscape().set_print_fit_to_pages(1, 0);
    rows(&mut sheet, 0, table, part, formats)?;
    sheet.autofilter(0, 0, part.len() as u32, table.columns.len().saturating_sub(1) as u16)?;
    Ok(sheet)
}

/// Writes headings and rows from `top` down, and fits the columns to them.
pub(super) fn rows(
    sheet: &mut Worksheet,
    top: u32,
    table: &Table,
    rows: &[Vec<Cell>],
    formats: &Formats,
) -> Result<(), XlsxError> {
    for (index, column) in table.columns.iter().enumerate() {
        let at = u16::try_from(index).map_err(|_| XlsxError::RowColumnLimitError)?;
        // The indent keeps a heading over numbers clear of the filter's button.
        let heading = match column.kind {
            ColumnKind::Text => formats.heading.clone(),
            _ => formats.heading.clone().set_align(FormatAlign::Right).set_indent(2),
        };
        sheet.write_string_with_format(top, at, storable(&column.name), &heading)?;
        let mut width = column.name.width() + 5;
        for (row, cell) in (top + 1..).zip(rows.iter().map(|cells| &cells[index])) {
            if let Some(text) = cell.text() {
                sheet.write_string(row, at, storable(text))?;
                width = width.max(text.width() + 2);
            } else if let Some(value) = cell.number() {
                sheet.write_number_with_format(row, at, value, formats.of(column.kind, value))?;
                width = width.max(match column.kind {
                    ColumnKind::Setting => in_full(value).len() + 2,
                    _ if value.abs() < 1e6 => 13,
                    _ => fixed(value, 2).len() + 1,
                });
            }
        }
        sheet.set_column_width(at, width.clamp(11, 60) as u32)?;
    }
    Ok(())
}

/// Gives the number of rows that it took.
pub(super) fn heat_map(
    sheet: &mut Worksheet,
    top: u32,
    map: &HeatMap,
    formats: &Formats,
) -> Result<u32, XlsxError> {
    let heading = formats.heading.clone().set_align(FormatAlign::Right).set_text_wrap();
    let corner = format!("{} ↓  {} →", map.down.name, map.across.name);
    let labels = [&corner].into_iter().chain(&map.down.labels);
    let width = labels.clone().map(|label| label.width() + 2).max().unwrap_or(0);
    sheet.set_column_width(0, width.clamp(13, 40) as u32)?;
    for (row, label) in (top..).zip(labels) {
        label_cell(sheet, (row, 0), label, map.down.is_numeric, &heading)?;
    }
    for (column, label) in (1..).zip(&map.across.labels) {
        label_cell(sheet, (top, column), label, map.across.is_numeric, &heading)?;
    }
    for (row, rates) in (top + 1..).zip(&map.rows) {
        for (column, rate) in (1..).zip(rates) {
            if let Some(rate) = rate {
                let format = formats.of(map.quantity.column(), rate.value);
                sheet.write_number_with_format(row, column, rate.value, format)?;
            }
        }
    }
    let (height, width) = (map.rows.len() as u32, map.across.labels.len() as u16);
    sheet.set_column_range_width(1, width, 13)?;
    let [worst, best] = map.ends;
    let [low, high] = if worst <= best { ["#F0A04B", "#67A3D6"] } else { ["#67A3D6", "#F0A04B"] };
    let colours = ConditionalFormat3ColorScale::new()
        .set_minimum(ConditionalFormatType::Number, worst.min(best))
        .set_midpoint(ConditionalFormatType::Number, worst.midpoint(best))
        .set_maximum(ConditionalFormatType::Number, worst.max(best))
        .set_minimum_color(low)
        .set_midpoint_color("#F7F7F7")
        .set_maximum_color(high);
    sheet.add_conditional_format(top + 1, 1, top + height, width, &colours)?;
    Ok(height + 1)
}

fn label_cell(
    sheet: &mut Worksheet,
    (row, column): (u32, u16),
    label: &str,
    is_numeric: bool,
    format: &Format,
) -> Result<(), XlsxError> {
    match label.parse::<f64>() {
        Ok(value) if is_numeric => sheet.write_number_with_format(row, column, value, format),
        _ => sheet.write_string_with_format(row, column, storable(label), format),
    }
    .map(drop)
}
