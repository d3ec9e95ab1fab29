//! From syntax to expressions.

use super::scope::{Scope, ScopeKind};
use super::{Lowerer, spot};
use crate::formula::syntax::{DEEPEST, Form, Syntax};
use crate::formula::{Binary, Comparison, Expr, Leaf, Problem, Unary, number};
use crate::ids::OddsId;
use crate::model::{Odds, Site};
use crate::scenario::spec::Expression;

/// Named formulas that each read the next twice would otherwise grow without bound.
const MOST_PARTS_IN_A_FORMULA: usize = 1_000_000;
const MOST_PARTS: usize = 20_000_000;

/// One level of brackets can hold a run of each operator, one inside the other.
const MOST_DEPTH: usize = 6 * (DEEPEST + 1);

/// A part of a formula, with the whole for messages.
#[derive(Clone, Copy)]
pub(super) struct Subformula<'a> {
    pub(super) syntax: &'a Syntax,
    pub(super) text: &'a str,
    pub(super) whole: &'a Site,
    /// A word is expected, so a name that is one means the word.
    pub(super) wants_word: bool,
}

impl<'a> Subformula<'a> {
    pub(super) fn of<T>(
        written: &'a crate::scenario::spec::Written<T>,
        syntax: &'a Syntax,
    ) -> Self {
        Self { syntax, text: &written.text, whole: &written.site, wants_word: false }
    }

    pub(super) fn inner(self, syntax: &'a Syntax) -> Self {
        Self { syntax, wants_word: false, ..self }
    }

    pub(super) fn site(self) -> Site {
        self.site_of(self.syntax.span.clone())
    }

    pub(super) fn site_of(self, span: std::ops::Range<usize>) -> Site {
        Site { key: self.whole.key.clone(), place: self.whole.place.within(self.text, span) }
    }
}

