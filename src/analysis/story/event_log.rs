//! Writes down what happens in a battle, in order, within a bounded amount of memory.

use std::collections::VecDeque;

use indexmap::IndexSet;

use super::cast;
use crate::engine::{Mark, Note, Observer, State};
use crate::ids::{AbilityId, ColumnId, EffectId, MoveId, RuleId, TeamId, UnitId};
use crate::model::{Event, Model};

/// How many events of a battle are kept from its start. Those with long texts count as several.
const MOST_EVENTS: usize = 200_000;
/// And how many from its end, which is where a battle that fails shows why.
const LAST_EVENTS: usize = 1_000;
/// The text that counts as one more event.
const BYTES_PER_EVENT: usize = 128;

#[derive(Clone, Debug)]
pub(super) struct LogEntry {
    pub(super) round: u32,
    /// How many actions and triggers it is inside.
    pub(super) depth: usize,
    /// The innermost of those, or the one that it begins.
    pub(super) ability: Option<AbilityId>,
    pub(super) event: LogEvent,
}

#[derive(Clone, Debug)]
pub(super) enum LogEvent {
    Round,
    /// How a team stands as a round begins, in words.
    Formation(String),
    /// Each unit in the order of turns, and whether it is alive. The fallen keep a place in case they are revived.
    Initiative(Vec<(UnitId, bool)>),
    /// The team's wave with this index entered.
    Wave(TeamId, usize),
    /// A rest rule said `pass`.
    Rested(RuleId),
    /// `stopped_by` is an effect that leaves the user nothing but `pass`.
    Used {
        user: UnitId,
        /// On the gauge's clock, for an action that its user chose.
        time: Option<f64>,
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
    /// `is_late` is for one that waited for the end of a strict round.
    Blow {
        is_late: bool,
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
        column: ColumnId,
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
    /// Both are shares of a full gauge.
    Advanced {
        unit: UnitId,
        was: f64,
        now: f64,
    },
    Moved {
        unit: UnitId,
        place: u32,
    },
    Summoned {
        unit: UnitId,
        place: u32,
        hp: f64,
    },
    NoRoom(UnitId),
    Replaced {
        unit: UnitId,
        newcomer: UnitId,
        has_fallen: bool,
    },
    Drew {
        unit: UnitId,
        card: MoveId,
    },
    Discarded {
        unit: UnitId,
        card: MoveId,
    },
    Shuffled(UnitId),
    AddedCards {
        unit: UnitId,
        card: MoveId,
        copies: u32,
    },
    Landing,
    /// This many events had no room.
    LeftOut(u64),
}

#[derive(Clone)]
pub(crate) struct EventLog<'m> {
    model: &'m Model,
    first: Vec<LogEntry>,
    last: VecDeque<LogEntry>,
    /// The room that `first` and `last` take, in events.
    filled: [usize; 2],
    left_out: u64,
    /// The room that any event may take once it is told, since it can name anything.
    least_room: usize,
    /// The landing of a strict round's changes is no ability.
    under_way: Vec<Option<AbilityId>>,
    /// The latest action that a unit chose.
    pub(crate) chosen: Option<(UnitId, AbilityId)>,
    /// Units that have gained an effect which moves stats.
    pub(super) modified: IndexSet<UnitId>,
    /// What is known about the ability that begins next.
    user: UnitId,
    rule: Option<RuleId>,
    trigger: Option<(UnitId, Event)>,
    at_rest: bool,
}

impl<'m> EventLog<'m> {
    pub(crate) fn new(model: &'m Model) -> Self {
        let units = model.units.iter().flat_map(|unit| [&unit.label, &unit.name]);
        let texts = units
            .chain(model.abilities.iter().map(|ability| &ability.name))
            .chain(model.effects.iter().map(|effect| &effect.name))
            .chain(model.kinds.iter().flat_map(|kind| &kind.stat_entries).map(|stat| &stat.name))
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
            user: UnitId(0),
            rule: None,
            trigger: None,
            at_rest: false,
        }
    }

    /// Everything since this was last called.
    pub(super) fn take(&mut self) -> Vec<LogEntry> {
        let mut entries = std::mem::take(&mut self.first);
        if let (Some(next), 1..) = (self.last.front(), self.left_out) {
            let event = LogEvent::LeftOut(self.left_out);
            entries.push(LogEntry { round: next.round, depth: 0, ability: None, event });
        }
        entries.extend(self.last.drain(..));
        (self.filled, self.left_out) = ([0; 2], 0);
        entries
    }

    fn room_for(&self, entry: &LogEntry) -> usize {
        match &entry.event {
            LogEvent::Formation(text)
            | LogEvent::Said { text, .. }
            | LogEvent::Modified { stats: text, .. } => {
                self.least_room + text.len() / BYTES_PER_EVENT
            }
            LogEvent::Initiative(order) => self.least_room * order.len(),
            _ => self.least_room,
        }
    }

    fn add(&mut self, event: LogEvent, state: State<'_>) {
        self.add_for(self.under_way.last().copied().flatten(), event, state);
    }

    fn add_for(&mut self, ability: Option<AbilityId>, event: LogEvent, state: State<'_>) {
        self.keep(LogEntry { round: state.round(), depth: self.under_way.len(), ability, event });
    }

