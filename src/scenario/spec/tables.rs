//! `[tables]`. One that names a sheet has been replaced by the sheet's rows.

use rustc_hash::FxHashSet;

use super::{At, Expression, SpecReader};
use crate::diagnostic::Diagnostic;
use crate::formula::number;
use crate::model::Site;
use crate::scenario::source::word_of;
use crate::scenario::tree::{Node, NodeValue};

const MOST_CELLS: usize = 100_000;
const SHAPE: &str = r#"a sheet's name, or rows such as `[["", "fire", "ice"], ["fire", 1, 2]]`"#;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::scenario) enum TableHeading {
    Number(f64),
    Word(String),
}

impl TableHeading {
    pub(in crate::scenario) fn of(node: &Node) -> Option<Self> {
        match &node.value {
            NodeValue::Number(value) if value.is_finite() => Some(Self::Number(*value)),
            NodeValue::Text(text) => Self::from_text(text),
            _ => None,
        }
    }

    pub(in crate::scenario) fn from_text(text: &str) -> Option<Self> {
        let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
        let word = || Some(word_of(text)).filter(|word| !word.is_empty()).map(Self::Word);
        number.map(Self::Number).or_else(word)
    }

    pub(in crate::scenario) fn show(&self) -> String {
        match self {
            Self::Number(value) => number::show(*value),
            Self::Word(word) => word.clone(),
        }
    }
}

/// A cell's formula, or what is wrong with it if the fight needs it.
type CellSpec = Result<Expression, Vec<Diagnostic>>;

#[derive(Debug)]
pub(in crate::scenario) struct TableSpec {
    pub(in crate::scenario) site: Site,
    /// The headings of the rows, and then those of the columns.
    pub(in crate::scenario) headings: [Vec<TableHeading>; 2],
    /// Row by row. A row may be short.
    pub(in crate::scenario) cells: Vec<Vec<Option<CellSpec>>>,
}

impl SpecReader {
    pub(super) fn table(&mut self, at: &At<'_>) -> TableSpec {
        let mut table =
            TableSpec { site: at.key_site(), headings: Default::default(), cells: Vec::new() };
        let rows = at.node.items();
        if rows.len() < 2 || rows.iter().any(|row| !matches!(row.value, NodeValue::List(_))) {
            let error = at.site().error("a table needs a row of headings, and rows below it");
            self.refuse(error.help(format!("write {SHAPE}")));
            return table;
        }
        let width = rows[0].items().len();
        if rows.len().saturating_mul(width) > MOST_CELLS {
            let error = table.site.error("this table is past the limit of 100,000 cells");
            self.refuse(error.help("keep the rows and columns that the fight needs"));
            return table;
        }
        let rows: Vec<Vec<At<'_>>> = at.items().iter().map(At::items).collect();
        table.headings = [
            self.headings(rows[1..].iter().filter_map(|row| row.first())),
            self.headings(rows[0].iter().skip(1)),
        ];
        for row in rows[1..].iter().filter(|row| !row.is_empty()) {
            if let Some(extra) = row.iter().skip(width).find(|cell| !is_empty(cell)) {
                let error = extra.site().error("this cell has no heading above it");
                self.refuse(
                    error.help(r#"the first row starts with the corner, which may be `""`"#),
                );
            }
            table.cells.push(row[1..].iter().map(|cell| self.cell(cell)).collect());
        }
        table
    }

    fn headings<'a>(&mut self, cells: impl Iterator<Item = &'a At<'a>>) -> Vec<TableHeading> {
        let mut seen = FxHashSet::default();
        let headings = cells.map(|at| {
            let Some(heading) = TableHeading::of(at.node) else {
                let error = at.site().error("a heading must be a number or a word");
                self.refuse(error.help("fill it in, or remove its row or column"));
                return TableHeading::Word(String::new());
            };
            if !seen.insert(heading.show()) {
                let error =
                    at.site().error(format!("the heading `{}` is there twice", heading.show()));
                self.refuse(error.help("keep one of them"));
            }
            heading
        });
        headings.collect()
    }

    fn cell(&mut self, at: &At<'_>) -> Option<CellSpec> {
        if let Some(fault) = at.node.fault() {
            return Some(Err(vec![fault.clone()]));
        }
        let before = self.errors.len();
        let cell = (!is_empty(at)).then(|| self.expression(at))?;
        Some(if self.errors.len() > before { Err(self.errors.split_off(before)) } else { Ok(cell) })
    }
}

fn is_empty(cell: &At<'_>) -> bool {
    cell.node.text().is_some_and(|text| text.trim().is_empty())
}
