//! Walker's alias method: any distribution from one draw and one comparison.

use std::num::NonZeroU32;

/// One of a row of equally likely slots, shared between at most two items.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Alias<T> {
    /// The first item's share of the slot, in units of 2⁻⁶⁴.
    threshold: u64,
    items: [T; 2],
}

impl<T: Copy> Alias<T> {
    /// A slot for each item. The probabilities need not add up to 1.
    pub(crate) fn table(items: impl Iterator<Item = (T, f64)>) -> Vec<Self> {
        let slots = items.map(|(item, share)| (Self { threshold: 0, items: [item; 2] }, share));
        let (mut slots, mut shares): (Vec<Self>, Vec<f64>) = slots.unzip();
        let scale = shares.len() as f64 / shares.iter().sum::<f64>();
        shares.iter_mut().for_each(|share| *share *= scale);
        let (mut light, mut heavy): (Vec<usize>, Vec<usize>) =
            (0..shares.len()).partition(|&slot| shares[slot] < 1.0);
        while let (Some(slot), Some(&donor)) = (light.pop(), heavy.last()) {
            slots[slot].threshold = (shares[slot] * (1u128 << 64) as f64) as u64;
            slots[slot].items[1] = slots[donor].items[0];
            shares[donor] = (shares[donor] + shares[slot]) - 1.0;
            if shares[donor] < 1.0 {
                light.extend(heavy.pop());
            }
        }
        slots
    }

    /// The slot that a draw falls in, out of so many, and what is left of the draw for [`Self::pick`].
    #[inline(always)]
    pub(crate) fn split(draw: u64, slots: u32) -> (u32, u64) {
        let wide = u128::from(draw) * u128::from(slots);
        ((wide >> 64) as u32, wide as u64)
    }

    #[inline(always)]
    pub(crate) fn pick(&self, rest: u64) -> T {
        self.items[usize::from(rest >= self.threshold)]
    }
}

/// Trays of slots that take 8 bytes each, so that many trays stay in the processor's nearest cache.
#[derive(Debug, Default)]
pub(crate) struct Lots {
    /// Each slot's items, and the upper half of its threshold, which nearly always decides.
    slots: Vec<(u32, [u16; 2])>,
    lower_halves: Vec<u32>,
}

/// One distribution among [`Lots`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tray {
    first: u32,
    count: NonZeroU32,
}

impl Lots {
    /// `None` if there are no items.
    pub(crate) fn add(&mut self, items: impl Iterator<Item = (u16, f64)>) -> Option<Tray> {
        let first = self.slots.len() as u32;
        for Alias { threshold, items } in Alias::table(items) {
            self.slots.push(((threshold >> 32) as u32, items));
            self.lower_halves.push(threshold as u32);
        }
        Some(Tray { first, count: NonZeroU32::new(self.slots.len() as u32 - first)? })
    }

    #[inline(always)]
    pub(crate) fn pick(&self, tray: Tray, draw: u64) -> u16 {
        let (place, rest) = Alias::<u16>::split(draw, tray.count.get());
        let place = (tray.first + place) as usize;
        let ((threshold, items), upper_half) = (self.slots[place], (rest >> 32) as u32);
        if upper_half == threshold {
            std::hint::cold_path();
            return items[usize::from(rest as u32 >= self.lower_halves[place])];
        }
        std::hint::select_unpredictable(upper_half < threshold, items[0], items[1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slots_add_up_to_the_probabilities() {
        let wanted = [0.5, 0.0, 1e-9, 0.125, 0.3, 0.05, 0.025 - 1e-9];
        let mut found = [0.0; 7];
        for Alias { threshold, items } in Alias::table(wanted.into_iter().enumerate()) {
            let kept = threshold as f64 / 2f64.powi(64);
            found[items[0]] += kept / 7.0;
            found[items[1]] += (1.0 - kept) / 7.0;
        }
        let is_close = |(found, wanted): (&f64, f64)| (found - wanted).abs() < 1e-15;
        assert!(found.iter().zip(wanted).all(is_close), "{found:?}");
        assert_eq!(found[1], 0.0);
    }

    #[test]
    fn lots_keep_a_chance_too_small_for_half_a_threshold() {
        // The first slot takes draws below 2⁶³, and the rare item has 2⁶⁴ × 2⁻⁴⁰ of them.
        let (rare, mut lots) = (2f64.powi(-40), Lots::default());
        lots.add([(9, 1.0)].into_iter());
        let tray = lots.add([(1, rare), (2, 1.0 - rare)].into_iter()).unwrap();
        let draws = [0, (1 << 24) - 1, 1 << 24, 1 << 40, u64::MAX];
        assert_eq!(draws.map(|draw| lots.pick(tray, draw)), [1, 1, 2, 2, 2]);
    }
}
