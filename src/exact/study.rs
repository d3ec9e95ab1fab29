//! What perfect play does in each situation, and where a unit's own plan does worse.

use std::ops::RangeInclusive;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::flow::{BranchPolicy, FlowObserver};
use super::induction::Induction;
use super::{Limits, Perfect, Unsolved};
use crate::engine::Phase;
use crate::graph::{ExploreError, OverBudget, Viewer};
use crate::ids::{NodeId, TeamId, UnitId};
use crate::model::Model;
use crate::progress::ProgressListener;

/// Options whose chances differ by less than this are equally good.
const SLIGHT: f64 = 1e-10;

/// Options are numbered as the engine lists them. One past the last is a pass that only a plan would take.
#[derive(Clone, Debug)]
pub(crate) struct BestChoice {
    pub(crate) node: NodeId,
    pub(crate) rounds: RangeInclusive<u32>,
    /// An option, and its team's chance to win in the first of those rounds.
    pub(crate) best: (usize, f64),
    pub(crate) runner_up: (usize, f64),
    /// How often this choice comes up in a battle of perfect play.
    pub(crate) visits: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Mistake {
    pub(crate) node: NodeId,
    /// Absent if the round does not matter.
    pub(crate) rounds: Option<RangeInclusive<u32>>,
    pub(crate) chosen: usize,
    pub(crate) better: usize,
    /// How often this choice comes up in a battle that follows the plan.
    pub(crate) visits: f64,
    /// The chance to win that it gives away in all. The costs of all mistakes add up to the plan's shortfall.
    pub(crate) cost: f64,
}

/// Some units follow their plans, and the others play perfectly.
struct PlanPolicy<'a> {
    perfect: &'a Perfect,
    /// For each place, whether a unit that follows its plan chooses there.
    is_studied: Vec<bool>,
}

impl BranchPolicy for PlanPolicy<'_> {
    fn steer(&self, place: usize, round: u32, mut take: impl FnMut(usize, f64)) {
        let Perfect { graph, chain, .. } = self.perfect;
        if !self.is_studied[place] {
            return self.perfect.steer(place, round, take);
        }
        let plan_policy = graph.plan_chances[graph.branches(chain.nodes[place])].iter().enumerate();
        plan_policy
            .filter(|&(_, &share)| share > 0.0)
            .for_each(|(option, &share)| take(option, share));
    }
}

/// A branch taken with this many rounds left, or more if that no longer matters.
type TakenBranch = (u32, usize);

struct Visit {
    place: usize,
    rounds: RangeInclusive<u32>,
    probability: f64,
}

impl Visit {
    fn add(&mut self, other: &Self) {
        let [mine, theirs] = [&self.rounds, &other.rounds];
        self.rounds = *mine.start().min(theirs.start())..=*mine.end().max(theirs.end());
        self.probability += other.probability;
    }
}

/// Records the choices that the plans make.
struct ChoiceRecorder<'a> {
    plan_policy: &'a PlanPolicy<'a>,
    /// With this many rounds left or more, no chance changes.
    settled: u32,
    visits: FxHashMap<TakenBranch, Visit>,
    room: usize,
}

impl FlowObserver<f64> for ChoiceRecorder<'_> {
    fn passed(&mut self, place: usize, branch: usize, round: u32, probability: f64) {
        if self.plan_policy.is_studied[place] && self.visits.len() <= self.room {
            let rounds_left = (self.plan_policy.perfect.chain.max_rounds - round).min(self.settled);
            let visit = Visit { place, rounds: round..=round, probability };
            self.visits
                .entry((rounds_left, branch))
                .and_modify(|it| it.add(&visit))
                .or_insert(visit);
        }
    }

    fn stopped(&mut self, _: usize, _: u32, _: &f64) {}
}

/// Adds up the visits to each best choice.
struct VisitCounter {
    /// For each place, the index of its first best choice.
    first_best_choice: Vec<usize>,
    best_choices: Vec<BestChoice>,
}

impl FlowObserver<f64> for VisitCounter {
    fn passed(&mut self, place: usize, _: usize, round: u32, probability: f64) {
        let best_choices = &mut self.best_choices
            [self.first_best_choice[place]..self.first_best_choice[place + 1]];
        if let Some(best_choice) =
            best_choices.iter_mut().find(|best_choice| best_choice.rounds.contains(&round))
        {
            best_choice.visits += probability;
        }
    }

    fn stopped(&mut self, _: usize, _: u32, _: &f64) {}
}

impl Perfect {
    pub(crate) fn viewer<'a>(&'a self, model: &'a Model) -> Viewer<'a> {
        Viewer::new(model, &self.graph)
    }

    /// Who chooses at each place, where there is a choice.
    fn choosers(&self, model: &Model) -> Vec<Option<UnitId>> {
        let mut viewer = self.viewer(model);
        let chooser = |&node: &NodeId| -> Option<UnitId> {
            let has_choice =
                self.graph.phase(node) == Phase::Ask && self.graph.branches(node).len() > 1;
            has_choice.then(|| viewer.at(node).state().actor())
        };
        self.chain.nodes.iter().map(chooser).collect()
    }

