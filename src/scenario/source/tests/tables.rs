use rust_xlsxwriter::{Format, Workbook};
use serde_json::{Value as Json, json};

use super::{Loaded, assert_mentions, errors, lines, load_files, tree};
use crate::diagnostic::Error;

fn with_table(path: &str, content: impl AsRef<[u8]>) -> Result<Loaded, Error> {
    let (main, name) = (format!("tables.t = '{path}'"), path.split('#').next().unwrap());
    load_files(&[("main.toml", main.as_bytes()), (name, content.as_ref())])
}

#[track_caller]
fn rows(path: &str, content: impl AsRef<[u8]>) -> Json {
    tree(with_table(path, content))["tables"]["t"].take()
}

/// What each cell has to say if it is needed, row by row.
fn held(content: &str) -> Vec<Vec<String>> {
    let tree = with_table("t.csv", content).unwrap().tree;
    let rows = tree.get("tables").unwrap().get("t").unwrap().items().iter();
    rows.map(|row| row.items().iter().map(|cell| lines(cell.messages().unwrap())).collect())
        .collect()
}

#[test]
fn a_chart_reads_the_same_however_it_is_laid_out() {
    let expected = json!([["", "fire", "dry_ice"], ["fire", 1, 2], ["dry_ice", 0.5, ""]]);
    for text in [
        ",Fire,Dry Ice\nFire,1,2\nDry Ice,0.5,",
        "\u{feff}Attacker;FIRE;Dry-Ice\r\nfire;1;2\r\ndry ice;0,5;\r\n",
        "Elements,,\n,,\n,Defender,\nAttacker,Fire,Dry Ice\nFire,1,2 (weak)\n\nDry Ice,0.5,",
        "Elements,v3,\n,Fire,Dry Ice\nFire,1,2\n,Fire,Dry Ice\nDry Ice,0.5,",
        ",,Fire,Dry Ice,\nAttacker,Fire,1,2,too strong?\n,Dry Ice,0.5,,",
    ] {
        assert_eq!(rows("t.csv", text), expected, "{text}");
    }
    let keyed = r#"{ "Fire": { "Fire": 1, "Dry Ice": 2 }, "Dry Ice": { "Fire": 0.5 } }"#;
    assert_eq!(rows("t.json", keyed), expected);
}

#[test]
fn headings_may_be_numbers_and_cells_may_be_dice() {
    let expected = json!([["", "hp", "hit"], [1, 850, "1d6+1"], [5, 1200, "25%"]]);
    assert_eq!(rows("t.csv", "Level,HP,Hit\n1,850,1D6+1\n5,\"1,200\",25%"), expected);
    let list =
        r#"[{ "level": 1, "hp": 850, "hit": "1d6+1" }, { "level": 5, "hp": 1200, "hit": "25%" }]"#;
    assert_eq!(rows("t.json", list), expected);
    assert_eq!(
        rows("t.txt", "Gap\t-1\t0\t50%\n2\t7\t8\t9"),
        json!([["", -1, 0, 0.5], [2, 7, 8, 9]])
    );
    for text in ["Growth,\nLevel,HP\n1,20", ",HP\n1,20"] {
        assert_eq!(rows("t.csv", text), json!([["", "hp"], [1, 20]]));
    }
}

#[test]
fn a_bad_cell_keeps_its_fault_and_harms_no_other() {
    let held = held("Level,A,B\n1,lots,2\n2,#REF!,5-10\n3,0,5,7\n4,1\n1-Mar,1,1\n6,1,2");
    assert_mentions(&held[1][1], &["`lots` is not a number or dice", "t.csv, row 2, column B"]);
    assert_mentions(&held[2][1], &["#REF!"]);
    assert_mentions(&held[2][2], &["is a range"]);
    assert_mentions(&held[3][1], &["4 cells, but the header has 3"]);
    assert_mentions(&held[4][1], &["only 2 cells"]);
    assert_eq!([&held[1][2], &held[6][1], &held[6][2]], [""; 3]);
}

#[test]
fn a_workbook_with_several_sheets_must_name_the_table() {
    let mut book = Workbook::new();
    book.add_worksheet().write_row(0, 0, ["Unit", "HP"]).unwrap();
    let sheet = book.add_worksheet().set_name("Chart").unwrap();
    sheet.merge_range(0, 2, 0, 3, "Defender", &Format::new()).unwrap();
    sheet.merge_range(2, 0, 3, 0, "Attacker", &Format::new()).unwrap();
    sheet.write_row(1, 2, ["Fire", "Ice"]).unwrap().write_column(2, 1, ["Fire", "Ice"]).unwrap();
    sheet.write_row_matrix(2, 2, [[1.0, 2.0], [0.5, 1.0]]).unwrap();
    let bytes = book.save_to_buffer().unwrap();
    let expected = json!([["", "fire", "ice"], ["fire", 1, 2], ["ice", 0.5, 1]]);
    assert_eq!(rows("b.xlsx#Chart", &bytes), expected);
    assert_mentions(&errors(with_table("b.xlsx", &bytes)), &["several sheets"]);
}

#[test]
fn a_path_counts_from_the_file_that_names_it() {
    let loaded = load_files(&[
        ("main.toml", &b"include = 'rules/all.toml'\ntables.b = [['', 1], [2, 3]]"[..]),
        (
            "rules/all.toml",
            b"tables.a = { file = 'data\\t.csv', encoding = 'cp1251' }\ntables.b = 'data/t.csv'",
        ),
        ("rules/data/t.csv", b",\xdf\xe4\n1,2"),
    ]);
    assert!(loaded.as_ref().unwrap().files[2].ends_with("rules/data/t.csv"));
    assert_eq!(
        tree(loaded)["tables"],
        json!({ "a": [["", "яд"], [1, 2]], "b": [["", 1], [2, 3]] })
    );
}

#[test]
fn what_is_no_table_is_refused() {
    for text in ["", "Level,HP", "1\n2\n3"] {
        assert_mentions(&errors(with_table("t.csv", text)), &["holds no table", "main.toml"]);
    }
    assert_mentions(&errors(with_table("t.toml", "")), &["not the path of a sheet"]);
    assert_mentions(&errors(load_files(&[("m.toml", "tables.t = 't.csv'")])), &["no file"]);
}

#[test]
fn the_limit_counts_empty_cells_too() {
    let sheet = |rows: usize, cells: &str| {
        let rows = (1..rows).map(|row| format!("{row}{cells}\n"));
        format!("x,a,b,c,d,e,f,g,h,i\n{}", rows.collect::<String>())
    };
    assert_eq!(rows("t.csv", sheet(10_000, ",1,,,,,,,,"))[9_999][0], 9_999);
    for cells in [",1,,,,,,,,", ",1,1,1,1,1,1,1,1,1"] {
        assert_mentions(&errors(with_table("t.csv", sheet(10_001, cells))), &["100000 cells"]);
    }
}
