//! A case as it stands, and variants of it measured beside it.

use crate::analysis::cases::{Case, blame};
use crate::analysis::figures::Measured;
use crate::analysis::study::difference::Difference;
use crate::analysis::study::gather::{CaseSummary, Gatherer, Wanted};
use crate::analysis::study::{Method, Study};
use crate::diagnostic::Error;
use crate::fight::Fight;
use crate::stats::Confidence;

/// The most variants that are sampled beside the case at once.
const ABREAST: usize = 12;

/// Makes the variant with this number, unless the scenario does not allow it.
pub(super) type MakeVariant<'a> = &'a dyn Fn(usize) -> Option<(Case, Fight)>;

/// The figure that is judged by, and the win rate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Performance {
    pub(super) figure: f64,
    pub(super) win_rate: f64,
}

impl Performance {
    pub(super) fn of(summary: &CaseSummary) -> Self {
        Self { figure: summary.score.estimate.value, win_rate: summary.win.value }
    }
}

/// What was found of one variant.
#[derive(Clone, Copy, Debug)]
pub(super) struct VariantResult {
    pub(super) after: Performance,
    pub(super) difference: Difference,
}

pub(super) fn summary(measured: Measured, study: &Study) -> CaseSummary {
    Wanted::among(&[]).judged_by(&study.criterion).output_of(measured).summary
}

pub(super) struct Baseline<'a> {
    pub(super) case: &'a Case,
    fight: &'a Fight,
    pub(super) now: CaseSummary,
    /// Its method is that by which the case was measured.
    pub(super) study: Study<'a>,
}

impl<'a> Baseline<'a> {
    /// Measures the case and gathers it: in so many `battles`, or else by the study's method.
    pub(super) fn new(
        (case, fight): (&'a Case, &'a Fight),
        battles: Option<u64>,
        study: &Study<'a>,
        gatherer: &mut Gatherer,
    ) -> Result<Self, Error> {
        let sampling = |battles| Method::Sample { battles };
        let study = Study { method: battles.map_or(study.method, sampling), ..study.clone() };
        let measured = study.measure(case, fight)?;
        // Under `--precision`, every variant plays as many battles as the case itself needed.
        let method = measured.battles().map_or(Method::Exact, sampling);
        let output = Wanted::of(&study).output_of(measured);
        let now = output.summary.clone();
        gatherer.add(output);
        Ok(Self { case, fight, now, study: Study { method, tables: Vec::new(), ..study } })
    }

    /// Measures variants as the case itself was. `sure` is the confidence of each verdict.
    pub(super) fn trials(
        &self,
        variants: usize,
        make: MakeVariant,
        sure: Confidence,
    ) -> Result<Vec<Option<VariantResult>>, Error> {
        let study = &self.study;
        if study.method != Method::Exact {
            return Ok(self.sampled(&Vec::from_iter(0..variants), make, study, sure));
        }
        study.progress.expect_cases(variants as u64);
        let solve = |variant| {
            study.progress.finished_case();
            let Some((case, fight)) = make(variant) else { return Ok(None) };
            let Ok(solved) = study.try_solve(&case, &fight) else { return Ok(None) };
            let solved = solved.map_err(|large| blame(&case, large.into()))?;
            Ok(Some(self.trial([&summary(solved, study), &self.now], sure)))
        };
        (0..variants).map(solve).collect()
    }

    /// Samples variants by the method of `study`, each beside the case.
    pub(super) fn sampled(
        &self,
        variants: &[usize],
        make: MakeVariant,
        study: &Study,
        sure: Confidence,
    ) -> Vec<Option<VariantResult>> {
        study.progress.expect_cases(variants.len() as u64);
        let mut trials = Vec::new();
        for variants in variants.chunks(ABREAST) {
            let ready: Vec<Option<(Case, Fight)>> = variants.iter().map(|&it| make(it)).collect();
            let sound: Vec<_> = ready.iter().flatten().map(|(case, fight)| (case, fight)).collect();
            let mut sampled = self.abreast(&sound, study, sure).into_iter();
            trials.extend(ready.iter().map(|ready| ready.as_ref().and_then(|_| sampled.next()?)));
            variants.iter().for_each(|_| study.progress.finished_case());
        }
        trials
    }

    /// One that meets a fault in battle is found by halving, and left out.
    fn abreast(
        &self,
        cases: &[(&Case, &Fight)],
        study: &Study,
        sure: Confidence,
    ) -> Vec<Option<VariantResult>> {
        match study.sample(&[&[(self.case, self.fight)], cases].concat()) {
            Ok(sampled) => {
                let summaries: Vec<CaseSummary> =
                    sampled.into_iter().map(|it| summary(it.floats(), study)).collect();
                summaries[1..]
                    .iter()
                    .map(|after| Some(self.trial([after, &summaries[0]], sure)))
                    .collect()
            }
            Err(_) if cases.len() <= 1 => vec![None; cases.len()],
            Err(_) => {
                let halves = cases.chunks(cases.len().div_ceil(2));
                halves.flat_map(|half| self.abreast(half, study, sure)).collect()
            }
        }
    }

    /// A difference is known better than either side, so a short trial is told as a difference from now.
    fn trial(&self, pair: [&CaseSummary; 2], sure: Confidence) -> VariantResult {
        let [after, before, now] = [pair[0], pair[1], &self.now].map(Performance::of);
        let shift = |value: f64, before: f64, now: f64, is_rate: bool| match value + (now - before)
        {
            // A figure that is 0, or a rate that is 1, in every battle stays so.
            _ if value == 0.0 || is_rate && value == 1.0 => value,
            shifted if is_rate => shifted.clamp(0.0, 1.0),
            shifted if shifted.is_nan() => value,
            shifted => shifted,
        };
        let after = Performance {
            figure: shift(
                after.figure,
                before.figure,
                now.figure,
                self.now.score.quantity.is_rate(),
            ),
            win_rate: shift(after.win_rate, before.win_rate, now.win_rate, true),
        };
        VariantResult { after, difference: Difference::between(pair, &self.study.criterion, sure) }
    }
}
