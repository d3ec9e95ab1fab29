//! A scenario whose keys, types and formulas are sound, with names not yet looked up.
//!
//! Reading goes on past a mistake, with a harmless stand-in, so that one pass reports them all.

mod actions;
mod effects;
mod reader;
mod top;
mod units;

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;

pub(super) use top::read;

use crate::diagnostic::Diagnostic;
use crate::formula::number::Rounding;
use crate::formula::syntax::{RuleSyntax, SelectorSyntax, Syntax};
use crate::model::{Event, Initiative, Site};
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
pub(super) struct Entry {
    pub(super) name: Name,
    pub(super) value: Expression,
}

#[derive(Debug, Default)]
pub(super) struct Spec {
    pub(super) title: Option<String>,
    pub(super) params: Named<Param>,
    pub(super) formulas: Named<NamedFormula>,
    pub(super) defaults: Vec<Entry>,
    pub(super) teams: Named<TeamSpec>,
    /// Of the rosters' rows, only those that the scenario speaks of.
    pub(super) units: Named<UnitSpec>,
    pub(super) rows: Option<Arc<dyn Rows>>,
    pub(super) rules: RulesSpec,
    pub(super) actions: Named<ActionSpec>,
    pub(super) damage_types: Named<Expression>,
    pub(super) effects: Named<EffectSpec>,
    pub(super) policies: Named<PolicySpec>,
    pub(super) metrics: Named<MetricSpec>,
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
    pub(super) waves: Vec<Vec<Member>>,
}

#[derive(Debug)]
pub(super) struct Member {
    pub(super) unit: Name,
    pub(super) count: Option<Expression>,
}

#[derive(Debug)]
pub(super) struct UnitSpec {
    pub(super) site: Site,
    pub(super) name: Option<String>,
    pub(super) extends: Option<Name>,
    pub(super) stats: Vec<Entry>,
    pub(super) actions: Option<Vec<Name>>,
    pub(super) policy: Option<Name>,
    pub(super) effects: Option<Vec<Name>>,
    /// If it has a roster's row, what there is to say of that row when it is needed.
    pub(super) row: Option<Vec<Diagnostic>>,
    /// The same for each of its keys that is a cell.
    pub(super) key_cells: Named<Vec<Diagnostic>>,
    /// The same for each of its stats that is a cell.
    pub(super) stat_cells: Named<Vec<Diagnostic>>,
}

#[derive(Debug, Default)]
pub(super) struct RulesSpec {
    pub(super) max_rounds: Option<Expression>,
    pub(super) initiative: Option<Initiative>,
    pub(super) initiative_by: Option<Expression>,
    pub(super) simultaneous: bool,
    pub(super) rounding: Rounding,
}

#[derive(Debug)]
pub(super) struct ActionSpec {
    pub(super) site: Site,
    pub(super) target: Written<SelectorSyntax>,
    pub(super) requires: Option<Expression>,
    pub(super) cost: Vec<Entry>,
    pub(super) cooldown: Option<Expression>,
    pub(super) success: Option<Expression>,
    pub(super) before: Vec<StepSpec>,
    pub(super) repeat: Option<Expression>,
    pub(super) steps: Vec<StepSpec>,
    pub(super) after: Vec<StepSpec>,
    pub(super) anywhere: bool,
}

impl ActionSpec {
    pub(super) fn all_steps(&self) -> impl Iterator<Item = &StepSpec> {
        [&self.before, &self.steps, &self.after].into_iter().flat_map(|steps| all_steps(steps))
    }
}

#[derive(Debug)]
pub(super) struct StepSpec {
    pub(super) site: Site,
    pub(super) to: Option<Written<SelectorSyntax>>,
    pub(super) lets: Vec<Entry>,
    pub(super) when: Option<Expression>,
    pub(super) hit: Option<Expression>,
    pub(super) miss: Vec<StepSpec>,
    pub(super) say: Option<Vec<PhraseSpec>>,
    pub(super) damage: Option<Expression>,
    pub(super) heal: Option<Expression>,
    pub(super) damage_type: Option<Name>,
    pub(super) overheal: bool,
    pub(super) change: Vec<Entry>,
    pub(super) set: Vec<Entry>,
    pub(super) remove: Vec<(Name, Option<Expression>)>,
    pub(super) apply: Vec<(Name, Option<Expression>)>,
    pub(super) uses: Option<Name>,
    pub(super) again: bool,
    pub(super) end: Option<Name>,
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
    pub(super) lets: Vec<Entry>,
    pub(super) turns: Option<Expression>,
    pub(super) countdown: Event,
    pub(super) stacks: Option<Expression>,
    pub(super) separate: bool,
    pub(super) add: Vec<Entry>,
    pub(super) multiply: Vec<Entry>,
    pub(super) blocks: Vec<Name>,
    pub(super) triggers: Vec<(Event, Vec<StepSpec>)>,
}

#[derive(Debug)]
pub(super) struct PolicySpec {
    pub(super) params: Vec<Entry>,
    pub(super) rules: Vec<Written<RuleSyntax>>,
    pub(super) weights: Vec<Entry>,
    pub(super) rest: Vec<Written<RuleSyntax>>,
}

impl PolicySpec {
    /// The actions that it can choose, at rest too.
    pub(super) fn actions(&self) -> impl Iterator<Item = &str> {
        let ruled = self.rules.iter().chain(&self.rest).map(|rule| rule.value.action.as_str());
        ruled.chain(self.weights.iter().map(|weight| weight.name.text.as_str()))
    }
}

#[derive(Debug)]
pub(super) struct MetricSpec {
    pub(super) value: Expression,
    pub(super) when: Option<Expression>,
}

pub(super) use reader::{At, Reader};
