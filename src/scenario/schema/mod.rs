//! The scenario format as a JSON Schema, from which editors offer completion and mark mistakes.
//!
//! No key of a scenario is required, because a file may leave any key to the files that it includes.

#[cfg(test)]
mod tests;

use serde_json::{Value, json};

use super::keys::{self, Key, Shape};

pub(crate) fn json_schema() -> Value {
    let mut schema = table(keys::TOP);
    // The draft that most editors know.
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("oddsmith scenario");
    schema["definitions"] = json!({ "step": table(keys::STEP) });
    schema
}

fn schema_of(shape: &Shape) -> Value {
    let (formula, text) = (|| schema_of(&Shape::Formula), || schema_of(&Shape::Text));
    match shape {
        Shape::Formula => json!({ "type": ["string", "number", "boolean"] }),
        Shape::Text => json!({ "type": "string" }),
        Shape::Flag => json!({ "type": "boolean" }),
        Shape::Version => json!({ "enum": [1] }),
        Shape::Choice(words) => json!({ "enum": words }),
        Shape::Suggested(examples) => json!({ "type": "string", "examples": examples }),
        Shape::List(item) => list(schema_of(item)),
        Shape::Named(value) => named(schema_of(value)),
        Shape::Either(one, other) => either(schema_of(one), schema_of(other)),
        Shape::Table(keys) => table(*keys),
        Shape::AnyTable => json!({ "type": "object" }),
        Shape::Include => with(table(keys::INCLUDE), "required", json!(["file"])),
        Shape::Action => table(keys::ACTION.iter().chain(keys::STEP)),
        Shape::Steps => list(json!({ "$ref": "#/definitions/step" })),
        // A dotted key such as `team.points` is a table within the table.
        Shape::Stats => with(
            named(formula()),
            "properties",
            json!({ "team": either(formula(), named(formula())) }),
        ),
        Shape::Members => either(text(), array(list(text()))),
        Shape::LookupTable => either(text(), array(array(formula()))),
    }
}

fn table<'a>(keys: impl IntoIterator<Item = &'a Key>) -> Value {
    let described = |key: &Key| with(schema_of(&key.shape), "description", json!(key.description));
    let properties: Value = keys.into_iter().map(|key| (key.name, described(key))).collect();
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

fn with(mut schema: Value, keyword: &str, value: Value) -> Value {
    schema[keyword] = value;
    schema
}

fn named(value: Value) -> Value {
    json!({ "type": "object", "additionalProperties": value })
}

fn array(item: Value) -> Value {
    json!({ "type": "array", "items": item })
}

fn list(item: Value) -> Value {
    either(item.clone(), array(item))
}

fn either(one: Value, other: Value) -> Value {
    json!({ "anyOf": [one, other] })
}
