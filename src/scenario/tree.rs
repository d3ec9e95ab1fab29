//! A scenario as written, whatever it was read from: values with their places, not yet understood.

use std::fmt::Debug;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::diagnostic::{Diagnostic, Place, Severity};

/// Keys in the order written.
pub(crate) type Map = IndexMap<String, Node>;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) value: NodeValue,
    pub(crate) place: Place,
    /// Where its key stands; for a list item, the item itself.
    pub(crate) key_place: Place,
    /// It is `None` unless the value comes from a sheet.
    pub(crate) origin: Option<Arc<Origin>>,
}

#[derive(Debug)]
pub(crate) enum Origin {
    /// A cell or a row, with what there is to say of it if the fight needs it.
    Cell(Vec<Diagnostic>),
    /// `[units]`. Its table holds only the units that a file or an option has written to.
    Rosters(Arc<dyn Rows>),
}

/// The rows of a scenario's rosters. They stay out of the tree, so that those which nobody fields
/// cost next to nothing.
pub(crate) trait Rows: Debug + Send + Sync {
    /// Every unit in order, those without a row included.
    fn names(&self) -> Box<dyn Iterator<Item = &str> + '_>;

    /// The unit that the rows of this name make. It is kept for the next time.
    fn get(&self, name: &str) -> Option<&Node>;

    /// Makes a unit of a row, without caching it.
    fn read(&self, name: &str) -> Option<Node>;

    /// The columns of stats.
    fn stats(&self) -> Vec<&str>;

    /// Whether some row has the stat as a percentage or a fraction of 1.
    fn has_shares(&self, stat: &str) -> bool;

    /// Every tag that a row has, once.
    fn tags(&self) -> Vec<&str>;

    /// Every word that a row has as a stat, once and without its quotes.
    fn words(&self) -> Vec<&str>;

    fn has_policies(&self) -> bool;

    /// The remedy, if the unit's sheet seems to have its hit points under another header.
    fn how_to_find_hp(&self, name: &str) -> Option<String>;

    /// Notices of the rows that have values but no name.
    fn unnamed(&self) -> Vec<Diagnostic>;

    /// Notices of every row, column and cell that no fight could use.
    fn passed_over(&self) -> Vec<Diagnostic>;
}

/// The parts of a text that could be names.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_between = |it: char| !unicode_ident::is_xid_continue(it) && !it.is_alphanumeric();
    text.split(is_between).filter(|word| !word.is_empty())
}

#[derive(Clone, Debug)]
pub(crate) enum NodeValue {
    /// Not always finite: TOML has `nan`.
    Number(f64),
    Flag(bool),
    Text(String),
    List(Vec<Node>),
    /// Shared, so that each point of a sweep copies only the tables that it changes.
    Table(Arc<Map>),
}

impl Node {
    pub(crate) fn new(value: NodeValue, place: &Place) -> Self {
        Self { value, place: place.clone(), key_place: place.clone(), origin: None }
    }

    pub(crate) fn cell(value: NodeValue, place: &Place, messages: Vec<Diagnostic>) -> Self {
        Self { origin: Some(Arc::new(Origin::Cell(messages))), ..Self::new(value, place) }
    }

    /// What there is to say if it is needed. Nothing, unless it is a sheet's cell or a roster's row.
    pub(crate) fn messages(&self) -> Option<&[Diagnostic]> {
        if let Origin::Cell(messages) = self.origin.as_deref()? { Some(messages) } else { None }
    }

    /// Why this cell or row cannot be used.
    pub(crate) fn fault(&self) -> Option<&Diagnostic> {
        self.messages()?.iter().find(|message| message.severity == Severity::Error)
    }

    pub(crate) fn rows(&self) -> Option<&Arc<dyn Rows>> {
        if let Origin::Rosters(rows) = self.origin.as_deref()? { Some(rows) } else { None }
    }

    /// The keys of a table, with those of its rows.
    pub(crate) fn keys(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        match self.rows() {
            Some(rows) => rows.names(),
            None => Box::new(self.table().into_iter().flat_map(Map::keys).map(String::as_str)),
        }
    }

    pub(crate) fn table_mut(&mut self) -> Option<&mut Map> {
        match &mut self.value {
            NodeValue::Table(map) => Some(Arc::make_mut(map)),
            _ => None,
        }
    }

    pub(crate) fn table(&self) -> Option<&Map> {
        match &self.value {
            NodeValue::Table(map) => Some(map),
            _ => None,
        }
    }

    pub(crate) fn text(&self) -> Option<&str> {
        match &self.value {
            NodeValue::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        self.table()?.get(key).or_else(|| self.rows()?.get(key))
    }

    /// Wherever a list is expected, one item alone is accepted.
    pub(crate) fn items(&self) -> &[Node] {
        match &self.value {
            NodeValue::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }
}

impl Node {
    /// FNV-1a over the values, which is the same on every platform and in every release.
    pub(crate) fn fingerprint(&self) -> u64 {
        let mut hash = 0xcbf2_9ce4_8422_2325;
        self.output_of(&mut |bytes| {
            for &byte in (bytes.len() as u64).to_le_bytes().iter().chain(bytes) {
                hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
            }
        });
        hash
    }

    fn output_of(&self, eat: &mut impl FnMut(&[u8])) {
        match &self.value {
            NodeValue::Number(number) => eat(format!("n{number}").as_bytes()),
            NodeValue::Flag(flag) => eat(format!("f{flag}").as_bytes()),
            NodeValue::Text(text) => eat(format!("t{text}").as_bytes()),
            NodeValue::List(items) => {
                eat(format!("l{}", items.len()).as_bytes());
                items.iter().for_each(|item| item.output_of(eat));
            }
            NodeValue::Table(map) if let Some(rows) = self.rows() => {
                eat(format!("m{}", rows.names().count()).as_bytes());
                for name in rows.names() {
                    eat(name.as_bytes());
                    let unit = map.get(name).cloned().or_else(|| rows.read(name));
                    unit.inspect(|unit| unit.output_of(eat));
                }
            }
            NodeValue::Table(map) => {
                // No result can come from a bad cell.
                let sound = || map.iter().filter(|(_, node)| node.fault().is_none());
                eat(format!("m{}", sound().count()).as_bytes());
                for (key, node) in sound() {
                    eat(key.as_bytes());
                    node.output_of(eat);
                }
            }
        }
    }
}
