//! The shape of a grid, and how far each point is from the file's own values.

use crate::analysis::dial::Dial;
use crate::analysis::{Case, Grid};
use crate::model::Model;

pub(super) struct Space<'a> {
    grid: &'a Grid,
    sizes: Vec<usize>,
    /// For each value of each axis, the change from the file's own as a share of it.
    changes: Vec<Vec<f64>>,
}

impl<'a> Space<'a> {
    /// `model` is that of the case as it stands, if it is sound.
    pub(super) fn new(grid: &'a Grid, case: &Case, model: Option<&Model>) -> Self {
        let changes = grid.axes.iter().map(|axis| {
            let dial = model.and_then(|model| Dial::at(&axis.path, &case.blueprint, model));
            let own = dial.and_then(|dial| dial.value(0));
            let node = case.blueprint.current(&axis.path);
            let own_text = node.as_ref().and_then(|node| node.text());
            let numbers = (0..axis.values.len()).filter_map(|step| axis.number(step));
            let largest = numbers.fold(f64::MIN_POSITIVE, |most, value| value.abs().max(most));
            let change = |step: usize| match (axis.number(step), own) {
                (Some(value), Some(0.0)) => value.abs() / largest,
                (Some(value), Some(own)) => ((value - own) / own).abs(),
                _ => f64::from(own_text != Some(&axis.values[step])),
            };
            (0..axis.values.len()).map(change).collect()
        });
        let sizes = grid.axes.iter().map(|axis| axis.values.len()).collect();
        Self { grid, sizes, changes: changes.collect() }
    }

    pub(super) fn points(&self) -> usize {
        self.grid.points()
    }

    /// How many values each axis has.
    pub(super) fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    pub(super) fn steps(&self, point: usize) -> Vec<usize> {
        self.grid.steps(point)
    }

    pub(super) fn point(&self, steps: &[usize]) -> usize {
        steps.iter().zip(&self.sizes).fold(0, |point, (step, size)| point * size + step)
    }

    /// The steps nearest to the file's own values.
    pub(super) fn home(&self) -> Vec<usize> {
        let nearest = |changes: &Vec<f64>| {
            (0..changes.len()).min_by(|&a, &b| changes[a].total_cmp(&changes[b])).unwrap_or(0)
        };
        self.changes.iter().map(nearest).collect()
    }

    pub(super) fn distance(&self, point: usize) -> f64 {
        self.steps(point).into_iter().zip(&self.changes).map(|(step, all)| all[step]).sum()
    }

    /// The point that lies so many steps along some axes, if it is on the grid.
    pub(super) fn moved(&self, steps: &[usize], moves: &[(usize, isize)]) -> Option<usize> {
        let mut steps = steps.to_vec();
        for &(axis, by) in moves {
            steps[axis] = steps[axis].checked_add_signed(by).filter(|&it| it < self.sizes[axis])?;
        }
        Some(self.point(&steps))
    }

    pub(super) fn neighbours(&self, point: usize) -> Vec<usize> {
        let steps = self.steps(point);
        let moves = (0..steps.len()).flat_map(|axis| [(axis, -1), (axis, 1)]);
        moves.filter_map(|step| self.moved(&steps, &[step])).collect()
    }
}
