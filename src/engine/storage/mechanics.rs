//! What gauges, picks, the line, benches, summons and strict rounds keep. Each is empty in a fight without it.

use super::{ANY_COUNT, EffectStorage, Stack, StorageAllocator, if_needed};
use crate::engine::assumptions::AssumptionSlot;
use crate::engine::usage::TurnOrder;
use crate::ids::{ColumnId, EffectId};
use crate::model::{Event, MOST_TURNS_AT_ONCE, MOST_WAITING, Op, Ties};
use crate::number::LARGEST;
use crate::program::{Array, Bounds};

/// The fields of a waiting change, before any variables of an effect.
pub(in crate::engine) const FIXED_FIELDS: usize = 6;

#[derive(Debug)]
pub(in crate::engine) struct Gauges {
    // For each unit.
    pub(in crate::engine) level: Array,
    /// Higher for a gauge that `advance` filled later, and 0 for any other.
    pub(in crate::engine) filled: Array,
    /// Its speed, while time is passing.
    pub(in crate::engine) speed: Array,
    /// The time that is left of the round.
    pub(in crate::engine) remaining: Array,
    pub(in crate::engine) turns_at_once: Array,
}

/// What the units picked as the round began. Each number of a unit is the action's, the target's or the rule's, plus 1.
/// The highest number that `action` can hold stands for a pick that an expert must not know.
#[derive(Debug)]
pub(in crate::engine) struct Picks {
    pub(in crate::engine) action: Array,
    pub(in crate::engine) target: Array,
    pub(in crate::engine) rule: Array,
    pub(in crate::engine) priority: Array,
    /// The units are making their picks.
    pub(in crate::engine) picking: Array,
    /// The actor's next action is the one that it picked.
    pub(in crate::engine) is_due: Array,
}

#[derive(Debug)]
pub(in crate::engine) struct LineStorage {
    // For each unit.
    pub(in crate::engine) place: Array,
    /// The place that it had, while `any_death` fires for it.
    pub(in crate::engine) former_place: Array,
    /// How many units its `death` steps have summoned.
    pub(in crate::engine) summoned_behind: Array,
    /// For each team.
    pub(in crate::engine) length: Array,
}

#[derive(Debug)]
pub(in crate::engine) struct Bench {
    /// For each unit. A fallen unit that has been replaced is benched too.
    pub(in crate::engine) benched: Array,
    /// For each unit whose `enter` is due, the unit that it replaced, plus 1.
    pub(in crate::engine) replaces: Array,
    /// For each team, its living benched units.
    pub(in crate::engine) counts: Array,
}

#[derive(Debug)]
pub(in crate::engine) struct Summons {
    /// The slots that are taken, oldest first.
    pub(in crate::engine) list: Stack,
    pub(in crate::engine) is_taken: Array,
}

/// A list of records that all have the same number of fields.
#[derive(Clone, Copy, Debug)]
pub(in crate::engine) struct Records {
    pub(in crate::engine) fields: Array,
    pub(in crate::engine) count: Array,
    pub(in crate::engine) width: usize,
}

/// Between the turns of a strict round, the units stand as they did at the picks. What each has made of itself, and of
/// its team's stats, is kept here.
#[derive(Debug)]
pub(in crate::engine) struct Strict {
    /// The turns are under way, so changes to other units wait.
    pub(in crate::engine) is_waiting: Array,
    /// The outcome of the `end` steps so far, plus 1.
    pub(in crate::engine) ending: Array,
    /// The turns so far, if any effect counts down with everyone's.
    pub(in crate::engine) turns: Array,
    pub(in crate::engine) columns: Vec<(ColumnId, Array)>,
    pub(in crate::engine) effects: Vec<EffectStorage>,
    /// What the actions that triggers have used out of turn still owe: amounts of stats, and the timers of cooldowns.
    pub(in crate::engine) debts: Vec<(ColumnId, Array)>,
}

