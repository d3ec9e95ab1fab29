//! The arrays that every fight needs: columns, effects and the course of a battle.

use super::{
    ANY_COUNT, EffectStorage, Living, MANY_UNITS, Pause, Schedule, Stack, StorageAllocator,
    bounds_of, if_needed,
};
use crate::engine::Mode;
use crate::engine::assumptions::AssumptionSlot;
use crate::engine::usage::{Span, TurnOrder};
use crate::ids::{ColumnId, EffectId};
use crate::model::{
    DEEPEST_CHAIN, Event, HP, InitiativePeriod, MOST_REPEATS, MOST_STEPS, MOST_TURNS, Model,
};
use crate::number::LARGEST;
use crate::program::{Array, Bounds};

/// With fewer units there are hardly any fallen to step over, and more would not fit in the bits of one number.
const UNITS_IN_A_SET: std::ops::RangeInclusive<usize> = 4..=61;

/// For printing a program.
pub(super) fn column_name(model: &Model, column: ColumnId) -> String {
    let kinds = model.kinds.iter().take(MANY_UNITS);
    let stat = kinds.flat_map(|kind| &kind.stat_entries).find(|entry| entry.column == Some(column));
    stat.map_or_else(|| format!("column{}", column.0), |entry| entry.name.clone())
}

