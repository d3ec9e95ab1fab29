//! `extends` and `[defaults]`.

use indexmap::IndexMap;

use super::Lowerer;
use crate::diagnostic::{Diagnostic, Severity};
use crate::model::{DEEPEST_CHAIN, Site};
use crate::scenario::spec::{DeckSpec, Expression, Name, NamedValue, PerTurn, Spec, UnitSpec};

/// A unit with everything that it inherits.
#[derive(Clone)]
pub(super) struct WholeUnit<'s> {
    pub(super) key: &'s str,
    pub(super) site: &'s Site,
    pub(super) name: Option<&'s str>,
    /// Where `hp` and `max_hp` stand for each other, the undeclared one has no entry.
    pub(super) stats: IndexMap<&'s str, Option<&'s NamedValue>>,
    /// Its own list, and then its cards.
    pub(super) actions: Vec<&'s Name>,
    first_card: usize,
    pub(super) deck: Option<&'s DeckSpec>,
    pub(super) actions_per_turn: Option<&'s PerTurn>,
    pub(super) blunder: Option<&'s Expression>,
    tags: &'s [Name],
    pub(super) policy: Option<&'s Name>,
    pub(super) effects: &'s [Name],
    /// The unit and then its ancestors.
    line: Vec<&'s UnitSpec>,
}

pub(super) fn has_error(messages: &[Diagnostic]) -> bool {
    messages.iter().any(|message| message.severity == Severity::Error)
}

/// The unit and then its ancestors, cut off just past the limit in case they go round.
pub(super) fn line<'s>(spec: &'s Spec, unit: &'s UnitSpec) -> impl Iterator<Item = &'s UnitSpec> {
    std::iter::successors(Some(unit), |unit| spec.units.get(&unit.extends.as_ref()?.text))
        .take(DEEPEST_CHAIN + 2)
}

impl<'s> WholeUnit<'s> {
    pub(super) fn new(spec: &'s Spec, key: &'s str, unit: &'s UnitSpec) -> Self {
        let line: Vec<&UnitSpec> = line(spec, unit).collect();
        let mut stats = IndexMap::new();
        for entry in line.iter().rev().flat_map(|unit| &unit.stats) {
            stats.insert(entry.name.text.as_str(), Some(entry));
        }
        for entry in &spec.defaults {
            stats.entry(entry.name.text.as_str()).or_insert(Some(entry));
        }
        if stats.contains_key("hp") {
            stats.entry("max_hp").or_insert(None);
        } else if stats.contains_key("max_hp") && line.iter().any(|unit| unit.row.is_some()) {
            stats.insert("hp", None);
        }
        let actions = line.iter().find_map(|unit| unit.actions.as_deref()).unwrap_or_default();
        let mut whole = Self {
            key,
            site: &unit.site,
            name: line.iter().find_map(|unit| unit.name.as_deref()),
            stats,
            actions: actions.iter().collect(),
            first_card: actions.len(),
            deck: line.iter().find_map(|unit| unit.deck.as_ref()),
            actions_per_turn: line.iter().find_map(|unit| unit.actions_per_turn.as_ref()),
            blunder: line.iter().find_map(|unit| unit.blunder.as_ref()),
            tags: line.iter().find_map(|unit| unit.tags.as_deref()).unwrap_or_default(),
            policy: line.iter().find_map(|unit| unit.policy.as_ref()),
            effects: line.iter().find_map(|unit| unit.effects.as_deref()).unwrap_or_default(),
            line,
        };
        for (card, _) in whole.deck.map_or(&[][..], |deck| &deck.cards) {
            whole.add_card(card);
        }
        whole
    }

    /// Does nothing if the action is already in its list, as a card or not.
    pub(super) fn add_card(&mut self, card: &'s Name) {
        if !self.has_action(&card.text) {
            self.actions.push(card);
        }
    }

    pub(super) fn is_card(&self, name: &str) -> bool {
        self.actions[self.first_card..].iter().any(|card| card.text == name)
    }

    pub(super) fn has_tag(&self, name: &str) -> bool {
        self.tags.iter().any(|tag| tag.text == name)
    }

    /// The stacks that it starts with of one of its effects, if they are given.
    pub(super) fn stacks_of(&self, effect: &Name) -> Option<&'s Expression> {
        self.line.iter().find(|unit| unit.effects.is_some())?.effect_stacks.get(&effect.text)
    }

    /// If it takes a stat from a roster's cell, what there is to say when that is needed.
    pub(super) fn cell(&self, stat: &str) -> Option<&'s [Diagnostic]> {
        let entry = (*self.stats.get(stat)?)?;
        let gives =
            |unit: &&&UnitSpec| unit.stats.as_ptr_range().contains(&std::ptr::from_ref(entry));
        self.line.iter().find(gives)?.stat_cells.get(stat).map(Vec::as_slice)
    }

    /// Whether one of its rows cannot be read at all, which explains whatever it then lacks.
    pub(super) fn has_bad_row(&self) -> bool {
        self.line.iter().any(|unit| {
            unit.row.as_deref().is_some_and(has_error)
                || unit.key_cells.contains_key("extends")
                    && std::ptr::eq(*unit, self.line[self.line.len() - 1])
        })
    }

    /// Marks a message as one that would go if this unit's row were left out.
    pub(super) fn blame(&self, message: Diagnostic) -> Diagnostic {
        let row = self.line.iter().any(|unit| unit.row.is_some()).then(|| self.key.into());
        Diagnostic { row, ..message }
    }

    /// The remedy for a stat that it lacks.
    pub(super) fn how_to_add(&self, stat: &str) -> String {
        let own = match self.site.place.source.has_lines {
            true => format!("add `{stat}` to `units.{}.stats`", self.key),
            false => format!("fill in `{stat}` for the unit in {}", self.site.place),
        };
        own + ", or give every unit one under `[defaults]`"
    }

    pub(super) fn has_action(&self, name: &str) -> bool {
        self.actions.iter().any(|action| action.text == name)
    }
}

