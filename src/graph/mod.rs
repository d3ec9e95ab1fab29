//! Every state that the engine can reach, within a budget.
//!
//! A node is a battle paused between two phases. An edge is a stretch of play from one to the next, with
//! its probability and what the tables count along it. The round's number is not part of a state, so
//! whoever walks the graph counts rounds: one begins on leaving a [`Phase::NewRound`] node.

mod budget;
mod explore;
mod forecast;
mod keys;
mod order;
mod stepper;

use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

pub(crate) use budget::Budget;
pub(crate) use explore::{ExploreError, Explorer, OverBudget};
pub(crate) use forecast::Forecast;
pub(crate) use stepper::Stepper;

use crate::chance::Scripted;
use crate::engine::{BattleRunner, Compiled, Fault, Mark, Phase, State};
use crate::ids::NodeId;
use crate::model::Model;
use crate::stats::Weight;
use crate::tally::{BattleEnd, Tally, damage_in};
use keys::Keys;

pub(crate) const START: NodeId = NodeId(0);

#[derive(Clone, Debug)]
pub(crate) struct GraphNode {
    pub(crate) phase: Phase,
    /// The first round in which it was reached.
    pub(crate) round: u32,
    /// One for each option at a choice, else one; none at an end or where exploring stopped.
    branches: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub(crate) to: NodeId,
    /// Which of the graph's lists of marks.
    pub(crate) marks: u32,
    pub(crate) probability: f64,
}

#[derive(Debug)]
pub(crate) struct Graph {
    /// The program that found the states, and that can look at them.
    compiled: Arc<Compiled>,
    keys: Keys,
    pub(crate) nodes: Vec<GraphNode>,
    /// Where each branch's edges end; they start where the one before ends.
    branch_ends: Vec<u32>,
    pub(crate) edges: Vec<Edge>,
    pub(crate) marks: IndexSet<Box<[Mark]>, FxBuildHasher>,
    /// The most steps run along one edge.
    pub(crate) most_steps: u64,
    /// In a study, for each branch: the probability that the unit's own plan takes it.
    pub(crate) plan_chances: Vec<f64>,
    /// In a study: branches that the plan takes but perfect play may not. Each is its node's last.
    pub(crate) idle: FixedBitSet,
    /// If a forecast stopped the exploring: the keys of some states from all through its battles.
    pub(crate) sampled: Vec<Box<[u8]>>,
}

/// One or more per-battle damage measures that always have the same value.
pub(crate) struct Measure {
    /// As numbered by [`damage_in`].
    pub(crate) numbers: Vec<usize>,
    /// What each list of marks adds, where that is not 0.
    gains: Vec<(u32, u64)>,
}

impl Measure {
    pub(crate) fn gains(&self, graph: &Graph) -> Vec<u64> {
        let mut gains = vec![0; graph.marks.len()];
        self.gains.iter().for_each(|&(marks, gain)| gains[marks as usize] = gain);
        gains
    }

    pub(crate) fn is_always_zero(&self) -> bool {
        self.gains.is_empty()
    }
}

impl Graph {
    fn new(compiled: Arc<Compiled>) -> Self {
        let (keys, nodes, branch_ends, edges, marks, plan_chances, idle, sampled) =
            Default::default();
        Self {
            compiled,
            keys,
            nodes,
            branch_ends,
            edges,
            marks,
            most_steps: 0,
            plan_chances,
            idle,
            sampled,
        }
    }

    pub(crate) fn node_ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len()).map(NodeId::new)
    }

    pub(crate) fn phase(&self, node: NodeId) -> Phase {
        self.nodes[node.index()].phase
    }

    pub(crate) fn key(&self, node: NodeId) -> &[u8] {
        self.keys.get(node)
    }

    pub(crate) fn find(&self, key: &[u8]) -> Option<NodeId> {
        self.keys.find(key)
    }

    pub(crate) fn branches(&self, node: NodeId) -> Range<usize> {
        let branches = &self.nodes[node.index()].branches;
        branches.start as usize..branches.end as usize
    }

    pub(crate) fn edges_of(&self, branches: Range<usize>) -> Range<usize> {
        let start = |branch: usize| -> usize {
            branch.checked_sub(1).map_or(0, |last| self.branch_ends[last] as usize)
        };
        start(branches.start)..start(branches.end)
    }

    /// Those of all its branches.
    pub(crate) fn edges_from(&self, node: NodeId) -> Range<usize> {
        self.edges_of(self.branches(node))
    }

    pub(crate) fn measures(&self, model: &Model) -> Vec<Measure> {
        let mut gains: Vec<Vec<(u32, u64)>> = vec![Vec::new(); 2 * model.rows.len()];
        for (list, marks) in (0..).zip(&self.marks) {
            for &mark in marks {
                damage_in(mark, |measure, gain| match gains[measure].last_mut() {
                    Some((last, so_far)) if *last == list => *so_far = so_far.saturating_add(gain),
                    _ => gains[measure].extend((gain > 0).then_some((list, gain))),
                });
            }
        }
        let mut alike: IndexMap<_, Vec<usize>, FxBuildHasher> = IndexMap::default();
        gains
            .into_iter()
            .enumerate()
            .for_each(|(number, gains)| alike.entry(gains).or_default().push(number));
        alike.into_iter().map(|(gains, numbers)| Measure { numbers, gains }).collect()
    }

    /// Counts each list of marks with its weight.
    pub(crate) fn record_marks<W: Weight>(&self, weights: &[W], tally: &mut Tally<W>) {
        for (marks, &weight) in
            self.marks.iter().zip(weights).filter(|(_, weight)| **weight != W::default())
        {
            marks.iter().for_each(|&mark| tally.record(mark, weight));
        }
    }
}

/// Looks at a graph's states.
pub(crate) struct Viewer<'m> {
    graph: &'m Graph,
    battle: BattleRunner<'m, Scripted, ()>,
    battle_end: BattleEnd,
}

impl<'m> Viewer<'m> {
    pub(crate) fn new(model: &'m Model, graph: &'m Graph) -> Self {
        Self {
            graph,
            battle: BattleRunner::new(model, graph.compiled.clone(), Scripted::default(), ()),
            battle_end: BattleEnd::default(),
        }
    }

    /// The battle as it stands at a node. It must not be played on, for it has no dice.
    pub(crate) fn at(&mut self, node: NodeId) -> &mut BattleRunner<'m, Scripted, ()> {
        self.at_key(self.graph.key(node))
    }

    pub(crate) fn at_key(&mut self, key: &[u8]) -> &mut BattleRunner<'m, Scripted, ()> {
        self.battle.load(key);
        &mut self.battle
    }

    /// That of the node that was looked at last.
    pub(crate) fn state(&self) -> State<'_> {
        self.battle.state()
    }

    /// Of a battle that stops at the node. One that stops before a new round has timed out.
    pub(crate) fn battle_end(&mut self, node: NodeId, rounds: u32) -> Result<&BattleEnd, Fault> {
        let battle = self.at(node);
        battle.end_as(battle.state().outcome().unwrap_or(battle.model.timeout()), rounds);
        self.battle_end.read(&mut self.battle)?;
        Ok(&self.battle_end)
    }
}
