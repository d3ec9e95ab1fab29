//! What a fight makes use of, looked up once so that the rules can leave the rest out.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::formula::{Expr, Formula, Leaf};
use crate::ids::{ActionId, ColumnId, EffectId, KindId, SiteId, StatId, TemplateId};
use crate::model::{
    CompiledStep, DEEPEST_CHAIN, Event, Events, Healing, InitiativePeriod, Model, Op, StatChange,
    walk_steps,
};

/// The unit numbers from the first of some units to the last. Others may lie between them.
pub(super) type Span = Range<usize>;

/// When the order of turns is settled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum TurnOrder {
    #[default]
    EachWave,
    EachRound,
    EachTurn,
    Gauge,
}

impl TurnOrder {
    fn of(model: &Model) -> Self {
        match model.initiative.map(|initiative| initiative.every) {
            _ if model.gauge.is_some() => Self::Gauge,
            Some(InitiativePeriod::Turn) => Self::EachTurn,
            Some(InitiativePeriod::Round) => Self::EachRound,
            _ if model.chooses_first || model.has_summons() => Self::EachRound,
            _ => Self::EachWave,
        }
    }
}

/// Something that a step does, and that can wait for the end of a strict round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum DeferredChange {
    Damage,
    Heal { site: SiteId, heal_options: Healing },
    Stat { column: ColumnId, site: SiteId, replaces: bool, has_cap: bool },
    Remove(EffectId),
    Apply(EffectId),
    Move,
    Draw,
    Discard,
    AddCard(ActionId, SiteId),
    Summon(KindId, SiteId),
    Swap,
}

impl DeferredChange {
    pub(super) fn of_stat(change: &StatChange) -> Self {
        let StatChange { column, replaces, .. } = *change;
        Self::Stat { column, site: change.value.site, replaces, has_cap: change.cap.is_some() }
    }

    fn all_of(op: &Op) -> Vec<Self> {
        vec![match *op {
            Op::Heal { ref amount, heal_options, .. } => {
                Self::Heal { site: amount.site, heal_options }
            }
            Op::Store(ref changes) => {
                return changes.iter().map(Self::of_stat).collect();
            }
            Op::Remove(effect, _) => Self::Remove(effect),
            Op::Apply(effect, _) => Self::Apply(effect),
            Op::Move(_) => Self::Move,
            Op::Draw(_) => Self::Draw,
            Op::Discard(_) => Self::Discard,
            Op::AddCard(card, ref copies) => Self::AddCard(card, copies.site),
            Op::Summon(kind, ref copies) => Self::Summon(kind, copies.site),
            Op::Swap => Self::Swap,
            // These never wait in the list, and a key that changes another unit does not belong here. `advance` needs
            // a gauge, which strict rounds cannot have.
            Op::Let(..) | Op::Advance(_) | Op::Use { .. } | Op::Again | Op::End(_) => {
                return Vec::new();
            }
        }]
    }
}

