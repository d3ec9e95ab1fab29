//! A game's loop, with the rules left to oddsmith. Run it with `cargo run --example game_loop`.
//!
//! Where a game would wait for a key, this tries each option on clones of the battle and takes the best.

use oddsmith::{Battle, Decision, Error, Scenario};

const TRIALS: u64 = 200;

/// A later option must win this many more trials to be preferred, or luck would choose it.
const CLEAR_GAIN: u64 = 15;

fn main() -> Result<(), Error> {
    let scenario = Scenario::parse(include_str!("../scenarios/dragon.toml"))?;
    let encounter = scenario.build_with_players(&["hero"])?;
    let mut battle = encounter.battle(1, 1)?;
    while let Some(turn) = battle.next_turn()? {
        let options = turn.options();
        show(&mut battle);
        let mut best = (0, &options[0]);
        for option in &options {
            let wins = wins_after(&battle, option)?;
            println!("      ({} wins {wins} of {TRIALS} trials)", option.name());
            if wins > best.0 + CLEAR_GAIN {
                best = (wins, option);
            }
        }
        battle.choose(best.1)?;
    }
    show(&mut battle);
    println!("The outcome is: {}", battle.outcome().unwrap_or_default());
    Ok(())
}

fn show(battle: &mut Battle<'_>) {
    battle.story().iter().for_each(|line| println!("{line}"));
}

/// How many trials the hero wins by taking this option, and attacking from then on.
fn wins_after(battle: &Battle<'_>, option: &Decision) -> Result<u64, Error> {
    let mut wins = 0;
    for seed in 0..TRIALS {
        let mut trial = battle.clone();
        // With its original's dice, the clone would know the future.
        trial.reseed(seed);
        trial.choose(option)?;
        while trial.next_turn()?.is_some() {
            trial.choose(&Decision::action("attack"))?;
        }
        wins += u64::from(trial.outcome() == Some("heroes"));
    }
    Ok(wins)
}
