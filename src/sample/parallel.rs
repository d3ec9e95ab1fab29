//! Shares battles out among threads. Every sum is of integers, so how they are shared changes nothing.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::{Sampler, Worker};
use crate::chance::Stream;
use crate::diagnostic::Diagnostic;
use crate::progress::ProgressListener;
use crate::tally::Tally;

/// A thread doubles its batch until one takes about this long, so that threads finish together.
const BATCH_TIME: Duration = Duration::from_millis(1);

#[derive(Clone, Debug)]
pub(crate) struct Sampled {
    pub(crate) tally: Tally<u64>,
    /// Battles that this sampler won and the first did not, by number.
    pub(crate) won_alone: u64,
    /// And those that only the first won.
    pub(crate) lost_alone: u64,
}

/// The lowest-numbered battle that fails, in the first case in which it does.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub(crate) case: usize,
    pub(crate) battle: u64,
    pub(crate) diagnostic: Diagnostic,
}

/// Hands battles out in order, so that all before a failure are played.
struct Queue {
    next: AtomicU64,
    end: AtomicU64,
}

impl Queue {
    fn take(&self, count: u64) -> Option<Range<u64>> {
        let start = self.next.fetch_add(count, Relaxed);
        Some(start..self.end.load(Relaxed).min(start + count)).filter(|batch| !batch.is_empty())
    }
}

/// Plays the same battle numbers with each sampler, on the current rayon pool.
pub(crate) fn play(
    samplers: &[&Sampler<'_>],
    seed: u64,
    battles: Range<u64>,
    progress: &dyn ProgressListener,
) -> Result<Vec<Sampled>, Failure> {
    samplers
        .iter()
        .for_each(|sampler| _ = sampler.planned.fetch_add(battles.end - battles.start, Relaxed));
    let queue = Queue { next: battles.start.into(), end: battles.end.into() };
    let threads = (0..rayon::current_num_threads()).into_par_iter().with_max_len(1);
    let shares = threads.map(|_| work(samplers, Stream::new(seed), &queue, progress));
    let sampled = shares.reduce(|| Ok(Vec::new()), combine)?;
    let nothing = |sampler: &&Sampler<'_>| -> Sampled {
        Sampled { tally: Tally::new(sampler.model), won_alone: 0, lost_alone: 0 }
    };
    Ok(if sampled.is_empty() { samplers.iter().map(nothing).collect() } else { sampled })
}

type ThreadResult = Result<Vec<Sampled>, Failure>;

/// One thread's share, which is empty if it came too late for any.
fn work(
    samplers: &[&Sampler<'_>],
    stream: Stream,
    queue: &Queue,
    progress: &dyn ProgressListener,
) -> ThreadResult {
    let mut workers: Vec<(Box<dyn Worker>, u64, u64)> = Vec::new();
    let (mut size, mut first_wins, mut wins) = (1, Vec::new(), Vec::new());
    while let Some(batch) = queue.take(size) {
        if progress.is_cancelled() {
            return Err(Failure {
                case: 0,
                battle: batch.start,
                diagnostic: Diagnostic::cancelled(),
            });
        }
        if workers.is_empty() {
            workers.extend(samplers.iter().map(|sampler| (sampler.worker(), 0, 0)));
        }
        let (started, mut failures) = (Instant::now(), Vec::new());
        for (case, (worker, won_alone, lost_alone)) in workers.iter_mut().enumerate() {
            wins.clear();
            if let Err((battle, diagnostic)) =
                worker.play(stream, batch.clone(), (samplers.len() > 1).then_some(&mut wins))
            {
                failures.push(Failure { case, battle, diagnostic });
            } else if case == 0 {
                std::mem::swap(&mut wins, &mut first_wins);
            } else {
                *won_alone +=
                    wins.iter().zip(&first_wins).filter(|(this, first)| this > first).count()
                        as u64;
                *lost_alone +=
                    wins.iter().zip(&first_wins).filter(|(this, first)| this < first).count()
                        as u64;
            }
        }
        if let Some(failure) = failures.into_iter().min_by_key(|failure| failure.battle) {
            queue.end.fetch_min(failure.battle, Relaxed);
            return Err(failure);
        }
        progress.played((batch.end - batch.start) * samplers.len() as u64);
        size *= if started.elapsed() < BATCH_TIME { 2 } else { 1 };
    }
    Ok(workers
        .into_iter()
        .map(|(worker, won_alone, lost_alone)| Sampled {
            tally: worker.finish(),
            won_alone,
            lost_alone,
        })
        .collect())
}

fn combine(left: ThreadResult, right: ThreadResult) -> ThreadResult {
    match (left, right) {
        (Err(left), Err(right)) => Err(if right.battle < left.battle { right } else { left }),
        (Err(failure), _) | (_, Err(failure)) => Err(failure),
        (Ok(left), Ok(right)) if left.is_empty() => Ok(right),
        (Ok(mut left), Ok(right)) => {
            for (mine, theirs) in left.iter_mut().zip(&right) {
                mine.tally.merge(&theirs.tally);
                mine.won_alone += theirs.won_alone;
                mine.lost_alone += theirs.lost_alone;
            }
            Ok(left)
        }
    }
}
