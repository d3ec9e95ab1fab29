//! The shape of a grid, and how far each point is from the file's own values.

use super::own;
use crate::analysis::cases::{Case, Grid};
use crate::model::Model;

/// A change that has no size counts as much as doubling.
const UNMEASURED: f64 = 1.0;

pub(super) struct Space<'a> {
    grid: &'a Grid,
    sizes: Vec<usize>,
    /// For each value of each axis, the change from the file's own as a share of it, if it has a size.
    changes: Vec<Vec<Option<f64>>>,
}

impl<'a> Space<'a> {
    /// `model` is that of the case as it stands, if it is sound.
    pub(super) fn new(grid: &'a Grid, case: &Case, model: Option<&Model>) -> Self {
        let changes = grid.axes.iter().map(|axis| own::changes(axis, &case.definition, model));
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
        let nearest = |changes: &Vec<Option<f64>>| {
            let size = |step: usize| changes[step].unwrap_or(UNMEASURED);
            (0..changes.len()).min_by(|&a, &b| size(a).total_cmp(&size(b))).unwrap_or(0)
        };
        self.changes.iter().map(nearest).collect()
    }

    pub(super) fn distance(&self, point: usize) -> f64 {
        self.steps(point)
            .into_iter()
            .zip(&self.changes)
            .map(|(step, all)| all[step].unwrap_or(UNMEASURED))
            .sum()
    }

    /// The PATHs whose change has no size at some of these points.
    pub(super) fn unmeasured(&self, points: &[usize]) -> Vec<&str> {
        let lacks_size = |axis: usize| {
            points.iter().any(|&point| self.changes[axis][self.steps(point)[axis]].is_none())
        };
        (0..self.sizes.len())
            .filter(|&axis| lacks_size(axis))
            .map(|axis| &*self.grid.axes[axis].path)
            .collect()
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
