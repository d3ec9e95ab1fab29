//! Splits a formula into tokens.

use std::ops::Range;

use super::number::LARGEST;
use super::syntax::SyntaxError;
use crate::chance::{DicePool, Keep, MOST_DICE, Reroll};

const KEYWORDS: &[&str] = &[
    "self", "target", "source", "random", "first", "other", "fallen", "any", "enemy", "ally",
    "unit", "enemies", "allies", "units", "where", "by", "lowest", "highest", "it", "and", "or",
    "not", "if", "on", "true", "false", "round", "wave",
];

/// Longer symbols come before those that they start with.
const SYMBOLS: &[&str] =
    &["==", "!=", "<=", ">=", "<", ">", "+", "-", "*", "/", "^", "(", ")", "[", "]", ",", "."];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Number(f64),
    Percent(f64),
    Dice(DicePool),
    Word(&'a str),
    Quoted(&'a str),
    Symbol(&'static str),
    End,
}

pub(super) fn is_keyword(word: &str) -> bool {
    KEYWORDS.contains(&word)
}

/// Keywords and dice cannot be names.
pub(crate) fn is_reserved(word: &str) -> bool {
    is_keyword(word) || dice(word).is_some()
}

pub(crate) fn is_identifier(text: &str) -> bool {
    text.starts_with(starts_word) && word_length(text) == text.len()
}

fn starts_word(letter: char) -> bool {
    letter == '_' || unicode_ident::is_xid_start(letter)
}

fn word_length(text: &str) -> usize {
    text.find(|letter: char| !unicode_ident::is_xid_continue(letter)).unwrap_or(text.len())
}

/// The tokens of `text` from byte `start` on, ending with [`Token::End`].
pub(super) fn tokens(
    text: &str,
    mut start: usize,
) -> Result<Vec<(Token<'_>, Range<usize>)>, SyntaxError> {
    let mut found = Vec::new();
    loop {
        let rest = text[start..].trim_start();
        start = text.len() - rest.len();
        if rest.is_empty() {
            found.push((Token::End, start..start));
            return Ok(found);
        }
        let may_explode = matches!(found.last(), Some((Token::Dice(_) | Token::Symbol(")"), _)));
        let is_mark = rest.starts_with('!') && (!rest.starts_with("!=") || rest.starts_with("!=="));
        let (token, length) = match may_explode && is_mark {
            true => (Token::Symbol("!"), 1),
            false => token(rest).map_err(|error| error.moved_by(start))?,
        };
        found.push((token, start..start + length));
        start += length;
    }
}

fn token(text: &str) -> Result<(Token<'_>, usize), SyntaxError> {
    let word = &text[..word_length(text)];
    let is_digit = |letter: char| -> bool { letter.is_ascii_digit() };
    if let Some((count, sides, keep)) = dice(word) {
        let pool =
            pool(count, sides, keep).map_err(|message| SyntaxError::new(0..word.len(), message))?;
        Ok((Token::Dice(pool), word.len()))
    } else if let Some(pool) = rerolled_dice(word).filter(|_| word.starts_with(is_digit)) {
        Ok((
            Token::Dice(pool.map_err(|message| SyntaxError::new(0..word.len(), message))?),
            word.len(),
        ))
    } else if let Some((quoted, _)) = text.strip_prefix('\'').and_then(|rest| rest.split_once('\''))
    {
        Ok((Token::Quoted(quoted), quoted.len() + 2))
    } else if text.strip_prefix('.').unwrap_or(text).starts_with(is_digit) {
        number(text)
    } else if text.starts_with(starts_word) {
        Ok((Token::Word(word), word.len()))
    } else if let Some(symbol) = SYMBOLS.iter().find(|&symbol| text.starts_with(symbol)) {
        Ok((Token::Symbol(symbol), symbol.len()))
    } else {
        Err(stray(text.chars().next().unwrap_or_default()))
    }
}

fn stray(letter: char) -> SyntaxError {
    let error =
        SyntaxError::new(0..letter.len_utf8(), format!("`{letter}` means nothing in a formula"));
    error.help(match letter {
        '=' => "compare with `==`, `<=` or `>=`",
        '&' => "write `and`",
        '|' => "write `or`",
        '!' => "write `not`; only dice take `!`, as in `d6!`",
        '%' => "`%` follows a number, as in `25%`; for a remainder write `mod(a, b)`",
        '?' | ':' => "write `if(condition, a, b)`",
        '×' | '·' => "write `*`",
        '÷' => "write `/`",
        '−' | '–' | '—' => "write a plain `-`",
        '≤' | '≥' | '≠' => "write `<=`, `>=` or `!=`",
        ';' => "separate a function's arguments with `,`",
        _ => "a formula holds numbers, dice, names, brackets and + - * / ^",
    })
}

fn number(text: &str) -> Result<(Token<'_>, usize), SyntaxError> {
    let digits_end = |from: usize| -> usize {
        from + text[from..].bytes().take_while(u8::is_ascii_digit).count()
    };
    let mut end = digits_end(0);
    if text[end..].starts_with('.') {
        end = digits_end(end + 1);
    }
    if text[end..].starts_with(['e', 'E']) {
        let digits = end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
        if digits_end(digits) > digits {
            end = digits_end(digits);
        }
    }
    let trailing = end + word_length(&text[end..]);
    let value: f64 = text[..end].parse().ok().filter(|_| trailing == end).ok_or_else(|| {
        SyntaxError::new(0..trailing, format!("`{}` is neither a number nor dice", &text[..trailing]))
            .help("numbers look like `1.5` or `25%`, dice like `2d6`, `4d6kh3` or `dice(2, sides)`, and a product like `2 * x`")
    })?;
    if value > LARGEST {
        return Err(SyntaxError::new(0..end, "this number is past the limit of 10^12"));
    }
    Ok(match text[end..].trim_start().strip_prefix('%') {
        Some(rest) => (Token::Percent(super::number::tidy(value / 100.0)), text.len() - rest.len()),
        None => (Token::Number(value), end),
    })
}

/// Which end of a pool is kept, and how many dice.
type KeptDice = (fn(u32) -> Keep, f64);

/// The count, sides and kept dice of a word shaped like `4d6kh3`.
fn dice(word: &str) -> Option<(f64, f64, Option<KeptDice>)> {
    let whole = |digits: &str| -> Option<f64> {
        digits.parse().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()))
    };
    let (count, rest) = word.split_once(['d', 'D'])?;
    let count = if count.is_empty() { 1.0 } else { whole(count)? };
    let (sides, keep): (&str, Option<KeptDice>) =
        match (rest.split_once("kh"), rest.split_once("kl")) {
            (Some((sides, kept)), _) => (sides, Some((Keep::Highest, whole(kept)?))),
            (_, Some((sides, kept))) => (sides, Some((Keep::Lowest, whole(kept)?))),
            _ => (rest, None),
        };
    Some((count, whole(sides)?, keep))
}

