//! Lookups in `[tables]`.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Lowerer;
use super::inherit::has_error;
use super::resolve::Subformula;
use super::scope::{Scope, ScopeKind};
use crate::diagnostic::Diagnostic;
use crate::formula::syntax::{Form, Syntax};
use crate::formula::{Expr, LookupGrid, number};
use crate::ids::TableId;
use crate::scenario::spec::TableHeading;

/// What is known of a row's or a column's heading before the battle.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct LookupKey {
    is_word: bool,
    /// The bits of its value, if that is constant.
    constant: Option<u64>,
}

/// Many kinds of unit make the same lookup.
#[derive(Default)]
pub(super) struct Grids(FxHashMap<(TableId, [LookupKey; 2]), Arc<LookupGrid>>);

impl Lowerer<'_> {
    /// `table[row, column]`
    pub(super) fn cell(
        &mut self,
        name: &str,
        keys: &[Syntax; 2],
        part: Subformula<'_>,
        scope: &Scope,
    ) -> Expr {
        let tables = &self.spec.tables;
        let Some((table, _, spec)) = tables.get_full(name) else {
            let error = part.site().error(format!("there is no table `{name}` under `[tables]`"));
            self.say_unknown(error, name, tables.keys().map(String::as_str));
            return Expr::Constant(1.0);
        };
        let before = self.messages.len();
        let [row, column] = [0, 1].map(|axis| {
            let headings = &spec.headings[axis];
            let wants_word = headings.iter().any(|it| matches!(it, TableHeading::Word(_)));
            let key = Subformula { wants_word, ..part.inner(&keys[axis]) };
            if let Form::Word(word) = &keys[axis].form
                && !headings.contains(&TableHeading::Word(word.clone()))
            {
                let error = key.site().error(format!("the table `{name}` has no heading `{word}`"));
                let known: Vec<String> = headings.iter().map(TableHeading::show).collect();
                self.say_unknown(error, word, known.iter().map(String::as_str));
                return (Expr::Constant(1.0), true);
            }
            self.resolve_any(key, scope).split_word()
        });
        if has_error(&self.messages[before..]) {
            return Expr::Constant(1.0);
        }
        let known = [&row, &column].map(|(key, is_word)| LookupKey {
            is_word: *is_word,
            constant: key.constant().map(f64::to_bits),
        });
        let (grid, keys) = (self.grid(TableId::new(table), known), [row.0, column.0]);
        if !self.is_guarded && self.matters && !self.has_every_cell(&grid, &keys, part, scope) {
            return Expr::Constant(1.0);
        }
        let value = Expr::lookup(grid, keys);
        if value.rolls() { self.rolled(value, part, scope) } else { value }
    }

    /// The positions and values of the headings that a key could match.
    fn headings(&self, table: TableId, axis: usize, key: LookupKey) -> Vec<(usize, f64)> {
        let all = self.spec.tables[table.index()].headings[axis].iter().enumerate();
        let values = all.filter_map(|(position, heading)| match heading {
            TableHeading::Word(word) if key.is_word => Some((position, self.words.value(word)?)),
            TableHeading::Number(value) if !key.is_word => Some((position, *value)),
            _ => None,
        });
        let fits =
            |value: f64| key.constant.is_none_or(|key| number::equal(value, f64::from_bits(key)));
        values.filter(|&(_, value)| fits(value)).collect()
    }

    fn grid(&mut self, table: TableId, keys: [LookupKey; 2]) -> Arc<LookupGrid> {
        if let Some(grid) = self.grids.0.get(&(table, keys)) {
            return grid.clone();
        }
        let [rows, columns] = [0, 1].map(|axis| self.headings(table, axis, keys[axis]));
        let places = rows.iter().flat_map(|row| columns.iter().map(|column| [row.0, column.0]));
        let grid = Arc::new(LookupGrid {
            table,
            cells: places.map(|place| self.cell_at(table, place)?.ok()).collect(),
            headings: [rows, columns].map(|all| all.into_iter().map(|(_, value)| value).collect()),
            are_words: keys.map(|key| key.is_word),
        });
        self.grids.0.insert((table, keys), grid.clone());
        grid
    }

    /// A cell is judged only if the fight needs it, so what is wrong with it is given back unsaid.
    fn cell_at(
        &mut self,
        table: TableId,
        [row, column]: [usize; 2],
    ) -> Option<Result<Expr, Vec<Diagnostic>>> {
        let cell = self.spec.tables[table.index()].cells.get(row)?.get(column)?.as_ref()?;
        Some(cell.as_ref().map_err(Vec::clone).and_then(|cell| {
            let before = self.messages.len();
            let value =
                self.expression(cell, &Scope { dice: true, ..Scope::new(ScopeKind::Params) });
            let value = self.check_failure(value, &cell.site);
            if has_error(&self.messages[before..]) {
                Err(self.unsay_from(before))
            } else {
                Ok(value)
            }
        }))
    }

    /// Looks up every pair of headings that is known before the battle, and reports the first that fails.
    fn has_every_cell(
        &mut self,
        grid: &LookupGrid,
        keys: &[Expr; 2],
        part: Subformula<'_>,
        scope: &Scope,
    ) -> bool {
        let [rows, columns] = keys.each_ref().map(|key| self.known_values(key, scope));
        let is_one_unit = matches!(keys, [Expr::Leaf(a), Expr::Leaf(b)] if a.owner() == b.owner());
        let mut pairs =
            rows.iter().flat_map(|&row| columns.iter().map(move |&column| [row, column]));
        let missing = pairs.find(|&keys| grid.cell(keys).is_err());
        let Some(missing) = missing.filter(|_| !is_one_unit || rows.len().min(columns.len()) == 1)
        else {
            return true;
        };
        let place = [0, 1].map(|axis| {
            let key = LookupKey {
                is_word: grid.are_words[axis],
                constant: Some(missing[axis].to_bits()),
            };
            self.headings(grid.table, axis, key).first().map(|&(position, _)| position)
        });
        if let [Some(row), Some(column)] = place
            && let Some(Err(faults)) = self.cell_at(grid.table, [row, column])
        {
            faults.into_iter().for_each(|fault| self.say(fault));
        }
        self.refuse_problem(grid.no_cell(missing), &part.site());
        false
    }

    /// The different values of a constant, or of a stat that never changes.
    fn known_values(&self, key: &Expr, scope: &Scope) -> Vec<f64> {
        let is_fixed = self.stat_read_by(key).is_some_and(|stat| !self.stats.is_altered(stat));
        let starts = self.starts_of(key, scope).filter(|_| is_fixed).map(|(_, value)| value);
        let mut values: Vec<f64> = starts.chain(key.constant()).collect();
        values.sort_by(f64::total_cmp);
        values.dedup();
        values
    }
}
