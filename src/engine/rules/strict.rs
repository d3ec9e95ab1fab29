//! Strict rounds, in which no turn sees what another did.
//!
//! What a unit does to another waits in a list until the last turn is over. What it does to itself works at once, but
//! is put aside when its turn ends, and the unit is put back as it stood at the picks.

use super::arithmetic::Precision;
use super::damage::UNCAPPED;
use super::effects::Application;
use super::frame::{AbilityRef, StepContext};
use super::functions::FunctionKind;
use super::{Frame, Rules, UnitRef};
use crate::engine::assumptions::AssumptionSlot;
use crate::engine::message::Message;
use crate::engine::storage::{ANY_COUNT, EffectStorage, FIXED_FIELDS};
use crate::engine::usage::DeferredChange;
use crate::formula::Role;
use crate::ids::{ColumnId, EffectId, OutcomeId, SiteId, UnitId};
use crate::model::{Event, HP};
use crate::number::LARGEST;
use crate::program::{Array, Bounds, Value};

/// The count of a waiting `remove` that takes every stack.
pub(super) const ALL_STACKS: f64 = LARGEST;

/// Waiting changes take effect in this order.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ChangeStage {
    /// What the `death` steps of a unit that fell in its own turn have summoned, while it still has its place.
    OwnDeaths,
    Damage,
    Healing,
    Others,
}

impl ChangeStage {
    fn has(self, change: DeferredChange) -> bool {
        match change {
            DeferredChange::Damage => self == Self::Damage,
            DeferredChange::Heal { .. } => self == Self::Healing,
            DeferredChange::Summon(..) => matches!(self, Self::OwnDeaths | Self::Others),
            _ => self == Self::Others,
        }
    }
}

/// An array of the units' own, and the one in which its cells are put aside.
struct Mirror {
    arrays: [Array; 2],
    /// The effect whose holders it goes by, and the cells that each has.
    effect: Option<(EffectId, usize)>,
    is_team_stat: bool,
}

