//! Works out formulas against a battle.

use super::{Battle, Fault, Flow, Frame, Mark, Observer};
use crate::chance::{Chance, Keep, MOST_DICE, Pool};
use crate::formula::{
    Aggregate, Binary, Fold, Formula, Gauge, Instruction, Problem, Random, Role, Take, Unary,
    kth_highest, number, position,
};
use crate::ids::{OddsId, Register, SiteId, UnitId};
use crate::model::Model;

impl<C: Chance, O: Observer> Battle<'_, C, O> {
    /// Reads a formula that rolls no dice, with `unit` as `self`.
    pub(crate) fn read(&mut self, formula: &Formula, unit: UnitId) -> Result<f64, Fault> {
        self.inspect(|battle| battle.value(formula, &Frame::of(unit)))
    }

    /// The value of each metric that applies to the finished battle, with the metric's position.
    pub(crate) fn measure(&mut self, mut record: impl FnMut(usize, f64)) -> Result<(), Fault> {
        for (position, metric) in self.model.metrics.iter().enumerate() {
            if metric.when.as_ref().map_or(Ok(1.0), |when| self.read(when, UnitId(0)))? != 0.0 {
                record(position, self.read(&metric.value, UnitId(0))?);
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn value(&mut self, formula: &Formula, frame: &Frame) -> Flow<f64> {
        if !formula.code.is_empty() {
            self.interpret(formula, frame)?;
        }
        Ok(self.get(formula.result))
    }

    #[inline(always)]
    pub(super) fn holds(&mut self, condition: Option<&Formula>, frame: &Frame) -> Flow<bool> {
        match condition {
            Some(formula) => Ok(self.value(formula, frame)? != 0.0),
            None => Ok(true),
        }
    }

    /// A whole number that is not negative.
    #[inline(always)]
    pub(super) fn count(&mut self, formula: &Formula, frame: &Frame) -> Flow<u64> {
        let value = self.value(formula, frame)?;
        self.checked(formula.site, Problem::check_count(value))
    }

    #[inline(always)]
    pub(super) fn not_negative(&mut self, formula: &Formula, frame: &Frame) -> Flow<f64> {
        let value = self.value(formula, frame)?;
        if value < 0.0 { Err(self.fail(formula.site, Problem::Negative(value))) } else { Ok(value) }
    }

    /// Tests a probability or a condition.
    #[inline(always)]
    pub(super) fn test(
        &mut self,
        formula: &Formula,
        watch: Option<OddsId>,
        frame: &Frame,
    ) -> Flow<bool> {
        let probability = self.value(formula, frame)?;
        self.watch(watch, probability);
        // A condition is 0 or 1, and must not cost two branches that the dice decide.
        let is_uncertain = probability * (1.0 - probability) > 0.0;
        Ok(if is_uncertain { self.chance.happens(probability) } else { probability >= 1.0 })
    }

    #[inline(always)]
    fn watch(&mut self, watch: Option<OddsId>, probability: f64) {
        if let Some(odds) = watch {
            self.mark(Mark::Odds { odds, above_one: number::greater(probability, 1.0) });
        }
    }

    #[inline(always)]
    pub(super) fn checked<T>(&mut self, site: SiteId, result: Result<T, Problem>) -> Flow<T> {
        result.map_err(|problem| self.fail(site, problem))
    }

    #[inline(always)]
    pub(crate) fn get(&self, register: Register) -> f64 {
        self.registers[register.index()]
    }

    #[inline(always)]
    pub(crate) fn put(&mut self, register: Register, value: f64) {
        self.registers[register.index()] = value;
    }

    #[inline(always)]
    fn combine(
        &mut self,
        operator: Binary,
        left: Register,
        right: Register,
        site: SiteId,
    ) -> Flow<f64> {
        self.checked(site, operator.apply(self.get(left), self.get(right)))
    }

    /// Rarer work is kept out of [`Self::interpret`], which then has less to set up.
    #[inline(never)]
    fn binary(&mut self, operator: Binary, a: Register, b: Register, site: SiteId) -> Flow<f64> {
        self.combine(operator, a, b, site)
    }

    #[inline(never)]
    fn unary(&mut self, operator: Unary, a: Register, site: SiteId) -> Flow<f64> {
        self.checked(site, operator.apply(self.get(a)))
    }

    #[inline(never)]
    fn pool_roll(&mut self, pool: Pool, bonus: i32) -> f64 {
        (self.chance.roll(pool) as i64 + i64::from(bonus)) as f64
    }

    #[inline(always)]
    pub(super) fn die_roll(&mut self, sides: u64, bonus: i32) -> f64 {
        (self.chance.below(sides) as i64 + 1 + i64::from(bonus)) as f64
    }

    #[inline(never)]
    fn interpret(&mut self, formula: &Formula, frame: &Frame) -> Flow {
        let site = formula.site;
        let mut code = formula.code.iter();
        while let Some(instruction) = code.next() {
            let (to, value) = match *instruction {
                Instruction::Copy(to, from) => (to, self.get(from)),
                Instruction::Add(to, a, b) => (to, self.combine(Binary::Add, a, b, site)?),
                Instruction::Subtract(to, a, b) => {
                    (to, self.combine(Binary::Subtract, a, b, site)?)
                }
                Instruction::Multiply(to, a, b) => {
                    (to, self.combine(Binary::Multiply, a, b, site)?)
                }
                Instruction::Compare(to, how, a, b) => {
                    (to, self.combine(Binary::Compare(how), a, b, site)?)
                }
                Instruction::Both(to, a, b) => (to, self.combine(Binary::Both, a, b, site)?),
                Instruction::Either(to, a, b) => (to, self.combine(Binary::Either, a, b, site)?),
                Instruction::Binary(to, operator, a, b) => (to, self.binary(operator, a, b, site)?),
                Instruction::Unary(to, Unary::Not, a) => {
                    (to, self.checked(site, Unary::Not.apply(self.get(a)))?)
                }
                Instruction::Unary(to, operator, a) => (to, self.unary(operator, a, site)?),
                Instruction::Stat(to, who, column) => (to, self.state.cell(frame.who(who), column)),
                Instruction::Modify(to, who, stat, base) => {
                    (to, self.modify(frame.who(who), stat, self.get(base))?)
                }
                Instruction::Stacks(to, who, effect) => {
                    (to, self.state.stacks(frame.who(who), effect).into())
                }
                Instruction::Kind(to, who) => {
                    (to, (self.model.unit(frame.who(who)).kind.0 + 1).into())
                }
                Instruction::Gauge(to, gauge) => (to, self.gauge(gauge, frame)),
                Instruction::Die(to, sides, bonus) => (to, self.die_roll(sides, bonus)),
                Instruction::Roll(to, pool, bonus) => (to, self.pool_roll(pool, bonus)),
                Instruction::Random(to, random, a, b) => {
                    let rolled = self.roll(random, self.get(a), self.get(b));
                    (to, self.checked(site, rolled)?)
                }
                Instruction::Item(to, index, ref list) => {
                    (to, list[self.checked(site, position(self.get(index), list.len()))?])
                }
                Instruction::Large(to, k, ref values) => (to, self.large(k, values, site)?),
                Instruction::Aggregate(to, ref aggregate) => {
                    (to, self.aggregate(aggregate, frame, site)?)
                }
                Instruction::Jump(place) => {
                    code = formula.code[place..].iter();
                    continue;
                }
                Instruction::JumpIf(test, truth, place) => {
                    if (self.get(test) != 0.0) == truth {
                        code = formula.code[place..].iter();
                    }
                    continue;
                }
                Instruction::Switch(index, ref places) => {
                    let place =
                        places[self.checked(site, position(self.get(index), places.len()))?];
                    code = formula.code[place..].iter();
                    continue;
                }
                Instruction::Fail(problem) => return Err(self.fail(site, problem)),
            };
            self.put(to, value);
        }
        Ok(())
    }

    #[inline(never)]
    fn gauge(&self, gauge: Gauge, frame: &Frame) -> f64 {
        match gauge {
            Gauge::Round => self.state.round.into(),
            Gauge::Wave => self.state.wave() as f64,
            Gauge::Won => f64::from(self.state.outcome() == Some(Model::WIN)),
            Gauge::Dealt => frame.dealt,
        }
    }

    #[inline(never)]
    fn roll(&mut self, random: Random, first: f64, second: f64) -> Result<f64, Problem> {
        let dice = |count: f64| -> Result<u32, Problem> {
            let whole = Problem::check_count(count)?;
            if whole > MOST_DICE.into() {
                Err(Problem::TooManyDice(count))
            } else {
                Ok(whole as u32)
            }
        };
        match random {
            Random::Dice => {
                let (count, sides) = (dice(first)?, Problem::check_whole(second)?);
                if sides < 1.0 {
                    return Err(Problem::NoSides(sides));
                }
                Problem::check_size(f64::from(count) * sides)?;
                Ok(self.chance.roll(Pool { count, sides: sides as u64, keep: Keep::All }) as f64)
            }
            Random::Between => {
                let low = Problem::check_whole(first)?;
                let high = Binary::UpTo.apply(low, Problem::check_whole(second)?)?;
                Ok(low + self.chance.below((high - low) as u64 + 1) as f64)
            }
            Random::Successes(watch) => {
                self.watch(watch, second);
                Ok(match dice(first)? {
                    _ if second <= 0.0 => 0.0,
                    tries if second >= 1.0 => tries.into(),
                    1 => self.chance.happens(second).into(),
                    tries => self.chance.successes(tries, second) as f64,
                })
            }
        }
    }

    #[inline(never)]
    fn large(&mut self, k: Register, values: &[Register], site: SiteId) -> Flow<f64> {
        let start = self.scratch.len();
        self.scratch.extend(values.iter().map(|value| self.registers[value.index()]));
        let found = kth_highest(self.get(k), &mut self.scratch[start..]);
        self.scratch.truncate(start);
        self.checked(site, found)
    }

    #[inline(never)]
    fn aggregate(&mut self, aggregate: &Aggregate, frame: &Frame, site: SiteId) -> Flow<f64> {
        let Aggregate { fold, selector, value } = aggregate;
        if let (Fold::Count, Take::All, Some(team)) =
            (fold, &selector.take, self.whole_team(selector))
        {
            return Ok(self.state.living[team.index()].len() as f64);
        }
        let start = self.select(selector, frame)?;
        let (mut frame, mut result) = (*frame, 0.0);
        for place in start..self.state.picked.len() {
            frame.cast(Role::It, self.state.picked[place].unit);
            let next = value.as_ref().map_or(Ok(1.0), |value| self.value(value, &frame))?;
            result = match *fold {
                Fold::Count | Fold::Total => self.checked(site, Binary::Add.apply(result, next))?,
                Fold::Extreme(end) if place == start || end.sign() * next < end.sign() * result => {
                    next
                }
                Fold::Extreme(_) => result,
            };
        }
        self.state.picked.truncate(start);
        Ok(result)
    }
}
