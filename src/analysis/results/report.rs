//! Everything that one command found, ready to be formatted.

use serde::{Deserialize, Serialize};

use super::number::Quantity;
use super::{Criterion, Table, TableName};
use crate::diagnostic::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Command {
    Run,
    Compare,
    Sweep,
    Tune,
    Weigh,
    Matrix,
    Solve,
    Check,
    Replay,
    Draft,
}

impl Command {
    pub(crate) fn main_table(self) -> TableName {
        match self {
            Self::Run | Self::Compare | Self::Sweep | Self::Tune | Self::Solve => {
                TableName::Summary
            }
            Self::Weigh => TableName::Weights,
            Self::Matrix => TableName::Matrix,
            Self::Draft => TableName::Parties,
            Self::Check => TableName::Checks,
            Self::Replay => TableName::Events,
        }
    }
}

/// What decides a result, and nothing else: this is `run.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RunRecord {
    pub(crate) version: String,
    pub(crate) command: Command,
    pub(crate) files: Vec<String>,
    pub(crate) fingerprint: String,
    /// Absent from exact results, like `battles`.
    pub(crate) seed: Option<u64>,
    pub(crate) battles: Option<u64>,
    /// The words after `oddsmith` that give this result again.
    pub(crate) arguments: Vec<String>,
}

/// The results of an analysis.
#[derive(Clone, Debug)]
pub struct Report {
    pub(crate) run: RunRecord,
    pub(crate) title: String,
    /// Whose win rate the tables have.
    pub(crate) team: String,
    pub(crate) criterion: Criterion,
    /// What the criterion's figure is: a rate or an amount.
    pub(crate) quantity: Quantity,
    /// The answer in one sentence.
    pub(crate) headline: String,
    /// Further findings, a sentence or two each, most important first.
    pub(crate) notes: Vec<String>,
    pub(crate) warnings: Vec<Diagnostic>,
    /// The columns after `case` that hold the values of varied PATHs.
    pub(crate) varied: Vec<String>,
    pub(crate) tables: Vec<Table>,
    /// One battle, narrated line by line; indented lines belong to the heading above them.
    pub(crate) story: Vec<String>,
    /// False when a check failed or a target was not reached.
    pub(crate) passed: bool,
}

impl Report {
    /// One table, if this analysis gives it.
    pub fn table(&self, name: TableName) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == name)
    }

    /// Every table.
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// False if an expectation of `check` does not hold, or no setting meets the targets of `tune`.
    pub fn passed(&self) -> bool {
        self.passed
    }

    /// The main table of its command. `weigh` has another when it weighs actions.
    pub(crate) fn main_table(&self) -> TableName {
        self.table(TableName::Abilities).map_or(self.run.command.main_table(), Table::name)
    }

    /// The warnings for a place that shows the notes too, where none should be told twice.
    pub(crate) fn warnings_beside_notes(&self) -> Vec<Diagnostic> {
        let is_told = |it: &Diagnostic| self.notes.iter().any(|note| note.starts_with(&it.message));
        self.warnings.iter().filter(|warning| !is_told(warning)).cloned().collect()
    }

    /// Things that are legal but are usually mistakes, a line each.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.warnings.iter().map(Diagnostic::to_string)
    }
}
