//! A recursive-descent parser. This file has the cursor and the entry points.

mod arithmetic;
mod selection;

use std::ops::Range;

use super::syntax::{DEEPEST, DICE_CALL, RuleSyntax, SelectorSyntax, Syntax, SyntaxError};
use super::token::{Token, tokens};

pub(crate) fn parse_formula(text: &str) -> Result<Syntax, SyntaxError> {
    Parser::whole(text, 0, Parser::formula)
}

pub(crate) fn parse_selector(text: &str) -> Result<SelectorSyntax, SyntaxError> {
    Parser::whole(text, 0, Parser::selector)
}

pub(crate) fn parse_rule(text: &str) -> Result<RuleSyntax, SyntaxError> {
    // An action's name may hold hyphens, so it is cut off before the rest is split into tokens.
    let start = text.len() - text.trim_start().len();
    let end = text[start..].find(char::is_whitespace).map_or(text.len(), |length| start + length);
    let shape = "a rule is `ACTION [on SELECTOR] [if CONDITION]`";
    if start == end {
        return Err(SyntaxError::new(0..end, "this rule is empty").help(shape));
    }
    Parser::whole(text, end, |parser| {
        let on = parser.take_word("on").then(|| parser.selector()).transpose()?;
        let condition = parser.take_word("if").then(|| parser.formula()).transpose()?;
        if condition.is_none() && parser.peek() != Token::End {
            return Err(parser.expected("`on`, `if` or the end of the rule").help(shape));
        }
        Ok(RuleSyntax {
            action: text[start..end].to_owned(),
            action_span: start..end,
            on,
            condition,
        })
    })
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token<'a>, Range<usize>)>,
    next: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn whole<T>(
        text: &'a str,
        start: usize,
        parse: impl FnOnce(&mut Self) -> Result<T, SyntaxError>,
    ) -> Result<T, SyntaxError> {
        let mut parser = Self { text, tokens: tokens(text, start)?, next: 0, depth: 0 };
        let parsed = parse(&mut parser)?;
        let error = || -> SyntaxError { parser.expected("an operator or the end") };
        match parser.peek() {
            Token::End => Ok(parsed),
            Token::Symbol(",") => Err(error().help("write decimals with a point, as in `1.5`")),
            Token::Symbol("!") => {
                Err(error().help("only dice explode, as in `d6!` or `dice(n, 6)!`"))
            }
            Token::Symbol(")") => Err(error().help("this bracket was never opened")),
            _ => Err(error()),
        }
    }

    fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    fn ahead(&self, places: usize) -> Token<'a> {
        self.tokens.get(self.next + places).map_or(Token::End, |(token, _)| *token)
    }

    fn span(&self) -> Range<usize> {
        self.tokens[self.next].1.clone()
    }

    /// From byte `start` to the end of the last token taken.
    fn span_from(&self, start: usize) -> Range<usize> {
        start..self.tokens[self.next - 1].1.end
    }

    fn take(&mut self, token: Token<'_>) -> bool {
        let found = self.peek() == token;
        self.next += usize::from(found);
        found
    }

    fn take_word(&mut self, word: &str) -> bool {
        self.take(Token::Word(word))
    }

    fn take_symbol(&mut self, symbol: &'static str) -> bool {
        self.take(Token::Symbol(symbol))
    }

    /// Takes the next token, which must be a name.
    fn word(&mut self, what: &str) -> Result<&'a str, SyntaxError> {
        let Token::Word(word) = self.peek() else { return Err(self.expected(what)) };
        self.next += 1;
        Ok(word)
    }

    /// The meaning of the next token, which is taken, if it is one of `choices`.
    fn take_one_of<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        let (Token::Word(text) | Token::Symbol(text)) = self.peek() else { return None };
        let &(_, meaning) = choices.iter().find(|(choice, _)| *choice == text)?;
        self.next += 1;
        Some(meaning)
    }

    fn close(&mut self, bracket: &'static str, opened: Range<usize>) -> Result<(), SyntaxError> {
        match self.peek() {
            _ if self.take_symbol(bracket) => Ok(()),
            Token::End => Err(SyntaxError::new(
                opened,
                format!("this bracket is never closed: add `{bracket}`"),
            )),
            _ => Err(self.expected(&format!("`{bracket}`"))),
        }
    }

    fn expected(&self, what: &str) -> SyntaxError {
        let message = match self.peek() {
            Token::End => format!("expected {what}, but the text ends here"),
            _ => format!("expected {what}, but found `{}`", &self.text[self.span()]),
        };
        let error = SyntaxError::new(self.span(), message);
        if self.is_at_die_after_count() { error.help(DICE_CALL) } else { error }
    }

    /// True at the `d` of `(level)d6`, `level d6` and `(n)d(sides)`.
    fn is_at_die_after_count(&self) -> bool {
        let is_die = match self.peek() {
            Token::Dice(_) | Token::Word(_) => self.text[self.span()].starts_with(['d', 'D']),
            _ => false,
        };
        let is_dice = matches!(self.peek(), Token::Dice(_) | Token::Word("d" | "D"));
        let before = self.next.checked_sub(1).map(|before| &self.tokens[before]);
        before.is_some_and(|(token, span)| {
            let is_glued = span.end == self.span().start && is_die;
            matches!(token, Token::Symbol(")" | "]") | Token::Word(_) | Token::Number(_))
                && (is_dice || is_glued)
        })
    }

    fn nested<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<T, SyntaxError>,
    ) -> Result<T, SyntaxError> {
        if self.depth == DEEPEST {
            let error =
                SyntaxError::new(self.span(), "this formula nests past the limit of 200 levels");
            return Err(error.help("split it up with `let`"));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }
}
