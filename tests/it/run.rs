//! `run`: its tables, warnings and options.

use std::collections::BTreeMap;

use crate::support::{COIN_DUEL, Folder, assert_near, column, number, oddsmith};

const DRAGON: &str = "scenarios/dragon.toml";

#[test]
fn each_policy_has_its_known_answer_sampled_and_solved() {
    for (policy, win, timeout, rounds) in [
        ("always-attack", 0.6289415583, 0.0, 9.4713696742),
        ("potion-threshold:300", 0.8839676766, 0.0, 10.9887333073),
        ("defend-low-hp:300", 0.3493930244, 0.6506069756, 68.5425376279),
    ] {
        // Five standard errors, or the digits given.
        for (method, near) in [("-n 100k", 0.008), ("--exact", 1e-9)] {
            let line = format!("run {DRAGON} --policy {policy} {method} --format json");
            let summary = &oddsmith(&line).rows("summary")[0];
            assert_near(number(summary, "win_rate"), win, near);
            assert_near(number(summary, "timeout_rate"), timeout, near);
            assert_near(number(summary, "loss_rate"), 1.0 - win - timeout, near);
            assert_near(number(summary, "mean_rounds"), rounds, near * rounds * 1.5);
        }
    }
}

#[test]
fn a_stalemate_is_explained_once() {
    let line = format!("run {DRAGON} --policy defend-low-hp:300 -n 2k");
    let report = oddsmith(&line).succeeds().says("neither wins nor losses");
    assert_eq!(report.says("never stops using `defend`").stderr, "");
    oddsmith(&format!("{line} --format csv")).warns("never stops using `defend`");
}

#[test]
fn threads_change_no_byte() {
    for command in [
        format!("run {DRAGON}"),
        format!("run {DRAGON} --plain-engine"),
        format!("compare {DRAGON} random potion-threshold"),
        format!("sweep {DRAGON} --vary dragon.hp=1500..2500:500"),
    ] {
        let on =
            |threads| oddsmith(&format!("{command} -n 10007 --format json --threads {threads}"));
        let [one, two, seven] = [1, 2, 7].map(|threads| on(threads).succeeds().stdout);
        assert!(one == two && one == seven, "{command}");
    }
}

#[test]
fn every_histogram_adds_up_to_the_battles_played() {
    for (file, battles) in [(DRAGON, 10_007.0), ("scenarios/party.toml", 503.0)] {
        let result = oddsmith(&format!("run {file} -n {battles} --format json"));
        let mut totals = BTreeMap::<String, [f64; 2]>::new();
        for table in ["outcomes", "rounds", "damage", "health"] {
            for row in result.rows(table).iter().filter(|row| row["measure"] != "blow") {
                let total = totals
                    .entry(format!("{table} {} {}", row["unit"], row["measure"]))
                    .or_default();
                *total = [total[0] + number(row, "count"), total[1] + number(row, "share")];
            }
        }
        assert_eq!(totals.len(), 2 + 3 * result.rows("units").len());
        for (histogram, [count, share]) in totals {
            assert_eq!(count, battles, "{histogram}");
            assert_near(share, 1.0, 1e-9);
        }
    }
}

#[test]
fn precision_plays_until_the_interval_is_narrow_or_the_ceiling_is_hit() {
    let result = oddsmith(&format!("run {DRAGON} --precision 0.5% --format json"));
    let summary = &result.rows("summary")[0];
    assert!(number(summary, "win_high") - number(summary, "win_low") <= 0.01);
    // 1.96² × 0.629 × 0.371 / 0.005² is 35,861.
    assert!((35_000.0..=70_000.0).contains(&number(summary, "battles")), "{summary}");
    let fixed = oddsmith(&format!("run {DRAGON} -n {} --format json", summary["battles"]));
    assert_eq!(fixed.json()["tables"], result.json()["tables"]);

    let capped = oddsmith(&format!("run {DRAGON} --precision 0.1% -n 1234 --format json"));
    assert_eq!(capped.warns("1,234 battles did not give").rows("summary")[0]["battles"], 1234);

    let line =
        format!("compare {DRAGON} always-attack potion-threshold --precision 1% --format json");
    let compared = oddsmith(&line).rows("summary");
    assert_eq!(compared[0]["battles"], compared[1]["battles"]);
}

#[test]
fn metrics_are_averaged_over_the_battles_that_they_apply_to() {
    let metrics = "[metrics]\nlength = \"round\"\nswift = { value = \"round == 1\", when = \"won\" }\n\
                   never = { value = 1, when = \"round > 5000\" }";
    let folder = Folder::new();
    folder.write("coin.toml", &format!("{COIN_DUEL}{metrics}"));
    // A round decides three times in four, and does so whoever wins.
    for (method, near) in [("--exact", 1e-9), ("-n 50k", 0.02)] {
        let rows =
            folder.oddsmith(&format!("run coin.toml {method} --format json")).rows("metrics");
        assert_near(number(&rows[0], "mean"), 4.0 / 3.0, near);
        assert_near(number(&rows[1], "mean"), 0.75, near);
        assert!(rows[2]["mean"].is_null());
    }
}

