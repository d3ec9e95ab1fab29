//! Curves and heat maps.

use maud::{Markup, html};
use unicode_width::UnicodeWidthStr;

use super::{CssPercent, Text, with_tip};
use crate::analysis::results::number::in_full;
use crate::report::figure::{Curve, CurveLine, HeatMap, Point};
use crate::stats::Interval;

/// A labelled line across a chart.
pub(super) fn rule(height: f64, label: &str) -> Markup {
    html! { div.rule style={ "bottom:" (CssPercent(height)) } { b { (Text(label)) } } }
}

pub(super) fn curve(curve: &Curve) -> Markup {
    const MOST_DOTS: usize = 60;
    let (vertical, marks) = curve.vertical();
    let across = |at: f64| curve.horizontal.place(at);

    let spot = |point: &Point, value: f64| {
        format!("{:.2},{:.2} ", across(point.at) * 100.0, 100.0 - vertical.place(value) * 100.0)
    };
    let shapes = |points: &[Point]| {
        let line: String = points.iter().map(|point| spot(point, point.estimate.value)).collect();
        let highs = points.iter().map(|point| spot(point, point.estimate.high));
        let lows = points.iter().rev().map(|point| spot(point, point.estimate.low));
        let band: String = highs.chain(lows).collect();
        html! { polygon points=(band) {} polyline points=(line) {} }
    };

    // Each point answers for the whole strip of the chart that is nearest to it.
    let points = curve.points();
    let class = if points.len() > MOST_DOTS { "point dense" } else { "point" };
    let strip = |index: usize, point: &Point| {
        let halfway =
            |other: Option<&Point>| across(f64::midpoint(point.at, other.unwrap_or(point).at));
        let left = halfway(points[..index].last());
        let width = halfway(points.get(index + 1)) - left;
        let inside = if width > 0.0 { (across(point.at) - left) / width } else { 0.0 };
        let readings = curve.lines.iter().map(|CurveLine { name, points }| {
            format!("{name} {}", points[index].reading).trim_start().to_owned()
        });
        let readings = readings.collect::<Vec<_>>().join(", ");
        let tip = format!("{} = {}: {readings}", curve.across, in_full(point.at));
        let height = |line: &CurveLine| vertical.place(line.points[index].estimate.value);
        let highest = curve.lines.iter().map(height).fold(0.0, f64::max);
        let [left, width, at, y] = [left, width, across(point.at), highest].map(CssPercent);
        let style = format!("left:{left};width:{width};--at:{at};--y:{y}");
        let dots = html! {
            @for (series, line) in curve.lines.iter().enumerate().rev() {
                i class={ "s" (series) } style={ "left:" (CssPercent(inside)) ";bottom:" (CssPercent(height(line))) } {}
            }
        };
        with_tip(Some(class), Some(style), &tip, dots)
    };
    html! {
        div.chart.curve {
            @for (mark, label) in &marks { (rule(vertical.place(*mark), label)) }
            svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true" {
                @for (series, line) in curve.lines.iter().enumerate().rev() {
                    g style={ "color:var(--s" (series) ")" } { (shapes(&line.points)) }
                }
            } "\n"
            @for (index, point) in points.iter().enumerate() { (strip(index, point)) "\n" }
            @for at in curve.horizontal_marks(5) {
                b style={ "left:" (CssPercent(across(at))) } { (in_full(at)) }
            }
        }
        p.axis { (Text(&curve.across)) }
        (legend(curve.legend()))
    }
}

/// The name of each series beside its colour.
pub(super) fn legend<'a>(names: impl Iterator<Item = (usize, &'a String)>) -> Markup {
    html! {
        p.legend {
            @for (series, name) in names { span { i class={ "s" (series) } {} (Text(name)) } }
        } "\n"
    }
}

pub(super) fn heat_map(map: &HeatMap) -> Markup {
    let columns = map.across.labels.len();
    let longest = map.across.labels.iter().map(|label| label.width()).max().unwrap_or(0);
    let is_upright = columns * (longest + 1) > 36;
    let margin = map.down.labels.iter().map(|label| label.width()).max().unwrap_or(0) + 2;
    let values = map.rows.iter().flatten().flatten();
    let digits = values.map(|it| map.label(it.value).len()).fold(3, usize::max);
    let style = format!("--columns:{columns};--margin:{margin}ch;--digits:{digits}");
    let cell = |name: &str, index: usize, rate: Interval| {
        let (down, across, label) = (&map.down.name, &map.across.name, &map.across.labels[index]);
        let tip = format!("{down} {name}, {across} {label}: {}", map.quantity.reading(rate));
        let at = CssPercent((index as f64 + 1.0) / columns as f64);
        let (fill, ink) = heat(map.shade(rate.value));
        let style = format!("--at:{at};background:{fill};color:{ink}");
        with_tip(None, Some(style), &tip, html! { i { b { (Text(&map.label(rate.value))) } } })
    };
    let stops = [0.0, 0.25, 0.5, 0.75, 1.0].map(|rate| heat(rate).0).join(",");
    let [worst, best] = map.end_labels();
    html! {
        p.axis { (Text(&map.key())) } "\n"
        div.heat.upright[is_upright] style=(style) {
            b {}
            @for label in &map.across.labels { b.top { span { (Text(label)) } } }
            @for (name, rates) in map.down.labels.iter().zip(&map.rows) {
                "\n" b { (Text(name)) }
                @for (index, rate) in rates.iter().enumerate().take(columns) {
                    @if let Some(rate) = *rate { (cell(name, index, rate)) } @else { div {} }
                }
            } "\n"
        } "\n"
        p.ramp {
            (Text(&worst)) " " i style={ "background:linear-gradient(90deg," (stops) ")" } {} " " (Text(&best))
        } "\n"
    }
}

/// A fill and an ink that reads on it. Orange to blue survives every common colour blindness.
fn heat(rate: f64) -> (String, &'static str) {
    const STOPS: [[f64; 3]; 5] = [
        [217.0, 108.0, 6.0],
        [250.0, 186.0, 110.0],
        [240.0, 238.0, 232.0],
        [126.0, 178.0, 220.0],
        [23.0, 86.0, 160.0],
    ];
    let along = rate.clamp(0.0, 1.0) * 4.0;
    let stop = (along as usize).min(3);
    let mix = |channel: usize| {
        let (from, to) = (STOPS[stop][channel], STOPS[stop + 1][channel]);
        (from + (to - from) * (along - stop as f64)).round() as u8
    };
    (
        format!("#{:02x}{:02x}{:02x}", mix(0), mix(1), mix(2)),
        if rate > 0.906 { "#fff" } else { "#000" },
    )
}
