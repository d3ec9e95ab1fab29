//! Where a battle keeps each of its numbers.
//!
//! A battle is one flat block of memory. An array that a fight has no use for is given the bounds of a constant,
//! so it takes no room and the rules that read or write it emit nothing.

mod allocator;
mod mechanics;

pub(super) use mechanics::{
    Bench, FIXED_FIELDS, Gauges, LineStorage, Picks, Records, Strict, Summons,
};

use super::assumptions::{AssumptionSlot, Assumptions};
use super::counts::Counters;
use super::usage::{Span, TurnOrder, Usage};
use super::{MaxHp, Mode};
use crate::ids::{ColumnId, EffectId};
use crate::model::{DEEPEST_CHAIN, Event, HP, Model};
use crate::program::{Array, Bounds, Builder};

/// In a fight with more units, the rules save room and code rather than time.
pub(super) const MANY_UNITS: usize = 64;

/// The bounds of a sum or a serial number that has no limit of its own.
pub(super) const ANY_COUNT: Bounds = Bounds::integers(0.0, (1u64 << 53) as f64);

#[derive(Debug)]
pub(super) struct Storage {
    pub(super) order: TurnOrder,
    // For each unit.
    pub(super) columns: Vec<Array>,
    pub(super) max_hp: Vec<Option<MaxHp>>,
    /// Its `death` steps are running.
    pub(super) dying: Array,
    /// It stood when this simultaneous round began, and its turn is not over.
    pub(super) owed_turn: Array,
    /// It fell in this simultaneous round.
    pub(super) just_fell: Array,
    /// It is at 0 `hp`, and its `death` waits for other blows to land.
    pub(super) falling: Array,
    /// It has no turn, or no further turn, in this round.
    pub(super) sits_out: Array,
    pub(super) effects: Vec<EffectStorage>,
    /// For each team.
    pub(super) wave: Array,
    pub(super) schedule: Schedule,
    pub(super) living: Living,
    pub(super) pause: Pause,
    pub(super) look_ahead: LookAhead,
    pub(super) gauges: Gauges,
    pub(super) picks: Picks,
    pub(super) line: LineStorage,
    pub(super) bench: Bench,
    pub(super) summons: Summons,
    pub(super) strict: Strict,
    /// The changes that wait for the end of a strict round.
    pub(super) waiting: Records,
    /// The blows that have landed together, and whose triggers have yet to fire.
    pub(super) landed: Records,
    pub(super) counters: Counters,
    /// The units that started a cooldown outside their own turn, since the last change of turn.
    pub(super) cooling: Stack,
    /// The triggers under way that can set off others.
    pub(super) running: Stack,
    /// The lists of targets that are being gone through.
    pub(super) targets: Stack,
    /// Each unit's initiative, while it is being rolled.
    pub(super) scores: Array,
    /// Copying this many cells from the start of memory copies a battle that is between phases.
    pub(super) state_cells: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Stack {
    pub(super) items: Array,
    pub(super) count: Array,
}

/// How far the battle has got. All but the orders are single cells.
#[derive(Debug)]
pub(super) struct Schedule {
    pub(super) round: Array,
    /// The order of turns. It is empty when initiative is due.
    pub(super) order: Stack,
    /// The initiative for the battle, if each round's order is made from it.
    pub(super) battle_order: Stack,
    /// The next place in the order, or the next unit to rest or pick.
    pub(super) cursor: Array,
    /// Whose turn or rest it is.
    pub(super) actor: Array,
    pub(super) resting: Array,
    pub(super) in_turn: Array,
    /// The actor's turn is over, but for `any_turn_end`.
    pub(super) is_ending_turn: Array,
    pub(super) in_simultaneous_round: Array,
    /// The actor's own action is under way.
    pub(super) acting: Array,
    pub(super) again: Array,
    /// Of `actions_per_turn`.
    pub(super) actions_left: Array,
    /// The rule that chose an action with `retarget`, plus 1.
    pub(super) rule: Array,
    /// A bit for each tag that the action or blow behind an event has.
    pub(super) tags: Array,
    /// In this turn or this unit's rest.
    pub(super) actions_taken: Array,
    /// How many `use` steps are under way.
    pub(super) uses: Array,
    pub(super) steps_run: Array,
    pub(super) next_serial: Array,
    pub(super) outcome: Array,
}

/// What follows from the units' `hp`, and is kept up to date for speed.
#[derive(Debug)]
pub(super) struct Living {
    /// Each team's living units in listed order, from the number of the team's first unit on.
    pub(super) by_team: Array,
    pub(super) counts: Array,
    /// All of them in listed order, if there are more than two teams.
    pub(super) all: Stack,
    /// How many teams have a living unit or a wave to come.
    pub(super) teams_left: Array,
    /// How many teams have a fallen wave and another to come.
    pub(super) waves_down: Array,
    /// A bit for each place in the order of turns whose unit lives. Only small fights that play on keep it.
    pub(super) in_order: Array,
    /// For each unit, the bit of its place.
    pub(super) order_bit: Array,
}

/// The action that [`super::Phase::Strike`] goes on with, or that answers [`super::Phase::Ask`].
#[derive(Debug)]
pub(super) struct Pause {
    pub(super) action: Array,
    /// The place of the next target, or the chosen unit plus 1.
    pub(super) target: Array,
    /// The answer is to do what the plan says.
    pub(super) follows_plan: Array,
    pub(super) repeats_left: Array,
    /// The `hp` that the action has taken, and then the variables of its `before`.
    pub(super) variables: Array,
}

/// How the experts choose while one of them looks ahead.
#[derive(Debug)]
pub(super) struct LookAhead {
    /// Its team, plus 1.
    pub(super) team: Array,
    /// The chance that a choice of that team's experts is made at random.
    pub(super) randomness: Array,
}

/// One effect on all its holders. A holder's position is its unit number, less the start of `span`.
#[derive(Debug)]
pub(super) struct EffectStorage {
    /// The position after it belongs to every unit outside it, and stays empty.
    pub(super) span: Span,
    /// How many copies there is room for on each holder. They are kept oldest first.
    pub(super) capacity: usize,
    /// The timer says whether the effect is held, and the stacks count only while it is.
    pub(super) is_held_while_timed: bool,
    // For each holder.
    pub(super) stacks: Array,
    /// How many of the oldest copies the holder started with.
    pub(super) innate: Array,
    // For each copy.
    /// Twice the turns left, plus 1 if the turn under way does not count.
    pub(super) timer: Array,
    pub(super) source: Array,
    /// It rises with each new copy, so that one can sit out the event that applied it.
    pub(super) serial: Array,
    pub(super) variables: Vec<Array>,
}

impl EffectStorage {
    /// The arrays that tell two copies apart.
    pub(super) fn copy_arrays(&self) -> impl Iterator<Item = Array> {
        [self.timer, self.source].into_iter().chain(self.variables.iter().copied())
    }
}

pub(super) fn bounds_of(span: &Span) -> Bounds {
    Bounds::integers(span.start as f64, span.end.saturating_sub(1).max(span.start) as f64)
}

fn if_needed(is_needed: bool, bounds: Bounds) -> Bounds {
    if is_needed { bounds } else { Bounds::up_to(0) }
}

struct StorageAllocator<'a> {
    code: &'a Builder,
    model: &'a Model,
    usage: &'a Usage,
    assumed: &'a Assumptions,
    mode: Mode,
    units: usize,
}