impl<'b> Rules<'b> {
    /// Whether what the frame's actor does to its target has to wait.
    pub(super) fn must_wait(&self, frame: &Frame<'b>) -> Value<'b> {
        self.is_out_of_turn(frame.actor(), None) | self.is_out_of_turn(frame.target(), None)
    }

    /// Whether another's turn of a strict round is under way. With `team_cell`, it is about a team's stat and the team's turn.
    pub(super) fn is_out_of_turn(&self, unit: UnitRef<'b>, team_cell: Option<UnitId>) -> Value<'b> {
        let code = self.code;
        code.both(code.get(self.storage.strict.is_waiting), || {
            let actor = self.unit(code.get(self.storage.schedule.actor));
            if team_cell.is_some() {
                self.team_of(actor).ne(self.team_of(unit))
            } else {
                actor.id.ne(unit)
            }
        })
    }

    /// Adds a change to the unit to the list.
    pub(super) fn wait(
        &self,
        change: DeferredChange,
        site: SiteId,
        unit: UnitRef<'b>,
        fields: &[Value<'b>],
    ) {
        let number =
            self.usage.changes.get_index_of(&change).expect("every step has been looked at");
        self.add_record(
            self.storage.waiting,
            site,
            &[&[self.code.value(number), unit.id], fields].concat(),
        );
    }

    /// Runs `now`, unless the change to the frame's target has to wait.
    pub(super) fn now_or_later(
        &self,
        change: DeferredChange,
        site: SiteId,
        frame: &Frame<'b>,
        fields: &[Value<'b>],
        now: impl FnOnce(),
    ) {
        self.code.either(
            self.must_wait(frame),
            || self.wait(change, site, frame.target(), fields),
            now,
        );
    }

    /// The step key `end`. Ends that wait and disagree are a draw.
    pub(super) fn end_battle(&self, outcome: OutcomeId) {
        let (code, strict) = (self.code, &self.storage.strict);
        let wait = || {
            let (ending, own) = (code.get(strict.ending), outcome.0 + 1);
            code.set(
                strict.ending,
                (ending.eq(0) | ending.eq(own)).select(own, self.model.draw().0 + 1),
            );
        };
        code.either(code.get(strict.is_waiting), wait, || self.finish(code.value(outcome.0)));
    }

    fn debts(&self, column: ColumnId) -> Option<Array> {
        self.storage.strict.debts.iter().find(|it| it.0 == column).map(|it| it.1)
    }

    /// What the unit owes of a stat or a cooldown. Only what it uses out of turn takes that into account.
    pub(super) fn debt(
        &self,
        unit: UnitRef<'b>,
        column: ColumnId,
        team_cell: Option<UnitId>,
    ) -> Value<'b> {
        let owed = |debts: Array| {
            self.is_out_of_turn(unit, team_cell).select(self.code.load(debts, unit), 0)
        };
        self.debts(column).map_or(self.code.value(0), owed)
    }

    /// Runs `pay`, unless the payment would show in another's turn. Then it adds to the unit's debt.
    pub(super) fn pay_or_owe(
        &self,
        unit: UnitRef<'b>,
        column: ColumnId,
        team_cell: Option<UnitId>,
        amount: Value<'b>,
        pay: impl FnOnce(),
    ) {
        let Some(debts) = self.debts(column) else { return pay() };
        let owe = || {
            self.code.store(
                debts,
                unit,
                self.sum(self.code.load(debts, unit), amount, Precision::Exact),
            )
        };
        self.code.either(self.is_out_of_turn(unit, team_cell), owe, pay);
    }

    /// A unit that has spent in its own turn what it owed pays what it can, short of its last hit point.
    fn settle_debts(&self) {
        let code = self.code;
        for &(column, debts) in &self.storage.strict.debts {
            code.for_each(0, self.model.units.len(), |id| {
                let (had, debt) = (self.cell(self.unit(id), column), code.load(debts, id));
                let left = match self.usage.cooldowns.contains(&column) {
                    true => had.max(debt & -2),
                    false => self
                        .difference(had, debt, Precision::Exact)
                        .max(had.min(u32::from(column == HP))),
                };
                code.store(self.storage.columns[column.index()], id, left);
                code.store(debts, id, 0);
            });
        }
    }

    fn mirrors(&self) -> Vec<Mirror> {
        let storage = self.storage;
        let columns = storage.strict.columns.iter().map(|&(column, aside)| Mirror {
            arrays: [storage.columns[column.index()], aside],
            effect: None,
            is_team_stat: !self.model.layout.personal.contains(&column),
        });
        let parts = |kept: &EffectStorage| -> Vec<(Array, usize)> {
            let copies =
                kept.copy_arrays().chain([kept.serial]).map(|array| (array, kept.capacity));
            copies.chain([(kept.stacks, 1), (kept.innate, 1)]).collect()
        };
        let effects =
            (0..).map(EffectId).zip(&storage.strict.effects).flat_map(|(effect, aside)| {
                let pairs = parts(self.effect_storage(effect)).into_iter().zip(parts(aside));
                pairs.map(move |((own, cells), (aside, _))| Mirror {
                    arrays: [own, aside],
                    effect: Some((effect, cells)),
                    is_team_stat: false,
                })
            });
        columns.chain(effects).filter(|mirror| mirror.arrays[0].is_variable()).collect()
    }

    fn copy_all(&self, ends: fn([Array; 2]) -> [Array; 2]) {
        for [from, to] in self.mirrors().into_iter().map(|mirror| ends(mirror.arrays)) {
            self.code.for_each(0, from.len(), |cell| {
                self.code.store(to, cell, self.code.load(from, cell))
            });
        }
    }

    pub(super) fn start_strict_turns(&self) {
        if self.model.strict {
            self.copy_all(|[own, aside]| [own, aside]);
            self.code.set(self.storage.strict.is_waiting, true);
            self.code.set(self.storage.schedule.in_simultaneous_round, true);
        }
    }

    fn exchange(
        &self,
        Mirror { arrays: [own, aside], effect, is_team_stat }: Mirror,
        actor: UnitRef<'b>,
    ) {
        let (code, unit) =
            (self.code, if is_team_stat { self.team_start(self.team_of(actor)) } else { actor.id });
        let (first, cells) = effect.map_or((unit, 1), |(effect, cells)| {
            (self.holder_position(actor, effect) * cells, cells)
        });
        code.for_each(0, cells, |cell| {
            let values = [own, aside].map(|array| code.load(array, first + cell));
            code.store(aside, first + cell, values[0]);
            code.store(own, first + cell, values[1]);
        });
    }

    /// A unit sees what its allies have made of their team's stats, so that two cannot spend the same point.
    pub(super) fn start_strict_turn(&self, actor: UnitRef<'b>) {
        self.mirrors()
            .into_iter()
            .filter(|it| it.is_team_stat)
            .for_each(|mirror| self.exchange(mirror, actor));
    }

    /// Puts aside what the unit has made of itself and of its team's stats in its turn.
    pub(super) fn end_strict_turn(&self, actor: UnitRef<'b>) {
        let code = self.code;
        if !self.model.strict {
            return;
        }
        self.procedure(FunctionKind::Exchange, [actor], |[actor]| {
            self.mirrors().into_iter().for_each(|mirror| self.exchange(mirror, actor));
            code.increase(self.storage.strict.turns, 0, 1);
            self.recount();
        });
    }

    /// All the damage lands together, then the healing, and then everything else in the order in which it was done.
    pub(super) fn land_waiting_changes(&self) {
        let (code, storage, strict) = (self.code, self.storage, &self.storage.strict);
        if !self.model.strict {
            return;
        }
        code.set(strict.is_waiting, false);
        self.copy_all(|[own, aside]| [aside, own]);
        self.settle_debts();
        self.recount();
        self.note_if(code.get(storage.waiting.count).gt(0), Message::Landing, &[]);
        self.land_stage(ChangeStage::OwnDeaths);
        self.clear(storage.line.summoned_behind);
        if self.model.has_places {
            code.for_each(0, self.model.units.len(), |id| {
                code.when(!self.is_alive(self.unit(id)), || self.leave_line(self.unit(id)))
            });
        }
        self.land_stage(ChangeStage::Damage);
        self.release_triggers(code.value(0));
        self.land_stage(ChangeStage::Healing);
        // Counting down now takes the same from the effects of the first seat as from those of the last.
        code.for_each(0, code.get(strict.turns), |_| {
            [Event::AnyTurnStart, Event::AnyTurnEnd]
                .into_iter()
                .for_each(|moment| self.count_down_all(moment))
        });
        self.land_stage(ChangeStage::Others);
        self.note_if(code.get(storage.waiting.count).gt(0), Message::Done, &[]);
        code.set(strict.turns, 0);
        code.set(storage.waiting.count, 0);
        let ending = code.get(strict.ending);
        code.when(ending.gt(0), || self.finish((ending - 1).max(0)));
    }

    fn land_stage(&self, stage: ChangeStage) {
        let (code, waiting, changes) = (self.code, self.storage.waiting, &self.usage.changes);
        if changes.iter().any(|&change| stage.has(change)) {
            code.for_each(0, code.get(waiting.count), |record| {
                let number = self.field(waiting, record, 0, Bounds::up_to(changes.len() - 1));
                code.match_index(number, changes.len(), |number| {
                    if stage.has(changes[number]) {
                        self.land_change(changes[number], stage, record);
                    }
                });
            });
        }
    }

    fn land_change(&self, change: DeferredChange, stage: ChangeStage, record: Value<'b>) {
        let (code, waiting, tags) = (self.code, self.storage.waiting, self.storage.schedule.tags);
        let (unit, other) = (self.unit_in(waiting, record, 1), || self.unit_in(waiting, record, 2));
        let field = |field: usize, bounds: Bounds| self.field(waiting, record, field, bounds);
        let whole = |at: usize| field(at, Bounds::integers(-UNCAPPED, UNCAPPED));
        let count = |at: usize| field(at, ANY_COUNT);
        let run = |doer: UnitRef<'b>, ability: usize| {
            let ability =
                AbilityRef::Known(field(ability, Bounds::up_to(self.model.abilities.len() - 1)));
            let frame = self.start_run(doer, ability, true).with(Role::Target, unit);
            frame.with_run(StepContext { is_together: true, ..frame.run() })
        };
        match change {
            DeferredChange::Damage => {
                let site = self.model.kinds[0].actions[0].site;
                self.land(
                    field(4, Bounds::integers(0.0, LARGEST)),
                    field(5, tags.bounds),
                    site,
                    &run(other(), 3),
                );
            }
            DeferredChange::Heal { site, heal_options } => {
                self.restore_hp(count(3), || Some(whole(4)), heal_options, site, &run(unit, 2))
            }
            DeferredChange::Stat { column, site, replaces, has_cap } => {
                let [value, cap] =
                    [2, 3].map(|at| field(at, self.assumed.bounds(AssumptionSlot::Waiting(site))));
                self.store_stat(unit, column, site, replaces, (has_cap.then_some(cap), value));
            }
            DeferredChange::Remove(effect) => self.remove(unit, effect, Some(count(2))),
            DeferredChange::Apply(effect) => {
                let kept = self.effect_storage(effect);
                let variables = kept
                    .variables
                    .iter()
                    .enumerate()
                    .map(|(number, array)| field(FIXED_FIELDS + number, array.bounds));
                let application = Application {
                    timer: field(4, kept.timer.bounds),
                    variables: variables.collect(),
                };
                self.admit(effect, unit, count(3), |stacks| {
                    self.add_copy(effect, [unit, other()], stacks, code.value(false), &application)
                });
            }
            DeferredChange::Move => self.move_in_line(unit, whole(2)),
            DeferredChange::Draw => self.draw(unit, count(2)),
            DeferredChange::Discard => self.discard(unit, count(2)),
            DeferredChange::AddCard(card, site) => self.add_card(unit, card, site, count(2)),
            DeferredChange::Summon(kind, site) => {
                code.set(tags, field(3, tags.bounds));
                let is_dying = field(4, Bounds::CONDITION);
                code.when(is_dying.eq(stage == ChangeStage::OwnDeaths), || {
                    self.summon(kind, site, unit, count(2), is_dying)
                });
            }
            DeferredChange::Swap => {
                code.set(tags, field(3, tags.bounds));
                self.swap(unit, other());
            }
        }
    }
}
