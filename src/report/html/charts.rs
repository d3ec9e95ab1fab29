//! Curves and heat maps.

use std::fmt::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::{Share, Text, Tip};
use crate::analysis::results::number::in_full;
use crate::report::figure::{Curve, CurveLine, HeatMap, Point};

/// A labelled line across a chart.
pub(super) fn rule(out: &mut String, height: f64, label: &str) -> fmt::Result {
    write!(
        out,
        r#"<div class="rule" style="bottom:{}"><b>{}</b></div>"#,
        Share(height),
        Text(label)
    )
}

pub(super) fn curve(out: &mut String, curve: &Curve) -> fmt::Result {
    const MOST_DOTS: usize = 60;
    let (vertical, marks) = curve.vertical();
    let across = |at: f64| curve.horizontal.place(at);
    write!(out, r#"<div class="chart curve">"#)?;
    marks.iter().try_for_each(|(mark, label)| rule(out, vertical.place(*mark), label))?;

    let spot = |point: &Point, value: f64| {
        format!("{:.2},{:.2} ", across(point.at) * 100.0, 100.0 - vertical.place(value) * 100.0)
    };
    write!(out, r#"<svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">"#)?;
    for (series, CurveLine { points, .. }) in curve.lines.iter().enumerate().rev() {
        let line: String = points.iter().map(|point| spot(point, point.estimate.value)).collect();
        let highs = points.iter().map(|point| spot(point, point.estimate.high));
        let lows = points.iter().rev().map(|point| spot(point, point.estimate.low));
        let band: String = highs.chain(lows).collect();
        write!(out, r#"<g style="color:var(--s{series})">"#)?;
        write!(out, r#"<polygon points="{band}"/><polyline points="{line}"/></g>"#)?;
    }
    writeln!(out, "</svg>")?;

    // Each point answers for the whole strip of the chart that is nearest to it.
    let points = curve.points();
    let class = if points.len() > MOST_DOTS { "point dense" } else { "point" };
    for (index, point) in points.iter().enumerate() {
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
        write!(
            out,
            r#"<div class="{class}" style="left:{};width:{};--at:{};--y:{}" {}>"#,
            Share(left),
            Share(width),
            Share(across(point.at)),
            Share(curve.lines.iter().map(height).fold(0.0, f64::max)),
            Tip(&tip),
        )?;
        for (series, line) in curve.lines.iter().enumerate().rev() {
            let (left, bottom) = (Share(inside), Share(height(line)));
            write!(out, r#"<i class="s{series}" style="left:{left};bottom:{bottom}"></i>"#)?;
        }
        writeln!(out, "</div>")?;
    }
    for at in curve.horizontal_marks(5) {
        write!(out, r#"<b style="left:{}">{}</b>"#, Share(across(at)), in_full(at))?;
    }
    write!(out, r#"</div><p class="axis">{}</p>"#, Text(&curve.across))?;
    legend(out, curve.legend())
}

/// The name of each series beside its colour.
pub(super) fn legend<'a>(
    out: &mut String,
    names: impl Iterator<Item = (usize, &'a String)>,
) -> fmt::Result {
    write!(out, r#"<p class="legend">"#)?;
    for (series, name) in names {
        write!(out, r#"<span><i class="s{series}"></i>{}</span>"#, Text(name))?;
    }
    writeln!(out, "</p>")
}

pub(super) fn heat_map(out: &mut String, map: &HeatMap) -> fmt::Result {
    let columns = map.across.labels.len();
    let longest = map.across.labels.iter().map(|label| label.width()).max().unwrap_or(0);
    let class = if columns * (longest + 1) > 36 { "heat upright" } else { "heat" };
    let margin = map.down.labels.iter().map(|label| label.width()).max().unwrap_or(0) + 2;
    writeln!(out, r#"<p class="axis">{}</p>"#, Text(&map.key()))?;
    let values = map.rows.iter().flatten().flatten();
    let digits = values.map(|it| map.label(it.value).len()).fold(3, usize::max);
    let style = format!("--columns:{columns};--margin:{margin}ch;--digits:{digits}");
    write!(out, r#"<div class="{class}" style="{style}"><b></b>"#)?;
    for label in &map.across.labels {
        write!(out, r#"<b class="top"><span>{}</span></b>"#, Text(label))?;
    }
    for (name, rates) in map.down.labels.iter().zip(&map.rows) {
        write!(out, "\n<b>{}</b>", Text(name))?;
        for (index, (label, rate)) in map.across.labels.iter().zip(rates).enumerate() {
            let Some(rate) = rate else {
                write!(out, "<div></div>")?;
                continue;
            };
            let (down, across) = (&map.down.name, &map.across.name);
            let tip = format!("{down} {name}, {across} {label}: {}", map.quantity.reading(*rate));
            let at = Share((index as f64 + 1.0) / columns as f64);
            let (fill, ink) = heat(map.shade(rate.value));
            let style = format!("--at:{at};background:{fill};color:{ink}");
            let shown = map.label(rate.value);
            write!(
                out,
                r#"<div style="{style}" {}><i><b>{}</b></i></div>"#,
                Tip(&tip),
                Text(&shown)
            )?;
        }
    }
    let stops = [0.0, 0.25, 0.5, 0.75, 1.0].map(|rate| heat(rate).0).join(",");
    let ramp = format!(r#"<i style="background:linear-gradient(90deg,{stops})"></i>"#);
    let [worst, best] = map.end_labels();
    writeln!(out, "\n</div>\n<p class=\"ramp\">{} {ramp} {}</p>", Text(&worst), Text(&best))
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
