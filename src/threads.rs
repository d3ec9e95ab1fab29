//! The threads that all work runs on.

use crate::diagnostic::{Diagnostic, Error, ErrorKind};
use crate::flag::Flag;

pub(crate) const MOST_THREADS: usize = 1024;

/// Formulas and triggers may nest deeply, and waiting threads take on other work.
const STACK_BYTES: usize = 16 << 20;

pub(crate) fn parse(text: &str) -> Result<usize, String> {
    let threads = text.parse().ok().filter(|threads| (1..=MOST_THREADS).contains(threads));
    threads.ok_or_else(|| format!("give a whole number from 1 to {MOST_THREADS}"))
}

pub(crate) fn install<T: Send>(
    threads: Option<usize>,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0));
    let pool = pool.stack_size(STACK_BYTES).build().map_err(|cause| {
        Diagnostic::error(format!("cannot start the threads: {cause}"))
            .help(format!("try fewer {}", Flag::Threads))
            .of_kind(ErrorKind::Io)
    })?;
    pool.install(work)
}
