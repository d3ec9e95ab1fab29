//! Rules that many places share, as functions of the program. Each is written once for each set of units that it serves.

use std::cell::{Cell, RefCell};

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Frame, Rules, UnitRef};
use crate::engine::storage::bounds_of;
use crate::ids::{ActionId, EffectId, KindId, MoveId, StatId};
use crate::model::{Event, Kind};
use crate::program::{Bounds, FunctionId, IntoValue, Value};

/// Functions that are needed deeper than this are written later, so that a long chain of triggers needs no long stack.
const DEEPEST_WRITING: usize = 12;

/// With up to this many teams, each has its own copy of a shared function.
pub(super) const FEW_TEAMS: usize = 4;

/// What a function does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum FunctionKind {
    Advance,
    Restore,
    ForgetPicks,
    Measure,
    Options(Option<KindId>),
    PlanChoice(Option<KindId>),
    WhyUnusable(Option<KindId>),
    SetUp(KindId),
    StartingEffects(KindId),
    Speed(KindId),
    StartGauge(KindId),
    Deal(KindId),
    DrawForTurn(KindId),
    DiscardHand(KindId),
    Draw(KindId),
    Discard(KindId),
    AddCard(KindId, ActionId),
    Summon(KindId),
    FreeSlots,
    Swap,
    ShiftLine,
    React,
    Await(KindId, EffectId),
    Exchange,
    Recount,
    RecountTeam,
    UpdateLiving,
    DeclareWinner,
    Initiative(KindId),
    Turn(KindId),
    ChangeOfTurn,
    Use { kind: KindId, action: MoveId, is_aimed: bool, in_trigger: bool },
    Die,
    Moment(Event),
    Fire(Event),
    Trigger(KindId, EffectId, Event),
    Apply(EffectId),
    Hold(KindId, EffectId),
    Remove(EffectId),
    LoseEffects,
    Modify(StatId),
    Modifier { kind: KindId, effect: EffectId, stat: StatId, multiplies: bool },
}

/// A function, and what it can give.
pub(super) type Callee = (FunctionId, Bounds);

type FunctionKey = (FunctionKind, Vec<(u64, u64, bool)>);
type FunctionSource<'b> = Box<dyn FnOnce(&Rules<'b>, &[Value<'b>]) -> Value<'b> + 'b>;

struct Deferred<'b> {
    function: FunctionId,
    parameters: Vec<Bounds>,
    body: FunctionSource<'b>,
}

#[derive(Default)]
pub(super) struct Functions<'b> {
    known: RefCell<FxHashMap<FunctionKey, Callee>>,
    deferred: RefCell<Vec<Deferred<'b>>>,
    depth: Cell<usize>,
}

fn key(function_kind: FunctionKind, parameters: &[Bounds]) -> FunctionKey {
    (function_kind, parameters.iter().map(|bounds| bounds.bits()).collect())
}

