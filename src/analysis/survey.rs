//! A question that is answered by measuring a fixed list of cases: run, compare, sweep and matrix.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::gather::{Gatherer, Outline, Wanted};
use super::matrix::League;
use super::measured::Measured;
use super::{Case, Command, Method, Report, Study, TableName, compare, run, sides, sweep};
use crate::diagnostic::{Diagnostic, Error};
use crate::fight::Fight;

/// What is to be concluded from the cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(super) enum Question {
    Run,
    Compare,
    Sweep { sides: Vec<usize> },
    Matrix(League),
}

impl Question {
    pub(super) fn conclude(&self, gathered: Gatherer) -> Report {
        match self {
            Self::Run => run::conclude(gathered),
            Self::Compare => compare::conclude(gathered),
            Self::Sweep { sides } => sweep::conclude(sides, gathered),
            Self::Matrix(league) => league.conclude(gathered),
        }
    }

    /// Which of the wanted tables each case has rows in. A duel has none of its own.
    pub(super) fn tables_of_cases(&self, wanted: &[TableName]) -> Vec<TableName> {
        if matches!(self, Self::Matrix(_)) { Vec::new() } else { wanted.to_vec() }
    }
}

type MakeCase = dyn Fn(usize) -> Result<Case, Error> + Send + Sync;

pub(crate) struct Survey {
    pub(super) question: Question,
    pub(super) outline: Outline,
    pub(super) cases: usize,
    /// A case is made only when its turn comes, since a million of them would not fit in memory.
    pub(super) make: Box<MakeCase>,
}

impl Survey {
    pub(super) fn of_list(
        question: Question,
        command: Command,
        mut cases: Vec<Case>,
        study: &Study,
    ) -> Self {
        super::case::label_apart(&mut cases);
        Self {
            question,
            outline: Outline::new(command, &cases, study),
            cases: cases.len(),
            make: Box::new(move |index| Ok(cases[index].clone())),
        }
    }

    pub(crate) fn answer(self, study: &Study) -> Result<Report, Error> {
        let study =
            &Study { tables: self.question.tables_of_cases(&study.tables), ..study.clone() };
        self.validate(study)?;
        let wanted = Wanted::among(&study.tables);
        let mut gatherer = Gatherer::new(self.outline.clone(), &wanted);
        if self.is_paired(study) {
            let measured = self.side_by_side(study, |cases| {
                self.announce(study, self.cases, study.method.fixed_battles());
                study.sample(cases)
            })?;
            measured.into_iter().for_each(|case| gatherer.add(wanted.digest(case.floats())));
        } else {
            self.announce(study, self.cases, study.method.fixed_battles());
            let measure = |study: &Study, _, case: &Case, fight: &Fight| study.measure(case, fight);
            self.one_by_one(
                study,
                0..self.cases,
                measure,
                |it| wanted.digest(it),
                |it| gatherer.add(it),
            )?;
        }
        Ok(self.question.conclude(gatherer))
    }

    /// Whether the cases must play their battles together, to be compared battle by battle.
    pub(super) fn is_paired(&self, study: &Study) -> bool {
        self.question == Question::Compare && study.method != Method::Exact
    }

    /// Refuses the first case that is unsound, before any battle is played.
    pub(super) fn validate(&self, study: &Study) -> Result<(), Error> {
        let baseline = (self.make)(0)?;
        let check = |index| {
            let case = (self.make)(index)?;
            let model = study.build(&case).map_err(|error| self.blame(&case, error))?;
            match self.question {
                Question::Matrix(_) => {
                    sides::fits_either_seat(&model).map_err(|it| self.blame(&case, it.into()))
                }
                _ => Ok(sides::same_side(&baseline, &case)?),
            }
        };
        let cases = if self.cases > 1 { 0..self.cases } else { 0..0 };
        cases.into_par_iter().find_map_first(|index| check(index).err()).map_or(Ok(()), Err)
    }

    pub(super) fn announce(&self, study: &Study, cases: usize, battles: Option<u64>) {
        match battles {
            Some(battles) => study.progress.expect(battles.saturating_mul(cases as u64)),
            None if self.is_paired(study) => {}
            None => study.progress.expect_cases(cases as u64),
        }
    }

    /// Measures these cases in parallel. Each is `reduce`d on its thread, then `take`n in order.
    pub(super) fn one_by_one<W: crate::stats::Weight, T: Send>(
        &self,
        study: &Study,
        indices: Range<usize>,
        measure: impl Fn(&Study, usize, &Case, &Fight) -> Result<Measured<W>, Error> + Sync,
        reduce: impl Fn(Measured<W>) -> T + Sync,
        mut take: impl FnMut(T),
    ) -> Result<(), Error> {
        let work = |study: &Study, position: usize| {
            let index = indices.start + position;
            let case = (self.make)(index)?;
            let attempt = || {
                let fight = study.fight(&case)?;
                let mut measured = measure(study, index, &case, &fight)?;
                if index == 0 {
                    measured.story = study.story(&fight)?;
                }
                Ok(measured)
            };
            let measured = attempt().map_err(|error| self.blame(&case, error))?;
            study.progress.finished_case();
            Ok(reduce(measured))
        };
        match self.cases {
            1 => (0..indices.len()).try_for_each(|only| work(study, only).map(&mut take)),
            _ => study.in_order(indices.len(), work, take),
        }
    }

    pub(super) fn side_by_side(
        &self,
        study: &Study,
        sample: impl FnOnce(&[(&Case, &Fight)]) -> Result<Vec<Measured<u64>>, Error>,
    ) -> Result<Vec<Measured<u64>>, Error> {
        let cases = (0..self.cases).map(&self.make).collect::<Result<Vec<_>, _>>()?;
        let fights = cases.iter().map(|case| study.fight(case).map_err(|it| self.blame(case, it)));
        let fights = fights.collect::<Result<Vec<_>, _>>()?;
        let mut measured = sample(&cases.iter().zip(&fights).collect::<Vec<_>>())?;
        measured[0].story = study.story(&fights[0])?;
        Ok(measured)
    }

    fn blame(&self, case: &Case, error: Error) -> Error {
        if self.cases > 1 { blame(case, error) } else { error }
    }
}

/// Says in which case an error arose.
pub(super) fn blame(case: &Case, error: Error) -> Error {
    let place = |it: Diagnostic| it.help(format!("this is in the case `{}`", case.label));
    error.diagnostics.into_iter().map(place).collect::<Vec<_>>().into()
}
