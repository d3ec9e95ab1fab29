//! Watching long work from another thread, and stopping it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::progress;

/// Watches the work that it is given to by [`Options::monitor`](super::Options::monitor), and can cancel it.
/// Its clones watch the same work. Make a new one for each question, since it never starts again.
///
/// ```
/// use oddsmith::{ErrorKind, Monitor, Options, Scenario};
///
/// let (scenario, monitor) = (Scenario::load("scenarios/party.toml")?, Monitor::new());
/// let options = Options::sampled(1_000_000_000_000).monitor(&monitor);
/// let work = std::thread::spawn(move || scenario.run(&options));
/// while monitor.progress().battles < 1_000 && !work.is_finished() {
///     std::thread::sleep(std::time::Duration::from_millis(10));
/// }
/// monitor.cancel();
/// assert_eq!(work.join().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Monitor(Arc<SharedProgress>);

/// How far some work has come. What is expected may grow as it goes on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The battles played.
    pub battles: u64,
    /// The battles to play in all, or 0 where that cannot be foretold.
    pub expected_battles: u64,
    /// The cases finished, which are counted where battles cannot be foretold.
    pub cases: u64,
    /// The cases to work through in all.
    pub expected_cases: u64,
    /// The states found in the fight that is being solved.
    pub states: u64,
    /// The memory that those states take, in bytes.
    pub memory: u64,
}

#[derive(Debug, Default)]
struct SharedProgress {
    battles: AtomicU64,
    expected_battles: AtomicU64,
    cases: AtomicU64,
    expected_cases: AtomicU64,
    states: AtomicU64,
    memory: AtomicU64,
    is_cancelled: AtomicBool,
}

impl Monitor {
    /// One that has seen no work yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// How far the work has come now.
    pub fn progress(&self) -> Progress {
        Progress {
            battles: self.0.battles.load(Relaxed),
            expected_battles: self.0.expected_battles.load(Relaxed),
            cases: self.0.cases.load(Relaxed),
            expected_cases: self.0.expected_cases.load(Relaxed),
            states: self.0.states.load(Relaxed),
            memory: self.0.memory.load(Relaxed),
        }
    }

    /// Makes the work stop soon, with an error of the kind [`Cancelled`](crate::ErrorKind::Cancelled).
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Relaxed);
    }

    pub(super) fn listener(&self) -> &dyn progress::ProgressListener {
        &*self.0
    }
}

impl progress::ProgressListener for SharedProgress {
    fn expect(&self, battles: u64) {
        self.expected_battles.fetch_add(battles, Relaxed);
    }

    fn played(&self, battles: u64) {
        self.battles.fetch_add(battles, Relaxed);
    }

    fn expect_cases(&self, cases: u64) {
        self.expected_cases.fetch_add(cases, Relaxed);
    }

    fn finished_case(&self) {
        self.cases.fetch_add(1, Relaxed);
    }

    fn exploring(&self, states: u64, bytes: u64, _: u64) {
        self.states.store(states, Relaxed);
        self.memory.store(bytes, Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }
}
