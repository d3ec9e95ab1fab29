//! Actions.

use super::Lowerer;
use super::scope::Scope;
use super::stats::ColumnKey;
use super::steps::{StepList, is_off_bench};
use crate::formula::syntax::Form;
use crate::formula::{Expr, Formula, Problem, Selector, Take, Unary, Who};
use crate::ids::{ActionId, KindId, MoveId};
use crate::model::{Action, Cost, DEEPEST_CHAIN, Site};
use crate::scenario::spec::{ActionSpec, Expression, Name, NamedValue};

impl<'s> Lowerer<'s> {
    /// The inner `None` is `pass`.
    pub(super) fn action_named(&mut self, name: &Name) -> Option<Option<ActionId>> {
        if name.text == "pass" {
            return Some(None);
        }
        self.find(name, "action", &self.spec.actions).map(|action| Some(ActionId::new(action)))
    }

    pub(super) fn actions_of(&mut self, kind: KindId) -> Vec<Action> {
        let ids: Vec<Option<ActionId>> = self.reach.actions[kind.index()].keys().copied().collect();
        let actions = ids.into_iter().enumerate().map(|(position, id)| match id {
            Some(id) => {
                let spec = &self.spec.actions[id.index()];
                let is_listed = position < self.field.kinds[kind.index()].unit.actions.len();
                let has_guard =
                    !is_listed || spec.requires.is_some() || spec.target.value.filter.is_some();
                self.guarded_if(has_guard, |it| it.action(id, Some(kind), MoveId::new(position)))
            }
            None => self.pass(self.field.kinds[kind.index()].unit.site, MoveId::new(position)),
        });
        actions.collect()
    }

    pub(super) fn pass(&mut self, site: &Site, position: MoveId) -> Action {
        Action {
            id: None,
            position,
            name: "pass".into(),
            site: self.site(site),
            target: Selector::just(Who::ACTOR),
            leaves_choice: false,
            requires: None,
            costs: Vec::new(),
            cooldown: None,
            success: None,
            before: [].into(),
            repeat: None,
            steps: [].into(),
            after: [].into(),
            anywhere: false,
            priority: None,
            together: false,
            retarget: false,
            tags: Vec::new(),
            card: None,
            exhaust: false,
            lasting: Vec::new(),
            after_reads_dealt: false,
        }
    }

    pub(super) fn action(
        &mut self,
        id: ActionId,
        kind: Option<KindId>,
        position: MoveId,
    ) -> Action {
        let (name, spec) =
            self.spec.actions.get_index(id.index()).expect("the action was looked up");
        let me = self.field.party(kind);
        let (scope, quiet) = (Scope::of(&me), Scope::of(&me).without_dice());
        let target = self.selector(&spec.target, &spec.target.value, None, &scope).selector;
        let targets = kind.map_or(self.field.nobody(), |kind| {
            self.reach.actions[kind.index()][position.index()].clone()
        });

        let mut opening = StepList::new(kind, scope.aimed_at((*me.kinds).clone()));
        let before = self.lower_steps(&spec.before, &mut opening, true);
        let mut main = StepList::new(kind, opening.scope.aimed_at(targets));
        let is_listed =
            |kind: KindId| position.index() < self.field.kinds[kind.index()].unit.actions.len();
        main.is_off_bench = kind.is_some_and(is_listed) && is_off_bench(&target);
        let steps = self.lower_steps(&spec.steps, &mut main, false);
        self.check_exhaust(name, spec);
        self.reads_dealt = false;
        let after = self.lower_steps(&spec.after, &mut StepList::new(kind, opening.scope), false);
        let after_reads_dealt = self.reads_dealt;
        let repeat = spec.repeat.as_ref().map(|repeat| self.count(repeat, &scope));

        Action {
            id: Some(id),
            position,
            name: name.clone(),
            site: self.site(&spec.site),
            leaves_choice: leaves_choice(spec, &target),
            target,
            requires: self.optional_condition(&spec.requires, &quiet),
            costs: spec.cost.iter().map(|entry| self.cost(entry, &quiet)).collect(),
            cooldown: spec
                .cooldown
                .as_ref()
                .map(|turns| (self.column(ColumnKey::Cooldown(id)), self.count(turns, &scope))),
            success: spec.success.as_ref().map(|success| self.check(success, &scope)),
            before,
            repeat: repeat.filter(|repeat| repeat.constant() != Some(1.0)),
            steps,
            after,
            anywhere: spec.anywhere,
            priority: spec.priority.as_ref().map(|priority| self.priority(priority, &quiet)),
            together: spec.together,
            retarget: spec.retarget,
            tags: spec.tags.iter().filter_map(|tag| self.tags.of_action(tag)).collect(),
            card: kind.and_then(|kind| self.card(kind, id, position)),
            exhaust: spec.exhaust,
            lasting: opening.registers.into_values().collect(),
            after_reads_dealt,
        }
    }

