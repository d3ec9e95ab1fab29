//! `expert` and `blunder`.

use crate::support::{Folder, assert_near, number, oddsmith};

fn win_rate(folder: &Folder, line: &str) -> f64 {
    number(
        &folder.oddsmith(&format!("run {line} --format json")).succeeds().rows("summary")[0],
        "win_rate",
    )
}

fn with_game(text: &str) -> Folder {
    let folder = Folder::new();
    folder.write("game.toml", text);
    folder
}

/// Five standard errors of a rate near a half, over 1,000 battles.
const NOISE: f64 = 0.08;

/// The hero calls 1 or 2, and wins if the house's `sign` is the same at the end of the round.
const GUESS: &str = r#"
rules.max_rounds = 1
teams = { us = "hero", them = "house" }
defaults = { hp = 1, sign = 0 }
units.hero = { actions = ["one", "two"], effects = "judge", policy = "random" }
actions.one = { target = "self", set.sign = 1 }
actions.two = { target = "self", set.sign = 2 }
effects.judge.on.round_end = { when = "sign == house.sign", end = "us" }
"#;

#[test]
fn an_expert_does_not_know_a_future_roll() {
    let folder = with_game(&format!(
        "{GUESS}units.house = {{ actions = ['one', 'two'], policy = 'random' }}"
    ));
    assert_near(win_rate(&folder, "game.toml --policy expert -n 1000"), 0.5, NOISE);
    // It does use a roll that it has seen.
    assert_eq!(
        win_rate(
            &folder,
            "game.toml --policy expert -n 200 --set 'rules.initiative={ by = \"-hp\", every = \"round\" }' --set hero.hp=2"
        ),
        1.0
    );
}

#[test]
fn an_expert_does_not_know_the_order_of_a_pile() {
    let house = "units.house = { deck = { cards = ['one', 'two'], draw = 1 }, policy = 'random' }";
    assert_near(
        win_rate(&with_game(&format!("{GUESS}{house}")), "game.toml --policy expert -n 1000"),
        0.5,
        NOISE,
    );
}

