//! Perfect play: the best option in every state, for every number of rounds left.

use std::ops::Range;
use std::sync::Mutex;

use fixedbitset::FixedBitSet;

use super::chain::Chain;
use super::figures::Solver;
use super::flow::BranchPolicy;
use super::induction::{BranchEvaluator, Induction, StateValue};
use super::{Exact, Limits, Unsolved, refusal};
use crate::controllers::{self, OptimalPolicy};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::engine::{Fault, Phase};
use crate::graph::{ExploreError, Explorer, Graph, OverBudget, Viewer};
use crate::ids::{TeamId, UnitId};
use crate::model::{Controller, Model};
use crate::progress::ProgressListener;

/// Scores that differ by less than this share are equal.
const TIE: f64 = 1e-13;

/// From this many rounds left on, an option is taken.
#[derive(Clone, Copy, Debug)]
pub(super) struct SwitchPoint {
    place: u32,
    pub(super) rounds_left: u32,
    pub(super) option: u32,
}

#[derive(Debug)]
pub(crate) struct Perfect {
    pub(super) graph: Graph,
    pub(super) chain: Chain,
    /// The first plays for its win less the second's.
    pub(super) teams: Vec<TeamId>,
    /// By place and then rounds left. Until its first switch point, a place takes its first option.
    switch_points: Vec<SwitchPoint>,
    /// Where each place's switch points start, and then where the last one's end.
    first_switch_point: Vec<u32>,
    /// With this many rounds left or more, no choice changes.
    horizon: u32,
    /// The best score that any play could reach, and how far off that may be.
    best: (f64, f64),
    /// For each branch, the chance that a blunder takes it. It is empty if perfect play never blunders.
    blunders: Vec<f64>,
    /// The latest that [`Self::chances`] worked out.
    hints: Mutex<Option<Hints>>,
}

#[derive(Debug)]
struct Hints {
    team: TeamId,
    rounds_left: Range<u32>,
    /// For each branch.
    chances: Vec<f64>,
}

/// Takes the best option.
struct BestOptionSearch {
    /// The places where the second team chooses.
    opposed: FixedBitSet,
    /// The places whose last branch is only there to be studied.
    idle: FixedBitSet,
    /// Win less loss can cancel to nothing, so that its ties cannot be relative.
    least_scale: f64,
    /// The option that is chosen at each place.
    chosen: Vec<u32>,
}

impl BranchEvaluator for BestOptionSearch {
    #[inline(always)]
    fn judge(&mut self, place: usize, _: u32, options: &[StateValue]) -> StateValue {
        let options = &options[..options.len() - usize::from(self.idle.contains(place))];
        let sign = if self.opposed.contains(place) { -1.0 } else { 1.0 };
        let best = options
            .iter()
            .map(|option| sign * option.score)
            .fold(-2.0, |best, score| if score > best { score } else { best });
        let good_enough = best - TIE * (best.abs() + self.least_scale);
        let (mut chosen, mut soonest) = (0, f64::MAX);
        for (option, worth) in (0..).zip(options) {
            if sign * worth.score >= good_enough
                && worth.rounds + 1e-12 * (10.0 + worth.rounds) < soonest
            {
                (chosen, soonest) = (option, worth.rounds);
            }
        }
        self.chosen[place] = chosen;
        StateValue { score: sign * best, rounds: soonest }
    }

    fn worst(&self, members: Range<usize>) -> f64 {
        if self.opposed.contains_any_in_range(members) { 1.0 } else { -self.least_scale }
    }
}

/// Takes the option that was found best.
pub(super) struct BestOptionPolicy<'a>(&'a Perfect);

impl BranchEvaluator for BestOptionPolicy<'_> {
    fn judge(&mut self, place: usize, rounds_left: u32, options: &[StateValue]) -> StateValue {
        options[self.0.option_at(place, rounds_left)]
    }
}

