//! The checked rules of one fight: indices, and no names to look up.

mod action;
mod effect;
mod policy;

use std::ops::Range;

pub(crate) use action::{Action, Cost, Damage, Op, Phrase, StatChange, Step, Steps, walk_steps};
pub(crate) use effect::{Effect, Event, Events, Holding, Modifier, Trigger};
pub(crate) use policy::{Mind, Plan, Rule, Weight};

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostic, Place};
use crate::formula::Formula;
use crate::formula::number::Rounding;
use crate::ids::{
    Column, DeedId, EffectId, KindId, MoveId, OutcomeId, RuleId, SiteId, TeamId, TemplateId, UnitId,
};

pub(crate) const HP: Column = Column(0);

/// The limit on `max_rounds`, `turns` and `stacks`.
pub(crate) const MOST_TURNS: u32 = 1_000_000;
/// The limit on `repeat`, and on actions in one turn or one rest.
pub(crate) const MOST_REPEATS: u32 = 10_000;
/// The limit on steps in one battle.
pub(crate) const MOST_STEPS: u64 = 100_000_000;
/// The limit on the depth of `extends`, `use` and triggers.
pub(crate) const DEEPEST_CHAIN: usize = 64;

#[derive(Debug)]
pub(crate) struct Model {
    pub(crate) title: String,
    pub(crate) max_rounds: u32,
    /// Absent for listed order.
    pub(crate) initiative: Option<Initiative>,
    pub(crate) simultaneous: bool,
    pub(crate) rounding: Rounding,
    pub(crate) teams: Vec<Team>,
    pub(crate) units: Vec<Unit>,
    pub(crate) kinds: Vec<Kind>,
    pub(crate) effects: Vec<Effect>,
    pub(crate) metrics: Vec<Metric>,
    /// The teams, then `draw`, `timeout` and the `end` words.
    pub(crate) outcomes: Vec<String>,
    pub(crate) layout: Layout,
    pub(crate) deeds: Vec<Deed>,
    pub(crate) rules: Vec<RuleRow>,
    pub(crate) sites: Vec<Site>,
    /// Each watched probability, or `None` once it is known to be sound.
    pub(crate) odds: Vec<Option<Odds>>,
    /// The events at which any effect that can be held does something.
    pub(crate) heard: Events,
    /// True if what happens depends on the round's number.
    pub(crate) reads_round: bool,
    /// True if any unit might act at rest.
    pub(crate) has_rest: bool,
    /// Where rules that a fielded unit can reach, or metrics, name a team.
    pub(crate) team_mentions: Vec<SiteId>,
    /// What each param comes to: one number, or a list of them.
    pub(crate) params: Vec<(String, Vec<f64>)>,
    pub(crate) warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Initiative {
    pub(crate) every_round: bool,
    pub(crate) random_ties: bool,
}

#[derive(Debug)]
pub(crate) struct Team {
    pub(crate) name: String,
    /// Unit numbers. There is always a wave, though an empty team's has nobody in it.
    pub(crate) waves: Vec<Range<u32>>,
}

#[derive(Debug)]
pub(crate) struct Unit {
    /// As in the tables: `goblin#2`.
    pub(crate) label: String,
    /// For display.
    pub(crate) name: String,
    pub(crate) team: TeamId,
    pub(crate) kind: KindId,
    pub(crate) template: TemplateId,
    /// Who decides for it, if not its kind's plan.
    pub(crate) mind: Option<Mind>,
    /// Its rows follow these, in the order of its kind's actions and then effects, and of its rules.
    pub(crate) first_deed: DeedId,
    pub(crate) first_rule: RuleId,
}

#[derive(Debug)]
pub(crate) struct Kind {
    /// The key in `[units]`.
    pub(crate) template: String,
    /// Starting values that are rolled for each battle, in order.
    pub(crate) setup: Vec<(Column, Formula)>,
    pub(crate) innate: Vec<EffectId>,
    pub(crate) initiative: Option<Formula>,
    /// Its own list first, then `pass` and whatever it can `use`.
    pub(crate) actions: Vec<Action>,
    pub(crate) listed: usize,
    pub(crate) pass: MoveId,
    /// Those of its actions.
    pub(crate) cooldowns: Vec<Column>,
    /// The effects that it could hold.
    pub(crate) holdings: Vec<Holding>,
    /// The effects with triggers whose source it could be.
    pub(crate) inflicts: Vec<EffectId>,
    /// As the user would name it: `potion-threshold:300`.
    pub(crate) policy: String,
    pub(crate) plan: Plan,
    pub(crate) sheet: Vec<SheetEntry>,
}

impl Kind {
    pub(crate) fn listed_actions(&self) -> &[Action] {
        &self.actions[..self.listed]
    }

