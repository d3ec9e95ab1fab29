//! A fixed list of cases, measured one by one or side by side.

use std::ops::Range;

use rayon::prelude::*;

use super::Study;
use super::gather::{Gatherer, Outline, Wanted};
use crate::analysis::cases::{Case, blame, label_apart};
use crate::analysis::figures::Measured;
use crate::analysis::results::Command;
use crate::diagnostic::Error;
use crate::fight::Fight;
use crate::model::Model;

type MakeCase = dyn Fn(usize) -> Result<Case, Error> + Send + Sync;

pub(crate) struct CaseList {
    pub(crate) outline: Outline,
    pub(crate) cases: usize,
    /// A case is made only when its turn comes, since a million of them would not fit in memory.
    pub(crate) make: Box<MakeCase>,
}

impl CaseList {
    pub(crate) fn new(command: Command, mut cases: Vec<Case>, study: &Study) -> Self {
        label_apart(&mut cases);
        Self {
            outline: Outline::new(command, &cases, study),
            cases: cases.len(),
            make: Box::new(move |index| Ok(cases[index].clone())),
        }
    }

    /// Measures every case. Cases that are `paired` play their battles together, to be compared battle by battle.
    pub(crate) fn gather(&self, is_paired: bool, study: &Study) -> Result<Gatherer, Error> {
        let wanted = Wanted::of(study);
        let mut gatherer = Gatherer::new(self.outline.clone(), &wanted);
        if is_paired {
            let measured = self.side_by_side(study, |cases| {
                self.announce_paired(study, study.method.fixed_battles());
                study.sample(cases)
            })?;
            measured.into_iter().for_each(|case| gatherer.add(wanted.output_of(case.floats())));
        } else {
            self.announce(study, self.cases, study.method.fixed_battles());
            let measure = |study: &Study, _, case: &Case, fight: &Fight| study.measure(case, fight);
            self.one_by_one(
                study,
                0..self.cases,
                measure,
                |it| wanted.output_of(it),
                |it| gatherer.add(it),
            )?;
        }
        Ok(gatherer)
    }

    /// Refuses the first case that is unsound, before any battle is played.
    pub(crate) fn validate(
        &self,
        study: &Study,
        is_fit: impl Fn(&Case, &Model) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let check = |index| {
            let case = (self.make)(index)?;
            is_fit(&case, &study.build(&case).map_err(|error| self.blame(&case, error))?)
        };
        let cases = if self.cases > 1 { 0..self.cases } else { 0..0 };
        cases.into_par_iter().find_map_first(|index| check(index).err()).map_or(Ok(()), Err)
    }

    pub(crate) fn announce(&self, study: &Study, cases: usize, battles: Option<u64>) {
        match battles {
            Some(battles) => study.progress.expect(battles.saturating_mul(cases as u64)),
            None => study.progress.expect_cases(cases as u64),
        }
    }

    /// Cases that play side by side all finish at once, so only battles can be counted.
    pub(crate) fn announce_paired(&self, study: &Study, battles: Option<u64>) {
        if battles.is_some() {
            self.announce(study, self.cases, battles);
        }
    }

    /// Measures these cases in parallel. Each is `reduce`d on its thread, then `take`n in order.
    pub(crate) fn one_by_one<W: crate::stats::Weight, T: Send>(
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

    pub(crate) fn side_by_side(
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

    pub(crate) fn blame(&self, case: &Case, error: Error) -> Error {
        if self.cases > 1 { blame(case, error) } else { error }
    }
}