#[test]
fn an_expert_does_not_know_a_hidden_pick() {
    let rules =
        "rules.choose = 'round_start'\nrules.initiative = { by = '-hp', every = 'round' }\n";
    let game =
        format!("{rules}{GUESS}units.house = {{ actions = ['one', 'two'], policy = 'random' }}");
    assert_near(
        win_rate(&with_game(&game), "game.toml --set hero.hp=2 --policy expert -n 1000"),
        0.5,
        NOISE,
    );

    // Nor when it chooses a further action, while the house's pick is still to be carried out.
    let further = "--set house.hp=2 --set units.hero.actions_per_turn=2";
    assert_near(
        win_rate(&with_game(&game), &format!("game.toml {further} --policy expert -n 1000")),
        0.5,
        NOISE,
    );

    // Nor that of an ally who has picked already: a pair that must agree on a call wins as often as chance allows.
    let allies = game
        .replace(r#"us = "hero", them = "house""#, r#"us = ["house", "hero"], them = "post""#)
        + "\nunits.post.actions = 'pass'";
    assert_near(
        win_rate(&with_game(&allies), "game.toml --policy hero=expert -n 1000"),
        0.5,
        NOISE,
    );
}

#[test]
fn an_expert_finds_a_combination_and_saves_a_resource() {
    for fight in ["combination", "resource"] {
        let rate = |options: &str| {
            let line = format!("run benches/skill/{fight}.toml {options} --format json");
            number(&oddsmith(&line).succeeds().rows("summary")[0], "win_rate")
        };
        let (own, best) = (rate("--exact"), rate("--exact --policy optimal"));
        let expert = rate("--policy expert -n 400");
        assert!(expert > own + 0.6 * (best - own), "{fight}: {own}, {expert}, {best}");
    }
}

#[test]
fn an_expert_that_cannot_lose_takes_the_healthier_end() {
    let folder = with_game(
        r#"
        teams = { us = "hero", them = "post" }
        units.hero = { stats.hp = 10, actions = ["attack", "tap"] }
        units.post = { stats.hp = 1, actions = "pass" }
        actions.attack.steps = [{ damage = 1 }, { to = "self", damage = 5 }]
        actions.tap.damage = 1
        "#,
    );
    let units = folder
        .oddsmith("run game.toml --policy expert -n 10 --format json")
        .succeeds()
        .rows("units");
    assert_eq!(number(&units[0], "mean_hp_left"), 10.0);
}

#[test]
fn an_expert_plays_every_example_alike_on_any_threads_and_in_its_replay() {
    for game in ["gauge", "deck", "monsters", "autobattler", "magic"] {
        let options = format!("scenarios/{game}.toml --policy expert:24 --format json");
        let run = |more: &str| oddsmith(&format!("run {options} -n 6 {more}")).succeeds();
        let (one, many) = (run("--threads 1"), run("--threads 3 --backend interpreter"));
        assert_eq!(one.json()["tables"], many.json()["tables"], "{game}");
        for outcome in one.rows("outcomes").iter().filter(|row| !row["example_battle"].is_null()) {
            let events =
                oddsmith(&format!("replay {options} --battle {}", outcome["example_battle"]))
                    .succeeds()
                    .rows("events");
            assert_eq!(events.last().unwrap()["detail"], outcome["outcome"], "{game}");
        }
    }
}

#[test]
fn an_expert_plays_fewer_battles_unless_told_and_says_so() {
    let folder = with_game(&format!("{GUESS}units.house.actions = 'one'"));
    for line in [
        "run game.toml --policy expert",
        "compare game.toml expert",
        "sweep game.toml --vary hero.policy=random,expert:10",
    ] {
        let run =
            folder.oddsmith(&format!("{line} --format json")).succeeds().warns("about ±2 points");
        assert_eq!(run.rows("summary")[0]["battles"], 2500, "{line}");
    }
    folder
        .oddsmith("run game.toml --policy expert --exact")
        .is_refused("`expert` chooses by sampling");
    folder.oddsmith("run game.toml --policy expert:0").is_refused("effort");
    assert!(!folder.oddsmith("compare game.toml -n 10").succeeds().stdout.contains("expert"));
}

#[test]
fn solve_falls_back_on_an_expert_and_suggests_a_rule() {
    let line = "solve benches/skill/resource.toml --max-memory 20kB";
    let solved = oddsmith(&format!("{line} -n 300")).succeeds().says("That is a floor");
    solved.says("The policy in use, eager, is").says("`bomb if ");
    oddsmith(&format!("{line} --exact")).is_refused("too large");
}

/// The hero wins by its first `hit`, and loses by a `slip`.
const LEDGE: &str = r#"
teams = { us = "hero", them = "post" }
units.hero = { stats.hp = 1, actions = ["attack", "slip"], blunder = "20%" }
units.post = { stats.hp = 2, actions = "pass" }
actions.attack.damage = 1
actions.slip = { target = "self", damage = 1 }
"#;

#[test]
fn a_blunder_replaces_the_choice_of_any_policy() {
    // Each of the two blows is a slip one time in ten.
    let folder = with_game(LEDGE);
    for policy in ["always-attack", "optimal"] {
        assert_near(
            win_rate(&folder, &format!("game.toml --policy {policy} --exact")),
            0.81,
            1e-12,
        );
    }
    for options in ["", "--plain-engine", "--policy optimal", "--policy expert"] {
        assert_near(win_rate(&folder, &format!("game.toml {options} -n 20000")), 0.81, 0.015);
    }
    folder.oddsmith("run game.toml --set units.hero.blunder=10").is_refused("not a chance");
}

#[test]
fn perfect_play_plans_as_if_it_never_blundered() {
    // Two sure blows beat one of 85%, though with blunders the long way wins only (5/6)² of the time.
    let game = LEDGE.replace(r#""slip"]"#, r#""slip", "gamble"]"#).replace("20%", "50%")
        + r#"actions.gamble.steps = [{ hit = "85%", miss = { to = "self", damage = 1 }, damage = 2 }]"#;
    // An attack, a slip and a gamble come with 2/3, 1/6 and 1/6, in each of the two turns.
    let last = 2.0 / 3.0 + 0.85 / 6.0;
    assert_near(
        win_rate(&with_game(&game), "game.toml --policy optimal --exact"),
        2.0 / 3.0 * last + 0.85 / 6.0,
        1e-12,
    );
}

#[test]
fn a_unit_that_always_blunders_plays_as_random_does() {
    let folder = Folder::with_scenarios();
    folder.write("target.toml", include_str!("../../benches/skill/target.toml"));
    for fight in ["dragon.toml", "target.toml"] {
        let random = win_rate(&folder, &format!("{fight} --policy random --exact"));
        for policy in ["always-attack", "optimal"] {
            let line = format!("{fight} --policy {policy} --set units.hero.blunder=100% --exact");
            assert_near(win_rate(&folder, &line), random, 1e-10);
        }
    }
}
