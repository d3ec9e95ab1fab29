//! What the workbook library does not tell of an OpenDocument file: its size before it is unfolded,
//! its merged cells, its drawings, and the formulas that have no result. The library reads the values.

use std::io::{Cursor, Write};
use std::ops::Range;

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use zip::result::ZipResult;
use zip::write::{SimpleFileOptions, ZipWriter};

/// One sheet. Rows and columns count from 0.
#[derive(Default)]
pub(super) struct SheetLayout {
    pub(super) name: String,
    pub(super) merged: Vec<Dimensions>,
    /// A formula that is repeated stands here once.
    pub(super) uncalculated: Vec<((usize, usize), String)>,
    /// From A1 to the last filled cell, all of which the library holds at once.
    height: u32,
    width: u32,
}

impl SheetLayout {
    pub(super) fn area(&self) -> u64 {
        u64::from(self.height) * u64::from(self.width)
    }

    /// Takes in a cell that is written once for the whole of `cells`.
    fn add(&mut self, tag: &BytesStart<'_>, cells: Dimensions) {
        let has_key = |test: fn(&str) -> bool| tag.attributes().flatten().any(|it| test(it.key.0));
        let has_value = has_key(|key| key.starts_with("office:") && key.ends_with("value"))
            || attribute(tag, "office:value-type").is_some_and(|kind| kind == "string");
        let formula = attribute(tag, "table:formula");
        if !has_value && formula.is_none() {
            return;
        }
        self.height = self.height.max(cells.end.0);
        self.width = self.width.max(cells.end.1);
        let (top, left) = cells.start;

        if let Some(formula) = formula.filter(|_| !has_value) {
            let formula = formula.split_once('=').map_or(&*formula, |(_, formula)| formula);
            self.uncalculated.push(((top as usize, left as usize), formula.to_owned()));
        }
        let [down, across] = ["table:number-rows-spanned", "table:number-columns-spanned"]
            .map(|key| count(tag, key));
        if down > 1 || across > 1 {
            let bottom = top.saturating_add(down - 1);
            let right = left.saturating_add(across - 1);
            self.merged.push(Dimensions::new(cells.start, (bottom, right)));
        }
    }
}

/// Where the pictures and shapes stand in a `content.xml`.
type Drawings = Vec<Range<usize>>;

/// A workbook of this `content.xml` without its drawings, whose text the library adds to their cells.
pub(super) fn without(drawings: &Drawings, xml: &str) -> ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, content) in [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", ""),
    ] {
        zip.start_file(name, stored)?;
        zip.write_all(content.as_bytes())?;
    }
    let mut start = 0;
    for drawing in drawings.iter().chain([&(xml.len()..xml.len())]) {
        zip.write_all(&xml.as_bytes()[start..drawing.start])?;
        start = drawing.end;
    }
    Ok(zip.finish()?.into_inner())
}

/// Each sheet of a `content.xml`.
pub(super) fn read(xml: &str) -> Result<(Vec<SheetLayout>, Drawings), quick_xml::Error> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().check_end_names = false;
    reader.config_mut().allow_unmatched_ends = true;
    let mut sheets: Vec<SheetLayout> = Vec::new();
    // The cells last read, whose `bottom` and `right` are one past their end.
    let [mut top, mut left, mut bottom, mut right] = [0_u32; 4];
    let mut drawings = Drawings::new();
    // The reader does not count a byte order mark.
    let offset = xml.len() - xml.strip_prefix('\u{feff}').unwrap_or(xml).len();
    loop {
        let start = offset + reader.buffer_position() as usize;
        let tag = match reader.read_event()? {
            Event::Start(tag)
                if ["draw:", "dr3d:"].iter().any(|it| tag.name().0.starts_with(it)) =>
            {
                reader.read_to_end(tag.name())?;
                drawings.push(start..offset + reader.buffer_position() as usize);
                continue;
            }
            // A result of empty text has no value either, but it has an empty paragraph.
            Event::Empty(tag) if tag.name().0 == "text:p" => {
                if let Some(sheet) = sheets.last_mut() {
                    sheet.uncalculated.pop_if(|(at, _)| *at == (top as usize, left as usize));
                }
                continue;
            }
            Event::Start(tag) | Event::Empty(tag) => tag,
            Event::Eof => return Ok((sheets, drawings)),
            _ => continue,
        };
        match tag.name().0 {
            "table:table" => {
                let name = attribute(&tag, "table:name").unwrap_or_default();
                sheets.push(SheetLayout { name, ..SheetLayout::default() });
                bottom = 0;
            }
            "table:table-row" => {
                (top, right) = (bottom, 0);
                bottom = top.saturating_add(count(&tag, "table:number-rows-repeated"));
            }
            "table:table-cell" | "table:covered-table-cell" => {
                left = right;
                right = left.saturating_add(count(&tag, "table:number-columns-repeated"));
                if let Some(sheet) = sheets.last_mut() {
                    sheet.add(&tag, Dimensions { start: (top, left), end: (bottom, right) });
                }
            }
            _ => {}
        }
    }
}

fn attribute(tag: &BytesStart<'_>, key: &str) -> Option<String> {
    let value = tag.try_get_attribute(key).ok()??.normalized_value(XmlVersion::Implicit1_0);
    Some(value.ok()?.into_owned())
}

/// Reads a count, which is at least 1.
fn count(tag: &BytesStart<'_>, key: &str) -> u32 {
    let count = attribute(tag, key).and_then(|count| count.parse::<u64>().ok());
    count.map_or(1, |count| count.clamp(1, u32::MAX.into()) as u32)
}
