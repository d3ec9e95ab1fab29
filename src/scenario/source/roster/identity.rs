//! Which column says who a row is.

use rustc_hash::FxHashSet;

use super::header::{HeadedSheet, KEYS, has_number, is_number};
use super::names::{Names, identifier, unit_identifier};
use super::sheet::{SheetFormat, SheetRow, Stored};

/// How well a column would do.
struct NameColumnFit {
    column: usize,
    filled: usize,
    numbers: usize,
    /// The cells that could be names.
    texts: usize,
    distinct: usize,
    /// How many of the units that the scenario speaks of are among them.
    used: usize,
    /// The rows that have a number somewhere, and nothing here.
    gaps: usize,
}

impl NameColumnFit {
    fn new(column: usize, rows: &[SheetRow<'_>], names: &Names) -> Self {
        let [mut filled, mut numbers, mut texts, mut used, mut gaps] = [0; 5];
        let mut seen = FxHashSet::default();
        for row in rows {
            let Some(cell) = row.cell(column) else {
                gaps += usize::from(has_number(*row));
                continue;
            };
            let id = unit_identifier(cell.text);
            filled += 1;
            if cell.stored == Stored::Text && id.starts_with(char::is_alphabetic) {
                texts += 1;
                used += usize::from(names.is_unit(&id) && !seen.contains(&id));
                seen.insert(id);
            } else {
                numbers += usize::from(is_number(cell));
            }
        }
        Self { column, filled, numbers, texts, distinct: seen.len(), used, gaps }
    }

    fn is_flawless(&self) -> bool {
        self.filled > 0 && self.distinct == self.filled && self.gaps == 0
    }

    /// A few rows of captions, or names that lack, do not change that.
    fn holds_texts(&self) -> bool {
        self.texts * 2 > self.filled && self.numbers * 3 < self.filled && self.gaps < self.filled
    }

    /// Names with a stray repeat, and not the labels of groups.
    fn holds_names(&self) -> bool {
        self.holds_texts() && self.distinct * 4 >= self.texts * 3
    }
}

/// The columns that together identify a unit. There is at least one.
pub(super) fn columns(table: &HeadedSheet, rows: &[SheetRow<'_>], names: &Names) -> Vec<usize> {
    let header = &table.header;
    if !header.unit.is_empty() {
        return header.unit.clone();
    }
    let is_used = |column: &usize| !header.numbers_rows(*column);
    let firsts = rows.iter().filter_map(|row| row.cells().map(|cell| cell.column).find(is_used));
    let first = firsts.chain(header.titles.keys().copied().find(is_used)).min();
    let usual = match table.sheet.format {
        SheetFormat::Json { is_keyed: true } => 0,
        _ => header.identifying().or(first).unwrap_or(0),
    };
    let usual = NameColumnFit::new(usual, rows, names);
    if usual.is_flawless() {
        return vec![usual.column];
    }
    let name = header.column("name");
    let is_key = |column: usize| KEYS.contains(&&*identifier(header.name(column)));
    let others = header.titles.keys().copied();
    let others = others.filter(|&it| it != usual.column && (Some(it) == name || !is_key(it)));
    let others: Vec<NameColumnFit> =
        others.map(|column| NameColumnFit::new(column, rows, names)).collect();
    let better = replacement(&others, name).filter(|other| match usual.used.max(other.used) {
        0 => !usual.holds_names() && name != Some(usual.column),
        // A column of prey or of next forms holds some of the same names.
        _ => other.used > usual.used && (usual.used == 0 || !usual.holds_names()),
    });
    vec![better.unwrap_or(&usual).column]
}

/// `name`, or else the first column of distinct texts, unless only another has the scenario's units.
fn replacement(others: &[NameColumnFit], name: Option<usize>) -> Option<&NameColumnFit> {
    // In a short sheet, one row without a name is enough to spoil the proportions.
    let can_identify =
        |it: &NameColumnFit| it.holds_texts() || (Some(it.column) == name && it.used > 0);
    let is_any_used = others.iter().any(|it| it.used > 0 && can_identify(it));
    let fitting = || others.iter().filter(|it| can_identify(it) && (it.used > 0) == is_any_used);
    (fitting().find(|it| Some(it.column) == name))
        .or_else(|| fitting().find(|it| it.holds_names() && (is_any_used || it.gaps == 0)))
        .or_else(|| fitting().find(|it| is_any_used || it.holds_names()))
}
