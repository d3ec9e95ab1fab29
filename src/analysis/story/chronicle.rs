//! Writes down what happens in a battle, in order, within a bounded amount of memory.

use std::collections::VecDeque;

use indexmap::IndexSet;

use crate::engine::{Mark, Note, Observer, State};
use crate::ids::{Column, DeedId, EffectId, RuleId, TeamId, UnitId};
use crate::model::{Event, Model};

/// How many events of a battle are kept from its start. Those with long texts count as several.
const MOST_EVENTS: usize = 200_000;
/// And how many from its end, which is where a battle that fails shows why.
const LAST_EVENTS: usize = 1_000;
/// The text that counts as one more event.
const BYTES_PER_EVENT: usize = 128;

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub(super) round: u32,
    /// How many actions and triggers it is inside.
    pub(super) depth: usize,
    /// The innermost of those, or the one that it begins.
    pub(super) deed: Option<DeedId>,
    pub(super) happening: Happening,
}

#[derive(Clone, Debug)]
pub(super) enum Happening {
    Round,
    Initiative(Vec<UnitId>),
    /// The team's wave with this index entered.
    Wave(TeamId, usize),
    /// A rest rule said `pass`.
    Rested(RuleId),
    /// `stopped_by` is an effect that leaves the user nothing but `pass`.
    Used {
        rule: Option<RuleId>,
        at_rest: bool,
        stopped_by: Option<EffectId>,
    },
    Triggered {
        holder: UnitId,
        event: Event,
    },
    Fizzled,
    Aimed(UnitId),
    Tried {
        target: UnitId,
        hit: bool,
    },
    Said {
        target: UnitId,
        text: String,
    },
    Adjusted {
        was: f64,
        amount: f64,
    },
    Blow {
        victim: UnitId,
        amount: u64,
        taken: u64,
        hp: f64,
    },
    Healed {
        unit: UnitId,
        amount: u64,
        hp: f64,
    },
    Stored {
        unit: UnitId,
        column: Column,
        was: f64,
        now: f64,
        paid: bool,
    },
    /// `turns` is 0 for ever.
    Applied {
        unit: UnitId,
        effect: EffectId,
        stacks: u32,
        turns: u32,
    },
    Resisted {
        unit: UnitId,
        effect: EffectId,
    },
    Removed {
        unit: UnitId,
        effect: EffectId,
        stacks_left: u32,
    },
    Expired {
        unit: UnitId,
        effect: EffectId,
    },
    /// The stats that effects have moved, in words.
    Modified {
        unit: UnitId,
        stats: String,
    },
    Fell(UnitId),
    Revived(UnitId),
    /// This many events had no room.
    LeftOut(u64),
}

pub(crate) struct Chronicle<'m> {
    model: &'m Model,
    first: Vec<Entry>,
    last: VecDeque<Entry>,
    /// The room that `first` and `last` take, in events.
    filled: [usize; 2],
    left_out: u64,
    /// The room that any event may take once it is told, since it can name anything.
    least_room: usize,
    under_way: Vec<DeedId>,
    /// The latest action that a unit chose.
    pub(crate) chosen: Option<DeedId>,
    /// Units that have gained an effect which moves stats.
    pub(super) modified: IndexSet<UnitId>,
    /// What is known about the deed that begins next.
    rule: Option<RuleId>,
    trigger: Option<(UnitId, Event)>,
    at_rest: bool,
}

impl<'m> Chronicle<'m> {
    pub(crate) fn new(model: &'m Model) -> Self {
        let units = model.units.iter().flat_map(|unit| [&unit.label, &unit.name]);
        let texts = units
            .chain(model.deeds.iter().map(|deed| &deed.name))
            .chain(model.effects.iter().map(|effect| &effect.name))
            .chain(model.kinds.iter().flat_map(|kind| &kind.sheet).map(|stat| &stat.name))
            .chain(model.rules.iter().map(|rule| &rule.text));
        Self {
            model,
            first: Vec::new(),
            last: VecDeque::new(),
            filled: [0; 2],
            left_out: 0,
            least_room: 1 + texts.map(String::len).max().unwrap_or(0) / BYTES_PER_EVENT,
            under_way: Vec::new(),
            chosen: None,
            modified: IndexSet::new(),
            rule: None,
            trigger: None,
            at_rest: false,
        }
    }

    /// Everything since this was last called.
    pub(super) fn take(&mut self) -> Vec<Entry> {
        let mut entries = std::mem::take(&mut self.first);
        if let (Some(next), 1..) = (self.last.front(), self.left_out) {
            let happening = Happening::LeftOut(self.left_out);
            entries.push(Entry { round: next.round, depth: 0, deed: None, happening });
        }
        entries.extend(self.last.drain(..));
        (self.filled, self.left_out) = ([0; 2], 0);
        entries
    }

