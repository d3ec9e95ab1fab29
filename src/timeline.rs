//! How battles unfold: sums by round, by wave and by effect.
//!
//! They cost more than the other sums, so sampling takes them only from a case's first battles, which are "traced".

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::engine::{Mark, MaxHp, RoundCount, State, rounds_kept};
use crate::ids::{EffectId, RowId, TeamId};
use crate::model::Model;
use crate::stats::{Weight, sum_of_shares};

pub(crate) const TRACED_BATTLES: u64 = 20_000;

/// Shard files store these fields by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Timeline<W: Weight> {
    pub(crate) battles: W,
    /// Without every unit's `max_hp`, the sums of shares mean nothing.
    pub(crate) has_hp_shares: bool,
    /// For each round, from the first: each team as the round began.
    pub(crate) rounds: Vec<Vec<RoundTally<W>>>,
    /// For each team: its waves, if it has several.
    pub(crate) waves: Vec<Vec<WaveTally<W>>>,
    /// For each row of units.
    pub(crate) units: Vec<HolderTally<W>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct RoundTally<W: Weight> {
    pub(crate) begun: W,
    pub(crate) hp_share: W::Real,
    pub(crate) alive: W::Amount,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct WaveTally<W: Weight> {
    pub(crate) reached: W,
    pub(crate) cleared: W,
    pub(crate) rounds: W,
    /// How often the first team's share was taken as the wave entered, and the sum of those shares.
    pub(crate) entries: W,
    pub(crate) hp_share: W::Real,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct HolderTally<W: Weight> {
    pub(crate) turns: W,
    /// Each effect that the unit could hold, by its number.
    pub(crate) effects: BTreeMap<u32, EffectTally<W>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct EffectTally<W: Weight> {
    pub(crate) applied: W,
    /// The turns that were begun with it.
    pub(crate) held: W,
}

/// How one team stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TeamStatus {
    hp_share: f64,
    alive: u32,
    wave: u32,
}

impl TeamStatus {
    #[inline]
    pub(crate) fn of_each_team(state: State<'_>) -> impl Iterator<Item = Self> {
        state.teams().map(move |team| Self {
            hp_share: state.hp_share(team),
            alive: state.living_count(team) as u32,
            wave: state.wave(team) as u32,
        })
    }
}

impl<W: Weight> Timeline<W> {
    pub(crate) fn new(model: &Model) -> Self {
        let waves = model.teams.iter().map(|team| match team.waves.len() {
            1 => Vec::new(),
            waves => vec![WaveTally::default(); waves],
        });
        let units = model.rows.iter().map(|&unit| {
            let effects = model.kind_of(unit).holdings.iter().map(|holding| holding.effect.0);
            let effects = effects.map(|effect| (effect, EffectTally::default())).collect();
            HolderTally { turns: W::default(), effects }
        });
        Self {
            battles: W::default(),
            has_hp_shares: model.unit_ids().all(|unit| MaxHp::of(model, unit).is_some()),
            rounds: Vec::new(),
            waves: waves.collect(),
            units: units.collect(),
        }
    }

    fn effect(&mut self, row: RowId, effect: EffectId) -> &mut EffectTally<W> {
        self.units[row.index()].effects.entry(effect.0).or_default()
    }

    /// It passes over the marks that the other sums count.
    pub(crate) fn record(&mut self, mark: Mark, weight: W) {
        match mark {
            Mark::TurnBegan(row) => self.units[row.index()].turns += weight,
            Mark::Held { row, effect } => self.effect(row, effect).held += weight,
            Mark::Gained { row, effect } => self.effect(row, effect).applied += weight,
            Mark::Entered { team, wave, hp_share } => {
                let wave = &mut self.waves[team.index()][wave as usize];
                wave.entries += weight;
                wave.hp_share += weight.times_real(f64::from_bits(hp_share));
            }
            _ => {}
        }
    }

    /// Counts the start of a round, which is numbered from 1.
    #[inline]
    pub(crate) fn record_round(
        &mut self,
        round: u32,
        teams: impl Iterator<Item = TeamStatus>,
        weight: W,
    ) {
        for (team, TeamStatus { hp_share, alive, wave }) in (0..).map(TeamId).zip(teams) {
            let (hp_share, alive) = (weight.times_real(hp_share), weight.times(alive.into()));
            self.add_round(
                round,
                team,
                wave as usize,
                RoundTally { begun: weight, hp_share, alive },
            );
        }
    }

    #[inline]
    fn add_round(&mut self, round: u32, team: TeamId, wave: usize, more: RoundTally<W>) {
        let (round, team_count) = (round as usize - 1, self.waves.len());
        if round >= self.rounds.len() && round < rounds_kept(team_count) {
            self.rounds.resize(round + 1, vec![RoundTally::default(); team_count]);
        }
        if let Some(wave) = self.waves[team.index()].get_mut(wave) {
            wave.rounds += more.begun;
        }
        if let Some(sums) = self.rounds.get_mut(round).map(|teams| &mut teams[team.index()]) {
            sums.begun += more.begun;
            sums.hp_share += more.hp_share;
            sums.alive += more.alive;
        }
    }

    /// Counts a battle that has stopped.
    pub(crate) fn record_ending(&mut self, state: State<'_>, weight: W) {
        self.battles += weight;
        for (team, waves) in (0..).map(TeamId).zip(&mut self.waves) {
            for (number, wave) in waves.iter_mut().enumerate().take(state.wave(team) + 1) {
                wave.reached += weight;
                if number < state.wave(team) || state.living_count(team) == 0 {
                    wave.cleared += weight;
                }
            }
        }
    }

    pub(crate) fn floats(&self) -> Timeline<f64> {
        let round = |each: &RoundTally<W>| RoundTally {
            begun: each.begun.float(),
            hp_share: W::real_float(each.hp_share),
            alive: W::amount_float(each.alive),
        };
        let wave = |each: &WaveTally<W>| WaveTally {
            reached: each.reached.float(),
            cleared: each.cleared.float(),
            rounds: each.rounds.float(),
            entries: each.entries.float(),
            hp_share: W::real_float(each.hp_share),
        };
        let effect = |(&effect, each): (&u32, &EffectTally<W>)| {
            (effect, EffectTally { applied: each.applied.float(), held: each.held.float() })
        };
        let units = self.units.iter().map(|each| HolderTally {
            turns: each.turns.float(),
            effects: each.effects.iter().map(effect).collect(),
        });
        Timeline {
            battles: self.battles.float(),
            has_hp_shares: self.has_hp_shares,
            rounds: self.rounds.iter().map(|teams| teams.iter().map(round).collect()).collect(),
            waves: self.waves.iter().map(|waves| waves.iter().map(wave).collect()).collect(),
            units: units.collect(),
        }
    }
}

impl Timeline<u64> {
    /// Adds what a sampling program has counted for itself.
    pub(crate) fn add_count(&mut self, count: RoundCount) {
        let RoundCount { round, team, wave, battles, hp, alive, max_hp } = count;
        let sums =
            RoundTally { begun: battles, hp_share: sum_of_shares(hp, max_hp), alive: alive.into() };
        self.add_round(round, team, wave, sums);
    }

    /// Adds other battles of the same model.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.battles += other.battles;
        let rounds = self.rounds.len().max(other.rounds.len());
        self.rounds.resize(rounds, vec![RoundTally::default(); self.waves.len()]);
        for (mine, theirs) in self.rounds.iter_mut().flatten().zip(other.rounds.iter().flatten()) {
            mine.begun += theirs.begun;
            mine.hp_share += theirs.hp_share;
            mine.alive += theirs.alive;
        }
        for (mine, theirs) in self.waves.iter_mut().flatten().zip(other.waves.iter().flatten()) {
            mine.reached += theirs.reached;
            mine.cleared += theirs.cleared;
            mine.rounds += theirs.rounds;
            mine.entries += theirs.entries;
            mine.hp_share += theirs.hp_share;
        }
        for (mine, theirs) in self.units.iter_mut().zip(&other.units) {
            mine.turns += theirs.turns;
            for (&effect, theirs) in &theirs.effects {
                let mine = mine.effects.entry(effect).or_default();
                mine.applied += theirs.applied;
                mine.held += theirs.held;
            }
        }
    }
}
