//! Runs a fight's program, a phase or a question at a time.

use std::sync::Arc;

use super::compiled::address;
use super::message::{Receiver, Replies};
use super::{Compiled, Fault, Observer, Phase, State};
use crate::chance::Chance;
use crate::formula::Formula;
use crate::ids::{ColumnId, EffectId, MoveId, OutcomeId, UnitId};
use crate::model::Model;
use crate::program::{Exit, FunctionId, Interpreter, Native};

/// An answer to [`Phase::Ask`]. At rest, `pass` ends the unit's rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Choice {
    pub(crate) action: MoveId,
    /// Present where the action leaves the choice of a target.
    pub(crate) target: Option<UnitId>,
}

/// Why an action is not usable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Obstacle {
    NotInHand,
    Blocked(EffectId),
    Cooldown,
    Requires,
    Cost { column: ColumnId, amount: f64 },
    NoTarget,
}

#[derive(Clone)]
pub(crate) struct BattleRunner<'m, C, O> {
    pub(crate) model: &'m Model,
    pub(crate) chance: C,
    pub(crate) observer: O,
    pub(crate) interpreter: Interpreter,
    /// If it is here, it runs in place of the interpreter. It must be made from the same program.
    pub(crate) native: Option<&'m Native>,
    pub(super) compiled: Arc<Compiled>,
    pub(super) memory: Vec<u64>,
    pub(super) phase: Phase,
    replies: Replies,
}

/// A battle between two phases, for the same program to go back to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Snapshot {
    cells: Vec<u64>,
    waiting: Vec<u64>,
    phase: Option<Phase>,
}

impl<'m, C: Chance, O: Observer> BattleRunner<'m, C, O> {
    /// `compiled` must be made from this model.
    pub(crate) fn new(model: &'m Model, compiled: Arc<Compiled>, chance: C, observer: O) -> Self {
        let (interpreter, memory) =
            (Interpreter::new(&compiled.program), compiled.program.memory());
        let (phase, replies) = (Phase::Setup, Replies::default());
        let mut battle = Self {
            model,
            chance,
            observer,
            interpreter,
            native: None,
            compiled,
            memory,
            phase,
            replies,
        };
        battle.restart();
        battle
    }

