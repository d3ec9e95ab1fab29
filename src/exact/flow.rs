//! Follows probability through the chain, round by round.

use std::ops::Range;

use super::chain::Chain;
use crate::graph::Edge;
use crate::model::MOST_REPEATS;

/// Following stops when the battles still going are less likely than this.
const LAST_DROP: f64 = 1e-16;
/// Probability that goes round a loop inside one round is dropped below this.
const LAST_DROP_IN_A_LOOP: f64 = 1e-24;

/// What flows: bare probability, or probability split by some running total.
pub(super) trait Mass: Default {
    fn certain() -> Self;

    /// Tidies it before it is passed on, and returns its probability and its size.
    fn settle(&mut self) -> (f64, u64);

    /// Adds a share of `from`, whose running total has grown by `gain`.
    fn receive(&mut self, from: &Self, share: f64, gain: u64);
}

impl Mass for f64 {
    fn certain() -> Self {
        1.0
    }

    fn settle(&mut self) -> (f64, u64) {
        (*self, 1)
    }

    fn receive(&mut self, from: &Self, share: f64, _: u64) {
        *self += from * share;
    }
}

/// Probability by running total.
pub(super) type MassByTotal = Vec<(u64, f64)>;

impl Mass for MassByTotal {
    fn certain() -> Self {
        vec![(0, 1.0)]
    }

    fn settle(&mut self) -> (f64, u64) {
        self.sort_by_key(|&(total, _)| total);
        self.dedup_by(|later, kept| {
            kept.1 += if later.0 == kept.0 { later.1 } else { 0.0 };
            later.0 == kept.0
        });
        (self.iter().map(|(_, probability)| probability).sum(), self.len() as u64)
    }

    fn receive(&mut self, from: &Self, share: f64, gain: u64) {
        self.extend(
            from.iter()
                .map(|&(total, probability)| (total.saturating_add(gain), probability * share)),
        );
    }
}

/// Decides at states with several branches.
pub(super) trait BranchPolicy {
    /// Calls `take` with each option taken and its probability.
    fn steer(&self, place: usize, round: u32, take: impl FnMut(usize, f64));
}

pub(super) struct NoChoices;

impl BranchPolicy for NoChoices {
    fn steer(&self, _: usize, _: u32, mut take: impl FnMut(usize, f64)) {
        take(0, 1.0);
    }
}

pub(super) trait FlowObserver<M> {
    /// Probability passed along a branch.
    fn passed(&mut self, _place: usize, _branch: usize, _round: u32, _probability: f64) {}

    /// Battles stopped at a place, having ended or timed out.
    fn stopped(&mut self, place: usize, round: u32, mass: &M);

    /// What an edge adds to the running total.
    fn gain(&self, _edge: &Edge) -> u64 {
        0
    }

