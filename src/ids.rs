//! Typed indices, so that a battle looks nothing up by name.

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub(crate) u32);

        impl $name {
            #[inline(always)]
            #[allow(dead_code, reason = "some ids are only counted up")]
            pub(crate) fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline(always)]
            #[allow(dead_code, reason = "some ids are only compared")]
            pub(crate) fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
pub(crate) use ids;

ids! {
    /// A fielded unit, in listed order.
    UnitId,
    TeamId,
    /// An entry of `[units]`.
    TemplateId,
    /// The copies of one template in one wave of one team. They share their compiled rules.
    KindId,
    /// An entry of `[actions]`.
    ActionId,
    /// An action's position among those compiled for one kind.
    MoveId,
    EffectId,
    /// A stat that some effect modifies.
    StatId,
    /// A stat or cooldown that has a value for each unit.
    ColumnId,
    /// A `let`, or an argument of a named formula.
    VariableId,
    /// A place in the scenario that a message may need to name.
    SiteId,
    /// A probability that is watched in case it is always above 1.
    OddsId,
    /// A row of the `actions` table: one unit's action or effect.
    AbilityId,
    /// A row of the `rules` table: one rule of one unit's policy.
    RuleId,
    /// A way for a battle to end.
    OutcomeId,
    /// A row of the `units` table: one unit, or all of one team's summoned copies of one.
    RowId,
    /// An entry of `[tables]`.
    TableId,
    /// An action's tag or a damage type, as `action.NAME` reads them.
    TagId,
    /// A state in a graph of states.
    NodeId,
}
