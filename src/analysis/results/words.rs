//! Figures and lists inside sentences.

use super::number;
use super::number::Quantity;
pub(crate) use super::number::{count, counted};
pub(crate) use super::shell::command_line;
use crate::stats::{EPSILON, Interval};

pub(crate) fn amount(value: f64) -> String {
    number::fixed(value, number::decimals_for([value].into_iter()))
}

/// As in a report's tables, but a whole percentage is short: "80%".
pub(crate) fn percent(rate: f64) -> String {
    let whole = (rate * 100.0).round();
    let slack = match whole {
        0.0 => 0.0,
        100.0 => EPSILON,
        _ => 1e-9,
    };
    if (rate - whole / 100.0).abs() <= slack {
        format!("{}%", amount(whole))
    } else {
        number::percent(rate)
    }
}

/// A difference of rates, without its sign.
pub(crate) fn points(difference: f64) -> String {
    match percent(difference.abs()).trim_end_matches('%') {
        "1" => "1 point".to_owned(),
        size => format!("{size} points"),
    }
}

/// A rate or an amount, or the size of a difference.
pub(crate) fn measure(value: f64, quantity: Quantity) -> String {
    match quantity {
        _ if value.is_nan() => "no value".to_owned(),
        Quantity::Rate => percent(value),
        Quantity::Points => points(value),
        Quantity::Amount => amount(value),
        Quantity::Change => amount(value.abs()),
    }
}

/// "62.89% (62.80% to 62.99%)", or the value alone if it is sharp.
pub(crate) fn with_interval(interval: Interval, quantity: Quantity) -> String {
    let is_sharp = quantity.show(interval).1.is_empty();
    match quantity {
        _ if interval.margin().is_nan() => measure(interval.value, quantity),
        Quantity::Rate if is_sharp => percent(interval.value),
        Quantity::Amount if is_sharp => amount(interval.value),
        _ => quantity.reading(interval),
    }
}

/// "a, b and c", cut short if it is long.
pub(crate) fn list(items: impl IntoIterator<Item = impl Into<String>>) -> String {
    const MOST_LISTED: usize = 12;
    let mut items: Vec<String> = items.into_iter().map(Into::into).collect();
    if items.len() > MOST_LISTED + 1 {
        let more = format!("{} more", count((items.len() - MOST_LISTED) as u64));
        items.splice(MOST_LISTED.., [more]);
    }
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}
