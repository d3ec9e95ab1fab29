use std::io::Cursor;

use calamine::{Data, Reader, Xlsx};

use super::fixtures::Sample;
use crate::analysis::results::Command;
use crate::report::xlsx::{workbook, xlsx};

fn open(bytes: Vec<u8>) -> Xlsx<Cursor<Vec<u8>>> {
    Xlsx::new(Cursor::new(bytes)).unwrap()
}

#[test]
fn numbers_are_numbers_and_names_are_text() {
    let mut book =
        open(xlsx(&Sample { name: "=1+", ..Sample::default() }.of(Command::Sweep)).unwrap());
    assert_eq!(book.sheet_names(), ["overview", "summary", "metrics", "chart data"]);
    let summary = book.worksheet_range("summary").unwrap();
    let start = ["=1+1".into(), 1250.0.into(), "sampled".into(), 10_000.0.into(), Data::Float(0.5)];
    assert_eq!(summary[2][..5], start);
    for name in book.sheet_names() {
        assert!(book.worksheet_formula(&name).unwrap().is_empty());
    }
}

#[test]
fn a_table_past_the_row_limit_runs_on_and_says_so() {
    let mut book =
        open(workbook(&Sample { size: 5, ..Sample::default() }.of(Command::Check), 2).unwrap());
    let cases = ["checks", "checks (2)", "checks (3)"].map(|name| {
        let sheet = book.worksheet_range(name).unwrap();
        sheet.rows().map(|row| row[0].to_string()).collect::<Vec<_>>().join(" ")
    });
    assert_eq!(cases, ["case imp0 imp1", "case imp2 imp3", "case imp4"]);
    let notice =
        Data::from("The 5 rows of checks do not fit one sheet, and run on to \"checks (3)\".");
    assert!(book.worksheet_range("overview").unwrap().rows().any(|row| row[0] == notice));
}

#[test]
fn a_name_too_long_for_a_cell_is_cut_with_a_mark() {
    let name = "я".repeat(40_000);
    let mut book =
        open(xlsx(&Sample { name: &name, ..Sample::default() }.of(Command::Check)).unwrap());
    assert!(
        book.worksheet_range("checks").unwrap()[1][0]
            .to_string()
            .ends_with("я… (cut to fit a cell)")
    );
}

#[test]
fn the_clock_does_not_reach_the_bytes() {
    let report = Sample::default().of(Command::Compare);
    let first = xlsx(&report).unwrap();
    // A workbook's dates count in seconds, and its archive's in twos.
    std::thread::sleep(std::time::Duration::from_millis(2100));
    assert!(first == xlsx(&report).unwrap());
}
