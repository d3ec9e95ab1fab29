//! Builds the graph, round by round, until it is whole or past its budget.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::budget::{Budget, EDGE_BYTES, NODE_BYTES};
use super::forecast::{Forecast, ForecastSample};
use super::{Edge, Graph, GraphNode, START, Stepper};
use crate::engine::{Choice, Compiled, Fault, Mark, Mode, Phase};
use crate::ids::NodeId;
use crate::model::Model;
use crate::progress::ProgressListener;

/// After this much work, a forecast decides whether to go on. A cheaper graph is not worth one.
const WORK_BEFORE_FORECAST: u64 = 1 << 20;

/// The most multiplications that a forecast spends on the odds of dice pools.
const FORECAST_DICE: f64 = 1e8;

const WORK_BETWEEN_REPORTS: u64 = 1 << 15;

/// Below this many nodes nothing is passed over, however unlikely.
const SMALL: usize = 100_000;

#[derive(Clone, Copy, Debug)]
pub(crate) enum OverBudget {
    Memory,
    Work,
    /// From this node.
    Paths(NodeId),
    Dice,
    /// A sample of battles shows that memory or work would run out.
    Foreseen(Forecast),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ExploreError {
    TooLarge(OverBudget),
    Fault(Fault),
    Cancelled,
}

impl From<Fault> for ExploreError {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

pub(crate) struct Explorer<'m> {
    pub(crate) graph: Graph,
    stepper: Stepper<'m>,
    budget: Budget,
    progress: &'m dyn ProgressListener,
    pub(super) work: u64,
    mark_count: usize,
    /// The edges of the branch under way, by destination and marks.
    merged: FxHashMap<(NodeId, u32), usize>,
    from: Vec<u8>,
}

impl<'m> Explorer<'m> {
    pub(crate) fn new(model: &'m Model, budget: Budget) -> Self {
        let graph = Graph::new(Compiled::new(model, Mode::Explore));
        let mut stepper = Stepper::new(model, &graph, budget.dice);
        stepper.battle.save(&mut stepper.key);
        let merged = FxHashMap::default();
        let mut explorer = Self {
            graph,
            stepper,
            budget,
            progress: &(),
            work: 0,
            mark_count: 0,
            merged,
            from: Vec::new(),
        };
        explorer.reached();
        explorer
    }

    /// Also records, at each choice, what the unit's own plan would do.
    pub(crate) fn studying(mut self) -> Self {
        self.stepper.pauses_at_every_choice = true;
        self
    }

