//! The course of a battle: rest, waves, rounds, turns and the end.

use super::{Battle, Flow, Frame, Halt, Note, Observer, Phase, Swings};
use crate::chance::Chance;
use crate::formula::number;
use crate::ids::{OutcomeId, TeamId, UnitId};
use crate::model::Event;

impl<'m, C: Chance, O: Observer> Battle<'m, C, O> {
    /// Goes straight through the usual course of a turn, which spares it a jump that is hard to predict.
    #[inline(never)]
    pub(super) fn advance_until_asked(&mut self, swings: &mut Swings<'m>) -> Flow<Phase> {
        let mut phase = self.state.phase;
        loop {
            while phase == Phase::Turn {
                phase = self.take_turns(swings)?;
                if phase == Phase::TurnEnd {
                    phase = self.end_turn()?;
                }
            }
            if phase == Phase::RoundEnd {
                phase = self.end_round()?;
            }
            phase = match phase {
                Phase::NewRound => self.start_round()?,
                Phase::Ask => return Ok(phase),
                _ => self.advance(phase)?,
            };
        }
    }

    #[inline(never)]
    pub(super) fn advance(&mut self, phase: Phase) -> Flow<Phase> {
        match phase {
            Phase::Setup => self.set_up(),
            Phase::Rest => Ok(self.next_to_rest()),
            Phase::Enter => self.enter(),
            Phase::NewRound => self.start_round(),
            Phase::Turn => {
                self.pass_turn().map_or(Ok(Phase::RoundEnd), |unit| self.start_turn(unit))
            }
            Phase::Choose => self.choose(),
            Phase::Ask => Ok(Phase::Ask),
            Phase::Strike => self.go_on(),
            Phase::TurnEnd => self.end_turn(),
            Phase::RoundEnd => self.end_round(),
            Phase::Over => Err(Halt),
        }
    }

    #[inline(never)]
    fn set_up(&mut self) -> Flow<Phase> {
        let model = self.model;
        // Spares most fights two passes over their units in every battle.
        if model.kinds.iter().all(|kind| kind.setup.is_empty() && kind.innate.is_empty()) {
            self.state.recount(model);
            return Ok(self.start_rest());
        }
        for unit in model.unit_ids() {
            for (column, formula) in &model.kind_of(unit).setup {
                let value = self.value(formula, &Frame::of(unit))?;
                self.state.cells[column.index() + unit.index()] = number::tidy(value);
            }
        }
        self.state.recount(model);
        for unit in model.unit_ids() {
            for &effect in &model.kind_of(unit).innate {
                self.hold(unit, effect, unit, 1, true)?;
            }
        }
        Ok(self.start_rest())
    }

    fn start_rest(&mut self) -> Phase {
        (self.state.cursor, self.state.resting) = (0, self.model.has_rest);
        if self.state.resting { Phase::Rest } else { Phase::Enter }
    }

    #[inline(never)]
    fn next_to_rest(&mut self) -> Phase {
        let (model, state) = (self.model, &mut self.state);
        let mut waiting = (state.cursor..model.units.len()).map(UnitId::new);
        let Some(unit) =
            waiting.find(|&unit| state.is_alive(unit) && state.is_present(model, unit))
        else {
            (state.cursor, state.resting) = (0, false);
            return Phase::Enter;
        };
        (state.actor, state.cursor, self.actions_taken) = (unit, unit.index() + 1, 0);
        Phase::Choose
    }

    #[inline(never)]
    fn enter(&mut self) -> Flow<Phase> {
        if self.state.waves_down > 0 {
            for team in (0..self.model.teams.len()).map(TeamId::new) {
                if self.state.living[team.index()].is_empty()
                    && self.state.has_reserve(self.model, team)
                {
                    self.state.waves[team.index()] += 1;
                    self.note(Note::Wave(team));
                }
            }
            self.state.recount(self.model);
        }
        self.state.order.clear();
        self.moment_for_all(Event::BattleStart)?;
        self.between_rounds()
    }

    fn between_rounds(&mut self) -> Flow<Phase> {
        self.settle()?;
        Ok(if self.state.waves_down > 0 { self.start_rest() } else { Phase::NewRound })
    }