const KEYS: [&str; 5] = ["extends", "actions", "effects", "policy", "tags"];

fn has_key(unit: &UnitSpec, key: &str) -> bool {
    match key {
        "actions" => unit.actions.is_some(),
        "effects" => unit.effects.is_some(),
        "policy" => unit.policy.is_some(),
        "tags" => unit.tags.is_some(),
        _ => unit.extends.is_some(),
    }
}

impl Lowerer<'_> {
    /// Checks what the scenario's files name for each unit, and what rosters name for those fielded.
    pub(super) fn check_units(&mut self) {
        for (name, unit) in &self.spec.units {
            let written = KEYS.into_iter().filter(|key| !unit.key_cells.contains_key(*key));
            written.for_each(|key| self.check_key(name, unit, key));
            unit.deck.iter().for_each(|deck| self.check_deck(deck));
        }
        for kind in self.field.kind_ids().filter(|_| self.spec.rows.is_some()) {
            let (whole, before) =
                (self.field.kinds[kind.index()].unit.clone(), self.messages.len());
            self.check_rows(&whole);
            let blamed: Vec<_> = self.messages.drain(before..).map(|it| whole.blame(it)).collect();
            self.messages.extend(blamed);
        }
    }

    fn check_rows(&mut self, whole: &WholeUnit<'_>) {
        let mut name = whole.key;
        for (depth, unit) in whole.line.iter().enumerate() {
            unit.row.iter().flatten().for_each(|message| self.say(message.clone()));
            for key in KEYS {
                let is_replaced = match key {
                    "extends" => false,
                    // It is checked if it is still in force once the options have had their say.
                    "policy" if !self.edited.assignments.is_empty() => true,
                    _ => whole.line[..depth].iter().any(|heir| has_key(heir, key)),
                };
                match unit.key_cells.get(key).filter(|_| !is_replaced).map(Vec::as_slice) {
                    Some([]) => self.check_key(name, unit, key),
                    Some(faults) => faults.iter().for_each(|fault| self.say(fault.clone())),
                    None => {}
                }
            }
            name = unit.extends.as_ref().map_or(name, |parent| &parent.text);
        }
    }

    fn check_key(&mut self, name: &str, unit: &UnitSpec, key: &str) {
        let list = match (key, &unit.extends, &unit.policy) {
            ("extends", Some(parent), _) if self.unit_named(parent).is_some() => {
                return self.check_ancestry(name, unit, parent);
            }
            ("policy", _, Some(policy)) => return drop(self.policy_named(policy)),
            ("actions", ..) => &unit.actions,
            ("effects", ..) => &unit.effects,
            _ => return,
        };
        let mut seen = rustc_hash::FxHashSet::default();
        for item in list.iter().flatten() {
            match key {
                "actions" => _ = self.action_named(item),
                _ => _ = self.find(item, "effect", &self.spec.effects),
            }
            if !seen.insert(&item.text) {
                let error = item.site.error(format!("`{}` is listed twice", item.text));
                self.say(error.help("list it once"));
            }
        }
    }

    /// The position of a unit in the spec. One that is not there may be a typo for any roster's row.
    pub(super) fn unit_named(&mut self, name: &Name) -> Option<usize> {
        let spec = self.spec;
        match &spec.rows {
            Some(rows) if !spec.units.contains_key(&name.text) => {
                let error = name.site.error(format!("there is no unit `{}`", name.text));
                self.say_unknown(error, &name.text, rows.names());
                None
            }
            _ => self.find(name, "unit", &spec.units),
        }
    }

    fn check_ancestry(&mut self, key: &str, unit: &UnitSpec, parent: &Name) {
        let parents =
            line(self.spec, unit).filter_map(|unit| Some(unit.extends.as_ref()?.text.as_str()));
        let parents: Vec<&str> = parents.collect();
        if let Some(end) = parents.iter().position(|&name| name == key) {
            let error = parent.site.error(format!(
                "units extend each other: {key} -> {}",
                parents[..=end].join(" -> ")
            ));
            self.say(error.help("remove one of these `extends`"));
        } else if parents.len() > DEEPEST_CHAIN
            && !parents[..DEEPEST_CHAIN].contains(&parents[DEEPEST_CHAIN])
        {
            self.say(
                parent
                    .site
                    .error("`extends` goes past the limit of 64 deep")
                    .help("shorten the chain"),
            );
        }
    }
}
