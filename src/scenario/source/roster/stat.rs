//! A column of stats: what its cells show together, and the value of each.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::content::{self, CellContent, ParsedCell};
use super::names::Names;
use super::number::{self, NumberStyle, Numeral};
use super::sheet::{SheetCell, SheetFormat, Stored};
use crate::diagnostic::Diagnostic;
use crate::scenario::tree::{NodeValue, words};

/// What a column holds. Only a cell that is a value as a whole shows that the column is a stat.
#[derive(Default)]
pub(super) struct ColumnContents {
    is_hit_points: bool,
    /// Each number in the column, and whether a remark followed it.
    numerals: Vec<(Numeral, bool)>,
    cells: usize,
    usable: usize,
    remarked: usize,
    pub(super) has_value: bool,
    has_prose: bool,
    pub(super) has_only_values: bool,
    pub(super) has_only_lists: bool,
    has_fractions: bool,
    has_pairs: bool,
    /// The names in its formulas.
    pub(super) mentioned: HashSet<String>,
    is_compared: bool,
    words: IndexSet<String>,
    /// How many more of its rows have a word than a value.
    lead_of_words: isize,
}

pub(super) struct Stat {
    verdict: NumberStyle,
    /// The decimal mark that the whole sheet shows.
    agreed: Option<char>,
    may_be_notes: bool,
    /// The largest percentage in it, as a share of 1.
    percent: Option<f64>,
    /// It has plain numbers between 0 and 1.
    has_fractions: bool,
    /// It has a cell such as `30/30`, which nobody writes for a fraction.
    has_pairs: bool,
    is_chart: bool,
    is_compared: bool,
    /// Empty, unless it is a column of words.
    pub(super) words: IndexSet<String>,
}

impl ColumnContents {
    /// `cells` are the distinct ones, each with the number of rows that have it.
    pub(super) fn new<'a>(
        stat: &str,
        header: &str,
        cells: impl IntoIterator<Item = (SheetCell<'a>, usize)>,
        names: &Names,
    ) -> Self {
        let is_hit_points = ["hp", "max_hp"].contains(&stat);
        let mut all =
            Self { is_hit_points, has_only_values: true, has_only_lists: true, ..Self::default() };
        all.is_compared = names.mentions.is_compared(stat);
        for (cell, rows) in cells {
            let ParsedCell { content, head, after } = content::read(cell, stat, header, names);
            let is_remarked = after.is_some();
            let is_value = content.is_meant_as_value() && !is_remarked;
            all.has_value |= is_value;
            all.has_only_values &= is_value;
            all.has_prose |= is_remarked || matches!(content, CellContent::Prose);
            all.has_only_lists &= matches!(cell.stored, Stored::Texts | Stored::List);
            all.has_pairs |= pair(&head).is_some_and(|pair| is_hit_points || !is_fraction(pair));
            all.cells += rows;
            all.remarked += rows * usize::from(is_remarked);
            all.usable += rows
                * usize::from(matches!(content, CellContent::Numeral(_) | CellContent::Value(_)));
            if let Some(word) = content::word(cell, &content, all.is_compared, names) {
                all.words.insert(word);
                all.lead_of_words += rows as isize;
            } else if !matches!(content, CellContent::Prose | CellContent::Stray(_)) {
                all.lead_of_words -= rows as isize;
            }
            let mut plain = None;
            match content {
                CellContent::Numeral(numeral) => {
                    plain = Some(numeral.roughly()).filter(|_| !numeral.is_percent());
                    all.numerals.push((numeral, is_remarked));
                }
                CellContent::Value(NodeValue::Number(number)) => plain = Some(number),
                CellContent::Value(NodeValue::Text(formula)) => {
                    let found = words(&formula).filter(|it| it.starts_with(char::is_alphabetic));
                    all.mentioned.extend(found.map(str::to_owned));
                }
                _ => {}
            }
            all.has_fractions |= plain.is_some_and(|number| number != 0.0 && number.abs() < 1.0);
        }
        all
    }