impl Lowerer<'_> {
    pub(super) fn expression(&mut self, expression: &Expression, scope: &Scope) -> Expr {
        self.check_range(expression, scope);
        self.resolve(Subformula::of(expression, &expression.value), scope)
    }

    /// A formula of params.
    pub(super) fn constant(&mut self, expression: &Expression) -> f64 {
        let expr = self.expression(expression, &Scope::new(ScopeKind::Params));
        self.check_failure(expr, &expression.site).constant().map_or(1.0, number::tidy)
    }

    /// A formula of params that counts something, from `least` to `most`.
    pub(super) fn constant_count(&mut self, expression: &Expression, least: u32, most: u32) -> u32 {
        let value = self.constant(expression);
        let whole = number::as_whole(value)
            .filter(|whole| (f64::from(least)..=f64::from(most)).contains(whole));
        if whole.is_none() {
            let error =
                expression.site.error(format!("{} is not allowed here", number::show(value)));
            self.say(
                error.help(format!("give a whole number from {least} to the limit of {most}")),
            );
        }
        whole.map_or(least.max(1), |whole| whole as u32)
    }

    /// For a formula that is sure to be worked out: a constant that cannot be is a mistake already.
    pub(super) fn check_failure(&mut self, expr: Expr, site: &Site) -> Expr {
        match expr {
            Expr::Fail(problem) => self.refuse_problem(problem, site),
            _ => expr,
        }
    }

    pub(super) fn refuse_problem(&mut self, problem: Problem, site: &Site) -> Expr {
        let (message, remedy) = problem.explain(&self.vocabulary());
        self.refuse(site.error(message).help(remedy))
    }

    /// A number or a word.
    pub(super) fn resolve_any(&mut self, part: Subformula<'_>, scope: &Scope) -> Expr {
        if self.depth == 0 {
            self.effort.1 = self.effort.0;
        }
        if !self.spend(1, part.whole) {
            return Expr::Constant(1.0);
        }
        if self.depth == MOST_DEPTH {
            return self.too_deep(part.whole);
        }
        self.depth += 1;
        let expr = self.resolve_form(part, scope);
        self.depth -= 1;
        expr
    }

    pub(super) fn too_deep(&mut self, site: &Site) -> Expr {
        let error =
            site.error("with the formulas that it names, this nests past the limit of 200 levels");
        self.refuse(
            error.help("shorten the chain of formulas, params or stats that read each other"),
        )
    }

    /// Counts parts of formulas against the limits. False once past them.
    pub(super) fn spend(&mut self, parts: usize, site: &Site) -> bool {
        let is_within = |(spent, at_start): (usize, usize)| -> bool {
            spent - at_start <= MOST_PARTS_IN_A_FORMULA && spent <= MOST_PARTS
        };
        if is_within(self.effort) {
            self.effort.0 += parts;
            if !is_within(self.effort) {
                let error = site.error("written out in full, the formulas pass the limit of 1,000,000 parts in one or 20,000,000 in all");
                self.say(
                    error.help(
                        "work out a repeated part once, with `let` or as a formula's argument",
                    ),
                );
            }
        }
        is_within(self.effort)
    }

    fn resolve_form(&mut self, part: Subformula<'_>, scope: &Scope) -> Expr {
        match &part.syntax.form {
            Form::Number(value) | Form::Percent(value) => Expr::Constant(*value),
            Form::Dice(pool) => self.rolled(Expr::Leaf(Leaf::Roll(*pool)), part, scope),
            Form::Name(name) => self.name(None, name, part, scope),
            Form::Field(owner, name) => self.name(Some(owner), name, part, scope),
            Form::Word(word) => self.quoted_word(word, part),
            Form::Held(owner, card) => self.held_cards(owner, card, part, scope),
            Form::Cell(table, keys) => self.cell(table, keys, part, scope),
            Form::Item(list, index) => self.item(list, index, part, scope),
            Form::Call(function, arguments) => self.call(function, arguments, part, scope),
            Form::Aggregate(fold, selector, value) => {
                self.aggregate(*fold, selector, value.as_deref(), part, scope)
            }
            Form::Unary(Unary::Not, operand) => {
                Expr::unary(Unary::Not, self.condition(part.inner(operand), scope))
            }
            Form::Unary(operator, operand) => {
                Expr::unary(*operator, self.resolve(part.inner(operand), scope))
            }
            Form::Chain(first, rest) => {
                let first = self.resolve(part.inner(first), scope);
                rest.iter().fold(first, |left, (operator, term)| {
                    left.binary(*operator, self.resolve(part.inner(term), scope))
                })
            }
            Form::Compare(first, rest) => self.comparisons(first, rest, part, scope),
            Form::All(terms) => self.logic(false, terms, part, scope),
            Form::Any(terms) => self.logic(true, terms, part, scope),
        }
    }

    fn name(
        &mut self,
        owner: Option<&str>,
        name: &str,
        part: Subformula<'_>,
        scope: &Scope,
    ) -> Expr {
        self.note_read(name);
        self.refuse_glued_dice(owner, name, part, scope).unwrap_or_else(|| match owner {
            Some(owner) => self.owned_name(owner, name, part, scope),
            None => self.bare_name(name, part, scope),
        })
    }

    fn logic(
        &mut self,
        stop_at: bool,
        terms: &[Syntax],
        part: Subformula<'_>,
        scope: &Scope,
    ) -> Expr {
        let terms = terms.iter().enumerate().map(|(place, term)| {
            self.guarded_if(place > 0, |lowerer| lowerer.condition(part.inner(term), scope))
        });
        Expr::logic(stop_at, terms.collect())
    }

    pub(super) fn resolve_each(
        &mut self,
        terms: &[Syntax],
        part: Subformula<'_>,
        scope: &Scope,
    ) -> Vec<Expr> {
        terms.iter().map(|term| self.resolve_any(part.inner(term), scope)).collect()
    }

    /// In `a < b < c`, `b` is worked out once.
    fn comparisons(
        &mut self,
        first: &Syntax,
        rest: &[(Comparison, Syntax)],
        part: Subformula<'_>,
        scope: &Scope,
    ) -> Expr {
        if let [(comparison @ (Comparison::Equal | Comparison::Unequal), second)] = rest {
            let [left, right] = self.equality_operands([first, second], part, scope);
            return left.binary(Binary::Compare(*comparison), right);
        }
        let (mut left, mut tests) = (self.resolve(part.inner(first), scope), Vec::new());
        for (place, (comparison, term)) in rest.iter().enumerate() {
            let (mut right, mut kept) =
                (self.resolve(part.inner(term), scope), Expr::Constant(0.0));
            if place + 1 < rest.len() {
                let mut bindings = Vec::new();
                kept = self.bind(right, &mut bindings);
                right = bound(bindings, kept.clone());
            }
            tests.push(
                std::mem::replace(&mut left, kept).binary(Binary::Compare(*comparison), right),
            );
        }
        if tests.len() == 1 { tests.remove(0) } else { Expr::logic(false, tests) }
    }

    /// Something to read in place of `value`, which is then worked out only once, by [`bound`].
    pub(super) fn bind(&mut self, value: Expr, bindings: &mut Bindings) -> Expr {
        let (value, is_word) = value.split_word();
        if matches!(value, Expr::Constant(_) | Expr::Variable(_)) {
            return value.word_if(is_word);
        }
        let register = self.registers.fresh();
        bindings.push((register, value));
        Expr::Variable(register).word_if(is_word)
    }

    pub(super) fn rolled(&mut self, roll: Expr, part: Subformula<'_>, scope: &Scope) -> Expr {
        if scope.dice {
            return roll;
        }
        let error = part.site().error("this rolls dice, which are not allowed here");
        self.refuse(error.help("roll them in a `let` or in a stat's `once(…)`, and read that"))
    }

    /// A probability, and how to watch it if it might be a percentage that lost its `%`.
    pub(super) fn probability(
        &mut self,
        part: Subformula<'_>,
        scope: &Scope,
    ) -> (Expr, Option<OddsId>) {
        let expr = self.resolve(part, scope);
        match part.syntax.form {
            Form::Number(value) if value > 1.0 => {
                let error = part.site().error("a probability runs from 0 to 1");
                (
                    self.refuse(error.help(format!("did you mean \"{}%\"?", number::show(value)))),
                    None,
                )
            }
            Form::Number(_) | Form::Percent(_) => (expr, None),
            _ if expr.is_condition() || !self.matters => (expr, None),
            _ => {
                self.check_others_odds(&expr, part, scope);
                let site = part.site();
                let site_id = self.site(&site);
                let roller = scope.only_kind().map(|kind| &self.field.kinds[kind.index()]);
                let key = (spot(&site.place), roller.map(|kind| kind.template));
                let odds = *self.odds_ids.entry(key).or_insert_with(|| {
                    let unit = roller.map(|kind| kind.unit.key.to_owned());
                    self.odds.push(Some(Odds { site: site_id, unit }));
                    OddsId::new(self.odds.len() - 1)
                });
                if expr.constant().is_some_and(|value| !number::greater(value, 1.0)) {
                    self.odds[odds.index()] = None;
                }
                (expr, self.odds[odds.index()].as_ref().map(|_| odds))
            }
        }
    }
}

pub(super) type Bindings = Vec<(crate::ids::VariableId, Expr)>;

/// `body`, after each binding in order.
pub(super) fn bound(bindings: Bindings, body: Expr) -> Expr {
    let (body, is_word) = body.split_word();
    let whole = bindings.into_iter().rfold(body, |body, (register, value)| match value {
        Expr::Fail(_) => value,
        _ => Expr::Bind(register, [value, body].into()),
    });
    whole.word_if(is_word)
}
