//! Messages about users' input: what is wrong, where, and what to do about it.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// More messages than this bury the first, which is usually the cause of the rest.
const MOST_SHOWN: usize = 30;

/// Text that a user wrote.
#[derive(Debug)]
pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) text: String,
    /// False for an option or a roster cell, whose `name` already says where it is.
    pub(crate) has_lines: bool,
}

/// A stretch of a [`Source`], in bytes.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub(crate) source: Arc<Source>,
    pub(crate) span: Range<usize>,
}

impl Place {
    /// The whole of a short text that is not in a file, such as an option's value.
    pub(crate) fn detached(name: impl Into<String>, text: impl Into<String>) -> Self {
        let (name, text) = (name.into(), text.into());
        let span = 0..text.len();
        let source = Arc::new(Source { name, text, has_lines: false });
        Self { source, span }
    }

    pub(crate) fn text(&self) -> &str {
        self.source.text.get(self.span.clone()).unwrap_or_default()
    }

    /// Narrows to `part` of `value`, the string written here, unless escapes hide where that is.
    pub(crate) fn within(&self, value: &str, part: Range<usize>) -> Self {
        const LONGEST_SOUGHT: usize = 1000;
        let written = self.text();
        let start = match written.len().checked_sub(value.len()) {
            _ if value.len() <= LONGEST_SOUGHT => written.find(value),
            // A search for each part of a huge formula would take minutes. Go by the quotes round it.
            Some(0) => Some(0),
            Some(2) => Some(1),
            _ => None,
        };
        let span = match start {
            Some(at) => self.span.start + at + part.start..self.span.start + at + part.end,
            None => self.span.clone(),
        };
        Self { source: self.source.clone(), span }
    }
}

/// A stored place keeps only the lines that a message about it would show.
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

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.source.name)?;
        if self.source.has_lines {
            let before = self.source.text.get(..self.span.start).unwrap_or_default();
            write!(out, ":{}", before.matches('\n').count() + 1)?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Severity {
    Error,
    Warning,
    Notice,
}

/// One message.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Diagnostic {
    pub(crate) severity: Severity,
    pub(crate) message: String,
    pub(crate) place: Option<Place>,
    pub(crate) help: Vec<String>,
    /// The fielded unit whose roster row is the cause.
    #[serde(skip)]
    pub(crate) row: Option<Box<str>>,
    #[serde(skip)]
    pub(crate) kind: ErrorKind,
}

impl Diagnostic {
    fn new(severity: Severity, message: String) -> Self {
        Self {
            severity,
            message,
            place: None,
            help: Vec::new(),
            row: None,
            kind: ErrorKind::Invalid,
        }
    }

    pub(crate) fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message.into())
    }

    pub(crate) fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message.into())
    }

    pub(crate) fn notice(message: impl Into<String>) -> Self {
        Self::new(Severity::Notice, message.into())
    }

    pub(crate) fn cancelled() -> Self {
        Self::error("the work was cancelled").of_kind(ErrorKind::Cancelled)
    }

    pub(crate) fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    pub(crate) fn at(mut self, place: &Place) -> Self {
        self.place = Some(place.clone());
        self
    }

    /// The place for a message that has no better one.
    pub(crate) fn or_at(self, place: &Place) -> Self {
        if self.place.is_some() { self } else { self.at(place) }
    }

    pub(crate) fn help(mut self, remedy: impl Into<String>) -> Self {
        self.help.push(remedy.into());
        self
    }

    /// Adds "did you mean" for the nearest of `known`, or else lists them.
    pub(crate) fn suggest<'a>(self, wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        const MOST_LISTED: usize = 24;
        let known: Vec<&str> = known.into_iter().collect();
        match nearest(wrong, known.iter().copied()) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None if known.is_empty() => self,
            None => {
                let more = if known.len() > MOST_LISTED { ", …" } else { "" };
                let listed = known[..known.len().min(MOST_LISTED)].join(", ");
                self.help(format!("the choices are: {listed}{more}"))
            }
        }
    }

    pub(crate) fn render(&self, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Notice => Level::NOTE,
        };
        let mut group =
            Group::with_title(level.primary_title(printable(&cut(&self.message, 2000))));
        match &self.place {
            Some(Place { source, span }) if source.has_lines => {
                let text = &source.text;
                let span = text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end);
                let snippet = Snippet::source(text).path(printable(&source.name));
                group = group.element(snippet.annotation(AnnotationKind::Primary.span(span)));
            }
            Some(Place { source, .. }) => {
                let origin = printable(&format!("{}: {}", source.name, cut(&source.text, 200)));
                group = group.element(Level::NOTE.with_name("in").message(origin));
            }
            None => {}
        }
        let remedies = self.help.iter().map(|remedy| Level::HELP.message(printable(remedy)));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group.elements(remedies)])
    }
}

/// The start of a text that may quote any amount of input.
fn cut(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The message on one line, for reports.
impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)?;
        if let Some(place) = &self.place {
            write!(out, " ({place})")?;
        }
        self.help.iter().try_for_each(|remedy| write!(out, "; {remedy}"))
    }
}

/// The one of `known` that `wrong` is most likely a typo for.
pub(crate) fn nearest<'a>(
    wrong: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let wrong = wrong.to_lowercase();
    let length = wrong.chars().count();
    let most_edits = (length / 3).clamp(1, 8);
    known
        .into_iter()
        .filter(|name| length <= 100 && name.chars().count().abs_diff(length) <= most_edits)
        .map(|name| (strsim::osa_distance(&wrong, &name.to_lowercase()), name))
        .filter(|&(edits, _)| edits <= most_edits && edits < length)
        .min_by_key(|&(edits, _)| edits)
        .map(|(_, name)| name)
}

/// Users' text with the characters that could steer a terminal spelt out.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter.is_control()
            || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown
}

/// What sort of thing went wrong, for a program to act on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file is missing or cannot be read, or threads cannot be started.
    Io,
    /// There is a mistake in the scenario, in a change to it, or in an argument.
    #[default]
    Invalid,
    /// A battle met a mistake in the scenario, such as a division by zero or an endless turn.
    Battle,
    /// A player or a policy written in Rust made a choice that was not open to it.
    Decision,
    /// The fight cannot be solved within the limits of memory and work. It can still be sampled.
    TooLarge,
    /// It takes a Cargo feature that was left out, or would mean solving `expert` or a policy written in Rust.
    Unsupported,
    /// [`Monitor::cancel`](crate::Monitor::cancel) was called.
    Cancelled,
}

/// Why something could not be done. It displays as messages fit for the user, each with its place.
#[derive(Clone, Debug)]
pub struct Error {
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// The kind of its first message.
    pub fn kind(&self) -> ErrorKind {
        let first = self.diagnostics.iter().find(|message| message.severity == Severity::Error);
        first.map(|message| message.kind).unwrap_or_default()
    }

    pub(crate) fn render(&self, colour: bool) -> String {
        let shown = self.diagnostics.iter().take(MOST_SHOWN);
        let mut parts: Vec<String> = shown.map(|message| message.render(colour)).collect();
        if self.diagnostics.len() > MOST_SHOWN {
            parts.push(format!("… and {} more", self.diagnostics.len() - MOST_SHOWN));
        }
        parts.join("\n\n")
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        vec![diagnostic].into()
    }
}

impl From<Vec<Diagnostic>> for Error {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self { diagnostics }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.render(false))
    }
}

impl std::error::Error for Error {}