    #[inline]
    pub(crate) fn state(&self) -> State<'_> {
        State {
            model: self.model,
            storage: &self.compiled.storage,
            memory: &self.memory,
            phase: self.phase,
        }
    }

    /// Goes back to before the battle.
    #[inline]
    pub(crate) fn restart(&mut self) {
        self.memory[..self.compiled.start.len()].copy_from_slice(&self.compiled.start);
        self.phase = Phase::Setup;
    }

    pub(crate) fn take_snapshot(&self, snapshot: &mut Snapshot) {
        self.memory[..self.compiled.start.len()].clone_into(&mut snapshot.cells);
        let waiting = self.compiled.storage.waiting;
        let used = self.state().whole(waiting.count, 0) * waiting.width;
        self.memory[waiting.fields.cells()][..used].clone_into(&mut snapshot.waiting);
        snapshot.phase = Some(self.phase);
    }

    pub(crate) fn go_back_to(&mut self, snapshot: &Snapshot) {
        self.memory[..snapshot.cells.len()].copy_from_slice(&snapshot.cells);
        let waiting = self.compiled.storage.waiting.fields.cells();
        self.memory[waiting][..snapshot.waiting.len()].copy_from_slice(&snapshot.waiting);
        self.phase = snapshot.phase.unwrap_or(Phase::Setup);
    }

    /// Works out again what a key leaves out.
    pub(super) fn restore(&mut self) {
        self.call(self.compiled.entries.restore, &[]).expect("counting the living cannot fail");
    }

    pub(super) fn restored(mut self) -> Vec<u64> {
        self.restore();
        self.memory[..self.compiled.start.len()].to_vec()
    }

    /// Gives `None` if the battle ends.
    #[inline]
    fn call(&mut self, function: FunctionId, arguments: &[u64]) -> Result<Option<f64>, Fault> {
        let Self { model, compiled, memory, chance, observer, replies, phase, .. } = self;
        let mut receiver = Receiver { model, compiled, phase: *phase, observer, replies };
        let native = self.native.filter(|native| native.has_entry(function));
        let result = match (native, chance.as_seeded()) {
            (Some(native), Some(seeded)) => {
                native.run((function, arguments), memory, seeded, &mut receiver)
            }
            _ => self.interpreter.run(
                &compiled.program,
                (function, arguments),
                memory,
                chance,
                &mut receiver,
            ),
        };
        match result {
            Ok(value) => Ok(Some(value)),
            Err(Exit::Halted) => Ok(None),
            Err(Exit::Failed(check, details)) => {
                let (fault, has_details) = compiled.faults[check.index()];
                Err(if has_details {
                    Fault { cause: fault.cause.with(details), ..fault }
                } else {
                    fault
                })
            }
        }
    }

    #[inline]
    fn advance(&mut self) -> Result<(), Fault> {
        let next = self.call(self.compiled.entries.advance, &[self.phase as u64]);
        self.phase = next.ok().flatten().map_or(Phase::Over, |phase| Phase::ALL[phase as usize]);
        next.map(drop)
    }

    /// Plays as far as the program's [`super::Mode`] says. It does nothing once the battle is over, or while it waits.
    #[inline]
    pub(crate) fn step(&mut self) -> Result<(), Fault> {
        if matches!(self.phase, Phase::Over | Phase::Ask) { Ok(()) } else { self.advance() }
    }

    /// Answers [`Phase::Ask`] with one of [`Self::options`], or with `pass`.
    pub(crate) fn decide(&mut self, choice: Choice) -> Result<(), Fault> {
        let pause = &self.compiled.storage.pause;
        pause.follows_plan.write(&mut self.memory, 0, 0.0);
        pause.action.write(&mut self.memory, 0, choice.action.0.into());
        pause.target.write(&mut self.memory, 0, choice.target.map_or(0, |unit| unit.0 + 1).into());
        self.advance()
    }

    /// Answers [`Phase::Ask`] for an expert with whatever its plan chooses.
    pub(crate) fn follow_plan(&mut self) -> Result<(), Fault> {
        self.compiled.storage.pause.follows_plan.write(&mut self.memory, 0, 1.0);
        self.advance()
    }

    /// Puts a program for looking ahead where an expert is being asked, less what the expert must not know.
    /// `randomness` is the chance that a later choice of its team's experts is made at random.
    pub(crate) fn look_ahead_from(&mut self, key: &[u8], round: u32, randomness: f64) {
        self.load(key);
        let (storage, team) = (&self.compiled.storage, self.model.unit(self.state().actor()).team);
        storage.schedule.round.write(&mut self.memory, 0, round.into());
        storage.look_ahead.team.write(&mut self.memory, 0, (team.0 + 1).into());
        storage.look_ahead.randomness.write(&mut self.memory, 0, randomness);
        self.call(self.compiled.entries.forget_picks, &[]).expect("forgetting cannot fail");
    }

    /// Everything that the actor could do now, in listed order. At rest, stopping comes first.
    pub(crate) fn options(&mut self, options: &mut Vec<Choice>) -> Result<(), Fault> {
        self.replies.choices.clear();
        self.call(self.compiled.entries.options, &[0])?;
        options.clone_from(&self.replies.choices);
        Ok(())
    }

    /// What the actor's plan would answer to [`Phase::Ask`].
    pub(crate) fn plan_choice(&mut self) -> Result<Choice, Fault> {
        self.call(self.compiled.entries.plan_choice, &[0])?;
        Ok(self.replies.choices.pop().expect("a plan always chooses something, if only `pass`"))
    }

    /// Why the actor, who is being asked, cannot use one of its actions now.
    pub(crate) fn why_unusable(&mut self, action: MoveId) -> Result<Option<Obstacle>, Fault> {
        self.call(self.compiled.entries.why_unusable, &[action.0.into()])?;
        Ok(self.replies.obstacle.take())
    }

    /// Reads one of a unit's stats or costs.
    pub(crate) fn read(&mut self, formula: &Formula, unit: UnitId) -> Result<f64, Fault> {
        if let Some(value) = formula.plain_value(|column| self.state().cell(unit, column)) {
            return Ok(value);
        }
        let reader = self.compiled.entries.readers[&address(formula)];
        Ok(self.call(reader, &[unit.0.into()])?.unwrap_or_default())
    }

    /// The value of each metric that applies to the finished battle, with the metric's position.
    #[inline]
    pub(crate) fn measure(&mut self, mut record: impl FnMut(usize, f64)) -> Result<(), Fault> {
        if self.model.metrics.is_empty() {
            return Ok(());
        }
        let result = self.call(self.compiled.entries.measure, &[]);
        self.replies.metrics.drain(..).for_each(|(metric, value)| record(metric, value));
        result.map(drop)
    }

    /// Makes a loaded battle one that has ended, for its metrics to be read.
    pub(crate) fn end_as(&mut self, outcome: OutcomeId, round: u32) {
        let schedule = &self.compiled.storage.schedule;
        schedule.outcome.write(&mut self.memory, 0, outcome.0.into());
        schedule.round.write(&mut self.memory, 0, round.into());
        self.phase = Phase::Over;
    }
}
