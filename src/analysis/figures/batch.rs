//! The batches in which a case's battles are played, where a figure's error has to come from how they differ.

use ethnum::I256;
use serde::{Deserialize, Serialize};

pub(crate) const BATCHES: u64 = 32;

/// Which batch a battle is in, counting both from 0.
pub(crate) fn batch_of(battle: u64, battles: u64) -> u64 {
    battle * BATCHES / battles
}

/// A figure's sums over some battles in a row. They are integers, so shards may cut a batch anywhere.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Batch {
    /// The number of its first battle, counted from 0.
    pub(super) first: u64,
    pub(super) sum: I256,
    /// How many of the battles count towards the mean.
    pub(super) count: u64,
}
