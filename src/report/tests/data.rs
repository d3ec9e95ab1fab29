use serde_json::{Value, json};

use super::fixtures::{Sample, report, row, table};
use crate::analysis::results::{Command, Table, TableName};
use crate::report::{self, CsvStyle};

fn csv(table: &Table, style: CsvStyle) -> String {
    let mut out = Vec::new();
    report::csv(table, style, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn mixed() -> Table {
    let rows = vec![
        row!["Дракон, \"старый\"", 1750.0, 1_000_000, 0.1 + 0.2, -2.5],
        row!["a;b", "2d6", None::<u64>, 1.5e-15, 9.0],
    ];
    table(TableName::Summary, "case hp= battles# win_rate% mean~", rows)
}

#[test]
fn each_csv_style_has_its_own_punctuation() {
    let plain = "case,hp,battles,win_rate,mean\n\
                 \"Дракон, \"\"старый\"\"\",1750,1000000,0.30000000000000004,-2.5\n\
                 \"a;b\",2d6,,1.5e-15,9\n";
    let european = "\u{feff}case;hp;battles;win_rate;mean\r\n\
                    \"Дракон, \"\"старый\"\"\";1750;1000000;0,30000000000000004;-2,5\r\n\
                    \"a;b\";2d6;;1,5e-15;9\r\n";
    assert_eq!(csv(&mixed(), CsvStyle::Plain), plain);
    assert_eq!(csv(&mixed(), CsvStyle::Excel), format!("\u{feff}{}", plain.replace('\n', "\r\n")));
    assert_eq!(csv(&mixed(), CsvStyle::ExcelEu), european);
}

#[test]
fn text_that_looks_like_a_formula_stays_text_in_csv() {
    let names =
        ["=cmd()", "+1", "-1+cmd()", "@SUM(A1)", "\t=1", " =1", "-inf", "-5", "-2.5%", "a=b"];
    let written =
        csv(&table(TableName::Units, "=name", names.map(|it| row![it]).into()), CsvStyle::Plain);
    let expected =
        "'=name\n'=cmd()\n'+1\n'-1+cmd()\n'@SUM(A1)\n\"'\t=1\"\n' =1\n'-inf\n-5\n-2.5%\na=b\n";
    assert_eq!(written, expected);
}

#[test]
fn text_is_quoted_wherever_a_spreadsheet_might_split_it() {
    for style in [CsvStyle::Plain, CsvStyle::Excel, CsvStyle::ExcelEu] {
        for text in ["a;=1+1", "a\t=1+1", "a,=1+1", "a\n=1+1", "a\r=1+1"] {
            let written = csv(&table(TableName::Units, "a;b", vec![row![text]]), style);
            assert!(written.contains("\"a;b\"") && written.contains(&format!("\"{text}\"")));
        }
    }
}

#[test]
fn a_closed_pipe_can_be_told_from_other_faults() {
    let (reader, mut writer) = std::io::pipe().unwrap();
    drop(reader);
    let report = Sample { units: 100, ..Sample::default() }.of(Command::Run);
    let kinds = [
        report::csv(report.table(TableName::Damage).unwrap(), CsvStyle::Plain, &mut writer),
        report::json(&report, None, &mut writer),
    ];
    assert_eq!(kinds.map(|it| it.unwrap_err().kind()), [std::io::ErrorKind::BrokenPipe; 2]);
}

#[test]
fn json_has_the_run_and_a_list_of_objects_for_each_table() {
    let report = report(Command::Run, vec![mixed(), table(TableName::Rules, "case", Vec::new())]);
    let read = |only| {
        let mut out = Vec::new();
        report::json(&report, only, &mut out).unwrap();
        serde_json::from_slice::<Value>(&out).unwrap()
    };
    let summary = json!([
        {"case": "Дракон, \"старый\"", "hp": 1750, "battles": 1_000_000, "win_rate": 0.1 + 0.2, "mean": -2.5},
        {"case": "a;b", "hp": "2d6", "battles": null, "win_rate": 1.5e-15, "mean": 9.0},
    ]);
    let whole =
        json!({"format": 1, "run": report.run, "tables": {"summary": summary, "rules": []}});
    assert_eq!(read(None), whole);
    assert_eq!(read(Some(TableName::Rules))["tables"], json!({"rules": []}));
}
