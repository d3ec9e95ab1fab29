//! Works out what each state is worth with no rounds left, then with one, and so on until that stops mattering.

use std::ops::Range;

use super::chain::Chain;
use crate::graph::Graph;
use crate::model::MOST_REPEATS;

/// Longer than any battle.
const FOR_EVER: f64 = 1e7;

/// What going round a loop inside a round counts as, so that a free action that changes nothing is never best.
const TIME_OF_A_LOOP: f64 = 1e-5;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct StateValue {
    pub(super) score: f64,
    /// How many more are played, on average.
    pub(super) rounds: f64,
}

pub(super) trait BranchEvaluator {
    /// The worth of a place with several branches, given theirs.
    fn judge(&mut self, place: usize, rounds_left: u32, options: &[StateValue]) -> StateValue;

    /// The worst score for whoever chooses in a loop. Starting there keeps the loop from confirming its own score.
    fn worst(&self, _members: Range<usize>) -> f64 {
        0.0
    }
}

pub(super) struct Induction<'a> {
    chain: &'a Chain,
    /// Present if each state belongs to one round.
    clocked: Option<&'a Graph>,
    worth: Vec<StateValue>,
    /// For the states that begin a round: their worth for the next sweep.
    ahead: Vec<StateValue>,
    options: Vec<StateValue>,
    /// How many rounds are left in the next sweep.
    rounds_left: u32,
    /// How far scores could still move if more rounds were left, once that is too little to go on for.
    pub(super) doubt: Option<f64>,
}

impl<'a> Induction<'a> {
    /// `payoff` scores the places where battles end. A timeout scores 0.
    pub(super) fn new(
        chain: &'a Chain,
        clocked: Option<&'a Graph>,
        payoff: impl Fn(usize) -> f64,
    ) -> Self {
        let mut worth = vec![StateValue::default(); chain.nodes.len()];
        (0..chain.inside.start).for_each(|place| worth[place].score = payoff(place));
        Self {
            chain,
            clocked,
            worth,
            ahead: Vec::new(),
            options: Vec::new(),
            rounds_left: 0,
            doubt: None,
        }
    }

    /// Works out the states inside a round for one more round left, and returns that number and those places.
    /// With `may_settle` it gives `None` as soon as further rounds change nothing.
    pub(super) fn sweep(
        &mut self,
        judge: &mut impl BranchEvaluator,
        may_settle: bool,
    ) -> Option<(u32, Range<usize>)> {
        let rounds_left = self.rounds_left;
        let round =
            self.chain.max_rounds.checked_sub(rounds_left).filter(|_| self.doubt.is_none())?;
        if rounds_left > 0 {
            let change = self.begin_round(round);
            let doubt = change.score * f64::from(round + 1);
            if may_settle
                && self.clocked.is_none()
                && (doubt < 1e-12 || change.score < 1e-15)
                && change.rounds < 1e-10
            {
                self.doubt = Some(doubt);
                return None;
            }
        }
        let places = self.of_round(self.chain.inside.clone(), round);
        let loops = &self.chain.loops
            [self.chain.loops.partition_point(|members| members.start < places.start)..];
        let mut next = places.start;
        for members in loops.iter().take_while(|members| members.start < places.end) {
            (next..members.start).for_each(|place| self.worth[place] = self.work_out(place, judge));
            self.work_out_loop(members.clone(), judge);
            next = members.end;
        }
        (next..places.end).for_each(|place| self.worth[place] = self.work_out(place, judge));
        self.rounds_left += 1;
        Some((rounds_left, places))
    }

    /// Those of `places` that can occur in a round, or at its end.
    fn of_round(&self, places: Range<usize>, round: u32) -> Range<usize> {
        let Some(graph) = self.clocked else { return places };
        let nodes = &self.chain.nodes[places.clone()];
        let later = |round: u32| -> usize {
            nodes.partition_point(|node| graph.nodes[node.index()].round >= round)
        };
        places.start + later(round + 1)..places.start + later(round)
    }

    /// Updates the states that begin the round after `round`, and returns the largest change.
    fn begin_round(&mut self, round: u32) -> StateValue {
        let places = self.of_round(self.chain.round_starts(), round);
        let mut ahead = std::mem::take(&mut self.ahead);
        ahead.extend(places.clone().map(|place| match self.chain.branches(place).next() {
            Some(branch) => {
                StateValue { rounds: self.of_branch(branch).rounds + 1.0, ..self.of_branch(branch) }
            }
            None => StateValue::default(),
        }));
        let change = places
            .zip(ahead.drain(..))
            .fold(StateValue::default(), |change, (place, new)| self.store(place, new, change));
        self.ahead = ahead;
        change
    }

    fn store(&mut self, place: usize, new: StateValue, change: StateValue) -> StateValue {
        let old = std::mem::replace(&mut self.worth[place], new);
        StateValue {
            score: change.score.max((new.score - old.score).abs()),
            rounds: change.rounds.max((new.rounds - old.rounds).abs()),
        }
    }

    #[inline(always)]
    fn work_out(&mut self, place: usize, judge: &mut impl BranchEvaluator) -> StateValue {
        let branches = self.chain.branches(place);
        if branches.len() == 1 {
            return self.of_branch(branches.start);
        }
        self.options.clear();
        for branch in branches {
            let worth = self.of_branch(branch);
            self.options.push(worth);
        }
        judge.judge(place, self.rounds_left, &self.options)
    }

    /// Scores are settled first, since they decide which options tie, and then times, each from its worst.
    fn work_out_loop(&mut self, members: Range<usize>, judge: &mut impl BranchEvaluator) {
        self.worth[members.clone()]
            .fill(StateValue { score: judge.worst(members.clone()), rounds: FOR_EVER });
        for timing in [false, true] {
            self.worth[members.clone()].iter_mut().for_each(|worth| worth.rounds = FOR_EVER);
            for _ in 0..MOST_REPEATS {
                let change = members.clone().fold(StateValue::default(), |change, place| {
                    let new = self.work_out(place, judge);
                    self.store(
                        place,
                        StateValue { rounds: FOR_EVER.min(new.rounds + TIME_OF_A_LOOP), ..new },
                        change,
                    )
                });
                if if timing { change.rounds < 1e-13 } else { change.score < 1e-18 } {
                    break;
                }
            }
        }
    }

    /// A branch's value, as of the last sweep.
    #[inline(always)]
    pub(super) fn of_branch(&self, branch: usize) -> StateValue {
        self.chain.edges(branch).iter().fold(StateValue::default(), |sum, edge| {
            let next = self.worth[edge.to.index()];
            StateValue {
                score: sum.score + edge.probability * next.score,
                rounds: sum.rounds + edge.probability * next.rounds,
            }
        })
    }

    pub(super) fn of_place(&self, place: usize) -> StateValue {
        self.worth[place]
    }
}
