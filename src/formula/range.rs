//! Ranges as people write them, `4-11`, which a formula takes for a subtraction.

use super::number;
use super::parse_formula;
use super::syntax::Form;

pub(crate) struct TypedRange<'a> {
    /// The two ends, as they were written.
    pub(crate) ends: [&'a str; 2],
    values: [f64; 2],
}

impl<'a> TypedRange<'a> {
    /// Two numbers of the formula language with a dash between them.
    pub(crate) fn read(text: &'a str) -> Option<Self> {
        Self::read_with(text, |end| match parse_formula(end).ok()?.form {
            Form::Number(value) | Form::Percent(value) => Some(value),
            _ => None,
        })
    }

    /// Reads a range with the caller's own parser of numbers.
    pub(crate) fn read_with(text: &'a str, number: impl Fn(&str) -> Option<f64>) -> Option<Self> {
        let (low, high) = text.split_once(['-', '–', '—']).or_else(|| text.split_once(".."))?;
        let ends = [low.trim(), high.trim()];
        Some(Self { ends, values: [number(ends[0])?, number(ends[1])?] })
    }

    pub(crate) fn rises(&self) -> bool {
        self.values[0] < self.values[1]
    }

    /// How to roll it. `between` takes only whole numbers.
    pub(crate) fn remedy(&self) -> String {
        let [a, b] = self.values;
        let makes_whole =
            |scale: &f64| [a, b].iter().all(|end| number::as_whole(end * scale).is_some());
        let least = if self.ends[1].ends_with('%') { 100.0 } else { 1.0 };
        let scale =
            [least, 10.0 * least, 100.0 * least].into_iter().find(makes_whole).unwrap_or(1e6);
        let [low, high] = [a.min(b), a.max(b)].map(|end| (end * scale).round());
        let divisor = if scale == 1.0 { String::new() } else { format!(" / {scale}") };
        format!("for a random amount, write between({low}, {high}){divisor}")
    }
}
