//! Chooses which points of a grid to try when there are too many to try them all.
//!
//! Win rates move in steps and not always one way, so no part of the grid is ever ruled out. A coarse
//! lattice comes first. Then each round halves the gaps in which the targets are likeliest to lie,
//! and looks around the best points so far.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::space::Space;
use super::trial::SettingTrial;

/// The points in a round.
const ROUND: usize = 64;

/// The points tried so far, by their numbers.
pub(super) type Tried = BTreeMap<usize, SettingTrial>;

/// The points to try next, of `most` in all. There are none when the search is over.
pub(super) fn next(space: &Space, tried: &Tried, most: usize) -> Vec<usize> {
    if tried.is_empty() {
        return if space.points() <= most {
            (0..space.points()).collect()
        } else {
            lattice(space, most)
        };
    }
    let size = ROUND.min(most / 16 + 2).min(most.min(space.points()).saturating_sub(tried.len()));
    let mut gaps = gaps(space, tried).into_iter();
    let mut around = surroundings(space, tried);
    let mut round = IndexSet::new();
    while round.len() < size {
        let offers = [gaps.next(), around.next()];
        if offers == [None, None] {
            break;
        }
        round.extend(offers.into_iter().flatten());
    }
    round.into_iter().take(size).collect()
}

/// The file's own values, and about a third of the points allowed, spread evenly with the ends included.
fn lattice(space: &Space, most: usize) -> Vec<usize> {
    let (sizes, allowed) = (space.sizes(), most.div_ceil(3));
    let mut sides: Vec<usize> = sizes.iter().map(|&size| size.min(2)).collect();
    loop {
        let growable = (0..sides.len()).filter(|&axis| sides[axis] < sizes[axis]);
        let nodes = sides.iter().product::<usize>();
        match growable.min_by_key(|&axis| sides[axis]) {
            Some(axis) if nodes + nodes / sides[axis] <= allowed => sides[axis] += 1,
            _ => break,
        }
    }
    // With very many PATHs even the corners are too many, and a large prime stride picks among them.
    let nodes = sides.iter().product::<usize>() as u64;
    let picked = (0..nodes.min(allowed as u64)).map(|index| {
        let mut node = (index * 2_654_435_761 % nodes) as usize;
        let steps = sides.iter().zip(sizes).map(|(&side, &size)| {
            let place = node % side;
            node /= side;
            (place as u64 * (size as u64 - 1) / (side as u64 - 1).max(1)) as usize
        });
        space.point(&steps.collect::<Vec<_>>())
    });
    let points: IndexSet<usize> = [space.point(&space.home())].into_iter().chain(picked).collect();
    points.into_iter().take(most).collect()
}

/// The middle of each gap between tried points that differ in one PATH only, likeliest first.
fn gaps(space: &Space, tried: &Tried) -> Vec<usize> {
    let mut gaps = Vec::new();
    for axis in 0..space.sizes().len() {
        let mut last_on_line = BTreeMap::new();
        for (&point, trial) in tried {
            let mut steps = space.steps(point);
            let step = std::mem::take(&mut steps[axis]);
            let Some((start, other)) = last_on_line.insert(space.point(&steps), (step, trial))
            else {
                continue;
            };
            if step - start > 1 {
                steps[axis] = start.midpoint(step);
                gaps.push((promise(trial, other), step - start, space.point(&steps)));
            }
        }
    }
    gaps.sort_by(|a, b| {
        let ((class, order), (other_class, other_order)) = (a.0, b.0);
        class.cmp(&other_class).then(order.total_cmp(&other_order)).then(b.1.cmp(&a.1))
    });
    gaps.into_iter().map(|(.., middle)| middle).collect()
}

/// Lower is likelier: first a gap that crosses a bound, then one whose figures change, then a flat one.
fn promise(one: &SettingTrial, other: &SettingTrial) -> (u8, f64) {
    let change = (one.miss - other.miss).abs();
    if one.straddles(other) || (one.miss == 0.0) != (other.miss == 0.0) {
        (0, one.distance.min(other.distance))
    } else if change > one.doubt.min(other.doubt) {
        (1, one.miss.min(other.miss) - change)
    } else {
        (2, 0.0)
    }
}

/// Untried points near and far around the best ones: along each PATH, and diagonally along two.
fn surroundings<'a>(space: &'a Space, tried: &'a Tried) -> impl Iterator<Item = usize> + 'a {
    let mut best: Vec<&SettingTrial> = tried.values().collect();
    best.sort_by(|a, b| a.miss.total_cmp(&b.miss).then(a.distance.total_cmp(&b.distance)));
    let around = best.into_iter().flat_map(|trial| {
        let (steps, axes) = (space.steps(trial.point), space.sizes().len());
        let moves = || (0..axes).flat_map(|axis| [(axis, -1), (axis, 1)]);
        let mut points = Vec::new();
        for fineness in [usize::MAX, 64, 16, 4] {
            let stride = |(axis, way): (usize, isize)| {
                (axis, way * (space.sizes()[axis] / fineness).max(1) as isize)
            };
            for first in moves().map(stride) {
                points.extend(space.moved(&steps, &[first]));
                let seconds = moves().map(stride).filter(|second| second.0 == first.0 + 1);
                points.extend(seconds.filter_map(|second| space.moved(&steps, &[first, second])));
            }
        }
        points
    });
    around.filter(|point| !tried.contains_key(point))
}
