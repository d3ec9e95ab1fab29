//! Turns a [`Spec`] into a model: looks every name up, and compiles the rules once for each kind of unit,
//! so that stats that never change become constants.
//!
//! Rules that no fielded unit can reach are compiled too, for nobody, only to find their mistakes.

mod actions;
mod assemble;
mod attributes;
mod calls;
mod decks;
mod effects;
mod field;
mod hints;
mod inherit;
mod layout;
mod likely_mistakes;
mod names;
mod order;
mod policies;
mod policy_names;
mod reach;
mod resolve;
mod scope;
mod selectors;
mod stats;
mod steps;
mod summons;
mod tables;
mod team_stats;
mod warnings;
mod words;

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use assemble::lower;
pub(super) use policy_names::{fitting_policies, unchosen_actions};

use super::overrides::EditedTree;
use super::spec::{Expression, Name, Named, Spec};
use crate::diagnostic::{Diagnostic, Severity};
use crate::formula::{Expr, Formula, Global, Leaf, Registers};
use crate::ids::{ColumnId, OddsId, SiteId, TemplateId, VariableId};
use crate::model::{Odds, Site};

/// Where a message or a probability is written: the source's address and the span.
type SourceSpan = (usize, usize, usize);

fn spot(site: &crate::diagnostic::Place) -> SourceSpan {
    (Arc::as_ptr(&site.source) as usize, site.span.start, site.span.end)
}

struct Lowerer<'s> {
    spec: &'s Spec,
    edited: &'s EditedTree,
    /// The names of the policies written in Rust.
    custom: &'s [&'s str],
    field: field::Field<'s>,
    reach: reach::Reach,
    stats: stats::StatColumns<'s>,
    words: words::Words<'s>,
    tags: attributes::TagIndex<'s>,
    grids: tables::Grids,
    /// For each team, what its stats start as.
    team_stats: Vec<indexmap::IndexMap<&'s str, f64>>,
    params: FxHashMap<&'s str, names::ParamValue>,
    /// The params, stats and named formulas being worked out, outermost first.
    under_way: Vec<names::Definition<'s>>,
    depth: usize,
    /// How many parts of formulas have been resolved, in all and as the formula under way began.
    effort: (usize, usize),
    registers: Registers,
    /// The variables that were last given something that looks like a probability.
    shares: FxHashSet<VariableId>,
    sites: Vec<Site>,
    site_ids: FxHashMap<SourceSpan, SiteId>,
    odds: Vec<Option<Odds>>,
    odds_ids: FxHashMap<(SourceSpan, Option<TemplateId>), OddsId>,
    outcomes: IndexSet<String>,
    team_mentions: Vec<SiteId>,
    /// False while compiling what cannot affect a battle: narration, stat sheets, unreachable rules.
    matters: bool,
    columns_read: BTreeSet<ColumnId>,
    /// Every name that a formula or a cost reads, whatever it turns out to mean.
    names_read: FxHashSet<String>,
    reads_round: bool,
    reads_dealt: bool,
    has_places: bool,
    /// True where a condition may keep a battle from reaching the formula under way.
    is_guarded: bool,
    messages: Vec<Diagnostic>,
    said: FxHashSet<(Option<SourceSpan>, String)>,
}

impl<'s> Lowerer<'s> {
    /// The same rules are compiled for many units, and must not repeat their messages.
    fn say(&mut self, message: Diagnostic) {
        if self.said.insert((message.place.as_ref().map(spot), message.message.clone())) {
            self.messages.push(message);
        }
    }

    fn note_read(&mut self, name: &str) {
        if !self.names_read.contains(name) {
            self.names_read.insert(name.to_owned());
        }
    }

    fn has_failed(&self) -> bool {
        self.messages.iter().any(|message| message.severity == Severity::Error)
    }

    /// Reports a mistake in a formula, and gives a stand-in that causes no further ones.
    fn refuse(&mut self, error: Diagnostic) -> Expr {
        self.say(error);
        Expr::Constant(1.0)
    }

    /// The position of a name among the file's actions, effects or the like.
    fn find<T>(&mut self, name: &Name, what: &str, among: &Named<T>) -> Option<usize> {
        let found = among.get_index_of(&name.text);
        if found.is_none() {
            let error = name.site.error(format!("there is no {what} `{}`", name.text));
            self.say_unknown(error, &name.text, among.keys().map(String::as_str));
        }
        found
    }

    /// Only the first few messages are shown, and searching for a near name takes time.
    fn say_unknown<'a>(
        &mut self,
        error: Diagnostic,
        wrong: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) {
        self.say(if self.messages.len() < 100 { error.suggest(wrong, known) } else { error });
    }

    fn site(&mut self, site: &Site) -> SiteId {
        *self.site_ids.entry(spot(&site.place)).or_insert_with(|| {
            self.sites.push(site.clone());
            SiteId::new(self.sites.len() - 1)
        })
    }

    fn mention_team(&mut self, site: &Site) {
        if self.matters {
            let site = self.site(site);
            self.team_mentions.push(site);
        }
    }

    fn formula(&mut self, expression: &'s Expression, scope: &scope::Scope) -> Formula {
        let expr = self.expression(expression, scope);
        self.compile(&expr, &expression.site)
    }

    fn optional(
        &mut self,
        expression: &'s Option<Expression>,
        scope: &scope::Scope,
    ) -> Option<Formula> {
        expression.as_ref().map(|expression| self.formula(expression, scope))
    }

    fn compile(&mut self, expr: &Expr, site: &Site) -> Formula {
        let expr = if let Expr::Word(value) = expr { value } else { expr };
        if self.matters {
            expr.walk(&mut |part| match part {
                Expr::Leaf(Leaf::Stat(_, column)) => _ = self.columns_read.insert(*column),
                Expr::Leaf(Leaf::Global(Global::Round | Global::Time)) => self.reads_round = true,
                Expr::Leaf(Leaf::Global(Global::Dealt)) => self.reads_dealt = true,
                _ => {}
            });
        }
        Formula { expr: expr.clone().into(), site: self.site(site) }
    }

    /// Compiles something that a condition may keep a battle from reaching.
    fn guarded_if<T>(&mut self, has_guard: bool, compile: impl FnOnce(&mut Self) -> T) -> T {
        let was_guarded = self.is_guarded;
        self.is_guarded |= has_guard;
        let compiled = compile(self);
        self.is_guarded = was_guarded;
        compiled
    }

    /// Takes back what has been said since there were so many messages.
    fn unsay_from(&mut self, count: usize) -> Vec<Diagnostic> {
        let taken = self.messages.split_off(count);
        for message in &taken {
            self.said.remove(&(message.place.as_ref().map(spot), message.message.clone()));
        }
        taken
    }

    /// Compiles something that cannot affect a battle.
    fn aside<T>(&mut self, compile: impl FnOnce(&mut Self) -> T) -> T {
        let mattered = std::mem::replace(&mut self.matters, false);
        let compiled = compile(self);
        self.matters = mattered;
        compiled
    }
}
