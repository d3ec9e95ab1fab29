//! A table of results, as every output format gets it.

use std::fmt;

macro_rules! table_names {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// Which table.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum TableName {
            $($(#[$doc])* $variant,)*
        }

        impl TableName {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that `--table` takes.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

table_names! {
    /// Win rate and length, a row for each case.
    Summary = "summary",
    /// How the battles ended.
    Outcomes = "outcomes",
    /// The distribution of the number of rounds.
    Rounds = "rounds",
    /// Histograms of damage dealt, damage taken and single blows.
    Damage = "damage",
    /// Histograms of `hp` at the end.
    Health = "health",
    /// Averages for each unit.
    Units = "units",
    /// How often each action was used, and to what effect.
    Actions = "actions",
    /// How often each policy rule fired.
    Rules = "rules",
    /// The scenario's own metrics.
    Metrics = "metrics",
    /// Each case's win rate against the first's.
    Differences = "differences",
    /// How much each stat matters.
    Weights = "weights",
    /// Every unit against every other.
    Matrix = "matrix",
    /// The verdict on each expectation.
    Checks = "checks",
    /// What happened in one battle.
    Events = "events",
    /// What perfect play does in each situation.
    Decisions = "decisions",
    /// Where a policy gives away most against perfect play.
    Mistakes = "mistakes",
    /// The units of a matrix, strongest first.
    Ranking = "ranking",
    /// The parties that a draft tried, best first.
    Parties = "parties",
    /// What each unit of a draft adds to a party.
    Picks = "picks",
    /// What two units of a draft add to each other.
    Pairs = "pairs",
    /// What each action of the first team is worth.
    Abilities = "abilities",
    /// How each team stands as each round begins.
    Progress = "progress",
    /// How far battles get through a run of waves.
    Waves = "waves",
    /// How often each unit gains each effect, and how long it has it.
    Effects = "effects",
}

impl TableName {
    /// Whether it is one of those that tell how a fight unfolds.
    pub(crate) fn is_of_timeline(self) -> bool {
        matches!(self, Self::Progress | Self::Waves | Self::Effects)
    }
}

impl fmt::Display for TableName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.as_str())
    }
}

/// What a column holds, which decides how it is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColumnKind {
    /// Names and words.
    Text,
    /// Whole numbers.
    Count,
    /// Fractions of 1, or differences between them.
    Rate,
    /// Any other number.
    Number,
    /// The values of a varied PATH: numbers, text or both.
    Setting,
}

/// A column's heading.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Column {
    /// The name in CSV and JSON.
    pub name: String,
    /// What it holds.
    pub kind: ColumnKind,
}

/// One value in a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cell {
    /// No value, such as `battles` in an exact result.
    Empty,
    /// A name or a word.
    Text(String),
    /// A whole number.
    Count(u64),
    /// A finite number.
    Number(f64),
}

impl Cell {
    /// The value, if it is a number of either sort.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Count(count) => Some(count as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// The value, if it is text.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<u64> for Cell {
    fn from(count: u64) -> Self {
        Self::Count(count)
    }
}

/// A mean over no battles is NaN, and becomes an empty cell.
impl From<f64> for Cell {
    fn from(number: f64) -> Self {
        // Adding 0 turns -0 into 0.
        if number.is_finite() { Self::Number(number + 0.0) } else { Self::Empty }
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// Cells from values of any of the types that a cell can hold.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($crate::analysis::results::Cell::from($cell)),*] };
}
pub(crate) use row;

pub(crate) type Row = Vec<Cell>;

/// Named columns, and rows with a cell for each.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub(crate) name: TableName,
    pub(crate) columns: Vec<Column>,
    pub(crate) rows: Vec<Vec<Cell>>,
}

impl Table {
    pub(crate) fn new<'a>(
        name: TableName,
        columns: impl IntoIterator<Item = (&'a str, ColumnKind)>,
    ) -> Self {
        let columns =
            columns.into_iter().map(|(name, kind)| Column { name: name.to_owned(), kind });
        Self { name, columns: columns.collect(), rows: Vec::new() }
    }

    /// Which table this is.
    pub fn name(&self) -> TableName {
        self.name
    }

    /// The headings. Later releases may add columns at the right-hand end.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The rows, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[Cell]> {
        self.rows.iter().map(Vec::as_slice)
    }

    /// The cell in a row (from 0) and a named column.
    pub fn cell(&self, row: usize, column: &str) -> Option<&Cell> {
        let index = self.columns.iter().position(|heading| heading.name == column)?;
        self.rows.get(row)?.get(index)
    }
}
