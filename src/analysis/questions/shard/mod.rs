//! One survey in parts, for many machines.
//!
//! A part holds sums and the names that go with them, never finished figures. Merging adds the sums up
//! and concludes with the code that the whole survey would have used, so the bytes come out the same.

mod file;
mod merge;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub(crate) use merge::Shards;

use super::survey::{Question, Survey};
use crate::analysis::cases::Case;
use crate::analysis::figures::Measured;
use crate::analysis::figures::warnings::Warnings;
use crate::analysis::results::TableName;
use crate::analysis::study::gather::Outline;
use crate::analysis::study::{Method, Series, Study};
use crate::chance::DICE_VERSION;
use crate::diagnostic::{Diagnostic, Error};
use crate::fight::Fight;

/// `--shard I/N`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ShardNumber {
    /// It is counted from 1.
    pub(crate) number: u32,
    pub(crate) of: u32,
}

impl ShardNumber {
    /// This shard's part of a numbered list of `things`.
    fn share(self, things: u128) -> Range<u128> {
        let end = |part: u32| things * u128::from(part) / u128::from(self.of);
        end(self.number - 1)..end(self.number)
    }
}

/// What a shard is a part of.
#[derive(Debug, Serialize, Deserialize)]
struct ShardHeader {
    part: ShardNumber,
    question: Question,
    outline: Outline,
    /// See [`DICE_VERSION`].
    #[serde(default)]
    dice: u32,
}

/// A case, or some of its battles.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum CaseSums {
    Sampled(Measured<u64>),
    Exact(Measured<f64>),
}

/// The sums of a case, with its number.
type ShardEntry = (usize, CaseSums);

/// A finished part.
pub(crate) struct Shard {
    heading: ShardHeader,
    pieces: Vec<ShardEntry>,
}

impl Shard {
    /// True if there was too little work to go round.
    pub(crate) fn is_idle(&self) -> bool {
        self.pieces.is_empty()
    }

    /// What was found on loading. What shows only in battle must wait for all the parts.
    pub(crate) fn warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = Warnings::default();
        for (_, sums) in &self.pieces {
            let (CaseSums::Sampled(Measured { label, remarks, .. })
            | CaseSums::Exact(Measured { label, remarks, .. })) = sums;
            warnings.add(label, remarks.clone(), None);
        }
        [self.heading.outline.notices.clone(), warnings.finish()].concat()
    }
}

impl Survey {
    /// Does one part of the work. Only the merge knows which outputs are wanted, so it serves them all.
    pub(crate) fn shard(self, part: ShardNumber, study: &Study) -> Result<Shard, Error> {
        let tables = self.question.tables_of_cases(TableName::ALL);
        let study = &Study { tables, tells_story: true, ..study.clone() };
        self.validate(study)?;
        let pieces = match study.method {
            _ if self.is_paired(study) => self.paired_part(part, study)?,
            Method::Sample { battles } => self.part_of_battles(part, battles, study)?,
            Method::Precision { .. } => {
                self.part_of_cases(part, study, CaseSums::Sampled, |study, case, fight| {
                    Ok(study.sample(&[(case, fight)])?.remove(0))
                })?
            }
            Method::Exact => {
                self.part_of_cases(part, study, CaseSums::Exact, |study, case, fight| {
                    study.measure(case, fight)
                })?
            }
        };
        Ok(Shard {
            heading: ShardHeader {
                part,
                question: self.question,
                outline: self.list.outline,
                dice: DICE_VERSION,
            },
            pieces,
        })
    }

    /// Cases that are solved, or played until they are precise, cannot be cut.
    fn part_of_cases<W: crate::stats::Weight>(
        &self,
        part: ShardNumber,
        study: &Study,
        sums: fn(Measured<W>) -> CaseSums,
        measure: impl Fn(&Study, &Case, &Fight) -> Result<Measured<W>, Error> + Sync,
    ) -> Result<Vec<ShardEntry>, Error> {
        let Range { start, end } = part.share(self.list.cases as u128);
        let (cases, mut done) = (start as usize..end as usize, Vec::new());
        self.list.announce(study, cases.len(), None);
        let measure = |study: &Study, _, case: &Case, fight: &Fight| measure(study, case, fight);
        self.list.one_by_one(study, cases.clone(), measure, sums, |sums| done.push(sums))?;
        Ok(cases.zip(done).collect())
    }

    /// All the battles of all the cases stand in a row, so that parts are even however few cases there are.
    fn part_of_battles(
        &self,
        part: ShardNumber,
        battles: u64,
        study: &Study,
    ) -> Result<Vec<ShardEntry>, Error> {
        let each = u128::from(battles);
        let Range { start, end } = part.share(each * self.list.cases as u128);
        if start == end {
            return Ok(Vec::new());
        }
        study.progress.expect(u64::try_from(end - start).unwrap_or(u64::MAX));
        let (cases, mut done) = ((start / each) as usize..end.div_ceil(each) as usize, Vec::new());
        let measure = |study: &Study, index: usize, case: &Case, fight: &Fight| {
            let within = |at: u128| at.saturating_sub(each * index as u128).min(each) as u64;
            Ok(play(study, &[(case, fight)], within(start)..within(end))?.remove(0))
        };
        self.list
            .one_by_one(study, cases.clone(), measure, CaseSums::Sampled, |sums| done.push(sums))?;
        Ok(cases.zip(done).collect())
    }

    /// Some battles of every case. How many `--precision` needs depends on them all, so that is not cut.
    fn paired_part(&self, part: ShardNumber, study: &Study) -> Result<Vec<ShardEntry>, Error> {
        let battles = study.method.fixed_battles();
        let Range { start, end } = part.share(battles.unwrap_or(1).into());
        if start == end {
            return Ok(Vec::new());
        }
        self.list.announce_paired(study, battles.map(|_| (end - start) as u64));
        let measured = self.list.side_by_side(study, |cases| match battles {
            Some(_) => play(study, cases, start as u64..end as u64),
            None => study.sample(cases),
        })?;
        Ok(measured.into_iter().map(CaseSums::Sampled).enumerate().collect())
    }
}

/// `battles` count from 0, and their numbers from 1.
fn play(
    study: &Study,
    cases: &[(&Case, &Fight)],
    battles: Range<u64>,
) -> Result<Vec<Measured<u64>>, Error> {
    let mut series = Series::new(study, cases, battles.start + 1);
    let whole = study.method.fixed_battles().unwrap_or(battles.end);
    series.play_part(battles.end - battles.start, whole)?;
    Ok(series.measured())
}
