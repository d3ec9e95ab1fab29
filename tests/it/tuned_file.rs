//! The scenario that `tune -o` writes.

use std::fs;

use serde_json::Value;

use crate::check::DUEL;
use crate::support::{Folder, assert_near, number, root};

const GAME: &str = r#"
[rules]
max_rounds = 30
initiative = { by = "speed", every = "battle" }
[teams]
left = ["knight"]
right = ["squire"]
[units.knight]
stats = { hp = 12, speed = 2, "сила" = 3, potions = 1 }
actions = ["attack", "potion"]
[units.squire]
extends = "knight"
stats = { speed = 1 }
[actions.attack]
steps = [{ hit = "60%", damage = "сила" }, { hit = "50%", damage = 1, say = "\"Again!\"" }]
[actions.potion]
target = "self"
cost = { potions = 1 }
steps = { heal = 6, overheal = true }
[cases.hard]
set = { "squire.hp" = 15, "knight.hp" = 11 }
policy = "potion-threshold:4"
[cases.dry]
set = { "units.knight.actions" = ["attack"] }
"#;

fn folder_with(text: &str) -> Folder {
    let folder = Folder::new();
    folder.write("game.toml", text);
    folder
}

/// The figures of each case, without its label or settings.
fn figures(folder: &Folder, line: &str) -> Vec<[Value; 2]> {
    let outcome = folder.oddsmith(&format!("{line} --exact --format json")).succeeds();
    let rows = outcome.rows("summary").into_iter();
    rows.map(|row| ["win_rate", "mean_rounds"].map(|column| row[column].clone())).collect()
}

#[test]
fn it_plays_as_the_setting_did() {
    for (options, ways_to_run) in [
        ("--vary knight.сила=4", &[""][..]),
        ("--vary actions.attack.steps.2.damage=2", &[""]),
        ("--vary actions.potion.steps.heal=3 --policy potion-threshold:5", &[""]),
        ("--vary potion-threshold.threshold=50% --policy squire=potion-threshold", &[""]),
        ("--vary knight.policy=random --team right=squire:2 --set squire.hp=4", &[""]),
        ("--vary squire.hp=9 --case hard", &["", "--case hard"]),
        ("--vary potion-threshold.threshold=7 --case hard", &["", "--case hard"]),
        ("--vary squire.hp=9 --case hard --policy random", &["", "--case hard"]),
        // No file can take a key away, or give one unit two policies.
        ("--vary squire.hp=9 --set 'rules.initiative={every=\"round\"}'", &["--case tuned"]),
        ("--vary knight.hp=9 --team right=knight --policy random", &["--case tuned"]),
        ("--vary knight.hp=14 --case hard --case dry", &["--case hard --case dry"]),
    ] {
        let folder = folder_with(GAME);
        let line = format!("tune game.toml {options} --target 'win_rate > 0' -o tuned.toml");
        let tuned = figures(&folder, &line);
        for way in ways_to_run {
            let run = figures(&folder, &format!("run tuned.toml {way}"));
            assert_eq!(run, tuned, "{options}\n{}", folder.read("tuned.toml"));
        }
        folder.oddsmith("check tuned.toml").succeeds();
    }
}

#[test]
fn other_cases_get_the_setting_and_nothing_of_the_tuned_case() {
    let folder = folder_with(GAME);
    let options = "--case hard --vary knight.сила=4 --set squire.speed=3 --target 'win_rate>0'";
    figures(&folder, &format!("tune game.toml {options} -o tuned.toml"));
    let original = "run game.toml --case dry --set knight.сила=4 --set squire.speed=3";
    assert_eq!(figures(&folder, "run tuned.toml --case dry"), figures(&folder, original));
}

#[test]
fn it_finds_the_original_from_another_folder_and_holds_the_target() {
    let folder = Folder::new();
    for name in ["project/fights", "project/out"] {
        fs::create_dir_all(folder.path().join(name)).unwrap();
    }
    let dragon = fs::read_to_string(root().join("scenarios/dragon.toml")).unwrap();
    folder.write("project/fights/dragon.toml", &dragon);
    let line = "tune project/fights/dragon.toml --policy potion-threshold:300 --exact \
                --vary dragon.str=150..210:5 --target win_rate=75% -o project/out/tuned.toml";
    folder.oddsmith(line).succeeds();
    fs::rename(folder.path().join("project"), folder.path().join("moved")).unwrap();
    let checks = folder.oddsmith("check moved/out/tuned.toml --format json").succeeds();
    assert_near(number(&checks.rows("checks")[0], "value"), 0.7474, 5e-5);
}

#[test]
fn a_tuned_file_can_be_tuned_again_and_a_failure_leaves_it_alone() {
    let folder = folder_with(DUEL);
    let tune = |files: &str, target: &str| {
        folder
            .oddsmith(&format!("tune {files} --vary ann.aim=5%..100%:5% --exact --target {target}"))
    };
    tune("game.toml -o one.toml", "win_rate=40%").succeeds();
    tune("one.toml -o two.toml", "win_rate=100%").succeeds();
    folder.oddsmith("check one.toml two.toml").succeeds().says("All 2 expectations hold");
    let before = folder.read("one.toml");
    tune("game.toml -o one.toml", "win_rate=2%").exits(1).warns("was not written");
    assert_eq!(folder.read("one.toml"), before);
}

#[test]
fn a_setting_that_replaces_values_of_a_sheet_loads_without_a_warning() {
    let folder = folder_with(
        r#"
        include = "units.csv"
        tables.armour = "armour.csv"
        teams = { left = "ann", right = "bob" }
        units = { ann.actions = "attack", bob.actions = "attack" }
        actions.attack = { damage = "power - armour[1, 1]" }
        "#,
    );
    folder.write("units.csv", "unit,hp,power\nann,1,2\nbob,3,2\n");
    folder.write("armour.csv", "level,1\n1,1\n");
    // Ann has one blow, which does 1 as the sheets stand.
    for vary in ["bob.hp=1..3", "tables.armour.1.1=-1..1"] {
        let line =
            format!("tune game.toml --exact --vary {vary} --target 'win_rate>50%' -o tuned.toml");
        folder.oddsmith(&line).succeeds();
        assert_eq!(folder.oddsmith("check tuned.toml").succeeds().stderr, "");
        let unmarked = folder.read("tuned.toml").split_once('\n').unwrap().1.to_owned();
        folder.write("unmarked.toml", &unmarked);
        folder.oddsmith("check unmarked.toml").succeeds().warns("changes nothing");
    }
}