#[test]
fn mistakes_that_only_show_in_battle_are_warned_of() {
    let folder = Folder::new();
    let idle = "[policies.idle]\nrules = [\"pass if hp > 5\", \"attack\"]";
    folder.write("coin.toml", &format!("{COIN_DUEL}{idle}"));
    assert_eq!(folder.oddsmith("run coin.toml -n 100").succeeds().stderr, "");
    for (options, warning) in [
        ("--set a.aim=50", "above 1 every time"),
        ("--policy idle", "this rule never fired"),
        ("--set actions.attack.damage=hp-1", "never did any damage"),
    ] {
        let options =
            format!("{options} --set b.aim={}", if options.contains("aim") { 50.0 } else { 0.5 });
        folder.oddsmith(&format!("run coin.toml -n 100 {options}")).succeeds().warns(warning);
    }
}

#[test]
fn a_chance_above_one_is_noticed_in_blows_that_are_counted_in_bulk() {
    let folder = Folder::new();
    let text = r#"
teams = { us = "a", them = "b" }
rules.max_rounds = 3
units = { a = { stats.hp = 99, actions = "attack" }, b.stats.hp = 99 }
actions.attack = { hit = "d10 / 2 + 40", damage = "d4" }
"#;
    folder.write("slip.toml", text);
    folder.oddsmith("run slip.toml -n 100 --plain-engine").succeeds().warns("above 1 every time");
}

#[test]
fn case_all_gives_a_row_for_each_with_the_options_on_top() {
    let line =
        format!("run {DRAGON} --case all --set actions.attack.hit=50% --exact --format json");
    let rows = oddsmith(&line).rows("summary");
    assert_eq!(column(&rows, "case"), ["stage-1", "stage-2", "stage-3", "stage-4"]);
    assert_near(number(&rows[0], "mean_rounds"), 8.0 / 0.5, 1e-9);
    oddsmith(&format!("run {DRAGON} --case stage1")).is_refused("did you mean `stage-1`");
}

#[test]
fn the_later_of_a_policy_and_a_set_gives_the_param() {
    let set = "--set potion-threshold.threshold=300";
    for (options, policy) in [
        (format!("{set} --policy potion-threshold:100"), "potion-threshold:100"),
        (
            format!("{set} --set hero.policy=potion-threshold:threshold=100"),
            "potion-threshold:threshold=100",
        ),
        (format!("--policy potion-threshold:100 {set}"), "potion-threshold:300"),
        (format!("{set} --policy potion-threshold"), "potion-threshold:300"),
    ] {
        let rules = oddsmith(&format!("run {DRAGON} -n 10 {options} --format json")).rows("rules");
        assert_eq!(rules[0]["policy"], policy);
        assert_eq!(rules[0]["rule"], format!("potion if hp <= {}", &policy[policy.len() - 3..]));
    }
}

#[test]
fn completions_and_the_schema_are_printed() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        oddsmith(&format!("completions {shell}")).succeeds().says("matrix").says("vary");
    }
    assert!(oddsmith("schema").json()["properties"]["units"].is_object());
}

#[test]
fn no_bar_is_labelled_past_the_greatest_value() {
    let report = oddsmith("run scenarios/starter.toml --exact").succeeds().stdout;
    // The troll has 60 hp.
    assert!(report.contains(" 60 ") && !report.contains("60–"), "{report}");
}

#[test]
fn a_heal_without_a_target_is_shown_in_the_file_that_made_it_a_heal() {
    let folder = Folder::new();
    let rules = r#"
        teams = { left = "ann", right = "ann" }
        units.ann = { stats.hp = 5, actions = "zap" }
        actions.zap = { steps = [{ damage = 1 }] }
    "#;
    folder.write("rules.toml", rules);
    folder.write("mod.toml", "include = 'rules.toml'\nactions.zap.steps = [{ heal = 1 }]\n");
    let refused = folder.oddsmith("run mod.toml").is_refused("heals and names no target");
    assert!(refused.warns("mod.toml:2").stderr.contains("heal = 1"));
}

#[test]
fn the_report_tells_effects_from_actions() {
    let folder = Folder::new();
    let text = r#"
        teams = { left = "ann", right = "bob" }
        units.ann = { stats.hp = 9, actions = "attack" }
        units.bob = { stats.hp = 4, actions = "pass" }
        actions.attack = { damage = 1, apply = "burn" }
        effects.burn.on.turn_start.damage = 3
    "#;
    folder.write("burn.toml", text);
    folder.oddsmith("run burn.toml --exact").says("ann attack 1 100% 1 ann burn (effect) 1 3");
    let rows = folder.oddsmith("run burn.toml --exact --format json").rows("actions");
    let burn = rows.iter().find(|row| row["action"] == "burn").unwrap();
    assert_eq!(number(burn, "hit_rate"), 1.0);
}