impl<'b> Rules<'b> {
    /// A function that cannot lead back to itself.
    pub(super) fn function(
        &self,
        function_kind: FunctionKind,
        parameters: &[Bounds],
        body: impl FnOnce(&[Value<'b>]) -> Value<'b>,
    ) -> Callee {
        let key = key(function_kind, parameters);
        if let Some(&callee) = self.functions.known.borrow().get(&key) {
            return callee;
        }
        let callee = self.code.function(|| self.name_of(function_kind), parameters, body);
        self.functions.known.borrow_mut().insert(key, callee);
        callee
    }

    /// Calls a [`Self::function`] of some units that gives nothing, and is seldom needed.
    pub(super) fn procedure<const N: usize>(
        &self,
        function_kind: FunctionKind,
        units: [UnitRef<'b>; N],
        body: impl FnOnce([UnitRef<'b>; N]),
    ) {
        let callee = self.function(function_kind, &units.map(|unit| self.peers(unit)), |ids| {
            body(std::array::from_fn(|place| self.unit(ids[place])));
            self.code.value(0)
        });
        self.code.call_rarely(callee, &units.map(|unit| unit.id));
    }

    /// A function that runs steps, and so may lead back to itself. It may also leave early.
    pub(super) fn recursive_function(
        &self,
        function_kind: FunctionKind,
        parameters: &[Bounds],
        result: Bounds,
        body: impl FnOnce(&Self, &[Value<'b>]) -> Value<'b> + 'b,
    ) -> Callee {
        let (Functions { known, deferred, depth }, key) =
            (&self.functions, key(function_kind, parameters));
        if let Some(&callee) = known.borrow().get(&key) {
            return callee;
        }
        let mut function = self.code.declare(self.name_of(function_kind), parameters, result);
        known.borrow_mut().insert(key.clone(), (function, result));
        if depth.get() == DEEPEST_WRITING {
            deferred.borrow_mut().push(Deferred {
                function,
                parameters: parameters.to_vec(),
                body: Box::new(body),
            });
        } else {
            depth.update(|depth| depth + 1);
            function = self.code.write(function, parameters, |arguments| body(self, arguments));
            depth.update(|depth| depth - 1);
            known.borrow_mut().insert(key, (function, result));
        }
        (function, result)
    }

    pub(super) fn write_deferred(&self) {
        let next = || self.functions.deferred.borrow_mut().pop();
        while let Some(Deferred { function, parameters, body }) = next() {
            self.code.write(function, &parameters, |arguments| body(self, arguments));
        }
    }

    /// The units that share a function with this one: its team, or else everyone.
    pub(super) fn peers(&self, unit: UnitRef<'b>) -> Bounds {
        match self.team_of(unit).constant().filter(|_| self.model.teams.len() <= FEW_TEAMS) {
            Some(team) => bounds_of(&self.usage.team_spans[team as usize]),
            None => Bounds::up_to(self.model.units.len() - 1),
        }
    }

    /// Calls the function for the unit's kind, which is one of `kinds`. Kinds whose functions do the same share a call.
    pub(super) fn call_by_kind(
        &self,
        unit: UnitRef<'b>,
        kinds: impl IntoIterator<Item = KindId>,
        arguments: &[Value<'b>],
        mut function: impl FnMut(KindId) -> Callee,
    ) -> Value<'b> {
        let (code, mut callees) =
            (self.code, IndexMap::<FunctionId, Bounds, FxBuildHasher>::default());
        let mut arms: FxHashMap<KindId, usize> = FxHashMap::default();
        for kind in kinds.into_iter().filter(|_| code.is_reachable()) {
            let (callee, result) = function(kind);
            let entry = callees.entry(callee);
            arms.insert(kind, entry.index());
            entry.and_modify(|known| *known = known.union(result)).or_insert(result);
        }
        let callees: Vec<Callee> = callees.into_iter().collect();
        match callees[..] {
            [] => code.value(0),
            [only] => code.call(only, arguments),
            _ => {
                let (arm, result) = (
                    self.look_up("arm", unit, |kind| {
                        arms.get(&kind).map_or(0.0, |&arm| arm as f64)
                    }),
                    code.merge(),
                );
                code.match_index(arm, callees.len(), |arm| {
                    result.give(code.call(callees[arm], arguments))
                });
                result.take()
            }
        }
    }

    /// Runs `body` for the unit's kind, with the unit as `self`. It must not run steps.
    pub(super) fn for_kind(
        &self,
        function_kind: impl Fn(KindId) -> FunctionKind,
        unit: UnitRef<'b>,
        number: impl IntoValue<'b>,
        body: impl Fn(&'b Kind, &Frame<'b>, Value<'b>) -> Value<'b>,
    ) -> Value<'b> {
        let number = self.code.value(number);
        self.call_by_kind(unit, self.kinds_of(unit), &[unit.id, number], |kind| {
            self.function(function_kind(kind), &[self.peers(unit), number.bounds], |arguments| {
                let frame = Frame::of(UnitRef { id: arguments[0], kind: Some(kind) });
                body(&self.model.kinds[kind.index()], &frame, arguments[1])
            })
        })
    }

    /// A number that the unit's kind has a formula for.
    pub(super) fn work_out_for(
        &self,
        function_kind: fn(KindId) -> FunctionKind,
        unit: UnitRef<'b>,
        body: impl Fn(&'b Kind, &Frame<'b>) -> Value<'b>,
    ) -> Value<'b> {
        match unit.kind {
            Some(kind) => body(&self.model.kinds[kind.index()], &Frame::of(unit)),
            None => self.for_kind(function_kind, unit, 0, |kind, frame, _| body(kind, frame)),
        }
    }

    /// The same as [`Self::for_kind`], for a `body` that takes no number and gives none.
    pub(super) fn do_for_kind(
        &self,
        function_kind: fn(KindId) -> FunctionKind,
        unit: UnitRef<'b>,
        body: impl Fn(&'b Kind, &Frame<'b>),
    ) {
        self.for_kind(function_kind, unit, 0, |kind, frame, nothing| {
            body(kind, frame);
            nothing
        });
    }

    fn name_of(&self, function_kind: FunctionKind) -> String {
        let kind = |kind: KindId| &self.model.kinds[kind.index()];
        let effect = |effect: EffectId| &self.model.effects[effect.index()].name;
        match function_kind {
            FunctionKind::Turn(id) => format!("Turn({})", kind(id).template),
            FunctionKind::Use { kind: id, action, .. } => {
                format!("Use({})", kind(id).actions[action.index()].name)
            }
            FunctionKind::Trigger(_, id, event) => format!("{event:?}({})", effect(id)),
            FunctionKind::Apply(id) => format!("Apply({})", effect(id)),
            FunctionKind::Hold(_, id) => format!("Hold({})", effect(id)),
            _ => format!("{function_kind:?}"),
        }
    }
}
