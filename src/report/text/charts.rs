//! Curves and heat maps in characters.

use unicode_width::UnicodeWidthStr;

use super::page::{self, INDENT, INNER, Page, Style, clip, left, right, widest};
use crate::analysis::results::number::{Quantity, in_full};
use crate::report::figure::{Curve, HeatMap, Point, SERIES};
use crate::stats::Interval;

const DOTS: [char; SERIES] = ['●', '○', '▪', '▲', '×'];

pub(super) fn curve(page: &mut Page, curve: &Curve) {
    const LINES_A_MARK: usize = 3;
    let (vertical, marks) = curve.vertical();
    let horizontal = curve.horizontal;
    let margin = widest(marks.iter().map(|(_, label)| label)).min(24);
    let (width, top) = (INNER - margin - 8, (marks.len() - 1) * LINES_A_MARK);
    let column = |at: f64| (horizontal.place(at) * (width - 1) as f64).round() as usize;

    // Each cell has the number of the line that is drawn there. The first line is drawn last, over the others.
    let mut canvas = vec![vec![(' ', 0); width]; top + 1];
    let spot =
        |point: &Point| (column(point.at), vertical.place(point.estimate.value) * top as f64);
    let lines = || {
        curve
            .lines
            .iter()
            .map(|line| Vec::from_iter(line.points.iter().map(spot)))
            .enumerate()
            .rev()
    };
    for (series, spots) in lines() {
        for (&(from, start), &(to, end)) in spots.iter().zip(&spots[1..]) {
            for (step, between) in (from..to).enumerate() {
                let height = start + (end - start) * step as f64 / (to - from) as f64;
                canvas[height.round() as usize][between] = ('·', series);
            }
        }
    }
    for (series, spots) in lines() {
        for (column, height) in spots {
            canvas[height.round() as usize][column] = (DOTS[series], series);
        }
    }
    for (height, line) in canvas.iter().enumerate().rev() {
        let edge = match height % LINES_A_MARK {
            0 => right(&clip(&marks[height / LINES_A_MARK].1, margin), margin) + " ┤",
            _ => right("", margin) + " │",
        };
        let drawn = line.iter().rposition(|&(letter, _)| letter != ' ').map_or(0, |last| last + 1);
        let stretches = line[..drawn].chunk_by(|a, b| a.1 == b.1).map(|cells| {
            page.paint(&String::from_iter(cells.iter().map(|it| it.0)), Style::Series(cells[0].1))
        });
        let line: String = stretches.collect();
        page.line(&(page.paint(&edge, Style::Faint) + &line));
    }

    let mut marked: Vec<f64> = curve.points().iter().map(|point| point.at).collect();
    if marked.len() > 12 {
        marked = curve.horizontal_marks(8);
    }
    let mut rule = vec!['─'; width];
    marked.iter().for_each(|&at| rule[column(at)] = '┬');
    let labels = marked.iter().map(|&at| {
        let label = in_full(at);
        ((margin + 2 + column(at)).saturating_sub(label.width() / 2), label)
    });
    let rule = format!("{} └{}", right("", margin), String::from_iter(rule));
    page.line(&page.paint(&rule, Style::Faint));
    page.line(&page.paint(&page::axis(labels, INNER), Style::Faint));
    let room = INNER / curve.lines.len() - 4;
    let keys = curve.legend().map(|(series, name)| {
        let dot = page.paint(&DOTS[series].to_string(), Style::Series(series));
        format!("{dot} {}", page.paint(&clip(name, room), Style::Faint))
    });
    let keys: Vec<String> = keys.collect();
    if !keys.is_empty() {
        page.line(&keys.join("  "));
    }
}

const SHADES: [&str; 5] = [" ", "░", "▒", "▓", "█"];

const ALWAYS: &str = "**";

