//! Turns the TOML parser's complaints into messages that show the fix.

use std::ops::Range;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Place, Source};

pub(super) const MOST_ERRORS: usize = 100;
/// A longer line was not typed by hand, and would drown the message that repeats it.
const LONGEST_MENDED: usize = 400;
const CURLY_QUOTES: [char; 8] = ['“', '”', '„', '«', '»', '‘', '’', '‚'];

/// One message for each line at fault: the parser's further complaints there follow from the first.
pub(super) fn explain(source: &Arc<Source>, errors: &[toml::de::Error]) -> Vec<Diagnostic> {
    let text = &source.text;
    let mut errors: Vec<_> =
        errors.iter().map(|error| (error.span().unwrap_or(0..0), error.message())).collect();
    errors.sort_by_key(|(span, _)| span.start);
    let mut messages = Vec::new();
    let mut next_line = 0;
    for (span, complaint) in errors {
        let at = text.floor_char_boundary(span.start);
        if at < next_line || messages.len() == MOST_ERRORS {
            continue;
        }
        let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
        let end = text[at..].find('\n').map_or(text.len(), |length| at + length);
        next_line = end + 1;
        let line = &text[start..end];
        let fix = (line.len() <= LONGEST_MENDED)
            .then(|| SourceLine::new(line).fix(at - start, complaint));
        let (message, span) = match fix.flatten() {
            Some((message, part)) => (message, start + part.start..start + part.end),
            None => (plain(complaint, line.trim()), span),
        };
        messages.push(message.at(&Place { source: source.clone(), span }));
    }
    messages
}

fn plain(complaint: &str, line: &str) -> Diagnostic {
    if line.ends_with('=') {
        return Diagnostic::error("the value is missing after `=`");
    }
    let error = Diagnostic::error(format!("this is not valid TOML: {complaint}"));
    if line.starts_with("```") {
        error.help("this marks code in a chat or on a web page: delete the line")
    } else if complaint.contains("cannot extend") {
        error.help(
            "an earlier line gives the whole of this value: add the key there, inside its braces",
        )
    } else if complaint.contains("key") && !complaint.contains("duplicate") {
        error.help("write `key = value`, with `_` in place of spaces in the key")
    } else if complaint.contains("unclosed table") {
        error.help("a table starts like [units.cave_troll], with no spaces in its names")
    } else if complaint.contains("duplicate key") {
        error.help("a key or a [table] may be written only once: remove or rename one of the two")
    } else if complaint.contains("escape") || complaint.contains("unicode") {
        error.help("inside double quotes, write a path with `/`, and a backslash as `\\\\`")
    } else if complaint.contains("must be quoted") {
        error.help("put text and formulas in quotes, as in [\"attack\", \"defend\"]")
    } else {
        error
    }
}

/// A message, and the part of the line that it is about.
type Fix = (Diagnostic, Range<usize>);

struct SourceLine<'a> {
    text: &'a str,
    /// The characters outside strings and comments, with their offsets.
    bare: Vec<(usize, char)>,
    /// Where the comment starts, or else the line ends.
    end: usize,
}

impl<'a> SourceLine<'a> {
    fn new(text: &'a str) -> Self {
        let mut line = Self { text, bare: Vec::new(), end: text.len() };
        let (mut quote, mut escaped) = (None, false);
        for (at, letter) in text.char_indices() {
            match (quote, letter) {
                (None, '#') => return Self { end: at, ..line },
                (None, '"' | '\'') => quote = Some(letter),
                (None, _) => line.bare.push((at, letter)),
                (Some(open), _) if open == letter && !escaped => quote = None,
                _ => {}
            }
            escaped = quote == Some('"') && letter == '\\' && !escaped;
        }
        line
    }

    fn fix(&self, at: usize, complaint: &str) -> Option<Fix> {
        if complaint.contains("duplicate key") {
            return None;
        }
        self.curly_quotes(complaint)
            .or_else(|| self.odd_character())
            .or_else(|| self.decimal_comma())
            .or_else(|| self.unquoted_value(at))
            .or_else(|| self.unquoted_key(at))
    }

    fn mended(&self, message: &str, part: Range<usize>, replacement: &str) -> Fix {
        let line = [&self.text[..part.start], replacement, &self.text[part.end..self.end]].concat();
        (Diagnostic::error(message).help(format!("write: {}", line.trim())), part)
    }

    fn curly_quotes(&self, complaint: &str) -> Option<Fix> {
        let code = &self.text[..self.end];
        let is_outside = self.bare.iter().any(|(_, letter)| CURLY_QUOTES.contains(letter));
        if !is_outside && !complaint.contains("expected `\"`") {
            return None;
        }
        let last = code.rfind(CURLY_QUOTES)?;
        let part = code.find(CURLY_QUOTES)?..code.ceil_char_boundary(last + 1);
        let straight = code[part.clone()].replace(CURLY_QUOTES, "\"");
        Some(self.mended("these are curly quotes, and TOML needs straight ones", part, &straight))
    }

