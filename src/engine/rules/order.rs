//! The order of turns: as listed, or by initiative.

use super::functions::FunctionKind;
use super::{Rules, UnitRef};
use crate::engine::assumptions::AssumptionSlot;
use crate::engine::message::Message;
use crate::engine::storage::{Stack, Storage, bounds_of};
use crate::engine::usage::TurnOrder;
use crate::model::{Initiative, InitiativePeriod};
use crate::program::{Bounds, Label, Value};

/// The bounds of the units' scores, and how one's is worked out.
pub(super) type Scoring<'a, 'b> = (Bounds, &'a dyn Fn(UnitRef<'b>) -> Value<'b>);

impl<'b> Rules<'b> {
    /// Settles the order of the round's turns, if it is due.
    pub(super) fn arrange_round(&self) {
        let (code, schedule) = (self.code, &self.storage.schedule);
        let line_up = || self.line_up(self.model.initiative);
        match self.usage.order {
            TurnOrder::EachWave => code.when(code.get(schedule.order.count).eq(0), line_up),
            TurnOrder::EachRound if schedule.battle_order.count.is_used() => {
                code.when(code.get(schedule.battle_order.count).eq(0), || {
                    line_up();
                    self.append(schedule.battle_order, schedule.order);
                });
                code.set(schedule.order.count, 0);
                self.append(schedule.order, schedule.battle_order);
                self.append(schedule.order, self.storage.summons.list);
            }
            TurnOrder::EachRound => line_up(),
            TurnOrder::EachTurn | TurnOrder::Gauge => {}
        }
    }

    fn append(&self, stack: Stack, more: Stack) {
        let code = self.code;
        code.for_each(0, code.get(more.count), |place| {
            self.push(stack, code.load(more.items, place))
        });
    }

    /// Puts the units that are present in order, fallen ones too, since they may rise.
    pub(super) fn line_up(&self, initiative: Option<Initiative>) {
        let (code, order, scores) = (self.code, self.storage.schedule.order, self.storage.scores);
        let count = code.variable(Bounds::up_to(self.model.units.len()), 0);
        let has_everyone = self.order_has_everyone();
        self.each_present_unrolled(&self.everyone(), |unit| {
            let is_left_out = match initiative.map(|initiative| initiative.every) {
                Some(InitiativePeriod::Battle) => self.is_slot(unit),
                Some(_) => self.is_benched(unit),
                None => code.value(false),
            };
            code.when(!is_left_out, || {
                let place = if has_everyone { unit.id } else { count.get() };
                code.store(order.items, place, unit);
                if initiative.is_some() {
                    code.store(scores, place, self.score(unit));
                }
                count.set(place + 1);
            });
        });
        let count = if has_everyone { code.value(self.model.units.len()) } else { count.get() };
        code.set(order.count, count);
        if let Some(initiative) = initiative {
            code.sort(order.items, scores, count, initiative.random_ties);
            self.note_if(code.value(!self.model.chooses_first), Message::Initiative, &[]);
        }
        self.mark_living_in_order(count);
    }

    fn order_has_everyone(&self) -> bool {
        !(self.storage.wave.is_used() || self.usage.has_summons || self.usage.has_bench)
    }

    /// Stepping over the fallen all at once saves a branch that the processor cannot predict.
    pub(super) fn mark_living_in_order(&self, count: Value<'b>) {
        let (code, living) = (self.code, &self.storage.living);
        if !living.in_order.is_used() {
            return;
        }
        let marked = code.variable(living.in_order.bounds, 0);
        self.for_each_unrolled(count, |place| {
            let unit = self.unit(code.load(self.storage.schedule.order.items, place));
            let bit = code.value(1).shift_left(place);
            code.store(living.order_bit, unit, bit);
            marked.set(self.is_alive(unit).select(marked.get() + bit, marked.get()));
        });
        code.set(living.in_order, marked.get());
    }

