//! Formats reports. It computes nothing.
//!
//! CSV and JSON write the tables as they are. For people, `view` picks the figures that answer each
//! command's question, and each medium draws those figures without knowing the command.

mod csv;
mod figure;
mod html;
mod json;

mod text;
mod view;
mod xlsx;

pub(crate) use csv::{CsvStyle, csv};
pub(crate) use html::html;
pub(crate) use json::{json, run_json};
pub(crate) use text::{text, text_story, text_table};
pub(crate) use view::shows;
pub(crate) use xlsx::xlsx;

#[cfg(test)]
pub(crate) mod tests;
