//! The checked rules of one fight: indices, and no names to look up.

mod action;
mod deck;
mod effect;
mod order;
mod policy;

use std::ops::Range;

pub(crate) use action::{
    Action, CompiledStep, Cost, Damage, Healing, Op, Phrase, StatChange, Steps, walk_steps,
};
pub(crate) use deck::{Card, Deck, MOST_CARDS};
pub(crate) use effect::{Effect, Event, Events, Holding, Modifier, Trigger};
pub(crate) use order::{
    ActionsPerTurn, Gauge, GaugeFormulas, Initiative, InitiativePeriod, MOST_TURNS_AT_ONCE, Ties,
};
pub(crate) use policy::{Blunder, Controller, Plan, Rule, Sequence, WeightedAction};

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostic, Place};
use crate::formula::number::Rounding;
use crate::formula::{Formula, Vocabulary};
use crate::ids::{
    AbilityId, ColumnId, EffectId, KindId, MoveId, OutcomeId, RowId, RuleId, SiteId, TagId, TeamId,
    TemplateId, UnitId,
};

pub(crate) const HP: ColumnId = ColumnId(0);

/// The limit on `max_rounds`, `turns` and `stacks`.
pub(crate) const MOST_TURNS: u32 = 1_000_000;
/// The limit on `repeat`, and on actions in one turn or one rest.
pub(crate) const MOST_REPEATS: u32 = 10_000;
/// The limit on steps in one battle.
pub(crate) const MOST_STEPS: u64 = 100_000_000;
/// The limit on blows that land together, and on changes that wait in a strict round.
pub(crate) const MOST_WAITING: usize = 100_000;
/// The limit on the depth of `extends`, `use` and triggers.
pub(crate) const DEEPEST_CHAIN: usize = 64;

#[derive(Debug)]
pub(crate) struct Model {
    pub(crate) title: String,
    pub(crate) max_rounds: u32,
    /// It is `None` if units act in listed order.
    pub(crate) initiative: Option<Initiative>,
    pub(crate) gauge: Option<Gauge>,
    /// Every unit picks its action as the round starts.
    pub(crate) chooses_first: bool,
    /// The key that says so.
    pub(crate) choose_site: Option<SiteId>,
    /// `simultaneous = true`.
    pub(crate) simultaneous: bool,
    /// `simultaneous = "strict"`.
    pub(crate) strict: bool,
    pub(crate) rounding: Rounding,
    pub(crate) teams: Vec<Team>,
    pub(crate) units: Vec<Unit>,
    /// For each row of results, its first unit.
    pub(crate) rows: Vec<UnitId>,
    pub(crate) kinds: Vec<Kind>,
    pub(crate) effects: Vec<Effect>,
    pub(crate) metrics: Vec<Metric>,
    /// The teams, then `draw`, `timeout` and the `end` words.
    pub(crate) outcomes: Vec<String>,
    pub(crate) layout: Layout,
    pub(crate) abilities: Vec<Ability>,
    pub(crate) rules: Vec<RuleRow>,
    pub(crate) sites: Vec<Site>,
    /// Each watched probability, or `None` once it is known to be sound.
    pub(crate) odds: Vec<Option<Odds>>,
    /// The events at which any effect that can be held does something.
    pub(crate) heard: Events,
    /// True if what happens depends on the round's number.
    pub(crate) reads_round: bool,
    /// True if anything reads or changes the units' places.
    pub(crate) has_places: bool,
    /// The tags that `action.NAME` reads.
    pub(crate) tags_read: Vec<TagId>,
    pub(crate) vocabulary: Vocabulary,
    /// True if any unit might act at rest.
    pub(crate) has_rest: bool,
    /// Where rules that a fielded unit can reach, or metrics, name a team.
    pub(crate) team_mentions: Vec<SiteId>,
    /// What each param comes to: one number, or a list of them.
    pub(crate) params: Vec<(String, Vec<f64>)>,
    pub(crate) warnings: Vec<Diagnostic>,
}

