//! The loop that plays battles from a table.

use std::ops::Range;

use rand::Rng;
use rand_pcg::Pcg64Mcg;

use super::path_dag::SlotRange;
use super::{Gains, Hops, add};
use crate::chance::Stream;
use crate::diagnostic::Diagnostic;
use crate::engine::Fault;
use crate::graph::{START, Viewer};
use crate::ids::{NodeId, OutcomeId};
use crate::model::Model;
use crate::sample::Worker;
use crate::stats::{Bin, Distribution, Histogram};
use crate::tally::Tally;

/// How many battles are interleaved. A `u8` numbers them, so indexing needs no check.
const BATCH: usize = 256;

#[derive(Clone)]
struct ActiveBattle<const LANES: usize> {
    generator: Pcg64Mcg,
    gains: Gains<LANES>,
    slot_range: SlotRange,
    last_hop: u32,
}

/// The battles that stopped at one node.
#[derive(Clone, Default)]
struct TerminalCounts {
    rounds: Distribution<u64>,
    /// Known once one has.
    outcome: Option<OutcomeId>,
}

pub(super) struct Walker<'a, const LANES: usize> {
    table: &'a Hops<'a, LANES>,
    runners: Box<[ActiveBattle<LANES>; BATCH]>,
    /// For each slot.
    hops_taken: Vec<u64>,
    /// For each path end: hops that `max_rounds` cut short there.
    hops_cut: Vec<u64>,
    /// For each node.
    stops: Vec<TerminalCounts>,
    /// For each lane after the first.
    damage: Vec<Histogram<u64>>,
    viewer: Viewer<'a>,
    tally: Tally<u64>,
}

impl<'a, const LANES: usize> Walker<'a, LANES> {
    pub(super) fn new(table: &'a Hops<'a, LANES>) -> Self {
        let idle = ActiveBattle {
            generator: Pcg64Mcg::new(0),
            gains: [0; LANES],
            slot_range: table.dag.slot_range(START),
            last_hop: 0,
        };
        Self {
            table,
            runners: Box::new(std::array::from_fn(|_| idle.clone())),
            hops_taken: vec![0; table.hops.len()],
            hops_cut: vec![0; table.gains.len()],
            stops: vec![TerminalCounts::default(); table.graph.nodes.len()],
            damage: table
                .measures
                .iter()
                .filter(|measure| !measure.is_always_zero())
                .map(|_| Histogram::default())
                .collect(),
            viewer: Viewer::new(table.model, &table.graph),
            tally: Tally::new(table.model),
        }
    }

    /// Plays `count` battles to their ends. No branch in here depends on the dice.
    #[inline(never)]
    fn run(&mut self, stream: Stream, first: u64, count: usize) {
        let Hops { model, dag, hops, .. } = self.table;
        let (max_rounds, start) = (model.max_rounds, dag.slot_range(START));
        let (hops, slots) = (&hops[..], &dag.slots[..hops.len()]);
        let (runners, taken) = (&mut *self.runners, &mut self.hops_taken[..hops.len()]);
        // For each battle still going: its runner, the slot that it drew, and whether it goes on after that.
        let (mut going, mut drawn, mut goes_on) = ([0u8; BATCH], [0u32; BATCH], [false; BATCH]);
        for (index, runner) in runners[..count].iter_mut().enumerate() {
            let mut generator = stream.battle(first + index as u64);
            (going[index], drawn[index]) = (index as u8, start.hop(slots, generator.next_u64()));
            (runner.generator, runner.gains) = (generator, [0; LANES]);
        }
        // Short loops keep many reads in flight, and keep the counting from waiting on the sorting out.
        let mut left = count;
        while left > 0 {
            for ((&index, &slot), goes_on) in going[..left].iter().zip(&drawn).zip(&mut goes_on) {
                let (runner, hop) = (&mut runners[usize::from(index)], &hops[slot as usize]);
                taken[slot as usize] += 1;
                (runner.gains, runner.slot_range, runner.last_hop) =
                    (add(runner.gains, hop.gains), hop.next, slot);
                *goes_on = (hop.next.width != 0) & (runner.gains[0] <= max_rounds);
            }
            let were_going = going;
            for (&index, &goes_on) in were_going[..std::mem::take(&mut left)].iter().zip(&goes_on) {
                going[left % BATCH] = index;
                left += usize::from(goes_on);
            }
            for (&index, slot) in going[..left].iter().zip(&mut drawn) {
                let runner = &mut runners[usize::from(index)];
                *slot = runner.slot_range.hop(slots, runner.generator.next_u64());
            }
        }
    }

