//! Plays battles on the engine itself.

use std::ops::Range;

use super::Worker;
use crate::chance::{Seeded, Stream};
use crate::diagnostic::Diagnostic;
use crate::engine::{Battle, Mark, Observer, State};
use crate::minds::{Minds, Notepad};
use crate::model::Model;
use crate::tally::{Ending, Tally, damage_in};

struct Counter {
    tally: Tally<u64>,
    /// In the battle under way.
    damage: Vec<u64>,
}

impl Observer for Counter {
    #[inline(always)]
    fn mark(&mut self, mark: Mark, _: &State) {
        self.tally.record(mark, 1);
        damage_in(mark, |measure, hp| {
            self.damage[measure] = self.damage[measure].saturating_add(hp)
        });
    }
}

pub(super) struct Plain<'a> {
    battle: Battle<'a, Seeded, Counter>,
    minds: Minds<'a>,
    notepad: Notepad,
    ending: Ending,
}

impl<'a> Plain<'a> {
    pub(super) fn new(model: &'a Model, minds: Minds<'a>) -> Self {
        let counter = Counter { tally: Tally::new(model), damage: vec![0; 2 * model.units.len()] };
        let battle = Battle::new(model, Seeded::new(Stream::new(0), 0), counter);
        Self { battle, minds, notepad: Notepad::default(), ending: Ending::default() }
    }

    fn play_one(&mut self, stream: Stream, number: u64) -> Result<(), Diagnostic> {
        let (model, battle) = (self.battle.model, &mut self.battle);
        battle.restart();
        battle.chance.restart(stream, number);
        while battle.play().map_err(|fault| fault.explain(model))?.is_none() {
            self.minds.answer(battle, &mut self.notepad)?;
        }
        self.ending.read(battle).map_err(|fault| fault.explain(model))?;
        let Counter { tally, damage } = &mut battle.observer;
        tally.record_ending(&self.ending, 1);
        tally.outcomes[self.ending.outcome.index()].offer_example(number);
        for (measure, total) in damage.iter_mut().enumerate() {
            if *total == u64::MAX {
                let error =
                    Diagnostic::error("one unit's damage in one battle is past the limit of 10^19");
                return Err(error.help("scale the game's numbers down"));
            }
            tally.per_battle(measure).add(std::mem::take(total), 1);
        }
        Ok(())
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

    fn finish(self: Box<Self>) -> Tally<u64> {
        self.battle.observer.tally
    }
}
