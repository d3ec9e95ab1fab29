//! For each state that a hop can land on, the likeliest paths from it, whose ends are drawn among.
//!
//! Paths that do the same things in another order end alike in every table, so they are merged: a hit and then
//! a miss is a miss and then a hit. That lets one hop cover most of a duel.

use std::collections::BTreeMap;
use std::hint::select_unpredictable;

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
pub(super) struct SlotRange {
    /// Its first slot or, where the battle stops, its node.
    pub(super) first: u32,
    /// How many slots it has; 0 where the battle stops.
    pub(super) width: u32,
}

impl SlotRange {
    /// The slot that a draw takes.
    #[inline(always)]
    pub(super) fn hop(self, slots: &[Alias<u32>], draw: u64) -> u32 {
        let (place, rest) = Alias::<u32>::split(draw, self.width);
        slots[(self.first + place) as usize].pick(rest)
    }
}

/// The end of some merged paths from a root.
#[derive(Clone, Copy, Debug)]
pub(super) struct PathEnd {
    pub(super) node: NodeId,
    /// The last of its links.
    link: u32,
}

/// One way to reach a path end.
#[derive(Clone, Copy, Debug)]
struct Link {
    /// An earlier path end.
    parent: u32,
    edge: u32,
    /// The same path end's link before this one.
    earlier: u32,
    /// The last link of the nearest path end, from the parent back, that has more than one.
    next_choice: u32,
    /// What is drawn next if this link is not. The earliest link needs no draw, so its `next_choice` stands for it.
    otherwise: u32,
    /// Its share of the probability of itself and all earlier links.
    share: f64,
}

/// No link: a root has none, and no link is earlier than a path end's first.
const NONE: u32 = u32::MAX;

#[derive(Debug, Default)]
pub(super) struct PathDag {
    pub(super) path_ends: Vec<PathEnd>,
    links: Vec<Link>,
    pub(super) slots: Vec<Alias<u32>>,
    /// The path end of each slot.
    pub(super) leaves: Vec<u32>,
    slot_ranges: Vec<SlotRange>,
}

#[derive(Clone, Copy)]
struct OpenPath {
    path_end: u32,
    probability: f64,
    /// The sum of a random number for each round begun and each list of marks. Equal sums mean equal histories.
    history: u128,
}

impl PathDag {
    pub(super) fn build(graph: &Graph) -> Option<Self> {
        let slot_ranges =
            graph.node_ids().map(|node| SlotRange { first: node.0, width: 0 }).collect();
        let mut dag = Self { slot_ranges, ..Self::default() };
        let mut generator = Stream::new(0).battle(0);
        let random = |_| u128::from(generator.next_u64()) << 64 | u128::from(generator.next_u64());
        let tokens: Vec<u128> = (0..=graph.marks.len()).map(random).collect();
        // Nodes are numbered round by round, so most ways to one are known by the time that it is given slots.
        let mut landings = BTreeMap::from([(START, 1.0)]);
        while let Some((node, chance)) = landings.pop_first() {
            let leaves = dag.extend_paths(graph, node, chance, &tokens)?;
            dag.add_slots(node, &leaves);
            for OpenPath { path_end, probability, .. } in leaves {
                let next = dag.path_ends[path_end as usize].node;
                if dag.slot_range(next).width == 0 && !graph.edges_from(next).is_empty() {
                    *landings.entry(next).or_default() += chance * probability;
                }
            }
        }
        Some(dag)
    }

    /// Lengthens the paths from a root, which battles land on with this `chance`, and gives their ends.
    fn extend_paths(
        &mut self,
        graph: &Graph,
        root: NodeId,
        chance: f64,
        tokens: &[u128],
    ) -> Option<Vec<OpenPath>> {
        let mut open_paths =
            vec![OpenPath { path_end: self.path_ends.len() as u32, probability: 1.0, history: 0 }];
        self.path_ends.push(PathEnd { node: root, link: NONE });
        let (mut leaves, mut next, mut known) =
            (Vec::new(), Vec::<OpenPath>::new(), FxHashMap::default());
        for _ in 0..DEEPEST_PATH {
            for open_path in open_paths.drain(..) {
                let node = self.path_ends[open_path.path_end as usize].node;
                let (edges, crowding) = (graph.edges_from(node), self.links.len() / AMPLE_LINKS);
                let least = LEAST_TRAFFIC * (edges.len() << (2 * crowding)) as f64 / 2.0;
                let is_likely = open_path.probability >= if crowding < 4 { LIKELY } else { 1.0 };
                if edges.is_empty() || !(is_likely || chance * open_path.probability >= least) {
                    leaves.push(open_path);
                    continue;
                }
                let round = tokens[0] * u128::from(graph.phase(node) == Phase::NewRound);
                for (edge, step) in edges.clone().zip(&graph.edges[edges]) {
                    let abilities = tokens[1 + step.marks as usize];
                    let history = open_path.history.wrapping_add(round).wrapping_add(abilities);
                    let place = *known.entry((step.to, history)).or_insert_with(|| {
                        next.push(OpenPath {
                            path_end: self.path_ends.len() as u32,
                            probability: 0.0,
                            history,
                        });
                        self.path_ends.push(PathEnd { node: step.to, link: NONE });
                        next.len() - 1
                    });
                    self.join(
                        &mut next[place],
                        open_path.path_end,
                        edge,
                        open_path.probability * step.probability,
                    );
                }
                if self.links.len() > MOST_LINKS {
                    return None;
                }
            }
            known.clear();
            std::mem::swap(&mut open_paths, &mut next);
            if open_paths.is_empty() {
                break;
            }
        }
        leaves.append(&mut open_paths);
        Some(leaves)
    }

