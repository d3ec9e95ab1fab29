//! The rows of the tables that tell how a fight unfolds.

use super::Measured;
use crate::analysis::results::{Row, row};
use crate::stats::EPSILON;
use crate::timeline::Timeline;

/// A part of a whole, which rounding must not keep from being all of it.
fn share(part: f64, whole: f64) -> f64 {
    if part / whole > 1.0 - EPSILON { 1.0 } else { part / whole }
}

/// The weight of all the battles that were traced.
fn whole(case: &Measured, timeline: &Timeline<f64>) -> f64 {
    case.battles().map_or(1.0, |_| timeline.battles)
}

pub(super) fn progress(case: &Measured) -> Vec<Row> {
    let Some(timeline) = &case.tally.timeline else { return Vec::new() };
    let rows = (1u64..).zip(&timeline.rounds).flat_map(|(round, teams)| {
        case.legend.outcomes.iter().zip(teams).map(move |(team, sums)| {
            row![
                round,
                &**team,
                share(sums.begun, whole(case, timeline)),
                timeline.has_hp_shares.then(|| sums.hp_share / sums.begun),
                sums.alive / sums.begun,
                case.count(timeline.battles),
            ]
        })
    });
    rows.collect()
}

pub(super) fn waves(case: &Measured) -> Vec<Row> {
    let Some(timeline) = &case.tally.timeline else { return Vec::new() };
    let rows = case.legend.outcomes.iter().zip(&timeline.waves).flat_map(|(team, waves)| {
        (1u64..).zip(waves).map(move |(wave, sums)| {
            row![
                wave,
                share(sums.reached, whole(case, timeline)),
                share(sums.cleared, whole(case, timeline)),
                sums.rounds / sums.reached,
                timeline.has_hp_shares.then(|| sums.hp_share / sums.entries),
                case.count(timeline.battles),
                &**team,
            ]
        })
    });
    rows.collect()
}

pub(super) fn effects(case: &Measured) -> Vec<Row> {
    let Some(timeline) = &case.tally.timeline else { return Vec::new() };
    let rows = case.legend.units.iter().zip(&timeline.units).flat_map(|(unit, holder)| {
        holder.effects.iter().map(move |(&effect, sums)| {
            row![
                &*unit.label,
                &*case.legend.effects[effect as usize],
                sums.applied / whole(case, timeline),
                share(sums.held, holder.turns),
                case.count(timeline.battles),
            ]
        })
    });
    rows.collect()
}
