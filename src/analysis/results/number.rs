//! Numbers as people read them. Rounding never turns "rare" into "never" or "likely" into "always".

use super::ColumnKind;
use crate::stats::Interval;

/// An exact result's error bound below this does not show in the digits given.
pub(crate) const NEGLIGIBLE: f64 = 1e-7;

/// The decimals of a percentage, unless there is a reason for more.
const USUAL_DECIMALS: usize = 2;
const MOST_DECIMALS: usize = 6;

/// The shortest text that reads back as the same number.
pub(crate) fn in_full(value: f64) -> String {
    if value != 0.0 && value.abs() < 1e-9 { format!("{value:e}") } else { value.to_string() }
}

/// With thousands separators, and with more than `decimals` if those would all be zeros.
pub(crate) fn fixed(value: f64, decimals: usize) -> String {
    let size = value.abs();
    let digits = if size == 0.0 || size >= 0.95 / 10u64.pow(decimals as u32) as f64 {
        with_separators(&format!("{size:.decimals$}"))
    } else if size >= 1e-5 {
        let decimals = (1.0 - libm::log10(size).floor()) as usize;
        format!("{size:.decimals$}").trim_end_matches('0').to_owned()
    } else {
        format!("{size:.1e}").replace(".0e", "e")
    };
    if value < 0.0 { format!("-{digits}") } else { digits }
}

pub(crate) fn count(count: u64) -> String {
    with_separators(&count.to_string())
}

/// "1 case", "1,200 cases".
pub(crate) fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

fn with_separators(digits: &str) -> String {
    let whole = digits.find('.').unwrap_or(digits.len());
    let mut text = String::new();
    for (index, digit) in digits.char_indices() {
        if index > 0 && index < whole && (whole - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// The decimals that suit a column of these values.
pub(crate) fn decimals_for(values: impl Iterator<Item = f64> + Clone) -> usize {
    match values.clone().fold(0.0, |most, value| value.abs().max(most)) {
        _ if values.into_iter().all(|value| value.fract() == 0.0) => 0,
        100.0.. => 1,
        _ => 2,
    }
}

/// Enough decimals to tell apart the ends of an interval this wide.
pub(crate) fn decimals_within(width: f64) -> usize {
    (1.0 - libm::log10(width * 2.5).floor()).clamp(USUAL_DECIMALS as f64, MOST_DECIMALS as f64)
        as usize
}

pub(crate) fn percent(rate: f64) -> String {
    percent_to(rate, USUAL_DECIMALS)
}

pub(crate) fn percent_to(rate: f64, decimals: usize) -> String {
    if rate == 0.0 || rate.abs() == 1.0 {
        return format!("{}%", rate * 100.0);
    }
    let seems_certain = |text: &String| rate.abs() < 1.0 && text.contains("100.");
    let shown = (decimals.max(1)..=MOST_DECIMALS).map(|decimals| fixed(rate * 100.0, decimals));
    match shown.into_iter().find(|text| !seems_certain(text)) {
        Some(text) => format!("{text}%"),
        None if rate < 0.0 => "<-99.999999%".to_owned(),
        None => ">99.999999%".to_owned(),
    }
}

/// A difference of rates, in percentage points with its sign.
pub(crate) fn points(difference: f64, decimals: usize) -> String {
    let sign = if difference > 0.0 { "+" } else { "" };
    format!("{sign}{}", percent_to(difference, decimals).trim_end_matches('%'))
}

/// A percentage without its sign, for the cells of a heat map.
pub(crate) fn whole_percent(rate: f64) -> String {
    match rate * 100.0 {
        ..=0.0 => "0".to_owned(),
        ..0.5 => "<1".to_owned(),
        100.0.. => "100".to_owned(),
        share => share.round().min(99.0).to_string(),
    }
}

/// 0.30000000000000004 as 0.3.
pub(crate) fn tidy(value: f64) -> f64 {
    format!("{value:.12e}").parse().unwrap_or(value)
}

/// What an estimate is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantity {
    Rate,
    /// A difference of rates.
    Points,
    Amount,
    /// A difference of amounts.
    Change,
}

impl Quantity {
    /// What a difference of two of these is.
    pub(crate) fn difference(self) -> Self {
        if self.is_rate() { Self::Points } else { Self::Change }
    }

    pub(crate) fn is_rate(self) -> bool {
        matches!(self, Self::Rate | Self::Points)
    }

    pub(crate) fn column(self) -> ColumnKind {
        if self.is_rate() { ColumnKind::Rate } else { ColumnKind::Number }
    }

    /// The value and its interval, with as many digits as the interval bears out.
    pub(crate) fn show(self, estimate: Interval) -> (String, String) {
        let width = estimate.high - estimate.low;
        let is_sharp = width <= NEGLIGIBLE * estimate.value.abs().max(1.0);
        let decimals = match self {
            _ if is_sharp => USUAL_DECIMALS,
            Self::Amount | Self::Change => decimals_within(width),
            Self::Rate | Self::Points => decimals_within(width * 100.0).min(4),
        };
        let show = |value| match self {
            Self::Rate => percent_to(value, decimals),
            Self::Points => points(value, decimals),
            Self::Change if value > 0.0 => format!("+{}", fixed(value, decimals)),
            Self::Amount | Self::Change => fixed(value, decimals),
        };
        let interval = format!("{} to {}", show(estimate.low), show(estimate.high));
        (show(estimate.value), if is_sharp { String::new() } else { interval })
    }

    /// "62.89% (62.80% to 62.99%)".
    pub(crate) fn reading(self, estimate: Interval) -> String {
        match self.show(estimate) {
            (value, interval) if interval.is_empty() => value,
            (value, interval) => format!("{value} ({interval})"),
        }
    }
}
