//! One battle, and the only rules of battle there are.
//!
//! The [`rules`] do not play a battle. They emit a [`crate::program`] for the fight in hand, in which whatever the fight
//! does not use is left out. A [`BattleRunner`] runs that program: it asks a [`crate::chance::Chance`] for each roll and tells
//! an [`Observer`] what happened. It goes from one [`Phase`] to the next, and between phases it can be saved as a key.

mod assumptions;
mod battle;
mod compiled;
mod counts;
mod fault;
mod key;
mod max_hp;
mod message;
mod observer;
mod rules;
mod state;
mod storage;
mod usage;

pub(crate) use battle::{BattleRunner, Choice, Obstacle, Snapshot};
pub(crate) use compiled::{Compiled, Mode};
pub(crate) use counts::{Count, RoundCount, rounds_kept};
pub(crate) use fault::{Cause, Fault};
pub(crate) use max_hp::MaxHp;
pub(crate) use observer::{Mark, Note, Observer};
pub(crate) use state::{Phase, State};
