//! How a shard stores the values of varied PATHs.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::analysis::results::Cell;

/// The value of a varied PATH. `Cell` is public, and need not promise a stored form.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredValue {
    Number(f64),
    Text(String),
}

pub(crate) fn write_settings<S: Serializer>(
    cells: &[Cell],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(cells.iter().map(|cell| match cell.number() {
        Some(number) => StoredValue::Number(number),
        None => StoredValue::Text(cell.text().unwrap_or_default().to_owned()),
    }))
}

pub(crate) fn read_settings<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<Cell>, D::Error> {
    let cells = Vec::deserialize(deserializer)?.into_iter().map(|setting| match setting {
        StoredValue::Number(number) => Cell::Number(number),
        StoredValue::Text(text) => Cell::Text(text),
    });
    Ok(cells.collect())
}
