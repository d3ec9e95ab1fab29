//! A battle's events in words: headings, and under them lines indented by what caused them.

use indexmap::{IndexMap, IndexSet};

use super::cast;
use super::event_log::{EventLog, LogEntry, LogEvent};
use super::names::{card_name, effect_name, event_name, is_word, listed, stat_name, stat_owner};
use crate::analysis::results::words::counted;
use crate::formula::number::{self, show};
use crate::ids::{AbilityId, EffectId, MoveId, RuleId, UnitId};
use crate::model::{Event, Model};

/// The sort of the latest heading.
#[derive(Clone, Copy, PartialEq, Eq)]
enum HeadingKind {
    Cast,
    Rest,
    Opening,
    Round,
}

/// Tells a battle all at once, or a piece at a time as it is played.
#[derive(Clone)]
pub(crate) struct Narrator<'m> {
    model: &'m Model,
    section: HeadingKind,
    lines: Vec<String>,
}

impl<'m> Narrator<'m> {
    pub(crate) fn new(model: &'m Model) -> Self {
        Self { model, section: HeadingKind::Cast, lines: Vec::new() }
    }

    /// Tells what has happened since it last did.
    pub(crate) fn catch_up(&mut self, log: &mut EventLog<'_>) -> Vec<String> {
        self.tell(&log.take())
    }

