//! Turns measured cases into a report, keeping of each only the rows that are wanted.

use indexmap::IndexSet;

use serde::{Deserialize, Serialize};

use super::Study;
use crate::analysis::cases::{Case, sides};
use crate::analysis::figures::legend::Ending;
use crate::analysis::figures::measured::{Basis, DiscordantPairs};
use crate::analysis::figures::rows::{LAYOUTS, TableLayout};
use crate::analysis::figures::score::Score;
use crate::analysis::figures::timeouts::Timeouts;
use crate::analysis::figures::warnings::{UsedAttack, Warnings};
use crate::analysis::figures::{Measured, warnings};
use crate::analysis::results::number::Quantity;
use crate::analysis::results::{
    Cell, Column, ColumnKind, Command, Criterion, Report, Row, RunRecord, TableName, row,
};
use crate::diagnostic::Diagnostic;
use crate::stats::{Confidence, Interval};

/// What is known of a report before any case is measured.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Outline {
    pub(crate) run: RunRecord,
    pub(crate) varied: Vec<String>,
    pub(crate) notices: Vec<Diagnostic>,
    #[serde(default)]
    pub(crate) criterion: Criterion,
}

impl Outline {
    /// `sources` are the cases that the user named, before anything is varied.
    pub(crate) fn new(command: Command, sources: &[Case], study: &Study) -> Self {
        let files: indexmap::IndexMap<&str, &Case> =
            sources.iter().map(|case| (&*case.file, case)).collect();
        let fingerprints: IndexSet<u64> =
            sources.iter().map(|it| it.definition.fingerprint()).collect();
        let fingerprint =
            fingerprints.into_iter().fold(0, |all: u64, one| all.rotate_left(7) ^ one);
        Self {
            run: RunRecord {
                version: env!("CARGO_PKG_VERSION").to_owned(),
                command,
                files: files.keys().map(|&file| file.to_owned()).collect(),
                fingerprint: format!("{fingerprint:016x}"),
                seed: Some(study.seed),
                battles: study.method.fixed_battles(),
                arguments: study.arguments.clone(),
            },
            varied: Vec::new(),
            criterion: study.criterion.clone(),
            notices: files.values().flat_map(|case| case.definition.notices.clone()).collect(),
        }
    }
}

/// The few figures of a case that sentences are made of.
#[derive(Clone, Debug)]
pub(crate) struct CaseSummary {
    pub(crate) label: String,
    pub(crate) basis: Basis,
    pub(crate) win: Interval,
    pub(crate) loss: Interval,
    pub(crate) draw: f64,
    pub(crate) timeout: f64,
    pub(crate) mean_rounds: f64,
    pub(crate) discordant: DiscordantPairs,
    pub(crate) score: Score,
}

/// What is kept of a measured case. It is made in parallel, and gathered in order.
pub(crate) struct CaseOutput {
    pub(crate) summary: CaseSummary,
    rows: Vec<Vec<Row>>,
    warnings: Vec<Diagnostic>,
    pub(crate) attacks: Vec<UsedAttack>,
    timeouts: Option<Timeouts>,
    title: String,
    team: String,
    /// The label of a unit that the first team fights.
    foe: Option<String>,
    story: Vec<String>,
}

/// What is to be made of each case.
pub(crate) struct Wanted {
    layouts: Vec<&'static TableLayout>,
    criterion: Criterion,
}

impl Wanted {
    pub(crate) fn among(tables: &[TableName]) -> Self {
        let layouts = LAYOUTS.iter().filter(|layout| tables.contains(&layout.name));
        Self { layouts: layouts.collect(), criterion: Criterion::default() }
    }

    pub(crate) fn judged_by(self, criterion: &Criterion) -> Self {
        Self { criterion: criterion.clone(), ..self }
    }

    pub(crate) fn of(study: &Study) -> Self {
        Self::among(&study.tables).judged_by(&study.criterion)
    }

    pub(crate) fn output_of(&self, case: Measured) -> CaseOutput {
        let start = [&[Cell::from(&*case.label)], &case.settings[..]].concat();
        let score = Score::of(&case, &self.criterion);
        let rows = self.layouts.iter().map(|layout| {
            let Interval { value, low, high } = score.estimate;
            let end = match has_figure(layout.name, &self.criterion) {
                true => row![&*self.criterion.figure, value, low, high],
                false => Vec::new(),
            };
            let rows = (layout.rows)(&case).into_iter();
            rows.map(|row| start.iter().cloned().chain(row).chain(end.iter().cloned()).collect())
                .collect()
        });
        let mut warnings = warnings::of_case(&case);
        if case.lacks_histograms && self.layouts.iter().any(|it| it.name == TableName::Damage) {
            let notice = Diagnostic::notice(
                "the histograms of damage dealt and taken per battle are too large to solve, and are left out",
            );
            warnings.push(notice.help("everything else is exact; sample to get them"));
        }
        CaseOutput {
            rows: rows.collect(),
            warnings,
            attacks: warnings::used_attacks(&case),
            timeouts: Timeouts::of(&case),
            foe: (case.legend.units.iter().find(|unit| unit.team != case.legend.outcomes[0]))
                .map(|unit| unit.label.clone()),
            summary: CaseSummary {
                basis: case.basis,
                win: case.win_rate(),
                loss: case.rate(case.ending_weight(Ending::Loss), Confidence::USUAL),
                draw: case.ending_share(Ending::Draw),
                timeout: case.ending_share(Ending::Timeout),
                mean_rounds: case.lengths(|_| true).mean(),
                discordant: case.discordant,
                label: case.label,
                score,
            },
            team: case.legend.outcomes[0].clone(),
            title: case.legend.title,
            story: case.story,
        }
    }
}

