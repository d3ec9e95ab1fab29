//! Works out formulas against a battle.

use std::sync::Arc;

use super::arithmetic::Precision::{self, Exact, Rounded, Tolerant};
use super::{Frame, Rules, UnitRef};
use crate::chance::{MOST_DICE, Reroll};
use crate::engine::assumptions::AssumptionSlot;
use crate::formula::{
    Aggregate, Attribute, Binary, Expr, Extreme, Fold, Formula, Global, Leaf, Problem, Random,
    Role, Take, Unary, Who,
};
use crate::ids::{OddsId, SiteId};
use crate::model::Model;
use crate::number::LARGEST;
use crate::program::{Bounds, Value};

/// A longer `and` or `or` is a row of jumps, which needs no deep stack to write.
const MOST_NESTED_TERMS: usize = 8;

/// Where a formula is being worked out.
#[derive(Clone, Copy)]
struct FormulaContext<'a, 'b> {
    frame: &'a Frame<'b>,
    site: SiteId,
}

impl<'b> Rules<'b> {
    pub(super) fn value(&self, formula: &Formula, frame: &Frame<'b>) -> Value<'b> {
        self.evaluate(&formula.expr, Exact, FormulaContext { frame, site: formula.site })
    }

    /// A value that is only going to be rounded, compared or taken as a probability.
    pub(super) fn tolerant_value(&self, formula: &Formula, frame: &Frame<'b>) -> Value<'b> {
        self.evaluate(&formula.expr, Tolerant, FormulaContext { frame, site: formula.site })
    }

    /// An amount of damage or healing, before it is rounded.
    pub(super) fn amount(&self, formula: &Formula, frame: &Frame<'b>) -> Value<'b> {
        self.evaluate(&formula.expr, Rounded, FormulaContext { frame, site: formula.site })
    }

    pub(super) fn holds(&self, condition: Option<&Formula>, frame: &Frame<'b>) -> Value<'b> {
        condition.map_or(self.code.value(true), |formula| self.value(formula, frame).ne(0))
    }

    /// A whole number that is not negative.
    pub(super) fn count(&self, formula: &Formula, frame: &Frame<'b>) -> Value<'b> {
        self.as_count(self.value(formula, frame), formula.site)
    }

    /// Tests a probability or a condition.
    pub(super) fn test(
        &self,
        (formula, odds): &(Formula, Option<OddsId>),
        frame: &Frame<'b>,
    ) -> Value<'b> {
        let probability = self.value(formula, frame);
        self.watch(*odds, probability);
        self.code.roll_happens(probability)
    }

    fn evaluate(&self, expr: &Expr, precision: Precision, at: FormulaContext<'_, 'b>) -> Value<'b> {
        let (code, FormulaContext { frame, site }) = (self.code, at);
        let exact = |expr: &Expr| self.evaluate(expr, Exact, at);
        match expr {
            Expr::Constant(value) => code.value(*value),
            Expr::Fail(problem) => self.settled(Err(*problem), site),
            Expr::Variable(variable) => self.read_variable(*variable, frame),
            Expr::Leaf(leaf) => self.leaf(*leaf, frame),
            Expr::Modified(who, stat, base) => {
                self.modified(self.who(*who, frame), *stat, exact(base))
            }
            Expr::Unary(operator, operand) => {
                let precision = if matches!(operator, Unary::Whole(_)) { Tolerant } else { Exact };
                self.unary(*operator, self.evaluate(operand, precision, at), site)
            }
            Expr::Chain(first, rest) => self.chain(first, rest, precision, at),
            Expr::Logic { stop_at, terms } => self.logic(*stop_at, terms, at),
            Expr::If(parts) => {
                let branch = |place: usize| self.evaluate(&parts[place], precision, at);
                code.choose(exact(&parts[0]).ne(0), || branch(1), || branch(2))
            }
            Expr::Choose(index, options) => self.choose(exact(index), options, at),
            Expr::Item(index, list) => {
                code.load(code.table("list", list), self.position(exact(index), list.len(), site))
            }
            Expr::Large(k, values) => {
                self.large(exact(k), &values.iter().map(exact).collect::<Vec<_>>(), site)
            }
            Expr::Random(random, pair) => self.random(*random, pair.each_ref().map(exact), site),
            Expr::Aggregate(aggregate) => self.aggregate(aggregate, &frame.nested(), site),
            Expr::Lookup(grid, keys) => {
                self.look_up_cell(grid, keys.each_ref().map(exact), site, exact)
            }
            Expr::Word(value) => exact(value),
            Expr::Bind(variable, pair) => {
                frame.bind(*variable, exact(&pair[0]));
                self.evaluate(&pair[1], precision, at)
            }
        }
    }

    fn leaf(&self, leaf: Leaf, frame: &Frame<'b>) -> Value<'b> {
        let (code, schedule) = (self.code, &self.storage.schedule);
        match leaf {
            Leaf::Stat(who, column) => self.cell(self.who(who, frame), column),
            Leaf::Stacks(who, effect) => self.stacks(self.who(who, frame), effect),
            Leaf::Kind(who) => self.kind_of(self.who(who, frame)) + 1,
            Leaf::Attribute(who, attribute) => self.attribute(who, attribute, frame),
            Leaf::ActionTag(tag) => self.action_has(tag, frame),
            Leaf::Global(Global::Time) => self.time(),
            Leaf::Roll(pool) => code.roll_pool(pool),
            Leaf::Global(Global::Round) => code.get(schedule.round),
            Leaf::Global(Global::Won) => code.get(schedule.outcome).eq(Model::WIN.0),
            Leaf::Global(Global::Dealt) => frame.run().dealt.get(),
            Leaf::Global(Global::Wave) => {
                let furthest = code.variable(self.storage.wave.bounds, 0);
                self.each_team(|team| furthest.set(furthest.get().max(self.wave_of(team))));
                furthest.get() + 1
            }
        }
    }

    fn attribute(&self, who: Who, attribute: Attribute, frame: &Frame<'b>) -> Value<'b> {
        let (code, schedule, unit) = (self.code, &self.storage.schedule, self.who(who, frame));
        match attribute {
            Attribute::Place => self.read_place(who, frame),
            Attribute::Gauge => self.gauge_share(unit),
            Attribute::Acting => {
                (code.get(schedule.in_turn) | code.get(schedule.is_ending_turn))
                    & code.get(schedule.actor).eq(unit)
            }
            Attribute::AllyOf(other) => self.team_of(unit).eq(self.team_of(self.who(other, frame))),
        }
    }

    fn chain(
        &self,
        first: &Expr,
        rest: &[(Binary, Expr)],
        precision: Precision,
        at: FormulaContext<'_, 'b>,
    ) -> Value<'b> {
        // What is needed of the value so far, after each number of operators.
        let mut needs = vec![precision; rest.len() + 1];
        (0..rest.len())
            .rev()
            .for_each(|place| needs[place] = needs[place + 1].before(rest[place].0));
        let mut value = self.evaluate(first, needs[0], at);
        for ((operator, term), needs) in rest.iter().zip(needs.windows(2)) {
            value = self.binary(
                *operator,
                [value, self.evaluate(term, needs[0], at)],
                needs[1],
                at.site,
            );
        }
        value
    }

    /// A term is worked out only if those before it have not settled the answer.
    fn logic(&self, stop_at: bool, terms: &[Expr], at: FormulaContext<'_, 'b>) -> Value<'b> {
        let code = self.code;
        let truth = |term: &Expr| self.evaluate(term, Exact, at).ne(0);
        match terms {
            [only] => truth(only),
            [first, rest @ ..] if terms.len() <= MOST_NESTED_TERMS => {
                let (stop, go_on) = (|| code.value(stop_at), || self.logic(stop_at, rest, at));
                if stop_at {
                    code.choose(truth(first), stop, go_on)
                } else {
                    code.choose(truth(first), go_on, stop)
                }
            }
            _ => {
                let answer = code.variable(Bounds::CONDITION, stop_at);
                code.block(|end| {
                    terms.iter().for_each(|term| code.jump_unless(truth(term).ne(stop_at), end));
                    answer.set(!stop_at);
                });
                answer.get()
            }
        }
    }

    fn choose(&self, index: Value<'b>, options: &[Expr], at: FormulaContext<'_, 'b>) -> Value<'b> {
        let (code, position) = (self.code, self.position(index, options.len(), at.site));
        if let Some(constants) = options.iter().map(Expr::constant).collect::<Option<Vec<f64>>>() {
            return code.load(code.table("options", &constants), position);
        }
        let chosen = code.merge();
        code.match_index(position, options.len(), |option| {
            chosen.give(self.evaluate(&options[option], Exact, at))
        });
        chosen.take()
    }

    fn large(&self, k: Value<'b>, values: &[Value<'b>], site: SiteId) -> Value<'b> {
        let (code, position) = (self.code, self.position(k, values.len(), site));
        let bounds = values
            .iter()
            .map(|value| value.bounds)
            .reduce(Bounds::union)
            .unwrap_or(Bounds::up_to(0));
        let keys = code.array("large.values", values.len(), bounds);
        let places = code.array(
            "large.places",
            values.len(),
            Bounds::up_to(if keys.is_used() { values.len() - 1 } else { 0 }),
        );
        for (place, &value) in values.iter().enumerate() {
            code.store(keys, place, value);
            code.store(places, place, place);
        }
        code.sort(places, keys, code.value(values.len()), false);
        code.load(keys, code.load(places, position))
    }

    fn random(&self, random: Random, [first, second]: [Value<'b>; 2], site: SiteId) -> Value<'b> {
        let dice = || -> Value<'b> {
            let count = self.as_count(first, site);
            self.check(count.le(MOST_DICE), site, Problem::TooManyDice(0.0), &[first]);
            count.assume(0.0, MOST_DICE.into())
        };
        match random {
            Random::Dice | Random::ExplodingDice => {
                let (count, sides) = (dice(), self.whole(second, site));
                self.check(sides.ge(1), site, Problem::NoSides(0.0), &[sides]);
                let sides = sides.assume(1.0, f64::INFINITY);
                let reroll = if random == Random::Dice { Reroll::Never } else { Reroll::Explode };
                self.sized(count * sides * reroll.most_added(), site);
                self.code.roll_dice(count, sides.assume(1.0, LARGEST), reroll).assume(0.0, LARGEST)
            }
            Random::Between => {
                let low = self.whole(first, site);
                let high = self.binary(Binary::UpTo, [low, self.whole(second, site)], Exact, site);
                (low + self.code.roll_below((high - low).assume(0.0, f64::INFINITY) + 1))
                    .assume(low.bounds.low, high.bounds.high)
            }
            Random::Successes(odds) => {
                self.watch(odds, second);
                self.code.roll_successes(dice(), second)
            }
        }
    }

    fn aggregate(&self, aggregate: &Arc<Aggregate>, frame: &Frame<'b>, site: SiteId) -> Value<'b> {
        let (code, Aggregate { fold, selector, value }) = (self.code, &**aggregate);
        let each = |visit: &mut dyn FnMut(UnitRef<'b>, Value<'b>)| match selector.take {
            Take::All => self.each_candidate(selector, value.as_ref(), frame, visit),
            _ => self
                .each_target(&self.select(selector, frame), |unit| visit(unit, code.value(true))),
        };
        let Some(formula) = value else {
            if let Some(count) =
                self.plain_count(selector, frame).filter(|_| matches!(selector.take, Take::All))
            {
                return count;
            }
            let count = code.variable(Bounds::up_to(self.model.units.len()), 0);
            each(&mut |_, counts| count.set(count.get() + counts));
            return count.get();
        };
        let slot = AssumptionSlot::Aggregate(Arc::as_ptr(aggregate).addr());
        let mut bounds = self.assumed.bounds(slot);
        if *fold == Fold::Total {
            let units = self.model.units.len() as f64;
            (bounds.low, bounds.high) =
                ((bounds.low * units).max(-LARGEST), (bounds.high * units).min(LARGEST));
        }
        let (result, is_first) = (code.variable(bounds, 0), code.variable(Bounds::CONDITION, true));
        each(&mut |unit, counts| {
            let so_far = result.get();
            let include = || -> Value<'b> {
                let term = self.fit(slot, self.value(formula, &frame.with(Role::It, unit)));
                match fold {
                    Fold::Count | Fold::Total => {
                        self.binary(Binary::Add, [so_far, term], Exact, site)
                    }
                    Fold::Extreme(Extreme::Lowest) => is_first.get().select(term, so_far.min(term)),
                    Fold::Extreme(Extreme::Highest) => {
                        is_first.get().select(term, so_far.max(term))
                    }
                }
            };
            result.set(code.choose(counts, include, || so_far));
            is_first.set(is_first.get() & !counts);
        });
        result.get()
    }
}
