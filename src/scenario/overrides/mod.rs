//! Changes that the command line or a case makes to a scenario.
//!
//! They work on the tree, before `extends`, and leave the checking of values to what reads it.

mod cases;
mod cells;
mod change;
mod duel;
mod edited_tree;
mod lookup;
mod path;
#[cfg(test)]
mod tests;

pub(crate) use cases::{CaseSpec, cases};
pub(crate) use change::Change;
pub(crate) use edited_tree::EditedTree;
pub(super) use lookup::params_of;
