//! The views of `weigh` and `check`, which each have a table of their own.

use super::View;
use super::rows::{self, Row, field, fields, grouped, typed};
use crate::analysis::TableName;
use crate::report::figure::{Field, FieldKind, Figure, Grid, Plot, Section};
use crate::report::number::{self, Quantity};

impl View<'_> {
    pub(super) fn weights(&self) -> Option<Section> {
        let (rows, more) = self.first_rows(TableName::Weights)?;
        let summary = self.rows(TableName::Summary);
        let one_case = grouped(&rows, Row::case).len() == 1;
        let now = summary.first().filter(|_| one_case).and_then(|row| row.number("win_rate"));
        let ends = |row: &Row| ["win_rate_down", "win_rate_up"].map(|name| row.number(name));
        let plot = Plot::Swings { now, ends: rows.iter().map(ends).collect() };
        let mut labels = fields(&rows, &[("stat", "path")]);
        if !one_case {
            labels.insert(0, field(&rows, "case", "case"));
        }
        let steps = typed(&rows, "", "step").cells;
        let values = typed(&rows, "", "value").cells.into_iter().zip(steps);
        let mut values =
            vec![Field::numbers("value", values.map(|(at, step)| format!("{at} ± {step}")))];
        values.extend(fields(&rows, &[("down", "win_rate_down"), ("up", "win_rate_up")]));
        values.push(typed(&rows, "below", "breakpoint_below"));
        values.push(typed(&rows, "above", "breakpoint_above"));
        let jumps = values[3..].iter().any(Field::has_content);
        let jumps = jumps.then(|| "Below and above: the nearest values where it jumps.".to_owned());
        let now =
            now.map(|rate| format!(", from {} now", number::percent(rate))).unwrap_or_default();
        let title = format!("Win rate a step down (-) and up (+){now}");
        let figure = Figure::Grid(Grid::new(labels, Some(plot), values));
        Some(Section::new(title, figure).caption(jumps).omitting(more))
    }

    /// A section for each file. No row is left out, since any may be the one that failed.
    pub(super) fn checks(&self) -> Vec<Section> {
        let all = self.rows(TableName::Checks);
        let section = |(file, rows): (&str, Vec<Row>)| {
            let verdicts =
                Field { kind: FieldKind::Verdicts, ..field(&rows, "verdict", "verdict") };
            let mut labels = vec![verdicts];
            labels.extend(fields(&rows, &[("case", "case"), ("wanted", "expect")]));
            let columns = ["value", "low", "high"];
            let mut values = rows::with_intervals(self.report, &rows, "found", columns, quantity);
            // `check` splits the error rate over its looks, so these are not 95% intervals.
            values[1].heading = "interval".to_owned();
            Section::new(file, Figure::Grid(Grid::new(labels, None, values)))
        };
        grouped(&all, |row| row.text("file")).into_iter().map(section).collect()
    }
}

/// A figure is shown the way its expectation speaks of it.
fn quantity(check: Row) -> Quantity {
    let expect = check.text("expect");
    let is_share = check.number("value").is_some_and(|value| (0.0..=1.0).contains(&value));
    let speaks_of_rates = ["%", "_rate", ".share"].iter().any(|sign| expect.contains(sign));
    if is_share && speaks_of_rates { Quantity::Rate } else { Quantity::Amount }
}
