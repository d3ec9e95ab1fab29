//! Finds the row that names the columns, and gives them the names that the include asks for.

use std::collections::BTreeMap;

use super::names::{Names, identifier};
use super::number::Numeral;
use super::options::{self, IncludeOptions};
use super::sheet::{Sheet, SheetCell, SheetFormat, SheetRow, Stored};
use crate::diagnostic::{Diagnostic, Place};
use crate::scenario::tree::Node;

/// The headers that can name the unit, the best first.
const IDENTIFIERS: [&str; 3] = ["unit", "id", "name"];
/// The headers that are keys of a unit rather than stats.
pub(super) const KEYS: [&str; 5] = ["name", "extends", "actions", "effects", "policy"];

/// A sheet whose header is known.
pub(in crate::scenario::source) struct HeadedSheet {
    pub(super) sheet: Sheet,
    pub(in crate::scenario::source) header: Header,
    pub(super) options: IncludeOptions,
    /// The entry of `include`.
    pub(super) entry: Place,
}

pub(in crate::scenario::source) struct Header {
    /// The index of the first row below it.
    pub(super) below: usize,
    /// In a text file, how many cells it has, empty ones included.
    pub(super) width: usize,
    /// Each column's title, by the column's number.
    pub(super) titles: BTreeMap<usize, Title>,
    /// The identifying columns, if the include names them.
    pub(super) unit: Vec<usize>,
}

pub(super) struct Title {
    /// Its text is the header as typed.
    pub(super) place: Place,
    /// It is the header's text, unless the include renames the column.
    pub(super) name: String,
}

impl Title {
    /// A title that the include supplies.
    fn given(header: &Node) -> Self {
        let name = header.text().unwrap_or_default();
        Self { place: header.place.within(name, 0..name.len()), name: name.to_owned() }
    }
}

/// How many of the row's cells are headers that rosters usually have, or that the include names.
pub(super) fn familiar_cells(row: SheetRow<'_>, options: &IncludeOptions) -> usize {
    let is_named = |cell: &SheetCell<'_>| options.mentioned().any(|it| is_same(it, cell.text));
    row.cells().filter(|cell| is_usual(*cell) || is_named(cell)).count()
}

fn is_usual(cell: SheetCell<'_>) -> bool {
    !cell.text.starts_with(|first: char| first.is_ascii_digit()) && {
        let word = identifier(cell.text);
        word == "hp" || IDENTIFIERS.contains(&&*word) || KEYS.contains(&&*word)
    }
}

fn is_same(one: &str, other: &str) -> bool {
    let word = identifier(one);
    one.trim() == other || (!word.is_empty() && word == identifier(other))
}

pub(super) fn is_number(cell: SheetCell<'_>) -> bool {
    match cell.stored {
        Stored::Text => Numeral::parse(cell.text).is_some(),
        stored => stored == Stored::Number,
    }
}

pub(super) fn has_number(row: SheetRow<'_>) -> bool {
    row.cells().any(is_number)
}

/// Whether a row above a header with this many titles is more than a title.
pub(super) fn looks_like_a_unit(row: SheetRow<'_>, titles: usize) -> bool {
    has_number(row) && row.filled() >= titles.min(3) && row.filled() * 2 > titles
}

fn find<'a>(sheet: &'a Sheet, options: &IncludeOptions) -> Option<SheetRow<'a>> {
    if matches!(sheet.format, SheetFormat::Json { .. }) {
        return sheet.rows().next();
    }
    let widest = sheet.rows().map(SheetRow::filled).max()?;
    let is_wide = |row: &SheetRow<'_>| row.filled() * 2 > widest;
    let has_all = |row: &SheetRow<'_>| {
        options.mentioned().all(|it| row.cells().any(|cell| is_same(it, cell.text)))
    };
    let named = options.mentioned().next().and_then(|_| sheet.rows().filter(is_wide).find(has_all));
    let plain = || sheet.rows().find(|row| is_wide(row) && !has_number(*row));
    let found = named
        .or_else(|| sheet.rows().find(|row| familiar_cells(*row, options) > 1))
        .or_else(|| sheet.rows().find(|row| is_wide(row) && familiar_cells(*row, options) > 0))
        .or_else(plain)?;
    // A unit may have a word such as `HP` in one of its cells.
    let is_among_units = |earlier: &SheetRow<'_>| {
        let mut between = sheet.rows().take(found.index).skip(earlier.index);
        between.any(|row| looks_like_a_unit(row, found.filled()))
    };
    Some(has_number(found).then(plain).flatten().filter(is_among_units).unwrap_or(found))
}

pub(super) fn unclosed_quote() -> Diagnostic {
    Diagnostic::error("this cell opens a quote that is not closed at the cell's end").help(
        "put the whole cell in quotes, and double any quote inside it: \"the \"\"big\"\" one\"",
    )
}

impl Header {
    pub(super) fn read(sheet: &Sheet, options: &IncludeOptions) -> Result<Self, Diagnostic> {
        if sheet.is_empty() {
            return Err(Diagnostic::error(format!("the roster `{}` is empty", sheet.name))
                .help("its first row names the columns, such as unit, hp, armour"));
        }
        let mut header = match options.headers.first() {
            None => Self::found(sheet, options)?,
            Some(first) if matches!(sheet.format, SheetFormat::Json { .. }) => {
                let error = Diagnostic::error("the keys of a JSON file are its headers");
                return Err(error
                    .at(&first.place)
                    .help("rename them: columns = { life = \"hp\" }"));
            }
            Some(_) => Self::given(sheet, &options.headers),
        };
        for (typed, name) in &options.renamed {
            for column in header.columns_headed(sheet, typed, &name.key_place)? {
                let text = name.text().unwrap_or_default();
                let untitled = || Title::given(name);
                header.titles.entry(column).or_insert_with(untitled).name = text.into();
                header.width = header.width.max(column + 1);
            }
        }
        for wanted in &options.unit {
            let text = wanted.text().unwrap_or_default();
            let column = match header.columns_headed(sheet, text, &wanted.place) {
                Ok(columns) => columns[0],
                Err(error) => header.column(&identifier(text)).ok_or(error)?,
            };
            header.unit.push(column);
        }
        Ok(header)
    }

