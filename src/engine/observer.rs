//! What the engine tells whoever is watching.

use super::State;
use crate::ids::{AbilityId, ColumnId, EffectId, MoveId, OddsId, RowId, RuleId, TeamId, UnitId};
use crate::model::Event;

/// Something that the result tables count. It is told after the state has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Mark {
    Ruled(RuleId),
    /// An action was paid for, or an effect's trigger began.
    Used(AbilityId),
    /// The `success` check failed.
    Fizzled(AbilityId),
    Tried {
        ability: AbilityId,
        target: UnitId,
        hit: bool,
    },
    /// `taken` is `amount` cut to the victim's `hp`.
    Blow {
        ability: AbilityId,
        dealer: UnitId,
        victim: UnitId,
        /// The dealer's and the victim's.
        rows: [RowId; 2],
        amount: u64,
        taken: u64,
    },
    /// `amount` is what `hp` rose by, and `excess` what the healing had past `max_hp`, kept or lost.
    Healed {
        ability: AbilityId,
        unit: UnitId,
        row: RowId,
        amount: u64,
        excess: u64,
    },
    Odds {
        odds: OddsId,
        above_one: bool,
    },
    /// No gauge filled in a whole round.
    IdleRound,
    /// This and the rest are for a [`crate::timeline`]. It is told only of a unit that could hold an effect.
    TurnBegan(RowId),
    /// The unit began its turn with the effect.
    Held {
        row: RowId,
        effect: EffectId,
    },
    Gained {
        row: RowId,
        effect: EffectId,
    },
    /// One of several waves entered. `hp_share` is the first team's, as the bits of a float.
    Entered {
        team: TeamId,
        wave: u32,
        hp_share: u64,
    },
}

/// Something that matters only to the story of a battle.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Note<'a> {
    /// A round began; the state has its number.
    Round,
    /// Initiative was rolled; the state has the order.
    Initiative,

    /// The actor is about to act at rest.
    Rest,
    Wave(TeamId),
    /// The ability that is marked as used next is this unit's action.
    Acting(UnitId),
    /// The ability that is marked as used next is this trigger.
    Triggered {
        holder: UnitId,
        event: Event,
    },
    /// An `incoming` trigger has left this amount of the blow.
    Adjusted {
        was: f64,
        amount: f64,
    },
    /// The innermost action or trigger is over.
    Done,
    /// The action is about to run its steps on a target.
    Aimed(UnitId),
    Said {
        target: UnitId,
        text: &'a str,
    },
    /// A stat was changed, or `paid` as a cost.
    Stored {
        unit: UnitId,
        column: ColumnId,
        was: f64,
        paid: bool,
    },
    Applied {
        unit: UnitId,
        effect: EffectId,
    },
    /// Another effect blocks it, or it has all the copies that it can have.
    Resisted {
        unit: UnitId,
        effect: EffectId,
    },
    Removed {
        unit: UnitId,
        effect: EffectId,
    },
    Expired {
        unit: UnitId,
        effect: EffectId,
    },
    Fell(UnitId),
    Revived(UnitId),
    /// `was` is a share of a full gauge.
    Advanced {
        unit: UnitId,
        was: f64,
    },
    Moved(UnitId),
    Summoned(UnitId),
    /// A summon of this unit's kind was lost.
    NoRoom(UnitId),
    /// The newcomer came off the bench.
    Replaced {
        unit: UnitId,
        newcomer: UnitId,
    },
    Drew {
        unit: UnitId,
        card: MoveId,
    },
    Discarded {
        unit: UnitId,
        card: MoveId,
    },
    /// The discards went back into the pile.
    Shuffled(UnitId),
    AddedCards {
        unit: UnitId,
        card: MoveId,
        copies: u32,
    },
    /// What has waited for the end of a strict round is about to take effect.
    Landing,
}

pub(crate) trait Observer {
    fn mark(&mut self, mark: Mark, state: State<'_>);

    #[inline(always)]
    fn note(&mut self, _: Note<'_>, _: State<'_>) {}
}

impl Observer for () {
    fn mark(&mut self, _: Mark, _: State<'_>) {}
}

impl Observer for Vec<Mark> {
    #[inline(always)]
    fn mark(&mut self, mark: Mark, _: State<'_>) {
        self.push(mark);
    }
}