/// Dice shaped like `2d6r2`. Without a count that is also a name, which a file may have given to something.
pub(crate) fn rerolled_dice(word: &str) -> Option<Result<DicePool, &'static str>> {
    let (plain, most) = word.rsplit_once('r')?;
    let ((count, sides, keep), most) = (dice(plain)?, most.parse::<u64>().ok()?);
    Some(pool(count, sides, keep).and_then(|pool| match pool.keep {
        Keep::All if (1..pool.sides).contains(&most) => {
            Ok(DicePool { reroll: Reroll::Once(most), ..pool })
        }
        Keep::All => Err("the faces that are rolled again run from 1 to below the highest"),
        _ => Err("a roll that keeps only some dice cannot also roll them again"),
    }))
}

/// The pool of `3d6!`.
pub(super) fn exploding(pool: DicePool) -> Result<DicePool, &'static str> {
    if pool.keep != Keep::All || pool.reroll != Reroll::Never {
        return Err("only plain dice can explode, as in `3d6!`");
    }
    if pool.sides as f64 * f64::from(pool.count) * 51.0 > LARGEST {
        return Err("this roll could pass the limit of 10^12");
    }
    Ok(DicePool { reroll: Reroll::Explode, ..pool })
}

fn pool(count: f64, sides: f64, keep: Option<KeptDice>) -> Result<DicePool, &'static str> {
    if count > f64::from(MOST_DICE) {
        return Err("too many dice: the limit is 10,000 in one roll");
    }
    if sides < 1.0 {
        return Err("a die needs at least 1 side");
    }
    if sides * count.max(1.0) > LARGEST {
        return Err("this roll could pass the limit of 10^12");
    }
    let keep = match keep {
        Some((_, kept)) if kept < 1.0 || kept > count => {
            return Err("a roll can keep from 1 die up to as many as it rolls");
        }
        Some((end, kept)) if kept < count => end(kept as u32),
        _ => Keep::All,
    };
    Ok(DicePool { count: count as u32, sides: sides as u64, keep, reroll: Reroll::Never })
}
