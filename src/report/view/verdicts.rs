//! The views of `weigh` and `check`, which each have a table of their own.

use super::rows::{self, RowView, field, fields, grouped};
use super::{DisplayLimits, View, cut};
use crate::analysis::results::TableName;
use crate::analysis::results::number::{self, Quantity};
use crate::analysis::results::words::measure;
use crate::report::figure::{FigureColumn, FigureColumnKind, FigureTable, Plot, Section, Visual};

impl View<'_> {
    /// A section for each case.
    pub(super) fn weights(&self) -> Vec<Section> {
        let mut sections = self.of_each_case(TableName::Weights, |rows| self.weights_of(rows));
        sections.extend(self.of_each_case(TableName::Abilities, |rows| self.abilities(rows)));
        sections
    }

    /// The figure of a case as it stands, and the words that end a title with it.
    fn now(&self, case: &str) -> (Option<f64>, String) {
        let (summary, [figure, ..]) = (self.rows(TableName::Summary), rows::judged(self.report));
        let now = summary.iter().find(|row| row.case() == case).and_then(|row| row.number(figure));
        let shown = now.map(|now| format!(", from {} now", measure(now, self.report.quantity)));
        (now, shown.unwrap_or_default())
    }

    fn abilities(&self, rows: Vec<RowView>) -> Option<Section> {
        let (rows, more) = cut(rows, self.limits.rows, TableName::Abilities)?;
        let labels = fields(&rows, &[("unit", "unit"), ("action", "action")]);
        let mut grid = self.worth_grid(&rows, labels, "worth");
        grid.values.push(field(&rows, "without", "figure_without"));
        let title =
            format!("{}: what each action adds{}", self.figure(), self.now(rows[0].case()).1);
        Some(Section::new(title, Visual::Grid(grid)).omitting(more))
    }

    fn weights_of(&self, mut rows: Vec<RowView>) -> Option<Section> {
        rows.retain(|&row| matters(row));
        let (rows, more) = cut(rows, self.limits.rows / 2, TableName::Weights)?;
        let (now, from_now) = self.now(rows[0].case());
        let figure = if self.report.criterion.is_win_rate() { "win_rate" } else { "figure" };
        let ends = |row: &RowView| ["down", "up"].map(|way| row.number(&format!("{figure}_{way}")));
        let plot = Plot::Tornado { now, ends: rows.iter().map(ends).collect() };
        let labels = fields(&rows, &[("stat", "path")]);
        let value =
            |&row: &RowView| format!("{} ±{}", as_written(row, "value"), as_written(row, "step"));
        let mut values = vec![FigureColumn::numbers("value", rows.iter().map(value))];
        let mut key = Vec::new();
        for way in ["down", "up"] {
            let mut rates = field(&rows, way, &format!("{figure}_{way}"));
            for (rate, row) in rates.cells.iter_mut().zip(&rows) {
                match row.text(&format!("effect_{way}")) {
                    "same" => *rate = "same".to_owned(),
                    "unclear" => *rate = "?".to_owned(),
                    _ => {}
                }
            }
            values.push(FigureColumn { kind: FigureColumnKind::Numbers, ..rates });
        }
        for side in ["below", "above"] {
            let jump = |&row: &RowView| as_written(row, &format!("breakpoint_{side}"));
            values.push(FigureColumn::numbers(side, rows.iter().map(jump)));
        }
        if values[3..].iter().any(FigureColumn::has_content) {
            let noun = self.report.criterion.noun();
            key.push(format!("Below and above: the nearest values at which {noun} jumps."));
        }
        if values[1..3].iter().any(|rates| rates.cells.iter().any(|rate| rate == "?")) {
            key.push("? is too small a change to tell from noise.".to_owned());
        }
        let jumps = (!key.is_empty()).then(|| key.join(" "));
        let title = format!("{} a step down (-) and up (+){from_now}", self.figure());
        let figure = Visual::Grid(FigureTable {
            quantity: self.report.quantity,
            ..FigureTable::new(labels, Some(plot), values)
        });
        Some(Section::new(title, figure).caption(jumps).omitting(more))
    }

    /// A section for each file. No row is left out, since any may be the one that failed.
    pub(super) fn checks(&self) -> Vec<Section> {
        let all = self.rows(TableName::Checks);
        let files = grouped(&all, |row| row.text("file")).into_iter();
        files.map(|(file, rows)| self.verdicts(file, &rows)).collect()
    }

    /// The settings, and what was found of each target at the best of them or at the nearest misses.
    pub(super) fn tuning(&self) -> Vec<Section> {
        let mut checks = self.rows(TableName::Checks);
        let setting = |row: &RowView| -> Vec<_> {
            self.report.varied.iter().map(|path| row.cell(path).clone()).collect()
        };
        let (title, details) = if self.report.passed {
            let best = checks.first().map(setting);
            checks.retain(|row| Some(setting(row)) == best);
            ("Settings that will do", "At the first of them")
        } else {
            ("Nearest misses", "Against the targets")
        };
        let title = format!("{title}, with the win rate for {}", self.report.team);
        let limits = DisplayLimits { rows: self.limits.rows / 4, ..*self.limits };
        let mut sections = Vec::from_iter(View { limits: &limits, ..*self }.settings(&title));
        // The headline has the figure of a lone target.
        if grouped(&checks, |row| setting(&row).iter().map(rows::as_typed).collect::<Vec<_>>())
            .len()
            < checks.len()
        {
            sections.push(self.verdicts(details, &checks));
        }
        sections
    }

    fn verdicts(&self, title: &str, rows: &[RowView]) -> Section {
        let verdicts =
            FigureColumn { kind: FigureColumnKind::Verdicts, ..field(rows, "verdict", "verdict") };
        let mut labels = vec![verdicts];
        labels.extend(fields(rows, &[("case", "case"), ("wanted", "expect")]));
        let is_one_setting =
            !self.report.varied.is_empty() && grouped(rows, RowView::case).len() == 1;
        if is_one_setting || !labels[1].has_content() {
            labels.remove(1);
        }
        let columns = ["value", "low", "high"];
        let mut values = rows::with_intervals(self.report, rows, "found", columns, quantity);
        // `check` splits the error rate over its looks, so these are not 95% intervals.
        values[1].heading = "interval".to_owned();
        let found = values[0].cells.clone();
        for ((interval, found), row) in values[1].cells.iter_mut().zip(found).zip(rows) {
            if interval.is_empty() && row.number("value").is_some() {
                *interval = match row.text("method") {
                    "exact" => "exact".to_owned(),
                    _ => format!("{found} to {found}"),
                };
            }
        }
        let played = || rows.iter().filter_map(|row| row.number("battles")).map(|it| it as u64);
        let played = played().min().zip(played().max()).map(|(least, most)| match least == most {
            true => format!("Sampled in {}.", number::counted(most, "battle")),
            false => {
                format!("Sampled in {} to {} battles.", number::count(least), number::count(most))
            }
        });
        Section::new(title, Visual::Grid(FigureTable::new(labels, None, values))).caption(played)
    }
}

/// A figure is shown the way its expectation speaks of it.
fn quantity(check: RowView) -> Quantity {
    let expect = check.text("expect");
    let is_share = check.number("value").is_some_and(|value| (0.0..=1.0).contains(&value));
    let speaks_of_rates = ["%", "_rate", ".share"].iter().any(|sign| expect.contains(sign));
    if is_share && speaks_of_rates { Quantity::Rate } else { Quantity::Amount }
}

/// The notes name the stats that have nothing to show.
fn matters(weight: RowView) -> bool {
    let is_still = |effect| ["same", "unclear", "refused"].contains(&weight.text(effect));
    let jumps = ["breakpoint_below", "breakpoint_above"].map(|name| weight.number(name));
    !(is_still("effect_down") && is_still("effect_up")) || jumps != [None, None]
}

/// A value of a stat, in percent if the scenario has it so, or its dice.
fn as_written(weight: RowView, column: &str) -> String {
    let written = weight.text("written");
    match weight.number(column) {
        Some(value) if written.ends_with('%') && weight.number("value").is_some() => {
            format!("{}%", number::tidy(value * 100.0))
        }
        Some(value) => number::in_full(value),
        None if column == "value" => written.to_owned(),
        None => String::new(),
    }
}
