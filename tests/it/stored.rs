//! Files that users stored with earlier releases still open.

use encoding_rs::{WINDOWS_1251, WINDOWS_1252};
use serde_json::Value;

use crate::support::{Folder, Outcome, assert_near, number, root, run_in};

fn in_format_1(line: &str) -> Outcome {
    run_in(&root().join("tests/fixtures/format-1"), line, "").succeeds()
}

/// Later releases may add keys, but not drop or change one.
fn assert_holds(now: &Value, then: &Value, at: &str) {
    match then {
        Value::Object(map) => {
            map.iter().for_each(|(key, then)| assert_holds(&now[key], then, &format!("{at}.{key}")))
        }
        Value::Array(items) => {
            assert_eq!(now.as_array().map(Vec::len), Some(items.len()), "{at}");
            items.iter().enumerate().for_each(|(index, then)| assert_holds(&now[index], then, at));
        }
        _ => match (now.as_f64(), then.as_f64()) {
            (Some(now), Some(then)) => {
                assert!((now - then).abs() < 1e-9, "{at}: {now}, not {then}")
            }
            _ => assert_eq!(now, then, "{at}"),
        },
    }
}

#[test]
fn a_scenario_and_its_roster_mean_what_they_did() {
    let result = in_format_1("run duel.toml --case base --case sharp --exact --format json");
    assert_near(number(&result.rows("summary")[0], "win_rate"), 2.0 / 3.0, 1e-9);
    assert_near(number(&result.rows("summary")[1], "win_rate"), 6.0 / 7.0, 1e-9);
    assert_eq!(result.rows("units")[0]["name"], "Рыцарь");
}

/// Short files are the hard ones, since they give a detector little to go by.
#[test]
fn rosters_in_older_encodings_open_without_naming_them() {
    let utf16 = |text: &str, to_bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(to_bytes).collect::<Vec<u8>>()
    };
    let russian = ["Орк", "Маг", "Ёж", "Вор", "Эльф", "Тролль", "Рыцарь", "ОГР", "Змей"];
    let western = ["Géant", "Bär", "Araña", "Dragão", "Kæmpe", "Île", "Fée", "Bjørn", "Sorcière"];
    for (code_page, names) in [(WINDOWS_1251, russian), (WINDOWS_1252, western)] {
        for name in names {
            let sheet = format!("Unit;HP;Actions\r\n{name};7;attack\r\nfoe;3;attack\r\n");
            let marked = format!("\u{feff}{sheet}");
            let folder = Folder::new();
            let teams = format!("teams = {{ left = '{}', right = 'foe' }}", name.to_lowercase());
            folder.write(
                "game.toml",
                &format!("include = 'r.csv'\n{teams}\nactions.attack.damage = 1"),
            );
            for bytes in [
                code_page.encode(&sheet).0.into_owned(),
                utf16(&marked, u16::to_le_bytes),
                utf16(&marked, u16::to_be_bytes),
                utf16(&sheet, u16::to_le_bytes),
                utf16(&sheet, u16::to_be_bytes),
            ] {
                std::fs::write(folder.path().join("r.csv"), bytes).unwrap();
                let result = folder.oddsmith("run game.toml --exact --format json").succeeds();
                assert_eq!(result.rows("units")[0]["name"], name);
                assert_eq!(number(&result.rows("summary")[0], "mean_rounds"), 3.0);
            }
        }
    }
}

#[test]
fn a_short_scenario_in_a_code_page_finds_the_units_of_its_roster() {
    let sheet = "unit,hp,actions\nОрк,7,attack\nЭльф,3,attack\nТролль,9,attack";
    let game = "include = 'r.csv'\nteams = { a = 'орк', b = 'орк' }\nactions.attack.damage = 1";
    for encoding in [WINDOWS_1251, encoding_rs::UTF_8] {
        let folder = Folder::new();
        std::fs::write(folder.path().join("r.csv"), encoding.encode(sheet).0).unwrap();
        std::fs::write(folder.path().join("game.toml"), WINDOWS_1251.encode(game).0).unwrap();
        let result = folder.oddsmith("run game.toml --exact --format json").succeeds();
        assert_eq!(number(&result.rows("summary")[0], "mean_rounds"), 7.0);
        result.warns("`game.toml` is not UTF-8, so it was read as windows-1251");
    }
}

fn assert_merge_as_stored(fixtures: &str, names: &[&str]) {
    let folder = root().join("tests/fixtures").join(fixtures);
    for name in names {
        let line = format!("merge {name}-1.json {name}-2.json --format json");
        let stored = std::fs::read(folder.join(format!("{name}.json"))).unwrap();
        let merged = run_in(&folder, &line, "").succeeds().json();
        assert_holds(&merged, &serde_json::from_slice(&stored).unwrap(), name);
    }
}

#[test]
fn shards_of_parties_merge_to_the_result_that_was_stored_with_them() {
    assert_merge_as_stored("format-1-parties", &["run", "sweep", "draft"]);
}

#[test]
fn shards_merge_to_the_result_that_was_stored_with_them() {
    assert_merge_as_stored("format-1", &["run", "compare", "sweep", "matrix"]);
    let merged = in_format_1("merge run-1.json run-2.json --format json");
    assert!(
        merged.rows("units")[0]["mean_overheal"].is_null() && merged.rows("progress").is_empty()
    );
    in_format_1("merge run-1.json run-2.json").warns("duel.toml:14").warns("pass if hp > 5");
}

#[test]
fn old_shards_do_not_merge_with_new_ones() {
    let (fixtures, folder) = (root().join("tests/fixtures/format-1"), Folder::new());
    let old: Value =
        serde_json::from_slice(&std::fs::read(fixtures.join("run.json")).unwrap()).unwrap();
    let words = old["run"]["arguments"].as_array().unwrap().iter();
    let line: String = words.map(|word| format!("'{}' ", word.as_str().unwrap())).collect();
    let new = folder.path().join("2.json");
    in_format_1(&format!("{line} --shard 2/2 -o '{}'", new.display()));
    run_in(&fixtures, &format!("merge run-1.json '{}'", new.display()), "")
        .is_refused("whose seeds give other battles");
}