    fn cost(&mut self, NamedValue { name, value }: &'s NamedValue, scope: &Scope) -> Cost {
        let me = scope.me.clone().unwrap_or_else(|| self.field.party(None));
        let (team_cell, column) = self.cell_to_alter(&me, name, scope);
        self.require_number(&me, name);
        let mut amount = self.expression(value, scope);
        if let Some(negative) = written_number(value).filter(|&amount| amount < 0.0) {
            self.refuse_problem(Problem::Negative(negative), &value.site);
        }
        if name.text == "hp" {
            amount = Expr::unary(Unary::Whole(self.spec.rules.rounding), amount);
        }
        self.note_read(&name.text);
        if self.matters {
            self.columns_read.insert(column);
        }
        Cost { team_cell, column, amount: self.compile(&amount, &value.site) }
    }

    /// A count that is plainly wrong is refused now, whether or not a battle would reach it.
    pub(super) fn count(&mut self, expression: &'s Expression, scope: &Scope) -> Formula {
        if let Some(Err(problem)) = written_number(expression).map(Problem::check_count) {
            self.refuse_problem(problem, &expression.site);
        }
        self.formula(expression, scope)
    }

    /// Refuses actions that `use` each other in a cycle, or too deeply.
    pub(super) fn check_uses(&mut self) {
        let mut depths = vec![None; self.spec.actions.len()];
        for action in 0..depths.len() {
            self.use_depth(action, &mut Vec::new(), &mut depths);
        }
    }

    fn use_depth(
        &mut self,
        action: usize,
        chain: &mut Vec<usize>,
        depths: &mut [Option<usize>],
    ) -> usize {
        if let Some(depth) = depths[action] {
            return depth;
        }
        let (actions, mut depth) = (&self.spec.actions, 0);
        chain.push(action);
        for name in actions[action].all_steps().filter_map(|step| step.uses.as_ref()) {
            let Some(used) = actions.get_index_of(&name.text) else { continue };
            if let Some(start) = chain.iter().position(|&outer| outer == used) {
                let names = chain[start..]
                    .iter()
                    .chain([&used])
                    .filter_map(|&each| actions.get_index(each));
                let names: Vec<&str> = names.map(|(name, _)| name.as_str()).collect();
                let error = name
                    .site
                    .error(format!("actions use each other without end: {}", names.join(" -> ")));
                self.say(error.help("break the cycle; `repeat` and `again` can repeat an action"));
                continue;
            }
            let below = if chain.len() > DEEPEST_CHAIN {
                DEEPEST_CHAIN
            } else {
                self.use_depth(used, chain, depths)
            };
            if below == DEEPEST_CHAIN {
                self.say(
                    name.site
                        .error("`use` goes past the limit of 64 deep")
                        .help("shorten the chain"),
                );
            }
            depth = depth.max(below + 1);
        }
        chain.pop();
        *depths[action].insert(depth)
    }
}

pub(super) fn written_number(expression: &Expression) -> Option<f64> {
    match expression.value.form {
        Form::Number(value) => Some(value),
        _ => None,
    }
}

fn leaves_choice(spec: &ActionSpec, selector: &Selector) -> bool {
    matches!(selector.take, Take::One)
        && spec.target.value.draw.is_none()
        && selector.by.is_none()
        && selector.weight.is_none()
}
