use std::path::Path;

use serde_json::{Value as Json, json};

use super::{assert_mentions, errors, held, lines, load_files, tree, utf16, with_roster};
use crate::scenario::source::load;

const RULES: &str = "
    params = { level = 2 }
    actions = { attack = {}, heavy-blow = {} }
    policies = { Wary = {} }";

#[track_caller]
fn units(content: impl AsRef<[u8]>) -> Json {
    tree(with_roster("r.csv", content, RULES))["units"].take()
}

fn notices(content: &str, rest: &str) -> String {
    lines(&with_roster("r.csv", content, rest).unwrap().notices)
}

/// A roster whose column `stat` holds these cells.
fn column(delimiter: char, stat: &str, cells: &[&str]) -> String {
    let rows = cells.iter().enumerate().map(|(at, cell)| format!("u{at}{delimiter}\"{cell}\"\n"));
    format!("unit{delimiter}{stat}\n{}", rows.collect::<String>())
}

#[test]
fn a_sheet_as_people_save_it_reads_like_a_clean_one() {
    let clean = "unit,hp,crit\nОрк,1200,0.5\nДракон,7,25%\n";
    let european = "Unit;HP;Crit\r\nОрк;1\u{a0}200;0,5\r\nДракон;7;25 %\r\n";
    let expected = json!({
        "орк": {"name": "Орк", "stats": {"hp": 1200, "crit": 0.5}},
        "дракон": {"name": "Дракон", "stats": {"hp": 7, "crit": "25%"}},
    });
    for text in [
        clean,
        european,
        "\u{feff}sep=;\nunit;hp;crit\nОрк;1.200;0,5\nДракон;7;25%",
        "\"sep=|\"\nunit|hp|crit\nОрк|1'200|.5\nДракон|7,0|25%",
        "unit\thp\tcrit\rОрк\t1,200.00\t0.5\rДракон\t7\t25.00%",
        "unit,hp,crit\nОрк,\"1,200\",0.5\nДракон,7,25%",
        "unit,hp,crit\nОрк,1200,\"0,5\"\nДракон,7,25%",
        " Unit , HP , Crit \n Орк , \"1200\" , 5E-1\nДракон, +７, 25%",
        "Monsters, v2, by Kay\n\n;;;\n;Unit;;HP;Crit %\n\n;Орк;;1200;0,5\n;;;;\n;Дракон;;7;25%\n",
        "Version,3\nunit,hp,crit\nОрк,1200,0.5,\nunit,hp,crit\nДракон,7,25%,",
        ",Body,Luck\nКто,hp,crit\nОрк,1200,0.5\nДракон,7,25%",
        ",hp,crit\nОрк,1200,0.5\nДракон,7,25%",
        "#,name,hp,crit\n1,Орк,1200,0.5\n2,Дракон,7,25%",
        "unit,role,hp,crit\nОрк,level,1200,0.5\nДракон,\"a \"\"big\"\",\nold one\",7,25%",
        "unit,hp,crit,Notes\nОрк,1200,0.5,see page 3\nДракон,7,25%,12\n,,,and so on",
    ] {
        assert_eq!(units(text), expected, "{text}");
    }
    assert_eq!(units(utf16(&format!("\u{feff}{clean}"), u16::to_le_bytes)), expected);
    assert_eq!(units(encoding_rs::WINDOWS_1251.encode(european).0), expected);
}

#[test]
fn cells_are_respelt_in_the_formula_language() {
    for (cell, expected) in [
        ("1d8+3", json!("1d8+3")),
        ("2D6 − 1", json!("2d6 - 1")),
        ("2к6", json!("2d6")),
        ("4d6kh3", json!("4d6kh3")),
        ("1/4", json!("1/4")),
        ("12,5%", json!("12.5%")),
        ("1,5 × Level", json!("1.5 * level")),
        ("MAX(1, level - 2) + 10%", json!("max(1, level - 2) + 10%")),
        ("if(level >= 2 and not hp, 1, 0)", json!("if(level >= 2 and not hp, 1, 0)")),
        ("level", json!("level")),
        ("−3", json!(-3)),
        ("1.234.567,5", json!(1_234_567.5)),
        ("0,125", json!(0.125)),
        ("TRUE", json!(1)),
        ("нет", json!(0)),
    ] {
        assert_eq!(units(column(';', "x", &[cell]))["u0"]["stats"]["x"], expected, "{cell}");
    }
}

