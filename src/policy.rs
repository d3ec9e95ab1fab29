//! Policies written in Rust.

use std::fmt;

use crate::chance::Chance;
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::engine::{BattleRunner, Choice, Observer, State};
use crate::formula::Formula;
use crate::ids::{EffectId, TeamId, UnitId};
use crate::model::{Model, StatValue};

/// Chooses a unit's actions.
///
/// Such a policy is opaque to the analyzer, so its battles run on the plain engine and cannot be solved
/// exactly. For results to repeat, a decision must depend only on what the [`Turn`] shows.
///
/// ```
/// use oddsmith::{Decision, Options, Policy, Scenario, Turn};
///
/// struct Thirsty;
///
/// impl Policy for Thirsty {
///     fn choose(&self, turn: &mut Turn<'_>) -> Decision {
///         let is_low = turn.stat(turn.unit(), "hp").is_some_and(|hp| hp <= 300.0);
///         Decision::action(if is_low && turn.can_use("potion") { "potion" } else { "attack" })
///     }
/// }
///
/// let scenario = Scenario::load("scenarios/dragon.toml")?.register("thirsty", Thirsty);
/// println!("{}", scenario.compare(&["always-attack", "thirsty"], &Options::sampled(10_000))?);
/// assert!(scenario.policy("hero", "thirsty")?.run(&Options::exact()).is_err());
/// # Ok::<(), oddsmith::Error>(())
/// ```
pub trait Policy: Send + Sync {
    /// What the unit does in its turn.
    fn choose(&self, turn: &mut Turn<'_>) -> Decision;

    /// What the unit does at rest. It is asked again until it passes.
    fn rest(&self, _turn: &mut Turn<'_>) -> Decision {
        Decision::pass()
    }
}

/// An action, and perhaps its target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    action: String,
    target: Option<String>,
}

impl Decision {
    /// Takes one of [`Turn::actions`]; any other stops the run with an error.
    pub fn action(name: impl Into<String>) -> Self {
        Self { action: name.into(), target: None }
    }

    /// Does nothing, which is always allowed.
    pub fn pass() -> Self {
        Self::action("pass")
    }

    /// Aims at one of [`Turn::targets`]. Without this, the choice is random.
    #[must_use]
    pub fn on(self, unit: impl Into<String>) -> Self {
        Self { target: Some(unit.into()), ..self }
    }

    /// The action's name.
    pub fn name(&self) -> &str {
        &self.action
    }

    /// The unit that it is aimed at, if one is named.
    pub fn target(&self) -> Option<&str> {
        self.target.as_deref()
    }
}

/// A battle, whatever its source of chance and its observer.
trait BattleView {
    fn state(&self) -> State<'_>;
    fn read(&mut self, formula: &Formula, unit: UnitId) -> Option<f64>;
    fn below(&mut self, count: u64) -> u64;
}

impl<C: Chance, O: Observer> BattleView for BattleRunner<'_, C, O> {
    fn state(&self) -> State<'_> {
        BattleRunner::state(self)
    }

    fn read(&mut self, formula: &Formula, unit: UnitId) -> Option<f64> {
        BattleRunner::read(self, formula, unit).ok()
    }

    fn below(&mut self, count: u64) -> u64 {
        self.chance.below(count)
    }
}

/// What a policy or a player sees. Units are named as in the tables: `hero`, `goblin#2`.
/// A summon has a number after its row's name: `zombie+1`.
pub struct Turn<'a> {
    model: &'a Model,
    board: &'a mut dyn BattleView,
    options: &'a [Choice],
}

impl<'a> Turn<'a> {
    /// For reading a battle when nobody is being asked.
    pub(crate) fn viewing<'m: 'a, C: Chance, O: Observer>(
        battle: &'a mut BattleRunner<'m, C, O>,
    ) -> Self {
        Self::new(battle, &[])
    }

    /// `options` are the actor's.
    pub(crate) fn new<'m: 'a, C: Chance, O: Observer>(
        battle: &'a mut BattleRunner<'m, C, O>,
        options: &'a [Choice],
    ) -> Self {
        Self { model: battle.model, board: battle, options }
    }

