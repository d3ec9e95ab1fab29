//! Slips that need a command line to show. The others are in `tests/fine-print/warnings.txt`.

use crate::support::{COIN_DUEL, Folder};

fn with_reserves() -> Folder {
    let reserves = r#"
units.wall = { name = "Kay", stats = { hp = 3, aim = 0.5 }, actions = "attack" }
units.gate = { extends = "wall", stats.aim = 0.25 }
"#;
    let folder = Folder::new();
    folder.write("s.toml", &format!("{COIN_DUEL}{reserves}"));
    folder
}

#[test]
fn an_override_that_reaches_nobody_gets_a_warning() {
    let folder = with_reserves();
    let exactly = |line: &str| folder.oddsmith(&format!("{line} --exact")).succeeds();
    exactly("run s.toml --set wall.hp=1").warns("nobody of `wall` is on the field");
    exactly("sweep s.toml --vary wall.hp=1..3").warns("so this changes nothing | = in");
    exactly("run s.toml --team right=gate --set wall.aim=1").warns("takes its `aim` from `wall`");
    for line in ["run s.toml --team right=gate --set wall.hp=1", "matrix s.toml --set wall.hp=1"] {
        assert_eq!(exactly(line).stderr, "", "{line}");
    }
}

#[test]
fn a_range_with_a_dash_is_not_taken_in_silence() {
    let folder = with_reserves();
    folder.oddsmith("sweep s.toml --vary a.hp=1-4").is_refused("write 1..4");
    let line = "run s.toml --set actions.attack.damage=0.5-2 --exact";
    folder.oddsmith(line).succeeds().warns("between(5, 20) / 10");
}

#[test]
fn different_units_with_one_name_are_told_apart() {
    let folder = with_reserves();
    let story = |teams: &str| folder.oddsmith(&format!("replay s.toml --battle 1 {teams}"));
    story("--team left=wall --team right=gate").says("Kay (wall) uses attack on Kay (gate)");
    story("--team left=wall --team right=gate:2").says("Kay (gate#2) uses attack on Kay (wall)");
    story("--team left=gate --team right=gate").says("Kay#1 uses attack on Kay#2");
}

#[test]
fn a_team_written_as_a_table_is_shown_the_list() {
    let line = "run s.toml --set 'teams.right={ waves = [[\"wall\"], [\"gate\"]] }'";
    with_reserves().oddsmith(line).is_refused("a list of lists for waves");
}
