//! The grammar of formulas, loosest operator first.

use std::ops::Range;

use super::Parser;
use crate::formula::syntax::{Form, Syntax, SyntaxError};
use crate::formula::token::{Token, exploding, is_keyword};
use crate::formula::{Binary, Comparison, Fold, Unary};

type Parsed = Result<Syntax, SyntaxError>;

const COMPARISONS: &[(&str, Comparison)] = &[
    ("==", Comparison::Equal),
    ("!=", Comparison::Unequal),
    ("<", Comparison::Less),
    ("<=", Comparison::AtMost),
    (">", Comparison::Greater),
    (">=", Comparison::AtLeast),
];

impl Parser<'_> {
    pub(super) fn formula(&mut self) -> Parsed {
        self.run(&[("or", ())], Self::conjunction, |first, rest| Form::Any(terms(first, rest)))
    }

    fn conjunction(&mut self) -> Parsed {
        self.run(&[("and", ())], Self::negation, |first, rest| Form::All(terms(first, rest)))
    }

    fn negation(&mut self) -> Parsed {
        let start = self.span().start;
        if self.take_word("not") {
            let operand = self.nested(Self::negation)?;
            return Ok(self.since(start, Form::Unary(Unary::Not, operand.into())));
        }
        self.run(COMPARISONS, Self::sum, |first, rest| Form::Compare(first.into(), rest))
    }

    fn sum(&mut self) -> Parsed {
        self.run(&[("+", Binary::Add), ("-", Binary::Subtract)], Self::product, chain)
    }

    fn product(&mut self) -> Parsed {
        self.run(&[("*", Binary::Multiply), ("/", Binary::Divide)], Self::signed, chain)
    }

    fn signed(&mut self) -> Parsed {
        let start = self.span().start;
        if self.take_symbol("-") {
            let operand = self.nested(Self::signed)?;
            return Ok(self.since(start, Form::Unary(Unary::Negate, operand.into())));
        }
        self.take_symbol("+");
        let base = self.atom()?;
        if !self.take_symbol("^") {
            return Ok(base);
        }
        let exponent = self.nested(Self::signed)?;
        Ok(self.since(start, chain(base, vec![(Binary::Power, exponent)])))
    }

    /// Operands with any of `operators` between them.
    fn run<T: Copy>(
        &mut self,
        operators: &[(&str, T)],
        operand: fn(&mut Self) -> Parsed,
        join: fn(Syntax, Vec<(T, Syntax)>) -> Form,
    ) -> Parsed {
        let start = self.span().start;
        let first = operand(self)?;
        let mut rest = Vec::new();
        while let Some(operator) = self.take_one_of(operators) {
            rest.push((operator, operand(self)?));
        }
        Ok(if rest.is_empty() { first } else { self.since(start, join(first, rest)) })
    }

    pub(super) fn atom(&mut self) -> Parsed {
        let (token, span) = (self.peek(), self.span());
        let form = match token {
            Token::Number(value) => Form::Number(value),
            Token::Percent(value) => Form::Percent(value),
            Token::Dice(pool) if self.ahead(1) == Token::Symbol("!") => {
                self.next += 2;
                let pool =
                    exploding(pool).map_err(|message| SyntaxError::new(span.clone(), message))?;
                return Ok(self.since(span.start, Form::Dice(pool)));
            }
            Token::Dice(pool) => Form::Dice(pool),
            Token::Quoted(word) => Form::Word(word.to_owned()),
            Token::Word("true") => Form::Number(1.0),
            Token::Word("false") => Form::Number(0.0),
            Token::Word(word) => return self.named(word),
            Token::Symbol("(") => {
                self.next += 1;
                let inner = self.nested(Self::formula)?;
                return self.close(")", span).map(|()| inner);
            }
            _ => return Err(self.expected("a number, dice or a name")),
        };
        self.next += 1;
        Ok(Syntax { form, span })
    }

    fn named(&mut self, word: &str) -> Parsed {
        let span = self.span();
        self.next += 1;
        let opened = self.span();
        let form = if self.take_symbol(".") {
            match self.word("a stat or an effect")? {
                "hand" if self.take_symbol(".") => {
                    Form::Held(word.to_owned(), self.word("a card")?.to_owned())
                }
                field => Form::Field(word.to_owned(), field.to_owned()),
            }
        } else if self.take_symbol("(") {
            let call = self.nested(|parser| parser.call(word))?;
            self.close(")", opened)?;
            match call {
                Form::Call(_, pool) if word == "dice" && self.take_symbol("!") => {
                    Form::Call("dice!".to_owned(), pool)
                }
                call => call,
            }
        } else if self.take_symbol("[") {
            self.subscript(word, opened)?
        } else if is_keyword(word) && !matches!(word, "round" | "wave") {
            let error = SyntaxError::new(span, format!("`{word}` is a keyword, not a number"));
            return Err(
                error.help("read a stat as in `target.hp`, or count units as in `count(enemies)`")
            );
        } else {
            Form::Name(word.to_owned())
        };
        Ok(self.since(span.start, form))
    }

    /// What follows the opening bracket of `list[index]`, `table[row, column]` or `table[row].column`.
    fn subscript(&mut self, name: &str, opened: Range<usize>) -> Result<Form, SyntaxError> {
        let row = self.nested(Self::formula)?;
        let mut column = self.take_symbol(",").then(|| self.nested(Self::formula)).transpose()?;
        self.close("]", opened)?;
        if column.is_none() && self.take_symbol(".") {
            let span = self.span();
            let form = Form::Word(self.word("a column's heading")?.to_lowercase());
            column = Some(Syntax { form, span });
        }
        Ok(match column {
            Some(column) => Form::Cell(name.to_owned(), [row, column].into()),
            None => Form::Item(name.to_owned(), row.into()),
        })
    }

    /// What stands between a call's brackets.
    fn call(&mut self, function: &str) -> Result<Form, SyntaxError> {
        if let Some(fold) = Fold::named(function) {
            let selector = self.selector()?.into();
            if fold == Fold::Count {
                return Ok(Form::Aggregate(fold, selector, None));
            }
            if !self.take_symbol(",") {
                return Err(self.expected("`,` and a formula such as `it.hp`"));
            }
            return Ok(Form::Aggregate(fold, selector, Some(self.formula()?.into())));
        }
        let mut arguments = Vec::new();
        if self.peek() != Token::Symbol(")") {
            arguments.push(self.formula()?);
            while self.take_symbol(",") {
                arguments.push(self.formula()?);
            }
        }
        Ok(Form::Call(function.to_owned(), arguments))
    }

    fn since(&self, start: usize, form: Form) -> Syntax {
        Syntax { form, span: self.span_from(start) }
    }
}

fn chain(first: Syntax, rest: Vec<(Binary, Syntax)>) -> Form {
    Form::Chain(first.into(), rest)
}

fn terms(first: Syntax, rest: Vec<((), Syntax)>) -> Vec<Syntax> {
    std::iter::once(first).chain(rest.into_iter().map(|((), term)| term)).collect()
}
