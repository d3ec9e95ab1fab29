//! Everything that the result tables are made from, added up over battles (`u64`) or over probability (`f64`).

use serde::{Deserialize, Serialize};

use crate::chance::Chance;
use crate::engine::{BattleRunner, Count, Fault, Mark, Observer};
use crate::ids::OutcomeId;
use crate::model::Model;
use crate::stats::{Distribution, Histogram, Weight};
use crate::timeline::Timeline;

/// `units` follows the model's rows, and each other list the model's of the same name. Shard files store these fields by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Tally<W: Weight> {
    pub(crate) outcomes: Vec<OutcomeTally<W>>,
    pub(crate) units: Vec<UnitTally<W>>,
    #[serde(rename = "deeds")]
    pub(crate) abilities: Vec<AbilityTally<W>>,
    /// How often each fired.
    pub(crate) rules: Vec<W>,
    /// How often each was at most 1, and how often above.
    pub(crate) odds: Vec<[W; 2]>,
    pub(crate) metrics: Vec<MetricTally<W>>,
    /// Rounds in which no gauge filled.
    #[serde(default)]
    pub(crate) idle_rounds: W,
    /// Of the battles that were traced, if any were.
    #[serde(default)]
    pub(crate) timeline: Option<Timeline<W>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct OutcomeTally<W: Weight> {
    pub(crate) rounds: Distribution<W>,
    /// The lowest battle number that ended so.
    pub(crate) example: Option<u64>,
}

