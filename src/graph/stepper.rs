//! Plays one stretch of battle, from a node to the next place worth pausing.

use super::Graph;
use crate::chance::Exhaustive;
use crate::engine::{BattleRunner, Choice, Fault, Mark, Phase, Snapshot};
use crate::model::{Event, Model};

pub(crate) struct Stepper<'m> {
    pub(crate) battle: BattleRunner<'m, Exhaustive, Vec<Mark>>,
    /// The state that the last stretch ended in.
    pub(crate) key: Vec<u8>,
    options: Vec<Choice>,
    /// The last state that was loaded, and its key. Every path from it starts there.
    start: (Snapshot, Vec<u8>),
    /// Pause even at a choice with one option.
    pub(super) pauses_at_every_choice: bool,
}

impl<'m> Stepper<'m> {
    /// `dice_allowance` limits the work of finding the odds of dice pools.
    pub(crate) fn new(model: &'m Model, graph: &Graph, dice_allowance: f64) -> Self {
        let battle = BattleRunner::new(
            model,
            graph.compiled.clone(),
            Exhaustive::new(dice_allowance),
            Vec::new(),
        );
        Self {
            battle,
            key: Vec::new(),
            options: Vec::new(),
            start: Default::default(),
            pauses_at_every_choice: false,
        }
    }

    pub(super) fn go_to(&mut self, key: &[u8]) {
        let (snapshot, known) = &mut self.start;
        if known == key {
            return self.battle.go_back_to(snapshot);
        }
        self.battle.load(key);
        self.battle.take_snapshot(snapshot);
        key.clone_into(known);
    }

    /// Plays the path that the chance source is on. Its marks are left in the observer.
    pub(crate) fn play(&mut self, from: &[u8], choice: Option<Choice>) -> Result<(), Fault> {
        self.go_to(from);
        self.battle.observer.clear();
        match choice {
            Some(choice) => self.battle.decide(choice)?,
            None => self.battle.step()?,
        }
        loop {
            if self.battle.state().phase == Phase::Ask && !self.pauses_at_every_choice {
                self.battle.options(&mut self.options)?;
                if let [only] = self.options[..] {
                    self.battle.decide(only)?;
                    continue;
                }
            }
            if self.should_pause() {
                self.battle.save(&mut self.key);
                return Ok(());
            }
            self.battle.step()?;
        }
    }

    /// What the last path counts as, against a budget.
    pub(super) fn work(&self) -> u64 {
        1 + self.battle.state().steps_run() / 4 + self.key.len() as u64 / 32
    }

    /// Paths that have forked are merged before anything that might fork them again.
    fn should_pause(&self) -> bool {
        let (BattleRunner { model, chance, .. }, state) = (&self.battle, self.battle.state());
        let might_roll = match state.phase {
            Phase::Over | Phase::NewRound | Phase::Ask => return true,
            Phase::Choose => model.unit(state.actor()).controller.is_none(),
            Phase::TurnEnd => model.heard.has(Event::TurnEnd) || model.heard.has(Event::AnyTurnEnd),
            Phase::RoundEnd => {
                model.heard.has(Event::RoundEnd) || model.strict || model.heard.has(Event::Enter)
            }
            Phase::Enter => model.heard.has(Event::BattleStart) || model.gauge.is_some(),
            Phase::Pick | Phase::Turn | Phase::Strike => true,
            Phase::Setup | Phase::Rest => false,
        };
        might_roll && chance.has_forked()
    }
}
