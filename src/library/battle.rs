//! One battle, followed an action at a time.

use std::cell::RefCell;
use std::fmt;

use super::on_a_deep_stack;
use crate::analysis::story::{self, Chronicle, Narrator};
use crate::diagnostic::{Diagnostic, Error};
use crate::engine;
use crate::fight::Fight;
use crate::policy::Turn;
use crate::sample::Rolls;

/// A scenario that has been checked, from [`Scenario::build`](super::Scenario::build).
pub struct Encounter {
    pub(super) fight: Fight,
}

impl Encounter {
    /// The battle that sampling plays under this seed and number (from 1), before anyone has acted.
    ///
    /// ```
    /// let encounter = oddsmith::Scenario::load("scenarios/dragon.toml")?.build()?;
    /// let mut battle = encounter.battle(1, 7)?;
    /// assert_eq!(battle.stat("dragon", "hp"), Some(2000.0));
    /// while let Some(step) = battle.step()? {
    ///     println!("round {}: {} used {}", battle.round(), step.unit, step.action);
    /// }
    /// let loser = if battle.outcome() == Some("heroes") { "dragon" } else { "hero" };
    /// assert_eq!(battle.stat(loser, "hp"), Some(0.0));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn battle(&self, seed: u64, number: u64) -> Result<Battle<'_>, Error> {
        if number == 0 {
            return Err(Diagnostic::error("battles are numbered from 1").into());
        }
        self.start(on_a_deep_stack(|| Ok(self.fight.sampler().rolls(seed, number)))?)
    }

    /// Battles 1, 2, 3 and so on of a seed. For many, this is much quicker than [`Self::battle`].
    pub fn battles(
        &self,
        seed: u64,
    ) -> Result<impl Iterator<Item = Result<Battle<'_>, Error>>, Error> {
        let sampler = on_a_deep_stack(|| Ok(self.fight.sampler()))?;
        Ok((1..).map(move |number| self.start(sampler.rolls(seed, number))))
    }

    fn start(&self, rolls: Rolls) -> Result<Battle<'_>, Error> {
        let (fight, model) = (&self.fight, self.fight.model());
        let mut battle = on_a_deep_stack(|| Ok(fight.narrated(rolls, Chronicle::new(model))))?;
        story::advance(fight, &mut battle)?;
        Ok(Battle { fight, battle: battle.into(), narrator: Narrator::new(model), failure: None })
    }
}

/// A battle that can be stepped and read, but not changed. Units are named as in the tables: `goblin#2`.
pub struct Battle<'a> {
    fight: &'a Fight,
    /// Reading a stat uses the engine's working memory.
    battle: RefCell<engine::Battle<'a, Rolls, Chronicle<'a>>>,
    narrator: Narrator<'a>,
    failure: Option<Diagnostic>,
}

/// An action that a unit has taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step<'a> {
    /// Who took it.
    pub unit: &'a str,
    /// Its name, which may be `pass`.
    pub action: &'a str,
}

impl<'a> Battle<'a> {
    /// Plays to the end of the next action, in a turn or at rest. `None` means that the battle ended first.
    pub fn step(&mut self) -> Result<Option<Step<'a>>, Error> {
        let (model, battle) = (self.fight.model(), self.battle.get_mut());
        while self.failure.is_none() && battle.state().outcome().is_none() {
            self.failure = story::advance(self.fight, battle).err();
            if let (Some((unit, deed)), None) = (battle.observer.chosen.take(), &self.failure) {
                let deed = &model.deeds[deed.index()];
                return Ok(Some(Step { unit: &model.unit(unit).label, action: &deed.name }));
            }
        }
        self.failure.clone().map_or(Ok(None), |failure| Err(failure.into()))
    }

    /// A unit's stat under its effects, or an effect's stacks. It is `None` for a name that the unit lacks,
    /// and for a stat that is rolled each time it is read.
    pub fn stat(&self, unit: &str, name: &str) -> Option<f64> {
        Turn::viewing(&mut self.battle.borrow_mut()).stat(unit, name)
    }

    /// A unit's stat whose value is a word.
    pub fn word(&self, unit: &str, name: &str) -> Option<String> {
        Turn::viewing(&mut self.battle.borrow_mut()).word(unit, name).map(str::to_owned)
    }

    /// The round's number, from 1; it is 0 before the first.
    pub fn round(&self) -> u32 {
        self.battle.borrow().state().round()
    }

    /// Once the battle is over: the winning team's name, `draw`, `timeout` or an `end` word.
    pub fn outcome(&self) -> Option<&'a str> {
        let outcome = self.battle.borrow().state().outcome().filter(|_| self.failure.is_none())?;
        Some(&self.fight.model().outcomes[outcome.index()])
    }

    /// What has happened since this was last called, in the words of `replay`, which may change.
    pub fn story(&mut self) -> Vec<String> {
        self.narrator.catch_up(&mut self.battle.get_mut().observer)
    }
}

impl fmt::Debug for Encounter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Encounter")
            .field("title", &self.fight.model().title)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Battle<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (round, outcome) = (self.round(), self.outcome());
        out.debug_struct("Battle")
            .field("round", &round)
            .field("outcome", &outcome)
            .finish_non_exhaustive()
    }
}
