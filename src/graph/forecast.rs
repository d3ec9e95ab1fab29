//! A lower bound on what the whole graph would cost, from a sample of battles.
//!
//! If nearly every state that the battles meet is met only once, there must be many more that none has met. Chao's
//! estimator makes a bound of that, whatever the states' probabilities: with `f1` states met in one battle and `f2` in
//! two, at least `f1² / 2·f2` are unmet. The same holds if each state counts as what it costs.
//!
//! The battles are seeded, so the same fight always gets the same forecast.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::budget::{Budget, EDGE_BYTES, NODE_BYTES};
use super::{Graph, START, Stepper};
use crate::chance::{Chance, Seeded, Stream};
use crate::engine::{Choice, Phase};
use crate::progress::ProgressListener;

/// The work of the first sample. It is doubled so many times at most.
const FIRST_WORK: u64 = 1 << 16;
const DOUBLINGS: i32 = 7;

/// A fight is given up only if the bound is this many times its budget, which leaves room for the sample's luck.
const MARGIN: f64 = 1.25;

/// A few long battles may never meet, even in a small graph.
const LEAST_BATTLES_FOR_A_GUESS: u32 = 8;

/// A battle is followed through no more states than this.
const LONGEST_BATTLE: usize = 10_000;

/// The key of one state in so many is kept.
const KEPT_ONE_IN: u64 = 64;

/// Edges are counted for so many states, with at most so much work on each.
const STATES_EXPANDED: usize = 128;
const WORK_OF_EXPANDING: u64 = 1024;

/// What the graph needs at the least.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Forecast {
    pub(crate) states: f64,
    pub(crate) bytes: f64,
    pub(crate) work: f64,
}

impl Forecast {
    fn share_of(self, budget: Budget) -> f64 {
        (self.bytes / budget.bytes as f64).max(self.work / budget.work as f64)
    }
}

/// Some states, and the work of expanding them.
#[derive(Clone, Copy, Default)]
struct StateCount {
    states: f64,
    work: f64,
}

impl StateCount {
    fn add(&mut self, work: f32) {
        self.states += 1.0;
        self.work += f64::from(work);
    }
}

/// Two battles that meet may stay together to the end, so `twice` can be low by several of the `longest` battle.
fn estimate_unseen(once: f64, twice: f64, longest: f64) -> f64 {
    once * once / (2.0 * (twice.sqrt() + 3.0 * longest.sqrt()).powi(2))
}

struct StateVisits {
    battles: u32,
    last_battle: u32,
    /// The work of one path from it, over that path's probability. On average, that is the work of all its paths.
    work: f32,
}

pub(super) struct ForecastSample<'m> {
    stepper: Stepper<'m>,
    budget: Budget,
    start: Vec<u8>,
    /// By the hash of a key.
    visited: FxHashMap<u64, StateVisits>,
    pub(super) kept: Vec<Box<[u8]>>,
    battles: u32,
    /// The most that one battle has met.
    longest: StateCount,
    work: u64,
}

impl<'m> ForecastSample<'m> {
    pub(super) fn new(stepper: Stepper<'m>, graph: &Graph, budget: Budget) -> Self {
        let (start, (visited, kept)) = (graph.key(START).to_vec(), Default::default());
        Self {
            stepper,
            budget,
            start,
            visited,
            kept,
            battles: 0,
            longest: StateCount::default(),
            work: 0,
        }
    }

    /// The forecast, if it is well past the budget. Sampling stops as soon as it is, or is not going to be.
    pub(super) fn past_budget(&mut self, progress: &dyn ProgressListener) -> Option<Forecast> {
        let most_visited = (self.budget.bytes / 256) as usize;
        let mut last_share = 0.0;
        for doubling in 0..=DOUBLINGS {
            while self.work < FIRST_WORK << doubling && self.visited.len() <= most_visited {
                self.play_battle().filter(|()| !progress.is_cancelled())?;
            }
            let forecast = self.forecast()?;
            let share = forecast.share_of(self.budget);
            if share > MARGIN {
                return Some(forecast);
            }
            if share * (share / last_share).max(2.0).powi(DOUBLINGS - doubling) < MARGIN {
                break;
            }
            last_share = share;
        }
        None
    }

