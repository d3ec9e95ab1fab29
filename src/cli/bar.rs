//! The progress bar, which appears only on a terminal and only once the work has taken a while.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use crate::progress::ProgressListener;

const DELAY: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(100);

/// The bar on the screen, where the handler of Ctrl-C can find it.
static SHOWN: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Does some work, showing how far it has come.
pub(crate) fn showing<T>(work: impl FnOnce(&dyn ProgressListener) -> T) -> T {
    if !io::stderr().is_terminal() {
        return work(&());
    }
    let (counts, (done, is_done)) = (&BarProgress::default(), mpsc::channel::<()>());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let (start, mut wait) = (Instant::now(), DELAY);
            while is_done.recv_timeout(wait) == Err(mpsc::RecvTimeoutError::Timeout) {
                let mut shown = SHOWN.lock().unwrap_or_else(PoisonError::into_inner);
                counts.draw(shown.get_or_insert_with(ProgressBar::no_length), start.elapsed());
                wait = TICK;
            }
            clear();
        });
        let _ends_the_bar = done;
        work(counts)
    })
}

pub(super) fn clear() {
    if let Some(bar) = SHOWN.lock().unwrap_or_else(PoisonError::into_inner).take() {
        bar.finish_and_clear();
    }
}

#[derive(Default)]
struct BarProgress {
    battles: Fraction,
    cases: Fraction,
    solver: Mutex<String>,
}

#[derive(Default)]
struct Fraction {
    done: AtomicU64,
    of: AtomicU64,
}

impl Fraction {
    fn read(&self) -> (u64, u64) {
        (self.done.load(Relaxed), self.of.load(Relaxed))
    }
}

impl BarProgress {
    fn draw(&self, bar: &ProgressBar, elapsed: Duration) {
        let (battles, cases) = (self.battles.read(), self.cases.read());
        let mut message = match battles.0 {
            0 => self.solver.lock().unwrap_or_else(PoisonError::into_inner).clone(),
            played => {
                let rate = (played as f64 / elapsed.as_secs_f64()) as u64;
                format!("{} battles, {}/s", HumanCount(played), HumanCount(rate))
            }
        };
        if cases.1 > 1 {
            message = format!("{} of {} cases, {message}", cases.0, cases.1);
        }
        let (done, of) = if cases.1 > 1 { cases } else { battles };
        let template = if 0 < done && done <= of {
            bar.set_length(of);
            let left = elapsed.as_secs_f64() * (of - done) as f64 / done as f64;
            let left = indicatif::HumanDuration(Duration::from_secs_f64(left.min(1e12)));
            message += &format!(", {left:#} left");
            "{bar:16} {wide_msg}"
        } else {
            "{spinner} {wide_msg}"
        };
        bar.set_style(ProgressStyle::with_template(template).expect("the templates are sound"));
        bar.set_message(message);
        bar.set_position(done);
        bar.tick();
    }
}

impl ProgressListener for BarProgress {
    fn expect(&self, battles: u64) {
        self.battles.of.fetch_add(battles, Relaxed);
    }

    fn played(&self, battles: u64) {
        self.battles.done.fetch_add(battles, Relaxed);
    }

    fn expect_cases(&self, cases: u64) {
        self.cases.of.fetch_add(cases, Relaxed);
    }

    fn finished_case(&self) {
        self.cases.done.fetch_add(1, Relaxed);
    }

    fn exploring(&self, states: u64, bytes: u64, most_bytes: u64) {
        let [used, most] = [bytes, most_bytes].map(|bytes| HumanCount(bytes >> 20));
        *self.solver.lock().unwrap_or_else(PoisonError::into_inner) =
            format!("finding states: {}, in {used} of {most} MB", HumanCount(states));
    }

    fn solving(&self, stage: &str, count: u64) {
        *self.solver.lock().unwrap_or_else(PoisonError::into_inner) =
            format!("{stage}: {}", HumanCount(count));
    }
}
