//! The integration tests, in one binary so that the crate is linked once.

mod corpus;
mod fine_print;
mod manual;
mod properties;
mod run;
mod solve;
mod support;
