//! Answers a battle that has stopped to ask.

use std::sync::Arc;

use crate::chance::Chance;
use crate::diagnostic::Diagnostic;
use crate::engine::{BattleRunner, Choice, Observer, State};
use crate::expert::Expert;
use crate::model::{Controller, Model};
use crate::policy::{self, Policy};

/// Perfect play, as far as the sampler needs to know it.
pub(crate) trait OptimalPolicy: Sync {
    /// The position among the options of the one to take, in the state with this key.
    fn option(&self, key: &[u8], round: u32) -> Option<usize>;
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Controllers<'a> {
    pub(crate) custom: &'a [Arc<dyn Policy>],
    pub(crate) optimal_policy: Option<&'a dyn OptimalPolicy>,
    pub(crate) expert: Option<&'a Expert>,
}

/// Memory that is kept from one answer to the next.
#[derive(Default)]
pub(crate) struct DecisionBuffers {
    options: Vec<Choice>,
    key: Vec<u8>,
}

impl Controllers<'_> {
    /// Makes the actor's choice, and plays its action.
    pub(crate) fn answer<C: Chance, O: Observer>(
        self,
        battle: &mut BattleRunner<'_, C, O>,
        buffers: &mut DecisionBuffers,
    ) -> Result<(), Diagnostic> {
        let model = battle.model;
        battle.options(&mut buffers.options).map_err(|fault| fault.explain(model))?;
        let unit = model.unit(battle.state().actor());
        let choice = match (unit.controller, &buffers.options[..]) {
            (Some(Controller::Custom(policy)), options) => {
                policy::ask(&*self.custom[policy], battle, options)?
            }
            (Some(Controller::Expert { effort }), options) => {
                battle.save(&mut buffers.key);
                let better = self.expert.and_then(|expert| {
                    expert.improve(model, battle.state(), &buffers.key, options, effort)
                });
                match better {
                    Some(choice) => choice,
                    None => return battle.follow_plan().map_err(|fault| fault.explain(model)),
                }
            }
            (_, &[only]) => only,
            (_, options) => {
                battle.save(&mut buffers.key);
                let option = self.optimal_policy.and_then(|optimal_policy| {
                    optimal_policy.option(&buffers.key, battle.state().round())
                });
                let unknown = || -> Diagnostic {
                    Diagnostic::error(format!("no policy says what `{}` does here", unit.label))
                };
                let blunder = blunder(battle, options);
                options[blunder.or(option).ok_or_else(unknown)?]
            }
        };
        battle.decide(choice).map_err(|fault| fault.explain(model))
    }
}

/// For each option of perfect play, the chance that a blunder takes it. It is empty where there can be none.
pub(crate) fn blunder_chances(model: &Model, state: State<'_>, options: &[Choice]) -> Vec<f64> {
    let kind = model.kind_of(state.actor());
    let Some(blunder) = kind.blunder.filter(|_| !state.is_resting()) else { return Vec::new() };
    let is_drawn = |ways: &[Choice]| ways[0].action.index() < kind.listed || options.len() == 1;
    let actions = || options.chunk_by(|a, b| a.action == b.action);
    let each = blunder.chance / actions().filter(|ways| is_drawn(ways)).count() as f64;
    let chances = actions().flat_map(|ways| {
        vec![if is_drawn(ways) { each / ways.len() as f64 } else { 0.0 }; ways.len()]
    });
    chances.collect()
}

fn blunder<C: Chance, O: Observer>(
    battle: &mut BattleRunner<'_, C, O>,
    options: &[Choice],
) -> Option<usize> {
    let chances = blunder_chances(battle.model, battle.state(), options);
    (!chances.is_empty() && battle.chance.happens(chances.iter().sum()))
        .then(|| battle.chance.weighted(&chances))
}
