//! Who takes part in a matrix or a draft.

use indexmap::{IndexMap, IndexSet};

use crate::analysis::cases::{Case, MOST_POINTS};
use crate::analysis::results::words::{count, counted};
use crate::analysis::study::Study;
use crate::diagnostic::{Diagnostic, Error, Severity};

/// More warnings than this would bury the result.
const MOST_EXPLAINED: usize = 10;
/// Far past the limit on duels, however many of them turn out to be unusable.
pub(super) const MOST_TRIED: usize = 5_000;

/// Refuses a name that is not that of a unit which can fight.
pub(super) fn check_named<'a>(
    case: &Case,
    mut named: impl Iterator<Item = &'a String>,
) -> Result<(), Diagnostic> {
    let Case { definition, file, .. } = case;
    let Some(unknown) = named.find(|unit| !definition.is_fighter(unit)) else { return Ok(()) };
    let error = Diagnostic::error(format!("{file} has no unit `{unknown}` with `hp`"));
    Err(error.suggest(unknown, definition.fighters().take(MOST_TRIED)))
}

/// The units of a matrix: those that are `named`, or else all but the rosters' rows that cannot be used.
pub(super) fn choose(
    cases: &[Case],
    named: &[String],
    study: &Study,
    notices: &mut Vec<Diagnostic>,
) -> Result<Vec<String>, Error> {
    check_named(&cases[0], named.iter())?;
    let definition = &cases[0].definition;
    let mut units: IndexSet<&str> = match named {
        [] => definition.fighters().take(MOST_TRIED + 1).collect(),
        _ => named.iter().map(String::as_str).collect(),
    };
    if units.len() > MOST_TRIED {
        let [units, most] = [MOST_TRIED, MOST_POINTS].map(|number| count(number as u64));
        let message = format!("the duels of over {units} units are past the limit of {most}");
        return Err(Diagnostic::error(message)
            .help("name the units to match, after the file")
            .into());
    }
    let mut unusable = IndexMap::new();
    if let (Some(rows), []) = (definition.rows(), named) {
        cases.iter().for_each(|case| find_unusable(case, &units, study, &mut unusable));
        units.retain(|unit| !unusable.contains_key(unit));
        notices.extend(rows.unnamed());
    }
    if units.len() < 2 {
        let error = Diagnostic::error("a matrix needs two or more different units")
            .help("name them after the file, or name none to match all of the file's");
        return Err(unusable.into_values().take(3).chain([error]).collect::<Vec<_>>().into());
    }
    notices.extend(left_out(unusable));
    Ok(units.into_iter().map(str::to_owned).collect())
}

/// Compiles each unit's duel with one foe for each set of rules, since a foe's rules decide which
/// cells are read. An error that no row is to blame for is left for its duel to report.
fn find_unusable<'a>(
    case: &Case,
    units: &IndexSet<&'a str>,
    study: &Study,
    unusable: &mut IndexMap<&'a str, Diagnostic>,
) {
    let mut alike = IndexMap::<_, Vec<&str>>::new();
    units
        .iter()
        .for_each(|unit| alike.entry(case.definition.rules_of(unit)).or_default().push(unit));
    // The first pass takes any foe, so that a row with a fault of its own drags no other out.
    for foes in [units.iter().copied().collect()].into_iter().chain(alike.into_values()) {
        for &unit in units {
            for &foe in foes.iter().filter(|&&foe| foe != unit) {
                if unusable.contains_key(unit) {
                    break;
                } else if unusable.contains_key(foe) {
                    continue;
                }
                let built = case.definition.duel([unit, foe]).build(study.custom_names);
                for error in built.err().into_iter().flat_map(|error| error.diagnostics) {
                    if let Some(&row) = error.row.as_deref().and_then(|row| units.get(row)) {
                        unusable.entry(row).or_insert(error);
                    }
                }
                if !unusable.contains_key(foe) {
                    break;
                }
            }
        }
    }
}

pub(super) fn left_out(unusable: IndexMap<&str, Diagnostic>) -> Vec<Diagnostic> {
    let mut unusable = unusable.into_iter();
    let explained = unusable.by_ref().take(MOST_EXPLAINED).map(|(unit, error)| {
        let message = format!("`{unit}` is left out: {}", error.message);
        Diagnostic { severity: Severity::Warning, message, ..error }
    });
    let mut warnings: Vec<Diagnostic> = explained.collect();
    let others: Vec<&str> = unusable.map(|(unit, _)| unit).collect();
    if !others.is_empty() {
        let rows = counted(others.len() as u64, "more row");
        let warning = Diagnostic::warning(format!("left out {rows}: {}", others.join(", ")));
        warnings.push(warning.help("to see why one is left out, name it after the file"));
    }
    warnings
}
