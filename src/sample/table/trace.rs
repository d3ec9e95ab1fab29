//! Follows a table's battles edge by edge, for their timeline.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Hops;
use super::script::retrace;
use crate::chance::Stream;
use crate::diagnostic::Diagnostic;
use crate::engine::Phase;
use crate::graph::Viewer;
use crate::ids::NodeId;
use crate::sample::Worker;
use crate::tally::Tally;
use crate::timeline::{TeamStatus, Timeline};

pub(super) struct Tracer<'a, const LANES: usize> {
    table: &'a Hops<'a, LANES>,
    /// How many battles began each round at each node.
    starts: FxHashMap<(NodeId, u32), u64>,
    /// For each edge.
    passed: Vec<u64>,
    /// For each node.
    stopped: Vec<u64>,
}

impl<'a, const LANES: usize> Tracer<'a, LANES> {
    pub(super) fn new(table: &'a Hops<'a, LANES>) -> Self {
        let (passed, stopped) =
            (vec![0; table.graph.edges.len()], vec![0; table.graph.nodes.len()]);
        Self { table, starts: FxHashMap::default(), passed, stopped }
    }
}

impl<const LANES: usize> Worker for Tracer<'_, LANES> {
    fn play(
        &mut self,
        stream: Stream,
        battles: Range<u64>,
        _: Option<&mut Vec<bool>>,
    ) -> Result<(), (u64, Diagnostic)> {
        let (graph, mut route) = (&self.table.graph, Vec::new());
        for battle in battles {
            retrace(self.table, stream, battle, &mut route);
            let mut round = 0;
            for &(node, edge) in &route {
                self.passed[edge] += 1;
                if graph.phase(node) == Phase::NewRound {
                    round += 1;
                    *self.starts.entry((node, round)).or_default() += 1;
                }
            }
            let &(_, last) = route.last().expect("a battle takes at least the edge of its setup");
            self.stopped[graph.edges[last].to.index()] += 1;
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Tally<u64> {
        let Hops { model, graph, .. } = self.table;
        let (mut viewer, mut timeline) = (Viewer::new(model, graph), Timeline::new(model));
        for (&(node, round), &battles) in &self.starts {
            timeline.record_round(
                round,
                TeamStatus::of_each_team(viewer.at(node).state()),
                battles,
            );
        }
        for (edge, &times) in graph.edges.iter().zip(&self.passed).filter(|it| *it.1 > 0) {
            graph.marks[edge.marks as usize].iter().for_each(|&mark| timeline.record(mark, times));
        }
        for (node, &battles) in graph.node_ids().zip(&self.stopped).filter(|it| *it.1 > 0) {
            timeline.record_ending(viewer.at(node).state(), battles);
        }
        Tally { timeline: (timeline.battles > 0).then_some(timeline), ..Tally::new(model) }
    }
}
