//! Fills the urns of a fight that is too large for a table.
//!
//! Most of such a fight's time would go on the formulas of its attacks, which usually read only dice and stats that
//! never change. The engine works each out here for every way that the dice can fall, once for each sort of target.
//! Which steps get an urn depends only on the model and a counted budget, so battle N is always the same battle.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::chance::{Every, Lots, Tray};
use crate::engine::{Battle, Mark};
use crate::formula::{Instruction, Role, Who};
use crate::ids::{Column, EffectId, KindId, Register, StatId, UnitId};
use crate::model::{Fate, Model, Phrase, Step, Sway, Trace, Trays, Urn};

/// Instructions run, and units looked at, for all steps together: about 10 ms.
const WORK: usize = 2_000_000;
/// For one step and one sort of target.
const MOST_PATHS: usize = 8192;
const MOST_FATES: usize = 1024;
/// Of a variable that an earlier step has rolled.
const MOST_VALUES: f64 = 100.0;
/// Multiplications for the odds of dice pools.
const DICE: f64 = 1e7;

pub(super) fn fill(model: &Model) {
    let modifiers = model.kinds.iter().flat_map(|kind| &kind.holdings).flat_map(|holding| {
        holding.modifiers.iter().map(|modifier| (modifier.stat, holding.effect))
    });
    let battle = Battle::new(model, Every::new(DICE), Vec::new());
    let mut filler = Filler {
        battle,
        modifiers: modifiers.collect(),
        spans: FxHashMap::default(),
        work_left: WORK,
    };
    let mut seen = IndexSet::new();
    for actor in model.unit_ids().filter(|&unit| seen.insert(model.unit(unit).kind)) {
        let kind = model.kind_of(actor);
        for action in &kind.actions {
            filler.run(&action.before, actor, true);
            filler.run(&action.steps, actor, false);
            filler.run(&action.after, actor, false);
        }
        for trigger in kind.holdings.iter().flat_map(|holding| &holding.triggers) {
            filler.run(&trigger.steps, actor, true);
        }
    }
}

struct Filler<'m> {
    battle: Battle<'m, Every, Vec<Mark>>,
    modifiers: IndexSet<(StatId, EffectId)>,
    /// The least and the most that each variable was seen to be.
    spans: FxHashMap<Register, (f64, f64)>,
    work_left: usize,
}

/// What a step's fate hangs on, besides its dice.
#[derive(Default)]
struct Inputs {
    /// Of the target.
    columns: IndexSet<Column>,
    reads_kind: bool,
    /// Set by an earlier step, with the least and the most of its values.
    variable: Option<(Register, f64, f64)>,
    /// The effects that change what it reads, and on whom.
    sways: IndexSet<(Role, EffectId)>,
    instructions: usize,
}

