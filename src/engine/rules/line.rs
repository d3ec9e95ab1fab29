//! Places: the living units of a team on the field stand in a line, with 1 at the front.

use super::functions::FunctionKind;
use super::{Frame, Rules, UnitRef};
use crate::engine::message::Message;
use crate::formula::{Role, Who};
use crate::model::Event;
use crate::program::{Bounds, Value};

impl<'b> Rules<'b> {
    pub(super) fn place_of(&self, unit: UnitRef<'b>) -> Value<'b> {
        self.code.load(self.storage.line.place, unit)
    }

    /// `X.place`. In `any_death`, the fallen unit's is the place that it had.
    pub(super) fn read_place(&self, who: Who, frame: &Frame<'b>) -> Value<'b> {
        let unit = self.who(who, frame);
        let place = self.place_of(unit);
        match (frame.event(), who) {
            (Some(Event::AnyDeath), Who::Role(Role::Target | Role::Other)) => {
                place.gt(0).select(place, self.code.load(self.storage.line.former_place, unit))
            }
            _ => place,
        }
    }

    pub(super) fn back_of_line(&self, team: Value<'b>) -> Value<'b> {
        self.code.load(self.storage.line.length, team) + 1
    }

    /// A wave stands in listed order.
    pub(super) fn form_line(&self, team: Value<'b>) {
        let (code, line) = (self.code, &self.storage.line);
        if self.model.has_places {
            self.each_of_wave(team, &self.everyone(), |unit| {
                code.increase(line.length, team, self.is_active(unit));
                code.store(line.place, unit, self.is_active(unit) * code.load(line.length, team));
            });
        }
    }

    /// Adds to the place of each of the team's units from `first` back.
    fn shift_line(&self, team: Value<'b>, first: Value<'b>, change: i32) {
        let (code, line) = (self.code, &self.storage.line);
        let parameters =
            [team.bounds, Bounds::up_to(self.model.units.len() + 1), Bounds::integers(-1.0, 1.0)];
        let callee = self.function(FunctionKind::ShiftLine, &parameters, |arguments| {
            let [team, first, change] = std::array::from_fn(|at| arguments[at]);
            self.each_of_wave(team, &self.everyone(), |unit| {
                code.increase(line.place, unit, self.place_of(unit).ge(first) * change);
            });
            code.increase(line.length, team, change);
            code.value(0)
        });
        code.call(callee, &[team, first, code.value(change)]);
    }

    /// The unit must not be in the line, and the place must be in it or just behind it.
    pub(super) fn join_line(&self, unit: UnitRef<'b>, place: Value<'b>) {
        if self.model.has_places {
            self.shift_line(self.team_of(unit), place, 1);
            self.code.store(self.storage.line.place, unit, place);
        }
    }

    pub(super) fn join_back_of_line(&self, unit: UnitRef<'b>) {
        self.join_line(unit, self.back_of_line(self.team_of(unit)));
    }

    /// The line closes up.
    pub(super) fn leave_line(&self, unit: UnitRef<'b>) {
        let place = self.place_of(unit);
        self.code.when(place.gt(0), || {
            self.code.store(self.storage.line.place, unit, 0);
            self.shift_line(self.team_of(unit), place, -1);
        });
    }

    /// The step key `move`.
    pub(super) fn move_in_line(&self, unit: UnitRef<'b>, places: Value<'b>) {
        let place = self.place_of(unit);
        self.code.when(place.gt(0), || {
            self.leave_line(unit);
            self.join_line(
                unit,
                (place + places).max(1).min(self.back_of_line(self.team_of(unit))),
            );
            self.code.when(self.place_of(unit).ne(place), || self.note(Message::Moved, &[unit.id]));
        });
    }
}
