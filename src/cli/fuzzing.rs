//! What the targets in `fuzz/` call. Each takes any bytes, and must neither panic nor hang.

use std::io::{Cursor, Write};

use zip::write::{SimpleFileOptions, ZipWriter};

use super::options::numbers;
use crate::analysis::questions::Survey;
use crate::analysis::{Case, Edit, Expect, Grid, Method, Study};
use crate::diagnostic::Error;
use crate::fight::Effort;
use crate::flag::Flag;
use crate::sample::Backend;
use crate::scenario::ScenarioDefinition;
use crate::{report, threads};

/// A game with a little of everything to refer to. `@` marks where a formula, a selector and a rule can go.
const GAME: &str = r#"
params = { level = 2, curve = [1, 2.5] }
formulas = { "half(x)" = "x / 2", crit = "chance(10%)" }
teams = { heroes = ["hero", "mage"], horde = [["orc * 2"], ["orc"]] }
defaults = { hp = 9, mana = 2, str = "once(d4)", armour = 1 }
units.hero = { actions = ["attack", "potion"], policy = "wary" }
units.mage = { extends = "hero", effects = "poisoned" }
units.orc = { actions = "attack" }
actions.attack = { target = @selector, damage = @formula, apply = "poisoned" }
actions.potion = { target = "ally", heal = 3, cost.mana = 1 }
effects.poisoned = { turns = 2, stacks = 3, on.turn_start.damage = 1 }
policies.wary = { params.threshold = 3, rules = [@rule, "attack"] }
"#;

/// [`GAME`] with the input at one of its marks.
fn game(mark: &str, input: &[u8]) -> String {
    let marks =
        [("@selector", "enemy"), ("@formula", "str"), ("@rule", "potion if hp < threshold")];
    let input = String::from_utf8_lossy(input);
    let (before, after) = GAME.split_once(mark).unwrap_or((GAME, ""));
    let fill = |part: &str| {
        marks.iter().fold(part.to_owned(), |text, (mark, usual)| text.replace(mark, &quoted(usual)))
    };
    let input = if after.is_empty() { String::new() } else { quoted(&input) };
    fill(before) + &input + &fill(after)
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

/// Does the work on the program's own stack, and words any error. True if there was none.
fn attempt(work: impl FnOnce() -> Result<(), Error> + Send) -> bool {
    threads::install(Some(1), work).map_err(|error| error.render(true)).is_ok()
}

/// Plays a few short battles and reports on them. The slow ways to do so get a few inputs each.
fn play(case: &Case, input: &[u8]) -> Result<(), Error> {
    let case = case.edited(&[Edit::set("rules.max_rounds=4")?])?;
    let way = input.len() % 64;
    let study = Study {
        method: if way == 1 { Method::Exact } else { Method::Sample { battles: 2 } },
        effort: Effort { max_memory: 1 << 18, plain_only: way != 2, ..Effort::default() },
        tells_story: way % 8 == 3,
        ..Study::default()
    };
    let report = Survey::run(vec![case], &study).answer(&study)?;
    report::text(&report, false);
    Error::from(report.warnings).render(false);
    Ok(())
}

fn play_text(text: &str, input: &[u8]) -> bool {
    attempt(|| play(&Case::base("game.toml", ScenarioDefinition::parse("game.toml", text)?), input))
}

/// The input is an action's damage.
pub fn formula(input: &[u8]) -> bool {
    play_text(&game("@formula", input), input)
}

/// The input is an action's target.
pub fn selector(input: &[u8]) -> bool {
    play_text(&game("@selector", input), input)
}

/// The input is a policy's first rule.
pub fn rule(input: &[u8]) -> bool {
    play_text(&game("@rule", input), input)
}

/// The input is a scenario file. One with `include` could name any file at all, and is left out.
pub fn loader(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    !text.contains("include") && play_text(&text, input)
}

/// The input is a scenario file, as for [`loader`]. Its battles must be the same on the interpreter and in native
/// code, where every index is checked.
pub fn native(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let play = |backend: Backend| -> Result<String, Error> {
        let case = Case::base("game.toml", ScenarioDefinition::parse("game.toml", &text)?);
        let study = Study {
            method: Method::Sample { battles: 12 },
            effort: Effort { max_memory: 1 << 18, backend: Some(backend), ..Effort::default() },
            ..Study::default()
        };
        let cases = vec![case.edited(&[Edit::set("rules.max_rounds=6")?])?];
        Ok(format!("{:?}", Survey::run(cases, &study).answer(&study)?.tables))
    };
    let outcome = |backend: Backend| {
        threads::install(Some(1), || play(backend)).map_err(|error| error.render(false))
    };
    !text.contains("include") && {
        let interpreted = outcome(Backend::Interpreter);
        assert_eq!(interpreted, outcome(Backend::Checked));
        interpreted.is_ok()
    }
}

/// The input is a value for each option that has a syntax of its own.
pub fn option(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input).into_owned();
    let _ = (numbers::battles(&text), numbers::bytes(&text), numbers::precision(&text));
    let _ = numbers::seed(&text);
    let base =
        ScenarioDefinition::parse("game.toml", &game("no mark", b"")).expect("the game is sound");
    let (base, texts) = ([Case::base("game.toml", base)], [text]);
    let edits = [Edit::set, Edit::policy, Edit::team]
        .map(|read| attempt(|| play(&base[0].edited(&[read(&texts[0])?])?, input)));
    let vary = attempt(|| play(&Grid::read(&texts, &base)?.case(&base[0], 0)?, input));
    edits.contains(&true) | vary | attempt(|| Expect::typed(Flag::Target, &texts).map(drop))
}

