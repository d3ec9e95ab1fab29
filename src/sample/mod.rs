//! Many battles.
//!
//! A fight with few states is played from a [`table`], and any other by the fight's own program.
//! Which one depends only on the case, so battle N of a seed is the same battle whatever asks for it.

mod backend;
mod parallel;
mod plain;
mod rolls;
mod table;
mod traced;

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;

pub(crate) use backend::Backend;
pub(crate) use parallel::{Failure, Sampled, play};
pub(crate) use rolls::Rolls;

use crate::chance::{Seeded, Stream};
use crate::controllers::Controllers;
use crate::diagnostic::Diagnostic;
use crate::engine::MaxHp;
use crate::model::Model;
use crate::tally::Tally;
use crate::timeline::TRACED_BATTLES;

pub(crate) struct Sampler<'a> {
    model: &'a Model,
    controllers: Controllers<'a>,
    table: Option<Box<dyn table::TableSampler + 'a>>,
    /// It is made when a battle is first played without the table.
    runner: OnceLock<backend::SamplingProgram>,
    backend: Option<Backend>,
    /// How many battles it has been asked for.
    planned: AtomicU64,
    /// The battles up to this number are traced.
    last_traced: u64,
}

/// Plays battles on one thread, and adds them up.
trait Worker {
    /// Pushes on `wins`, if it is given, whether the first team won each. Stops at the first that fails, giving its number.
    fn play(
        &mut self,
        stream: Stream,
        battles: Range<u64>,
        wins: Option<&mut Vec<bool>>,
    ) -> Result<(), (u64, Diagnostic)>;

    fn finish(self: Box<Self>) -> Tally<u64>;
}

impl<'a> Sampler<'a> {
    pub(crate) fn new(
        model: &'a Model,
        controllers: Controllers<'a>,
        plain_only: bool,
        backend: Option<Backend>,
    ) -> Self {
        let may_table = !plain_only
            && backend.is_none_or(|it| it == Backend::Table)
            && model.controllers().next().is_none();
        let table = may_table.then(|| table::build(model)).flatten();
        Self {
            model,
            controllers,
            table,
            runner: OnceLock::new(),
            backend,
            planned: 0.into(),
            last_traced: 0,
        }
    }

    /// Whether its tallies are to have a timeline. That changes no battle.
    pub(crate) fn tracing(self, is_wanted: bool) -> Self {
        Self { last_traced: if is_wanted { TRACED_BATTLES } else { 0 }, ..self }
    }

    /// The rolls of one battle, for the engine to play it again.
    pub(crate) fn rolls(&self, seed: u64, battle: u64) -> Rolls {
        match &self.table {
            Some(table) => Rolls::Scripted(table.script(Stream::new(seed), battle)),
            None => Rolls::Seeded(Seeded::new(Stream::new(seed), battle)),
        }
    }

    fn worker(&self) -> Box<dyn Worker + '_> {
        let plain = || -> Box<dyn Worker + '_> {
            let runner = self.runner.get_or_init(|| backend::SamplingProgram::new(self.model));
            Box::new(plain::ProgramWorker::new(self, runner))
        };
        match &self.table {
            None => plain(),
            Some(table) if self.last_traced == 0 => table.worker(),
            Some(table) => {
                // A table that does not know `max_hp` leaves the timeline to battles of the program.
                let is_blind = MaxHp::hidden_column(self.model).is_some();
                let tracer = if is_blind { plain() } else { table.tracer() };
                Box::new(traced::Traced { main: table.worker(), tracer, last: self.last_traced })
            }
        }
    }
}
