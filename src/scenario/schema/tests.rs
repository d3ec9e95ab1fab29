use std::fs;
use std::path::Path;

use super::{json_schema, keys};
use crate::model::Event;

/// Compiling also checks the schema itself against its draft.
fn validator() -> impl Fn(&str) -> Result<(), String> {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("urn:scenario", json_schema()).unwrap();
    let schema = compiler.compile("urn:scenario", &mut schemas).unwrap();
    move |text| {
        let scenario: serde_json::Value = toml::from_str(text).unwrap();
        schemas.validate(&scenario, schema).map_err(|error| format!("{error:#}"))
    }
}

#[test]
fn accepts_every_good_scenario() {
    let validate = validator();
    for folder in [
        "scenarios",
        "tests/cases/games",
        "tests/cases/rules",
        "tests/cases/published",
        "tests/cases/sheets",
        "tests/cases/turns",
        "tests/cases/field",
    ] {
        let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
        let paths = entries.map(|entry| entry.unwrap().path());
        let paths: Vec<_> =
            paths.filter(|path| path.extension() == Some("toml".as_ref())).collect();
        assert!(!paths.is_empty(), "{folder}");
        for path in paths {
            assert_eq!(validate(&fs::read_to_string(&path).unwrap()), Ok(()), "{path:?}");
        }
    }
}

#[test]
fn rejects_mistakes_at_every_level() {
    let validate = validator();
    for (template, right, wrong) in [
        ("@ = 'x'", "title", "titel"),
        ("include = ['a.toml', { file = 'b.csv', @ = ['Name'] }]", "unit", "units"),
        ("include = { @ = 'b.csv', columns = { Life = 'hp' } }", "file", "extends"),
        ("format = @", "1", "2"),
        ("rules.@ = 5", "max_rounds", "max_round"),
        ("rules.rounding = '@'", "up", "upward"),
        ("rules.initiative.@ = 'round'", "every", "each"),
        ("units.a.@ = { hp = 1 }", "stats", "stat"),
        ("units.a.stats.hp = @", "1", "[1]"),
        ("teams.a = @", "[['a'], ['b']]", "[[['a']]]"),
        ("actions.a.@ = 1", "damage", "damgae"),
        ("actions.a.steps = [{ miss = { @ = 1 } }]", "heal", "cooldown"),
        ("effects.a.@ = 1", "turns", "turn"),
        ("effects.a.on.@.damage = 1", "turn_start", "turn_begin"),
        ("policies.a.@ = 'attack'", "rules", "rule"),
        ("metrics.a = { value = 1, @ = 'won' }", "when", "if"),
        ("cases.a.@ = ['win_rate > 0']", "expect", "expects"),
    ] {
        assert_eq!(validate(&template.replace('@', right)), Ok(()));
        assert!(validate(&template.replace('@', wrong)).is_err(), "{wrong}");
    }
}

#[test]
fn knows_the_same_events_as_the_engine() {
    assert!(keys::names(keys::EVENTS).eq(Event::NAMES.map(|(name, _)| name)));
}
