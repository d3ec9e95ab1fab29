//! What a view shows, whatever the medium. Users' text in here is not yet escaped.

use crate::analysis::results::number::{
    Quantity, decimals_for, fixed, in_full, points, tidy, whole_percent,
};
use crate::stats::Interval;

/// The colours or patterns that every medium has for the parts of a stacked bar.
pub(super) const SERIES: usize = 5;

pub(super) struct Section {
    pub(super) title: String,
    /// Sentences that go under the figure.
    pub(super) captions: Vec<String>,
    /// Whether the tables have more than the figure shows.
    pub(super) is_partial: bool,
    pub(super) figure: Visual,
}

impl Section {
    pub(super) fn new(title: impl Into<String>, figure: Visual) -> Self {
        Self { title: title.into(), captions: Vec::new(), is_partial: false, figure }
    }

    /// Adds the caption, if any, that says what there was no room for.
    pub(super) fn omitting(self, caption: Option<String>) -> Self {
        Self { is_partial: caption.is_some(), ..self }.caption(caption)
    }

    pub(super) fn caption(mut self, caption: impl Into<Option<String>>) -> Self {
        self.captions.extend(caption.into());
        self
    }
}

pub(super) enum Visual {
    Notes(Vec<String>),
    Grid(FigureTable),
    /// Each histogram has an axis of its own.
    Histograms(Vec<HistogramChart>),
    Spreads(Spreads),
    Curve(Curve),
    HeatMap(HeatMap),
}

/// A table, perhaps with a small drawing in each row between its labels and its values.
pub(super) struct FigureTable {
    pub(super) labels: Vec<FigureColumn>,
    pub(super) plot: Option<Plot>,
    pub(super) values: Vec<FigureColumn>,
    /// What the plot's marks are.
    pub(super) quantity: Quantity,
}

impl FigureTable {
    /// Leaves out the columns that have nothing in them.
    pub(super) fn new(
        labels: Vec<FigureColumn>,
        plot: Option<Plot>,
        mut values: Vec<FigureColumn>,
    ) -> Self {
        values.retain(FigureColumn::has_content);
        Self { labels, plot, values, quantity: Quantity::Rate }
    }

    pub(super) fn height(&self) -> usize {
        self.labels.first().map_or(0, |field| field.cells.len())
    }

    /// A row's labels as one.
    pub(super) fn label(&self, row: usize) -> String {
        let parts: Vec<&str> = self.labels.iter().map(|field| field.cells[row].as_str()).collect();
        parts.join(", ")
    }
}

/// A column of a [`FigureTable`].
#[derive(Clone)]
pub(super) struct FigureColumn {
    pub(super) heading: String,
    pub(super) kind: FigureColumnKind,
    pub(super) cells: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FigureColumnKind {
    Words,
    Numbers,
    /// `pass`, or a word for something else.
    Verdicts,
}

impl FigureColumn {
    pub(super) fn words(heading: &str, cells: impl IntoIterator<Item = String>) -> Self {
        let cells = cells.into_iter().collect();
        Self { heading: heading.to_owned(), kind: FigureColumnKind::Words, cells }
    }

    pub(super) fn numbers(heading: &str, cells: impl IntoIterator<Item = String>) -> Self {
        Self { kind: FigureColumnKind::Numbers, ..Self::words(heading, cells) }
    }

    pub(super) fn has_content(&self) -> bool {
        self.cells.iter().any(|cell| !cell.is_empty())
    }
}

/// A mark for each row of a [`FigureTable`].
pub(super) enum Plot {
    /// Bars from 0 towards 100%.
    Rates(Vec<Interval>),
    /// Bars from 0 towards the largest.
    Amounts(Vec<Interval>),
    /// Bars to either side of 0.
    Differences(Vec<Interval>),
    /// The figure a step down and a step up, either side of what it is now.
    Tornado { now: Option<f64>, ends: Vec<[Option<f64>; 2]> },
}

impl Plot {
    /// The bars that suit these estimates.
    pub(super) fn bars(estimates: Vec<Interval>, quantity: Quantity) -> Self {
        match quantity {
            Quantity::Rate => Self::Rates(estimates),
            Quantity::Amount if estimates.iter().all(|it| it.value >= 0.0) => {
                Self::Amounts(estimates)
            }
            _ => Self::Differences(estimates),
        }
    }

