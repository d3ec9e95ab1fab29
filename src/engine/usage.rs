//! What a fight makes use of, looked up once so that the rules can leave the rest out.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::formula::{Expr, Formula, Leaf};
use crate::ids::{Column, EffectId, KindId, StatId, TemplateId};
use crate::model::{DEEPEST_CHAIN, Event, Events, Model, Op, Step, walk_steps};

/// The unit numbers from the first of some units to the last. Others may lie between them.
pub(super) type Span = Range<usize>;

#[derive(Debug, Default)]
pub(super) struct Usage {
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
    pub(super) cooldowns: IndexSet<Column>,
    pub(super) has_again: bool,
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
    /// The most times that one unit starts with it.
    pub(super) innate_copies: usize,
    /// Whoever starts with it always holds it, and nobody else ever does.
    pub(super) is_permanent: bool,
    pub(super) is_timed: bool,
    pub(super) variables: usize,
    pub(super) triggers: Events,
    /// The triggers that can set off others, by damage or `use`.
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

fn open_lists(steps: &[Step]) -> usize {
    steps
        .iter()
        .map(|step| usize::from(step.to.is_some()) + open_lists(&step.miss))
        .max()
        .unwrap_or(0)
}

impl Usage {
    pub(super) fn of(model: &Model) -> Self {
        let mut usage = Self {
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
                        || step.ops.iter().any(|op| matches!(op, Op::Use { .. }))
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
        for copies in kind.innate.chunk_by(PartialEq::eq) {
            let most = &mut self.effects[copies[0].index()].innate_copies;
            *most = copies.len().max(*most);
        }
    }

    fn note_steps(&mut self, model: &Model) {
        // A starting effect must not see those that arrive after it, as it would see permanent ones.
        let innate = model
            .kinds
            .iter()
            .flat_map(|kind| kind.innate.iter().filter_map(|&it| kind.holding(it)));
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
