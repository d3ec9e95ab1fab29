//! Sheets as studios keep them, through each command.

use crate::support::{Folder, Outcome, column, number};

/// The ogre fells the rat in 2 rounds and the wolf in 3. The wolf fells the rat in 4.
const SHEET: &str = "\
No,Monster,Hit Points,Power,Price
,Beasts,,,
1,Ogre,30 (4d10+8),6,N/A
2,Rat,12,1,5
3,Wolf,18,3,-
4,Ghost,N/A,2,7
5,Mimic,9,varies,8
6,Slime,4,1,1
7,Slime,5,1,1
8,,5,1,1
";

const OPTIONS: &str = "unit = 'Monster', extends = 'base', columns = { 'Hit Points' = 'hp' }";

fn game(file: &str, sheet: &str, options: &str) -> Folder {
    let folder = Folder::new();
    folder.write(file, sheet);
    let rules = "teams = { left = 'ogre', right = 'rat' }
                 units.base.actions = 'attack'
                 actions.attack.damage = 'power'";
    folder.write("game.toml", &format!("include = [{{ file = '{file}', {options} }}]\n{rules}"));
    folder
}

fn monsters(line: &str) -> Outcome {
    game("m.csv", SHEET, OPTIONS).oddsmith(line)
}

fn rounds(outcome: Outcome) -> Vec<f64> {
    outcome.succeeds().rows("summary").iter().map(|row| number(row, "mean_rounds")).collect()
}

#[test]
fn bad_cells_elsewhere_in_the_sheet_earn_no_word() {
    let result = monsters("run game.toml --exact --format json");
    assert_eq!(result.stderr, "");
    assert_eq!(rounds(result), [2.0]);
}

#[test]
fn options_reach_rows_that_the_file_does_not_field() {
    let run = |options| monsters(&format!("run game.toml --exact --format json {options}"));
    assert_eq!(rounds(run("--team right=wolf")), [3.0]);
    assert_eq!(rounds(run("--team right=ghost --set ghost.hp=24")), [4.0]);
    run("--team right=ghost").is_refused("m.csv, row 6, column C");
    run("--team right=mimic").is_refused("m.csv, row 7, column D");
    run("--team right=slime").is_refused("repeated");
    run("--team right=wolff").is_refused("did you mean `wolf`");
    run("--set actions.attack.damage=price").is_refused("m.csv, row 3, column E");
    let swept = monsters("sweep game.toml --vary rat.hp=6..18:6 --exact --format json");
    assert_eq!(rounds(swept), [1.0, 2.0, 3.0]);
}

#[test]
fn check_lists_what_was_passed_over() {
    let checked = monsters("check game.toml").succeeds();
    ["`N/A` (row 6)", "`varies` (row 7)", "`-` (row 5)", "`Slime` (row 8)", "row 10"]
        .into_iter()
        .fold(checked, Outcome::warns);
}

#[test]
fn matrix_leaves_out_the_rows_that_it_cannot_use() {
    let result = monsters("matrix game.toml --exact --format json").succeeds();
    assert_eq!(column(&result.rows("ranking"), "unit"), ["ogre", "wolf", "rat"]);
    (["beasts", "ghost", "mimic", "slime"].into_iter())
        .fold(result, |result, unit| result.warns(&format!("`{unit}` is left out")));
    monsters("matrix game.toml ogre ghost").is_refused("row 6, column C");
}

#[test]
fn hit_points_under_another_header_get_the_line_to_write() {
    game("m.csv", SHEET, "extends = 'base'")
        .oddsmith("run game.toml")
        .is_refused(r#"columns = { "Hit Points" = "hp" }"#);
}

#[test]
fn slips_in_an_include_are_refused_with_a_remedy() {
    for (options, remedy) in [
        ("units = 'Monster'", "did you mean `unit`"),
        ("unit = 'Monstre'", "did you mean `Monster`"),
        ("columns = { 'Hit Pionts' = 'hp' }", "did you mean `Hit Points`"),
        ("extends = 'bass'", "no unit `bass`"),
        ("encoding = 'klingon'", "windows-1252"),
        ("columns = 3", "text in quotes"),
    ] {
        game("m.csv", SHEET, options)
            .oddsmith("run game.toml")
            .is_refused(remedy)
            .warns("game.toml:1");
    }
}

#[test]
fn a_refusal_says_which_encoding_was_detected() {
    let folder = game("m.csv", "", "extends = 'base'");
    std::fs::write(folder.path().join("m.csv"), b"unit,hp,power\nG\xe9ant,7,1").unwrap();
    folder.oddsmith("run game.toml").is_refused("no unit `ogre`").warns("read as windows-1252");
}

#[test]
fn json_hides_no_repeat_and_no_syntax_error() {
    let run = |json: &str| {
        let json = json.replace('@', r#""ogre": { "hp": 30, "power": 6 }"#);
        game("m.json", &json, "extends = 'base'").oddsmith("run game.toml --exact --format json")
    };
    assert_eq!(
        rounds(run(r#"{ @, "rat": { "HP": "12 (tiny)", "Power": 1, "loot": [1] } }"#)),
        [2.0]
    );
    run(r#"{ @, "rat": { "hp": 12, "power": 1, "hp": 6 } }"#).is_refused("twice").warns("key hp");
    run(r#"{ @, @, "rat": { "hp": 12, "power": 1 } }"#).is_refused("`ogre` is repeated");
    run(r#"{ @, "rat": { "hp": 12, "power": [1, 2] } }"#).is_refused("not a number");
    run("{ @,\n}").is_refused("line 2");
    run(&"[".repeat(100_000)).is_refused("not JSON");
}
