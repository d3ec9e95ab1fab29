//! How often each whole number occurred.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Weight;

/// Values below this may be counted in a plain array.
const LARGEST_DENSE: u64 = 1 << 14;

/// Past `ROWS` different values it keeps bins of the smallest power-of-two width that fits, anchored at 0.
#[derive(Clone, Debug, Default)]
pub(crate) struct Histogram<W, const ROWS: usize = 1000> {
    dense: Vec<W>,
    /// The same for bins that are wider than 1. They are by value, shifted right by `shift`.
    dense_bins: Vec<W>,
    /// The bins that are in neither array.
    sparse: FxHashMap<u64, W>,
    shift: u32,
    /// The array grows only as fast as it is missed, so thousands of little-used histograms stay small.
    misses: u64,
}

/// A histogram that never bins.
pub(crate) type Distribution<W> = Histogram<W, { usize::MAX }>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bin<W> {
    pub(crate) low: u64,
    pub(crate) high: u64,
    pub(crate) weight: W,
}

impl<W: Weight, const ROWS: usize> Histogram<W, ROWS> {
    /// False if the value is sure to have occurred before.
    #[inline(always)]
    pub(crate) fn add(&mut self, value: u64, weight: W) -> bool {
        let Some(slot) = usize::try_from(value).ok().and_then(|index| self.dense.get_mut(index))
        else {
            self.add_slowly(value, weight);
            return true;
        };
        let is_new = *slot == W::default();
        *slot += weight;
        is_new
    }

    #[inline(never)]
    fn add_slowly(&mut self, value: u64, weight: W) {
        self.misses += 1;
        let (limit, bin) = (LARGEST_DENSE.min(32 + 8 * self.misses), value >> self.shift);
        if value < limit {
            self.dense.resize(value as usize + 1, W::default());
            self.dense[value as usize] = weight;
        } else if bin < limit {
            self.dense_bins.resize(self.dense_bins.len().max(bin as usize + 1), W::default());
            self.dense_bins[bin as usize] += weight;
        } else {
            self.add_sparse(value, weight);
        }
    }

    fn add_sparse(&mut self, value: u64, weight: W) {
        if weight != W::default() {
            *self.sparse.entry(value >> self.shift).or_default() += weight;
        }
        while self.sparse.len() > ROWS {
            self.widen();
        }
    }

    fn widen(&mut self) {
        self.shift += 1;
        let sum = |pair: &[W]| {
            pair.iter().fold(W::default(), |mut sum, &it| {
                sum += it;
                sum
            })
        };
        self.dense_bins = self.dense_bins.chunks(2).map(sum).collect();
        for (bin, weight) in std::mem::take(&mut self.sparse) {
            *self.sparse.entry(bin >> 1).or_default() += weight;
        }
    }

    pub(crate) fn add_bin(&mut self, Bin { low, high, weight }: Bin<W>) {
        while self.shift < u64::BITS - 1 && (high - low) >> self.shift > 0 {
            self.widen();
        }
        self.add_sparse(low, weight);
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        other.bins().into_iter().for_each(|bin| self.add_bin(bin));
    }

    /// The bins that are not empty, in order.
    pub(crate) fn bins(&self) -> Vec<Bin<W>> {
        let dense = (0..).zip(&self.dense).filter(|(_, weight)| **weight != W::default());
        let dense_bins = (0..)
            .zip(self.dense_bins.iter().copied())
            .filter(|(_, weight)| *weight != W::default());
        let sparse = self.sparse.iter().map(|(&bin, &weight)| (bin, weight)).chain(dense_bins);
        let mut bins: Vec<_> =
            sparse.chain(dense.map(|(value, &it)| (value >> self.shift, it))).collect();
        bins.sort_by_key(|&(bin, _)| bin);
        let mut shift = self.shift;
        loop {
            bins.dedup_by(|next, kept| {
                if next.0 == kept.0 {
                    kept.1 += next.1;
                }
                next.0 == kept.0
            });
            if bins.len() <= ROWS {
                break;
            }
            bins.iter_mut().for_each(|(bin, _)| *bin >>= 1);
            shift += 1;
        }
        let bin = |(bin, weight): (u64, W)| Bin {
            low: bin << shift,
            high: (bin << shift) + ((1 << shift) - 1),
            weight,
        };
        bins.into_iter().map(bin).collect()
    }

    pub(crate) fn floats(&self) -> Histogram<f64, ROWS> {
        let mut floats = Histogram::default();
        for Bin { low, high, weight } in self.bins() {
            floats.add_bin(Bin { low, high, weight: weight.float() });
        }
        floats
    }
}

impl<W: Weight, const ROWS: usize> PartialEq for Histogram<W, ROWS> {
    fn eq(&self, other: &Self) -> bool {
        self.bins() == other.bins()
    }
}

/// It is stored as its bins, each `[low, high, weight]`.
impl<W: Weight, const ROWS: usize> Serialize for Histogram<W, ROWS> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.bins().iter().map(|bin| (bin.low, bin.high, bin.weight)))
    }
}

impl<'de, W: Weight, const ROWS: usize> Deserialize<'de> for Histogram<W, ROWS> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut histogram = Self::default();
        for (low, high, weight) in Vec::deserialize(deserializer)? {
            histogram.add_bin(Bin { low, high, weight });
        }
        Ok(histogram)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(values: impl IntoIterator<Item = u64>) -> Histogram<u64> {
        let mut histogram = Histogram::default();
        values.into_iter().for_each(|value| _ = histogram.add(value, 1));
        histogram
    }

    #[test]
    fn bins_begin_past_a_thousand_values() {
        assert!(
            of((0..1000).map(|value| value * 977)).bins().iter().all(|bin| bin.low == bin.high)
        );
        let bins = of(0..1001).bins();
        assert_eq!((bins.len(), bins[0]), (501, Bin { low: 0, high: 1, weight: 2 }));
    }

    #[test]
    fn large_values_fall_in_the_narrowest_bins_that_fit() {
        // 999 × 256 is the largest, so 1,000 bins of 256 hold them all, and narrower ones would be too many.
        let values = (0..=999 * 256).step_by(16).map(|value| value * 7 % (999 * 256 + 16));
        let mut expected = vec![0; 1000];
        values.clone().for_each(|value| expected[value as usize / 256] += 1);
        assert!(of(values).bins().iter().map(|bin| bin.weight).eq(expected));
    }

    #[test]
    fn any_split_merges_to_the_whole() {
        let values: Vec<u64> = (0..9000).map(|n| n * n % 70_001).collect();
        for cut in [1, 500, 4000] {
            let mut merged = of(values[..cut].iter().copied());
            merged.merge(&of(values[cut..].iter().copied()));
            assert_eq!(merged.bins(), of(values.iter().rev().copied()).bins());
            assert_eq!(merged.bins().iter().map(|bin| bin.weight).sum::<u64>(), 9000);
        }
    }
}
