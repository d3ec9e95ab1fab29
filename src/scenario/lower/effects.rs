//! Effects.

use super::Lowerer;
use super::actions::written_number;
use super::scope::{NamedUnit, Scope, ScopeKind};
use super::steps::StepList;
use crate::formula::{Expr, Role};
use crate::ids::{ActionId, EffectId, KindId, StatId, VariableId};
use crate::model::{Effect, Event, Holding, MOST_TURNS, Modifier, Trigger};
use crate::scenario::spec::{EffectSpec, NamedValue, StepSpec};

const MOST_COPIES: u32 = 1_000;

impl<'s> Lowerer<'s> {
    /// What is the same whoever holds it.
    pub(super) fn effect(&mut self, id: EffectId) -> Effect {
        let (name, spec) =
            self.spec.effects.get_index(id.index()).expect("the effect is in the file");
        let (usual, most) = if spec.separate { (8, MOST_COPIES) } else { (1, MOST_TURNS) };
        let mut effect = Effect {
            name: name.clone(),
            site: self.site(&spec.site),
            countdown: spec.countdown,
            most_stacks: spec
                .stacks
                .as_ref()
                .map_or(usual, |stacks| self.constant_count(stacks, 1, most)),
            separate: spec.separate,
            blocks_all_actions: false,
            blocked_actions: Vec::new(),
            blocked_effects: Vec::new(),
        };
        let (actions, effects) = (&self.spec.actions, &self.spec.effects);
        for blocked in &spec.blocks {
            let (action, other) =
                (actions.get_index_of(&blocked.text), effects.get_index_of(&blocked.text));
            effect.blocks_all_actions |= blocked.text == "all";
            effect.blocked_actions.extend(action.map(ActionId::new));
            effect.blocked_effects.extend(other.map(EffectId::new));
            if action.or(other).is_none() && blocked.text != "all" {
                let error = blocked
                    .site
                    .error(format!("there is no action or effect `{}` to block", blocked.text));
                self.say_unknown(
                    error,
                    &blocked.text,
                    actions.keys().chain(effects.keys()).map(String::as_str).chain(["all"]),
                );
            }
        }
        if let Some(turns) = &spec.turns
            && written_number(turns).is_some_and(|turns| turns <= 0.0 || turns > MOST_TURNS.into())
        {
            let error = turns.site.error("an effect lasts from 1 turn to the limit of 1,000,000");
            self.say(error.help("leave `turns` out for an effect that lasts for ever"));
        }
        self.check_modified_stats(id, spec);
        effect
    }

    /// A modifier for a stat that only some holders have is harmless. One that none has is a mistake.
    fn check_modified_stats(&mut self, id: EffectId, spec: &EffectSpec) {
        let holders: Vec<KindId> = self
            .field
            .kind_ids()
            .filter(|kind| self.reach.holdings[kind.index()].contains_key(&id))
            .collect();
        for NamedValue { name, .. } in spec.add.iter().chain(&spec.multiply) {
            if self.require_known(name)
                && !holders.iter().any(|&kind| self.field.has_stat(kind, &name.text))
            {
                self.require_stat(
                    &self.field.party(holders.first().copied()),
                    &name.text,
                    &name.site,
                );
            }
        }
    }

    /// The effects that a kind starts with, in the order of the file, and their stacks.
    pub(super) fn innate(&mut self, kind: KindId, effects: &[Effect]) -> Vec<(EffectId, u32)> {
        let unit = self.field.kinds[kind.index()].unit.clone();
        let innate = unit.effects.iter().filter_map(|name| {
            let id = self.spec.effects.get_index_of(&name.text)?;
            let Some(written) = unit.stacks_of(name) else { return Some((EffectId::new(id), 1)) };
            let (stacks, most) =
                (self.constant_count(written, 0, MOST_TURNS), effects[id].most_stacks);
            if stacks > most {
                let error = written.site.error(format!(
                    "a unit can hold {most} of `{}` at most, not {stacks}",
                    name.text
                ));
                self.say(error.help(format!("add `stacks = {stacks}` to the effect")));
            }
            (stacks > 0).then_some((EffectId::new(id), stacks))
        });
        let mut innate: Vec<(EffectId, u32)> = innate.collect();
        innate.sort();
        innate
    }

