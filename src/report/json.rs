//! A report as JSON, a row to a line so that two results can be compared with `diff`.

use std::io::{self, Write};

use crate::analysis::results::{Cell, Column, ColumnKind, Report, Table, TableName};

pub(crate) fn json(
    report: &Report,
    only: Option<TableName>,
    out: &mut dyn Write,
) -> io::Result<()> {
    write!(out, "{{\n  \"format\": 1,\n  \"run\": ")?;
    serde_json::to_writer(&mut *out, &report.run)?;
    write!(out, ",\n  \"tables\": {{")?;
    let tables = report.tables.iter().filter(|table| only.is_none_or(|name| name == table.name));
    for (index, table) in tables.enumerate() {
        write!(out, "{}\n    \"{}\": [", comma(index), table.name)?;
        rows(table, out)?;
        write!(out, "\n    ]")?;
    }
    writeln!(out, "\n  }}\n}}")
}

/// The `run.json` of a folder of tables.
pub(crate) fn run_json(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, &report.run)?;
    writeln!(out)
}

fn rows(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let key = |(index, column): (usize, &Column)| -> io::Result<String> {
        Ok(format!("{}{}:", comma(index), serde_json::to_string(&column.name)?))
    };
    let keys: Vec<String> = table.columns.iter().enumerate().map(key).collect::<io::Result<_>>()?;
    // A histogram has thousands of rows, and one write for each is much quicker than one for each cell.
    let mut line: Vec<u8> = Vec::new();
    for (index, row) in table.rows.iter().enumerate() {
        line.clear();
        line.extend(comma(index).as_bytes());
        line.extend(b"\n      {");
        for ((key, column), cell) in keys.iter().zip(&table.columns).zip(row) {
            line.extend(key.as_bytes());
            value(column, cell, &mut line)?;
        }
        line.push(b'}');
        out.write_all(&line)?;
    }
    Ok(())
}

fn value(column: &Column, cell: &Cell, out: &mut Vec<u8>) -> io::Result<()> {
    let may_be_whole = matches!(column.kind, ColumnKind::Setting | ColumnKind::Count);
    match cell {
        Cell::Empty => out.write_all(b"null"),
        Cell::Text(text) => Ok(serde_json::to_writer(out, text)?),
        Cell::Count(count) => Ok(serde_json::to_writer(out, count)?),
        Cell::Number(number) if may_be_whole && number.fract() == 0.0 => write!(out, "{number}"),
        Cell::Number(number) => Ok(serde_json::to_writer(out, number)?),
    }
}

fn comma(index: usize) -> &'static str {
    if index == 0 { "" } else { "," }
}
