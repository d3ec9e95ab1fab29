//! The view of `draft`: the best parties, each pick's worth, and the pairs.

use indexmap::IndexSet;

use super::rows::{RowView, field, fields};
use super::{View, cut};
use crate::analysis::results::TableName;
use crate::analysis::results::number::count;
use crate::flag::Flag;
use crate::report::figure::{ChartAxis, FigureColumn, FigureTable, HeatMap, Section, Visual};

impl View<'_> {
    /// The main figures, and the rest.
    pub(super) fn draft(&self) -> (Vec<Section>, Vec<Section>) {
        let mut rest = self.of_each_case(TableName::Picks, |rows| self.picks(rows));
        rest.extend(self.of_each_case(TableName::Pairs, |rows| self.strongest_pairs(rows)));
        if self.limits.details {
            rest.extend(self.of_each_case(TableName::Pairs, |rows| self.synergies(&rows)));
        }
        (self.of_each_case(TableName::Parties, |rows| self.parties(rows)), rest)
    }

    /// Bars to either side of 0, of a difference in a column that `low` and `high` follow.
    pub(super) fn worth_grid(
        &self,
        rows: &[RowView],
        labels: Vec<FigureColumn>,
        column: &'static str,
    ) -> FigureTable {
        let quantity = self.report.quantity.difference();
        let heading = if quantity.is_rate() { "points" } else { column };
        self.bar_grid(rows, labels, heading, [column, "low", "high"], quantity)
    }

    fn parties(&self, rows: Vec<RowView>) -> Option<Section> {
        let (rows, more) = cut(rows, (self.limits.rows / 4).min(20), TableName::Parties)?;
        let mut labels = fields(&rows, &[("rank", "rank"), ("party", "party")]);
        // With spaces, a long party wraps between its units.
        labels[1].cells.iter_mut().for_each(|party| *party = party.replace(',', ", "));
        let mut grid = self.judged_grid(&rows, labels);
        if self.limits.details && self.report.criterion.figure != "mean_rounds" {
            grid.values.push(field(&rows, "rounds", "mean_rounds"));
        }
        Some(
            Section::new(format!("{}, by party", self.figure()), Visual::Grid(grid)).omitting(more),
        )
    }

    fn picks(&self, mut rows: Vec<RowView>) -> Option<Section> {
        rows.retain(|row| row.number("worth").is_some());
        let (rows, more) = cut(rows, self.limits.rows, TableName::Picks)?;
        let mut grid = self.worth_grid(&rows, fields(&rows, &[("unit", "unit")]), "worth");
        grid.values
            .extend(fields(&rows, &[("with", "figure_with"), ("without", "figure_without")]));
        let key = format!(
            "Worth: {} of the parties with the unit, less that of those without it.",
            self.report.criterion.noun()
        );
        Some(
            Section::new("What each pick is worth", Visual::Grid(grid)).caption(key).omitting(more),
        )
    }

    /// The rows are in order, so these are the first few and the last few.
    fn strongest_pairs(&self, mut rows: Vec<RowView>) -> Option<Section> {
        const EACH_END: usize = 4;
        let all = rows.len();
        if all > 2 * EACH_END {
            rows.drain(EACH_END..all - EACH_END);
        }
        let grid = self.worth_grid(
            &rows,
            fields(&rows, &[("unit", "unit"), ("partner", "partner")]),
            "synergy",
        );
        let key =
            "Synergy: what a unit is worth beside the partner, less what it is worth without.";
        let more = (rows.len() < all)
            .then(|| format!("{} pairs has all {}.", Flag::Table, count(all as u64)));
        let section = Section::new("The best and the worst pairs", Visual::Grid(grid));
        Some(section.caption(key.to_owned()).omitting(more))
    }

    /// A heat map, with the best picks first.
    fn synergies(&self, rows: &[RowView]) -> Option<Section> {
        let names = |row: &RowView<'_>| ["unit", "partner"].map(|name| row.text(name).to_owned());
        let paired: IndexSet<String> = rows.iter().flat_map(names).collect();
        let picks = self.rows(TableName::Picks);
        let picks =
            picks.iter().filter(|pick| pick.case() == rows[0].case()).map(|it| it.text("unit"));
        let units: IndexSet<&str> =
            picks.filter(|&it| paired.contains(it)).take(self.limits.cells).collect();
        let mut cells = vec![vec![None; units.len()]; units.len()];
        for row in rows {
            if let [Some(unit), Some(partner)] = names(row).map(|it| units.get_index_of(&*it)) {
                let synergy = row.estimate(["synergy", "low", "high"]);
                (cells[unit][partner], cells[partner][unit]) = (synergy, synergy);
            }
        }
        let axes = ["unit", "partner"].map(|name| ChartAxis {
            name: name.to_owned(),
            labels: units.iter().map(|&unit| unit.to_owned()).collect(),
            is_numeric: false,
        });
        let quantity = self.report.quantity.difference();
        let map = HeatMap::new(axes, cells, quantity, self.report.criterion.is_lowest);
        let title = format!(
            "The synergy of each pair{}",
            if quantity.is_rate() { ", in points" } else { "" }
        );
        let more = format!("These are the best picks; {} pairs has them all.", Flag::Table);
        let section = Section::new(title, Visual::HeatMap(map));
        (units.len() > 1).then(|| section.omitting((units.len() < paired.len()).then_some(more)))
    }
}
