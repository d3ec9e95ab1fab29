//! The view of `matrix`: the ranking, and who beats whom.

use super::View;
use super::rows::{RowView, WIN_RATE, field, fields, grouped};
use crate::analysis::results::TableName;
use crate::analysis::results::number::Quantity;
use crate::report::figure::{Section, Visual};

impl View<'_> {
    pub(super) fn ranking(&self) -> Option<Section> {
        let (rows, more) = self.first_rows(TableName::Ranking)?;
        let mut labels = fields(&rows, &[("rank", "rank"), ("unit", "unit")]);
        if grouped(&self.rows(TableName::Ranking), RowView::case).len() > 1 {
            labels.insert(0, field(&rows, "case", "case"));
        }
        let mut grid = self.rate_grid(&rows, labels, "wins", WIN_RATE);
        grid.values.extend(fields(&rows, &[("beats", "beats"), ("loses to", "loses_to")]));
        Some(Section::new("Ranking, over all opponents", Visual::Grid(grid)).omitting(more))
    }

    /// A heat map for each case.
    pub(super) fn matrices(&self) -> Vec<Section> {
        let cases = grouped(&self.rows(TableName::Matrix), RowView::case);
        let maps = cases.iter().filter_map(|(case, rows)| {
            let case = if cases.len() > 1 { format!(", in {case}") } else { String::new() };
            let title = format!("Win rate in % of each row against each column{case}");
            self.heat_map(title, rows, ["unit", "opponent"], true, (WIN_RATE, Quantity::Rate))
        });
        maps.collect()
    }
}
