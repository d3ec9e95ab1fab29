//! What a formula or a run of steps knows: who plays each part, and the values of variables.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Rules;
use crate::engine::assumptions::AssumptionSlot;
use crate::engine::storage::ANY_COUNT;
use crate::formula::{Role, Who};
use crate::ids::{EffectId, KindId, MoveId, VariableId};
use crate::model::Event;
use crate::program::{Builder, IntoValue, Value, Variable};

/// A unit's number. The bounds of the number say which units it can be.
#[derive(Clone, Copy)]
pub(super) struct UnitRef<'b> {
    pub(super) id: Value<'b>,
    /// Present if it is known before the battle.
    pub(super) kind: Option<KindId>,
}

impl<'b> IntoValue<'b> for UnitRef<'b> {
    fn into_value(self, _: &'b Builder) -> Value<'b> {
        self.id
    }
}

/// The row of the `actions` table that some steps count towards.
#[derive(Clone, Copy)]
pub(super) enum AbilityRef<'b> {
    /// One of the actor's.
    Action(MoveId),
    /// One of the source's.
    Effect(EffectId),
    /// One that was worked out earlier, by a step whose change had to wait.
    Known(Value<'b>),
}

/// What an action or a trigger keeps while its steps run.
#[derive(Clone, Copy)]
pub(super) struct StepContext<'b> {
    pub(super) ability: AbilityRef<'b>,
    /// An action used inside a trigger provokes nothing, so two counter-attackers cannot loop.
    pub(super) in_trigger: bool,
    /// For a trigger: its event, and the tags of the action or blow behind it.
    pub(super) cause: Option<(Event, Value<'b>)>,
    /// The triggers of its blows wait until all of them have landed.
    pub(super) is_together: bool,
    pub(super) dealt: Variable<'b>,
    /// All the `hp` that its steps have taken.
    pub(super) total: Variable<'b>,
}

#[derive(Clone, Copy)]
enum Binding<'b> {
    Value(Value<'b>),
    /// For a `let` that only some paths reach.
    Variable(Variable<'b>),
}

#[derive(Clone)]
pub(super) struct Frame<'b> {
    /// By [`Role`]. The source deals the damage, so in an action it is the user.
    roles: [UnitRef<'b>; 5],
    run: Option<StepContext<'b>>,
    variables: Rc<RefCell<FxHashMap<VariableId, Binding<'b>>>>,
    /// How many selectors are being worked out around this point.
    pub(super) nesting: usize,
}

impl<'b> Frame<'b> {
    pub(super) fn of(unit: UnitRef<'b>) -> Self {
        Self { roles: [unit; 5], run: None, variables: Rc::default(), nesting: 0 }
    }

    pub(super) fn unit(&self, role: Role) -> UnitRef<'b> {
        self.roles[role as usize]
    }

    pub(super) fn actor(&self) -> UnitRef<'b> {
        self.unit(Role::Actor)
    }

    pub(super) fn target(&self) -> UnitRef<'b> {
        self.unit(Role::Target)
    }

    /// The same frame, with the same variables, where another unit plays one part.
    pub(super) fn with(&self, role: Role, unit: UnitRef<'b>) -> Self {
        let mut frame = self.clone();
        frame.roles[role as usize] = unit;
        frame
    }

    pub(super) fn nested(&self) -> Self {
        Self { nesting: self.nesting + 1, ..self.clone() }
    }

    pub(super) fn run(&self) -> StepContext<'b> {
        self.run.expect("only steps deal damage or read `dealt`")
    }

    pub(super) fn is_in_steps(&self) -> bool {
        self.run.is_some()
    }

    pub(super) fn with_run(&self, run: StepContext<'b>) -> Self {
        Self { run: Some(run), ..self.clone() }
    }

    /// The event that the steps under way were triggered by.
    pub(super) fn event(&self) -> Option<Event> {
        Some(self.run?.cause?.0)
    }

    /// From here on, the variable is this value.
    pub(super) fn bind(&self, variable: VariableId, value: Value<'b>) {
        self.variables.borrow_mut().insert(variable, Binding::Value(value));
    }
}

impl<'b> Rules<'b> {
    /// A frame for the steps of an action or a trigger.
    pub(super) fn start_run(
        &self,
        actor: UnitRef<'b>,
        ability: AbilityRef<'b>,
        in_trigger: bool,
    ) -> Frame<'b> {
        let [dealt, total] = [(); 2].map(|()| self.code.variable(ANY_COUNT, 0));
        Frame {
            run: Some(StepContext {
                ability,
                in_trigger,
                cause: None,
                is_together: false,
                dealt,
                total,
            }),
            ..Frame::of(actor)
        }
    }

    pub(super) fn who(&self, who: Who, frame: &Frame<'b>) -> UnitRef<'b> {
        match who {
            Who::Role(role) => frame.unit(role),
            Who::Unit(unit) => self.unit(unit.0),
        }
    }

    pub(super) fn read_variable(&self, variable: VariableId, frame: &Frame<'b>) -> Value<'b> {
        match frame.variables.borrow().get(&variable) {
            Some(Binding::Value(value)) => *value,
            Some(Binding::Variable(variable)) => variable.get(),
            None => self.code.value(0),
        }
    }

    pub(super) fn set_variable(&self, variable: VariableId, value: Value<'b>, frame: &Frame<'b>) {
        let binding = frame.variables.borrow().get(&variable).copied();
        match binding {
            Some(Binding::Variable(kept)) => {
                kept.set(self.fit(AssumptionSlot::Variable(variable), value))
            }
            _ => frame.bind(variable, value),
        }
    }

    /// Lets the variable be set in a branch or a loop, and read after it.
    pub(super) fn make_mutable(&self, variable: VariableId, frame: &Frame<'b>) {
        let (slot, value) =
            (AssumptionSlot::Variable(variable), self.read_variable(variable, frame));
        let kept = self.code.variable(self.assumed.bounds(slot), self.fit(slot, value));
        frame.variables.borrow_mut().insert(variable, Binding::Variable(kept));
    }
}
