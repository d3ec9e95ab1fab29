mod includes;
mod rosters;
mod syntax;
#[cfg(feature = "cli")]
mod tables;
mod words;
#[cfg(feature = "cli")]
mod workbooks;

use std::fs;

use serde_json::{Value as Json, json};

use super::{Loaded, load};
use crate::diagnostic::{Diagnostic, Error};
use crate::scenario::tree::{Node, NodeValue};

/// A tree without its places. Whole numbers come out as integers, as `json!` writes them.
pub(in crate::scenario) fn plain(node: &Node) -> Json {
    match &node.value {
        NodeValue::Number(number) if number.fract() == 0.0 => json!(*number as i64),
        NodeValue::Number(number) => json!(number),
        NodeValue::Flag(flag) => json!(flag),
        NodeValue::Text(text) => json!(text),
        NodeValue::List(items) => items.iter().map(plain).collect(),
        NodeValue::Table(_) => {
            node.keys().map(|key| (key, plain(node.get(key).unwrap()))).collect()
        }
    }
}

/// Messages one to a line, each with its place and its remedies.
pub(in crate::scenario) fn lines(messages: &[Diagnostic]) -> String {
    messages.iter().map(|message| format!("{message}\n")).collect()
}

#[track_caller]
pub(in crate::scenario) fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in: {text}");
    }
}

/// Writes the files into a new folder, and loads the first.
fn load_files(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Result<Loaded, Error> {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name.as_ref());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    load(&folder.path().join(files[0].0.as_ref()))
}

/// Loads a scenario of `rest` that includes one roster.
fn with_roster(entry: &str, content: impl AsRef<[u8]>, rest: &str) -> Result<Loaded, Error> {
    let main = format!("include = '{entry}'\n{rest}");
    let name = entry.split('#').next().unwrap();
    load_files(&[("main.toml", main.as_bytes()), (name, content.as_ref())])
}

#[track_caller]
fn tree(loaded: Result<Loaded, Error>) -> Json {
    plain(&loaded.unwrap_or_else(|error| panic!("{error}")).tree)
}

#[track_caller]
fn errors(loaded: Result<Loaded, Error>) -> String {
    lines(&loaded.map(|loaded| plain(&loaded.tree)).unwrap_err().diagnostics)
}

/// What there is to say of the rosters' rows and cells, if a fight needs them all.
#[track_caller]
fn held(loaded: Result<Loaded, Error>) -> String {
    fn within(node: &Node) -> String {
        let inner = node.keys().map(|key| within(node.get(key).unwrap()));
        lines(node.messages().unwrap_or_default()) + &inner.collect::<String>()
    }
    within(&loaded.unwrap_or_else(|error| panic!("{error}")).tree)
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}
