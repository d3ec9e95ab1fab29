//! `weigh`, against a duel that is worked out on paper.

use serde_json::Value;

use crate::check::SAMPLED;
use crate::support::{Folder, assert_near, column, number, oddsmith};

/// `ann` needs two hits and `bob` one. `fidget` changes which rolls hit, but not how many.
const DUEL: &str = r#"
params = { aim = "60%", fidget = 3 }
teams = { left = "ann", right = "bob" }
units.ann = { stats = { hp = 10, power = 5, charm = 7 }, actions = "attack" }
units.bob = { stats = { hp = "2 * 5", power = 10 }, actions = "smash" }
actions.attack = { hit = "aim", damage = "power" }
actions.smash = { hit = "if(fidget > 3, d10 <= 5, d10 > 5)", damage = "power" }
"#;

/// Her chance when she needs so many hits: the last as first to strike, each other before he lands one.
fn needing(hits: i32, aim: f64) -> f64 {
    let decided = 1.0 - (1.0 - aim) * 0.5;
    aim / decided * (aim * 0.5 / decided).powi(hits - 1)
}

/// When each needs two hits: (0.3 × 0.75 + 0.3 × 0.9375 + 0.2 × 0.28125) / 0.8.
const TWO_EACH: f64 = 0.703125;

fn folder(text: &str) -> Folder {
    let folder = Folder::new();
    folder.write("duel.toml", text);
    folder
}

fn weights(text: &str, options: &str) -> Vec<Value> {
    let line = format!("weigh duel.toml {options} --format json");
    folder(text).oddsmith(&line).succeeds().rows("weights")
}

fn row<'a>(rows: &'a [Value], path: &str) -> &'a Value {
    rows.iter().find(|row| row["path"] == path).unwrap_or_else(|| panic!("no `{path}` in {rows:?}"))
}

fn breakpoints(row: &Value) -> [Option<f64>; 2] {
    ["breakpoint_below", "breakpoint_above"].map(|side| row[side].as_f64())
}

#[test]
fn steps_and_breakpoints_are_those_on_paper() {
    let (now, three) = (needing(2, 0.6), needing(3, 0.6));
    let methods = [("--exact", 1e-9), ("-n 50k", 0.01), (&format!("-n 50k {SAMPLED}"), 0.01)];
    for (options, tolerance) in methods {
        let rows = weights(DUEL, options);
        for (path, value, step, down, up, jumps) in [
            ("bob.power", 10.0, 1.0, TWO_EACH, now, [Some(9.0), None]),
            ("ann.power", 5.0, 1.0, three, now, [Some(4.0), Some(10.0)]),
            ("bob.hp", 10.0, 1.0, now, three, [Some(5.0), Some(11.0)]),
            ("aim", 0.6, 0.06, needing(2, 0.54), needing(2, 0.66), [None, None]),
            ("ann.charm", 7.0, 1.0, now, now, [None, None]),
        ] {
            let row = row(&rows, path);
            assert_eq!([number(row, "value"), number(row, "step")], [value, step]);
            assert_near(number(row, "win_rate_down"), down, tolerance);
            assert_near(number(row, "win_rate_up"), up, tolerance);
            assert_eq!(breakpoints(row), jumps, "{path} {options}");
        }
        let place = |path| rows.iter().position(|row| row["path"] == path).unwrap();
        assert!(["ann.hp", "ann.power", "aim", "ann.charm"].map(place).is_sorted());
    }
}

#[test]
fn stats_without_effect_are_named() {
    let outcome = folder(DUEL).oddsmith("weigh duel.toml --exact").succeeds();
    let outcome = outcome.says("No effect on the win rate at any value tried: fidget.");
    outcome.says("Not played, since nothing reads them: ann.charm.");
    oddsmith("weigh scenarios/dragon.toml -n 5000")
        .says("No effect on the win rate at any value tried: hero.shield, hero.potions and hero.potion_power.");
}

