//! Steps and their variables.

use indexmap::IndexMap;

use super::Lowerer;
use super::resolve::Subformula;
use super::scope::{NamedUnit, Scope};
use crate::diagnostic::nearest;
use crate::formula::{Expr, Formula, Global, Group, Leaf, Life, Role, Selector, Who};
use crate::ids::{EffectId, KindId, MoveId, OddsId, OutcomeId, VariableId};
use crate::model::{CompiledStep, Damage, Healing, Op, Phrase, StatChange, Steps};
use crate::scenario::spec::{Counted, Expression, Name, NamedValue, PhraseSpec, StepSpec};

/// One list of steps being compiled.
pub(super) struct StepList {
    /// The kind that runs them; absent for steps that are only being checked.
    kind: Option<KindId>,
    pub(super) scope: Scope,
    /// Where each of this run's own variables is kept.
    pub(super) registers: IndexMap<String, VariableId>,
    /// True if the target is sure not to be on the bench.
    pub(super) is_off_bench: bool,
}

/// Whether a selector is sure not to find a unit on the bench.
pub(super) fn is_off_bench(selector: &Selector) -> bool {
    selector.is_actor()
        || !(selector.life == Life::Benched || matches!(selector.group, Group::Just(_)))
}

impl StepList {
    pub(super) fn new(kind: Option<KindId>, mut scope: Scope) -> Self {
        scope.define("dealt", Expr::Leaf(Leaf::Global(Global::Dealt)));
        Self { kind, scope, registers: IndexMap::new(), is_off_bench: false }
    }
}

/// Each `let`, and whether it might be passed over.
fn lets<'a>(steps: &'a [StepSpec], is_conditional: bool, found: &mut Vec<(&'a NamedValue, bool)>) {
    for step in steps {
        found.extend(step.lets.iter().map(|entry| (entry, is_conditional || step.to.is_some())));
        lets(&step.miss, true, found);
    }
}

impl<'s> Lowerer<'s> {
    /// `outlives` is for steps whose variables are read even after a miss has cut them short.
    pub(super) fn lower_steps(
        &mut self,
        specs: &'s [StepSpec],
        run: &mut StepList,
        outlives: bool,
    ) -> Steps {
        let mut all_lets = Vec::new();
        lets(specs, outlives && specs.len() > 1, &mut all_lets);
        // A run works on its own copy of an outer variable, and one that may never be set starts at 0.
        let mut prelude = Vec::new();
        for (NamedValue { name, .. }, is_conditional) in all_lets {
            if name.text == "dealt" {
                self.say(
                    name.site.error("`dealt` is kept by the engine").help("choose another name"),
                );
            } else if !run.registers.contains_key(&name.text) {
                let register = self.registers.fresh();
                run.registers.insert(name.text.clone(), register);
                let outer = run.scope.variable(&name.text).cloned();
                if let Some(outer) = &outer {
                    let is_word = matches!(outer, Expr::Word(_));
                    run.scope.define(&name.text, Expr::Variable(register).word_if(is_word));
                }
                if let Some(start) = outer.or(is_conditional.then_some(Expr::Constant(0.0))) {
                    prelude.push((register, self.compile(&start, &name.site)));
                }
            }
        }
        let prelude = specs.first().filter(|_| !prelude.is_empty()).map(|first| CompiledStep {
            lets: prelude,
            site: self.site(&first.site),
            ..CompiledStep::default()
        });
        let has_guard = |spec: &StepSpec| {
            spec.when.is_some() || spec.to.as_ref().is_some_and(|to| to.value.filter.is_some())
        };
        // A `hit` that is a condition guards the steps after it too.
        let has_test = specs.iter().flat_map(|spec| &spec.hit).any(|hit| !hit.text.ends_with('%'));
        let steps = specs.iter().map(|spec| {
            self.guarded_if(has_test || has_guard(spec), |lowerer| lowerer.step(spec, run))
        });
        prelude.into_iter().chain(steps).collect()
    }

