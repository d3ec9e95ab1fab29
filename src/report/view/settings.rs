//! Results over varied PATHs: a curve for one, a heat map for two, and a table for any number.

use indexmap::{IndexMap, IndexSet};

use super::View;
use super::rows::{self, EstimateColumns, RowView, field, grouped};
use crate::analysis::results::TableName;
use crate::analysis::results::number::{self, Quantity, count};
use crate::flag::Flag;
use crate::report::figure::{
    AxisScale, ChartAxis, Curve, CurveLine, FigureColumn, HeatMap, Point, Section, Visual,
};

const MOST_METRICS: usize = 8;
const MOST_POINTS: usize = 600;

impl View<'_> {
    /// The main figure, and the rest.
    pub(super) fn sweep(&self) -> (Vec<Section>, Vec<Section>) {
        let summary = self.rows(TableName::Summary);
        let sweeps = self.sweeps(&summary);
        let (columns, quantity) = (rows::judged(self.report), self.report.quantity);
        let picture = |rows: &&[RowView]| {
            let mut section = match self.report.varied.as_slice() {
                [path] => curve(rows, path, &self.figure(), columns, quantity),
                [down, across] => {
                    let unit = if quantity.is_rate() { " in %" } else { "" };
                    let title = format!("{}{unit} by {down} and {across}", self.figure());
                    self.heat_map(title, rows, [down, across], false, (columns, quantity))
                }
                _ => None,
            }?;
            if sweeps.len() > 1 {
                section.title += &format!(", from {}", rows[0].case());
            }
            Some(section)
        };
        let mut pictures: Vec<Section> = match sweeps.len() <= self.limits.cases {
            true => sweeps.iter().filter_map(picture).collect(),
            false => Vec::new(),
        };
        let mut rest = Vec::new();
        if let ([path], [_], true) = (&self.report.varied[..], &sweeps[..], self.limits.details) {
            let rounds = ["mean_rounds"; 3];
            let rounds = curve(&summary, path, "Mean rounds", rounds, Quantity::Amount);
            rest.extend(rounds.filter(|_| self.report.criterion.figure != "mean_rounds"));
            let metrics = self.rows(TableName::Metrics);
            for (name, rows) in
                grouped(&metrics, |row| row.text("metric")).iter().take(MOST_METRICS)
            {
                let section = curve(rows, path, name, ["mean", "low", "high"], Quantity::Amount);
                rest.extend(section.map(|it| it.caption(rows::conditions(rows))));
            }
        }
        if pictures.is_empty() {
            return (self.settings(&self.figure()).into_iter().collect(), rest);
        }
        if self.report.varied.len() == 1 && summary.len() <= self.limits.rows {
            rest.extend(self.settings("Each point"));
        } else if let Some(last) = pictures.last_mut().filter(|last| !last.is_partial) {
            last.captions
                .push(format!("{} summary has each point with its interval.", Flag::Table));
        }
        (pictures, rest)
    }

    /// The rows split where the grid starts again, as it does for each of several `--case`.
    fn sweeps<'r, 'a>(&self, rows: &'r [RowView<'a>]) -> Vec<&'r [RowView<'a>]> {
        let mut seen = IndexSet::new();
        let is_new = |row: &&RowView| {
            let setting = self.report.varied.iter().map(|path| row.setting(path));
            seen.insert(setting.collect::<Vec<_>>())
        };
        rows.chunks(rows.iter().take_while(is_new).count().max(1)).collect()
    }

    /// A row for each setting.
    pub(super) fn settings(&self, title: &str) -> Option<Section> {
        let (rows, more) = self.first_rows(TableName::Summary)?;
        let all = self.rows(TableName::Summary);
        let labels = match self.report.varied.as_slice() {
            paths if paths.is_empty() || self.sweeps(&all).len() > 1 => {
                vec![field(&rows, "case", "case")]
            }
            paths => paths.iter().map(|path| field(&rows, path, path)).collect(),
        };
        let mut grid = self.judged_grid(&rows, labels);
        let others = [("timeouts", "timeout_rate"), ("rounds", "mean_rounds")];
        grid.values.extend(rows::fields_in_use(&rows, &others));
        let metrics = self.rows(TableName::Metrics);
        for (name, means) in grouped(&metrics, |row| row.text("metric")).iter().take(MOST_METRICS) {
            let by_case: IndexMap<_, _> =
                means.iter().filter_map(|row| Some((row.case(), row.number("mean")?))).collect();
            let decimals = number::decimals_for(by_case.values().copied());
            let mean =
                |row: &RowView| by_case.get(row.case()).map(|&mean| number::fixed(mean, decimals));
            grid.values.push(FigureColumn::numbers(
                name,
                rows.iter().map(|row| mean(row).unwrap_or_default()),
            ));
        }
        Some(
            Section::new(title, Visual::Grid(grid))
                .caption(rows::conditions(&metrics))
                .omitting(more),
        )
    }

    /// `square` gives both axes the same labels in the same order.
    pub(super) fn heat_map(
        &self,
        title: String,
        rows: &[RowView],
        names: [&str; 2],
        square: bool,
        (columns, quantity): (EstimateColumns, Quantity),
    ) -> Option<Section> {
        let labels = |name: &str| -> IndexSet<String> {
            let names = if square { &names[..] } else { &[name][..] };
            names.iter().flat_map(|name| rows.iter().map(|row| row.setting(name))).collect()
        };
        let all = names.map(labels);
        let [down, across] = [0, 1].map(|side| {
            let is_numeric = rows.iter().all(|row| row.number(names[side]).is_some());
            let stride =
                if is_numeric { all[side].len().div_ceil(self.limits.cells).max(1) } else { 1 };
            let labels =
                all[side].iter().step_by(stride).take(self.limits.cells).cloned().collect();
            ChartAxis { name: names[side].to_owned(), labels, is_numeric }
        });
        let places = [&down, &across].map(|axis| axis.labels.iter().collect::<IndexSet<_>>());
        let mut cells = vec![vec![None; across.labels.len()]; down.labels.len()];
        for row in rows {
            let place = |side: usize| places[side].get_index_of(&row.setting(names[side]));
            if let (Some(down), Some(across)) = (place(0), place(1)) {
                cells[down][across] = row.estimate(columns);
            }
        }
        let size = |sides: [usize; 2]| sides.map(|side| count(side as u64)).join(" × ");
        let shown = size([down.labels.len(), across.labels.len()]);
        let whole = size([all[0].len(), all[1].len()]);
        let table = self.report.run.command.main_table();
        let more = format!("This is {shown} of {whole}; {} {table} has them all.", Flag::Table);
        let figure = Visual::HeatMap(HeatMap::new(
            [down, across],
            cells,
            quantity,
            self.report.criterion.is_lowest,
        ));
        (!rows.is_empty())
            .then(|| Section::new(title, figure).omitting((shown != whole).then_some(more)))
    }
}

