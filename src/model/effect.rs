//! Effects, and the events that they wait for.

use super::Steps;
use crate::formula::Formula;
use crate::ids::{ActionId, EffectId, SiteId, StatId, VariableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Event {
    BattleStart,
    RoundStart,
    AnyTurnStart,
    TurnStart,
    TurnEnd,
    RoundEnd,
    Expire,
    Targeted,
    Attacked,
    Incoming,
    Damaged,
    Death,
    Damages,
    Kill,
    AnyTurnEnd,
    AnyDeath,
    Enter,
    AnyEnter,
    Used,
}

impl Event {
    pub(crate) const NAMES: [(&str, Self); 19] = [
        ("battle_start", Self::BattleStart),
        ("round_start", Self::RoundStart),
        ("any_turn_start", Self::AnyTurnStart),
        ("turn_start", Self::TurnStart),
        ("turn_end", Self::TurnEnd),
        ("round_end", Self::RoundEnd),
        ("expire", Self::Expire),
        ("targeted", Self::Targeted),
        ("attacked", Self::Attacked),
        ("incoming", Self::Incoming),
        ("damaged", Self::Damaged),
        ("death", Self::Death),
        ("damages", Self::Damages),
        ("kill", Self::Kill),
        ("any_turn_end", Self::AnyTurnEnd),
        ("any_death", Self::AnyDeath),
        ("enter", Self::Enter),
        ("any_enter", Self::AnyEnter),
        ("used", Self::Used),
    ];

    /// True where `target` is someone other than the holder.
    pub(crate) fn has_two_parties(self) -> bool {
        self as u8 >= Self::Targeted as u8 && self != Self::Used
    }

    /// True if steps can set it off, and so an action or a blow can be behind it.
    pub(crate) fn follows_from_steps(self) -> bool {
        self as u8 >= Self::Targeted as u8 && self != Self::AnyTurnEnd
    }

    pub(crate) fn has_amount(self) -> bool {
        matches!(self, Self::Incoming | Self::Damaged | Self::Damages)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Events(u32);

impl Events {
    pub(crate) fn add(&mut self, event: Event) {
        self.0 |= 1 << event as u8;
    }

    #[inline(always)]
    pub(crate) fn has(self, event: Event) -> bool {
        self.0 & (1 << event as u8) != 0
    }
}

/// What is the same about an effect whoever holds it.
#[derive(Debug)]
pub(crate) struct Effect {
    pub(crate) name: String,
    pub(crate) site: SiteId,
    pub(crate) countdown: Event,
    pub(crate) most_stacks: u32,
    pub(crate) separate: bool,
    pub(crate) blocks_all_actions: bool,
    pub(crate) blocked_actions: Vec<ActionId>,
    pub(crate) blocked_effects: Vec<EffectId>,
}

/// An effect compiled for one kind of holder.
#[derive(Debug)]
pub(crate) struct Holding {
    pub(crate) effect: EffectId,
    /// The effect's variables: where later ones and `turns` read each, and how it is worked out.
    pub(crate) variables: Vec<(VariableId, Formula)>,
    pub(crate) turns: Option<Formula>,
    pub(crate) modifiers: Vec<Modifier>,
    /// Where the modifiers read the variables.
    pub(crate) modifier_variables: Vec<VariableId>,
    pub(crate) triggers: Vec<Trigger>,
}

impl Holding {
    pub(crate) fn trigger(&self, event: Event) -> Option<&Trigger> {
        self.triggers.iter().find(|trigger| trigger.event == event)
    }
}

#[derive(Debug)]
pub(crate) struct Modifier {
    pub(crate) stat: StatId,
    pub(crate) multiplies: bool,
    pub(crate) by: Formula,
}

#[derive(Debug)]
pub(crate) struct Trigger {
    pub(crate) event: Event,
    pub(crate) steps: Steps,
    /// Its own copies of the effect's variables.
    pub(crate) variables: Vec<VariableId>,
    pub(crate) amount: VariableId,
}
