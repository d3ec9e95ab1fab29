//! A few cases side by side: policies, patches, or perfect play and what falls short of it.

use super::battle::display_name;
use super::bins::{self, Bars, HistogramRow};
use super::rows::{RowView, field, fields, fields_in_use, grouped};
use super::{View, cut};
use crate::analysis::results::TableName;
use crate::analysis::results::number;
use crate::report::figure::{FigureColumn, FigureTable, HistogramChart, Section, Spreads, Visual};

impl View<'_> {
    pub(super) fn standings(&self) -> Vec<Section> {
        [self.win_rates(), self.differences()].into_iter().flatten().collect()
    }

    pub(super) fn several_cases(&self) -> Vec<Section> {
        let mut sections = Vec::from_iter(self.endings());
        sections.extend(self.waves());
        sections.extend(self.lengths());
        if self.limits.details {
            sections.extend(self.health_over_rounds());
        }
        sections.extend(self.hitting());
        sections.extend(self.metrics());
        sections
    }

    pub(super) fn perfect_play(&self) -> Vec<Section> {
        [self.mistakes(), self.endings(), self.lengths()].into_iter().flatten().collect()
    }

    fn differences(&self) -> Option<Section> {
        let (rows, more) = self.first_rows(TableName::Differences)?;
        let columns = match self.report.criterion.is_win_rate() {
            true => ["win_diff", "diff_low", "diff_high"],
            false => ["figure_diff", "figure_low", "figure_high"],
        };
        let (labels, quantity) = (fields(&rows, &[("case", "case")]), self.report.quantity);
        let heading = if quantity.is_rate() { "points" } else { "difference" };
        let grid = self.bar_grid(&rows, labels, heading, columns, quantity.difference());
        let title = format!("{}, against {}", self.figure(), rows[0].text("baseline"));
        Some(Section::new(title, Visual::Grid(grid)).omitting(more))
    }

    /// Only worth its room when not winning can mean something other than losing.
    fn endings(&self) -> Option<Section> {
        let (rows, more) = self.first_rows(TableName::Summary)?;
        let rare = [("draw", "draw_rate"), ("timeout", "timeout_rate"), ("other", "other_rate")];
        let rare = Some(fields_in_use(&rows, &rare)).filter(|fields| !fields.is_empty())?;
        let values = [fields(&rows, &[("win", "win_rate"), ("loss", "loss_rate")]), rare].concat();
        let grid = FigureTable::new(fields(&rows, &[("case", "case")]), None, values);
        Some(Section::new("How the battles end", Visual::Grid(grid)).omitting(more))
    }

    fn lengths(&self) -> Option<Section> {
        let (rows, more) =
            cut(self.rows(TableName::Summary), self.limits.cases, TableName::Rounds)?;
        let histograms = self.rounds(&rows, self.limits.shared_bins);
        let timeouts = histograms[0].bins.last().filter(|bin| bin.label == "timeout");
        let key = timeouts.map(|bin| format!("{} is a timeout.", bin.tick));
        let columns =
            [("mean", "mean_rounds"), ("median", "median_rounds"), ("95% by", "p95_rounds")];
        let figure = Visual::Spreads(Spreads { histograms, values: fields(&rows, &columns) });
        Some(Section::new("Rounds per battle", figure).caption(key).omitting(more))
    }

    fn hitting(&self) -> Vec<Section> {
        let (units, damage) = (self.rows(TableName::Units), self.rows(TableName::Damage));
        let units = grouped(&units, |row| row.text("unit"));
        let damage = grouped(&damage, |row| (row.case(), row.text("unit"), row.text("measure")));
        let tallies = |unit: &RowView, measure| {
            let rows = damage.get(&(unit.case(), unit.text("unit"), measure));
            rows.map(|rows| HistogramRow::all(rows)).unwrap_or_default()
        };
        let (hitters, others) = self.hitters(self.limits.hitters.div_ceil(2));
        let section = |hitter: &RowView| {
            let cases = units.get(hitter.text("unit"))?.clone();
            let (rows, more) = cut(cases, self.limits.cases, TableName::Units)?;
            let dealt: Vec<_> = rows.iter().map(|row| tallies(row, "dealt")).collect();
            let bars = Bars::fitting(&dealt, self.limits.shared_bins);
            let histograms = rows.iter().zip(&dealt).map(|(row, dealt)| HistogramChart {
                title: row.case().to_owned(),
                series: Vec::new(),
                bins: bars.as_ref().map(|bars| bars.fill(dealt)).unwrap_or_default(),
            });
            let blows = rows.iter().map(|row| bins::range(&tallies(row, "blow")));
            let mut values =
                vec![field(&rows, "mean", "mean_dealt"), FigureColumn::numbers("a blow", blows)];
            values.retain(FigureColumn::has_content);
            let figure = Visual::Spreads(Spreads { histograms: histograms.collect(), values });
            let title = format!("Damage dealt by {} per battle", display_name(*hitter));
            Some(Section::new(title, figure).omitting(more))
        };
        let mut sections: Vec<Section> = hitters.iter().filter_map(section).collect();
        if let Some(last) = sections.last_mut() {
            last.captions.extend(others);
        }
        sections
    }

    fn mistakes(&self) -> Option<Section> {
        let (rows, more) =
            super::cut(self.rows(TableName::Mistakes), self.limits.rows / 4, TableName::Mistakes)?;
        let mut labels = fields(&rows, &[("situation", "situation")]);
        for (cell, row) in labels[0].cells.iter_mut().zip(&rows) {
            let round = row.number("round").map(|round| match row.number("last_round") {
                Some(last) if last > round => format!(", rounds {round} to {last}"),
                _ => format!(", round {round}"),
            });
            *cell = format!("{}{}: {cell}", row.text("unit"), round.unwrap_or_default());
        }
        let lost = rows.iter().map(|row| {
            let points = row.number("points_lost").map(number::percent).unwrap_or_default();
            points.trim_end_matches('%').to_owned()
        });
        let mut values = fields(&rows, &[("chosen", "chosen"), ("better", "better")]);
        values.push(FigureColumn::numbers("points", lost));
        values.push(field(&rows, "visits", "visits_per_battle"));
        let key = "Points: the chance to win that the better choice adds. Visits: per battle.";
        let figure = Visual::Grid(FigureTable::new(labels, None, values));
        Some(Section::new("Costliest decisions", figure).omitting(more).caption(key.to_owned()))
    }
}
