//! The keys of all states, stored end to end.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::ids::NodeId;

#[derive(Debug, Default)]
pub(super) struct Keys {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    index: HashTable<NodeId>,
}

fn slice<'a>(bytes: &'a [u8], ends: &[usize], node: NodeId) -> &'a [u8] {
    &bytes[node.index().checked_sub(1).map_or(0, |last| ends[last])..ends[node.index()]]
}

impl Keys {
    pub(super) fn get(&self, node: NodeId) -> &[u8] {
        slice(&self.bytes, &self.ends, node)
    }

    pub(super) fn find(&self, key: &[u8]) -> Option<NodeId> {
        self.index.find(FxBuildHasher.hash_one(key), |&node| self.get(node) == key).copied()
    }

    /// `key` must be new.
    pub(super) fn add(&mut self, key: &[u8]) -> NodeId {
        let Self { bytes, ends, index } = self;
        let node = NodeId::new(ends.len());
        bytes.extend_from_slice(key);
        ends.push(bytes.len());
        index.insert_unique(FxBuildHasher.hash_one(key), node, |&node| {
            FxBuildHasher.hash_one(slice(bytes, ends, node))
        });
        node
    }

    pub(super) fn byte_count(&self) -> usize {
        self.bytes.len()
    }
}
