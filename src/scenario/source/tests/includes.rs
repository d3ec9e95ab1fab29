use serde_json::json;

use super::{assert_mentions, errors, lines, load_files, tree};

#[test]
fn later_files_win_key_by_key_and_keys_keep_their_place() {
    let loaded = load_files(&[
        ("main.toml", "include = ['in/a.toml', 'b.toml']\nparams = { w = 0, x = 3 }"),
        ("in/a.toml", "include = 'c.toml'\nformat = 1\nparams = { x = 1, y = 1 }"),
        ("in/c.toml", "params = { z = [1, 2] }"),
        ("b.toml", "params = { x = 2, y = 2, z = [3] }"),
    ])
    .unwrap();
    let files = loaded.files.iter().map(|path| path.file_name().unwrap());
    assert!(files.eq(["main.toml", "a.toml", "c.toml", "b.toml"]));
    assert_eq!(tree(Ok(loaded)).to_string(), r#"{"params":{"z":[3],"x":3,"y":2,"w":0}}"#);
}

#[test]
fn steps_are_replaced_whole_but_an_actions_own_keys_merge() {
    let base = "
        formulas = { 'cut(x)' = 'x / 2' }
        effects.e.on = { turn_start = { damage = 1, type = 'fire' }, expire = { heal = 1 } }
        [actions]
        a = { hit = '75%', damage = 1, before = { say = 'Ha' } }
        b = { cooldown = 1, hit = '75%', damage = 1 }
        c = { steps = [{ damage = 1 }, { damage = 2 }] }";
    let patch = "
        include = 'base.toml'
        formulas = { 'cut(y)' = 'y / 3' }
        effects.e.on.turn_start.heal = 2
        [actions]
        a = { damage = 2, before = { heal = 1 } }
        b = { steps = [{ heal = 1 }] }
        c = { damage = 3 }";
    let loaded = load_files(&[("main.toml", patch), ("base.toml", base)]).unwrap();
    assert_mentions(&lines(&loaded.notices), &["replaces all the steps of `c`"]);
    let expected = json!({
        "formulas": {"cut(y)": "y / 3"},
        "effects": {"e": {"on": {"turn_start": {"heal": 2}, "expire": {"heal": 1}}}},
        "actions": {
            "a": {"hit": "75%", "damage": 2, "before": {"heal": 1}},
            "b": {"cooldown": 1, "steps": [{"heal": 1}]},
            "c": {"damage": 3},
        },
    });
    assert_eq!(tree(Ok(loaded)), expected);
}

#[test]
fn two_patches_of_one_base_both_take_effect() {
    let loaded = load_files(&[
        ("main.toml", "include = ['x.toml', 'y.toml']"),
        ("x.toml", "include = 'base.toml'\nparams.x = 1"),
        ("y.toml", "include = './base.toml'\nparams.y = 1"),
        ("base.toml", "params = { x = 0, y = 0 }"),
    ]);
    assert_eq!(tree(loaded), json!({"params": {"x": 1, "y": 1}}));
}

#[test]
fn a_file_listed_twice_counts_where_it_is_last() {
    let main = ("main.toml", "include = ['a.toml', 'b.toml', 'a.toml']");
    let loaded = load_files(&[main, ("a.toml", "title = 'a'"), ("b.toml", "title = 'b'")]);
    assert_eq!(tree(loaded)["title"], "a");
}

#[test]
fn includes_nest_64_deep_even_if_each_is_reached_twice() {
    let chain = |depth: usize| {
        let link = |at| format!("include = ['{at}.toml', './{at}.toml']");
        let text = |at| if at == depth { "title = 'end'".into() } else { link(at + 1) };
        load_files(&(0..=depth).map(|at| (format!("{at}.toml"), text(at))).collect::<Vec<_>>())
    };
    assert_eq!(tree(chain(64))["title"], "end");
    assert_mentions(&errors(chain(65)), &["limit of 64", "64.toml:1"]);
}

#[test]
fn the_faults_of_all_included_files_come_in_one_pass() {
    let found = errors(load_files(&[
        ("main.toml", "include = ['rule.toml',\n'new.toml', 'loop.toml', 'old.xls', 'n.toml']"),
        ("rules.toml", ""),
        ("n.toml.txt", ""),
        ("new.toml", "\n\nformat = 2"),
        ("loop.toml", "include = 'main.toml'"),
    ]));
    assert_mentions(&found, &["main.toml:1); did you mean `rules.toml`", "`n.toml.txt`"]);
    assert_mentions(&found, &["new.toml:3", "include each other", "save it as .xlsx"]);
}

#[test]
fn a_path_with_backslashes_opens_everywhere() {
    // In double quotes, TOML reads `\t` as a tab.
    for path in [r"'in\title.toml'", r#""in\\title.toml""#, r#""in\title.toml""#] {
        let main = format!("include = {path}");
        let loaded = load_files(&[("main.toml", &*main), ("in/title.toml", "title = 'found'")]);
        assert_eq!(tree(loaded)["title"], "found", "{path}");
    }
    let found = errors(load_files(&[("main.toml", r#"include = "in\monsters.csv""#)]));
    assert_mentions(&found, &["main.toml:1", "`/`"]);
}
