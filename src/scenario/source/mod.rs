//! Reads a scenario file and everything that it includes into one tree.

mod catalog;
mod document;
mod file;
mod includes;
mod layers;
mod merge;
mod paths;
mod roster;
mod syntax_help;
#[cfg(test)]
pub(super) mod tests;
mod text;

use std::path::{Path, PathBuf};

pub(super) use document::toml_value;
pub(crate) use merge::OVERRIDES_SHEET;
pub(super) use paths::{formula_name, holds_steps};
pub(super) use roster::word_of;

use super::tree::Node;
use crate::diagnostic::{Diagnostic, Error};
use includes::Loader;

/// A scenario with its includes merged in, and without the keys `include` and `format`. Each table
/// that is in a file of its own has been replaced by its rows.
#[derive(Debug)]
pub(super) struct Loaded {
    pub(super) tree: Node,
    pub(super) notices: Vec<Diagnostic>,
    /// Every file that was read, the main one first.
    pub(super) files: Vec<PathBuf>,
}

pub(super) fn load(path: &Path) -> Result<Loaded, Error> {
    Loader::default().load(path)
}

/// Reads a scenario that is not in a file. Its includes are relative to the current folder.
pub(super) fn parse(name: &str, text: &str) -> Result<Loaded, Error> {
    Loader::default().parse(name, text)
}
