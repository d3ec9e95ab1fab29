//! Bars and histograms in block characters.

use unicode_width::UnicodeWidthStr;

use super::grid::{self, DrawnColumn};
use super::page::{self, INDENT, INNER, Page, Style, clip, left, padding, right, widest};
use crate::analysis::results::number::percent_to;
use crate::report::figure::{
    AxisScale, ChartBin, FigureColumn, FigureTable, HistogramChart, Plot, SERIES, Spreads,
};

const PATTERNS: [&str; SERIES] = ["█", "▒", "░", "▓", "#"];

/// A bar of `share` of the width, to an eighth of a column. Only 0 has none, and only 1 fills it.
fn bar(share: f64, width: usize) -> String {
    const PARTS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths =
        ((share.clamp(0.0, 1.0) * (width * 8) as f64) as usize).max(usize::from(share > 0.0));
    "█".repeat(eighths / 8) + PARTS[eighths % 8]
}

pub(super) fn plotted(page: &mut Page, grid: &FigureTable) {
    let Some(plot) = &grid.plot else { return grid::plain(page, grid) };
    let scale = plot.scale();
    let row = |page: &Page, row: usize, width: usize| match plot {
        Plot::Rates(estimates) | Plot::Amounts(estimates) => {
            let value = estimates[row].value;
            let bar = bar(if value > 0.0 { scale.place(value) } else { 0.0 }, width);
            let track = "·".repeat(width - bar.width());
            page.paint(&bar, Style::Series(0)) + &page.paint(&track, Style::Faint)
        }
        Plot::Differences(differences) => difference(page, differences[row].value, scale, width),
        Plot::Tornado { now, ends } => tornado_bar(page, *now, ends[row], scale, width),
    };
    let drawing = DrawnColumn {
        least: 9,
        most: 31,
        is_optional: true,
        heading: &|_| String::new(),
        row: &row,
    };
    grid::draw(page, &grid.labels, Some(&drawing), &grid.values);
}

fn difference(page: &Page, value: f64, scale: AxisScale, width: usize) -> String {
    let side = (width - 1) / 2;
    let halves = ((scale.place(value) - 0.5).abs() * 4.0 * side as f64).round() as usize;
    let (whole, half) = ("█".repeat(halves / 2), halves % 2);
    let (less, more) = match value < 0.0 {
        true => ("▐".repeat(half) + &whole, String::new()),
        false => (String::new(), whole + &"▌".repeat(half)),
    };
    [
        padding(&less, side),
        page.paint(&less, Style::Series(1)),
        page.paint("│", Style::Faint),
        page.paint(&more, Style::Series(0)),
        padding(&more, width - side - 1),
    ]
    .concat()
}

fn tornado_bar(
    page: &Page,
    now: Option<f64>,
    ends: [Option<f64>; 2],
    scale: AxisScale,
    width: usize,
) -> String {
    let column = |rate: f64| (scale.place(rate) * (width - 1) as f64).round() as usize;
    let (now, [down, up]) = (now.map(column), ends.map(|end| end.map(column)));
    let marks = || [now, down, up].into_iter().flatten();
    let letter = |at| match Some(at) {
        here if here == now => page.paint("│", Style::Faint),
        here if here == down && here == up => "±".to_owned(),
        here if here == down => page.paint("-", Style::Series(1)),
        here if here == up => page.paint("+", Style::Series(0)),
        here if marks().min() < here && here < marks().max() => page.paint("░", Style::Faint),
        _ => " ".to_owned(),
    };
    (0..width).map(letter).collect()
}

/// Two abreast, where their labels leave room for bars.
pub(super) fn histograms(page: &mut Page, histograms: &[HistogramChart]) {
    const GUTTER: usize = 4;
    let labels = histograms.iter().flat_map(|histogram| &histogram.bins).map(|bin| &bin.label);
    let abreast = if histograms.len() > 1 && widest(labels) <= 15 { 2 } else { 1 };
    let width = (INNER + GUTTER) / abreast - GUTTER;
    for (index, row) in histograms.chunks(abreast).enumerate() {
        if index > 0 {
            page.gap();
        }
        let panels: Vec<Vec<String>> = row.iter().map(|one| panel(page, one, width)).collect();
        for line in 0..panels.iter().map(Vec::len).max().unwrap_or(0) {
            let parts = panels
                .iter()
                .map(|lines| lines.get(line).cloned().unwrap_or_else(|| " ".repeat(width)));
            page.line(&parts.collect::<Vec<_>>().join(&" ".repeat(GUTTER)));
        }
        row.iter().for_each(|histogram| legend(page, histogram));
    }
}

