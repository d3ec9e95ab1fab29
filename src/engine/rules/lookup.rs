//! Finding the cell of a table by its two headings.

use super::Rules;
use crate::formula::{Expr, LookupGrid};
use crate::ids::SiteId;
use crate::program::{Bounds, Value};

/// Whole headings are looked up directly, unless that takes more than this many cells for each.
const MOST_CELLS_PER_HEADING: f64 = 64.0;

/// Stands in a table of positions for what is not there.
const MISSING: f64 = -1.0;

impl<'b> Rules<'b> {
    /// `evaluate` works out a cell that holds dice.
    pub(super) fn look_up_cell(
        &self,
        grid: &LookupGrid,
        keys: [Value<'b>; 2],
        site: SiteId,
        evaluate: impl Fn(&Expr) -> Value<'b>,
    ) -> Value<'b> {
        let code = self.code;
        let require =
            |condition: Value<'b>| self.check(condition, site, grid.no_cell([0.0; 2]), &keys);
        let [row, column] = [0, 1].map(|axis| self.find_heading(&grid.headings[axis], keys[axis]));
        require(row.ge(0) & column.ge(0));
        if grid.cells.is_empty() {
            return code.value(0);
        }
        let position = row.max(0) * grid.headings[1].len() + column.max(0);
        // A cell's arm is 0 for a number, and else its position among those with dice, from 1.
        let (mut rolled, mut arms, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
        for cell in &grid.cells {
            let number = cell.as_ref().and_then(Expr::constant);
            rolled.extend(cell.iter().filter(|_| number.is_none()));
            arms.push(
                cell.as_ref().map_or(MISSING, |_| number.map_or(rolled.len() as f64, |_| 0.0)),
            );
            numbers.push(number);
        }
        let arm = code.load(code.table("cell.arm", &arms), position);
        require(arm.ge(0));
        let (filler, value) =
            (numbers.iter().flatten().next().copied().unwrap_or(0.0), code.merge());
        let numbers: Vec<f64> =
            numbers.into_iter().map(|number| number.unwrap_or(filler)).collect();
        code.match_index(arm.max(0), rolled.len() + 1, |arm| match arm.checked_sub(1) {
            None => value.give(code.load(code.table("cell", &numbers), position)),
            Some(cell) => value.give(evaluate(rolled[cell])),
        });
        value.take()
    }

    /// The position of the heading that equals the key, or [`MISSING`].
    fn find_heading(&self, headings: &[f64], key: Value<'b>) -> Value<'b> {
        let (code, Bounds { low, high, is_integer }) =
            (self.code, Bounds::of(headings.iter().copied()));
        if is_integer
            && !headings.is_empty()
            && high - low <= MOST_CELLS_PER_HEADING * headings.len() as f64
        {
            let mut positions = vec![MISSING; (high - low) as usize + 1];
            headings.iter().enumerate().for_each(|(position, heading)| {
                positions[(heading - low) as usize] = position as f64
            });
            let whole =
                if key.bounds.is_integer { key } else { (key + 0.5).floor() }.max(low).min(high);
            return self
                .equal(whole, key)
                .select(code.load(code.table("heading", &positions), whole - low), MISSING);
        }
        let found = code.variable(Bounds::integers(MISSING, headings.len() as f64 - 1.0), MISSING);
        code.for_each(0, headings.len(), |position| {
            let is_equal = self.equal(code.load(code.table("headings", headings), position), key);
            found.set(is_equal.select(position, found.get()));
        });
        found.get()
    }
}
