//! Numbers as people write them, in any country.

use crate::scenario::tree::NodeValue;

/// What sets thousands apart, other than a point or a comma.
const GAPS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// A number with its marks. `1,200` has a reading for each decimal mark, and `1,5` for only one.
#[derive(Clone, Copy)]
pub(super) struct Numeral {
    with_point: Option<f64>,
    with_comma: Option<f64>,
    is_percent: bool,
}

impl Numeral {
    pub(super) fn parse(text: &str) -> Option<Self> {
        if !text.contains(|letter: char| letter.is_ascii_digit()) {
            return None;
        }
        // An apostrophe in front is how a spreadsheet is told to leave a cell alone.
        let text = text.strip_prefix('\'').unwrap_or(text);
        let (text, is_percent) = match text.strip_suffix('%') {
            Some(number) => (number.trim_end(), true),
            None => (text, false),
        };
        let (sign, text) = match text.strip_prefix(['-', '−', '–']) {
            Some(number) => (-1.0, number),
            None => (1.0, text.strip_prefix('+').unwrap_or(text)),
        };
        let reading = |decimal, group| unsigned(text, decimal, group).map(|number| sign * number);
        let (with_point, with_comma) = (reading('.', ','), reading(',', '.'));
        with_point.or(with_comma).map(|_| Self { with_point, with_comma, is_percent })
    }

    pub(super) fn is_percent(self) -> bool {
        self.is_percent
    }

    /// The decimal mark of whoever wrote this, if it shows.
    pub(super) fn decimal_mark(self) -> Option<char> {
        match (self.with_point, self.with_comma) {
            (Some(_), None) => Some('.'),
            (None, Some(_)) => Some(','),
            _ => None,
        }
    }

    /// The number, if it has neither a point nor a comma.
    pub(super) fn unmarked(self) -> Option<f64> {
        self.with_point.filter(|_| self.with_point == self.with_comma)
    }

    /// For such as `1,200`: its mark, and the whole number that it is if that mark groups thousands.
    pub(super) fn doubt(self) -> Option<(char, f64)> {
        let (point, comma) = (self.with_point?, self.with_comma?);
        (point != comma).then_some(if point.abs() < comma.abs() {
            ('.', comma)
        } else {
            (',', point)
        })
    }

    /// Its likeliest value, for a message.
    pub(super) fn roughly(self) -> f64 {
        let number = self.with_point.or(self.with_comma).unwrap_or(f64::NAN);
        if self.is_percent { number / 100.0 } else { number }
    }

    /// `decimal_mark` matters only where there is doubt.
    pub(super) fn value(self, decimal_mark: char) -> NodeValue {
        let number = match decimal_mark {
            ',' => self.with_comma.or(self.with_point),
            _ => self.with_point.or(self.with_comma),
        };
        let number = number.unwrap_or(f64::NAN);
        if self.is_percent {
            NodeValue::Text(format!("{number}%"))
        } else {
            NodeValue::Number(number)
        }
    }
}

fn unsigned(text: &str, decimal: char, group: char) -> Option<f64> {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    let groups: Vec<&str> = whole.split(|mark| mark == group || GAPS.contains(&mark)).collect();
    let is_grouped_well = groups.len() == 1
        || (digits == text
            && (1..=3).contains(&groups[0].len())
            && !groups[0].starts_with('0')
            && !(whole.contains(group) && whole.contains(GAPS))
            && groups[1..].iter().all(|group| group.len() == 3));
    let whole = groups.concat();
    (is_grouped_well && is_digits(&whole) && is_digits(fraction))
        .then(|| format!("{whole}.{fraction}e{exponent}").parse().ok())?
}

/// The decimal mark that all of a sheet's telling numbers agree on.
pub(super) fn agreed_mark(numerals: impl Iterator<Item = Numeral>) -> Option<char> {
    let mut marks = numerals.filter_map(Numeral::decimal_mark);
    let first = marks.next()?;
    marks.all(|mark| mark == first).then_some(first)
}

/// How to read the numbers in a column that could be either thousands or decimals.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum NumberStyle {
    Sure(char),
    /// Good enough to go on, with a warning.
    Likely(char),
    Unknown,
}

/// The decimal mark for a column's doubtful numbers. `agreed` is what the sheet's other numbers
/// show, and `usual` what files with its delimiter tend to have.
pub(super) fn verdict(
    column: &[Numeral],
    is_hit_points: bool,
    agreed: Option<char>,
    usual: Option<char>,
) -> NumberStyle {
    let doubts = || column.iter().filter_map(|numeral| numeral.doubt());
    let plain = || column.iter().filter_map(|numeral| numeral.unmarked());
    let Some((mark, _)) = doubts().next() else { return NumberStyle::Sure('.') };
    let other = if mark == '.' { ',' } else { '.' };
    let has_fraction = doubts().any(|(_, whole)| whole % 1000.0 != 0.0);
    // Nobody writes 1.200 for 1.2 beside a bare 7, or keeps 1.234 in a column with 850.
    let ends_in_zero = doubts().any(|(_, whole)| whole % 10.0 == 0.0);
    let seems_grouped = plain().any(|number| ends_in_zero || number.abs() >= 100.0);
    match agreed {
        _ if doubts().any(|(next, _)| next != mark) => {
            agreed.map_or(NumberStyle::Unknown, NumberStyle::Sure)
        }
        Some(agreed) if agreed == mark && is_hit_points && has_fraction => NumberStyle::Unknown,
        Some(agreed) => NumberStyle::Sure(agreed),
        None if is_hit_points && (has_fraction || seems_grouped || usual == Some(other)) => {
            NumberStyle::Sure(other)
        }
        None if usual == Some(mark) && !seems_grouped => NumberStyle::Sure(mark),
        None if usual != Some(mark) && seems_grouped => NumberStyle::Likely(other),
        None => NumberStyle::Unknown,
    }
}
