//! The speed gauge: time passes until a unit's gauge is full, and that unit takes a turn.

use super::arithmetic::Precision;
use super::functions::FunctionKind;
use super::order::Scoring;
use super::{Frame, Rules, UnitRef};
use crate::engine::Cause;
use crate::engine::message::Message;
use crate::engine::storage::ANY_COUNT;
use crate::formula::Formula;
use crate::model::{Gauge, MOST_TURNS_AT_ONCE, Ties};
use crate::number::LARGEST;
use crate::program::{Label, Value};

/// A gauge this close to full is full, and a round this close to its end is over, so that thirds add up as on paper.
const TOLERANCE: f64 = 1e-11;

/// Far more than any gauge or round can be.
const NEVER: f64 = 1e30;

impl<'b> Rules<'b> {
    /// Gives the unit the share that it enters with.
    pub(super) fn start_gauge(&self, unit: UnitRef<'b>) {
        let Some(gauge) = self.model.gauge else { return };
        let code = self.code;
        let share = || {
            self.work_out_for(FunctionKind::StartGauge, unit, |kind, frame| {
                let start = kind.gauge.as_ref().and_then(|formulas| formulas.start.as_ref());
                start.map_or(code.value(0), |start| self.value(start, frame))
            })
        };
        let share = code.choose(self.is_alive(unit), share, || code.value(0));
        self.empty_gauge(unit);
        self.set_gauge(gauge, unit, self.sized(share.min(1) * gauge.full, gauge.site));
    }

    pub(super) fn empty_gauge(&self, unit: UnitRef<'b>) {
        self.code.store(self.storage.gauges.level, unit, 0);
        self.code.store(self.storage.gauges.filled, unit, 0);
    }