impl StorageAllocator<'_> {
    pub(super) fn per_unit(&self, name: &str, is_needed: bool, most: usize) -> Array {
        self.code.array(name, self.units, if_needed(is_needed, Bounds::up_to(most)))
    }

    fn per_team(&self, name: &str, is_needed: bool) -> Array {
        let bounds = if_needed(is_needed, Bounds::up_to(self.units));
        self.code.array(name, self.model.teams.len(), bounds)
    }

    pub(super) fn gauges(&self) -> Gauges {
        let gauge = self.model.gauge;
        let [full, round] = gauge.map_or([0.0; 2], |gauge| [gauge.full, gauge.round]);
        let floats = |name: &str, length: usize, low: f64, high: f64| -> Array {
            self.code.array(name, length, if_needed(gauge.is_some(), Bounds::floats(low, high)))
        };
        let ranks_ties = gauge.is_some_and(|gauge| gauge.ties == Ties::Advanced);
        Gauges {
            level: floats("gauge", self.units, -LARGEST, full),
            filled: self.code.array("gauge.filled", self.units, if_needed(ranks_ties, ANY_COUNT)),
            speed: floats("gauge.speed", self.units, 0.0, LARGEST),
            remaining: floats("time_remaining", 1, 0.0, round),
            turns_at_once: self
                .cell("turns_at_once", gauge.map_or(0, |_| MOST_TURNS_AT_ONCE as usize)),
        }
    }

    pub(super) fn picks(&self) -> Picks {
        let (model, is_needed) = (self.model, self.model.chooses_first);
        let most_actions = model.kinds.iter().map(|kind| kind.actions.len()).max().unwrap_or(0);
        let priorities = if_needed(is_needed, self.assumed.bounds(AssumptionSlot::Initiative));
        Picks {
            action: self.per_unit("pick.action", is_needed, most_actions + 1),
            target: self.per_unit("pick.target", is_needed, self.units),
            rule: self.per_unit("pick.rule", is_needed, model.rules.len()),
            priority: self.code.array("pick.priority", self.units, priorities),
            picking: self.cell("picking", is_needed.into()),
            is_due: self.cell("pick.is_due", is_needed.into()),
        }
    }

    pub(super) fn line(&self) -> LineStorage {
        let (has_places, heard) = (self.model.has_places, self.model.heard);
        let places =
            |name: &str, is_needed: bool| self.per_unit(name, has_places && is_needed, self.units);
        LineStorage {
            place: places("place", true),
            former_place: places("former_place", heard.has(Event::AnyDeath)),
            summoned_behind: places(
                "summoned_behind",
                self.usage.has_summons && heard.has(Event::Death),
            ),
            length: self.per_team("line.length", has_places),
        }
    }

    pub(super) fn bench(&self) -> Bench {
        let is_needed = self.usage.has_bench;
        Bench {
            benched: self.per_unit("benched", is_needed, 1),
            replaces: self.per_unit("replaces", is_needed, self.units),
            counts: self.per_team("benched.count", is_needed),
        }
    }

    pub(super) fn summons(&self) -> Summons {
        let slots = self.model.teams.iter().map(|team| team.slots.len()).sum();
        Summons {
            list: self.stack("summoned", slots, self.any_unit()),
            is_taken: self.per_unit("slot.is_taken", slots > 0, 1),
        }
    }

    pub(super) fn sits_out(&self) -> Array {
        let usage = self.usage;
        let is_needed = usage.order == TurnOrder::EachTurn
            || (usage.has_bench && usage.has_swaps)
            || (usage.has_summons && usage.order != TurnOrder::Gauge);
        self.per_unit("sits_out", is_needed, 1)
    }

    pub(super) fn strict(&self) -> Strict {
        let (model, is_strict) = (self.model, self.model.strict);
        let counts_turns = [Event::AnyTurnStart, Event::AnyTurnEnd]
            .into_iter()
            .any(|it| !self.usage.timed_by(it).is_empty());
        let columns = model.layout.changing.iter().filter(|_| is_strict);
        let has_uses =
            model.kinds.iter().any(|kind| kind.has_op(|op| matches!(op, Op::Use { .. })));
        let debts =
            self.usage.costs.iter().chain(&self.usage.cooldowns).filter(|_| is_strict && has_uses);
        let effects = (0..model.effects.len()).filter(|_| is_strict);
        Strict {
            is_waiting: self.cell("is_waiting", is_strict.into()),
            ending: self.cell("ending", if is_strict { model.outcomes.len() } else { 0 }),
            turns: self.cell("turns", if is_strict && counts_turns { self.units } else { 0 }),
            columns: columns.map(|&column| (column, self.column(column))).collect(),
            debts: debts.map(|&column| (column, self.column(column))).collect(),
            effects: effects.map(|effect| self.effect(EffectId::new(effect))).collect(),
        }
    }

    pub(super) fn record_count(&self, name: &str, is_needed: bool) -> Array {
        self.cell(&format!("{name}.count"), if is_needed { MOST_WAITING } else { 0 })
    }

    /// The fields take too much room to be copied with the rest of a battle's state.
    pub(super) fn records(&self, name: &str, count: Array, width: usize) -> Records {
        let bounds = if_needed(count.is_used(), Bounds::ANY_FLOAT);
        Records { fields: self.code.array(name, MOST_WAITING * width, bounds), count, width }
    }
}
