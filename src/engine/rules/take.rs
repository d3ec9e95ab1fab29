//! Taking some of the units that a selector finds: the first, the best, or some at random.

use super::field::within;
use super::select::{BEYOND_ANY_RANK, CandidateVisitor, LivingGroup, Scratch, is_short, takes_one};
use super::targets::{List, Targets};
use super::{Frame, Rules, UnitRef};
use crate::engine::storage::bounds_of;
use crate::formula::{Extreme, Formula, Group, Role, Selector, Take};
use crate::number::LARGEST;
use crate::program::{Bounds, Value};

impl<'b> Rules<'b> {
    /// The units that the selector takes. A list lasts only until the next is made, unless it is kept.
    pub(super) fn select(&self, selector: &Selector, frame: &Frame<'b>) -> Targets<'b> {
        if takes_one(selector) {
            let (unit, is_found) = self.take_one(selector, frame);
            return Targets::One { target: self.target(unit, selector.life), is_found };
        }
        if let Take::Count(wanted) = &selector.take
            && !selector.first
            && selector.by.is_none()
            && selector.weight.is_none()
        {
            return Targets::Many(self.take_at_random(selector, wanted, frame));
        }
        let mut list = self.gather(selector, frame);
        if let Take::Count(wanted) = &selector.take {
            let wanted = self.count(wanted, frame);
            let narrowed = || {
                self.code.choose(
                    wanted.gt(0),
                    || match &selector.weight {
                        Some(weight) => self.draw_weighted(&list, weight, wanted, frame),
                        None => self.narrow(selector, &list, wanted, frame),
                    },
                    || wanted,
                )
            };
            list.count = self
                .code
                .choose(wanted.lt(list.count), narrowed, || list.count)
                .assume(0.0, list.count.bounds.high);
        }
        Targets::Many(list)
    }

    /// Room for the selector's units.
    fn empty_list(&self, selector: &Selector, frame: &Frame<'b>) -> List<'b> {
        let (code, span, life) = (self.code, self.span_of(selector, frame), selector.life);
        let (array, start) = match frame.nesting {
            0 => (self.storage.targets.items, code.get(self.storage.targets.count)),
            _ => (self.scratch(frame).found, code.value(0)),
        };
        List { array, start, count: code.value(0), span, life }
    }

    /// Every set of so many candidates is as likely. A list of the living need not be copied to draw from it.
    fn take_at_random(&self, selector: &Selector, wanted: &Formula, frame: &Frame<'b>) -> List<'b> {
        let (code, places) = (self.code, self.scratch(frame).places);
        let living = self.plain_lineup(selector, frame);
        let list = match &living {
            Some(living) => List { count: living.count, ..self.empty_list(selector, frame) },
            None => self.gather(selector, frame),
        };
        let count = self.count(wanted, frame).min(list.count);
        code.roll_subset(places, list.count, count);
        code.for_each(0, count, |taken| {
            let place = code.load(places, taken);
            let entry = match &living {
                Some(living) => (living.at)(place),
                None => code.load(list.array, list.start + place),
            };
            code.store(list.array, list.start + taken, entry);
        });
        List { count, ..list }
    }

    /// Lists every unit that the selector allows.
    pub(super) fn gather(&self, selector: &Selector, frame: &Frame<'b>) -> List<'b> {
        let (code, List { array, start, span, life, .. }) =
            (self.code, self.empty_list(selector, frame));
        let count = code.variable(Bounds::up_to(span.len()), 0);
        self.each_candidate(selector, None, frame, &mut |unit, is_candidate| {
            code.store(array, start + count.get(), self.encode(self.target(unit, life), life));
            count.set(count.get() + is_candidate);
        });
        List { array, start, count: count.get(), span, life }
    }

    /// A candidate's `by`, turned so that the best is the least.
    fn rank(
        &self,
        (extreme, by): &(Extreme, Formula),
        unit: UnitRef<'b>,
        frame: &Frame<'b>,
    ) -> Value<'b> {
        let value = self.tolerant_value(by, &frame.with(Role::It, unit));
        if *extreme == Extreme::Lowest { value } else { -value }
    }

    /// Gives the unit, and whether there is one.
    fn take_one(&self, selector: &Selector, frame: &Frame<'b>) -> (UnitRef<'b>, Value<'b>) {
        let (code, span) = (self.code, self.span_of(selector, frame));
        if let Group::Just(who) = selector.group {
            let unit = self.who(who, frame);
            return (unit, self.admits(selector, unit, code.value(true), frame));
        }
        if span.is_empty() {
            return (self.unit(0), code.value(false));
        }
        if let Some(weight) = &selector.weight {
            let list = self.gather(selector, frame);
            code.when(list.count.gt(1), || {
                _ = self.draw_weighted(&list, weight, code.value(1), frame)
            });
            return (self.target_at(&list, code.value(0)).unit, list.count.gt(0));
        }
        let (id, is_found) = match (&selector.by, self.plain_lineup(selector, frame)) {
            (None, Some(LivingGroup { count, at })) => (
                at(if selector.first { code.value(0) } else { code.roll_below(count) }),
                count.gt(0),
            ),
            (None, None) => self.best(selector, None, frame, |visit| {
                self.each_candidate(selector, None, frame, visit)
            }),
            (Some(by), _) => self.take_best(selector, by, frame),
        };
        (self.unit(within(id, &span)), is_found)
    }

    fn take_best(
        &self,
        selector: &Selector,
        by: &(Extreme, Formula),
        frame: &Frame<'b>,
    ) -> (Value<'b>, Value<'b>) {
        let (code, mut ranks) = (self.code, Bounds::floats(-BEYOND_ANY_RANK, BEYOND_ANY_RANK));
        let anyone = self.unit(code.get(self.storage.schedule.actor));
        let anyone = self.unit(within(anyone.id, &self.span_of(selector, frame)));
        if is_short(&by.1) && !code.might_stop(|| ranks = self.rank(by, anyone, frame).bounds) {
            return self.best(selector, Some((by, ranks)), frame, |visit| {
                self.each_candidate(selector, Some(&by.1), frame, visit)
            });
        }
        // A `by` that can fail is worked out only for true candidates, and only if there is a choice.
        let list = self.gather(selector, frame);
        let each = |visit: CandidateVisitor<'_, 'b>| {
            code.for_each(0, list.count, |place| {
                visit(self.target_at(&list, place).unit, code.value(true))
            })
        };
        let only = || self.target_at(&list, code.value(0)).unit.id;
        (
            code.choose(
                list.count.gt(1),
                || self.best(selector, Some((by, ranks)), frame, each).0,
                only,
            ),
            list.count.gt(0),
        )
    }

    /// The best of the candidates that `each` visits, by chance or listed order among equals, and whether there is any.
    fn best(
        &self,
        selector: &Selector,
        by: Option<(&(Extreme, Formula), Bounds)>,
        frame: &Frame<'b>,
        each: impl FnOnce(CandidateVisitor<'_, 'b>),
    ) -> (Value<'b>, Value<'b>) {
        if let Some((by, ranks)) = by
            && ranks.is_integer
            && ranks.size() <= LARGEST
            && !self.usage.has_summons
        {
            return self.best_of_whole_ranks(selector, (by, ranks), frame, each);
        }
        let (code, tied_units) = (self.code, self.scratch(frame).places);
        let ranks = by.map_or(Bounds::up_to(0), |(_, ranks)| ranks);
        let worst = 2.0 * ranks.size() + 1.0;
        let best = code.variable(Bounds { high: worst, ..ranks }, worst);
        let first = code.variable(bounds_of(&self.everyone()), 0);
        let ties = code.variable(Bounds::up_to(self.span_of(selector, frame).len()), 0);
        each(&mut |unit, is_candidate| {
            let rank = by.map_or(code.value(0), |(by, _)| self.rank(by, unit, frame));
            let is_better = is_candidate & self.less(rank, best.get());
            best.set(is_better.select(rank, best.get()));
            first.set(is_better.select(unit, first.get()));
            if !selector.first {
                let place = (is_better & by.is_some()).select(0, ties.get());
                let is_tied = if by.is_some() {
                    is_candidate & self.equal(rank, best.get())
                } else {
                    is_candidate
                };
                code.store(tied_units, place, unit);
                ties.set(place + is_tied);
            }
        });
        let draw = || code.load(tied_units, code.roll_below(ties.get()));
        match (selector.first, by) {
            (true, _) => (first.get(), best.get().lt(worst)),
            (false, None) => (draw(), ties.get().gt(0)),
            (false, Some(_)) => {
                (code.choose(ties.get().gt(1), draw, || first.get()), ties.get().gt(0))
            }
        }
    }

    /// Each rank is packed with its unit's number, so that the least of them gives both. Ties are looked into only if
    /// the runner-up has the same rank.
    fn best_of_whole_ranks(
        &self,
        selector: &Selector,
        (by, ranks): (&(Extreme, Formula), Bounds),
        frame: &Frame<'b>,
        each: impl FnOnce(CandidateVisitor<'_, 'b>),
    ) -> (Value<'b>, Value<'b>) {
        let (code, Scratch { places, keys, .. }) = (self.code, self.scratch(frame));
        let room = self.model.units.len().next_power_of_two();
        let nobody = (ranks.high + 1.0).max(1.0) * room as f64;
        let any_key = Bounds::integers(ranks.low.min(0.0) * room as f64, nobody);
        let [best, runner_up] = [(); 2].map(|()| code.variable(any_key, nobody));
        let visited = code.variable(Bounds::up_to(self.model.units.len()), 0);
        each(&mut |unit, is_candidate| {
            let key = is_candidate.select(self.rank(by, unit, frame) * room + unit, nobody);
            if !selector.first {
                runner_up.set(runner_up.get().min(best.get().max(key)));
                code.store(keys, visited.get(), key);
                visited.set(visited.get() + 1);
            }
            best.set(best.get().min(key));
        });
        let (first, is_found) = (best.get() & (room - 1), best.get().lt(nobody));
        let next_rank = best.get() - first + room;
        let draw = || {
            let ties = code.variable(visited.bounds, 0);
            code.for_each(0, visited.get(), |place| {
                let key = code.load(keys, place);
                code.store(places, ties.get(), key & (room - 1));
                ties.set(ties.get() + key.lt(next_rank));
            });
            code.load(places, code.roll_below(ties.get()))
        };
        let is_tied = is_found & runner_up.get().lt(next_rank) & !selector.first;
        (code.choose(is_tied, draw, || first), is_found)
    }

    /// Keeps `wanted` units of a list that has more: the best, and then by chance or listed order. Gives their number.
    fn narrow(
        &self,
        selector: &Selector,
        list: &List<'b>,
        wanted: Value<'b>,
        frame: &Frame<'b>,
    ) -> Value<'b> {
        let (code, Scratch { places, ranks, .. }) = (self.code, self.scratch(frame));
        let counter =
            |start: Value<'b>| code.variable(Bounds::up_to(self.model.units.len()), start);
        let (mut cut, vacancies, tied) = (None, counter(wanted), counter(list.count));
        // Whether the unit at a place is better than the last one wanted, and whether it is as good.
        let compare = |place: Value<'b>, cut: Option<Value<'b>>| match cut {
            Some(cut) => (
                self.greater(code.load(ranks, place), cut),
                self.equal(code.load(ranks, place), cut),
            ),
            None => (code.value(false), code.value(true)),
        };
        if let Some(by) = &selector.by {
            code.for_each(0, list.count, |place| {
                code.store(ranks, place, -self.rank(by, self.target_at(list, place).unit, frame));
                code.store(places, place, place);
            });
            code.sort(places, ranks, list.count, false);
            cut = Some(code.load(ranks, code.load(places, wanted - 1)));
            tied.set(0);
            code.for_each(0, list.count, |place| {
                let (is_better, is_tied) = compare(place, cut);
                vacancies.set(vacancies.get() - is_better);
                tied.set(tied.get() + is_tied);
            });
        }
        let kept = counter(code.value(0));
        code.for_each(0, list.count, |place| {
            let (is_better, is_tied) = compare(place, cut);
            let wins_draw = || {
                if selector.first {
                    code.value(true)
                } else {
                    code.roll_happens(vacancies.get() / tied.get().max(1))
                }
            };
            let fills_vacancy = code.both(is_tied & vacancies.get().gt(0), wins_draw);
            vacancies.set(vacancies.get() - fills_vacancy);
            tied.set(tied.get() - is_tied);
            code.store(
                list.array,
                list.start + kept.get(),
                code.load(list.array, list.start + place),
            );
            kept.set(kept.get() + (is_better | fills_vacancy));
        });
        kept.get()
    }
}
