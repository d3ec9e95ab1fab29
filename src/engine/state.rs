//! Where a battle stands.

use smallvec::SmallVec;

use crate::ids::{Column, EffectId, MoveId, OutcomeId, TeamId, UnitId};
use crate::model::Model;

/// What happens next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Setup,
    Rest,
    /// Waves enter, and `battle_start` runs.
    Enter,
    NewRound,
    Turn,
    /// The actor's policy picks an action.
    Choose,
    /// The battle waits for a choice from outside.
    Ask,
    /// The action under way goes on to its next target.
    Strike,
    TurnEnd,
    RoundEnd,
    Over,
}

/// An effect on a unit.
#[derive(Clone, Debug)]
pub(crate) struct Held {
    pub(crate) effect: EffectId,
    /// Its position among the holdings of the holder's kind.
    pub(super) holding: usize,
    pub(crate) stacks: u32,
    /// 0 is for ever.
    pub(crate) turns: u32,
    pub(super) source: UnitId,
    /// Rises with each new effect, so that one can sit out the event that applied it.
    pub(super) serial: u64,
    /// Applied in its holder's turn, which is still under way.
    pub(super) fresh: bool,
    pub(super) innate: bool,
    pub(super) variables: SmallVec<[f64; 2]>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Standing {
    /// Its `death` steps are running.
    pub(super) dying: bool,
    /// It stood when this simultaneous round began, and its turn is not over.
    pub(super) owed_turn: bool,
    /// It fell in this simultaneous round.
    pub(super) just_fell: bool,
}

/// A unit that a selector took.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pick {
    pub(super) unit: UnitId,
    pub(super) stood: bool,
}

/// How far an action has got. Its targets are `picked[first_target..]`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Progress {
    pub(super) action: MoveId,
    pub(super) first_target: usize,
    pub(super) next_target: usize,
    pub(super) repeats_left: u32,
    pub(super) total: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct State {
    pub(crate) phase: Phase,
    pub(crate) round: u32,
    /// Whose turn or rest it is.
    pub(crate) actor: UnitId,
    pub(crate) resting: bool,
    /// The order of turns. It is empty when initiative is due.
    pub(crate) order: Vec<UnitId>,
    pub(super) ending: OutcomeId,
    pub(super) cells: Vec<f64>,
    /// For each unit, in the order that the file defines effects, and then oldest first.
    pub(super) held: Vec<Vec<Held>>,
    pub(super) standing: Vec<Standing>,
    /// For each team.
    pub(super) waves: Vec<usize>,
    /// The next place in `order`, or at rest the next unit.
    pub(super) cursor: usize,
    pub(super) in_turn: bool,
    pub(super) in_simultaneous_round: bool,
    /// The actor's own action is under way.
    pub(super) acting: bool,
    pub(super) again: bool,
    pub(super) progress: Progress,
    /// A stack of selectors' findings.
    pub(super) picked: Vec<Pick>,
    pub(super) next_serial: u64,
    // The rest follows from the above, and is kept up to date for speed.
    /// For each team, in listed order.
    pub(super) living: Vec<Vec<UnitId>>,
    /// Teams with a living unit or a wave to come.
    pub(super) contenders: usize,
    /// Teams whose wave has fallen and that have another.
    pub(super) waves_down: usize,
    /// The cells of cooldowns started since the last change of turn.
    pub(super) just_used: Vec<usize>,
}

impl State {
    pub(super) fn new(model: &Model) -> Self {
        let mut state = Self {
            phase: Phase::Setup,
            round: 0,
            actor: UnitId(0),
            resting: false,
            order: Vec::new(),
            ending: model.draw(),
            cells: model.layout.cells.clone(),
            held: vec![Vec::new(); model.units.len()],
            standing: vec![Standing::default(); model.units.len()],
            waves: vec![0; model.teams.len()],
            cursor: 0,
            in_turn: false,
            in_simultaneous_round: false,
            acting: false,
            again: false,
            progress: Progress::default(),
            picked: Vec::new(),
            next_serial: 1,
            living: vec![Vec::new(); model.teams.len()],
            contenders: 0,
            waves_down: 0,
            just_used: Vec::new(),
        };
        state.recount(model);
        state
    }

