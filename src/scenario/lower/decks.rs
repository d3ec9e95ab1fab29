//! Decks, hands, and the steps that act on them.

use super::Lowerer;
use super::resolve::Subformula;
use super::scope::{NamedUnit, Scope};
use super::stats::ColumnKey;
use crate::formula::{Expr, Leaf};
use crate::ids::{ActionId, KindId, MoveId};
use crate::model::{Action, Card, Deck, MOST_CARDS, Op, Site};
use crate::scenario::spec::{ActionSpec, DeckSpec, Name, StepSpec, UnitSpec};

impl<'s> Lowerer<'s> {
    pub(super) fn check_deck(&mut self, deck: &DeckSpec) {
        for (card, _) in &deck.cards {
            if self.action_named(card) == Some(None) {
                let error = card.site.error("`pass` cannot be a card");
                self.say(error.help(
                    "for a card that only fills the hand, write an action with `requires = false`",
                ));
            }
        }
    }

    pub(super) fn refuse_card_in_list(&mut self, card: &Name, unit: &str) {
        let error = card
            .site
            .error(format!("`{}` is both a card and one of the `actions` of `{unit}`", card.text));
        self.say(error.help("take it out of `actions`: a card counts as being in that list"));
    }

    pub(super) fn deck(&mut self, kind: KindId, actions: &[Action]) -> Option<Deck> {
        let unit = self.field.kinds[kind.index()].unit.clone();
        let spec = unit.deck?;
        for (card, _) in spec.cards.iter().filter(|(card, _)| !unit.is_card(&card.text)) {
            self.refuse_card_in_list(card, unit.key);
        }
        let cards: Vec<Card> = actions.iter().filter_map(|action| action.card).collect();
        if cards.iter().map(|card| u64::from(card.copies)).sum::<u64>() > MOST_CARDS.into() {
            self.say(
                spec.site.error("this deck is past the limit of 10,000 cards").help("use fewer"),
            );
        }
        let draw = self.count(&spec.draw, &Scope::of(&self.field.party(Some(kind))));
        if spec.max_hand.is_none() && draw.constant().is_some_and(|cards| cards > 10.0) {
            let warning = spec
                .draw
                .site
                .warning("drawing stops at 10 cards in the hand, the default of `max_hand`");
            self.say(warning.help("give the deck a `max_hand`"));
        }
        Some(Deck {
            cards,
            draw,
            keep: spec.keep,
            max_hand: spec
                .max_hand
                .as_ref()
                .map_or(10, |most| self.constant_count(most, 0, MOST_CARDS)),
            hand_size: self.column(ColumnKey::HandSize),
        })
    }

    /// The action as a card of the kind's deck, if it is one.
    pub(super) fn card(&mut self, kind: KindId, id: ActionId, action: MoveId) -> Option<Card> {
        let (unit, name) =
            (&self.field.kinds[kind.index()].unit, self.spec.actions.get_index(id.index())?.0);
        let written = unit.deck.filter(|_| unit.is_card(name))?.cards.iter();
        let counts = written.filter(|(card, _)| card.text == *name).map(|(_, count)| {
            count.as_ref().map_or(1, |count| self.constant_count(count, 0, MOST_CARDS))
        });
        let copies = counts.fold(0, u32::saturating_add);
        let [pile, hand, discards] = [ColumnKey::Pile, ColumnKey::Hand, ColumnKey::Discards]
            .map(|kept| self.column(kept(id)));
        Some(Card { id, action, copies, pile, hand, discards })
    }

    fn decks(&self) -> impl Iterator<Item = &'s DeckSpec> + use<'s> {
        self.spec.units.values().filter_map(|unit: &'s UnitSpec| unit.deck.as_ref())
    }

    /// Whether any deck has the action, or any step adds it to one.
    fn is_any_card(&self, action: &str) -> bool {
        let added = self.spec.all_steps().flat_map(|step| &step.add_card);
        self.decks().flat_map(|deck| &deck.cards).chain(added).any(|(card, _)| card.text == action)
    }

    pub(super) fn check_exhaust(&mut self, name: &str, action: &ActionSpec) {
        if action.exhaust && !self.is_any_card(name) {
            let warning =
                action.site.warning(format!("`{name}` is in no deck, so `exhaust` does nothing"));
            self.say(
                warning
                    .help("add it to a deck's `cards`, or limit it with a `cost` or a `cooldown`"),
            );
        }
    }

    /// `X.hand`, or `X.hand.card`. An underscore also matches a hyphen.
    pub(super) fn hand(
        &mut self,
        party: &NamedUnit,
        card: Option<&str>,
        part: Subformula<'_>,
    ) -> Expr {
        if self.decks().next().is_none() {
            let error = part.site().error("`hand` needs a deck, and no unit has one");
            return self.refuse(
                error.help(r#"give a unit `deck = { cards = ["strike * 5"], draw = 5 }`"#),
            );
        }
        let Some(card) = card else {
            return Expr::Leaf(Leaf::Stat(party.who, self.column(ColumnKey::HandSize)));
        };
        let actions = &self.spec.actions;
        let similar = || actions.keys().position(|name| name.replace('-', "_") == card);
        let found = actions
            .get_index_of(card)
            .or_else(similar)
            .and_then(|id| Some((id, actions.get_index(id)?.0)));
        let Some((id, _)) = found.filter(|(_, name)| self.is_any_card(name)) else {
            let known =
                self.decks().flat_map(|deck| &deck.cards).map(|(card, _)| card.text.as_str());
            self.say_unknown(
                part.site().error(format!("no deck has a card `{card}`")),
                card,
                known,
            );
            return Expr::Constant(1.0);
        };
        Expr::Leaf(Leaf::Stat(party.who, self.column(ColumnKey::Hand(ActionId::new(id)))))
    }

    /// `draw`, `discard` and `add_card`.
    pub(super) fn deck_ops(
        &mut self,
        spec: &'s StepSpec,
        target: &NamedUnit,
        scope: &Scope,
        ops: &mut Vec<Op>,
    ) {
        for (count, op) in [(&spec.draw, Op::Draw as fn(_) -> Op), (&spec.discard, Op::Discard)] {
            if let Some(count) = count {
                self.check_has_deck(target, &count.site);
                ops.push(op(self.count(count, scope)));
            }
        }
        for counted @ (card, _) in &spec.add_card {
            self.check_has_deck(target, &card.site);
            let copies = self.how_many(counted, scope);
            let id = self.find(card, "action", &self.spec.actions);
            ops.extend(id.map(|id| Op::AddCard(ActionId::new(id), copies)));
        }
    }

    fn check_has_deck(&mut self, target: &NamedUnit, site: &Site) {
        let has_deck = |kind: KindId| self.field.kinds[kind.index()].unit.deck.is_some();
        if !target.kinds.is_clear() && !target.each_kind().any(has_deck) {
            let warning = site.warning("no target of this step has a deck, so this does nothing");
            self.say(
                warning.help(r#"for the user's own cards, put it in a step with `to = "self"`"#),
            );
        }
    }
}
