//! Sums and histograms that merge to the same result in any order.

mod histogram;
mod interval;
mod weight;

pub(crate) use histogram::{Bin, Distribution, Histogram};
pub(crate) use interval::{Confidence, Interval};
pub(crate) use weight::{Weight, sum_of_shares};

/// Sums of probabilities may be this far off from rounding alone.
pub(crate) const EPSILON: f64 = 1e-14;
