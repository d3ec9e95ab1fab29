//! What was found of each stat, as rows and in words.

use super::probe::{Edge, Shift};
use crate::analysis::cases::parameter::Parameter;
use crate::analysis::results::ColumnKind::{Number, Rate, Text};
use crate::analysis::results::words::{list, percent};
use crate::analysis::results::{Row, Table, TableName, row};
use crate::flag::Flag;

/// What one step does to the win rate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Effect {
    /// With the new win rate.
    Real(f64),
    None,
    /// Too little to tell from noise.
    Unclear,
    /// The scenario has errors with that value.
    Refused,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Side {
    pub(super) effect: Effect,
    /// Nothing for a stat that is rolled.
    pub(super) edge: Option<Edge>,
}

#[derive(Clone, Debug)]
pub(super) struct Weight {
    pub(super) parameter: Parameter,
    /// In increments.
    pub(super) step: i64,
    /// The win rate as things stand.
    pub(super) now: f64,
    /// Down, then up.
    pub(super) sides: [Side; 2],
    /// It tells at every increment, which makes a slope and no jump.
    pub(super) is_smooth: bool,
}

/// In order of interest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sort {
    Matters,
    /// A step changes some battles, but not clearly the win rate.
    Faint,
    /// A step changes nothing, though a larger turn may.
    Still,
    Idle,
}

pub(super) fn table() -> Table {
    let columns = [
        ("case", Text),
        ("path", Text),
        ("value", Number),
        ("step", Number),
        ("win_rate_down", Rate),
        ("win_rate_up", Rate),
        ("breakpoint_below", Number),
        ("breakpoint_above", Number),
        ("effect_down", Text),
        ("effect_up", Text),
        ("win_rate_below", Rate),
        ("win_rate_above", Rate),
        ("written", Text),
    ];
    Table::new(TableName::Weights, columns)
}

impl Weight {
    /// An estimate that may be noise is left out.
    fn rates(&self) -> [Option<f64>; 2] {
        self.sides.map(|side| match side.effect {
            Effect::Real(rate) => Some(rate),
            Effect::None => Some(self.now),
            Effect::Unclear | Effect::Refused => None,
        })
    }

    /// How far apart the lowest and the highest win rate are, from a step down to a step up.
    pub(super) fn swing(&self) -> f64 {
        let rates = || self.rates().into_iter().flatten();
        rates().fold(self.now, f64::max) - rates().fold(self.now, f64::min)
    }

    pub(super) fn sort(&self) -> Sort {
        if self.swing() > 0.0 || self.breakpoints().iter().any(Option::is_some) {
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
            Edge { increments, shift: Shift::Real(rate) } => {
                Some((self.parameter.value(increments)?, rate))
            }
            _ => None,
        })
    }

    /// Whether nothing that was tried changed anything.
    fn is_idle(&self) -> bool {
        let is_idle = |side: &Side| {
            matches!(side.effect, Effect::None | Effect::Refused)
                && side.edge.is_none_or(|edge| matches!(edge.shift, Shift::None | Shift::Unknown))
        };
        self.sides.iter().all(is_idle) && self.has(Effect::None)
    }

    fn has(&self, effect: Effect) -> bool {
        self.sides.iter().any(|side| side.effect == effect)
    }

    pub(super) fn row(&self, case: &str) -> Row {
        let ([down, up], [below, above]) = (self.rates(), self.breakpoints());
        let [effect_down, effect_up] = self.sides.map(|side| match side.effect {
            Effect::Real(rate) if rate > self.now => "better",
            Effect::Real(_) => "worse",
            Effect::None => "same",
            Effect::Unclear => "unclear",
            Effect::Refused => "refused",
        });
        row![
            case,
            &*self.parameter.path,
            self.parameter.value(0),
            self.parameter.size_of(self.step),
            down,
            up,
            below.map(|(value, _)| value),
            above.map(|(value, _)| value),
            effect_down,
            effect_up,
            below.and_then(|(_, rate)| rate),
            above.and_then(|(_, rate)| rate),
            &*self.parameter.written,
        ]
    }
}

/// The weights must be in order of rank.
pub(super) fn headline(weights: &[Weight], team: &str) -> String {
    let Some(first) = weights.first().filter(|first| first.swing() > 0.0) else {
        return format!("No step of any stat clearly changes the win rate for {team}.");
    };
    let moves =
        [-first.step, first.step].into_iter().zip(first.sides).filter_map(|(increments, side)| {
            let Effect::Real(rate) = side.effect else { return None };
            Some(format!("{} at {}", percent(rate), first.parameter.text(increments)))
        });
    let (path, now) = (&first.parameter.path, percent(first.now));
    let (value, moves) = (first.parameter.text(0), list(moves));
    format!("{path} matters most: the win rate for {team} is {now} at {value}, but {moves}.")
}

pub(super) fn notes(weights: &[Weight], left_out: &[String]) -> Vec<String> {
    let those = |fits: &dyn Fn(&Weight) -> bool| {
        list(weights.iter().filter(|weight| fits(weight)).map(|weight| &*weight.parameter.path))
    };
    let of_sort = |sort| those(&|weight| weight.sort() == sort);
    let remedy =
        format!(" More battles ({}) or a larger {} may show it.", Flag::Battles, Flag::Step);
    let notes = [
        ("No effect on the win rate at any value tried", of_sort(Sort::Idle), ""),
        ("No effect within a step", of_sort(Sort::Still), ""),
        ("Too small an effect to tell from noise", of_sort(Sort::Faint), &*remedy),
        ("A step would be an error in the scenario", those(&|it| it.has(Effect::Refused)), ""),
        ("Not weighed, being formulas or different for each unit", list(left_out), ""),
    ];
    let notes = notes.into_iter().filter(|(_, paths, _)| !paths.is_empty());
    notes.map(|(start, paths, end)| format!("{start}: {paths}.{end}")).collect()
}
