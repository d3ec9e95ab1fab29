//! The order of turns: as listed, or by initiative.

use super::functions::Job;
use super::{Frame, Rules, Unit};
use crate::engine::assumptions::Slot;
use crate::engine::message::Message;
use crate::model::Initiative;
use crate::program::{Bounds, Label, Value};

impl<'b> Rules<'b> {
    /// Puts the units that are present in order, fallen ones too, since they may rise.
    pub(super) fn line_up(&self, initiative: Option<Initiative>) {
        let (code, order, scores) = (self.code, self.storage.course.order, self.storage.scores);
        let count = code.variable(Bounds::up_to(self.model.units.len()), 0);
        self.each_present_unrolled(&self.everyone(), |unit| {
            let place = if self.storage.wave.is_used() { count.get() } else { unit.id };
            code.store(order.items, place, unit);
            if initiative.is_some() {
                code.store(scores, place, self.fit(Slot::Initiative, self.score(unit)));
            }
            count.set(place + 1);
        });
        code.set(order.count, count.get());
        if let Some(initiative) = initiative {
            code.sort(order.items, scores, count.get(), initiative.random_ties);
            self.note(Message::Initiative, &[]);
        }
    }

    fn score(&self, unit: Unit<'b>) -> Value<'b> {
        let score = |unit: Unit<'b>| -> Value<'b> {
            let frame = Frame::of(unit);
            let by = self.actor_kind(&frame).1.initiative.as_ref();
            by.map_or(self.code.value(0), |by| self.tidy(self.value(by, &frame)))
        };
        if unit.kind.is_some() {
            return score(unit);
        }
        self.call_by_kind(unit, self.kinds_of(unit), &[unit.id], |kind| {
            self.function(Job::Initiative(kind), &[self.peers(unit)], |ids| {
                score(Unit { id: ids[0], kind: Some(kind) })
            })
        })
    }

    /// The next unit in the order that can take a turn. If there is none, it jumps to `round_over`.
    pub(super) fn next_in_order(&self, round_over: Label) -> Unit<'b> {
        let (code, course, next) = (self.code, &self.storage.course, self.code.merge());
        code.repeat(|found| {
            let cursor = code.get(course.cursor);
            code.jump_unless(cursor.lt(code.get(course.order.count)), round_over);
            code.set(course.cursor, cursor + 1);
            let unit = self.unit(code.load(course.order.items, cursor));
            next.give(unit);
            code.jump_if(self.is_alive(unit) | code.load(self.storage.owed_turn, unit), found);
        });
        self.unit(next.take())
    }
}
