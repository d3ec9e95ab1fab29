//! How long work reports on itself, without knowing who listens.

pub(crate) trait ProgressListener: Sync {
    /// This many more battles are going to be played.
    fn expect(&self, _battles: u64) {}

    fn played(&self, _battles: u64) {}

    /// This many more cases are going to be worked through, where battles cannot be foretold.
    fn expect_cases(&self, _cases: u64) {}

    fn finished_case(&self) {}

    /// The solver has found so many states, which take so many of the bytes that it may use.
    fn exploring(&self, _states: u64, _bytes: u64, _most_bytes: u64) {}

    /// The solver is at a later stage, such as `following rounds`, and has counted this far in it.
    fn solving(&self, _stage: &str, _count: u64) {}

    /// Once this is true it stays so, and the work may stop with any error.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// Nobody listens.
impl ProgressListener for () {}
