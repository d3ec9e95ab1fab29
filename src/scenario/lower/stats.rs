//! Stats: their starting values, and the columns in which a battle keeps them.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowerer;
use super::inherit::has_error;
use super::names::Definition;
use super::scope::{NamedUnit, Scope, ScopeKind};
use crate::diagnostic::Diagnostic;
use crate::formula::number::{self, LARGEST};
use crate::formula::syntax::DEEPEST;
use crate::formula::{Binary, Expr, Leaf, Unary, Who};
use crate::ids::{ActionId, ColumnId, KindId, StatId};
use crate::model::{Site, StatEntry, StatValue};
use crate::scenario::spec::{Name, Spec};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ColumnKey<'s> {
    Stat(&'s str),
    /// The result of a kind's `once` with this number.
    Once(usize),
    Cooldown(ActionId),
    TeamStat(&'s str),
    Tag(&'s str),
    /// The unit's place in its policy's `sequence`.
    Sequence,
    Pile(ActionId),
    Hand(ActionId),
    Discards(ActionId),
    HandSize,
}

#[derive(Default)]
pub(super) struct StatColumns<'s> {
    /// Every stat that any unit of the file has.
    pub(super) known: IndexSet<&'s str>,
    /// The stats that a cost, `change` or `set` names.
    altered: FxHashSet<&'s str>,
    /// The stats that an effect modifies.
    pub(super) modified: IndexSet<&'s str>,
    /// A start is a constant, or reads `once` columns, or rolls.
    pub(super) starts: FxHashMap<(KindId, &'s str), Expr>,
    pub(super) onces: FxHashMap<KindId, Vec<(Expr, Site)>>,
    pub(super) columns: IndexSet<ColumnKey<'s>>,
    /// What there is to say of the roster cells behind a start, if the fight turns out to read it.
    held: FxHashMap<(KindId, &'s str), Vec<Diagnostic>>,
    /// The same for each start that is being worked out, outermost first.
    holding: Vec<Vec<Diagnostic>>,
}

impl<'s> StatColumns<'s> {
    pub(super) fn new(spec: &'s Spec) -> Self {
        let declared = spec.units.values().flat_map(|unit| &unit.stats).chain(&spec.defaults);
        let steps = spec.all_steps();
        let costs = spec.actions.values().flat_map(|action| &action.cost);
        let altered = steps.flat_map(|step| step.change.iter().chain(&step.set)).chain(costs);
        let modified =
            spec.effects.values().flat_map(|effect| effect.add.iter().chain(&effect.multiply));
        Self {
            known: (declared.map(|stat| stat.name.text.as_str()))
                .chain(spec.rows.iter().flat_map(|rows| rows.stats()))
                .chain(["hp", "max_hp"])
                .collect(),
            altered: altered.map(|stat| stat.name.text.as_str()).chain(["hp"]).collect(),
            modified: modified.map(|stat| stat.name.text.as_str()).collect(),
            columns: [ColumnKey::Stat("hp")].into(),
            ..Self::default()
        }
    }

    /// What a kind's stat starts as, unless that is rolled.
    pub(super) fn plain_start(&self, kind: KindId, name: &'s str) -> Option<f64> {
        self.starts.get(&(kind, name))?.constant()
    }

    pub(super) fn is_altered(&self, name: &str) -> bool {
        self.altered.contains(name)
    }

    pub(super) fn column_count(&self) -> usize {
        self.columns.len()
    }

    pub(super) fn forget_columns_from(&mut self, count: usize) {
        self.columns.truncate(count);
    }
}

impl<'s> Lowerer<'s> {
    pub(super) fn column(&mut self, kept: ColumnKey<'s>) -> ColumnId {
        ColumnId::new(self.stats.columns.insert_full(kept).0)
    }

    pub(super) fn stat_in(&self, column: ColumnId) -> Option<&'s str> {
        match self.stats.columns.get_index(column.index())? {
            ColumnKey::Stat(name) => Some(name),
            _ => None,
        }
    }

    /// A stat of a kind as the battle starts. `site` is where it is read, or its own.
    pub(super) fn starting_stat(&mut self, kind: KindId, name: &str, site: &Site) -> Expr {
        let Some((&name, &entry)) = self.field.kinds[kind.index()].unit.stats.get_key_value(name)
        else {
            self.lacks(kind, name, site);
            return Expr::Constant(1.0);
        };
        if let Some(start) = self.stats.starts.get(&(kind, name)).cloned() {
            self.pass_on_held(kind, name);
            return if self.spend(start.size(), site) { start } else { Expr::Constant(1.0) };
        }
        let before = self.messages.len();
        self.stats.holding.push(Vec::new());
        let start = self.define(Definition::Stat(kind, name), site, |lowerer| match entry {
            Some(entry) => {
                let scope = Scope::new(ScopeKind::Stat(kind));
                let (start, is_word) = match name == "hp" || name.starts_with("max_") {
                    true => (lowerer.expression(&entry.value, &scope), false),
                    false => {
                        let wants_word = lowerer.names_word(kind, name, &entry.value);
                        lowerer.any_expression(&entry.value, wants_word, &scope).split_word()
                    }
                };
                lowerer.words.stats.extend(is_word.then_some((kind, name)));
                lowerer.finish_start(kind, name, start, &entry.value.site)
            }
            None if name == "hp" => {
                let full = lowerer.starting_stat(kind, "max_hp", site);
                lowerer.finish_start(kind, name, full, site)
            }
            None => lowerer.starting_stat(kind, "hp", site),
        });
        self.hold_messages(kind, name, before);
        // Past the limit, each stat on the way would keep its own copy of a huge formula.
        let start = start.filter(|_| self.spend(0, site)).unwrap_or(Expr::Constant(1.0));
        self.stats.starts.insert((kind, name), start.clone());
        start
    }

    /// Takes back what was said since `before` of a start that is a roster's cell or reads a bad one.
    fn hold_messages(&mut self, kind: KindId, name: &'s str, before: usize) {
        let mut held = self.stats.holding.pop().unwrap_or_default();
        let cell = self.field.kinds[kind.index()].unit.cell(name);
        // Past the limit on parts nothing more is worked out, so that error must stand.
        let may_hold = (cell.is_some() || has_error(&held))
            && self.spend(0, self.field.kinds[kind.index()].unit.site);
        if may_hold {
            let own = self.unsay_from(before);
            held.extend(cell.unwrap_or_default().iter().cloned());
            // What follows from the stand-in for a bad cell is a false alarm.
            if !has_error(&held) {
                held.extend(own);
            }
        }
        if !held.is_empty() {
            self.stats.held.entry((kind, name)).or_default().extend(held);
        }
        self.pass_on_held(kind, name);
        if name == "hp" {
            self.say_held(kind, name);
        }
    }

    /// A start that reads another needs the same cells.
    fn pass_on_held(&mut self, kind: KindId, name: &'s str) {
        let StatColumns { held, holding, .. } = &mut self.stats;
        let Some((held, reader)) = held.get(&(kind, name)).zip(holding.last_mut()) else { return };
        for message in held {
            if reader.iter().all(|known| known.message != message.message) {
                reader.push(message.clone());
            }
        }
    }

    /// The fight reads this stat.
    fn say_held(&mut self, kind: KindId, name: &'s str) {
        for message in self.stats.held.get(&(kind, name)).cloned().unwrap_or_default() {
            self.say(self.field.kinds[kind.index()].unit.blame(message));
        }
    }

    fn finish_start(&mut self, kind: KindId, name: &str, start: Expr, site: &Site) -> Expr {
        match self.check_failure(start, site) {
            start if start.depth() > 6 * DEEPEST => self.too_deep(site),
            Expr::Constant(hp) if name == "hp" && hp < 0.0 => self.refuse(
                site.error("`hp` cannot be negative").help("give the unit some hit points"),
            ),
            start if name == "hp" => {
                let whole = Expr::unary(Unary::Whole(self.spec.rules.rounding), start);
                self.once(kind, whole.binary(Binary::Max, Expr::Constant(0.0)), site)
            }
            Expr::Constant(value) => Expr::Constant(number::tidy(value)),
            start => {
                if name.starts_with("max_") && start.rolls() {
                    let warning = site.warning("this maximum is rolled again each time it is read");
                    self.say(warning.help("to roll it once a battle, put the dice in `once(…)`"));
                }
                start
            }
        }
    }

    /// A value that is rolled as the battle starts, and kept.
    pub(super) fn once(&mut self, kind: KindId, roll: Expr, site: &Site) -> Expr {
        if !roll.rolls() {
            return roll;
        }
        let mut free: FxHashSet<_> = FxHashSet::default();
        let mut bound = Vec::new();
        roll.walk(&mut |part| match part {
            Expr::Variable(register) => _ = free.insert(*register),
            Expr::Bind(register, _) => bound.push(*register),
            _ => {}
        });
        if free.iter().any(|register| !bound.contains(register)) {
            let error = site.error("`once` cannot read an argument that is itself rolled");
            return self.refuse(error.help("put `once` round the whole call"));
        }
        let onces = self.stats.onces.entry(kind).or_default();
        onces.push((roll, site.clone()));
        let number = onces.len() - 1;
        Expr::Leaf(Leaf::Stat(Who::ACTOR, self.column(ColumnKey::Once(number))))
    }

    fn lacks(&mut self, kind: KindId, name: &str, site: &Site) {
        let unit = &self.field.kinds[kind.index()].unit;
        if unit.has_bad_row() {
            return;
        }
        let error = site.error(format!("`{}` has no stat `{name}`", unit.key));
        let error = match crate::diagnostic::nearest(name, unit.stats.keys().copied()) {
            Some(near) => error.help(format!("did you mean `{near}`?")),
            None => error,
        };
        self.say(unit.blame(error.help(unit.how_to_add(name))));
    }

    /// Every kind that the party could be must have the stat.
    pub(super) fn require_stat(&mut self, party: &NamedUnit, name: &str, site: &Site) {
        if let Some(kind) = party.each_kind().find(|&kind| !self.field.has_stat(kind, name)) {
            self.lacks(kind, name, site);
        }
    }

    /// A stat before effects. On a kind that lacks it, it is the largest value, which caps nothing.
    pub(super) fn base_stat(&mut self, party: &NamedUnit, name: &str, site: &Site) -> Expr {
        let Some(&name) = self.stats.known.get(name) else { return Expr::Constant(LARGEST) };
        self.need(party, name);
        self.base_value(party, name, site)
    }

    fn need(&mut self, party: &NamedUnit, name: &'s str) {
        if !self.stats.held.is_empty() {
            party.each_kind().for_each(|kind| self.say_held(kind, name));
        }
    }

    fn base_value(&mut self, party: &NamedUnit, name: &'s str, site: &Site) -> Expr {
        let missing = Expr::Constant(LARGEST);
        let starts: Vec<&Expr> = party
            .each_kind()
            .map(|kind| self.stats.starts.get(&(kind, name)).unwrap_or(&missing))
            .collect();
        let shared = starts.first().and_then(|start| start.constant());
        if !self.stats.altered.contains(name)
            && let Some(value) =
                shared.filter(|_| starts.iter().all(|start| start.constant() == shared))
        {
            return Expr::Constant(value);
        }
        if !starts.iter().any(|start| start.rolls()) {
            return Expr::Leaf(Leaf::Stat(party.who, self.column(ColumnKey::Stat(name))));
        }
        let mut by_kind =
            vec![Expr::Constant(0.0); if starts.len() == 1 { 0 } else { self.field.kinds.len() }];
        for kind in party.each_kind() {
            let mut value = match self.stats.starts.get(&(kind, name)) {
                Some(start) if start.rolls() => start.clone(),
                _ => Expr::Leaf(Leaf::Stat(party.who, self.column(ColumnKey::Stat(name)))),
            };
            value.belong_to(party.who);
            if !self.spend(value.size(), site) || by_kind.is_empty() {
                return value;
            }
            by_kind[kind.index()] = value;
        }
        Expr::choose(Expr::Leaf(Leaf::Kind(party.who)), by_kind)
    }

    pub(super) fn under_effects(&self, party: &NamedUnit, name: &str, base: Expr) -> Expr {
        match self.stats.modified.get_index_of(name) {
            Some(stat) => Expr::Modified(party.who, StatId::new(stat), base.into()),
            None => base,
        }
    }

    pub(super) fn stat(&mut self, party: &NamedUnit, name: &str, site: &Site) -> Expr {
        let base = self.base_stat(party, name, site);
        self.under_effects(party, name, base)
    }

    /// Where a cost, `change` or `set` finds a stat.
    pub(super) fn stat_to_alter(&mut self, party: &NamedUnit, name: &'s Name) -> ColumnId {
        let stat = name.text.as_str();
        if self.require_known(name) {
            self.require_stat(party, stat, &name.site);
            self.need(party, stat);
        }
        if party
            .each_kind()
            .any(|kind| self.stats.starts.get(&(kind, stat)).is_some_and(Expr::rolls))
        {
            let error = name
                .site
                .error(format!("`{stat}` is rolled each time it is read, so it cannot be changed"));
            self.say(error.help("put its dice in `once(…)`"));
        }
        self.column(ColumnKey::Stat(stat))
    }

    pub(super) fn require_known(&mut self, name: &Name) -> bool {
        let is_known = self.stats.known.contains(name.text.as_str());
        if !is_known {
            let known: Vec<&str> = self.stats.known.iter().copied().collect();
            self.say_unknown(
                name.site.error(format!("no unit has a stat `{}`", name.text)),
                &name.text,
                known,
            );
        }
        is_known
    }

    pub(super) fn stat_entries(&mut self, kind: KindId) -> Vec<StatEntry> {
        let (me, mut unit) =
            (self.field.party(Some(kind)), self.field.kinds[kind.index()].unit.clone());
        // A bad cell that nothing reads has no value to show.
        unit.stats
            .retain(|&name, _| !self.stats.held.get(&(kind, name)).is_some_and(|it| has_error(it)));
        let entries = unit.stats.iter().map(|(&name, entry)| {
            let site = entry.map_or(unit.site, |entry| &entry.value.site);
            let base = self.base_value(&me, name, site);
            let column =
                if let Expr::Leaf(Leaf::Stat(_, column)) = base { Some(column) } else { None };
            let reading = match entry {
                Some(entry) if base.rolls() => StatValue::Rolled(entry.value.text.clone()),
                _ => {
                    let effective = self.under_effects(&me, name, base.clone());
                    StatValue::Value {
                        base: self.compile(&base, site),
                        effective: self.compile(&effective, site),
                    }
                }
            };
            let is_word = self.words.stats.contains(&(kind, name));
            StatEntry { name: name.to_owned(), reading, is_word, column }
        });
        entries.collect()
    }
}