    pub(super) fn reset(&mut self, model: &Model) {
        for column in &model.layout.changing {
            let cells = column.index()..column.index() + model.units.len();
            self.cells[cells.clone()].copy_from_slice(&model.layout.cells[cells]);
        }
        self.held.iter_mut().for_each(Vec::clear);
        self.standing.fill(Standing::default());
        self.waves.fill(0);
        self.order.clear();
        self.picked.clear();
        self.just_used.clear();
        (self.phase, self.round, self.cursor, self.next_serial) = (Phase::Setup, 0, 0, 1);
        [self.resting, self.in_turn, self.in_simultaneous_round, self.acting, self.again] =
            [false; 5];
    }

    /// Works out who is living and which teams are left.
    pub(super) fn recount(&mut self, model: &Model) {
        (self.contenders, self.waves_down) = (0, 0);
        for team in (0..model.teams.len()).map(TeamId::new) {
            let present = self.present(model, team);
            let living = &mut self.living[team.index()];
            living.clear();
            living.extend(present);
            living.retain(|unit| self.cells[unit.index()] > 0.0);
            let (has_living, has_reserve) = (!living.is_empty(), self.has_reserve(model, team));
            self.contenders += usize::from(has_living || has_reserve);
            self.waves_down += usize::from(!has_living && has_reserve);
        }
    }

    /// The team's current wave, fallen units too.
    pub(crate) fn present(
        &self,
        model: &Model,
        team: TeamId,
    ) -> impl Iterator<Item = UnitId> + use<> {
        model.teams[team.index()].waves[self.waves[team.index()]].clone().map(UnitId)
    }

    pub(crate) fn is_present(&self, model: &Model, unit: UnitId) -> bool {
        let team = model.unit(unit).team.index();
        model.teams[team].waves[self.waves[team]].contains(&unit.0)
    }

    pub(super) fn has_reserve(&self, model: &Model, team: TeamId) -> bool {
        self.waves[team.index()] + 1 < model.teams[team.index()].waves.len()
    }

    pub(crate) fn outcome(&self) -> Option<OutcomeId> {
        (self.phase == Phase::Over).then_some(self.ending)
    }

    /// The furthest that any team has reached, from 1.
    pub(crate) fn wave(&self) -> usize {
        self.waves.iter().max().map_or(1, |wave| wave + 1)
    }

    #[inline(always)]
    pub(crate) fn hp(&self, unit: UnitId) -> f64 {
        self.cells[unit.index()]
    }

    /// A stat's base value, before effects.
    #[inline(always)]
    pub(crate) fn cell(&self, unit: UnitId, column: Column) -> f64 {
        self.cells[column.index() + unit.index()]
    }

    #[inline(always)]
    pub(crate) fn is_alive(&self, unit: UnitId) -> bool {
        self.hp(unit) > 0.0
    }

    /// True while the unit can act and its effects work: it lives, or has not quite fallen.
    #[inline(always)]
    pub(super) fn is_awake(&self, unit: UnitId) -> bool {
        self.is_alive(unit) || {
            let standing = self.standing[unit.index()];
            standing.dying || standing.owed_turn
        }
    }

    /// True if it holds no effect, working or not.
    #[inline(always)]
    pub(super) fn is_bare(&self, unit: UnitId) -> bool {
        self.held[unit.index()].is_empty()
    }

    /// The effects that are working on the unit.
    #[inline(always)]
    pub(crate) fn effects(&self, unit: UnitId) -> &[Held] {
        let held = &self.held[unit.index()];
        if held.is_empty() || self.is_awake(unit) { held } else { &[] }
    }

    pub(crate) fn stacks(&self, unit: UnitId, effect: EffectId) -> u32 {
        self.effects(unit).iter().filter(|held| held.effect == effect).map(|held| held.stacks).sum()
    }

    /// How many of its own turns the unit must still sit out, or `None` if the cooldown is over.
    pub(crate) fn cooldown(&self, unit: UnitId, column: Column) -> Option<u64> {
        let cell = self.cell(unit, column) as u64;
        (cell > 0).then_some(cell / 2)
    }
}
