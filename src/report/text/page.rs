//! Lines of terminal text: their width, wrapping and colour.

use unicode_width::UnicodeWidthStr;

use crate::diagnostic::printable;
use crate::report::figure::SERIES;

pub(super) const WIDTH: usize = 80;
pub(super) const INDENT: &str = "  ";
/// The width of a figure.
pub(super) const INNER: usize = WIDTH - INDENT.len();

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Plain,
    Bold,
    Faint,
    Good,
    Bad,
    /// Blue and orange come first, since colour-blind eyes can tell them apart.
    Series(usize),
    /// From 0, always lost, to 6, always won.
    Heat(usize),
}

pub(super) struct Page {
    text: String,
    colour: bool,
}

impl Page {
    pub(super) fn new(colour: bool) -> Self {
        Self { text: String::new(), colour }
    }

    pub(super) fn has_colour(&self) -> bool {
        self.colour
    }

    pub(super) fn paint(&self, text: &str, style: Style) -> String {
        const HUES: [u8; SERIES] = [33, 208, 245, 36, 170];
        const HEAT: [u8; 7] = [208, 215, 223, 254, 153, 111, 69];
        let code = match style {
            _ if !self.colour || text.is_empty() => return text.to_owned(),
            Style::Plain => return text.to_owned(),
            Style::Bold => "1".to_owned(),
            Style::Faint => "2".to_owned(),
            Style::Good => "32".to_owned(),
            Style::Bad => "1;31".to_owned(),
            Style::Series(index) => format!("38;5;{}", HUES[index]),
            Style::Heat(level) => format!("38;5;16;48;5;{}", HEAT[level]),
        };
        format!("\x1b[{code}m{text}\x1b[0m")
    }

    /// A line of a figure, already fitted and made printable.
    pub(super) fn line(&mut self, line: &str) {
        self.push(&format!("{INDENT}{line}"));
    }

    /// One empty line, however often it is asked for.
    pub(super) fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub(super) fn paragraph(&mut self, lead: &str, text: &str, style: Style) {
        self.hanging(lead, &" ".repeat(lead.width()), text, style);
    }

    /// Wraps any text, with `lead` before its first line and `indent` before the others.
    pub(super) fn hanging(&mut self, lead: &str, indent: &str, text: &str, style: Style) {
        for (index, line) in wrap(&printable(text), WIDTH - indent.len()).iter().enumerate() {
            let before = if index == 0 { lead } else { indent };
            self.push(&format!("{before}{}", self.paint(line, style)));
        }
    }

    fn push(&mut self, line: &str) {
        self.text.push_str(line.trim_end());
        self.text.push('\n');
    }

    pub(super) fn finish(self) -> String {
        self.text
    }
}

/// Breaks between words where it can.
pub(super) fn wrap(text: &str, width: usize) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let mut end = head(rest, width).len().max(rest.ceil_char_boundary(1));
        if end < rest.len() && !rest[end..].starts_with(' ') {
            end = rest[..end].rfind(' ').unwrap_or(end);
        }
        lines.push(rest[..end].trim_end());
        rest = rest[end..].trim_start();
    }
    lines
}

/// As much of the start of `text` as fits.
fn head(text: &str, width: usize) -> &str {
    // Marks that take no room could otherwise go on for ever.
    let ends = text.char_indices().map(|(at, letter)| at + letter.len_utf8()).take(width * 8);
    &text[..ends.take_while(|&end| text[..end].width() <= width).last().unwrap_or(0)]
}

/// Users' text made printable and cut to `width`. The end stays, as that is where copies differ.
pub(super) fn clip(text: &str, width: usize) -> String {
    let text = printable(text);
    if text.width() <= width {
        return text;
    }
    let starts = text.char_indices().rev().map(|(at, _)| at).take(width);
    let start = starts.take_while(|&at| text[at..].width() <= width / 3).last();
    let tail = &text[start.unwrap_or(text.len())..];
    format!("{}…{tail}", head(&text, width.saturating_sub(tail.width() + 1)))
}

/// The spaces that bring `text` up to `width`.
pub(super) fn padding(text: &str, width: usize) -> String {
    " ".repeat(width.saturating_sub(text.width()))
}

pub(super) fn left(text: &str, width: usize) -> String {
    format!("{text}{}", padding(text, width))
}

pub(super) fn right(text: &str, width: usize) -> String {
    format!("{}{text}", padding(text, width))
}

pub(super) fn widest<'a>(texts: impl IntoIterator<Item = &'a String>) -> usize {
    texts.into_iter().map(|text| text.width()).max().unwrap_or(0)
}

/// The labels of an axis, each starting at its column, without those that would collide.
pub(super) fn axis(labels: impl IntoIterator<Item = (usize, String)>, width: usize) -> String {
    let mut line = String::new();
    for (column, label) in labels {
        let is_clear = line.is_empty() || column > line.width() + 1;
        if is_clear && column + label.width() <= width {
            line = left(&line, column) + &label;
        }
    }
    line
}
