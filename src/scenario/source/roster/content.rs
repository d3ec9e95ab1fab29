//! What one cell holds: a number, a formula, prose or a mistake.

use super::cell_formula::CellFormula;
use super::names::{Names, identifier, is_letter, word_of};
use super::number::Numeral;
use super::sheet::{SheetCell, Stored};
use crate::diagnostic::Diagnostic;
use crate::formula::TypedRange;
use crate::scenario::tree::{NodeValue, words};

pub(super) enum CellContent {
    Numeral(Numeral),
    /// A stored number, or a formula with more to it than one word.
    Value(NodeValue),
    /// One word that has a value, such as `level` or `yes`, but may as well be prose.
    Word(NodeValue),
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

impl CellContent {
    /// Whether it shows that its column is a stat.
    pub(super) fn is_meant_as_value(&self) -> bool {
        matches!(self, Self::Numeral(_) | Self::Value(_) | Self::Mistake(_))
    }
}

pub(super) struct ParsedCell {
    pub(super) content: CellContent,
    /// The text without any remark.
    pub(super) head: String,
    /// If there is a remark in brackets, what follows it.
    pub(super) after: Option<String>,
}

/// Reads a cell of the column that is headed `header` and gives the stat `stat`.
pub(super) fn read(cell: SheetCell<'_>, stat: &str, header: &str, names: &Names) -> ParsedCell {
    let text = cell.text.chars().map(narrow).collect::<String>();
    let content = match (fault(cell), cell.number()) {
        (Some(fault), _) => CellContent::Stray(fault.into()),
        (_, Some(number)) => CellContent::Value(NodeValue::Number(number)),
        _ if cell.stored != Stored::Text => CellContent::Prose,
        _ => match of_text(&text, stat, names) {
            CellContent::Word(_) | CellContent::Prose if is_flag(&text, stat, header, names) => {
                CellContent::Word(NodeValue::Number(1.0))
            }
            CellContent::Prose if let Some(reading) = remarked(&text, stat, names) => {
                return reading;
            }
            content => content,
        },
    };
    ParsedCell { content, head: text, after: None }
}

/// The word that a cell is, if its column holds words. A cell that has a value, such as `yes` or the
/// name of a param, keeps it unless the scenario both declares the word and compares the column.
pub(super) fn word(
    cell: SheetCell<'_>,
    content: &CellContent,
    is_compared: bool,
    names: &Names,
) -> Option<String> {
    let declared = |text: &str| names.declared_words.find(&word_of(text)).map(str::to_owned);
    match content {
        CellContent::Word(_) if is_compared => declared(cell.text),
        CellContent::Prose if cell.stored == Stored::Text => {
            let head = cell.text.split(['(', '[']).next().unwrap_or_default();
            // `Fire/Ice` and `N/A` would be words that equal nothing.
            let is_one = head.starts_with(char::is_alphabetic)
                && head.chars().all(|it| is_letter(it) || " \u{a0}-_'’.♀♂".contains(it));
            let undeclared = || (is_compared && is_one).then(|| word_of(head));
            declared(cell.text).or_else(|| declared(head)).or_else(undeclared)
        }
        _ => None,
    }
}

/// `Flying` under `Flying`, unless it names a param. Under `HP`, it is a caption.
fn is_flag(text: &str, stat: &str, header: &str, names: &Names) -> bool {
    let word = identifier(text);
    text.starts_with(char::is_alphabetic)
        && (word == identifier(header) || word == stat)
        && !["hp", "max_hp"].contains(&stat)
        && !names.values.find(text).is_some_and(|name| names.params.contains(name))
}

/// `17 (natural armor)`: a value, and then a remark in brackets.
fn remarked(text: &str, stat: &str, names: &Names) -> Option<ParsedCell> {
    /// A value has few brackets of its own, and prose may have any number.
    const MOST_TRIED: usize = 8;
    text.match_indices(['(', '[']).take(MOST_TRIED).find_map(|(at, _)| {
        let (head, rest) = text.split_at(at);
        let mut depth = 0;
        let end = rest.find(|letter| {
            depth += i32::from("([".contains(letter)) - i32::from(")]".contains(letter));
            depth == 0
        })?;
        // `2(level + 1)` is a product that lacks its sign.
        let is_product = !head.ends_with(char::is_whitespace)
            && CellFormula::scan(&rest[1..end], names).is_some_and(|inside| {
                let is_name = |word: &str| names.values.find(word).is_some();
                inside.unknown_name.is_none() && words(&inside.text).any(is_name)
            });
        let head = head.trim_end();
        let content = match of_text(head, stat, names) {
            _ if is_product || is_date(head) => return None,
            CellContent::Word(NodeValue::Text(_)) | CellContent::Prose | CellContent::Stray(_) => {
                return None;
            }
            content => content,
        };
        Some(ParsedCell { content, head: head.to_owned(), after: Some(rest[end + 1..].to_owned()) })
    })
}

fn of_text(text: &str, stat: &str, names: &Names) -> CellContent {
    if let Some(numeral) = Numeral::parse(text) {
        return CellContent::Numeral(numeral);
    }
    let word = text.to_lowercase();
    if (YES.contains(&&*word) || NO.contains(&&*word)) && names.values.find(text).is_none() {
        return CellContent::Word(NodeValue::Number(f64::from(YES.contains(&&*word))));
    }
    if stat == "hp"
        && let Some(range) = hit_points(text)
    {
        return range;
    }
    if let Some(mistake) = false_friend(text) {
        return CellContent::Mistake(mistake.into());
    }
    match CellFormula::scan(text.strip_prefix('\'').unwrap_or(text), names) {
        Some(formula) => of_formula(formula, text),
        None if is_date(&word) => CellContent::Stray(date(text).into()),
        None => CellContent::Prose,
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
pub(super) fn fault(cell: SheetCell<'_>) -> Option<Diagnostic> {
    let text = cell.text;
    match cell.stored {
        Stored::Date => Some(date(text)),
        Stored::Text if !text.contains(char::is_alphabetic) && is_date(text) => Some(date(text)),
        Stored::Error => Some(
            Diagnostic::error(format!("this cell shows the error `{text}`"))
                .help("mend it in the spreadsheet, and save again"),
        ),
        Stored::Uncalculated => Some(
            Diagnostic::error("this cell's formula was saved without its result")
                .help("open the file in a spreadsheet, recalculate it and save it"),
        ),
        Stored::Repeated => {
            Some(Diagnostic::error("this object has the key twice").help("delete one of the two"))
        }
        Stored::Text | Stored::Number | Stored::Unclosed | Stored::Texts | Stored::List => None,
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

fn range(text: &str) -> Option<TypedRange<'_>> {
    TypedRange::read_with(text, |end| Numeral::parse(end).map(Numeral::roughly))
}

/// Hit points are whole and are rolled once, so a rising range of them has only one meaning.
fn hit_points(text: &str) -> Option<CellContent> {
    let whole = |end| {
        let numeral = Numeral::parse(end).filter(|numeral| !numeral.is_percent())?;
        numeral.unmarked().or(numeral.doubt().map(|(_, whole)| whole))
    };
    let [low, high] = range(text)?.ends.map(whole);
    let (low, high) = low.zip(high).filter(|(low, high)| low <= high)?;
    Some(CellContent::Value(NodeValue::Text(format!("between({low}, {high})"))))
}

/// Sound formulas that mean something else to those who type them.
fn false_friend(text: &str) -> Option<Diagnostic> {
    let is_number = |text: &str| Numeral::parse(text.trim()).is_some();
    if let Some(range) = range(text) {
        return Some(
            Diagnostic::error(format!("`{text}` is a range, not one number")).help(range.remedy()),
        );
    }
    let inner = text.strip_prefix('(')?.strip_suffix(')').filter(|inner| is_number(inner))?;
    let error =
        Diagnostic::error(format!("`{text}` could be {inner} or, as accountants write, -{inner}"));
    Some(error.help("write it without brackets"))
}

fn of_formula(formula: CellFormula, cell: &str) -> CellContent {
    let mistake = |message: String, remedy| {
        CellContent::Mistake(Diagnostic::error(message).help(remedy).into())
    };
    match formula.unknown_name {
        Some(_) if is_date(&cell.to_lowercase()) => CellContent::Stray(date(cell).into()),
        Some(name) if formula.has_number && formula.has_arithmetic => mistake(
            format!("`{name}` in `{cell}` is not a param, a stat or a column"),
            "check its spelling",
        ),
        Some(_) => CellContent::Prose,
        None if formula.has_doubtful_comma => mistake(
            format!("the comma in `{cell}` could mark thousands or decimals"),
            "in a formula, write decimals with a point and thousands with nothing",
        ),
        None if formula.tokens == 1 && !formula.has_number => {
            CellContent::Word(NodeValue::Text(formula.text))
        }
        None => CellContent::Value(NodeValue::Text(formula.text)),
    }
}
