//! Built-in functions and named formulas.

use super::Lowerer;
use super::names::Definition;
use super::resolve::{Subformula, bound};
use super::scope::{Scope, ScopeKind};
use crate::chance::MOST_DICE;
use crate::formula::number::Rounding;
use crate::formula::syntax::{DICE_CALL, Syntax};
use crate::formula::{Binary, Expr, Problem, Random, Unary};

#[derive(Clone, Copy)]
enum BuiltIn {
    Unary(Unary),
    Mod,
    Fold(Binary),
    If,
    Clamp,
    Choose,
    Large,
    Dice(Random),
    Between,
    Chance,
    Successes,
    Once,
}

/// Each with the way that it is called; `…` stands for any more arguments.
const FUNCTIONS: &[(&str, &str, BuiltIn)] = &[
    ("if", "condition, a, b", BuiltIn::If),
    ("min", "a, …", BuiltIn::Fold(Binary::Min)),
    ("max", "a, …", BuiltIn::Fold(Binary::Max)),
    ("clamp", "x, low, high", BuiltIn::Clamp),
    ("floor", "x", BuiltIn::Unary(Unary::Whole(Rounding::Down))),
    ("ceil", "x", BuiltIn::Unary(Unary::Whole(Rounding::Up))),
    ("round", "x", BuiltIn::Unary(Unary::Whole(Rounding::Nearest))),
    ("abs", "x", BuiltIn::Unary(Unary::Abs)),
    ("sqrt", "x", BuiltIn::Unary(Unary::Sqrt)),
    ("mod", "a, b", BuiltIn::Mod),
    ("choose", "index, a, …", BuiltIn::Choose),
    ("large", "k, a, …", BuiltIn::Large),
    ("dice", "count, sides", BuiltIn::Dice(Random::Dice)),
    ("dice!", "count, sides", BuiltIn::Dice(Random::ExplodingDice)),
    ("between", "low, high", BuiltIn::Between),
    ("chance", "probability", BuiltIn::Chance),
    ("successes", "tries, probability", BuiltIn::Successes),
    ("once", "roll", BuiltIn::Once),
];

