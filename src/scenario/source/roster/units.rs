//! Makes a unit of each row.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::columns::{self, Column, Role};
use super::names::{Names, Spellings, identifier};
use super::sheet::{Cell, Row, Sheet, place};
use super::{content, header};
use crate::diagnostic::{Diagnostic, Place};
use crate::scenario::tree::{Map, Node, Value};

/// What people call a row that sums up those above it, as identifiers.
const TOTALS: &str = "total totals subtotal grand_total sum average avg mean median \
                      итого итог общий_итог всего сумма среднее summe gesamt mittelwert moyenne";

/// A roster's units, each with the cell that names it as its `key_place`. Faults go to `messages`.
pub(in crate::scenario::source) fn units(
    sheet: &Sheet,
    names: &Names,
    messages: &mut Vec<Diagnostic>,
) -> Result<Map, Diagnostic> {
    let (header, rows) = header::split(sheet)?;
    let repeats_header = |row: &Row| {
        row.cells.iter().map(|cell| &cell.text).eq(header.cells.iter().map(|cell| &cell.text))
    };
    let mut rows: Vec<&Row> = rows.iter().filter(|row| !repeats_header(row)).collect();
    let identifying = header::identifying(header);
    rows.retain(|row| {
        let total = total(row, identifying, names);
        messages.extend(total.map(|cell| skipped(&sheet.place(row, cell))));
        total.is_none()
    });
    if rows.is_empty() {
        let message = format!("the roster `{}` has no units below its headers", sheet.name);
        return Err(Diagnostic::error(message).at(&sheet.place(header, &header.cells[0])));
    }
    messages.extend(header::check_widths(sheet, header, &rows));
    // Their values may stand in the wrong columns, and would only add false alarms.
    rows.retain(|row| {
        sheet.delimiter.is_none() || row.cells.iter().all(|cell| cell.column < header.width)
    });
    let mut columns = columns::read(sheet, header, &rows, names, messages);
    let mut units = Map::new();
    for row in rows {
        let unit = Unit::read(sheet, row, &mut columns, names, messages);
        if let Err(error) = unit.add_to(&mut units, names) {
            messages.push(error);
        }
    }
    Ok(units)
}

/// The cell that marks a row of totals, whose numbers belong to no unit and say nothing about their columns.
fn total<'a>(row: &'a Row, identifying: Option<usize>, names: &Names) -> Option<&'a Cell> {
    let label = identifying.and_then(|column| row.cell(column)).or(row.cells.first())?;
    let id = identifier(&label.text);
    (TOTALS.split_whitespace().any(|word| word == id) && !names.is_unit(&id)).then_some(label)
}

fn skipped(label: &Place) -> Diagnostic {
    let (typed, id) = (label.text(), identifier(label.text()));
    Diagnostic::notice(format!("the row `{typed}` seems to sum up the others, and is skipped"))
        .at(label)
        .help(format!(
            "if it is a unit, put it on a team, or add `[units.\"{id}\"]` to the scenario"
        ))
}

struct Unit {
    /// The cell that identifies it, which may be empty.
    id: Place,
    keys: Map,
    stats: Map,
    is_faulty: bool,
}

impl Unit {
    fn read(
        sheet: &Sheet,
        row: &Row,
        columns: &mut BTreeMap<usize, Column>,
        names: &Names,
        messages: &mut Vec<Diagnostic>,
    ) -> Self {
        let identifying =
            columns.iter().find(|(_, column)| matches!(column.role, Role::Identifier));
        let id = place(&sheet.name, row.number, identifying.map_or(0, |(&at, _)| at), "");
        let mut unit = Self { id, keys: Map::new(), stats: Map::new(), is_faulty: false };
        for cell in &row.cells {
            let Some(column) = columns.get_mut(&cell.column) else { continue };
            let place = sheet.place(row, cell);
            let key_place = column.header.clone();
            let node = |value| Node { value, place: place.clone(), key_place };
            match &mut column.role {
                Role::Skipped => {}
                Role::Stat(values) => {
                    unit.stats.extend(
                        values.next().flatten().map(|value| (column.name.clone(), node(value))),
                    );
                }
                _ if let Some(fault) = content::fault(cell) => {
                    messages.push(fault.at(&place));
                    unit.is_faulty = true;
                }
                Role::Identifier => unit.id = place,
                Role::Key => {
                    unit.keys.insert(column.name.clone(), node(key(&column.name, &place, names)));
                }
            }
        }
        unit
    }

    fn add_to(mut self, units: &mut Map, names: &Names) -> Result<(), Diagnostic> {
        let typed = self.id.text();
        let is_only_a_note = typed.is_empty() && self.keys.is_empty() && self.stats.is_empty();
        if self.is_faulty || is_only_a_note {
            return Ok(());
        }
        let id = names.units.spell(typed);
        check_id(typed, &id).map_err(|error| error.at(&self.id))?;
        if let Some(first) = units.get(&id) {
            return Err(Diagnostic::error(format!("the unit `{id}` is repeated"))
                .at(&self.id)
                .help(format!("it is also in {}: rename or delete one", first.key_place)));
        }
        if !self.stats.is_empty() {
            self.keys
                .insert("stats".into(), Node::new(Value::Table(Arc::new(self.stats)), &self.id));
        }
        units.insert(id, Node::new(Value::Table(Arc::new(self.keys)), &self.id));
        Ok(())
    }
}

fn check_id(typed: &str, id: &str) -> Result<(), Diagnostic> {
    let remedy = if typed.is_empty() {
        return Err(Diagnostic::error("this row has values but names no unit")
            .help("fill in this cell, or delete the row"));
    } else if typed.starts_with('#') || typed.starts_with("//") {
        "a roster has no comment rows: delete the row, or move the text to a `notes` column"
    } else if !id.starts_with(char::is_alphabetic) {
        "start it with a letter, or add a column `unit` with names like goblin_archer"
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(format!("`{typed}` cannot identify a unit")).help(remedy))
}

fn key(name: &str, cell: &Place, names: &Names) -> Value {
    let text = cell.text();
    match name {
        "extends" => Value::Text(names.units.spell(text)),
        "actions" => list(cell, &names.actions),
        "effects" => list(cell, &names.effects),
        "policy" => {
            let (policy, settings) = text.split_at(text.find(':').unwrap_or(text.len()));
            let built_in = identifier(policy).replace('_', "-");
            Value::Text(format!("{}{settings}", names.policies.find(policy).unwrap_or(&built_in)))
        }
        _ => Value::Text(text.to_owned()),
    }
}

/// `attack, Heavy Blow`, or `attack defend`. An unknown name is kept as typed, to be reported later.
fn list(cell: &Place, known: &Spellings) -> Value {
    let mut items = Vec::new();
    for typed in
        cell.text().split([',', ';', '|', '\n']).map(str::trim).filter(|typed| !typed.is_empty())
    {
        let words = || typed.split_whitespace().map(|word| known.find(word)).collect();
        let found: Option<Vec<&str>> = known.find(typed).map(|name| vec![name]).or_else(words);
        items.extend(found.unwrap_or_else(|| vec![typed]));
    }
    Value::List(items.into_iter().map(|name| Node::new(Value::Text(name.into()), cell)).collect())
}
