//! Native charts, and the sheet of numbers that they draw on.

use rust_xlsxwriter::{
    Chart, ChartAxisLabelPosition, ChartErrorBars, ChartErrorBarsType, ChartFont,
    ChartLegendPosition, ChartLine, ChartMarker, ChartMarkerType, ChartRange, ChartSolidFill,
    ChartType, Worksheet, XlsxError,
};

use super::sheets::{Formats, storable};
use crate::analysis::results::{Cell, ColumnKind};
use crate::report::figure::{Curve, FigureTable, HeatMap, HistogramChart, Plot, Section, Visual};
use crate::stats::Interval;

pub(super) const WIDTH: u32 = 600;
const HEIGHT: u32 = 320;
const SHEET: &str = "chart data";
/// The Okabe-Ito colours, which colour-blind eyes can tell apart, and a grey.
const COLOURS: [&str; 8] =
    ["#0072B2", "#E69F00", "#868E98", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000"];

/// What one chart shows.
struct ChartSpec {
    title: String,
    shape: ChartType,
    kind: ColumnKind,
    /// The name of the axis of categories, if it needs one.
    axis: Option<String>,
    categories: Vec<Cell>,
    series: Vec<ChartSeries>,
    /// How far the first series' intervals reach above and below it.
    margins: Option<[ChartSeries; 2]>,
}

struct ChartSeries {
    name: String,
    colour: usize,
    values: Vec<Option<f64>>,
}

impl ChartSeries {
    fn new(
        name: &str,
        colour: usize,
        values: impl Iterator<Item = impl Into<Option<f64>>>,
    ) -> Self {
        Self { name: name.to_owned(), colour, values: values.map(Into::into).collect() }
    }
}

impl ChartSpec {
    fn new(title: &str, shape: ChartType, categories: Vec<Cell>, series: Vec<ChartSeries>) -> Self {
        let (title, kind) = (title.to_owned(), ColumnKind::Rate);
        Self { title, shape, kind, axis: None, categories, series, margins: None }
    }

    fn of_estimates(
        title: &str,
        shape: ChartType,
        categories: Vec<Cell>,
        estimates: &[Interval],
    ) -> Self {
        let series = |name, part: fn(&Interval) -> f64| {
            ChartSeries::new(name, 0, estimates.iter().map(part))
        };
        let margins =
            [series("above", |it| it.high - it.value), series("below", |it| it.value - it.low)];
        let margins = estimates.iter().any(|it| it.high > it.low).then_some(margins);
        Self {
            margins,
            ..Self::new(title, shape, categories, vec![series("value", |it| it.value)])
        }
    }

    fn of_grid(title: &str, grid: &FigureTable) -> Option<Self> {
        let labels = (0..grid.height()).map(|row| grid.label(row).into()).collect();
        let drawing = match grid.plot.as_ref()? {
            Plot::Rates(estimates) | Plot::Amounts(estimates) | Plot::Differences(estimates) => {
                Self::of_estimates(title, ChartType::Bar, labels, estimates)
            }
            Plot::Tornado { ends, .. } => {
                let side = |name, side: usize| {
                    ChartSeries::new(name, 1 - side, ends.iter().map(|ends| ends[side]))
                };
                Self::new(
                    title,
                    ChartType::Bar,
                    labels,
                    vec![side("a step down", 0), side("a step up", 1)],
                )
            }
        };
        Some(Self { kind: grid.quantity.column(), ..drawing })
    }

    fn of_histogram(title: &str, histogram: &HistogramChart) -> Self {
        let part = |name, index: usize| {
            ChartSeries::new(name, index, histogram.bins.iter().map(|bin| bin.shares[index]))
        };
        let mut series: Vec<ChartSeries> =
            histogram.legend().map(|(index, name)| part(name, index)).collect();
        if series.is_empty() {
            series.push(part("share", 0));
        }
        let title = format!("{title}: {}", histogram.title);
        Self::new(&title, ChartType::ColumnStacked, bin_labels(histogram), series)
    }

    fn of_spreads(title: &str, histograms: &[HistogramChart]) -> Option<Self> {
        let series = histograms.iter().enumerate().map(|(index, histogram)| {
            ChartSeries::new(&histogram.title, index, histogram.bins.iter().map(|bin| bin.total()))
        });
        Some(Self::new(title, ChartType::Column, bin_labels(histograms.first()?), series.collect()))
    }

    fn of_curve(title: &str, curve: &Curve) -> Self {
        let (places, estimates): (Vec<Cell>, Vec<Interval>) =
            curve.points().iter().map(|point| (point.at.into(), point.estimate)).unzip();
        let kind = if curve.is_rate { ColumnKind::Rate } else { ColumnKind::Number };
        let shape = ChartType::ScatterStraightWithMarkers;
        let series = curve.lines.iter().enumerate().map(|(index, line)| {
            ChartSeries::new(
                &line.name,
                index,
                line.points.iter().map(|point| point.estimate.value),
            )
        });
        let drawing = match curve.lines.len() {
            1 => Self::of_estimates(title, shape, places, &estimates),
            _ => Self::new(title, shape, places, series.collect()),
        };
        Self { kind, axis: Some(curve.across.clone()), ..drawing }
    }

    /// As many rows as there are colours, evenly spread. The cells themselves show them all.
    fn of_heat_map(title: &str, map: &HeatMap) -> Self {
        let rows = map
            .down
            .labels
            .iter()
            .zip(&map.rows)
            .step_by(map.rows.len().div_ceil(COLOURS.len()).max(1));
        let series = rows.enumerate().map(|(index, (label, rates))| {
            let name = format!("{} {label}", map.down.name);
            ChartSeries::new(&name, index, rates.iter().map(|rate| rate.map(|rate| rate.value)))
        });
        let shape = if map.across.is_numeric { ChartType::Line } else { ChartType::Column };
        let labels = map.across.labels.iter().map(|label| label.as_str().into()).collect();
        Self {
            axis: Some(map.across.name.clone()),
            kind: map.quantity.column(),
            ..Self::new(title, shape, labels, series.collect())
        }
    }
}

fn bin_labels(histogram: &HistogramChart) -> Vec<Cell> {
    histogram.bins.iter().map(|bin| bin.label.as_str().into()).collect()
}

pub(super) struct ChartData<'a> {
    sheet: Worksheet,
    row: u32,
    formats: &'a Formats,
}

