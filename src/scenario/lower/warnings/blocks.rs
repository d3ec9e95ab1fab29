//! `blocks` of an effect that the holder has from the start, and so never has to gain.

use super::overview::{FightIndex, HeldEffect};
use super::reads::Reads;
use crate::diagnostic::Diagnostic;
use crate::scenario::spec::{EffectSpec, Expression, Name, StepSpec, all_steps};

impl<'s> FightIndex<'_, 's> {
    pub(super) fn blocks_of_starting_effects(&self) -> Vec<Diagnostic> {
        let (spec, mut warnings) = (self.spec, Vec::new());
        for HeldEffect { name: blocker, spec: effect, holders, .. } in &self.effects {
            for Name { text: blocked, site, .. } in &effect.blocks {
                let Some(held) = spec.effects.get(blocked) else { continue };
                let starts_with =
                    |names: &[Name], name: &str| names.iter().any(|it| it.text == name);
                let mut holders = holders.ones().map(|kind| &self.field.kinds[kind]);
                let Some(holder) = holders.find(|kind| starts_with(kind.unit.effects, blocked))
                else {
                    continue;
                };
                let starts_with_both = starts_with(holder.unit.effects, blocker);
                if blocked == blocker
                    || spec.actions.contains_key(blocked)
                    || self.is_stopped_otherwise((blocked, held), (blocker, effect))
                    || (!starts_with_both && self.is_gained_again(blocked, held))
                {
                    continue;
                }
                let warning = site.warning(format!(
                    "`{}` starts with `{blocked}` and keeps it, as `blocks` only stops an effect being gained",
                    holder.unit.key
                ));
                warnings.push(warning.help(match starts_with_both {
                    true => format!("take `{blocked}` out of the unit's `effects`"),
                    false => format!(
                        "to end it, add `remove = \"{blocked}\"` where `{blocker}` is applied; \
                         to pause it, add `when = \"not {blocker}\"` to its triggers"
                    ),
                }));
            }
        }
        warnings
    }

    /// Whether the blocked effect is removed as the blocker arrives, or looks out for the blocker itself.
    fn is_stopped_otherwise(
        &self,
        (blocked, held): (&str, &'s EffectSpec),
        (blocker, effect): (&str, &'s EffectSpec),
    ) -> bool {
        let removes = |steps: &[&StepSpec]| steps.iter().any(|step| names(&step.remove, blocked));
        let mut appliers = self
            .step_lists()
            .filter(|steps| steps.iter().any(|step| names(&step.apply, blocker)))
            .peekable();
        let reads = trigger_steps(held).into_iter().fold(Reads::new(self.spec), Reads::step);
        (appliers.peek().is_some() && appliers.all(|steps| removes(&steps)))
            || removes(&trigger_steps(effect))
            || reads.found.iter().any(|read| read.name == blocker)
    }

    /// Whether a step could give the holder the effect after it has gone, or more stacks of it.
    fn is_gained_again(&self, name: &str, effect: &EffectSpec) -> bool {
        let steps = || self.step_lists().flatten();
        let has_room = effect.turns.is_some()
            || effect.stacks.is_some()
            || effect.separate
            || steps().any(|step| names(&step.remove, name));
        has_room && steps().any(|step| names(&step.apply, name))
    }

    /// The steps of each action, and of each effect.
    fn step_lists(&self) -> impl Iterator<Item = Vec<&'s StepSpec>> {
        let actions = self.spec.actions.values().map(|action| action.all_steps().collect());
        actions.chain(self.spec.effects.values().map(trigger_steps))
    }
}

fn trigger_steps(effect: &EffectSpec) -> Vec<&StepSpec> {
    effect.triggers.iter().flat_map(|(_, steps)| all_steps(steps)).collect()
}

fn names(effects: &[(Name, Option<Expression>)], effect: &str) -> bool {
    effects.iter().any(|(name, _)| name.text == effect)
}
