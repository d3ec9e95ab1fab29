//! What is legal, but seldom means what its writer thinks.

use super::Lowerer;
use super::inherit::line;
use super::resolve::Subformula;
use super::scope::Scope;
use crate::diagnostic::Diagnostic;
use crate::flag::Flag;
use crate::formula::syntax::Form;
use crate::formula::{Binary, Expr, Formula, Leaf, TypedRange, Who, number};
use crate::ids::{KindId, VariableId};
use crate::scenario::spec::{Expression, NamedValue, StepSpec};

impl Lowerer<'_> {
    /// Something that is read as true or false, where a probability is not rolled.
    pub(super) fn condition(&mut self, part: Subformula<'_>, scope: &Scope) -> Expr {
        let expr = self.resolve(part, scope);
        if self.is_share(&expr, scope) {
            let text = &part.text[part.syntax.span.clone()];
            let warning = part.site().warning(format!(
                "`{text}` is not rolled here: as a condition, any value but 0 is always true"
            ));
            self.say(warning.help(match scope.dice {
                true => format!("to roll it, write `chance({text})`; to test it, compare it with something"),
                false => "dice are not allowed here, so write a comparison, as in `x > 0` or `x < 30% * max_x`".into(),
            }));
        }
        expr
    }

    pub(super) fn optional_condition(
        &mut self,
        expression: &Option<Expression>,
        scope: &Scope,
    ) -> Option<Formula> {
        let expression = expression.as_ref()?;
        self.check_range(expression, scope);
        let expr = self.condition(Subformula::of(expression, &expression.value), scope);
        Some(self.compile(&expr, &expression.site))
    }

    /// A `when` that can only have been meant for its step's `let`. `scope` is the one before that `let`.
    pub(super) fn check_when_beside_let(&mut self, step: &StepSpec, scope: &Scope) {
        let (Some(when), [NamedValue { name, value }, ..]) = (&step.when, &step.lets[..]) else {
            return;
        };
        if step.has_keys_after_when() {
            return;
        }
        let name = name.text.as_str();
        let otherwise = if scope.variable(name).is_some() { name } else { "0" };
        let warning = when
            .site
            .warning(format!("`let` runs before `when`, so `{name}` is set even if this is false"));
        self.say(warning.help(format!(
            r#"remove `when`, and write `{name} = "if({}, {}, {otherwise})"`"#,
            when.text, value.text
        )));
    }

    pub(super) fn note_variable(&mut self, register: VariableId, value: &Expr, scope: &Scope) {
        match self.is_share(value, scope) {
            true => self.shares.insert(register),
            false => self.shares.remove(&register),
        };
    }

    /// Whether it looks like a probability: a fraction, or plain arithmetic on one.
    fn is_share(&self, expr: &Expr, scope: &Scope) -> bool {
        use Binary::{Add, Divide, Max, Min, Multiply, Subtract};
        let is_fraction = |value: f64| 0.0 < value && number::greater(1.0, value);
        let is_share = |expr: &Expr| self.is_share(expr, scope);
        match expr {
            Expr::Constant(value) => is_fraction(*value),
            Expr::Variable(register) => self.shares.contains(register),
            Expr::Leaf(_) => self.starts_of(expr, scope).any(|(_, value)| is_fraction(value)),
            Expr::Item(_, items) => items.iter().copied().any(is_fraction),
            Expr::Lookup(grid, _) => grid.cells.iter().flatten().any(is_share),
            Expr::Modified(_, _, base) => is_share(base),
            Expr::Bind(_, pair) => is_share(&pair[1]),
            Expr::If(parts) => parts[1..].iter().any(is_share),
            Expr::Choose(_, options) => options.iter().any(is_share),
            Expr::Chain(first, rest) => {
                let makes_share = |(operator, term): &(Binary, Expr)| match operator {
                    Divide => term.constant() == Some(100.0),
                    _ => is_share(term),
                };
                rest.iter()
                    .all(|(it, _)| matches!(it, Add | Subtract | Multiply | Divide | Min | Max))
                    && (is_share(first) || rest.iter().any(makes_share))
            }
            _ => false,
        }
    }

    pub(super) fn stat_read_by(&self, expr: &Expr) -> Option<&str> {
        if let Expr::Leaf(Leaf::Stat(_, column)) = expr { self.stat_in(*column) } else { None }
    }

    /// If this just reads a stat, what it starts as on each kind that it could be read on.
    pub(super) fn starts_of<'a>(
        &'a self,
        expr: &Expr,
        scope: &'a Scope,
    ) -> impl Iterator<Item = (KindId, f64)> {
        let (kinds, stat): (Vec<KindId>, _) = match *expr {
            Expr::Leaf(Leaf::Stat(Who::Unit(unit), column)) => {
                (vec![self.field.units[unit.index()].kind], self.stat_in(column))
            }
            Expr::Leaf(Leaf::Stat(who, column)) => {
                let parties = [&scope.me, &scope.target, &scope.source, &scope.it, &scope.other];
                let party = parties.into_iter().flatten().find(|party| party.who == who);
                (party.iter().flat_map(|party| party.each_kind()).collect(), self.stat_in(column))
            }
            _ => (Vec::new(), None),
        };
        kinds.into_iter().filter_map(move |kind| Some((kind, self.stats.plain_start(kind, stat?)?)))
    }

    /// Battles tell probabilities apart by who rolls them, so they miss `chance(target.dodge)` if it is
    /// wrong for only some targets.
    pub(super) fn check_others_odds(&mut self, expr: &Expr, part: Subformula<'_>, scope: &Scope) {
        let base = if let Expr::Modified(_, _, base) = expr { base } else { expr };
        let (above, sound): (Vec<_>, Vec<_>) =
            self.starts_of(base, scope).partition(|&(_, value)| number::greater(value, 1.0));
        if let Some(&(kind, value)) = above.first().filter(|_| !sound.is_empty()) {
            let (unit, value) = (self.field.kinds[kind.index()].unit.key, number::show(value));
            let warning = part.site().warning(format!("this probability is {value} for `{unit}`"));
            self.say(
                warning.help(format!("a probability runs from 0 to 1: did you mean \"{value}%\"?")),
            );
        }
    }

    pub(super) fn check_range(&mut self, expression: &Expression, scope: &Scope) {
        let Expression { value, text, site } = expression;
        if matches!(&value.form, Form::Chain(_, rest) if matches!(rest[..], [(Binary::Subtract, _)]))
            && let Some(range) = TypedRange::read(text).filter(TypedRange::rises)
        {
            let [low, high] = range.ends;
            let warning = site.warning(format!("`{text}` is {low} minus {high}, not a range"));
            self.say(warning.help(match scope.dice {
                true => range.remedy(),
                false => "dice are not allowed here, so give one number".into(),
            }));
        }
    }

    /// Overrides of units that reach nobody on the field.
    pub(super) fn check_units_set(&mut self) {
        let spec = self.spec;
        for set in &self.edited.units_set {
            let Some(unit) = spec.units.get(&set.unit) else { continue };
            let mut heirs = self
                .field
                .kinds
                .iter()
                .filter(|kind| {
                    line(spec, &spec.units[kind.template.index()]).any(|it| std::ptr::eq(it, unit))
                })
                .peekable();
            let (name, stat) =
                (&set.unit, unit.stats.iter().find(|it| Some(&it.name.text) == set.stat.as_ref()));
            let (reason, remedy) = if heirs.peek().is_none() {
                (format!("nobody of `{name}` is on the field"), &*format!("field it with `{}`, or name a unit that is fielded", Flag::Team))
            } else if let Some(entry) = stat
                && let stat = entry.name.text.as_str()
                && !heirs.any(|heir| matches!(heir.unit.stats.get(stat), Some(&Some(it)) if std::ptr::eq(it, entry)))
            {
                (format!("no fielded unit takes its `{stat}` from `{name}`"), "set it on the units that are fielded")
            } else {
                continue;
            };
            let warning = Diagnostic::warning(format!("{reason}, so this changes nothing"));
            self.say(warning.at(&set.place).help(remedy));
        }
    }
}
