//! A battle's events as the `events` table, from which all the other tables could be added up.

use super::event_log::{LogEntry, LogEvent};
use super::names::{card_name, effect_name, event_name, is_word, stat_name};
use crate::analysis::results::{Cell, ColumnKind, Table, TableName};
use crate::formula::number;
use crate::ids::{RuleId, UnitId};
use crate::model::{HP, Model};

const COLUMNS: [(&str, ColumnKind); 10] = [
    ("case", ColumnKind::Text),
    ("round", ColumnKind::Count),
    ("unit", ColumnKind::Text),
    ("event", ColumnKind::Text),
    ("action", ColumnKind::Text),
    ("target", ColumnKind::Text),
    ("amount", ColumnKind::Number),
    ("hp_after", ColumnKind::Number),
    ("overkill", ColumnKind::Count),
    ("detail", ColumnKind::Text),
];

/// `unit` and `action` are the cause, and `target` is who it happened to.
#[derive(Clone, Default)]
pub(super) struct EventRow<'a> {
    pub(super) round: u32,
    pub(super) unit: Option<UnitId>,
    pub(super) event: &'static str,
    pub(super) action: Option<&'a str>,
    pub(super) target: Option<UnitId>,
    pub(super) amount: Option<f64>,
    pub(super) hp_after: Option<f64>,
    pub(super) overkill: Option<u64>,
    pub(super) detail: Option<&'a str>,
}

pub(super) fn table<'a>(
    model: &Model,
    case: &str,
    rows: impl Iterator<Item = EventRow<'a>>,
) -> Table {
    let label = |unit: Option<UnitId>| Cell::from(unit.map(|unit| model.row_names(unit)[0]));
    let mut table = Table::new(TableName::Events, COLUMNS);
    table.rows.extend(rows.map(|row| {
        vec![
            case.into(),
            u64::from(row.round).into(),
            label(row.unit),
            row.event.into(),
            row.action.into(),
            label(row.target),
            row.amount.into(),
            row.hp_after.into(),
            row.overkill.into(),
            row.detail.into(),
        ]
    }));
    table
}

pub(super) fn rows<'a>(model: &'a Model, entry: &'a LogEntry) -> Vec<EventRow<'a>> {
    let ability = entry.ability.map(|ability| &model.abilities[ability.index()]);
    let row = |event: &'static str, target: Option<UnitId>| EventRow {
        round: entry.round,
        unit: ability.map(|ability| ability.unit),
        event,
        action: ability.map(|ability| ability.name.as_str()),
        target,
        ..EventRow::default()
    };
    let named =
        |event, unit, detail: &'a str| EventRow { detail: Some(detail), ..row(event, Some(unit)) };
    let rule_text = |rule: RuleId| model.rules[rule.index()].text.as_str();
    vec![match entry.event {
        LogEvent::Round
        | LogEvent::Formation(_)
        | LogEvent::Aimed(_)
        | LogEvent::Modified { .. }
        | LogEvent::Landing => return Vec::new(),
        LogEvent::Initiative(ref order) => {
            let place = |(place, &(unit, _)): (u32, &(UnitId, bool))| EventRow {
                unit: Some(unit),
                amount: Some(place.into()),
                ..row("initiative", None)
            };
            return (1..).zip(order).map(place).collect();
        }
        LogEvent::Wave(team, wave) => EventRow {
            amount: Some(wave as f64 + 1.0),
            detail: Some(&model.teams[team.index()].name),
            ..row("wave", None)
        },
        LogEvent::Rested(rule) => EventRow {
            unit: Some(model.rules[rule.index()].unit),
            detail: Some(rule_text(rule)),
            ..row("ready", None)
        },
        LogEvent::Used { rule, time, .. } => {
            EventRow { amount: time, detail: rule.map(rule_text), ..row("use", None) }
        }
        LogEvent::Triggered { holder, event } => named("trigger", holder, event_name(event)),
        LogEvent::Fizzled => row("fail", None),
        LogEvent::Tried { target, hit } => row(if hit { "hit" } else { "miss" }, Some(target)),
        LogEvent::Said { target, ref text } => named("say", target, text),
        LogEvent::Adjusted { amount, .. } => {
            EventRow { amount: Some(amount), ..row("adjust", None) }
        }
        LogEvent::Blow { victim, amount, taken, hp, .. } => EventRow {
            amount: Some(taken as f64),
            hp_after: Some(hp),
            overkill: Some(amount - taken),
            ..row(if amount == 0 { "blocked" } else { "damage" }, Some(victim))
        },
        LogEvent::Healed { unit, amount, hp } => {
            EventRow { amount: Some(amount as f64), hp_after: Some(hp), ..row("heal", Some(unit)) }
        }
        LogEvent::Stored { unit, column, now, .. } if is_word(model, unit, column) => {
            named("set", unit, model.vocabulary.word(now))
        }
        LogEvent::Stored { unit, column, was, now, paid } => EventRow {
            amount: Some(if paid { number::sum(was, -now) } else { number::sum(now, -was) }),
            hp_after: (column == HP).then_some(now),
            ..named(if paid { "pay" } else { "change" }, unit, stat_name(model, unit, column))
        },
        LogEvent::Applied { unit, effect, stacks, .. } => EventRow {
            amount: Some(stacks.into()),
            ..named("apply", unit, effect_name(model, effect))
        },
        LogEvent::Resisted { unit, effect } => named("resist", unit, effect_name(model, effect)),
        LogEvent::Removed { unit, effect, stacks_left } => EventRow {
            amount: Some(stacks_left.into()),
            ..named("remove", unit, effect_name(model, effect))
        },
        LogEvent::Expired { unit, effect } => named("expire", unit, effect_name(model, effect)),
        LogEvent::Fell(unit) => row("fall", Some(unit)),
        LogEvent::Revived(unit) => row("revive", Some(unit)),
        LogEvent::Advanced { unit, was, now } => {
            EventRow { amount: Some(number::sum(now, -was)), ..row("advance", Some(unit)) }
        }
        LogEvent::Moved { unit, place } => {
            EventRow { amount: Some(place.into()), ..row("move", Some(unit)) }
        }
        LogEvent::Summoned { unit, hp, .. } => {
            EventRow { hp_after: Some(hp), ..row("summon", Some(unit)) }
        }
        LogEvent::NoRoom(unit) => row("no_room", Some(unit)),
        LogEvent::Replaced { unit, newcomer, .. } => {
            named("enter", newcomer, model.row_names(unit)[0])
        }
        LogEvent::Drew { unit, card } => named("draw", unit, card_name(model, unit, card)),
        LogEvent::Discarded { unit, card } => named("discard", unit, card_name(model, unit, card)),
        LogEvent::Shuffled(unit) => row("shuffle", Some(unit)),
        LogEvent::AddedCards { unit, card, copies } => EventRow {
            amount: Some(copies.into()),
            ..named("add_card", unit, card_name(model, unit, card))
        },
        LogEvent::LeftOut(count) => {
            EventRow { amount: Some(count as f64), ..row("left_out", None) }
        }
    }]
}
