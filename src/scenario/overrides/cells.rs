//! The PATH of a table's cell goes by headings, and the tree by positions.

use super::lookup::written;
use crate::diagnostic::Diagnostic;
use crate::scenario::spec::TableHeading;
use crate::scenario::tree::Node;

/// The key in the tree for `tables.TABLE.ROW.COLUMN`. Nothing, unless the path goes into a table.
pub(super) fn cell_key(tree: &Node, path: &[&str]) -> Option<Result<[String; 4], Diagnostic>> {
    let ["tables", table, _, ..] = *path else { return None };
    let rows = written(tree, &["tables", table])?.items();
    let [_, _, row, column] = *path else {
        let error = Diagnostic::error(format!("this is not a cell of `{table}`"));
        return Some(Err(error.help(format!("name both headings: `{table}.ROW.COLUMN`"))));
    };
    let find = |axis: &str, name: &str, cells: Vec<Option<&Node>>| -> Result<String, Diagnostic> {
        let headings: Vec<Option<TableHeading>> =
            cells.into_iter().skip(1).map(|it| TableHeading::of(it?)).collect();
        let wanted = TableHeading::from_text(name);
        let found = headings.iter().position(|heading| heading.is_some() && *heading == wanted);
        found.map(|position| (position + 2).to_string()).ok_or_else(|| {
            let known: Vec<String> = headings.iter().flatten().map(TableHeading::show).collect();
            Diagnostic::error(format!("the table `{table}` has no {axis} `{name}`"))
                .suggest(name, known.iter().map(String::as_str))
        })
    };
    let row = find("row", row, rows.iter().map(|row| row.items().first()).collect());
    let column = find("column", column, rows.first()?.items().iter().map(Some).collect());
    Some(row.and_then(|row| Ok(["tables".into(), table.into(), row, column?])))
}