#[derive(Debug)]
pub(crate) struct Team {
    pub(crate) name: String,
    /// Unit numbers. There is always a wave, though an empty team's has nobody in it.
    pub(crate) waves: Vec<Range<u32>>,
    /// The unit numbers that its summons can take. They follow its last wave.
    pub(crate) slots: Range<u32>,
    /// How many of a wave take the field, if that leaves anyone on the bench.
    pub(crate) active: Option<u32>,
    pub(crate) max_units: u32,
    /// They are kept in the cells of the team's first unit.
    pub(crate) stats: Vec<(String, ColumnId)>,
}

#[derive(Debug)]
pub(crate) struct Unit {
    /// As in the tables: `goblin#2`. A summon's is its row's and the number of its slot: `zombie+2`.
    pub(crate) label: String,
    /// The name that is shown to people.
    pub(crate) name: String,
    pub(crate) team: TeamId,
    pub(crate) kind: KindId,
    pub(crate) template: TemplateId,
    pub(crate) row: RowId,
    /// Who decides for it, if not its kind's plan.
    pub(crate) controller: Option<Controller>,
    /// Its rows follow these, in the order of its kind's actions and then effects, and of its rules.
    pub(crate) first_ability: AbilityId,
    pub(crate) first_rule: RuleId,
}

#[derive(Debug)]
pub(crate) struct Kind {
    /// The key in `[units]`.
    pub(crate) template: String,
    /// Starting values that are rolled for each battle, in order.
    pub(crate) setup: Vec<(ColumnId, Formula)>,
    /// Its units are slots, which are empty until a summon takes one.
    pub(crate) is_summoned: bool,
    /// The effects that it starts with, and their stacks.
    pub(crate) innate: Vec<(EffectId, u32)>,
    pub(crate) initiative: Option<Formula>,
    pub(crate) gauge: Option<GaugeFormulas>,
    pub(crate) deck: Option<Deck>,
    pub(crate) actions_per_turn: Option<ActionsPerTurn>,
    /// Its own list first, then `pass` and whatever it can `use`.
    pub(crate) actions: Vec<Action>,
    pub(crate) listed: usize,
    pub(crate) pass: MoveId,
    /// The columns that hold its actions' cooldowns.
    pub(crate) cooldowns: Vec<ColumnId>,
    /// The effects that it could hold.
    pub(crate) holdings: Vec<Holding>,
    /// The effects with triggers whose source it could be.
    pub(crate) inflicts: Vec<EffectId>,
    /// As the user would name it: `potion-threshold:300`.
    pub(crate) policy: String,
    pub(crate) plan: Plan,
    pub(crate) blunder: Option<Blunder>,
    pub(crate) stat_entries: Vec<StatEntry>,
}

impl Kind {
    pub(crate) fn listed_actions(&self) -> &[Action] {
        &self.actions[..self.listed]
    }

    pub(crate) fn holding(&self, effect: EffectId) -> Option<&Holding> {
        let place = self.holdings.binary_search_by_key(&effect, |holding| holding.effect);
        Some(&self.holdings[place.ok()?])
    }

    pub(crate) fn starting_stacks(&self, effect: EffectId) -> u32 {
        self.innate.iter().filter(|(innate, _)| *innate == effect).map(|&(_, stacks)| stacks).sum()
    }

    pub(crate) fn has_op(&self, is_meant: impl Fn(&Op) -> bool) -> bool {
        let mut found = false;
        for steps in self.step_lists() {
            walk_steps(steps, &mut |step| found |= step.ops.iter().any(&is_meant));
        }
        found
    }

    /// Whether it can take more than one action in a turn.
    pub(crate) fn can_act_again(&self) -> bool {
        let has_more = self.actions_per_turn.as_ref().is_some_and(|limit| match limit {
            ActionsPerTurn::Count(count) => count.constant().is_none_or(|count| count > 1.0),
            ActionsPerTurn::Any => true,
        });
        has_more || self.has_op(|op| matches!(op, Op::Again))
    }

    /// Each list of steps that its actions and effects have.
    pub(crate) fn step_lists(&self) -> impl Iterator<Item = &Steps> {
        let actions = self.actions.iter().flat_map(|it| [&it.before, &it.steps, &it.after]);
        actions.chain(self.holdings.iter().flat_map(|it| &it.triggers).map(|it| &it.steps))
    }
}

