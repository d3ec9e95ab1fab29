//! How a fight unfolds: health over the rounds, where a run of waves ends, and who has which effect.

use super::rows::{RowView, field, fields, grouped};
use super::{View, cut};
use crate::analysis::results::TableName;
use crate::analysis::results::number::{count, percent};
use crate::flag::Flag;
use crate::report::figure::{
    AxisScale, Curve, CurveLine, FigureColumn, FigureTable, Plot, Point, SERIES, Section, Visual,
};
use crate::stats::Interval;

/// A mean over fewer of the battles than this is mostly noise, and would stretch the chart.
const LEAST_SHARE: f64 = 0.01;
/// With more, a round would be too narrow to point at on a phone.
const MOST_POINTS: usize = 50;

impl View<'_> {
    /// A chart for each case that there is room for.
    pub(super) fn health_over_rounds(&self) -> Vec<Section> {
        let mut charts = self.of_each_case(TableName::Progress, |rows| self.health_chart(rows));
        charts.truncate(self.limits.cases);
        charts
    }

    fn health_chart(&self, mut rows: Vec<RowView>) -> Option<Section> {
        rows.retain(|row| row.number("share") >= Some(LEAST_SHARE));
        let teams = grouped(&rows, |row| row.text("team"));
        let line = |name: &str, rows: &[RowView], column: &str| {
            let points = rows.iter().step_by(rows.len().div_ceil(MOST_POINTS)).map(|row| {
                let (at, value) = (row.number("round")?, row.number(column)?);
                Some(Point { at, estimate: Interval::around(value, 0.0), reading: percent(value) })
            });
            Some(CurveLine { name: name.to_owned(), points: points.collect::<Option<_>>()? })
        };
        let shown = teams.iter().take(SERIES - 1);
        let lines = shown.map(|(team, rows)| line(team, rows, "mean_hp_share"));
        let going = line("still going", teams.first()?.1, "share");
        let lines: Vec<CurveLine> = lines.chain([going]).collect::<Option<_>>()?;
        let horizontal = AxisScale::around(lines[0].points.iter().map(|point| point.at));
        let curve = Curve { across: "round".to_owned(), is_rate: true, horizontal, lines };
        let key = "Each team's hp as a share of its max_hp, in the battles that are still going.";
        let more =
            (teams.len() >= SERIES).then(|| format!("{} progress has every team.", Flag::Table));
        let has_length = curve.points().len() > 1;
        let section = Section::new("Health as each round begins", Visual::Curve(curve));
        has_length.then(|| section.caption(key.to_owned() + &self.traced(rows[0])).omitting(more))
    }

    /// A sentence to end a caption with, if the row comes from only some of its case's battles.
    fn traced(&self, row: RowView) -> String {
        let summary = self.rows(TableName::Summary);
        let all =
            summary.iter().find(|it| it.case() == row.case()).and_then(|it| it.number("battles"));
        let some = row.number("battles").filter(|&some| Some(some) < all);
        some.map(|some| format!(" From the first {} battles.", count(some as u64)))
            .unwrap_or_default()
    }

    pub(super) fn waves(&self) -> Option<Section> {
        let (rows, more) = self.first_rows(TableName::Waves)?;
        let varies = |name: &&str| grouped(&rows, |row| row.text(name)).len() > 1;
        let names = ["case", "team"].into_iter().filter(varies).chain(["wave"]);
        let labels = names.map(|name| field(&rows, name, name)).collect();
        let ends = rows.iter().map(|row| {
            let share = row.number("reached").zip(row.number("cleared")).map(|(a, b)| a - b);
            Interval::around(share.unwrap_or_default().max(0.0), 0.0)
        });
        let ends: Vec<Interval> = ends.collect();
        let mut values =
            vec![FigureColumn::numbers("ends here", ends.iter().map(|it| percent(it.value)))];
        let columns =
            [("cleared", "cleared"), ("rounds", "mean_rounds"), ("hp at start", "mean_hp_share")];
        values.extend(fields(&rows, &columns));
        let key = format!(
            "Ends here: the share of all battles that reach the wave and do not clear it. The hp is that of {}.{}",
            self.report.team,
            self.traced(rows[0])
        );
        let grid = FigureTable::new(labels, Some(Plot::Rates(ends)), values);
        Some(
            Section::new("Where the run of waves ends", Visual::Grid(grid))
                .caption(key)
                .omitting(more),
        )
    }

    /// An effect that a unit never has, or simply always has, says nothing of the fight.
    pub(super) fn effects(&self) -> Option<Section> {
        let mut rows = self.rows(TableName::Effects);
        rows.retain(|row| {
            row.number("applied_per_battle") > Some(0.0)
                || row.number("uptime").is_some_and(|uptime| uptime > 0.0 && uptime < 1.0)
        });
        let (rows, more) = cut(rows, self.limits.rows, TableName::Effects)?;
        let labels = vec![self.unit_names(&rows), field(&rows, "effect", "effect")];
        let values = fields(&rows, &[("applied", "applied_per_battle"), ("uptime", "uptime")]);
        let key = "Uptime: the share of the unit's turns that it begins with the effect.";
        let section = Section::new(
            "Effects, in an average battle",
            Visual::Grid(FigureTable::new(labels, None, values)),
        );
        Some(section.caption(key.to_owned() + &self.traced(rows[0])).omitting(more))
    }
}
