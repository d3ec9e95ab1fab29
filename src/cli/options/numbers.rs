//! Numbers as people type them in options.

use crate::analysis::MOST_BATTLES;

/// A number with an optional unit, as in `1e7`, `2.5M` or `1_000`. Units are in lower case.
fn scaled(text: &str, units: &[(&str, f64)]) -> Option<f64> {
    let text = text.trim().to_lowercase().replace('_', "");
    let with_unit = units.iter().find_map(|(unit, size)| Some((text.strip_suffix(unit)?, *size)));
    let (digits, size) = with_unit.unwrap_or((&text, 1.0));
    Some(digits.trim().parse::<f64>().ok()? * size).filter(|number| number.is_finite())
}

/// A count, or the number of a battle.
pub(crate) fn battles(text: &str) -> Result<u64, String> {
    let units = [("k", 1e3), ("m", 1e6), ("g", 1e9), ("b", 1e9), ("t", 1e12)];
    let is_whole = |number: &f64| (number - number.round()).abs() < 1e-6;
    match scaled(text, &units).filter(is_whole).map(f64::round) {
        Some(number) if number > MOST_BATTLES as f64 => Err("the limit is 10^15".to_owned()),
        Some(number) if number >= 1.0 => Ok(number as u64),
        _ => Err("give a whole number from 1, such as 5000, 250k, 10M or 1e7".to_owned()),
    }
}

pub(crate) fn bytes(text: &str) -> Result<u64, String> {
    let sizes = [("k", 10), ("m", 20), ("g", 30), ("t", 40)];
    let units = sizes.map(|(unit, power)| (unit, (1u64 << power) as f64));
    let text = text.to_lowercase();
    let bytes = scaled(text.trim_end_matches('b').trim_end_matches('i'), &units);
    let bytes = bytes.filter(|&bytes| bytes >= 1024.0).map(|bytes| bytes as u64);
    bytes.ok_or_else(|| "give a size with its unit, such as 500MB or 8GB".to_owned())
}

/// A share above 0 and below 1, as in `0.1%` or `0.001`.
pub(crate) fn share(text: &str) -> Result<f64, String> {
    let share =
        scaled(text, &[("%", 1.0)]).map(|it| if text.contains('%') { it / 100.0 } else { it });
    let share = share.filter(|&share| 0.0 < share && share < 1.0);
    share.ok_or_else(|| "give a share above 0% and below 100%, such as 0.1%".to_owned())
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PrecisionArg {
    pub(crate) margin: f64,
    /// It was typed without `%`, which other simulators would take for granted.
    pub(crate) is_bare: bool,
}

pub(crate) fn precision(text: &str) -> Result<PrecisionArg, String> {
    match share(text)? {
        ..1e-7 => Err("no number of battles allowed is that precise; try --exact".to_owned()),
        0.1.. if !text.contains('%') => Err(format!("for a percentage, write {text}%")),
        margin => Ok(PrecisionArg { margin, is_bare: !text.contains('%') }),
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Seed {
    pub(crate) value: u64,
    pub(crate) is_random: bool,
}

pub(crate) fn seed(text: &str) -> Result<Seed, String> {
    use std::hash::{BuildHasher, RandomState};
    if text == "random" {
        // A spreadsheet keeps 15 digits.
        let value = RandomState::new().hash_one(std::process::id()) % 10u64.pow(14);
        return Ok(Seed { value, is_random: true });
    }
    let value = text.replace('_', "").parse();
    let seed = value.map(|value| Seed { value, is_random: false });
    seed.map_err(|_| "give a whole number from 0, or `random`".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_read_as_people_write_them() {
        for text in ["1e7", "10M", "10m", "10_000_000", "10000k", "0.01G"] {
            assert_eq!(battles(text), Ok(10_000_000), "{text}");
        }
        assert_eq!((battles("1.1k"), battles("1e15")), (Ok(1100), Ok(MOST_BATTLES)));
        for text in ["0", "-5", "1.5", "1,000", "nan", "inf", "", "k", "1000000000000001"] {
            assert!(battles(text).is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_and_shares_need_sense() {
        assert_eq!((bytes("2GB"), bytes("1.5 MiB")), (Ok(2 << 30), Ok(3 << 19)));
        assert_eq!(precision("0.1%"), Ok(PrecisionArg { margin: 0.001, is_bare: false }));
        assert_eq!(precision("0.001"), Ok(PrecisionArg { margin: 0.001, is_bare: true }));
        assert!(bytes("2").is_err());
        for text in ["0", "0%", "-1%", "100%", "0.5", "1", "1e-9"] {
            assert!(precision(text).is_err(), "{text}");
        }
    }
}
