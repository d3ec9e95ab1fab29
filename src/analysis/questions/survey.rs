//! The questions that are answered by measuring a fixed list of cases, and so can be split into shards.

use serde::{Deserialize, Serialize};

use super::draft::{DraftPlan, Drafting};
use super::matrix::{self, RoundRobin};
use super::{compare, run, sweep};
use crate::analysis::cases::{Case, Grid, sides};
use crate::analysis::results::{Command, Report, TableName};
use crate::analysis::study::case_list::CaseList;
use crate::analysis::study::gather::Gatherer;
use crate::analysis::study::{Method, Study};
use crate::diagnostic::Error;

/// What is to be concluded from the cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(super) enum Question {
    Run,
    Compare,
    Sweep { sides: Vec<usize> },
    Matrix(RoundRobin),
    Draft(DraftPlan),
}

impl Question {
    pub(super) fn conclude(&self, gathered: Gatherer) -> Report {
        match self {
            Self::Run => run::conclude(gathered),
            Self::Compare => compare::conclude(gathered),
            Self::Sweep { sides } => sweep::conclude(sides, gathered),
            Self::Matrix(round_robin) => round_robin.conclude(gathered),
            Self::Draft(plan) => plan.conclude(gathered),
        }
    }

    /// Which of the wanted tables each case has rows in. A duel or a party has none of its own.
    pub(super) fn tables_of_cases(&self, wanted: &[TableName]) -> Vec<TableName> {
        if matches!(self, Self::Matrix(_) | Self::Draft(_)) { Vec::new() } else { wanted.to_vec() }
    }
}

pub(crate) struct Survey {
    pub(super) question: Question,
    pub(super) list: CaseList,
}

/// Each of these needs at least one case.
impl Survey {
    pub(crate) fn run(cases: Vec<Case>, study: &Study) -> Self {
        Self { question: Question::Run, list: CaseList::new(Command::Run, cases, study) }
    }

    pub(crate) fn compare(
        cases: Vec<Case>,
        policies: &[String],
        study: &Study,
    ) -> Result<Self, Error> {
        Ok(Self { question: Question::Compare, list: compare::cases(cases, policies, study)? })
    }

    pub(crate) fn sweep(cases: Vec<Case>, grid: Grid, study: &Study) -> Self {
        let sides = grid.axes.iter().map(|axis| axis.values.len()).collect();
        Self { question: Question::Sweep { sides }, list: sweep::cases(cases, grid, study) }
    }

    pub(crate) fn matrix(cases: Vec<Case>, units: &[String], study: &Study) -> Result<Self, Error> {
        let (round_robin, list) = matrix::duels(cases, units, study)?;
        Ok(Self { question: Question::Matrix(round_robin), list })
    }

    pub(crate) fn draft(cases: Vec<Case>, asked: &Drafting, study: &Study) -> Result<Self, Error> {
        let (plan, list) = asked.plan(cases, study)?;
        Ok(Self { question: Question::Draft(plan), list })
    }
}

impl Survey {
    pub(crate) fn answer(self, study: &Study) -> Result<Report, Error> {
        let study =
            &Study { tables: self.question.tables_of_cases(&study.tables), ..study.clone() };
        self.validate(study)?;
        Ok(self.question.conclude(self.list.gather(self.is_paired(study), study)?))
    }

    /// Whether the cases must play their battles together, to be compared battle by battle.
    pub(super) fn is_paired(&self, study: &Study) -> bool {
        self.question == Question::Compare && study.method != Method::Exact
    }

    pub(super) fn validate(&self, study: &Study) -> Result<(), Error> {
        let baseline = (self.list.make)(0)?;
        self.list.validate(study, |case, model| match self.question {
            Question::Matrix(_) => {
                sides::fits_either_seat(model).map_err(|it| self.list.blame(case, it.into()))
            }
            _ => Ok(sides::same_side(&baseline, case)?),
        })
    }
}