    fn score(&self, unit: UnitRef<'b>) -> Value<'b> {
        let score = self.work_out_for(FunctionKind::Initiative, unit, |kind, frame| {
            kind.initiative
                .as_ref()
                .map_or(self.code.value(0), |by| self.tidy(self.value(by, frame)))
        });
        self.fit(AssumptionSlot::Initiative, score)
    }

    /// The unit whose turn is next. If there is none, it jumps to `round_over`.
    pub(super) fn next_to_act(&self, round_over: Label) -> UnitRef<'b> {
        match (self.model.gauge, self.model.initiative) {
            (Some(gauge), _) => self.next_by_gauge(gauge, round_over),
            (_, Some(Initiative { every: InitiativePeriod::Turn, random_ties })) => {
                self.next_by_score(random_ties, round_over)
            }
            _ => self.next_in_order(round_over),
        }
    }

    fn next_in_order(&self, round_over: Label) -> UnitRef<'b> {
        let (code, next, Storage { schedule, living, .. }) =
            (self.code, self.code.merge(), self.storage);
        code.repeat(|found| {
            let mut place = code.get(schedule.cursor);
            if living.in_order.is_used() {
                let to_come = code.get(living.in_order).shift_right(place);
                code.jump_unless(to_come.ne(0), round_over);
                place = place + to_come.lowest_bit();
            } else {
                code.jump_unless(place.lt(code.get(schedule.order.count)), round_over);
            }
            code.set(schedule.cursor, place + 1);
            let unit = self.unit(code.load(schedule.order.items, place));
            next.give(unit);
            code.jump_if(self.can_take_turn(unit), found);
        });
        self.unit(next.take())
    }

    /// Whoever now scores highest, of those with the highest priority that have had no turn.
    fn next_by_score(&self, random_ties: bool, round_over: Label) -> UnitRef<'b> {
        let (code, priorities) = (self.code, self.storage.picks.priority);
        let top = code.variable(priorities.bounds, priorities.bounds.low);
        if priorities.is_used() {
            self.each_present_unrolled(&self.everyone(), |unit| {
                top.set(
                    self.can_take_turn(unit)
                        .select(top.get().max(code.load(priorities, unit)), top.get()),
                );
            });
        }
        let is_candidate = |unit: UnitRef<'b>| {
            self.can_take_turn(unit) & self.equal(code.load(priorities, unit), top.get())
        };
        let scoring: Scoring<'_, 'b> = (self.storage.scores.bounds, &|unit| self.score(unit));
        let next = self.highest(is_candidate, Some(scoring), random_ties, round_over);
        code.store(self.storage.sits_out, next, true);
        next
    }

    /// The candidate that scores highest. If there is none, it jumps to `nobody`.
    pub(super) fn highest(
        &self,
        is_candidate: impl Fn(UnitRef<'b>) -> Value<'b>,
        scoring: Option<Scoring<'_, 'b>>,
        random_ties: bool,
        nobody: Label,
    ) -> UnitRef<'b> {
        // Where turns are found one at a time there is no order, so its room is free.
        let (code, tied) = (self.code, self.storage.schedule.order.items);
        let ties = code.variable(Bounds::up_to(self.model.units.len()), 0);
        let last = code.variable(bounds_of(&self.everyone()), 0);
        let best = code.variable(scoring.map_or(Bounds::up_to(0), |(bounds, _)| bounds), 0);
        self.each_present_unrolled(&self.everyone(), |unit| {
            let (mut is_tied, mut place) = (is_candidate(unit), ties.get());
            if let Some((_, score)) = scoring {
                let score = code.choose(is_tied, || score(unit), || code.value(0));
                let is_better = is_tied & (place.eq(0) | self.greater(score, best.get()));
                best.set(is_better.select(score, best.get()));
                (is_tied, place) =
                    (is_tied & self.equal(score, best.get()), is_better.select(0, place));
            }
            code.store(tied, place, unit);
            ties.set(place + is_tied);
            last.set(is_tied.select(unit, last.get()));
        });
        code.jump_unless(ties.get().gt(0), nobody);
        let among_ties = || {
            code.load(tied, if random_ties { code.roll_below(ties.get()) } else { code.value(0) })
        };
        self.unit(code.choose(ties.get().gt(1), among_ties, || last.get()))
    }
}
