//! Works through many cases at once, with results in order and memory in bounds.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::Study;
use crate::diagnostic::Error;
use crate::fight::Effort;

/// The most cases under way at once. Each gets this part of the solver's memory, however many
/// threads there are, so that the thread count cannot reach a result.
const WIDTH: usize = 16;

/// The most results that wait to be taken.
const BATCH: usize = 256;

impl Study<'_> {
    /// Does `work` for each number below `cases`, and hands the results to `take` in order. Work that
    /// fails with its share of the memory is tried again alone; if it fails again, that is the error.
    pub(crate) fn in_order<T: Send>(
        &self,
        cases: usize,
        work: impl Fn(&Study, usize) -> Result<T, Error> + Sync,
        mut take: impl FnMut(T),
    ) -> Result<(), Error> {
        let effort = Effort { max_memory: self.effort.max_memory / WIDTH as u64, ..self.effort };
        let sharing = Study { effort, is_sharing: true, ..self.clone() };
        let mut next = 0;
        while next < cases {
            let batch = next..cases.min(next + BATCH);
            for (index, result) in until_failure(batch, |index| work(&sharing, index)) {
                take(result.or_else(|_| work(self, index))?);
                next = index + 1;
            }
        }
        Ok(())
    }
}

/// The results for an unbroken start of `batch`: all of it, unless something fails.
fn until_failure<T: Send>(
    batch: std::ops::Range<usize>,
    work: impl Fn(usize) -> Result<T, Error> + Sync,
) -> BTreeMap<usize, Result<T, Error>> {
    let (next, has_failed) = (AtomicUsize::new(batch.start), AtomicBool::new(false));
    let results = Mutex::new(BTreeMap::new());
    let worker = || {
        while !has_failed.load(Relaxed) {
            let index = next.fetch_add(1, Relaxed);
            if index >= batch.end {
                break;
            }
            let result = work(index);
            has_failed.fetch_or(result.is_err(), Relaxed);
            results.lock().expect("no worker panics while it holds the lock").insert(index, result);
        }
    };
    let workers = rayon::current_num_threads().min(WIDTH).min(batch.len());
    rayon::scope(|scope| (0..workers).for_each(|_| scope.spawn(|_| worker())));
    results.into_inner().expect("no worker panics while it holds the lock")
}
