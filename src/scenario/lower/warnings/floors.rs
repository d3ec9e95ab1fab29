//! A stat such as `min_heat` that is meant as a floor, though only `max_` has a meaning.

use rustc_hash::{FxHashMap, FxHashSet};

use super::mention;
use super::overview::FightIndex;
use crate::diagnostic::Diagnostic;
use crate::scenario::spec::{Expression, NamedValue};

impl FightIndex<'_, '_> {
    pub(super) fn unread_floors(&self, names_read: &FxHashSet<String>) -> Vec<Diagnostic> {
        let mut lowered = FxHashMap::default();
        for NamedValue { name, value } in self.spec.all_steps().flat_map(|step| &step.change) {
            if !value.text.parse().is_ok_and(|gain: f64| gain >= 0.0) {
                // A change that is written as a loss makes the best example.
                let example = lowered.entry(name.text.as_str()).or_insert(value);
                if loss(example).is_none() {
                    *example = value;
                }
            }
        }
        let mut warnings = Vec::new();
        for stats in self.field.kinds.iter().map(|kind| &kind.unit.stats) {
            for NamedValue { name, value } in stats.values().copied().flatten() {
                let floor = name.text.as_str();
                if let Some(stat) = floor.strip_prefix("min_")
                    && stats.contains_key(stat)
                    && !names_read.contains(floor)
                    // One warning is enough for a whole column of a roster.
                    && let Some(change) = lowered.remove(stat)
                {
                    let warning = name.site.warning(format!(
                        "nothing reads `{floor}`, so {} can take `{stat}` below it",
                        mention(&change.site)
                    ));
                    let room = if value.text == "0" { stat } else { &format!("{stat} - {floor}") };
                    warnings.push(warning.help(format!(
                        "only `max_` limits a stat; write `change = {{ {stat} = \"-min({room}, {})\" }}`, \
                         with `target.` before the stats of another unit",
                        loss(change).unwrap_or("AMOUNT")
                    )));
                }
            }
        }
        warnings
    }
}

/// The `cooling` of `-cooling`, if that is one name or number.
fn loss(change: &Expression) -> Option<&str> {
    let amount = change.text.strip_prefix('-')?;
    amount.chars().all(|it| it.is_alphanumeric() || "_.".contains(it)).then_some(amount)
}
