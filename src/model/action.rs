//! Actions and their steps, compiled for one kind of unit.

use std::ops::Range;

use crate::formula::{Formula, Role, Selector};
use crate::ids::{ActionId, Column, EffectId, MoveId, OddsId, OutcomeId, Register, SiteId};

#[derive(Debug)]
pub(crate) struct Action {
    /// Absent for `pass`, which nothing blocks.
    pub(crate) id: Option<ActionId>,
    pub(crate) position: MoveId,
    pub(crate) name: String,
    pub(crate) site: SiteId,
    pub(crate) target: Selector,
    /// The policy picks the target.
    pub(crate) leaves_choice: bool,
    pub(crate) requires: Option<Formula>,
    pub(crate) costs: Vec<Cost>,
    pub(crate) cooldown: Option<(Column, Formula)>,
    pub(crate) success: Option<(Formula, Option<OddsId>)>,
    pub(crate) before: Steps,
    pub(crate) repeat: Option<Formula>,
    pub(crate) steps: Steps,
    pub(crate) after: Steps,
    pub(crate) anywhere: bool,
    /// Every register that it writes. They are saved while it runs inside other steps.
    pub(crate) registers: Range<usize>,
    /// The variables of `before`, which last from one target to the next.
    pub(crate) lasting: Vec<Register>,
    pub(crate) after_reads_dealt: bool,
}

#[derive(Debug)]
pub(crate) struct Cost {
    pub(crate) column: Column,
    pub(crate) amount: Formula,
}

pub(crate) type Steps = Box<[Step]>;

#[derive(Debug)]
pub(crate) struct Step {
    pub(crate) to: Option<Selector>,
    /// The step's keys, in the order in which they take effect.
    pub(crate) ops: Box<[Op]>,
    pub(crate) deals_damage: bool,
    pub(crate) site: SiteId,
}

#[derive(Debug)]
#[repr(u8)]
pub(crate) enum Op {
    Let(Register, Formula),
    When(Formula),
    Hit {
        chance: Formula,
        watch: Option<OddsId>,
        miss: Steps,
    },
    Say(Vec<Phrase>),
    Damage(Formula),
    /// With no cap, it overheals.
    Heal {
        amount: Formula,
        cap: Option<Formula>,
    },
    Store(Vec<StatChange>),
    /// With no count, all stacks go.
    Remove(EffectId, Option<Formula>),
    Apply(EffectId, Formula),
    Use {
        action: MoveId,
        on_target: bool,
    },
    Again,
    End(OutcomeId),
}

#[derive(Debug)]
pub(crate) struct StatChange {
    pub(crate) column: Column,
    pub(crate) value: Formula,
    /// `set` rather than `change`.
    pub(crate) replaces: bool,
    pub(crate) cap: Option<Formula>,
}

#[derive(Debug)]
pub(crate) enum Phrase {
    Text(String),
    Name(Role),
    Value(Formula),
}
