//! A file or folder for each command's question.

mod check;
mod compare;
mod draft;
mod entrants;
mod matrix;
mod replay;
mod run;
mod shard;
mod solve;
mod survey;
mod sweep;
mod tune;
mod weigh;

pub(crate) use check::{CheckFailure, Subject, check};
pub(crate) use draft::Drafting;
pub(crate) use replay::replay;
pub(crate) use shard::{ShardNumber, Shards};
pub(crate) use solve::solve;
pub(crate) use survey::Survey;
pub(crate) use tune::Tuning;
pub(crate) use weigh::Weighing;
