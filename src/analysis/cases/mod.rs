//! The configurations of a scenario that are to be measured.

mod case;
pub(crate) mod grid;
pub(crate) mod parameter;
pub(crate) mod sides;
mod values;

pub(crate) use case::{Case, Edit, blame, label_apart};
pub(crate) use grid::Grid;
pub(crate) use values::MOST_POINTS;
