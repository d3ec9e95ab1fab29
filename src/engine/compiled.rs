//! One fight's program, with all that is needed to run it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::assumptions::{AssumptionSlot, Assumptions};
use super::rules::{self, Emitted};
use super::storage::Storage;
use super::usage::Usage;
use super::{BattleRunner, Fault};
use crate::chance::Scripted;
use crate::formula::Formula;
use crate::model::Model;
use crate::program::{Bounds, Builder, FunctionId, Native, Profile, Program, Safety, Unavailable};

/// After this many programs have broken their assumptions, the next assumes nothing.
const MOST_PASSES: usize = 8;

/// What a program is for. The rules are the same in all, and so are the rolls of a seeded battle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// It tells every [`super::Mark`], and stops after each phase and between an action's targets.
    Explore,
    /// It keeps its own counts, and plays on until the battle is over or asks for a choice.
    Sample,
    /// It tells every mark and every [`super::Note`], and stops after each phase.
    Narrate,
    /// It counts nothing, asks for no choice, and stops only between turns. An expert tries its options on it.
    LookAhead,
}

impl Mode {
    /// Whether a program goes straight from one phase of a turn to the next.
    pub(super) fn plays_on(self) -> bool {
        matches!(self, Self::Sample | Self::LookAhead)
    }
}

/// The functions that a [`BattleRunner`] calls.
#[derive(Debug)]
pub(super) struct Entries {
    /// Plays the phase that it is given, and gives the next. For `Ask`, the choice is in the pause.
    pub(super) advance: FunctionId,
    /// Works out again what a key leaves out.
    pub(super) restore: FunctionId,
    /// Takes away the picks that the actor must not know.
    pub(super) forget_picks: FunctionId,
    pub(super) options: FunctionId,
    pub(super) plan_choice: FunctionId,
    pub(super) why_unusable: FunctionId,
    pub(super) measure: FunctionId,
    /// By the address of a formula's expression. Each takes the unit that is `self`.
    pub(super) readers: FxHashMap<usize, FunctionId>,
}

impl Entries {
    fn all(&mut self) -> Vec<&mut FunctionId> {
        let Self {
            advance,
            restore,
            forget_picks,
            options,
            plan_choice,
            why_unusable,
            measure,
            readers,
        } = self;
        [advance, restore, forget_picks, options, plan_choice, why_unusable, measure]
            .into_iter()
            .chain(readers.values_mut())
            .collect()
    }
}

pub(super) fn address(formula: &Formula) -> usize {
    Arc::as_ptr(&formula.expr).addr()
}

#[derive(Debug)]
pub(crate) struct Compiled {
    pub(crate) program: Program,
    pub(super) storage: Storage,
    pub(super) entries: Entries,
    /// For each check: what it means if it fails, and whether the check gives its numbers.
    pub(super) faults: Vec<(Fault, bool)>,
    /// The fixed words of each `say`.
    pub(super) texts: Vec<String>,
    /// The state before a battle.
    pub(super) start: Vec<u64>,
}

impl Compiled {
    /// Formulas may nest deeply, so this needs the stack of one of [`crate::threads`].
    pub(crate) fn new(model: &Model, mode: Mode) -> Arc<Self> {
        let (usage, mut assumed) = (Usage::of(model), Assumptions::default());
        for &column in &model.layout.changing {
            assumed.allow(
                AssumptionSlot::Column(column),
                Bounds::of(model.layout.columns[column.index()].iter().copied()),
            );
        }
        let mut passes = 0;
        loop {
            let code = Builder::default();
            let storage = Storage::new(&code, model, &usage, &assumed, mode);
            let Emitted { mut entries, faults, texts, needed } =
                rules::emit(&code, model, &usage, &storage, &assumed, mode);
            if needed == assumed {
                let program = code.finish(&mut entries.all());
                return Self { program, storage, entries, faults, texts, start: Vec::new() }
                    .with_start(model);
            }
            passes += 1;
            assumed = needed;
            assumed.has_given_up = passes >= MOST_PASSES;
        }
    }

    fn with_start(mut self, model: &Model) -> Arc<Self> {
        self.start = vec![0; self.storage.state_cells];
        for column in &model.layout.changing {
            let (array, values) =
                (self.storage.columns[column.index()], &model.layout.columns[column.index()]);
            values
                .iter()
                .enumerate()
                .for_each(|(unit, &value)| array.write(&mut self.start, unit, value));
        }
        for team in &model.teams {
            let benched = team.active.into_iter().flat_map(|active| {
                team.waves.iter().flat_map(move |wave| wave.clone().skip(active as usize))
            });
            benched.for_each(|unit| {
                self.storage.bench.benched.write(&mut self.start, unit as usize, 1.0)
            });
        }
        let mut compiled = Arc::new(self);
        let start = BattleRunner::new(model, compiled.clone(), Scripted::default(), ()).restored();
        Arc::get_mut(&mut compiled).expect("the battle has been dropped").start = start;
        compiled
    }

    /// Machine code for all that a sampled battle calls.
    pub(crate) fn to_native(
        &self,
        profile: &Profile,
        safety: Safety,
    ) -> Result<Native, Unavailable> {
        let Entries { advance, options, measure, .. } = self.entries;
        Native::compile(&self.program, &[advance, options, measure], profile, safety)
    }
}
