//! Cases that play on, side by side, for as long as is asked.

use std::ops::Range;

use rayon::prelude::*;

use super::Study;
use crate::analysis::cases::Case;
use crate::analysis::figures::Measured;
use crate::analysis::figures::batch::{BATCHES, Batch, batch_of};
use crate::analysis::figures::figure::Figure;
use crate::analysis::figures::legend::Legend;
use crate::analysis::figures::measured::DiscordantPairs;
use crate::diagnostic::Error;
use crate::fight::Fight;
use crate::model::Model;
use crate::sample::{self, Sampled, Sampler};
use crate::tally::Tally;

pub(crate) struct Series<'a> {
    study: &'a Study<'a>,
    cases: &'a [(&'a Case, &'a Fight)],
    samplers: Vec<Sampler<'a>>,
    /// For each case, if the criterion's figure has to be kept batch by batch.
    batched: Vec<Option<(Figure, Legend)>>,
    seed: u64,
    battles: Range<u64>,
    sums: Vec<(Sampled, Vec<Batch>)>,
}

impl<'a> Series<'a> {
    /// There must be at least one case. They all play the battles of the first one's stream.
    pub(crate) fn new(study: &'a Study, cases: &'a [(&'a Case, &'a Fight)], first: u64) -> Self {
        let batched = |(_, fight): &(&Case, &Fight)| {
            let legend = (!study.criterion.is_win_rate()).then(|| Legend::of(fight.model()))?;
            let figure = study.criterion.figure_in(&legend).ok()?;
            (cases.len() > 1 || matches!(figure, Figure::UnitMean(..))).then_some((figure, legend))
        };
        let mut series = Self {
            study,
            cases,
            samplers: cases
                .par_iter()
                .map(|(_, fight)| fight.sampler().tracing(study.wants_timeline()))
                .collect(),
            batched: cases.iter().map(batched).collect(),
            seed: study.seed,
            battles: first..first,
            sums: Vec::new(),
        };
        series.restart(cases[0].0.stream);
        series
    }

    /// Forgets the battles so far, and turns to another stream of them. See [`Case::stream`].
    pub(crate) fn restart(&mut self, stream: u64) {
        let empty = |(_, fight): &(&Case, &Fight)| {
            (Sampled { tally: Tally::new(fight.model()), won_alone: 0, lost_alone: 0 }, Vec::new())
        };
        self.sums = self.cases.iter().map(empty).collect();
        self.seed = self.study.seed_of(stream);
        self.battles.end = self.battles.start;
    }

    pub(crate) fn played(&self) -> u64 {
        self.battles.end - self.battles.start
    }

    /// Plays on until each case has had this many battles.
    pub(crate) fn play_to(&mut self, battles: u64) -> Result<(), Error> {
        self.play_part(battles, battles)
    }

    /// The same for a part of a run of `whole` battles, which decides where the batches end.
    pub(crate) fn play_part(&mut self, battles: u64, whole: u64) -> Result<(), Error> {
        let end = self.battles.start + battles;
        if self.batched.iter().all(Option::is_none) {
            return self.play_batch(end);
        }
        while self.battles.end < end {
            let next = batch_of(self.battles.end - 1, whole) + 1;
            self.play_batch(end.min((next * whole).div_ceil(BATCHES) + 1))?;
        }
        Ok(())
    }

    fn play_batch(&mut self, end: u64) -> Result<(), Error> {
        let (study, first) = (self.study, self.battles.end);
        let samplers: Vec<&Sampler> = self.samplers.iter().collect();
        let played = sample::play(&samplers, self.seed, first..end, study.progress)
            .map_err(|failure| study.failure(self.cases[failure.case].0, self.seed, failure))?;
        for (((sum, batches), new), batched) in self.sums.iter_mut().zip(played).zip(&self.batched)
        {
            if let Some((figure, legend)) = batched {
                batches.extend(Batch::of(*figure, legend, &new.tally, first - 1));
            }
            sum.tally.merge(&new.tally);
            sum.won_alone += new.won_alone;
            sum.lost_alone += new.lost_alone;
        }
        self.battles.end = end;
        Ok(())
    }

    pub(super) fn win_rates(&self) -> impl Iterator<Item = f64> {
        self.sums.iter().map(|(sum, _)| {
            let wins = sum.tally.outcomes[Model::WIN.index()].rounds.bins();
            wins.iter().map(|bin| bin.weight).sum::<u64>() as f64 / self.played() as f64
        })
    }

    /// Each case as it stands so far.
    pub(crate) fn measured(&self) -> Vec<Measured<u64>> {
        let cases = self.cases.iter().zip(&self.sums);
        let measured = cases.map(|((case, fight), (sum, batches))| Measured {
            discordant: DiscordantPairs { won_alone: sum.won_alone, lost_alone: sum.lost_alone },
            batches: batches.clone(),
            ..Measured::sampled(case, fight.model(), sum.tally.clone(), self.played())
        });
        measured.collect()
    }
}
