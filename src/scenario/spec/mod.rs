//! A scenario whose keys, types and formulas are sound, with names not yet looked up.
//!
//! Reading goes on past a mistake, with a harmless stand-in, so that one pass reports them all.

mod actions;
mod effects;
mod reader;
mod rules;
mod tables;
mod tags;
mod teams;
mod top;
mod units;

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;

pub(super) use tables::{TableHeading, TableSpec};
pub(super) use top::read;

use crate::diagnostic::Diagnostic;
use crate::formula::number::Rounding;
use crate::formula::syntax::{RuleSyntax, SelectorSyntax, Syntax};
use crate::model::{Event, Initiative, Site, Ties};
use crate::scenario::tree::Rows;

pub(super) type Named<T> = IndexMap<String, T>;

/// Something parsed, with the text that it came from.
#[derive(Clone, Debug)]
pub(super) struct Written<T> {
    pub(super) value: T,
    pub(super) text: String,
    pub(super) site: Site,
}

impl<T> Written<T> {
    pub(super) fn part(&self, span: Range<usize>) -> Site {
        Site { key: self.site.key.clone(), place: self.site.place.within(&self.text, span) }
    }
}

pub(super) type Expression = Written<Syntax>;
pub(super) type Name = Written<()>;

/// An entry of a table of stats, variables or weights.
#[derive(Clone, Debug)]
pub(super) struct NamedValue {
    pub(super) name: Name,
    pub(super) value: Expression,
}

impl NamedValue {
    /// `points`, if the name is `team.points`.
    pub(super) fn team_stat(&self) -> Option<&str> {
        self.name.text.strip_prefix("team.")
    }
}

/// A name, with how many of it if that is given.
pub(super) type Counted = (Name, Option<Expression>);

#[derive(Debug, Default)]
pub(super) struct Spec {
    pub(super) title: Option<String>,
    pub(super) params: Named<Param>,
    pub(super) formulas: Named<NamedFormula>,
    pub(super) words: Vec<Name>,
    pub(super) tables: Named<TableSpec>,
    pub(super) defaults: Vec<NamedValue>,
    pub(super) teams: Named<TeamSpec>,
    /// A roster's row is here only if the scenario mentions it.
    pub(super) units: Named<UnitSpec>,
    pub(super) rows: Option<Arc<dyn Rows>>,
    pub(super) rules: RulesSpec,
    pub(super) actions: Named<ActionSpec>,
    pub(super) damage_types: Named<Expression>,
    pub(super) effects: Named<EffectSpec>,
    pub(super) policies: Named<PolicySpec>,
    pub(super) metrics: Named<MetricSpec>,
}

impl Spec {
    /// The steps of every action and trigger.
    pub(super) fn all_steps(&self) -> impl Iterator<Item = &StepSpec> {
        let triggers = self.effects.values().flat_map(|effect| &effect.triggers);
        let triggered = triggers.flat_map(|(_, steps)| all_steps(steps));
        self.actions.values().flat_map(ActionSpec::all_steps).chain(triggered)
    }
}

#[derive(Debug)]
pub(super) enum Param {
    One(Expression),
    List(Vec<Expression>),
}

#[derive(Debug)]
pub(super) struct NamedFormula {
    pub(super) arguments: Vec<String>,
    pub(super) body: Expression,
}

#[derive(Debug)]
pub(super) struct TeamSpec {
    pub(super) site: Site,
    pub(super) waves: Vec<Vec<Counted>>,
    pub(super) active: Option<Expression>,
    pub(super) max_units: Option<Expression>,
    pub(super) stats: Vec<NamedValue>,
}

#[derive(Debug)]
pub(super) struct DeckSpec {
    pub(super) site: Site,
    pub(super) cards: Vec<Counted>,
    pub(super) draw: Expression,
    pub(super) keep: bool,
    pub(super) max_hand: Option<Expression>,
}

#[derive(Debug)]
pub(super) enum PerTurn {
    Count(Expression),
    Any,
}

