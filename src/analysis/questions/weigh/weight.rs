//! What was found of each stat, as rows and in words.

use super::baseline::{Standing, Trial};
use super::probe::{Edge, Shift};
use crate::analysis::cases::parameter::Parameter;
use crate::analysis::results::ColumnKind::{self, Number, Rate, Text};
use crate::analysis::results::words::{list, measure};
use crate::analysis::results::{Criterion, Report, Row, Table, TableName, row};
use crate::flag::Flag;

/// What one step does to the figure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Effect {
    Real,
    None,
    /// Too little to tell from noise.
    Unclear,
    /// The scenario has errors with that value.
    Refused,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Side {
    pub(super) effect: Effect,
    /// As it was measured, noise and all.
    pub(super) after: Option<Standing>,
    /// Nothing for a stat that is rolled, or where none was looked for.
    pub(super) edge: Option<Edge>,
}

impl Side {
    pub(super) fn of(trial: Option<Trial>) -> Self {
        let effect = match trial.map(|trial| trial.difference) {
            None => Effect::Refused,
            Some(difference) if difference.is_real => Effect::Real,
            Some(difference) if difference.is_nil => Effect::None,
            Some(_) => Effect::Unclear,
        };
        Self { effect, after: trial.map(|trial| trial.after), edge: None }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Weight {
    pub(super) parameter: Parameter,
    /// In increments.
    pub(super) step: i64,
    pub(super) now: Standing,
    /// Down, then up.
    pub(super) sides: [Side; 2],
    /// It tells at every increment, which makes a slope and no jump.
    pub(super) is_smooth: bool,
    pub(super) is_read: bool,
}

/// In order of interest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sort {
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

impl Weight {
    pub(super) fn new(parameter: &Parameter, share: f64, now: Standing, sides: [Side; 2]) -> Self {
        let step = parameter.step(share);
        Self { parameter: parameter.clone(), step, now, sides, is_smooth: false, is_read: true }
    }

    /// Finds the edge on each side, given the step to that side.
    pub(super) fn look(&mut self, find: impl Fn(&Parameter, i64) -> Option<Edge>) {
        for (side, step) in self.sides.iter_mut().zip([-self.step, self.step]) {
            side.edge = find(&self.parameter, step);
        }
    }

    /// An estimate that may be noise is left out.
    fn figures(&self) -> [Option<f64>; 2] {
        self.sides.map(|side| match side.effect {
            Effect::Real => side.after.map(|after| after.figure),
            Effect::None => Some(self.now.figure),
            Effect::Unclear | Effect::Refused => None,
        })
    }

    /// How far apart the lowest and the highest figure are, from a step down to a step up.
    pub(super) fn swing(&self) -> f64 {
        let figures = || self.figures().into_iter().flatten();
        let now = self.now.figure;
        (figures().fold(now, f64::max) - figures().fold(now, f64::min)).max(0.0)
    }

    pub(super) fn sort(&self) -> Sort {
        if !self.is_read {
            Sort::Unread
        } else if self.swing() > 0.0 || self.breakpoints().iter().any(Option::is_some) {
            Sort::Matters
        } else if self.has(Effect::Unclear) {
            Sort::Faint
        } else if self.is_idle() {
            Sort::Idle
        } else {
            Sort::Still
        }
    }

    /// Each with the win rate there, if that was solved.
    fn breakpoints(&self) -> [Option<(f64, Option<f64>)>; 2] {
        self.sides.map(|side| match side.edge.filter(|_| !self.is_smooth)? {
            Edge { increments, shift: Shift::Real(there) } => {
                Some((self.parameter.value(increments)?, there.map(|it| it.win_rate)))
            }
            _ => None,
        })
    }

    /// Whether neither step changed anything.
    pub(super) fn is_still(&self) -> bool {
        !self.has(Effect::Real) && !self.has(Effect::Unclear)
    }

    /// Whether nothing that was tried changed anything.
    pub(super) fn is_idle(&self) -> bool {
        let mut edges = self.sides.iter().filter_map(|side| side.edge);
        self.is_still()
            && self.has(Effect::None)
            && edges.all(|edge| matches!(edge.shift, Shift::None | Shift::Unknown))
    }

    fn has(&self, effect: Effect) -> bool {
        self.sides.iter().any(|side| side.effect == effect)
    }

    pub(super) fn row(&self, case: &str, criterion: &Criterion) -> Row {
        let ([down, up], [below, above]) = (self.figures(), self.breakpoints());
        let [win_rate_down, win_rate_up] = match criterion.is_win_rate() {
            true => [down, up],
            false => self.sides.map(|side| side.after.map(|after| after.win_rate)),
        };
        let is_better = |side: Side| {
            side.after
                .is_some_and(|it| criterion.merit(it.figure) > criterion.merit(self.now.figure))
        };
        let [effect_down, effect_up] = self.sides.map(|side| match side.effect {
            Effect::Real if is_better(side) => "better",
            Effect::Real => "worse",
            Effect::None => "same",
            Effect::Unclear => "unclear",
            Effect::Refused => "refused",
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
pub(super) fn headline(weights: &[Weight], team: &str, report: &Report) -> String {
    let figure = match report.criterion.is_win_rate() {
        true => format!("the win rate for {team}"),
        false => report.criterion.figure.clone(),
    };
    let Some(first) = weights.first().filter(|first| first.swing() > 0.0) else {
        return format!("No step of any stat clearly changes {figure}.");
    };
    let shown = |value: f64| measure(value, report.quantity);
    let moves =
        [-first.step, first.step].into_iter().zip(first.sides).filter_map(|(step, side)| {
            let after = side.after.filter(|_| side.effect == Effect::Real)?;
            Some(format!("{} at {}", shown(after.figure), first.parameter.text(step)))
        });
    let (path, now) = (&first.parameter.path, shown(first.now.figure));
    let (value, moves) = (first.parameter.text(0), list(moves));
    format!("{path} matters most: {figure} is {now} at {value}, but {moves}.")
}

pub(super) fn notes(weights: &[Weight], left_out: &[String], criterion: &Criterion) -> Vec<String> {
    let those = |fits: &dyn Fn(&Weight) -> bool| {
        list(weights.iter().filter(|weight| fits(weight)).map(|weight| &*weight.parameter.path))
    };
    let of_sort = |sort| those(&|weight| weight.sort() == sort);
    let remedy =
        format!(" More battles ({}) or a larger {} may show it.", Flag::Battles, Flag::Step);
    let idle = format!("No effect on {} at any value tried", criterion.noun());
    let notes = [
        (&*idle, of_sort(Sort::Idle), ""),
        ("No effect within a step", of_sort(Sort::Still), ""),
        ("Too small an effect to tell from noise", of_sort(Sort::Faint), &*remedy),
        ("A step would be an error in the scenario", those(&|it| it.has(Effect::Refused)), ""),
        ("Not played, since nothing reads them", of_sort(Sort::Unread), ""),
        ("Not weighed, being words, formulas or different for each unit", list(left_out), ""),
    ];
    let notes = notes.into_iter().filter(|(_, paths, _)| !paths.is_empty());
    notes.map(|(start, paths, end)| format!("{start}: {paths}.{end}")).collect()
}
