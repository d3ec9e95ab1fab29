//! Builds the graph, round by round, until it is whole or past its budget.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::{Edge, Graph, Node, Prober, START};
use crate::engine::{Choice, Compiled, Fault, Mark, Mode, Phase};
use crate::ids::NodeId;
use crate::model::Model;
use crate::progress::Progress;

/// What a node and an edge are counted as, the solver's own copies and vectors included.
const NODE_BYTES: usize = 120;
const EDGE_BYTES: usize = 32;

/// Below this many nodes nothing is passed over, however unlikely.
const SMALL: usize = 100_000;

/// All of it is counted, never timed, so that the same case always fares the same.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    /// About one for each path played.
    pub(crate) work: u64,
    /// Paths from one state.
    pub(crate) paths: u64,
    /// Paths from one state after which an estimate of the rest is believed.
    pub(crate) patience: u64,
    pub(crate) bytes: u64,
    /// Multiplications for the odds of dice pools.
    pub(crate) dice: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Excess {
    Memory,
    Work,
    /// From this node.
    Paths(NodeId),
    Dice,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Stop {
    TooLarge(Excess),
    Fault(Fault),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

pub(crate) struct Explorer<'m> {
    pub(crate) graph: Graph,
    prober: Prober<'m>,
    budget: Budget,
    work: u64,
    mark_count: usize,
    /// The edges of the branch under way, by destination and marks.
    merged: FxHashMap<(NodeId, u32), usize>,
    from: Vec<u8>,
}

impl<'m> Explorer<'m> {
    pub(crate) fn new(model: &'m Model, budget: Budget) -> Self {
        let graph = Graph::new(Compiled::new(model, Mode::Explore));
        let mut prober = Prober::new(model, &graph, budget.dice);
        prober.battle.save(&mut prober.key);
        let merged = FxHashMap::default();
        let mut explorer =
            Self { graph, prober, budget, work: 0, mark_count: 0, merged, from: Vec::new() };
        explorer.reached();
        explorer
    }

    /// Also records, at each choice, what the unit's own plan would do.
    pub(crate) fn studying(mut self) -> Self {
        self.prober.pauses_at_every_choice = true;
        self
    }

    /// Expands every state that `max_rounds` allows, except that a large graph passes over those that seem
    /// less likely than `floor`. It may be called again with a lower floor.
    pub(crate) fn explore(&mut self, floor: f64, progress: &dyn Progress) -> Result<(), Stop> {
        let max_rounds = self.prober.battle.model.max_rounds;
        let (mut likelihood, mut seen) = (vec![1.0], FixedBitSet::new());
        let (mut this_round, mut next_round) = (VecDeque::from([START]), VecDeque::new());
        for round in 0..=max_rounds {
            while let Some(node) = this_round.pop_front() {
                if self.graph.branches(node).is_empty() {
                    self.expand(node)?;
                    if node.0 % 4096 == 4095 {
                        progress.solving("finding states", self.graph.nodes.len() as u64);
                    }
                }
                let count = self.graph.nodes.len();
                likelihood.resize(count, 0.0);
                seen.grow(count);
                for edge in self.graph.edges_from(node) {
                    let Edge { to, probability, .. } = self.graph.edges[edge];
                    likelihood[to.index()] += likelihood[node.index()] * probability;
                    let reached = &mut self.graph.nodes[to.index()];
                    reached.round = reached.round.min(round);
                    if (count < SMALL || floor == 0.0 || likelihood[to.index()] >= floor)
                        && !seen.put(to.index())
                    {
                        match reached.phase {
                            Phase::Over => {}
                            Phase::NewRound => next_round.push_back(to),
                            _ => this_round.push_back(to),
                        }
                    }
                }
            }
            if next_round.is_empty() {
                break;
            }
            std::mem::swap(&mut this_round, &mut next_round);
        }
        Ok(())
    }

    fn expand(&mut self, node: NodeId) -> Result<(), Stop> {
        self.from.clear();
        self.from.extend_from_slice(self.graph.key(node));
        let first = self.graph.branch_ends.len();
        if self.graph.phase(node) == Phase::Ask {
            let mut options = Vec::new();
            self.prober.go_to(&self.from);
            self.prober.battle.options(&mut options)?;
            if self.prober.pauses_at_every_choice {
                self.note_habits(node, &mut options)?;
            }
            options.into_iter().try_for_each(|choice| self.branch(node, Some(choice)))?;
        } else {
            self.branch(node, None)?;
        }
        self.graph.nodes[node.index()].branches = first as u32..self.graph.branch_ends.len() as u32;
        Ok(())
    }

    /// A plan may pass where perfect play must act, which adds an option.
    fn note_habits(&mut self, node: NodeId, options: &mut Vec<Choice>) -> Result<(), Stop> {
        let first = self.graph.branch_ends.len();
        self.graph.habits.resize(first + options.len(), 0.0);
        self.each_path(node, |explorer| {
            let choice = explorer.prober.battle.consult()?;
            let option = options.iter().position(|&option| option == choice).unwrap_or_else(|| {
                explorer.graph.idle.grow_and_insert(first + options.len());
                explorer.graph.habits.push(0.0);
                options.push(choice);
                options.len() - 1
            });
            explorer.graph.habits[first + option] += explorer.prober.battle.chance.probability();
            Ok(())
        })
    }

    fn branch(&mut self, node: NodeId, choice: Option<Choice>) -> Result<(), Stop> {
        // Clearing takes as long as the map has ever been large.
        self.merged.clear();
        self.merged.shrink_to(256);
        self.each_path(node, |explorer| {
            explorer.prober.play(&explorer.from, choice)?;
            explorer.add_edge();
            Ok(())
        })?;
        self.graph.branch_ends.push(self.graph.edges.len() as u32);
        Ok(())
    }

    fn each_path(
        &mut self,
        node: NodeId,
        mut play: impl FnMut(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Stop> {
        self.prober.battle.chance.first_path();
        for paths in 1.. {
            let played = play(self);
            let Prober { battle, key, .. } = &self.prober;
            if battle.chance.is_overwhelmed() {
                return Err(Stop::TooLarge(Excess::Dice));
            }
            played?;
            self.graph.most_steps = self.graph.most_steps.max(battle.state().steps_run());
            self.work += 1 + battle.state().steps_run() / 4 + key.len() as u64 / 32;
            let is_hopeless = paths >= self.budget.patience
                && battle.chance.breadth() > 100.0 * self.budget.paths as f64;
            if paths > self.budget.paths || is_hopeless {
                return Err(Stop::TooLarge(Excess::Paths(node)));
            }
            self.check_budget().map_err(Stop::TooLarge)?;
            if !self.prober.battle.chance.next_path() {
                break;
            }
        }
        Ok(())
    }

    fn check_budget(&self) -> Result<(), Excess> {
        let Graph { keys, nodes, edges, .. } = &self.graph;
        let bytes = keys.byte_count()
            + nodes.len() * NODE_BYTES
            + edges.len() * EDGE_BYTES
            + self.mark_count * size_of::<Mark>();
        // Nodes, edges and branches are numbered in 32 bits.
        if bytes as u64 > self.budget.bytes || edges.len() >= u32::MAX as usize / 2 {
            return Err(Excess::Memory);
        }
        if self.work > self.budget.work { Err(Excess::Work) } else { Ok(()) }
    }

    fn add_edge(&mut self) {
        let to = self.reached();
        let (battle, graph) = (&self.prober.battle, &mut self.graph);
        let marks = graph.marks.get_index_of(&battle.observer[..]).unwrap_or_else(|| {
            self.mark_count += battle.observer.len() + 2;
            graph.marks.insert_full(battle.observer[..].into()).0
        }) as u32;
        let edge = *self.merged.entry((to, marks)).or_insert_with(|| {
            graph.edges.push(Edge { to, marks, probability: 0.0 });
            graph.edges.len() - 1
        });
        graph.edges[edge].probability += battle.chance.probability();
    }

    /// The node of the state that the prober is in.
    fn reached(&mut self) -> NodeId {
        let (key, graph) = (&self.prober.key, &mut self.graph);
        graph.find(key).unwrap_or_else(|| {
            let round = if graph.nodes.is_empty() { 0 } else { u32::MAX };
            graph.nodes.push(Node { phase: Phase::of_key(key), round, branches: 0..0 });
            graph.keys.add(key)
        })
    }
}