    /// Whether a sample of about so much work suggests a graph far past the budget. It is a guess, and not a bound.
    pub(super) fn seems_hopeless(&mut self, work: u64) -> bool {
        while self.work < work {
            if self.play_battle().is_none() {
                return false;
            }
        }
        let [met, once, twice] = self.counts();
        let unseen = once.states * once.states / (2.0 * (twice.states + 1.0));
        let work = met.work + unseen * once.work / once.states.max(1.0);
        self.battles >= LEAST_BATTLES_FOR_A_GUESS && work > self.budget.work as f64
    }

    /// Takes options at random. It gives `None` at a fault, or at too many dice, which exploring reports itself.
    fn play_battle(&mut self) -> Option<()> {
        self.battles += 1;
        let mut picks = Seeded::new(Stream::new(0), self.battles.into());
        self.stepper
            .battle
            .chance
            .draw_with(Some(Seeded::new(Stream::new(1), self.battles.into())));
        let (mut from, mut options) = (self.start.clone(), Vec::new());
        let mut rounds_left = self.stepper.battle.model.max_rounds;
        let mut met = StateCount::default();
        for _ in 0..LONGEST_BATTLE {
            match Phase::of_key(&from) {
                Phase::Over => break,
                Phase::NewRound if rounds_left == 0 => break,
                Phase::NewRound => rounds_left -= 1,
                _ => {}
            }
            self.list_options(&from, &mut options)?;
            self.stepper.battle.chance.first_path();
            let work = self.play(&from, options[picks.below(options.len() as u64) as usize])?;
            let paths = options.len() as f64 / self.stepper.battle.chance.probability();
            met.add(self.record_visit(&from, work as f64 * paths));
            self.work += work;
            if self.work > FIRST_WORK << DOUBLINGS {
                break;
            }
            from.clone_from(&self.stepper.key);
        }
        let StateCount { states, work } = self.longest;
        self.longest = StateCount { states: states.max(met.states), work: work.max(met.work) };
        Some(())
    }

    /// A state that asks nothing has the one option `None`.
    fn list_options(&mut self, key: &[u8], options: &mut Vec<Option<Choice>>) -> Option<()> {
        options.clear();
        if Phase::of_key(key) == Phase::Ask {
            let mut choices = Vec::new();
            self.stepper.go_to(key);
            self.stepper.battle.options(&mut choices).ok()?;
            options.extend(choices.into_iter().map(Some));
        } else {
            options.push(None);
        }
        Some(())
    }

    /// Gives the path's work.
    fn play(&mut self, from: &[u8], option: Option<Choice>) -> Option<u64> {
        self.stepper.play(from, option).ok()?;
        (!self.stepper.battle.chance.is_incomplete()).then(|| self.stepper.work())
    }

    /// Gives the work that is put down for the state.
    fn record_visit(&mut self, key: &[u8], work: f64) -> f32 {
        let hash = FxBuildHasher.hash_one(key);
        let visits = self.visited.entry(hash).or_insert_with(|| {
            self.kept.extend(hash.is_multiple_of(KEPT_ONE_IN).then(|| key.into()));
            // With this cap, no few unlikely paths can spend the budget between them.
            let work = work.min(self.budget.work as f64 / 256.0) as f32;
            StateVisits { battles: 0, last_battle: 0, work }
        });
        visits.battles += u32::from(visits.last_battle != self.battles);
        visits.last_battle = self.battles;
        visits.work
    }

    /// All the states that were met, those met in one battle, and those met in two.
    fn counts(&self) -> [StateCount; 3] {
        let [mut met, mut once, mut twice] = [StateCount::default(); 3];
        for visits in self.visited.values() {
            met.add(visits.work);
            match visits.battles {
                1 => once.add(visits.work),
                2 => twice.add(visits.work),
                _ => {}
            }
        }
        [met, once, twice]
    }

    fn forecast(&mut self) -> Option<Forecast> {
        let [met, once, twice] = self.counts();
        let unmet_states = estimate_unseen(once.states, twice.states, self.longest.states);
        Some(Forecast {
            states: met.states + unmet_states,
            bytes: met.states * NODE_BYTES as f64 + unmet_states * self.mean_root_bytes()?.powi(2),
            work: met.work + estimate_unseen(once.work, twice.work, self.longest.work),
        })
    }

