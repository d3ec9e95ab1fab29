//! Lines of terminal text: their width, wrapping and colour.

use anstyle::{Ansi256Color, AnsiColor};
use textwrap::WordSeparator;
use textwrap::core::{Word, break_words};
use textwrap::wrap_algorithms::wrap_first_fit;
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
        const BLACK: Ansi256Color = Ansi256Color(16);
        let style = match style {
            _ if !self.colour || text.is_empty() => anstyle::Style::new(),
            Style::Plain => anstyle::Style::new(),
            Style::Bold => anstyle::Style::new().bold(),
            Style::Faint => anstyle::Style::new().dimmed(),
            Style::Good => AnsiColor::Green.on_default(),
            Style::Bad => AnsiColor::Red.on_default().bold(),
            Style::Series(index) => Ansi256Color(HUES[index]).on_default(),
            Style::Heat(level) => BLACK.on(Ansi256Color(HEAT[level])),
        };
        format!("{style}{text}{style:#}")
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
pub(super) fn wrap(text: &str, width: usize) -> Vec<String> {
    // `textwrap::wrap` adds up the widths of single characters, which is too little for emoji such as ⚔️.
    let words = WordSeparator::AsciiSpace.find_words(text.trim());
    let words = break_words(words.map(|word| Word { width: word.word.width(), ..word }), width);
    let lines = wrap_first_fit(&words, &[width as f64]).into_iter().filter(|line| !line.is_empty());
    let join =
        |line: &[Word]| line.iter().flat_map(|it| [it.word, it.whitespace]).collect::<String>();
    lines.map(|line| join(line).trim().to_owned()).collect()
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

#[cfg(test)]
mod tests {
    use super::wrap;

    #[test]
    fn lines_break_at_spaces_and_inside_words_that_are_too_long() {
        assert_eq!(wrap(" a fire-proof  orc ", 11), ["a", "fire-proof", "orc"]);
        assert_eq!(wrap("an unbreakable orc", 7), ["an", "unbreak", "able", "orc"]);
        assert_eq!(wrap("竜王の城", 5), ["竜王", "の城"]);
        assert_eq!(wrap("⚔\u{fe0f} orc", 5), ["⚔\u{fe0f}", "orc"]);
        assert!(wrap("  ", 5).is_empty());
    }
}
