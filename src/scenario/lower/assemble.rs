//! Compiles every part of a scenario in turn, and puts the model together.

use std::collections::BTreeSet;

use super::Lowerer;
use super::attributes::TagIndex;
use super::names::ParamValue;
use super::policies::PolicyUser;
use super::policy_names::Behaviour;
use super::reach::Reach;
use super::scope::{Scope, ScopeKind};
use super::stats::StatColumns;
use super::words::Words;
use crate::diagnostic::{Diagnostic, Error, Severity};
use crate::formula::{Expr, Global, Leaf, Role};
use crate::ids::{AbilityId, ActionId, EffectId, KindId, MoveId, RowId, RuleId, SiteId, UnitId};
use crate::model::{
    Ability, AbilityOrigin, Action, Controller, Effect, Events, Kind, MOST_TURNS, Metric, Model,
    RuleRow, Site,
};
use crate::scenario::overrides::EditedTree;
use crate::scenario::spec::{Name, Spec, StepSpec, all_steps};

type RuleRows = Vec<(String, Option<SiteId>)>;

/// `errors` are those found in reading the spec, which are reported along with any found here.
pub(in crate::scenario) fn lower(
    spec: &Spec,
    edited: &EditedTree,
    custom: &[&str],
    errors: Vec<Diagnostic>,
) -> Result<Model, Error> {
    let lowerer = Lowerer {
        spec,
        edited,
        custom,
        field: Default::default(),
        reach: Reach::default(),
        stats: StatColumns::new(spec),
        words: Words::new(spec),
        tags: TagIndex::new(spec),
        grids: Default::default(),
        team_stats: Vec::new(),
        params: Default::default(),
        under_way: Vec::new(),
        depth: 0,
        effort: (0, 0),
        registers: Default::default(),
        shares: Default::default(),
        sites: Vec::new(),
        site_ids: Default::default(),
        odds: Vec::new(),
        odds_ids: Default::default(),
        outcomes: spec.teams.keys().cloned().chain(["draw".into(), "timeout".into()]).collect(),
        team_mentions: Vec::new(),
        matters: true,
        columns_read: BTreeSet::new(),
        names_read: Default::default(),
        reads_round: false,
        reads_dealt: false,
        has_places: false,
        is_guarded: false,
        messages: errors,
        said: Default::default(),
    };
    lowerer.model()
}

