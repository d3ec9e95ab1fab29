//! A file for each command: its arguments, its help, and the question that it asks.

pub(super) mod check;
pub(super) mod compare;
pub(super) mod draft;
pub(super) mod matrix;
pub(super) mod merge;
pub(super) mod new;
pub(super) mod program;
pub(super) mod replay;
pub(super) mod run;
pub(super) mod solve;
pub(super) mod sweep;
pub(super) mod tune;
pub(super) mod weigh;
