//! Formulas, selectors and policy rules as written: parsed, with names not yet looked up.

use std::ops::Range;

use super::{Binary, Comparison, Extreme, Fold, Life, Unary};
use crate::chance::DicePool;

/// The deepest that brackets, calls and named formulas may nest.
pub(crate) const DEEPEST: usize = 200;

/// The remedy for dice that are written with a formula for their count or sides.
pub(crate) const DICE_CALL: &str = "for dice with a count or sides that are worked out, write `dice(count, sides)`, as in `dice(level, 6)`";

/// The remedy for a word such as `last`, `weakest` or `all` before a group.
pub(crate) const SELECTOR_WORDS: &str = "only a count, `random`, `first`, `other`, `fallen`, `benched` or `any` can stand \
    before a group. `enemies` takes them all, and `by` picks by a stat: `enemy by lowest it.hp` for the weakest, \
    or `enemy by highest it.rank` for the last, if each unit has a stat `rank`";

/// A mistake in a stretch of a formula's text.
#[derive(Clone, Debug)]
pub(crate) struct SyntaxError {
    pub(crate) span: Range<usize>,
    pub(crate) message: String,
    pub(crate) help: Option<&'static str>,
}

impl SyntaxError {
    pub(super) fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None }
    }

    pub(super) fn help(self, remedy: &'static str) -> Self {
        Self { help: Some(remedy), ..self }
    }

    pub(super) fn moved_by(self, bytes: usize) -> Self {
        Self { span: self.span.start + bytes..self.span.end + bytes, ..self }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Syntax {
    pub(crate) form: Form,
    pub(crate) span: Range<usize>,
}

/// Runs of operators are lists, so that a long formula is not a deep one.
#[derive(Clone, Debug)]
pub(crate) enum Form {
    Number(f64),
    /// Already divided by 100.
    Percent(f64),
    Dice(DicePool),
    Name(String),
    /// `'fire'`, which is a word whatever else has its name.
    Word(String),
    /// `owner.name`
    Field(String, String),
    /// `owner.hand.card`
    Held(String, String),
    /// `table[row, column]`, or `table[row].column`, where the column is a word.
    Cell(String, Box<[Syntax; 2]>),
    /// `list[index]`
    Item(String, Box<Syntax>),
    Call(String, Vec<Syntax>),
    Aggregate(Fold, Box<SelectorSyntax>, Option<Box<Syntax>>),
    Unary(Unary, Box<Syntax>),
    /// Worked out from left to right.
    Chain(Box<Syntax>, Vec<(Binary, Syntax)>),
    Compare(Box<Syntax>, Vec<(Comparison, Syntax)>),
    All(Vec<Syntax>),
    Any(Vec<Syntax>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum GroupWord {
    Myself,
    Target,
    Source,
    Enemies,
    Allies,
    Everyone,
    /// A team or a unit.
    Named(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Draw {
    Random,
    First,
}

#[derive(Clone, Debug)]
pub(crate) struct SelectorSyntax {
    /// How many it takes; all if absent. `enemy` is `1 enemies`.
    pub(crate) count: Option<Syntax>,
    pub(crate) draw: Option<Draw>,
    pub(crate) other: bool,
    pub(crate) life: Life,
    pub(crate) group: GroupWord,
    pub(crate) group_span: Range<usize>,
    pub(crate) filter: Option<Syntax>,
    pub(crate) by: Option<(Extreme, Syntax)>,
    pub(crate) weight: Option<Syntax>,
}

impl SelectorSyntax {
    pub(crate) fn all_of(group: GroupWord, group_span: Range<usize>) -> Self {
        let (count, draw, filter, by, weight) = (None, None, None, None, None);
        Self {
            count,
            draw,
            other: false,
            life: Life::Living,
            group,
            group_span,
            filter,
            by,
            weight,
        }
    }
}

/// `ACTION [on SELECTOR] [if CONDITION]`
#[derive(Clone, Debug)]
pub(crate) struct RuleSyntax {
    pub(crate) action: String,
    pub(crate) action_span: Range<usize>,
    pub(crate) on: Option<SelectorSyntax>,
    pub(crate) condition: Option<Syntax>,
}
