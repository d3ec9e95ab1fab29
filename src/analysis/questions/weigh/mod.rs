//! Which stats matter, and where are their breakpoints?

mod probe;
mod weight;

use super::compare::Difference;
use crate::analysis::cases::parameter::Parameter;
use crate::analysis::cases::{Case, blame, label_apart};
use crate::analysis::figures::measured::Discord;
use crate::analysis::results::{Command, Report};
use crate::analysis::study::gather::{Brief, Gatherer, Outline, Wanted};
use crate::analysis::study::{Method, Study};
use crate::diagnostic::{Diagnostic, Error};
use crate::fight::Fight;
use crate::stats::Confidence;
use probe::{Probe, Shift, brief};
use weight::{Effect, Side, Weight};

/// The most steps that are sampled beside the case at once.
const ABREAST: usize = 32;

/// `share` is the size of a step, as a share of each value. There must be at least one case.
pub(crate) fn weigh(mut cases: Vec<Case>, share: f64, study: &Study) -> Result<Report, Error> {
    label_apart(&mut cases);
    let in_case = |case, error| if cases.len() > 1 { blame(case, error) } else { error };
    for case in &cases {
        study.build(case).map_err(|error| in_case(case, error))?;
    }
    let wanted = Wanted::among(&study.tables);
    let mut gatherer = Gatherer::new(Outline::new(Command::Weigh, &cases, study), &wanted);
    let (mut table, mut headlines) = (weight::table(), Vec::new());
    for case in &cases {
        let fight = study.fight(case).map_err(|error| in_case(case, error))?;
        let measured = study.measure(case, &fight).map_err(|error| in_case(case, error))?;
        // Under `--precision`, every step plays as many battles as the case itself needed.
        let method = measured.battles().map_or(Method::Exact, |battles| Method::Sample { battles });
        let digest = wanted.digest(measured);
        let now = digest.brief.clone();
        gatherer.add(digest);

        let (parameters, left_out) = Parameter::all(&case.blueprint, fight.model());
        let study = Study { method, ..study.clone() };
        let baseline = Baseline { case, fight: &fight, now: &now, study: &study };
        let mut weights =
            baseline.weights(parameters, share).map_err(|error| in_case(case, error))?;
        weights.sort_by(|a, b| b.swing().total_cmp(&a.swing()).then(a.sort().cmp(&b.sort())));

        table.rows.extend(weights.iter().map(|weight| weight.row(&case.label)));
        let start = if cases.len() > 1 { format!("In {}: ", case.label) } else { String::new() };
        headlines.push(start.clone() + &weight::headline(&weights, &fight.model().teams[0].name));
        let notes = weight::notes(&weights, &left_out);
        gatherer.report.notes.extend(notes.into_iter().map(|note| start.clone() + &note));
    }
    gatherer.report.tables.insert(0, table);
    super::run::explain_timeouts(&mut gatherer);
    Ok(gatherer.finish(headlines.join(" ")))
}

/// A case as it stands, to weigh changes against.
struct Baseline<'a> {
    case: &'a Case,
    fight: &'a Fight,
    now: &'a Brief,
    study: &'a Study<'a>,
}

impl Baseline<'_> {
    fn weights(&self, parameters: Vec<Parameter>, share: f64) -> Result<Vec<Weight>, Error> {
        let step = |parameter: &Parameter| parameter.step(share);
        let turns: Vec<(&Parameter, i64)> = parameters
            .iter()
            .flat_map(|parameter| [(parameter, -step(parameter)), (parameter, step(parameter))])
            .collect();
        self.study.progress.expect_cases(2 * turns.len() as u64);
        let sure = Confidence::shared_by(turns.len());
        let mut stepped = Vec::new();
        for turns in turns.chunks(ABREAST) {
            stepped.extend(self.steps(turns)?);
        }
        let probe = Probe::new(self.case, turns.len(), self.study)?;
        let is_sampled = self.study.method != Method::Exact;
        let side = |study: &Study, index: usize| {
            let (parameter, increments) = turns[index];
            let effect = match &stepped[index] {
                None => Effect::Refused,
                Some(_) if is_sampled && probe.rules_out(parameter, increments, study) => {
                    Effect::None
                }
                Some(after) if Difference::between(after, self.now, sure).is_real => {
                    Effect::Real(after.win.value)
                }
                Some(_) if is_sampled && probe.is_exact() => Effect::Unclear,
                Some(after) if after.discord == Discord::default() => Effect::None,
                Some(_) => Effect::Unclear,
            };
            let edge = probe.edge(parameter, increments, study);
            if study.is_sharing && edge.is_some_and(|edge| edge.shift == Shift::Unknown) {
                return Err(Diagnostic::error("this may need all of the memory").into());
            }
            study.progress.finished_case();
            Ok(Side { effect, edge })
        };
        let mut sides = Vec::new();
        self.study.in_order(turns.len(), side, |side| sides.push(side))?;
        let weights = parameters.iter().zip(sides.chunks(2)).map(|(parameter, sides)| Weight {
            parameter: parameter.clone(),
            step: step(parameter),
            now: self.now.win.value,
            sides: [sides[0], sides[1]],
            is_smooth: probe.is_smooth(parameter, [sides[0].edge, sides[1].edge], self.study),
        });
        Ok(weights.collect())
    }

    /// Each turn measured, or nothing where the scenario does not allow that value.
    fn steps(&self, turns: &[(&Parameter, i64)]) -> Result<Vec<Option<Brief>>, Error> {
        let study = self.study;
        let ready = |&(parameter, increments): &(&Parameter, i64)| {
            let case = parameter.adjusted(self.case, increments).ok()?;
            study.fight(&case).ok().map(|fight| (case, fight))
        };
        let briefs = if study.method == Method::Exact {
            let solve = |turn| {
                let Some((case, fight)) = ready(turn) else { return Ok(None) };
                let Ok(solved) = study.try_solve(&case, &fight) else { return Ok(None) };
                solved.map(|it| Some(brief(it))).map_err(|large| blame(&case, large.into()))
            };
            turns.iter().map(solve).collect::<Result<_, _>>()?
        } else {
            let ready: Vec<Option<(Case, Fight)>> = turns.iter().map(ready).collect();
            let sound: Vec<_> = ready.iter().flatten().map(|(case, fight)| (case, fight)).collect();
            let mut sampled = self.sample(&sound).into_iter();
            ready.iter().map(|ready| ready.as_ref().and_then(|_| sampled.next()?)).collect()
        };
        turns.iter().for_each(|_| study.progress.finished_case());
        Ok(briefs)
    }

    /// Beside the case as it stands. One that meets a fault in battle is found by halving, and left out.
    fn sample(&self, cases: &[(&Case, &Fight)]) -> Vec<Option<Brief>> {
        match self.study.sample(&[&[(self.case, self.fight)], cases].concat()) {
            Ok(sampled) => sampled.into_iter().skip(1).map(|it| Some(brief(it.floats()))).collect(),
            Err(_) if cases.len() <= 1 => vec![None; cases.len()],
            Err(_) => {
                cases.chunks(cases.len().div_ceil(2)).flat_map(|it| self.sample(it)).collect()
            }
        }
    }
}
