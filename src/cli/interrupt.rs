//! Ctrl-C: tidy up, say which results had already been replaced, and die of the signal.

use std::sync::Mutex;

use super::messages::warn;
use super::{bar, output};
use crate::analysis::results::words::list;
use crate::diagnostic::Diagnostic;

/// What a POSIX shell reports for a death by SIGINT.
const INTERRUPTED: i32 = 130;

/// The handler holds this until the process ends.
static HANDLING: Mutex<()> = Mutex::new(());

pub(super) fn listen() {
    // Without the handler Ctrl-C still ends the process, only less tidily.
    let _ = ctrlc::set_handler(|| {
        let _handling = HANDLING.lock();
        bar::clear();
        let written = output::abandon();
        if !written.is_empty() {
            let files = list(written.iter().map(|path| format!("`{}`", path.display())));
            let notice = format!("Ctrl-C came after new results were written, in full, to {files}");
            warn(&[Diagnostic::notice(notice)]);
        }
        // A shell stops its loop only if the program dies of the signal, and not if it exits.
        #[cfg(unix)]
        let _ = signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGINT);
        std::process::exit(INTERRUPTED);
    });
}

/// Keeps an ordinary exit from overtaking a Ctrl-C that is being handled.
pub(super) fn let_finish() {
    drop(HANDLING.lock());
}
