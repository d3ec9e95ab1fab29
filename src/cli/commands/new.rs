//! `oddsmith new`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::analysis::results::words::command_line;
use crate::cli::output::print;
use crate::diagnostic::{Diagnostic, Error, printable};

struct Example {
    name: &'static str,
    scenario: &'static str,
    /// The name and text of each file that it includes.
    beside: &'static [(&'static str, &'static str)],
}

macro_rules! example {
    ($name:literal $(, $file:literal)*) => {
        Example {
            name: $name,
            scenario: include_str!(concat!("../../../scenarios/", $name, ".toml")),
            beside: &[$(($file, include_str!(concat!("../../../scenarios/", $file)))),*],
        }
    };
}

/// The first is the default.
const EXAMPLES: [Example; 11] = [
    example!("starter"),
    example!("dragon"),
    example!("classes"),
    example!("magic"),
    example!("party"),
    example!("bestiary", "bestiary.csv"),
    example!("gauge"),
    example!("deck"),
    example!("monsters"),
    example!("autobattler"),
    example!("levels", "levels.csv"),
];

/// Give me a file to start from
#[derive(Debug, clap::Args)]
#[command(after_help = "What EXAMPLE can be:
  starter      A short duel with a note on each part
  dragon       A hero, a dragon, a shield and a potion
  classes      Warrior, mage and archer
  magic        Spells, effects, resistances and waves
  party        A d20 encounter, four against five
  bestiary     Units kept in a spreadsheet (two files)
  gauge        A party RPG with a speed gauge and shared skill points
  deck         A deck-builder with energy and block
  monsters     A monster duel with a bench and a type chart
  autobattler  Two lines, summons and triggers on death
  levels       Stats from a growth table (two files)

Examples:
  oddsmith new
  oddsmith new my-fight.toml
  oddsmith new party balance/ambush.toml")]
pub(crate) struct NewArgs {
    /// The example to copy [default: starter]
    example: Option<String>,
    /// A file or a folder; nothing is ever overwritten [default: EXAMPLE.toml]
    path: Option<PathBuf>,
}

impl NewArgs {
    pub(crate) fn execute(&self) -> Result<(), Error> {
        let (example, path) = self.chosen()?;
        let own_name = format!("{}.toml", example.name);
        let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        let path =
            if is_folder || path == Path::new("") { path.join(&own_name) } else { path.into() };

        // The commands in its comments should work on the copy.
        let new_name = printable(&path.file_name().unwrap_or_default().to_string_lossy());
        let quoted = command_line(&[new_name]).replacen("oddsmith ", "", 1);
        let mut files = vec![(path.clone(), example.scenario.replace(&own_name, &quoted))];
        files.extend(
            example.beside.iter().map(|&(name, text)| (path.with_file_name(name), text.into())),
        );
        write_all(&files)?;

        let written: Vec<_> = files.iter().map(|(path, _)| path.to_string_lossy()).collect();
        let next = command_line(&["run".into(), path.to_string_lossy().into()]);
        print(&format!(
            "Wrote {}. Next:\n  {}\n",
            printable(&written.join(" and ")),
            printable(&next)
        ))
    }

    fn chosen(&self) -> Result<(&'static Example, &Path), Diagnostic> {
        let path = self.path.as_deref().unwrap_or(Path::new(""));
        let Some(word) = &self.example else { return Ok((&EXAMPLES[0], path)) };
        let stem = word.strip_suffix(".toml").unwrap_or(word);
        match EXAMPLES.iter().find(|example| example.name.eq_ignore_ascii_case(stem)) {
            Some(example) => Ok((example, path)),
            None if self.path.is_none() && word.contains(['.', '/', '\\']) => {
                Ok((&EXAMPLES[0], Path::new(word)))
            }
            None => Err(Diagnostic::error(format!("there is no example `{word}`"))
                .suggest(word, EXAMPLES.iter().map(|example| example.name))
                .help("to name your own file, end it in .toml: `oddsmith new my-fight.toml`")),
        }
    }
}

/// Writes every file or none.
fn write_all(files: &[(PathBuf, String)]) -> Result<(), Diagnostic> {
    let mut made = Vec::new();
    for (path, text) in files {
        let folder = path.parent().unwrap_or(Path::new(""));
        let written = fs::create_dir_all(folder).and_then(|()| {
            let mut file = File::create_new(path)?;
            made.push(path);
            file.write_all(text.as_bytes())
        });
        if let Err(cause) = written {
            made.iter().for_each(|path| drop(fs::remove_file(path)));
            return Err(refusal(path, &cause));
        }
    }
    Ok(())
}

fn refusal(path: &Path, cause: &io::Error) -> Diagnostic {
    let name = path.display();
    if path.symlink_metadata().is_ok() {
        Diagnostic::error(format!("`{name}` already exists, so nothing was written"))
            .help("name another file or folder: `oddsmith new EXAMPLE PATH`")
    } else {
        Diagnostic::error(format!("cannot write `{name}`: {cause}"))
    }
}