pub(super) fn heat_map(page: &mut Page, map: &HeatMap) {
    let columns = map.across.labels.len();
    let longest = widest(&map.across.labels);
    let room = (INNER - 1 - columns * if columns <= 23 { 3 } else { 1 }).min(24);
    let mut names: Vec<String> = map.down.labels.iter().map(|name| clip(name, room)).collect();
    let cell_width =
        |names: &[String]| ((INNER - 1 - widest(names)) / columns).min(longest.max(6) + 1);
    // Names too long for their columns are numbered, in the rows if those have the same names.
    let numbered = !map.across.is_numeric && longest >= cell_width(&names);
    let same_names = map.down.labels == map.across.labels;
    if numbered && same_names {
        let number =
            |(index, name): (usize, &String)| format!("{:>2} {}", index + 1, clip(name, room - 3));
        names = map.down.labels.iter().enumerate().map(number).collect();
    }
    let (margin, width) = (widest(&names), cell_width(&names).min(if numbered { 7 } else { 24 }));

    page.paragraph(INDENT, &map.key(), Style::Faint);
    let labels = map.across.labels.iter().enumerate().map(|(index, label)| {
        let label = if numbered { (index + 1).to_string() } else { clip(label, 23) };
        let spare = width.saturating_sub(label.width() + usize::from(width >= 6));
        (margin + 1 + index * width + spare, label)
    });
    let labels: Vec<(usize, String)> = labels.collect();
    let heading = match labels.iter().all(|(_, label)| label.width() < width) {
        true => labels.iter().fold(String::new(), |line, (at, label)| left(&line, *at) + label),
        false => page::axis(labels, INNER),
    };
    page.line(&page.paint(&heading, Style::Faint));
    for (name, rates) in names.iter().zip(&map.rows) {
        let name = if map.down.is_numeric { right(name, margin) } else { left(name, margin) };
        let cells: String = rates.iter().map(|&rate| cell(page, map, rate, width)).collect();
        page.line(&format!("{name} {cells}"));
    }
    let is_plain = map.quantity == Quantity::Rate && map.ends[0] == 0.0;
    if !is_plain {
        let [worst, best] = map.end_labels();
        let (first, last) = if page.has_colour() { ("orange", "blue") } else { ("blank", "█") };
        page.paragraph(
            INDENT,
            &format!("From {first} for {worst} to {last} for {best}"),
            Style::Faint,
        );
    } else if !page.has_colour() || width < 3 {
        let key = "blank under 20%   ░ 20–40%   ▒ 40–60%   ▓ 60–80%   █ 80% and over";
        page.paragraph(INDENT, key, Style::Faint);
    }
    let is_ever_always = map.rows.iter().flatten().flatten().any(|rate| rate.value >= 1.0);
    if width == 3 && map.quantity == Quantity::Rate && is_ever_always {
        page.paragraph(INDENT, &format!("{ALWAYS} is 100%"), Style::Faint);
    }
    if numbered && !same_names {
        for (index, label) in map.across.labels.iter().enumerate() {
            page.paragraph(&format!("{INDENT}{}: ", index + 1), &clip(label, 200), Style::Faint);
        }
    }
}

fn cell(page: &Page, map: &HeatMap, rate: Option<Interval>, width: usize) -> String {
    // Wide cells have a space after the number, to part it from the next cell's shade.
    let tail = if width >= 6 { " " } else { "" };
    let Some(Interval { value, .. }) = rate else { return right(&format!("·{tail}"), width) };
    let level = |levels: usize| ((map.shade(value) * levels as f64) as usize).min(levels - 1);
    let (number, shade) = (map.label(value), SHADES[level(SHADES.len())]);
    let number = match width {
        ..3 => return shade.repeat(width),
        // Three digits would run into the next cell's.
        3 if number.len() == 3 && map.quantity == Quantity::Rate => ALWAYS.to_owned(),
        _ if number.len() + tail.len() >= width => return shade.repeat(width),
        3..6 => right(&number, 2),
        _ => right(&number, 3) + tail,
    };
    match page.has_colour() {
        true => page.paint(&right(&number, width), Style::Heat(level(7))),
        false => shade.repeat(width - number.width()) + &number,
    }
}