    /// Rules out words, since a lookup table's cells never hold them.
    pub(super) fn without_words(self) -> Self {
        Self { lead_of_words: 0, ..self }
    }

    pub(super) fn is_prose(&self) -> bool {
        self.has_prose && !self.has_value
    }

    pub(super) fn is_mostly_remarked(&self) -> bool {
        self.remarked * 2 > self.cells
    }

    pub(super) fn plain_numerals(&self) -> impl Iterator<Item = Numeral> {
        self.numerals.iter().filter(|(_, is_remarked)| !is_remarked).map(|(numeral, _)| *numeral)
    }

    pub(super) fn into_stat(
        self,
        format: SheetFormat,
        agreed: Option<char>,
        is_chart: bool,
    ) -> Stat {
        let usual = match format {
            SheetFormat::Delimited(b';') => Some(','),
            SheetFormat::Delimited(_) | SheetFormat::Json { .. } => Some('.'),
            SheetFormat::Workbook => None,
        };
        let numerals: Vec<Numeral> = self.numerals.iter().map(|(numeral, _)| *numeral).collect();
        let percents = numerals.iter().filter(|it| it.is_percent()).map(|it| it.roughly().abs());
        Stat {
            verdict: number::verdict(&numerals, self.is_hit_points, agreed, usual),
            agreed,
            may_be_notes: self.usable * 2 < self.cells,
            percent: percents.reduce(f64::max),
            has_fractions: self.has_fractions,
            has_pairs: self.has_pairs,
            is_chart,
            is_compared: self.is_compared,
            words: if self.lead_of_words > 0 { self.words } else { IndexSet::new() },
        }
    }
}

impl Stat {
    /// Whether it has a percentage or a fraction of 1.
    pub(super) fn has_shares(&self) -> bool {
        self.percent.is_some() || self.has_fractions
    }

    /// The value of a cell in the column `stat` of `sheet`, with any doubts about it.
    pub(super) fn value(
        &self,
        cell: SheetCell<'_>,
        [sheet, stat, header]: [&str; 3],
        names: &Names,
    ) -> Result<(NodeValue, Vec<Diagnostic>), Diagnostic> {
        let ParsedCell { content, head, after } = content::read(cell, stat, header, names);
        let word = content::word(cell, &content, self.is_compared, names);
        if let Some(word) = word.filter(|word| self.words.contains(word)) {
            return Ok((NodeValue::Text(format!("'{word}'")), Vec::new()));
        }
        let (text, mut doubts) = (cell.text, Vec::new());
        let mut doubt = |reading: String, remedy: String| {
            let message = format!("`{text}` in the column `{header}` {reading}");
            doubts.push(Diagnostic::warning(message).help(remedy));
        };
        let is_percent = matches!(content, CellContent::Numeral(numeral) if numeral.is_percent());
        let value = match content {
            CellContent::Numeral(numeral) => match (numeral.doubt(), self.verdict) {
                (None, _) => numeral.value('.'),
                (_, NumberStyle::Sure(mark)) => numeral.value(mark),
                (Some((_, whole)), NumberStyle::Likely(mark)) => {
                    doubt(format!("was read as {whole}"), how_to_be_clear(&head, whole));
                    numeral.value(mark)
                }
                (Some((_, whole)), NumberStyle::Unknown) => {
                    let message = format!("`{head}` could be {whole} or {}", whole / 1000.0);
                    return Err(Diagnostic::error(message).help(how_to_be_clear(&head, whole)));
                }
            },
            CellContent::Value(NodeValue::Text(formula))
                if self.agreed == Some(',') && has_tight_comma(&formula) =>
            {
                let message = format!("a comma in `{text}` could be a decimal comma");
                return Err(Diagnostic::error(message).help(
                    "in brackets, write decimals with a point, and a space after each comma",
                ));
            }
            CellContent::Word(NodeValue::Text(word)) if names.is_only_a_column(&word) => {
                let remedy = format!(
                    "if it is a word to compare, list it under `words`; if the column is meant, write `1 * {word}`"
                );
                doubt(format!("is read as the unit's value in the column `{word}`"), remedy);
                NodeValue::Text(word)
            }
            CellContent::Value(value) | CellContent::Word(value) => value,
            CellContent::Stray(error) | CellContent::Mistake(error) => return Err(*error),
            CellContent::Prose => return Err(self.not_a_value(cell, stat)),
        };
        if let Some((first, second)) = pair(&head).filter(|_| self.has_pairs) {
            let remedy = format!("if it is a value and its maximum, write {first} alone");
            doubt(format!("is read as {first} divided by {second}"), remedy);
        }
        if let (NodeValue::Number(number), Some(largest), false) =
            (&value, self.percent, is_percent)
            && (number.abs() > 1.0 || (number.abs() == 1.0 && largest < 1.0 && !self.has_fractions))
        {
            let remedy = format!("write {number}% or {}%, whichever is meant", number * 100.0);
            doubt(format!("stands among percentages, and is read as {}%", number * 100.0), remedy);
        }
        if after.is_some_and(|after| continues_the_sum(&after)) {
            let remedy = "to have the rest count, take out the remarks in brackets".into();
            doubt(format!("is read as {head}, without what follows the bracket"), remedy);
        }
        if self.is_chart {
            let reading = format!("becomes a unit's `{stat}`, but `{sheet}` looks like a chart");
            let remedy = "its rows are named like its columns; each row of a roster is a unit, so \
                          take a chart out of `include`, and give the units its numbers as stats";
            doubt(reading, remedy.into());
        }
        Ok((value, doubts))
    }

