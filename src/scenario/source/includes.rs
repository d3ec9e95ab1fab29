//! Follows `include` from file to file.
//!
//! Each file is laid down once, after what it includes. So two patches that include the same base
//! both take effect, where a second copy of the base would undo the first patch.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::layers::{self, Layer};
use super::roster::{self, IncludeOptions, RosterFile, RosterFileKind};
use super::text::{self, FileKind};
use super::{Loaded, document, file};
use crate::diagnostic::{Diagnostic, Error, Place, Severity};
use crate::scenario::tree::{Map, Node, NodeValue};

const MOST_DEPTH: usize = 64;
const FORMAT: f64 = 1.0;
const SHEETS: &str = ".csv, .tsv, .txt, .xlsx, .xlsm, .ods or .json";

#[derive(Default)]
pub(super) struct Loader {
    layers: Vec<Layer>,
    /// The chain of files being read: the identity of each, and its name in messages.
    open: Vec<(PathBuf, String)>,
    /// Each file that has been included, with the sheet and the options that were asked for.
    seen: HashSet<(PathBuf, Option<String>, Vec<u64>)>,
    files: Vec<PathBuf>,
    notices: Vec<Diagnostic>,
    errors: Vec<Diagnostic>,
    /// From the names in the rosters, for a scenario file whose encoding is in doubt.
    words: Vec<String>,
}

impl Loader {
    pub(super) fn load(mut self, path: &Path) -> Result<Loaded, Error> {
        if RosterFileKind::of(path).is_some() {
            let name = path.display();
            return Err(Diagnostic::error(format!("`{name}` is a roster, not a scenario"))
                .help("a roster has only units: list it under `include` in a scenario's .toml file")
                .into());
        }
        let root = self.scenario_file(path)?;
        // The only notices so far are of scenario files that are not UTF-8.
        let is_in_doubt = !self.notices.is_empty() && self.words.is_empty();
        let loaded = self.finish(root)?;
        let rows = loaded.tree.get("units").and_then(Node::rows).filter(|_| is_in_doubt);
        let names =
            rows.into_iter().flat_map(|rows| rows.names().filter(|it| rows.read(it).is_some()));
        let words = text::foreign_words(names);
        if words.is_empty() { Ok(loaded) } else { Self { words, ..Self::default() }.load(path) }
    }

    pub(super) fn parse(mut self, name: &str, text: &str) -> Result<Loaded, Error> {
        if text.len() as u64 > file::MOST_BYTES {
            return Err(file::too_large(name).into());
        }
        self.open.push((PathBuf::new(), name.to_owned()));
        let root = self.scenario(name, text::tidy(text), Path::new(""))?;
        self.finish(root)
    }

    fn finish(mut self, root: Place) -> Result<Loaded, Error> {
        if !self.errors.is_empty() {
            return Err(self.errors.into());
        }
        let (top, messages) = layers::flatten(self.layers);
        let (errors, notices): (Vec<_>, Vec<_>) =
            messages.into_iter().partition(|message| message.severity == Severity::Error);
        if !errors.is_empty() {
            return Err(errors.into());
        }
        self.notices.extend(notices);
        let tree = Node::new(NodeValue::Table(Arc::new(top)), &root);
        Ok(Loaded { tree, notices: self.notices, files: self.files })
    }

    fn scenario_file(&mut self, path: &Path) -> Result<Place, Error> {
        let name = path.display().to_string();
        let bytes = file::read(path)?;
        let text = text::decode(&name, &bytes, FileKind::Scenario, &self.words, &mut self.notices)?;
        self.files.push(path.to_owned());
        self.open.push((identity(path), name.clone()));
        let root = self.scenario(&name, text, path.parent().unwrap_or(Path::new("")));
        self.open.pop();
        root
    }

    fn scenario(&mut self, name: &str, text: String, folder: &Path) -> Result<Place, Error> {
        let (mut top, root) = document::parse(name, text)?;
        if let Some(format) = top.shift_remove("format") {
            check_format(&format)?;
        }
        if let Some(includes) = top.shift_remove("include") {
            for entry in last_mentions(includes.items()) {
                if let Err(error) = self.include(entry, folder) {
                    let errors = error.diagnostics.into_iter();
                    self.errors.extend(errors.map(|error| error.or_at(&entry.place)));
                }
            }
        }
        let tables = self.table_files(&top, folder);
        self.layers.push(Layer::Scenario(top, tables));
        Ok(root)
    }