impl Filler<'_> {
    /// `outlives` is for steps whose variables may be read after the last of them.
    fn run(&mut self, steps: &[Step], actor: UnitId, outlives: bool) {
        for (position, step) in steps.iter().enumerate() {
            let shows_values = step.say.iter().flatten().any(|it| matches!(it, Phrase::Value(_)));
            let is_last =
                position + 1 == steps.len() && step.miss.is_empty() && step.ops.is_empty();
            if let Some(urn) = self.urn(step, actor, outlives || shows_values || !is_last) {
                // Another sampler of the same model makes the same urn.
                let _ = step.urn.set(urn);
            }
            self.run(&step.miss, actor, true);
        }
    }

    fn urn(&mut self, step: &Step, actor: UnitId, keeps_variables: bool) -> Option<Urn> {
        let inputs = &self.inputs(step).filter(|inputs| inputs.instructions > 0)?;
        // With `to`, a variable that it reads and then replaces is read again for the next unit.
        let keeps_variables = keeps_variables || (inputs.variable.is_some() && step.to.is_some());
        let (opening, mut urn) = (Opening { step, inputs, actor, keeps_variables }, Urn::default());
        let mut contents = Contents::default();
        urn.trays = self.trays(opening, None, &mut contents);
        for &(role, effect) in &inputs.sways {
            // A unit may be its own target, so an effect that counts on both sides cannot be tried on one alone.
            let is_one_sided = inputs.sways.iter().filter(|sway| sway.1 == effect).count() == 1;
            let trays = match is_one_sided && self.work_left > WORK / 2 {
                true => self.trays(opening, Some((role, effect)), &mut contents),
                false => Vec::new(),
            };
            let sways =
                if role == Role::Actor { &mut urn.actor_sways } else { &mut urn.target_sways };
            sways.push(Sway { effect, trays });
        }
        urn.lots = contents.lots;
        urn.fates = contents.fates.into_iter().collect();
        urn.traces = contents.traces.into_iter().collect();
        urn.variable = inputs.variable.map(|(variable, least, _)| (variable, least));
        for &(variable, bits) in urn.traces.iter().flat_map(|trace| &trace.variables) {
            let (value, span) =
                (f64::from_bits(bits), self.spans.entry(variable).or_insert((f64::MAX, f64::MIN)));
            *span = (span.0.min(value.floor()), span.1.max(value));
        }
        (!urn.fates.is_empty()).then_some(urn)
    }

    fn trays(
        &mut self,
        opening: Opening<'_>,
        sway: Option<(Role, EffectId)>,
        contents: &mut Contents,
    ) -> Trays {
        let (model, Opening { inputs, actor, .. }) = (self.battle.model, opening);
        let values = inputs.variable.map_or(1, |(_, least, most)| (most - least) as usize + 1);
        if self.spend(values * model.units.len() * (1 + inputs.columns.len())).is_none() {
            return Vec::new();
        }
        let is_on_target = matches!(sway, Some((Role::Target, _)));
        let mut sorts = FxHashMap::<(usize, Option<KindId>, Vec<u64>), Option<Tray>>::default();
        let tray = |(row, target): (usize, UnitId)| -> Option<Tray> {
            let cell = |&column: &Column| self.battle.state.cell(target, column).to_bits();
            let kind = (inputs.reads_kind || is_on_target).then_some(model.unit(target).kind);
            *sorts.entry((row, kind, inputs.columns.iter().map(cell).collect())).or_insert_with(
                || {
                    let holder = if is_on_target { target } else { actor };
                    let is_possible = self.battle.suppose(holder, sway.map(|(_, effect)| effect));
                    let fates =
                        is_possible.then(|| self.fates(opening, row, target, &mut contents.traces));
                    self.battle.suppose(holder, None);
                    contents.lay_out(fates??)
                },
            )
        };
        (0..values)
            .flat_map(|row| model.unit_ids().map(move |unit| (row, unit)))
            .map(tray)
            .collect()
    }

    /// `None` if it reads anything that can change, other than effects and one variable with few values.
    fn inputs(&mut self, step: &Step) -> Option<Inputs> {
        let (mut inputs, mut known) = (Inputs::default(), IndexSet::<Register>::new());
        let part_of = |who: Who| -> Option<Role> {
            [Role::Actor, Role::Target].into_iter().find(|&role| who == Who::Role(role))
        };
        for (variable, formula) in step.opening() {
            self.spend(formula.code.len() + inputs.sways.len().pow(2) + 1)?;
            for &outer in formula.variables.iter().filter(|&variable| !known.contains(variable)) {
                let &(least, most) =
                    self.spans.get(&outer).filter(|span| span.1 - span.0 < MOST_VALUES)?;
                let other = inputs.variable.replace((outer, least, most));
                if other.is_some_and(|(other, ..)| other != outer) {
                    return None;
                }
            }
            known.extend(variable);
            inputs.instructions += formula.code.len();
            for instruction in &formula.code {
                match *instruction {
                    Instruction::Stat(_, _, column)
                        if self.battle.model.layout.changing.contains(&column) =>
                    {
                        return None;
                    }
                    Instruction::Stat(_, Who::Unit(_), _) => {}
                    Instruction::Stat(_, who, column) => {
                        inputs.columns.extend((part_of(who)? == Role::Target).then_some(column));
                    }
                    Instruction::Kind(_, who) => inputs.reads_kind |= part_of(who)? == Role::Target,
                    Instruction::Stacks(_, who, effect) => {
                        inputs.sways.insert((part_of(who)?, effect));
                    }
                    Instruction::Modify(_, who, stat, _) => {
                        self.spend(self.modifiers.len())?;
                        let (role, effects) = (part_of(who)?, self.modifiers.iter());
                        let effects = effects.filter(|(modified, _)| *modified == stat);
                        inputs.sways.extend(effects.map(|&(_, effect)| (role, effect)));
                    }
                    ref other if other.reads_battle() => return None,
                    _ => {}
                }
            }
        }
        Some(inputs)
    }

    /// `None` if there are too many, or one is an error, which the engine must then come upon itself.
    fn fates(
        &mut self,
        Opening { step, inputs, actor, keeps_variables }: Opening<'_>,
        row: usize,
        target: UnitId,
        traces: &mut IndexSet<Trace>,
    ) -> Option<Fates> {
        let mut fates = Fates::default();
        self.battle.chance.first_path();
        for _ in 0..MOST_PATHS {
            self.spend(inputs.instructions + 4)?;
            let battle = &mut self.battle;
            battle.observer.clear();
            if let Some((variable, least, _)) = inputs.variable {
                battle.put(variable, least + row as f64);
            }
            let (reached, damage) = battle.try_opening(step, actor, target).ok()?;
            let mut trace = Trace::default();
            if keeps_variables {
                let value =
                    |&(register, _): &(Register, _)| (register, battle.get(register).to_bits());
                trace.variables.extend(step.lets.iter().map(value));
            }
            trace.odds.extend(battle.observer.iter().filter_map(|mark| match *mark {
                Mark::Odds { odds, above_one } => Some((odds, above_one)),
                _ => None,
            }));
            let trace = if trace == Trace::default() { 0 } else { 1 + traces.insert_full(trace).0 };
            let (damage, trace) = (u32::try_from(damage as u64).ok()?, u16::try_from(trace).ok()?);
            *fates.entry(Fate { reached, damage, trace }).or_default() +=
                battle.chance.probability();
            let is_hopeless = battle.chance.breadth() > 100.0 * MOST_PATHS as f64;
            if battle.chance.is_overwhelmed() || is_hopeless || fates.len() > MOST_FATES {
                return None;
            }
            if !battle.chance.next_path() {
                return Some(fates);
            }
        }
        None
    }

    fn spend(&mut self, work: usize) -> Option<()> {
        self.work_left = self.work_left.checked_sub(work)?;
        Some(())
    }
}

/// One step of one unit.
#[derive(Clone, Copy)]
struct Opening<'a> {
    step: &'a Step,
    inputs: &'a Inputs,
    actor: UnitId,
    keeps_variables: bool,
}

/// Each with its probability.
type Fates = IndexMap<Fate, f64, FxBuildHasher>;

/// What the trays of one urn share.
#[derive(Default)]
struct Contents {
    lots: Lots,
    fates: IndexSet<Fate, FxBuildHasher>,
    traces: IndexSet<Trace>,
}

impl Contents {
    fn lay_out(&mut self, fates: Fates) -> Option<Tray> {
        let number = |(fate, probability): (Fate, f64)| -> Option<(u16, f64)> {
            Some((u16::try_from(self.fates.insert_full(fate).0).ok()?, probability))
        };
        let numbered: Vec<(u16, f64)> = fates.into_iter().map(number).collect::<Option<_>>()?;
        self.lots.add(numbered.into_iter())
    }
}
