//! Effects coming and going.

use super::functions::FunctionKind;
use super::{Frame, Rules, UnitRef};
use crate::engine::Cause;
use crate::engine::assumptions::AssumptionSlot;
use crate::engine::message::Message;
use crate::engine::storage::EffectStorage;
use crate::engine::usage::DeferredChange;
use crate::formula::Role;
use crate::ids::{EffectId, KindId};
use crate::model::{Event, Holding, MOST_TURNS};
use crate::program::{Bounds, Value};

/// What one application of an effect has worked out.
pub(super) struct Application<'b> {
    pub(super) timer: Value<'b>,
    pub(super) variables: Vec<Value<'b>>,
}

impl<'b> Rules<'b> {
    pub(super) fn effect_storage(&self, effect: EffectId) -> &'b EffectStorage {
        &self.storage.effects[effect.index()]
    }

    /// The kinds that the unit can be, and that could hold the effect.
    pub(super) fn holders(&self, unit: UnitRef<'b>, effect: EffectId) -> &'b [KindId] {
        let (holders, [first, last]) = (&self.usage.effect(effect).holders, self.kind_range(unit));
        &holders[holders.partition_point(|&kind| kind < first)
            ..holders.partition_point(|&kind| kind <= last)]
    }

    pub(super) fn could_hold(&self, unit: UnitRef<'b>, effect: EffectId) -> bool {
        !self.holders(unit, effect).is_empty()
    }

    pub(super) fn holding(&self, kind: KindId, effect: EffectId) -> &'b Holding {
        self.model.kinds[kind.index()]
            .holding(effect)
            .expect("the kind is one of the effect's holders")
    }

    /// The unit's position in the effect's arrays.
    pub(super) fn holder_position(&self, unit: UnitRef<'b>, effect: EffectId) -> Value<'b> {
        let span = &self.effect_storage(effect).span;
        let is_inside = unit.id.ge(span.start) & unit.id.lt(span.end);
        is_inside.select((unit.id - span.start).assume(0.0, span.len() as f64 - 1.0), span.len())
    }

    /// The stacks or copies that the unit holds, whether or not they are working.
    pub(super) fn held_stacks(&self, unit: UnitRef<'b>, effect: EffectId) -> Value<'b> {
        if !self.could_hold(unit, effect) {
            return self.code.value(0);
        }
        let (kept, holder) = (self.effect_storage(effect), self.holder_position(unit, effect));
        let stacks = self.code.load(kept.stacks, holder);
        if kept.is_held_while_timed {
            self.code.load(kept.timer, holder).gt(0).select(stacks, 0)
        } else {
            stacks
        }
    }

    /// Whether the unit holds any stack or copy, working or not.
    pub(super) fn is_held(&self, unit: UnitRef<'b>, effect: EffectId) -> Value<'b> {
        let kept = self.effect_storage(effect);
        match kept.is_held_while_timed && self.could_hold(unit, effect) {
            true => self.code.load(kept.timer, self.holder_position(unit, effect)).gt(0),
            false => self.held_stacks(unit, effect).gt(0),
        }
    }

    /// The stacks that are working. Those of the benched sleep, as do the starting effects that a fallen unit keeps.
    pub(super) fn stacks(&self, unit: UnitRef<'b>, effect: EffectId) -> Value<'b> {
        let stacks = self.held_stacks(unit, effect);
        if self.usage.effect(effect).innate_copies > 0 || self.usage.has_bench {
            self.is_awake(unit).select(stacks, 0)
        } else {
            stacks
        }
    }

    /// The actor applies some stacks to the target.
    pub(super) fn apply(&self, effect: EffectId, stacks: Value<'b>, frame: &Frame<'b>) {
        let (code, unit, source) = (self.code, frame.target(), frame.actor());
        let rules = &self.model.effects[effect.index()];
        if frame.run().in_trigger {
            self.needed.borrow_mut().applied_in_triggers.insert(effect);
        }
        let stacks = stacks.min(rules.most_stacks);
        let any_stacks = Bounds::up_to(rules.most_stacks as usize);
        let parameters = [
            self.peers(unit),
            self.peers(source),
            stacks.constant().map_or(any_stacks, Bounds::exactly),
        ];
        let now = || {
            let callee = self.function(FunctionKind::Apply(effect), &parameters, |arguments| {
                let (unit, source) = (self.unit(arguments[0]), self.unit(arguments[1]));
                self.admit(effect, unit, arguments[2], |stacks| {
                    self.hold(unit, effect, source, stacks, false)
                });
                code.value(0)
            });
            code.call(callee, &[unit.id, source.id, stacks]);
        };
        let wait = || {
            code.when(stacks.gt(0) & self.is_alive(unit), || {
                self.each_application(effect, stacks, |stacks| {
                    self.apply_later(unit, effect, source, stacks)
                })
            })
        };
        code.either(self.must_wait(frame), wait, now);
    }

    /// Each stack of an effect with separate copies is an application of its own.
    pub(super) fn each_application(
        &self,
        effect: EffectId,
        stacks: Value<'b>,
        hold: impl FnOnce(Value<'b>),
    ) {
        match self.model.effects[effect.index()].separate {
            true => self.code.for_each(0, stacks, |_| hold(self.code.value(1))),
            false => hold(stacks),
        }
    }

    /// Has `hold` add the stacks to a living unit, unless another effect blocks them or there is no room.
    pub(super) fn admit(
        &self,
        effect: EffectId,
        unit: UnitRef<'b>,
        stacks: Value<'b>,
        hold: impl FnOnce(Value<'b>),
    ) {
        let (code, rules) = (self.code, &self.model.effects[effect.index()]);
        code.when(stacks.gt(0) & self.is_alive(unit), || {
            let held = if rules.separate { self.held_stacks(unit, effect) } else { code.value(0) };
            let (room, blockers) =
                (-held + rules.most_stacks, self.usage.effect(effect).blockers.iter());
            let is_blocked =
                blockers.fold(code.value(false), |so_far, &it| so_far | self.is_held(unit, it));
            let fields = [unit.id, code.value(effect.0)];
            code.either(
                room.le(0) | (is_blocked & !self.is_benched(unit)),
                || self.note(Message::Resisted, &fields),
                || {
                    self.each_application(effect, stacks.min(room), hold);
                    self.note(Message::Applied, &fields);
                    self.trace_application(unit, effect);
                },
            );
        });
    }

    /// Works out one application now, for the unit to gain at the end of a strict round.
    fn apply_later(
        &self,
        unit: UnitRef<'b>,
        effect: EffectId,
        source: UnitRef<'b>,
        stacks: Value<'b>,
    ) {
        let parameters = [self.peers(unit), self.peers(source), stacks.bounds];
        self.call_by_kind(
            unit,
            self.holders(unit, effect).iter().copied(),
            &[unit.id, source.id, stacks],
            |kind| {
                self.function(FunctionKind::Await(kind, effect), &parameters, |arguments| {
                    let frame = Frame::of(UnitRef { id: arguments[0], kind: Some(kind) })
                        .with(Role::Source, self.unit(arguments[1]));
                    let Application { timer, variables } =
                        self.application(self.holding(kind, effect), &frame);
                    let nothing = self.code.value(0);
                    let fields =
                        [&[arguments[1], arguments[2], timer & -2, nothing], &variables[..]]
                            .concat();
                    self.wait(
                        DeferredChange::Apply(effect),
                        self.model.effects[effect.index()].site,
                        frame.actor(),
                        &fields,
                    );
                    nothing
                })
            },
        );
    }

    /// Works out one application, and adds it to what the unit holds.
    pub(super) fn hold(
        &self,
        unit: UnitRef<'b>,
        effect: EffectId,
        source: UnitRef<'b>,
        stacks: Value<'b>,
        is_innate: bool,
    ) {
        let arguments = [unit.id, source.id, stacks, self.code.value(is_innate)];
        let parameters = [self.peers(unit), self.peers(source), stacks.bounds, arguments[3].bounds];
        self.call_by_kind(unit, self.holders(unit, effect).iter().copied(), &arguments, |kind| {
            self.function(FunctionKind::Hold(kind, effect), &parameters, |arguments| {
                let frame = Frame::of(UnitRef { id: arguments[0], kind: Some(kind) })
                    .with(Role::Source, self.unit(arguments[1]));
                let application = self.application(self.holding(kind, effect), &frame);
                let units = [frame.actor(), frame.unit(Role::Source)];
                self.add_copy(effect, units, arguments[2], arguments[3], &application);
                self.code.value(0)
            })
        });
    }

    fn application(&self, holding: &Holding, frame: &Frame<'b>) -> Application<'b> {
        let variables =
            holding.variables.iter().enumerate().map(|(number, (variable, formula))| {
                let value = self.tidy(self.value(formula, frame));
                frame.bind(*variable, value);
                self.fit(AssumptionSlot::EffectVariable(holding.effect, number), value)
            });
        let variables = variables.collect();
        Application { timer: self.timer(holding, frame), variables }
    }

    /// Applying an effect again replaces its turns, source and variables, unless its copies are separate.
    pub(super) fn add_copy(
        &self,
        effect: EffectId,
        [unit, source]: [UnitRef<'b>; 2],
        stacks: Value<'b>,
        is_innate: Value<'b>,
        Application { timer, variables }: &Application<'b>,
    ) {
        let (code, schedule) = (self.code, &self.storage.schedule);
        let (rules, kept) = (&self.model.effects[effect.index()], self.effect_storage(effect));
        let (holder, held) = (self.holder_position(unit, effect), self.held_stacks(unit, effect));
        let (is_new, copy) = match rules.separate {
            true => (code.value(true), holder * kept.capacity + held),
            false => (held.eq(0), holder),
        };
        code.store(kept.stacks, holder, (held + stacks).min(kept.stacks.bounds.high));
        code.store(
            kept.innate,
            holder,
            held.gt(0).select(code.load(kept.innate, holder), 0) + (is_innate & is_new),
        );
        code.store(kept.timer, copy, *timer);
        code.store(kept.source, copy, source);
        kept.variables
            .iter()
            .zip(variables)
            .for_each(|(&array, &value)| code.store(array, copy, value));
        if kept.serial.is_used() {
            code.increase(schedule.next_serial, 0, 1);
            code.store(
                kept.serial,
                copy,
                is_new.select(code.get(schedule.next_serial), code.load(kept.serial, copy)),
            );
        }
    }

    /// Gives twice the turns, plus 1 if the turn under way does not count.
    ///
    /// The turn in which a unit gains an effect does not count, if it is the unit's own and the effect counts at its end.
    fn timer(&self, holding: &Holding, frame: &Frame<'b>) -> Value<'b> {
        let (code, schedule) = (self.code, &self.storage.schedule);
        let Some(formula) = &holding.turns else { return code.value(0) };
        let turns = self.round(self.model.rounding, self.tolerant_value(formula, frame)).max(1);
        self.check(turns.le(MOST_TURNS), formula.site, Cause::TooManyTurns, &[]);
        let counts_at_turn_end =
            self.model.effects[holding.effect.index()].countdown == Event::TurnEnd;
        turns * 2
            + (code.get(schedule.in_turn)
                & code.get(schedule.actor).eq(frame.actor())
                & counts_at_turn_end)
    }

    /// Takes stacks off, from the oldest copy first. With no count, they all go.
    pub(super) fn remove(&self, unit: UnitRef<'b>, effect: EffectId, stacks: Option<Value<'b>>) {
        if !self.could_hold(unit, effect) {
            return;
        }
        let (code, held) = (self.code, self.held_stacks(unit, effect));
        let removed = stacks.map_or(held, |stacks| stacks.min(held));
        if self.model.effects[effect.index()].separate {
            self.remove_copies(unit, effect, code.value(0), removed);
        } else {
            self.set_stacks(
                unit,
                effect,
                if stacks.is_some() { held - removed } else { code.value(0) },
            );
        }
        code.when(removed.gt(0), || self.note(Message::Removed, &[unit.id, code.value(effect.0)]));
    }

    /// Leaves the unit with no more stacks than it has. Separate copies go from the newest.
    fn set_stacks(&self, unit: UnitRef<'b>, effect: EffectId, stacks: Value<'b>) {
        let (code, kept, holder) =
            (self.code, self.effect_storage(effect), self.holder_position(unit, effect));
        if kept.is_held_while_timed {
            code.store(kept.timer, holder, stacks.gt(0).select(code.load(kept.timer, holder), 0));
        }
        if !(kept.is_held_while_timed && stacks.is_never()) {
            code.store(kept.stacks, holder, stacks.max(kept.stacks.bounds.low));
        }
    }

    /// Takes some separate copies that lie together out of the unit's list.
    pub(super) fn remove_copies(
        &self,
        unit: UnitRef<'b>,
        effect: EffectId,
        first: Value<'b>,
        count: Value<'b>,
    ) {
        let (code, kept) = (self.code, self.effect_storage(effect));
        let any = Bounds::up_to(kept.capacity);
        let callee = self.function(
            FunctionKind::Remove(effect),
            &[self.peers(unit), any, any],
            |arguments| {
                let (holder, first, count) = (
                    self.holder_position(self.unit(arguments[0]), effect),
                    arguments[1],
                    arguments[2],
                );
                let (left, start) =
                    (code.load(kept.stacks, holder) - count, holder * kept.capacity);
                let arrays: Vec<_> = kept.copy_arrays().chain([kept.serial]).collect();
                code.for_each(start + first, start + left, |copy| {
                    arrays
                        .iter()
                        .for_each(|&array| code.store(array, copy, code.load(array, copy + count)));
                });
                code.store(kept.stacks, holder, left);
                let innate = code.load(kept.innate, holder);
                code.store(kept.innate, holder, innate - (innate - first).max(0).min(count));
                code.value(0)
            },
        );
        code.call(callee, &[unit.id, first, count]);
    }

    /// For a summon that is gone for good.
    pub(super) fn lose_all_effects(&self, unit: UnitRef<'b>) {
        for effect in (0..self.model.effects.len()).map(EffectId::new) {
            if !self.usage.effect(effect).is_permanent && self.could_hold(unit, effect) {
                self.set_stacks(unit, effect, self.code.value(0));
            }
        }
    }

    /// Removes a fallen unit's effects. Its starting effects stay, but do nothing until it is revived.
    pub(super) fn lose_effects(&self, unit: UnitRef<'b>) {
        self.procedure(FunctionKind::LoseEffects, [unit], |[unit]| {
            for (effect, rules) in (0..).map(EffectId).zip(&self.model.effects) {
                if self.usage.effect(effect).is_applied && self.could_hold(unit, effect) {
                    let held = self.held_stacks(unit, effect);
                    let innate = self.code.load(
                        self.effect_storage(effect).innate,
                        self.holder_position(unit, effect),
                    );
                    self.set_stacks(
                        unit,
                        effect,
                        if rules.separate { innate.min(held) } else { innate * held },
                    );
                }
            }
        });
    }
}