impl BranchPolicy for Perfect {
    #[inline(always)]
    fn steer(&self, place: usize, round: u32, mut take: impl FnMut(usize, f64)) {
        let best = self.option_at(place, self.chain.max_rounds - round);
        if self.blunders.is_empty() {
            return take(best, 1.0);
        }
        let blunders = &self.blunders[self.graph.branches(self.chain.nodes[place])];
        let intended = 1.0 - blunders.iter().sum::<f64>();
        let shares = blunders
            .iter()
            .enumerate()
            .map(|(option, share)| (option, share + if option == best { intended } else { 0.0 }));
        shares.filter(|&(_, share)| share > 0.0).for_each(|(option, share)| take(option, share));
    }
}

impl OptimalPolicy for Perfect {
    fn option(&self, key: &[u8], round: u32) -> Option<usize> {
        Some(self.option_at(self.chain.place(self.graph.find(key)?), self.chain.max_rounds - round))
    }
}

impl Perfect {
    /// With `study`, what the `optimal` units' own plans would do is kept too.
    pub(crate) fn find(
        model: &Model,
        limits: Limits,
        study: bool,
        progress: &dyn ProgressListener,
    ) -> Result<Self, Unsolved> {
        if model.has_experts() {
            let error = Diagnostic::error(
                "perfect play cannot be found beside `expert`, whose choices come from sampling",
            );
            return Err(Unsolved::TooLarge(
                error.help("make both `expert`, or both `optimal`").of_kind(ErrorKind::Unsupported),
            ));
        }
        let teams = optimal_teams(model).map_err(Unsolved::Failed)?;
        let explorer = Explorer::new(model, limits.budget());
        let mut explorer = if study { explorer.studying() } else { explorer };
        explorer
            .explore(0.0, progress)
            .map_err(|stop| refusal::explain(stop, model, &explorer.graph, limits))?;
        let (chain, graph) = (Chain::new(model, &explorer.graph), explorer.graph);
        let (switch_points, first_switch_point, hints) = Default::default();
        let blunders =
            blunders(model, &graph).map_err(|fault| Unsolved::Failed(fault.explain(model)))?;
        let mut perfect = Self {
            blunders,
            graph,
            chain,
            teams,
            switch_points,
            first_switch_point,
            horizon: 0,
            best: (0.0, 0.0),
            hints,
        };
        let found = perfect.choose(model, limits, progress);
        found.map_err(|excess| {
            refusal::explain(ExploreError::TooLarge(excess), model, &perfect.graph, limits)
        })?;
        Ok(perfect)
    }

    fn chooser(&self, model: &Model) -> BestOptionSearch {
        let (count, mut viewer) = (self.chain.nodes.len(), Viewer::new(model, &self.graph));
        let [mut opposed, mut idle] = [(); 2].map(|()| FixedBitSet::with_capacity(count));
        for node in self.graph.node_ids().filter(|&node| self.graph.phase(node) == Phase::Ask) {
            let place = self.chain.place(node);
            opposed.set(
                place,
                self.teams.len() > 1
                    && model.unit(viewer.at(node).state().actor()).team == self.teams[1],
            );
            idle.set(
                place,
                self.graph.branches(node).any(|branch| self.graph.idle.contains(branch)),
            );
        }
        BestOptionSearch {
            opposed,
            idle,
            least_scale: (self.teams.len() - 1) as f64,
            chosen: vec![0; count],
        }
    }

