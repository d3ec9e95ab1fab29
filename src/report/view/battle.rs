//! One case in depth: who wins, how fast, and how hard they hit.

use indexmap::IndexSet;

use super::bins::{self, Bars, HistogramRow};
use super::rows::{self, RowView, fields, fields_in_use, grouped};
use super::{View, cut};
use crate::analysis::results::TableName;
use crate::analysis::results::number::{self, Quantity};
use crate::flag::Flag;
use crate::report::figure::{
    ChartBin, FigureColumn, FigureTable, HistogramChart, Plot, SERIES, Section, Visual,
};

const TIMEOUT: &str = "timeout";
const MOST_TEAMS: usize = 4;

impl<'a> View<'a> {
    pub(super) fn result(&self) -> Vec<Section> {
        let outcomes = self.outcomes();
        // The first team's outcome is the win rate, so one figure can give both.
        outcomes.or_else(|| self.win_rates()).into_iter().collect()
    }

    pub(super) fn one_case(&self) -> Vec<Section> {
        let details = self.limits.details.then(|| [self.health(), self.rules()]);
        let course = [self.waves(), self.length(), self.health_over_rounds().pop()];
        let rest = [self.damage(), self.units(), self.actions(), self.effects(), self.metrics()];
        let sections = course.into_iter().chain(rest);
        sections.chain(details.into_iter().flatten()).flatten().collect()
    }

    pub(super) fn win_rates(&self) -> Option<Section> {
        let (rows, more) = self.first_rows(TableName::Summary)?;
        let grid = self.judged_grid(&rows, fields(&rows, &[("case", "case")]));
        Some(Section::new(self.figure(), Visual::Grid(grid)).omitting(more))
    }

    pub(super) fn rate_grid(
        &self,
        rows: &[RowView],
        labels: Vec<FigureColumn>,
        heading: &str,
        columns: rows::EstimateColumns,
    ) -> FigureTable {
        self.bar_grid(rows, labels, heading, columns, Quantity::Rate)
    }

    /// A bar for each row, with its value and its interval.
    pub(super) fn bar_grid(
        &self,
        rows: &[RowView],
        labels: Vec<FigureColumn>,
        heading: &str,
        columns: rows::EstimateColumns,
        quantity: Quantity,
    ) -> FigureTable {
        let values = rows::with_intervals(self.report, rows, heading, columns, |_| quantity);
        let plot = Plot::bars(rows::estimates(rows, columns), quantity);
        FigureTable { quantity, ..FigureTable::new(labels, Some(plot), values) }
    }

    /// Bars of the figure that cases are judged by. Any other has the win rate beside it.
    pub(super) fn judged_grid(&self, rows: &[RowView], labels: Vec<FigureColumn>) -> FigureTable {
        let (columns, is_win_rate) =
            (rows::judged(self.report), self.report.criterion.is_win_rate());
        let heading = if is_win_rate { "wins" } else { "value" };
        let mut grid = self.bar_grid(rows, labels, heading, columns, self.report.quantity);
        grid.values.extend((!is_win_rate).then(|| rows::field(rows, "wins", "win_rate")));
        grid
    }

    fn outcomes(&self) -> Option<Section> {
        let (rows, more) = self.first_rows(TableName::Outcomes)?;
        let labels = fields(&rows, &[("outcome", "outcome")]);
        let mut grid = self.rate_grid(&rows, labels, "share", ["share", "low", "high"]);
        let examples = rows::typed(&rows, "example", "example_battle");
        let hint = examples.has_content().then(|| {
            grid.values.push(examples);
            format!(
                "To watch an example: oddsmith replay {} N, with this file and options.",
                Flag::Battle
            )
        });
        Some(Section::new("Who wins", Visual::Grid(grid)).omitting(more).caption(hint))
    }

    /// A histogram of rounds for each of `cases`, stacked by outcome, all with the same bars.
    pub(super) fn rounds(&self, cases: &[RowView], most: usize) -> Vec<HistogramChart> {
        let rows = self.rows(TableName::Rounds);
        let by_case = grouped(&rows, RowView::case);
        let shown: Vec<&[RowView]> = cases
            .iter()
            .map(|row| by_case.get(row.case()).map_or(&[][..], Vec::as_slice))
            .collect();
        let mut outcomes = IndexSet::new();
        // The first team keeps the first colour even if it never wins.
        outcomes.extend(self.rows(TableName::Units).first().map(|unit| unit.text("team")));
        outcomes.extend(rows.iter().map(|row| row.text("outcome")));
        let mut series: Vec<String> = outcomes.iter().map(|&name| name.to_owned()).collect();
        if series.len() > SERIES {
            series.splice(SERIES - 1.., ["others".to_owned()]);
        }
        let place = |outcome| outcomes.get_index_of(outcome).unwrap_or(0).min(SERIES - 1);
        let is_timeout = |row: &&RowView| row.text("outcome") == TIMEOUT;
        let tallies = |rows: &&[RowView<'a>]| {
            let ended = rows.iter().filter(|row| !is_timeout(row));
            ended.filter_map(|&row| HistogramRow::of(row, place(row.text("outcome")))).collect()
        };
        let tallies: Vec<Vec<HistogramRow>> = shown.iter().map(tallies).collect();
        // Timeouts all fall in the last round allowed, far from the rest, so they stand apart.
        let any_timeout = shown.iter().copied().flatten().any(|row| is_timeout(&row));
        let bars = Bars::fitting(&tallies, most - usize::from(any_timeout));
        let histogram = |((case, rows), tallies): ((&RowView, &&[RowView]), &Vec<HistogramRow>)| {
            let mut bins = bars.as_ref().map(|bars| bars.fill(tallies)).unwrap_or_default();
            if any_timeout {
                let mut shares = [0.0; SERIES];
                let timeouts = rows.iter().filter(is_timeout).filter_map(|row| row.number("share"));
                shares[place(TIMEOUT)] += timeouts.sum::<f64>();
                bins.push(ChartBin { label: TIMEOUT.to_owned(), tick: "∞".to_owned(), shares });
            }
            HistogramChart { title: case.case().to_owned(), series: series.clone(), bins }
        };
        cases.iter().zip(&shown).zip(&tallies).map(histogram).collect()
    }

