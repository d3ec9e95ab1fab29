//! The terms on which native code is asked for, which a build without it must know too.

/// Why this machine cannot run native code.
#[derive(Debug)]
pub(crate) struct Unavailable(pub(crate) String);

impl Unavailable {
    pub(super) fn because(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

/// What stops a wrong index. No program that the rules emit has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Safety {
    /// It is masked, so that it stays inside the program's arrays.
    Masked,
    /// It is tested against its own array, and Cranelift's verifier runs. This is for tests and fuzzing.
    Checked,
}
