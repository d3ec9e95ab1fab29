//! Walker's alias method: any distribution from one draw and one comparison.

/// The top bits of a draw pick a slot. A draw below its threshold stays there, and any other goes to its alias.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub(super) threshold: u64,
    pub(super) alias: u32,
}

/// Appends a slot for each probability. Their number is a power of two, at least 2.
pub(super) fn append(slots: &mut Vec<Slot>, probabilities: &mut [f64]) {
    let (first, count) = (slots.len(), probabilities.len());
    let shift = u64::BITS - count.ilog2();
    slots.extend((first..first + count).map(|own| Slot { threshold: 0, alias: own as u32 }));
    let scale = count as f64 / probabilities.iter().sum::<f64>();
    probabilities.iter_mut().for_each(|share| *share *= scale);
    let (mut light, mut heavy): (Vec<usize>, Vec<usize>) =
        (0..count).partition(|&slot| probabilities[slot] < 1.0);
    while let (Some(slot), Some(&donor)) = (light.pop(), heavy.last()) {
        let kept = (probabilities[slot] * (1u64 << shift) as f64) as u64;
        slots[first + slot] =
            Slot { threshold: ((slot as u64) << shift) + kept, alias: (first + donor) as u32 };
        probabilities[donor] = (probabilities[donor] + probabilities[slot]) - 1.0;
        if probabilities[donor] < 1.0 {
            light.extend(heavy.pop());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slots_add_up_to_the_probabilities() {
        let wanted = [0.5, 0.0, 1e-9, 0.125, 0.3, 0.0, 0.05, 0.025 - 1e-9];
        let mut slots = Vec::new();
        append(&mut slots, &mut wanted.clone());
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
