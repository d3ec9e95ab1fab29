//! Tables with a bar in each row, and histograms.

use std::fmt::{self, Write};

use super::{Share, Text, Tip};
use crate::analysis::results::number::{percent, tidy};
use crate::report::figure::{
    AxisScale, ChartBin, FigureColumn, FigureColumnKind, FigureTable, HistogramChart, Plot,
    Spreads, ticks,
};
use crate::stats::Interval;

pub(super) fn grid(out: &mut String, grid: &FigureTable) -> fmt::Result {
    let class = if grid.plot.is_some() { "plotted" } else { "plain" };
    write!(out, r#"<div class="{class}"><table><thead><tr>"#)?;
    let heading = |out: &mut String, field: &FigureColumn| {
        write!(
            out,
            r#"<th scope="col" class="{}">{}</th>"#,
            class_of(field, None),
            Text(&field.heading)
        )
    };
    grid.labels.iter().try_for_each(|field| heading(out, field))?;
    if grid.plot.is_some() {
        write!(out, "<td></td>")?;
    }
    grid.values.iter().try_for_each(|field| heading(out, field))?;
    writeln!(out, "</tr></thead><tbody>")?;
    let scale = grid.plot.as_ref().map(Plot::scale);
    for row in 0..grid.height() {
        write!(out, "<tr>")?;
        for (index, field) in grid.labels.iter().enumerate() {
            // A phone hides the headings, and a bare number would say nothing.
            let is_named = field.kind == FigureColumnKind::Numbers || index > 0;
            let name = if is_named {
                format!(r#" data-name="{}""#, Text(&field.heading))
            } else {
                String::new()
            };
            let (class, text) = (class_of(field, Some(row)), Text(&field.cells[row]));
            write!(out, r#"<th scope="row" class="{class}"{name}>{text}</th>"#)?;
        }
        if let Some((plot, scale)) = grid.plot.as_ref().zip(scale) {
            let tip = format!("{}: {}", grid.label(row), facts(&grid.values, row));
            write!(out, r#"<td class="plot"><div class="track" {}>"#, Tip(&tip))?;
            mark(out, plot, scale, row)?;
            write!(out, "</div></td>")?;
        }
        for field in &grid.values {
            let (class, name) = (class_of(field, Some(row)), Text(&field.heading));
            write!(
                out,
                r#"<td class="{class}" data-name="{name}">{}</td>"#,
                Text(&field.cells[row])
            )?;
        }
        writeln!(out, "</tr>")?;
    }
    writeln!(out, "</tbody></table></div>")
}

fn class_of(field: &FigureColumn, row: Option<usize>) -> &'static str {
    match (field.kind, row) {
        (FigureColumnKind::Numbers, _) => "number",
        (FigureColumnKind::Verdicts, Some(row)) if field.cells[row] == "pass" => "passed",
        (FigureColumnKind::Verdicts, Some(_)) => "failed",
        _ => "words",
    }
}

/// "mean 9.47, median 9".
fn facts(fields: &[FigureColumn], row: usize) -> String {
    let given = fields.iter().filter(|field| !field.cells[row].is_empty());
    let facts = given.map(|field| format!("{} {}", field.heading, field.cells[row]));
    facts.collect::<Vec<_>>().join(", ")
}

fn mark(out: &mut String, plot: &Plot, scale: AxisScale, row: usize) -> fmt::Result {
    let mut stretch = |class: &str, from: f64, to: f64, sign: &str| {
        let (from, to) = (scale.place(from), scale.place(to));
        let (left, width) = (Share(from.min(to)), Share((from - to).abs()));
        write!(out, r#"<i class="{class}" style="left:{left};width:{width}">{sign}</i>"#)
    };
    match plot {
        Plot::Rates(estimates) | Plot::Amounts(estimates) | Plot::Differences(estimates) => {
            let Interval { value, low, high } = estimates[row];
            stretch(if value < 0.0 { "bar s1" } else { "bar s0" }, 0.0, value, "")?;
            if matches!(plot, Plot::Differences(_)) {
                stretch("zero", 0.0, 0.0, "")?;
            }
            if high - low > 1e-7 {
                stretch("whisker", low, high, "")?;
            }
        }
        Plot::Tornado { now, ends } => {
            let middle = now.or(ends[row][0]).or(ends[row][1]).unwrap_or_default();
            for (end, (class, sign)) in ends[row].iter().zip([("s1", "−"), ("s0", "+")]) {
                if let Some(end) = end.filter(|&end| Some(end) != *now) {
                    stretch(&format!("swing {class}"), middle, end, "")?;
                    stretch(&format!("end {class}"), end, end, sign)?;
                }
            }
            now.map_or(Ok(()), |now| stretch("zero", now, now, ""))?;
        }
    }
    Ok(())
}

pub(super) fn histograms(out: &mut String, histograms: &[HistogramChart]) -> fmt::Result {
    writeln!(out, r#"<div class="panels">"#)?;
    histograms.iter().try_for_each(|one| histogram(out, one, ""))?;
    writeln!(out, "</div>")
}

pub(super) fn spreads(out: &mut String, Spreads { histograms, values }: &Spreads) -> fmt::Result {
    if histograms.iter().all(|histogram| histogram.bins.is_empty()) {
        let cases = FigureColumn::words("case", histograms.iter().map(|one| one.title.clone()));
        return grid(out, &FigureTable::new(vec![cases], None, values.clone()));
    }
    let class = if matches!(histograms.len(), 2 | 4) { " pairs" } else { "" };
    writeln!(out, r#"<div class="panels{class}">"#)?;
    for (row, one) in histograms.iter().enumerate() {
        histogram(out, one, &facts(values, row))?;
    }
    writeln!(out, "</div>")
}

fn histogram(out: &mut String, histogram: &HistogramChart, facts: &str) -> fmt::Result {
    let marks = ticks(0.0, histogram.tallest().clamp(0.001, 1.0), 3);
    let scale = AxisScale::around(marks.iter().copied());
    let (title, facts) = (Text(&histogram.title), Text(facts));
    writeln!(out, r#"<figure><figcaption>{title} <small>{facts}</small></figcaption>"#)?;
    write!(out, r#"<div class="chart">"#)?;
    for mark in marks {
        super::charts::rule(out, scale.place(mark), &format!("{}%", tidy(mark * 100.0)))?;
    }
    let count = histogram.bins.len();
    let longest = histogram.bins.iter().map(|bin| bin.tick.chars().count()).max().unwrap_or(0);
    // About this many characters fit under a chart on a phone.
    let stride = (count * (longest + 2)).div_ceil(38).max(1);
    for (index, bin) in histogram.bins.iter().enumerate() {
        let at = Share((index as f64 + 0.5) / count as f64);
        write!(out, r#"<div class="bin" style="--at:{at}" {}>"#, Tip(&reading(histogram, bin)))?;
        for (series, share) in bin.shares.iter().enumerate().filter(|(_, share)| **share > 0.0) {
            write!(
                out,
                r#"<i class="s{series}" style="height:{}"></i>"#,
                Share(scale.place(*share))
            )?;
        }
        // The last bar is always named, since it may hold the timeouts or a whole tail.
        if index + 1 == count || index % stride == 0 && index + stride < count {
            write!(out, "<b>{}</b>", Text(&bin.tick))?;
        }
        writeln!(out, "</div>")?;
    }
    write!(out, "</div>")?;
    super::charts::legend(out, histogram.legend())?;
    writeln!(out, "</figure>")
}

/// "9: 20.10% (heroes 15.00%, monsters 5.10%)".
fn reading(histogram: &HistogramChart, bin: &ChartBin) -> String {
    let parts = histogram.series.iter().zip(bin.shares).filter(|(_, share)| *share > 0.0);
    let parts: Vec<String> =
        parts.map(|(name, share)| format!("{name} {}", percent(share))).collect();
    let parts = if parts.len() > 1 { format!(" ({})", parts.join(", ")) } else { String::new() };
    format!("{}: {}{parts}", bin.label, percent(bin.total().min(1.0)))
}