#[test]
fn a_mistake_in_a_numeric_column_is_an_error_at_its_cell() {
    for (cell, cause) in [
        ("1O", "not a number"),
        ("l2", "not a number"),
        ("12 kg", "not a number"),
        ("n/a", "not a number"),
        ("-", "leave the cell empty"),
        ("NaN", "not a number"),
        ("5-", "not a number"),
        ("1,2,3", "not a number"),
        ("2 * levle", "`levle`"),
        ("5-10", "between(5, 10)"),
        ("(5)", "without brackets"),
        ("1,500 * level", "thousands or decimals"),
        ("max(level*1,5, 2)", "decimal comma"),
        ("#DIV/0!", "shows the error"),
        ("#ЗНАЧ!", "shows the error"),
        ("01.май", "date"),
        ("2-Jan", "date"),
        ("01.05.2024", "date"),
        ("2024-01-02", "date"),
        ("1/2/2024", "date"),
        ("01/02", "date"),
    ] {
        let found = held(with_roster("r.csv", column(';', "x", &["0,5", cell]), RULES));
        assert_mentions(&found, &[cause, "r.csv, row 3, column B"]);
    }
}

#[test]
fn thousands_are_told_from_decimals_only_on_evidence() {
    let read = |delimiter, stat: &str, cells: &[&str]| {
        let load = || with_roster("r.csv", column(delimiter, stat, cells), "");
        let warnings = held(load()).lines().filter(|line| line.contains("row 2")).count();
        (tree(load())["units"]["u0"]["stats"][stat].take(), warnings)
    };
    assert_eq!(read(',', "x", &["1.125", "2"]), (json!(1.125), 0));
    assert_eq!(read(';', "x", &["1,125", "2"]), (json!(1.125), 0));
    assert_eq!(read(';', "x", &["1.125", "2,5"]), (json!(1125), 0));
    assert_eq!(read(',', "x", &["1,125", "1,000,000"]), (json!(1125), 0));
    assert_eq!(read(',', "hp", &["1,000", "2,000"]), (json!(1000), 0));
    assert_eq!(read(',', "hp", &["1.200", "7"]), (json!(1200), 0));
    assert_eq!(read(',', "hp", &["7.000", "9.000"]), (json!(7), 0));
    assert_eq!(read(',', "x", &["1,200", "7", "3,400"]), (json!(1200), 1));
    for (delimiter, stat, cells) in [
        (',', "x", ["1,125", "2"]),
        (';', "x", ["1.125", "2"]),
        (',', "x", ["1.125", "850"]),
        (',', "x", ["1.125", "1,125"]),
        (',', "hp", ["1.125", "0.5"]),
    ] {
        let found = held(with_roster("r.csv", column(delimiter, stat, &cells), ""));
        assert_mentions(&found, &["could be 1125 or 1.125", "row 2, column B"]);
    }
}

#[test]
fn no_row_is_skipped_or_shifted_in_silence() {
    for (text, cause, place) in [
        ("unit,hp\r\n\r\nOrc,1\r\n\r\norc,2", "repeated", "row 5, column A"),
        ("unit,hp\norc,1\n#elf,2", "taken for a comment", "row 3, column A"),
        ("id,hp\n1,1", "start it with a letter", "row 2, column A"),
        ("unit,hp\n#N/A,1", "shows the error", "row 2, column A"),
        ("unit,hp,note\norc,1,\"big\nelf,2,small", "not closed", "row 2, column C"),
        ("unit,hp,note\norc,1,\"big\nelf,2,\"small\"", "not closed", "row 2, column C"),
        ("unit,hp,note\norc,1,\"big\nelf,2,12\"", "not closed", "row 2, column C"),
        ("unit,hp,x\norc,1,0,5\nelf,2,1", "4 cells", "row 2, column D"),
        ("unit,x,hp\norc,0,5,\nelf,2,1", "4 cells", "row 2, column D"),
        ("unit,HP,hp \norc,1,2", "column C is also called `hp`", "row 1, column B"),
        ("elf,2\nunit,hp\norc,1", "above the headers", "row 1, column A"),
        ("unit,hp\norc,many", "not a number", "row 2, column B"),
        ("unit,speed\norc,01.май\nelf,02.май", "date", "row 3, column B"),
    ] {
        assert_mentions(&held(with_roster("r.csv", text, "")), &[cause, place]);
    }
}

#[test]
fn a_sheet_that_is_no_table_is_refused_at_once() {
    for (text, cause, place) in [
        ("unit,hp\n", "no units", "row 1"),
        ("orc,1\nelf,2", "no row of headers", "main.toml:1"),
        ("", "is empty", "main.toml:1"),
    ] {
        assert_mentions(&errors(with_roster("r.csv", text, "")), &[cause, place]);
    }
}

