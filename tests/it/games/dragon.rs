use oddsmith::Scenario;
use oddsmith::TableName::{Actions, Damage, Health, Summary, Units};

use super::{Solved, assert_stats, game, scripted, until};
use crate::support::assert_near;

fn stage(number: u32) -> Scenario {
    game("dragon", "").case(&format!("stage-{number}")).unwrap()
}

#[test]
fn in_stage_1_only_the_hero_acts_and_needs_eight_hits_at_three_in_four() {
    Solved::of(&stage(1))
        .has(Summary, &[], "mean_rounds", 32.0 / 3.0)
        .has(Summary, &[], "win_rate", 1.0)
        .has(Actions, &["hero", "attack"], "hit_rate", 0.75)
        .has(Damage, &["hero", "blow"], "low", 120.0 + 250.0 - 120.0)
        .has(Damage, &["hero", "blow"], "share", 1.0)
        .has(Units, &["hero"], "mean_taken", 0.0);
}

#[test]
fn in_stage_2_the_dragon_sleeps_or_bites_at_even_odds() {
    Solved::of(&stage(2).set("rules.max_rounds", 4).unwrap())
        .has(Actions, &["dragon", "sleep"], "uses_per_battle", 2.0)
        .has(Actions, &["dragon", "bite"], "uses_per_battle", 2.0)
        .has(Units, &["hero"], "mean_taken", 2.0 * (150.0 - 100.0));
}

#[test]
fn in_stage_3_the_shield_is_added_once_and_lasts_until_the_dragon_has_acted() {
    let twice = stage(3).set("dragon.str", 400).unwrap().set("actions.defend.repeat", 2).unwrap();
    let scripts = [("hero", &["defend", "defend", "pass"][..]), ("dragon", &["bite"; 3])];
    let encounter = scripted(twice, &scripts).build().unwrap();
    let mut battle = encounter.battle(1, 1).unwrap();
    for (action, defence, hp) in [("defend", 250, 850), ("defend", 250, 700), ("pass", 100, 400)] {
        until(&mut battle, "hero", action);
        assert_stats(&battle, &[("hero.defence", defence), ("dragon.hp", 2000)]);
        until(&mut battle, "dragon", "bite");
        assert_stats(&battle, &[("hero.hp", hp)]);
    }
}

#[test]
fn in_stage_4_half_of_the_attacks_are_fireballs() {
    let solved = Solved::of(&stage(4));
    let [sleep, bite, fireball] = ["sleep", "bite", "fireball"].map(|it| solved.uses("dragon", it));
    assert!(bite > 1.0);
    assert_near(fireball, bite, 1e-9);
    assert_near(sleep, bite + fireball, 1e-9);
}

#[test]
fn a_fireball_ignores_armour_and_a_shield_turns_it() {
    let scripts = [("hero", &["pass", "defend"][..]), ("dragon", &["fireball"; 2])];
    let armoured = stage(4).set("hero.defence", 5000).unwrap().set("hero.shield", 1).unwrap();
    let encounter = scripted(armoured, &scripts).build().unwrap();
    let mut battle = encounter.battle(1, 1).unwrap();
    for _ in 0..2 {
        until(&mut battle, "dragon", "fireball");
        assert_stats(&battle, &[("hero.hp", 1000 - 2 * 150)]);
    }
}

#[test]
fn the_one_potion_heals_500_and_costs_the_turn() {
    let scripts =
        [("hero", &["pass", "pass", "potion", "potion"][..]), ("dragon", &["fireball"; 2])];
    let encounter = scripted(stage(4), &scripts).build().unwrap();
    let mut battle = encounter.battle(1, 1).unwrap();
    until(&mut battle, "hero", "potion");
    assert_stats(&battle, &[("hero.hp", 900), ("hero.potions", 0), ("dragon.hp", 2000)]);
    assert_eq!(battle.step().unwrap().unwrap().unit, "dragon");
    assert!(battle.step().unwrap_err().to_string().contains("`potion`, which is not usable"));
}

#[test]
fn health_never_goes_below_0() {
    Solved::of(&stage(1).set("dragon.hp", 260).unwrap())
        .has(Health, &["dragon"], "low", 0.0)
        .has(Health, &["dragon"], "share", 1.0)
        .has(Units, &["hero"], "mean_dealt", 260.0)
        .has(Units, &["hero"], "mean_overkill", 240.0);
}

#[test]
fn a_blow_weaker_than_the_armour_does_not_heal() {
    let scripts = [("hero", &[][..]), ("dragon", &["fireball", "bite"])];
    let encounter = scripted(stage(4).set("hero.defence", 190).unwrap(), &scripts).build().unwrap();
    let mut battle = encounter.battle(1, 1).unwrap();
    until(&mut battle, "dragon", "bite");
    assert_stats(&battle, &[("hero.hp", 700)]);
}
