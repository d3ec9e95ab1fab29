//! How the figures moved between two runs of one command.

use std::collections::HashMap;

use super::words::{amount, count, percent, points};
use super::{Cell, Report, Table};

const MOST_TOLD: usize = 12;

/// The columns that name a row, in any main table.
const NAMES: [&str; 7] = ["case", "party", "unit", "action", "opponent", "path", "expect"];

/// The columns worth following, and what to call them.
const FIGURES: [(&str, &str); 9] = [
    ("win_rate", "win rate"),
    ("timeout_rate", "timeouts"),
    ("mean_rounds", "rounds"),
    ("figure_value", "figure"),
    ("win_rate_down", "a step down"),
    ("win_rate_up", "a step up"),
    ("win_rate_without", "without it"),
    ("value", "value"),
    ("verdict", "verdict"),
];

/// A heading, then a line for each row of the main table that moved, furthest first.
pub(crate) fn movements(before: &Report, now: &Report) -> Vec<String> {
    let [Some(before), Some(now)] = [before, now].map(|it| it.table(it.main_table())) else {
        return Vec::new();
    };
    let mut earlier: HashMap<String, usize> =
        (0..before.rows.len()).map(|row| (name(before, row), row)).collect();
    let mut moved = Vec::new();
    for row in 0..now.rows.len() {
        let name = name(now, row);
        let Some(was) = earlier.remove(&name) else {
            moved.push((0.0, format!("  {name}: new")));
            continue;
        };
        let cells = |column| before.cell(was, column).zip(now.cell(row, column));
        let changes: Vec<String> = FIGURES
            .iter()
            .filter_map(|&(column, words)| {
                let (was, is) = cells(column)?;
                Some(format!("{words} {}", change(was, is, column.contains("_rate"))?))
            })
            .collect();
        let size = cells("win_rate").and_then(|(was, is)| Some(is.number()? - was.number()?));
        if !changes.is_empty() {
            moved.push((size.unwrap_or(0.0).abs(), format!("  {name}: {}", changes.join(", "))));
        }
    }
    let mut gone: Vec<(String, usize)> = earlier.into_iter().collect();
    gone.sort_by_key(|&(_, row)| row);
    moved.extend(gone.into_iter().map(|(name, _)| (0.0, format!("  {name}: gone"))));
    if moved.is_empty() {
        return vec!["Since the last run, the main figures have not moved.".to_owned()];
    }
    moved.sort_by(|a, b| b.0.total_cmp(&a.0));
    let more = moved.len().saturating_sub(MOST_TOLD) as u64;
    let lines = moved.into_iter().take(MOST_TOLD).map(|(_, line)| line);
    let more = (more > 0).then(|| format!("  … and {} more", count(more)));
    ["Since the last run:".to_owned()].into_iter().chain(lines).chain(more).collect()
}

fn name(table: &Table, row: usize) -> String {
    let parts = NAMES.iter().filter_map(|column| table.cell(row, column)?.text());
    parts.collect::<Vec<_>>().join(", ")
}

/// "62.89% → 75.44% (+12.55 points)", or nothing if both read the same.
fn change(was: &Cell, is: &Cell, is_rate: bool) -> Option<String> {
    let show = |cell: &Cell| match cell.number() {
        Some(number) if is_rate => percent(number),
        Some(number) => amount(number),
        None => cell.text().unwrap_or("none").to_owned(),
    };
    let gap = match (was.number(), is.number()) {
        (Some(was), Some(is)) if is_rate => {
            format!(" ({}{})", if is < was { '-' } else { '+' }, points(is - was))
        }
        _ => String::new(),
    };
    let [was, is] = [was, is].map(show);
    (was != is).then(|| format!("{was} → {is}{gap}"))
}
