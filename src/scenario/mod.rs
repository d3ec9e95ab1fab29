//! From users' files to a checked model.

mod overrides;
mod source;
mod tree;
