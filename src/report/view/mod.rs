//! Chooses the figures that answer each command's question.

mod about;
mod battle;
mod bins;
mod cases;
mod draft;
mod round_robin;
mod rows;
mod settings;
mod timeline;
mod verdicts;

use super::figure::{Section, Visual};
use crate::analysis::results::number::count;
use crate::analysis::results::{Command, Report, TableName};
use crate::flag::Flag;
pub(super) use about::{command_line, method, provenance, warnings};
pub(super) use rows::whole_table;
use rows::{RowView, rows_of};

/// How much a medium can show and still be read. The tables have the rest.
pub(super) struct DisplayLimits {
    pub(super) rows: usize,
    /// Bars in a histogram.
    pub(super) bins: usize,
    /// Bars in histograms that are to be compared.
    pub(super) shared_bins: usize,
    /// Cases that get a histogram each.
    pub(super) cases: usize,
    /// Units of each team that get histograms.
    pub(super) hitters: usize,
    /// Cells along each side of a heat map.
    pub(super) cells: usize,
    /// Whether to go on to figures of second rank.
    pub(super) details: bool,
}

/// Whether the terminal view or the page of a command draws on a table.
pub(crate) fn shows(command: Command, table: TableName) -> bool {
    match command {
        Command::Run | Command::Compare | Command::Solve => table != TableName::Decisions,
        Command::Sweep | Command::Tune => matches!(table, TableName::Summary | TableName::Metrics),
        Command::Weigh => {
            matches!(table, TableName::Summary | TableName::Weights | TableName::Abilities)
        }
        Command::Draft => matches!(table, TableName::Parties | TableName::Picks | TableName::Pairs),
        Command::Matrix => matches!(table, TableName::Matrix | TableName::Ranking),
        Command::Check | Command::Replay => table == command.main_table(),
    }
}

/// The main figures, then the analysis's notes on them, then the rest.
pub(super) fn sections(report: &Report, limits: &DisplayLimits) -> Vec<Section> {
    let view = View { report, limits };
    let one_case = view.rows(TableName::Summary).len() <= 1;
    let (mut sections, rest) = match report.run.command {
        Command::Run if one_case => (view.result(), view.one_case()),
        Command::Run | Command::Compare => (view.standings(), view.several_cases()),
        Command::Solve => (view.standings(), view.perfect_play()),
        Command::Sweep => view.sweep(),
        Command::Tune => (view.tuning(), Vec::new()),
        Command::Weigh => (view.weights(), Vec::new()),
        Command::Draft => view.draft(),
        Command::Matrix => (view.ranking().into_iter().collect(), view.matrices()),
        Command::Check => (view.checks(), Vec::new()),
        Command::Replay => (Vec::new(), Vec::new()),
    };
    if !report.notes.is_empty() {
        sections.push(Section::new("", Visual::Notes(report.notes.clone())));
    }
    sections.extend(rest);
    sections
}

struct View<'a> {
    report: &'a Report,
    limits: &'a DisplayLimits,
}

impl<'a> View<'a> {
    fn rows(&self, table: TableName) -> Vec<RowView<'a>> {
        rows_of(self.report, table)
    }

    /// What a title calls the figure that cases are judged by.
    fn figure(&self) -> String {
        let Report { criterion, team, .. } = self.report;
        let name = match criterion.is_win_rate() {
            true => format!("Win rate for {team}"),
            false => criterion.figure.clone(),
        };
        if criterion.is_lowest { name + " (lower is better)" } else { name }
    }

    /// The sections that `make` gives for each case's rows. Several cases are named in the titles.
    fn of_each_case(
        &self,
        table: TableName,
        make: impl Fn(Vec<RowView<'a>>) -> Option<Section>,
    ) -> Vec<Section> {
        let cases = rows::grouped(&self.rows(table), RowView::case);
        let is_alone = cases.len() == 1;
        let sections = cases.into_iter().filter_map(|(case, rows)| {
            let section = make(rows)?;
            let title =
                if is_alone { section.title } else { format!("{}, in {case}", section.title) };
            Some(Section { title, ..section })
        });
        sections.collect()
    }

    /// The rows that there is room for, and a caption that owns up to the rest.
    fn first_rows(&self, table: TableName) -> Option<(Vec<RowView<'a>>, Option<String>)> {
        cut(self.rows(table), self.limits.rows, table)
    }
}

/// At most `most` of the rows with a caption on the others, or nothing if there are none.
fn cut<T>(mut rows: Vec<T>, most: usize, table: TableName) -> Option<(Vec<T>, Option<String>)> {
    let more = rows.len().saturating_sub(most) as u64;
    rows.truncate(most);
    let caption = format!("… and {} more; {} {table} has them all.", count(more), Flag::Table);
    (!rows.is_empty()).then_some((rows, (more > 0).then_some(caption)))
}
