//! Runs the program as a user would.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use oddsmith::{Report, TableName};
use serde_json::Value;

/// One hit ends it. With chances `p` and `q` to hit, `a` wins `p / (p + q - pq)` of battles.
pub(crate) const COIN_DUEL: &str = r#"
teams = { left = "a", right = "b" }
units.a = { stats = { hp = 1, aim = 0.5 }, actions = "attack" }
units.b = { stats = { hp = 1, aim = 0.5 }, actions = "attack" }
actions.attack = { hit = "aim", damage = 1 }
"#;

/// The project's top folder.
pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Runs `oddsmith` in the project's top folder. The line is split as a shell would split it.
pub(crate) fn oddsmith(line: &str) -> Outcome {
    run_in(root(), line, "")
}

pub(crate) fn command(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_oddsmith"));
    command.current_dir(folder).args(words(line));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Runs it in any folder, with this text on its standard input.
pub(crate) fn run_in(folder: &Path, line: &str, input: &str) -> Outcome {
    let mut child = command(folder, line).spawn().unwrap();
    // It may have ended without reading.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    Outcome::of(line, child)
}

/// Splits at spaces outside single or double quotes.
pub(crate) fn words(line: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for letter in line.chars() {
        match quote {
            None if letter.is_whitespace() => words.extend(word.take()),
            None if "'\"".contains(letter) => {
                (quote, _) = (Some(letter), word.get_or_insert_default())
            }
            Some(open) if open == letter => quote = None,
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.into_iter().chain(word).collect()
}

#[derive(Debug)]
pub(crate) struct Outcome {
    line: String,
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Outcome {
    /// Waits for its end. The status is 130 if Ctrl-C ended it, as in a shell, and -1 for any other signal.
    pub(crate) fn of(line: &str, child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        #[cfg(unix)]
        let is_interrupted =
            std::os::unix::process::ExitStatusExt::signal(&output.status) == Some(2);
        #[cfg(not(unix))]
        let is_interrupted = false;
        Self {
            line: line.to_owned(),
            status: output.status.code().unwrap_or(if is_interrupted { 130 } else { -1 }),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "oddsmith {}\n{}{}", self.line, self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn succeeds(self) -> Self {
        self.exits(0)
    }

    /// Status 2, with these words in the message.
    #[track_caller]
    #[allow(clippy::wrong_self_convention, reason = "it is one of a chain of assertions")]
    pub(crate) fn is_refused(self, words: &str) -> Self {
        self.exits(2).warns(words)
    }

    /// Standard output has these words, wherever its lines break.
    #[track_caller]
    pub(crate) fn says(self, words: &str) -> Self {
        assert!(flowed(&self.stdout).contains(words), "no `{words}` in:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub(crate) fn warns(self, words: &str) -> Self {
        assert!(flowed(&self.stderr).contains(words), "no `{words}` in:\n{}", self.stderr);
        self
    }

    /// The output of `--format json`.
    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        let json = serde_json::from_str(&self.stdout);
        json.unwrap_or_else(|_| panic!("oddsmith {} gave no JSON:\n{}", self.line, self.stderr))
    }

    #[track_caller]
    pub(crate) fn rows(&self, table: &str) -> Vec<Value> {
        self.json()["tables"][table].as_array().expect("the table is there").clone()
    }
}

fn flowed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub(crate) fn number(row: &Value, column: &str) -> f64 {
    row[column].as_f64().unwrap_or_else(|| panic!("no number `{column}` in {row}"))
}

/// A number in the first row whose cells after `case` begin with these names.
#[track_caller]
pub(crate) fn figure(report: &Report, table: TableName, names: &[&str], column: &str) -> f64 {
    let found = report.table(table).and_then(|table| {
        let row = table.rows().position(|row| {
            names.iter().zip(&row[1..]).all(|(name, cell)| cell.text() == Some(name))
        })?;
        table.cell(row, column)?.number()
    });
    found.unwrap_or_else(|| panic!("no {column} of {names:?} in {table}"))
}

/// A column of text.
#[track_caller]
pub(crate) fn column<'a>(rows: &'a [Value], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str().expect("the cell is text")).collect()
}

#[track_caller]
pub(crate) fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}

/// A temporary folder for scenarios and results.
pub(crate) struct Folder(tempfile::TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With a copy of each shipped scenario in it.
    pub(crate) fn with_scenarios() -> Self {
        let folder = Self::new();
        for file in std::fs::read_dir(root().join("scenarios")).unwrap().map(Result::unwrap) {
            std::fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
        }
        folder
    }

    pub(crate) fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path().join(name)).unwrap()
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.path().join(name);
        std::fs::write(&path, text).unwrap();
        path
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub(crate) fn oddsmith(&self, line: &str) -> Outcome {
        run_in(self.path(), line, "")
    }
}
