//! One self-contained page. It has no script and loads nothing: the charts are styled elements.

mod bars;
mod charts;

use std::fmt::{self, Display, Write};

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

pub(crate) fn html(report: &Report) -> String {
    let mut out = String::new();
    page(&mut out, report).expect("a String takes any text");
    out
}

/// Users' text, safe in an element or a quoted attribute.
struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        printable(self.0).chars().try_for_each(|letter| match letter {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '"' => out.write_str("&quot;"),
            _ => out.write_char(letter),
        })
    }
}

/// A fraction as a CSS length.
struct Share(f64);

impl Display for Share {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:.2}%", self.0 * 100.0)
    }
}

/// The attributes of a mark that shows its value when pointed at or tapped.
struct Tip<'a>(&'a str);

impl Display for Tip<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, r#"role="img" tabindex="-1" aria-label="{}""#, Text(self.0))
    }
}

fn page(out: &mut String, report: &Report) -> fmt::Result {
    let (title, method) = (Text(&report.title), view::method(report));
    let verdict = if report.passed { "" } else { r#" class="failed""# };
    writeln!(
        out,
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<header>
<p class="title">{title}</p>
<h1{verdict}>{headline}</h1>
<p class="caption">{method}</p>
</header>
<main>"#,
        style = include_str!("style.css"),
        headline = sentence(&report.headline),
        method = Text(&method),
    )?;
    view::sections(report, &LIMITS).iter().try_for_each(|one| section(out, one))?;
    warnings(out, &report.warnings_beside_notes())?;
    story(out, report)?;
    writeln!(
        out,
        r#"</main>
<footer>
<h2>To get this result again</h2>
<pre><code>{}</code></pre>
<p class="caption">{}</p>
</footer>
</body>
</html>"#,
        Text(&view::command_line(report)),
        Text(&view::provenance(report)),
    )
}

fn section(out: &mut String, Section { title, captions, figure, .. }: &Section) -> fmt::Result {
    writeln!(out, "<section>")?;
    if !title.is_empty() {
        writeln!(out, "<h2>{}</h2>", Text(title))?;
    }
    match figure {
        Visual::Notes(notes) => list(out, "notes", notes),
        Visual::Grid(grid) => bars::grid(out, grid),
        Visual::Histograms(histograms) => bars::histograms(out, histograms),
        Visual::Spreads(spreads) => bars::spreads(out, spreads),
        Visual::Curve(curve) => charts::curve(out, curve),
        Visual::HeatMap(map) => charts::heat_map(out, map),
    }?;
    captions.iter().try_for_each(|words| caption(out, words))?;
    writeln!(out, "</section>")
}

fn caption(out: &mut String, words: &str) -> fmt::Result {
    writeln!(out, r#"<p class="caption">{}</p>"#, Text(words))
}

/// Sentences put the scenario's names between backticks.
fn sentence(words: &str) -> String {
    if words.matches('`').count() % 2 == 1 {
        return Text(words).to_string();
    }
    let marked = words.split('`').enumerate().map(|(index, part)| match index % 2 {
        0 => Text(part).to_string(),
        _ => format!("<code>{}</code>", Text(part)),
    });
    marked.collect()
}

fn list(out: &mut String, class: &str, items: &[String]) -> fmt::Result {
    writeln!(out, r#"<ul class="{class}">"#)?;
    items.iter().try_for_each(|item| writeln!(out, "<li>{}</li>", sentence(item)))?;
    writeln!(out, "</ul>")
}

fn warnings(out: &mut String, warnings: &[Diagnostic]) -> fmt::Result {
    if warnings.is_empty() {
        return Ok(());
    }
    writeln!(out, "<section>\n<h2>Warnings</h2>")?;
    list(out, "warnings", &view::warnings(warnings, MOST_WARNINGS))?;
    writeln!(out, "</section>")
}

fn story(out: &mut String, report: &Report) -> fmt::Result {
    if report.story.is_empty() {
        return Ok(());
    }
    let (title, most) = match report.run.command {
        Command::Replay => ("The battle", usize::MAX),
        _ => ("An example battle", MOST_STORY_LINES),
    };
    let height = if report.run.command == Command::Replay { "" } else { " short" };
    writeln!(out, "<section>\n<h2>{title}</h2>\n<div class=\"story{height}\" tabindex=\"0\">")?;
    for line in report.story.iter().take(most).filter(|line| !line.trim().is_empty()) {
        match line.len() - line.trim_start_matches(' ').len() {
            0 => writeln!(out, "<h3>{}</h3>", Text(line)),
            depth => {
                writeln!(out, r#"<p style="--depth:{}">{}</p>"#, depth.min(12), Text(line.trim()))
            }
        }?;
    }
    writeln!(out, "</div>")?;
    if report.story.len() > most {
        caption(out, "The battle goes on; oddsmith replay tells all of it.")?;
    }
    writeln!(out, "</section>")
}
