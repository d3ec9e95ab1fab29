//! How the scenario's formulas use each name.
//!
//! A roster is read before any formula is parsed, so this goes by the signs beside a name. It only
//! decides which columns of text are kept, and whether as words. The formulas are checked later.

use std::collections::HashSet;

use crate::scenario::tree::words;

#[derive(Default)]
pub(super) struct Mentions {
    /// Every name that the rules may mean as a stat.
    pub(super) all: HashSet<String>,
    /// Those that stand beside `==` or `!=`, or between square brackets.
    compared: HashSet<String>,
    /// Each key whose formula is one name, with that name, as in `seen = "target.element"`.
    copies: Vec<(String, String)>,
}

impl Mentions {
    /// Takes in the text of a key.
    pub(super) fn add(&mut self, key: &str, text: &str) {
        let is_path = |letter: char| letter.is_alphanumeric() || "_.".contains(letter);
        let is_equality = |sign: Option<&str>| matches!(sign, Some("==" | "!="));
        let (mut depth, mut end) = (0, 0);
        for name in words(text) {
            let start = end + text[end..].find(name).unwrap_or(0);
            let gap = &text[end..start];
            depth += gap.matches('[').count() as isize - gap.matches(']').count() as isize;
            end = start + name.len();
            // In `team.points`, only the last part can be a stat.
            if text[end..].strip_prefix('.').is_some_and(|it| it.starts_with(char::is_alphabetic)) {
                continue;
            }
            self.all.insert(name.to_owned());
            let before = text[..start].trim_end_matches(is_path).trim_end_matches([' ', '\n', '(']);
            let after = text[end..].trim_start_matches([' ', '\n', ')']);
            let last_two = before.get(before.len().saturating_sub(2)..);
            if depth > 0 || is_equality(last_two) || is_equality(after.get(..2)) {
                self.compared.insert(name.to_owned());
            } else if before.is_empty() && after.is_empty() {
                self.copies.push((key.to_owned(), name.to_owned()));
            }
        }
    }

    /// Whether a formula compares the stat or looks it up, or does so to a copy of it.
    pub(super) fn is_compared(&self, stat: &str) -> bool {
        let is_copy =
            |(copy, name): &(String, String)| name == stat && self.compared.contains(copy);
        self.compared.contains(stat) || self.copies.iter().any(is_copy)
    }
}
