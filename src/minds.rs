//! Answers a battle that has stopped to ask.

use std::sync::Arc;

use crate::chance::Chance;
use crate::diagnostic::Diagnostic;
use crate::engine::{Battle, Choice, Observer, State};
use crate::expert::Expert;
use crate::model::{Mind, Model};
use crate::policy::{self, Policy};

/// Perfect play, as far as the sampler needs to know it.
pub(crate) trait Playbook: Sync {
    /// The position among the options of the one to take, in the state with this key.
    fn option(&self, key: &[u8], round: u32) -> Option<usize>;
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Minds<'a> {
    pub(crate) custom: &'a [Arc<dyn Policy>],
    pub(crate) playbook: Option<&'a dyn Playbook>,
    pub(crate) expert: Option<&'a Expert>,
}

/// Memory that is kept from one answer to the next.
#[derive(Default)]
pub(crate) struct Notepad {
    options: Vec<Choice>,
    key: Vec<u8>,
}

impl Minds<'_> {
    /// Makes the actor's choice, and plays its action.
    pub(crate) fn answer<C: Chance, O: Observer>(
        self,
        battle: &mut Battle<'_, C, O>,
        pad: &mut Notepad,
    ) -> Result<(), Diagnostic> {
        let model = battle.model;
        battle.options(&mut pad.options).map_err(|fault| fault.explain(model))?;
        let unit = model.unit(battle.state().actor());
        let choice = match (unit.mind, &pad.options[..]) {
            (Some(Mind::Custom(policy)), options) => {
                policy::ask(&*self.custom[policy], battle, options)?
            }
            (Some(Mind::Expert { effort }), options) => {
                battle.save(&mut pad.key);
                let better = self.expert.and_then(|expert| {
                    expert.improve(model, battle.state(), &pad.key, options, effort)
                });
                match better {
                    Some(choice) => choice,
                    None => return battle.follow_plan().map_err(|fault| fault.explain(model)),
                }
            }
            (_, &[only]) => only,
            (_, options) => {
                battle.save(&mut pad.key);
                let option = self
                    .playbook
                    .and_then(|playbook| playbook.option(&pad.key, battle.state().round()));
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
    battle: &mut Battle<'_, C, O>,
    options: &[Choice],
) -> Option<usize> {
    let chances = blunder_chances(battle.model, battle.state(), options);
    (!chances.is_empty() && battle.chance.happens(chances.iter().sum()))
        .then(|| battle.chance.weighted(&chances))
}
