//! The formulas that decide when a unit acts, and how often.

use super::Lowerer;
use super::scope::Scope;
use crate::formula::{Formula, number};
use crate::ids::KindId;
use crate::model::{ActionsPerTurn, Gauge, GaugeFormulas};
use crate::scenario::spec::{Expression, PerTurn};

impl<'s> Lowerer<'s> {
    pub(super) fn gauge(&mut self) -> Option<Gauge> {
        let spec = self.spec.rules.gauge.as_ref()?;
        let mut positive = |size: &Option<Expression>, default: f64| -> f64 {
            let Some(size) = size else { return default };
            let value = self.constant(size);
            if value <= 0.0 {
                let error = size.site.error(format!("{} is not allowed here", number::show(value)));
                self.say(error.help("give a number above 0"));
            }
            value
        };
        let (full, round) = (positive(&spec.full, 100.0), positive(&spec.round, 1.0));
        Some(Gauge { site: self.site(&spec.site), full, round, ties: spec.ties })
    }

    pub(super) fn gauge_formulas(&mut self, kind: KindId) -> Option<GaugeFormulas> {
        let (spec, scope) =
            (self.spec.rules.gauge.as_ref()?, Scope::of(&self.field.party(Some(kind))));
        let start = spec.start.as_ref().map(|start| self.share_of_gauge(start, &scope));
        Some(GaugeFormulas { speed: self.formula(&spec.speed, &scope.without_dice()), start })
    }

    /// A gauge stops at `full`, so a larger share is a percentage that lost its `%`.
    pub(super) fn share_of_gauge(&mut self, share: &'s Expression, scope: &Scope) -> Formula {
        let formula = self.formula(share, scope);
        let is_bare = !share.text.contains('%');
        if let Some(value) = formula.constant().filter(|value| value.abs() >= 5.0 && is_bare) {
            let value = number::show(value);
            let warning = share.site.warning(format!("this is {value} times a full gauge"));
            self.say(
                warning
                    .help(format!("a share of 1 is the whole gauge: did you mean \"{value}%\"?")),
            );
        }
        formula
    }

    pub(super) fn actions_per_turn(&mut self, kind: KindId) -> Option<ActionsPerTurn> {
        Some(match self.field.kinds[kind.index()].unit.actions_per_turn? {
            PerTurn::Any => ActionsPerTurn::Any,
            PerTurn::Count(count) => {
                ActionsPerTurn::Count(self.count(count, &Scope::of(&self.field.party(Some(kind)))))
            }
        })
    }

    pub(super) fn priority(&mut self, priority: &'s Expression, scope: &Scope) -> Formula {
        if !self.spec.rules.chooses_first {
            let error = priority.site.error("`priority` orders actions that are picked before the turns, but here each is picked in turn");
            self.say(error.help(r#"add `choose = "round_start"` under `[rules]`, or remove this"#));
        }
        self.formula(priority, scope)
    }
}
