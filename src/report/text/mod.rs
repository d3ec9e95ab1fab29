//! The terminal view, within 80 columns. Colour adds to it, but nothing depends on colour.

mod bars;
mod charts;
mod grid;
mod page;

use super::figure::{Section, Visual};
use super::view::{self, DisplayLimits};
use crate::analysis::results::{Command, Report, Table};
use page::{Page, Style};

const LIMITS: DisplayLimits = DisplayLimits {
    rows: 40,
    bins: 12,
    shared_bins: 26,
    cases: 12,
    hitters: 2,
    cells: 60,
    details: false,
};

pub(crate) fn text(report: &Report, colour: bool) -> String {
    let mut page = Page::new(colour);
    page.paragraph("", &report.title, Style::Bold);
    if report.run.command == Command::Replay {
        page.paragraph("", &report.headline, Style::Faint);
        story(&mut page, &report.story);
        return page.finish();
    }
    page.paragraph("", &view::method(report), Style::Faint);
    page.gap();
    page.paragraph("", &report.headline, if report.passed { Style::Bold } else { Style::Bad });
    for section in view::sections(report, &LIMITS) {
        draw(&mut page, &section);
    }
    page.finish()
}

/// Every row of one table. Columns that do not fit follow in further blocks.
pub(crate) fn text_table(table: &Table, colour: bool) -> String {
    let mut page = Page::new(colour);
    grid::plain(&mut page, &view::whole_table(table));
    page.finish()
}

fn draw(page: &mut Page, section: &Section) {
    page.gap();
    page.paragraph("", &section.title, Style::Bold);
    match &section.figure {
        Visual::Notes(notes) => {
            notes.iter().for_each(|note| page.paragraph("• ", note, Style::Plain))
        }
        Visual::Grid(grid) => bars::plotted(page, grid),
        Visual::Histograms(histograms) => bars::histograms(page, histograms),
        Visual::Spreads(spreads) => bars::spreads(page, spreads),
        Visual::Curve(curve) => charts::curve(page, curve),
        Visual::HeatMap(map) => charts::heat_map(page, map),
    }
    for caption in &section.captions {
        page.paragraph(page::INDENT, caption, Style::Faint);
    }
}

/// Part of a battle's story, wrapped as in a report.
pub(crate) fn text_story(lines: &[String], colour: bool) -> String {
    let mut page = Page::new(colour);
    story(&mut page, lines);
    let gap = if lines.first().is_some_and(String::is_empty) { "\n" } else { "" };
    gap.to_owned() + &page.finish()
}

fn story(page: &mut Page, lines: &[String]) {
    for line in lines {
        let words = line.trim_start_matches(' ');
        let indent = &line[..(line.len() - words.len()).min(20)];
        match (words, indent) {
            ("", _) => page.gap(),
            (_, "") => page.paragraph("", words, Style::Bold),
            _ => page.hanging(indent, &format!("{indent}  "), words, Style::Plain),
        }
    }
}