    /// What comes along when text is pasted from a web page or a word processor.
    fn odd_character(&self) -> Option<Fix> {
        self.bare.iter().find_map(|&(at, letter)| {
            let (message, replacement) = match letter {
                '−' | '–' | '—' => ("this dash is not the keyboard's minus", "-"),
                '\u{200b}'..='\u{200f}' | '\u{feff}' => {
                    ("there is an invisible character here", "")
                }
                _ if letter.is_whitespace() && !letter.is_ascii() => {
                    ("this is a non-breaking or other special space, not a plain one", " ")
                }
                _ => return None,
            };
            Some(self.mended(message, at..at + letter.len_utf8(), replacement))
        })
    }

    fn decimal_comma(&self) -> Option<Fix> {
        self.values().find_map(|value| {
            let whole = self.text[value.clone()].trim_start_matches('-');
            let rest = self.text[value.end..].strip_prefix(',')?;
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            let ends_there =
                rest[digits..].trim_start().chars().next().is_none_or(|c| ",}#".contains(c));
            if whole.parse::<u64>().is_err() || digits == 0 || !ends_there {
                return None;
            }
            let (point, message) = match digits {
                3 => ("", "a number cannot hold a comma; for decimals, use a point"),
                _ => (".", "decimals are written with a point, not a comma"),
            };
            Some(self.mended(message, value.end..value.end + 1, point))
        })
    }

    fn unquoted_value(&self, at: usize) -> Option<Fix> {
        let mut plain =
            self.values().filter(|value| !self.text[value.start..].starts_with(['[', '{']));
        let part = plain.find(|value| (value.start..=value.end).contains(&at))?;
        let value = &self.text[part.clone()];
        let lower = value.to_lowercase();
        if lower == "true" || lower == "false" {
            return Some(self.mended("`true` and `false` are written in lower case", part, &lower));
        }
        if let Ok(number) = value.parse::<f64>() {
            let message = format!("TOML does not allow a number to be written `{value}`");
            return Some(self.mended(&message, part, &number.to_string()));
        }
        if let Some((before_key, _)) =
            value.split_once(" = ").and_then(|(left, _)| left.rsplit_once(' '))
        {
            let end = part.start + before_key.trim_end().len();
            return Some(self.mended("a comma is missing between two keys", end..end, ","));
        }
        if value.contains(['"', '\'']) {
            return None;
        }
        Some(self.mended(&format!("`{value}` needs quotes"), part, &format!("\"{value}\"")))
    }

    /// What follows each `=`, up to the comma or brace that ends it.
    fn values(&self) -> impl Iterator<Item = Range<usize>> {
        let signs = self.bare.iter().enumerate().filter(|(_, (_, letter))| *letter == '=');
        signs.filter_map(|(index, &(sign, _))| {
            let mut depth = 0;
            let last = self.bare[index..].iter().find(|(_, letter)| {
                depth += i32::from("([".contains(*letter)) - i32::from(")]".contains(*letter));
                depth <= 0 && ",}".contains(*letter)
            });
            let value = &self.text[sign + 1..last.map_or(self.end, |&(at, _)| at)];
            let start = sign + 1 + value.len() - value.trim_start().len();
            (!value.trim().is_empty()).then(|| start..start + value.trim().len())
        })
    }

    fn unquoted_key(&self, at: usize) -> Option<Fix> {
        let is_header = self.text.trim_start().starts_with('[') && !self.text.contains([',', '=']);
        let is_in_name =
            |letter: char| !letter.is_ascii() || letter.is_alphanumeric() || "_-".contains(letter);
        // Quote all such names on the line, so that the fix is whole.
        let mut names: Vec<Range<usize>> = Vec::new();
        for &(start, letter) in self.bare.iter().filter(|(_, letter)| is_in_name(*letter)) {
            let end = start + letter.len_utf8();
            match names.last_mut() {
                Some(name) if name.end == start => name.end = end,
                _ => names.push(start..end),
            }
        }
        names.retain(|name| {
            let is_key = is_header || self.text[name.end..].trim_start().starts_with(['=', '.']);
            is_key && !self.text[name.clone()].is_ascii()
        });
        let first = names.iter().find(|name| name.end >= at)?.clone();
        let mut line = self.text[..self.end].to_owned();
        for name in names.iter().rev() {
            line.insert(name.end, '"');
            line.insert(name.start, '"');
        }
        let key = &self.text[first.clone()];
        let message = format!("the key `{key}` needs quotes, as it has letters other than a to z");
        Some((Diagnostic::error(message).help(format!("write: {}", line.trim())), first))
    }
}
