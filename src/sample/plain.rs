//! Plays battles with the fight's own program.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::backend::SamplingProgram;
use super::{Sampler, Worker};
use crate::chance::{Seeded, Stream};
use crate::controllers::DecisionBuffers;
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::engine::{BattleRunner, Mark, Note, Observer, Phase, State};
use crate::model::Model;
use crate::program::Profile;
use crate::tally::{BattleEnd, Tally, damage_in};
use crate::timeline::{TeamStatus, Timeline};

/// Totals are counted this many at a time, or their histograms would keep the rules out of the cache.
const TOTALS_KEPT: usize = 1024;

/// Counts the marks that are too unusual for the program to count itself.
struct MarkCounter {
    tally: Tally<u64>,
    /// In the battle under way. It is empty until there is any.
    damage: Vec<u128>,
}

impl Observer for MarkCounter {
    #[inline(always)]
    fn mark(&mut self, mark: Mark, _: State<'_>) {
        self.tally.record(mark, 1);
        self.damage.resize(2 * self.tally.units.len(), 0);
        damage_in(mark, |measure, hp| self.damage[measure] += u128::from(hp));
    }

    #[inline(always)]
    fn note(&mut self, note: Note<'_>, state: State<'_>) {
        if let (Note::Round, Some(timeline)) = (note, &mut self.tally.timeline) {
            timeline.record_round(state.round(), TeamStatus::of_each_team(state), 1);
        }
    }
}

/// How one unit came out of one battle.
#[derive(Clone, Copy)]
struct Totals {
    /// Dealt, and taken.
    damage: [u64; 2],
    hp: u64,
}

pub(super) struct ProgramWorker<'a> {
    battle: BattleRunner<'a, Seeded, MarkCounter>,
    sampler: &'a Sampler<'a>,
    runner: &'a SamplingProgram,
    interpreted: u64,
    buffers: DecisionBuffers,
    battle_end: BattleEnd,
    /// For each recent battle, and then for each unit.
    totals: Vec<Totals>,
    /// For each unit. It takes the place of the tally's own sum, which has only the blows that were marked.
    total_taken: Vec<u128>,
}

impl<'a> ProgramWorker<'a> {
    pub(super) fn new(sampler: &'a Sampler<'a>, runner: &'a SamplingProgram) -> Self {
        let counter = MarkCounter { tally: Tally::new(sampler.model), damage: Vec::new() };
        let mut battle = BattleRunner::new(
            sampler.model,
            runner.compiled.clone(),
            Seeded::new(Stream::new(0), 0),
            counter,
        );
        battle.interpreter.profile = Some(Profile::new(&runner.compiled.program));
        let (buffers, battle_end, totals) = Default::default();
        let total_taken = vec![0; sampler.model.rows.len()];
        Self { battle, sampler, runner, interpreted: 0, buffers, battle_end, totals, total_taken }
    }

    fn choose_backend(&mut self) -> Result<(), Diagnostic> {
        let (Sampler { backend, planned, .. }, battle) = (self.sampler, &mut self.battle);
        if let Some(profile) = &battle.interpreter.profile {
            battle.native =
                self.runner.native(*backend, profile, [self.interpreted, planned.load(Relaxed)])?;
        }
        self.interpreted += 1;
        Ok(())
    }

    fn play_one(&mut self, stream: Stream, number: u64) -> Result<(), Diagnostic> {
        if self.battle.native.is_none() {
            self.choose_backend()?;
        }
        let (model, battle) = (self.battle.model, &mut self.battle);
        let is_traced = number <= self.sampler.last_traced;
        if is_traced {
            battle.observer.tally.timeline.get_or_insert_with(|| Timeline::new(model));
        }
        battle.set_traced(is_traced);
        battle.restart();
        battle.chance = Seeded::new(stream, number);
        battle.step().map_err(|fault| fault.explain(model))?;
        while battle.state().phase == Phase::Ask {
            self.sampler.controllers.answer(battle, &mut self.buffers)?;
        }
        self.battle_end.read(battle).map_err(|fault| fault.explain(model))?;
        if let Some(mut timeline) = battle.observer.tally.timeline.take_if(|_| is_traced) {
            timeline.record_ending(battle.state(), 1);
            battle.observer.tally.timeline = Some(timeline);
        }
        let (first, health) = (self.totals.len(), &self.battle_end.hp);
        let damage = battle.state().counted_damage().zip(health);
        self.totals
            .extend(damage.map(|([dealt, taken], &hp)| Totals { damage: [dealt, taken], hp }));
        let MarkCounter { tally, damage } = &mut battle.observer;
        tally.record_outcome(&self.battle_end, 1);
        tally.outcomes[self.battle_end.outcome.index()].offer_example(number);
        if !damage.is_empty() {
            let counted = self.totals[first..].iter_mut().flat_map(|totals| &mut totals.damage);
            for (total, marked) in counted.zip(damage.drain(..)) {
                *total = u64::try_from(marked + u128::from(*total)).map_err(|_| {
                    let error = Diagnostic::error(
                        "one unit's damage in one battle is past the limit of 10^19",
                    );
                    error.help("scale the game's numbers down").of_kind(ErrorKind::Battle)
                })?;
            }
        }
        if self.totals.len() >= TOTALS_KEPT {
            self.count_totals();
        }
        Ok(())
    }

    #[inline(never)]
    fn count_totals(&mut self) {
        let units = &mut self.battle.observer.tally.units;
        let step = units.len();
        for (first, (unit, total_taken)) in units.iter_mut().zip(&mut self.total_taken).enumerate()
        {
            for &Totals { damage: [dealt, taken], hp } in
                self.totals.iter().skip(first).step_by(step)
            {
                unit.dealt.add(dealt, 1);
                unit.taken.add(taken, 1);
                unit.record_health(hp, 1);
                *total_taken += u128::from(taken);
            }
        }
        self.totals.clear();
    }
}

impl Worker for ProgramWorker<'_> {
    fn play(
        &mut self,
        stream: Stream,
        battles: Range<u64>,
        mut wins: Option<&mut Vec<bool>>,
    ) -> Result<(), (u64, Diagnostic)> {
        for number in battles {
            self.play_one(stream, number).map_err(|error| (number, error))?;
            if let Some(wins) = &mut wins {
                wins.push(self.battle_end.outcome == Model::WIN);
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Tally<u64> {
        self.count_totals();
        let model = self.battle.model;
        let mut tally = std::mem::replace(&mut self.battle.observer.tally, Tally::new(model));
        self.battle.state().each_count(|count, times| tally.add_count(model, count, times));
        tally
            .units
            .iter_mut()
            .zip(&self.total_taken)
            .for_each(|(unit, &taken)| unit.total_taken = taken);
        if let Some(timeline) = &mut tally.timeline {
            self.battle.state().round_counts().for_each(|count| timeline.add_count(count));
        }
        tally
    }
}