#[derive(Debug)]
pub(super) struct UnitSpec {
    pub(super) site: Site,
    pub(super) name: Option<String>,
    pub(super) extends: Option<Name>,
    pub(super) stats: Vec<NamedValue>,
    pub(super) actions: Option<Vec<Name>>,
    pub(super) policy: Option<Name>,
    pub(super) effects: Option<Vec<Name>>,
    /// The stacks that it starts with, for those of its effects that give a number.
    pub(super) effect_stacks: Named<Expression>,
    pub(super) tags: Option<Vec<Name>>,
    pub(super) deck: Option<DeckSpec>,
    pub(super) actions_per_turn: Option<PerTurn>,
    pub(super) blunder: Option<Expression>,
    /// If it has a roster's row, what there is to say of that row when it is needed.
    pub(super) row: Option<Vec<Diagnostic>>,
    /// The problems of each of its keys that comes from a cell.
    pub(super) key_cells: Named<Vec<Diagnostic>>,
    /// The problems of each of its stats that comes from a cell.
    pub(super) stat_cells: Named<Vec<Diagnostic>>,
}

#[derive(Debug, Default)]
pub(super) struct RulesSpec {
    pub(super) max_rounds: Option<Expression>,
    pub(super) initiative: Option<Initiative>,
    pub(super) initiative_by: Option<Expression>,
    pub(super) gauge: Option<GaugeSpec>,
    pub(super) chooses_first: bool,
    pub(super) choose_site: Option<Site>,
    pub(super) simultaneous: bool,
    pub(super) strict: bool,
    pub(super) rounding: Rounding,
}

impl RulesSpec {
    /// Whether the turns of every round come in listed order.
    pub(super) fn is_listed_order(&self) -> bool {
        self.initiative.is_none() && self.gauge.is_none() && !self.chooses_first
    }
}

#[derive(Debug)]
pub(super) struct GaugeSpec {
    pub(super) site: Site,
    pub(super) speed: Expression,
    pub(super) full: Option<Expression>,
    pub(super) round: Option<Expression>,
    pub(super) start: Option<Expression>,
    pub(super) ties: Ties,
}

#[derive(Debug)]
pub(super) struct ActionSpec {
    pub(super) site: Site,
    pub(super) target: Written<SelectorSyntax>,
    pub(super) requires: Option<Expression>,
    pub(super) cost: Vec<NamedValue>,
    pub(super) cooldown: Option<Expression>,
    pub(super) success: Option<Expression>,
    pub(super) before: Vec<StepSpec>,
    pub(super) repeat: Option<Expression>,
    pub(super) steps: Vec<StepSpec>,
    pub(super) after: Vec<StepSpec>,
    pub(super) anywhere: bool,
    pub(super) priority: Option<Expression>,
    pub(super) together: bool,
    pub(super) retarget: bool,
    pub(super) exhaust: bool,
    pub(super) tags: Vec<Name>,
}

impl ActionSpec {
    pub(super) fn all_steps(&self) -> impl Iterator<Item = &StepSpec> {
        [&self.before, &self.steps, &self.after].into_iter().flat_map(|steps| all_steps(steps))
    }
}

/// Code that must consider every key takes this apart without `..`, so that a new field fails to compile there.
#[derive(Debug)]
pub(super) struct StepSpec {
    pub(super) site: Site,
    pub(super) to: Option<Written<SelectorSyntax>>,
    pub(super) lets: Vec<NamedValue>,
    pub(super) when: Option<Expression>,
    pub(super) hit: Option<Expression>,
    pub(super) miss: Vec<StepSpec>,
    pub(super) say: Option<Vec<PhraseSpec>>,
    pub(super) damage: Option<Expression>,
    pub(super) heal: Option<Expression>,
    pub(super) damage_type: Option<Name>,
    pub(super) overheal: bool,
    pub(super) revives: bool,
    pub(super) change: Vec<NamedValue>,
    pub(super) set: Vec<NamedValue>,
    pub(super) remove: Vec<Counted>,
    pub(super) apply: Vec<Counted>,
    pub(super) advance: Option<Expression>,
    pub(super) moves: Option<Expression>,
    pub(super) draw: Option<Expression>,
    pub(super) discard: Option<Expression>,
    pub(super) add_card: Vec<Counted>,
    pub(super) summon: Vec<Counted>,
    pub(super) swap: bool,
    pub(super) uses: Option<Name>,
    pub(super) again: bool,
    pub(super) end: Option<Name>,
}

