//! Plays the first battles a second time, for a worker that cannot make a timeline itself.

use std::ops::Range;

use super::Worker;
use crate::chance::Stream;
use crate::diagnostic::Diagnostic;
use crate::tally::Tally;

pub(super) struct Traced<'a> {
    pub(super) main: Box<dyn Worker + 'a>,
    /// Only its timeline is kept.
    pub(super) tracer: Box<dyn Worker + 'a>,
    /// The number of the last battle to be traced.
    pub(super) last: u64,
}

impl Worker for Traced<'_> {
    fn play(
        &mut self,
        stream: Stream,
        battles: Range<u64>,
        wins: Option<&mut Vec<bool>>,
    ) -> Result<(), (u64, Diagnostic)> {
        self.main.play(stream, battles.clone(), wins)?;
        self.tracer.play(stream, battles.start..battles.end.min(self.last + 1), None)
    }

    fn finish(self: Box<Self>) -> Tally<u64> {
        Tally { timeline: self.tracer.finish().timeline, ..self.main.finish() }
    }
}
