//! Decides what each column is.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::header::{HeadedSheet, KEYS};
use super::names::{Names, identifier, unit_identifier};
use super::number;
use super::sheet::{SheetCell, SheetRow};
use super::stat::{ColumnContents, Stat};
use super::tags::TagColumn;
use crate::diagnostic::{Diagnostic, Place, nearest};

/// A header that starts with one of these marks notes, even if a note is a number or a date.
const NOTES: &str = "note notes comment comments description \
                     заметки примечание примечания комментарий комментарии описание";

/// Past this many, the columns of prose share one notice.
const MOST_NOTICES: usize = 3;

pub(super) enum ColumnRole {
    /// A key of the unit other than `stats`.
    Key,
    Stat(Stat),
    Tags(TagColumn),
    /// It holds values, but nothing can read them.
    Unnamed,
}

pub(super) struct RosterColumn {
    pub(super) name: String,
    pub(super) header: Place,
    pub(super) role: ColumnRole,
    /// Another column of the same name.
    pub(super) twin: Option<usize>,
}

pub(super) type RosterColumns = BTreeMap<usize, RosterColumn>;

/// The keys and the stats, by position.
pub(super) fn read(
    table: &HeadedSheet,
    identifying: &[usize],
    rows: &[SheetRow<'_>],
    names: &Names,
    messages: &mut Vec<Diagnostic>,
) -> RosterColumns {
    let HeadedSheet { sheet, header, .. } = table;
    let mut cells = BTreeMap::<usize, IndexMap<SheetCell<'_>, usize, FxBuildHasher>>::new();
    // In a list such as name and level, a column can be a stat as well.
    let is_read = |cell: &SheetCell<'_>| identifying != [cell.column];
    for cell in rows.iter().flat_map(|row| row.cells()).filter(is_read) {
        *cells.entry(cell.column).or_default().entry(cell).or_default() += 1;
    }
    let (mut columns, mut stats, mut prose) = (RosterColumns::new(), Vec::new(), Vec::new());
    for (at, cells) in cells.into_iter().filter(|(at, _)| !header.numbers_rows(*at)) {
        let title = header.titles.get(&at).map(|title| title.place.clone());
        let first = sheet.row(header.below.saturating_sub(1)).number;
        let title = title.unwrap_or_else(|| sheet.place_at(first, at, ""));
        let name = identifier(header.name(at));
        let mut column = RosterColumn { name, header: title, role: ColumnRole::Key, twin: None };
        if KEYS.contains(&&*column.name) {
            columns.extend((!identifying.contains(&at)).then_some((at, column)));
            continue;
        }
        let known = names.stats.find(header.name(at));
        column.name = names.stat(header.name(at));
        let may_be_tags = column.name == "tags" && known.is_none() && !identifying.contains(&at);
        let tags =
            may_be_tags.then(|| TagColumn::new(&Vec::from_iter(cells.keys().copied()), names));
        let contents = ColumnContents::new(&column.name, column.header.text(), cells, names);
        if let Some(tags) = tags.filter(|_| !contents.has_value) {
            column.role = ColumnRole::Tags(tags);
            prose.push((at, column, contents));
            continue;
        }
        let is_prose =
            if is_notes(&column.name) { !contents.has_only_values } else { contents.is_prose() };
        if known.is_none() && is_prose { &mut prose } else { &mut stats }
            .push((at, column, contents));
    }

    let agreed = number::agreed_mark(stats.iter().flat_map(|(.., it)| it.plain_numerals()));
    let taken: HashSet<String> = stats.iter().map(|(_, column, _)| column.name.clone()).collect();
    let read: HashSet<String> = stats.iter().flat_map(|(.., it)| it.mentioned.clone()).collect();
    // So `-` among the `yes` and `no` of a column that the rules read does no harm.
    stats.extend(prose.extract_if(.., |(_, RosterColumn { name, role, .. }, contents)| {
        let is_read = names.mentions.all.contains(name) || read.contains(name);
        if matches!(role, ColumnRole::Tags(_)) && !contents.is_prose() {
            return is_read;
        }
        let is_free = !is_notes(name) && !taken.contains(name) && !names.others.contains(name);
        is_free && (contents.is_mostly_remarked() || is_read)
    }));
    let tags = prose.extract_if(.., |(_, column, _)| matches!(column.role, ColumnRole::Tags(_)));
    columns.extend(tags.map(|(at, column, _)| (at, column)));
    let is_chart = is_chart(table, identifying[0], rows);
    for (at, mut column, contents) in stats {
        column.role = match column.name.is_empty() {
            true => ColumnRole::Unnamed,
            false => ColumnRole::Stat(contents.into_stat(sheet.format, agreed, is_chart)),
        };
        columns.insert(at, column);
    }
    pair_twins(&mut columns);
    prose.retain(|(at, _, contents)| !identifying.contains(at) && !contents.has_only_lists);
    prose.retain(|(_, column, _)| !is_notes(&column.name));
    let prose: Vec<_> = prose.into_iter().map(|(at, column, _)| (at, column)).collect();
    messages.extend(skipped(table, &prose));
    messages.extend(misspelt(&columns, names));
    columns
}

fn is_notes(name: &str) -> bool {
    NOTES.split_whitespace().any(|word| name.split('_').next() == Some(word))
}

/// A sheet without `hp` whose rows are named like its columns, as a chart of elements is.
fn is_chart(table: &HeadedSheet, identifying: usize, rows: &[SheetRow<'_>]) -> bool {
    let titles = table.header.titles.values();
    let titles: FxHashSet<String> = titles.map(|title| identifier(&title.name)).collect();
    let labels = rows.iter().filter_map(|row| row.cell(identifying));
    !titles.contains("hp") && !titles.contains("max_hp") && {
        let shared = labels.filter(|cell| titles.contains(&unit_identifier(cell.text))).count();
        shared >= 2 && shared * 2 > rows.len().min(titles.len() - 1)
    }
}

fn pair_twins(columns: &mut RosterColumns) {
    let mut firsts = HashMap::new();
    for at in columns.keys().copied().collect::<Vec<_>>() {
        let first = *firsts.entry(columns[&at].name.clone()).or_insert(at);
        if first != at {
            columns.entry(at).and_modify(|column| column.twin = Some(first));
            columns.entry(first).and_modify(|column| column.twin = Some(at));
        }
    }
}

fn skipped(table: &HeadedSheet, prose: &[(usize, RosterColumn)]) -> Vec<Diagnostic> {
    let label = |(at, column): &(usize, RosterColumn)| match column.name.is_empty() {
        true => table.sheet.column_label(*at).replace("column ", ""),
        false => format!("`{}`", column.header.text()),
    };
    let remedy = |(at, column): &(usize, RosterColumn)| {
        let key = match column.header.text() {
            "" => format!("{:?}", table.sheet.column_label(*at)),
            bare if bare.chars().all(|it| it.is_ascii_alphanumeric() || it == '_') => {
                bare.to_owned()
            }
            header => format!("{header:?}"),
        };
        format!(
            r#"to skip a column without this note, give the include `columns = {{ {key} = "notes" }}`"#
        )
    };
    let (mut notices, mut others) = (Vec::new(), Vec::new());
    for entry @ (_, column) in prose {
        let message =
            format!("column {} holds text rather than stats, and is skipped", label(entry));
        let notice = Diagnostic::notice(message).at(&column.header);
        match nearest(&column.name, KEYS) {
            Some(key) => notices.push(notice.help(format!("did you mean `{key}`?"))),
            None if prose.len() <= MOST_NOTICES => notices.push(notice.help(remedy(entry))),
            None => others.push(entry),
        }
    }
    if let Some(first) = others.first() {
        let labels: Vec<String> = others.iter().copied().map(label).collect();
        let (sheet, labels) = (&table.sheet.name, labels.join(", "));
        let notice = Diagnostic::notice(format!(
            "these columns of `{sheet}` hold text rather than stats, and are skipped: {labels}"
        ));
        notices.push(notice.help(remedy(first)));
    }
    notices
}

/// A mistake in a header would quietly leave every unit with the default. Short names are all alike.
fn misspelt(columns: &RosterColumns, names: &Names) -> Vec<Diagnostic> {
    let present: HashSet<&str> = columns.values().map(|column| column.name.as_str()).collect();
    let missing = || names.defaults.iter().map(String::as_str).filter(|it| !present.contains(it));
    let mut warnings = Vec::new();
    for column in columns.values().filter(|column| matches!(column.role, ColumnRole::Stat(_))) {
        if column.name.chars().count() > 4
            && names.stats.find(&column.name).is_none()
            && let Some(meant) = nearest(&column.name, missing())
            && strsim::osa_distance(meant, &column.name) == 1
        {
            let message =
                format!("`{}` is a new stat, so `{meant}` keeps its default", column.name);
            let warning = Diagnostic::warning(message).help(format!("did you mean `{meant}`?"));
            warnings.push(warning.at(&column.header));
        }
    }
    warnings
}
