//! Commands for the user to paste into a shell.

/// `oddsmith` and its arguments, quoted for the shells of this system.
pub(crate) fn command_line(arguments: &[String]) -> String {
    let quoted = if cfg!(windows) { for_windows } else { for_posix };
    arguments.iter().fold("oddsmith".to_owned(), |line, word| line + " " + &quoted(word))
}

fn is_made_of(word: &str, symbols: &str) -> bool {
    !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || symbols.contains(it))
}

fn for_posix(word: &str) -> String {
    match is_made_of(word, "_-./:=,+%@") && !word.starts_with('=') {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

/// Double quotes are the only ones that both cmd and PowerShell know.
fn for_windows(word: &str) -> String {
    // PowerShell splits a word such as `-a.toml` in two.
    let is_split = word.starts_with('-') && word.contains(['.', ':']);
    if is_made_of(word, r"_-./:=+%\") && !is_split {
        return word.to_owned();
    }
    let word = with_single_quotes(word).unwrap_or_else(|| word.to_owned());
    // Backslashes before a quote are halved when the program reads its arguments.
    let pieces = word.split('"').map(|piece| {
        let backslashes = piece.len() - piece.trim_end_matches('\\').len();
        format!("\"{piece}{}\"", r"\".repeat(backslashes))
    });
    pieces.collect()
}

/// The same `PATH=VALUE` in TOML's other quotes, since Windows PowerShell 5 drops double quotes inside an argument.
fn with_single_quotes(word: &str) -> Option<String> {
    let read = |word: &str| word.parse::<toml::Table>().ok();
    let (swapped, meaning) = (word.replace('"', "'"), read(word)?);
    // `--vary` splits at a comma unless it is in double quotes.
    let quotes_a_comma = word.split('"').skip(1).step_by(2).any(|text| text.contains(','));
    (!quotes_a_comma && read(&swapped)? == meaning).then_some(swapped)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_gets_its_own_quotes() {
        for (word, posix, windows) in [
            ("--seed", "--seed", "--seed"),
            ("hit=80%", "hit=80%", "hit=80%"),
            ("", "''", r#""""#),
            ("my fight.toml", "'my fight.toml'", r#""my fight.toml""#),
            ("Kay's.toml", r"'Kay'\''s.toml'", r#""Kay's.toml""#),
            (r"C:\games\a.toml", r"'C:\games\a.toml'", r"C:\games\a.toml"),
            (r"my games\", r"'my games\'", r#""my games\\""#),
            ("horde=orc:4,ogre", "horde=orc:4,ogre", r#""horde=orc:4,ogre""#),
            ("@a.toml", "@a.toml", r#""@a.toml""#),
            ("mean_rounds<10", "'mean_rounds<10'", r#""mean_rounds<10""#),
            (r#"a.actions=["b","c"]"#, r#"'a.actions=["b","c"]'"#, r#""a.actions=['b','c']""#),
            (r#"a.say="it's""#, r#"'a.say="it'\''s"'"#, r#""a.say=""it's""""#),
            (r#"a.say="b,c""#, r#"'a.say="b,c"'"#, r#""a.say=""b,c""""#),
        ] {
            assert_eq!((&*for_posix(word), &*for_windows(word)), (posix, windows));
        }
    }
}