    /// Where the plans of some units of one team lose, the costliest first. It must have been found as a study.
    pub(crate) fn mistakes(
        &self,
        model: &Model,
        units: &[UnitId],
        limits: Limits,
        progress: &dyn ProgressListener,
    ) -> Result<Vec<Mistake>, Unsolved> {
        let Some(team) = units.first().map(|&unit| model.unit(unit).team) else {
            return Ok(Vec::new());
        };
        let choosers = self.choosers(model).into_iter();
        let is_studied = choosers.map(|unit| unit.is_some_and(|it| units.contains(&it))).collect();
        let (plan_policy, mut settled) = (PlanPolicy { perfect: self, is_studied }, 0);
        self.look_ahead(model, team, model.max_rounds, |span, _| settled = span.start);
        let room = (limits.max_memory / 256) as usize;
        let mut recorder = ChoiceRecorder {
            plan_policy: &plan_policy,
            settled,
            visits: FxHashMap::default(),
            room,
        };
        let solver = self.solver(model, limits, progress);
        solver.follow(&plan_policy, &mut recorder)?;
        if recorder.visits.len() > room {
            return Err(solver.refuse(ExploreError::TooLarge(OverBudget::Memory)));
        }
        let mut visits: Vec<(TakenBranch, Visit)> = recorder.visits.into_iter().collect();
        visits.sort_unstable_by_key(|&(occasion, _)| occasion);
        Ok(self.judge(model, team, visits))
    }

    /// `visits` are in order of rounds left.
    fn judge(
        &self,
        model: &Model,
        team: TeamId,
        visits: Vec<(TakenBranch, Visit)>,
    ) -> Vec<Mistake> {
        let mut taken = vec![0.0; self.chain.branch_count()];
        let mut mistakes = IndexMap::<(usize, usize), (Visit, f64)>::new();
        let mut visits = visits.into_iter().peekable();
        self.look_ahead(model, team, model.max_rounds, |span, induction| {
            while let Some(((left, branch), visit)) = visits.next_if(|it| span.contains(&it.0.0)) {
                let better = self.option_at(visit.place, left);
                let best = self.chain.branches(visit.place).start + better;
                let loss = induction.of_branch(best).score - induction.of_branch(branch).score;
                let cost = visit.probability * loss;
                taken[branch] += visit.probability;
                if loss > SLIGHT {
                    let mistake =
                        mistakes.entry((branch, better)).and_modify(|it| it.0.add(&visit));
                    mistake.or_insert((visit, 0.0)).1 += cost;
                }
            }
        });
        let mistakes = mistakes.into_iter().map(|((branch, better), (visit, cost))| {
            let hangs_on_round = model.reads_round || visit.probability < 0.999 * taken[branch];
            Mistake {
                node: self.chain.nodes[visit.place],
                rounds: hangs_on_round.then_some(visit.rounds),
                chosen: branch - self.chain.branches(visit.place).start,
                better,
                visits: visit.probability,
                cost,
            }
        });
        let mut mistakes: Vec<Mistake> = mistakes.collect();
        mistakes.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        mistakes
    }

    /// The choice in every situation that any play can reach, in the order in which they were found.
    pub(crate) fn best_choices(
        &self,
        model: &Model,
        limits: Limits,
        progress: &dyn ProgressListener,
    ) -> Result<Vec<BestChoice>, Unsolved> {
        let (solver, choosers) = (self.solver(model, limits, progress), self.choosers(model));
        let mut traffic = VisitCounter { first_best_choice: vec![0], best_choices: Vec::new() };
        for (place, chooser) in choosers.iter().enumerate() {
            if chooser.is_some() {
                self.list_best_choices(model, place, &mut traffic.best_choices);
            }
            traffic.first_best_choice.push(traffic.best_choices.len());
            if (traffic.best_choices.len() * 512) as u64 > limits.max_memory {
                return Err(solver.refuse(ExploreError::TooLarge(OverBudget::Memory)));
            }
        }
        solver.follow(self, &mut traffic)?;
        let mut best_choices = traffic.best_choices;
        best_choices.sort_by_key(|best_choice| std::cmp::Reverse(*best_choice.rounds.start()));
        for &team in &self.teams {
            let is_its = |best_choice: &&mut BestChoice| -> bool {
                choosers[self.chain.place(best_choice.node)]
                    .is_some_and(|it| model.unit(it).team == team)
            };
            let mut waiting = best_choices.iter_mut().filter(is_its).peekable();
            self.look_ahead(model, team, model.max_rounds, |span, induction| {
                let is_due = |best_choice: &&mut BestChoice| -> bool {
                    span.contains(&(model.max_rounds - best_choice.rounds.start()))
                };
                while let Some(best_choice) = waiting.next_if(is_due) {
                    self.weigh_options(best_choice, induction);
                }
            });
        }
        best_choices.sort_by_key(|best_choice| (best_choice.node, *best_choice.rounds.start()));
        Ok(best_choices)
    }

    fn list_best_choices(&self, model: &Model, place: usize, best_choices: &mut Vec<BestChoice>) {
        let (node, cap) = (self.chain.nodes[place], model.max_rounds);
        let first = self.graph.nodes[node.index()].round;
        let end = if model.reads_round { first } else { cap };
        let changes = self
            .switch_points(place)
            .iter()
            .rev()
            .map(|switch_point| cap - switch_point.rounds_left);
        let mut start = first;
        for until in changes.filter(|&until| (first..end).contains(&until)).chain([end]) {
            let best = (self.option_at(place, cap - start), 0.0);
            best_choices.push(BestChoice {
                node,
                rounds: start..=until,
                best,
                runner_up: best,
                visits: 0.0,
            });
            start = until + 1;
        }
    }

    fn weigh_options(&self, best_choice: &mut BestChoice, induction: &Induction<'_>) {
        let branches = self.chain.branches(self.chain.place(best_choice.node));
        let chances = branches.map(|branch| induction.of_branch(branch).score).enumerate();
        best_choice.runner_up.1 = -1.0;
        for (option, chance) in chances {
            if option == best_choice.best.0 {
                best_choice.best.1 = chance;
            } else if chance > best_choice.runner_up.1 + SLIGHT {
                best_choice.runner_up = (option, chance);
            }
        }
    }
}
