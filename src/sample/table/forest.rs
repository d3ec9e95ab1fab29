//! For each state that a hop can land on, the likeliest paths from it, whose ends are drawn among.
//!
//! Paths that do the same things in another order end alike in every table, so they are merged: a hit and then
//! a miss is a miss and then a hit. That lets one hop cover most of a duel.

use std::collections::BTreeMap;

use rand::Rng;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use crate::chance::{Alias, Stream, fraction};
use crate::engine::Phase;
use crate::graph::{Graph, START};
use crate::ids::NodeId;

/// The most edges in one hop. It keeps a cycle without dice finite.
pub(super) const DEEPEST_PATH: usize = 64;

/// A path goes on while at least this share of all battles takes it, so that the table is widest where
/// battles pass and still fits the processor's cache.
const LEAST_TRAFFIC: f64 = 1.0 / 8192.0;
/// However rare its state, a path this likely goes on.
const LIKELY: f64 = 0.3;

/// Past this many links, paths are cut ever shorter.
const AMPLE_LINKS: usize = 40_000;
const MOST_LINKS: usize = 600_000;

/// How to hop from a state.
#[derive(Clone, Copy, Debug)]
pub(super) struct Door {
    /// Its first slot or, where the battle stops, its node.
    pub(super) first: u32,
    /// How many slots it has; 0 where the battle stops.
    pub(super) width: u32,
}

impl Door {
    /// The slot that a draw takes.
    #[inline(always)]
    pub(super) fn hop(self, slots: &[Alias<u32>], draw: u64) -> u32 {
        let (place, rest) = Alias::<u32>::split(draw, self.width);
        slots[(self.first + place) as usize].pick(rest)
    }
}

/// The end of some merged paths from a root.
#[derive(Clone, Copy, Debug)]
pub(super) struct Twig {
    pub(super) node: NodeId,
    /// The last of its links.
    link: u32,
}

/// One way to reach a twig.
#[derive(Clone, Copy, Debug)]
struct Link {
    /// An earlier twig.
    parent: u32,
    edge: u32,
    /// The same twig's link before this one.
    earlier: u32,
    /// Its share of the probability of itself and all earlier links.
    share: f64,
}

/// No link: a root has none, and no link is earlier than a twig's first.
const NONE: u32 = u32::MAX;

#[derive(Debug, Default)]
pub(super) struct Forest {
    pub(super) twigs: Vec<Twig>,
    links: Vec<Link>,
    pub(super) slots: Vec<Alias<u32>>,
    /// The twig of each slot.
    pub(super) leaves: Vec<u32>,
    doors: Vec<Door>,
}

#[derive(Clone, Copy)]
struct Bud {
    twig: u32,
    probability: f64,
    /// The sum of a random number for each round begun and each list of marks. Equal sums mean equal deeds.
    history: u128,
}

impl Forest {
    pub(super) fn grow(graph: &Graph) -> Option<Self> {
        let doors = graph.node_ids().map(|node| Door { first: node.0, width: 0 }).collect();
        let mut forest = Self { doors, ..Self::default() };
        let mut generator = Stream::new(0).battle(0);
        let random = |_| u128::from(generator.next_u64()) << 64 | u128::from(generator.next_u64());
        let tokens: Vec<u128> = (0..=graph.marks.len()).map(random).collect();
        // Nodes are numbered round by round, so most ways to one are known by the time that it is planted.
        let mut landings = BTreeMap::from([(START, 1.0)]);
        while let Some((node, chance)) = landings.pop_first() {
            let leaves = forest.branch_out(graph, node, chance, &tokens)?;
            forest.plant(node, &leaves);
            for Bud { twig, probability, .. } in leaves {
                let next = forest.twigs[twig as usize].node;
                if forest.door(next).width == 0 && !graph.edges_from(next).is_empty() {
                    *landings.entry(next).or_default() += chance * probability;
                }
            }
        }
        Some(forest)
    }

    /// Lengthens the paths from a root, which battles land on with this `chance`, and gives their ends.
    fn branch_out(
        &mut self,
        graph: &Graph,
        root: NodeId,
        chance: f64,
        tokens: &[u128],
    ) -> Option<Vec<Bud>> {
        let mut buds = vec![Bud { twig: self.twigs.len() as u32, probability: 1.0, history: 0 }];
        self.twigs.push(Twig { node: root, link: NONE });
        let (mut leaves, mut next, mut known) =
            (Vec::new(), Vec::<Bud>::new(), FxHashMap::default());
        for _ in 0..DEEPEST_PATH {
            for bud in buds.drain(..) {
                let node = self.twigs[bud.twig as usize].node;
                let (edges, crowding) = (graph.edges_from(node), self.links.len() / AMPLE_LINKS);
                let least = LEAST_TRAFFIC * (edges.len() << (2 * crowding)) as f64 / 2.0;
                let is_likely = bud.probability >= if crowding < 4 { LIKELY } else { 1.0 };
                if edges.is_empty() || !(is_likely || chance * bud.probability >= least) {
                    leaves.push(bud);
                    continue;
                }
                let round = tokens[0] * u128::from(graph.phase(node) == Phase::NewRound);
                for (edge, step) in edges.clone().zip(&graph.edges[edges]) {
                    let deeds = tokens[1 + step.marks as usize];
                    let history = bud.history.wrapping_add(round).wrapping_add(deeds);
                    let place = *known.entry((step.to, history)).or_insert_with(|| {
                        next.push(Bud { twig: self.twigs.len() as u32, probability: 0.0, history });
                        self.twigs.push(Twig { node: step.to, link: NONE });
                        next.len() - 1
                    });
                    self.join(&mut next[place], bud.twig, edge, bud.probability * step.probability);
                }
                if self.links.len() > MOST_LINKS {
                    return None;
                }
            }
            known.clear();
            std::mem::swap(&mut buds, &mut next);
            if buds.is_empty() {
                break;
            }
        }
        leaves.append(&mut buds);
        Some(leaves)
    }

    fn join(&mut self, bud: &mut Bud, parent: u32, edge: usize, probability: f64) {
        bud.probability += probability;
        let latest = &mut self.twigs[bud.twig as usize].link;
        let earlier = std::mem::replace(latest, self.links.len() as u32);
        let share = probability / bud.probability;
        self.links.push(Link { parent, edge: edge as u32, earlier, share });
    }

    fn plant(&mut self, node: NodeId, leaves: &[Bud]) {
        let first = self.slots.len() as u32;
        self.doors[node.index()] = Door { first, width: leaves.len() as u32 };
        self.leaves.extend(leaves.iter().map(|leaf| leaf.twig));
        self.slots.extend(Alias::table((first..).zip(leaves.iter().map(|leaf| leaf.probability))));
    }

    pub(super) fn door(&self, node: NodeId) -> Door {
        self.doors[node.index()]
    }

    /// One of a twig's parents and the edge from there. For adding up, any will do.
    pub(super) fn any_way_to(&self, twig: usize) -> Option<(usize, usize)> {
        let link = self.links.get(self.twigs[twig].link as usize)?;
        Some((link.parent as usize, link.edge as usize))
    }

    /// The same, drawn as likely as it is that a battle came that way.
    pub(super) fn way_to(&self, twig: usize, generator: &mut Pcg64Mcg) -> Option<(usize, usize)> {
        let mut link = self.links.get(self.twigs[twig].link as usize)?;
        while link.earlier != NONE && fraction(generator) >= link.share {
            link = &self.links[link.earlier as usize];
        }
        Some((link.parent as usize, link.edge as usize))
    }
}
