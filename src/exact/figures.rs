//! The tables' sums, from following probability.

use super::chain::Chain;
use super::flow::{BranchPolicy, FlowError, FlowObserver, FlowResult, Mass, MassByTotal, flow};
use super::{Limits, Unsolved, refusal};
use crate::engine::{Cause, Fault, Mark, MaxHp, Phase};
use crate::graph::{Edge, ExploreError, Graph, OverBudget, Viewer};
use crate::model::{Kind, Model, Op};
use crate::progress::ProgressListener;
use crate::stats::Histogram;
use crate::tally::Tally;
use crate::timeline::{TeamStatus, Timeline};

/// How many pairs of a state and a running total the histograms of damage may pass along, in all.
const HISTOGRAM_WORK: u64 = 60_000_000;

/// A generous allowance for the rounding of floats, for each round followed.
const ROUNDING: f64 = 2e-15;

#[derive(Clone, Debug)]
pub(crate) struct Exact {
    /// Its total weight is 1, less what the error allows.
    pub(crate) tally: Tally<f64>,
    /// No share is further than this from the truth.
    pub(crate) error: f64,
    /// Some histogram of damage in a battle was wanted, but did not fit the budget.
    pub(crate) lacks_histograms: bool,
    pub(super) unexplored: f64,
    work: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Solver<'a> {
    pub(super) model: &'a Model,
    pub(super) graph: &'a Graph,
    pub(super) chain: &'a Chain,
    pub(super) limits: Limits,
    pub(super) progress: &'a dyn ProgressListener,
}

struct TallyWatcher<'a> {
    solver: Solver<'a>,
    viewer: Viewer<'a>,
    tally: Tally<f64>,
    timeline: Timeline<f64>,
    /// Each team's status, for each place that begins a round.
    standings: Vec<TeamStatus>,
    /// The probability that has passed along each branch.
    passed: Vec<f64>,
    fault: Option<Fault>,
}

impl FlowObserver<f64> for TallyWatcher<'_> {
    #[inline(always)]
    fn passed(&mut self, place: usize, branch: usize, round: u32, probability: f64) {
        self.passed[branch] += probability;
        if let Some(start) = place.checked_sub(self.solver.chain.round_starts().start) {
            let teams = self.solver.model.teams.len();
            let standings = self.standings[start * teams..][..teams].iter().copied();
            self.timeline.record_round(round, standings, probability);
        }
    }

    fn stopped(&mut self, place: usize, round: u32, &probability: &f64) {
        match self.viewer.battle_end(self.solver.chain.nodes[place], round) {
            Ok(battle_end) => self.tally.record_ending(battle_end, probability),
            Err(fault) => _ = self.fault.get_or_insert(fault),
        }
        self.timeline.record_ending(self.viewer.state(), probability);
    }

    fn round_over(&mut self, round: u32) -> Result<(), FlowError> {
        self.solver.progress.solving("following rounds", round.into());
        if self.solver.progress.is_cancelled() { Err(FlowError::Cancelled) } else { Ok(()) }
    }
}

/// Follows one measure of damage.
struct Totals {
    /// The damage that each list of marks adds.
    gains: Vec<u64>,
    histogram: Histogram<f64>,
}

impl FlowObserver<MassByTotal> for Totals {
    fn stopped(&mut self, _: usize, _: u32, spread: &MassByTotal) {
        spread.iter().for_each(|&(total, probability)| _ = self.histogram.add(total, probability));
    }

    fn gain(&self, edge: &Edge) -> u64 {
        self.gains[edge.marks as usize]
    }
}

