//! From TOML text to a tree.

use std::ops::Range;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::syntax_help;
use crate::diagnostic::{Diagnostic, Place, Source};
use crate::scenario::tree::{Map, Node, NodeValue};

/// Far more than any scenario needs, and little enough for every later stage to recurse.
const MOST_DEPTH: usize = 64;
const LARGEST_EXACT: u64 = 1 << 53;
/// A list of every syntax error can take 200 times the memory of the text.
const MOST_BYTES_FOR_ALL_ERRORS: usize = 256 << 10;

/// The top-level keys of a file, and the place that stands for the file as a whole.
pub(super) fn parse(name: &str, text: String) -> Result<(Map, Place), Vec<Diagnostic>> {
    let source = Arc::new(Source { name: name.to_owned(), text, has_lines: true });
    let table = if source.text.len() > MOST_BYTES_FOR_ALL_ERRORS {
        DeTable::parse(&source.text).map_err(|first| vec![first])
    } else {
        let (table, errors) = DeTable::parse_recoverable(&source.text);
        if errors.is_empty() { Ok(table) } else { Err(errors) }
    };
    let table = table.map_err(|errors| syntax_help::explain(&source, &errors))?;
    let mut reader = DocumentReader { source: &source, offset: 0, errors: Vec::new() };
    let map = reader.table(table.get_ref(), 0);
    if reader.errors.is_empty() { Ok((map, reader.place(0..0))) } else { Err(reader.errors) }
}

/// The text at `place` as one TOML value, if it is one.
pub(in crate::scenario) fn toml_value(place: &Place) -> Option<Node> {
    let value = DeValue::parse(place.text()).ok()?;
    let mut reader =
        DocumentReader { source: &place.source, offset: place.span.start, errors: Vec::new() };
    reader.node(&value, 0).filter(|_| reader.errors.is_empty())
}

struct DocumentReader<'a> {
    source: &'a Arc<Source>,
    /// Where in the source the parser's spans count from.
    offset: usize,
    errors: Vec<Diagnostic>,
}

impl DocumentReader<'_> {
    fn place(&self, span: Range<usize>) -> Place {
        Place {
            source: self.source.clone(),
            span: self.offset + span.start..self.offset + span.end,
        }
    }

    fn table(&mut self, table: &DeTable<'_>, depth: usize) -> Map {
        let entries = table.iter().filter_map(|(key, value)| {
            let node = Node { key_place: self.place(key.span()), ..self.node(value, depth + 1)? };
            Some((key.get_ref().to_string(), node))
        });
        entries.collect()
    }

    fn node(&mut self, value: &Spanned<DeValue<'_>>, depth: usize) -> Option<Node> {
        let place = self.place(value.span());
        match self.value(value.get_ref(), place.text(), depth) {
            Ok(value) => Some(Node::new(value, &place)),
            Err(error) => {
                if self.errors.len() < syntax_help::MOST_ERRORS {
                    self.errors.push(error.at(&place));
                }
                None
            }
        }
    }

    fn value(
        &mut self,
        value: &DeValue<'_>,
        written: &str,
        depth: usize,
    ) -> Result<NodeValue, Diagnostic> {
        if depth > MOST_DEPTH {
            let message = format!("tables and lists are nested more than {MOST_DEPTH} deep");
            return Err(Diagnostic::error(message));
        }
        let needs_quotes = |what: &str| {
            Diagnostic::error(format!("`{written}` {what}"))
                .help(format!("text and formulas need quotes: \"{written}\""))
        };
        Ok(match value {
            DeValue::String(text) => NodeValue::Text(text.to_string()),
            DeValue::Boolean(flag) => NodeValue::Flag(*flag),
            DeValue::Integer(whole) => match i64::from_str_radix(whole.as_str(), whole.radix()) {
                Ok(number) if number.unsigned_abs() <= LARGEST_EXACT => {
                    NodeValue::Number(number as f64)
                }
                Err(cause) if *cause.kind() == std::num::IntErrorKind::InvalidDigit => {
                    return Err(needs_quotes("is not a number"));
                }
                _ => {
                    return Err(Diagnostic::error("this number is too large to be kept exactly")
                        .help("the limit for any value is 1e12"));
                }
            },
            DeValue::Float(number) => NodeValue::Number(
                number.as_str().parse().map_err(|_| needs_quotes("is not a number"))?,
            ),
            DeValue::Datetime(_) => return Err(needs_quotes("reads as a date or a time")),
            DeValue::Array(items) => NodeValue::List(
                items.iter().filter_map(|item| self.node(item, depth + 1)).collect(),
            ),
            DeValue::Table(table) => NodeValue::Table(Arc::new(self.table(table, depth))),
        })
    }
}
