//! Formats reports. It computes nothing.
//!
//! CSV and JSON write the tables as they are. For people, `view` picks the figures that answer each
//! command's question, and each medium draws those figures without knowing the command.

#[cfg(feature = "cli")]
mod csv;
mod figure;
#[cfg(feature = "cli")]
mod html;
#[cfg(feature = "cli")]
mod json;
mod text;
mod view;
#[cfg(feature = "cli")]
mod xlsx;

#[cfg(feature = "cli")]
pub(crate) use csv::{CsvStyle, csv};
#[cfg(feature = "cli")]
pub(crate) use html::html;
#[cfg(feature = "cli")]
pub(crate) use json::{json, run_json};
pub(crate) use text::{text, text_story, text_table};
pub(crate) use view::shows;
#[cfg(feature = "cli")]
pub(crate) use xlsx::xlsx;

#[cfg(all(test, feature = "cli"))]
pub(crate) mod tests;
