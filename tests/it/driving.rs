//! Battles that a program drives and clones.

use oddsmith::{Battle, Decision, ErrorKind, Policy, Scenario, Turn};

use crate::support::{COIN_DUEL, assert_near, root};

/// Each example game, with the name of its first team.
fn games() -> Vec<(Scenario, String)> {
    let files = std::fs::read_dir(root().join("scenarios")).unwrap().map(|it| it.unwrap().path());
    let games = files.filter(|path| path.extension().is_some_and(|it| it == "toml")).map(|path| {
        let scenario = Scenario::load(path).unwrap();
        let team = scenario.build().unwrap().battle(1, 1).unwrap().teams()[0].to_owned();
        (scenario, team)
    });
    let games: Vec<_> = games.collect();
    assert!(games.len() >= 11);
    games
}

/// It takes all sorts of options, and goes only by what the turn shows.
struct Wanderer;

impl Policy for Wanderer {
    fn choose(&self, turn: &mut Turn<'_>) -> Decision {
        let (options, hp) = (turn.options(), turn.stat(turn.unit(), "hp").unwrap());
        options[(turn.round() as usize + hp as usize) % options.len()].clone()
    }
}

/// Plays one action or makes one choice, and says whether there was any.
fn go_on(battle: &mut Battle<'_>) -> bool {
    if battle.step().unwrap().is_some() {
        return true;
    }
    let Some(mut turn) = battle.next_turn().unwrap() else { return false };
    let decision = if turn.is_resting() { Decision::pass() } else { Wanderer.choose(&mut turn) };
    battle.choose(&decision).unwrap();
    true
}

/// The whole story, and how each unit stands at its end.
fn play_out(mut battle: Battle<'_>) -> Vec<String> {
    while go_on(&mut battle) {}
    let mut lines = battle.story();
    for unit in battle.teams().into_iter().flat_map(|team| battle.units(team)) {
        lines.push(format!("{unit} has {}", battle.stat(unit, "hp").unwrap()));
    }
    lines.push(format!("{} in round {}", battle.outcome().unwrap(), battle.round()));
    lines
}

#[test]
fn in_every_example_game_a_clone_plays_on_as_its_original_does() {
    for (scenario, team) in games() {
        for players in [&[][..], &[&*team]] {
            let encounter = scenario.build_with_players(players).unwrap();
            let mut original = encounter.battle(5, 2).unwrap();
            let undisturbed = play_out(encounter.battle(5, 2).unwrap());
            for moment in 0.. {
                if moment < 12 || moment % 23 == 0 {
                    assert_eq!(play_out(original.clone()), undisturbed, "{scenario:?} at {moment}");
                    // What another clone does must leave no trace.
                    let mut other = original.clone();
                    other.reseed(moment);
                    go_on(&mut other);
                }
                if !go_on(&mut original) {
                    break;
                }
            }
            assert_eq!(play_out(original), undisturbed, "{scenario:?}");
        }
    }
}

#[test]
fn in_every_example_game_a_player_gets_the_battle_of_a_policy_that_chooses_alike() {
    for (scenario, team) in games() {
        let ruled = scenario.register("wanderer", Wanderer).policy(&team, "wanderer").unwrap();
        let [by_policy, by_player] = [&[][..], &[&*team]].map(|players| {
            play_out(ruled.build_with_players(players).unwrap().battle(3, 1).unwrap())
        });
        assert_eq!(by_player, by_policy, "{ruled:?}");
    }
}

#[test]
fn reseeded_clones_have_the_odds_of_their_choice() {
    let encounter = Scenario::parse(COIN_DUEL).unwrap().build_with_players(&["a"]).unwrap();
    let mut battle = encounter.battle(1, 1).unwrap();
    battle.next_turn().unwrap();
    // Whoever strikes first wins 2/3 of battles, and to pass is to strike second.
    for (first, chance) in [(Decision::action("attack"), 2.0 / 3.0), (Decision::pass(), 1.0 / 3.0)]
    {
        let wins = (0..4_000).filter(|&seed| {
            let mut trial = battle.clone();
            trial.reseed(seed);
            trial.choose(&first).unwrap();
            play_out(trial).last().unwrap().starts_with("left")
        });
        assert_near(wins.count() as f64 / 4_000.0, chance, 0.03);
    }
}

#[test]
fn a_battle_waits_for_its_player_and_survives_a_wrong_choice() {
    let scenario = Scenario::parse(COIN_DUEL).unwrap().team("right", "b:2").unwrap();
    let encounter = scenario.set("a.aim", 1).unwrap().build_with_players(&["left"]).unwrap();
    let (mut battle, attack) = (encounter.battle(1, 1).unwrap(), Decision::action("attack"));
    assert_eq!(battle.choose(&attack).unwrap_err().kind(), ErrorKind::Decision);
    assert_eq!((battle.step().unwrap(), battle.outcome()), (None, None));
    for wrong in [Decision::action("atack"), attack.clone().on("a")] {
        assert_eq!(battle.choose(&wrong).unwrap_err().kind(), ErrorKind::Decision);
    }
    let turn = battle.next_turn().unwrap().unwrap();
    assert_eq!(turn.unit(), "a");
    assert_eq!(turn.options(), [attack.clone().on("b#1"), attack.clone().on("b#2")]);
    battle.choose(&attack.on("b#2")).unwrap();
    assert_eq!(battle.step().unwrap().map(|step| (step.unit, step.action)), Some(("a", "attack")));
    let hp = battle.units("right").into_iter().map(|unit| battle.stat(unit, "hp").unwrap());
    assert_eq!(hp.collect::<Vec<_>>(), [1.0, 0.0]);
}

#[test]
fn a_player_can_face_perfect_play() {
    let scenario = Scenario::parse(COIN_DUEL).unwrap().policy("b", "optimal").unwrap();
    let encounter = scenario.build_with_players(&["a"]).unwrap();
    let mut battle = encounter.battle(1, 1).unwrap();
    assert_eq!(battle.next_turn().unwrap().unwrap().unit(), "a");
    assert_eq!(battle.choose(&Decision::pass()).unwrap_err().kind(), ErrorKind::Decision);
    assert!(play_out(battle).iter().any(|line| line.ends_with("has 0")));
}
