//! The VALUES of `--vary`: ranges and lists, spelt out as the user would type each one.

use indexmap::IndexSet;

use crate::analysis::results::words::count;
use crate::diagnostic::Diagnostic;
use crate::formula::TypedRange;

pub(crate) const MOST_POINTS: usize = 1_000_000;

const RANGE: &str = "a range is FIRST..LAST:STEP, as in 1500..3000:250 or 50%..90%:5%";

/// A float holds this many digits exactly.
const MOST_DIGITS: u32 = 15;

/// Reads a list whose items are single values or ranges. There is at least one, and none repeats.
pub(crate) fn read(text: &str) -> Result<Vec<String>, Diagnostic> {
    let mut values = IndexSet::new();
    for item in items(text) {
        for value in spell_out(item)? {
            if let Some(repeated) = values.replace(value) {
                return Err(Diagnostic::error(format!("`{repeated}` is given twice")));
            }
        }
        if values.len() > MOST_POINTS {
            return Err(too_many(values.len() as f64));
        }
    }
    Ok(values.into_iter().collect())
}

pub(super) fn too_many(points: f64) -> Diagnostic {
    let points = if points < 1e15 { count(points as u64) } else { format!("{points:.1e}") };
    let most = count(MOST_POINTS as u64);
    Diagnostic::error(format!("a grid of {points} points is past the limit of {most}"))
        .help("take larger steps, as in 1000..5000:250, or vary less at once")
}

/// The number that a value is, unless it is a name, dice or another formula.
pub(crate) fn number(value: &str) -> Option<f64> {
    let Decimal { digits, places, is_percent } = Decimal::read(value)?;
    format!("{digits}e-{}", places + if is_percent { 2 } else { 0 }).parse().ok()
}

/// Splits at the commas that stand outside brackets and quotes.
fn items(text: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut is_quoted) = (0, false);
    let ends_item = move |letter| {
        is_quoted ^= letter == '"';
        if !is_quoted {
            depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
        }
        letter == ',' && depth == 0 && !is_quoted
    };
    text.split(ends_item).map(str::trim)
}

fn spell_out(item: &str) -> Result<Vec<String>, Diagnostic> {
    if item.is_empty() {
        return Err(Diagnostic::error("a value is missing").help("a list is 100,150,200"));
    } else if let [b'0', b'0'..=b'9', ..] = item.as_bytes() {
        return Err(Diagnostic::error(format!("`{item}` looks like the end of a number"))
            .help("commas separate values, so write 1000 and 0.05 without them"));
    }
    match item.split_once("..").filter(|_| !item.contains(['"', '(', '[', '{'])) {
        None => refuse_dash(item).map(|()| vec![item.to_owned()]),
        Some((first, rest)) => match rest.split_once(':') {
            Some((last, step)) => range(first, last, step),
            None => range(first, rest, "1"),
        },
    }
}

/// `1-4` would be one point, at -3.
fn refuse_dash(item: &str) -> Result<(), Diagnostic> {
    let (ends, step) = item.split_at(item.find(':').unwrap_or(item.len()));
    let Some(range) = TypedRange::read(ends) else { return Ok(()) };
    let [first, last] = range.ends;
    let (low, high) = if range.rises() { (first, last) } else { (last, first) };
    Err(Diagnostic::error(format!("`{ends}` is {first} minus {last}, not a range"))
        .help(format!("to try each value, write {low}..{high}{step}"))
        .help(range.remedy()))
}

