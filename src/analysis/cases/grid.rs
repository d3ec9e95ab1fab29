//! Every combination of the values that `--vary` gives. A point is made only when it is asked for.

use super::{Case, Edit, values};
use crate::analysis::results::Cell;
use crate::diagnostic::{Diagnostic, Error, Place};
use crate::flag::Flag;
use crate::scenario::Change;

const FLAG: Flag = Flag::Vary;

/// One varied PATH.
#[derive(Clone, Debug)]
pub(crate) struct Axis {
    /// As it was typed.
    pub(crate) path: String,
    /// In the order given, each as `--set` would take it. There is at least one.
    pub(crate) values: Vec<String>,
    /// The full key that the PATH stands for.
    pub(crate) key: Vec<String>,
}

impl Axis {
    fn read(text: &str, cases: &[Case]) -> Result<Self, Diagnostic> {
        let halves = text.split_once('=').map(|(path, values)| (path.trim(), values));
        let (path, values) = halves.filter(|(path, _)| !path.is_empty()).ok_or_else(|| {
            Diagnostic::error(format!("`{FLAG}` takes PATH=VALUES"))
                .help("for example: dragon.hp=1500..3000:250 or hero.potions=0,1,3")
        })?;
        let mut key = Vec::new();
        for case in cases {
            key = case.definition.full_key(path)?;
        }
        Ok(Self { path: path.to_owned(), values: values::read(values)?, key })
    }

    /// A value as a number, with `80%` as 0.8, unless it is a name or a formula.
    pub(crate) fn number(&self, step: usize) -> Option<f64> {
        values::number(&self.values[step])
    }

    /// `PATH=VALUE`.
    pub(crate) fn setting(&self, step: usize) -> String {
        format!("{}={}", self.path, self.values[step])
    }

    fn cell(&self, step: usize) -> Cell {
        self.number(step).map_or_else(|| Cell::from(&*self.values[step]), Cell::from)
    }
}

/// Points are numbered from 0, and the last axis changes fastest.
#[derive(Clone, Debug)]
pub(crate) struct Grid {
    pub(crate) axes: Vec<Axis>,
}

impl Grid {
    /// Reads each `PATH=VALUES`. Every PATH must mean something in each of the cases.
    pub(crate) fn read(options: &[String], cases: &[Case]) -> Result<Self, Error> {
        let (mut axes, mut errors) = (Vec::<Axis>::new(), Vec::new());
        for text in options {
            let error = match Axis::read(text, cases) {
                Ok(axis) if axes.iter().any(|other| other.key == axis.key) => {
                    Diagnostic::error(format!("`{}` is varied twice", axis.path))
                        .help("give all its values in one list, such as 1..5,10,20")
                }
                Ok(axis) => {
                    axes.push(axis);
                    continue;
                }
                Err(error) => error,
            };
            errors.push(error.at(&Place::detached(FLAG.to_string(), text)));
        }
        let points = axes.iter().map(|axis| axis.values.len() as f64).product::<f64>();
        let points = points * cases.len() as f64;
        errors.extend((points > values::MOST_POINTS as f64).then(|| values::too_many(points)));
        if errors.is_empty() { Ok(Self { axes }) } else { Err(errors.into()) }
    }

    pub(crate) fn points(&self) -> usize {
        self.axes.iter().map(|axis| axis.values.len()).product()
    }

    /// Which value of each axis a point has.
    pub(crate) fn steps(&self, mut point: usize) -> Vec<usize> {
        let mut steps = vec![0; self.axes.len()];
        for (step, axis) in steps.iter_mut().zip(&self.axes).rev() {
            (point, *step) = (point / axis.values.len(), point % axis.values.len());
        }
        steps
    }

    /// `dragon.hp=1750 hero.hp=900`.
    pub(crate) fn label(&self, point: usize) -> String {
        let settings = self.axes.iter().zip(self.steps(point));
        settings.map(|(axis, step)| axis.setting(step)).collect::<Vec<_>>().join(" ")
    }

    /// A case at one point, under the point's label.
    pub(crate) fn case(&self, base: &Case, point: usize) -> Result<Case, Error> {
        let steps = self.steps(point);
        let mut settings: Vec<(&Axis, usize)> = self.axes.iter().zip(steps).collect();
        let cells = settings.iter().map(|(axis, step)| axis.cell(*step)).collect();

        // A policy's params come after the policy, or `X:300` would undo them.
        settings.sort_by_key(|(axis, _)| axis.key.first().is_some_and(|key| key == "policies"));
        let edits = settings.iter().map(|(axis, step)| {
            let text = axis.setting(*step);
            Ok(Edit { change: Change::set(&FLAG.to_string(), &text)?, option: (Flag::Set, text) })
        });
        let edits = edits.collect::<Result<Vec<_>, Diagnostic>>()?;
        Ok(Case { label: self.label(point), settings: cells, ..base.edited(&edits)? })
    }
}
