//! Decides what each column is, and reads the stats.

use std::collections::{BTreeMap, HashMap};

use super::content::{self, Content};
use super::header::{KEYS, identifying};
use super::names::{Names, identifier};
use super::number::{self, Numeral, Verdict};
use super::sheet::{Cell, Row, Sheet, letters, place};
use crate::diagnostic::{Diagnostic, Place, nearest};
use crate::scenario::tree::Value;

/// A header that starts with one of these marks notes, even if a note is a number or a date.
const NOTES: [&str; 11] = [
    "note",
    "notes",
    "comment",
    "comments",
    "description",
    "заметки",
    "примечание",
    "примечания",
    "комментарий",
    "комментарии",
    "описание",
];

pub(super) enum Role {
    Identifier,
    /// A key of the unit other than `stats`.
    Key,
    /// With the value for each filled cell, from the top; nothing where the cell is at fault.
    Stat(std::vec::IntoIter<Option<Value>>),
    Skipped,
}

pub(super) struct Column {
    pub(super) name: String,
    pub(super) header: Place,
    pub(super) role: Role,
}

type Entry<'a> = (&'a Row, &'a Cell, Content);

/// The columns that hold anything, by position.
pub(super) fn read(
    sheet: &Sheet,
    header: &Row,
    rows: &[&Row],
    names: &Names,
    messages: &mut Vec<Diagnostic>,
) -> BTreeMap<usize, Column> {
    let mut cells: BTreeMap<usize, Vec<(&Row, &Cell)>> =
        header.cells.iter().map(|cell| (cell.column, Vec::new())).collect();
    for row in rows {
        row.cells.iter().for_each(|cell| cells.entry(cell.column).or_default().push((row, cell)));
    }
    let title = |at: usize| header.cell(at).map_or("", |cell| &cell.text);
    // `#` and `№` head a column that only numbers the rows.
    let numbers_rows = |at: usize| ["#", "№"].contains(&title(at));
    let identifying =
        identifying(header).or_else(|| cells.keys().copied().find(|&at| !numbers_rows(at)));

    let mut columns = BTreeMap::new();
    let mut stats = Vec::new();
    for (at, cells) in cells {
        let header = place(&sheet.name, header.number, at, title(at));
        let mut column = Column { name: identifier(title(at)), header, role: Role::Skipped };
        if Some(at) == identifying {
            column.role = Role::Identifier;
        } else if KEYS.contains(&&*column.name) {
            column.role = Role::Key;
        } else if !cells.is_empty() && !numbers_rows(at) {
            let read = |(row, cell)| (row, cell, content::read(cell, names));
            let entries: Vec<Entry<'_>> = cells.into_iter().map(read).collect();
            let known = names.stats.find(title(at));
            column.name = known.map_or(column.name, str::to_owned);
            if known.is_none() && is_prose(&column.name, &entries) {
                messages.push(skipped(at, &column));
            } else {
                stats.push((at, entries));
            }
        }
        columns.insert(at, column);
    }

    let agreed = number::agreed_mark(stats.iter().flat_map(|(_, entries)| numerals(entries)));
    for (at, entries) in stats {
        let Some(column) = columns.get_mut(&at) else { continue };
        if column.name.is_empty() {
            let (row, cell, _) = &entries[0];
            let error =
                Diagnostic::error(format!("column {} has values but no header", letters(at)));
            let remedy = format!("name it in row {}, or delete it", header.number);
            messages.push(error.at(&sheet.place(row, cell)).help(remedy));
        } else {
            column.role =
                Role::Stat(values(sheet, &column.name, entries, agreed, messages).into_iter());
        }
    }
    check_headers(&columns, names, messages);
    columns
}

