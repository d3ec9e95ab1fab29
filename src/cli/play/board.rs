//! How everyone stands when the player must choose.

use unicode_width::UnicodeWidthStr;

use super::Game;
use crate::analysis::story::cast;
use crate::formula::number::show;
use crate::ids::{TeamId, UnitId};
use crate::model::StatValue;

const BAR_CELLS: usize = 10;
/// Longer names are not lined up.
const WIDEST_NAME: usize = 24;

pub(super) fn draw(game: &mut Game<'_>) -> Vec<String> {
    let (model, state) = (game.model, game.state());
    let actor = model.unit(state.actor());
    let heading = match state.is_resting() {
        true => format!("{} is at rest, outside combat", actor.name),
        false if state.is_picking() => {
            format!("Your pick as {}, for round {}", actor.name, state.round())
        }
        false => format!("Your move as {}, in round {}", actor.name, state.round()),
    };
    let teams = (0..model.teams.len()).map(TeamId::new);
    let teams: Vec<(TeamId, Vec<UnitId>)> = teams
        .filter(|&team| !state.is_resting() || team == actor.team)
        .map(|team| {
            let mut units: Vec<UnitId> = state.present(team).collect();
            units.sort_by_key(|&unit| (state.is_benched(unit), state.place(unit).wrapping_sub(1)));
            (team, units)
        })
        .collect();
    let names =
        teams.iter().flat_map(|(_, units)| units).map(|&unit| model.unit(unit).name.width());
    let width = names.max().unwrap_or(0).min(WIDEST_NAME);

    let mut lines = vec![String::new(), heading];
    for (team, units) in teams {
        let (name, stats) = (&model.teams[team.index()].name, cast::team_stats(game.state(), team));
        lines.push(if stats.is_empty() {
            format!("  {name}")
        } else {
            format!("  {name}: {}", stats.join(", "))
        });
        for unit in units {
            let name = &model.unit(unit).name;
            let padding = " ".repeat(width.saturating_sub(name.width()));
            lines.push(format!("    {name}{padding}  {}", condition(game, unit)));
        }
    }
    lines
}

/// Health, the stats that can be spent or that effects have moved, and effects.
fn condition(game: &mut Game<'_>, unit: UnitId) -> String {
    let (model, hp) = (game.model, game.state().hp(unit));
    if hp == 0.0 {
        return format!("{} fallen", bar(0.0));
    }
    let kind = model.kind_of(unit);

    let (mut most, mut stats) = (hp, Vec::new());
    for stat in &kind.stat_entries {
        match (&*stat.name, &stat.reading) {
            ("hp", _) | (_, StatValue::Rolled(_)) => {}
            ("max_hp", StatValue::Value { effective, .. }) => {
                most = game.read(effective, unit).unwrap_or(hp);
            }
            _ => {
                let changes = stat.column.is_some_and(|it| model.layout.changing.contains(&it));
                if changes || cast::is_modified(game, unit, stat) {
                    stats.push(cast::stat(game, unit, stat));
                }
            }
        }
    }
    let health = format!("{} {}/{} hp", bar(hp / most), show(hp), show(most));
    let parts = [
        health,
        stats.join(", "),
        cast::effects(model, game.state(), unit).join(", "),
        cast::position(model, game.state(), unit).join(", "),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ")
}

/// Any health at all fills one cell.
fn bar(share: f64) -> String {
    let full = ((share * BAR_CELLS as f64).ceil() as usize).min(BAR_CELLS);
    "█".repeat(full) + &"░".repeat(BAR_CELLS - full)
}
