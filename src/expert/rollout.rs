//! Plays one copy of the battle from a choice to its end, and scores how it ends.

use std::sync::Arc;

use crate::chance::{Seeded, Stream};
use crate::engine::{BattleRunner, Choice, Compiled, Fault, Phase, Snapshot};
use crate::ids::TeamId;
use crate::model::Model;
use crate::program::{Native, Profile};

/// The share of the experts' later choices that are made at random. Their plans alone would never find a combination.
const RANDOMNESS: f64 = 0.5;

/// What ending at full health, or taking all the enemy's, adds to a score. A win adds 1.
const WORTH_OF_HEALTH: f64 = 0.05;
/// What each round takes off, up to [`MOST_COSTLY_ROUNDS`] of them.
const COST_OF_ROUND: f64 = 0.0005;
const MOST_COSTLY_ROUNDS: u32 = 100;

pub(super) struct Rollouts<'m> {
    battle: BattleRunner<'m, Seeded, ()>,
    compiled: Arc<Compiled>,
    start: Snapshot,
    seed: u64,
    round: u32,
    team: TeamId,
    /// The `hp` of the team, and of all others, at the choice.
    health: [f64; 2],
}

impl<'m> Rollouts<'m> {
    pub(super) fn new(model: &'m Model, compiled: Arc<Compiled>, key: &[u8], round: u32) -> Self {
        let mut battle =
            BattleRunner::new(model, compiled.clone(), Seeded::new(Stream::new(0), 0), ());
        battle.look_ahead_from(key, round, RANDOMNESS);
        let (mut start, mut known) = (Snapshot::default(), Vec::new());
        battle.take_snapshot(&mut start);
        battle.save(&mut known);
        let seed = known
            .iter()
            .fold(u64::from(round), |seed, &byte| Stream::new(seed ^ u64::from(byte)).seed());
        let team = model.unit(battle.state().actor()).team;
        let mut rollouts = Self { battle, compiled, start, seed, round, team, health: [0.0; 2] };
        rollouts.health = rollouts.health();
        rollouts
    }

    pub(super) fn run_on(&mut self, native: Option<&'m Native>) {
        self.battle.native = native;
    }

    pub(super) fn profile(&mut self, options: &[Choice], battles: u64) -> Profile {
        self.battle.interpreter.profile = Some(Profile::new(&self.compiled.program));
        for (number, &option) in (0..battles).zip(options.iter().cycle()) {
            self.score(Some(option), number);
        }
        self.battle.interpreter.profile.take().unwrap_or_default()
    }

    /// With no choice, the plan makes it. A copy that meets a mistake in the scenario counts as lost.
    pub(super) fn score(&mut self, choice: Option<Choice>, number: u64) -> f64 {
        if self.play(choice, number).is_err() {
            return -1.0;
        }
        let (state, [own, others]) = (self.battle.state(), self.health());
        let has_won = state.outcome().and_then(|outcome| self.battle.model.winner(outcome))
            == Some(self.team);
        // Each share is 1 for a side that has lost nothing, and stays below 2 however much it has gained.
        let [own, others] = [(own, self.health[0]), (others, self.health[1])]
            .map(|(now, then)| 2.0 * now / (now + then).max(1.0));
        let rounds = state.round().saturating_sub(self.round).min(MOST_COSTLY_ROUNDS);
        f64::from(has_won) + WORTH_OF_HEALTH * (own - others) - COST_OF_ROUND * f64::from(rounds)
    }

    /// Each turn's dice depend only on the copy's number and the turn, so that every option meets the same luck.
    fn play(&mut self, choice: Option<Choice>, number: u64) -> Result<(), Fault> {
        let (battle, stream) = (&mut self.battle, Stream::new(self.seed.wrapping_add(number)));
        battle.go_back_to(&self.start);
        battle.chance = Seeded::new(stream, 0);
        match choice {
            Some(choice) => battle.decide(choice)?,
            None => battle.follow_plan()?,
        }
        let mut turn = (0, 0);
        while battle.state().phase != Phase::Over {
            let (state, round) = (battle.state(), battle.state().round());
            turn = (
                round,
                state.place_in_order().unwrap_or(if turn.0 == round { turn.1 + 1 } else { 0 }),
            );
            battle.chance = Seeded::new(stream, (u64::from(round) << 32) + turn.1 as u64 + 1);
            battle.step()?;
        }
        Ok(())
    }

    fn health(&self) -> [f64; 2] {
        let mut sums = [0.0; 2];
        for (unit, &hp) in self.battle.model.units.iter().zip(self.battle.state().health()) {
            sums[usize::from(unit.team != self.team)] += hp as f64;
        }
        sums
    }
}
