//! What units add to a party, alone and in pairs: differences between means over parties.

use std::collections::BTreeMap;

use super::pool::{Party, Pool};
use crate::analysis::figures::measured::{Basis, total};
use crate::analysis::study::gather::CaseSummary;
use crate::stats::{Confidence, Interval};

/// Sums over some parties. Those without a figure are in none.
#[derive(Clone, Copy, Debug, Default)]
struct PartySums {
    parties: f64,
    wins: f64,
    /// Of the figures, less the first party's, so that squares lose no digits.
    figures: f64,
    squares: f64,
    /// The variances that come of sampling battles.
    noise: f64,
    /// The solver's error bounds.
    error: f64,
}

impl PartySums {
    fn plus(self, other: Self, sign: f64) -> Self {
        Self {
            parties: self.parties + sign * other.parties,
            wins: self.wins + sign * other.wins,
            figures: self.figures + sign * other.figures,
            squares: self.squares + sign * other.squares,
            noise: self.noise + sign * other.noise,
            error: self.error + sign * other.error,
        }
    }
}

/// A mean over some parties. Both are NaN if there are none.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mean {
    pub(super) win_rate: f64,
    pub(super) figure: f64,
}

/// A sum of means over different parties, each with a sign.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contrast {
    pub(super) value: f64,
    variance: f64,
    freedom: f64,
    error: f64,
}

impl Contrast {
    pub(super) fn interval(self, sure: Confidence) -> Interval {
        let margin = sure.mean(0.0, self.variance, 1.0, self.freedom + 1.0).high + self.error;
        Interval::around(self.value, if self.variance.is_nan() { f64::NAN } else { margin })
    }
}

/// The parties that were tried whatever their results: all of a pool's, or a uniform sample.
pub(super) struct Worths {
    /// The share of the pool's parties that they are.
    coverage: f64,
    origin: Option<f64>,
    all: PartySums,
    with: Vec<PartySums>,
    /// The earlier unit comes first.
    with_both: BTreeMap<[usize; 2], PartySums>,
}

impl Worths {
    pub(super) fn new(pool: &Pool, parties: usize) -> Self {
        Self {
            coverage: parties as f64 / pool.size(),
            origin: None,
            all: PartySums::default(),
            with: vec![PartySums::default(); pool.units.len()],
            with_both: BTreeMap::new(),
        }
    }

    /// `sets` are independent measurements of the party, all of one size.
    pub(super) fn add(&mut self, party: &Party, sets: &[CaseSummary]) {
        let mean =
            |of: &dyn Fn(&CaseSummary) -> f64| total(sets.iter().map(of)) / sets.len() as f64;
        let figure = mean(&|set| set.score.estimate.value);
        if figure.is_nan() {
            return;
        }
        let figure = figure - *self.origin.get_or_insert(figure);
        let width = |set: &CaseSummary| set.score.estimate.high - set.score.estimate.low;
        let per_error = 2.0 * Confidence::USUAL.mean(0.0, 1.0, 1.0, f64::INFINITY).high;
        let (noise, error) = match sets[0].basis {
            Basis::Exact { .. } => (0.0, mean(&width) / 2.0),
            // One battle that counts shows no spread, and is taken to be off by its own size.
            Basis::Sampled { .. } => {
                let error = |set: &CaseSummary| match width(set) {
                    width if width.is_nan() => set.score.estimate.value,
                    width => width / per_error,
                };
                (mean(&|set| error(set) * error(set)) / sets.len() as f64, 0.0)
            }
        };
        let wins = mean(&|set| set.win.value);
        let own = PartySums {
            parties: 1.0,
            wins,
            figures: figure,
            squares: figure * figure,
            noise,
            error,
        };
        let mut members = party.clone();
        members.dedup();
        self.all = self.all.plus(own, 1.0);
        for (place, &unit) in members.iter().enumerate() {
            self.with[unit] = self.with[unit].plus(own, 1.0);
            for &partner in &members[place + 1..] {
                let both = self.with_both.entry([unit, partner]).or_default();
                *both = both.plus(own, 1.0);
            }
        }
    }

    /// The means with a unit and without it, and their difference.
    pub(super) fn of_unit(&self, unit: usize) -> ([Mean; 2], Contrast) {
        let groups = [self.with[unit], self.all.plus(self.with[unit], -1.0)];
        let means = groups.map(|sums| match sums.parties {
            0.0 => Mean { win_rate: f64::NAN, figure: f64::NAN },
            parties => Mean {
                win_rate: (sums.wins / parties).clamp(0.0, 1.0),
                figure: sums.figures / parties + self.origin.unwrap_or_default(),
            },
        });
        (means, self.contrast(&[(groups[0], 1.0), (groups[1], -1.0)]))
    }

    /// Whether some unit has a worth, and its mean with or without the unit is that of a single party.
    pub(super) fn has_mean_of_one_party(&self) -> bool {
        self.with.iter().any(|with| with.parties.min(self.all.parties - with.parties) == 1.0)
    }

    /// Each pair that has a synergy: both, either and neither of the two must be in some party.
    pub(super) fn synergies(&self) -> Vec<([usize; 2], Contrast)> {
        let synergies = self.with_both.iter().map(|(&pair, &both)| {
            let [unit, partner] = pair.map(|unit| self.with[unit].plus(both, -1.0));
            let neither = self.all.plus(self.with[pair[0]], -1.0).plus(partner, -1.0);
            (pair, self.contrast(&[(both, 1.0), (partner, -1.0), (unit, -1.0), (neither, 1.0)]))
        });
        synergies.filter(|(_, synergy)| !synergy.value.is_nan()).collect()
    }

    /// The signs must add up to 0. In a sample, how parties differ from each other adds to the error.
    fn contrast(&self, groups: &[(PartySums, f64)]) -> Contrast {
        let (mut value, mut variance, mut error, mut doubt) = (0.0, 0.0, 0.0, 0.0);
        for &(PartySums { parties, figures, squares, noise, error: own_error, .. }, sign) in groups
        {
            value += if parties > 0.0 { sign * figures / parties } else { f64::NAN };
            error += own_error.max(0.0) / parties;
            let noise = noise.max(0.0) / parties;
            variance += self.coverage * noise / parties;
            if self.coverage < 1.0 {
                let spread = (squares - figures * figures / parties) / (parties - 1.0);
                let spread = if parties > 1.0 { spread.max(noise) } else { f64::NAN };
                let part = (1.0 - self.coverage) * spread / parties;
                variance += part;
                doubt += part * part / (parties - 1.0);
            }
        }
        // These are Welch and Satterthwaite's degrees of freedom.
        let freedom = if doubt > 0.0 {
            (variance * variance / doubt).floor().max(1.0)
        } else {
            f64::INFINITY
        };
        Contrast { value, variance, freedom, error }
    }
}