    fn found(sheet: &Sheet, options: &IncludeOptions) -> Result<Self, Diagnostic> {
        let row = find(sheet, options).ok_or_else(|| {
            Diagnostic::error(format!("the roster `{}` has no row of headers", sheet.name)).help(
                format!(
                    "name its columns, in order: include = [{{ file = {:?}, columns = [\"unit\", \"hp\"] }}]",
                    options.file
                ),
            )
        })?;
        let header = Self::of(sheet, row)?;
        if sheet.rows().nth(row.index + 1).is_none() {
            let message = format!("the roster `{}` has no units below its headers", sheet.name);
            return Err(Diagnostic::error(message).at(&sheet.place(row, row.first())));
        }
        Ok(header)
    }

    pub(super) fn of(sheet: &Sheet, row: SheetRow<'_>) -> Result<Self, Diagnostic> {
        if row.last().stored == Stored::Unclosed {
            return Err(unclosed_quote().at(&sheet.place(row, row.last())));
        }
        let title =
            |cell: SheetCell<'_>| Title { place: sheet.place(row, cell), name: cell.text.into() };
        let titles = row.cells().map(|cell| (cell.column, title(cell))).collect();
        Ok(Self { below: row.index + 1, width: row.width, titles, unit: Vec::new() })
    }

    /// The list need not reach the last column.
    fn given(sheet: &Sheet, headers: &[Node]) -> Self {
        let mut widths = BTreeMap::<usize, usize>::new();
        sheet.rows().for_each(|row| *widths.entry(row.width).or_default() += 1);
        let commonest = widths.into_iter().rev().max_by_key(|&(_, rows)| rows).unwrap_or_default();
        let titles = headers.iter().map(Title::given);
        let titles = titles.enumerate().filter(|(_, title)| !title.name.is_empty()).collect();
        Self { below: 0, width: commonest.0.max(headers.len()), titles, unit: Vec::new() }
    }

    /// Those with exactly this header, or else with it in another case or punctuation, or else the
    /// one at this position.
    fn columns_headed(
        &self,
        sheet: &Sheet,
        typed: &str,
        mention: &Place,
    ) -> Result<Vec<usize>, Diagnostic> {
        let those = |fits: fn(&str, &str) -> bool| {
            let titles = self.titles.iter().filter(|(_, title)| fits(typed, title.place.text()));
            Some(titles.map(|(&column, _)| column).collect::<Vec<_>>()).filter(|it| !it.is_empty())
        };
        let is_filled = |&column: &usize| sheet.rows().any(|row| row.cell(column).is_some());
        let lettered = || options::position(typed).filter(is_filled).map(|column| vec![column]);
        let found = those(|one, other| one.trim() == other).or_else(|| those(is_same));
        found.or_else(lettered).ok_or_else(|| {
            Diagnostic::error(format!("`{}` has no column `{typed}`", sheet.name))
                .at(mention)
                .suggest(typed, self.titles.values().map(|title| title.place.text()))
        })
    }

    /// The first column whose name, as an identifier, is this.
    pub(super) fn column(&self, name: &str) -> Option<usize> {
        self.titles.iter().find(|(_, title)| identifier(&title.name) == name).map(|(&at, _)| at)
    }

    /// Empty if the column has none.
    pub(super) fn name(&self, column: usize) -> &str {
        self.titles.get(&column).map_or("", |title| &title.name)
    }

    /// `#` and `№` head a column that only numbers the rows.
    pub(super) fn numbers_rows(&self, column: usize) -> bool {
        ["#", "№"].contains(&self.name(column))
    }

    /// The column that the include, or else its header, says names the unit.
    pub(super) fn identifying(&self) -> Option<usize> {
        self.unit.first().copied().or_else(|| IDENTIFIERS.iter().find_map(|it| self.column(it)))
    }

    /// A notice, if the units seem to run across the sheet and their stats down it. It has no place,
    /// so that it is also shown beside the errors that it explains.
    pub(super) fn transposed(&self, sheet: &Sheet) -> Option<Diagnostic> {
        let row = sheet.rows().find(|row| {
            let is_labelled = row.filled() > 1 && row.first().text.eq_ignore_ascii_case("hp");
            is_labelled && row.cells().skip(1).all(is_number)
        })?;
        (self.column("hp").is_none() || row.index + 1 == self.below).then(|| {
            Diagnostic::notice(format!("`{}` seems to have a column for each unit", sheet.name))
                .help("a roster has a row for each unit; fill another sheet from this one with =TRANSPOSE(…), and include that")
        })
    }

    pub(super) fn is_repeated_by(&self, row: SheetRow<'_>) -> bool {
        row.cells().map(|cell| cell.text).eq(self.titles.values().map(|title| title.place.text()))
    }

    /// Lets formulas in any roster read these columns.
    pub(in crate::scenario::source) fn teach(&self, names: &mut Names) {
        for title in self.titles.values() {
            let name = names.stat(&title.name);
            if !IDENTIFIERS.contains(&&*name) && !KEYS.contains(&&*name) {
                names.values.add(&name);
                names.columns.insert(name);
            }
        }
    }
}
