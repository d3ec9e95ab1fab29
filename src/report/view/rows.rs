//! Reads tables by column name, and turns their columns into fields.

use std::hash::Hash;

use indexmap::IndexMap;

use crate::analysis::results::number::{self, Quantity};
use crate::analysis::results::{Cell, Column, ColumnKind, Report, Table, TableName};
use crate::report::figure::{FigureColumn, FigureColumnKind, FigureTable};
use crate::stats::Interval;

/// The columns of a figure and of its interval's ends.
pub(super) type EstimateColumns = [&'static str; 3];
pub(super) const WIN_RATE: EstimateColumns = ["win_rate", "win_low", "win_high"];
const FIGURE: EstimateColumns = ["figure_value", "figure_low", "figure_high"];

/// The columns of the figure that cases are judged by.
pub(super) fn judged(report: &Report) -> EstimateColumns {
    if report.criterion.is_usual() { WIN_RATE } else { FIGURE }
}

#[derive(Clone, Copy)]
pub(super) struct RowView<'a> {
    columns: &'a [Column],
    cells: &'a [Cell],
}

impl<'a> RowView<'a> {
    fn find(self, name: &str) -> Option<(&'a Column, &'a Cell)> {
        self.columns.iter().zip(self.cells).find(|(column, _)| column.name == name)
    }

    pub(super) fn cell(self, name: &str) -> &'a Cell {
        self.find(name).map_or(&Cell::Empty, |(_, cell)| cell)
    }

    pub(super) fn number(self, name: &str) -> Option<f64> {
        self.cell(name).number()
    }

    pub(super) fn text(self, name: &str) -> &'a str {
        self.cell(name).text().unwrap_or_default()
    }

    pub(super) fn case(self) -> &'a str {
        self.text("case")
    }

    /// A varied value as it was typed. Its cell holds `30%` as 0.3, which a threshold takes otherwise.
    pub(super) fn setting(self, path: &str) -> String {
        let typed = self.case().split(' ').find_map(|it| it.strip_prefix(path)?.strip_prefix('='));
        let percent = typed.filter(|typed| typed.ends_with('%') && self.number(path).is_some());
        percent.map_or_else(|| as_typed(self.cell(path)), str::to_owned)
    }

    pub(super) fn estimate(self, [value, low, high]: EstimateColumns) -> Option<Interval> {
        let value = self.number(value)?;
        let end = |name| self.number(name).unwrap_or(value);
        Some(Interval { value, low: end(low), high: end(high) })
    }
}

fn rows_in(table: &Table) -> Vec<RowView<'_>> {
    table.rows().map(|cells| RowView { columns: &table.columns, cells }).collect()
}

pub(super) fn rows_of(report: &Report, table: TableName) -> Vec<RowView<'_>> {
    report.table(table).map(rows_in).unwrap_or_default()
}

/// Groups rows by a key, in the order in which the keys first appear.
pub(super) fn grouped<'a, Key: Hash + Eq>(
    rows: &[RowView<'a>],
    key: impl Fn(RowView<'a>) -> Key,
) -> IndexMap<Key, Vec<RowView<'a>>> {
    let mut groups = IndexMap::<Key, Vec<RowView>>::new();
    for &row in rows {
        groups.entry(key(row)).or_default().push(row);
    }
    groups
}

/// A value as the user would type it.
pub(super) fn as_typed(cell: &Cell) -> String {
    match cell {
        Cell::Empty => String::new(),
        Cell::Text(text) => text.clone(),
        Cell::Count(count) => count.to_string(),
        Cell::Number(value) => number::in_full(*value),
    }
}

/// A column as its kind is shown.
pub(super) fn field(rows: &[RowView], heading: &str, name: &str) -> FigureColumn {
    let kind = rows.iter().find_map(|row| row.find(name)).map(|(column, _)| column.kind);
    let values = rows.iter().filter_map(|row| row.number(name));
    let decimals = number::decimals_for(values.clone());
    let cells = rows.iter().map(|row| match (kind, row.cell(name)) {
        (Some(ColumnKind::Setting), _) => row.setting(name),
        (Some(ColumnKind::Rate), &Cell::Number(rate)) => number::percent(rate),
        (Some(ColumnKind::Number), &Cell::Number(value)) => number::fixed(value, decimals),
        (Some(ColumnKind::Count), &Cell::Count(count)) => number::count(count),
        (_, cell) => as_typed(cell),
    });
    match values.count() {
        0 => FigureColumn::words(heading, cells),
        _ => FigureColumn::numbers(heading, cells),
    }
}

/// A column of values that the user may type into a file or an option.
pub(super) fn typed(rows: &[RowView], heading: &str, name: &str) -> FigureColumn {
    FigureColumn::numbers(heading, rows.iter().map(|row| as_typed(row.cell(name))))
}

/// Fields from pairs of a heading and a column's name.
pub(super) fn fields(rows: &[RowView], columns: &[(&str, &str)]) -> Vec<FigureColumn> {
    columns.iter().map(|(heading, name)| field(rows, heading, name)).collect()
}

/// Like [`fields`], without those that are 0 throughout.
pub(super) fn fields_in_use(rows: &[RowView], columns: &[(&str, &str)]) -> Vec<FigureColumn> {
    let in_use = |name| rows.iter().any(|row| row.number(name).is_some_and(|value| value != 0.0));
    let used = columns.iter().filter(|(_, name)| in_use(name));
    used.map(|(heading, name)| field(rows, heading, name)).collect()
}

pub(super) fn estimates(rows: &[RowView], columns: EstimateColumns) -> Vec<Interval> {
    let none = Interval { value: 0.0, low: 0.0, high: 0.0 };
    rows.iter().map(|row| row.estimate(columns).unwrap_or(none)).collect()
}

/// A field of figures and a field of their intervals.
pub(super) fn with_intervals(
    report: &Report,
    rows: &[RowView],
    heading: &str,
    columns: EstimateColumns,
    quantity: impl Fn(RowView) -> Quantity,
) -> Vec<FigureColumn> {
    let show = |&row: &RowView| row.estimate(columns).map(|estimate| quantity(row).show(estimate));
    let (values, intervals): (Vec<_>, Vec<_>) =
        rows.iter().map(|row| show(row).unwrap_or_default()).unzip();
    let sort = if report.run.seed.is_some() { "95% interval" } else { "error bound" };
    vec![FigureColumn::numbers(heading, values), FigureColumn::numbers(sort, intervals)]
}

/// A caption for those of these metrics that leave some battles out.
pub(super) fn conditions(metrics: &[RowView]) -> Option<String> {
    let mut kinds = grouped(metrics, |row| (row.text("metric"), row.text("when")));
    kinds.retain(|(_, when), _| !when.is_empty());
    let sentences = kinds
        .keys()
        .map(|(name, when)| format!("{name} counts only the battles where `{when}` holds."));
    (!kinds.is_empty()).then(|| sentences.collect::<Vec<_>>().join(" "))
}

/// Every row and column of a table under its own name.
pub(in crate::report) fn whole_table(table: &Table) -> FigureTable {
    let rows = rows_in(table);
    let mut labels: Vec<FigureColumn> =
        table.columns.iter().map(|column| field(&rows, &column.name, &column.name)).collect();
    let is_label = |(column, field): &(&Column, &FigureColumn)| {
        column.kind == ColumnKind::Setting
            || field.kind == FigureColumnKind::Words && field.has_content()
    };
    let values = labels.split_off(table.columns.iter().zip(&labels).take_while(is_label).count());
    FigureTable { labels, plot: None, values, quantity: Quantity::Rate }
}