impl<'a> ChartData<'a> {
    pub(super) fn new(formats: &'a Formats) -> Result<Self, XlsxError> {
        let mut sheet = Worksheet::new();
        sheet.set_name(SHEET)?.set_column_width(0, 32)?.set_column_range_width(1, 8, 16)?;
        Ok(Self { sheet, row: 0, formats })
    }

    pub(super) fn finish(self) -> Option<Worksheet> {
        (self.row > 0).then_some(self.sheet)
    }

    /// A section's charts, each with its height.
    pub(super) fn charts(&mut self, section: &Section) -> Result<Vec<(Chart, u32)>, XlsxError> {
        let title = &(section.title.clone() + if section.is_partial { " (in part)" } else { "" });
        let drawings = match &section.figure {
            Visual::Notes(_) => Vec::new(),
            Visual::Grid(grid) => Vec::from_iter(ChartSpec::of_grid(title, grid)),
            Visual::Histograms(all) => {
                all.iter().map(|one| ChartSpec::of_histogram(title, one)).collect()
            }
            Visual::Spreads(spreads) => {
                Vec::from_iter(ChartSpec::of_spreads(title, &spreads.histograms))
            }
            Visual::Curve(curve) => vec![ChartSpec::of_curve(title, curve)],
            Visual::HeatMap(map) => vec![ChartSpec::of_heat_map(title, map)],
        };
        let drawings = drawings.iter().filter(|drawing| !drawing.categories.is_empty());
        drawings.map(|drawing| Ok(chart(drawing, self.write(drawing)?))).collect()
    }

