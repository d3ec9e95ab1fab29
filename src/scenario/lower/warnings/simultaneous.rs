//! The turns of a simultaneous round still run one after another, so a later one can see what an earlier one did.
//!
//! Picking a living target does not count as seeing: it is the same for every team, and nearly every action does it.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::consequences::{Activity, Consequences, Identity, Roles, Units, trigger_roles};
use super::mention;
use super::overview::{FightIndex, Seat};
use super::reads::{Owner, Reads};
use crate::diagnostic::Diagnostic;
use crate::formula::syntax::{GroupWord, SelectorSyntax};
use crate::model::{Controller, Event, Site};
use crate::scenario::lower::policy_names::Behaviour;
use crate::scenario::lower::scope::Kinds;
use crate::scenario::spec::{ActionSpec, Expression, NamedValue, Spec, StepSpec};

/// Stats and effects, each with the kinds that it is touched on and the first place that touches it.
#[derive(Default)]
struct Accesses<'a>(IndexMap<(&'a str, Identity), (Kinds, &'a Site)>);

impl<'a> Accesses<'a> {
    fn add(&mut self, name: &'a str, units: &Units, site: &'a Site) {
        if !units.kinds.is_clear() {
            let entry = self.0.entry((name, units.identity));
            entry.or_insert_with(|| (Kinds::new(), site)).0.union_with(&units.kinds);
        }
    }

    fn take_from(&mut self, other: &mut Self) {
        for ((name, identity), (kinds, site)) in std::mem::take(&mut other.0) {
            self.add(name, &Units { kinds, identity }, site);
        }
    }
}

/// The effects that bear on each stat and action, with the place that says so.
#[derive(Default)]
struct Influences<'s> {
    modifiers: FxHashMap<&'s str, Vec<(&'s str, &'s Expression)>>,
    blockers: FxHashMap<&'s str, Vec<(&'s str, &'s Site)>>,
}

impl<'s> Influences<'s> {
    fn new(spec: &'s Spec) -> Self {
        let mut all = Self::default();
        for (name, effect) in &spec.effects {
            for NamedValue { name: stat, value } in effect.add.iter().chain(&effect.multiply) {
                all.modifiers.entry(&stat.text).or_default().push((name, value));
            }
            for blocked in &effect.blocks {
                all.blockers.entry(&blocked.text).or_default().push((name, &blocked.site));
            }
        }
        all
    }
}

/// What can be read and changed during one kind's turn.
struct TurnAccesses<'a, 's> {
    overview: &'a FightIndex<'a, 's>,
    influences: &'a Influences<'s>,
    seat: &'a Seat<'s>,
    reads: Accesses<'a>,
    changes: Accesses<'a>,
}

impl<'s> FightIndex<'_, 's> {
    pub(super) fn reads_of_earlier_turns(&self) -> Vec<Diagnostic> {
        if !self.spec.rules.simultaneous {
            return Vec::new();
        }
        let influences = Influences::new(self.spec);
        // Each kind's first and last copies are enough to show who can come before whom.
        let places = self.field.units.iter().enumerate();
        let seats = places.map(|(place, unit)| (place, &self.seats[unit.kind.index()]));
        let order = seats.filter(|(place, seat)| [seat.first, seat.last].contains(place));
        let order = order.map(|(_, seat)| TurnAccesses::new(self, &influences, seat));
        let [mut read, mut sight] = search_round(order.clone());
        if self.spec.rules.initiative.is_some() {
            let [later_read, later_sight] = search_round(order.rev());
            (read, sight) = (read.or(later_read), sight.or(later_sight));
        }
        read.into_iter().chain(sight).collect()
    }
}

