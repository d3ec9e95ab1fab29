//! Turns one battle of a table back into rolls, for the engine to play.

use rand::Rng;
use smallvec::SmallVec;

use super::{BUDGET, Hops, add};
use crate::chance::{Chance, Scripted, Seeded, Stream};
use crate::graph::{Edge, START, Stepper};
use crate::ids::NodeId;

pub(super) fn script<const LANES: usize>(
    table: &Hops<'_, LANES>,
    stream: Stream,
    battle: u64,
) -> Scripted {
    let (graph, mut rolls) = (&table.graph, Vec::new());
    let mut stepper = Stepper::new(table.model, graph, BUDGET.dice);
    let mut route = Vec::new();
    let spare = retrace(table, stream, battle, &mut route);
    let mut lots = Seeded::new(Stream::new(spare), battle);
    for (from, edge) in route {
        let Edge { to, marks, .. } = graph.edges[edge];
        // Many rolls can make the same edge, such as every d20 that hits, and narration may show which.
        let (start, mut so_far) = (rolls.len(), 0.0);
        stepper.battle.chance.first_path();
        loop {
            stepper.play(graph.key(from), None).expect("a fight that can fail has no table");
            if stepper.key == graph.key(to)
                && stepper.battle.observer[..] == graph.marks[marks as usize][..]
            {
                let probability = stepper.battle.chance.probability();
                so_far += probability;
                if probability >= so_far || lots.happens(probability / so_far) {
                    rolls.truncate(start);
                    rolls.extend(stepper.battle.chance.rolls());
                }
            }
            if !stepper.battle.chance.next_path() {
                break;
            }
        }
    }
    Scripted::new(rolls)
}

/// Lists the edges that the battle takes, each with the node that it leaves. Gives a draw that it did not need.
pub(super) fn retrace<const LANES: usize>(
    table: &Hops<'_, LANES>,
    stream: Stream,
    battle: u64,
    route: &mut Vec<(NodeId, usize)>,
) -> u64 {
    let (dag, mut generator) = (&table.dag, stream.battle(battle));
    let (mut ends, mut slot_range, mut gains) =
        (SmallVec::<[usize; 8]>::new(), dag.slot_range(START), [0; LANES]);
    while slot_range.width != 0 && gains[0] <= table.model.max_rounds {
        let slot = slot_range.hop(&dag.slots, generator.next_u64()) as usize;
        (slot_range, gains) = (table.hops[slot].next, add(gains, table.hops[slot].gains));
        ends.push(table.cut(slot, gains, &mut generator).0);
    }
    // Sampling stops here. Which of each hop's merged paths was taken is left to the draws that follow.
    route.clear();
    for mut path_end in ends.into_iter().rev() {
        while let Some((parent, edge)) = dag.way_to(path_end, &mut generator) {
            route.push((dag.path_ends[parent].node, edge));
            path_end = parent;
        }
    }
    route.reverse();
    generator.next_u64()
}