    fn length(&self) -> Option<Section> {
        let summary = self.rows(TableName::Summary);
        let mut histogram = self.rounds(&summary, self.limits.bins + 4).pop()?;
        let shown = |name| summary[0].number(name).map(|value| (value, value.fract() != 0.0));
        let facts = [
            ("mean", "mean_rounds"),
            ("median", "median_rounds"),
            ("95% over by", "p95_rounds"),
            ("mean of wins", "mean_win_rounds"),
        ];
        let facts = facts.into_iter().filter_map(|(words, name)| {
            let (value, has_fraction) = shown(name)?;
            Some(format!("{words} {}", number::fixed(value, if has_fraction { 2 } else { 0 })))
        });
        histogram.title = facts.collect::<Vec<_>>().join(", ");
        Some(Section::new("Rounds per battle", Visual::Histograms(vec![histogram])))
    }

    /// Those who deal most on each side, and a caption if that is not everyone.
    pub(super) fn hitters(&self, a_team: usize) -> (Vec<RowView<'a>>, Option<String>) {
        let rows = self.rows(TableName::Units);
        let units: Vec<RowView> =
            grouped(&rows, |row| row.text("unit")).values().map(|rows| rows[0]).collect();
        let dealt = |row: &RowView| row.number("mean_dealt").unwrap_or(0.0);
        let teams = grouped(&units, |row| row.text("team")).into_values().take(MOST_TEAMS);
        let hardest = teams.flat_map(|mut team| {
            team.sort_by(|a, b| dealt(b).total_cmp(&dealt(a)));
            team.into_iter().take(a_team)
        });
        let hardest: Vec<RowView> = hardest.collect();
        let caption =
            format!("These hit hardest on their sides; {} damage has every unit.", Flag::Table);
        let caption = (hardest.len() < units.len()).then(|| caption.to_owned());
        (hardest, caption)
    }

    fn damage(&self) -> Option<Section> {
        let rows = self.rows(TableName::Damage);
        let groups = grouped(&rows, |row| (row.text("unit"), row.text("measure")));
        let (hitters, more) = self.hitters(self.limits.hitters);
        let measures = [("dealt", "per battle"), ("blow", "per blow"), ("taken", "taken")];
        let measures = &measures[..if self.limits.details { 3 } else { 2 }];
        let wanted = hitters.iter().flat_map(|&unit| measures.iter().map(move |it| (unit, it)));
        let histograms = wanted.filter_map(|(unit, &(measure, words))| {
            let rows = groups.get(&(unit.text("unit"), measure))?;
            let title = match measure {
                "taken" => format!("{words} by {}", display_name(unit)),
                _ => format!("dealt by {}, {words}", display_name(unit)),
            };
            Some(self.histogram(title, rows))
        });
        Some(histograms_section("Damage", histograms.collect())?.caption(more))
    }

    fn health(&self) -> Option<Section> {
        let rows = self.rows(TableName::Health);
        let groups = grouped(&rows, |row| row.text("unit"));
        let histograms = self.hitters(self.limits.hitters).0.into_iter().filter_map(|unit| {
            Some(self.histogram(display_name(unit), groups.get(unit.text("unit"))?))
        });
        histograms_section("Health at the end", histograms.collect())
    }

    fn histogram(&self, title: String, rows: &[RowView]) -> HistogramChart {
        let bins = bins::bins_or_values(HistogramRow::all(rows), self.limits.bins);
        HistogramChart { title, series: Vec::new(), bins }
    }

