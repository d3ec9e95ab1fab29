//! A battle's events in words: headings, and under them lines indented by what caused them.

use indexmap::{IndexMap, IndexSet};

use super::cast;
use super::chronicle::{Chronicle, Entry, Happening};
use super::names::{card_name, effect_name, event_name, is_word, listed, stat_name, stat_owner};
use crate::analysis::results::words::counted;
use crate::formula::number::{self, show};
use crate::ids::{AbilityId, EffectId, MoveId, RuleId, UnitId};
use crate::model::{Event, Model};

/// The sort of the latest heading.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Cast,
    Rest,
    Opening,
    Round,
}

/// Tells a battle all at once, or a piece at a time as it is played.
#[derive(Clone)]
pub(crate) struct Narrator<'m> {
    model: &'m Model,
    section: Section,
    lines: Vec<String>,
}

impl<'m> Narrator<'m> {
    pub(crate) fn new(model: &'m Model) -> Self {
        Self { model, section: Section::Cast, lines: Vec::new() }
    }

    /// Tells what has happened since it last did.
    pub(crate) fn catch_up(&mut self, chronicle: &mut Chronicle<'_>) -> Vec<String> {
        self.tell(&chronicle.take())
    }

    pub(super) fn tell(&mut self, entries: &[Entry]) -> Vec<String> {
        let is_one_draw = |a: &Entry, b: &Entry| {
            matches!((&a.happening, &b.happening), (Happening::Drew { unit, .. }, Happening::Drew { unit: next, .. }) if unit == next)
                && a.depth == b.depth
        };
        for (place, entry) in entries.iter().enumerate() {
            if let Happening::Drew { unit, .. } = entry.happening {
                if place == 0 || !is_one_draw(&entries[place - 1], entry) {
                    let drawn =
                        entries[place..].iter().take_while(|later| is_one_draw(entry, later));
                    self.say(entry, &self.draw(unit, drawn));
                }
                continue;
            }
            let inside = entries[place + 1..].iter().take_while(|later| later.depth > entry.depth);
            if let Some(sentence) = self.sentence(entry, inside) {
                self.say(entry, &sentence);
            } else {
                self.announce(entry);
            }
        }
        std::mem::take(&mut self.lines)
    }

    fn say(&mut self, entry: &Entry, sentence: &str) {
        self.open_section_for(entry);
        self.lines.push(format!("{}{sentence}", "  ".repeat(entry.depth + 1)));
    }

