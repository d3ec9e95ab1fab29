//! The names of words and of lookup tables.

use super::number;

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
