use serde_json::json;

use super::{assert_mentions, errors, lines, load_files, tree, utf16};
use crate::scenario::source::{load, parse};

#[test]
fn values_keep_their_order_and_places() {
    let text = "format = 1\nz = 0x10\n[a]\nb = { c = [1_000, 2.5e0, true],\n d = 'x', }";
    let loaded = parse("s.toml", text).unwrap();
    assert!(loaded.tree.table().unwrap().keys().eq(["z", "a"]));
    let d = loaded.tree.get("a").unwrap().get("b").unwrap().get("d").unwrap();
    assert_eq!((d.key_place.text(), d.place.text()), ("d", "'x'"));
    assert_eq!(d.place.to_string(), "s.toml:5");
    assert_eq!(tree(Ok(loaded)), json!({"z": 16, "a": {"b": {"c": [1000, 2.5, true], "d": "x"}}}));
}

#[test]
fn mistakes_are_shown_their_fix() {
    for (text, fix) in [
        ("hit = 75%", "write: hit = \"75%\""),
        ("damage = 2d6 # a sword", "write: damage = \"2d6\""),
        ("damage = max(1, str - 2)", "write: damage = \"max(1, str - 2)\""),
        ("hit = d20 + aim == 3", "write: hit = \"d20 + aim == 3\""),
        ("a = { hit = 75%, damage = 2 }", "write: a = { hit = \"75%\", damage = 2 }"),
        ("a = { hp = 3 str = 4 }", "write: a = { hp = 3, str = 4 }"),
        ("name = “Kay”", "write: name = \"Kay\""),
        ("name = «Kay»", "write: name = \"Kay\""),
        ("name = \"Kay”", "write: name = \"Kay\""),
        ("a = { сила = 3, ум = 2 }", "write: a = { \"сила\" = 3, \"ум\" = 2 }"),
        ("[units.герой]", "write: [units.\"герой\"]"),
        ("défense = 3", "write: \"défense\" = 3"),
        ("speed = 1,5", "write: speed = 1.5"),
        ("hp = 1,500", "write: hp = 1500"),
        ("crit = .5", "write: crit = 0.5"),
        ("again = True", "write: again = true"),
        ("dex = −1", "write: dex = -1"),
        ("dex\u{a0}= 1", "write: dex = 1"),
        ("dex =", "value is missing"),
        ("fire resist = 1", "`_` in place of spaces"),
        ("actions = [attack]", "in quotes"),
        ("include = \"data\\monsters.csv\"", "write a path with `/`"),
        ("```toml", "delete the line"),
        ("title = 2024-03-01", "\"2024-03-01\""),
        ("hp = 9007199254740993", "too large"),
        ("hp = 99999999999999999999", "too large"),
        ("format = 2", "upgrade"),
        ("format = '1'", "format = 1"),
        ("include = 3", "paths in quotes"),
    ] {
        assert_mentions(&errors(parse("s.toml", text)), &[fix, "s.toml:1"]);
    }
}

#[test]
fn a_large_file_is_read_only_to_its_first_syntax_error() {
    let found = errors(parse("s.toml", &"a = 75%\n".repeat(40_000)));
    assert_eq!(found.lines().count(), 1, "{found}");
    assert_mentions(&found, &["s.toml:1", "write: a = \"75%\""]);
}

#[test]
fn each_faulty_line_is_reported_once() {
    let found = errors(parse("s.toml", "a = 75%\nb = 1\nc = 2d6 + 1\nb = 2\n"));
    assert_eq!(found.lines().count(), 3, "{found}");
    assert_mentions(&found, &["s.toml:1", "s.toml:3", "s.toml:4"]);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = "title = '''Герой и\nдракон'''\n";
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for bytes in [
        marked.clone().into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        format!("{text}\u{1a}").into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(text, u16::to_le_bytes),
    ] {
        assert_eq!(tree(load_files(&[("s.toml", bytes)])), json!({"title": "Герой и\nдракон"}));
    }
}

#[test]
fn a_code_page_is_detected_and_announced() {
    use encoding_rs::{WINDOWS_1251, WINDOWS_1252, WINDOWS_1253, WINDOWS_1254};
    let titles = [
        ("Рыцарь против дракона", WINDOWS_1251),
        ("Größe", WINDOWS_1252),
        ("Ήρωας και δράκος", WINDOWS_1253),
        ("Savaşçı", WINDOWS_1254),
    ];
    for (word, encoding) in titles {
        let loaded = load_files(&[("s.toml", encoding.encode(&format!("title = '{word}'")).0)]);
        assert_mentions(&lines(&loaded.as_ref().unwrap().notices), &[encoding.name()]);
        assert_eq!(tree(loaded)["title"], word);
    }
}

#[test]
fn what_is_not_a_scenario_is_named_for_what_it_is() {
    let mixed = ["title = 'Дракон'\n# caf".as_bytes(), b"\xe9\n"].concat();
    assert_mentions(&lines(&load_files(&[("s.toml", &mixed)]).unwrap().notices), &["not UTF-8"]);
    let marked = ["\u{feff}".as_bytes(), &mixed].concat();
    assert_mentions(&errors(load_files(&[("s.toml", marked)])), &["line 2", "UTF-8"]);
    assert_mentions(&errors(load_files(&[("s.toml", [0; 9])])), &["not a text file"]);
    assert_mentions(&errors(load_files(&[("s.csv", "unit,hp")])), &["`include`"]);
    let folder = tempfile::tempdir().unwrap();
    assert_mentions(&errors(load(folder.path())), &["a folder"]);
    let huge = folder.path().join("huge.toml");
    std::fs::File::create(&huge).unwrap().set_len((64 << 20) + 1).unwrap();
    assert_mentions(&errors(load(&huge)), &["64 MB"]);
    #[cfg(unix)]
    assert_mentions(&errors(load("/dev/null".as_ref())), &["a device"]);
}

#[test]
fn deep_nesting_is_refused_without_overflowing_the_stack() {
    let key = ["k"; 79].join(".");
    for text in [
        format!("a = {}", "[".repeat(100_000)),
        format!("a = {}", "{ a = ".repeat(100_000)),
        format!("{} = 1", ["k"; 10_000].join(".")),
        format!("a = {}1{}", format!("{{ {key} = ").repeat(79), " }".repeat(79)),
    ] {
        assert!(parse("s.toml", &text).is_err());
    }
}
