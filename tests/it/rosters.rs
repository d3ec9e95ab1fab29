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
fn mistakes_in_an_include_are_refused_with_a_remedy() {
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
    run("\n").is_refused("is empty");
    run(&"[".repeat(100_000)).is_refused("not JSON");
}

fn exactly(file: &str, sheet: &str, options: &str) -> Outcome {
    let options = format!("extends = 'base', {options}");
    game(file, sheet, &options).oddsmith("run game.toml --exact --format json")
}

#[test]
fn a_second_table_with_other_headers_earns_a_warning() {
    let first = "Hero,HP,Power,Flying\ntext,int,int,HP\nOgre,30,6,Flying\n\n";
    for (second, warning) in [
        ("Hero,Power,HP,Flying\nRat,1,12,", "`1` is read as `HP`, although row 5"),
        ("Monster,HP,Speed,\nRat,12,1,", "heads its column `Speed`"),
        ("Monster,Level,Flying,Power\nRat,1,2,3", "heads its column `Level`"),
    ] {
        let result = exactly("m.csv", &format!("{first}{second}"), "");
        result.succeeds().warns(warning).warns("m.csv, row 6");
    }
    for second in [
        "Monsters,hp,POWER,Gold\nRat,12,1,",
        "Rat,12,1,\nItem,Power,HP,\nAxe,3,0,",
        "Item,Power,HP,\nAxe,3,0,\nHero,HP,Power,Flying\nRat,12,1,",
        "Wisp,N/A,varies,Flying\nRat,12,1,",
    ] {
        let result = exactly("m.csv", &format!("{first}{second}"), "");
        assert!(!result.stderr.contains("warning"), "{}", result.stderr);
        assert_eq!(rounds(result), [2.0]);
    }
}

#[test]
fn a_column_can_be_named_by_its_letter() {
    let sheet = ",Base,,Growth\nClass,HP,,HP\nOgre,30,6,70%\nRat,12,1,20%";
    exactly("m.csv", sheet, "columns = { 'column C' = 'power' }")
        .is_refused(r#"columns = { "column D" = "hp_2" }"#);
    for options in [
        "columns = { 'column C' = 'power', 'column D' = 'hp_2' }",
        "unit = 'column A', columns = { 'column B' = 'hp', HP = 'growth', 'column C' = 'power' }",
    ] {
        assert_eq!(rounds(exactly("m.csv", sheet, options)), [2.0]);
    }
    exactly("m.csv", sheet, "columns = { 'column E' = 'power' }").is_refused("no column");
}

#[test]
fn a_txt_file_in_a_table_is_a_roster() {
    let sheet = "Name\tHP\tPower\r\nOgre\t30\t6\r\nRat\t12\t1\r\n";
    assert_eq!(rounds(exactly("m.txt", sheet, "")), [2.0]);
}

#[test]
fn a_sheet_with_a_column_for_each_unit_is_told_so() {
    for sheet in ["Stat,Ogre,Rat\nHP,30,12\nPower,6,1", ",Ogre,Rat\nPower,6,1\nHP,30,12\nAge,3,4"] {
        exactly("m.csv", sheet, "").is_refused("no unit `ogre`").warns("a column for each unit");
    }
}

#[test]
fn json_units_are_found_inside_wrappers() {
    let keyed = r#"{ "ogre": { "hp": 30, "power": 6 }, "rat": { "hp": 12, "power": 1 } }"#;
    let list = r#"[{ "id": "ogre", "hp": 30, "power": 6 }, { "id": "rat", "hp": 12, "power": 1 }]"#;
    for json in [
        format!(r#"{{ "version": 3, "units": {keyed} }}"#),
        format!(r#"{{ "data": {{ "units": {keyed} }} }}"#),
        format!(r#"{{ "data": {{ "units": {list} }} }}"#),
    ] {
        assert_eq!(rounds(exactly("m.json", &json, "")), [2.0]);
    }
    let several = format!(r#"{{ "data": {{ "units": {list}, "items": [{{}}] }} }}"#);
    exactly("m.json", &several, "").is_refused("`#data.units`");
    let folder = game("m.json#data.units", "", "extends = 'base'");
    folder.write("m.json", &several);
    assert_eq!(rounds(folder.oddsmith("run game.toml --exact --format json")), [2.0]);
    // A lone unit whose stats are all in groups is no wrapper.
    let lone = r#"{ "ogre": { "body": { "hp": 30 }, "club": { "power": 6 } } }"#;
    let options = "extends = 'base', columns = { body_hp = 'hp', club_power = 'power' }";
    let folder = game("m.json", lone, options);
    let line = "run game.toml --team right=ogre --exact --format json";
    assert_eq!(rounds(folder.oddsmith(line)), [5.0]);
}

#[test]
fn a_row_without_a_name_does_not_hide_the_name_of_the_only_other() {
    for name in ["null", "\"\"", "\"???\"", "7"] {
        let ogre = r#"{ "id": 2, "name": "Ogre", "hp": 30, "power": 6 }"#;
        let json = format!(r#"[{{ "id": 1, "name": {name}, "hp": 9 }}, {ogre}]"#);
        let line = "run game.toml --team right=ogre --exact --format json";
        assert_eq!(rounds(game("m.json", &json, "extends = 'base'").oddsmith(line)), [5.0]);
    }
}

#[test]
fn the_warning_about_an_overridden_cell_gives_the_line_that_silences_it() {
    let folder = game("m.csv", SHEET, OPTIONS);
    let line = "# This file overrides the sheet on purpose.";
    let text = "include = 'game.toml'\nunits.rat.stats.hp = 13\n";
    folder.write("mod.toml", text);
    folder.oddsmith("run mod.toml --exact").warns("overrides a roster cell").warns(line);
    folder.write("mod.toml", &format!("{line}\n{text}"));
    assert_eq!(folder.oddsmith("run mod.toml --exact").succeeds().stderr, "");
}

#[test]
fn a_column_of_text_is_passed_in_silence_once_it_is_set_aside() {
    for (header, key) in [("Role", "Role"), ("Its role", "\"Its role\""), ("", "\"column C\"")] {
        let sheet = format!("Name,hp,{header},Power\nOgre,30,big brute,6\nRat,12,small pest,1\n");
        let run = |options: &str| game("m.csv", &sheet, options).oddsmith("run game.toml --exact");
        let remedy = format!("columns = {{ {key} = \"notes\" }}");
        run("extends = 'base'").succeeds().warns("holds text").warns(&remedy);
        assert_eq!(run(&format!("extends = 'base', {remedy}")).succeeds().stderr, "");
    }
}
