//! How one setting fared against the targets.

use crate::analysis::study::expect::{Finding, Verdict};

/// A target, numbered through all the cases, and whether its figure is too high.
pub(super) type MissedTarget = (usize, bool);

#[derive(Clone, Debug)]
pub(super) struct SettingTrial {
    pub(super) point: usize,
    /// How far the setting is from the file's own values.
    pub(super) distance: f64,
    pub(super) verdict: Verdict,
    /// By how much each target was overshot.
    misses: Vec<f64>,
    /// Their sizes added up: 0 if every estimate is as wanted.
    pub(super) miss: f64,
    /// How far off that may be.
    pub(super) doubt: f64,
}

impl SettingTrial {
    pub(super) fn new(point: usize, distance: f64, findings: &[&Finding]) -> Self {
        let misses: Vec<f64> = findings.iter().map(|finding| finding.miss()).collect();
        let missed = findings.iter().filter(|finding| finding.miss() != 0.0);
        Self {
            point,
            distance,
            verdict: Verdict::of_all(findings.iter().copied()),
            miss: misses.iter().map(|miss| miss.abs()).sum(),
            doubt: missed.map(|finding| finding.doubt()).sum(),
            misses,
        }
    }

    /// Whether some figure is too high at one of the two and too low at the other.
    pub(super) fn straddles(&self, other: &Self) -> bool {
        self.misses.iter().zip(&other.misses).any(|(mine, theirs)| mine * theirs < 0.0)
    }

    /// Where it misses most.
    pub(super) fn side(&self) -> Option<MissedTarget> {
        let misses = self.misses.iter().enumerate().filter(|(_, miss)| **miss != 0.0);
        let (target, miss) = misses.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))?;
        Some((target, *miss > 0.0))
    }
}
