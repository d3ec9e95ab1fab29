//! The figure by which cases are set against each other.

use serde::{Deserialize, Serialize};

const WIN_RATE: &str = "win_rate";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Criterion {
    /// The figure's name, as an expectation writes it.
    pub(crate) figure: String,
    pub(crate) is_lowest: bool,
}

impl Default for Criterion {
    fn default() -> Self {
        Self::new(None, false)
    }
}

impl Criterion {
    pub(crate) fn new(figure: Option<&str>, is_lowest: bool) -> Self {
        Self { figure: figure.unwrap_or(WIN_RATE).trim().to_owned(), is_lowest }
    }

    pub(crate) fn is_win_rate(&self) -> bool {
        self.figure == WIN_RATE
    }

    /// Whether it is the highest win rate that counts.
    pub(crate) fn is_usual(&self) -> bool {
        self.is_win_rate() && !self.is_lowest
    }

    /// A value or a difference, turned so that more is better. One that is missing is the worst.
    pub(crate) fn merit(&self, value: f64) -> f64 {
        match value {
            _ if value.is_nan() => f64::NEG_INFINITY,
            _ if self.is_lowest => 0.0 - value,
            _ => value,
        }
    }

    /// What a sentence calls the figure.
    pub(crate) fn noun(&self) -> &str {
        if self.is_win_rate() { "the win rate" } else { &self.figure }
    }
}