fn is_prose(name: &str, entries: &[Entry<'_>]) -> bool {
    let contents = || entries.iter().map(|(.., content)| content);
    if NOTES.contains(&name.split('_').next().unwrap_or_default()) {
        return !contents().all(Content::is_meant_as_value);
    }
    !contents().any(Content::is_meant_as_value)
        && contents().any(|content| matches!(content, Content::Prose))
}

fn skipped(at: usize, column: &Column) -> Diagnostic {
    let name =
        if column.name.is_empty() { letters(at) } else { format!("`{}`", column.header.text()) };
    let notice =
        Diagnostic::notice(format!("column {name} holds text rather than stats, and is skipped"));
    match nearest(&column.name, KEYS) {
        Some(key) => notice.at(&column.header).help(format!("did you mean `{key}`?")),
        None => notice.at(&column.header),
    }
}

fn numerals<'a>(entries: &'a [Entry<'_>]) -> impl Iterator<Item = Numeral> + 'a {
    entries.iter().filter_map(|(.., content)| match content {
        Content::Numeral(numeral) => Some(*numeral),
        _ => None,
    })
}

fn values(
    sheet: &Sheet,
    stat: &str,
    entries: Vec<Entry<'_>>,
    agreed: Option<char>,
    messages: &mut Vec<Diagnostic>,
) -> Vec<Option<Value>> {
    let usual = sheet.delimiter.map(|delimiter| if delimiter == b';' { ',' } else { '.' });
    let column: Vec<Numeral> = numerals(&entries).collect();
    let mut verdict = number::verdict(&column, ["hp", "max_hp"].contains(&stat), agreed, usual);
    let usable = |content: &Content| matches!(content, Content::Numeral(_) | Content::Value(_));
    let may_be_notes = entries.iter().filter(|entry| usable(&entry.2)).count() * 2 < entries.len();
    let mut values = Vec::with_capacity(entries.len());
    for (row, cell, content) in entries {
        let text = &cell.text;
        let value = match content {
            Content::Numeral(numeral) => match (numeral.doubt(), verdict) {
                (None, _) => Ok(numeral.value('.')),
                (_, Verdict::Sure(mark)) => Ok(numeral.value(mark)),
                (Some((_, whole)), Verdict::Likely(mark)) => {
                    let message =
                        format!("`{text}` was read as {whole}, and so on down the column");
                    let warning = Diagnostic::warning(message).help(how_to_be_clear(text, whole));
                    messages.push(warning.at(&sheet.place(row, cell)));
                    verdict = Verdict::Sure(mark);
                    Ok(numeral.value(mark))
                }
                (Some((_, whole)), Verdict::Unknown) => {
                    let message = format!("`{text}` could be {whole} or {}", whole / 1000.0);
                    Err(Diagnostic::error(message).help(how_to_be_clear(text, whole)))
                }
            },
            Content::Value(Value::Text(formula))
                if agreed == Some(',') && has_tight_comma(&formula) =>
            {
                Err(Diagnostic::error(format!("a comma in `{text}` could be a decimal comma"))
                    .help("in brackets, write decimals with a point, and a space after each comma"))
            }
            Content::Value(value) | Content::Word(value) => Ok(value),
            Content::Stray(error) | Content::Mistake(error) => Err(*error),
            Content::Prose => Err(not_a_value(text, stat)),
        };
        let value = value.map_err(|error| match may_be_notes {
            true => error.help("to have the whole column skipped, start its header with `notes`"),
            false => error,
        });
        values.push(value.map_err(|error| messages.push(error.at(&sheet.place(row, cell)))).ok());
    }
    values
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

fn not_a_value(text: &str, stat: &str) -> Diagnostic {
    Diagnostic::error(format!("`{text}` in the column `{stat}` is not a number or a formula"))
        .help("write a value such as 12, 25% or 1d8+3, or leave the cell empty")
}

fn check_headers(columns: &BTreeMap<usize, Column>, names: &Names, messages: &mut Vec<Diagnostic>) {
    let used = || columns.iter().filter(|(_, column)| !matches!(column.role, Role::Skipped));
    let mut seen = HashMap::new();
    for (&at, column) in used() {
        if let Some(first) = seen.insert(column.name.as_str(), at) {
            let message = format!("column {} is also called `{}`", letters(first), column.name);
            messages
                .push(Diagnostic::error(message).at(&column.header).help("rename or delete one"));
        }
    }
    // A slip in a header would quietly leave every unit with the default. Short names are all alike.
    let missing =
        || names.defaults.iter().map(String::as_str).filter(|name| !seen.contains_key(name));
    for (_, column) in used().filter(|(_, column)| matches!(column.role, Role::Stat(_))) {
        if column.name.chars().count() > 4
            && names.stats.find(&column.name).is_none()
            && let Some(meant) = nearest(&column.name, missing())
            && strsim::osa_distance(meant, &column.name) == 1
        {
            let message =
                format!("`{}` is a new stat, so `{meant}` keeps its default", column.name);
            let warning = Diagnostic::warning(message).help(format!("did you mean `{meant}`?"));
            messages.push(warning.at(&column.header));
        }
    }
}