    /// Counts a finished runner's battle, and gives its outcome.
    #[inline(always)]
    fn count(&mut self, runner: usize, battle: u64) -> Result<Option<OutcomeId>, Fault> {
        let ActiveBattle { mut gains, slot_range, last_hop, .. } = self.runners[runner];
        let (mut node, last_hop) = (NodeId(slot_range.first), last_hop as usize);
        if gains[0] > self.table.model.max_rounds {
            let path_end;
            (path_end, gains) =
                self.table.cut(last_hop, gains, &mut self.runners[runner].generator);
            node = self.table.dag.path_ends[path_end].node;
            self.hops_taken[last_hop] -= 1;
            self.hops_cut[path_end] += 1;
        }
        for (histogram, &gain) in self.damage.iter_mut().zip(&gains[1..]) {
            histogram.add(gain.into(), 1);
        }
        let stop = &mut self.stops[node.index()];
        if stop.rounds.add(gains[0].into(), 1) {
            return self.count_first(node, gains[0], battle).map(Some);
        }
        Ok(stop.outcome)
    }

    /// A worker's battles come in order, so the first to end some way is the lowest, and the first whose metric fails.
    #[cold]
    fn count_first(&mut self, node: NodeId, rounds: u32, battle: u64) -> Result<OutcomeId, Fault> {
        let outcome = self.viewer.battle_end(node, rounds)?.outcome;
        self.tally.outcomes[outcome.index()].offer_example(battle);
        Ok(*self.stops[node.index()].outcome.insert(outcome))
    }

    /// Passes each path end's hops down to its root, counting the marks of the edges on the way.
    fn count_marks(&mut self) {
        let Hops { graph, dag, .. } = self.table;
        let (passed, mut weights) = (&mut self.hops_cut, vec![0; graph.marks.len()]);
        dag.leaves
            .iter()
            .zip(&self.hops_taken)
            .for_each(|(&leaf, taken)| passed[leaf as usize] += taken);
        for index in (0..dag.path_ends.len()).rev() {
            if let Some((parent, edge)) = dag.any_way_to(index) {
                passed[parent] += passed[index];
                weights[graph.edges[edge].marks as usize] += passed[index];
            }
        }
        graph.record_marks(&weights, &mut self.tally);
    }
}

impl<const LANES: usize> Worker for Walker<'_, LANES> {
    fn play(
        &mut self,
        stream: Stream,
        battles: Range<u64>,
        mut wins: Option<&mut Vec<bool>>,
    ) -> Result<(), (u64, Diagnostic)> {
        for first in battles.clone().step_by(BATCH) {
            let count = (battles.end - first).min(BATCH as u64) as usize;
            self.run(stream, first, count);
            for (runner, battle) in (0..count).zip(first..) {
                let outcome = self
                    .count(runner, battle)
                    .map_err(|fault| (battle, fault.explain(self.table.model)))?;
                if let Some(wins) = &mut wins {
                    wins.push(outcome == Some(Model::WIN));
                }
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Tally<u64> {
        self.count_marks();
        let mut battles = 0;
        for (node, stop) in
            self.table.graph.node_ids().zip(&self.stops).filter(|(_, stop)| stop.outcome.is_some())
        {
            for Bin { low: rounds, weight, .. } in stop.rounds.bins() {
                let battle_end = self
                    .viewer
                    .battle_end(node, rounds as u32)
                    .expect("it was read when it first occurred");
                self.tally.record_ending(battle_end, weight);
                battles += weight;
            }
        }
        for (lane, measure) in self.table.measures.iter().enumerate() {
            for &number in &measure.numbers {
                match self.damage.get(lane) {
                    Some(histogram) => self.tally.per_battle(number).merge(histogram),
                    None => _ = self.tally.per_battle(number).add(0, battles),
                }
            }
        }
        self.tally
    }
}