#[test]
fn names_take_the_scenarios_spelling() {
    let roster = "Name;Unit;Extends;Actions;Policy;str;Fire  Resist\n\
                  Old Grik;Goblin-Chief;;Attack, Heavy Blow;wary:3;4;\n\
                  ;boss;Goblin Chief;attack pass;Potion Threshold:25%;;1";
    let rest = format!("defaults.STR = 1\nunits.Boss.effects = []\n{RULES}");
    let expected = json!({
        "goblin_chief": {
            "name": "Old Grik", "actions": ["attack", "heavy-blow"], "policy": "Wary:3",
            "stats": {"STR": 4},
        },
        "Boss": {
            "name": "boss", "extends": "goblin_chief", "actions": ["attack", "pass"], "effects": [],
            "policy": "potion-threshold:25%", "stats": {"fire_resist": 1},
        },
    });
    assert_eq!(tree(with_roster("r.csv", roster, &rest))["units"], expected);
}

#[test]
fn an_accent_saved_apart_from_its_letter_still_matches() {
    let rules = "teams.a = 'géant'\nactions.attack.damage = 'épée'";
    let loaded = with_roster("r.csv", "unit,E\u{301}pe\u{301}e\nGe\u{301}ant,7", rules);
    assert_eq!(tree(loaded)["units"]["géant"]["stats"], json!({"épée": 7}));
}

#[test]
fn likely_mistakes_get_a_warning() {
    let found = notices("unit,hp\norc,1", "units.orc = { name = 'Grik', stats.hp = 2 }");
    assert_mentions(&found, &["`units.orc.stats.hp` overrides", "row 2, column B", "main.toml:2"]);
    assert_eq!(found.lines().count(), 1, "{found}");
    assert_mentions(&notices("unit,action\norc,bite", ""), &["skipped", "did you mean `actions`"]);
    assert_mentions(&notices("unit,armor\norc,1", "defaults.armour = 0"), &["mean `armour`"]);
    assert_mentions(
        &held(with_roster("r.csv", "unit,hp,x\norc,1", "")),
        &["only 2 cells", "row 2"],
    );
}

#[test]
fn a_row_of_totals_is_no_unit_unless_the_scenario_says_so() {
    let roster = "unit,hp,sword\norc,1,1d6\nTotal:,1,0\nAverage,1,#DIV/0!";
    assert_eq!(
        tree(with_roster("r.csv", roster, ""))["units"],
        json!({"orc": {"name": "orc", "stats": {"hp": 1, "sword": "1d6"}}})
    );
    assert_mentions(&notices(roster, ""), &["`Total:` seems to sum up", "row 3", "`Average`"]);
    let sized = tree(with_roster("r.csv", "size,unit,hp\nAverage,orc,1\nTotal,,1", ""));
    assert_eq!(sized["units"], json!({"orc": {"name": "orc", "stats": {"hp": 1}}}));
    for mention in ["[units.average]", "teams.a = [['orc'], ['average * 2']]"] {
        let loaded = with_roster("r.csv", "unit,hp\norc,1\nAverage,5", mention);
        assert_eq!(tree(loaded)["units"]["average"]["stats"]["hp"], 5);
    }
}

#[test]
fn a_roster_updates_an_earlier_file_without_renaming_its_units() {
    let loaded = load_files(&[
        ("main.toml", "include = ['base.toml', 'r.tsv']"),
        ("base.toml", "units.orc = { name = 'Grik', stats = { hp = 1, str = 1 } }"),
        ("r.tsv", "unit\thp\tstr\norc\t2\t"),
    ]);
    assert_eq!(lines(&loaded.as_ref().unwrap().notices), "");
    assert_eq!(tree(loaded)["units"]["orc"], json!({"name": "Grik", "stats": {"hp": 2, "str": 1}}));
}

#[test]
fn ten_thousand_rows_all_arrive() {
    let rows: String = (0..10_000).map(|at| format!("u{at},{at}\n")).collect();
    let units = units(format!("unit,hp\n{rows}"));
    assert_eq!(units.as_object().unwrap().len(), 10_000);
    assert_eq!(units["u9999"]["stats"]["hp"], 9999);
}

#[test]
fn the_shipped_bestiary_loads() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenarios/bestiary.toml");
    let expected = json!({"level": 4, "armour": 2, "aim": "75%", "weapon": "1d8+2"});
    assert_eq!(tree(load(&path))["units"]["goblin_chief"]["stats"], expected);
}

proptest::proptest! {
    #[test]
    fn no_text_makes_a_reader_panic(text in "(unit,hp\n|a = )?([-,;\"' \n#=.%(){}019de:ж“−]|\\[|\\]){0,30}") {
        for error in [with_roster("r.csv", &text, ""), load_files(&[("s.toml", &text)])] {
            proptest::prop_assert!(error.err().is_none_or(|error| error.to_string().starts_with("error")));
        }
    }
}