impl Solver<'_> {
    /// Everything but the histograms of damage in a battle.
    pub(super) fn figures(self, branch_policy: &impl BranchPolicy) -> Result<Exact, Unsolved> {
        let Self { model, graph, chain, .. } = self;
        let (mut viewer, passed) = (Viewer::new(model, graph), vec![0.0; chain.branch_count()]);
        let mut standings = Vec::new();
        for &node in &chain.nodes[chain.round_starts()] {
            standings.extend(TeamStatus::of_each_team(viewer.at(node).state()));
        }
        let (tally, mut timeline) = (Tally::new(model), Timeline::new(model));
        timeline.has_hp_shares &= MaxHp::hidden_column(model).is_none();
        let mut counter =
            TallyWatcher { solver: self, viewer, tally, timeline, standings, passed, fault: None };
        let FlowResult { dropped, unexplored, rounds, work } =
            self.follow(branch_policy, &mut counter)?;
        if let Some(fault) = counter.fault {
            return Err(self.refuse(fault.into()));
        }
        let mut weights = vec![0.0; graph.marks.len()];
        for (branch, passed) in counter.passed.iter().enumerate() {
            chain
                .edges(branch)
                .iter()
                .for_each(|edge| weights[edge.marks as usize] += passed * edge.probability);
        }
        counter.tally.timeline = Some(counter.timeline);
        graph.record_marks(&weights, &mut counter.tally);
        let error = dropped + unexplored + ROUNDING * f64::from(rounds + 50);
        Ok(Exact { tally: counter.tally, error, lacks_histograms: false, unexplored, work })
    }

    pub(super) fn add_histograms(
        self,
        branch_policy: &impl BranchPolicy,
        wanted: bool,
        exact: &mut Exact,
    ) {
        let measures = if wanted { self.graph.measures(self.model) } else { Vec::new() };
        let varying = measures.iter().filter(|measure| !measure.is_always_zero()).count() as u64;
        let most_work = (HISTOGRAM_WORK / varying.max(1)).min(self.limits.max_memory / 64);
        for measure in measures {
            let mut totals = Totals { gains: Vec::new(), histogram: Histogram::default() };
            if measure.is_always_zero() {
                totals.histogram.add(0, 1.0);
            } else {
                totals.gains = measure.gains(self.graph);
                if exact.work > most_work
                    || self.flow(branch_policy, &mut totals, most_work).is_err()
                {
                    exact.lacks_histograms = true;
                    continue;
                }
            }
            measure
                .numbers
                .iter()
                .for_each(|&number| *exact.tally.per_battle(number) = totals.histogram.clone());
        }
    }

    pub(super) fn follow(
        self,
        branch_policy: &impl BranchPolicy,
        observer: &mut impl FlowObserver<f64>,
    ) -> Result<FlowResult, Unsolved> {
        self.flow(branch_policy, observer, self.limits.flow_work()).map_err(|error| {
            self.refuse(match error {
                FlowError::TooMuchWork => ExploreError::TooLarge(OverBudget::Work),
                FlowError::Cancelled => ExploreError::Cancelled,
                FlowError::Endless(place) => self.endless(place).into(),
            })
        })
    }

    fn flow<M: Mass>(
        self,
        branch_policy: &impl BranchPolicy,
        observer: &mut impl FlowObserver<M>,
        most_work: u64,
    ) -> Result<FlowResult, FlowError> {
        flow(
            self.chain,
            |place| self.graph.phase(self.chain.nodes[place]) == Phase::Over,
            branch_policy,
            observer,
            most_work,
        )
    }

    pub(super) fn refuse(self, stop: ExploreError) -> Unsolved {
        refusal::explain(stop, self.model, self.graph, self.limits)
    }

    /// Blames an action of the loop through a place.
    fn endless(self, place: usize) -> Fault {
        let Self { model, graph, chain, .. } = self;
        let members = chain
            .loops
            .iter()
            .find(|members| members.contains(&place))
            .cloned()
            .unwrap_or(place..place + 1);
        let edges = members
            .flat_map(|member| chain.branches(member))
            .flat_map(|branch| chain.edges(branch));
        let used =
            edges.flat_map(|edge| &graph.marks[edge.marks as usize]).find_map(|mark| match mark {
                Mark::Used(ability) => Some(model.abilities[ability.index()].site),
                _ => None,
            });
        let resting = Viewer::new(model, graph).at(chain.nodes[place]).state().is_resting();
        let advances =
            model.kinds.iter().any(|kind| kind.has_op(|op| matches!(op, Op::Advance(_))));
        let cause = match resting {
            true => Cause::EndlessRest,
            false if advances && !model.kinds.iter().any(Kind::can_act_again) => {
                Cause::TooManyTurnsAtOnce
            }
            false => Cause::EndlessTurn,
        };
        Fault { site: used.unwrap_or_default(), cause }
    }
}
