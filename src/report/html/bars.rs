//! Tables with a bar in each row, and histograms.

use maud::{Markup, html};

use super::{CssPercent, Text, with_tip};
use crate::analysis::results::number::{percent, tidy};
use crate::report::figure::{
    AxisScale, ChartBin, FigureColumn, FigureColumnKind, FigureTable, HistogramChart, Plot,
    Spreads, ticks,
};
use crate::stats::Interval;

pub(super) fn grid(grid: &FigureTable) -> Markup {
    let headings = |fields: &[FigureColumn]| {
        html! {
            @for field in fields {
                th scope="col" class=(class_of(field, None)) { (Text(&field.heading)) }
            }
        }
    };
    let plot = grid.plot.as_ref().map(|plot| (plot, plot.scale()));
    html! {
        div class=(if plot.is_some() { "plotted" } else { "plain" }) {
            table {
                thead {
                    tr { (headings(&grid.labels)) @if plot.is_some() { td {} } (headings(&grid.values)) }
                }
                tbody { "\n"
                    @for row in 0..grid.height() { tr { (cells(grid, plot, row)) } "\n" }
                }
            }
        } "\n"
    }
}

fn cells(grid: &FigureTable, plot: Option<(&Plot, AxisScale)>, row: usize) -> Markup {
    html! {
        @for (index, field) in grid.labels.iter().enumerate() {
            // A phone hides the headings, and a bare number would say nothing.
            @let name = (field.kind == FigureColumnKind::Numbers || index > 0).then_some(Text(&field.heading));
            th scope="row" class=(class_of(field, Some(row))) data-name=[name] { (Text(&field.cells[row])) }
        }
        @if let Some((plot, scale)) = plot {
            @let tip = format!("{}: {}", grid.label(row), facts(&grid.values, row));
            td.plot { (with_tip(Some("track"), None, &tip, mark(plot, scale, row))) }
        }
        @for field in &grid.values {
            td class=(class_of(field, Some(row))) data-name=(Text(&field.heading)) { (Text(&field.cells[row])) }
        }
    }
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

fn mark(plot: &Plot, scale: AxisScale, row: usize) -> Markup {
    let stretch = |class: &str, from: f64, to: f64, sign: &str| {
        let (from, to) = (scale.place(from), scale.place(to));
        let (left, width) = (CssPercent(from.min(to)), CssPercent((from - to).abs()));
        html! { i class=(class) style={ "left:" (left) ";width:" (width) } { (sign) } }
    };
    match plot {
        Plot::Rates(estimates) | Plot::Amounts(estimates) | Plot::Differences(estimates) => {
            let Interval { value, low, high } = estimates[row];
            html! {
                (stretch(if value < 0.0 { "bar s1" } else { "bar s0" }, 0.0, value, ""))
                @if matches!(plot, Plot::Differences(_)) { (stretch("zero", 0.0, 0.0, "")) }
                @if high - low > 1e-7 { (stretch("whisker", low, high, "")) }
            }
        }
        Plot::Tornado { now, ends } => {
            let middle = now.or(ends[row][0]).or(ends[row][1]).unwrap_or_default();
            html! {
                @for (end, (class, sign)) in ends[row].iter().zip([("s1", "−"), ("s0", "+")]) {
                    @if let Some(end) = end.filter(|&end| Some(end) != *now) {
                        (stretch(&format!("swing {class}"), middle, end, ""))
                        (stretch(&format!("end {class}"), end, end, sign))
                    }
                }
                @if let Some(now) = *now { (stretch("zero", now, now, "")) }
            }
        }
    }
}

pub(super) fn histograms(histograms: &[HistogramChart]) -> Markup {
    html! {
        div.panels { "\n"
            @for one in histograms { (histogram(one, "")) }
        } "\n"
    }
}

pub(super) fn spreads(Spreads { histograms, values }: &Spreads) -> Markup {
    if histograms.iter().all(|histogram| histogram.bins.is_empty()) {
        let cases = FigureColumn::words("case", histograms.iter().map(|one| one.title.clone()));
        return grid(&FigureTable::new(vec![cases], None, values.clone()));
    }
    html! {
        div.panels.pairs[matches!(histograms.len(), 2 | 4)] { "\n"
            @for (row, one) in histograms.iter().enumerate() { (histogram(one, &facts(values, row))) }
        } "\n"
    }
}

fn histogram(histogram: &HistogramChart, facts: &str) -> Markup {
    let marks = ticks(0.0, histogram.tallest().clamp(0.001, 1.0), 3);
    let scale = AxisScale::around(marks.iter().copied());
    let count = histogram.bins.len();
    let longest = histogram.bins.iter().map(|bin| bin.tick.chars().count()).max().unwrap_or(0);
    // About this many characters fit under a chart on a phone.
    let stride = (count * (longest + 2)).div_ceil(38).max(1);
    let bar = |index: usize, bin: &ChartBin| {
        let content = html! {
            @for (series, share) in bin.shares.iter().enumerate().filter(|(_, share)| **share > 0.0) {
                i class={ "s" (series) } style={ "height:" (CssPercent(scale.place(*share))) } {}
            }
            // The last bar is always named, since it may hold the timeouts or a whole tail.
            @if index + 1 == count || index.is_multiple_of(stride) && index + stride < count {
                b { (Text(&bin.tick)) }
            }
        };
        let style = format!("--at:{}", CssPercent((index as f64 + 0.5) / count as f64));
        with_tip(Some("bin"), Some(style), &reading(histogram, bin), content)
    };
    html! {
        figure {
            figcaption { (Text(&histogram.title)) " " small { (Text(facts)) } } "\n"
            div.chart {
                @for mark in marks {
                    (super::charts::rule(scale.place(mark), &format!("{}%", tidy(mark * 100.0))))
                }
                @for (index, bin) in histogram.bins.iter().enumerate() { (bar(index, bin)) "\n" }
            }
            (super::charts::legend(histogram.legend()))
        } "\n"
    }
}

/// "9: 20.10% (heroes 15.00%, monsters 5.10%)".
fn reading(histogram: &HistogramChart, bin: &ChartBin) -> String {
    let parts = histogram.series.iter().zip(bin.shares).filter(|(_, share)| *share > 0.0);
    let parts: Vec<String> =
        parts.map(|(name, share)| format!("{name} {}", percent(share))).collect();
    let parts = if parts.len() > 1 { format!(" ({})", parts.join(", ")) } else { String::new() };
    format!("{}: {}{parts}", bin.label, percent(bin.total().min(1.0)))
}