    /// Writes the title, a row of names and a row for each category. Gives the title's row.
    fn write(&mut self, drawing: &ChartSpec) -> Result<u32, XlsxError> {
        let (top, sheet, formats) = (self.row, &mut self.sheet, self.formats);
        sheet.write_string(top, 0, storable(&drawing.title))?;
        let axis = drawing.axis.as_deref().unwrap_or_default();
        sheet.write_string_with_format(top + 1, 0, storable(axis), &formats.heading)?;
        for (row, category) in (top + 2..).zip(&drawing.categories) {
            match category.number() {
                Some(value) => sheet.write_number(row, 0, value),
                None => sheet.write_string(row, 0, storable(category.text().unwrap_or_default())),
            }?;
        }
        for (column, series) in
            (1..).zip(drawing.series.iter().chain(drawing.margins.iter().flatten()))
        {
            sheet.write_string_with_format(
                top + 1,
                column,
                storable(&series.name),
                &formats.heading,
            )?;
            for (row, value) in (top + 2..).zip(&series.values) {
                if let Some(value) = *value {
                    sheet.write_number_with_format(
                        row,
                        column,
                        value,
                        formats.of(drawing.kind, value),
                    )?;
                }
            }
        }
        self.row += drawing.categories.len() as u32 + 3;
        Ok(top)
    }
}

/// Every name is a reference to a cell, because the library would read some texts as references.
fn chart(drawing: &ChartSpec, top: u32) -> (Chart, u32) {
    let bottom = top + 1 + drawing.categories.len() as u32;
    let range = |column: u16| ChartRange::new_from_range(SHEET, top + 2, column, bottom, column);
    let mut chart = Chart::new(drawing.shape);
    chart.title().set_name((SHEET, top, 0)).set_font(ChartFont::new().set_size(11).set_bold());
    for (column, ChartSeries { colour, .. }) in (1..).zip(&drawing.series) {
        let colour = COLOURS[colour % COLOURS.len()];
        let series = chart.add_series();
        series
            .set_name((SHEET, top + 1, column))
            .set_categories(&range(0))
            .set_values(&range(column));
        match drawing.shape {
            ChartType::Line => series.set_format(ChartLine::new().set_color(colour).set_width(2)),
            ChartType::ScatterStraightWithMarkers => {
                let mut dot = ChartMarker::new();
                dot.set_type(ChartMarkerType::Circle)
                    .set_size(5)
                    .set_format(ChartSolidFill::new().set_color(colour));
                series.set_format(ChartLine::new().set_color(colour).set_width(2)).set_marker(&dot)
            }
            _ => series.set_format(ChartSolidFill::new().set_color(colour)).set_gap(30),
        };
        if drawing.margins.is_some() {
            let reach = ChartErrorBarsType::Custom(range(2), range(3));
            let mut whiskers = ChartErrorBars::new();
            whiskers.set_type(reach);
            match drawing.shape {
                ChartType::Bar => series.set_x_error_bars(&whiskers),
                _ => series.set_y_error_bars(&whiskers),
            };
        }
    }
    match drawing.series.len() {
        1 => chart.legend().set_hidden(),
        _ => chart.legend().set_position(ChartLegendPosition::Bottom),
    };
    style_axes(&mut chart, drawing, top);
    let bars = if drawing.shape == ChartType::Bar { drawing.categories.len() as u32 } else { 0 };
    let height = HEIGHT.max(80 + 22 * bars);
    chart.set_width(WIDTH).set_height(height);
    (chart, height)
}

fn style_axes(chart: &mut Chart, drawing: &ChartSpec, top: u32) {
    let values =
        || drawing.series.iter().flat_map(|series| series.values.iter().flatten().copied());
    let lies_down = drawing.shape == ChartType::Bar;
    let measured = if lies_down { chart.x_axis() } else { chart.y_axis() };
    measured.set_major_gridlines_line(ChartLine::new().set_color("#DDE1E6"));
    if drawing.kind == ColumnKind::Rate {
        measured.set_num_format(if values().any(|value| value.abs() > 0.1) {
            "0%"
        } else {
            "0.0%"
        });
        // A bar that does not start at 0 misleads.
        if values().all(|value| value >= 0.0) {
            measured.set_min(0);
        }
        if values().any(|value| value > 0.8) && values().all(|value| value <= 1.0) {
            measured.set_max(1);
        }
    }
    let named = if lies_down { chart.y_axis().set_reverse() } else { chart.x_axis() };
    named.set_label_position(ChartAxisLabelPosition::Low);
    if drawing.axis.is_some() {
        named.set_name((SHEET, top + 1, 0));
    }
    let places = [drawing.categories.first(), drawing.categories.last()];
    if let [Some(least), Some(most)] = places.map(|cell| cell?.number()) {
        named.set_min(least).set_max(most);
    }
}