    pub(super) fn scale(&self) -> AxisScale {
        match self {
            Self::Rates(_) => AxisScale { least: 0.0, most: 1.0 },
            Self::Amounts(estimates) => {
                AxisScale::around(estimates.iter().map(|it| it.high).chain([0.0]))
            }
            Self::Differences(estimates) => {
                let ends = estimates.iter().flat_map(|estimate| [estimate.low, estimate.high]);
                let reach = ends.fold(0.0, |most, end| end.abs().max(most));
                AxisScale { least: -reach, most: reach }
            }
            Self::Tornado { now, ends } => {
                AxisScale::around(ends.iter().flatten().chain([now]).flatten().copied())
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct AxisScale {
    pub(super) least: f64,
    pub(super) most: f64,
}

impl AxisScale {
    pub(super) fn around(values: impl Iterator<Item = f64>) -> Self {
        let ends = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (least, most) = ends.unwrap_or_default();
        Self { least, most }
    }

    /// How far along `value` is, from 0 to 1.
    pub(super) fn place(self, value: f64) -> f64 {
        let span = self.most - self.least;
        if span > 0.0 { ((value - self.least) / span).clamp(0.0, 1.0) } else { 0.5 }
    }
}

pub(super) struct HistogramChart {
    pub(super) title: String,
    /// The names of the stacked parts, at most [`SERIES`]; empty if there is only one.
    pub(super) series: Vec<String>,
    pub(super) bins: Vec<ChartBin>,
}

impl HistogramChart {
    pub(super) fn tallest(&self) -> f64 {
        self.bins.iter().map(ChartBin::total).fold(0.0, f64::max)
    }

    /// The named series that have anything in them, each with its place among all.
    pub(super) fn legend(&self) -> impl Iterator<Item = (usize, &String)> {
        let occurs = |index: usize| self.bins.iter().any(|bin| bin.shares[index] > 0.0);
        self.series.iter().enumerate().filter(move |&(index, _)| occurs(index))
    }
}

#[derive(Clone)]
pub(super) struct ChartBin {
    /// Every value in it: "10–19".
    pub(super) label: String,
    /// Its mark on an axis: "10".
    pub(super) tick: String,
    pub(super) shares: [f64; SERIES],
}

impl ChartBin {
    pub(super) fn total(&self) -> f64 {
        self.shares.iter().sum()
    }
}

/// A histogram for each case, all with the same bins, and figures that go with each.
pub(super) struct Spreads {
    pub(super) histograms: Vec<HistogramChart>,
    pub(super) values: Vec<FigureColumn>,
}

pub(super) struct Curve {
    pub(super) across: String,
    pub(super) is_rate: bool,
    pub(super) horizontal: AxisScale,
    /// At most [`SERIES`], whose points are at the same places.
    pub(super) lines: Vec<CurveLine>,
}

pub(super) struct CurveLine {
    /// A line that is alone needs none.
    pub(super) name: String,
    /// From left to right.
    pub(super) points: Vec<Point>,
}

#[derive(Clone)]
pub(super) struct Point {
    pub(super) at: f64,
    pub(super) estimate: Interval,
    /// The estimate in words.
    pub(super) reading: String,
}

impl Curve {
    /// The first line's points. The other lines have theirs at the same places.
    pub(super) fn points(&self) -> &[Point] {
        &self.lines[0].points
    }

    /// Each line's name with its place among all, if there are several.
    pub(super) fn legend(&self) -> impl Iterator<Item = (usize, &String)> {
        self.lines.iter().map(|line| &line.name).enumerate().filter(|_| self.lines.len() > 1)
    }

    /// Round values along the bottom, about `most` of them.
    pub(super) fn horizontal_marks(&self, most: usize) -> Vec<f64> {
        let AxisScale { least: first, most: last } = self.horizontal;
        let mut marks = ticks(first, last, most);
        let all_whole = self.points().iter().all(|point| point.at.fract() == 0.0);
        marks.retain(|at| (first..=last).contains(at) && (at.fract() == 0.0 || !all_whole));
        if marks.len() < 2 { vec![first, last] } else { marks }
    }

    /// The upright axis and its labelled marks, lowest first.
    pub(super) fn vertical(&self) -> (AxisScale, Vec<(f64, String)>) {
        let points = self.lines.iter().flat_map(|line| &line.points);
        let ends = points.flat_map(|point| [point.estimate.low, point.estimate.high]);
        let AxisScale { mut least, mut most } = AxisScale::around(ends);
        // A closer look would make noise look like a trend.
        let narrowest = if self.is_rate { 0.1 } else { most.abs().max(1.0) * 0.1 };
        if most - least < narrowest {
            least = ((least + most - narrowest) / 2.0).max(least.min(0.0));
            if self.is_rate {
                least = least.min(1.0 - narrowest);
            }
            most = least + narrowest;
        }
        let marks = ticks(least, most, 4);
        let label = |mark: f64| match self.is_rate {
            true => format!("{}%", tidy(mark * 100.0)),
            false => in_full(mark),
        };
        let scale = AxisScale::around(marks.iter().copied());
        (scale, marks.into_iter().map(|mark| (mark, label(mark))).collect())
    }
}

/// A figure over two axes.
pub(super) struct HeatMap {
    pub(super) down: ChartAxis,
    pub(super) across: ChartAxis,
    pub(super) rows: Vec<Vec<Option<Interval>>>,
    pub(super) quantity: Quantity,
    /// The values at the two ends of the colours, the worst first.
    pub(super) ends: [f64; 2],
}

impl HeatMap {
    pub(super) fn new(
        [down, across]: [ChartAxis; 2],
        rows: Vec<Vec<Option<Interval>>>,
        quantity: Quantity,
        is_lowest_best: bool,
    ) -> Self {
        let AxisScale { least, most } =
            AxisScale::around(rows.iter().flatten().flatten().map(|it| it.value));
        let mut ends = match quantity {
            Quantity::Rate => [0.0, 1.0],
            Quantity::Amount => [least, most],
            Quantity::Points | Quantity::Change => [-most.max(-least), most.max(-least)],
        };
        if is_lowest_best {
            ends.reverse();
        }
        Self { down, across, rows, quantity, ends }
    }

    /// Where a value lies among the colours, from 0 for the worst to 1 for the best.
    pub(super) fn shade(&self, value: f64) -> f64 {
        let [worst, best] = self.ends;
        if worst == best { 0.5 } else { ((value - worst) / (best - worst)).clamp(0.0, 1.0) }
    }

    /// A value in as few characters as tell the cells apart.
    pub(super) fn label(&self, value: f64) -> String {
        let size = if self.quantity.is_rate() { 100.0 } else { 1.0 };
        let decimals = match (self.ends[1] - self.ends[0]).abs() * size {
            20.0.. => 0,
            2.0.. => 1,
            _ => 2,
        };
        match self.quantity {
            Quantity::Rate => whole_percent(value),
            Quantity::Amount => format!("{value:.decimals$}"),
            _ if (value * size).abs() < 0.5 / 10f64.powi(decimals as i32) => "0".to_owned(),
            _ => format!("{:+.decimals$}", value * size),
        }
    }

    /// What the two ends of the colours stand for.
    pub(super) fn end_labels(&self) -> [String; 2] {
        self.ends.map(|end| match self.quantity {
            Quantity::Rate => format!("{}%", end * 100.0),
            Quantity::Points => points(end, 1),
            _ => fixed(end, decimals_for(self.ends.into_iter())),
        })
    }

    pub(super) fn key(&self) -> String {
        format!("rows: {}; columns: {}", self.down.name, self.across.name)
    }
}

pub(super) struct ChartAxis {
    pub(super) name: String,
    pub(super) labels: Vec<String>,
    /// A reader can fill in the numbers between two labels, but not the names.
    pub(super) is_numeric: bool,
}

/// Round values from at or below `least` to at or above `most`, about `steps` apart in all.
pub(super) fn ticks(least: f64, most: f64, steps: usize) -> Vec<f64> {
    let span = (most - least).max(most.abs() * 1e-6).max(1e-9);
    let rough = span / steps as f64;
    let power = libm::pow(10.0, libm::log10(rough).floor());
    let sizes = [1.0, 2.0, 2.5, 5.0].map(|size| size * power);
    let step = sizes.into_iter().find(|&size| size >= rough * 0.999).unwrap_or(power * 10.0);
    let first = (least / step + 1e-9).floor() as i64;
    let last = ((most / step - 1e-9).ceil() as i64).max(first + 1);
    (first..=last).map(|tick| tidy(tick as f64 * step)).collect()
}