    pub(super) fn holding(&mut self, effect: EffectId, kind: Option<KindId>) -> Holding {
        let spec = &self.spec.effects[effect.index()];
        let me = self.field.party(kind);
        let sources = kind
            .map_or(self.field.nobody(), |kind| self.reach.holdings[kind.index()][&effect].clone());
        let scope = Scope { source: Some(NamedUnit::new(Role::Source, sources)), ..Scope::of(&me) };

        let mut applying = Scope { target: Some(me.as_role(Role::Target)), ..scope.clone() };
        let variables = spec.lets.iter().map(|NamedValue { name, value }| {
            let (expr, is_word) = self.any_expression(value, false, &applying).split_word();
            let register = self.registers.fresh();
            applying.define(&name.text, Expr::Variable(register).word_if(is_word));
            ((register, self.compile(&expr, &value.site)), is_word)
        });
        let (variables, are_words): (Vec<_>, Vec<bool>) = variables.unzip();
        let turns = self.optional(&spec.turns, &applying);

        let mut modifying = Scope { me: Some(me.clone()), ..Scope::new(ScopeKind::Modifier) };
        let modifier_variables = self.effect_variables(spec, &are_words, &mut modifying);
        let mut modifiers = Vec::new();
        for (entries, multiplies) in [(&spec.add, false), (&spec.multiply, true)] {
            for NamedValue { name, value } in entries {
                if kind.is_none_or(|kind| self.field.has_stat(kind, &name.text)) {
                    self.require_number(&me, name);
                    let stat = StatId::new(
                        self.stats.modified.get_index_of(name.text.as_str()).unwrap_or_default(),
                    );
                    modifiers.push(Modifier {
                        stat,
                        multiplies,
                        by: self.formula(value, &modifying),
                    });
                }
            }
        }
        let triggers = spec
            .triggers
            .iter()
            .map(|(event, steps)| self.trigger(spec, &are_words, (*event, steps), kind, &scope))
            .collect();
        Holding { effect, variables, turns, modifiers, modifier_variables, triggers }
    }

    fn effect_variables(
        &mut self,
        spec: &EffectSpec,
        are_words: &[bool],
        scope: &mut Scope,
    ) -> Vec<VariableId> {
        let registers = spec.lets.iter().zip(are_words).map(|(entry, &is_word)| {
            let register = self.registers.fresh();
            scope.define(&entry.name.text, Expr::Variable(register).word_if(is_word));
            register
        });
        registers.collect()
    }

    fn trigger(
        &mut self,
        spec: &EffectSpec,
        are_words: &[bool],
        (event, steps): (Event, &'s [StepSpec]),
        kind: Option<KindId>,
        scope: &Scope,
    ) -> Trigger {
        let other = kind.map_or(self.field.nobody(), |kind| {
            self.reach.other_party(self.spec, &self.field, kind, event)
        });
        let mut run = StepList::new(kind, scope.aimed_at(other));
        let second = run.scope.target.as_ref().filter(|_| event.has_two_parties());
        run.scope.other = second.map(|party| party.as_role(Role::Other));
        run.scope.has_action = event.follows_from_steps();
        let variables = self.effect_variables(spec, are_words, &mut run.scope);
        let amount = self.registers.fresh();
        if event.has_amount() {
            if let Some(NamedValue { name, .. }) =
                spec.lets.iter().find(|entry| entry.name.text == "amount")
            {
                self.say(
                    name.site
                        .error("`amount` could be this variable or the event's")
                        .help("rename the variable"),
                );
            }
            run.scope.define("amount", Expr::Variable(amount));
            run.registers.insert("amount".into(), amount);
        }
        let steps = self.lower_steps(steps, &mut run, false);
        Trigger { event, steps, variables, amount }
    }
}
