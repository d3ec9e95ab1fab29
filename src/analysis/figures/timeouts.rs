//! Why battles run out of rounds, as far as the sums can tell.

use super::Measured;
use super::legend::Ending;
use super::measured::total;
use crate::analysis::results::words::{amount, count, percent};
use crate::model::AbilityOrigin;

/// More timeouts than this are worth a warning.
const TOLERATED: f64 = 0.01;

/// Too many timeouts, and the likely cause.
#[derive(Clone, Debug)]
pub(crate) struct Timeouts {
    pub(crate) share: f64,
    max_rounds: u32,
    pub(crate) cause: String,
}

impl Timeouts {
    pub(crate) fn of(case: &Measured) -> Option<Self> {
        let (share, max_rounds) = (case.ending_share(Ending::Timeout), case.legend.max_rounds);
        (share > TOLERATED).then(|| Self { share, max_rounds, cause: cause(case, share) })
    }

    pub(crate) fn statement(&self, of_case: &str) -> String {
        let (share, round) = (percent(self.share), count(self.max_rounds.into()));
        format!(
            "{share} of the battles{of_case} time out at round {round}, and are neither wins nor losses"
        )
    }
}

fn cause(case: &Measured, share: f64) -> String {
    let max_rounds = f64::from(case.legend.max_rounds);
    let lost = total(case.tally.units.iter().map(|unit| unit.total_taken));
    let healed = total(case.tally.units.iter().map(|unit| unit.healed));
    let last_decided = case.lengths(|ending| ending != Ending::Timeout).quantile(0.999);
    let is_cut_short = last_decided.is_some_and(|round| round as f64 >= 0.9 * max_rounds);
    let has_stopped = last_decided.is_some_and(|round| round as f64 <= 0.5 * max_rounds);
    let turns_spent = share * max_rounds;
    if lost == 0.0 && last_decided.is_none() {
        "a stalemate: nobody ever loses any hp".to_owned()
    } else if healed >= 0.75 * lost && healed > 0.0 {
        "healing keeps up with the damage".to_owned()
    } else if is_cut_short {
        "battles are still being decided when the rounds run out, so raise `rules.max_rounds`"
            .into()
    } else if let Some(unit) = steady_hitter(case, turns_spent).filter(|_| !has_stopped) {
        format!(
            "`{unit}` is still doing damage when the rounds run out, so raise `rules.max_rounds`"
        )
    } else if let Some(action) = idle_action(case, turns_spent) {
        let end = if has_stopped { ", and then nobody can hurt anybody" } else { "" };
        format!("a stalemate: {action}{end}")
    } else if last_decided.is_some() {
        "a stalemate: those left standing cannot finish each other off".to_owned()
    } else {
        "the damage is too low to end the fight within `rules.max_rounds`".to_owned()
    }
}

/// A unit that goes on hurting others through the battles that time out, if there is one.
fn steady_hitter(case: &Measured, turns_spent: f64) -> Option<&str> {
    let other_turns = case.lengths(|_| true).mean() - turns_spent;
    let is_steady = |&unit: &usize| {
        let blows = case.tally.units[unit].blows.bins();
        let wounds = total(blows.iter().filter(|bin| bin.high > 0).map(|bin| bin.weight));
        let keeps_trying =
            case.legend.abilities.iter().zip(&case.tally.abilities).any(|(ability, tally)| {
                ability.unit == unit
                    && tally.damage > 0.0
                    && case.per_battle(tally.uses) >= 0.6 * turns_spent
            });
        // A few wounds from a unit that then stops trying were only an opening.
        case.per_battle(wounds) - other_turns >= if keeps_trying { 0.05 } else { 0.3 } * turns_spent
    };
    (0..case.legend.units.len()).find(is_steady).map(|unit| &*case.legend.units[unit].label)
}

/// The harmless action that fills most of the turns spent in battles that time out, if there is one.
fn idle_action(case: &Measured, turns_spent: f64) -> Option<String> {
    let idle =
        case.legend.abilities.iter().zip(&case.tally.abilities).filter(|(ability, tally)| {
            ability.origin != AbilityOrigin::Effect
                && tally.damage == 0.0
                && case.per_battle(tally.uses) >= 0.6 * turns_spent
        });
    let (ability, tally) = idle.min_by(|a, b| b.1.uses.total_cmp(&a.1.uses))?;
    let unit = &case.legend.units[ability.unit];
    Some(format!(
        "`{}` never stops using `{}` ({} times a battle), which does no damage",
        unit.label,
        ability.name,
        amount(case.per_battle(tally.uses).round()),
    ))
}
