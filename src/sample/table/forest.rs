//! For each state that a hop can land on, a tree of its likeliest paths, whose leaves are drawn among.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use crate::graph::{Graph, START};
use crate::ids::NodeId;
use crate::sample::alias::{self, Slot};

/// The most edges in one hop. It keeps a cycle without dice finite.
pub(super) const DEEPEST_PATH: usize = 64;

/// A state gets about this many leaves times its chance of being landed on, so that the table is
/// widest where battles pass and still fits the processor's cache.
const LEAVES_PER_LANDING: f64 = 8192.0;
const FEWEST_LEAVES: usize = 4;
const MOST_LEAVES: usize = 2048;

/// Past this many slots, further states get the fewest leaves.
const AMPLE_SLOTS: usize = 100_000;
const MOST_TWIGS: usize = 600_000;

/// How to hop from a state.
#[derive(Clone, Copy, Debug)]
pub(super) struct Door {
    /// Its first slot or, where the battle stops, its node.
    pub(super) first: u32,
    /// Shifts a draw down to a slot; 0 where the battle stops.
    pub(super) shift: u32,
}

impl Door {
    /// The slot that a draw takes.
    #[inline(always)]
    pub(super) fn hop(self, slots: &[Slot], draw: u64) -> u32 {
        let own = self.first + (draw >> self.shift) as u32;
        let Slot { threshold, alias } = slots[own as usize];
        std::hint::select_unpredictable(draw < threshold, own, alias)
    }
}

/// The end of a path from a root.
#[derive(Clone, Copy, Debug)]
pub(super) struct Twig {
    pub(super) node: NodeId,
    pub(super) parent: u32,
    edge: u32,
}

const ROOT: u32 = u32::MAX;

impl Twig {
    /// Its parent, which is an earlier twig, and the edge from there.
    pub(super) fn link(&self) -> Option<(usize, usize)> {
        (self.parent != ROOT).then_some((self.parent as usize, self.edge as usize))
    }
}

#[derive(Debug)]
pub(super) struct Forest {
    pub(super) twigs: Vec<Twig>,
    pub(super) slots: Vec<Slot>,
    /// The twig of each slot.
    pub(super) leaves: Vec<u32>,
    doors: Vec<Door>,
}

/// Its probability's bits, which sort as it does; then the older twig first; then its depth.
type Bud = (u64, Reverse<u32>, u32);

impl Forest {
    pub(super) fn grow(graph: &Graph) -> Option<Self> {
        let doors = graph.node_ids().map(|node| Door { first: node.0, shift: 0 }).collect();
        let mut forest = Self { twigs: Vec::new(), slots: Vec::new(), leaves: Vec::new(), doors };
        // Nodes are numbered round by round, so most ways to one are known by the time that it is planted.
        let mut landings = BTreeMap::from([(START, 1.0)]);
        let (mut buds, mut leaves) = (BinaryHeap::new(), Vec::new());
        while let Some((node, chance)) = landings.pop_first() {
            let ample = if forest.slots.len() < AMPLE_SLOTS { MOST_LEAVES } else { FEWEST_LEAVES };
            let wanted = ((chance * LEAVES_PER_LANDING) as usize).clamp(FEWEST_LEAVES, ample);
            let width = wanted.max(graph.edges_from(node).len()).next_power_of_two();
            forest.branch_out(graph, node, width, &mut buds, &mut leaves);
            forest.plant(node, &leaves);
            for (twig, probability) in leaves.drain(..) {
                let next = forest.twigs[twig as usize].node;
                if forest.door(next).shift == 0 && !graph.edges_from(next).is_empty() {
                    *landings.entry(next).or_default() += chance * probability;
                }
            }
            if forest.twigs.len() > MOST_TWIGS {
                return None;
            }
        }

        Some(forest)
    }

    /// Splits the likeliest leaf again and again, while there is room.
    fn branch_out(
        &mut self,
        graph: &Graph,
        root: NodeId,
        width: usize,
        buds: &mut BinaryHeap<Bud>,
        leaves: &mut Vec<(u32, f64)>,
    ) {
        buds.push((1f64.to_bits(), Reverse(self.twigs.len() as u32), 0));
        self.twigs.push(Twig { node: root, parent: ROOT, edge: 0 });
        while let Some((bits, Reverse(parent), depth)) = buds.pop() {
            let (probability, edges) =
                (f64::from_bits(bits), graph.edges_from(self.twigs[parent as usize].node));
            if edges.is_empty()
                || depth as usize == DEEPEST_PATH
                || leaves.len() + buds.len() + edges.len() > width
            {
                leaves.push((parent, probability));
                continue;
            }
            for edge in edges {
                let further = probability * graph.edges[edge].probability;
                buds.push((further.to_bits(), Reverse(self.twigs.len() as u32), depth + 1));
                self.twigs.push(Twig { node: graph.edges[edge].to, parent, edge: edge as u32 });
            }
        }
    }

    fn plant(&mut self, node: NodeId, leaves: &[(u32, f64)]) {
        let ((twigs, shift, slots), first) =
            (alias::build(leaves.to_vec()), self.slots.len() as u32);
        self.doors[node.index()] = Door { first, shift };
        self.leaves.extend(twigs);
        self.slots.extend(slots.into_iter().map(|slot| Slot { alias: first + slot.alias, ..slot }));
    }

    pub(super) fn door(&self, node: NodeId) -> Door {
        self.doors[node.index()]
    }
}