    /// A gauge stops at `full`. True if it is there.
    fn set_gauge(&self, gauge: Gauge, unit: UnitRef<'b>, level: Value<'b>) -> Value<'b> {
        let is_full = level.ge(gauge.full * (1.0 - TOLERANCE));
        self.code.store(self.storage.gauges.level, unit, is_full.select(gauge.full, level));
        is_full
    }

    /// `X.gauge`.
    pub(super) fn gauge_share(&self, unit: UnitRef<'b>) -> Value<'b> {
        let full = self.model.gauge.map_or(1.0, |gauge| gauge.full);
        let share = (self.code.load(self.storage.gauges.level, unit) / full).assume(-LARGEST, 1.0);
        share.snap(share.abs().max(1))
    }

    /// `time`.
    pub(super) fn time(&self) -> Value<'b> {
        let Some(gauge) = self.model.gauge else { return self.code.value(0) };
        let end = self.code.get(self.storage.schedule.round) * gauge.round;
        let time =
            self.difference(end, self.code.get(self.storage.gauges.remaining), Precision::Exact);
        self.sized(time.assume(0.0, f64::INFINITY), gauge.site)
    }

    /// The step key `advance`.
    pub(super) fn advance_gauge(&self, share: &Formula, frame: &Frame<'b>) {
        let Some(gauge) = self.model.gauge else { return };
        let (code, gauges, unit) = (self.code, &self.storage.gauges, frame.target());
        let (site, share) = (share.site, self.value(share, frame));
        code.when(self.is_active(unit) & self.is_present(unit), || {
            let was = code.load(gauges.level, unit);
            let level = self.sum(was, share * gauge.full, Precision::Exact).min(gauge.full);
            let is_full = self.set_gauge(gauge, unit, self.sized(level, site));
            code.when(share.ne(0) & gauges.filled.is_used(), || {
                let latest = code.variable(ANY_COUNT, 0);
                code.store(gauges.filled, unit, 0);
                self.each_present_unrolled(&self.everyone(), |other| {
                    latest.set(latest.get().max(code.load(gauges.filled, other)))
                });
                code.store(gauges.filled, unit, is_full.select(latest.get() + 1, 0));
            });
            self.note(Message::Advanced, &[unit.id, was / gauge.full]);
        });
    }

    /// Lets time pass until a gauge is full. If the round's time is up first, it jumps to `round_over`.
    pub(super) fn next_by_gauge(&self, gauge: Gauge, round_over: Label) -> UnitRef<'b> {
        let (code, gauges, next) = (self.code, &self.storage.gauges, self.code.merge());
        let is_idle = code.get(gauges.remaining).ge(gauge.round);
        let is_full = |unit: UnitRef<'b>| {
            code.load(gauges.level, unit).ge(gauge.full) & self.can_take_turn(unit)
        };
        let filled_last: Scoring<'_, 'b> = (ANY_COUNT, &|unit| code.load(gauges.filled, unit));
        code.block(|found| {
            let time_passes = code.label();
            // Most turns leave no gauge full, which this finds out sooner than a search would.
            let highest = code.variable(gauges.level.bounds, 0);
            self.each_present_unrolled(&self.everyone(), |unit| {
                highest.set(highest.get().max(code.load(gauges.level, unit)))
            });
            code.jump_unless(highest.get().ge(gauge.full), time_passes);
            code.repeat(|_| {
                let scoring = (gauge.ties == Ties::Advanced).then_some(filled_last);
                next.give(self.highest(is_full, scoring, gauge.ties == Ties::Random, time_passes));
                code.jump(found);
                code.place(time_passes);
                code.when(code.get(gauges.remaining).le(0), || {
                    code.when(is_idle, || self.mark_idle_round());
                    self.tidy_gauges(gauge);
                    code.jump(round_over);
                });
                self.pass_time(gauge);
            });
        });
        let (next, turns) = (self.unit(next.take()), code.get(gauges.turns_at_once));
        self.check(turns.lt(MOST_TURNS_AT_ONCE), gauge.site, Cause::TooManyTurnsAtOnce, &[]);
        code.set(gauges.turns_at_once, turns + 1);
        // A unit that only passes runs no step, and could otherwise take turns without limit.
        self.count_step(gauge.site);
        self.empty_gauge(next);
        next
    }

    /// Up to the instant when the next gauge is full, or the round ends.
    fn pass_time(&self, gauge: Gauge) {
        let (code, gauges) = (self.code, &self.storage.gauges);
        let remaining = code.get(gauges.remaining);
        let wait = code.variable(gauges.remaining.bounds, remaining);
        self.each_present_unrolled(&self.everyone(), |unit| {
            let speed =
                code.choose(self.can_take_turn(unit), || self.speed(unit), || code.value(0));
            code.store(gauges.speed, unit, speed);
            // A gauge that stands still is given a goal that it cannot reach in time.
            let (goal, speed) =
                (speed.gt(0).select(gauge.full, NEVER), speed.gt(0).select(speed, 1));
            wait.set(
                wait.get().min((goal - code.load(gauges.level, unit)).assume(0.0, NEVER) / speed),
            );
        });
        let (wait, left) = (wait.get(), remaining - wait.get());
        code.set(gauges.remaining, left.gt(gauge.round * TOLERANCE).select(left, 0));
        code.set(gauges.turns_at_once, 0);
        self.each_present_unrolled(&self.everyone(), |unit| {
            self.set_gauge(
                gauge,
                unit,
                code.load(gauges.level, unit) + code.load(gauges.speed, unit) * wait,
            );
        });
    }

    fn speed(&self, unit: UnitRef<'b>) -> Value<'b> {
        self.work_out_for(FunctionKind::Speed, unit, |kind, frame| {
            let speed =
                kind.gauge.as_ref().map(|formulas| self.tolerant_value(&formulas.speed, frame));
            speed.map_or(self.code.value(0), |speed| speed.max(0))
        })
    }

    /// Removes the rounding error of the round's sums, so that battles which are the same on paper are in the same state.
    fn tidy_gauges(&self, gauge: Gauge) {
        let (code, levels) = (self.code, self.storage.gauges.level);
        self.each_present_unrolled(&self.everyone(), |unit| {
            let level = code.load(levels, unit);
            code.store(levels, unit, level.snap(level.abs().max(gauge.full)));
        });
    }
}
