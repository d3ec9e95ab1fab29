//! How far an estimate may be from the truth.

use std::f64::consts::{FRAC_PI_2, SQRT_2};

/// A figure, and the range that holds its true value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Interval {
    pub(crate) value: f64,
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl Interval {
    pub(crate) fn around(value: f64, margin: f64) -> Self {
        Self { value, low: value - margin, high: value + margin }
    }

    pub(crate) fn within(self, least: f64, most: f64) -> Self {
        let [value, low, high] = [self.value, self.low, self.high].map(|x| x.clamp(least, most));
        Self { value, low, high }
    }

    /// The distance from the value to the further end.
    pub(crate) fn margin(self) -> f64 {
        (self.high - self.value).max(self.value - self.low)
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.low <= other.high && other.low <= self.high
    }
}

/// How sure an interval is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Confidence {
    /// Standard errors on either side.
    z: f64,
}

/// The chance that an interval of the usual confidence misses the truth.
const USUAL_ERROR: f64 = 0.05;

impl Confidence {
    /// 95%.
    pub(crate) const USUAL: Self = Self { z: 1.959_963_984_540_054 };

    /// For each of so many intervals, if all of them together are to hold 95% of the time.
    pub(crate) fn shared_by(intervals: usize) -> Self {
        let error = USUAL_ERROR / intervals.max(1) as f64;
        Self { z: boundary(0.0, 40.0, |z| libm::erfc(z / SQRT_2) > error) }
    }

    /// Wilson's score interval for a share that was seen in so many trials.
    pub(crate) fn rate(self, share: f64, trials: f64) -> Interval {
        let pull = self.z * self.z / trials;
        let centre = (share + pull / 2.0) / (1.0 + pull);
        let margin = (pull * share * (1.0 - share) + pull * pull / 4.0).sqrt() / (1.0 + pull);
        Interval {
            value: share,
            low: if share == 0.0 { 0.0 } else { centre - margin },
            high: if share == 1.0 { 1.0 } else { centre + margin },
        }
        .within(0.0, 1.0)
    }

    /// For a mean over `trials`, whose `variance` was estimated from so many independent `parts`.
    pub(crate) fn mean(self, mean: f64, variance: f64, trials: f64, parts: f64) -> Interval {
        Interval::around(mean, self.student(parts - 1.0) * (variance.max(0.0) / trials).sqrt())
    }

    /// Student's t. Fisher's expansion is far too low for a few degrees of freedom, so those are solved for.
    fn student(self, freedom: f64) -> f64 {
        if (1.0..=100.0).contains(&freedom) {
            let coverage = libm::erf(self.z / SQRT_2);
            let is_short = |angle| student_coverage(angle, freedom as u32) < coverage;
            return freedom.sqrt() * libm::tan(boundary(0.0, FRAC_PI_2, is_short));
        }
        let (z, square) = (self.z, self.z * self.z);
        let terms = [
            (square + 1.0) / 4.0,
            ((5.0 * square + 16.0) * square + 3.0) / 96.0,
            (((3.0 * square + 19.0) * square + 17.0) * square - 15.0) / 384.0,
        ];
        z * (1.0 + terms.iter().rev().fold(0.0, |sum, term| (sum + term) / freedom))
    }

    /// Tango's score interval for the difference of two rates, from pairs of which one side alone won.
    pub(crate) fn difference(self, won_alone: u64, lost_alone: u64, pairs: u64) -> Interval {
        let (gained, lost) = (won_alone as f64 / pairs as f64, lost_alone as f64 / pairs as f64);
        let value = (won_alone as f64 - lost_alone as f64) / pairs as f64;
        let fits = |difference: f64| {
            // The likeliest share of pairs lost alone, if this were the true difference.
            let linear = (2.0 - value) * difference - gained - lost;
            let root = linear * linear + 8.0 * lost * difference * (1.0 - difference);
            let likeliest = (root.max(0.0).sqrt() - linear) / 4.0;
            let variance = (2.0 * likeliest + difference * (1.0 - difference)) / pairs as f64;
            (value - difference).abs() <= self.z * variance.max(0.0).sqrt()
        };
        Interval { value, low: boundary(value, -1.0, fits), high: boundary(value, 1.0, fits) }
    }

    /// McNemar's test, corrected for continuity so that a handful of pairs proves nothing.
    pub(crate) fn tells_apart(self, won_alone: u64, lost_alone: u64) -> bool {
        let lead = won_alone.abs_diff(lost_alone) as f64 - 1.0;
        lead > self.z * (won_alone as f64 + lost_alone as f64).sqrt()
    }
}

/// The chance that Student's t is within `sqrt(freedom) * tan(angle)` of 0, which is a finite series in the cosine.
fn student_coverage(angle: f64, freedom: u32) -> f64 {
    let (sine, cosine) = libm::sincos(angle);
    let is_odd = freedom % 2 == 1;
    let (mut sum, mut term) = (0.0, if is_odd { cosine } else { 1.0 });
    for power in (freedom % 2..freedom - 1).step_by(2) {
        sum += term;
        term *= cosine * cosine * f64::from(power + 1) / f64::from(power + 2);
    }
    if is_odd { (angle + sine * sum) / FRAC_PI_2 } else { sine * sum }
}

/// Where `holds` stops holding on the way from `inside` to `outside`.
fn boundary(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..110 {
        let middle = inside.midpoint(outside);
        *(if holds(middle) { &mut inside } else { &mut outside }) = middle;
    }
    inside
}

#[cfg(test)]
#[path = "interval_tests.rs"]
mod tests;
