//! What a tuning found, in sentences.

use indexmap::IndexSet;

use super::Tuning;
use super::judge::JudgedSetting;
use super::search::Tried;
use super::space::Space;
use crate::analysis::results::words::{count, counted, list};
use crate::analysis::study::expect::{Finding, Verdict};
use crate::flag::Flag;

pub(super) struct Outcome<'a> {
    pub(super) tuning: &'a Tuning,
    pub(super) space: &'a Space<'a>,
    pub(super) tried: &'a Tried,
    /// The settings that meet the targets, or else the nearest misses. There is at least one.
    pub(super) listed: &'a [JudgedSetting],
    /// The points that passed screening, but were too many to confirm.
    pub(super) passed_over: Vec<usize>,
}

impl Outcome<'_> {
    fn is_met(&self) -> bool {
        self.listed[0].trial.verdict == Verdict::Pass
    }

    fn findings(judged: &JudgedSetting) -> Vec<&Finding> {
        judged.cases.iter().flat_map(|(.., findings)| findings).collect()
    }

    fn setting(&self, point: usize) -> String {
        self.tuning.grid.label(point)
    }

    fn undecided(&self) -> Vec<usize> {
        let trials = self.tried.values().filter(|trial| trial.verdict == Verdict::Undecided);
        trials.map(|trial| trial.point).filter(|point| !self.passed_over.contains(point)).collect()
    }

    /// The PATHs that leave it open which of the settings that will do is nearest.
    fn unmeasured(&self) -> Vec<&str> {
        let points: Vec<usize> = self.listed.iter().map(|judged| judged.trial.point).collect();
        let is_plain = points.len() == 1 || self.listed[0].trial.distance == 0.0;
        if is_plain { Vec::new() } else { self.space.unmeasured(&points) }
    }

    pub(super) fn headline(&self) -> String {
        let best = &self.listed[0];
        let findings = Self::findings(best);
        let wanted = match findings[..] {
            [only] => format!("`{}`", only.wanted()),
            [_, _] => "both targets".to_owned(),
            _ => format!("all {} targets", findings.len()),
        };
        let gives = |judged: &JudgedSetting| match Self::findings(judged)[..] {
            [only] => format!("{}, with {}", self.setting(judged.trial.point), only.reading()),
            _ => self.setting(judged.trial.point),
        };
        let tried = if self.tried.len() < self.tuning.grid.points() { " tried" } else { "" };
        if self.is_met() && best.trial.distance == 0.0 && best.cases.len() == 1 {
            return format!("Nothing need change to meet {wanted}: keep {}.", gives(best));
        } else if self.is_met() && !self.unmeasured().is_empty() {
            return format!("One setting that meets {wanted} is {}.", gives(best));
        } else if self.is_met() {
            return format!("The nearest setting{tried} that meets {wanted} is {}.", gives(best));
        }
        let meets = if self.undecided().is_empty() { "meets" } else { "is sure to meet" };
        let nearest: Vec<String> = self.listed.iter().map(gives).collect();
        format!("No setting{tried} {meets} {wanted}. Nearest: {}.", nearest.join("; "))
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let space = self.space;
        let (undecided, mut notes) = (self.undecided(), Vec::new());
        if self.is_met() {
            notes.push(self.extent());
            if let paths @ [_, ..] = &self.unmeasured()[..] {
                notes.push(format!(
                    "The first may not be the nearest: how far {} moves from the file's own value cannot be measured.",
                    list(paths.iter().copied())
                ));
            }
        } else if undecided.is_empty() {
            notes.extend(self.advice());
        }
        let caveats = Self::findings(&self.listed[0]).into_iter().filter_map(Finding::caveat);
        let first = self.setting(self.listed[0].trial.point);
        notes.extend(caveats.map(|it| format!("At {first}, {it}")).collect::<IndexSet<_>>());
        if !undecided.is_empty() {
            let settings = self.settings(undecided);
            notes.push(format!(
                "Too close to call: {settings}. More battles ({}) or {} may settle it.",
                Flag::Battles,
                Flag::Exact
            ));
        }
        let (tried, points) = (self.tried.len() as u64, space.points() as u64);
        notes.push(match tried == points {
            true => format!("Tried every point of the grid: {}.", counted(points, "setting")),
            false => format!(
                "Tried {} of {} settings, not every point, so a narrow range may have been missed. \
                 {} raises the limit.",
                count(tried),
                count(points),
                Flag::MaxPoints
            ),
        });
        if !self.passed_over.is_empty() {
            let more = counted(self.passed_over.len() as u64, "more setting");
            notes.push(format!("{more} looked promising, and went unconfirmed to save time."));
        }

        notes
    }

    /// Which settings meet the targets, where that is short to say.
    fn extent(&self) -> String {
        let points: Vec<usize> = self.listed.iter().map(|judged| judged.trial.point).collect();
        let number = counted(points.len() as u64, "setting");
        match self.tuning.grid.axes.len() {
            _ if points.len() == 1 => "It is the only one found.".to_owned(),
            1 => format!("{number} will do: {}.", self.settings(points)),
            _ => format!("{number} will do."),
        }
    }

    /// With one PATH, values with no other tried between them make a range.
    fn settings(&self, mut points: Vec<usize>) -> String {
        const MOST_NAMED: usize = 3;
        let [axis] = &self.tuning.grid.axes[..] else {
            return match points.len() {
                ..=MOST_NAMED => list(points.into_iter().map(|point| self.setting(point))),
                many => counted(many as u64, "setting"),
            };
        };
        points.sort_unstable();
        let runs = points.chunk_by(|&one, &next| {
            let rises = axis.number(one).zip(axis.number(next)).is_some_and(|(a, b)| a < b);
            rises && self.tried.range(one + 1..next).all(|(it, _)| self.passed_over.contains(it))
        });
        let runs = runs.map(|run| match run {
            [first, .., last] => format!("{} to {}", axis.values[*first], axis.values[*last]),
            _ => axis.values[run[0]].clone(),
        });
        format!("{} {}", axis.path, list(runs))
    }

    fn advice(&self) -> Option<String> {
        let trials = || self.listed.iter().map(|judged| &judged.trial);
        let jump = trials().find_map(|one| {
            let is_beside = |point| self.space.neighbours(one.point).contains(&point);
            let other = trials().find(|other| is_beside(other.point) && one.straddles(other))?;
            Some([one, other].map(|trial| self.setting(trial.point)))
        });
        let first = self.listed[0].trial.side();
        let is_one_sided = self.tried.values().all(|trial| trial.side() == first);
        Some(match (jump, first) {
            (Some([before, after]), _) => format!(
                "The figure jumps past the target between {before} and {after}. Vary something \
                 else as well, or widen the target."
            ),
            (None, Some((target, is_high))) if is_one_sided => format!(
                "For `{}`, every setting tried is too {}. Widen the range, or vary something else.",
                Self::findings(&self.listed[0])[target].wanted(),
                if is_high { "high" } else { "low" }
            ),
            _ => return None,
        })
    }
}
