//! The graph laid out in the order in which it is swept, so that a sweep reads memory in one direction.

use std::cmp::Reverse;
use std::ops::Range;

use crate::engine::Phase;
use crate::graph::{Edge, Graph, START};
use crate::ids::NodeId;
use crate::model::Model;

/// States are numbered by place: first those that lead nowhere, then those inside a round, each after all
/// that it leads to, and then those that begin one.
#[derive(Debug)]
pub(super) struct Chain {
    pub(super) nodes: Vec<NodeId>,
    /// Each node's place in the chain.
    places: Vec<u32>,
    pub(super) inside: Range<usize>,
    pub(super) loops: Vec<Range<usize>>,
    /// Where each place's branches start, and then where the last one's end. Likewise each branch's edges.
    first_branch: Vec<u32>,
    first_edge: Vec<u32>,
    /// Their `to` is a place.
    edges: Vec<Edge>,
    pub(super) max_rounds: u32,
}

impl Chain {
    pub(super) fn new(model: &Model, graph: &Graph) -> Self {
        // Where states know their round, those of one round lie together, the last round first.
        let mut by_round: Vec<NodeId> = graph.node_ids().rev().collect();
        if model.reads_round {
            by_round.sort_by_key(|node| Reverse(graph.nodes[node.index()].round));
        }
        let begins_round = |node: &NodeId| -> bool { graph.phase(*node) == Phase::NewRound };
        let mut nodes: Vec<NodeId> = graph
            .node_ids()
            .filter(|node| !begins_round(node) && !graph.is_inside_round(*node))
            .collect();
        let order = graph.order(by_round.iter().copied());
        let inside = nodes.len()..nodes.len() + order.nodes.len();
        nodes.extend(order.nodes.into_iter().chain(by_round.into_iter().filter(begins_round)));

        let mut places = vec![0; nodes.len()];
        (0..).zip(&nodes).for_each(|(place, node)| places[node.index()] = place);
        let (mut first_branch, mut first_edge, mut edges) =
            (vec![0], vec![0], Vec::with_capacity(graph.edges.len()));
        for &node in &nodes {
            for branch in graph.branches(node) {
                let moved =
                    |edge: &Edge| -> Edge { Edge { to: NodeId(places[edge.to.index()]), ..*edge } };
                edges.extend(graph.edges[graph.edges_of(branch..branch + 1)].iter().map(moved));
                first_edge.push(edges.len() as u32);
            }
            first_branch.push(first_edge.len() as u32 - 1);
        }
        let loops = order
            .loops
            .into_iter()
            .map(|places| places.start + inside.start..places.end + inside.start)
            .collect();
        Self {
            nodes,
            places,
            inside,
            loops,
            first_branch,
            first_edge,
            edges,
            max_rounds: model.max_rounds,
        }
    }

    pub(super) fn place(&self, node: NodeId) -> usize {
        self.places[node.index()] as usize
    }

    pub(super) fn start(&self) -> usize {
        self.place(START)
    }

    pub(super) fn round_starts(&self) -> Range<usize> {
        self.inside.end..self.nodes.len()
    }

    pub(super) fn branch_count(&self) -> usize {
        self.first_edge.len() - 1
    }

    #[inline(always)]
    pub(super) fn branches(&self, place: usize) -> Range<usize> {
        self.first_branch[place] as usize..self.first_branch[place + 1] as usize
    }

    #[inline(always)]
    pub(super) fn edges(&self, branch: usize) -> &[Edge] {
        &self.edges[self.first_edge[branch] as usize..self.first_edge[branch + 1] as usize]
    }
}
