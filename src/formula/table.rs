//! Lookup tables, and the words that head their rows and columns.

use super::{Expr, Problem, number};
use crate::ids::TableId;

/// The names behind the numbers that stand for words and tables.
#[derive(Debug, Default)]
pub(crate) struct Vocabulary {
    /// A word's value is its position here, counted from 1.
    pub(crate) words: Vec<String>,
    pub(crate) tables: Vec<String>,
}

impl Vocabulary {
    pub(crate) fn word(&self, value: f64) -> &str {
        let position = (value as usize).checked_sub(1);
        position.and_then(|position| self.words.get(position)).map_or("no word", String::as_str)
    }

    pub(crate) fn show(&self, value: f64, is_word: bool) -> String {
        if is_word { self.word(value).to_owned() } else { number::show(value) }
    }
}

/// The part of a table that one lookup can reach.
#[derive(Debug)]
pub(crate) struct Grid {
    pub(crate) table: TableId,
    /// Of the rows, and of the columns.
    pub(crate) headings: [Vec<f64>; 2],
    pub(crate) are_words: [bool; 2],
    /// Row by row.
    pub(crate) cells: Vec<Option<Expr>>,
}

impl Grid {
    pub(crate) fn cell(&self, keys: [f64; 2]) -> Result<&Expr, Problem> {
        let find = |axis: usize| -> Option<usize> {
            self.headings[axis].iter().position(|&heading| number::equal(heading, keys[axis]))
        };
        let cell = || self.cells[find(0)? * self.headings[1].len() + find(1)?].as_ref();
        cell().ok_or(self.no_cell(keys))
    }

    pub(crate) fn no_cell(&self, keys: [f64; 2]) -> Problem {
        Problem::NoCell { table: self.table, keys, are_words: self.are_words }
    }
}
