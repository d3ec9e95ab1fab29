//! Effects that block actions, but are always gone before their holder acts.

use crate::ids::{ActionId, EffectId, KindId};
use crate::model::{Effect, Event, Kind};
use crate::scenario::lower::Lowerer;
use crate::scenario::spec::{StepSpec, all_steps};

impl<'s> Lowerer<'s> {
    pub(in crate::scenario::lower) fn check_stuns(&mut self, effects: &[Effect], kinds: &[Kind]) {
        for (index, effect) in effects.iter().enumerate() {
            let Some(turns) = &self.spec.effects[index].turns else { continue };
            if !effect.blocks_all_actions && effect.blocked_actions.is_empty() {
                continue;
            }
            let id = EffectId::new(index);
            let holders = self.field.kind_ids().zip(kinds).filter_map(|(holder, kind)| {
                let holding = kind.holdings.iter().find(|holding| holding.effect == id)?;
                Some((holder, holding.turns.as_ref().and_then(|it| it.constant())))
            });
            let holders: Vec<(KindId, Option<f64>)> = holders.collect();
            let by_trigger = self.may_come_from_trigger(effect);
            let is_idle = |&(holder, turns): &(KindId, Option<f64>)| {
                let is_innate = kinds[holder.index()].starting_stacks(id) > 0;
                turns.is_some_and(|turns| self.spec.rules.rounding.apply(turns) <= 1.0)
                    && !self.may_last_to_choice(id, holder, by_trigger, is_innate)
                    && !self.may_act_otherwise(id, effect, holder, by_trigger, is_innate)
            };
            if !holders.is_empty() && holders.iter().all(is_idle) {
                let warning = turns.site.warning(format!(
                    "`{}` runs out before its holder next acts, so it never blocks an action",
                    effect.name
                ));
                self.say(warning.help("leave `countdown` out, or give it one more turn"));
            }
        }
    }

    /// Whether one turn of it could be left as the holder picks the first action of a turn.
    fn may_last_to_choice(
        &self,
        id: EffectId,
        holder: KindId,
        by_trigger: bool,
        is_innate: bool,
    ) -> bool {
        match self.spec.effects[id.index()].countdown {
            // What arrives during a moment is left out of its countdown.
            Event::TurnStart | Event::AnyTurnStart if !self.spec.rules.chooses_first => {
                let mut triggers = self.spec.effects.values().flat_map(|effect| &effect.triggers);
                by_trigger
                    && triggers.any(|(event, _)| {
                        matches!(event, Event::TurnStart | Event::AnyTurnStart | Event::Expire)
                    })
            }
            Event::RoundEnd if self.spec.rules.is_listed_order() => {
                let team = |kind: usize| self.field.kinds[kind].team.0;
                let mut sources = self.reach.holdings[holder.index()][&id].ones();
                by_trigger
                    || is_innate
                    || sources.any(|source| team(source) <= team(holder.index()))
            }
            _ => true,
        }
    }

    /// Whether it could stop a counter, an action at rest, or a further action in the turn that brought it.
    fn may_act_otherwise(
        &self,
        id: EffectId,
        effect: &Effect,
        holder: KindId,
        by_trigger: bool,
        is_innate: bool,
    ) -> bool {
        let (spec, holdings) = (self.spec, &self.reach.holdings[holder.index()]);
        let actions = || self.reach.actions[holder.index()].keys().flatten();
        let is_blocked = |action: &ActionId| {
            effect.blocks_all_actions || effect.blocked_actions.contains(action)
        };
        let triggered = || holdings.keys().flat_map(|held| self.trigger_steps(held.index()));
        let own = actions().flat_map(|action| spec.actions[action.index()].all_steps());
        let in_own_turn = by_trigger || holdings[&id].contains(holder.index());
        let may_rest =
            is_innate || in_own_turn || self.field.teams.iter().any(|team| team.waves.len() > 1);

        triggered().any(|step| step.uses.is_some())
            || (in_own_turn && self.field.kinds[holder.index()].unit.actions_per_turn.is_some())
            || (in_own_turn && own.chain(triggered()).any(|step| step.again || step.uses.is_some()))
            || (may_rest && actions().any(|it| is_blocked(it) && spec.actions[it.index()].anywhere))
    }

    fn may_come_from_trigger(&self, effect: &Effect) -> bool {
        let applies = |step: &StepSpec| step.apply.iter().any(|(name, _)| name.text == effect.name);
        (0..self.spec.effects.len()).flat_map(|each| self.trigger_steps(each)).any(|step| {
            let used = step.uses.as_ref().and_then(|name| self.spec.actions.get(&name.text));
            let mut further = used.into_iter().flat_map(|action| action.all_steps());
            applies(step) || further.any(|step| applies(step) || step.uses.is_some())
        })
    }

    fn trigger_steps(&self, effect: usize) -> impl Iterator<Item = &'s StepSpec> {
        self.spec.effects[effect].triggers.iter().flat_map(|(_, steps)| all_steps(steps))
    }
}
