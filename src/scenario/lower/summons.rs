//! What steps can add to a fight: summoned units, and cards.
//!
//! Each can bring steps that add more, so the field is mustered again until nothing is missing.

use std::ops::Range;

use super::Lowerer;
use super::field::{Additions, MOST_UNITS, SUMMONS};
use super::reach::Reach;
use crate::ids::{ActionId, KindId, TeamId};
use crate::scenario::spec::Name;

/// A summon that has fallen keeps its slot until the turn is over, and while an effect from it lasts.
fn slot_count(max_units: u32) -> usize {
    2 * max_units as usize + 8
}

impl<'s> Lowerer<'s> {
    /// Works out who can ever be on the field, and who could do what to whom.
    pub(super) fn muster_everyone(&mut self) {
        let mut additions = Additions::default();
        loop {
            let before = additions.count();
            self.muster(&additions);
            self.reach = Reach::new(self.spec, &self.field);
            additions.summons.extend(self.reach.summoners.keys());
            for (kind, action) in self.reach.added_cards.clone() {
                self.note_added_card(kind, action, &mut additions);
            }
            if additions.count() == before || self.has_failed() {
                return;
            }
        }
    }

    fn note_added_card(&mut self, kind: KindId, action: ActionId, additions: &mut Additions<'s>) {
        let mut mentions =
            self.spec.all_steps().flat_map(|step| &step.add_card).map(|(card, _)| card);
        let Some(card) =
            mentions.find(|it| self.spec.actions.get_index_of(&it.text) == Some(action.index()))
        else {
            return;
        };
        let kind = &self.field.kinds[kind.index()];
        if !kind.unit.has_action(&card.text) {
            additions
                .cards
                .entry((kind.team, kind.wave, kind.template))
                .or_default()
                .insert(action, card);
        } else if !kind.unit.is_card(&card.text) {
            self.refuse_card_in_list(card, kind.unit.key);
        }
    }

    /// Adds empty slots for each unit that the team can summon.
    pub(super) fn muster_slots(
        &mut self,
        team: TeamId,
        max_units: u32,
        additions: &Additions<'s>,
    ) -> Range<u32> {
        let start = self.field.units.len() as u32;
        for &(_, template) in additions.summons.iter().filter(|(summoner, _)| *summoner == team) {
            if self.field.units.len() + slot_count(max_units) > MOST_UNITS {
                let error = self.spec.teams[team.index()]
                    .site
                    .error("room for its summons takes the fight past the limit of 10,000 units");
                self.say(
                    error.help("lower the team's `max_units`, or summon fewer different units"),
                );
                break;
            }
            let kind = self.new_kind(template.index(), team, SUMMONS);
            (0..slot_count(max_units)).for_each(|_| self.new_unit(kind));
        }
        start..self.field.units.len() as u32
    }

    /// The kind that a unit is when a unit of another kind summons it.
    pub(super) fn summoned_kind(
        &mut self,
        unit: &Name,
        summoner: Option<KindId>,
    ) -> Option<KindId> {
        let (template, field) = (self.unit_named(unit)?, &self.field);
        let team = field.kinds[summoner?.index()].team;
        let slots = field.copies[template].iter().filter(|&&unit| field.is_slot(unit));
        slots
            .map(|slot| &field.units[slot.index()])
            .find(|slot| slot.team == team)
            .map(|slot| slot.kind)
    }
}