    fn step(&mut self, spec: &'s StepSpec, run: &mut StepList) -> CompiledStep {
        let outer = (run.scope.target.clone(), run.scope.target_is_self, run.is_off_bench);
        let to = spec.to.as_ref().map(|to| {
            let lowered = self.selector(to, &to.value, None, &run.scope);
            run.scope.target = Some(NamedUnit::new(Role::Target, lowered.finds));
            run.scope.target_is_self = lowered.selector.is_actor();
            run.is_off_bench = is_off_bench(&lowered.selector);
            lowered.selector
        });
        let mut step = CompiledStep { to, ..CompiledStep::default() };
        self.check_when_beside_let(spec, &run.scope);
        for NamedValue { name, value } in &spec.lets {
            let was_word = run.scope.variable(&name.text).map(|it| matches!(it, Expr::Word(_)));
            let expr = self.any_expression(value, was_word == Some(true), &run.scope);
            let is_word = was_word.unwrap_or(matches!(expr, Expr::Word(_)));
            let expr = self.of_type(expr, is_word, Subformula::of(value, &value.value));
            let formula = self.compile(&expr, &value.site);
            if let Some(&register) = run.registers.get(&name.text) {
                self.note_variable(register, &expr, &run.scope);
                run.scope.define(&name.text, Expr::Variable(register).word_if(is_word));
                step.lets.push((register, formula));
            }
        }
        step.when = self.optional_condition(&spec.when, &run.scope);
        if let Some(hit) = &spec.hit {
            step.hit = Some(self.check(hit, &run.scope));
            let variables = run.scope.variables.len();
            step.miss = self
                .guarded_if(true, |it| spec.miss.iter().map(|step| it.step(step, run)).collect());
            run.scope.variables.truncate(variables);
        }
        self.lower_ops(spec, run, &mut step);
        (run.scope.target, run.scope.target_is_self, run.is_off_bench) = outer;
        CompiledStep { site: self.site(&spec.site), ..step }
    }

