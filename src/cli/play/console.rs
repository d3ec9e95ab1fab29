//! The player's screen and keyboard, or the pipes that stand in for them.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use crate::cli::output::wants_colour;
use crate::diagnostic::{Diagnostic, printable};
use crate::report::text_story;

/// The rest of a longer line is dropped.
const LONGEST_LINE: u64 = 1024;

/// Why a game ends before its battle does.
pub(super) enum Quit {
    /// The player quit, the input ended, or nobody reads the output any more.
    Left,
    Failed(Diagnostic),
}

impl From<Diagnostic> for Quit {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Failed(diagnostic)
    }
}

impl From<io::Error> for Quit {
    fn from(cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::BrokenPipe => Self::Left,
            _ => Diagnostic::error(format!("cannot use standard input or output: {cause}")).into(),
        }
    }
}

pub(super) struct Console {
    colour: bool,
    /// A terminal shows what is typed, and a pipe does not.
    echoes: bool,
}

impl Console {
    pub(super) fn new() -> Self {
        Self { colour: wants_colour(&io::stdout()), echoes: !io::stdin().is_terminal() }
    }

    fn write(&mut self, text: &str) -> Result<(), Quit> {
        let mut out = anstream::stdout().lock();
        out.write_all(text.as_bytes())?;
        Ok(out.flush()?)
    }

    /// Lines that are not indented are headings.
    pub(super) fn show(&mut self, lines: &[String]) -> Result<(), Quit> {
        self.write(&text_story(lines, self.colour))
    }

    pub(super) fn remark(&mut self, text: &str) -> Result<(), Quit> {
        self.show(&[format!("  {text}")])
    }

    pub(super) fn read(&mut self, prompt: &str) -> Result<String, Quit> {
        self.write(&format!("{}> ", printable(prompt)))?;
        let (mut input, mut bytes) = (io::stdin().lock(), Vec::new());
        if input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes)? == 0 {
            self.write("\n")?;
            return Err(self.leave("The input has ended"));
        }
        if bytes.len() as u64 == LONGEST_LINE && !bytes.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
        let line = String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim().to_owned();
        if self.echoes {
            self.write(&format!("{}\n", printable(&line)))?;
        }
        Ok(line)
    }

    pub(super) fn leave(&mut self, why: &str) -> Quit {
        self.write(&format!("{why}, so the battle is left unfinished.\n"))
            .err()
            .unwrap_or(Quit::Left)
    }
}
