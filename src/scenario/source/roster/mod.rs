//! Units and tables from spreadsheets.
//!
//! A file is read into a sheet of cells, its header is found, and then its columns are understood.
//! That waits until every scenario file is in, because it takes the scenario's [`Names`] to tell a
//! formula from prose or from a typo. A row becomes a unit only when it is asked for, and a fault
//! stays with its cell, to be reported if the fight needs that cell.

mod cell_formula;
mod columns;
mod content;
mod formats;
mod header;
mod identity;
mod later_headers;
mod lookup_table;
mod mentions;
mod names;
mod number;
mod options;
mod passed_over;
mod rows;
mod sheet;
mod stat;
mod tags;
mod widths;

pub(super) use formats::{RosterFile, RosterFileKind, open, split_sheet};
pub(super) use lookup_table::read_table;
pub(super) use names::Names;
pub(in crate::scenario) use names::word_of;
pub(super) use options::IncludeOptions;
pub(super) use rows::{Roster, UnitRow};