    /// The mean square root of the bytes that a state met once takes, with its edges. The bound holds for its
    /// square, as it would not for the plain mean.
    fn mean_root_bytes(&mut self) -> Option<f64> {
        let is_rare =
            |key: &&[u8]| -> bool { self.visited[&FxBuildHasher.hash_one(*key)].battles == 1 };
        let rare = self.kept.iter().map(|key| &key[..]).filter(is_rare);
        let rare: Vec<Box<[u8]>> = rare.take(STATES_EXPANDED).map(Box::from).collect();
        if rare.len() < STATES_EXPANDED {
            return Some((NODE_BYTES as f64).sqrt());
        }
        let mut sum = 0.0;
        for key in &rare {
            sum += ((key.len() + NODE_BYTES + self.count_edges(key)? * EDGE_BYTES) as f64).sqrt();
        }
        Some(sum / rare.len() as f64)
    }

    fn count_edges(&mut self, from: &[u8]) -> Option<usize> {
        let (mut options, mut edges, mut work) = (Vec::new(), FxHashSet::default(), 0);
        self.stepper.battle.chance.draw_with(None);
        self.list_options(from, &mut options)?;
        for (branch, &option) in options.iter().enumerate() {
            self.stepper.battle.chance.first_path();
            while work < WORK_OF_EXPANDING {
                work += self.play(from, option)?;
                let Stepper { battle, key, .. } = &mut self.stepper;
                edges.insert(FxBuildHasher.hash_one((branch, key, &battle.observer)));
                if !battle.chance.next_path() {
                    break;
                }
            }
        }
        Some(edges.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Explorer;
    use crate::scenario::ScenarioDefinition;

    const AMPLE: Budget = Budget {
        work: 1 << 40,
        paths: 1 << 30,
        paths_before_estimate: 1 << 30,
        work_before_guess: None,
        bytes: 1 << 40,
        dice: 1e9,
    };

    /// A small sample's forecast of states, bytes and work, each as a share of what the whole graph takes.
    fn shares(text: &str) -> [f64; 3] {
        let model = ScenarioDefinition::parse("game", text).unwrap().build(&[]).unwrap();
        let mut explorer = Explorer::new(&model, AMPLE);
        explorer.explore(0.0, &()).unwrap();
        let graph = &explorer.graph;
        let mut sample = ForecastSample::new(Stepper::new(&model, graph, AMPLE.dice), graph, AMPLE);
        while sample.work < 20_000 {
            sample.play_battle().unwrap();
        }
        let Forecast { states, bytes, work } = sample.forecast().unwrap();
        [
            states / graph.nodes.len() as f64,
            bytes / explorer.bytes() as f64,
            work / explorer.work as f64,
        ]
    }

    #[test]
    fn a_forecast_is_of_the_right_size_where_all_states_are_equally_likely() {
        let shares = shares(
            r#"
            teams = { left = "a", right = "b" }
            rules.max_rounds = 4
            units.a = { stats = { hp = 1000 }, actions = "attack" }
            units.b = { stats = { hp = 1000 }, actions = "attack" }
            actions.attack = { damage = "if(round == 1, d200, 0)" }
            "#,
        );
        assert!(shares.iter().all(|share| (0.25..=1.1).contains(share)), "{shares:?}");
    }

    #[test]
    fn a_forecast_is_a_lower_bound() {
        let duel = |hp: u32, policy: &str, attack: &str| {
            format!(
                r#"
                teams = {{ left = "a", right = "b" }}
                rules.max_rounds = 1000
                units.a = {{ stats = {{ hp = {hp} }}, actions = ["attack", "jab"], policy = "{policy}" }}
                units.b = {{ stats = {{ hp = {hp} }}, actions = "attack" }}
                actions.attack = {{ {attack} }}
                actions.jab = {{ damage = 1 }}
                "#
            )
        };
        for game in [
            duel(60, "random", r#"hit = "70%", damage = "2d4""#),
            duel(60, "optimal", r#"hit = "10%", damage = "successes(4, 90%)""#),
            // A few long battles, none of which meets another.
            duel(900, "always-attack", r#"damage = "if(round == 1, d12, 1)""#),
        ] {
            let shares = shares(&game);
            assert!(shares.iter().all(|&share| share <= 1.0), "{shares:?} in {game}");
        }
    }
}