    #[inline(always)]
    fn start_round(&mut self) -> Flow<Phase> {
        if self.state.round >= self.model.max_rounds {
            return Err(self.finish(self.model.timeout()));
        }
        self.state.round += 1;
        self.note(Note::Round);
        if self.model.simultaneous {
            self.state.in_simultaneous_round = true;
            for unit in self.state.living.iter().flatten() {
                self.state.standing[unit.index()].owed_turn = true;
            }
        }
        self.moment_for_all(Event::RoundStart)?;
        if self.state.order.is_empty() {
            self.line_up();
            if let Some(initiative) = self.model.initiative {
                self.roll_initiative(initiative)?;
            }
        }
        Ok(Phase::Turn)
    }

    /// Gives the turn to the next unit, unless the round is over.
    #[inline(always)]
    pub(super) fn pass_turn(&mut self) -> Option<UnitId> {
        if self.state.waves_down > 0 && !self.model.simultaneous {
            return None;
        }
        let unit = self.next_in_order()?;
        (self.state.in_turn, self.actions_taken) = (true, 0);
        self.change_of_turn();
        Some(unit)
    }

    #[inline(always)]
    pub(super) fn next_in_order(&mut self) -> Option<UnitId> {
        let state = &mut self.state;
        loop {
            let &unit = state.order.get(state.cursor)?;
            state.cursor += 1;
            if state.is_alive(unit) || (state.in_simultaneous_round && state.is_awake(unit)) {
                state.actor = unit;
                return Some(unit);
            }
        }
    }

    #[inline(never)]
    pub(super) fn start_and_choose(&mut self, unit: UnitId) -> Flow<Phase> {
        match self.start_turn(unit)? {
            Phase::Choose => self.choose(),
            phase => Ok(phase),
        }
    }

    #[inline(always)]
    fn start_turn(&mut self, unit: UnitId) -> Flow<Phase> {
        if !self.model.heard.has(Event::AnyTurnStart) && self.state.is_bare(unit) {
            return Ok(Phase::Choose);
        }
        self.moment_for_all(Event::AnyTurnStart)?;
        self.moment_for_actor(Event::TurnStart)?;
        Ok(if self.state.is_awake(unit) { Phase::Choose } else { Phase::TurnEnd })
    }

    #[inline(always)]
    fn end_turn(&mut self) -> Flow<Phase> {
        let unit = self.state.actor;
        if !self.state.is_bare(unit) {
            self.moment_for_actor(Event::TurnEnd)?;
            self.state.held[unit.index()].iter_mut().for_each(|held| held.fresh = false);
        }
        self.cool_down(unit);
        self.change_of_turn();
        self.state.in_turn = false;
        if self.model.simultaneous {
            self.state.standing[unit.index()].owed_turn = false;
            if !self.state.is_alive(unit) {
                self.lose_effects(unit);
            }
        }
        Ok(if self.state.cursor < self.state.order.len() { Phase::Turn } else { Phase::RoundEnd })
    }

    #[inline(always)]
    fn end_round(&mut self) -> Flow<Phase> {
        self.state.cursor = 0;
        if self.model.initiative.is_some_and(|initiative| initiative.every_round) {
            self.state.order.clear();
        }
        self.moment_for_all(Event::RoundEnd)?;
        if self.model.simultaneous {
            self.state.in_simultaneous_round = false;
            self.state.standing.fill(Default::default());
        }
        self.between_rounds()
    }

    /// Ends the battle if at most one team is left.
    #[inline(always)]
    pub(super) fn settle(&mut self) -> Flow {
        if self.state.contenders > 1 || self.state.in_simultaneous_round {
            return Ok(());
        }
        Err(self.declare_winner())
    }

    #[inline(never)]
    fn declare_winner(&mut self) -> Halt {
        let (model, state) = (self.model, &self.state);
        let winner = (0..model.teams.len()).find(|&team| {
            !state.living[team].is_empty() || state.has_reserve(model, TeamId::new(team))
        });
        self.finish(winner.map_or(model.draw(), OutcomeId::new))
    }
}
