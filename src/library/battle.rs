//! One battle, followed or driven an action at a time.

use std::cell::RefCell;
use std::fmt;

use super::on_a_deep_stack;
use crate::analysis::story::{self, EventLog, Narrator};
use crate::chance::{Seeded, Stream};
use crate::diagnostic::{Diagnostic, Error, ErrorKind};
use crate::engine::{self, Choice, Phase};
use crate::fight::Fight;
use crate::ids::{TeamId, UnitId};
use crate::policy::{self, Decision, Turn};
use crate::sample::Rolls;

/// A scenario that has been checked, from [`Scenario::build`](super::Scenario::build).
pub struct Encounter {
    pub(super) fight: Fight,
    /// The units that the caller chooses for.
    pub(super) players: Vec<UnitId>,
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
        let mut battle = on_a_deep_stack(|| Ok(fight.narrated(rolls, EventLog::new(model))))?;
        story::advance(fight, &mut battle)?;
        Ok(Battle {
            fight,
            players: &self.players,
            battle: battle.into(),
            narrator: Narrator::new(model),
            options: Vec::new(),
            failure: None,
        })
    }
}

/// A battle under way. Units are named as in the tables: `goblin#2`.
///
/// A clone has the same dice, so with the same choices it plays on exactly as its original does.
#[derive(Clone)]
pub struct Battle<'a> {
    fight: &'a Fight,
    players: &'a [UnitId],
    /// Reading a stat uses the engine's working memory.
    battle: RefCell<engine::BattleRunner<'a, Rolls, EventLog<'a>>>,
    narrator: Narrator<'a>,
    /// Those of the last player to be asked.
    options: Vec<Choice>,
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
    /// Plays to the end of the next action, in a turn or at rest. `None` means that the battle ended first,
    /// or that it waits for a player's choice.
    pub fn step(&mut self) -> Result<Option<Step<'a>>, Error> {
        let model = self.fight.model();
        while self.failure.is_none() {
            if let Some((unit, ability)) = self.battle.get_mut().observer.chosen.take() {
                let ability = &model.abilities[ability.index()];
                return Ok(Some(Step { unit: &model.unit(unit).label, action: &ability.name }));
            }
            if self.outcome().is_some() || self.is_waiting() {
                break;
            }
            self.failure = story::advance(self.fight, self.battle.get_mut()).err();
        }
        self.failure.clone().map_or(Ok(None), |failure| Err(failure.into()))
    }

    /// Plays on until a player has to choose, and shows that choice. `None` means that the battle is over.
    /// Until the choice is made, it shows the same one again.
    ///
    /// ```
    /// let encounter = oddsmith::Scenario::load("scenarios/dragon.toml")?.build_with_players(&["hero"])?;
    /// let mut battle = encounter.battle(1, 1)?;
    /// while let Some(turn) = battle.next_turn()? {
    ///     assert_eq!(turn.unit(), "hero");
    ///     let options = turn.options();
    ///     battle.choose(&options[0])?;
    /// }
    /// assert!(battle.outcome().is_some());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn next_turn(&mut self) -> Result<Option<Turn<'_>>, Error> {
        while self.step()?.is_some() {}
        self.turn()
    }

    /// Makes the choice that the battle waits for. One that is refused leaves the battle as it was.
    pub fn choose(&mut self, decision: &Decision) -> Result<(), Error> {
        let refusal = |why: &str| Diagnostic::error(why).of_kind(ErrorKind::Decision);
        let Some(turn) = self.turn()? else {
            let error = refusal("the battle is not waiting for a player's choice");
            return Err(error.help("choose only after `next_turn` has given a turn").into());
        };
        let choice = policy::check(decision, &turn, format_args!("the player"))?;
        let is_offered = self.options.iter().any(|option| option.action == choice.action);
        if self.fight.perfect().is_some() && !is_offered {
            let error =
                refusal("a fight with an `optimal` unit is solved only for the options offered");
            return Err(error.help("list `pass` among the player's actions").into());
        }
        let battle = self.battle.get_mut();
        self.failure = battle.decide(choice).err().map(|fault| fault.explain(battle.model));
        if let Some(failure) = &self.failure {
            return Err(failure.clone().into());
        }
        story::note_modified_stats(battle);
        Ok(())
    }

    /// Gives the battle other dice from here on, so that a clone can try a choice without knowing the rolls to come.
    pub fn reseed(&mut self, seed: u64) {
        // No sampled battle has the number 0.
        self.battle.get_mut().chance = Rolls::Seeded(Seeded::new(Stream::new(seed), 0));
    }

    fn is_waiting(&self) -> bool {
        let battle = self.battle.borrow();
        battle.state().phase == Phase::Ask && self.players.contains(&battle.state().actor())
    }

    fn turn(&mut self) -> Result<Option<Turn<'_>>, Error> {
        if self.failure.is_some() || !self.is_waiting() {
            return self.failure.clone().map_or(Ok(None), |failure| Err(failure.into()));
        }
        let battle = self.battle.get_mut();
        if let Err(fault) = battle.options(&mut self.options) {
            return Err(self.failure.insert(fault.explain(battle.model)).clone().into());
        }
        Ok(Some(Turn::new(battle, &self.options)))
    }

    /// The units of a team that are in the fight now, with the fallen and the benched.
    pub fn units(&self, team: &str) -> Vec<&'a str> {
        let (model, battle) = (self.fight.model(), self.battle.borrow());
        let team = model.teams.iter().position(|it| it.name == team).map(TeamId::new);
        let units = team.into_iter().flat_map(|team| battle.state().present(team));
        units.map(|unit| model.unit(unit).label.as_str()).collect()
    }

    /// The teams' names, in listed order.
    pub fn teams(&self) -> Vec<&'a str> {
        self.fight.model().teams.iter().map(|team| team.name.as_str()).collect()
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