    fn join(&mut self, open_path: &mut OpenPath, parent: u32, edge: usize, probability: f64) {
        open_path.probability += probability;
        let latest = &mut self.path_ends[open_path.path_end as usize].link;
        let earlier = std::mem::replace(latest, self.links.len() as u32);
        let share = probability / open_path.probability;
        let next_choice = self.first_choice(self.path_ends[parent as usize].link);
        let otherwise = self.first_choice(earlier);
        self.links.push(Link { parent, edge: edge as u32, earlier, next_choice, otherwise, share });
    }

    /// The first link, from this one back, that needs a draw.
    fn first_choice(&self, number: u32) -> u32 {
        let certain = self.links.get(number as usize).filter(|link| link.earlier == NONE);
        certain.map_or(number, |link| link.next_choice)
    }

    fn add_slots(&mut self, node: NodeId, leaves: &[OpenPath]) {
        let first = self.slots.len() as u32;
        self.slot_ranges[node.index()] = SlotRange { first, width: leaves.len() as u32 };
        self.leaves.extend(leaves.iter().map(|leaf| leaf.path_end));
        self.slots.extend(Alias::table((first..).zip(leaves.iter().map(|leaf| leaf.probability))));
    }

    pub(super) fn slot_range(&self, node: NodeId) -> SlotRange {
        self.slot_ranges[node.index()]
    }

    /// One of a path end's parents and the edge from there. For adding up, any will do.
    pub(super) fn any_way_to(&self, path_end: usize) -> Option<(usize, usize)> {
        let link = self.links.get(self.path_ends[path_end].link as usize)?;
        Some((link.parent as usize, link.edge as usize))
    }

    /// The same, drawn as likely as it is that a battle came that way.
    pub(super) fn way_to(
        &self,
        path_end: usize,
        generator: &mut Pcg64Mcg,
    ) -> Option<(usize, usize)> {
        let mut link = self.links.get(self.path_ends[path_end].link as usize)?;
        while link.earlier != NONE && fraction(generator) >= link.share {
            link = &self.links[link.earlier as usize];
        }
        Some((link.parent as usize, link.edge as usize))
    }

    pub(super) fn link_count(&self) -> usize {
        self.links.len()
    }

    /// Draws each battle's way from a path end back to the root, just as [`Self::way_to`] would. The battles take their
    /// steps in turn, so that no branch hangs on the dice.
    ///
    /// `count` is given a battle's place, a link, and whether that was chosen. It is not given the links that are
    /// certain, except for the first.
    pub(super) fn draw_ways(
        &self,
        ends: impl Iterator<Item = (usize, usize)>,
        generators: &mut [Pcg64Mcg],
        mut count: impl FnMut(usize, usize, bool),
    ) {
        let mut going: Vec<(usize, u32)> = Vec::with_capacity(generators.len());
        for (battle, path_end) in ends {
            let last = self.path_ends[path_end].link;
            let number = self.first_choice(last);
            if number != last {
                count(battle, last as usize, true);
            }
            going.extend((number != NONE).then_some((battle, number)));
        }
        while !going.is_empty() {
            for (battle, number) in &mut going {
                let link = &self.links[*number as usize];
                let is_drawn = fraction(&mut generators[*battle]) < link.share;
                let candidate = select_unpredictable(is_drawn, *number, link.earlier);
                count(*battle, candidate as usize, is_drawn | (link.otherwise != link.earlier));
                *number = select_unpredictable(is_drawn, link.next_choice, link.otherwise);
            }
            // In a loop of its own, sorting out the finished does not hold up the draws.
            let mut kept = 0;
            for place in 0..going.len() {
                let entry = going[place];
                going[kept] = entry;
                kept += usize::from(entry.1 != NONE);
            }
            going.truncate(kept);
        }
    }

    /// The parent and the edge of a link, and of those before it up to the next choice.
    pub(super) fn ways_without_choice(&self, link: usize) -> impl Iterator<Item = (usize, usize)> {
        let before = |link: &&Link| {
            self.links
                .get(self.path_ends[link.parent as usize].link as usize)
                .filter(|it| it.earlier == NONE)
        };
        std::iter::successors(Some(&self.links[link]), before)
            .map(|link| (link.parent as usize, link.edge as usize))
    }
}
