//! Walker's alias method: any distribution from one draw and one comparison.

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
}
