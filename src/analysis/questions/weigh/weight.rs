//! What was found of each stat, as rows and in words.

use super::baseline::{Performance, VariantResult};
use super::probe::{Breakpoint, Shift};
use crate::analysis::cases::parameter::Parameter;
use crate::analysis::results::ColumnKind::{self, Number, Rate, Text};
use crate::analysis::results::words::{list, measure};
use crate::analysis::results::{Criterion, Report, Row, Table, TableName, row};
use crate::flag::Flag;

/// What one step does to the figure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Impact {
    Real,
    None,
    /// Too little to tell from noise.
    Unclear,
    /// The scenario has errors with that value.
    Refused,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct StepResult {
    pub(super) effect: Impact,
    /// As it was measured, noise and all.
    pub(super) after: Option<Performance>,
    /// Nothing for a stat that is rolled, or where none was looked for.
    pub(super) edge: Option<Breakpoint>,
}

impl StepResult {
    pub(super) fn of(trial: Option<VariantResult>) -> Self {
        let effect = match trial.map(|trial| trial.difference) {
            None => Impact::Refused,
            Some(difference) if difference.is_real => Impact::Real,
            Some(difference) if difference.is_nil => Impact::None,
            Some(_) => Impact::Unclear,
        };
        Self { effect, after: trial.map(|trial| trial.after), edge: None }
    }
}

#[derive(Clone, Debug)]
pub(super) struct StatWeight {
    pub(super) parameter: Parameter,
    /// The size of a step, in increments.
    pub(super) step: i64,
    pub(super) now: Performance,
    /// Down, then up.
    pub(super) sides: [StepResult; 2],
    /// Every increment changes the figure, so it has a slope and no breakpoint.
    pub(super) is_smooth: bool,
    pub(super) is_read: bool,
}

/// The variants are listed with the most interesting first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Relevance {
    Matters,
    /// A step changes some battles, but not clearly the figure.
    Faint,
    /// A step changes nothing, though a larger turn may.
    Still,
    Idle,
    Unread,
}

pub(super) fn table(figure: ColumnKind) -> Table {
    #[rustfmt::skip]
    let columns = [
        ("case", Text), ("path", Text), ("value", Number), ("step", Number), ("win_rate_down", Rate),
        ("win_rate_up", Rate), ("breakpoint_below", Number), ("breakpoint_above", Number), ("effect_down", Text),
        ("effect_up", Text), ("win_rate_below", Rate), ("win_rate_above", Rate), ("written", Text),
        ("figure", Text), ("figure_down", figure), ("figure_up", figure),
    ];
    Table::new(TableName::Weights, columns)
}

impl StatWeight {
    pub(super) fn new(
        parameter: &Parameter,
        share: f64,
        now: Performance,
        sides: [StepResult; 2],
    ) -> Self {
        let step = parameter.step(share);
        Self { parameter: parameter.clone(), step, now, sides, is_smooth: false, is_read: true }
    }

    /// Finds the edge on each side, given the step to that side.
    pub(super) fn look(&mut self, find: impl Fn(&Parameter, i64) -> Option<Breakpoint>) {
        for (side, step) in self.sides.iter_mut().zip([-self.step, self.step]) {
            side.edge = find(&self.parameter, step);
        }
    }

    /// An estimate that may be noise is left out.
    fn figures(&self) -> [Option<f64>; 2] {
        self.sides.map(|side| match side.effect {
            Impact::Real => side.after.map(|after| after.figure),
            Impact::None => Some(self.now.figure),
            Impact::Unclear | Impact::Refused => None,
        })
    }

    /// How far apart the lowest and the highest figure are, from a step down to a step up.
    pub(super) fn impact_range(&self) -> f64 {
        let figures = || self.figures().into_iter().flatten();
        let now = self.now.figure;
        (figures().fold(now, f64::max) - figures().fold(now, f64::min)).max(0.0)
    }

    pub(super) fn sort(&self) -> Relevance {
        if !self.is_read {
            Relevance::Unread
        } else if self.impact_range() > 0.0 || self.breakpoints().iter().any(Option::is_some) {
            Relevance::Matters
        } else if self.has(Impact::Unclear) {
            Relevance::Faint
        } else if self.is_idle() {
            Relevance::Idle
        } else {
            Relevance::Still
        }
    }