#[test]
fn noise_is_not_shown_as_an_effect() {
    let shows_effect = |seed: &u32| {
        let rows = weights(DUEL, &format!("-n 2000 --plain-engine {SAMPLED} --seed {seed}"));
        let row = row(&rows, "fidget");
        assert_ne!(row["effect_up"], "same", "the battles do differ");
        !row["win_rate_up"].is_null() || breakpoints(row) != [None, None]
    };
    // Under one seed in a hundred is expected to.
    assert!((1..=20).filter(shows_effect).count() <= 2);
}

#[test]
fn the_dragon_jumps_where_one_more_hit_is_needed() {
    let line = "weigh scenarios/dragon.toml --exact --policy potion-threshold:300 --format json";
    let rows = oddsmith(line).succeeds().rows("weights");
    // Eight blows of 250 kill it. Seven would do at 1,750 hp, or if each did 286.
    assert_eq!(breakpoints(row(&rows, "dragon.hp")), [Some(1750.0), Some(2001.0)]);
    assert_eq!(breakpoints(row(&rows, "hero.weapon")), [Some(249.0), Some(286.0)]);
    assert_near(number(row(&rows, "dragon.hp"), "win_rate_up"), 0.8249, 5e-5);
    assert_near(number(row(&rows, "hero.potions"), "win_rate_down"), 0.6289415583, 1e-9);
    assert_eq!(number(row(&rows, "potion-threshold.threshold"), "step"), 30.0);
}

