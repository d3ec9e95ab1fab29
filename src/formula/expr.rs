//! A formula with its names resolved. The constructors fold whatever is constant.

use std::sync::Arc;

use super::{Aggregate, Binary, Problem, Unary, kth_highest, number, position};
use crate::chance::DicePool;
use crate::ids::{ColumnId, EffectId, OddsId, SiteId, StatId, TableId, TagId, UnitId, VariableId};

/// An expression, and where it is written.
#[derive(Clone, Debug)]
pub(crate) struct Formula {
    pub(crate) expr: Arc<Expr>,
    pub(crate) site: SiteId,
}

impl Formula {
    pub(crate) fn constant(&self) -> Option<f64> {
        self.expr.constant()
    }

    /// Its value, if it is a constant or only reads one of the actor's columns.
    pub(crate) fn plain_value(&self, cell: impl FnOnce(ColumnId) -> f64) -> Option<f64> {
        match *self.expr {
            Expr::Leaf(Leaf::Stat(Who::ACTOR, column)) => Some(cell(column)),
            _ => self.constant(),
        }
    }
}

/// Numbers the variables of one model.
#[derive(Debug, Default)]
pub(crate) struct Registers(usize);

impl Registers {
    pub(crate) fn fresh(&mut self) -> VariableId {
        self.0 += 1;
        VariableId::new(self.0 - 1)
    }
}

/// A part that a unit plays in the steps under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Actor,
    Target,
    Source,
    It,
    /// An event's second unit, whoever the target is.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Who {
    Role(Role),
    Unit(UnitId),
}

impl Who {
    pub(crate) const ACTOR: Self = Self::Role(Role::Actor);
}

/// Something about the battle that is not a unit's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Global {
    Round,
    Wave,
    Won,
    Dealt,
    Time,
}

/// Something about a unit that the engine keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Attribute {
    Place,
    /// The unit's speed gauge, as a share of a full one.
    Gauge,
    Acting,
    /// It is in the team of this unit.
    AllyOf(Who),
}

/// A value read straight from the battle or its dice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Leaf {
    Stat(Who, ColumnId),
    Stacks(Who, EffectId),
    /// The unit's kind, counted from 1.
    Kind(Who),
    Attribute(Who, Attribute),
    /// Whether the action or the blow behind the event has the tag.
    ActionTag(TagId),
    Global(Global),
    Roll(DicePool),
}

impl Leaf {
    /// The unit whose stat this is.
    pub(crate) fn owner(self) -> Option<Who> {
        if let Self::Stat(who, _) = self { Some(who) } else { None }
    }
}

/// A roll whose odds are themselves worked out. Each takes two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Random {
    Dice,
    ExplodingDice,
    Between,
    /// `chance(p)` is one try.
    Successes(Option<OddsId>),
}

#[derive(Clone, Debug)]
pub(crate) enum Expr {
    Constant(f64),
    /// A constant that cannot be worked out. It is an error only if it is reached.
    Fail(Problem),
    Variable(VariableId),
    Leaf(Leaf),
    /// A base value under its holder's effects.
    Modified(Who, StatId, Box<Expr>),
    Unary(Unary, Box<Expr>),
    Chain(Box<Expr>, Vec<(Binary, Expr)>),
    /// `and` (stopping at false) or `or` (stopping at true).
    Logic {
        stop_at: bool,
        terms: Vec<Expr>,
    },
    If(Box<[Expr; 3]>),
    Choose(Box<Expr>, Vec<Expr>),
    Item(Box<Expr>, Arc<[f64]>),
    Large(Box<Expr>, Vec<Expr>),
    Random(Random, Box<[Expr; 2]>),
    Aggregate(Arc<Aggregate>),
    /// Works out the first once, into the register, for the second to read.
    Bind(VariableId, Box<[Expr; 2]>),
    /// The cell with these headings.
    Lookup(Arc<LookupGrid>, Box<[Expr; 2]>),
    /// Marks a value as a word. It is only ever outermost, and only until the formula is compiled.
    Word(Box<Expr>),
}

/// The part of a table that one lookup can reach.
#[derive(Debug)]
pub(crate) struct LookupGrid {
    pub(crate) table: TableId,
    /// The headings of the rows, and then those of the columns.
    pub(crate) headings: [Vec<f64>; 2],
    pub(crate) are_words: [bool; 2],
    /// Row by row.
    pub(crate) cells: Vec<Option<Expr>>,
}

impl LookupGrid {
    pub(crate) fn cell(&self, keys: [f64; 2]) -> Result<&Expr, Problem> {
        let find = |axis: usize| -> Option<usize> {
            self.headings[axis].iter().position(|&heading| number::equal(heading, keys[axis]))
        };
        let cell = || self.cells[find(0)? * self.headings[1].len() + find(1)?].as_ref();
        cell().ok_or(self.no_cell(keys))
    }

    pub(crate) fn no_cell(&self, keys: [f64; 2]) -> Problem {
        Problem::NoCell { table: self.table, keys, are_words: self.are_words }
    }
}

impl From<Result<f64, Problem>> for Expr {
    fn from(result: Result<f64, Problem>) -> Self {
        result.map_or_else(Self::Fail, Self::Constant)
    }
}

/// The children of an expression, shared or mutable, so that they are listed once.
macro_rules! children {
    ($expr:expr, $iter:ident, $($borrow:tt)+) => {
        match $expr {
            Expr::Constant(_) | Expr::Fail(_) | Expr::Variable(_) | Expr::Leaf(_) | Expr::Aggregate(_) => Vec::new(),
            Expr::Modified(_, _, inner) | Expr::Unary(_, inner) | Expr::Item(inner, _) | Expr::Word(inner) => vec![$($borrow)+ **inner],
            Expr::Chain(first, rest) => rest.$iter().map(|(_, term)| term).chain([$($borrow)+ **first]).collect(),
            Expr::Logic { terms, .. } => terms.$iter().collect(),
            Expr::If(parts) => parts.$iter().collect(),
            Expr::Choose(first, rest) | Expr::Large(first, rest) => rest.$iter().chain([$($borrow)+ **first]).collect(),
            Expr::Random(_, pair) | Expr::Bind(_, pair) | Expr::Lookup(_, pair) => pair.$iter().collect(),
        }
    };
}