    pub(super) fn tell(&mut self, entries: &[LogEntry]) -> Vec<String> {
        let is_one_draw = |a: &LogEntry, b: &LogEntry| {
            matches!((&a.event, &b.event), (LogEvent::Drew { unit, .. }, LogEvent::Drew { unit: next, .. }) if unit == next)
                && a.depth == b.depth
        };
        // The entries that the current one is inside, outermost first.
        let mut causes: Vec<&LogEntry> = Vec::new();
        for (place, entry) in entries.iter().enumerate() {
            causes.truncate(causes.partition_point(|cause| cause.depth < entry.depth));
            let is_in_trigger = causes
                .last()
                .is_some_and(|cause| matches!(cause.event, LogEvent::Triggered { .. }));
            causes.push(entry);
            if is_in_trigger && leaves_stat_as_it_was(entry) {
                continue;
            }
            if let LogEvent::Drew { unit, .. } = entry.event {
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

    fn say(&mut self, entry: &LogEntry, sentence: &str) {
        self.open_section_for(entry);
        self.lines.push(format!("{}{sentence}", "  ".repeat(entry.depth + 1)));
    }

    fn draw<'a>(&self, unit: UnitId, entries: impl Iterator<Item = &'a LogEntry>) -> String {
        let mut cards: IndexMap<MoveId, u32> = IndexMap::new();
        for entry in entries {
            if let LogEvent::Drew { card, .. } = entry.event {
                *cards.entry(card).or_default() += 1;
            }
        }
        format!("{} draws {}", self.name(unit), cast::cards(self.model.kind_of(unit), cards))
    }

    fn heading(&mut self, section: HeadingKind, text: String) {
        self.section = section;
        self.lines.extend([String::new(), text]);
    }

    fn announce(&mut self, entry: &LogEntry) {
        match entry.event {
            LogEvent::Round => self.heading(HeadingKind::Round, format!("Round {}", entry.round)),
            LogEvent::Wave(team, wave) => {
                let team = &self.model.teams[team.index()];
                let units = listed(self.model, team.waves[wave].clone().map(UnitId));
                let text = format!("Wave {} of {} enters: {units}", wave + 1, team.name);
                self.heading(HeadingKind::Opening, text);
            }
            LogEvent::LeftOut(count) => {
                let text = format!("Too long to tell whole: {count} events are left out here");
                self.heading(HeadingKind::Round, text);
                self.heading(HeadingKind::Round, format!("Round {}, in part", entry.round));
            }
            _ => {}
        }
    }

    /// Rest and `battle_start` get a heading only if something happens in them.
    fn open_section_for(&mut self, entry: &LogEntry) {
        let (section, text) = match entry.event {
            LogEvent::Used { at_rest: true, .. } | LogEvent::Rested(_) => {
                (HeadingKind::Rest, "Rest")
            }
            LogEvent::Triggered { event: Event::BattleStart, .. } => {
                (HeadingKind::Opening, "The battle begins")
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
        entry: &LogEntry,
        mut inside: impl Iterator<Item = &'a LogEntry>,
    ) -> Option<String> {
        let model = self.model;
        Some(match entry.event {
            LogEvent::Round
            | LogEvent::Wave(..)
            | LogEvent::LeftOut(_)
            | LogEvent::Aimed(_)
            | LogEvent::Drew { .. }
            | LogEvent::Tried { hit: true, .. } => return None,
            LogEvent::Initiative(ref order) => {
                let living = order.iter().filter(|(_, is_alive)| *is_alive);
                let names: Vec<&str> = living.map(|&(unit, _)| self.name(unit)).collect();
                format!("Order of turns: {}", names.join(", "))
            }
            LogEvent::Rested(rule) => {
                let unit = self.name(model.rules[rule.index()].unit);
                format!("{unit} is ready{}", self.because(Some(rule)))
            }
            LogEvent::Used { user, time, rule, stopped_by, .. } => {
                let targets = inside.filter_map(|inner| match inner.event {
                    LogEvent::Aimed(target) if inner.depth == entry.depth + 1 => Some(target),
                    _ => None,
                });
                let time =
                    time.map(|time| format!("At {}, ", show((time * 100.0).round() / 100.0)));
                time.unwrap_or_default()
                    + &self.action(user, entry.ability?, targets.collect(), stopped_by)
                    + &self.because(rule)
            }
            LogEvent::Triggered { holder, event } => {
                // A trigger that changed nothing would only be noise.
                inside.find(|inner| is_told(inner))?;
                let effect = &model.abilities[entry.ability?.index()].name;
                format!("{effect} fires on {} [on.{}]", self.name(holder), event_name(event))
            }
            LogEvent::Fizzled => "The attempt fails".into(),
            LogEvent::Tried { target, hit: false } => format!("It misses {}", self.name(target)),
            LogEvent::Said { ref text, .. } => format!("\"{text}\""),
            LogEvent::Adjusted { was, amount } => {
                format!("The blow of {} becomes {}", show(was), show(amount))
            }
            LogEvent::Blow { is_late: true, victim, amount, taken, hp } => {
                let ability = &model.abilities[entry.ability?.index()];
                format!(
                    "{}'s {}: {}",
                    model.row_names(ability.unit)[1],
                    ability.name,
                    self.blow(victim, amount, taken, hp)
                )
            }
            LogEvent::Blow { victim, amount, taken, hp, .. } => {
                self.blow(victim, amount, taken, hp)
            }
            LogEvent::Healed { unit, amount, hp } => {
                format!("{} heals {amount} and has {} hp", self.name(unit), show(hp))
            }
            LogEvent::Stored { unit, column, was, now, paid } => {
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
            LogEvent::Applied { unit, effect, stacks, turns } => {
                let (name, effect) = (self.name(unit), effect_name(model, effect));
                let time = (turns > 0).then(|| format!(" for {}", counted(turns.into(), "turn")));
                let pile = (stacks > 1).then(|| format!(", and has {stacks} stacks"));
                format!(
                    "{name} gains {effect}{}{}",
                    time.unwrap_or_default(),
                    pile.unwrap_or_default()
                )
            }
            LogEvent::Resisted { unit, effect } => {
                format!("{} does not take hold on {}", effect_name(model, effect), self.name(unit))
            }
            LogEvent::Removed { unit, effect, stacks_left } => {
                let (name, effect) = (self.name(unit), effect_name(model, effect));
                match stacks_left {
                    0 => format!("{name} loses {effect}"),
                    left => {
                        format!("{name}'s {effect} is down to {}", counted(left.into(), "stack"))
                    }
                }
            }
            LogEvent::Expired { unit, effect } => {
                format!("{} runs out on {}", effect_name(model, effect), self.name(unit))
            }
            LogEvent::Modified { unit, ref stats } => {
                format!("{} now has {stats}", self.name(unit))
            }
            LogEvent::Fell(unit) => format!("{} falls", self.name(unit)),
            LogEvent::Revived(unit) => format!("{} gets back up", self.name(unit)),
            LogEvent::Formation(ref text) => text.clone(),
            LogEvent::Landing => "What the turns did to others takes effect".into(),
            LogEvent::Advanced { unit, was, now } => {
                let [was, now] = [was, now].map(cast::whole_percent);
                format!("{}'s gauge goes from {was} to {now}", self.name(unit))
            }
            LogEvent::Moved { unit, place } => {
                format!("{} moves to place {place}", self.name(unit))
            }
            LogEvent::Summoned { unit, place, hp } => {
                let place = (place > 0).then(|| format!(", in place {place}"));
                format!(
                    "{} appears with {} hp{}",
                    self.name(unit),
                    show(hp),
                    place.unwrap_or_default()
                )
            }
            LogEvent::NoRoom(unit) => {
                format!("The team has no room for another {}", model.kind_of(unit).template)
            }
            LogEvent::Replaced { unit, newcomer, has_fallen } => {
                let status = if has_fallen { "" } else { ", who goes to the bench" };
                format!("{} comes in for {}{status}", self.name(newcomer), self.name(unit))
            }
            LogEvent::Discarded { unit, card } => {
                format!("{} discards {}", self.name(unit), card_name(model, unit, card))
            }
            LogEvent::Shuffled(unit) => {
                format!("{} shuffles the discards into the pile", self.name(unit))
            }
            LogEvent::AddedCards { unit, card, copies } => {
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
fn is_told(entry: &LogEntry) -> bool {
    !matches!(entry.event, LogEvent::Tried { hit: true, .. } | LogEvent::Triggered { .. })
        && !leaves_stat_as_it_was(entry)
}

fn leaves_stat_as_it_was(entry: &LogEntry) -> bool {
    matches!(entry.event, LogEvent::Stored { was, now, paid: false, .. } if was == now)
}
