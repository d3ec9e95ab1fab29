//! The integration tests, in one binary so that the crate is linked once.

mod corpus;
mod fine_print;
mod games;
mod library;
mod manual;
mod new;
mod play;
mod properties;
mod replay;
mod run;
mod solve;
mod support;