    /// The keys of a step from `say` on. Ops run in the order in which they are pushed, which must match the
    /// table in `docs/format/steps.md`.
    fn lower_ops(&mut self, spec: &'s StepSpec, run: &StepList, step: &mut CompiledStep) {
        let (scope, ops) = (&run.scope, &mut step.ops);
        let target = scope.target.clone().unwrap_or_else(|| self.field.party(None));
        if let Some(phrases) = &spec.say {
            let quiet = scope.without_dice();
            step.say = Some(self.aside(|lowerer| {
                phrases.iter().map(|phrase| lowerer.phrase(phrase, &quiet)).collect()
            }));
        }
        if let Some(damage) = &spec.damage {
            step.damage = Some(self.amount(damage, spec.damage_type.as_ref(), scope));
        }
        if let Some(heal) = &spec.heal {
            let Damage { untyped, amount, .. } =
                self.amount(heal, spec.damage_type.as_ref(), scope);
            ops.extend(untyped.map(|(register, value)| Op::Let(register, value)));
            let cap = self.cap(&target, "hp", heal);
            let heal_options = Healing { revives: spec.revives, overheals: spec.overheal };
            ops.push(Op::Heal { amount, cap, heal_options });
        }
        let changes = spec
            .change
            .iter()
            .map(|entry| (entry, false))
            .chain(spec.set.iter().map(|entry| (entry, true)));
        let changes =
            changes.map(|(entry, replaces)| self.stat_change(entry, replaces, &target, scope));
        let changes: Vec<StatChange> = changes.collect();
        ops.extend((!changes.is_empty()).then_some(Op::Store(changes)));
        for (name, stacks) in &spec.remove {
            let stacks = self.optional(stacks, scope);
            ops.extend(self.effect_named(name).map(|effect| Op::Remove(effect, stacks)));
        }
        for counted @ (name, _) in &spec.apply {
            let stacks = self.how_many(counted, scope);
            ops.extend(self.effect_named(name).map(|effect| Op::Apply(effect, stacks)));
        }
        if let Some(share) = &spec.advance {
            self.require_gauge("advance", &share.site);
            ops.push(Op::Advance(self.share_of_gauge(share, scope)));
        }
        self.has_places |= spec.moves.is_some() && run.kind.is_some();
        ops.extend(self.optional(&spec.moves, scope).map(Op::Move));
        self.deck_ops(spec, &target, scope, ops);
        for counted @ (name, _) in &spec.summon {
            let copies = self.how_many(counted, scope);
            ops.extend(self.summoned_kind(name, run.kind).map(|kind| Op::Summon(kind, copies)));
        }
        if spec.swap && run.is_off_bench {
            let error = spec
                .site
                .error("`swap` brings in a unit from the bench, which this step cannot find");
            self.say(
                error.help(r#"give the action `target = "benched ally"`, or the step such a `to`"#),
            );
        }
        ops.extend(spec.swap.then_some(Op::Swap));
        if let Some(action) = spec.uses.as_ref().and_then(|name| self.action_named(name)) {
            let position =
                run.kind.and_then(|kind| self.reach.actions[kind.index()].get_index_of(&action));
            ops.extend(position.map(|position| Op::Use {
                action: MoveId::new(position),
                on_target: spec.to.is_some(),
            }));
        }
        ops.extend(spec.again.then_some(Op::Again));
        ops.extend(spec.end.as_ref().map(|word| Op::End(self.outcome(word, run.kind))));
    }

    /// The count beside a name, or else 1.
    pub(super) fn how_many(&mut self, (name, count): &'s Counted, scope: &Scope) -> Formula {
        self.optional(count, scope)
            .unwrap_or_else(|| self.compile(&Expr::Constant(1.0), &name.site))
    }

    fn stat_change(
        &mut self,
        entry: &'s NamedValue,
        replaces: bool,
        target: &NamedUnit,
        scope: &Scope,
    ) -> StatChange {
        let NamedValue { name, value } = entry;
        let (team_cell, column) = self.cell_to_alter(target, name, scope);
        let cap = match entry.team_stat() {
            _ if replaces => None,
            Some(stat) => {
                self.team_cap(stat, &value.site, scope).map(|cap| self.compile(&cap, &value.site))
            }
            None => {
                self.require_number(target, name);
                self.cap(target, &name.text, value)
            }
        };
        let is_word = replaces && self.is_word_stat(target, &name.text, &name.site);
        let expr = self.any_expression(value, is_word, scope);
        let expr = self.of_type(expr, is_word, Subformula::of(value, &value.value));
        StatChange { team_cell, column, value: self.compile(&expr, &value.site), replaces, cap }
    }

    /// `hit` or `success`.
    pub(super) fn check(
        &mut self,
        expression: &Expression,
        scope: &Scope,
    ) -> (Formula, Option<OddsId>) {
        self.check_range(expression, scope);
        let (chance, watch) =
            self.probability(Subformula::of(expression, &expression.value), scope);
        (self.compile(&chance, &expression.site), watch)
    }

    /// Damage or healing, through its type.
    fn amount(&mut self, value: &Expression, damage_type: Option<&Name>, scope: &Scope) -> Damage {
        let (mut amount, types) = (self.expression(value, scope), &self.spec.damage_types);
        let Some(through) = damage_type.and_then(|name| self.find(name, "damage type", types))
        else {
            return Damage {
                untyped: None,
                amount: self.compile(&amount, &value.site),
                damage_type: None,
            };
        };
        let mut untyped = None;
        if amount.constant().is_none() {
            let register = self.registers.fresh();
            untyped = Some((register, self.compile(&amount, &value.site)));
            amount = Expr::Variable(register);
        }
        let dealer =
            scope.source.clone().or(scope.me.clone()).unwrap_or_else(|| self.field.party(None));
        let amount = self.through_type(&types[through], amount, &dealer, scope.target.clone());
        Damage {
            untyped,
            amount,
            damage_type: damage_type.and_then(|name| self.tags.of_action(name)),
        }
    }

    pub(super) fn through_type(
        &mut self,
        formula: &'s Expression,
        amount: Expr,
        dealer: &NamedUnit,
        target: Option<NamedUnit>,
    ) -> Formula {
        let mut scope = Scope { target, ..Scope::of(dealer) };
        scope.define("amount", amount);
        self.formula(formula, &scope)
    }

    /// `max_X`, if any of the party has one.
    fn cap(&mut self, party: &NamedUnit, stat: &str, change: &Expression) -> Option<Formula> {
        let name = format!("max_{stat}");
        party.each_kind().find(|&kind| self.field.has_stat(kind, &name))?;
        let cap = self.stat(party, &name, &change.site);
        Some(self.compile(&cap, &change.site))
    }

    fn phrase(&mut self, phrase: &'s PhraseSpec, scope: &Scope) -> Phrase {
        match phrase {
            PhraseSpec::Text(text) => Phrase::Text(text.clone()),
            PhraseSpec::Value(expression) => {
                let (value, is_word) = self.any_expression(expression, false, scope).split_word();
                (if is_word { Phrase::Word } else { Phrase::Value })(
                    self.compile(&value, &expression.site),
                )
            }
            PhraseSpec::Unit(word) => match self.party(&word.text, &word.site, scope) {
                Some(NamedUnit { who: Who::Role(role), .. }) => Phrase::Name(role),
                _ => Phrase::Name(Role::Actor),
            },
        }
    }

    fn effect_named(&mut self, name: &Name) -> Option<EffectId> {
        self.find(name, "effect", &self.spec.effects).map(EffectId::new)
    }

    fn outcome(&mut self, word: &Name, user: Option<KindId>) -> OutcomeId {
        if word.text == "win" {
            return OutcomeId(user.map_or(0, |kind| self.field.kinds[kind.index()].team.0));
        }
        if self.spec.teams.contains_key(&word.text) {
            self.mention_team(&word.site);
        }
        let (outcome, is_new) = self.outcomes.insert_full(word.text.clone());
        let wins = self.spec.teams.keys().map(String::as_str).chain(["win"]);
        if is_new && let Some(near) = nearest(&word.text, wins) {
            let warning = word
                .site
                .warning(format!("`{}` is an outcome of its own, and a win for nobody", word.text));
            self.say(warning.help(format!("did you mean `{near}`?")));
        }
        OutcomeId::new(outcome)
    }
}
