//! What a sampling program counts for itself, so that it need not tell an observer.

use super::storage::{ANY_COUNT, EffectStorage};
use super::{BattleRunner, Mark, MaxHp, Mode, State};
use crate::ids::{AbilityId, EffectId, OddsId, RowId, RuleId, TeamId, UnitId};
use crate::model::Model;
use crate::program::{Array, Bounds, Builder};

/// The histograms of all the units' blows have about this many cells together.
const BLOW_CELLS: usize = 1 << 17;

/// A timeline keeps rounds until they come to this many rows, at one for each team.
const MOST_ROUND_ROWS: usize = 20_000;

/// The sums of rounds have at most this many cells each.
const ROUND_CELLS: usize = 1 << 15;

/// If the units could have more `hp` among them, its sum over the traced battles might overflow.
const MOST_HP_SUMMED: f64 = 256e12;

/// Larger healing is told to the observer, so that no counter can overflow.
pub(super) const MOST_COUNTED_HEALING: u32 = 1 << 16;

/// Only the blows that one unit lands on another, and that are below `blow_limit`, are counted here.
#[derive(Debug)]
pub(super) struct Counters {
    pub(super) rules: Array,
    /// Two for each probability: at most 1, and above.
    pub(super) odds: Array,
    pub(super) idle_rounds: Array,
    // For each ability.
    pub(super) uses: Array,
    pub(super) fizzles: Array,
    /// Two each: misses, and hits.
    pub(super) tries: Array,
    pub(super) damage: Array,
    pub(super) healing: Array,
    // For each row of units.
    pub(super) healed: Array,
    pub(super) overhealed: Array,
    /// What it has dealt, and what it has taken, in the battle under way.
    pub(super) in_battle: [Array; 2],
    /// By dealer and then by amount.
    pub(super) blows: Array,
    pub(super) blow_limit: usize,

    /// Whether the battle under way is traced. The rest are counted only if it is.
    pub(super) is_traced: Array,
    /// For each row of units.
    pub(super) turns: Array,
    // For each effect, by the positions of its holders.
    pub(super) held: Vec<Array>,
    pub(super) gained: Vec<Array>,
    /// By round and then by wave, with the teams one after another: how often it began, the wave's `hp`, and its living.
    pub(super) rounds: [Array; 3],
    /// Later rounds are told to the observer.
    pub(super) round_limit: usize,
}

/// Something that has been counted over all the battles so far.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Count {
    Ruled(RuleId),
    Odds {
        odds: OddsId,
        above_one: bool,
    },
    Used(AbilityId),
    Fizzled(AbilityId),
    Tried {
        ability: AbilityId,
        hit: bool,
    },
    /// Blows of one size. They are all given before any `Damage`.
    Blows {
        dealer: RowId,
        amount: u64,
    },
    /// The `hp` that the ability's blows took.
    Damage(AbilityId),
    Healing(AbilityId),
    Healed(RowId),
    Overhealed(RowId),
    IdleRounds,
    /// A mark of a traced battle.
    Traced(Mark),
}

/// How one team stood as one round began, added up over the traced battles in which it had one wave on the field.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RoundCount {
    pub(crate) round: u32,
    pub(crate) team: TeamId,
    pub(crate) wave: usize,
    pub(crate) battles: u64,
    pub(crate) hp: u64,
    pub(crate) alive: u64,
    /// Of the wave, in each battle.
    pub(crate) max_hp: f64,
}

fn each_wave(model: &Model) -> impl Iterator<Item = (TeamId, usize)> + Clone {
    (0..)
        .map(TeamId)
        .zip(&model.teams)
        .flat_map(|(id, team)| (0..team.waves.len()).map(move |wave| (id, wave)))
}

/// How many rounds a timeline has rows for.
pub(crate) fn rounds_kept(teams: usize) -> usize {
    MOST_ROUND_ROWS.div_ceil(teams)
}

/// Shares of a `max_hp` that changes cannot be added up as `hp`.
fn round_limit(model: &Model, hp: Bounds) -> usize {
    let is_fixed = |unit: UnitId| !matches!(MaxHp::of(model, unit), Some(MaxHp::Changing(_)));
    let rounds = rounds_kept(model.teams.len()).min(model.max_rounds as usize);
    match model.units.len() as f64 * hp.high <= MOST_HP_SUMMED && model.unit_ids().all(is_fixed) {
        true => rounds.min(ROUND_CELLS / each_wave(model).count()),
        false => 0,
    }
}

fn counter(code: &Builder, mode: Mode, name: &str, length: usize) -> Array {
    code.array(name, length, if mode == Mode::Sample { ANY_COUNT } else { Bounds::up_to(0) })
}

impl Counters {
    /// These are part of a battle's state, and start again with it.
    pub(super) fn damage_in_battle(code: &Builder, model: &Model, mode: Mode) -> [Array; 2] {
        ["dealt", "taken"].map(|name| counter(code, mode, name, model.rows.len()))
    }

