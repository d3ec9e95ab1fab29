//! Whose win rate it is. Figures for opposite sides must not be set against each other.

use super::Case;
use crate::diagnostic::Diagnostic;
use crate::model::Model;
use crate::scenario::Node;

/// What sentences call the first team when cases have different names for it.
pub(crate) const FIRST_TEAM: &str = "the first team";

fn teams(case: &Case) -> Vec<(&str, &Node)> {
    let teams = case.definition.tree().get("teams").and_then(Node::table).into_iter().flatten();
    teams.map(|(name, team)| (name.as_str(), team)).collect()
}

/// Refuses two cases if the first team of either is a later team of the other.
pub(crate) fn same_side(baseline: &Case, case: &Case) -> Result<(), Diagnostic> {
    let (ours, theirs) = (teams(baseline), teams(case));
    let (Some((ally, _)), Some((first, team))) = (ours.first(), theirs.first()) else {
        return Ok(());
    };
    let is_later = |name, teams: &[(&str, &Node)]| teams[1..].iter().any(|team| team.0 == name);
    if !is_later(*ally, &theirs) && !is_later(*first, &ours) {
        return Ok(());
    }
    let error = Diagnostic::error(format!(
        "the win rate is that of `{ally}` in `{}`, but of `{first}` in `{}`",
        baseline.label, case.label
    ));
    Err(error
        .at(&team.key_place)
        .help("a win rate is the first team's, so list the same side first in both `[teams]`")
        .help("to change who moves first, use `rules.initiative`"))
}

/// For a case whose first team has another name than the first case's.
pub(crate) fn renamed(baseline: &str, team: &str) -> Diagnostic {
    Diagnostic::warning(format!("the win rate is that of `{team}`, not of `{baseline}`"))
        .help("it is always the first team's, so make sure that these are the same side")
}

/// Refuses a duel whose rules name a team, since each unit has to fight in both seats.
pub(crate) fn fits_either_seat(duel: &Model) -> Result<(), Diagnostic> {
    let Some(site) = duel.team_mentions.first() else { return Ok(()) };
    Err(duel.sites[site.index()]
        .error("this names a team, but in a matrix each unit fights for both teams in turn")
        .help("write `enemies` or `allies` in a selector, and `\"win\"` in an `end`")
        .help("or name the units to match, after the file, and leave this one out"))
}
