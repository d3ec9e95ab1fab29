//! Decks. Nobody knows the order of a pile, so a deck is only counts of cards, kept in columns.

use crate::formula::Formula;
use crate::ids::{ActionId, ColumnId, MoveId};

/// The limit on the cards that one unit has.
pub(crate) const MOST_CARDS: u32 = 10_000;

#[derive(Debug)]
pub(crate) struct Deck {
    /// Each different card that the unit can ever have.
    pub(crate) cards: Vec<Card>,
    pub(crate) draw: Formula,
    pub(crate) keep: bool,
    pub(crate) max_hand: u32,
    pub(crate) hand_size: ColumnId,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Card {
    pub(crate) id: ActionId,
    pub(crate) action: MoveId,
    /// How many copies the deck starts with.
    pub(crate) copies: u32,
    pub(crate) pile: ColumnId,
    pub(crate) hand: ColumnId,
    pub(crate) discards: ColumnId,
}
