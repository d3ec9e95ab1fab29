use std::io::{Cursor, Write};

use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet, XlsxError};
use serde_json::json;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{assert_mentions, errors, held, lines, tree, with_roster};

type FillResult<'a> = Result<&'a mut Worksheet, XlsxError>;

/// A sheet Monsters with an orc in row 3, whose `x` in column C is left to `fill`.
fn book(fill: impl FnOnce(&mut Worksheet) -> FillResult<'_>) -> Workbook {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet().set_name("Monsters").unwrap();
    sheet.merge_range(0, 0, 0, 2, "Our monsters", &Format::new()).unwrap();
    sheet.write_row(1, 0, ["Unit", "HP", "X"]).unwrap();
    sheet.write(2, 0, "Orc").unwrap().write(2, 1, 7).unwrap();
    fill(sheet).unwrap();
    book
}

fn xlsx(fill: impl FnOnce(&mut Worksheet) -> FillResult<'_>) -> Vec<u8> {
    book(fill).save_to_buffer().unwrap()
}

fn archive(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(*name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A sheet with an orc and an elf, and the attributes of the orc's row and of its `x` left open.
fn ods(row: &str, x: &str) -> Vec<u8> {
    let text = |text| {
        format!(
            "<table:table-cell office:value-type='string'><text:p>{text}</text:p></table:table-cell>"
        )
    };
    let content = format!(
        "<office:document-content><table:table table:name='Monsters'>\
         <table:table-row table:number-rows-repeated='2'><table:table-cell/></table:table-row>\
         <table:table-row>{}{}</table:table-row>\
         <table:table-row {row}>{}<table:table-cell {x}/></table:table-row>\
         <table:table-row>{}<table:covered-table-cell/></table:table-row>\
         </table:table></office:document-content>",
        text("Unit"),
        text("X"),
        text("Orc"),
        text("Elf"),
    );
    archive(&[
        ("mimetype", b"application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", b"<manifest:manifest/>"),
        ("content.xml", content.as_bytes()),
    ])
}

#[test]
fn cells_give_what_the_spreadsheet_shows() {
    let percent = Format::new().set_num_format("0%");
    for (bytes, expected) in [
        (xlsx(|sheet| sheet.write(2, 2, 1.125)), json!(1.125)),
        (xlsx(|sheet| sheet.write(2, 2, 0.1 + 0.2)), json!(0.3)),
        (xlsx(|sheet| sheet.write_with_format(2, 2, 0.25, &percent)), json!(0.25)),
        (xlsx(|sheet| sheet.write(2, 2, "1,5")), json!(1.5)),
        (xlsx(|sheet| sheet.write(2, 2, "1d8+3")), json!("1d8+3")),
        (xlsx(|sheet| sheet.write(2, 2, true)), json!(1)),
        (xlsx(|sheet| sheet.write(2, 2, Formula::new("B3*2").set_result("14"))), json!(14)),
    ] {
        let orc = json!({"name": "Orc", "stats": {"hp": 7, "x": expected}});
        assert_eq!(tree(with_roster("b.xlsx", bytes, ""))["units"], json!({"orc": orc}));
    }
}

#[test]
fn a_cell_without_a_usable_value_is_an_error_at_its_place() {
    let date = Format::new().set_num_format("d-mmm");
    for (bytes, cause) in [
        (xlsx(|sheet| sheet.write_with_format(2, 2, 45413, &date)), "`2024-05-01` is a date"),
        (xlsx(|sheet| sheet.write(2, 2, Formula::new("1/0").set_result("#DIV/0!"))), "#DIV/0!"),
        (xlsx(|sheet| sheet.write(2, 2, Formula::new("B3*2"))), "without its result"),
        (xlsx(|sheet| sheet.write(2, 2, "1,125")), "could be 1125 or 1.125"),
    ] {
        let place = "b.xlsx, sheet Monsters, row 3, column C";
        assert_mentions(&held(with_roster("b.xlsx", bytes, "")), &[cause, place]);
    }
}

#[test]
fn a_merged_cell_counts_for_every_row_that_it_covers() {
    let bytes =
        xlsx(|sheet| sheet.write(3, 0, "Elf")?.merge_range(2, 2, 3, 2, "2d6", &Format::new()));
    assert_eq!(
        tree(with_roster("b.xlsx", bytes, ""))["units"]["elf"]["stats"],
        json!({"x": "2d6"})
    );
}

#[test]
fn one_of_several_sheets_is_chosen_only_if_it_alone_is_a_roster() {
    let with_second = |header: &str| {
        let mut book = book(|sheet| Ok(sheet));
        let second = book.add_worksheet().set_name("Heroes #1").unwrap();
        second.write_column(0, 0, [header, "Kay"]).unwrap();
        book.add_worksheet();
        book.save_to_buffer().unwrap()
    };
    let loaded = with_roster("b.xlsx", with_second("Thanks to"), "").unwrap();
    assert_mentions(&lines(&loaded.notices), &["only Monsters was read"]);
    let two = with_second("Unit");
    assert_mentions(
        &errors(with_roster("b.xlsx", &two, "")),
        &["Monsters, Heroes #1", "`#Monsters`"],
    );
    assert_mentions(&errors(with_roster("b.xlsx#Monster", &two, "")), &["mean `Monsters`"]);
    let heroes = tree(with_roster("b.xlsx#heroes #1", &two, ""));
    assert_eq!(heroes["units"], json!({"kay": {"name": "Kay"}}));
}

#[test]
fn open_document_sheets_are_read_too() {
    let quarter = "office:value-type='percentage' office:value='0.25'";
    assert_eq!(
        tree(with_roster("b.ods", ods("", quarter), ""))["units"]["orc"]["stats"]["x"],
        0.25
    );
    let date = ods("", "office:value-type='date' office:date-value='2024-05-01'");
    assert_mentions(&held(with_roster("b.ods", date, "")), &["date", "Monsters, row 4, column B"]);
    let merged = ods("", &format!("{quarter} table:number-rows-spanned='2'"));
    assert_eq!(tree(with_roster("b.ods", merged, ""))["units"]["elf"]["stats"]["x"], 0.25);
    let uncalculated = ods("", "table:formula='of:=3*4'");
    assert_mentions(
        &held(with_roster("b.ods", uncalculated, "")),
        &["without its result", "row 4, column B"],
    );
    // As LibreOffice saves a formula whose result is empty text.
    let blank = ods("", "table:formula='of:=T(1)'><text:p/></table:table-cell><table:table-cell");
    assert_eq!(tree(with_roster("b.ods", blank, ""))["units"]["orc"], json!({"name": "Orc"}));
    let wide = format!("{quarter} table:number-columns-repeated='90'");
    let vast = ods("table:number-rows-repeated='1000000'", &wide);
    assert_mentions(&errors(with_roster("b.ods", vast, "")), &["limit of 4000000 cells"]);
}

#[test]
fn damaged_and_oversized_workbooks_are_refused() {
    let whole = xlsx(|sheet| Ok(sheet));
    for bytes in [&whole[..whole.len() / 2], b"unit,hp\norc,7", b"", &archive(&[("a.txt", b"a")])] {
        assert_mentions(&errors(with_roster("b.xlsx", bytes, "")), &["b.xlsx", "main.toml:1"]);
    }
    let half = vec![0; (32 << 20) + 1];
    let bomb = archive(&[("a.xml", &half), ("b.xml", &half)]);
    assert_mentions(&errors(with_roster("b.xlsx", bomb, "")), &["64 MB, unpacked"]);
}