#[test]
fn dice_are_stepped_and_a_value_that_is_an_error_is_left_out() {
    let text = DUEL.replace("power = 10", r#"power = "d2 + 9", parts = 1"#);
    let text = text.replace(r#"5)", damage = "power""#, r#"5)", damage = "power / parts""#);
    for options in ["--exact", "-n 20k"] {
        let rows = weights(&text, options);
        let (power, parts) = (row(&rows, "bob.power"), row(&rows, "bob.parts"));
        assert_eq!([&power["effect_down"], &power["effect_up"]], ["better", "same"]);
        assert_eq!(parts["effect_down"], "refused");
        assert_near(number(parts, "win_rate_up"), TWO_EACH, 0.02);
    }
}

#[test]
fn a_formula_keeps_working_for_heirs_and_a_share_of_0_is_no_count() {
    let text = DUEL.replace(r#"hp = "2 * 5""#, r#"hp = "3 * size", size = 3, ward = 0"#);
    let text = text.replace(r#"right = "bob""#, r#"right = ["bob", "giant"]"#)
        + r#"units.giant = { extends = "bob", stats = { size = 7, ward = "25%" } }"#;
    let rows = weights(&text, "--exact");
    // She needs 2 hits for 9 or 10 hp, and 5 for 21 or 22, but only 4 for 20.
    let hp = row(&rows, "bob.hp");
    assert_eq!([&hp["effect_down"], &hp["effect_up"]], ["better", "same"]);
    assert_eq!(breakpoints(hp), [Some(8.0), Some(11.0)]);
    assert_eq!(number(row(&rows, "bob.ward"), "step"), 0.1);
}

#[test]
fn the_step_can_be_chosen() {
    let rows = weights(DUEL, "--exact --step 50%");
    assert_near(number(row(&rows, "bob.hp"), "win_rate_down"), 0.75, 1e-9);
    folder(DUEL).oddsmith("weigh duel.toml --step 10").is_refused("give a share");
}

#[test]
fn a_chance_at_the_end_of_its_range_makes_a_slope_and_a_switch_makes_a_jump() {
    let text = |doubles: &str| {
        DUEL.replace("fidget = 3", r#"fidget = 3, luck = "0%""#).replace(
            r#""aim", damage = "power""#,
            &format!(r#""aim", damage = "power * if({doubles}, 2, 1)""#),
        )
    };
    for options in ["--exact", &format!("-n 100k {SAMPLED}")] {
        let above =
            |doubles| row(&weights(&text(doubles), options), "luck")["breakpoint_above"].as_f64();
        assert_eq!([above("chance(luck)"), above("luck > 0")], [None, Some(0.01)], "{options}");
    }
}

#[test]
fn only_keeps_the_paths_that_match() {
    let paths = |options: &str| {
        let rows = weights(DUEL, &format!("--exact {options}"));
        let mut paths = column(&rows, "path");
        paths.sort_unstable();
        paths.join(" ")
    };
    assert_eq!(paths("--only 'bob.*'"), "bob.hp bob.power");
    assert_eq!(paths("--only '*.hp' --only aim"), "aim ann.hp bob.hp");
    for (options, remedy) in [
        ("--only bob", "did you mean \"bob.*\"?"),
        ("--only aim --only bob.powr", "did you mean `bob.power`?"),
        ("--only 'bob.['", "`*` stands for any text"),
        ("--actions --only 'bob.*'", "no action of the first team matches"),
    ] {
        folder(DUEL).oddsmith(&format!("weigh duel.toml {options}")).is_refused(remedy);
    }
}

#[test]
fn the_potion_is_worth_what_it_adds_to_always_attacking() {
    let line = "weigh scenarios/dragon.toml --actions --policy potion-threshold:300 --format json";
    for (method, tolerance) in [("--exact", 5e-5), ("-n 100k", 0.01)] {
        let rows = oddsmith(&format!("{line} {method}")).succeeds().rows("abilities");
        assert_eq!(column(&rows, "action"), ["attack", "potion", "defend"]);
        assert_eq!(column(&rows, "verdict"), ["helps", "helps", "same"]);
        assert_near(number(&rows[1], "worth"), 0.2550, tolerance);
        assert_near(number(&rows[1], "win_rate_without"), 0.6289415583, tolerance);
    }
}

/// Two of her, one on each side, bow half the time. A lone hit wins, so the first wins 1/4 / (1 - 9/16) = 4/7.
pub(crate) const MIRROR: &str = r#"
teams = { left = "ann", right = "ann" }
units.ann = { stats = { hp = 1 }, actions = ["attack", "bow"], policy = "random" }
actions = { attack = { hit = "50%", damage = 1 }, bow = { target = "self" } }
"#;

#[test]
fn a_misused_action_has_a_negative_worth_and_the_other_side_keeps_it() {
    let outcome = folder(MIRROR).oddsmith("weigh duel.toml --actions --exact --format json");
    let rows = outcome.succeeds().rows("abilities");
    // If she always attacks, she wins 1/2 / (1 - 3/8).
    assert_near(number(&rows[0], "worth"), 4.0 / 7.0, 1e-9);
    assert_near(number(&rows[1], "worth"), 4.0 / 7.0 - 0.8, 1e-9);
    let text = folder(MIRROR).oddsmith("weigh duel.toml --actions --exact");
    text.says("the policy misuses it: ann's bow.");
}

#[test]
fn many_stats_share_the_battles_and_the_one_that_matters_comes_first() {
    let trifles = (0..30).map(|it| format!("t{it}"));
    let params: String = trifles.clone().map(|it| format!(", {it} = \"1%\"")).collect();
    let sum = trifles.collect::<Vec<_>>().join(" + ");
    let text = DUEL.replace("fidget = 3", &format!("fidget = 3{params}"));
    let text = text.replace(r#"hit = "aim""#, &format!(r#"hit = "aim - 0.003 + ({sum}) / 100""#));
    let [one, three] = [1, 3].map(|threads| weights(&text, &format!("--threads {threads}")));
    assert_eq!(one, three);
    let mut first = column(&one[..5], "path");
    first.sort_unstable();
    assert_eq!(first, ["aim", "ann.hp", "ann.power", "bob.hp", "bob.power"]);
    assert_near(number(row(&one, "aim"), "win_rate_up"), needing(2, 0.66), 0.01);
}

#[test]
fn a_card_leaves_the_deck_and_a_sequence_passes_for_a_lost_action() {
    let text = |keys: &str| {
        format!(
            "rules.max_rounds = 1\nteams = {{ left = 'ann', right = 'bob' }}\nunits.bob.stats.hp = 1
             units.ann = {{ stats.hp = 1, {keys} }}\npolicies.cycle.sequence = ['bow', 'attack']
             actions = {{ attack.damage = 1, bow.target = 'self' }}"
        )
    };
    for (keys, worths) in [
        ("deck = { cards = ['attack', 'bow * 3'], draw = 1 }, policy = 'random'", [0.25, -0.75]),
        ("actions = ['attack', 'bow'], policy = 'cycle', actions_per_turn = 2", [1.0, 1.0]),
    ] {
        let line = "weigh duel.toml --actions --exact --format json";
        let rows = folder(&text(keys)).oddsmith(line).succeeds().rows("abilities");
        rows.iter().zip(worths).for_each(|(row, it)| assert_near(number(row, "worth"), it, 1e-9));
    }
}

#[test]
fn team_stats_are_weighed_words_are_not_and_cells_only_if_they_are_named() {
    let text = r#"
        rules.max_rounds = 1
        tables.chart = [["", "fire", "ice"], ["fire", 0.25, 0.5]]
        teams = { left = { units = ["ann"], stats.luck = 0.2 }, right = "bob" }
        units.ann = { stats = { hp = 1, element = "fire" }, actions = "attack" }
        units.bob.stats = { hp = 1, element = "ice" }
        actions.attack = { hit = "team.luck + chart[element, target.element]", damage = 1 }
    "#;
    let rows = weights(text, "--exact");
    assert_near(number(row(&rows, "left.luck"), "win_rate_up"), 0.72, 1e-9);
    assert!(
        column(&rows, "path").iter().all(|it| !it.contains("element") && !it.contains("chart"))
    );
    let rows = weights(text, "--exact --only 'chart.*'");
    assert_eq!(column(&rows, "path"), ["chart.fire.ice", "chart.fire.fire"]);
    assert_near(number(&rows[0], "win_rate_up"), 0.75, 1e-9);
}

#[test]
fn an_action_that_is_called_unclear_beside_an_interval_without_0_gets_a_reason() {
    // Each hero hits half of the time, and one hit wins. So each attack is worth 1/64, at the edge of what shows here.
    let heroes =
        (1..=6).map(|it| format!("units.h{it} = {{ stats.hp = 1, actions = 'attack' }}\n"));
    let rest = r#"
        rules.max_rounds = 1
        teams = { party = ["h1", "h2", "h3", "h4", "h5", "h6"], foes = "rat" }
        units.rat = { stats.hp = 1, actions = "attack" }
        actions.attack = { hit = "50%", damage = 1 }
    "#;
    let folder = Folder::new();
    folder.write("rat.toml", &(heroes.collect::<String>() + rest));
    let mut explained = 0;
    for seed in 1..=8 {
        let line = format!("weigh rat.toml --actions -n 600 --seed {seed}");
        let rows = folder.oddsmith(&format!("{line} --format json")).succeeds().rows("abilities");
        let misses_0 =
            |row: &serde_json::Value| number(row, "low") > 0.0 || number(row, "high") < 0.0;
        if rows.iter().any(|row| row["verdict"] == "unclear" && misses_0(row)) {
            folder.oddsmith(&line).says("an interval can miss 0 by luck");
            explained += 1;
        }
    }
    assert!(explained > 0);
}

#[test]
fn asking_for_the_actions_of_an_enemy_gets_a_remedy() {
    let folder = Folder::new();
    folder.write("duel.toml", DUEL);
    let refused = folder.oddsmith("weigh duel.toml --actions --only bob.*");
    refused.is_refused("`bob` is in `right`").warns("--set units.bob.actions=");
}
