//! What was measured of one case, and the figures, rows and warnings that follow from it.

pub(crate) mod batch;
pub(crate) mod figure;
pub(crate) mod legend;
pub(crate) mod measured;
pub(crate) mod rows;
pub(crate) mod score;
mod stored;
mod timeline;
pub(crate) mod timeouts;
pub(crate) mod warnings;

pub(crate) use measured::Measured;
