//! Turns one battle of a table back into rolls, for the engine to play.

use rand::Rng;
use rand_pcg::Pcg64Mcg;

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
    let mut generator = stream.battle(battle);
    let route = retrace(table, &mut generator);
    let mut tie_breaks = Seeded::new(Stream::new(generator.next_u64()), battle);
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
                if probability >= so_far || tie_breaks.happens(probability / so_far) {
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

/// Gives the path end of each of a battle's hops, and the rounds that had begun before it. Sampling draws just this much.
#[inline]
pub(super) fn each_hop<const LANES: usize>(
    table: &Hops<'_, LANES>,
    generator: &mut Pcg64Mcg,
    mut visit: impl FnMut(usize, u32),
) {
    let dag = &table.dag;
    let (mut slot_range, mut gains) = (dag.slot_range(START), [0; LANES]);
    while slot_range.width != 0 && gains[0] <= table.model.max_rounds {
        let (slot, rounds) = (slot_range.hop(&dag.slots, generator.next_u64()) as usize, gains[0]);
        (slot_range, gains) = (table.hops[slot].next, add(gains, table.hops[slot].gains));
        // Few hops are cut short, and the rest need not read their path end's gains.
        let path_end = match gains[0] > table.model.max_rounds {
            true => table.cut(slot, gains, generator).0,
            false => dag.leaves[slot] as usize,
        };
        visit(path_end, rounds);
    }
}

/// The edges that the battle takes, each with the node that it leaves. Which of each hop's merged paths was taken is
/// left to the draws after those of the hops, from the last hop back.
fn retrace<const LANES: usize>(
    table: &Hops<'_, LANES>,
    generator: &mut Pcg64Mcg,
) -> Vec<(NodeId, usize)> {
    let (dag, mut ends, mut route) = (&table.dag, Vec::new(), Vec::new());
    each_hop(table, generator, |path_end, _| ends.push(path_end));
    for mut path_end in ends.into_iter().rev() {
        while let Some((parent, edge)) = dag.way_to(path_end, generator) {
            route.push((dag.path_ends[parent].node, edge));
            path_end = parent;
        }
    }
    route.reverse();
    route
}