    fn units(&self) -> Option<Section> {
        let all = self.rows(TableName::Units);
        let teams = grouped(&all, |row| row.text("team"));
        // A horde must not push the other side off the list.
        let a_team = match all.len() > self.limits.rows {
            true => (self.limits.rows / teams.len()).max(1),
            false => all.len(),
        };
        let (mut first, mut others) = (Vec::new(), Vec::new());
        for team in teams.values() {
            first.extend(team.iter().take(a_team));
            others.extend(team.iter().skip(a_team));
        }
        let most = first.len().min(self.limits.rows);
        let (rows, more) = cut([first, others].concat(), most, TableName::Units)?;
        let mut labels = fields(&rows, &[("unit", "unit"), ("team", "team")]);
        labels[0].cells = rows.iter().copied().map(display_name).collect();
        let mut values =
            fields(&rows, &[("survives", "survival_rate"), ("hp left", "mean_hp_left")]);
        values.extend(fields(&rows, &[("dealt", "mean_dealt"), ("taken", "mean_taken")]));
        values.extend(fields_in_use(
            &rows,
            &[("healed", "mean_healed"), ("overheal", "mean_overheal")],
        ));
        if self.limits.details {
            values.extend(fields_in_use(&rows, &[("overkill", "mean_overkill")]));
        }
        let grid = FigureTable::new(labels, None, values);
        Some(Section::new("Units, in an average battle", Visual::Grid(grid)).omitting(more))
    }

    /// The `unit` column under the names that the other figures use.
    pub(super) fn unit_names(&self, rows: &[RowView]) -> FigureColumn {
        let units = grouped(&self.rows(TableName::Units), |row| row.text("unit"));
        let name =
            |row: &RowView| display_name(units.get(row.text("unit")).map_or(*row, |unit| unit[0]));
        FigureColumn::words("unit", rows.iter().map(name))
    }

    fn actions(&self) -> Option<Section> {
        let columns = [
            ("uses", "uses_per_battle"),
            ("hits", "hit_rate"),
            ("damage", "damage_per_battle"),
            ("healing", "healing_per_battle"),
        ];
        let mut used = self.rows(TableName::Actions);
        used.retain(|row| columns.iter().any(|(_, name)| row.number(name).unwrap_or(0.0) != 0.0));
        let (rows, more) = cut(used, self.limits.rows, TableName::Actions)?;
        let name = |&row: &RowView| {
            format!("{}{}", row.text("action"), if is_effect(row) { " (effect)" } else { "" })
        };
        let labels =
            vec![self.unit_names(&rows), FigureColumn::words("action", rows.iter().map(name))];
        let mut values = fields_in_use(&rows, &columns);
        // Few effects roll to hit, so their 100% would suggest a roll that is not there.
        if let Some(hits) = values.iter_mut().find(|column| column.heading == "hits") {
            for (cell, &row) in hits.cells.iter_mut().zip(&rows) {
                if is_effect(row) && row.number("hit_rate") == Some(1.0) {
                    cell.clear();
                }
            }
        }
        values.retain(|column| column.cells.iter().any(|cell| !cell.is_empty()));
        let grid = FigureTable::new(labels, None, values);
        Some(Section::new("Actions, in an average battle", Visual::Grid(grid)).omitting(more))
    }

    fn rules(&self) -> Option<Section> {
        let (rows, more) = self.first_rows(TableName::Rules)?;
        let mut labels = fields(&rows, &[("policy", "policy"), ("rule", "rule")]);
        labels.insert(0, self.unit_names(&rows));
        let grid = FigureTable::new(labels, None, fields(&rows, &[("uses", "uses_per_battle")]));
        Some(Section::new("Policy rules, in an average battle", Visual::Grid(grid)).omitting(more))
    }

    pub(super) fn metrics(&self) -> Option<Section> {
        let mut all = self.rows(TableName::Metrics);
        all = grouped(&all, |row| row.text("metric")).into_values().flatten().collect();
        let (rows, more) = cut(all, self.limits.rows, TableName::Metrics)?;
        let mut labels = fields(&rows, &[("metric", "metric")]);
        if self.rows(TableName::Summary).len() > 1 {
            labels.push(rows::field(&rows, "case", "case"));
        }
        let columns = ["mean", "low", "high"];
        let values =
            rows::with_intervals(self.report, &rows, "mean", columns, |_| Quantity::Amount);
        let figure = Visual::Grid(FigureTable::new(labels, None, values));
        Some(Section::new("Metrics", figure).caption(rows::conditions(&rows)).omitting(more))
    }
}

/// In `actions`, every action that was used has a `success_rate`, and no effect has.
fn is_effect(row: RowView) -> bool {
    row.number("success_rate").is_none()
}

fn histograms_section(title: &str, histograms: Vec<HistogramChart>) -> Option<Section> {
    (!histograms.is_empty()).then(|| Section::new(title, Visual::Histograms(histograms)))
}

/// A unit's display name, with the number of the copy if the name lacks it.
pub(super) fn display_name(unit: RowView) -> String {
    let (id, name) = (unit.text("unit"), unit.text("name"));
    match id.rsplit_once('#') {
        _ if name.trim().is_empty() => id.to_owned(),
        Some((_, copy)) if !name.ends_with(copy) => format!("{name}#{copy}"),
        _ => name.to_owned(),
    }
}
