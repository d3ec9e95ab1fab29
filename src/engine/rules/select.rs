//! Selectors: finding the units that fit.

use super::field::overlap;
use super::{Frame, Rules, UnitRef};
use crate::engine::usage::Span;
use crate::formula::{Expr, Formula, Group, Life, Role, Selector, Take};
use crate::program::{Array, Bounds, Value};

/// A selector that looks at up to this many units is written out for each, with no loop and few branches.
const MOST_UNROLLED: usize = 6;
/// That is, unless one of its formulas has more parts than this.
const MOST_UNROLLED_PARTS: usize = 16;

/// Every value of a formula is smaller in size.
pub(super) const BEYOND_ANY_RANK: f64 = 1e17;

/// Room for one selector to work in.
#[derive(Clone, Copy)]
pub(super) struct Scratch {
    pub(super) found: Array,
    pub(super) places: Array,
    pub(super) ranks: Array,
    /// Whole ranks, each packed with its unit.
    pub(super) keys: Array,
    pub(super) sums: Array,
}

/// The living units of a group, in listed order.
pub(super) struct LivingGroup<'a, 'b> {
    pub(super) count: Value<'b>,
    pub(super) at: Box<dyn Fn(Value<'b>) -> Value<'b> + 'a>,
}

/// Is given each unit that might be a candidate, in listed order, and whether it is.
pub(super) type CandidateVisitor<'a, 'b> = &'a mut dyn FnMut(UnitRef<'b>, Value<'b>);

pub(super) fn is_short(formula: &Formula) -> bool {
    let mut has_aggregate = false;
    formula.expr.walk(&mut |part| has_aggregate |= matches!(part, Expr::Aggregate(_)));
    !has_aggregate && formula.expr.size() <= MOST_UNROLLED_PARTS
}

/// True if it can take no more than one unit.
pub(super) fn takes_one(selector: &Selector) -> bool {
    matches!(selector.take, Take::One) || matches!(selector.group, Group::Just(_))
}

impl<'b> Rules<'b> {
    pub(super) fn scratch(&self, frame: &Frame<'b>) -> Scratch {
        let (mut scratch, units) = (self.scratch.borrow_mut(), self.model.units.len());
        while scratch.len() <= frame.nesting {
            let array = |name: &str, bounds: Bounds| self.code.array(name, units + 1, bounds);
            let ranks = array("ranks", Bounds::floats(-BEYOND_ANY_RANK, BEYOND_ANY_RANK));
            scratch.push(Scratch {
                found: array("found", Bounds::up_to(2 * units - 1)),
                places: array("places", Bounds::up_to(units)),
                ranks,
                keys: array("keys", Bounds::integers(-BEYOND_ANY_RANK, BEYOND_ANY_RANK)),
                sums: array("sums", ranks.bounds),
            });
        }
        scratch[frame.nesting]
    }

    /// The units that the selector could ever find from here.
    pub(super) fn span_of(&self, selector: &Selector, frame: &Frame<'b>) -> Span {
        let (own_team, everyone) = (|| self.team_of(self.who(selector.of, frame)), self.everyone());
        let span = match selector.group {
            Group::Just(who) => self.who(who, frame).span(),
            Group::Team(team) => self.usage.team_spans[team.index()].clone(),
            Group::Allies => self.team_span(own_team()),
            Group::Enemies => {
                match own_team().constant().map(|team| &self.usage.team_spans[team as usize]) {
                    Some(own) if own.start == 0 => own.end..everyone.end,
                    Some(own) if own.end == everyone.end => 0..own.start,
                    _ => everyone,
                }
            }
            Group::CopiesOf(template) => {
                self.usage.template_spans.get(&template).cloned().unwrap_or(0..0)
            }
            Group::Everyone => everyone,
        };
        selector
            .within
            .as_ref()
            .map_or(span.clone(), |allowed| overlap(&span, &self.span_of(allowed, frame)))
    }

    /// At rest, only the unit's own team can be found.
    fn looks_at(&self, selector: &Selector, team: Value<'b>, frame: &Frame<'b>) -> Value<'b> {
        let is_own = team.eq(self.team_of(self.who(selector.of, frame)));
        let in_group = match selector.group {
            Group::Enemies => !is_own,
            Group::Allies => is_own,
            Group::Team(named) => team.eq(named.0),
            Group::Just(_) | Group::Everyone | Group::CopiesOf(_) => self.code.value(true),
        };
        in_group & (!self.code.get(self.storage.schedule.resting) | is_own)
    }

