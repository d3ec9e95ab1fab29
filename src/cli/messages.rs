//! Errors and warnings, which go to standard error.

use std::io::{self, Write};

use super::output;
use crate::diagnostic::{Diagnostic, Error};

/// Prints to standard error. If nobody reads it, there is nobody to tell.
pub(super) fn complain(error: &Error) {
    let _ = writeln!(anstream::stderr(), "{}", error.render(output::wants_colour(&io::stderr())));
}

pub(super) fn warn(warnings: &[Diagnostic]) {
    if !warnings.is_empty() {
        complain(&warnings.to_vec().into());
        let _ = writeln!(io::stderr());
    }
}