    fn room_for(&self, entry: &Entry) -> usize {
        match &entry.happening {
            Happening::Said { text, .. } | Happening::Modified { stats: text, .. } => {
                self.least_room + text.len() / BYTES_PER_EVENT
            }
            Happening::Initiative(order) => self.least_room * order.len(),
            _ => self.least_room,
        }
    }

    fn add(&mut self, happening: Happening, state: State<'_>) {
        let (depth, deed) = (self.under_way.len(), self.under_way.last().copied());
        self.keep(Entry { round: state.round(), depth, deed, happening });
    }

    pub(super) fn keep(&mut self, entry: Entry) {
        if self.filled[0] < MOST_EVENTS {
            self.filled[0] += self.room_for(&entry);
            return self.first.push(entry);
        }
        while self.filled[1] >= LAST_EVENTS
            && let Some(oldest) = self.last.pop_front()
        {
            self.filled[1] -= self.room_for(&oldest);
            self.left_out += 1;
        }
        self.filled[1] += self.room_for(&entry);
        self.last.push_back(entry);
    }

    fn begin(&mut self, deed: DeedId, state: State<'_>) {
        let happening = match self.trigger.take() {
            Some((holder, event)) => Happening::Triggered { holder, event },
            None => {
                let held = state.effects(self.model.deeds[deed.index()].unit).into_iter();
                let stopped_by = held
                    .map(|held| held.effect)
                    .find(|effect| self.model.effects[effect.index()].blocks_all_actions);
                self.chosen = if self.under_way.is_empty() { Some(deed) } else { self.chosen };
                let at_rest = std::mem::take(&mut self.at_rest);
                Happening::Used { rule: self.rule.take(), at_rest, stopped_by }
            }
        };
        let depth = self.under_way.len();
        self.keep(Entry { round: state.round(), depth, deed: Some(deed), happening });
        self.under_way.push(deed);
    }
}

impl Observer for Chronicle<'_> {
    fn mark(&mut self, mark: Mark, state: State<'_>) {
        let happening = match mark {
            Mark::Ruled(rule) if state.is_resting() && !self.at_rest => Happening::Rested(rule),
            Mark::Ruled(rule) => return self.rule = Some(rule),
            Mark::Used(deed) => return self.begin(deed, state),
            Mark::Fizzled(_) => Happening::Fizzled,
            Mark::Tried { target, hit, .. } => Happening::Tried { target, hit },
            Mark::Blow { victim, amount, taken, .. } => {
                Happening::Blow { victim, amount, taken, hp: state.hp(victim) }
            }
            Mark::Healed { unit, amount, .. } => {
                Happening::Healed { unit, amount, hp: state.hp(unit) }
            }
            Mark::Odds { .. } => return,
        };
        self.add(happening, state);
    }

    fn note(&mut self, note: Note<'_>, state: State<'_>) {
        let happening = match note {
            Note::Rest => return self.at_rest = true,
            Note::Triggered { holder, event } => return self.trigger = Some((holder, event)),
            Note::Done => {
                self.under_way.pop();
                return;
            }
            Note::Adjusted { was, amount } if was == amount => return,
            Note::Adjusted { was, amount } => Happening::Adjusted { was, amount },
            Note::Round => Happening::Round,
            Note::Initiative => Happening::Initiative(state.order()),
            Note::Wave(team) => {
                let waves = &self.model.teams[team.index()].waves;
                let first = state.present(team).next().unwrap_or_default();
                Happening::Wave(team, waves.partition_point(|wave| wave.start < first.0))
            }
            Note::Aimed(target) => Happening::Aimed(target),
            Note::Said { target, text } => Happening::Said { target, text: text.to_owned() },
            Note::Stored { unit, column, was, paid } => {
                Happening::Stored { unit, column, was, now: state.cell(unit, column), paid }
            }
            Note::Applied { unit, effect } => {
                let holdings = &self.model.kind_of(unit).holdings;
                if holdings.iter().any(|it| it.effect == effect && !it.modifiers.is_empty()) {
                    self.modified.insert(unit);
                }
                let newest = state.effects(unit).into_iter().rfind(|held| held.effect == effect);
                let turns = newest.map_or(0, |held| held.turns);
                Happening::Applied { unit, effect, stacks: state.stacks(unit, effect), turns }
            }
            Note::Resisted { unit, effect } => Happening::Resisted { unit, effect },
            Note::Removed { unit, effect } => {
                Happening::Removed { unit, effect, stacks_left: state.stacks(unit, effect) }
            }
            Note::Expired { unit, effect } => Happening::Expired { unit, effect },
            Note::Fell(unit) => Happening::Fell(unit),
            Note::Revived(unit) => Happening::Revived(unit),
        };
        self.add(happening, state);
    }
}
