//! Makes a unit of a row, with each fault kept on the cell or the row that has it.

use std::sync::Arc;

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::FxHashSet;

use super::columns::{self, ColumnRole, RosterColumn, RosterColumns};
use super::header::{HeadedSheet, looks_like_a_unit, unclosed_quote};
use super::later_headers::LaterHeaders;
use super::names::{Names, Spellings, identifier, unit_identifier};
use super::sheet::{SheetCell, SheetRow, Stored};
use super::{content, identity, widths};
use crate::diagnostic::{Diagnostic, Place};
use crate::scenario::tree::{Map, Node, NodeValue};

/// What people call a row that sums up those above it, as identifiers.
const TOTALS: &str = "total totals subtotal grand_total sum average avg mean median \
                      итого итог общий_итог всего сумма среднее summe gesamt mittelwert moyenne";
/// What people call hit points, as identifiers.
const HIT_POINTS: &str = "hp hit_points hitpoints hit_point health life lives vitality maxhp hpmax \
                          basehp pv pdv points_de_vie vie vida salud puntos_de_vida lp tp leben \
                          lebenspunkte trefferpunkte hits wounds здоровье жизни жизнь хп оз can \
                          生命 生命值 血量 体力 ｈｐ 체력";

pub(in crate::scenario::source) struct Roster {
    pub(super) table: HeadedSheet,
    pub(super) names: Arc<Names>,
    pub(super) columns: RosterColumns,
    identifying: Vec<usize>,
    later_headers: LaterHeaders,
    /// The indices of the rows that may be units.
    rows: Vec<u32>,
    /// In a text file, whether the rows have the same number of cells.
    is_regular: bool,
    /// The identifiers of the units that have no `♀` or `♂`, if some others do.
    unsigned: FxHashSet<String>,
}

/// Where a roster has a unit.
#[derive(Clone, Copy)]
pub(in crate::scenario::source) struct UnitRow {
    pub(super) row: u32,
    /// A later row of the same name.
    repeat: Option<u32>,
}

impl Roster {
    pub(in crate::scenario::source) fn new(
        table: HeadedSheet,
        names: Arc<Names>,
        messages: &mut Vec<Diagnostic>,
    ) -> Self {
        let HeadedSheet { sheet, header, .. } = &table;
        let labels = header.identifying();
        let below = sheet.rows().skip(header.below).filter(|row| !header.is_repeated_by(*row));
        let mut rows: Vec<SheetRow<'_>> = below.collect();
        rows.retain(|&row| {
            let total = total(row, labels, &names);
            messages.extend(total.map(|cell| skipped(&sheet.place(row, cell))));
            total.is_none()
        });
        let above = sheet.rows().take(header.below.saturating_sub(1));
        let above = above.filter(|&row| looks_like_a_unit(row, header.titles.len()));
        let all = above.chain(rows.iter().copied()).map(|row| row.index as u32).collect();
        rows.retain(|&row| !widths::is_shifted(&table, row));
        let is_regular = widths::is_regular(&rows);
        let identifying = identity::columns(&table, &rows, &names);
        let columns = columns::read(&table, &identifying, &rows, &names, messages);
        let later_headers = LaterHeaders::find(&table, &identifying, &names);
        let unsigned = FxHashSet::default();
        let mut roster = Self {
            table,
            names,
            columns,
            identifying,
            later_headers,
            rows: all,
            is_regular,
            unsigned,
        };
        let typed = || roster.rows().map(|row| roster.typed(row));
        if typed().any(|name| name.contains(['♀', '♂'])) {
            roster.unsigned = typed().map(|name| unit_identifier(&name)).collect();
        }
        roster
    }

    pub(in crate::scenario::source) fn entry(&self) -> &Place {
        &self.table.entry
    }

    /// The `extends` of the include.
    pub(in crate::scenario::source) fn parent(&self) -> Option<Node> {
        let parent = self.table.options.extends.clone()?;
        Some(Node { value: NodeValue::Text(self.id(parent.text()?)), ..parent })
    }

