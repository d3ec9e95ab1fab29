//! Reads the text of an EXPECT.

use std::ops::Range;

use super::Expect;
use crate::diagnostic::{Diagnostic, Place};

const FORMS: &str =
    "for example: `win_rate >= 75%`, `8 <= mean_rounds <= 12` or `win_rate = 70% +- 3%`";
const SIGNS: [char; 6] = ['<', '>', '=', '!', '≤', '≥'];
const PLUS_MINUS: [&str; 3] = ["+-", "+/-", "±"];

#[derive(Clone, Debug)]
pub(super) struct Constant {
    pub(super) value: f64,
    pub(super) is_percent: bool,
    pub(super) text: String,
    pub(super) place: Place,
}

#[derive(Clone, Debug)]
pub(super) struct Limit {
    pub(super) constant: Constant,
    pub(super) is_included: bool,
}

#[derive(Clone, Debug)]
pub(super) enum ExpectedRange {
    Within { least: Option<Limit>, most: Option<Limit> },
    Near { centre: Constant, tolerance: Option<Constant> },
}

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Equal,
    Order { is_less: bool, or_equal: bool },
}

/// A stretch of an EXPECT, without the spaces round it.
#[derive(Clone, Copy)]
struct Fragment<'a> {
    whole: &'a str,
    place: &'a Place,
    start: usize,
    text: &'a str,
}

/// `text` is the string written at `place`.
pub(super) fn expect(text: &str, place: &Place) -> Result<Expect, Diagnostic> {
    let whole = Fragment { whole: text, place, start: 0, text }.slice(0..text.len());
    if text.split_whitespace().any(|word| ["and", "or", "&&", "||"].contains(&word)) {
        let error = whole.error("an expectation compares just one figure");
        return Err(error.help("give each comparison by itself: all of them must hold"));
    }
    let (operands, signs) = whole.split()?;
    if signs.is_empty() || signs.len() > 2 || operands.iter().any(|it| it.text.is_empty()) {
        return Err(whole.error("this does not compare a figure with a number").help(FORMS));
    }
    let position = match operands[..] {
        [first, _] if first.is_name() => 0,
        [_, second, ..] if second.is_name() => 1,
        _ => return Err(whole.error("this names no figure where one belongs").help(FORMS)),
    };
    let comparison = match signs[..] {
        [Sign::Equal] => operands[1 - position].near()?,
        _ => within(whole, &operands, &signs, position)?,
    };
    let name = operands[position];
    Ok(Expect {
        text: whole.text.to_owned(),
        name: name.text.to_owned(),
        name_place: name.place(),
        place: whole.place(),
        comparison,
    })
}

fn within(
    whole: Fragment,
    operands: &[Fragment],
    signs: &[Sign],
    figure: usize,
) -> Result<ExpectedRange, Diagnostic> {
    let (mut least, mut most) = (None, None);
    let mixed = || whole.error("a range needs two signs that point the same way").help(FORMS);
    for (index, sign) in signs.iter().enumerate() {
        let &Sign::Order { is_less, or_equal } = sign else { return Err(mixed()) };
        let is_before = index < figure;
        let constant = operands[if is_before { index } else { index + 1 }].constant()?;
        let end = if is_before == is_less { &mut least } else { &mut most };
        if end.replace(Limit { constant, is_included: or_equal }).is_some() {
            return Err(mixed());
        }
    }
    Ok(ExpectedRange::Within { least, most })
}

impl Fragment<'_> {
    fn slice(self, range: Range<usize>) -> Self {
        let text = self.text[range.clone()].trim_start();
        Self { start: self.start + range.end - text.len(), text: text.trim_end(), ..self }
    }

    fn place(self) -> Place {
        self.place.within(self.whole, self.start..self.start + self.text.len())
    }

    fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(&self.place())
    }

    /// The signs, and what stands before, between and after them.
    fn split(self) -> Result<(Vec<Self>, Vec<Sign>), Diagnostic> {
        let (mut operands, mut signs, mut rest) = (Vec::new(), Vec::new(), self);
        while let Some(start) = rest.text.find(SIGNS) {
            let end = rest.text.len() - rest.text[start..].trim_start_matches(SIGNS).len();
            operands.push(rest.slice(0..start));
            signs.push(rest.slice(start..end).sign()?);
            rest = rest.slice(end..rest.text.len());
        }
        operands.push(rest);
        Ok((operands, signs))
    }

    fn sign(self) -> Result<Sign, Diagnostic> {
        let order = |is_less, or_equal| Ok(Sign::Order { is_less, or_equal });
        match self.text {
            "=" | "==" => Ok(Sign::Equal),
            "<" => order(true, false),
            "<=" | "≤" => order(true, true),
            ">" => order(false, false),
            ">=" | "≥" => order(false, true),
            other => Err(self
                .error(format!("an expectation has no sign `{other}`"))
                .help("the signs are <, <=, >, >= and =")),
        }
    }

    fn is_name(self) -> bool {
        !self.text.starts_with(|first: char| first.is_ascii_digit() || "+-.±".contains(first))
    }

    fn tolerance_sign(self) -> Option<Range<usize>> {
        PLUS_MINUS.iter().find_map(|sign| self.text.find(sign).map(|at| at..at + sign.len()))
    }

    /// What follows `=`.
    fn near(self) -> Result<ExpectedRange, Diagnostic> {
        let Some(sign) = self.tolerance_sign() else {
            return Ok(ExpectedRange::Near { centre: self.constant()?, tolerance: None });
        };
        let centre = self.slice(0..sign.start).constant()?;
        let tolerance = self.slice(sign.end..self.text.len()).constant()?;
        if tolerance.value < 0.0 {
            let error = Diagnostic::error("`+-` takes a number from 0");
            return Err(error.at(&tolerance.place).help(FORMS));
        }
        Ok(ExpectedRange::Near { centre, tolerance: Some(tolerance) })
    }

    fn constant(self) -> Result<Constant, Diagnostic> {
        let digits = self.text.strip_suffix('%');
        let number = digits.unwrap_or(self.text).trim().replace('_', "").parse::<f64>();
        let Some(number) = number.ok().filter(|number| number.is_finite()) else {
            let remedy = match self.text {
                "" => return Err(self.error("a number is missing here").help(FORMS)),
                _ if self.tolerance_sign().is_some() => "`+-` goes only with `=`, and only once",
                text if text.contains(',') => "write decimals with a point, as in 72.5%",
                text if text.contains("..") => "write a range as `75% <= win_rate <= 90%`",
                _ if self.is_name() => "to compare two figures, make a metric of the comparison",
                _ => FORMS,
            };
            return Err(self.error(format!("`{}` is not a number", self.text)).help(remedy));
        };
        let is_percent = digits.is_some();
        let value = if is_percent { number / 100.0 } else { number };
        Ok(Constant { value, is_percent, text: self.text.to_owned(), place: self.place() })
    }
}