impl Expr {
    pub(crate) fn constant(&self) -> Option<f64> {
        match *self {
            Self::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub(crate) fn word_if(self, is_word: bool) -> Self {
        if is_word { Self::Word(self.into()) } else { self }
    }

    /// The plain value, and whether it is a word.
    pub(crate) fn split_word(self) -> (Self, bool) {
        match self {
            Self::Word(value) => (*value, true),
            number => (number, false),
        }
    }

    pub(crate) fn lookup(grid: Arc<LookupGrid>, keys: [Self; 2]) -> Self {
        match keys {
            [Self::Constant(row), Self::Constant(column)] => {
                grid.cell([row, column]).map_or_else(Self::Fail, Self::clone)
            }
            keys => Self::Lookup(grid, keys.into()),
        }
    }

    pub(crate) fn unary(operator: Unary, operand: Self) -> Self {
        match operand {
            Self::Constant(value) => operator.apply(value).into(),
            Self::Fail(_) => operand,
            _ => Self::Unary(operator, operand.into()),
        }
    }

    pub(crate) fn binary(self, operator: Binary, right: Self) -> Self {
        match (self, right) {
            (Self::Constant(left), Self::Constant(right)) => operator.apply(left, right).into(),
            (fail @ Self::Fail(_), _) | (Self::Constant(_), fail @ Self::Fail(_)) => fail,
            (Self::Chain(first, mut rest), right) => {
                rest.push((operator, right));
                Self::Chain(first, rest)
            }
            (left, right) => Self::Chain(left.into(), vec![(operator, right)]),
        }
    }

    pub(crate) fn logic(stop_at: bool, mut terms: Vec<Self>) -> Self {
        terms.retain(|term| term.constant().is_none_or(|value| (value != 0.0) == stop_at));
        match terms.first() {
            None => Self::Constant(f64::from(!stop_at)),
            Some(Self::Constant(_)) => Self::Constant(f64::from(stop_at)),
            Some(&Self::Fail(problem)) => Self::Fail(problem),
            Some(_) => Self::Logic { stop_at, terms },
        }
    }

    pub(crate) fn either(condition: Self, then: Self, otherwise: Self) -> Self {
        match condition {
            Self::Constant(0.0) => otherwise,
            Self::Constant(_) => then,
            Self::Fail(_) => condition,
            _ => Self::If([condition, then, otherwise].into()),
        }
    }

    pub(crate) fn choose(index: Self, mut options: Vec<Self>) -> Self {
        match index {
            Self::Constant(index) => {
                position(index, options.len()).map_or_else(Self::Fail, |at| options.swap_remove(at))
            }
            Self::Fail(_) => index,
            _ => Self::Choose(index.into(), options),
        }
    }

    pub(crate) fn item(index: Self, list: Arc<[f64]>) -> Self {
        match index {
            Self::Constant(index) => position(index, list.len()).map(|at| list[at]).into(),
            Self::Fail(_) => index,
            _ => Self::Item(index.into(), list),
        }
    }

    pub(crate) fn large(k: Self, values: Vec<Self>) -> Self {
        let constants: Option<Vec<f64>> = values.iter().map(Self::constant).collect();
        match (k.constant(), constants) {
            (Some(k), Some(mut values)) => kth_highest(k, &mut values).into(),
            _ => Self::Large(k.into(), values),
        }
    }

    fn children(&self) -> Vec<&Self> {
        children!(self, iter, &)
    }

    /// Visits every part. An aggregate's own formulas are already compiled, and are not entered.
    pub(crate) fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.walk(visit));
    }

    pub(crate) fn size(&self) -> usize {
        1 + self.children().into_iter().map(Self::size).sum::<usize>()
    }

    pub(crate) fn depth(&self) -> usize {
        1 + self.children().into_iter().map(Self::depth).max().unwrap_or(0)
    }

    pub(crate) fn rolls(&self) -> bool {
        matches!(self, Self::Leaf(Leaf::Roll(_)) | Self::Random(..))
            || matches!(self, Self::Lookup(grid, _) if grid.cells.iter().flatten().any(Self::rolls))
            || self.children().into_iter().any(Self::rolls)
    }

    /// True if the value is sure to be 0 or 1.
    pub(crate) fn is_condition(&self) -> bool {
        match self {
            Self::Logic { .. }
            | Self::Unary(Unary::Not, _)
            | Self::Leaf(Leaf::Global(Global::Won) | Leaf::ActionTag(_))
            | Self::Leaf(Leaf::Attribute(_, Attribute::Acting | Attribute::AllyOf(_))) => true,
            Self::Chain(_, rest) => matches!(rest.last(), Some((Binary::Compare(_), _))),
            Self::Random(Random::Successes(_), pair) => pair[0].constant() == Some(1.0),
            Self::Bind(_, pair) => pair[1].is_condition(),
            _ => false,
        }
    }

    /// Makes a stat's formula read the stats of `who`.
    pub(crate) fn belong_to(&mut self, who: Who) {
        if let Self::Leaf(Leaf::Stat(owner, _)) = self {
            *owner = who;
        }
        let children: Vec<&mut Self> = children!(self, iter_mut, &mut);
        children.into_iter().for_each(|child| child.belong_to(who));
    }
}