    pub(super) fn keep(&mut self, entry: LogEntry) {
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

    fn begin(&mut self, ability: AbilityId, state: State<'_>) {
        let event = match self.trigger.take() {
            Some((holder, event)) => LogEvent::Triggered { holder, event },
            None => {
                let (user, is_chosen) = (self.user, self.under_way.is_empty());
                let held = state.effects(user).into_iter();
                let stopped_by = held
                    .map(|held| held.effect)
                    .find(|effect| self.model.effects[effect.index()].blocks_all_actions);
                self.chosen = if is_chosen { Some((user, ability)) } else { self.chosen };
                let at_rest = std::mem::take(&mut self.at_rest);
                let time = state.time().filter(|_| is_chosen && !at_rest);
                LogEvent::Used { user, time, rule: self.rule.take(), at_rest, stopped_by }
            }
        };
        self.add_for(Some(ability), event, state);
        self.under_way.push(Some(ability));
    }
}

impl Observer for EventLog<'_> {
    fn mark(&mut self, mark: Mark, state: State<'_>) {
        let event = match mark {
            Mark::Ruled(rule) if state.is_resting() && !self.at_rest => LogEvent::Rested(rule),
            Mark::Ruled(rule) => return self.rule = Some(rule),
            Mark::Used(ability) => return self.begin(ability, state),
            Mark::Fizzled(_) => LogEvent::Fizzled,
            Mark::Tried { target, hit, .. } => LogEvent::Tried { target, hit },
            Mark::Blow { ability, victim, amount, taken, .. } => {
                let is_late = self.under_way.last() == Some(&None);
                let blow = LogEvent::Blow { is_late, victim, amount, taken, hp: state.hp(victim) };
                return self.add_for(Some(ability), blow, state);
            }
            Mark::Healed { ability, unit, amount, .. } => {
                return self.add_for(
                    Some(ability),
                    LogEvent::Healed { unit, amount, hp: state.hp(unit) },
                    state,
                );
            }
            Mark::Odds { .. }
            | Mark::IdleRound
            | Mark::TurnBegan(_)
            | Mark::Held { .. }
            | Mark::Gained { .. }
            | Mark::Entered { .. } => return,
        };
        self.add(event, state);
    }

    fn note(&mut self, note: Note<'_>, state: State<'_>) {
        let event = match note {
            Note::Rest => return self.at_rest = true,
            Note::Triggered { holder, event } => return self.trigger = Some((holder, event)),
            Note::Done => {
                self.under_way.pop();
                return;
            }
            Note::Adjusted { was, amount } if was == amount => return,
            Note::Adjusted { was, amount } => LogEvent::Adjusted { was, amount },
            Note::Acting(user) => return self.user = user,
            Note::Round => {
                self.add(LogEvent::Round, state);
                let formations = cast::formations(self.model, state).into_iter();
                return formations.for_each(|text| self.add(LogEvent::Formation(text), state));
            }
            Note::Landing => {
                self.add(LogEvent::Landing, state);
                return self.under_way.push(None);
            }
            Note::Advanced { unit, was } => {
                LogEvent::Advanced { unit, was, now: state.gauge(unit).unwrap_or_default() }
            }
            Note::Moved(unit) => LogEvent::Moved { unit, place: state.place(unit) },
            Note::Summoned(unit) => {
                LogEvent::Summoned { unit, place: state.place(unit), hp: state.hp(unit) }
            }
            Note::NoRoom(unit) => LogEvent::NoRoom(unit),
            Note::Replaced { unit, newcomer } => {
                LogEvent::Replaced { unit, newcomer, has_fallen: !state.is_alive(unit) }
            }
            Note::Drew { unit, card } => LogEvent::Drew { unit, card },
            Note::Discarded { unit, card } => LogEvent::Discarded { unit, card },
            Note::Shuffled(unit) => LogEvent::Shuffled(unit),
            Note::AddedCards { unit, card, copies } => LogEvent::AddedCards { unit, card, copies },
            Note::Initiative => {
                let order = state.order().into_iter().filter(|&unit| !state.is_benched(unit));
                LogEvent::Initiative(order.map(|unit| (unit, state.is_alive(unit))).collect())
            }
            Note::Wave(team) => {
                let waves = &self.model.teams[team.index()].waves;
                let first = state.present(team).next().unwrap_or_default();
                LogEvent::Wave(team, waves.partition_point(|wave| wave.start < first.0))
            }
            Note::Aimed(target) => LogEvent::Aimed(target),
            Note::Said { target, text } => LogEvent::Said { target, text: text.to_owned() },
            Note::Stored { unit, column, was, paid } => {
                LogEvent::Stored { unit, column, was, now: state.cell(unit, column), paid }
            }
            Note::Applied { unit, effect } => {
                let holdings = &self.model.kind_of(unit).holdings;
                if holdings.iter().any(|it| it.effect == effect && !it.modifiers.is_empty()) {
                    self.modified.insert(unit);
                }
                let newest = state.effects(unit).into_iter().rfind(|held| held.effect == effect);
                let turns = newest.map_or(0, |held| held.turns);
                LogEvent::Applied { unit, effect, stacks: state.stacks(unit, effect), turns }
            }
            Note::Resisted { unit, effect } => LogEvent::Resisted { unit, effect },
            Note::Removed { unit, effect } => {
                LogEvent::Removed { unit, effect, stacks_left: state.stacks(unit, effect) }
            }
            Note::Expired { unit, effect } => LogEvent::Expired { unit, effect },
            Note::Fell(unit) => LogEvent::Fell(unit),
            Note::Revived(unit) => LogEvent::Revived(unit),
        };
        self.add(event, state);
    }
}