    /// The name of each column of stats, and whether it has shares.
    pub(in crate::scenario::source) fn stats(&self) -> impl Iterator<Item = (&str, bool)> {
        self.columns.values().filter_map(|column| match &column.role {
            ColumnRole::Stat(stat) => Some((column.name.as_str(), stat.has_shares())),
            _ => None,
        })
    }

    pub(in crate::scenario::source) fn tags(&self) -> impl Iterator<Item = &str> {
        let columns = self.columns.values().filter_map(|column| match &column.role {
            ColumnRole::Tags(tags) => Some(&tags.all),
            _ => None,
        });
        columns.flatten().map(String::as_str)
    }

    pub(in crate::scenario::source) fn words(&self) -> impl Iterator<Item = &str> {
        let columns = self.columns.values().filter_map(|column| match &column.role {
            ColumnRole::Stat(stat) => Some(&stat.words),
            _ => None,
        });
        columns.flatten().map(String::as_str)
    }

    pub(in crate::scenario::source) fn has_policies(&self) -> bool {
        self.columns.values().any(|column| column.name == "policy")
    }

    /// The line to write, if hit points seem to stand under another header.
    pub(in crate::scenario::source) fn how_to_find_hp(&self) -> Option<String> {
        let HeadedSheet { header, options, .. } = &self.table;
        let find = |fits: fn(&str, &str) -> bool| {
            header.titles.values().find(|title| {
                let name = identifier(&title.name);
                HIT_POINTS.split_whitespace().any(|word| fits(&name, word))
            })
        };
        let title = find(|name, word| name == word)
            .or_else(|| find(|name, word| format!("_{name}_").contains(&format!("_{word}_"))))
            .filter(|_| header.column("hp").or(header.column("max_hp")).is_none())?;
        let (file, typed) = (toml::Value::from(&*options.file), title.place.text());
        Some(format!(
            "if `{typed}` holds hit points, write its include as {{ file = {file}, columns = {{ {} = \"hp\" }} }}, with any other keys that it has",
            serde_json::Value::from(typed)
        ))
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = SheetRow<'_>> {
        self.rows.iter().map(|&index| self.table.sheet.row(index as usize))
    }

    /// The name of a row as it is typed, which may be empty.
    pub(super) fn typed(&self, row: SheetRow<'_>) -> String {
        let cells = self.identifying.iter().filter_map(|&column| row.cell(column));
        cells.map(|cell| cell.text).collect::<Vec<_>>().join(" ")
    }

    /// A scenario may speak of a lone `Nidoran♀` as `nidoran`.
    pub(super) fn id(&self, typed: &str) -> String {
        if !typed.contains(['♀', '♂']) {
            return self.names.unit(typed);
        }
        let (signed, plain) = (unit_identifier(typed), identifier(typed));
        let is_plain = self.names.is_unit(&plain)
            && !self.names.is_unit(&signed)
            && !self.unsigned.contains(&plain);
        self.names.unit(if is_plain { &plain } else { &signed })
    }

    /// The row of each unit, in order.
    pub(in crate::scenario::source) fn units(&self) -> IndexMap<Box<str>, UnitRow> {
        // A caption, a comment or a title gives way to a unit of the same name.
        let is_aside = |index: u32| {
            let row = self.table.sheet.row(index as usize);
            row.filled() == 1 || row.index < self.table.header.below || is_comment(&self.typed(row))
        };
        let mut units = IndexMap::<Box<str>, UnitRow>::with_capacity(self.rows.len());
        for row in self.rows() {
            let unit = UnitRow { row: row.index as u32, repeat: None };
            match units.entry(self.id(&self.typed(row)).into()) {
                Entry::Vacant(entry) if entry.key().is_empty() => {}
                Entry::Vacant(entry) => _ = entry.insert(unit),
                Entry::Occupied(_) if is_aside(unit.row) => {}
                Entry::Occupied(mut first) if is_aside(first.get().row) => _ = first.insert(unit),
                Entry::Occupied(mut first) => _ = first.get_mut().repeat.get_or_insert(unit.row),
            }
        }
        units
    }

