use oddsmith::TableName::{Actions, Metrics, Units};
use oddsmith::{Decision, Encounter, Policy, Turn};

use super::{Solved, assert_stats, game, scripted, until};

/// Everyone in one wave, and no cast check that can fail.
const SURE: &str = "teams.horde = [\"imp * 2\", \"warlock\"]\ndefaults.skill = 1\n";

/// Those without a script do nothing.
fn staged(more: &str, scripts: &[(&str, &'static [&'static str])]) -> Encounter {
    let scripts = [&[("circle", &[][..]), ("horde", &[])], scripts].concat();
    scripted(game("magic", &format!("{SURE}{more}")), &scripts).build().unwrap()
}

/// The caster uses one spell whenever it can, and nobody else does anything.
fn alone(caster: &str, spell: &str, more: &str) -> Solved {
    let more = format!("policies = {{ idle = {{}}, only.rules = \"{spell}\" }}\n{more}");
    let policies = [("circle", "idle"), ("horde", "idle"), (caster, "only")];
    let given =
        policies.iter().try_fold(game("magic", &more), |it, (who, what)| it.policy(who, what));
    Solved::of(&given.unwrap())
}

#[test]
fn only_magic_that_works_anywhere_can_be_cast_at_rest() {
    struct Watchful;
    impl Policy for Watchful {
        fn choose(&self, turn: &mut Turn<'_>) -> Decision {
            assert_eq!(turn.actions(), ["mend", "ward", "spark"]);
            Decision::action("spark")
        }

        fn rest(&self, turn: &mut Turn<'_>) -> Decision {
            assert_eq!(turn.actions(), ["pass", "mend", "ward"]);
            Decision::action(if turn.stat("priest", "warded") == Some(0.0) {
                "ward"
            } else {
                "pass"
            })
        }
    }
    let scenario = game("magic", "").register("watchful", Watchful).policy("priest", "watchful");
    let encounter = scenario.unwrap().build().unwrap();
    let mut battle = encounter.battle(1, 1).unwrap();
    until(&mut battle, "priest", "ward");
    assert_eq!(battle.round(), 0);
    until(&mut battle, "priest", "spark");

    let refusal = game("magic", "policies.priest.rest = \"spark\"").build().unwrap_err();
    assert!(refusal.to_string().contains("anywhere"), "{refusal}");
}

/// d20 + 2 reaches a will of 10 on 13 faces, and 1d4 + 3 averages 5.5.
#[test]
fn the_cast_check_comes_first_then_the_defence_then_the_result() {
    alone("priest", "spark", "rules.max_rounds = 1")
        .has(Actions, &["priest", "spark"], "success_rate", 0.9)
        .has(Actions, &["priest", "spark"], "hit_rate", 0.65)
        .has(Units, &["priest"], "mean_dealt", 0.9 * 0.65 * 5.5);
}

#[test]
fn a_group_spell_strikes_at_once_through_each_resistance() {
    let encounter = staged("", &[("pyromancer", &["fireball"])]);
    let mut battle = encounter.battle(1, 1).unwrap();
    until(&mut battle, "pyromancer", "fireball");
    assert_stats(&battle, &[("imp#1.hp", 16 - 7), ("imp#2.hp", 16 - 7), ("warlock.hp", 36 - 10)]);
    assert_stats(&battle, &[("pyromancer.mana", 230 - 150), ("priest.hp", 38)]);
}

#[test]
fn a_group_effect_lasts_four_turns_of_each_holder() {
    let encounter = staged("", &[("priest", &["ward"])]);
    let mut battle = encounter.battle(1, 1).unwrap();
    for bonus in [3, 3, 3, 3, 0] {
        until(&mut battle, "warlock", "pass");
        assert_stats(&battle, &[("pyromancer.will", 10 + bonus), ("priest.will", 14 + bonus)]);
        assert_stats(&battle, &[("warlock.will", 13)]);
    }
}

