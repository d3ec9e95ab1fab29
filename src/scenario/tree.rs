//! A scenario as written, whatever it was read from: values with their places, not yet understood.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::diagnostic::Place;

/// Keys in the order written.
pub(crate) type Map = IndexMap<String, Node>;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) value: Value,
    pub(crate) place: Place,
    /// Where its key stands; for a list item, the item itself.
    pub(crate) key_place: Place,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    /// Not always finite: TOML has `nan`.
    Number(f64),
    Flag(bool),
    Text(String),
    List(Vec<Node>),
    /// Shared, so that each point of a sweep copies only the tables that it changes.
    Table(Arc<Map>),
}

impl Node {
    pub(crate) fn new(value: Value, place: &Place) -> Self {
        Self { value, place: place.clone(), key_place: place.clone() }
    }

    pub(crate) fn table(&self) -> Option<&Map> {
        match &self.value {
            Value::Table(map) => Some(map),
            _ => None,
        }
    }

    pub(crate) fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        self.table()?.get(key)
    }

    /// Wherever a list is expected, one item alone is accepted.
    pub(crate) fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }
}

impl Node {
    /// FNV-1a over the values, which is the same on every platform and in every release.
    pub(crate) fn fingerprint(&self) -> u64 {
        let mut hash = 0xcbf2_9ce4_8422_2325;
        self.digest(&mut |bytes| {
            for &byte in (bytes.len() as u64).to_le_bytes().iter().chain(bytes) {
                hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
            }
        });
        hash
    }

    fn digest(&self, eat: &mut impl FnMut(&[u8])) {
        match &self.value {
            Value::Number(number) => eat(format!("n{number}").as_bytes()),
            Value::Flag(flag) => eat(format!("f{flag}").as_bytes()),
            Value::Text(text) => eat(format!("t{text}").as_bytes()),
            Value::List(items) => {
                eat(format!("l{}", items.len()).as_bytes());
                items.iter().for_each(|item| item.digest(eat));
            }
            Value::Table(map) => {
                eat(format!("m{}", map.len()).as_bytes());
                for (key, node) in map.iter() {
                    eat(key.as_bytes());
                    node.digest(eat);
                }
            }
        }
    }
}