impl Lowerer<'_> {
    pub(super) fn call(
        &mut self,
        name: &str,
        arguments: &[Syntax],
        part: Subformula<'_>,
        scope: &Scope,
    ) -> Expr {
        let built_in = FUNCTIONS.iter().find(|(known, ..)| *known == name);
        let named = self.spec.formulas.get(name);
        let shape = match (built_in, named) {
            (Some(_), Some(formula)) if !formula.arguments.is_empty() => {
                let error = part
                    .site()
                    .error(format!("`{name}` could be the built-in function or the named formula"));
                return self.refuse(error.help("rename the formula"));
            }
            (_, Some(formula)) if built_in.is_none() || arguments.is_empty() => {
                formula.arguments.join(", ")
            }
            (Some((_, shape, _)), _) => (*shape).to_owned(),
            _ if matches!(name, "d" | "D") => {
                return self.refuse(
                    part.site().error("a die's sides cannot be in brackets").help(DICE_CALL),
                );
            }
            _ => {
                let known = FUNCTIONS
                    .iter()
                    .map(|(name, ..)| *name)
                    .chain(["count", "total", "lowest", "highest"]);
                let known = known.chain(self.spec.formulas.keys().map(String::as_str));
                self.say_unknown(
                    part.site().error(format!("there is no function `{name}`")),
                    name,
                    known,
                );
                return Expr::Constant(1.0);
            }
        };
        let needed = shape.split(", ").filter(|word| !matches!(*word, "" | "…")).count();
        if arguments.len() < needed || (arguments.len() > needed && !shape.ends_with('…')) {
            let error =
                part.site().error(format!("`{name}` cannot take {} arguments", arguments.len()));
            return self.refuse(error.help(format!("write `{name}({shape})`")));
        }
        match built_in {
            Some(&(.., function)) if !arguments.is_empty() => {
                self.built_in(function, arguments, part, scope)
            }
            _ => self.named_formula(name, arguments, part, scope),
        }
    }

    fn named_formula(
        &mut self,
        name: &str,
        arguments: &[Syntax],
        part: Subformula<'_>,
        scope: &Scope,
    ) -> Expr {
        let Some((name, formula)) = self.spec.formulas.get_key_value(name) else {
            return Expr::Constant(1.0);
        };
        let (mut inside, mut bindings) = (scope.clone(), Vec::new());
        for (argument, value) in
            formula.arguments.iter().zip(self.resolve_each(arguments, part, scope))
        {
            inside.arguments.push((argument.clone(), self.bind(value, &mut bindings)));
        }
        if bindings.len() > crate::formula::syntax::DEEPEST {
            return self.too_deep(part.whole);
        }
        let body = self.define(Definition::Formula(name), &part.site(), |lowerer| {
            lowerer.any_expression(&formula.body, part.wants_word, &inside)
        });
        bound(bindings, body.unwrap_or(Expr::Constant(1.0)))
    }

    fn built_in(
        &mut self,
        function: BuiltIn,
        arguments: &[Syntax],
        part: Subformula<'_>,
        scope: &Scope,
    ) -> Expr {
        // These give one of their arguments, which may be words.
        let (arguments, branches) = arguments.split_at(match function {
            BuiltIn::If | BuiltIn::Choose => 1,
            BuiltIn::Once => 0,
            _ => arguments.len(),
        });
        let (mut watch, mut values) = (None, Vec::new());
        for (place, argument) in arguments.iter().enumerate() {
            if matches!(function, BuiltIn::Chance | BuiltIn::Successes)
                && place + 1 == arguments.len()
            {
                let (probability, odds) = self.probability(part.inner(argument), scope);
                values.push(probability);
                watch = odds;
            } else if matches!(function, BuiltIn::If) && place == 0 {
                values.push(self.condition(part.inner(argument), scope));
            } else {
                values.push(self.resolve(part.inner(argument), scope));
            }
        }
        let (branches, is_word) = self.branches(branches, part, scope);
        let mut values = values.into_iter().chain(branches);
        let mut next = || -> Expr { values.next().expect("the arguments have been counted") };
        let first = next();
        let value = match function {
            BuiltIn::Unary(operator) => Expr::unary(operator, first),
            BuiltIn::Mod => first.binary(Binary::Mod, next()),
            BuiltIn::Fold(operator) => {
                values.fold(first, |so_far, value| so_far.binary(operator, value))
            }
            BuiltIn::If => Expr::either(first, next(), next()),
            BuiltIn::Clamp => {
                let mut bindings = Vec::new();
                let low = self.bind(next(), &mut bindings);
                let high = low.clone().binary(Binary::UpTo, next());
                bound(bindings, first.binary(Binary::Max, low).binary(Binary::Min, high))
            }
            BuiltIn::Choose => Expr::choose(first, values.collect()),
            BuiltIn::Large => Expr::large(first, values.collect()),
            BuiltIn::Dice(dice) => self.random(dice, [first, next()], part, scope),
            BuiltIn::Between => self.random(Random::Between, [first, next()], part, scope),
            BuiltIn::Successes => {
                self.random(Random::Successes(watch), [first, next()], part, scope)
            }
            BuiltIn::Chance => {
                self.random(Random::Successes(watch), [Expr::Constant(1.0), first], part, scope)
            }
            BuiltIn::Once => match scope.scope_kind {
                ScopeKind::Stat(kind) => self.once(kind, first, &part.site()),
                _ => self.refuse(
                    part.site()
                        .error("`once` is only for stats")
                        .help("to roll once in an action, use `let`"),
                ),
            },
        };
        value.word_if(is_word)
    }

    fn random(
        &mut self,
        random: Random,
        pair: [Expr; 2],
        part: Subformula<'_>,
        scope: &Scope,
    ) -> Expr {
        match pair[0].constant() {
            Some(count) if random != Random::Between && count > MOST_DICE.into() => {
                Expr::Fail(Problem::TooManyDice(count))
            }
            _ => self.rolled(Expr::Random(random, pair.into()), part, scope),
        }
    }
}
