//! Which entry of a numbered list the player meant.

/// What a word matched, by position in the list.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Match {
    One(usize),
    Several(Vec<usize>),
    Nothing,
}

/// An entry's number, else one of its names, else the start of one, else the nearest misspelling.
pub(super) fn meant(word: &str, entries: &[Vec<&str>]) -> Match {
    match match_exactly_or_by_prefix(word, entries) {
        Match::Nothing if word.parse::<i64>().is_err() => match_misspelt(&plain(word), entries),
        found => found,
    }
}

/// Matches a word without allowing for misspellings.
pub(super) fn match_exactly_or_by_prefix(word: &str, entries: &[Vec<&str>]) -> Match {
    if let Ok(number) = word.parse::<usize>() {
        return among(
            (1..=entries.len()).contains(&number).then(|| number - 1).into_iter().collect(),
        );
    }
    let typed = plain(word);
    let tests: [&dyn Fn(&str) -> bool; 3] =
        [&|name| name == word, &|name| plain(name) == typed, &|name| {
            !typed.is_empty() && plain(name).starts_with(&typed)
        }];
    let mut found = tests.into_iter().map(|test| fitting(entries, test));
    among(found.find(|places| !places.is_empty()).unwrap_or_default())
}

fn match_misspelt(typed: &str, entries: &[Vec<&str>]) -> Match {
    let within =
        |edits| fitting(entries, &|name| strsim::osa_distance(typed, &plain(name)) <= edits);
    let mut found = (1..=(typed.chars().count() / 3).min(3)).map(within);
    among(found.find(|places| !places.is_empty()).unwrap_or_default())
}

fn fitting(entries: &[Vec<&str>], test: &dyn Fn(&str) -> bool) -> Vec<usize> {
    (0..entries.len()).filter(|&place| entries[place].iter().any(|name| test(name))).collect()
}

fn among(places: Vec<usize>) -> Match {
    match places[..] {
        [] => Match::Nothing,
        [only] => Match::One(only),
        _ => Match::Several(places),
    }
}

/// `Goblin 2` is `goblin#2`, and `healing light` is `healing-light`.
fn plain(name: &str) -> String {
    name.to_lowercase().replace([' ', '\t', '-', '_', '#'], "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_a_number_a_name_a_prefix_or_a_near_miss() {
        let names = ["attack", "attack-all", "defend", "potion", "pass", "heal", "heat"];
        let entries = names.map(|name| vec![name]);
        for (word, expected) in [
            ("3", Match::One(2)),
            ("0", Match::Nothing),
            ("8", Match::Nothing),
            ("ATTACK", Match::One(0)),
            ("attack all", Match::One(1)),
            ("att", Match::Several(vec![0, 1])),
            ("d", Match::One(2)),
            ("p", Match::Several(vec![3, 4])),
            ("defence", Match::One(2)),
            ("defense", Match::One(2)),
            ("potoin", Match::One(3)),
            ("heax", Match::Several(vec![5, 6])),
            ("dance", Match::Nothing),
            ("-", Match::Nothing),
            ("", Match::Nothing),
        ] {
            assert_eq!(meant(word, &entries), expected, "{word}");
        }
    }
}
