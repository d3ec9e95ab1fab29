//! What one cell holds: a number, a formula, prose or a mistake.

use super::names::{Names, is_letter};
use super::number::Numeral;
use super::sheet::{Cell, Stored};
use crate::diagnostic::Diagnostic;
use crate::formula::TypedRange;
use crate::scenario::tree::Value;

pub(super) enum Content {
    Numeral(Numeral),
    /// A stored number, or a formula with more to it than one word.
    Value(Value),
    /// One word that has a value, such as `level` or `yes`, but may as well be prose.
    Word(Value),
    Prose,
    /// A date or a cell error, which could stand in any kind of column.
    Stray(Box<Diagnostic>),
    /// Meant as a value, but not usable as one.
    Mistake(Box<Diagnostic>),
}

const YES: [&str; 8] = ["true", "yes", "истина", "да", "wahr", "vrai", "verdadero", "vero"];
const NO: [&str; 7] = ["false", "no", "ложь", "нет", "falsch", "faux", "falso"];
const MONTHS: &str = "jan feb mar mär mrz apr may mai jun jul aug sep oct okt nov dec dez \
                      янв фев мар апр май мая июн июл авг сен окт ноя дек";

impl Content {
    /// Whether it shows that its column is a stat.
    pub(super) fn is_meant_as_value(&self) -> bool {
        matches!(self, Self::Numeral(_) | Self::Value(_) | Self::Mistake(_))
    }
}

pub(super) fn read(cell: &Cell, names: &Names) -> Content {
    let text = &cell.text.chars().map(narrow).collect::<String>();
    if let Some(fault) = fault(cell) {
        return Content::Stray(fault.into());
    }
    if let Stored::Number(number) = cell.stored {
        return Content::Value(Value::Number(number));
    }
    if let Some(numeral) = Numeral::parse(text) {
        return Content::Numeral(numeral);
    }
    let word = text.to_lowercase();
    if names.values.find(text).is_none() && (YES.contains(&&*word) || NO.contains(&&*word)) {
        return Content::Word(Value::Number(f64::from(YES.contains(&&*word))));
    }
    if let Some(mistake) = false_friend(text) {
        return Content::Mistake(mistake.into());
    }
    match Formula::scan(text.strip_prefix('\'').unwrap_or(text), names) {
        Some(formula) => formula.content(text),
        None if is_date(&word) => Content::Stray(date(text).into()),
        None => Content::Prose,
    }
}

/// Keyboards in East Asia type digits and signs in a full-width form.
fn narrow(letter: char) -> char {
    match letter {
        '！'..='～' => char::from((u32::from(letter) - u32::from('！')) as u8 + b'!'),
        _ => letter,
    }
}

/// What makes a cell unusable in any column.
pub(super) fn fault(cell: &Cell) -> Option<Diagnostic> {
    let text = &cell.text;
    match cell.stored {
        Stored::Date => Some(date(text)),
        Stored::Text if is_date(&text.to_lowercase()) && !text.contains(char::is_alphabetic) => {
            Some(date(text))
        }
        Stored::Error => Some(
            Diagnostic::error(format!("this cell shows the error `{text}`"))
                .help("mend it in the spreadsheet, and save again"),
        ),
        Stored::Uncalculated => Some(
            Diagnostic::error("this cell's formula was saved without its result")
                .help("open the file in a spreadsheet, recalculate it and save it"),
        ),
        Stored::Text | Stored::Number(_) => None,
    }
}

fn date(text: &str) -> Diagnostic {
    Diagnostic::error(format!("`{text}` is a date or a time")).help(
        "spreadsheets turn 1.5, 1-2 or 1/2 into dates: format the cell as text, and retype it",
    )
}

/// `2024-03-01`, `01.03.2024`, `01/03`, `12:30`, `1-Mar` and `01.мар`, in lower case.
fn is_date(text: &str) -> bool {
    let parts: Vec<&str> =
        text.split(['-', '/', '.', ':', ' ']).filter(|part| !part.is_empty()).collect();
    let is_number =
        |part: &&&str| part.len() <= 4 && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_month = |part: &&str| MONTHS.split_whitespace().any(|month| month == *part);
    let numbers = parts.iter().filter(is_number).count();
    if numbers < parts.len() {
        return numbers > 0 && numbers + 1 == parts.len() && parts.iter().any(is_month);
    }
    let is_padded = |part: &&str| part.len() == 2 && part.starts_with('0');
    let has_two = |mark| text.matches(mark).count() == 2;
    match numbers {
        0 | 1 => false,
        2 => text.contains(':') || (!text.contains(['.', ' ']) && parts.iter().any(is_padded)),
        _ => {
            text.contains(':') || (['-', '/', '.'].into_iter().any(has_two) && parts[1].len() <= 2)
        }
    }
}

/// Sound formulas that mean something else to those who type them.
fn false_friend(text: &str) -> Option<Diagnostic> {
    let is_number = |text: &str| Numeral::parse(text.trim()).is_some();
    if let Some(range) =
        TypedRange::read_with(text, |end| Numeral::parse(end).map(Numeral::roughly))
    {
        return Some(
            Diagnostic::error(format!("`{text}` is a range, not one number")).help(range.remedy()),
        );
    }
    let inner = text.strip_prefix('(')?.strip_suffix(')').filter(|inner| is_number(inner))?;
    let error =
        Diagnostic::error(format!("`{text}` could be {inner} or, as accountants write, -{inner}"));
    Some(error.help("write it without brackets"))
}

/// A cell respelt in the formula language. Only its shape is checked here, to tell it from prose.
#[derive(Default)]
struct Formula {
    text: String,
    tokens: usize,
    has_number: bool,
    /// An operator that prose has no use for, as it has for `-` and `/`.
    has_arithmetic: bool,
    unknown_name: Option<String>,
    has_doubtful_comma: bool,
}

impl Formula {
    fn scan(cell: &str, names: &Names) -> Option<Self> {
        let cell =
            cell.replace(['−', '–'], "-").replace('×', "*").replace(char::is_whitespace, " ");
        let mut formula = Self::default();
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
            let known = names.values.find(name).filter(|_| !name.contains('.'));
            if known.is_none() && !is_built_in {
                self.unknown_name.get_or_insert_with(|| word.to_owned());
            }
            self.text.push_str(owner);
            self.text.push_str(known.unwrap_or(&name.to_lowercase()));
        }
        Some(())
    }

    fn content(self, cell: &str) -> Content {
        let mistake = |message: String, remedy| {
            Content::Mistake(Diagnostic::error(message).help(remedy).into())
        };
        match self.unknown_name {
            Some(_) if is_date(&cell.to_lowercase()) => Content::Stray(date(cell).into()),
            Some(name) if self.has_number && self.has_arithmetic => mistake(
                format!("`{name}` in `{cell}` is not a param, a stat or a column"),
                "check its spelling",
            ),
            Some(_) => Content::Prose,
            None if self.has_doubtful_comma => mistake(
                format!("the comma in `{cell}` could mark thousands or decimals"),
                "in a formula, write decimals with a point and thousands with nothing",
            ),
            None if self.tokens == 1 && !self.has_number => Content::Word(Value::Text(self.text)),
            None => Content::Value(Value::Text(self.text)),
        }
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
