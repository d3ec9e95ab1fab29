//! Decks: a pile, a hand and discards, each kept as a count of every card.

use super::functions::FunctionKind;
use super::{Frame, Rules, UnitRef};
use crate::engine::Cause;
use crate::engine::message::Message;
use crate::ids::{ActionId, ColumnId, KindId, SiteId};
use crate::model::{Action, Card, Deck, MOST_CARDS};
use crate::program::{Bounds, Builder, IntoValue, Value};

impl<'b> Rules<'b> {
    /// Runs `body` if the unit has a deck.
    fn with_deck(
        &self,
        job: impl Fn(KindId) -> FunctionKind,
        unit: UnitRef<'b>,
        count: impl IntoValue<'b>,
        body: impl Fn(&'b Deck, &Frame<'b>, Value<'b>),
    ) {
        if self.usage.has_decks {
            self.for_kind(job, unit, count, |kind, frame, count| {
                kind.deck.iter().for_each(|deck| body(deck, frame, count));
                self.code.value(0)
            });
        }
    }

    fn cards_in(&self, unit: UnitRef<'b>, column: ColumnId) -> Value<'b> {
        self.cell(unit, column).assume(0.0, MOST_CARDS.into())
    }

    fn add_to(&self, unit: UnitRef<'b>, column: ColumnId, change: impl IntoValue<'b>) {
        self.set_stat(
            unit,
            column,
            (self.cards_in(unit, column) + change).assume(0.0, MOST_CARDS.into()),
        );
    }

    fn total_in(&self, deck: &Deck, unit: UnitRef<'b>, part: fn(&Card) -> ColumnId) -> Value<'b> {
        deck.cards
            .iter()
            .fold(self.code.value(0), |sum, card| sum + self.cards_in(unit, part(card)))
    }

    fn move_all(&self, unit: UnitRef<'b>, from: ColumnId, to: ColumnId) {
        self.add_to(unit, to, self.cards_in(unit, from));
        self.set_stat(unit, from, self.code.value(0));
    }

    /// Moves so many cards one by one, or all that there are, each as likely as another. Gives how many.
    fn move_at_random(
        &self,
        deck: &Deck,
        unit: UnitRef<'b>,
        wanted: Value<'b>,
        ends: fn(&Card) -> [ColumnId; 2],
        message: Message,
    ) -> Value<'b> {
        let code = self.code;
        let before: Vec<_> =
            deck.cards.iter().map(|card| self.cards_in(unit, ends(card)[0])).collect();
        let totals = Builder::running_totals(&before);
        let count = totals.last().map_or(code.value(0), |&all| wanted.min(all));
        let totals: Vec<_> = totals
            .into_iter()
            .map(|it| code.variable(Bounds::up_to(MOST_CARDS as usize), it))
            .collect();
        code.for_each(0, count, |_| {
            let drawn =
                code.roll_by_totals(&totals.iter().map(|total| total.get()).collect::<Vec<_>>());
            let mut is_earlier = code.value(false);
            for (position, (card, total)) in deck.cards.iter().zip(&totals).enumerate() {
                let is_among = drawn.lt(total.get()) | (position + 1 == totals.len());
                self.note_if(
                    is_among & !is_earlier,
                    message,
                    &[unit.id, code.value(card.action.0)],
                );
                total.set(total.get() - is_among);
                is_earlier = is_among;
            }
        });
        let mut earlier = code.value(0);
        for ((card, total), had) in deck.cards.iter().zip(totals).zip(before) {
            let ([from, to], left) = (ends(card), total.get() - earlier);
            self.set_stat(unit, from, left.assume(0.0, MOST_CARDS.into()));
            self.add_to(unit, to, had - left);
            earlier = total.get();
        }
        count
    }

    /// Gives the unit its deck as written.
    pub(super) fn deal(&self, unit: UnitRef<'b>) {
        self.with_deck(FunctionKind::Deal, unit, 0, |deck, frame, none| {
            let unit = frame.actor();
            for card in &deck.cards {
                self.set_stat(unit, card.pile, self.code.value(card.copies));
                self.set_stat(unit, card.hand, none);
                self.set_stat(unit, card.discards, none);
            }
            self.set_stat(unit, deck.hand_size, none);
        });
    }

    pub(super) fn draw_for_turn(&self, unit: UnitRef<'b>) {
        self.with_deck(FunctionKind::DrawForTurn, unit, 0, |deck, frame, _| {
            self.draw(frame.actor(), self.count(&deck.draw, frame))
        });
    }

    /// An empty pile is first refilled from the discards.
    pub(super) fn draw(&self, unit: UnitRef<'b>, count: Value<'b>) {
        let code = self.code;
        self.with_deck(FunctionKind::Draw, unit, count, |deck, frame, count| {
            let unit = frame.actor();
            let room = -self.cards_in(unit, deck.hand_size) + deck.max_hand;
            let wanted = code.variable(Bounds::up_to(MOST_CARDS as usize), count.min(room).max(0));
            code.repeat(|end| {
                let drawn = self.move_at_random(
                    deck,
                    unit,
                    wanted.get(),
                    |card| [card.pile, card.hand],
                    Message::Drew,
                );
                self.add_to(unit, deck.hand_size, drawn);
                wanted.set(wanted.get() - drawn);
                code.jump_unless(wanted.get().gt(0), end);
                code.jump_unless(self.total_in(deck, unit, |card| card.discards).gt(0), end);
                deck.cards.iter().for_each(|card| self.move_all(unit, card.discards, card.pile));
                self.note(Message::Shuffled, &[unit.id]);
            });
        });
    }

    /// The step key `discard`.
    pub(super) fn discard(&self, unit: UnitRef<'b>, count: Value<'b>) {
        self.with_deck(FunctionKind::Discard, unit, count, |deck, frame, count| {
            let unit = frame.actor();
            let ends = |card: &Card| [card.hand, card.discards];
            let discarded = self.move_at_random(deck, unit, count, ends, Message::Discarded);
            self.add_to(unit, deck.hand_size, -discarded);
        });
    }

    /// Unless the unit keeps its hand.
    pub(super) fn discard_hand(&self, unit: UnitRef<'b>) {
        self.with_deck(FunctionKind::DiscardHand, unit, 0, |deck, frame, none| {
            if !deck.keep {
                deck.cards
                    .iter()
                    .for_each(|card| self.move_all(frame.actor(), card.hand, card.discards));
                self.set_stat(frame.actor(), deck.hand_size, none);
            }
        });
    }

    /// The step key `add_card`.
    pub(super) fn add_card(
        &self,
        unit: UnitRef<'b>,
        id: ActionId,
        site: SiteId,
        copies: Value<'b>,
    ) {
        self.with_deck(
            |kind| FunctionKind::AddCard(kind, id),
            unit,
            copies,
            |deck, frame, copies| {
                let (unit, Some(card)) =
                    (frame.actor(), deck.cards.iter().find(|card| card.id == id))
                else {
                    return;
                };
                let held = self.total_in(deck, unit, |card| card.pile)
                    + self.total_in(deck, unit, |card| card.discards)
                    + self.cards_in(unit, deck.hand_size);
                self.check((held + copies).le(MOST_CARDS), site, Cause::TooManyCards, &[]);
                self.add_to(unit, card.discards, copies);
                self.note_if(
                    copies.gt(0),
                    Message::AddedCards,
                    &[unit.id, self.code.value(card.action.0), copies],
                );
            },
        );
    }

    /// The card leaves the hand.
    pub(super) fn play_card(&self, action: &Action, frame: &Frame<'b>) {
        if let (Some(card), Some(deck)) = (action.card, &self.actor_kind(frame).1.deck) {
            self.add_to(frame.actor(), card.hand, -1);
            self.add_to(frame.actor(), deck.hand_size, -1);
        }
    }

    /// The card's action is over.
    pub(super) fn put_card_away(&self, action: &Action, frame: &Frame<'b>) {
        if let Some(card) = action.card.filter(|_| !action.exhaust) {
            self.add_to(frame.actor(), card.discards, 1);
        }
    }
}
