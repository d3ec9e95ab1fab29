//! `matrix`.

use serde_json::Value;

use crate::support::{COIN_DUEL, Folder, assert_near, column, number, oddsmith};

fn pairing<'a>(rows: &'a [Value], unit: &str, opponent: &str) -> &'a Value {
    rows.iter().find(|row| row["unit"] == unit && row["opponent"] == opponent).unwrap()
}

#[test]
fn the_warrior_beats_both_and_the_first_move_decides_the_rest() {
    for (method, near) in [("--exact", 1e-9), ("-n 5k", 0.04)] {
        let line = format!("matrix scenarios/classes.toml {method}");
        let result = oddsmith(&format!("{line} --format json"));
        let (rows, ranking) = (result.rows("matrix"), result.rows("ranking"));
        assert_eq!((rows.len(), column(&ranking, "unit")[0]), (6, "warrior"));
        for other in ["mage", "archer"] {
            assert_eq!(number(pairing(&rows, "warrior", other), "win_rate"), 1.0);
            assert_eq!(number(pairing(&rows, other, "warrior"), "win_rate"), 0.0);
        }
        let even = pairing(&rows, "mage", "archer");
        for rate in ["win_rate", "win_rate_first", "win_rate_second"] {
            assert_near(number(even, rate), 0.5, near);
        }
        assert_eq!([&even["win_rate_moving_first"], &even["win_rate_moving_second"]], [1.0, 0.0]);
        oddsmith(&line)
            .says("Beats every other unit: warrior.")
            .says("100% moving first, 0% moving second");
    }
}

#[test]
fn both_seats_have_the_rates_found_on_paper() {
    let folder = Folder::new();
    let others = "units.c = { extends = \"a\", stats = { aim = 0.25 } }\nunits.model = { actions = \"attack\" }\n\
                  teams.extra = \"c\"\nmetrics.left = \"b.hp\"";
    folder.write(
        "three.toml",
        &(COIN_DUEL.replace(
            "teams = { left = \"a\", right = \"b\" }",
            "teams.x = \"a\"\nteams.y = \"b\"",
        ) + others),
    );
    let result = folder.oddsmith("matrix three.toml --exact --format json").succeeds();
    let (rows, ranking) = (result.rows("matrix"), result.rows("ranking"));
    let row = pairing(&rows, "c", "a");
    for (rate, expected) in
        [("win_rate_first", 0.4), ("win_rate_second", 0.2), ("win_rate", 0.3), ("mean_rounds", 1.6)]
    {
        assert_near(number(row, rate), expected, 1e-9);
    }
    assert_eq!(column(&ranking, "unit"), ["a", "b", "c"]);
    assert_eq!(ranking.iter().map(|row| &row["rank"]).collect::<Vec<_>>(), [1, 1, 3]);
    assert_near(number(&ranking[0], "win_rate"), 0.6, 1e-9);
    assert_eq!(result.stderr, "");
}

#[test]
fn a_timeout_is_a_win_for_neither_seat() {
    let folder = Folder::new();
    folder.write("coin.toml", &format!("{COIN_DUEL}rules.max_rounds = 1"));
    let rows = folder.oddsmith("matrix coin.toml --exact --format json").rows("matrix");
    assert_eq!([&rows[0]["win_rate_first"], &rows[0]["win_rate_second"]], [0.5, 0.25]);
}

#[test]
fn a_policy_stays_with_its_unit_in_either_seat() {
    let folder = Folder::new();
    folder.write("coin.toml", &format!("{COIN_DUEL}policies.meek.rules = \"pass\""));
    for policy in ["meek", "left=meek", "a=meek"] {
        let line = format!("matrix coin.toml --policy {policy} --exact --format json");
        let rows = folder.oddsmith(&line).rows("matrix");
        assert_near(number(pairing(&rows, "b", "a"), "win_rate"), 1.0, 1e-9);
    }
}

#[test]
fn the_units_may_be_named_and_must_exist() {
    let matrix = |rest: &str| oddsmith(&format!("matrix scenarios/classes.toml -n 10 {rest}"));
    let two = matrix("mage archer --policy warrior=random --format json");
    assert_eq!((two.rows("matrix").len(), &*two.stderr), (2, ""));
    matrix("mage archr").is_refused("did you mean `archer`");
    matrix("mage mage").is_refused("two or more different units");
    matrix("--policy warior=random").is_refused("warrior");
    matrix("--team left=warrior").is_refused("its own teams");
}
