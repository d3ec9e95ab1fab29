//! Recognises the many ways to write "only if it is still alive".

use crate::formula::syntax::{Form, Syntax};
use crate::formula::{Binary, Comparison, Unary};
use crate::scenario::spec::{Expression, NamedValue, Spec};

/// Works formulas out as far as they follow from one unit having fallen.
#[derive(Clone, Copy)]
pub(super) struct Fallen<'a> {
    pub(super) spec: &'a Spec,
    /// The roles that name it.
    pub(super) names: &'a [&'a str],
    pub(super) lets: &'a [NamedValue],
}

impl Fallen<'_> {
    pub(super) fn gives_nothing(self, formula: &Option<Expression>) -> bool {
        formula.as_ref().is_some_and(|formula| self.value(&formula.value) == Some(0.0))
    }

    /// True for `hp > 5`, but not for `hp > 0`, which any living unit passes.
    pub(super) fn asks_for_spare_hp(self, condition: &Expression) -> bool {
        let terms = match &condition.value.form {
            Form::All(terms) => terms,
            _ => std::slice::from_ref(&condition.value),
        };
        terms.iter().any(|term| {
            let Form::Compare(first, rest) = &term.form else { return false };
            let mut sides = rest.iter().map(|(_, side)| side).chain([&**first]);
            self.value(term) == Some(0.0) && !sides.any(|it| matches!(it.form, Form::Number(0.0)))
        })
    }

    fn value(self, syntax: &Syntax) -> Option<f64> {
        let is_zero = |term: &Syntax| self.value(term) == Some(0.0);
        match &syntax.form {
            Form::Number(value) | Form::Percent(value) => Some(*value),
            Form::Field(owner, name) => self.field(owner, name),
            Form::Name(name) => self.name(name),
            Form::Unary(Unary::Not, operand) => Some(f64::from(self.value(operand)? == 0.0)),
            Form::All(terms) => terms.iter().any(is_zero).then_some(0.0),
            Form::Any(terms) => terms.iter().all(is_zero).then_some(0.0),
            Form::Compare(first, rest) => self.comparisons(first, rest),
            Form::Chain(first, rest) => {
                rest.iter().fold(self.value(first), |left, (operator, right)| {
                    match (left, operator, self.value(right)) {
                        (Some(0.0), Binary::Multiply | Binary::Divide, _)
                        | (_, Binary::Multiply, Some(0.0)) => Some(0.0),
                        (left, _, right) => operator.apply(left?, right?).ok(),
                    }
                })
            }
            Form::Call(function, arguments) => match (function.as_str(), &arguments[..]) {
                ("if", [test, then, otherwise]) => {
                    self.value(if self.value(test)? == 0.0 { otherwise } else { then })
                }
                ("min", _) => arguments.iter().any(is_zero).then_some(0.0),
                _ => None,
            },
            _ => None,
        }
    }

    /// The fallen have no `hp` and no effects.
    fn field(self, owner: &str, name: &str) -> Option<f64> {
        let is_gone = name == "hp" || self.spec.effects.contains_key(name);
        (is_gone && self.names.contains(&owner)).then_some(0.0)
    }

    fn name(self, name: &str) -> Option<f64> {
        let variable = self.lets.iter().find(|entry| entry.name.text == name);
        let formula = self.spec.formulas.get(name).filter(|it| it.arguments.is_empty());
        match variable.map(|entry| &entry.value).or(formula.map(|formula| &formula.body)) {
            Some(body) => Self { lets: &[], ..self }.value(&body.value),
            None => self.field("self", name),
        }
    }

    /// An unknown threshold is taken to be above 0.
    fn comparisons(self, first: &Syntax, rest: &[(Comparison, Syntax)]) -> Option<f64> {
        let (mut left, mut all_hold) = (first, true);
        for (comparison, right) in rest {
            let is_read = |side: &Syntax| !matches!(side.form, Form::Number(_));
            let holds = match (self.value(left), comparison, self.value(right)) {
                (Some(left), _, Some(right)) => Some(comparison.holds(left, right)),
                (Some(0.0), Comparison::Greater | Comparison::AtLeast, None) if is_read(left) => {
                    Some(false)
                }
                (None, Comparison::Less | Comparison::AtMost, Some(0.0)) if is_read(right) => {
                    Some(false)
                }
                _ => None,
            };
            if holds == Some(false) {
                return Some(0.0);
            }
            (left, all_hold) = (right, all_hold && holds.is_some());
        }
        all_hold.then_some(1.0)
    }
}