    fn draw<'a>(&self, unit: UnitId, entries: impl Iterator<Item = &'a Entry>) -> String {
        let mut cards: IndexMap<MoveId, u32> = IndexMap::new();
        for entry in entries {
            if let Happening::Drew { card, .. } = entry.happening {
                *cards.entry(card).or_default() += 1;
            }
        }
        format!("{} draws {}", self.name(unit), cast::cards(self.model.kind_of(unit), cards))
    }

    fn heading(&mut self, section: Section, text: String) {
        self.section = section;
        self.lines.extend([String::new(), text]);
    }

    fn announce(&mut self, entry: &Entry) {
        match entry.happening {
            Happening::Round => self.heading(Section::Round, format!("Round {}", entry.round)),
            Happening::Wave(team, wave) => {
                let team = &self.model.teams[team.index()];
                let units = listed(self.model, team.waves[wave].clone().map(UnitId));
                let text = format!("Wave {} of {} enters: {units}", wave + 1, team.name);
                self.heading(Section::Opening, text);
            }
            Happening::LeftOut(count) => {
                let text = format!("Too long to tell whole: {count} events are left out here");
                self.heading(Section::Round, text);
                self.heading(Section::Round, format!("Round {}, in part", entry.round));
            }
            _ => {}
        }
    }

    /// Rest and `battle_start` get a heading only if something happens in them.
    fn open_section_for(&mut self, entry: &Entry) {
        let (section, text) = match entry.happening {
            Happening::Used { at_rest: true, .. } | Happening::Rested(_) => (Section::Rest, "Rest"),
            Happening::Triggered { event: Event::BattleStart, .. } => {
                (Section::Opening, "The battle begins")
            }
            _ => return,
        };
        if self.section != section {
            self.heading(section, text.to_owned());
        }
    }

    fn name(&self, unit: UnitId) -> &'m str {
        &self.model.unit(unit).name
    }

    /// `inside` is what an action or a trigger went on to do.
    fn sentence<'a>(
        &self,
        entry: &Entry,
        mut inside: impl Iterator<Item = &'a Entry>,
    ) -> Option<String> {
        let model = self.model;
        Some(match entry.happening {
            Happening::Round
            | Happening::Wave(..)
            | Happening::LeftOut(_)
            | Happening::Aimed(_)
            | Happening::Drew { .. }
            | Happening::Tried { hit: true, .. } => return None,
            Happening::Initiative(ref order) => {
                let names: Vec<&str> = order.iter().map(|&unit| self.name(unit)).collect();
                format!("Order of turns: {}", names.join(", "))
            }
            Happening::Rested(rule) => {
                let unit = self.name(model.rules[rule.index()].unit);
                format!("{unit} is ready{}", self.because(Some(rule)))
            }
            Happening::Used { user, time, rule, stopped_by, .. } => {
                let targets = inside.filter_map(|inner| match inner.happening {
                    Happening::Aimed(target) if inner.depth == entry.depth + 1 => Some(target),
                    _ => None,
                });
                let time =
                    time.map(|time| format!("At {}, ", show((time * 100.0).round() / 100.0)));
                time.unwrap_or_default()
                    + &self.action(user, entry.ability?, targets.collect(), stopped_by)
                    + &self.because(rule)
            }
            Happening::Triggered { holder, event } => {
                // A trigger whose `when` was false would only be noise.
                inside.find(|inner| is_told(inner))?;
                let effect = &model.abilities[entry.ability?.index()].name;
                format!("{effect} fires on {} [on.{}]", self.name(holder), event_name(event))
            }
            Happening::Fizzled => "The attempt fails".into(),
            Happening::Tried { target, hit: false } => format!("It misses {}", self.name(target)),
            Happening::Said { ref text, .. } => format!("\"{text}\""),
            Happening::Adjusted { was, amount } => {
                format!("The blow of {} becomes {}", show(was), show(amount))
            }
            Happening::Blow { is_late: true, victim, amount, taken, hp } => {
                let ability = &model.abilities[entry.ability?.index()];
                format!(
                    "{}'s {}: {}",
                    model.row_names(ability.unit)[1],
                    ability.name,
                    self.blow(victim, amount, taken, hp)
                )
            }
            Happening::Blow { victim, amount, taken, hp, .. } => {
                self.blow(victim, amount, taken, hp)
            }
            Happening::Healed { unit, amount, hp } => {
                format!("{} heals {amount} and has {} hp", self.name(unit), show(hp))
            }
            Happening::Stored { unit, column, was, now, paid } => {
                let (name, stat) =
                    (stat_owner(model, unit, column), stat_name(model, unit, column));
                let price = show(number::sum(was, -now));
                let show = |value: f64| model.vocabulary.show(value, is_word(model, unit, column));
                match paid {
                    true => format!("{name} pays {price} of {stat}, leaving {}", show(now)),
                    false if was == now => format!("{name}'s {stat} stays at {}", show(now)),
                    false => format!("{name}'s {stat} goes from {} to {}", show(was), show(now)),
                }
            }
            Happening::Applied { unit, effect, stacks, turns } => {
                let (name, effect) = (self.name(unit), effect_name(model, effect));
                let time = (turns > 0).then(|| format!(" for {}", counted(turns.into(), "turn")));
                let pile = (stacks > 1).then(|| format!(", and has {stacks} stacks"));
                format!(
                    "{name} gains {effect}{}{}",
                    time.unwrap_or_default(),
                    pile.unwrap_or_default()
                )
            }
            Happening::Resisted { unit, effect } => {
                format!("{} does not take hold on {}", effect_name(model, effect), self.name(unit))
            }
            Happening::Removed { unit, effect, stacks_left } => {
                let (name, effect) = (self.name(unit), effect_name(model, effect));
                match stacks_left {
                    0 => format!("{name} loses {effect}"),
                    left => {
                        format!("{name}'s {effect} is down to {}", counted(left.into(), "stack"))
                    }
                }
            }
            Happening::Expired { unit, effect } => {
                format!("{} runs out on {}", effect_name(model, effect), self.name(unit))
            }
            Happening::Modified { unit, ref stats } => {
                format!("{} now has {stats}", self.name(unit))
            }
            Happening::Fell(unit) => format!("{} falls", self.name(unit)),
            Happening::Revived(unit) => format!("{} gets back up", self.name(unit)),
            Happening::Formation(ref text) => text.clone(),
            Happening::Landing => "What the turns did to others takes effect".into(),
            Happening::Advanced { unit, was, now } => {
                let [was, now] = [was, now].map(cast::whole_percent);
                format!("{}'s gauge goes from {was} to {now}", self.name(unit))
            }
            Happening::Moved { unit, place } => {
                format!("{} moves to place {place}", self.name(unit))
            }
            Happening::Summoned { unit, place, hp } => {
                let place = (place > 0).then(|| format!(", in place {place}"));
                format!(
                    "{} appears with {} hp{}",
                    self.name(unit),
                    show(hp),
                    place.unwrap_or_default()
                )
            }
            Happening::NoRoom(unit) => {
                format!("The team has no room for another {}", model.kind_of(unit).template)
            }
            Happening::Replaced { unit, newcomer, has_fallen } => {
                let fate = if has_fallen { "" } else { ", who goes to the bench" };
                format!("{} comes in for {}{fate}", self.name(newcomer), self.name(unit))
            }
            Happening::Discarded { unit, card } => {
                format!("{} discards {}", self.name(unit), card_name(model, unit, card))
            }
            Happening::Shuffled(unit) => {
                format!("{} shuffles the discards into the pile", self.name(unit))
            }
            Happening::AddedCards { unit, card, copies } => {
                format!(
                    "{}'s discards gain {}",
                    self.name(unit),
                    cast::cards(model.kind_of(unit), [(card, copies)])
                )
            }
        })
    }

    fn action(
        &self,
        unit: UnitId,
        ability: AbilityId,
        targets: IndexSet<UnitId>,
        stop: Option<EffectId>,
    ) -> String {
        let (user, action) = (self.name(unit), &self.model.abilities[ability.index()].name);
        match stop {
            Some(effect) => format!("{user} cannot act ({})", effect_name(self.model, effect)),
            None if action == "pass" => format!("{user} passes"),
            None if targets.iter().all(|&target| target == unit) => {
                format!("{user} uses {action}")
            }
            None => format!("{user} uses {action} on {}", listed(self.model, targets)),
        }
    }

    fn because(&self, rule: Option<RuleId>) -> String {
        rule.map_or_else(String::new, |rule| {
            let text = &self.model.rules[rule.index()].text;
            format!(" [rule: {}]", text.strip_prefix("at rest: ").unwrap_or(text))
        })
    }

    fn blow(&self, victim: UnitId, amount: u64, taken: u64, hp: f64) -> String {
        let (name, hp) = (self.name(victim), show(hp));
        match amount - taken {
            0 if taken == 0 => format!("The blow is blocked: {name} still has {hp} hp"),
            0 => format!("{name} takes {taken} damage and has {hp} hp left"),
            spare => format!("{name} takes {taken} damage ({spare} to spare) and has {hp} hp left"),
        }
    }
}

/// Whether an event inside a trigger is worth a line.
fn is_told(entry: &Entry) -> bool {
    !matches!(entry.happening, Happening::Tried { hit: true, .. } | Happening::Triggered { .. })
}
