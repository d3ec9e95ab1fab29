//! From users' files to a checked model.

mod overrides;
mod schema;
mod source;
mod tree;
