//! Follows a table's battles edge by edge, for their timeline.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Hops;
use super::script::hop_ends;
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
        for first in battles.clone().step_by(BATCH) {
            let mut generators: Vec<_> =
                (first..battles.end).take(BATCH).map(|battle| stream.battle(battle)).collect();
            let hops: Vec<_> =
                generators.iter_mut().map(|generator| hop_ends(self.table, generator)).collect();
            for &(last, _) in hops.iter().filter_map(|ends| ends.last()) {
                self.stopped[dag.path_ends[last].node.index()] += 1;
            }
            let ends = |hop: usize| {
                hops.iter()
                    .enumerate()
                    .filter_map(move |(battle, ends)| Some((battle, ends.get(hop)?.0)))
            };
            for hop in (1..hops.iter().map(|ends| ends.len()).max().unwrap_or(0)).rev() {
                dag.draw_ways(ends(hop), &mut generators, |battle, link, is_chosen| {
                    *self.later_hops.entry((link, hops[battle][hop].1)).or_default() +=
                        u32::from(is_chosen)
                });
            }
            dag.draw_ways(ends(0), &mut generators, |_, link, is_chosen| {
                self.first_hops[link] += u32::from(is_chosen)
            });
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
