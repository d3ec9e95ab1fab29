//! Tags and words in rosters, and the units that a scenario names.

use serde_json::{Value as Json, json};

use super::{assert_mentions, held, load_files, tree, with_roster};

/// One value of each unit, which is null if the unit lacks it.
#[track_caller]
fn column(sheet: &str, rules: &str, pointer: &str) -> Json {
    let tree = tree(with_roster("m.csv", sheet, rules));
    let units = tree["units"].as_object().unwrap();
    ["a", "b", "c"].map(|it| units[it].pointer(pointer).cloned().unwrap_or_default()).into()
}

fn sheet(header: &str, [a, b, c]: [&str; 3]) -> String {
    format!("Unit;HP;{header}\nA;1;{a}\nB;1;{b}\nC;1;{c}")
}

fn elements(cells: [&str; 3], rules: &str) -> Json {
    column(&sheet("Element", cells), rules, "/stats/element")
}

#[test]
fn a_column_of_tags_is_a_list_of_words() {
    let tags = |cells, rules| column(&sheet("Tags", cells), rules, "/tags");
    let listed = ["Undead, Giant Spider", "boss/undead", ""];
    assert_eq!(tags(listed, ""), json!([["undead", "giant_spider"], ["boss", "undead"], null]));
    assert_eq!(tags(["#undead #boss", "N/A", "-"], ""), json!([["undead", "boss"], [], []]));
    let rules = "actions.x = { damage = 'target.giant_spider', tags = 'Boss' }";
    assert_eq!(
        tags(["Giant Spider", "boss", "#REF!"], rules),
        json!([["giant_spider"], ["Boss"], []])
    );
    let loaded = with_roster("m.csv", sheet("Tags", listed), "").unwrap();
    assert!(loaded.notices.is_empty());
    let rows = loaded.tree.get("units").unwrap().rows().unwrap();
    assert_eq!(rows.tags(), ["undead", "giant_spider", "boss"]);
    let json = r#"[{ "id": "a", "hp": 1, "tags": ["Giant Spider"] }]"#;
    assert_eq!(
        tree(with_roster("m.json", json, ""))["units"]["a"]["tags"],
        json!(["giant_spider"])
    );
}

#[test]
fn a_stat_called_tags_stays_one() {
    let stats = |cells, rules| column(&sheet("Tags", cells), rules, "/stats/tags");
    assert_eq!(stats(["3", "", "1"], ""), json!([3, null, 1]));
    for rules in ["defaults.tags = 0", "actions.x.damage = 'tags'"] {
        assert_eq!(stats(["yes", "no", ""], rules), json!([1, 0, null]));
    }
}

#[test]
fn text_that_is_compared_or_looked_up_is_a_word() {
    let cells = ["Fire", "Dry Ice (rare)", "fire"];
    for rules in [
        "actions.x.damage = '1 + (element == target.element)'",
        "actions.x.requires = 'fire != (target.element)'",
        "actions.x.damage = 'chart[1, target.element]'",
        "actions.x = { let.seen = 'target.element', when = 'seen == fire' }",
        "words = ['fire', 'dry_ice']\nactions.x.damage = 'bonus(element)'",
    ] {
        assert_eq!(elements(cells, rules), json!(["'fire'", "'dry_ice'", "'fire'"]), "{rules}");
        let loaded = with_roster("m.csv", sheet("Element", cells), rules).unwrap();
        assert_eq!(loaded.tree.get("units").unwrap().rows().unwrap().words(), ["fire", "dry_ice"]);
    }
    assert_eq!(elements(cells, ""), json!([null, null, null]));
    let summed =
        with_roster("m.csv", sheet("Element", cells), "actions.x.damage = 'element + t[1]'");
    assert_mentions(&held(summed), &["`Fire` in the column `element` is not a number"]);
}

#[test]
fn what_is_no_word_keeps_its_value_or_its_fault() {
    let compared = "actions.x.requires = 'element == target.element'";
    let faults = |cells| held(with_roster("m.csv", sheet("Element", cells), compared));
    assert_mentions(&faults(["Fire", "Fire/Ice", "N/A"]), &["`Fire/Ice`", "`N/A`", "not one word"]);
    assert_mentions(&faults(["1", "2", "varies"]), &["`varies`", "not a number"]);
    assert_eq!(elements(["yes", "no", "maybe"], compared), json!([1, 0, "maybe"]));
    let params = format!("{compared}\nparams = {{ fire = 1, ice = 2 }}");
    assert_eq!(elements(["Fire", "Ice", "Ice"], &params), json!(["fire", "ice", "ice"]));
}

#[test]
fn a_word_that_is_also_a_header_must_be_declared() {
    let sheet = sheet("Fire;Element", ["1;Fire"; 3]);
    let first = |rules: &str| {
        let rules = format!("{rules}\nactions.x.requires = 'element == target.element'");
        column(&sheet, &rules, "/stats/element")[0].take()
    };
    assert_eq!(first(""), "fire");
    assert_eq!(first("words = ['fire']"), "'fire'");
    assert_eq!(first("tables.t = [['', 'Fire'], [1, 2]]"), "'fire'");
}

#[test]
fn a_cell_may_look_up_a_table() {
    let loaded = load_files(&[
        ("main.toml", "include = 'm.csv'\ntables.growth = 'g.csv'\nwords = ['fire']"),
        ("m.csv", "Unit;Level;HP;Power;Kind\nA;5;Growth[Level].HP;1 + (Kind == Fire);Fire"),
        ("g.csv", "Level,HP\n5,50"),
    ]);
    let expected = json!({ "level": 5, "hp": "growth[level].hp", "power": "1 + (kind == fire)", "kind": "'fire'" });
    assert_eq!(tree(loaded)["units"]["a"]["stats"], expected);
}

#[test]
fn the_words_of_all_files_count() {
    let files = [
        ("a.toml", "include = 'b.toml'\nwords = ['ice', 'oil']"),
        ("b.toml", "words = ['fire', 'ice']"),
    ];
    assert_eq!(tree(load_files(&files))["words"], json!(["fire", "ice", "oil"]));
}

#[test]
fn benched_and_summoned_units_count_as_named() {
    let has_row = |rules: &str| {
        let tree = tree(with_roster("m.csv", "Unit,HP\nOrc,1\nAverage,2", rules));
        tree["units"].get("average").is_some()
    };
    for rules in [
        "teams.red = { units = ['orc', 'average * 2'], active = 1, stats.points = 3 }",
        "teams.red.units = [['orc'], ['average']]",
        "cases.x.team.red.units = 'average'",
        "actions.call.summon = 'average'",
        "actions.summon.steps = [{ miss = { summon = { average = 2 } } }]",
        "effects.brood.on.death.summon.average = 2",
    ] {
        assert!(has_row(rules), "{rules}");
    }
    assert!(!has_row("actions.x.let.summon = 'average'"));
}

#[test]
fn a_team_stat_does_not_make_a_stat_of_a_column_team() {
    let rules = "actions.x = { cost.team.points = 1, damage = 'team.points' }";
    assert_eq!(column(&sheet("Team", ["Red"; 3]), rules, "/stats/team"), json!([null, null, null]));
}