/// Lines that each fill `width`.
fn panel(page: &Page, histogram: &HistogramChart, width: usize) -> Vec<String> {
    let shares: Vec<String> = histogram.bins.iter().map(|bin| share(bin.total())).collect();
    let label_width = widest(histogram.bins.iter().map(|bin| &bin.label));
    let share_width = widest(&shares);
    let bar_width = width - label_width - share_width - 2;
    let title = clip(&histogram.title, width);
    let mut lines = vec![page.paint(&title, Style::Faint) + &padding(&title, width)];
    let tallest = histogram.tallest();
    for (bin, share) in histogram.bins.iter().zip(&shares) {
        let parts = match histogram.series.is_empty() {
            true => vec![bar(bin.total() / tallest, bar_width)],
            false => stack(bin, bar_width as f64 / tallest),
        };
        let painted =
            parts.iter().enumerate().map(|(at, part)| page.paint(part, Style::Series(at)));
        let bar = painted.collect::<String>() + &padding(&parts.concat(), bar_width);
        lines.push(format!(
            "{} {} {bar}",
            right(&bin.label, label_width),
            right(share, share_width)
        ));
    }
    lines
}

/// The shares of a case's bins may add up to a hair over 1.
fn share(share: f64) -> String {
    percent_to(share.min(1.0), 1)
}

fn stack(bin: &ChartBin, columns_per_share: f64) -> Vec<String> {
    let (mut sum, mut drawn) = (0.0, 0);
    let parts = bin.shares.iter().zip(PATTERNS).map(|(share, pattern)| {
        sum += share;
        let columns = (sum * columns_per_share).round() as usize - drawn;
        drawn += columns;
        pattern.repeat(columns)
    });
    parts.collect()
}

fn legend(page: &mut Page, histogram: &HistogramChart) {
    let count = histogram.legend().count().max(1);
    let entries = histogram.legend().map(|(index, name)| {
        let pattern = page.paint(PATTERNS[index], Style::Series(index));
        format!("{pattern} {}", clip(name, INNER / count - 4))
    });
    let entries: Vec<String> = entries.collect();
    if !entries.is_empty() {
        page.line(&entries.join(INDENT));
    }
}

/// A one-line histogram for each case, under one axis.
pub(super) fn spreads(page: &mut Page, Spreads { histograms, values }: &Spreads) {
    let labels = [FigureColumn::words("case", histograms.iter().map(|one| one.title.clone()))];
    let bins = histograms.first().map_or(&[][..], |histogram| &histogram.bins);
    if bins.is_empty() {
        return grid::draw(page, &labels, None, values);
    }
    let heading = |width: usize| {
        let each = width / bins.len();
        let last = &bins[bins.len() - 1].tick;
        let before_last = (each * (bins.len() - 1)).min(width.saturating_sub(last.width()));
        let ticks = bins.iter().enumerate().map(|(index, bin)| (index * each, bin.tick.clone()));
        clip(&(left(&page::axis(ticks, before_last.saturating_sub(2)), before_last) + last), width)
    };
    let row = |page: &Page, row: usize, width: usize| {
        const LEVELS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
        let (histogram, each) = (&histograms[row], width / bins.len());
        let tallest = histogram.tallest();
        // The lowest block would make too much of under a hundredth of the tallest bar.
        let level = |bin: &ChartBin| ((bin.total() / tallest * 8.0 - 0.08).ceil() as usize).min(8);
        let line: String =
            histogram.bins.iter().map(|bin| LEVELS[level(bin)].repeat(each)).collect();
        page.paint(&line, Style::Series(0)) + &padding(&line, width)
    };
    let least = bins.len().max(8);
    let most = (bins.len() * 4).clamp(least, 32);
    grid::draw(
        page,
        &labels,
        Some(&DrawnColumn { least, most, is_optional: false, heading: &heading, row: &row }),
        values,
    );
}