/// The first read of an earlier turn's change, and the first `optimal` that follows an enemy's move.
fn search_round<'a, 's: 'a>(
    turns: impl Iterator<Item = TurnAccesses<'a, 's>>,
) -> [Option<Diagnostic>; 2] {
    let (mut read, mut sight, mut first_mover) = (None, None, None);
    // The waves of one team never meet, so a team's changes are held back until the next team.
    let [mut by_enemies, mut by_team, mut by_wave]: [Accesses<'a>; 3] = Default::default();
    let mut previous = None;
    for mut turn in turns {
        let seat = turn.seat;
        if let Some((team, wave)) = previous.replace((seat.team, seat.wave)) {
            if (team, wave) != (seat.team, seat.wave) {
                by_team.take_from(&mut by_wave);
            }
            if team != seat.team {
                by_enemies.take_from(&mut by_team);
            }
        }
        read = read.or_else(|| turn.read_of(&by_enemies)).or_else(|| turn.read_of(&by_wave));
        sight = sight.or_else(|| turn.sight_of(first_mover?));
        first_mover = first_mover.or((!turn.changes.0.is_empty()).then_some(seat));
        by_wave.take_from(&mut turn.changes);
    }
    [read, sight]
}

impl<'a, 's> TurnAccesses<'a, 's> {
    fn new(
        overview: &'a FightIndex<'a, 's>,
        influences: &'a Influences<'s>,
        seat: &'a Seat<'s>,
    ) -> Self {
        let (reads, changes) = Default::default();
        let mut turn = Self { overview, influences, seat, reads, changes };
        let me = overview.as_user(seat.kind);
        let (roles, mut consequences) = (Roles::of(me.clone()), Consequences::new(overview));
        turn.policy(&roles);
        for effect in overview.reach.holdings[seat.kind.index()].keys() {
            let Some((name, effect)) = overview.spec.effects.get_index(effect.index()) else {
                continue;
            };
            if let Some(turns) =
                effect.turns.as_ref().filter(|_| effect.countdown != Event::RoundEnd)
            {
                turn.changes.add(name, &me, &turns.site);
            }
        }
        let moments = [Event::AnyTurnStart, Event::TurnStart, Event::TurnEnd, Event::Expire];
        consequences.add_triggers(&moments, &me, &me);
        for (name, action) in overview.choices(seat) {
            let blockers = [name, "all"].into_iter().filter_map(|it| influences.blockers.get(it));
            blockers.flatten().for_each(|(effect, site)| turn.reads.add(effect, &me, site));
            consequences.add_action(action, &roles, None);
        }
        for (activity, roles) in consequences {
            match activity {
                Activity::Action(action) => turn.action(action, &roles),
                Activity::Step(step) => turn.step(step, &roles),
                Activity::Trigger(effect, steps) => {
                    steps.iter().for_each(|step| turn.reads.add(effect, &roles.me, &step.site));
                }
            }
        }
        turn
    }

    fn reader(&self) -> Reads<'s> {
        Reads::new(self.overview.spec)
    }

    fn policy(&mut self, roles: &Roles) {
        let overview = self.overview;
        let policy = match self.seat.behaviour {
            Behaviour::Written(policy) => policy,
            Behaviour::WhenLow(_) => {
                return self.reads.add("hp", &roles.me, &self.seat.policy.site);
            }
            _ => return,
        };
        let unit = &overview.field.kinds[self.seat.kind.index()].unit;
        let has = |action: &str| action == "pass" || unit.has_action(action);
        for rule in policy.rules.iter().filter(|rule| has(&rule.value.action)) {
            let mut reads = self.reader();
            if let Some(on) = &rule.value.on {
                reads = reads.selector(on, &rule.site);
            }
            if let Some(condition) = &rule.value.condition {
                reads = reads.part(condition, &rule.site);
            }
            let target = match overview.spec.actions.get(&rule.value.action) {
                Some(action) => overview.units_found(&action.target.value, roles),
                None => roles.me.clone(),
            };
            self.read(reads, &roles.aimed_at(target));
        }
        let weights = policy.weights.iter().filter(|weight| has(&weight.name.text));
        self.read(self.reader().formulas(weights.map(|weight| &weight.value)), roles);
    }

    fn action(&mut self, action: &'s ActionSpec, roles: &Roles) {
        let formulas = [&action.requires, &action.cooldown, &action.success, &action.repeat];
        let costs = action.cost.iter().map(|cost| &cost.value);
        let reads = self.reader().formulas(formulas.into_iter().flatten().chain(costs));
        self.read(reads.selector(&action.target.value, &action.target.site), roles);
        for cost in &action.cost {
            self.reads.add(&cost.name.text, &roles.me, &cost.name.site);
            self.changes.add(&cost.name.text, &roles.me, &cost.name.site);
        }
    }

    fn step(&mut self, step: &'s StepSpec, outer: &Roles) {
        // `Reads` finds the formulas of the other keys, and `Consequences` follows `miss` and `use`.
        #[rustfmt::skip]
        let StepSpec {
            to, damage, heal, damage_type, change, set, remove, apply, site: _, lets: _, when: _,
            hit: _, miss: _, say: _, overheal: _, revives: _, advance: _, moves: _, draw: _,
            discard: _, add_card: _, summon: _, swap: _, uses: _, again: _, end: _,
        } = step;
        let (spec, roles) = (self.overview.spec, self.overview.roles_in(step, outer));
        if let Some(to) = to {
            self.read(self.reader().selector(&to.value, &to.site), outer);
        }
        self.read(self.reader().step(step), &roles);
        let damage_type = damage_type.as_ref().and_then(|it| spec.damage_types.get(&it.text));
        let of_dealer = Roles::of(roles.source.clone()).aimed_at(roles.target.clone());
        self.read(self.reader().formulas(damage_type), &of_dealer);
        if let Some(heal) = heal {
            // It stops at `max_hp`, and does nothing for a unit that has just fallen.
            self.reads.add("hp", &roles.target, &heal.site);
        }
        for amount in damage.iter().chain(heal) {
            self.changes.add("hp", &roles.target, &amount.site);
        }
        let stats = change.iter().chain(set).map(|entry| &entry.name);
        for name in stats.chain(remove.iter().chain(apply).map(|(name, _)| name)) {
            self.changes.add(&name.text, &roles.target, &name.site);
        }
        for effect in apply.iter().filter_map(|(name, _)| spec.effects.get(&name.text)) {
            let formulas = effect.lets.iter().map(|entry| &entry.value).chain(&effect.turns);
            let mut arriving =
                trigger_roles(roles.target.clone(), roles.target.clone(), &roles.me.kinds);
            arriving.source = roles.me.clone();
            self.read(self.reader().formulas(formulas), &arriving);
        }
    }

    fn read(&mut self, reads: Reads<'s>, roles: &Roles) {
        for read in reads.found {
            let units = match read.owner {
                Owner::Named("self") => roles.me.clone(),
                Owner::Named("target") => roles.target.clone(),
                Owner::Named("source") => roles.source.clone(),
                Owner::Named(unit) => {
                    let copies = SelectorSyntax::all_of(GroupWord::Named(unit.to_owned()), 0..0);
                    self.overview.units_found(&copies, roles)
                }
                Owner::Candidate(selector) => self.overview.units_found(selector, roles),
            };
            self.reads.add(read.name, &units, read.site);
            // A stat is read through the effects that modify it, and through the stats that they read.
            for &(effect, modifier) in
                self.influences.modifiers.get(read.name).into_iter().flatten()
            {
                let bases = self.reader().formulas([modifier]).found;
                for name in bases.iter().map(|base| base.name).chain([effect]) {
                    self.reads.add(name, &units, read.site);
                }
            }
        }
    }

    /// A warning, if this turn can read something that earlier ones changed.
    fn read_of(&self, earlier: &Accesses<'a>) -> Option<Diagnostic> {
        use Identity::{Either, Other, User};
        self.reads.0.iter().find_map(|(&(name, reader), (read_on, site))| {
            // What two units each do to themselves never meets, even if they are of one kind.
            let changers = [User, Other, Either].into_iter().filter(|&it| (it, reader) != (User, User));
            let mut changes = changers.filter_map(|changer| earlier.0.get(&(name, changer)));
            let (_, change) = changes.find(|(changed_on, _)| !changed_on.is_disjoint(read_on))?;
            let warning = site.warning(format!(
                "turns are taken in order even in a `simultaneous` round, so this depends on `{name}` \
                 as an earlier turn left it, through {}",
                mention(change)
            ));
            Some(warning.help(format!(
                "for every seat to see the same, write `simultaneous = \"strict\"`, \
                 or change `{name}` in an effect's `on.round_end`"
            )))
        })
    }

    /// A warning, if this turn is played by `optimal` after an enemy's has left its mark.
    fn sight_of(&self, earlier: &Seat<'s>) -> Option<Diagnostic> {
        let is_optimal = matches!(self.seat.behaviour, Behaviour::Open(Controller::Optimal));
        if !is_optimal || earlier.team == self.seat.team || self.overview.spec.rules.chooses_first {
            return None;
        }
        let [later, earlier] = [self.seat, earlier].map(|seat| self.overview.key_of(seat.kind));
        let warning = self.seat.policy.site.warning(format!(
            "`optimal` chooses for `{later}` after seeing what `{earlier}` did in the same `simultaneous` round, \
             so it can win more than any fair player"
        ));
        Some(warning.help(r#"write `simultaneous = "strict"`, so that every unit picks unseen"#))
    }
}
