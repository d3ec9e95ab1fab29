//! A column of tags.

use indexmap::IndexSet;

use super::names::{Names, word_of};
use super::sheet::{SheetCell, Stored};
use crate::formula::{is_identifier, is_reserved};

const SEPARATORS: [char; 8] = [',', ';', '|', '/', '\n', '，', '；', '、'];

pub(super) struct TagColumn {
    /// No cell has a separator, so spaces do its work.
    is_spaced: bool,
    pub(super) all: IndexSet<String>,
}

impl TagColumn {
    pub(super) fn new(cells: &[SheetCell<'_>], names: &Names) -> Self {
        let is_list = |cell: &SheetCell<'_>| {
            cell.stored == Stored::Texts || listed(*cell).contains(SEPARATORS)
        };
        let mut tags = Self { is_spaced: !cells.iter().any(is_list), all: IndexSet::new() };
        tags.all = cells.iter().flat_map(|&cell| tags.of(cell, names)).collect();
        tags
    }

    /// What no formula could name, such as `-`, is no tag.
    pub(super) fn of(&self, cell: SheetCell<'_>, names: &Names) -> IndexSet<String> {
        let spelt = |typed: &str| names.tags.find(typed).map_or_else(|| word_of(typed), Into::into);
        let mut tags = IndexSet::new();
        for typed in listed(cell).split(SEPARATORS) {
            let whole = spelt(typed);
            match self.is_spaced && !names.mentions.all.contains(&whole) {
                true => tags.extend(typed.split_whitespace().map(spelt)),
                false => _ = tags.insert(whole),
            }
        }
        tags.retain(|tag| is_identifier(tag) && !is_reserved(tag));
        tags
    }
}

fn listed(cell: SheetCell<'_>) -> &str {
    let is_text = matches!(cell.stored, Stored::Text | Stored::Texts);
    if is_text && !cell.text.eq_ignore_ascii_case("n/a") { cell.text } else { "" }
}
