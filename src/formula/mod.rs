//! The formula language: text to [`syntax`], resolved and folded to an [`Expr`], compiled to a [`Formula`].

mod code;
mod expr;
pub(crate) mod number;
mod operators;
mod parse;
mod range;
mod selector;
pub(crate) mod syntax;
mod token;

pub(crate) use code::{Formula, Instruction, Registers};
pub(crate) use expr::{Expr, Gauge, Leaf, Random, Role, Who};
pub(crate) use operators::{Binary, Comparison, Problem, Unary, kth_highest, position};
pub(crate) use parse::{parse_formula, parse_rule, parse_selector};
pub(crate) use range::TypedRange;
pub(crate) use selector::{Aggregate, Extreme, Fold, Group, Life, OneOfTeam, Selector, Take};
pub(crate) use token::{is_identifier, is_reserved};
