//! The formula language: text to [`syntax`], and then resolved and folded to an [`Expr`].

mod expr;
mod operators;
mod parse;
mod range;
mod selector;
pub(crate) mod syntax;
mod token;
mod vocabulary;

pub(crate) use crate::number;
pub(crate) use expr::{
    Attribute, Expr, Formula, Global, Leaf, LookupGrid, Random, Registers, Role, Who,
};
pub(crate) use operators::{Binary, Comparison, Problem, Unary, kth_highest, position};
pub(crate) use parse::{parse_formula, parse_rule, parse_selector};
pub(crate) use range::TypedRange;
pub(crate) use selector::{Aggregate, Extreme, Fold, Group, Life, Selector, Take};
pub(crate) use token::{is_identifier, is_reserved, rerolled_dice};
pub(crate) use vocabulary::Vocabulary;