/// What a unit dealt in all is the sum of its abilities' `damage`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct UnitTally<W: Weight> {
    /// By battle. The solver may leave these two empty.
    pub(crate) dealt: Histogram<W>,
    pub(crate) taken: Histogram<W>,
    /// Each blow that it landed on another unit, those that did 0 included.
    pub(crate) blows: Histogram<W>,
    pub(crate) health: Histogram<W>,
    pub(crate) survived: W,
    pub(crate) hp_left: W::Amount,
    pub(crate) total_taken: W::Amount,
    pub(crate) healed: W::Amount,
    /// What its blows had to spare.
    pub(crate) overkill: W::Amount,
    /// The healing that it received past its maximum.
    #[serde(default)]
    pub(crate) overheal: W::Amount,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct AbilityTally<W: Weight> {
    pub(crate) uses: W,
    pub(crate) fizzles: W,
    /// `hit` checks: misses, then hits.
    pub(crate) tries: [W; 2],
    /// To other units.
    pub(crate) damage: W::Amount,
    pub(crate) self_harm: W::Amount,
    pub(crate) healing: W::Amount,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct MetricTally<W: Weight> {
    pub(crate) count: W,
    pub(crate) sum: W::Real,
    pub(crate) squares: W::Real,
}

impl<W: Weight> Tally<W> {
    pub(crate) fn new(model: &Model) -> Self {
        Self {
            outcomes: vec![Default::default(); model.outcomes.len()],
            units: vec![Default::default(); model.rows.len()],
            abilities: vec![Default::default(); model.abilities.len()],
            rules: vec![Default::default(); model.rules.len()],
            odds: vec![Default::default(); model.odds.len()],
            metrics: vec![Default::default(); model.metrics.len()],
            idle_rounds: W::default(),
            timeline: None,
        }
    }

    #[inline(always)]
    pub(crate) fn record(&mut self, mark: Mark, weight: W) {
        match mark {
            Mark::Ruled(rule) => self.rules[rule.index()] += weight,
            Mark::Used(ability) => self.abilities[ability.index()].uses += weight,
            Mark::Fizzled(ability) => self.abilities[ability.index()].fizzles += weight,
            Mark::Tried { ability, hit, .. } => {
                self.abilities[ability.index()].tries[usize::from(hit)] += weight
            }
            Mark::Blow { ability, dealer, victim, rows, amount, taken } => {
                let (is_self_harm, [dealer, victim]) = (dealer == victim, rows);
                self.units[victim.index()].total_taken += weight.times(taken);
                if is_self_harm {
                    self.abilities[ability.index()].self_harm += weight.times(taken);
                } else {
                    self.abilities[ability.index()].damage += weight.times(taken);
                    self.units[dealer.index()].overkill += weight.times(amount - taken);
                    self.units[dealer.index()].blows.add(amount, weight);
                }
            }
            Mark::IdleRound => self.idle_rounds += weight,
            Mark::Healed { ability, row, amount, excess, .. } => {
                self.units[row.index()].overheal += weight.times(excess);
                self.abilities[ability.index()].healing += weight.times(amount);
                self.units[row.index()].healed += weight.times(amount);
            }
            Mark::Odds { odds, above_one } => {
                self.odds[odds.index()][usize::from(above_one)] += weight
            }
            Mark::TurnBegan(_) | Mark::Held { .. } | Mark::Gained { .. } | Mark::Entered { .. } => {
                self.timeline.iter_mut().for_each(|timeline| timeline.record(mark, weight))
            }
        }
    }

    /// Counts how a finished battle stands.
    #[inline]
    pub(crate) fn record_ending(&mut self, battle_end: &BattleEnd, weight: W) {
        self.record_outcome(battle_end, weight);
        self.units
            .iter_mut()
            .zip(&battle_end.hp)
            .for_each(|(unit, &hp)| unit.record_health(hp, weight));
    }

    /// The same without the units' health.
    #[inline]
    pub(crate) fn record_outcome(&mut self, battle_end: &BattleEnd, weight: W) {
        self.outcomes[battle_end.outcome.index()].rounds.add(battle_end.rounds.into(), weight);
        for &(metric, value) in &battle_end.metrics {
            let metric = &mut self.metrics[metric];
            metric.count += weight;
            metric.sum += weight.times_real(value);
            metric.squares += weight.times_real(value * value);
        }
    }

    /// The same sums as floats, which is how tables read both sorts.
    pub(crate) fn floats(&self) -> Tally<f64> {
        let outcomes = self
            .outcomes
            .iter()
            .map(|each| OutcomeTally { rounds: each.rounds.floats(), example: each.example });
        let units = self.units.iter().map(|each| UnitTally {
            dealt: each.dealt.floats(),
            taken: each.taken.floats(),
            blows: each.blows.floats(),
            health: each.health.floats(),
            survived: each.survived.float(),
            hp_left: W::amount_float(each.hp_left),
            total_taken: W::amount_float(each.total_taken),
            healed: W::amount_float(each.healed),
            overkill: W::amount_float(each.overkill),
            overheal: W::amount_float(each.overheal),
        });
        let abilities = self.abilities.iter().map(|each| AbilityTally {
            uses: each.uses.float(),
            fizzles: each.fizzles.float(),
            tries: each.tries.map(W::float),
            damage: W::amount_float(each.damage),
            self_harm: W::amount_float(each.self_harm),
            healing: W::amount_float(each.healing),
        });
        let metrics = self.metrics.iter().map(|each| MetricTally {
            count: each.count.float(),
            sum: W::real_float(each.sum),
            squares: W::real_float(each.squares),
        });
        Tally {
            outcomes: outcomes.collect(),
            units: units.collect(),
            abilities: abilities.collect(),
            rules: self.rules.iter().map(|fired| fired.float()).collect(),
            odds: self.odds.iter().map(|counts| counts.map(W::float)).collect(),
            metrics: metrics.collect(),
            idle_rounds: self.idle_rounds.float(),
            timeline: self.timeline.as_ref().map(Timeline::floats),
        }
    }
}

impl Tally<u64> {
    /// Adds what a sampling program has counted for itself.
    pub(crate) fn add_count(&mut self, model: &Model, count: Count, times: u64) {
        match count {
            Count::Ruled(rule) => self.rules[rule.index()] += times,
            Count::Odds { odds, above_one } => {
                self.odds[odds.index()][usize::from(above_one)] += times
            }
            Count::Used(ability) => self.abilities[ability.index()].uses += times,
            Count::Fizzled(ability) => self.abilities[ability.index()].fizzles += times,
            Count::Tried { ability, hit } => {
                self.abilities[ability.index()].tries[usize::from(hit)] += times
            }
            // Overkill is what the blows came to, less what they took.
            Count::Blows { dealer, amount } => {
                self.units[dealer.index()].blows.add(amount, times);
                self.units[dealer.index()].overkill += times.times(amount);
            }
            Count::Damage(ability) => {
                self.abilities[ability.index()].damage += u128::from(times);
                self.units[model.unit(model.abilities[ability.index()].unit).row.index()]
                    .overkill -= u128::from(times);
            }
            Count::IdleRounds => self.idle_rounds += times,
            Count::Healing(ability) => self.abilities[ability.index()].healing += u128::from(times),
            Count::Healed(unit) => self.units[unit.index()].healed += u128::from(times),
            Count::Overhealed(unit) => self.units[unit.index()].overheal += u128::from(times),
            Count::Traced(mark) => self.record(mark, times),
        }
    }

    /// Adds other battles of the same model.
    pub(crate) fn merge(&mut self, other: &Self) {
        for (mine, theirs) in self.outcomes.iter_mut().zip(&other.outcomes) {
            mine.rounds.merge(&theirs.rounds);
            theirs.example.into_iter().for_each(|battle| mine.offer_example(battle));
        }
        for (mine, theirs) in self.units.iter_mut().zip(&other.units) {
            mine.dealt.merge(&theirs.dealt);
            mine.taken.merge(&theirs.taken);
            mine.blows.merge(&theirs.blows);
            mine.health.merge(&theirs.health);
            mine.survived += theirs.survived;
            mine.hp_left += theirs.hp_left;
            mine.total_taken += theirs.total_taken;
            mine.healed += theirs.healed;
            mine.overkill += theirs.overkill;
            mine.overheal += theirs.overheal;
        }
        for (mine, theirs) in self.abilities.iter_mut().zip(&other.abilities) {
            mine.uses += theirs.uses;
            mine.fizzles += theirs.fizzles;
            add_each(&mut mine.tries, &theirs.tries);
            mine.damage += theirs.damage;
            mine.self_harm += theirs.self_harm;
            mine.healing += theirs.healing;
        }
        add_each(&mut self.rules, &other.rules);
        self.idle_rounds += other.idle_rounds;
        add_each(self.odds.as_flattened_mut(), other.odds.as_flattened());
        for (mine, theirs) in self.metrics.iter_mut().zip(&other.metrics) {
            mine.count += theirs.count;
            mine.sum += theirs.sum;
            mine.squares += theirs.squares;
        }
        match (&mut self.timeline, &other.timeline) {
            (Some(mine), Some(theirs)) => mine.merge(theirs),
            (mine @ None, theirs) => mine.clone_from(theirs),
            (Some(_), None) => {}
        }
    }
}

fn add_each(mine: &mut [u64], theirs: &[u64]) {
    mine.iter_mut().zip(theirs).for_each(|(mine, theirs)| *mine += theirs);
}

impl<W: Weight> UnitTally<W> {
    #[inline(always)]
    pub(crate) fn record_health(&mut self, hp: u64, weight: W) {
        self.health.add(hp, weight);
        self.hp_left += weight.times(hp);
        self.survived += if hp > 0 { weight } else { W::default() };
    }
}

impl OutcomeTally<u64> {
    #[inline]
    pub(crate) fn offer_example(&mut self, battle: u64) {
        if self.example.is_none_or(|lowest| battle < lowest) {
            self.example = Some(battle);
        }
    }
}

/// What is counted about a finished battle.
#[derive(Clone, Debug, Default)]
pub(crate) struct BattleEnd {
    pub(crate) outcome: OutcomeId,
    rounds: u32,
    pub(crate) hp: Vec<u64>,
    metrics: Vec<(usize, f64)>,
}

impl BattleEnd {
    #[inline]
    pub(crate) fn read<C: Chance, O: Observer>(
        &mut self,
        battle: &mut BattleRunner<'_, C, O>,
    ) -> Result<(), Fault> {
        let state = battle.state();
        (self.outcome, self.rounds) =
            (state.outcome().unwrap_or(battle.model.timeout()), state.round());
        self.hp.clear();
        let (model, health) = (battle.model, state.health());
        if model.rows.len() == health.len() {
            self.hp.extend_from_slice(health);
        } else {
            self.hp.resize(model.rows.len(), 0);
            model.units.iter().zip(health).for_each(|(unit, hp)| self.hp[unit.row.index()] += hp);
        }
        self.metrics.clear();
        battle.measure(|metric, value| self.metrics.push((metric, value)))
    }
}

/// The `hp` that a mark adds to a row's damage in one battle: `2 * row` is dealt, `2 * row + 1` is taken.
#[inline(always)]
pub(crate) fn damage_in(mark: Mark, mut add: impl FnMut(usize, u64)) {
    if let Mark::Blow { dealer, victim, rows, taken, .. } = mark {
        add(2 * rows[0].index(), if dealer == victim { 0 } else { taken });
        add(2 * rows[1].index() + 1, taken);
    }
}

impl<W: Weight> Tally<W> {
    /// The histogram of a measure, numbered as in [`damage_in`].
    #[inline(always)]
    pub(crate) fn per_battle(&mut self, measure: usize) -> &mut Histogram<W> {
        let unit = &mut self.units[measure / 2];
        if measure.is_multiple_of(2) { &mut unit.dealt } else { &mut unit.taken }
    }
}