    /// The files that `[tables]` names, each with the name of its table.
    fn table_files(&mut self, top: &Map, folder: &Path) -> Vec<(String, RosterFile)> {
        let entries = top.get("tables").and_then(Node::table).into_iter().flatten();
        let mut files = Vec::new();
        for (name, entry) in
            entries.filter(|(_, it)| it.text().is_some() || it.get("file").is_some())
        {
            match self.table_file(entry, folder) {
                Ok(file) => files.push((name.clone(), file)),
                Err(error) => self.errors.push(error.or_at(&entry.place)),
            }
        }
        files
    }

    fn table_file(&mut self, entry: &Node, folder: &Path) -> Result<RosterFile, Diagnostic> {
        let options = IncludeOptions::of_table(entry)?;
        let path = resolve(folder, roster::split_sheet(&options.file).0);
        let kind = RosterFileKind::of_table(&path).ok_or_else(|| {
            Diagnostic::error(format!("`{}` is not the path of a sheet", options.file))
                .help(format!("a table is a list of rows, or a file whose name ends in {SHEETS}"))
        })?;
        self.sheet_file(path, kind, options, &entry.place)
    }

    fn sheet_file(
        &mut self,
        path: PathBuf,
        kind: RosterFileKind,
        options: IncludeOptions,
        entry: &Place,
    ) -> Result<RosterFile, Diagnostic> {
        let file = RosterFile::read(&path, kind, options, entry)?;
        if !self.files.contains(&path) {
            self.files.push(path);
        }
        Ok(file)
    }

    fn include(&mut self, entry: &Node, folder: &Path) -> Result<(), Error> {
        let options = IncludeOptions::read(entry)?;
        let (written, sheet) = roster::split_sheet(&options.file);
        let path = resolve(folder, written);
        let identity = identity(&path);
        if let Some(first) = self.open.iter().position(|(open, _)| *open == identity) {
            let names: Vec<&str> = self.open[first..].iter().map(|(_, name)| &**name).collect();
            let circle = format!("{} → {}", names.join(" → "), names[0]);
            let error = Diagnostic::error(format!("files include each other: {circle}"));
            return Err(error.help("move what they share into a file of its own").into());
        }
        let mut settings = entry.table().into_iter().flatten().filter(|(key, _)| *key != "file");
        let fingerprints = settings.clone().map(|(_, node)| node.fingerprint()).collect();
        if !self.seen.insert((identity, sheet.map(str::to_owned), fingerprints)) {
            return Ok(());
        }
        if self.open.len() > MOST_DEPTH {
            let message = format!("includes are nested deeper than the limit of {MOST_DEPTH}");
            return Err(Diagnostic::error(message).help("list the files side by side").into());
        }
        let kind = if entry.table().is_some() {
            RosterFileKind::of_table(&path)
        } else {
            RosterFileKind::of(&path)
        };
        let Some(kind) = kind else {
            let Some((key, node)) = settings.next() else {
                return self.scenario_file(&path).map(drop);
            };
            let error =
                Diagnostic::error(format!("`{key}` is for rosters, and `{written}` is none"));
            let remedy = format!("a roster's name ends in {SHEETS}");
            return Err(error.at(&node.key_place).help(remedy).into());
        };
        let file = self.sheet_file(path, kind, options, &entry.place)?;
        self.layers.push(Layer::Roster(file));
        Ok(())
    }
}

/// A scenario written on Windows must open everywhere.
fn resolve(folder: &Path, written: &str) -> PathBuf {
    folder.join(written.replace('\\', "/"))
}

/// What tells one file from another, by whatever path it was reached.
fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// A file listed twice counts where it is listed last, since later files win.
fn last_mentions(entries: &[Node]) -> Vec<&Node> {
    let mut seen = HashSet::new();
    let is_last = |entry: &&Node| seen.insert(entry.fingerprint());
    let mut last: Vec<&Node> = entries.iter().rev().filter(is_last).collect();
    last.reverse();
    last
}

fn check_format(format: &Node) -> Result<(), Diagnostic> {
    let error = match format.value {
        NodeValue::Number(FORMAT) => return Ok(()),
        NodeValue::Number(number) if number > FORMAT && number.is_finite() => {
            Diagnostic::error(format!("this file is in format {number}, which is too new"))
                .help(format!("this oddsmith reads format {FORMAT}; upgrade it to read the file"))
        }
        _ => Diagnostic::error("`format` must be the number of a file format")
            .help(format!("write `format = {FORMAT}`, or leave it out")),
    };
    Err(error.at(&format.place))
}
