//! What effects do to stats while they are held. All the additions come first, and then all the multiplications.

use super::arithmetic::Precision;
use super::functions::FunctionKind;
use super::{Frame, Rules, UnitRef};
use crate::engine::storage::MANY_UNITS;
use crate::formula::Binary;
use crate::ids::{EffectId, KindId, SiteId, StatId};
use crate::model::Modifier;
use crate::number::LARGEST;
use crate::program::{Bounds, Value};

/// The powers of a constant factor are looked up, if the effect has no more stacks than this.
const MOST_TABLED_STACKS: f64 = 256.0;

/// One effect's addition to one stat, or its multiplication.
#[derive(Clone, Copy)]
struct StatModifier {
    effect: EffectId,
    stat: StatId,
    multiplies: bool,
}

impl StatModifier {
    /// What changes nothing, as on a holder that lacks the stat.
    fn neutral(self) -> f64 {
        self.multiplies.into()
    }
}

impl<'b> Rules<'b> {
    /// A stat as it reads under the unit's effects.
    pub(super) fn modified(&self, unit: UnitRef<'b>, stat: StatId, base: Value<'b>) -> Value<'b> {
        let modify = |unit: UnitRef<'b>, base: Value<'b>| -> Value<'b> {
            let changes = [false, true].into_iter().flat_map(|multiplies| {
                self.usage.modifiers(stat, multiplies).iter().map(move |&effect| StatModifier {
                    effect,
                    stat,
                    multiplies,
                })
            });
            changes.fold(base, |value, change| self.change(value, unit, change))
        };
        if unit.kind.is_some() || self.model.units.len() <= MANY_UNITS {
            return modify(unit, base);
        }
        let parameters = [self.peers(unit), base.bounds];
        let callee = self.function(FunctionKind::Modify(stat), &parameters, |arguments| {
            modify(self.unit(arguments[0]), arguments[1])
        });
        self.code.call(callee, &[unit.id, base])
    }

    fn modifier(&self, kind: KindId, change: StatModifier) -> Option<&'b Modifier> {
        let modifiers = &self.model.kinds[kind.index()].holding(change.effect)?.modifiers;
        modifiers.iter().find(|it| it.stat == change.stat && it.multiplies == change.multiplies)
    }

    fn change(&self, value: Value<'b>, unit: UnitRef<'b>, change: StatModifier) -> Value<'b> {
        let (code, effect, kept) = (self.code, change.effect, self.effect_storage(change.effect));
        let modifiers =
            || self.holders(unit, effect).iter().filter_map(|&kind| self.modifier(kind, change));
        let Some(first) = modifiers().next() else { return value };
        let (site, stacks) = (first.by.site, self.stacks(unit, effect));
        if modifiers().all(|it| it.by.constant().is_some()) {
            // A unit that cannot hold the effect never uses its number, so it may as well have the same as the others.
            let for_kind = |kind: KindId| match self.model.kinds[kind.index()].holding(effect) {
                Some(_) => self.modifier(kind, change).and_then(|it| it.by.constant()),
                None => first.by.constant(),
            };
            let by =
                self.look_up("modifier", unit, |kind| for_kind(kind).unwrap_or(change.neutral()));
            return self.combine(value, by, stacks, change, site);
        }
        let first_copy = self.holder_position(unit, effect) * kept.capacity;
        if kept.capacity == 1 {
            let changed = || {
                self.combine(
                    value,
                    self.work_out(unit, first_copy, change),
                    stacks.assume(1.0, LARGEST),
                    change,
                    site,
                )
            };
            return code.choose(stacks.gt(0), changed, || value);
        }
        let mut is_integer = value.bounds.is_integer;
        code.might_stop(|| is_integer &= self.work_out(unit, first_copy, change).bounds.is_integer);
        let so_far =
            code.variable(Bounds { is_integer, ..Bounds::floats(-LARGEST, LARGEST) }, value);
        code.for_each(first_copy, first_copy + stacks, |copy| {
            so_far.set(self.combine(
                so_far.get(),
                self.work_out(unit, copy, change),
                code.value(1),
                change,
                site,
            ));
        });
        so_far.get()
    }

    /// What one copy that the unit holds adds or multiplies by.
    fn work_out(&self, unit: UnitRef<'b>, copy: Value<'b>, change: StatModifier) -> Value<'b> {
        let (StatModifier { effect, stat, multiplies }, variables) =
            (change, &self.effect_storage(change.effect).variables);
        let arguments: Vec<_> = [unit.id]
            .into_iter()
            .chain(variables.iter().map(|&it| self.code.load(it, copy)))
            .collect();
        let parameters: Vec<_> =
            [self.peers(unit)].into_iter().chain(variables.iter().map(|it| it.bounds)).collect();
        self.call_by_kind(unit, self.holders(unit, effect).iter().copied(), &arguments, |kind| {
            self.function(
                FunctionKind::Modifier { kind, effect, stat, multiplies },
                &parameters,
                |arguments| {
                    let frame = Frame::of(UnitRef { id: arguments[0], kind: Some(kind) });
                    let variables = self.holding(kind, effect).modifier_variables.iter();
                    variables
                        .zip(&arguments[1..])
                        .for_each(|(&variable, &value)| frame.bind(variable, value));
                    self.modifier(kind, change)
                        .map_or(self.code.value(change.neutral()), |it| self.value(&it.by, &frame))
                },
            )
        })
    }

    /// Adds or multiplies once for each stack.
    fn combine(
        &self,
        value: Value<'b>,
        by: Value<'b>,
        stacks: Value<'b>,
        change: StatModifier,
        site: SiteId,
    ) -> Value<'b> {
        let (code, most) = (self.code, stacks.bounds.high);
        let operator = if change.multiplies { Binary::Multiply } else { Binary::Add };
        let with =
            |operand: Value<'b>| self.binary(operator, [value, operand], Precision::Exact, site);
        let if_held = |operand: &dyn Fn() -> Value<'b>| {
            code.choose(stacks.ne(0), || with(operand()), || value)
        };
        match (change.multiplies, by.constant()) {
            _ if most <= 1.0 && value.constant().is_some() => if_held(&|| by),
            (false, _) if value.bounds.is_integer && by.bounds.is_integer => with(by * stacks),
            (false, _) => if_held(&|| by * stacks.assume(1.0, most)),
            (true, Some(factor)) if most <= MOST_TABLED_STACKS => {
                let powers: Vec<f64> =
                    (0..=most as u32).map(|stacks| libm::pow(factor, stacks.into())).collect();
                with(code.load(code.table("powers", &powers), stacks))
            }
            (true, _) => {
                if_held(&|| code.choose(stacks.assume(1.0, most).eq(1), || by, || by.power(stacks)))
            }
        }
    }
}
