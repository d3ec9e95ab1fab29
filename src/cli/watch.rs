//! `--watch`: the analysis again, each time one of its files is saved.

use std::io::{self, Write};
use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use indexmap::IndexSet;

use super::analyse::{self, Analysis};
use super::messages::complain;
use crate::analysis::results::{Report, movements};
use crate::diagnostic::{Error, printable};

/// Looking beats being told: it works on shared drives, and when an editor saves by renaming.
const PAUSE: Duration = Duration::from_millis(200);

/// Runs an analysis once, or for ever under `--watch`. False if a check failed or a target was not reached.
pub(crate) fn execute(analysis: &impl Analysis) -> Result<bool, Error> {
    if analysis.shared().watch {
        for_ever(analysis);
    }
    Ok(analyse::once(analysis, &analyse::load(analysis)?)?.passed)
}

/// Goes on until Ctrl-C.
fn for_ever(analysis: &impl Analysis) -> ! {
    let (mut last_report, mut last_complaint) = (None::<Report>, String::new());
    let mut watched = IndexSet::from_iter(analysis.files());
    loop {
        let before = settled(&watched);
        let files = match analyse::load(analysis) {
            Ok(files) => files,
            // The fault may be in a file that we know nothing of yet, so only trying again tells.
            Err(error) => {
                let complaint = error.to_string();
                if complaint != last_complaint {
                    wait_for_remedy(&error);
                    last_complaint = complaint;
                }
                continue;
            }
        };
        let known = watched.len();
        watched.extend(analyse::inputs(analysis, &files));
        if watched.len() > known {
            // Again, or a save to one of the new files just now would be missed.
            continue;
        }
        last_complaint.clear();
        match analyse::once(analysis, &files) {
            Ok(report) => {
                let moved = last_report.as_ref().map(|last| movements(last, &report));
                say(moved.unwrap_or_default());
                say(vec!["Watching for changes; Ctrl-C stops.".to_owned()]);
                last_report = Some(report);
            }
            Err(error) => wait_for_remedy(&error),
        }
        while stamps(&watched) == before {
            sleep(PAUSE);
        }
        say(vec!["─".repeat(80)]);
    }
}

fn wait_for_remedy(error: &Error) {
    complain(error);
    say(vec!["Watching for a version that works; Ctrl-C stops.".to_owned()]);
}

fn say(lines: Vec<String>) {
    if !lines.is_empty() {
        let lines: Vec<String> = lines.iter().map(|line| printable(line)).collect();
        let _ = writeln!(io::stderr(), "\n{}", lines.join("\n"));
    }
}

/// When each file was written and how long it is, if it is there.
type FileVersions = Vec<Option<(Option<SystemTime>, u64)>>;

fn stamps(files: &IndexSet<PathBuf>) -> FileVersions {
    let found = files.iter().map(|file| file.metadata().ok());
    found.map(|found| found.map(|it| (it.modified().ok(), it.len()))).collect()
}

/// Waits until no file is in the middle of being saved.
fn settled(files: &IndexSet<PathBuf>) -> FileVersions {
    loop {
        let before = stamps(files);
        sleep(PAUSE);
        if stamps(files) == before {
            return before;
        }
    }
}