#[derive(Debug, Default)]
pub(super) struct Usage {
    pub(super) order: TurnOrder,
    pub(super) kind_spans: Vec<Span>,
    pub(super) team_spans: Vec<Span>,
    pub(super) template_spans: FxHashMap<TemplateId, Span>,
    pub(super) effects: Vec<EffectUsage>,
    /// The effects with a trigger for each event, in the order of the file.
    listeners: FxHashMap<Event, Vec<EffectId>>,
    /// The effects that lose a turn at each moment.
    timed: FxHashMap<Event, Vec<EffectId>>,
    /// The effects that add to each stat, and then those that multiply it.
    modifiers: FxHashMap<StatId, [Vec<EffectId>; 2]>,
    pub(super) cooldowns: IndexSet<ColumnId>,
    /// The stats that actions cost.
    pub(super) costs: IndexSet<ColumnId>,
    pub(super) has_again: bool,
    pub(super) has_bench: bool,
    pub(super) has_decks: bool,
    pub(super) has_retarget: bool,
    pub(super) has_summons: bool,
    pub(super) has_swaps: bool,
    pub(super) has_together: bool,
    /// Empty unless rounds are strict.
    pub(super) changes: IndexSet<DeferredChange>,
    /// How many lists of targets one run of steps can have open.
    pub(super) open_lists: usize,
    /// The most triggers that set off others and can be under way at once.
    pub(super) deepest_triggers: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct EffectUsage {
    /// The kinds that could hold it, in order.
    pub(super) holders: Vec<KindId>,
    pub(super) holder_span: Span,
    /// Empty unless it has triggers.
    pub(super) source_span: Span,
    pub(super) is_applied: bool,
    /// The most stacks of it that one unit starts with.
    pub(super) innate_copies: usize,
    /// Whoever starts with it always holds it, and nobody else ever does.
    pub(super) is_permanent: bool,
    pub(super) is_timed: bool,
    pub(super) variables: usize,
    pub(super) triggers: Events,
    /// The triggers that can set off others, by damage, `use`, `summon` or `swap`.
    pub(super) chaining_triggers: Events,
    /// The effects that block it.
    pub(super) blockers: Vec<EffectId>,
}

pub(super) fn cover(span: &mut Span, other: &Span) {
    *span = match Range::is_empty(span) {
        true => other.clone(),
        false => span.start.min(other.start)..span.end.max(other.end),
    };
}

fn reads_effects(formula: &Formula) -> bool {
    let mut reads = false;
    formula.expr.walk(&mut |part| {
        reads |=
            matches!(part, Expr::Modified(..) | Expr::Aggregate(_) | Expr::Leaf(Leaf::Stacks(..)));
    });
    reads
}

fn open_lists(steps: &[CompiledStep]) -> usize {
    steps
        .iter()
        .map(|step| usize::from(step.to.is_some()) + open_lists(&step.miss))
        .max()
        .unwrap_or(0)
}

impl Usage {
    pub(super) fn of(model: &Model) -> Self {
        let actions = || model.kinds.iter().flat_map(|kind| &kind.actions);
        let mut usage = Self {
            order: TurnOrder::of(model),
            costs: actions().flat_map(|action| &action.costs).map(|cost| cost.column).collect(),
            has_bench: model.has_bench(),
            has_decks: model.kinds.iter().any(|kind| kind.deck.is_some()),
            has_retarget: actions().any(|action| action.retarget),
            has_summons: model.has_summons(),
            has_together: actions().any(|action| action.together),
            changes: model.strict.then_some(DeferredChange::Damage).into_iter().collect(),
            kind_spans: vec![0..0; model.kinds.len()],
            team_spans: vec![0..0; model.teams.len()],
            effects: vec![EffectUsage::default(); model.effects.len()],
            ..Self::default()
        };
        for (number, unit) in model.units.iter().enumerate() {
            cover(&mut usage.kind_spans[unit.kind.index()], &(number..number + 1));
            cover(usage.template_spans.entry(unit.template).or_default(), &(number..number + 1));
            cover(&mut usage.team_spans[unit.team.index()], &(number..number + 1));
        }
        (0..model.kinds.len()).for_each(|kind| usage.note_holdings(model, KindId::new(kind)));
        usage.note_steps(model);
        for (effect, rules) in (0..).map(EffectId).zip(&model.effects) {
            usage.note_effect(model, effect);
            rules
                .blocked_effects
                .iter()
                .for_each(|it| usage.effects[it.index()].blockers.push(effect));
        }
        usage
    }

