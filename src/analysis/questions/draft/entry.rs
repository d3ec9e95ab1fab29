//! What is known of one party.
//!
//! A sampled party plays two independent sets of battles. One decides whether it plays on, and its
//! place among the leaders. The other gives its figures, which so owe nothing to the luck that chose it.

use super::pool::Party;
use crate::analysis::results::Criterion;
use crate::analysis::study::gather::CaseSummary;
use crate::stats::Interval;

/// This many of the best parties play the most battles.
pub(super) const LEADERS: usize = 10;

/// The streams of the deciding and of the reported battles, for the party with this number.
pub(super) fn streams(party: usize) -> [u64; 2] {
    [1, 2].map(|set| 2 * party as u64 + set)
}

#[derive(Clone, Debug)]
pub(super) struct PartyResult {
    pub(super) party: Party,
    pub(super) deciding: Interval,
    pub(super) reported: CaseSummary,
}

impl PartyResult {
    /// `sets` has the deciding battles and then the reported ones, or else the one exact result.
    pub(super) fn new(party: Party, sets: &[CaseSummary]) -> Self {
        Self { party, deciding: sets[0].score.estimate, reported: sets[sets.len() - 1].clone() }
    }
}

/// A figure as more or less good, without the rounding error that would part equals.
pub(super) fn merit(value: f64, criterion: &Criterion) -> f64 {
    let rounded = format!("{value:.10e}").parse().unwrap_or(value);
    criterion.merit(if value.abs() < 1e-12 { 0.0 } else { rounded })
}

/// Puts the numbers of some entries in order, the best by `figure` first. Equals stay as they are.
pub(super) fn sort(numbers: &mut [usize], criterion: &Criterion, figure: impl Fn(usize) -> f64) {
    let mut keyed: Vec<_> = numbers.iter().map(|&it| (merit(figure(it), criterion), it)).collect();
    keyed.sort_by(|a, b| b.0.total_cmp(&a.0));
    numbers.iter_mut().zip(keyed).for_each(|(number, (_, sorted))| *number = sorted);
}
