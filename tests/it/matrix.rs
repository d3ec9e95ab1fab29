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

#[test]
fn a_rule_that_names_a_team_is_refused_if_an_entrant_can_reach_it() {
    let folder = Folder::new();
    for (named, by_side) in [
        (r#"target = "right", damage = 1"#, r#"target = "enemies", damage = 1"#),
        (r#"end = "left""#, r#"end = "win""#),
        (r#"damage = "count(right)""#, r#"damage = "count(enemies)""#),
    ] {
        let matrix = |action: &str, units: &str| {
            let c = r#"units.c = { stats = { hp = 1 }, actions = "zap", policy = "random" }"#;
            folder.write("zap.toml", &format!("{COIN_DUEL}{c}\nactions.zap = {{ {action} }}"));
            folder.oddsmith(&format!("matrix zap.toml {units} --exact --format json"))
        };
        matrix(named, "a c").is_refused("names a team").warns("zap.toml:7").warns("`enemies`");
        matrix(named, "a b").succeeds();
        // `c` wins at once, unless `a` goes first and hits.
        assert_eq!(pairing(&matrix(by_side, "a c").rows("matrix"), "c", "a")["win_rate"], 0.75);
    }
}

#[test]
fn slow_progress_is_no_stalemate() {
    let folder = Folder::new();
    let matrix = |attack: &str| {
        let text = format!(
            r#"rules.max_rounds = 20
            teams = {{ left = "a", right = "wall" }}
            units.a = {{ stats = {{ hp = 1, mana = 2 }}, actions = "attack" }}
            units.wall = {{ stats = {{ hp = 1000 }}, actions = "nudge" }}
            actions.nudge = {{ damage = 0 }}
            actions.attack = {{ damage = 1, {attack} }}"#
        );
        folder.write("wall.toml", &text);
        folder.oddsmith("matrix wall.toml --exact")
    };
    for attack in ["hit = 0.7", "hit = 0.1", "cooldown = 1"] {
        matrix(attack).says("`a` is still doing damage when the rounds run out, so raise");
    }
    matrix("cost = { mana = 1 }").says("a stalemate");
}

#[test]
fn the_replay_that_a_failed_duel_names_fails_too() {
    let folder = Folder::new();
    // By the rules `a` is faster, and wins before `b` can divide by 0.
    let text = r#"rules.initiative = { every = "battle", by = "speed" }
        teams = { left = "a", right = "b" }
        units.a = { stats = { hp = 1, speed = 2 }, actions = "attack" }
        units.b = { stats = { hp = 1, speed = 1 }, actions = "slip" }
        actions.attack = { damage = 1 }
        actions.slip = { damage = "1 / (round - 1)" }
        policies.bold.rules = "attack""#;
    folder.write("slip.toml", text);
    for options in ["", "--policy bold"] {
        let failed = folder.oddsmith(&format!("matrix slip.toml -n 10 {options}"));
        let stderr = failed.is_refused("b against a, in listed order").stderr;
        let hint = stderr.lines().find_map(|line| line.split_once(": oddsmith ")).unwrap().1;
        folder.oddsmith(hint).is_refused("actions.slip.damage");
    }
}
