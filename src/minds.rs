//! Answers a battle that has stopped to ask.

use std::sync::Arc;

use crate::chance::Chance;
use crate::diagnostic::Diagnostic;
use crate::engine::{Battle, Choice, Observer};
use crate::model::Mind;
use crate::policy::{self, Policy};

/// Perfect play, as far as the sampler needs to know it.
pub(crate) trait Playbook: Sync {
    /// The position among the options of the one to take, in the state with this key.
    fn option(&self, key: &[u8], round: u32) -> Option<usize>;
}

#[derive(Clone, Copy)]
pub(crate) struct Minds<'a> {
    pub(crate) custom: &'a [Arc<dyn Policy>],
    pub(crate) playbook: Option<&'a dyn Playbook>,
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
            (_, &[only]) => only,
            (_, options) => {
                battle.save(&mut pad.key);
                let option = self
                    .playbook
                    .and_then(|playbook| playbook.option(&pad.key, battle.state().round()));
                let unknown = || -> Diagnostic {
                    Diagnostic::error(format!("no policy says what `{}` does here", unit.label))
                };
                options[option.ok_or_else(unknown)?]
            }
        };
        battle.decide(choice).map_err(|fault| fault.explain(model))
    }
}
