//! A moment of choice, in the game's own words.

use super::cast;
use crate::analysis::results::words::counted;
use crate::chance::Scripted;
use crate::diagnostic::Error;
use crate::engine::{BattleRunner, Choice};
use crate::ids::{TeamId, UnitId};
use crate::model::InitiativePeriod;

type Paused<'m> = BattleRunner<'m, Scripted, ()>;

pub(crate) struct Situation<'m> {
    /// The label of the unit that chooses.
    pub(crate) unit: &'m str,
    /// Whatever can differ from one moment to the next: `hp 300, potions 1; dragon: hp 1250`.
    pub(crate) text: String,
    options: Vec<String>,
}

impl<'m> Situation<'m> {
    pub(crate) fn of(battle: &mut Paused<'m>) -> Result<Self, Error> {
        let (model, actor) = (battle.model, battle.state().actor());
        let mut choices = Vec::new();
        battle.options(&mut choices).map_err(|fault| fault.explain(model))?;
        let name = |choice: &Choice| -> String {
            let action = &model.kind_of(actor).actions[choice.action.index()].name;
            let ways = choices.iter().filter(|other| other.action == choice.action).count();
            match choice.target.filter(|_| ways > 1) {
                Some(target) => format!("{action} on {}", model.unit(target).label),
                None => action.clone(),
            }
        };
        let options = choices.iter().map(name).collect();

        let mut parts = vec![standing(battle, actor)];
        for unit in model.unit_ids().filter(|&unit| unit != actor) {
            if battle.state().is_present(unit) {
                parts.push(format!("{}: {}", model.unit(unit).label, standing(battle, unit)));
            }
        }
        for (team, rules) in
            (0..).map(TeamId).zip(&model.teams).filter(|(_, team)| !team.stats.is_empty())
        {
            parts.push(format!(
                "{}: {}",
                rules.name,
                cast::team_stats(battle.state(), team).join(", ")
            ));
        }
        parts.extend(timing(battle));
        Ok(Self { unit: &model.unit(actor).label, text: parts.join("; "), options })
    }

    /// A plan may pass where passing is not among the options.
    pub(crate) fn option(&self, number: usize) -> &str {
        self.options.get(number).map_or("pass", String::as_str)
    }
}

fn standing(battle: &mut Paused<'_>, unit: UnitId) -> String {
    let (model, kind) = (battle.model, battle.model.kind_of(unit));
    let key_columns = kind
        .stat_entries
        .iter()
        .filter(|it| it.column.is_some_and(|it| model.layout.key_columns.contains(&it)));
    let mut facts: Vec<String> = key_columns.map(|stat| cast::stat(battle, unit, stat)).collect();
    facts.sort_by_key(|fact| !fact.starts_with("hp "));
    facts.extend(cast::position(model, battle.state(), unit));
    facts.extend(cast::effects(model, battle.state(), unit));
    facts.extend(kind.actions.iter().filter_map(|action| {
        let turns = battle.state().cooldown(unit, action.cooldown.as_ref()?.0)?;
        Some(format!("{} cools for {}", action.name, counted(turns.max(1), "turn")))
    }));
    facts.join(", ")
}

fn timing(battle: &Paused<'_>) -> Option<String> {
    let (model, state) = (battle.model, battle.state());
    if state.is_resting() {
        return Some("at rest".to_owned());
    }
    let heading = match model.initiative?.every {
        _ if state.is_picking() => return None,
        InitiativePeriod::Turn => return None,
        InitiativePeriod::Battle if !model.chooses_first && !model.has_summons() => {
            "order of turns"
        }
        _ => "still to act",
    };
    let order: Vec<&str> = state.order().iter().map(|&unit| &*model.unit(unit).label).collect();
    Some(format!(
        "{heading}: {}",
        if order.is_empty() { "nobody".into() } else { order.join(", ") }
    ))
}