    fn choose(
        &mut self,
        model: &Model,
        limits: Limits,
        progress: &dyn ProgressListener,
    ) -> Result<(), OverBudget> {
        let (mut chooser, mut switch_points, mut horizon) = (self.chooser(model), Vec::new(), 0);
        let mut induction = self.induction(model, &self.teams);
        let (mut before, mut work) = (chooser.chosen.clone(), 0);
        while let Some((rounds_left, places)) = induction.sweep(&mut chooser, true) {
            work += places.len() as u64 * 4;
            for place in places.filter(|&place| {
                std::mem::replace(&mut before[place], chooser.chosen[place])
                    != chooser.chosen[place]
            }) {
                switch_points.push(SwitchPoint {
                    place: place as u32,
                    rounds_left,
                    option: chooser.chosen[place],
                });
                horizon = rounds_left;
            }
            if (switch_points.len() * size_of::<SwitchPoint>()) as u64 > limits.max_memory / 4 {
                return Err(OverBudget::Memory);
            }
            if work > limits.flow_work() || progress.is_cancelled() {
                return Err(OverBudget::Work);
            }
            progress.solving("looking rounds ahead", rounds_left.into());
        }
        self.best = (induction.of_place(self.chain.start()).score, induction.doubt.unwrap_or(0.0));
        switch_points.sort_by_key(|switch_point| switch_point.place);
        let mut next = 0;
        let starts = (0..=self.chain.nodes.len() as u32).map(|place| {
            next += switch_points[next..]
                .iter()
                .take_while(|switch_point| switch_point.place < place)
                .count();
            next as u32
        });
        (self.first_switch_point, self.switch_points, self.horizon) =
            (starts.collect(), switch_points, horizon);
        Ok(())
    }

    /// Scores a win of the first of `teams` as 1, and of the second as -1.
    fn induction(&self, model: &Model, teams: &[TeamId]) -> Induction<'_> {
        let viewer = std::cell::RefCell::new(Viewer::new(model, &self.graph));
        Induction::new(&self.chain, model.reads_round.then_some(&self.graph), |place| {
            let winner = viewer
                .borrow_mut()
                .at(self.chain.nodes[place])
                .state()
                .outcome()
                .and_then(|outcome| model.winner(outcome));
            teams
                .iter()
                .zip([1.0, -1.0])
                .find(|&(&team, _)| Some(team) == winner)
                .map_or(0.0, |(_, score)| score)
        })
    }

    pub(super) fn switch_points(&self, place: usize) -> &[SwitchPoint] {
        &self.switch_points
            [self.first_switch_point[place] as usize..self.first_switch_point[place + 1] as usize]
    }

    #[inline(always)]
    pub(super) fn option_at(&self, place: usize, rounds_left: u32) -> usize {
        self.switch_points(place)
            .iter()
            .rfind(|switch_point| switch_point.rounds_left <= rounds_left)
            .map_or(0, |switch_point| switch_point.option as usize)
    }

    pub(super) fn solver<'a>(
        &'a self,
        model: &'a Model,
        limits: Limits,
        progress: &'a dyn ProgressListener,
    ) -> Solver<'a> {
        Solver { model, graph: &self.graph, chain: &self.chain, limits, progress }
    }

    /// The figures of really following it. How far they fall short of the best possible is part of the error.
    pub(crate) fn figures(
        &self,
        model: &Model,
        limits: Limits,
        histograms: bool,
        progress: &dyn ProgressListener,
    ) -> Result<Exact, Unsolved> {
        let solver = self.solver(model, limits, progress);
        let mut exact = solver.figures(self)?;
        solver.add_histograms(self, histograms, &mut exact);
        let wins = |team: &TeamId| -> f64 {
            exact.tally.outcomes[team.index()].rounds.bins().iter().map(|bin| bin.weight).sum()
        };
        let score: f64 =
            self.teams.iter().zip([1.0, -1.0]).map(|(team, sign)| sign * wins(team)).sum();
        exact.error += self.best.1;
        if self.blunders.is_empty() {
            exact.error += (self.best.0 - score).abs();
        }
        Ok(exact)
    }

    /// Calls `look` with a team's chances of winning under perfect play, for more and more rounds left, up to `most`.
    /// The range is the numbers of rounds left for which they hold.
    pub(super) fn look_ahead(
        &self,
        model: &Model,
        team: TeamId,
        most: u32,
        mut look: impl FnMut(Range<u32>, &Induction<'_>),
    ) {
        let (mut induction, mut next) = (self.induction(model, &[team]), 0);
        while next <= most
            && induction.sweep(&mut BestOptionPolicy(self), next > self.horizon).is_some()
        {
            look(next..next + 1, &induction);
            next += 1;
        }
        if next <= most {
            look(next..u32::MAX, &induction);
        }
    }

    /// The chance that a team wins after each option in a state, if play is perfect from then on.
    pub(crate) fn chances(
        &self,
        model: &Model,
        key: &[u8],
        round: u32,
        team: TeamId,
    ) -> Option<Vec<f64>> {
        let branches = self.chain.branches(self.chain.place(self.graph.find(key)?));
        let (rounds_left, mut hints) = (model.max_rounds - round, self.hints.lock().ok()?);
        if !hints
            .as_ref()
            .is_some_and(|it| it.team == team && it.rounds_left.contains(&rounds_left))
        {
            self.look_ahead(model, team, rounds_left, |span, induction| {
                if span.contains(&rounds_left) {
                    let all = 0..self.chain.branch_count();
                    let chances = all.map(|branch| induction.of_branch(branch).score).collect();
                    *hints = Some(Hints { team, rounds_left: span, chances });
                }
            });
        }
        Some(hints.as_ref()?.chances[branches].to_vec())
    }
}