    /// Expands every state that `max_rounds` allows, except that a large graph passes over those that seem
    /// less likely than `floor`. It may be called again with a lower floor.
    pub(crate) fn explore(
        &mut self,
        floor: f64,
        progress: &'m dyn ProgressListener,
    ) -> Result<(), ExploreError> {
        self.progress = progress;
        let max_rounds = self.stepper.battle.model.max_rounds;
        let (mut likelihood, mut seen) = (vec![1.0], FixedBitSet::new());
        let (mut this_round, mut next_round) = (VecDeque::from([START]), VecDeque::new());
        for round in 0..=max_rounds {
            while let Some(node) = this_round.pop_front() {
                if self.graph.branches(node).is_empty() {
                    self.expand(node)?;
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

    fn expand(&mut self, node: NodeId) -> Result<(), ExploreError> {
        self.from.clear();
        self.from.extend_from_slice(self.graph.key(node));
        let first = self.graph.branch_ends.len();
        if self.graph.phase(node) == Phase::Ask {
            let mut options = Vec::new();
            self.stepper.go_to(&self.from);
            self.stepper.battle.options(&mut options)?;
            if self.stepper.pauses_at_every_choice {
                self.record_plan_chances(node, &mut options)?;
            }
            options.into_iter().try_for_each(|choice| self.branch(node, Some(choice)))?;
        } else {
            self.branch(node, None)?;
        }
        self.graph.nodes[node.index()].branches = first as u32..self.graph.branch_ends.len() as u32;
        Ok(())
    }

    /// A plan may pass where perfect play must act, which adds an option.
    fn record_plan_chances(
        &mut self,
        node: NodeId,
        options: &mut Vec<Choice>,
    ) -> Result<(), ExploreError> {
        let first = self.graph.branch_ends.len();
        self.graph.plan_chances.resize(first + options.len(), 0.0);
        self.each_path(node, |explorer| {
            let choice = explorer.stepper.battle.plan_choice()?;
            let option = options.iter().position(|&option| option == choice).unwrap_or_else(|| {
                explorer.graph.idle.grow_and_insert(first + options.len());
                explorer.graph.plan_chances.push(0.0);
                options.push(choice);
                options.len() - 1
            });
            explorer.graph.plan_chances[first + option] +=
                explorer.stepper.battle.chance.probability();
            Ok(())
        })
    }

    fn branch(&mut self, node: NodeId, choice: Option<Choice>) -> Result<(), ExploreError> {
        // Clearing takes as long as the map has ever been large.
        self.merged.clear();
        self.merged.shrink_to(256);
        self.each_path(node, |explorer| {
            explorer.stepper.play(&explorer.from, choice)?;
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
    ) -> Result<(), ExploreError> {
        self.stepper.battle.chance.first_path();
        for paths in 1.. {
            let played = play(self);
            let battle = &self.stepper.battle;
            if battle.chance.is_incomplete() {
                return Err(ExploreError::TooLarge(OverBudget::Dice));
            }
            played?;
            self.graph.most_steps = self.graph.most_steps.max(battle.state().steps_run());
            let is_hopeless = paths >= self.budget.paths_before_estimate
                && battle.chance.breadth() > 100.0 * self.budget.paths as f64;
            if paths > self.budget.paths || is_hopeless {
                return Err(ExploreError::TooLarge(OverBudget::Paths(node)));
            }
            self.spend(self.stepper.work())?;
            if !self.stepper.battle.chance.next_path() {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn bytes(&self) -> u64 {
        let Graph { keys, nodes, edges, .. } = &self.graph;
        let bytes = keys.byte_count()
            + nodes.len() * NODE_BYTES
            + edges.len() * EDGE_BYTES
            + self.mark_count * size_of::<Mark>();
        bytes as u64
    }

    fn spend(&mut self, work: u64) -> Result<(), ExploreError> {
        let (Graph { nodes, edges, .. }, bytes) = (&self.graph, self.bytes());
        let before = self.work;
        self.work += work;
        // Nodes, edges and branches are numbered in 32 bits.
        if bytes > self.budget.bytes || edges.len() >= u32::MAX as usize / 2 {
            return Err(ExploreError::TooLarge(OverBudget::Memory));
        }
        if self.work > self.budget.work {
            return Err(ExploreError::TooLarge(OverBudget::Work));
        }
        if self.budget.work_before_guess.is_some_and(|work| (before..self.work).contains(&work))
            && self.sample().seems_hopeless(self.work)
        {
            return Err(ExploreError::TooLarge(OverBudget::Work));
        }
        if before / WORK_BETWEEN_REPORTS < self.work / WORK_BETWEEN_REPORTS {
            self.progress.exploring(nodes.len() as u64, bytes, self.budget.bytes);
            if (before..self.work).contains(&(WORK_BEFORE_FORECAST - 1)) {
                self.look_ahead()?;
            }
            if self.progress.is_cancelled() {
                return Err(ExploreError::Cancelled);
            }
        }
        Ok(())
    }

    fn sample(&self) -> ForecastSample<'m> {
        let mut stepper = Stepper::new(
            self.stepper.battle.model,
            &self.graph,
            FORECAST_DICE.min(self.budget.dice),
        );
        stepper.pauses_at_every_choice = self.stepper.pauses_at_every_choice;
        ForecastSample::new(stepper, &self.graph, self.budget)
    }

    fn look_ahead(&mut self) -> Result<(), ExploreError> {
        let mut sample = self.sample();
        let Some(forecast) = sample.past_budget(self.progress) else { return Ok(()) };
        self.graph.sampled = sample.kept;
        Err(ExploreError::TooLarge(OverBudget::Foreseen(forecast)))
    }

    fn add_edge(&mut self) {
        let to = self.reached();
        let (battle, graph) = (&self.stepper.battle, &mut self.graph);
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
        let (key, graph) = (&self.stepper.key, &mut self.graph);
        graph.find(key).unwrap_or_else(|| {
            let round = if graph.nodes.is_empty() { 0 } else { u32::MAX };
            graph.nodes.push(GraphNode { phase: Phase::of_key(key), round, branches: 0..0 });
            graph.keys.add(key)
        })
    }
}
