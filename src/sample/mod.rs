//! Many battles.
//!
//! A fight with few states is played from a [`table`], and any other on the engine itself, with [`urns`].
//! Which one depends only on the case, so battle N of a seed is the same battle whatever asks for it.

mod parallel;
mod plain;
mod rolls;
mod table;
mod urns;

use std::ops::Range;

pub(crate) use parallel::{Failure, Sampled, play};
pub(crate) use rolls::Rolls;

use crate::chance::{Seeded, Stream};
use crate::diagnostic::Diagnostic;
use crate::minds::Minds;
use crate::model::Model;
use crate::tally::Tally;

pub(crate) struct Sampler<'a> {
    model: &'a Model,
    minds: Minds<'a>,
    table: Option<Box<dyn table::Table + 'a>>,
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
    pub(crate) fn new(model: &'a Model, minds: Minds<'a>, plain_only: bool) -> Self {
        let may_table = !plain_only && model.minds().next().is_none();
        let table = may_table.then(|| table::build(model)).flatten();
        if table.is_none() {
            urns::fill(model);
        }
        Self { model, minds, table }
    }

    /// The rolls of one battle, for the engine to play it again.
    pub(crate) fn rolls(&self, seed: u64, battle: u64) -> Rolls {
        match &self.table {
            Some(table) => Rolls::Scripted(table.script(Stream::new(seed), battle)),
            None => Rolls::Seeded(Seeded::new(Stream::new(seed), battle)),
        }
    }

    fn worker(&self) -> Box<dyn Worker + '_> {
        match &self.table {
            Some(table) => table.worker(),
            None => Box::new(plain::Plain::new(self.model, self.minds)),
        }
    }
}
