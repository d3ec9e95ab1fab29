//! Plays battles by walking the graph of states, several rolls at a hop.
//!
//! A hand-written loop spends its time on branches that the dice decide. Here each state lists its likeliest
//! paths of several edges, one draw picks a path by the alias method, and hundreds of battles are interleaved
//! so that nothing waits. Only hops are counted on the way; what happened along them is added up at the end.

mod path_dag;
mod script;
mod trace;
mod walk;

use rand_pcg::Pcg64Mcg;

use super::Worker;
use crate::chance::{Scripted, Stream};
use crate::engine::Phase;
use crate::graph::{Budget, Explorer, Graph, Measure};
use crate::model::{MOST_STEPS, Model};
use path_dag::{DEEPEST_PATH, PathDag, SlotRange};

const WORK_BEFORE_GUESS: u64 = 4_000;

/// About 50 ms of work.
const BUDGET: Budget = Budget {
    work: 80_000,
    paths: 20_000,
    paths_before_estimate: 1,
    work_before_guess: Some(WORK_BEFORE_GUESS),
    bytes: 16 << 20,
    dice: 1e7,
};

/// A longer round might pass the limit on actions in a turn, which only the engine counts.
const MOST_EDGES_IN_A_ROUND: u64 = 1_000;

const MOST_LANES: usize = 16;

pub(super) trait TableSampler: Send + Sync {
    fn worker(&self) -> Box<dyn Worker + '_>;
    /// A worker that makes only a timeline.
    fn tracer(&self) -> Box<dyn Worker + '_>;
    fn script(&self, stream: Stream, battle: u64) -> Scripted;
}

/// What a path adds to a battle: rounds, and then each measure of damage.
type Gains<const LANES: usize> = [u32; LANES];

#[derive(Clone, Copy)]
struct Hop<const LANES: usize> {
    gains: Gains<LANES>,
    next: SlotRange,
}

struct Hops<'m, const LANES: usize> {
    model: &'m Model,
    graph: Graph,
    dag: PathDag,
    /// Those that are not always 0 come first, in the order of their lanes.
    measures: Vec<Measure>,
    /// For each of the DAG's slots.
    hops: Vec<Hop<LANES>>,
    /// For each of the DAG's path ends, from its root.
    gains: Vec<Gains<LANES>>,
}

/// `None` if the fight does not fit, or if a battle can fail: the engine then finds the first that does.
pub(super) fn build(model: &Model) -> Option<Box<dyn TableSampler + '_>> {
    // Each unit may need two lanes. Finding out whether so many do would only delay a fight that has little hope.
    if 2 * model.units.len() >= MOST_LANES {
        return None;
    }
    let mut explorer = Explorer::new(model, BUDGET);
    explorer.explore(0.0, &()).ok()?;
    let graph = explorer.graph;
    let mut measures = graph.measures(model);
    measures.sort_by_key(Measure::is_always_zero);
    match 1 + measures.iter().filter(|measure| !measure.is_always_zero()).count() {
        ..=4 => Some(Box::new(Hops::<4>::new(model, graph, measures)?)),
        _ => Some(Box::new(Hops::<MOST_LANES>::new(model, graph, measures)?)),
    }
}

/// At least as many edges as any round has, unless one can loop.
fn longest_round(graph: &Graph) -> Option<u64> {
    let order = Some(graph.order(graph.node_ids())).filter(|order| order.loops.is_empty())?;
    let mut lengths = vec![0; graph.nodes.len()];
    for node in order.nodes {
        lengths[node.index()] =
            1 + graph.edges_from(node).map(|edge| lengths[graph.edges[edge].to.index()]).max()?;
    }
    Some(1 + lengths.into_iter().max()?)
}

impl<'m, const LANES: usize> Hops<'m, LANES> {
    fn new(model: &'m Model, graph: Graph, measures: Vec<Measure>) -> Option<Self> {
        let longest = longest_round(&graph).filter(|&edges| edges <= MOST_EDGES_IN_A_ROUND)?;
        let most_edges = longest * (u64::from(model.max_rounds) + 1) + DEEPEST_PATH as u64;
        // Only the engine counts steps against their limit.
        if graph.most_steps * most_edges > MOST_STEPS {
            return None;
        }
        let mut by_marks = vec![[0; LANES]; graph.marks.len()];
        for (lane, measure) in (1..LANES).zip(&measures) {
            for (gains, gain) in by_marks.iter_mut().zip(measure.gains(&graph)) {
                // No battle may overflow its lane.
                u32::try_from(gain.checked_mul(most_edges)?).ok()?;
                gains[lane] = gain as u32;
            }
        }
        let dag = PathDag::build(&graph)?;
        let mut gains: Vec<Gains<LANES>> = Vec::with_capacity(dag.path_ends.len());
        for path_end in 0..dag.path_ends.len() {
            gains.push(dag.any_way_to(path_end).map_or([0; LANES], |(parent, edge)| {
                let mut sum = add(gains[parent], by_marks[graph.edges[edge].marks as usize]);
                sum[0] += u32::from(graph.phase(dag.path_ends[parent].node) == Phase::NewRound);
                sum
            }));
        }
        let hop = |&leaf: &u32| -> Hop<LANES> {
            Hop {
                gains: gains[leaf as usize],
                next: dag.slot_range(dag.path_ends[leaf as usize].node),
            }
        };
        Some(Self {
            model,
            hops: dag.leaves.iter().map(hop).collect(),
            graph,
            dag,
            measures,
            gains,
        })
    }

    /// Where a battle stops if its last hop took it past `max_rounds`, to `total`: the path end, and the gains there.
    fn cut(
        &self,
        hop: usize,
        total: Gains<LANES>,
        generator: &mut Pcg64Mcg,
    ) -> (usize, Gains<LANES>) {
        let before: Gains<LANES> =
            std::array::from_fn(|lane| total[lane] - self.hops[hop].gains[lane]);
        let mut path_end = self.dag.leaves[hop] as usize;
        while before[0] + self.gains[path_end][0] > self.model.max_rounds
            && let Some((parent, _)) = self.dag.way_to(path_end, generator)
        {
            path_end = parent;
        }
        (path_end, add(before, self.gains[path_end]))
    }
}

#[inline(always)]
fn add<const LANES: usize>(left: Gains<LANES>, right: Gains<LANES>) -> Gains<LANES> {
    std::array::from_fn(|lane| left[lane] + right[lane])
}

impl<const LANES: usize> TableSampler for Hops<'_, LANES> {
    fn worker(&self) -> Box<dyn Worker + '_> {
        Box::new(walk::Walker::new(self))
    }

    fn tracer(&self) -> Box<dyn Worker + '_> {
        Box::new(trace::Tracer::new(self))
    }

    fn script(&self, stream: Stream, battle: u64) -> Scripted {
        script::script(self, stream, battle)
    }
}
