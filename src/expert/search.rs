//! Shares out an expert's battles among its options, by successive halving: each stage drops the worse half.

use crate::engine::Choice;

/// The battles that show whether an option is the very one that the plan takes.
const FIRST_LOOK: usize = 12;

/// An option is dropped once it trails the plan by this many standard errors, and is taken only if it leads by this many.
const CLEARLY_WORSE: f64 = 2.0;
const CLEARLY_BETTER: f64 = 0.5;

struct Candidate {
    choice: Choice,
    /// How much better than the plan it did in each battle, on the same dice.
    gains: Vec<f64>,
}

impl Candidate {
    fn mean(&self) -> f64 {
        self.gains.iter().sum::<f64>() / self.gains.len().max(1) as f64
    }

    fn standard_error(&self) -> f64 {
        let (mean, count) = (self.mean(), self.gains.len() as f64);
        (self.gains.iter().map(|gain| (gain - mean).powi(2)).sum::<f64>()
            / (count * (count - 1.0)).max(1.0))
        .sqrt()
    }
}

/// The best option, if it is clearly better than the plan. `score` plays a numbered battle after an option, or the plan.
pub(super) fn best(
    options: &[Choice],
    effort: u32,
    mut score: impl FnMut(Option<Choice>, u64) -> f64,
) -> Option<Choice> {
    let mut candidates: Vec<Candidate> =
        options.iter().map(|&choice| Candidate { choice, gains: Vec::new() }).collect();
    let (mut left, mut played) = (effort as usize, 0);
    let mut play = |candidates: &mut [Candidate], battles: usize, left: &mut usize| {
        for number in played..played + battles as u64 {
            let by_plan = score(None, number);
            candidates.iter_mut().for_each(|candidate| {
                candidate.gains.push(score(Some(candidate.choice), number) - by_plan)
            });
        }
        played += battles as u64;
        *left = left.saturating_sub(battles * (candidates.len() + 1));
    };
    let first = (left / (candidates.len() + 1) / 4).clamp(1, FIRST_LOOK);
    play(&mut candidates, first, &mut left);
    candidates.retain(|candidate| candidate.gains.iter().any(|&gain| gain != 0.0));
    let stages = (2 * candidates.len()).next_power_of_two().ilog2() as usize;
    for stage in (1..=stages).rev() {
        if candidates.is_empty() {
            break;
        }
        let battles = left / stage / (candidates.len() + 1);
        play(&mut candidates, battles, &mut left);
        candidates.retain(|candidate| {
            candidate.mean() + CLEARLY_WORSE * candidate.standard_error() > 0.0
        });
        candidates.sort_by(|a, b| b.mean().total_cmp(&a.mean()));
        candidates.truncate(candidates.len().div_ceil(2));
    }
    candidates
        .first()
        .filter(|best| best.mean() > CLEARLY_BETTER * best.standard_error())
        .map(|best| best.choice)
}
