//! How a shard stores the things that it cannot store as they are.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::analysis::Cell;
use crate::diagnostic::{Place, Source};

/// A place keeps only the lines that a message about it would show.
#[derive(Serialize, Deserialize)]
struct Excerpt {
    name: String,
    /// How many lines go before it. An option or a cell has none to count.
    lines_before: Option<u32>,
    text: String,
    span: [usize; 2],
}

impl Serialize for Place {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Source { name, text, has_lines } = &*self.source;
        let (from, to) =
            (text.floor_char_boundary(self.span.start), text.ceil_char_boundary(self.span.end));
        let start = text[..from].rfind('\n').filter(|_| *has_lines).map_or(0, |at| at + 1);
        let end = text[to..].find('\n').filter(|_| *has_lines).map_or(text.len(), |at| to + at + 1);
        let excerpt = Excerpt {
            name: name.clone(),
            lines_before: has_lines.then(|| text[..start].matches('\n').count() as u32),
            text: text[start..end].to_owned(),
            span: [from - start, to - start],
        };
        excerpt.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Place {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Excerpt { name, lines_before, text, span } = Excerpt::deserialize(deserializer)?;
        let before = lines_before.unwrap_or(0) as usize;
        let text = "\n".repeat(before) + &text;
        let source = Arc::new(Source { name, text, has_lines: lines_before.is_some() });
        Ok(Self { source, span: before + span[0]..before + span[1] })
    }
}

/// The value of a varied PATH. `Cell` is public, and need not promise a stored form.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Setting {
    Number(f64),
    Text(String),
}

pub(in crate::analysis) fn write_settings<S: Serializer>(
    cells: &[Cell],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(cells.iter().map(|cell| match cell.number() {
        Some(number) => Setting::Number(number),
        None => Setting::Text(cell.text().unwrap_or_default().to_owned()),
    }))
}

pub(in crate::analysis) fn read_settings<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<Cell>, D::Error> {
    let cells = Vec::deserialize(deserializer)?.into_iter().map(|setting| match setting {
        Setting::Number(number) => Cell::Number(number),
        Setting::Text(text) => Cell::Text(text),
    });
    Ok(cells.collect())
}