impl StepSpec {
    /// Whether it does anything to its target.
    pub(super) fn acts_on_target(&self) -> bool {
        #[rustfmt::skip]
        let Self {
            damage, heal, change, set, remove, apply, advance, moves, draw, discard, add_card,
            swap, site: _, to: _, lets: _, when: _, hit: _, miss: _, say: _, damage_type: _,
            overheal: _, revives: _, summon: _, uses: _, again: _, end: _,
        } = self;
        [damage, heal, advance, moves, draw, discard].iter().any(|amount| amount.is_some())
            || [remove, apply, add_card].iter().any(|names| !names.is_empty())
            || change.iter().chain(set).any(|stat| stat.team_stat().is_none())
            || *swap
    }

    /// Whether a false `when` would skip anything.
    pub(super) fn has_keys_after_when(&self) -> bool {
        #[rustfmt::skip]
        let Self {
            hit, say, damage, heal, change, set, remove, apply, advance, moves, draw, discard,
            add_card, summon, swap, uses, again, end, site: _, to: _, lets: _, when: _, miss: _,
            damage_type: _, overheal: _, revives: _,
        } = self;
        [hit, damage, heal, advance, moves, draw, discard].iter().any(|formula| formula.is_some())
            || [remove, apply, add_card, summon].iter().any(|names| !names.is_empty())
            || [change, set].iter().any(|stats| !stats.is_empty())
            || [uses, end].iter().any(|name| name.is_some())
            || say.is_some()
            || *swap
            || *again
    }
}

/// The steps, and their `miss` steps at any depth.
pub(super) fn all_steps(steps: &[StepSpec]) -> Vec<&StepSpec> {
    steps.iter().flat_map(|step| std::iter::once(step).chain(all_steps(&step.miss))).collect()
}

#[derive(Debug)]
pub(super) enum PhraseSpec {
    Text(String),
    /// `self`, `target` or `source`.
    Unit(Name),
    Value(Expression),
}

#[derive(Debug)]
pub(super) struct EffectSpec {
    pub(super) site: Site,
    pub(super) lets: Vec<NamedValue>,
    pub(super) turns: Option<Expression>,
    pub(super) countdown: Event,
    pub(super) stacks: Option<Expression>,
    pub(super) separate: bool,
    pub(super) add: Vec<NamedValue>,
    pub(super) multiply: Vec<NamedValue>,
    pub(super) blocks: Vec<Name>,
    pub(super) tags: Vec<Name>,
    pub(super) triggers: Vec<(Event, Vec<StepSpec>)>,
}

#[derive(Debug)]
pub(super) struct PolicySpec {
    pub(super) params: Vec<NamedValue>,
    pub(super) rules: Vec<Written<RuleSyntax>>,
    pub(super) sequence: Vec<Name>,
    pub(super) weights: Vec<NamedValue>,
    pub(super) rest: Vec<Written<RuleSyntax>>,
}

impl PolicySpec {
    /// The actions that it can choose, at rest too.
    pub(super) fn actions(&self) -> impl Iterator<Item = &str> {
        let ruled = self.rules.iter().chain(&self.rest).map(|rule| rule.value.action.as_str());
        let named = self.sequence.iter().chain(self.weights.iter().map(|weight| &weight.name));
        ruled.chain(named.map(|name| name.text.as_str()))
    }
}

#[derive(Debug)]
pub(super) struct MetricSpec {
    pub(super) value: Expression,
    pub(super) when: Option<Expression>,
}

pub(super) use reader::{At, SpecReader};