    fn round_over(&mut self, _round: u32) -> Result<(), FlowError> {
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum FlowError {
    TooMuchWork,
    Cancelled,
    /// A turn or a rest goes on past the limit, through this place.
    Endless(usize),
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct FlowResult {
    /// Probability that was not followed to the end, for being so small.
    pub(super) dropped: f64,
    /// Probability that reached states with no edges yet.
    pub(super) unexplored: f64,
    pub(super) rounds: u32,
    pub(super) work: u64,
}

/// The places in a range that hold probability. It hands them out from the highest down.
struct ActiveSet {
    words: Vec<u64>,
    /// Outside these words, all are 0.
    span: Range<usize>,
}

impl ActiveSet {
    fn new(places: usize) -> Self {
        Self { words: vec![0; places.div_ceil(64)], span: 0..0 }
    }

    #[inline(always)]
    fn insert(&mut self, place: usize) {
        let word = place / 64;
        self.words[word] |= 1 << (place % 64);
        self.span = if self.span.is_empty() {
            word..word + 1
        } else {
            self.span.start.min(word)..self.span.end.max(word + 1)
        };
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<usize> {
        while !self.span.is_empty() {
            let word = self.span.end - 1;
            if let Some(bit) = self.words[word].checked_ilog2() {
                self.words[word] ^= 1 << bit;
                return Some(word * 64 + bit as usize);
            }
            self.span.end = word;
        }
        None
    }
}

struct Flow<'a, M, S, W> {
    chain: &'a Chain,
    branch_policy: &'a S,
    observer: &'a mut W,
    masses: Vec<M>,
    ends: ActiveSet,
    inside: ActiveSet,
    /// Places inside the round that a loop led back to, for the next pass.
    looped: ActiveSet,
    starts: ActiveSet,
    flowed: FlowResult,
    most_work: u64,
}

/// `is_end` tells a finished battle from an unexplored state.
pub(super) fn flow<M: Mass, S: BranchPolicy, W: FlowObserver<M>>(
    chain: &Chain,
    is_end: impl Fn(usize) -> bool,
    branch_policy: &S,
    observer: &mut W,
    most_work: u64,
) -> Result<FlowResult, FlowError> {
    let masses = chain.nodes.iter().map(|_| M::default()).collect();
    let [ends, inside, looped, starts] = [(); 4].map(|()| ActiveSet::new(chain.nodes.len()));
    let mut flow = Flow {
        chain,
        branch_policy,
        observer,
        masses,
        ends,
        inside,
        looped,
        starts,
        flowed: FlowResult::default(),
        most_work,
    };
    flow.masses[chain.start()] = M::certain();
    flow.inside.insert(chain.start());
    let mut going = Vec::new();
    for round in 0.. {
        flow.finish_round(round)?;
        while let Some(place) = flow.ends.pop() {
            let (mass, probability, _) = flow.take(place);
            if is_end(place) {
                flow.observer.stopped(place, round, &mass)
            } else {
                flow.flowed.unexplored += probability
            }
        }
        flow.observer.round_over(round)?;
        going.extend(std::iter::from_fn(|| {
            flow.starts.pop().map(|place| (place, flow.take(place)))
        }));
        let still_going: f64 = going.iter().map(|(_, (_, probability, _))| probability).sum();
        flow.flowed.rounds = round;
        if round == chain.max_rounds {
            going.iter().for_each(|(place, (mass, ..))| flow.observer.stopped(*place, round, mass));
            break;
        }
        if still_going < LAST_DROP {
            flow.flowed.dropped += still_going;
            break;
        }
        going.drain(..).try_for_each(|(place, taken)| flow.pass_on(place, round + 1, taken))?;
    }
    Ok(flow.flowed)
}

impl<M: Mass, S: BranchPolicy, W: FlowObserver<M>> Flow<'_, M, S, W> {
    #[inline(always)]
    fn take(&mut self, place: usize) -> (M, f64, u64) {
        let mut mass = std::mem::take(&mut self.masses[place]);
        let (probability, size) = mass.settle();
        (mass, probability, size)
    }

    /// One pass does it, unless the round has loops.
    fn finish_round(&mut self, round: u32) -> Result<(), FlowError> {
        for pass in 0.. {
            while let Some(place) = self.inside.pop() {
                let taken = self.take(place);
                match taken.1 {
                    probability if pass == MOST_REPEATS && probability > 1e-13 => {
                        return Err(FlowError::Endless(place));
                    }
                    probability
                        if pass == MOST_REPEATS
                            || (pass > 0 && probability < LAST_DROP_IN_A_LOOP) =>
                    {
                        self.flowed.dropped += probability;
                    }
                    _ => self.pass_on(place, round, taken)?,
                }
            }
            if self.looped.span.is_empty() {
                break;
            }
            std::mem::swap(&mut self.inside, &mut self.looped);
        }
        Ok(())
    }

    #[inline(always)]
    fn pass_on(
        &mut self,
        place: usize,
        round: u32,
        (mass, probability, size): (M, f64, u64),
    ) -> Result<(), FlowError> {
        let (chain, branch_policy) = (self.chain, self.branch_policy);
        let branches = chain.branches(place);
        if branches.is_empty() {
            self.flowed.unexplored += probability;
            return Ok(());
        }
        let mut take = |option: usize, share: f64| {
            let branch = branches.start + option;
            self.observer.passed(place, branch, round, probability * share);
            for edge in chain.edges(branch) {
                let to = edge.to.index();
                self.masses[to].receive(&mass, share * edge.probability, self.observer.gain(edge));
                match to {
                    _ if to >= chain.inside.end => self.starts.insert(to),
                    _ if to < chain.inside.start => self.ends.insert(to),
                    _ if to >= place => self.looped.insert(to),
                    _ => self.inside.insert(to),
                }
            }
            self.flowed.work += size * chain.edges(branch).len() as u64;
        };
        if branches.len() == 1 {
            take(0, 1.0)
        } else {
            branch_policy.steer(place, round, take)
        }
        if self.flowed.work > self.most_work { Err(FlowError::TooMuchWork) } else { Ok(()) }
    }
}
