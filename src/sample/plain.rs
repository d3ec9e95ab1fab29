//! Plays battles on the engine itself.

use std::ops::Range;

use super::Worker;
use crate::chance::{Seeded, Stream};
use crate::diagnostic::Diagnostic;
use crate::engine::{Battle, Mark, Observer, State, Swings, Swung};
use crate::minds::{Minds, Notepad};
use crate::model::Model;
use crate::tally::{Ending, Tally, damage_in};

/// Totals are counted this many at a time, or their histograms would keep the rules out of the cache.
const TOTALS_KEPT: usize = 1024;

struct Counter {
    tally: Tally<u64>,
    /// In the battle under way.
    damage: Vec<u128>,
}

impl Observer for Counter {
    #[inline(always)]
    fn mark(&mut self, mark: Mark, _: &State) {
        self.tally.record(mark, 1);
        damage_in(mark, |measure, hp| self.damage[measure] += u128::from(hp));
    }
}

pub(super) struct Plain<'a> {
    battle: Battle<'a, Seeded, Counter>,
    swings: Swings<'a>,
    minds: Minds<'a>,
    notepad: Notepad,
    ending: Ending,
    /// The damage that each unit dealt and took in each recent battle.
    totals: Vec<[u64; 2]>,
}

impl<'a> Plain<'a> {
    pub(super) fn new(model: &'a Model, minds: Minds<'a>) -> Self {
        let counter = Counter { tally: Tally::new(model), damage: vec![0; 2 * model.units.len()] };
        let battle = Battle::new(model, Seeded::new(Stream::new(0), 0), counter);
        Self {
            battle,
            swings: Swings::new(model),
            minds,
            notepad: Notepad::default(),
            ending: Ending::default(),
            totals: Vec::new(),
        }
    }

    fn play_one(&mut self, stream: Stream, number: u64) -> Result<(), Diagnostic> {
        let (model, battle) = (self.battle.model, &mut self.battle);
        battle.restart();
        battle.chance.restart(stream, number);
        while battle.play(&mut self.swings).map_err(|fault| fault.explain(model))?.is_none() {
            self.minds.answer(battle, &mut self.notepad)?;
        }
        self.ending.read(battle).map_err(|fault| fault.explain(model))?;
        let Counter { tally, damage } = &mut battle.observer;
        tally.record_ending(&self.ending, 1);
        tally.outcomes[self.ending.outcome.index()].offer_example(number);
        let units = model.unit_ids().zip(damage.as_chunks_mut::<2>().0);
        for ((unit, marked), swung) in units.zip(self.swings.collect_damage()) {
            let marked = std::mem::take(marked);
            let [Ok(dealt), Ok(taken)] =
                [0, 1].map(|side| u64::try_from(marked[side] + u128::from(swung[side])))
            else {
                let error =
                    Diagnostic::error("one unit's damage in one battle is past the limit of 10^19");
                return Err(error.help("scale the game's numbers down"));
            };
            tally.record_taken(unit, swung[1], 1);
            self.totals.push([dealt, taken]);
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
        for (first, unit) in units.iter_mut().enumerate() {
            for &[dealt, taken] in self.totals.iter().skip(first).step_by(step) {
                unit.dealt.add(dealt, 1);
                unit.taken.add(taken, 1);
            }
        }
        self.totals.clear();
    }
}

impl Worker for Plain<'_> {
    fn play(
        &mut self,
        stream: Stream,
        battles: Range<u64>,
        mut wins: Option<&mut Vec<bool>>,
    ) -> Result<(), (u64, Diagnostic)> {
        for number in battles {
            self.play_one(stream, number).map_err(|error| (number, error))?;
            if let Some(wins) = &mut wins {
                wins.push(self.ending.outcome == Model::WIN);
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Tally<u64> {
        self.count_totals();
        let mut tally = self.battle.observer.tally;
        self.swings.tell(|swung, count| match swung {
            Swung::Marked(mark) => tally.record(mark, count),
            Swung::Blow { deed, dealer, amount } => {
                tally.record_dealt(deed, dealer, [amount; 2], count)
            }
        });
        tally
    }
}