    pub(in crate::scenario::source) fn name_cell(&self, unit: UnitRow) -> Place {
        self.name_place(self.table.sheet.row(unit.row as usize))
    }

    pub(super) fn name_place(&self, row: SheetRow<'_>) -> Place {
        self.table.sheet.place_at(row.number, self.identifying[0], &self.typed(row))
    }

    /// A row that is at fault as a whole has no keys.
    pub(in crate::scenario::source) fn unit(&self, unit: UnitRow) -> Node {
        let (row, name) = (self.table.sheet.row(unit.row as usize), self.name_cell(unit));
        let table = |map| NodeValue::Table(Arc::new(map));
        if let Some(fault) = self.row_fault(unit, &name) {
            return Node::cell(table(Map::new()), &name, vec![fault]);
        }
        let (mut keys, mut stats) = (Map::new(), Map::new());
        for cell in row.cells() {
            let Some(column) = self.columns.get(&cell.column) else { continue };
            let map =
                if matches!(column.role, ColumnRole::Stat(_)) { &mut stats } else { &mut keys };
            if let Some(node) = self.cell(row, cell, column) {
                map.entry(column.name.clone()).or_insert(node);
            }
        }
        if !stats.is_empty() {
            keys.insert("stats".into(), Node::new(table(stats), &name));
        }
        let other_table = self.later_headers.doubt(&self.table, &self.identifying, row);
        Node::cell(
            table(keys),
            &name,
            widths::missing_cells(&self.table, row).into_iter().chain(other_table).collect(),
        )
    }

    fn cell(&self, row: SheetRow<'_>, cell: SheetCell<'_>, column: &RosterColumn) -> Option<Node> {
        let (sheet, name) = (&self.table.sheet, column.name.as_str());
        let place = sheet.place(row, cell);
        let read = match (&column.role, column.twin) {
            (ColumnRole::Unnamed, _) => return None,
            (ColumnRole::Key, _) if cell.stored == Stored::List => return None,
            // No result depends on a name, so the identifying cell can stand in for a bad one.
            (ColumnRole::Key, _) if name == "name" && content::fault(cell).is_some() => {
                return None;
            }
            (_, Some(twin)) if name != "name" => {
                let message = format!("{} is also called `{name}`", sheet.column_label(twin));
                let later = sheet.column_label(twin.max(cell.column));
                let remedy =
                    format!("rename one in the include: columns = {{ {later:?} = \"{name}_2\" }}");
                Err(Diagnostic::error(message).at(&column.header).help(remedy))
            }
            (ColumnRole::Key, _) => match content::fault(cell) {
                Some(fault) => Err(fault),
                None => Ok((self.key(name, &place), Vec::new())),
            },
            (ColumnRole::Tags(tags), _) => content::fault(cell)
                .map_or_else(|| Ok((texts(tags.of(cell, &self.names), &place), Vec::new())), Err),
            (ColumnRole::Stat(stat), _) => {
                stat.value(cell, [&sheet.name, name, column.header.text()], &self.names)
            }
        };
        let (value, messages) = read.unwrap_or_else(|fault| match column.role {
            ColumnRole::Tags(_) => (NodeValue::List(Vec::new()), vec![fault]),
            _ => (NodeValue::Text(cell.text.to_owned()), vec![fault]),
        });
        let messages = messages.into_iter().map(|message| message.or_at(&place)).collect();
        Some(Node { key_place: column.header.clone(), ..Node::cell(value, &place, messages) })
    }