    /// The unit that is to act.
    pub fn unit(&self) -> &'a str {
        &self.model.unit(self.board.state().actor()).label
    }

    /// The round's number, from 1; it is 0 before the first.
    pub fn round(&self) -> u32 {
        self.board.state().round()
    }

    /// Whether the unit is at rest between waves, where it is asked again until it passes.
    pub fn is_resting(&self) -> bool {
        self.board.state().is_resting()
    }

    /// Everything that the unit can do now: each usable action, once for each target that it may be aimed at.
    /// There is always at least one, if only `pass`.
    pub fn options(&self) -> Vec<Decision> {
        let decision = |option: &Choice| Decision {
            action: self.name_of(option).to_owned(),
            target: option.target.map(|unit| self.model.unit(unit).label.clone()),
        };
        self.options.iter().map(decision).collect()
    }

    /// The unit's actions that are usable now, in listed order.
    pub fn actions(&self) -> Vec<&'a str> {
        let mut names: Vec<&str> = self.options.iter().map(|option| self.name_of(option)).collect();
        names.dedup();
        names
    }

    /// Whether an action is among [`Self::actions`].
    pub fn can_use(&self, action: &str) -> bool {
        self.options.iter().any(|option| self.name_of(option) == action)
    }

    /// The units that a usable action may be aimed at; none if it leaves no choice.
    pub fn targets(&self, action: &str) -> Vec<&'a str> {
        let options = self.options.iter().filter(|option| self.name_of(option) == action);
        options.filter_map(|option| Some(self.model.unit(option.target?).label.as_str())).collect()
    }

    /// The living units of its team on the field, itself included.
    pub fn allies(&self) -> Vec<&'a str> {
        self.living(true, false)
    }

    /// The living units of the other teams on the field; none at rest.
    pub fn enemies(&self) -> Vec<&'a str> {
        if self.board.state().is_resting() { Vec::new() } else { self.living(false, false) }
    }

    /// The living units on its team's bench.
    pub fn bench(&self) -> Vec<&'a str> {
        self.living(true, true)
    }

    /// A unit's stat under its effects, or an effect's stacks. Where the fight has them, it also reads `place`,
    /// `gauge`, `hand`, `hand.CARD` and `team.STAT`.
    ///
    /// It is `None` for a name that the unit lacks, for a word, and for a stat that is rolled each time it is read.
    pub fn stat(&mut self, unit: &str, name: &str) -> Option<f64> {
        let unit = self.unit_named(unit)?;
        if self.model.kind_of(unit).stat_entries.iter().any(|entry| entry.name == name) {
            return self.read(unit, name, false);
        }
        match self.model.effects.iter().position(|effect| effect.name == name) {
            Some(effect) => Some(self.board.state().stacks(unit, EffectId::new(effect)).into()),
            None => self.attribute(unit, name),
        }
    }

    /// A unit's stat whose value is a word.
    pub fn word(&mut self, unit: &str, name: &str) -> Option<&'a str> {
        let value = self.read(self.unit_named(unit)?, name, true)?;
        Some(self.model.vocabulary.word(value))
    }

    fn unit_named(&self, label: &str) -> Option<UnitId> {
        self.model.unit_ids().find(|&id| self.model.unit(id).label == label)
    }

    fn read(&mut self, unit: UnitId, name: &str, is_word: bool) -> Option<f64> {
        let stat_entries = &self.model.kind_of(unit).stat_entries;
        match &stat_entries
            .iter()
            .find(|entry| entry.name == name && entry.is_word == is_word)?
            .reading
        {
            StatValue::Value { effective, .. } => self.board.read(effective, unit),
            StatValue::Rolled(_) => None,
        }
    }

    fn attribute(&self, unit: UnitId, name: &str) -> Option<f64> {
        let (model, state, kind) = (self.model, self.board.state(), self.model.kind_of(unit));
        match name.split_once('.').unwrap_or((name, "")) {
            ("place", "") => model.has_places.then(|| state.place(unit).into()),
            ("gauge", "") => state.gauge(unit),
            ("hand", "") => Some(state.cell(unit, kind.deck.as_ref()?.hand_size)),
            ("hand", card) => {
                Some(state.cell(unit, kind.actions.iter().find(|it| it.name == card)?.card?.hand))
            }
            ("team", stat) => {
                state.team_stats(model.unit(unit).team).find(|it| it.0 == stat).map(|it| it.1)
            }
            _ => None,
        }
    }

    /// Rolls a die from the battle's own seeded dice: 1 to `sides`, which is taken as at least 1.
    pub fn roll(&mut self, sides: u64) -> u64 {
        self.board.below(sides.max(1)) + 1
    }

    fn name_of(&self, option: &Choice) -> &'a str {
        &self.model.kind_of(self.board.state().actor()).actions[option.action.index()].name
    }

    fn living(&self, allied: bool, benched: bool) -> Vec<&'a str> {
        let (model, state) = (self.model, self.board.state());
        let teams = (0..model.teams.len()).map(TeamId::new);
        let units = teams
            .filter(|&team| (team == model.unit(state.actor()).team) == allied)
            .flat_map(|team| state.present(team));
        let units = units.filter(|&unit| state.is_alive(unit) && state.is_benched(unit) == benched);
        units.map(|unit| model.unit(unit).label.as_str()).collect()
    }
}

/// Asks a policy, and checks its answer against the actor's `options`.
pub(crate) fn ask<C: Chance, O: Observer>(
    policy: &dyn Policy,
    battle: &mut BattleRunner<'_, C, O>,
    options: &[Choice],
) -> Result<Choice, Diagnostic> {
    let kind = battle.model.kind_of(battle.state().actor());
    let mut turn = Turn::new(battle, options);
    let decision =
        if turn.is_resting() { policy.rest(&mut turn) } else { policy.choose(&mut turn) };
    check(&decision, &turn, format_args!("the policy `{}`", kind.policy))
}

/// The choice that a decision stands for. An error names the `chooser`.
pub(crate) fn check(
    Decision { action, target }: &Decision,
    turn: &Turn<'_>,
    chooser: fmt::Arguments<'_>,
) -> Result<Choice, Diagnostic> {
    let Turn { model, options, .. } = *turn;
    let refusal = |what: String| -> Diagnostic {
        let error = Diagnostic::error(format!("{chooser} of `{}` chose {what}", turn.unit()));
        error.of_kind(ErrorKind::Decision)
    };
    if action == "pass" {
        return Ok(Choice { action: model.kind_of(turn.board.state().actor()).pass, target: None });
    }
    let Some(chosen) = options.iter().find(|option| turn.name_of(option) == action) else {
        return Err(
            refusal(format!("`{action}`, which is not usable")).suggest(action, turn.actions())
        );
    };
    let Some(target) = target else { return Ok(Choice { target: None, ..*chosen }) };
    let is_aimed = |option: &&Choice| -> bool {
        option.action == chosen.action
            && option.target.is_some_and(|unit| model.unit(unit).label == *target)
    };
    options.iter().find(is_aimed).copied().ok_or_else(|| {
        refusal(format!("`{target}`, which `{action}` cannot be aimed at"))
            .suggest(target, turn.targets(action))
    })
}
