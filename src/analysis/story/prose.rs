//! A battle's events in words: headings, and under them lines indented by what caused them.

use indexmap::IndexSet;

use super::chronicle::{Chronicle, Entry, Happening};
use super::names::{effect_name, event_name, listed, stat_name};
use crate::analysis::results::words::counted;
use crate::formula::number::{self, show};
use crate::ids::{DeedId, EffectId, RuleId, UnitId};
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
        for (place, entry) in entries.iter().enumerate() {
            let inside = entries[place + 1..].iter().take_while(|later| later.depth > entry.depth);
            if let Some(sentence) = self.sentence(entry, inside) {
                self.open_section_for(entry);
                self.lines.push(format!("{}{sentence}", "  ".repeat(entry.depth + 1)));
            } else {
                self.announce(entry);
            }
        }
        std::mem::take(&mut self.lines)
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
            | Happening::Tried { hit: true, .. } => return None,
            Happening::Initiative(ref order) => {
                let names: Vec<&str> = order.iter().map(|&unit| self.name(unit)).collect();
                format!("Order of turns: {}", names.join(", "))
            }
            Happening::Rested(rule) => {
                let unit = self.name(model.rules[rule.index()].unit);
                format!("{unit} is ready{}", self.because(Some(rule)))
            }
            Happening::Used { rule, stopped_by, .. } => {
                let targets = inside.filter_map(|inner| match inner.happening {
                    Happening::Aimed(target) if inner.depth == entry.depth + 1 => Some(target),
                    _ => None,
                });
                self.action(entry.deed?, targets.collect(), stopped_by) + &self.because(rule)
            }
            Happening::Triggered { holder, event } => {
                // A trigger whose `when` was false would only be noise.
                inside.find(|inner| is_told(inner))?;
                let effect = &model.deeds[entry.deed?.index()].name;
                format!("{effect} fires on {} [on.{}]", self.name(holder), event_name(event))
            }
            Happening::Fizzled => "The attempt fails".into(),
            Happening::Tried { target, hit: false } => format!("It misses {}", self.name(target)),
            Happening::Said { ref text, .. } => format!("\"{text}\""),
            Happening::Adjusted { was, amount } => {
                format!("The blow of {} becomes {}", show(was), show(amount))
            }
            Happening::Blow { victim, amount, taken, hp } => self.blow(victim, amount, taken, hp),
            Happening::Healed { unit, amount, hp } => {
                format!("{} heals {amount} and has {} hp", self.name(unit), show(hp))
            }
            Happening::Stored { unit, column, was, now, paid } => {
                let (name, stat) = (self.name(unit), stat_name(model, unit, column));
                let price = show(number::sum(was, -now));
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
        })
    }

    fn action(&self, deed: DeedId, targets: IndexSet<UnitId>, stop: Option<EffectId>) -> String {
        let deed = &self.model.deeds[deed.index()];
        let (user, action) = (self.name(deed.unit), &deed.name);
        match stop {
            Some(effect) => format!("{user} cannot act ({})", effect_name(self.model, effect)),
            None if action == "pass" => format!("{user} passes"),
            None if targets.iter().all(|&target| target == deed.unit) => {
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
