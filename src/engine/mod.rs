//! One battle. These are the only rules of battle there are.
//!
//! The engine asks a [`Chance`] for each roll and tells an [`Observer`] what happened. Sampling, solving
//! and replaying differ only in those two. A battle goes from one [`Phase`] to the next, and between
//! phases its [`State`] can be saved as a key and resumed.

mod action;
mod blow;
mod choose;
mod course;
mod effects;
mod evaluate;
mod fate;
mod fault;
mod key;
mod observer;
mod order;
mod routine;
mod select;
mod state;
mod steps;
mod swing;
mod triggers;

pub(crate) use action::Obstacle;
pub(crate) use choose::Choice;
pub(crate) use fault::{Cause, Fault};
pub(crate) use observer::{Mark, Note, Observer};
pub(crate) use state::{Phase, State};
pub(crate) use swing::{Swings, Swung};

use crate::chance::Chance;
use crate::formula::{Role, Who};
use crate::ids::{DeedId, OutcomeId, SiteId, UnitId};
use crate::model::Model;
use order::Score;
use routine::Routine;

/// The battle is over or has failed; [`State::phase`] says which.
#[derive(Debug)]
struct Halt;

type Flow<T = ()> = Result<T, Halt>;

pub(crate) struct Battle<'m, C, O> {
    pub(crate) model: &'m Model,
    pub(crate) state: State,
    pub(crate) chance: C,
    pub(crate) observer: O,
    fault: Option<Fault>,
    registers: Vec<f64>,
    /// A stack of working values: saved registers, weights, ranks.
    scratch: Vec<f64>,
    /// The triggers under way, outermost first.
    running: Vec<triggers::Running>,
    /// How many `use` steps are under way.
    uses: usize,
    steps_run: u64,
    /// In this turn or this unit's rest.
    actions_taken: u32,
    ranked: Vec<(f64, UnitId)>,
    /// For each unit.
    scores: Vec<Score<'m>>,
    routines: Vec<Option<Routine<'m>>>,
}

/// What one run of steps knows.
#[derive(Clone, Copy, Debug)]
struct Frame {
    /// By [`Role`]. The source deals the damage, so in an action it is the user.
    roles: [UnitId; 4],
    deed: DeedId,
    dealt: f64,
    /// All the `hp` that this frame's steps took.
    total: f64,
}

impl Frame {
    #[inline(always)]
    fn of(unit: UnitId) -> Self {
        Self { roles: [unit; 4], deed: DeedId(0), dealt: 0.0, total: 0.0 }
    }

    #[inline(always)]
    fn unit(&self, role: Role) -> UnitId {
        self.roles[role as usize]
    }

    #[inline(always)]
    fn cast(&mut self, role: Role, unit: UnitId) {
        self.roles[role as usize] = unit;
    }

    #[inline(always)]
    fn who(&self, who: Who) -> UnitId {
        match who {
            Who::Role(role) => self.unit(role),
            Who::Unit(unit) => unit,
        }
    }
}

impl<'m, C: Chance, O: Observer> Battle<'m, C, O> {
    pub(crate) fn new(model: &'m Model, chance: C, observer: O) -> Self {
        Self {
            model,
            state: State::new(model),
            chance,
            observer,
            fault: None,
            registers: model.layout.registers.clone(),
            scratch: Vec::new(),
            running: Vec::new(),
            uses: 0,
            steps_run: 0,
            actions_taken: 0,
            ranked: Vec::new(),
            scores: model.unit_ids().map(|unit| Score::of(model, unit)).collect(),
            routines: model.unit_ids().map(|unit| Routine::of(model, unit)).collect(),
        }
    }

    /// Goes back to before the battle, keeping the memory that it has grown.
    pub(crate) fn restart(&mut self) {
        self.state.reset(self.model);
        self.forget();
    }

    fn forget(&mut self) {
        self.fault = None;
        self.scratch.clear();
        self.running.clear();
        (self.uses, self.steps_run, self.actions_taken) = (0, 0, 0);
    }

    /// Plays one phase. It does nothing once the battle is over or while it waits for a choice.
    pub(crate) fn step(&mut self) -> Result<(), Fault> {
        let next = self.advance(self.state.phase);
        self.arrive(next)
    }

    /// Plays until the battle is over, or until it waits for a choice (`None`).
    /// The observer is not told of the turns that `swings` counts.
    pub(crate) fn play(&mut self, swings: &mut Swings<'m>) -> Result<Option<OutcomeId>, Fault> {
        let next = self.advance_until_asked(swings);
        self.arrive(next)?;
        Ok(self.state.outcome())
    }

    pub(crate) fn steps_run(&self) -> u64 {
        self.steps_run
    }

    fn arrive(&mut self, next: Flow<Phase>) -> Result<(), Fault> {
        self.state.phase = next.unwrap_or(Phase::Over);
        self.fault.map_or(Ok(()), Err)
    }

    /// Runs something that only reads the battle.
    fn inspect<T>(&mut self, look: impl FnOnce(&mut Self) -> Flow<T>) -> Result<T, Fault> {
        let (picked, scratch) = (self.state.picked.len(), self.scratch.len());
        look(self).map_err(|Halt| {
            self.state.picked.truncate(picked);
            self.scratch.truncate(scratch);
            self.fault.take().expect("only steps end a battle, so a reading halts only on a fault")
        })
    }

    fn finish(&mut self, outcome: OutcomeId) -> Halt {
        self.state.ending = outcome;
        Halt
    }

    #[cold]
    fn fail(&mut self, site: SiteId, cause: impl Into<Cause>) -> Halt {
        self.fault = Some(Fault { site, cause: cause.into() });
        Halt
    }

    #[inline(always)]
    fn mark(&mut self, mark: Mark) {
        self.observer.mark(mark, &self.state);
    }

    #[inline(always)]
    fn note(&mut self, note: Note<'_>) {
        self.observer.note(note, &self.state);
    }
}
