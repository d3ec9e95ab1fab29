//! `deck.toml`: a deck of eleven cards against an enemy that follows a sequence.

use super::{Dice, Ending};

const MAX_HP: [i32; 2] = [50, 170];
const ROUNDS: usize = 40;

#[derive(Clone, Copy)]
enum Card {
    Slash,
    Brace,
    Cleave,
    Insight,
    Sludge,
}

struct Pile {
    cards: [Card; 32],
    count: usize,
}

impl Pile {
    fn add(&mut self, card: Card) {
        self.cards[self.count] = card;
        self.count += 1;
    }
}

struct Deck {
    pile: Pile,
    discards: Pile,
    /// The copies of each card.
    hand: [u8; 5],
}

impl Deck {
    fn draw(&mut self, cards: usize, dice: &mut Dice) {
        for _ in 0..cards {
            if self.pile.count == 0 {
                std::mem::swap(&mut self.pile, &mut self.discards);
            }
            let place = dice.below(self.pile.count);
            self.hand[self.pile.cards[place] as usize] += 1;
            self.pile.count -= 1;
            self.pile.cards[place] = self.pile.cards[self.pile.count];
        }
    }

    /// Plays the card if it is held and can be paid for.
    fn play(&mut self, card: Card, cost: i32, energy: &mut i32) -> bool {
        let is_usable = self.hand[card as usize] > 0 && *energy >= cost;
        if is_usable {
            *energy -= cost;
            self.hand[card as usize] -= 1;
            if !matches!(card, Card::Insight) {
                self.discards.add(card);
            }
        }
        is_usable
    }

    fn discard_hand(&mut self) {
        for card in [Card::Slash, Card::Brace, Card::Cleave, Card::Sludge] {
            (0..std::mem::take(&mut self.hand[card as usize]))
                .for_each(|_| self.discards.add(card));
        }
    }
}

#[inline]
pub(crate) fn play(dice: &mut Dice) -> Ending<2> {
    let empty = || Pile { cards: [Card::Slash; 32], count: 0 };
    let mut deck = Deck { pile: empty(), discards: empty(), hand: [0; 5] };
    for (card, copies) in
        [(Card::Slash, 5), (Card::Brace, 4), (Card::Cleave, 1), (Card::Insight, 1)]
    {
        (0..copies).for_each(|_| deck.pile.add(card));
    }
    let ([mut hp, mut foe], mut rage, mut rounds) = (MAX_HP, 0, 0);
    while hp > 0 && foe > 0 && rounds < ROUNDS {
        rounds += 1;
        let (mut energy, mut block) = (3, 0);
        deck.draw(5, dice);
        while foe > 0 {
            if deck.play(Card::Insight, 0, &mut energy) {
                deck.draw(2, dice);
            } else if rounds % 3 == 1 && block < 5 && deck.play(Card::Brace, 1, &mut energy) {
                block += 5;
            } else if deck.play(Card::Cleave, 2, &mut energy) {
                foe -= 16;
            } else if deck.play(Card::Slash, 1, &mut energy) {
                foe -= 6;
            } else if deck.play(Card::Brace, 1, &mut energy) {
                block += 5;
            } else {
                break;
            }
        }
        deck.discard_hand();
        match rounds % 3 {
            _ if foe <= 0 => {}
            1 => hp -= (dice.pool(2, 4) + 6 + rage - block).max(0),
            2 => {
                hp -= (4 + rage - block).max(0);
                deck.discards.add(Card::Sludge);
            }
            _ => rage += 2,
        }
    }
    Ending { won: foe <= 0, rounds, taken: [MAX_HP[0] - hp.max(0), MAX_HP[1] - foe.max(0)] }
}