impl Lowerer<'_> {
    fn model(mut self) -> Result<Model, Error> {
        let spec = self.spec;
        self.work_out_constants();
        let max_rounds = spec
            .rules
            .max_rounds
            .as_ref()
            .map_or(1000, |rounds| self.constant_count(rounds, 1, MOST_TURNS));
        self.check_units();
        self.check_units_set();
        self.check_uses();
        self.check_words_and_tags();
        let gauge = self.gauge();
        let choose_site = spec.rules.choose_site.as_ref().map(|site| self.site(site));
        let effects: Vec<Effect> =
            (0..spec.effects.len()).map(|effect| self.effect(EffectId::new(effect))).collect();
        let (policies, plans) = self.hand_out_policies();
        let (mut kinds, rule_rows, controllers): (
            Vec<Kind>,
            Vec<RuleRows>,
            Vec<Option<Controller>>,
        ) = self
            .field
            .kind_ids()
            .map(|kind| self.kind(kind, [&policies[kind.index()], &plans[kind.index()]], &effects))
            .collect();
        // A metric reads the round only once the battle is over, when that is known anyway.
        let reads_round = self.reads_round;
        let metrics = self.guarded_if(true, Self::metrics);
        self.check_stuns(&effects, &kinds);
        self.aside(Self::check_unreached);
        let (layout, setups) = self.lay_out(&self.top_site());
        if self.has_failed() {
            self.messages.retain(|message| message.severity == Severity::Error);
            self.messages.sort_by_cached_key(|message| {
                message.place.as_ref().map(|place| (place.source.name.clone(), place.span.start))
            });
            return Err(self.messages.into());
        }
        self.check_whole_fight(&policies);
        kinds.iter_mut().zip(setups).for_each(|(kind, setup)| kind.setup = setup);
        let (rows, abilities, rules) = self.rows(&kinds, &effects, &rule_rows);
        let mut heard = Events::default();
        for holding in kinds.iter().flat_map(|kind| &kind.holdings) {
            holding.triggers.iter().for_each(|trigger| heard.add(trigger.event));
            if holding.turns.is_some() {
                heard.add(effects[holding.effect.index()].countdown);
            }
        }
        let params = spec.params.keys().filter_map(|name| {
            let values = match self.params.get(name.as_str())? {
                ParamValue::One(value) => vec![*value],
                ParamValue::Word(_) => return None,
                ParamValue::List(values) => values.to_vec(),
            };
            Some((name.clone(), values))
        });
        let mut model = Model {
            params: params.collect(),
            vocabulary: self.vocabulary(),
            team_mentions: self.team_mentions,
            gauge,
            chooses_first: spec.rules.chooses_first,
            choose_site,
            strict: spec.rules.strict,
            has_places: self.has_places,
            tags_read: self.tags.read.into_iter().collect(),
            rows,
            title: spec.title.clone().unwrap_or_default(),
            max_rounds,
            initiative: spec.rules.initiative,
            simultaneous: spec.rules.simultaneous,
            rounding: spec.rules.rounding,
            teams: self.field.teams,
            units: self.field.units,
            has_rest: kinds.iter().any(|kind| !kind.plan.rest.is_empty()),
            kinds,
            effects,
            metrics,
            outcomes: self.outcomes.into_iter().collect(),
            layout,
            abilities,
            rules,
            sites: self.sites,
            odds: self.odds,
            heard,
            reads_round,
            warnings: self.messages,
        };
        for unit in model.unit_ids() {
            if let Some(controller) = controllers[model.unit(unit).kind.index()] {
                model.set_controller(unit, controller);
            }
        }
        Ok(model)
    }

    /// Params, the teams that they size, and the stats of everyone fielded.
    fn work_out_constants(&mut self) {
        for name in self.spec.params.keys() {
            self.param(name, &self.top_site());
        }
        self.muster_everyone();
        self.work_out_team_stats();
        for kind in self.field.kind_ids() {
            let unit = self.field.kinds[kind.index()].unit.clone();
            unit.stats.keys().for_each(|name| _ = self.starting_stat(kind, name, unit.site));
        }
    }

    fn kind(
        &mut self,
        kind: KindId,
        [policy, own_plan]: [&Name; 2],
        effects: &[Effect],
    ) -> (Kind, RuleRows, Option<Controller>) {
        let (spec, unit) = (self.spec, self.field.kinds[kind.index()].unit.clone());
        let actions = self.actions_of(kind);
        let held: Vec<EffectId> = self.reach.holdings[kind.index()].keys().copied().collect();
        let listed = unit.actions.len().min(actions.len());
        let mut policy_user =
            PolicyUser { kind: Some(kind), actions: &actions, listed, rows: Vec::new() };
        let chosen = self.policy_named(policy);
        let controller = chosen.as_ref().and_then(|chosen| {
            if let Behaviour::Open(controller) = chosen.behaviour { Some(controller) } else { None }
        });
        let (planned, site) = match controller {
            Some(Controller::Expert { .. }) => (self.policy_named(own_plan), &own_plan.site),
            _ => (chosen.clone(), &policy.site),
        };
        let plan = self.guarded_if(true, |lowerer| {
            planned.as_ref().map(|planned| lowerer.plan(planned, site, &mut policy_user))
        });
        let blunder = self.blunder(unit.blunder, controller, &mut policy_user);
        let rows = policy_user.rows;
        let compiled = Kind {
            template: unit.key.to_owned(),
            setup: Vec::new(),
            is_summoned: self.field.is_summoned(kind),
            innate: self.innate(kind, effects),
            gauge: self.gauge_formulas(kind),
            deck: self.deck(kind, &actions),
            actions_per_turn: self.actions_per_turn(kind),
            initiative: self
                .optional(&spec.rules.initiative_by, &Scope::of(&self.field.party(Some(kind)))),
            pass: MoveId::new(
                actions.iter().position(|action| action.id.is_none()).unwrap_or_default(),
            ),
            cooldowns: actions
                .iter()
                .filter_map(|action| Some(action.cooldown.as_ref()?.0))
                .collect(),
            actions,
            listed,
            holdings: self.guarded_if(true, |lowerer| {
                held.into_iter().map(|effect| lowerer.holding(effect, Some(kind))).collect()
            }),
            inflicts: self.inflicted_by(kind),
            policy: chosen.map(|chosen| chosen.label).unwrap_or_default(),
            plan: plan.unwrap_or_default(),
            blunder,
            stat_entries: self.aside(|lowerer| lowerer.stat_entries(kind)),
        };
        (compiled, rows, controller)
    }

    fn inflicted_by(&self, kind: KindId) -> Vec<EffectId> {
        let caused = self.reach.inflicts[kind.index()].iter().copied();
        caused.filter(|effect| !self.spec.effects[effect.index()].triggers.is_empty()).collect()
    }

    fn metrics(&mut self) -> Vec<Metric> {
        let mut scope = Scope::new(ScopeKind::Battle).without_dice();
        scope.define("won", Expr::Leaf(Leaf::Global(Global::Won)));
        let metrics = self.spec.metrics.iter().map(|(name, spec)| {
            let value = self.expression(&spec.value, &scope);
            Metric {
                name: name.clone(),
                is_condition: value.is_condition(),
                value: self.compile(&value, &spec.value.site),
                when: self.optional_condition(&spec.when, &scope),
                when_text: spec.when.as_ref().map(|when| when.text.clone()),
            }
        });
        metrics.collect()
    }

    /// Compiles every action, effect, damage type and policy for nobody, to find mistakes in those that no unit reaches.
    fn check_unreached(&mut self) {
        let (spec, nobody) = (self.spec, self.field.party(None));
        let (failed, columns) = (self.has_failed(), self.stats.column_count());
        let known = self.messages.len();
        self.words.is_lenient = true;
        let mut actions: Vec<Action> = (0..spec.actions.len())
            .map(|id| self.action(ActionId::new(id), None, MoveId::new(id)))
            .collect();
        actions.push(self.pass(&self.top_site(), MoveId::new(actions.len())));
        (0..spec.effects.len()).for_each(|effect| drop(self.holding(EffectId::new(effect), None)));
        for formula in spec.damage_types.values() {
            self.through_type(
                formula,
                Expr::Constant(1.0),
                &nobody,
                Some(nobody.as_role(Role::Target)),
            );
        }
        for name in spec.policies.keys() {
            let mention = Name { value: (), text: name.clone(), site: self.top_site() };
            if let Some(chosen) = self.policy_named(&mention)
                && let Behaviour::Written(policy) = chosen.behaviour
            {
                let mut policy_user = PolicyUser {
                    kind: None,
                    actions: &actions,
                    listed: actions.len(),
                    rows: Vec::new(),
                };
                self.written_plan(policy, &chosen.params, &mut policy_user);
            }
        }
        self.stats.forget_columns_from(columns);
        if failed {
            // What was found for a real unit is the better message for that place.
            let (old, new) = self.messages.split_at(known);
            let taken: BTreeSet<_> =
                old.iter().filter_map(|message| message.place.as_ref().map(super::spot)).collect();
            let fresh = new.iter().filter(|message| {
                message.place.as_ref().is_none_or(|place| !taken.contains(&super::spot(place)))
            });
            self.messages = old.iter().chain(fresh).cloned().collect();
        }
    }

    fn top_site(&self) -> Site {
        Site { key: "teams".into(), place: self.edited.tree.place.clone() }
    }

    /// The rows of the `units`, `actions` and `rules` tables, unit by unit. The slots of a kind share theirs.
    fn rows(
        &mut self,
        kinds: &[Kind],
        effects: &[Effect],
        rule_rows: &[RuleRows],
    ) -> (Vec<UnitId>, Vec<Ability>, Vec<RuleRow>) {
        let (spec, mut abilities, mut rules) = (self.spec, Vec::new(), Vec::new());
        let (mut rows, mut last) = (Vec::new(), None);
        for (index, fielded) in self.field.units.iter_mut().enumerate() {
            let (unit, kind) = (UnitId::new(index), &kinds[fielded.kind.index()]);
            let shared = last.filter(|&(last, _)| last == fielded.kind && kind.is_summoned);
            let own =
                (RowId::new(rows.len()), AbilityId::new(abilities.len()), RuleId::new(rules.len()));
            let firsts = shared.map_or(own, |(_, firsts)| firsts);
            (fielded.row, fielded.first_ability, fielded.first_rule) = firsts;
            last = Some((fielded.kind, firsts));
            if shared.is_some() {
                continue;
            }
            rows.push(unit);
            let ability = |name: &str,
                           site: SiteId,
                           origin: AbilityOrigin,
                           steps: Vec<&StepSpec>|
             -> Ability {
                let deals_damage = steps.iter().any(|step| step.damage.is_some());
                Ability {
                    unit,
                    name: name.to_owned(),
                    site,
                    origin,
                    deals_damage,
                    can_miss: steps.iter().any(|step| step.hit.is_some()),
                }
            };
            for action in &kind.actions {
                let origin = if action.position.index() < kind.listed {
                    AbilityOrigin::Listed
                } else {
                    AbilityOrigin::Unlisted
                };
                let steps =
                    action.id.iter().flat_map(|id| spec.actions[id.index()].all_steps()).collect();
                abilities.push(ability(&action.name, action.site, origin, steps));
            }
            for effect in &kind.inflicts {
                let steps = spec.effects[effect.index()]
                    .triggers
                    .iter()
                    .flat_map(|(_, steps)| all_steps(steps))
                    .collect();
                let Effect { name, site, .. } = &effects[effect.index()];
                abilities.push(ability(name, *site, AbilityOrigin::Effect, steps));
            }
            rules.extend(rule_rows[fielded.kind.index()].iter().map(|(text, site)| RuleRow {
                unit,
                text: text.clone(),
                site: *site,
            }));
        }
        (rows, abilities, rules)
    }
}
