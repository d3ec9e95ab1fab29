//! `play`, with piped input.

use crate::support::{Folder, Outcome, root, run_in};

/// No roll in it can change what happens.
const CAMP: &str = r#"
teams = { guards = "knight", raiders = "orc * 2" }
units.knight = { stats = { hp = 30, armour = 1, mana = 5 }, actions = ["attack", "defend", "bolt", "bash"] }
units.orc = { stats = { hp = 9, armour = 0 }, actions = ["attack"] }
actions.attack.damage = "9 - target.armour"
actions.defend = { target = "self", apply = "braced" }
actions.bolt = { target = "enemies", cost.mana = 4, damage = 2 }
actions.bash = { cooldown = 2, apply = "dazed" }
effects.braced = { turns = 1, add.armour = 5 }
effects.dazed = { turns = 1, blocks = "all" }
"#;

/// The keys are lines, parted by commas.
fn camp(options: &str, keys: &str) -> Outcome {
    let folder = Folder::new();
    folder.write("camp.toml", CAMP);
    run_in(folder.path(), &format!("play camp.toml {options}"), &keys.replace(',', "\n"))
}

#[test]
fn a_fight_is_played_to_its_end() {
    camp("", "attack,2,1")
        .succeeds()
        .says("Targets (or `back`) 1. orc#1 (9 hp) 2. orc#2 (9 hp) target> 2 knight uses attack on orc#2")
        .says("action> 1 knight uses attack on orc#1")
        .says("Team guards wins in round 2 knight has 22 hp left");
}

#[test]
fn the_board_shows_health_raised_stats_and_what_is_left_to_spend() {
    camp("", "defend,bolt")
        .says("30/30 hp; mana 5 raiders")
        .says("24/30 hp; armour 6 (base 1), mana 5; braced (1 turn)")
        .says("8/30 hp; mana 1 raiders orc#1 ████████░░ 7/9 hp");
}

#[test]
fn an_action_is_named_numbered_begun_or_misspelt() {
    for word in ["defend", "2", "d", "DEF", "defence", "defense", " defend \r"] {
        camp("", word).succeeds().says("knight uses defend");
    }
    camp("", "att on orc 2").says("knight uses attack on orc#2");
}

#[test]
fn a_wrong_word_or_an_unusable_action_says_why_and_costs_no_turn() {
    let wrong = camp("", "dance,b,9,attack,knight,back,defend orc#1,,look")
        .succeeds()
        .says("There is no action `dance`")
        .says("`b` fits more than one action: bolt and bash")
        .says("There is no action `9`")
        .says("There is no target `knight`")
        .says("defend leaves no choice of target")
        .says("Type an action's name");
    assert!(!wrong.stdout.contains(" uses "), "{}", wrong.stdout);
    camp("", "bolt,bolt,bash 1,bash")
        .says("You cannot use bolt: it needs 4 of mana, and you have 1. action> bash 1 knight uses bash")
        .says("You cannot use bash: its cooldown has 2 turns to go");
}

#[test]
fn it_ends_cleanly_at_the_end_of_input_and_on_quit() {
    for keys in ["", "attack"] {
        assert_eq!(camp("", keys).succeeds().says("The input has ended").stderr, "");
    }
    assert!(!camp("", "quit,defend").succeeds().says("You quit").stdout.contains(" uses "));
}

#[test]
fn any_unit_or_team_can_be_played() {
    let tough = "--set orc.hp=50";
    let one = camp(&format!("--as orc#2 {tough}"), "1").says("Your move as orc#2, in round 2");
    assert!(!one.stdout.contains("Your move as orc#1"));
    camp(&format!("--as raiders {tough}"), "1,1")
        .says("Your move as orc#1, in round 1")
        .says("Your move as orc#2, in round 1");
    camp("--as knigt", "").is_refused("did you mean `knight`");
}

#[test]
fn a_player_who_cannot_act_is_not_asked() {
    camp("--as orc#1 --set units.orc.effects=dazed --set orc.hp=50", "")
        .says("orc#1 cannot act (dazed)")
        .says("Your move as orc#1, in round 2");
}

#[test]
fn a_rest_is_played_too() {
    run_in(root(), "play scenarios/magic.toml --as priest", "spark\nward\npass\n")
        .says("priest is at rest")
        .says("You cannot use spark: it works only in combat")
        .says("Your move as priest, in round 1");
}

#[test]
fn hints_give_each_options_chance_to_win() {
    run_in(root(), "play scenarios/dragon.toml --hints", "").says("1. attack: 88.40% to win");
    // Two orcs take 16 a round and one takes 8, so with 9 hp only felling one at once wins.
    camp("--hints --set knight.hp=9 --set 'units.knight.actions=[\"attack\", \"bolt\"]'", "1")
        .says("1. attack: 100% to win 2. bolt (costs 4 of mana): 0% to win")
        .says("1. orc#1 (9 hp): 100% to win");
    run_in(root(), "play scenarios/party.toml --hints --max-memory 1MB", "")
        .is_refused("without --hints");
}

/// The orcs need four blows, and get only three unless they daze the knight, who fells one a round.
#[test]
fn an_optimal_opponent_finds_the_trick() {
    let orcs = "--set 'units.orc.actions=[\"attack\", \"bash\"]' --set actions.bash.cooldown=0";
    let knight = "--set 'units.knight.actions=[\"attack\", \"pass\"]' --set rules.max_rounds=9";
    camp(&format!("--policy raiders=optimal {orcs} {knight}"), "pass,attack,1")
        .succeeds()
        .says("knight cannot act (dazed)")
        .says("Team raiders wins in round 3");
}

#[test]
fn a_mistake_in_battle_follows_the_story_so_far() {
    camp("--set 'actions.bolt.damage=1 / (mana - 1)'", "bolt")
        .is_refused("division by zero")
        .says("knight pays 4 of mana");
}