#[test]
fn a_periodic_spell_burns_one_unit_three_times() {
    let encounter = staged("", &[("pyromancer", &["ignite on imp#2"])]);
    let mut battle = encounter.battle(1, 1).unwrap();
    until(&mut battle, "pyromancer", "ignite");
    assert_stats(&battle, &[("imp#2.hp", 16), ("imp#2.burning", 1)]);
    for hp in [13, 10, 7, 7] {
        until(&mut battle, "warlock", "pass");
        assert_stats(&battle, &[("imp#2.hp", hp), ("imp#1.hp", 16)]);
    }
}

#[test]
fn each_delayed_spell_strikes_after_two_turns_of_its_victim() {
    let encounter = staged("", &[("warlock", &["doom on priest"; 2])]);
    let mut battle = encounter.battle(1, 1).unwrap();
    for hp in [38, 38, 26, 14, 14] {
        until(&mut battle, "imp#1", "pass");
        assert_stats(&battle, &[("priest.hp", hp), ("pyromancer.hp", 34)]);
    }
}

#[test]
fn healing_is_resisted_too() {
    for (effects, hp) in [("[]", 38 + 4), ("\"hexed\"", 38 + 2)] {
        let more = format!("units.priest = {{ stats.max_hp = 50, effects = {effects} }}");
        let encounter = staged(&more, &[("priest", &["mend on priest"])]);
        let mut battle = encounter.battle(1, 1).unwrap();
        until(&mut battle, "priest", "mend");
        assert_stats(&battle, &[("priest.hp", hp)]);
    }
}

#[test]
fn hardcore_mana_burns_for_each_target_though_the_cast_fails_and_a_potion_still_works() {
    let more = "units.pyromancer.stats = { mana = 70, max_hp = 40 }";
    let encounter = staged(more, &[("pyromancer", &["fireball", "potion"])]);
    let mut battle = encounter.battle(1, 1).unwrap();
    until(&mut battle, "pyromancer", "fireball");
    assert_stats(&battle, &[("imp#1.hp", 9), ("imp#2.hp", 16), ("warlock.hp", 36)]);
    assert_stats(&battle, &[("pyromancer.mana", 70 - 150)]);
    until(&mut battle, "pyromancer", "potion");
    assert_stats(&battle, &[("pyromancer.hp", 35), ("pyromancer.mana", -80), ("priest.hp", 38)]);
}

#[test]
fn hardcore_mana_burns_for_an_effect_spell_too() {
    let more = r#"units.pyromancer = { stats.mana = 100, actions = "wildfire" }
        actions.wildfire.target = "enemies"
        actions.wildfire.steps = [{ to = "self", change.mana = -50 }, { hit = "mana >= 0", apply = "burning" }]"#;
    let encounter = staged(more, &[("pyromancer", &["wildfire"])]);
    let mut battle = encounter.battle(1, 1).unwrap();
    until(&mut battle, "pyromancer", "wildfire");
    assert_stats(&battle, &[("imp#1.burning", 1), ("imp#2.burning", 1), ("warlock.burning", 0)]);
    assert_stats(&battle, &[("pyromancer.mana", -50)]);
}

#[test]
fn a_hex_seeks_a_random_living_enemy_that_lacks_it_and_then_finds_nobody() {
    let hexing = |rounds: u32, more: &str| {
        let setting = r#"actions.hex.hit = true
            effects.hexed.turns = 99
            metrics = { on_priest = "priest.hexed", left = "warlock.mana" }"#;
        alone("warlock", "hex", &format!("{SURE}rules.max_rounds = {rounds}\n{setting}\n{more}"))
    };
    hexing(1, "").has(Metrics, &["on_priest"], "mean", 0.5);
    hexing(2, "").has(Metrics, &["on_priest"], "mean", 1.0);
    hexing(9, "").has(Actions, &["warlock", "hex"], "uses_per_battle", 2.0).has(
        Metrics,
        &["left"],
        "mean",
        60.0 - 2.0 * 15.0,
    );
    let fallen = "units.pyromancer.effects = \"faint\"\neffects.faint.on.battle_start.damage = 99";
    hexing(1, fallen).has(Metrics, &["on_priest"], "mean", 1.0);
}