impl StorageAllocator<'_> {
    pub(super) fn any_unit(&self) -> Bounds {
        Bounds::up_to(self.units - 1)
    }

    pub(super) fn cell(&self, name: &str, most: usize) -> Array {
        self.code.array(name, 1, Bounds::up_to(most))
    }

    pub(super) fn stack(&self, name: &str, capacity: usize, bounds: Bounds) -> Stack {
        let count = self.cell(&format!("{name}.count"), capacity);
        Stack { count, items: self.code.array(name, capacity, if_needed(capacity > 0, bounds)) }
    }

    /// It is quicker to let a timer run on below 0, where nothing outside the rules looks at it.
    fn timer(&self, most: f64) -> Bounds {
        let is_private = self.mode == Mode::Sample && self.model.controllers().next().is_none();
        Bounds::integers(if is_private { -ANY_COUNT.high } else { 0.0 }, most)
    }

    pub(super) fn column(&self, column: ColumnId) -> Array {
        let bounds = match self.assumed.bounds(AssumptionSlot::Column(column)) {
            _ if self.usage.cooldowns.contains(&column) => self.timer(2.0 * LARGEST + 1.0),
            Bounds { high, .. } if column == HP => Bounds::integers(0.0, high.min(LARGEST)),
            bounds => bounds,
        };
        self.code.array(column_name(self.model, column), self.units, bounds)
    }

    pub(super) fn effect(&self, id: EffectId) -> EffectStorage {
        let (rules, usage) = (&self.model.effects[id.index()], self.usage.effect(id));
        let span = if self.units > MANY_UNITS { usage.holder_span.clone() } else { 0..self.units };
        let capacity =
            if rules.separate { usage.innate_copies.max(rules.most_stacks as usize) } else { 1 };
        let most_stacks = if rules.separate { capacity } else { rules.most_stacks as usize };
        let (holders, changes) = (
            span.len() + usize::from(span.len() < self.units),
            !usage.is_permanent && !usage.holders.is_empty(),
        );
        let array = |part: &str, copies: usize, bounds: Bounds| -> Array {
            self.code.array(
                format!("{}.{part}", rules.name),
                holders * copies,
                if_needed(changes, bounds),
            )
        };
        let is_held_while_timed = usage.is_timed && !rules.separate;
        let is_walked = usage.triggers != Default::default()
            || (usage.is_timed && rules.countdown != Event::TurnEnd);
        let needs_serial =
            is_walked && self.assumed.applied_in_triggers.contains(&id) || rules.separate;
        let most_innate = usage.innate_copies.min(capacity) as f64;
        let variable = |number| {
            array(
                "variable",
                capacity,
                self.assumed.bounds(AssumptionSlot::EffectVariable(id, number)),
            )
        };
        EffectStorage {
            stacks: array(
                "stacks",
                1,
                Bounds::integers(is_held_while_timed.into(), most_stacks as f64),
            ),
            innate: array(
                "innate",
                1,
                if_needed(usage.is_applied, Bounds::integers(0.0, most_innate)),
            ),
            timer: array(
                "timer",
                capacity,
                if_needed(usage.is_timed, self.timer(2.0 * f64::from(MOST_TURNS) + 1.0)),
            ),
            source: array(
                "source",
                capacity,
                if_needed(usage.is_applied, bounds_of(&usage.source_span)),
            ),
            serial: array("serial", capacity, if_needed(needs_serial, ANY_COUNT)),
            variables: (0..usage.variables).map(variable).collect(),
            span,
            capacity,
            is_held_while_timed,
        }
    }

    pub(super) fn permanent_stacks(&self, id: EffectId, span: &Span) -> Array {
        let rules = &self.model.effects[id.index()];
        let stacks = self.model.units[span.clone()].iter().map(|unit| {
            f64::from(
                self.model.kinds[unit.kind.index()].starting_stacks(id).min(rules.most_stacks),
            )
        });
        let outside = (span.len() < self.units).then_some(0.0);
        self.code.table(&rules.name, &stacks.chain(outside).collect::<Vec<_>>())
    }

    pub(super) fn schedule(&self, needs_serials: bool) -> Schedule {
        let (model, usage, has_again) = (self.model, self.usage, self.usage.has_again);
        let limits_actions = model.kinds.iter().any(|kind| kind.actions_per_turn.is_some());
        let acts_often = has_again || model.has_rest || limits_actions;
        let keeps_battle_order = usage.order == TurnOrder::EachRound
            && model
                .initiative
                .is_some_and(|initiative| initiative.every == InitiativePeriod::Battle);
        let most_if = |is_needed: bool, most: usize| if is_needed { most } else { 0 };
        Schedule {
            round: self.cell("round", model.max_rounds as usize),
            order: self.stack("order", self.units, self.any_unit()),
            battle_order: self.stack(
                "battle_order",
                most_if(keeps_battle_order, self.units),
                self.any_unit(),
            ),
            cursor: self.cell("cursor", self.units * (1 + usize::from(model.chooses_first))),
            actor: self.cell("actor", self.units - 1),
            resting: self.cell("resting", model.has_rest.into()),
            in_turn: self.cell("in_turn", 1),
            is_ending_turn: self.cell("is_ending_turn", model.heard.has(Event::AnyTurnEnd).into()),
            in_simultaneous_round: self
                .cell("in_simultaneous_round", (model.simultaneous || model.strict).into()),
            acting: self.cell("acting", (has_again || usage.has_swaps).into()),
            actions_left: self
                .cell("actions_left", most_if(limits_actions, MOST_REPEATS as usize + 1)),
            rule: self.cell("rule", most_if(usage.has_retarget, model.rules.len())),
            tags: self.cell("tags", (1 << model.tags_read.len()) - 1),
            again: self.cell("again", has_again.into()),
            actions_taken: self.cell("actions_taken", most_if(acts_often, MOST_REPEATS as usize)),
            uses: self.cell("uses", DEEPEST_CHAIN),
            steps_run: self.cell("steps_run", MOST_STEPS as usize + 1),
            next_serial: self.code.array("next_serial", 1, if_needed(needs_serials, ANY_COUNT)),
            outcome: self.cell("outcome", model.outcomes.len() - 1),
        }
    }

    pub(super) fn living(&self, has_waves: bool) -> Living {
        let Self { model, usage, mode, units, .. } = *self;
        let teams = model.teams.len();
        // Elsewhere the fallen may have turns, or the order may change after it is settled.
        let has_plain_order = matches!(usage.order, TurnOrder::EachWave | TurnOrder::EachRound)
            && !(model.simultaneous || model.chooses_first || usage.has_summons || usage.has_bench);
        let has_set = mode.plays_on() && has_plain_order && UNITS_IN_A_SET.contains(&units);
        let any_set = if_needed(has_set, Bounds::integers(0.0, (units as f64).exp2()));
        Living {
            in_order: self.code.array("living.in_order", 1, any_set),
            order_bit: self.code.array("order_bit", units, any_set),
            by_team: self.code.array("living", self.units + 1, self.any_unit()),
            counts: self.code.array("living.count", teams, Bounds::up_to(self.units)),
            all: self.stack(
                "all_living",
                if teams > 2 { self.units + 1 } else { 0 },
                self.any_unit(),
            ),
            teams_left: self.cell("teams_left", teams),
            waves_down: self.cell("waves_down", if has_waves { teams } else { 0 }),
        }
    }

    pub(super) fn pause(&self) -> Pause {
        let actions = || self.model.kinds.iter().flat_map(|kind| &kind.actions);
        let most_lasting = actions().map(|action| action.lasting.len()).max().unwrap_or(0);
        Pause {
            action: self
                .cell("pause.action", actions().map(|it| it.position.index()).max().unwrap_or(0)),
            target: self.cell("pause.target", self.units),
            follows_plan: self.cell("pause.follows_plan", self.model.has_experts().into()),
            repeats_left: self.cell("pause.repeats_left", MOST_REPEATS as usize),
            variables: self.code.array("pause.variables", 1 + most_lasting, Bounds::ANY_FLOAT),
        }
    }
}
