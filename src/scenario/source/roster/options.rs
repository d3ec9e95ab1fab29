//! An entry of `include` or `[tables]`: a path, or a table that also says how to read the sheet.

use encoding_rs::Encoding;

use super::sheet::Purpose;
use crate::diagnostic::Diagnostic;
use crate::scenario::keys;
use crate::scenario::tree::{Node, NodeValue};

/// How an entry of `include` says to read its sheet. Each node holds text.
#[derive(Default)]
pub(in crate::scenario::source) struct IncludeOptions {
    /// The path, as it is written.
    pub(in crate::scenario::source) file: String,
    pub(super) unit: Vec<Node>,
    pub(super) extends: Option<Node>,
    /// Each header, with its new name.
    pub(super) renamed: Vec<(String, Node)>,
    /// The headers that are given for a sheet that has none.
    pub(super) headers: Vec<Node>,
    pub(super) encoding: Option<&'static Encoding>,
    pub(super) purpose: Purpose,
}

impl IncludeOptions {
    pub(in crate::scenario::source) fn read(entry: &Node) -> Result<Self, Diagnostic> {
        let file = entry.get("file").unwrap_or(entry);
        let mut options = Self::default();
        for (key, node) in entry.table().into_iter().flatten() {
            match (key.as_str(), &node.value) {
                ("file", _) => {}
                ("unit", _) => options.unit = texts(node.items(), "unit = \"Monster\"")?,
                ("extends", _) => options.extends = Some(text(node, "extends = \"base\"")?),
                ("columns", NodeValue::Table(table)) => {
                    for (header, name) in table.iter() {
                        let name = text(name, "columns = { \"Hit Points\" = \"hp\" }")?;
                        options.renamed.push((header.clone(), name));
                    }
                }
                ("columns", _) => {
                    options.headers = texts(node.items(), "columns = [\"unit\", \"hp\"]")?;
                }
                ("encoding", _) => options.encoding = Some(encoding(node)?),
                _ => {
                    let error = Diagnostic::error(format!("an include has no key `{key}`"));
                    return Err(error.at(&node.key_place).suggest(key, keys::names(keys::INCLUDE)));
                }
            }
        }
        // A name for one column wins over a name for all those with its header.
        options.renamed.sort_by_key(|(header, _)| position(header).is_some());
        options.file = path(file).filter(|path| !path.trim().is_empty()).ok_or_else(|| {
            Diagnostic::error("`include` takes paths in quotes, or tables with a `file`").help(
                "for example: include = [\"rules.toml\", { file = \"monsters.csv\", unit = \"Monster\" }]",
            )
        })?;
        Ok(options)
    }

    /// Reads the options of an entry of `[tables]`.
    pub(in crate::scenario::source) fn of_table(entry: &Node) -> Result<Self, Diagnostic> {
        const KEYS: [&str; 2] = ["file", "encoding"];
        let mut keys = entry.table().into_iter().flatten();
        if let Some((key, node)) = keys.find(|(key, _)| !KEYS.contains(&key.as_str())) {
            let error = Diagnostic::error(format!("a table's file has no key `{key}`"));
            return Err(error.at(&node.key_place).suggest(key, KEYS));
        }
        let file = path(entry.get("file").unwrap_or(entry)).unwrap_or_default();
        let encoding = entry.get("encoding").map(encoding).transpose()?;
        Ok(Self { file, encoding, purpose: Purpose::Table, ..Self::default() })
    }

    /// The headers that the entry speaks of.
    pub(super) fn mentioned(&self) -> impl Iterator<Item = &str> {
        let renamed = self.renamed.iter().map(|(header, _)| header.as_str());
        self.unit.iter().filter_map(Node::text).chain(renamed).filter(|it| position(it).is_none())
    }
}

/// `column C` as 2. It tells apart columns whose headers are alike or empty.
pub(super) fn position(text: &str) -> Option<usize> {
    let letters =
        text.strip_prefix("column ").filter(|letters| (1..=3).contains(&letters.len()))?;
    let number = letters.bytes().try_fold(0, |number, letter| {
        letter.is_ascii_uppercase().then(|| number * 26 + usize::from(letter - b'A') + 1)
    });
    Some(number? - 1)
}

/// In double quotes, TOML takes the `\t` of `data\trolls.csv` for a tab, which no path holds.
fn path(node: &Node) -> Option<String> {
    let text = node.text()?;
    Some(match text.contains(char::is_control) {
        true => node.place.text().trim_matches('"').to_owned(),
        false => text.to_owned(),
    })
}

fn text(node: &Node, example: &str) -> Result<Node, Diagnostic> {
    node.text().map(|_| node.clone()).ok_or_else(|| {
        let error = Diagnostic::error("this must be text in quotes").at(&node.place);
        error.help(format!("for example: {example}"))
    })
}

fn texts(nodes: &[Node], example: &str) -> Result<Vec<Node>, Diagnostic> {
    nodes.iter().map(|node| text(node, example)).collect()
}

fn encoding(node: &Node) -> Result<&'static Encoding, Diagnostic> {
    let label = node.text().unwrap_or(node.place.text());
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Diagnostic::error(format!("there is no encoding `{label}`")).at(&node.place).help(
            "write a label such as \"utf-8\", \"windows-1252\", \"windows-1251\", \"gbk\" or \"shift_jis\"",
        )
    })
}
