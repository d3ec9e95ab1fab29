//! One self-contained page. It has no script and loads nothing: the charts are styled elements.
//!
//! The templates escape all that is put into them. Their line breaks let two reports be compared line by line.

mod bars;
mod charts;

use std::fmt::{self, Display};

use maud::{Markup, PreEscaped, Render, html};

use super::figure::{Section, Visual};
use super::view::{self, DisplayLimits};
use crate::analysis::results::{Command, Report};
use crate::diagnostic::{Diagnostic, printable};

const LIMITS: DisplayLimits = DisplayLimits {
    rows: 200,
    bins: 40,
    shared_bins: 40,
    cases: 12,
    hitters: 4,
    cells: 60,
    details: true,
};
const MOST_WARNINGS: usize = 200;
const MOST_STORY_LINES: usize = 2000;

/// Users' text, with its control characters spelt out.
struct Text<'a>(&'a str);

impl Render for Text<'_> {
    fn render_to(&self, out: &mut String) {
        printable(self.0).render_to(out);
    }
}

/// A fraction as a CSS length.
struct CssPercent(f64);

impl Display for CssPercent {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:.2}%", self.0 * 100.0)
    }
}

impl Render for CssPercent {
    fn render_to(&self, out: &mut String) {
        self.to_string().render_to(out);
    }
}

/// A mark that shows its `tip` when pointed at or tapped.
fn with_tip(class: Option<&str>, style: Option<String>, tip: &str, content: Markup) -> Markup {
    html! {
        div class=[class] style=[style] role="img" tabindex="-1" aria-label=(Text(tip)) { (content) }
    }
}

pub(crate) fn html(report: &Report) -> String {
    let page = html! {
        (PreEscaped("<!doctype html>\n"))
        html lang="en" { "\n"
            (head(&report.title))
            body { "\n"
                header { "\n"
                    p.title { (Text(&report.title)) } "\n"
                    h1 class=[(!report.passed).then_some("failed")] { (sentence(&report.headline)) } "\n"
                    (caption(&view::method(report)))
                } "\n"
                main { "\n"
                    @for Section { title, captions, figure, .. } in view::sections(report, &LIMITS) {
                        (section(&title, draw(&figure), &captions))
                    }
                    (warnings(&report.warnings_beside_notes()))
                    (story(report))
                } "\n"
                footer { "\n"
                    h2 { "To get this result again" } "\n"
                    pre { code { (Text(&view::command_line(report))) } } "\n"
                    (caption(&view::provenance(report)))
                } "\n"
            } "\n"
        } "\n"
    };
    page.into_string()
}

fn head(title: &str) -> Markup {
    html! {
        head { "\n"
            meta charset="utf-8"; "\n"
            meta name="viewport" content="width=device-width, initial-scale=1"; "\n"
            meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'"; "\n"
            title { (Text(title)) } "\n"
            style { "\n" (PreEscaped(include_str!("style.css"))) } "\n"
        } "\n"
    }
}

fn section(title: &str, content: Markup, captions: &[String]) -> Markup {
    html! {
        section { "\n"
            @if !title.is_empty() { h2 { (Text(title)) } "\n" }
            (content)
            @for words in captions { (caption(words)) }
        } "\n"
    }
}

fn draw(figure: &Visual) -> Markup {
    match figure {
        Visual::Notes(notes) => list("notes", notes),
        Visual::Grid(grid) => bars::grid(grid),
        Visual::Histograms(histograms) => bars::histograms(histograms),
        Visual::Spreads(spreads) => bars::spreads(spreads),
        Visual::Curve(curve) => charts::curve(curve),
        Visual::HeatMap(map) => charts::heat_map(map),
    }
}

fn caption(words: &str) -> Markup {
    html! { p.caption { (Text(words)) } "\n" }
}

/// Sentences put the scenario's names between backticks.
fn sentence(words: &str) -> Markup {
    if words.matches('`').count() % 2 == 1 {
        return Text(words).render();
    }
    html! {
        @for (index, part) in words.split('`').enumerate() {
            @if index % 2 == 0 { (Text(part)) } @else { code { (Text(part)) } }
        }
    }
}

fn list(class: &str, items: &[String]) -> Markup {
    html! {
        ul class=(class) { "\n"
            @for item in items { li { (sentence(item)) } "\n" }
        } "\n"
    }
}

fn warnings(warnings: &[Diagnostic]) -> Markup {
    if warnings.is_empty() {
        return Markup::default();
    }
    section("Warnings", list("warnings", &view::warnings(warnings, MOST_WARNINGS)), &[])
}

fn story(report: &Report) -> Markup {
    if report.story.is_empty() {
        return Markup::default();
    }
    let (title, class, most) = match report.run.command {
        Command::Replay => ("The battle", "story", usize::MAX),
        _ => ("An example battle", "story short", MOST_STORY_LINES),
    };
    let content = html! {
        div class=(class) tabindex="0" { "\n"
            @for line in report.story.iter().take(most).filter(|line| !line.trim().is_empty()) {
                @match line.len() - line.trim_start_matches(' ').len() {
                    0 => { h3 { (Text(line)) } }
                    depth => { p style={ "--depth:" (depth.min(12)) } { (Text(line.trim())) } }
                } "\n"
            }
        } "\n"
        @if report.story.len() > most {
            (caption("The battle goes on; oddsmith replay tells all of it."))
        }
    };
    section(title, content, &[])
}