impl Storage {
    pub(super) fn new(
        code: &Builder,
        model: &Model,
        usage: &Usage,
        assumed: &Assumptions,
        mode: Mode,
    ) -> Self {
        let units = model.units.len();
        let allocator = StorageAllocator { code, model, usage, assumed, mode, units };
        let flags = |name: &str, is_needed: bool| allocator.per_unit(name, is_needed, 1);
        let lands_together = usage.has_together || model.strict;
        let (dying, owed_turn, just_fell, falling) = (
            flags("dying", model.heard.has(Event::Death)),
            flags("owed_turn", model.simultaneous),
            flags("just_fell", model.simultaneous || model.strict),
            flags("falling", lands_together),
        );
        let mut columns: Vec<Option<Array>> = vec![None; model.layout.columns.len()];
        model
            .layout
            .changing
            .iter()
            .for_each(|&it| columns[it.index()] = Some(allocator.column(it)));
        let mut effects: Vec<_> =
            (0..model.effects.len()).map(|it| allocator.effect(EffectId::new(it))).collect();
        let last_wave = model.teams.iter().map(|team| team.waves.len() - 1).max().unwrap_or(0);
        let wave = code.array("wave", model.teams.len(), Bounds::up_to(last_wave));
        let needs_serials = effects.iter().any(|effect| effect.serial.is_used());
        let (schedule, living, pause) =
            (allocator.schedule(needs_serials), allocator.living(last_wave > 0), allocator.pause());
        let most_cooling =
            if assumed.cools_out_of_turn { units * usage.cooldowns.len() } else { 0 };
        let cooling = allocator.stack("cooling", most_cooling, allocator.any_unit());
        let running = allocator.stack(
            "running",
            usage.deepest_triggers,
            Bounds::integers(-ANY_COUNT.high, ANY_COUNT.high),
        );
        let (gauges, picks, line) = (allocator.gauges(), allocator.picks(), allocator.line());
        let (bench, summons, strict) = (allocator.bench(), allocator.summons(), allocator.strict());
        let (sits_out, waiting, landed) = (
            allocator.sits_out(),
            allocator.record_count("waiting", model.strict),
            allocator.record_count("landed", lands_together),
        );
        let if_looking = |name: &str, bounds: Bounds| {
            code.array(name, 1, if_needed(mode == Mode::LookAhead, bounds))
        };
        let look_ahead = LookAhead {
            team: if_looking("look_ahead.team", Bounds::up_to(model.teams.len())),
            randomness: if_looking("look_ahead.randomness", Bounds::floats(0.0, 1.0)),
        };
        let damage = Counters::damage_in_battle(code, model, mode);
        // Each trigger or `use` under way can have its own lists, and each list is written one cell ahead.
        let most_targets = (units + 1) * usage.open_lists.max(1) * (2 * DEEPEST_CHAIN + 2);
        let targets = allocator.stack("targets", most_targets, Bounds::up_to(2 * units - 1));
        let state_cells = targets.items.cells().start + units;

        let most_variables = usage.effects.iter().map(|effect| effect.variables).max().unwrap_or(0);
        let waiting = allocator.records("waiting", waiting, FIXED_FIELDS + most_variables);
        let landed = allocator.records("landed", landed, FIXED_FIELDS);
        let scores = code.array("scores", units, assumed.bounds(AssumptionSlot::Initiative));
        let columns = columns.into_iter().zip(&model.layout.columns).enumerate().map(
            |(number, (array, values))| {
                array.unwrap_or_else(|| {
                    code.table(&allocator::column_name(model, ColumnId::new(number)), values)
                })
            },
        );
        let columns: Vec<Array> = columns.collect();
        for (id, effect) in
            (0..).map(EffectId).zip(&mut effects).filter(|(id, _)| usage.effect(*id).is_permanent)
        {
            effect.stacks = allocator.permanent_stacks(id, &effect.span);
        }
        let counters =
            Counters::new(code, model, mode, damage, &effects, columns[HP.index()].bounds);
        Self {
            order: usage.order,
            columns,
            max_hp: model.unit_ids().map(|unit| MaxHp::of(model, unit)).collect(),
            dying,
            owed_turn,
            just_fell,
            falling,
            sits_out,
            look_ahead,
            gauges,
            picks,
            line,
            bench,
            summons,
            strict,
            waiting,
            landed,
            effects,
            wave,
            schedule,
            living,
            pause,
            counters,
            cooling,
            running,
            targets,
            scores,
            state_cells,
        }
    }

    pub(super) fn hp(&self) -> Array {
        self.columns[HP.index()]
    }
}