/// A stat as it is shown to people and to policies written in Rust.
#[derive(Debug)]
pub(crate) struct StatEntry {
    pub(crate) name: String,
    pub(crate) reading: StatValue,
    pub(crate) is_word: bool,
    /// Where it is kept, if it can differ within or between battles.
    pub(crate) column: Option<ColumnId>,
}

#[derive(Debug)]
pub(crate) enum StatValue {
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
    /// For each [`ColumnId`], every unit's value as a battle starts.
    pub(crate) columns: Vec<Vec<f64>>,
    /// The columns that can differ from that.
    pub(crate) changing: Vec<ColumnId>,
    /// Those of them that anything reads: the ones that tell two states apart.
    pub(crate) key_columns: Vec<ColumnId>,
    /// The columns that can change and that are a unit's own, not its team's.
    pub(crate) personal: Vec<ColumnId>,
}

#[derive(Debug)]
pub(crate) struct Metric {
    pub(crate) name: String,
    pub(crate) value: Formula,
    pub(crate) when: Option<Formula>,
    /// The text of `when`, as it was written.
    pub(crate) when_text: Option<String>,
    /// Its value is 0 or 1, so its mean is a rate.
    pub(crate) is_condition: bool,
}

#[derive(Debug)]
pub(crate) struct Ability {
    pub(crate) unit: UnitId,
    pub(crate) name: String,
    pub(crate) site: SiteId,
    pub(crate) origin: AbilityOrigin,
    pub(crate) deals_damage: bool,
    pub(crate) can_miss: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum AbilityOrigin {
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

    /// The label and the name of the unit's row of results.
    pub(crate) fn row_names(&self, id: UnitId) -> [&str; 2] {
        let (unit, is_summoned) = (self.unit(id), self.kind_of(id).is_summoned);
        [&unit.label, &unit.name]
            .map(|name| name.trim_end_matches(|it: char| is_summoned && it.is_ascii_digit()))
    }

    pub(crate) fn has_summons(&self) -> bool {
        self.teams.iter().any(|team| !team.slots.is_empty())
    }

    pub(crate) fn has_bench(&self) -> bool {
        self.teams.iter().any(|team| team.active.is_some())
    }

    /// Lets a controller decide for one unit in place of its plan.
    pub(crate) fn set_controller(&mut self, unit: UnitId, controller: Controller) {
        self.units[unit.index()].controller = Some(controller);
        self.has_rest |= self.kind_of(unit).listed_actions().iter().any(|action| action.anywhere);
    }

    /// Makes battles stop for these units' choices. Says whether the fight has to be solved, as it must be if
    /// `wants_solved` or if another unit is `optimal`.
    pub(crate) fn seat_players(&mut self, players: &[UnitId], wants_solved: bool) -> bool {
        players.iter().for_each(|&unit| self.set_controller(unit, Controller::Player));
        // Perfect play must know every state that the player can lead it to.
        let is_solved =
            wants_solved || self.controllers().any(|controller| controller == Controller::Optimal);
        if is_solved {
            players.iter().for_each(|&unit| self.set_controller(unit, Controller::Optimal));
        }
        is_solved
    }

    /// The unit with this label, or else the units of this name or of this team.
    pub(crate) fn units_called(&self, word: &str) -> Result<Vec<UnitId>, Diagnostic> {
        let names_of = |id: UnitId| {
            let (unit, kind) = (self.unit(id), self.kind_of(id));
            [&unit.label, &kind.template, &self.teams[unit.team.index()].name, &unit.name]
        };
        let called = |sort: usize| -> Vec<UnitId> {
            self.unit_ids().filter(|&id| names_of(id)[sort] == word).collect()
        };
        (0..4).map(called).find(|units| !units.is_empty()).ok_or_else(|| {
            let error = Diagnostic::error(format!("no unit `{word}` is in this fight"));
            error.suggest(word, self.units.iter().map(|unit| &*unit.label))
        })
    }

    pub(crate) fn has_experts(&self) -> bool {
        self.controllers().any(|controller| matches!(controller, Controller::Expert { .. }))
    }

    pub(crate) fn controllers(&self) -> impl Iterator<Item = Controller> {
        self.units.iter().filter_map(|unit| unit.controller)
    }
}
