//! The grammar of selectors.

use super::Parser;
use crate::formula::syntax::{
    Draw, Form, GroupWord, SELECTOR_WORDS, SelectorSyntax, Syntax, SyntaxError,
};
use crate::formula::token::{Token, is_keyword};
use crate::formula::{Extreme, Life};

const SHAPE: &str = "a selector is `self`, `target`, `source`, or `[COUNT] [random|first] [other] [fallen|benched|any] GROUP \
    [where CONDITION] [by lowest|highest FORMULA | weighted FORMULA]`, with a GROUP such as `enemy`, `allies` or a unit's name";

impl Parser<'_> {
    pub(super) fn selector(&mut self) -> Result<SelectorSyntax, SyntaxError> {
        let span = self.span();
        let single = [
            ("self", &GroupWord::Myself),
            ("target", &GroupWord::Target),
            ("source", &GroupWord::Source),
        ];
        if self.ahead(1) != Token::Symbol(".")
            && let Some(group) = self.take_one_of(&single)
        {
            return Ok(SelectorSyntax::all_of(group.clone(), span));
        }
        let mut count = self.starts_with_count().then(|| self.atom()).transpose()?;
        let draw = self.take_one_of(&[("random", Draw::Random), ("first", Draw::First)]);
        let other = self.take_word("other");
        let mut life = self
            .take_one_of(&[("fallen", Life::Fallen), ("any", Life::Any)])
            .unwrap_or(Life::Living);
        if life == Life::Living && self.is_before_group() && self.take_word("benched") {
            life = Life::Benched;
        }
        let group_span = self.span();
        let (group, is_singular) = self.group()?;
        if is_singular {
            if let Some(Syntax { form: Form::Name(word), span }) = count {
                let message = format!(
                    "`{word}` is not a selector's word, and as a count it needs the plural"
                );
                return Err(SyntaxError::new(span, message).help(SELECTOR_WORDS));
            }
            if count.as_ref().is_some_and(|count| !matches!(count.form, Form::Number(1.0))) {
                let error = SyntaxError::new(group_span, "a count needs the plural");
                return Err(error.help("write `enemies`, `allies` or `units`"));
            }
            count = Some(Syntax { form: Form::Number(1.0), span: group_span.clone() });
        }
        let filter = self.take_word("where").then(|| self.formula()).transpose()?;
        let by = self.take_word("by").then(|| self.ranking()).transpose()?;
        let keyword = self.span();
        let weight = self.take_word("weighted").then(|| self.formula()).transpose()?;
        if weight.is_some() && (by.is_some() || draw == Some(Draw::First)) {
            let error = SyntaxError::new(
                keyword,
                "`weighted` draws at random, so it excludes `by` and `first`",
            );
            return Err(error.help("write it as in `random enemy weighted it.aggro`"));
        }
        Ok(SelectorSyntax { count, draw, other, life, group, group_span, filter, by, weight })
    }

    fn starts_with_count(&self) -> bool {
        match (self.peek(), self.ahead(1)) {
            (Token::Number(_) | Token::Dice(_) | Token::Symbol("("), _) => true,
            (Token::Word(_), Token::Symbol("." | "[")) => true,
            // `benched allies` stays a count here, since a file may have a param of that name.
            (Token::Word("benched"), Token::Word("enemy" | "ally" | "unit")) => false,
            (Token::Word(word), _) => !is_keyword(word) && self.is_before_group(),
            _ => false,
        }
    }

    /// Whether the token after this one can still be a group, or a word before one.
    fn is_before_group(&self) -> bool {
        let ends_group = |token: Token<'_>| -> bool {
            matches!(
                token,
                Token::End | Token::Symbol("," | ")") | Token::Word("where" | "by" | "if")
            )
        };
        match self.ahead(1) {
            // As a clause, `weighted` has a formula after it.
            Token::Word("weighted") => match (self.ahead(2), self.ahead(3)) {
                (Token::Word("if"), Token::Symbol("(")) => {
                    self.has_comma_in_brackets(3) == Some(false)
                }
                (next, _) => ends_group(next),
            },
            next => matches!(next, Token::Word(_)) && !ends_group(next),
        }
    }

    /// Tells the function `if(a, b, c)` from a rule's `if (a)`. The bracket is so many tokens ahead.
    fn has_comma_in_brackets(&self, opening: usize) -> Option<bool> {
        let mut depth = 0;
        self.tokens[self.next + opening..].iter().find_map(|(token, _)| {
            match token {
                Token::Symbol("(" | "[") => depth += 1,
                Token::Symbol(")" | "]") => depth -= 1,
                Token::Symbol(",") if depth == 1 => return Some(true),
                _ => {}
            }
            (depth == 0).then_some(false)
        })
    }

    fn group(&mut self) -> Result<(GroupWord, bool), SyntaxError> {
        let group = match self.peek() {
            Token::Word(word @ ("enemy" | "enemies")) => (GroupWord::Enemies, word == "enemy"),
            Token::Word(word @ ("ally" | "allies")) => (GroupWord::Allies, word == "ally"),
            Token::Word(word @ ("unit" | "units")) => (GroupWord::Everyone, word == "unit"),
            Token::Word(word) if !is_keyword(word) => (GroupWord::Named(word.to_owned()), false),
            _ => return Err(self.expected("a group of units").help(SHAPE)),
        };
        self.next += 1;
        Ok(group)
    }

    fn ranking(&mut self) -> Result<(Extreme, Syntax), SyntaxError> {
        match self.take_one_of(&[("lowest", Extreme::Lowest), ("highest", Extreme::Highest)]) {
            Some(extreme) => Ok((extreme, self.formula()?)),
            None => Err(self.expected("`lowest` or `highest`")),
        }
    }
}
