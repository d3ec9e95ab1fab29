//! The integration tests, in one binary so that the crate is linked once.

mod backends;
mod check;
mod compare;
mod corpus;
mod coverage;
mod criterion;
mod draft;
mod driving;
mod fine_print;
mod games;
#[cfg(target_os = "linux")]
mod hard_use;
mod library;
mod likely_mistakes;
mod manual;
mod matrix;
mod new;
mod outputs;
mod play;
mod players;
mod properties;
mod replay;
mod rosters;
mod run;
mod samplers;
mod shards;
mod solve;
mod stored;
mod support;
mod sweep;
mod timeline;
mod tune;
mod tuned_file;
mod watch;
mod weigh;