    pub(super) fn new(
        code: &Builder,
        model: &Model,
        mode: Mode,
        in_battle: [Array; 2],
        effects: &[EffectStorage],
        hp: Bounds,
    ) -> Self {
        let (units, abilities) = (model.rows.len(), model.abilities.len());
        // Rows that are a power of two apart would push each other out of the cache.
        let blow_limit = (BLOW_CELLS / units).clamp(88, 1 << 14) - 24;
        let counter = |name: &str, length: usize| counter(code, mode, name, length);
        let by_holder =
            |name: &str| effects.iter().map(|it| counter(name, it.span.len() + 1)).collect();
        let (round_limit, waves) = (round_limit(model, hp), each_wave(model).count());
        Self {
            rounds: ["count.begun", "count.hp", "count.alive"]
                .map(|name| counter(name, round_limit * waves)),
            round_limit,
            rules: counter("count.rules", model.rules.len()),
            odds: counter("count.odds", 2 * model.odds.len()),
            idle_rounds: counter("count.idle_rounds", 1),
            uses: counter("count.uses", abilities),
            fizzles: counter("count.fizzles", abilities),
            tries: counter("count.tries", 2 * abilities),
            damage: counter("count.damage", abilities),
            healing: counter("count.healing", abilities),
            healed: counter("count.healed", units),
            overhealed: counter("count.overhealed", units),
            is_traced: code.array("is_traced", 1, Bounds::up_to((mode == Mode::Sample).into())),
            turns: counter("count.turns", units),
            held: by_holder("count.held"),
            gained: by_holder("count.gained"),
            blows: counter("count.blows", units * blow_limit),
            in_battle,
            blow_limit,
        }
    }
}

impl<C, O> BattleRunner<'_, C, O> {
    /// Whether a sampling program is to count and tell what a [`crate::timeline`] needs, from now on.
    #[inline]
    pub(crate) fn set_traced(&mut self, is_traced: bool) {
        self.compiled.storage.counters.is_traced.write(&mut self.memory, 0, is_traced.into());
    }
}

impl State<'_> {
    /// The counted damage that each row has dealt and taken in this battle.
    #[inline]
    pub(crate) fn counted_damage(self) -> impl Iterator<Item = [u64; 2]> {
        let [dealt, taken] =
            self.storage.counters.in_battle.map(|array| &self.memory[array.cells()]);
        dealt.iter().zip(taken).map(|(&dealt, &taken)| [dealt, taken])
    }

    pub(crate) fn round_counts(self) -> impl Iterator<Item = RoundCount> {
        let counters = &self.storage.counters;
        let [begun, hp, alive] = counters.rounds.map(|array| &self.memory[array.cells()]);
        let rounds = 1..=counters.round_limit as u32;
        let cells = rounds
            .flat_map(move |round| each_wave(self.model).map(move |wave| (round, wave)))
            .enumerate();
        cells.filter(|&(at, _)| begun[at] > 0).map(move |(at, (round, (team, wave)))| RoundCount {
            round,
            team,
            wave,
            battles: begun[at],
            hp: hp[at],
            alive: alive[at],
            max_hp: self.max_hp_of(self.model.teams[team.index()].waves[wave].clone()),
        })
    }

    /// Gives each count that is not 0.
    pub(crate) fn each_count(self, mut visit: impl FnMut(Count, u64)) {
        let (counters, row) = (&self.storage.counters, self.storage.counters.blow_limit as u32);
        let mut each = |array: Array, count: &dyn Fn(u32) -> Count| {
            let cells = (0..).zip(&self.memory[array.cells()]);
            cells
                .filter(|&(_, &times)| times > 0)
                .for_each(|(index, &times)| visit(count(index), times));
        };
        each(counters.rules, &|rule| Count::Ruled(RuleId(rule)));
        each(counters.odds, &|it| Count::Odds { odds: OddsId(it / 2), above_one: it % 2 == 1 });
        each(counters.idle_rounds, &|_| Count::IdleRounds);
        each(counters.uses, &|ability| Count::Used(AbilityId(ability)));
        each(counters.fizzles, &|ability| Count::Fizzled(AbilityId(ability)));
        each(counters.tries, &|it| Count::Tried { ability: AbilityId(it / 2), hit: it % 2 == 1 });
        each(counters.blows, &|it| Count::Blows {
            dealer: RowId(it / row),
            amount: (it % row).into(),
        });
        each(counters.damage, &|ability| Count::Damage(AbilityId(ability)));
        each(counters.healing, &|ability| Count::Healing(AbilityId(ability)));
        each(counters.healed, &|row| Count::Healed(RowId(row)));
        each(counters.overhealed, &|row| Count::Overhealed(RowId(row)));
        each(counters.turns, &|row| Count::Traced(Mark::TurnBegan(RowId(row))));
        for (effect, kept) in (0..).map(EffectId).zip(&self.storage.effects) {
            let row = |holder: u32| self.model.units[kept.span.start + holder as usize].row;
            let [held, gained] = [&counters.held, &counters.gained].map(|it| it[effect.index()]);
            each(held, &|it| Count::Traced(Mark::Held { row: row(it), effect }));
            each(gained, &|it| Count::Traced(Mark::Gained { row: row(it), effect }));
        }
    }
}
