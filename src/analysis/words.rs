//! Figures and lists inside sentences.

use crate::stats::Interval;

pub(crate) fn count(number: u64) -> String {
    let digits = number.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

pub(crate) fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

pub(crate) fn amount(value: f64) -> String {
    if value.fract() == 0.0 { value.to_string() } else { format!("{value:.2}") }
}

pub(crate) fn percent(rate: f64) -> String {
    format!("{}%", amount(rate * 100.0))
}

/// A difference of rates, without its sign.
pub(crate) fn points(difference: f64) -> String {
    format!("{} points", percent(difference.abs()).trim_end_matches('%'))
}

/// "62.89% (62.80% to 62.99%)", or the value alone if its ends read the same.
pub(crate) fn with_interval(interval: Interval, show: fn(f64) -> String) -> String {
    let [value, low, high] = [interval.value, interval.low, interval.high].map(show);
    if interval.margin() < 1e-7 || low == high {
        value
    } else {
        format!("{value} ({low} to {high})")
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

/// `oddsmith` and its arguments, quoted for a POSIX shell.
pub(crate) fn command_line(arguments: &[String]) -> String {
    let quoted = |word: &String| {
        let is_safe = |letter: char| letter.is_alphanumeric() || "_-./:=,+%@".contains(letter);
        match !word.is_empty() && !word.starts_with('=') && word.chars().all(is_safe) {
            true => format!(" {word}"),
            false => format!(" '{}'", word.replace('\'', r"'\''")),
        }
    };
    "oddsmith".to_owned() + &arguments.iter().map(quoted).collect::<String>()
}
