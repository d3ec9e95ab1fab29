//! The course of a battle: rest, waves, rounds, turns and the end.

use super::functions::FunctionKind;
use super::{Rules, UnitRef};
use crate::engine::message::Message;
use crate::engine::usage::TurnOrder;
use crate::engine::{Mode, Phase};
use crate::model::Event;
use crate::program::{Array, Label, Value};

/// Where each phase starts, by its number.
struct Phases(Vec<Label>);

impl<'b> Rules<'b> {
    /// Plays from a phase for as long as the program's mode says, and gives the phase that comes next.
    pub(super) fn advance(&self, phase: Value<'b>) -> Value<'b> {
        let (code, schedule) = (self.code, &self.storage.schedule);
        let phases = Phases(Phase::ALL.map(|_| code.label()).to_vec());
        let label = |phase: Phase| phases.0[phase as usize];
        let (turn_phase, in_turn) = (code.variable(self.turn_phases(), phase), code.label());
        let start_of = |phase: Phase| match (phase, self.mode) {
            (_, Mode::Sample) if self.model.controllers().next().is_none() => label(Phase::Setup),
            (Phase::Choose | Phase::Ask | Phase::Strike | Phase::TurnEnd, _) => in_turn,
            (_, Mode::Sample) => label(Phase::Setup),
            _ => label(phase),
        };
        let ask_actor = || {
            turn_phase.set(Phase::Choose as u32);
            if self.mode.plays_on() { code.jump(in_turn) } else { code.leave(Phase::Choose as u32) }
        };
        code.switch(phase, &Phase::ALL.map(start_of));

        code.place(label(Phase::Setup));
        self.set_up();
        self.start_rest(&phases);

        code.place_ahead_of_use(label(Phase::Rest));
        code.when(code.value(self.model.has_rest), || {
            self.next_to_rest(&phases);
            ask_actor();
        });

        code.place_ahead_of_use(label(Phase::Enter));
        self.enter();
        self.between_rounds(&phases);

        code.place_ahead_of_use(label(Phase::NewRound));
        self.start_round();
        self.go_on_to(&phases, if self.model.chooses_first { Phase::Pick } else { Phase::Turn });

        code.place_ahead_of_use(label(Phase::Pick));
        code.when(code.value(self.model.chooses_first), || {
            code.when(self.next_to_pick(), ask_actor);
            self.end_picks();
        });
        self.go_on_to(&phases, Phase::Turn);

        code.place_ahead_of_use(label(Phase::Turn));
        code.block(|round_over| {
            self.pass_turn(round_over);
            turn_phase.set(Phase::Turn as u32);
            code.place(in_turn);
            let next = self.play_turn(self.unit(code.get(schedule.actor)), turn_phase.get());
            let picks = self.model.chooses_first.then_some(Phase::Pick);
            for phase in [Phase::Turn, Phase::Rest]
                .into_iter()
                .chain(picks)
                .filter(|&phase| self.goes_straight_to(phase))
            {
                code.jump_if(next.eq(phase as u32), label(phase));
            }
            code.leave(next);
        });
        self.go_on_to(&phases, Phase::RoundEnd);

        code.place_ahead_of_use(label(Phase::RoundEnd));
        self.end_round();
        self.between_rounds(&phases);
        code.place_ahead_of_use(label(Phase::Over));
        code.value(Phase::Over as u32)
    }

    fn goes_straight_to(&self, phase: Phase) -> bool {
        self.mode.plays_on() && (self.mode, phase) != (Mode::LookAhead, Phase::Turn)
    }

    /// Goes on to a phase, or stops before it, as the program's mode says.
    fn go_on_to(&self, phases: &Phases, phase: Phase) {
        if self.goes_straight_to(phase) {
            self.code.jump(phases.0[phase as usize])
        } else {
            self.code.leave(phase as u32)
        }
    }

    /// Rolls everyone's starting stats, and then gives everyone their starting effects.
    fn set_up(&self) {
        let code = self.code;
        let for_each_listed = |body: fn(&Self, UnitRef<'b>)| {
            code.for_each(0, self.model.units.len(), |id| {
                code.when(!self.is_slot(self.unit(id)), || body(self, self.unit(id)))
            });
        };
        if self.model.kinds.iter().any(|kind| !kind.setup.is_empty() && !kind.is_summoned) {
            for_each_listed(Self::roll_stats);
            self.recount();
        }
        self.each_team(|team| self.form_line(team));
        if self.usage.effects.iter().any(|effect| effect.innate_copies > 0 && !effect.is_permanent)
        {
            for_each_listed(Self::give_starting_effects);
        }
    }

    pub(super) fn roll_stats(&self, unit: UnitRef<'b>) {
        self.do_for_kind(FunctionKind::SetUp, unit, |kind, frame| {
            for (column, formula) in &kind.setup {
                self.set_stat(frame.actor(), *column, self.tidy(self.value(formula, frame)));
            }
        });
    }

    pub(super) fn give_starting_effects(&self, unit: UnitRef<'b>) {
        self.do_for_kind(FunctionKind::StartingEffects, unit, |kind, frame| {
            for &(effect, stacks) in
                kind.innate.iter().filter(|it| !self.usage.effect(it.0).is_permanent)
            {
                self.each_application(effect, self.code.value(stacks), |stacks| {
                    self.hold(frame.actor(), effect, frame.actor(), stacks, true)
                });
            }
        });
    }

    fn start_rest(&self, phases: &Phases) {
        self.code.set(self.storage.schedule.cursor, 0);
        self.code.set(self.storage.schedule.resting, true);
        self.go_on_to(phases, if self.model.has_rest { Phase::Rest } else { Phase::Enter });
    }

    /// The living units that are present rest one after another, in listed order.
    fn next_to_rest(&self, phases: &Phases) {
        let (code, schedule) = (self.code, &self.storage.schedule);
        code.block(|found| {
            code.for_each(code.get(schedule.cursor), self.model.units.len(), |id| {
                code.when(self.is_active(self.unit(id)) & self.is_present(self.unit(id)), || {
                    code.set(schedule.actor, id);
                    code.set(schedule.cursor, id + 1);
                    code.set(schedule.actions_taken, 0);
                    code.jump(found);
                });
            });
            code.set(schedule.cursor, 0);
            code.set(schedule.resting, false);
            self.go_on_to(phases, Phase::Enter);
        });
    }

    /// Each team whose wave has fallen sends in its next.
    fn enter(&self) {
        let code = self.code;
        code.when(code.get(self.storage.living.waves_down).eq(0), || {
            self.each_team(|team| code.when(self.has_reserve(team), || self.trace_wave(team)));
        });
        code.when(code.get(self.storage.living.waves_down).gt(0), || {
            self.each_team(|team| {
                code.when(!self.has_living(team) & self.has_reserve(team), || {
                    code.increase(self.storage.wave, team, 1);
                    self.form_line(team);
                    self.note(Message::Wave, &[team]);
                    self.trace_wave(team);
                });
            });
            self.recount();
        });
        code.set(self.storage.schedule.order.count, 0);
        code.set(self.storage.schedule.battle_order.count, 0);
        if self.model.gauge.is_some() || self.usage.has_decks {
            self.each_present_unrolled(&self.everyone(), |unit| {
                self.start_gauge(unit);
                self.deal(unit);
            });
        }
        self.moment_for_all(Event::BattleStart);
    }

    fn between_rounds(&self, phases: &Phases) {
        self.settle();
        self.free_slots();
        self.clear(self.storage.sits_out);
        self.code
            .when(self.code.get(self.storage.living.waves_down).gt(0), || self.start_rest(phases));
        self.go_on_to(phases, Phase::NewRound);
    }

    fn start_round(&self) {
        let (code, schedule) = (self.code, &self.storage.schedule);
        code.when(code.get(schedule.round).ge(self.model.max_rounds), || {
            self.finish(code.value(self.model.timeout().0))
        });
        code.increase(schedule.round, 0, 1);
        self.note(Message::Round, &[]);
        self.trace_round();
        code.set(self.storage.gauges.remaining, self.model.gauge.map_or(0.0, |gauge| gauge.round));
        if self.model.simultaneous {
            code.set(schedule.in_simultaneous_round, true);
            self.each_present_unrolled(&self.everyone(), |unit| {
                code.store(self.storage.owed_turn, unit, self.is_active(unit))
            });
        }
        self.moment_for_all(Event::RoundStart);
        if self.model.chooses_first { self.start_picks() } else { self.arrange_round() }
    }

    /// Gives the turn to the next unit. A fallen wave ends the round early, unless turns are simultaneous.
    fn pass_turn(&self, round_over: Label) {
        let (code, schedule) = (self.code, &self.storage.schedule);
        let goes_on = code.get(self.storage.living.waves_down).eq(0) | self.model.simultaneous;
        code.jump_unless(goes_on, round_over);
        if !self.model.strict {
            self.free_slots();
        }
        code.set(schedule.actor, self.next_to_act(round_over));
        code.set(self.storage.picks.is_due, true);
        code.set(schedule.in_turn, true);
        code.set(schedule.actions_taken, 0);
        self.change_of_turn();
    }

    fn end_round(&self) {
        let (code, storage) = (self.code, self.storage);
        code.set(storage.schedule.cursor, 0);
        if self.usage.order == TurnOrder::EachRound {
            code.set(storage.schedule.order.count, 0);
        }
        code.set(storage.gauges.remaining, 0);
        self.drop_picks();
        self.land_waiting_changes();
        self.moment_for_all(Event::RoundEnd);
        code.set(storage.schedule.in_simultaneous_round, false);
        self.clear(storage.owed_turn);
        self.clear(storage.just_fell);
        self.replace_fallen();
    }

    /// Sets an array to 0 for every unit that is present, or that was in this round.
    pub(super) fn clear(&self, array: Array) {
        match self.usage.has_summons {
            _ if !array.is_used() => {}
            true => self.code.for_each(0, array.len(), |id| self.code.store(array, id, 0)),
            false => {
                self.each_present_unrolled(&self.everyone(), |unit| self.code.store(array, unit, 0))
            }
        }
    }

    /// Ends the battle if at most one team is left.
    pub(super) fn settle(&self) {
        let code = self.code;
        let goes_on = code.get(self.storage.living.teams_left).gt(1)
            | code.get(self.storage.schedule.in_simultaneous_round);
        code.either(
            goes_on,
            || {},
            || {
                self.procedure(FunctionKind::DeclareWinner, [], |[]| {
                    let outcome =
                        code.variable(self.storage.schedule.outcome.bounds, self.model.draw().0);
                    self.each_team(|team| {
                        outcome.set(
                            (self.has_living(team) | self.has_reserve(team))
                                .select(team, outcome.get()),
                        );
                    });
                    code.set(self.storage.schedule.outcome, outcome.get());
                });
                code.halt();
            },
        );
    }

    pub(super) fn finish(&self, outcome: Value<'b>) {
        self.code.set(self.storage.schedule.outcome, outcome);
        self.code.halt();
    }
}