/// Whether a table of each case ends with the criterion's figure.
fn has_figure(table: TableName, criterion: &Criterion) -> bool {
    table == TableName::Summary && !criterion.is_usual()
}

pub(crate) struct Gatherer {
    /// It lacks its headline and its warnings until it is finished.
    pub(crate) report: Report,
    pub(crate) summaries: Vec<CaseSummary>,
    /// The first team of the first case.
    first_team: String,
    pub(crate) foe: Option<String>,
    pub(crate) warnings: Warnings,
    /// The most battles that any case played.
    battles: Option<u64>,
}

impl Gatherer {
    pub(crate) fn new(outline: Outline, wanted: &Wanted) -> Self {
        let tables = wanted.layouts.iter().map(|layout| layout.table(&outline.varied));
        let report = Report {
            tables: tables.collect(),
            run: outline.run,
            title: String::new(),
            team: String::new(),
            criterion: outline.criterion,
            quantity: Quantity::Rate,
            headline: String::new(),
            notes: Vec::new(),
            warnings: outline.notices,
            varied: outline.varied,
            story: Vec::new(),
            passed: true,
        };
        let (summaries, first_team, warnings) = Default::default();
        Self { report, summaries, first_team, foe: None, warnings, battles: None }
    }

    pub(crate) fn add(&mut self, output: CaseOutput) {
        let CaseOutput { summary, rows, mut warnings, attacks, timeouts, title, team, foe, story } =
            output;
        if self.summaries.is_empty() {
            let file = self.report.run.files.first().cloned().unwrap_or_default();
            self.report.title = if title.is_empty() { file } else { title };
            self.report.team = team.clone();
            (self.first_team, self.report.story) = (team, story);
            self.foe = foe;
            self.add_figure_columns(summary.score.quantity);
        } else if team != self.first_team {
            self.report.team = sides::FIRST_TEAM.to_owned();
            // These commands do not compare one case with another.
            if !matches!(self.report.run.command, Command::Check | Command::Matrix | Command::Weigh)
            {
                warnings.push(sides::renamed(&self.first_team, &team));
            }
        }
        for (table, rows) in self.report.tables.iter_mut().zip(rows) {
            table.rows.extend(rows);
        }

        if self.report.run.command == Command::Draft {
            self.warnings.pool_attacks(&attacks);
        }
        // A case that is measured in several sets of battles is warned of once.
        if self.summaries.last().is_none_or(|last| last.label != summary.label) {
            self.warnings.add(&summary.label, warnings, timeouts);
        }
        self.note_basis(summary.basis);
        self.summaries.push(summary);
    }

    /// Only a measured case shows whether the figure is a rate.
    fn add_figure_columns(&mut self, quantity: Quantity) {
        let Report { tables, criterion, .. } = &mut self.report;
        for table in tables.iter_mut().filter(|table| has_figure(table.name, criterion)) {
            let numbers = ["figure_value", "figure_low", "figure_high"];
            let numbers = numbers.map(|name| (name, quantity.column()));
            let columns = [("figure", ColumnKind::Text)].into_iter().chain(numbers);
            table.columns.extend(columns.map(|(name, kind)| Column { name: name.into(), kind }));
        }
        self.report.quantity = quantity;
    }

    /// Records how a figure was obtained, for one that is not among the cases.
    pub(crate) fn note_basis(&mut self, basis: Basis) {
        if let Basis::Sampled { battles } = basis {
            self.battles = self.battles.max(Some(battles));
        }
    }

    pub(crate) fn finish(self, headline: String) -> Report {
        let mut report = Report { headline, ..self.report };
        if let ([heading, ..], [first, _, ..]) = (&mut report.story[..], &self.summaries[..]) {
            *heading += &format!(", in the case {}", first.label);
        }
        report.warnings.extend(self.warnings.finish());
        report.run.seed = self.battles.and(report.run.seed);
        report.run.battles = self.battles.and(report.run.battles.or(self.battles));
        report
    }
}
