//! The invented games test only the keys that they use, so they must use every key that can affect a battle.

use std::collections::BTreeSet;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;

use super::invent::{Size, invent_sized};
use super::{NAMES, TAPE_LENGTH};
use crate::support::oddsmith;

const SECTIONS: [&str; 6] = ["units", "actions", "effects", "policies", "teams", "rules"];

/// Keys are named by their path without the user's own names, as in `units.deck.draw` and `step.damage`.
struct Schema(Value);

impl Schema {
    fn step(&self) -> &Value {
        &self.0["definitions"]["step"]
    }

    fn name(&self, owner: &str, key: &str) -> String {
        // An action may hold the keys of its one step.
        let is_step = owner == "actions" && self.step()["properties"].get(key).is_some();
        format!("{}.{key}", if is_step { "step" } else { owner })
    }

    fn list(&self, shape: &Value, owner: &str, keys: &mut BTreeSet<String>) {
        for (key, inner) in shape["properties"].as_object().into_iter().flatten() {
            let name = self.name(owner, key);
            self.list(inner, &name, keys);
            keys.insert(name);
        }
        let parts = ["items", "additionalProperties"].into_iter().filter_map(|it| shape.get(it));
        parts.chain(alternatives(shape)).for_each(|inner| self.list(inner, owner, keys));
    }

    fn find(&self, shape: &Value, owner: &str, value: &toml::Value, keys: &mut BTreeSet<String>) {
        if let Some(reference) = shape.get("$ref") {
            assert_eq!(reference, "#/definitions/step");
            return self.find(self.step(), "step", value, keys);
        }
        alternatives(shape).for_each(|inner| self.find(inner, owner, value, keys));
        for item in value.as_array().into_iter().flatten() {
            self.find(&shape["items"], owner, item, keys);
        }
        for (key, value) in value.as_table().into_iter().flatten() {
            if let Some(inner) = shape["properties"].get(key) {
                let name = self.name(owner, key);
                self.find(inner, &name, value, keys);
                keys.insert(name);
            } else {
                self.find(&shape["additionalProperties"], owner, value, keys);
            }
        }
    }
}

fn alternatives(shape: &Value) -> impl Iterator<Item = &Value> {
    shape["anyOf"].as_array().into_iter().flatten()
}

#[test]
fn the_invented_games_use_every_key() {
    let schema = Schema(oddsmith("schema").succeeds().json());
    let sections = SECTIONS.map(|name| (name, &schema.0["properties"][name]));
    let (mut all, mut used) = (BTreeSet::new(), BTreeSet::new());
    schema.list(schema.step(), "step", &mut all);
    sections.iter().for_each(|(name, shape)| schema.list(shape, name, &mut all));
    for key in ["step.miss", "units.deck.keep", "effects.on.kill", "teams.active"] {
        assert!(all.contains(key), "`{key}` was not found in the schema");
    }

    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    for size in [Size::Small, Size::Large].repeat(200) {
        let mut tape = [0; TAPE_LENGTH];
        random.fill_bytes(&mut tape);
        let game: toml::Table = invent_sized(&tape, NAMES, size).text.parse().unwrap();
        sections.iter().for_each(|(name, shape)| schema.find(shape, name, &game[*name], &mut used));
    }
    let unused: Vec<&String> = all.difference(&used).collect();
    assert!(unused.is_empty(), "no invented game uses {unused:?}: add them to mechanics.rs");
}
