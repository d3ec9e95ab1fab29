//! What the result tables count, and what only the story of a battle needs.

use super::field::within;
use super::frame::AbilityRef;
use super::{Frame, Rules, UnitRef};
use crate::engine::Mode;
use crate::engine::counts::MOST_COUNTED_HEALING;
use crate::engine::message::Message;
use crate::formula::Role;
use crate::ids::OddsId;
use crate::model::Phrase;
use crate::program::{Array, Value};

impl<'b> Rules<'b> {
    pub(super) fn send(&self, message: Message, fields: &[Value<'b>]) {
        self.code.send(message.into(), fields);
    }

    pub(super) fn note(&self, message: Message, fields: &[Value<'b>]) {
        if self.mode == Mode::Narrate {
            self.send(message, fields);
        }
    }

    pub(super) fn note_if(&self, condition: Value<'b>, message: Message, fields: &[Value<'b>]) {
        if self.mode == Mode::Narrate {
            self.code.when(condition, || self.send(message, fields));
        }
    }

    /// A sampling program adds 1 to a counter, and any other tells its observer.
    pub(super) fn mark(
        &self,
        message: Message,
        fields: &[Value<'b>],
        (counter, index): (Array, Value<'b>),
    ) {
        match self.mode {
            Mode::Sample => self.code.increase(counter, index, 1),
            Mode::LookAhead => {}
            _ => self.send(message, fields),
        }
    }

    pub(super) fn ability(&self, frame: &Frame<'b>) -> Value<'b> {
        match frame.run().ability {
            AbilityRef::Action(action) => {
                self.code.load(self.tables.first_ability, frame.actor()) + action.0
            }
            AbilityRef::Known(ability) => ability,
            AbilityRef::Effect(effect) => {
                let span = &self.usage.effect(effect).source_span;
                let place = within(frame.unit(Role::Source).id, span) - span.start;
                self.code.load(self.tables.effect_abilities[effect.index()], place)
            }
        }
    }

    /// `rule` is the number of one of the unit's rules plus 1, or 0 for none.
    pub(super) fn mark_ruled(&self, unit: UnitRef<'b>, rule: Value<'b>) {
        self.code.when(rule.gt(0), || {
            let rule = self.code.load(self.tables.first_rule, unit) + (rule - 1).max(0);
            self.mark(Message::Ruled, &[rule], (self.storage.counters.rules, rule));
        });
    }

    pub(super) fn mark_idle_round(&self) {
        self.mark(Message::IdleRound, &[], (self.storage.counters.idle_rounds, self.code.value(0)));
    }

    pub(super) fn mark_used(&self, frame: &Frame<'b>) {
        let ability = self.ability(frame);
        self.mark(Message::Used, &[ability], (self.storage.counters.uses, ability));
    }

    pub(super) fn mark_fizzled(&self, frame: &Frame<'b>) {
        let ability = self.ability(frame);
        self.mark(Message::Fizzled, &[ability], (self.storage.counters.fizzles, ability));
    }

    pub(super) fn mark_tried(&self, frame: &Frame<'b>, hit: Value<'b>) {
        let ability = self.ability(frame);
        self.mark(
            Message::Tried,
            &[ability, frame.target().id, hit],
            (self.storage.counters.tries, ability * 2 + hit),
        );
    }

    /// Watches a probability that might be a percentage which lost its `%`.
    pub(super) fn watch(&self, odds: Option<OddsId>, probability: Value<'b>) {
        if let Some(odds) = odds.map(|odds| self.code.value(odds.0)) {
            let above_one = self.greater(probability, self.code.value(1));
            self.mark(
                Message::Odds,
                &[odds, above_one],
                (self.storage.counters.odds, odds * 2 + above_one),
            );
        }
    }

    /// Runs `count` in a sampling program, unless the mark is too unusual for its counters.
    fn count_or_send(
        &self,
        is_usual: Value<'b>,
        count: impl FnOnce(),
        message: Message,
        fields: &[Value<'b>],
    ) {
        if self.mode != Mode::LookAhead {
            self.code.either(is_usual & (self.mode == Mode::Sample), count, || {
                self.send(message, fields)
            });
        }
    }

    pub(super) fn mark_blow(&self, frame: &Frame<'b>, amount: Value<'b>, taken: Value<'b>) {
        let (code, counters, ability) = (self.code, &self.storage.counters, self.ability(frame));
        let units = [frame.unit(Role::Source), frame.target()];
        let count = || {
            let (amount, [dealer, victim]) =
                (amount.assume(0.0, counters.blow_limit as f64), units.map(|it| self.row_of(it)));
            code.increase(counters.blows, dealer * counters.blow_limit + amount, 1);
            code.increase(counters.damage, ability, taken);
            code.increase(counters.in_battle[0], dealer, taken);
            code.increase(counters.in_battle[1], victim, taken);
        };
        let [dealer, victim] = units.map(|unit| unit.id);
        let is_usual = amount.lt(counters.blow_limit) & dealer.ne(victim);
        self.count_or_send(
            is_usual,
            count,
            Message::Blow,
            &[ability, dealer, victim, amount, taken],
        );
    }

    pub(super) fn mark_healed(&self, frame: &Frame<'b>, amount: Value<'b>, excess: Value<'b>) {
        let (counters, ability, unit) =
            (&self.storage.counters, self.ability(frame), frame.target().id);
        let count = || {
            self.code.increase(counters.healing, ability, amount);
            let (row, excess) =
                (self.row_of(frame.target()), excess.assume(0.0, MOST_COUNTED_HEALING.into()));
            self.code.increase(counters.healed, row, amount);
            self.code.increase(counters.overhealed, row, excess);
        };
        self.count_or_send(
            (amount + excess).le(MOST_COUNTED_HEALING),
            count,
            Message::Healed,
            &[ability, unit, amount, excess],
        );
    }

    /// Narration must not change a battle, so a value that cannot be worked out is only shown as `?`.
    pub(super) fn say(&self, phrases: &'b [Phrase], frame: &Frame<'b>) {
        let code = self.code;
        for phrase in phrases.iter().filter(|_| self.mode == Mode::Narrate) {
            match phrase {
                Phrase::Text(text) => {
                    let number = self.texts.borrow_mut().insert_full(text).0;
                    self.send(Message::SayText, &[code.value(number)]);
                }
                Phrase::Name(role) => self.send(Message::SayName, &[frame.unit(*role).id]),
                Phrase::Value(formula) | Phrase::Word(formula) => code.block(|end| {
                    code.block(|failed| {
                        self.send(
                            if matches!(phrase, Phrase::Word(_)) {
                                Message::SayWord
                            } else {
                                Message::SayNumber
                            },
                            &[code.catching(failed, || self.value(formula, frame))],
                        );
                        code.jump(end);
                    });
                    self.send(Message::SayUnknown, &[]);
                }),
            }
        }
        self.note(Message::Said, &[frame.target().id]);
    }
}
