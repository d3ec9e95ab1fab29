//! The keys whose meaning matters before a scenario is understood.

/// `mitigate` of the key `mitigate(x, armour)`.
pub(in crate::scenario) fn formula_name(key: &str) -> &str {
    key.split_once('(').map_or(key, |(name, _)| name).trim()
}

/// One step alone is written as a table, but is replaced whole like the list that it stands for.
pub(in crate::scenario) fn holds_steps(path: &[&str]) -> bool {
    matches!(path, ["actions", _, "steps" | "before" | "after" | "miss"] | ["effects", _, "on", _])
}
