use oddsmith::Encounter;
use oddsmith::TableName::{Actions, Metrics, Summary};

use super::{Solved, assert_stats, game, scripted, until};

/// All three classes, and a brute who strikes after them.
const AMBUSH: &str = r#"
rules.initiative = { by = "0", ties = "listed" }
teams = { left = ["warrior", "mage", "archer"], right = "brute" }
units.brute = { stats = { hp = 500, defense = 8 }, actions = ["tap", "jab", "smash"] }
actions.tap = { damage = 3, type = "physical" }
actions.jab = { damage = 30, type = "physical" }
actions.smash = { damage = 40, type = "physical" }
"#;

fn ambush(mage: &'static [&'static str], brute: &'static [&'static str]) -> Encounter {
    let scripts = [("left", &[][..]), ("mage", mage), ("brute", brute)];
    scripted(game("classes", AMBUSH), &scripts).build().unwrap()
}

#[test]
fn the_mage_is_hit_casts_and_heals_and_the_warrior_is_hit() {
    let encounter = ambush(&["pass", "healing-light"], &["jab on mage", "smash on warrior"]);
    let mut battle = encounter.battle(1, 1).unwrap();
    assert_stats(&battle, &[("mage.hp", 80), ("mage.defense", 5), ("mage.mana", 100)]);
    assert_stats(&battle, &[("warrior.hp", 150), ("warrior.defense", 15)]);
    until(&mut battle, "brute", "jab");
    assert_stats(&battle, &[("mage.hp", 55)]);
    until(&mut battle, "mage", "healing-light");
    assert_stats(&battle, &[("mage.mana", 75), ("mage.hp", 75)]);
    until(&mut battle, "brute", "smash");
    assert_stats(&battle, &[("warrior.hp", 125), ("mage.hp", 75), ("archer.hp", 100)]);
    assert_eq!(battle.outcome(), None);
}

#[test]
fn a_blow_does_at_least_1_and_healing_stops_at_full_health() {
    let encounter = ambush(&["pass", "healing-light"], &["tap on mage"]);
    let mut battle = encounter.battle(1, 1).unwrap();
    until(&mut battle, "brute", "tap");
    assert_stats(&battle, &[("mage.hp", 79)]);
    until(&mut battle, "mage", "healing-light");
    assert_stats(&battle, &[("mage.hp", 80)]);
}

#[test]
fn a_spell_without_enough_mana_is_refused_and_costs_nothing() {
    let more =
        "units.mage = { stats.mana = 49, policy = \"healer:80\" }\nmetrics.left = \"mage.mana\"";
    Solved::of(&game("classes", more))
        .has(Actions, &["mage", "healing-light"], "uses_per_battle", 1.0)
        .has(Metrics, &["left"], "mean", 24.0);
}

/// The mage and the archer each need four blows. The warrior needs 6 and 10, against their 8 and 15.
#[test]
fn who_starts_decides_only_between_mage_and_archer() {
    let brawl = game("classes", "").policy("mage", "always-attack").unwrap();
    Solved::of(&brawl).has(Summary, &[], "win_rate", 0.5).has(Summary, &[], "mean_rounds", 4.0);
    for (foe, rounds) in [("mage", 6.0), ("archer", 10.0)] {
        let duel = brawl.clone().team("left", "warrior").unwrap().team("right", foe).unwrap();
        Solved::of(&duel).has(Summary, &[], "win_rate", 1.0).has(
            Summary,
            &[],
            "mean_rounds",
            rounds,
        );
    }
}

#[test]
fn each_class_narrates_its_own_attack() {
    let encounter = game("classes", AMBUSH).build().unwrap();
    let mut battle = encounter.battle(1, 1).unwrap();
    for (unit, action, words, hp) in [
        ("warrior", "sword", "Thorin brings his sword down on brute!", 500 - 12),
        ("mage", "fireball", "Gandalf hurls a fireball at brute!", 488 - 27),
        ("archer", "arrow", "Legolas sends an arrow flying at brute!", 461 - 17),
    ] {
        until(&mut battle, unit, action);
        assert!(battle.story().concat().contains(words), "{words}");
        assert_stats(&battle, &[("brute.hp", hp)]);
    }
}
