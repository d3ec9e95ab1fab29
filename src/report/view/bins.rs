//! Gathers the rows of a histogram table into as many bars as there is room for.

use super::rows::RowView;
use crate::report::figure::{ChartBin, SERIES};

/// A tail of less than this share goes into the bar at that end, so as not to squeeze the rest.
const THIN_TAIL: f64 = 0.001;

/// One row of a histogram table.
#[derive(Clone, Copy)]
pub(super) struct HistogramRow {
    low: i64,
    high: i64,
    share: f64,
    series: usize,
}

impl HistogramRow {
    pub(super) fn of(row: RowView, series: usize) -> Option<Self> {
        let low = row.number("low").or(row.number("rounds"))?;
        let high = row.number("high").unwrap_or(low);
        let share = row.number("share").filter(|&share| share > 0.0)?;
        // Far past any real total, and far enough from the limit for sums and differences.
        let whole = |value: f64| value.clamp(-1e17, 1e17) as i64;
        Some(Self { low: whole(low), high: whole(high), share, series })
    }

    pub(super) fn all(rows: &[RowView]) -> Vec<Self> {
        rows.iter().filter_map(|&row| Self::of(row, 0)).collect()
    }
}

/// Bars of equal width that suit one or several histograms.
pub(super) struct Bars {
    start: i64,
    width: i64,
    count: i64,
    /// From a bar's first value to its last.
    reach: i64,
    open_below: bool,
    open_above: bool,
    /// The least and the greatest value that occurred.
    ends: (i64, i64),
}

impl Bars {
    pub(super) fn fitting(histograms: &[Vec<HistogramRow>], most: usize) -> Option<Self> {
        let all = || histograms.iter().flatten();
        let (lowest, highest) = ends(all().map(|tally| tally.low))?;
        let widest = all().map(|tally| tally.high - tally.low + 1).max()?;
        // Blows of 50 give multiples of 50, and bars of any other width would show false gaps.
        let grain = match widest {
            ..=1 => all().fold(0, |grain, tally| gcd(grain, tally.low - lowest)).max(1),
            _ => widest,
        };
        let (first, last) = match (highest - lowest) / grain < most as i64 {
            true => (lowest, highest),
            false => ends(histograms.iter().filter_map(|tallies| body(tallies)).flatten())?,
        };
        let offset = if widest > 1 { 0 } else { lowest.rem_euclid(grain) };
        let powers = (0..18).map(|exponent| 10i64.pow(exponent));
        let multiples = powers.flat_map(|power| [1, 2, 3, 4, 5].map(|size| size * power));
        multiples.filter_map(|multiple| multiple.checked_mul(grain)).find_map(|width| {
            let start = first - (first - offset).rem_euclid(width);
            let count = (last - start) / width + 1;
            (count <= most as i64).then(|| Self {
                start,
                width,
                count,
                reach: width - if widest > 1 { 1 } else { grain },
                ends: ends(all().flat_map(|tally| [tally.low, tally.high])).unwrap_or_default(),
                open_below: lowest < start,
                open_above: highest >= start + count * width,
            })
        })
    }

    pub(super) fn fill(&self, tallies: &[HistogramRow]) -> Vec<ChartBin> {
        let mut bins: Vec<ChartBin> = (0..self.count).map(|index| self.bin(index)).collect();
        for tally in tallies {
            let index = ((tally.low - self.start) / self.width).clamp(0, self.count - 1);
            bins[index as usize].shares[tally.series] += tally.share;
        }
        bins
    }

    fn bin(&self, index: i64) -> ChartBin {
        let low = self.start + index * self.width;
        let high = low + self.reach;
        let (label, tick) =
            match (self.open_below && index == 0, self.open_above && index == self.count - 1) {
                (true, true) => (format!("about {low}"), format!("~{low}")),
                (true, false) => (format!("≤{high}"), format!("≤{high}")),
                (false, true) => (format!("≥{low}"), format!("≥{low}")),
                (false, false) => {
                    (span(low.max(self.ends.0), high.min(self.ends.1)), low.to_string())
                }
            };
        ChartBin { label, tick, shares: [0.0; SERIES] }
    }
}

/// At most `most` bars for one histogram.
pub(super) fn bins(tallies: Vec<HistogramRow>, most: usize) -> Vec<ChartBin> {
    let tallies = [tallies];
    Bars::fitting(&tallies, most).map(|bars| bars.fill(&tallies[0])).unwrap_or_default()
}

/// Like [`bins`], but a few far-apart values, such as the sizes of blows, get a bar each.
pub(super) fn bins_or_values(tallies: Vec<HistogramRow>, most: usize) -> Vec<ChartBin> {
    const FEW: usize = 6;
    if tallies.len() > FEW {
        return bins(tallies, most);
    }
    let bin = |tally: &HistogramRow| {
        let mut shares = [0.0; SERIES];
        shares[tally.series] = tally.share;
        ChartBin { label: span(tally.low, tally.high), tick: tally.low.to_string(), shares }
    };
    tallies.iter().map(bin).collect()
}

/// From the least value to the greatest: "50–300".
pub(super) fn range(tallies: &[HistogramRow]) -> String {
    let ends = ends(tallies.iter().flat_map(|tally| [tally.low, tally.high]));
    ends.map(|(low, high)| span(low, high)).unwrap_or_default()
}

fn span(low: i64, high: i64) -> String {
    if low == high { low.to_string() } else { format!("{low}–{high}") }
}

fn ends(values: impl Iterator<Item = i64>) -> Option<(i64, i64)> {
    values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// The first and last values that are not in a thin tail.
fn body(tallies: &[HistogramRow]) -> Option<[i64; 2]> {
    let mut sorted = tallies.to_vec();
    sorted.sort_by_key(|tally| tally.low);
    let tail = THIN_TAIL * sorted.iter().map(|tally| tally.share).sum::<f64>();
    let past_tail = |tallies: &mut dyn Iterator<Item = &HistogramRow>| {
        let mut passed = 0.0;
        let reached = tallies.map(|tally| {
            passed += tally.share;
            (tally.low, passed)
        });
        reached.into_iter().find(|&(_, passed)| passed > tail).map(|(low, _)| low)
    };
    Some([past_tail(&mut sorted.iter())?, past_tail(&mut sorted.iter().rev())?])
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