    /// Whether the selector's words and its `where` allow a unit. `fits` says whether it is in the group and has the life.
    pub(super) fn admits(
        &self,
        selector: &Selector,
        unit: UnitRef<'b>,
        mut fits: Value<'b>,
        frame: &Frame<'b>,
    ) -> Value<'b> {
        if let Some(allowed) = &selector.within {
            let is_allowed = fits
                & self.looks_at(allowed, self.team_of(unit), frame)
                & self.has_life(unit, allowed.life);
            fits = self.admits(allowed, unit, is_allowed, frame);
        }
        if selector.other {
            fits = fits & unit.id.ne(self.who(selector.of, frame));
        }
        if let Group::CopiesOf(template) = selector.group {
            fits = fits & self.code.load(self.tables.template, unit).eq(template.0);
        }
        self.code.both(fits, || self.holds(selector.filter.as_ref(), &frame.with(Role::It, unit)))
    }

    fn has_life(&self, unit: UnitRef<'b>, life: Life) -> Value<'b> {
        match life {
            Life::Living => self.is_active(unit),
            Life::Benched => self.is_alive(unit) & self.is_benched(unit),
            Life::Fallen => !self.is_alive(unit),
            Life::Any => !(self.is_alive(unit) & self.is_benched(unit)),
        }
    }

    /// Whether the selector could find a unit of its span now.
    pub(super) fn allows(
        &self,
        selector: &Selector,
        unit: UnitRef<'b>,
        frame: &Frame<'b>,
    ) -> Value<'b> {
        let fits =
            self.looks_at(selector, self.team_of(unit), frame) & self.has_life(unit, selector.life);
        self.admits(selector, unit, fits & self.is_present(unit), frame)
    }

    /// The living units of the teams that the selector looks at.
    fn lineup(&self, selector: &Selector, frame: &Frame<'b>) -> LivingGroup<'_, 'b> {
        let (code, all, teams) = (self.code, self.storage.living.all, self.model.teams.len());
        let (own, resting) =
            (self.team_of(self.who(selector.of, frame)), code.get(self.storage.schedule.resting));
        let of_team = |team: Value<'b>| LivingGroup {
            count: self.living_count(team) * (!resting | team.eq(own)),
            at: Box::new(move |place| self.living_at(team, place)),
        };
        match selector.group {
            Group::Team(team) => of_team(code.value(team.0)),
            Group::Allies => of_team(own),
            Group::Enemies if teams == 2 => of_team(-own + 1),
            Group::Enemies => LivingGroup {
                count: (code.get(all.count) - self.living_count(own)).max(0) * !resting,
                // The unit's own team lies together in the list, and is stepped over.
                at: Box::new(move |place| {
                    let is_past = code.load(all.items, place).ge(self.team_start(own));
                    code.load(all.items, place + is_past * self.living_count(own))
                }),
            },
            _ => {
                let everyone = move |place: Value<'b>| match teams {
                    3.. => code.load(all.items, place),
                    _ => {
                        let first_count = self.living_count(code.value(0));
                        let is_past = place.ge(first_count);
                        self.living_at(is_past.min(teams - 1), place - is_past * first_count)
                    }
                };
                let count = match teams {
                    3.. => code.get(all.count),
                    _ => (0..teams)
                        .fold(code.value(0), |sum, team| sum + self.living_count(code.value(team))),
                };
                LivingGroup {
                    count: resting.select(self.living_count(own), count),
                    at: Box::new(move |place| {
                        code.choose(resting, || self.living_at(own, place), || everyone(place))
                    }),
                }
            }
        }
    }

    /// The candidates, if they are just the living units of some teams.
    pub(super) fn plain_lineup(
        &self,
        selector: &Selector,
        frame: &Frame<'b>,
    ) -> Option<LivingGroup<'_, 'b>> {
        let is_plain = selector.life == Life::Living
            && !(selector.other || selector.filter.is_some() || selector.within.is_some())
            && !matches!(selector.group, Group::Just(_) | Group::CopiesOf(_));
        is_plain.then(|| self.lineup(selector, frame))
    }

    pub(super) fn plain_count(&self, selector: &Selector, frame: &Frame<'b>) -> Option<Value<'b>> {
        Some(self.plain_lineup(selector, frame)?.count)
    }

    /// `formula` is one that `visit` works out for each unit.
    pub(super) fn each_candidate(
        &self,
        selector: &Selector,
        formula: Option<&Formula>,
        frame: &Frame<'b>,
        visit: CandidateVisitor<'_, 'b>,
    ) {
        let (code, span) = (self.code, self.span_of(selector, frame));
        let mut consider = |unit: UnitRef<'b>, fits: Value<'b>| {
            let is_candidate = self.admits(selector, unit, fits, frame);
            if !is_candidate.is_never() {
                visit(unit, is_candidate);
            }
        };
        let fits = |unit: UnitRef<'b>| {
            self.looks_at(selector, self.team_of(unit), frame) & self.has_life(unit, selector.life)
        };
        let filters = selector
            .filter
            .iter()
            .chain(selector.within.iter().flat_map(|allowed| &allowed.filter));
        if let Group::Just(who) = selector.group {
            consider(self.who(who, frame), code.value(true));
        } else if span.len() <= MOST_UNROLLED
            && (span.len() <= 1 || filters.chain(formula).all(is_short))
        {
            span.map(|id| self.unit(id))
                .for_each(|unit| consider(unit, fits(unit) & self.is_present(unit)));
        } else if selector.life == Life::Living {
            let lineup = self.lineup(selector, frame);
            code.for_each(0, lineup.count, |place| {
                consider(self.unit((lineup.at)(place)), code.value(true))
            });
        } else {
            code.for_each(0, self.model.teams.len(), |team| {
                self.each_of_wave(team, &span, |unit| consider(unit, fits(unit)))
            });
        }
    }

    pub(super) fn finds_someone(&self, selector: &Selector, frame: &Frame<'b>) -> Value<'b> {
        let code = self.code;
        let is_found =
            self.plain_count(selector, frame).map(|count| count.gt(0)).unwrap_or_else(|| {
                let is_found = code.variable(Bounds::CONDITION, false);
                self.each_candidate(selector, None, frame, &mut |_, is_candidate| {
                    is_found.set(is_found.get() | is_candidate)
                });
                is_found.get()
            });
        match (selector.group, &selector.take) {
            (Group::Just(_), _) => code.value(true),
            (_, Take::Count(wanted)) => code.both(is_found, || self.count(wanted, frame).gt(0)),
            _ => is_found,
        }
    }
}