const EXCEL_BOOK: &str = "<workbook><sheets><sheet name='A' r:id='a'/></sheets></workbook>";
const EXCEL_LINKS: &str = "<Relationships><Relationship Id='a' Target='worksheets/a.xml' \
    Type='http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet'/></Relationships>";
const EXCEL_START: &str = "<Relationships><Relationship Id='a' Target='xl/workbook.xml' \
    Type='http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument'/></Relationships>";

/// The input is a CSV or JSON file or, since an archive's checksums would stop every change, a workbook's sheet in XML.
pub fn roster(input: &[u8]) -> bool {
    let (name, bytes) = if input.starts_with(b"<worksheet") {
        let parts = [
            ("_rels/.rels", EXCEL_START),
            ("xl/workbook.xml", EXCEL_BOOK),
            ("xl/_rels/workbook.xml.rels", EXCEL_LINKS),
        ];
        ("roster.xlsx", archive(&parts, "xl/worksheets/a.xml", input))
    } else if input.starts_with(b"<office") {
        let parts = [
            ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
            ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ];
        ("roster.ods", archive(&parts, "content.xml", input))
    } else if input.starts_with(b"[") || input.starts_with(b"{") {
        ("roster.json", input.to_vec())
    } else {
        ("roster.csv", input.to_vec())
    };
    let folder = tempfile::tempdir().expect("there is room for a folder");
    let scenario = format!("include = '{name}'\n{}", game("no mark", b""));
    for (name, bytes) in [(name, &*bytes), ("game.toml", scenario.as_bytes())] {
        std::fs::write(folder.path().join(name), bytes).expect("there is room for a file");
    }
    let path = folder.path().join("game.toml");
    attempt(|| play(&Case::base("game.toml", ScenarioDefinition::load(&path)?), input))
}

fn archive(parts: &[(&str, &str)], sheet: &str, input: &[u8]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in
        parts.iter().map(|(name, text)| (*name, text.as_bytes())).chain([(sheet, input)])
    {
        zip.start_file(name, stored).expect("memory takes any part");
        zip.write_all(bytes).expect("memory takes any bytes");
    }
    zip.finish().expect("memory takes any archive").into_inner()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    /// A seed that is refused would leave the fuzzer with error paths alone.
    #[test]
    fn sound_input_is_played_and_what_fuzzing_found_is_survived() {
        type Target = fn(&[u8]) -> bool;
        let targets: [(&str, Target); 7] = [
            ("formula", super::formula),
            ("selector", super::selector),
            ("rule", super::rule),
            ("option", super::option),
            ("roster", super::roster),
            ("loader", super::loader),
            ("native", super::native),
        ];
        for (name, target) in targets {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fuzzed").join(name);
            for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
                let is_sound = path.file_name().unwrap().to_str().unwrap().starts_with("sound");
                assert_eq!(target(&std::fs::read(&path).unwrap()), is_sound, "{path:?}");
            }
        }
    }
}
