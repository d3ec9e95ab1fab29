//! Walker's alias method: any distribution from one draw and one comparison.

/// The top bits of a draw pick a slot. A draw below its threshold stays there, and any other goes to its alias.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub(super) threshold: u64,
    pub(super) alias: u32,
}

/// Pads the items to a power of two, and gives them with the shift from a draw to a slot, and a slot for each.
pub(super) fn build<T: Copy>(mut items: Vec<(T, f64)>) -> (Vec<T>, u32, Vec<Slot>) {
    let count = items.len().max(2).next_power_of_two();
    items.resize(count, (items[0].0, 0.0));
    let (items, mut shares): (Vec<T>, Vec<f64>) = items.into_iter().unzip();
    let shift = u64::BITS - count.ilog2();
    let mut slots: Vec<Slot> =
        (0..count as u32).map(|alias| Slot { threshold: 0, alias }).collect();
    let scale = count as f64 / shares.iter().sum::<f64>();
    shares.iter_mut().for_each(|share| *share *= scale);
    let (mut light, mut heavy): (Vec<usize>, Vec<usize>) =
        (0..count).partition(|&slot| shares[slot] < 1.0);
    while let (Some(slot), Some(&donor)) = (light.pop(), heavy.last()) {
        let kept = (shares[slot] * (1u64 << shift) as f64) as u64;
        slots[slot] = Slot { threshold: ((slot as u64) << shift) + kept, alias: donor as u32 };
        shares[donor] = (shares[donor] + shares[slot]) - 1.0;
        if shares[donor] < 1.0 {
            light.extend(heavy.pop());
        }
    }
    (items, shift, slots)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slots_add_up_to_the_probabilities() {
        let wanted = [0.5, 0.0, 1e-9, 0.125, 0.3, 0.0, 0.05, 0.025 - 1e-9];
        let (_, _, slots) = build(wanted.map(|share| ((), share)).to_vec());
        let mut found = [0.0; 8];
        for (own, slot) in slots.iter().enumerate() {
            let kept = slot.threshold.saturating_sub((own as u64) << 61) as f64 / 2f64.powi(64);
            found[own] += kept;
            found[slot.alias as usize] += 0.125 - kept;
        }
        assert!(
            found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() < 1e-15),
            "{found:?}"
        );
        assert_eq!((found[1], found[5]), (0.0, 0.0));
    }
}