/// Nothing unless `path` takes two or more values, all of them numbers.
fn curve(
    rows: &[RowView],
    path: &str,
    of: &str,
    columns: EstimateColumns,
    quantity: Quantity,
) -> Option<Section> {
    let in_percent = |row: &RowView| row.setting(path).strip_suffix('%')?.parse::<f64>().ok();
    let is_percent = rows.iter().all(|row| in_percent(row).is_some());
    let mut points = Vec::new();
    for row in rows {
        let at = if is_percent { in_percent(row) } else { row.number(path) }?;
        let point = |estimate| Point { at, estimate, reading: quantity.reading(estimate) };
        points.extend(row.estimate(columns).map(point));
    }
    points.sort_by(|a, b| a.at.total_cmp(&b.at));
    let horizontal = AxisScale::around(points.iter().map(|point| point.at));
    if points.len() > MOST_POINTS {
        points = extremes(&points);
    }
    let path = if is_percent { format!("{path}, in %") } else { path.to_owned() };
    let is_rate = matches!(quantity, Quantity::Rate);
    let curve = (points.len() > 1).then(|| Curve {
        across: path.clone(),
        is_rate,
        horizontal,
        lines: vec![CurveLine { name: String::new(), points }],
    })?;
    Some(Section::new(format!("{of} by {path}"), Visual::Curve(curve)))
}

/// Fewer points, but with every spike and dip that a chart could show.
fn extremes(points: &[Point]) -> Vec<Point> {
    let mut kept = Vec::new();
    for stretch in points.chunks(points.len().div_ceil(MOST_POINTS / 2)) {
        let by_value = |a: &&Point, b: &&Point| a.estimate.value.total_cmp(&b.estimate.value);
        kept.extend(stretch.iter().min_by(by_value).cloned());
        kept.extend(stretch.iter().max_by(by_value).cloned());
    }
    kept.sort_by(|a, b| a.at.total_cmp(&b.at));
    kept.dedup_by(|a, b| a.at == b.at);
    kept
}
