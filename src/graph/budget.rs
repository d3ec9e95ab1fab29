//! What exploring may spend.

/// What a node and an edge are counted as, the solver's own copies and vectors included.
pub(super) const NODE_BYTES: usize = 120;
pub(super) const EDGE_BYTES: usize = 32;

/// All of it is counted, never timed, so that the same case always fares the same.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    /// About one for each path played.
    pub(crate) work: u64,
    /// Paths from one state.
    pub(crate) paths: u64,
    /// Paths from one state after which an estimate of the rest is believed.
    pub(crate) paths_before_estimate: u64,
    /// The work after which a few battles are played, and exploring is given up if it seems hopeless. A graph that
    /// might just have fitted can be lost, so it is only for one that can be done without.
    pub(crate) work_before_guess: Option<u64>,
    pub(crate) bytes: u64,
    /// Multiplications for the odds of dice pools.
    pub(crate) dice: f64,
}