    /// Each breakpoint, with the win rate there if that was solved.
    fn breakpoints(&self) -> [Option<(f64, Option<f64>)>; 2] {
        self.sides.map(|side| match side.edge.filter(|_| !self.is_smooth)? {
            Breakpoint { increments, shift: Shift::Real(there) } => {
                Some((self.parameter.value(increments)?, there.map(|it| it.win_rate)))
            }
            _ => None,
        })
    }

    /// Whether neither step changed anything.
    pub(super) fn is_still(&self) -> bool {
        !self.has(Impact::Real) && !self.has(Impact::Unclear)
    }

    /// Whether nothing that was tried changed anything.
    pub(super) fn is_idle(&self) -> bool {
        let mut edges = self.sides.iter().filter_map(|side| side.edge);
        self.is_still()
            && self.has(Impact::None)
            && edges.all(|edge| matches!(edge.shift, Shift::None | Shift::Unknown))
    }

    fn has(&self, effect: Impact) -> bool {
        self.sides.iter().any(|side| side.effect == effect)
    }

    pub(super) fn row(&self, case: &str, criterion: &Criterion) -> Row {
        let ([down, up], [below, above]) = (self.figures(), self.breakpoints());
        let [win_rate_down, win_rate_up] = match criterion.is_win_rate() {
            true => [down, up],
            false => self.sides.map(|side| side.after.map(|after| after.win_rate)),
        };
        let is_better = |side: StepResult| {
            side.after
                .is_some_and(|it| criterion.merit(it.figure) > criterion.merit(self.now.figure))
        };
        let [effect_down, effect_up] = self.sides.map(|side| match side.effect {
            Impact::Real if is_better(side) => "better",
            Impact::Real => "worse",
            Impact::None => "same",
            Impact::Unclear => "unclear",
            Impact::Refused => "refused",
        });
        row![
            case,
            &*self.parameter.path,
            self.parameter.value(0),
            self.parameter.size_of(self.step),
            win_rate_down,
            win_rate_up,
            below.map(|(value, _)| value),
            above.map(|(value, _)| value),
            effect_down,
            effect_up,
            below.and_then(|(_, rate)| rate),
            above.and_then(|(_, rate)| rate),
            &*self.parameter.written,
            &*criterion.figure,
            down,
            up,
        ]
    }
}

/// The weights must be in order of rank.
pub(super) fn headline(weights: &[StatWeight], team: &str, report: &Report) -> String {
    let figure = match report.criterion.is_win_rate() {
        true => format!("the win rate for {team}"),
        false => report.criterion.figure.clone(),
    };
    let Some(first) = weights.first().filter(|first| first.impact_range() > 0.0) else {
        return format!("No step of any stat clearly changes {figure}.");
    };
    let shown = |value: f64| measure(value, report.quantity);
    let moves =
        [-first.step, first.step].into_iter().zip(first.sides).filter_map(|(step, side)| {
            let after = side.after.filter(|_| side.effect == Impact::Real)?;
            Some(format!("{} at {}", shown(after.figure), first.parameter.text(step)))
        });
    let (path, now) = (&first.parameter.path, shown(first.now.figure));
    let (value, moves) = (first.parameter.text(0), list(moves));
    format!("{path} matters most: {figure} is {now} at {value}, but {moves}.")
}

pub(super) fn notes(
    weights: &[StatWeight],
    left_out: &[String],
    criterion: &Criterion,
) -> Vec<String> {
    let those = |fits: &dyn Fn(&StatWeight) -> bool| {
        list(weights.iter().filter(|weight| fits(weight)).map(|weight| &*weight.parameter.path))
    };
    let of_sort = |sort| those(&|weight| weight.sort() == sort);
    let remedy =
        format!(" More battles ({}) or a larger {} may show it.", Flag::Battles, Flag::Step);
    let idle = format!("No effect on {} at any value tried", criterion.noun());
    let notes = [
        (&*idle, of_sort(Relevance::Idle), ""),
        ("No effect within a step", of_sort(Relevance::Still), ""),
        ("Too small an effect to tell from noise", of_sort(Relevance::Faint), &*remedy),
        ("A step would be an error in the scenario", those(&|it| it.has(Impact::Refused)), ""),
        ("Not played, since nothing reads them", of_sort(Relevance::Unread), ""),
        ("Not weighed, being words, formulas or different for each unit", list(left_out), ""),
    ];
    let notes = notes.into_iter().filter(|(_, paths, _)| !paths.is_empty());
    notes.map(|(start, paths, end)| format!("{start}: {paths}.{end}")).collect()
}
