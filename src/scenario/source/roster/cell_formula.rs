//! Formulas as people type them into cells.

use super::names::{Names, is_letter};
use super::number::Numeral;

/// A cell respelt in the formula language. Only its shape is checked here, to tell it from prose.
#[derive(Default)]
pub(super) struct CellFormula {
    pub(super) text: String,
    pub(super) tokens: usize,
    pub(super) has_number: bool,
    /// An operator that prose has no use for, as it has for `-` and `/`.
    pub(super) has_arithmetic: bool,
    pub(super) unknown_name: Option<String>,
    pub(super) has_doubtful_comma: bool,
    /// It compares or looks up, so a word may stand in it.
    takes_words: bool,
}

impl CellFormula {
    pub(super) fn scan(cell: &str, names: &Names) -> Option<Self> {
        let cell =
            cell.replace(['−', '–'], "-").replace('×', "*").replace(char::is_whitespace, " ");
        let takes_words = ["==", "!=", "["].iter().any(|sign| cell.contains(sign));
        let mut formula = Self { takes_words, ..Self::default() };
        let mut rest = cell.trim_start_matches(['+', ' ']);
        // For each open bracket, whether it follows a name, so that commas part its arguments.
        let mut brackets: Vec<bool> = Vec::new();
        let (mut wants_value, mut after_name) = (true, false);
        while let Some(first) = rest.chars().next() {
            let in_call = brackets.contains(&true);
            let (token, after) = rest.split_at(token_length(rest, in_call));
            let is_operator = ["and", "or"].contains(&token) || "+-*/^<>=!".contains(first);
            match first {
                ' ' => formula.text.push(' '),
                // The named column of a table, as in `growth[level].hp`.
                '.' if formula.text.ends_with(']')
                    && names.declared_words.find(token).is_some() =>
                {
                    formula.text.push_str(&token.to_lowercase());
                }
                _ if wants_value && is_in_word(first) && token != "not" && !is_operator => {
                    formula.operand(token, after, names)?;
                    wants_value = false;
                }
                _ => {
                    wants_value = match (token, wants_value) {
                        ("-" | "not", true) => true,
                        ("(" | "[", _) if (wants_value || after_name) && brackets.len() < 200 => {
                            brackets.push(!wants_value);
                            true
                        }
                        (")" | "]", false) => brackets.pop().map(|_| false)?,
                        ("%", false) if formula.has_number => false,
                        (",", false) if in_call => true,
                        (_, false) if is_operator && !["!", "="].contains(&token) => true,
                        _ => return None,
                    };
                    formula.has_arithmetic |= "+*^".contains(first);
                    formula.text.push_str(token);
                }
            }
            after_name = first.is_alphabetic();
            formula.tokens += usize::from(first != ' ');
            rest = after;
        }
        (!wants_value && brackets.is_empty()).then_some(formula)
    }

    fn operand(&mut self, word: &str, after: &str, names: &Names) -> Option<()> {
        let number = word.replace(',', ".");
        if let Some(dice) = dice(word).filter(|_| names.values.find(word).is_none()) {
            self.has_number = true;
            self.text.push_str(&dice);
        } else if word.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            number.parse::<f64>().ok()?;
            self.has_number = true;
            self.has_doubtful_comma |=
                word.contains(',') && Numeral::parse(word).and_then(Numeral::doubt).is_some();
            self.text.push_str(&number);
        } else {
            let (owner, name) =
                word.strip_prefix("self.").map_or(("", word), |name| ("self.", name));
            let is_built_in = after.starts_with('(') || ["true", "false"].contains(&name);
            let table = names.tables.find(name).filter(|_| after.starts_with('['));
            let declared = || names.declared_words.find(name).filter(|_| self.takes_words);
            let known = table
                .or_else(|| names.values.find(name))
                .or_else(declared)
                .filter(|_| !name.contains('.'));
            if known.is_none() && !is_built_in {
                self.unknown_name.get_or_insert_with(|| word.to_owned());
            }
            self.text.push_str(owner);
            self.text.push_str(known.unwrap_or(&name.to_lowercase()));
        }
        Some(())
    }
}

fn is_in_word(letter: char) -> bool {
    is_letter(letter) || letter == '_' || letter == '.'
}

fn token_length(text: &str, in_call: bool) -> usize {
    let word = |text: &str| text.find(|letter| !is_in_word(letter)).unwrap_or(text.len());
    let starts_with_digit = |text: &str| text.starts_with(|first: char| first.is_ascii_digit());
    match word(text) {
        0 if ["<=", ">=", "==", "!="].iter().any(|sign| text.starts_with(sign)) => 2,
        0 => text.ceil_char_boundary(1),
        length => match text[length..].strip_prefix(',') {
            // Outside a function's brackets, a comma between digits can only be a decimal one.
            Some(decimals)
                if !in_call && starts_with_digit(text) && starts_with_digit(decimals) =>
            {
                length + 1 + word(decimals)
            }
            _ => length,
        },
    }
}

/// `2d6` and `4d6kh3`, also in capitals and as Russians and Germans write them: `2к6`, `2W6`.
fn dice(word: &str) -> Option<String> {
    let word = word.to_lowercase();
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let (count, rest) = word.split_once(['d', 'к', 'д', 'w'])?;
    let (sides, kept) = rest.split_once("kh").or(rest.split_once("kl")).unwrap_or((rest, ""));
    let is_dice = is_digits(count) && is_digits(sides) && is_digits(kept) && !sides.is_empty();
    let is_unmistakable = !count.is_empty() || word.starts_with(['d', 'к']);
    (is_dice && is_unmistakable).then(|| format!("{count}d{rest}"))
}
