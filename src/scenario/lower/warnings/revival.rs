//! Lifesteal that revives: a unit falls in one step, and a later step heals it.
//!
//! Only steps of the same run can do that. A fallen user's action stops when the run ends, and its own
//! triggers, such as `damages` and `kill`, do not fire.

use super::consequences::{Activity, Consequences, Identity, Roles, Units, trigger_roles};
use super::fallen::Fallen;
use super::mention;
use super::overview::FightIndex;
use super::reads::{Owner, Reads};
use crate::diagnostic::Diagnostic;
use crate::formula::syntax::{Form, GroupWord};
use crate::ids::KindId;
use crate::model::{Event, Site};
use crate::scenario::lower::scope::Kinds;
use crate::scenario::spec::{Expression, StepSpec, all_steps};

const REMEDY: &str = "to heal only the living, add `revive = false` beside `heal`";

/// A run of steps, as it is searched from first to last.
#[derive(Clone)]
struct RevivalSearch<'s> {
    user: KindId,
    /// The action's `requires`, which may leave the user enough `hp` for its own blows.
    requires: Option<&'s Expression>,
    /// The steps that have run since the user was last known to be alive.
    earlier: Vec<(&'s StepSpec, Roles)>,
}

impl<'s> FightIndex<'_, 's> {
    pub(super) fn accidental_revivals(&self) -> Vec<Diagnostic> {
        let (spec, mut warnings) = (self.spec, Vec::new());
        let outlasted = self.kinds_that_can_be_outlasted();
        for seat in &self.seats {
            let (user, me) = (seat.kind, self.as_user(seat.kind));
            let mut search = |steps: &'s [StepSpec], roles: &Roles, requires| {
                // Nobody is revived in the simultaneous round in which it fell.
                if !(spec.rules.simultaneous || spec.rules.strict)
                    && all_steps(steps).iter().any(|it| it.heal.is_some())
                {
                    let run = RevivalSearch { user, requires, earlier: Vec::new() };
                    self.search_run(steps, roles, run, &mut warnings);
                }
            };
            for action in self.reach.actions[user.index()].keys().flatten() {
                let (action, roles) = (&spec.actions[action.index()], Roles::of(me.clone()));
                let aimed = roles.aimed_at(self.units_found(&action.target.value, &roles));
                search(&action.before, &roles, action.requires.as_ref());
                search(&action.steps, &aimed, action.requires.as_ref());
                search(&action.after, &roles, action.requires.as_ref());
            }
            let mut of_sources = Vec::new();
            for (effect, sources) in &self.reach.holdings[user.index()] {
                for (event, steps) in &spec.effects[effect.index()].triggers {
                    if all_steps(steps).iter().all(|step| step.heal.is_none()) {
                        continue;
                    }
                    let other = match event.has_two_parties() {
                        true => Units {
                            kinds: self.group(&GroupWord::Enemies, &me.kinds),
                            identity: Identity::Other,
                        },
                        false => me.clone(),
                    };
                    // Healing in a `death` trigger is how a unit is meant to be saved.
                    if *event != Event::Death {
                        search(steps, &trigger_roles(me.clone(), other, sources), None);
                    }
                    let mut sources = sources.clone();
                    sources.intersect_with(&outlasted);
                    sources.remove(user.index());
                    of_sources.extend(sources.minimum().map(|source| (steps, KindId::new(source))));
                }
            }
            for (steps, source) in of_sources {
                warnings.extend(self.healing_of_fallen_source(steps, source));
            }
        }
        warnings
    }

    fn search_run(
        &self,
        steps: &'s [StepSpec],
        outer: &Roles,
        mut run: RevivalSearch<'s>,
        warnings: &mut Vec<Diagnostic>,
    ) {
        for step in steps {
            let roles = self.roles_in(step, outer);
            let mut names = vec!["self"];
            names.extend(roles.target.may_be(run.user).then_some("target"));
            names.extend(roles.source.may_be(run.user).then_some("source"));
            let fallen = Fallen { spec: self.spec, names: &names, lets: &step.lets };
            let is_skipped = fallen.gives_nothing(&step.when);
            if !is_skipped {
                self.search_run(&step.miss, &roles, run.clone(), warnings);
            }
            let misses = fallen.gives_nothing(&step.hit);
            if misses && step.when.is_none() && step.to.is_none() {
                // Such a miss skips the later steps too.
                run.earlier.clear();
            }
            // A guard covers the earlier steps, but not the step's own damage.
            let first_suspect = if is_skipped || misses { run.earlier.len() } else { 0 };
            if step.damage.is_some() || step.uses.is_some() || !step.miss.is_empty() {
                run.earlier.push((step, outer.clone()));
            }
            // A group finds only the living, unless it asks for the fallen on purpose.
            let is_named = step.to.as_ref().is_none_or(|to| {
                matches!(to.value.group, GroupWord::Myself | GroupWord::Target | GroupWord::Source)
            });
            let Some(heal) = step.heal.as_ref().filter(|_| step.revives) else { continue };
            if !is_named || !roles.target.may_be(run.user) || fallen.gives_nothing(&step.heal) {
                continue;
            }
            let mut before_heal = run.earlier[first_suspect..]
                .iter()
                .filter(|(earlier, _)| !std::ptr::eq(*earlier, step) || step.damage.is_some());
            let Some(harm) =
                before_heal.find_map(|(blow, roles)| self.harm_from(blow, roles, &run))
            else {
                continue;
            };
            let warning = heal.site.warning(format!(
                "`{}` can fall to {} before this, and is then revived by it",
                self.key_of(run.user),
                mention(harm)
            ));
            warnings.push(warning.help(REMEDY));
        }
    }

    /// Some damage that the user could take because of a step.
    fn harm_from(
        &self,
        step: &'s StepSpec,
        roles: &Roles,
        run: &RevivalSearch<'s>,
    ) -> Option<&'s Site> {
        Consequences::of_earlier_step(self, step, roles).find_map(|(activity, roles)| {
            let Activity::Step(step) = activity else { return None };
            let (damage, roles) = (step.damage.as_ref()?, self.roles_in(step, &roles));
            // Damage that is measured against the victim's `hp` is taken to spare it, as `hp - 1` does.
            let reads = Reads::new(self.spec).formulas([damage]).found;
            let is_own = roles.me.identity == Identity::User;
            let is_measured = reads.iter().any(|read| match read.owner {
                Owner::Named("self") => is_own && read.name == "hp",
                Owner::Named("target") => read.name == "hp",
                _ => false,
            });
            let fallen = Fallen { spec: self.spec, names: &["self"], lets: &[] };
            let is_afforded = is_own
                && (step.when.iter().chain(run.requires)).any(|it| fallen.asks_for_spare_hp(it));
            let is_harmless = matches!(damage.value.form, Form::Number(0.0));
            (roles.target.may_be(run.user) && !is_measured && !is_afforded && !is_harmless)
                .then_some(&damage.site)
        })
    }

    /// The kinds after whose fall the battle can go on.
    fn kinds_that_can_be_outlasted(&self) -> Kinds {
        let (teams, mut kinds) = (&self.field.teams, self.field.nobody());
        let sides = teams.iter().filter(|team| team.waves.iter().any(|it| !it.is_empty())).count();
        for seat in &self.seats {
            let team = &teams[seat.team.index()];
            // A summon is in no wave, and cannot be revived.
            let Some(wave) = team.waves.get(seat.wave) else { continue };
            let has_company = wave.len() + team.slots.len() > 1;
            kinds.set(seat.kind.index(), has_company || sides > 2);
        }
        kinds
    }

    /// An effect stays when its source falls, so a drain that feeds the source brings it back.
    fn healing_of_fallen_source(
        &self,
        steps: &'s [StepSpec],
        source: KindId,
    ) -> Option<Diagnostic> {
        all_steps(steps).into_iter().find_map(|step| {
            let heal = step.heal.as_ref().filter(|_| step.revives)?;
            step.to.as_ref().filter(|to| to.value.group == GroupWord::Source)?;
            let fallen = Fallen { spec: self.spec, names: &["source", "target"], lets: &step.lets };
            if [&step.when, &step.hit, &step.heal].into_iter().any(|it| fallen.gives_nothing(it)) {
                return None;
            }
            let warning = heal.site.warning(format!(
                "the effect stays when its source `{}` falls, and this then revives it",
                self.key_of(source)
            ));
            Some(warning.help(REMEDY))
        })
    }
}