    pub(crate) fn holding(&self, effect: EffectId) -> Option<&Holding> {
        let place = self.holdings.binary_search_by_key(&effect, |holding| holding.effect);
        Some(&self.holdings[place.ok()?])
    }

    /// Each list of steps that its actions and effects have.
    pub(crate) fn step_lists(&self) -> impl Iterator<Item = &Steps> {
        let actions = self.actions.iter().flat_map(|it| [&it.before, &it.steps, &it.after]);
        actions.chain(self.holdings.iter().flat_map(|it| &it.triggers).map(|it| &it.steps))
    }
}

/// A stat as it is shown to people and to policies written in Rust.
#[derive(Debug)]
pub(crate) struct SheetEntry {
    pub(crate) name: String,
    pub(crate) reading: Reading,
    /// Where it is kept, if it can differ within or between battles.
    pub(crate) column: Option<Column>,
}

#[derive(Debug)]
pub(crate) enum Reading {
    Value {
        base: Formula,
        effective: Formula,
    },
    /// The text of a stat that is rolled each time it is read.
    Rolled(String),
}

/// How a battle's numbers are stored.
#[derive(Debug, Default)]
pub(crate) struct Layout {
    /// For each [`Column`], every unit's value as a battle starts.
    pub(crate) columns: Vec<Vec<f64>>,
    /// The columns that can differ from that.
    pub(crate) changing: Vec<Column>,
    /// Those of them that anything reads: the ones that tell two states apart.
    pub(crate) telling: Vec<Column>,
}

#[derive(Debug)]
pub(crate) struct Metric {
    pub(crate) name: String,
    pub(crate) value: Formula,
    pub(crate) when: Option<Formula>,
    /// The same as it was written.
    pub(crate) when_text: Option<String>,
    /// Its value is 0 or 1, so its mean is a rate.
    pub(crate) is_condition: bool,
}

#[derive(Debug)]
pub(crate) struct Deed {
    pub(crate) unit: UnitId,
    pub(crate) name: String,
    pub(crate) site: SiteId,
    pub(crate) origin: DeedOrigin,
    pub(crate) deals_damage: bool,
    pub(crate) can_miss: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum DeedOrigin {
    Listed,
    /// `pass`, or an action that steps `use`.
    Unlisted,
    Effect,
}

#[derive(Debug)]
pub(crate) struct RuleRow {
    pub(crate) unit: UnitId,
    pub(crate) text: String,
    /// Absent for a built-in rule or a weight.
    pub(crate) site: Option<SiteId>,
}

/// A probability that might be a percentage which lost its `%`.
#[derive(Debug)]
pub(crate) struct Odds {
    pub(crate) site: SiteId,
    /// The key of the unit that rolls it, if only one can.
    pub(crate) unit: Option<String>,
}

/// A key of the scenario and where it is written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Site {
    pub(crate) key: String,
    pub(crate) place: Place,
}

impl Site {
    pub(crate) fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(format!("{}: {message}", self.key)).at(&self.place)
    }

    pub(crate) fn warning(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::warning(format!("{}: {message}", self.key)).at(&self.place)
    }
}

impl Model {
    /// The first team's win.
    pub(crate) const WIN: OutcomeId = OutcomeId(0);

    pub(crate) fn draw(&self) -> OutcomeId {
        OutcomeId::new(self.teams.len())
    }

    pub(crate) fn timeout(&self) -> OutcomeId {
        OutcomeId::new(self.teams.len() + 1)
    }

    pub(crate) fn winner(&self, outcome: OutcomeId) -> Option<TeamId> {
        (outcome.index() < self.teams.len()).then_some(TeamId(outcome.0))
    }

    #[inline(always)]
    pub(crate) fn unit(&self, unit: UnitId) -> &Unit {
        &self.units[unit.index()]
    }

    #[inline(always)]
    pub(crate) fn kind_of(&self, unit: UnitId) -> &Kind {
        &self.kinds[self.unit(unit).kind.index()]
    }

    pub(crate) fn unit_ids(&self) -> impl Iterator<Item = UnitId> + use<> {
        (0..self.units.len()).map(UnitId::new)
    }

    /// Lets a mind decide for one unit in place of its plan.
    pub(crate) fn hand_over(&mut self, unit: UnitId, mind: Mind) {
        self.units[unit.index()].mind = Some(mind);
        self.has_rest |= self.kind_of(unit).listed_actions().iter().any(|action| action.anywhere);
    }

    pub(crate) fn minds(&self) -> impl Iterator<Item = Mind> {
        self.units.iter().filter_map(|unit| unit.mind)
    }
}