    fn key(&self, name: &str, cell: &Place) -> NodeValue {
        let (text, names) = (cell.text(), &self.names);
        match name {
            "extends" => NodeValue::Text(
                Some(self.id(text)).filter(|id| !id.is_empty()).unwrap_or(text.into()),
            ),
            "actions" => list(cell, &names.actions),
            "effects" => list(cell, &names.effects),
            "policy" => {
                let (policy, settings) = text.split_at(text.find(':').unwrap_or(text.len()));
                let built_in = identifier(policy).replace('_', "-");
                let policy = names.policies.find(policy).unwrap_or(&built_in);
                NodeValue::Text(format!("{policy}{settings}"))
            }
            _ => NodeValue::Text(text.to_owned()),
        }
    }

    fn row_fault(&self, unit: UnitRow, name: &Place) -> Option<Diagnostic> {
        let HeadedSheet { sheet, header, .. } = &self.table;
        let (row, typed) = (sheet.row(unit.row as usize), name.text());
        let unusable = |remedy| {
            Some(Diagnostic::error(format!("`{typed}` cannot identify a unit")).help(remedy))
        };
        let fault = if row.last().stored == Stored::Unclosed {
            Some(unclosed_quote().at(&sheet.place(row, row.last())))
        } else if row.index < header.below {
            let number = sheet.row(header.below - 1).number;
            let message = format!("this looks like a unit, above the headers in row {number}");
            Some(Diagnostic::error(message).help("move the headers to the top"))
        } else if let Some(fault) = row.cell(self.identifying[0]).and_then(content::fault) {
            Some(fault)
        } else if is_comment(typed) {
            unusable("a row that starts with `#` or `//` is taken for a comment")
        } else if !self.id(typed).starts_with(char::is_alphabetic) {
            unusable("start it with a letter, or name other columns with `unit` in the include")
        } else if let Some(repeat) = unit.repeat {
            let error = Diagnostic::error(format!("the unit `{}` is repeated", self.id(typed)));
            let error = error.at(&self.name_place(sheet.row(repeat as usize)));
            Some(error.help(format!("it is also in {name}")).help(
                "rename one, or list the columns that tell them apart in the include: unit = [\"Name\", \"Form\"]",
            ))
        } else {
            widths::extra_cells(&self.table, row, self.is_regular)
        };
        fault.map(|fault| fault.or_at(name))
    }
}

fn is_comment(typed: &str) -> bool {
    typed.starts_with('#') || typed.starts_with("//")
}

/// The cell that marks a row of totals, whose numbers belong to no unit and say nothing about their columns.
fn total<'a>(row: SheetRow<'a>, labels: Option<usize>, names: &Names) -> Option<SheetCell<'a>> {
    let label = labels.and_then(|column| row.cell(column)).unwrap_or(row.first());
    let id = identifier(label.text);
    let is_total = TOTALS.contains(&id) && TOTALS.split_whitespace().any(|word| word == id);
    (is_total && !names.is_unit(&id)).then_some(label)
}

fn skipped(label: &Place) -> Diagnostic {
    let (typed, id) = (label.text(), identifier(label.text()));
    Diagnostic::notice(format!("the row `{typed}` seems to sum up the others, and is skipped"))
        .at(label)
        .help(format!(
            "if it is a unit, put it on a team, or add `[units.\"{id}\"]` to the scenario"
        ))
}

/// `attack, Heavy Blow`, or `attack defend`. An unknown name is kept as typed, to be reported later.
fn list(cell: &Place, known: &Spellings) -> NodeValue {
    let mut items = Vec::new();
    for typed in
        cell.text().split([',', ';', '|', '\n']).map(str::trim).filter(|typed| !typed.is_empty())
    {
        let words = || typed.split_whitespace().map(|word| known.find(word)).collect();
        let found: Option<Vec<&str>> = known.find(typed).map(|name| vec![name]).or_else(words);
        items.extend(found.unwrap_or_else(|| vec![typed]));
    }
    texts(items, cell)
}

fn texts(items: impl IntoIterator<Item: Into<String>>, cell: &Place) -> NodeValue {
    NodeValue::List(
        items.into_iter().map(|name| Node::new(NodeValue::Text(name.into()), cell)).collect(),
    )
}