    fn note_holdings(&mut self, model: &Model, id: KindId) {
        let (kind, span) = (&model.kinds[id.index()], &self.kind_spans[id.index()]);
        self.cooldowns.extend(&kind.cooldowns);
        for holding in &kind.holdings {
            let effect = &mut self.effects[holding.effect.index()];
            effect.holders.push(id);
            cover(&mut effect.holder_span, span);
            (effect.is_timed, effect.variables) =
                (holding.turns.is_some(), holding.variables.len());
            for trigger in &holding.triggers {
                effect.triggers.add(trigger.event);
                walk_steps(&trigger.steps, &mut |step| {
                    if step.damage.is_some()
                        || step
                            .ops
                            .iter()
                            .any(|op| matches!(op, Op::Use { .. } | Op::Summon(..) | Op::Swap))
                    {
                        effect.chaining_triggers.add(trigger.event);
                    }
                });
            }
            for modifier in &holding.modifiers {
                let effects = &mut self.modifiers.entry(modifier.stat).or_default()
                    [usize::from(modifier.multiplies)];
                if let Err(place) = effects.binary_search(&holding.effect) {
                    effects.insert(place, holding.effect);
                }
            }
        }
        kind.inflicts.iter().for_each(|it| cover(&mut self.effects[it.index()].source_span, span));
        for entries in kind.innate.chunk_by(|a, b| a.0 == b.0) {
            let most = &mut self.effects[entries[0].0.index()].innate_copies;
            *most = entries.iter().map(|&(_, stacks)| stacks as usize).sum::<usize>().max(*most);
        }
    }

    fn note_steps(&mut self, model: &Model) {
        // A starting effect must not see those that arrive after it, as it would see permanent ones.
        let innate = model
            .kinds
            .iter()
            .flat_map(|kind| kind.innate.iter().filter_map(|&(it, _)| kind.holding(it)));
        let mut formulas =
            innate.flat_map(|it| it.variables.iter().map(|it| &it.1).chain(&it.turns));
        let order_matters = formulas.any(reads_effects);
        for (effect, rules) in self.effects.iter_mut().zip(&model.effects) {
            effect.is_permanent =
                !(order_matters || effect.is_timed || rules.separate || effect.variables > 0);
        }
        for steps in model.kinds.iter().flat_map(|kind| kind.step_lists()) {
            self.open_lists = self.open_lists.max(1 + open_lists(steps));
            walk_steps(steps, &mut |step| {
                for op in &step.ops {
                    if let Op::Apply(effect, _) | Op::Remove(effect, _) = op {
                        self.effects[effect.index()].is_permanent = false;
                        self.effects[effect.index()].is_applied |= matches!(op, Op::Apply(..));
                    }
                    self.has_again |= matches!(op, Op::Again);
                    self.has_swaps |= matches!(op, Op::Swap);
                    if model.strict {
                        self.changes.extend(DeferredChange::all_of(op));
                    }
                }
            });
        }
    }

    fn note_effect(&mut self, model: &Model, id: EffectId) {
        let effect = &self.effects[id.index()];
        if effect.is_timed {
            self.timed.entry(model.effects[id.index()].countdown).or_default().push(id);
        }
        for (_, event) in Event::NAMES {
            if effect.triggers.has(event) {
                self.listeners.entry(event).or_default().push(id);
            }
            if effect.chaining_triggers.has(event) {
                let most = if model.effects[id.index()].separate {
                    DEEPEST_CHAIN
                } else {
                    effect.holder_span.len()
                };
                self.deepest_triggers = (self.deepest_triggers + most).min(DEEPEST_CHAIN);
            }
        }
    }

    pub(super) fn effect(&self, effect: EffectId) -> &EffectUsage {
        &self.effects[effect.index()]
    }

    pub(super) fn listeners(&self, event: Event) -> &[EffectId] {
        self.listeners.get(&event).map_or(&[], Vec::as_slice)
    }

    pub(super) fn timed_by(&self, moment: Event) -> &[EffectId] {
        self.timed.get(&moment).map_or(&[], Vec::as_slice)
    }

    pub(super) fn modifiers(&self, stat: StatId, multiplies: bool) -> &[EffectId] {
        self.modifiers.get(&stat).map_or(&[], |both| &both[usize::from(multiplies)])
    }
}
