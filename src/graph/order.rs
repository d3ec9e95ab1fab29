//! Sorts the states within a round so that each comes after all that it leads to.

use std::ops::Range;

use super::Graph;
use crate::engine::Phase;
use crate::ids::NodeId;

#[derive(Debug, Default)]
pub(crate) struct TopologicalOrder {
    /// Every node that has edges and does not begin a round.
    pub(crate) nodes: Vec<NodeId>,
    /// Stretches of `nodes` that lead back to themselves, as `again` and rest can.
    pub(crate) loops: Vec<Range<usize>>,
}

const UNSEEN: u32 = 0;
const PLACED: u32 = u32::MAX;

impl Graph {
    pub(crate) fn is_inside_round(&self, node: NodeId) -> bool {
        self.phase(node) != Phase::NewRound && !self.branches(node).is_empty()
    }

    /// Tarjan's algorithm, with a stack of its own, searching from each of `roots` in turn.
    pub(crate) fn order(&self, roots: impl Iterator<Item = NodeId>) -> TopologicalOrder {
        let (mut order, mut lowest) = (TopologicalOrder::default(), vec![UNSEEN; self.nodes.len()]);
        let (mut open, mut count): (Vec<NodeId>, u32) = (Vec::new(), 0);
        // A node, its number, and its edges not yet followed.
        let mut path: Vec<(NodeId, u32, Range<usize>)> = Vec::new();
        for root in roots {
            let mut next = Some(root)
                .filter(|&root| self.is_inside_round(root) && lowest[root.index()] == UNSEEN);
            loop {
                if let Some(node) = next.take() {
                    count += 1;
                    lowest[node.index()] = count;
                    open.push(node);
                    path.push((node, count, self.edges_from(node)));
                }
                let Some((node, number, edges)) = path.last_mut() else { break };
                let (node, number) = (*node, *number);
                if let Some(to) = edges.clone().next().map(|edge| self.edges[edge].to) {
                    match lowest[to.index()] {
                        _ if !self.is_inside_round(to) => {}
                        UNSEEN => {
                            next = Some(to);
                            continue;
                        }
                        reached => lowest[node.index()] = lowest[node.index()].min(reached),
                    }
                    edges.next();
                    continue;
                }
                path.pop();
                if lowest[node.index()] == number {
                    let members =
                        open.iter().rposition(|&member| member == node).unwrap_or_default();
                    let start = order.nodes.len();
                    order.nodes.extend(
                        open.drain(members..)
                            .rev()
                            .inspect(|member| lowest[member.index()] = PLACED),
                    );
                    if order.nodes.len() - start > 1
                        || self.edges_from(node).any(|edge| self.edges[edge].to == node)
                    {
                        order.loops.push(start..order.nodes.len());
                    }
                }
            }
        }
        order
    }
}