    fn not_a_value(&self, cell: SheetCell<'_>, stat: &str) -> Diagnostic {
        let what = match cell.stored {
            Stored::Texts | Stored::List => "the list".to_owned(),
            _ => format!("`{}`", cell.text),
        };
        if self.is_compared && !self.words.is_empty() {
            return Diagnostic::error(format!("{what} in the column `{stat}` is not one word"))
                .help("write one word, such as `none`, or leave the cell empty; for several, use a column `tags`");
        }
        let error = Diagnostic::error(format!(
            "{what} in the column `{stat}` is not a number or a formula"
        ))
        .help("write a value such as 12, 25% or 1d8+3, or leave the cell empty");
        match self.may_be_notes {
            true => error
                .help("if it is a word to compare, list it under `words`")
                .help("to have the whole column skipped, rename it `notes` under `columns`"),
            false => error,
        }
    }
}

/// The two whole numbers of `30/30`.
fn pair(text: &str) -> Option<(u64, u64)> {
    let (first, second) = text.split_once('/')?;
    Some((first.trim().parse().ok()?, second.trim().parse().ok()?))
}

/// Such as 1/2, 3/4 and 1/16: below 1, in lowest terms, and simple.
fn is_fraction((top, bottom): (u64, u64)) -> bool {
    let is_lowest = || (2..=top).all(|factor| top % factor != 0 || bottom % factor != 0);
    0 < top && top < bottom && (top == 1 || (bottom <= 10 && is_lowest()))
}

/// Whether a sum goes on after a remark, as in `2d6 (slashing) + 1d6 (fire)`.
fn continues_the_sum(after: &str) -> bool {
    let rest = after.trim_start();
    let rest = rest.strip_prefix(['+', '-', '−', '*', '×', '/']).or(rest.strip_prefix("plus"));
    rest.is_some_and(|rest| rest.contains(|letter: char| letter.is_ascii_digit()))
}

fn has_tight_comma(formula: &str) -> bool {
    let is_tight = |b: &[u8]| b[0].is_ascii_digit() && b[1] == b',' && b[2].is_ascii_digit();
    formula.as_bytes().windows(3).any(is_tight)
}

fn how_to_be_clear(text: &str, whole: f64) -> String {
    let digits = text.trim_end_matches(['%', ' ']);
    format!(
        "write thousands without a separator ({whole}), or decimals with a fourth digit ({digits}0)"
    )
}
