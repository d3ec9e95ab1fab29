//! Follows a table's battles edge by edge, for their timeline.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Hops;
use super::script::each_hop;
use crate::chance::Stream;
use crate::diagnostic::Diagnostic;
use crate::engine::Phase;
use crate::graph::Viewer;
use crate::ids::NodeId;
use crate::sample::Worker;
use crate::tally::Tally;
use crate::timeline::{TeamStatus, Timeline};

/// How many battles are followed together.
const BATCH: usize = 256;

/// One hop of one battle in a batch.
#[derive(Clone, Copy)]
struct HopTaken {
    battle: usize,
    path_end: usize,
    rounds_before: u32,
}

pub(super) struct Tracer<'a, const LANES: usize> {
    table: &'a Hops<'a, LANES>,
    /// How often each link was chosen in a battle's first hop.
    first_hops: Vec<u32>,
    /// The same for the other hops, by link and by the rounds that had begun before the hop.
    later_hops: FxHashMap<(usize, u32), u32>,
    /// For each node.
    stopped: Vec<u64>,
}

impl<'a, const LANES: usize> Tracer<'a, LANES> {
    pub(super) fn new(table: &'a Hops<'a, LANES>) -> Self {
        let (first_hops, stopped) =
            (vec![0; table.dag.link_count()], vec![0; table.graph.nodes.len()]);
        Self { table, first_hops, later_hops: FxHashMap::default(), stopped }
    }
}

impl<const LANES: usize> Worker for Tracer<'_, LANES> {
    fn play(
        &mut self,
        stream: Stream,
        battles: Range<u64>,
        _: Option<&mut Vec<bool>>,
    ) -> Result<(), (u64, Diagnostic)> {
        let dag = &self.table.dag;
        // The battles' first hops, then their second hops, and so on.
        let mut hops: Vec<Vec<HopTaken>> = Vec::new();
        for first in battles.clone().step_by(BATCH) {
            let mut generators: Vec<_> =
                (first..battles.end).take(BATCH).map(|battle| stream.battle(battle)).collect();
            for (battle, generator) in generators.iter_mut().enumerate() {
                let (mut count, mut last) = (0, None);
                each_hop(self.table, generator, |path_end, rounds_before| {
                    hops.resize_with(hops.len().max(count + 1), Vec::new);
                    hops[count].push(HopTaken { battle, path_end, rounds_before });
                    (count, last) = (count + 1, Some(path_end));
                });
                last.into_iter().for_each(|it| self.stopped[dag.path_ends[it].node.index()] += 1);
            }
            let mut rounds = [0; BATCH];
            for (number, taken) in hops.iter_mut().enumerate().rev() {
                taken.iter().for_each(|hop| rounds[hop.battle] = hop.rounds_before);
                let ends = taken.drain(..).map(|hop| (hop.battle, hop.path_end));
                match number {
                    0 => dag.draw_ways(ends, &mut generators, |_, link, is_chosen| {
                        self.first_hops[link] += u32::from(is_chosen)
                    }),
                    _ => dag.draw_ways(ends, &mut generators, |battle, link, is_chosen| {
                        *self.later_hops.entry((link, rounds[battle])).or_default() +=
                            u32::from(is_chosen)
                    }),
                }
            }
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Tally<u64> {
        let Hops { model, graph, dag, gains, .. } = self.table;
        let (mut passed, mut starts) =
            (vec![0; graph.edges.len()], FxHashMap::<(NodeId, u32), u64>::default());
        let first_hops =
            self.first_hops.iter().enumerate().map(|(link, &times)| ((link, 0), times));
        for ((link, rounds), times) in first_hops.chain(self.later_hops).filter(|it| it.1 > 0) {
            for (parent, edge) in dag.ways_without_choice(link) {
                let node = dag.path_ends[parent].node;
                passed[edge] += u64::from(times);
                if graph.phase(node) == Phase::NewRound {
                    *starts.entry((node, rounds + gains[parent][0] + 1)).or_default() +=
                        u64::from(times);
                }
            }
        }
        let (mut viewer, mut timeline) = (Viewer::new(model, graph), Timeline::new(model));
        for (&(node, round), &battles) in &starts {
            timeline.record_round(
                round,
                TeamStatus::of_each_team(viewer.at(node).state()),
                battles,
            );
        }
        for (edge, &times) in graph.edges.iter().zip(&passed).filter(|it| *it.1 > 0) {
            graph.marks[edge.marks as usize].iter().for_each(|&mark| timeline.record(mark, times));
        }
        for (node, &battles) in graph.node_ids().zip(&self.stopped).filter(|it| *it.1 > 0) {
            timeline.record_ending(viewer.at(node).state(), battles);
        }
        Tally { timeline: (timeline.battles > 0).then_some(timeline), ..Tally::new(model) }
    }
}
