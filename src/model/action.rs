//! Actions and their steps, compiled for one kind of unit.

use super::Card;
use crate::formula::{Formula, Role, Selector};
use crate::ids::{
    ActionId, ColumnId, EffectId, KindId, MoveId, OddsId, OutcomeId, SiteId, TagId, UnitId,
    VariableId,
};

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
    pub(crate) cooldown: Option<(ColumnId, Formula)>,
    pub(crate) success: Option<(Formula, Option<OddsId>)>,
    pub(crate) before: Steps,
    pub(crate) repeat: Option<Formula>,
    pub(crate) steps: Steps,
    pub(crate) after: Steps,
    pub(crate) anywhere: bool,
    pub(crate) priority: Option<Formula>,
    pub(crate) together: bool,
    pub(crate) retarget: bool,
    pub(crate) tags: Vec<TagId>,
    /// Present if it is a card of the unit's deck.
    pub(crate) card: Option<Card>,
    pub(crate) exhaust: bool,
    /// The variables of `before`, which last from one target to the next.
    pub(crate) lasting: Vec<VariableId>,
    pub(crate) after_reads_dealt: bool,
}

#[derive(Debug)]
pub(crate) struct Cost {
    /// For a team's stat, the unit in whose cell it is kept.
    pub(crate) team_cell: Option<UnitId>,
    pub(crate) column: ColumnId,
    pub(crate) amount: Formula,
}

pub(crate) type Steps = Box<[CompiledStep]>;

/// Its keys take effect in the order of the fields.
#[derive(Debug, Default)]
pub(crate) struct CompiledStep {
    pub(crate) site: SiteId,
    pub(crate) to: Option<Selector>,
    pub(crate) lets: Vec<(VariableId, Formula)>,
    pub(crate) when: Option<Formula>,
    pub(crate) hit: Option<(Formula, Option<OddsId>)>,
    pub(crate) miss: Steps,
    pub(crate) say: Option<Vec<Phrase>>,
    pub(crate) damage: Option<Damage>,
    pub(crate) ops: Vec<Op>,
}

/// Visits each of the steps, and those that their misses run.
pub(crate) fn walk_steps<'a>(steps: &'a [CompiledStep], visit: &mut impl FnMut(&'a CompiledStep)) {
    for step in steps {
        visit(step);
        walk_steps(&step.miss, visit);
    }
}

#[derive(Debug)]
pub(crate) struct Damage {
    /// With a damage type: the step's own value, and where the type's formula reads it.
    pub(crate) untyped: Option<(VariableId, Formula)>,
    pub(crate) amount: Formula,
    pub(crate) damage_type: Option<TagId>,
}

/// The keys that go with `heal`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Healing {
    pub(crate) revives: bool,
    /// The cap then only says how much counts as overheal.
    pub(crate) overheals: bool,
}

/// The keys that follow `damage`.
#[derive(Debug)]
#[repr(u8)]
pub(crate) enum Op {
    Let(VariableId, Formula),
    /// A heal without a cap can overheal.
    Heal {
        amount: Formula,
        cap: Option<Formula>,
        heal_options: Healing,
    },
    Store(Vec<StatChange>),
    /// Without a count, it removes all the stacks.
    Remove(EffectId, Option<Formula>),
    Apply(EffectId, Formula),
    Advance(Formula),
    Move(Formula),
    Draw(Formula),
    Discard(Formula),
    AddCard(ActionId, Formula),
    Summon(KindId, Formula),
    Swap,
    Use {
        action: MoveId,
        on_target: bool,
    },
    Again,
    End(OutcomeId),
}

#[derive(Debug)]
pub(crate) struct StatChange {
    /// For a team's stat, the unit in whose cell it is kept.
    pub(crate) team_cell: Option<UnitId>,
    pub(crate) column: ColumnId,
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
    Word(Formula),
}