fn blunders(model: &Model, graph: &Graph) -> Result<Vec<f64>, Fault> {
    let (mut shares, mut options, mut viewer) = (Vec::new(), Vec::new(), Viewer::new(model, graph));
    if model
        .unit_ids()
        .any(|unit| model.unit(unit).controller.is_some() && model.kind_of(unit).blunder.is_some())
    {
        shares
            .resize(graph.node_ids().map(|node| graph.branches(node).end).max().unwrap_or(0), 0.0);
        for node in graph.node_ids().filter(|&node| graph.phase(node) == Phase::Ask) {
            let battle = viewer.at(node);
            battle.options(&mut options)?;
            let chances = controllers::blunder_chances(model, battle.state(), &options);
            shares[graph.branches(node)]
                .iter_mut()
                .zip(chances)
                .for_each(|(share, chance)| *share = chance);
        }
    }
    Ok(shares)
}

fn optimal_teams(model: &Model) -> Result<Vec<TeamId>, Diagnostic> {
    if model.controllers().any(|controller| controller != Controller::Optimal) {
        let error = Diagnostic::error(
            "perfect play cannot be found beside a policy written in Rust, which is opaque",
        );
        return Err(error
            .help("write that policy as rules in the scenario")
            .of_kind(ErrorKind::Unsupported));
    }
    let mut teams: Vec<TeamId> =
        model.units.iter().filter(|unit| unit.controller.is_some()).map(|unit| unit.team).collect();
    teams.dedup();
    if teams.len() > 2 {
        let error = Diagnostic::error(format!(
            "{} teams play `optimal`, but perfect play is defined for at most two",
            teams.len()
        ));
        return Err(error.help("give the others a policy of their own"));
    }
    let Some(site) = model.choose_site.filter(|_| model.chooses_first) else { return Ok(teams) };
    let site = &model.sites[site.index()];
    if teams.len() == 2 {
        let error = site.error(
            "two teams play `optimal` and pick their actions unseen, so perfect play would need mixed strategies",
        );
        return Err(error.help("give one of them a policy of its own"));
    }
    let acts_again = |&unit: &UnitId| {
        model.unit(unit).controller.is_some() && model.kind_of(unit).can_act_again()
    };
    if let Some(unit) = model.unit_ids().find(acts_again) {
        let error = site.error(format!(
            "`{}` plays `optimal` and can have a further action, which it would choose while other picks are still unseen",
            model.row_names(unit)[0]
        ));
        return Err(error
            .help("give it a policy of its own, or take away its `again` or `actions_per_turn`"));
    }
    Ok(teams)
}