/// Counts in whole numbers of the smallest decimal place, so that no value gathers rounding error.
fn range(first: &str, last: &str, step: &str) -> Result<Vec<String>, Diagnostic> {
    let read = |text: &str| {
        Decimal::read(text).ok_or_else(|| {
            let error = format!("`{text}` is not a number of up to {MOST_DIGITS} digits");
            Diagnostic::error(error).help(RANGE)
        })
    };
    let parts = [read(first)?, read(last)?, read(step)?];
    let is_percent = parts.iter().any(|part| part.is_percent);
    if is_percent && parts[..2].iter().any(|end| !end.is_percent && end.digits != 0) {
        return Err(Diagnostic::error("only part of this range is in %").help(RANGE));
    }
    let places = parts.iter().map(|part| part.places).max().unwrap_or(0);
    let [from, to, by] = parts.map(|part| part.digits * 10i128.pow(places - part.places));
    if by <= 0 {
        return Err(Diagnostic::error("the step must be above 0").help(RANGE));
    } else if from > to {
        let error = Diagnostic::error("this range is reversed");
        return Err(error.help(format!("put the lower end first: {last}..{first}")));
    } else if from < to && from + by > to {
        let error = Diagnostic::error(format!("a step of {step} is wider than the range"));
        return Err(error.help(RANGE));
    }
    let count = (to - from) / by + 1;
    if count > MOST_POINTS as i128 {
        return Err(too_many(count as f64));
    }
    let value = |step| Decimal { digits: from + step * by, places, is_percent }.text();
    Ok((0..count).map(value).collect())
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Decimal {
    pub(crate) digits: i128,
    /// How many of them follow the point.
    pub(crate) places: u32,
    pub(crate) is_percent: bool,
}

impl Decimal {
    pub(crate) fn read(text: &str) -> Option<Self> {
        let text = text.trim().replace('_', "");
        let bare = text.strip_suffix('%').unwrap_or(&text);
        // A float prints as the shortest decimal that gives it, and never with an exponent.
        let plain = bare.parse::<f64>().ok().filter(|_| !bare.starts_with('.'))?.to_string();
        let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
        let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
        let places = fraction.len() as u32;
        let fits = digits.abs() < 10i128.pow(MOST_DIGITS) && places <= MOST_DIGITS;
        fits.then_some(Self { digits, places, is_percent: bare.len() < text.len() })
    }

    pub(crate) fn text(self) -> String {
        let (size, unit) = (self.digits.abs(), 10i128.pow(self.places));
        let places = self.places as usize;
        let digits = format!("{}.{:0places$}", size / unit, size % unit);
        let (sign, percent) =
            (if self.digits < 0 { "-" } else { "" }, if self.is_percent { "%" } else { "" });
        format!("{sign}{}{percent}", digits.trim_end_matches('0').trim_end_matches('.'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_have_both_ends_and_no_rounding_error() {
        for (text, values) in [
            ("1500..2000:250", "1500 1750 2000"),
            ("0.1..0.7:0.2", "0.1 0.3 0.5 0.7"),
            ("-0.5..0.5:0.5", "-0.5 0 0.5"),
            ("1..10:4", "1 5 9"),
            ("7..7", "7"),
            ("-3,1e-3,d6-1", "-3 1e-3 d6-1"),
            ("0..10%:2.5%", "0% 2.5% 5% 7.5% 10%"),
            ("98%..100%", "98% 99% 100%"),
            ("1e3..2_000:500", "1000 1500 2000"),
            ("1..3, 10,max(1,2),healer:20", "1 2 3 10 max(1,2) healer:20"),
        ] {
            assert_eq!(read(text).unwrap().join(" "), values);
        }
        assert_eq!([number("7%"), number("-1.1"), number("2d6")], [Some(0.07), Some(-1.1), None]);
    }

    #[test]
    fn mistakes_are_named() {
        for (text, words) in [
            ("1..5:0", "above 0"),
            ("5..1:-1", "above 0"),
            ("5..1", "reversed"),
            ("0.1..0.5", "wider"),
            ("0.5..90%", "only part"),
            ("1...5", "not a number"),
            ("1..nan", "not a number"),
            ("1..1e300", "not a number"),
            ("1..1000001", "1,000,001 points"),
            ("1,,2", "missing"),
            ("1-4", "1 minus 4"),
            ("0,60%-90%:10%", "60% minus 90%"),
            ("1,000", "end of a number"),
            ("1..3,2", "twice"),
        ] {
            let message = read(text).unwrap_err().message;
            assert!(message.contains(words), "{text}: {message}");
        }
    }
}
