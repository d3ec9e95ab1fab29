//! Mistakes in a scenario that show only in battle.

use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::formula::Problem;
use crate::ids::SiteId;
use crate::model::Model;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fault {
    pub(crate) site: SiteId,
    pub(crate) cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    Formula(Problem),
    EndlessTurn,
    EndlessRest,
    TooManyRepeats,
    TooManyTurns,
    TooManySteps,
    TooDeep,
    TooManyTurnsAtOnce,
    TooManyWaiting,
    TooManyCards,
    TooManySummons,
}

impl From<Problem> for Cause {
    fn from(problem: Problem) -> Self {
        Self::Formula(problem)
    }
}

impl Cause {
    /// The same cause, with the numbers that a battle found.
    pub(super) fn with(self, [first, second]: [f64; 2]) -> Self {
        let Self::Formula(problem) = self else { return self };
        Self::Formula(match problem {
            Problem::OutOfRange { length, .. } => Problem::OutOfRange { index: first, length },
            Problem::NotWhole(_) => Problem::NotWhole(first),
            Problem::Negative(_) => Problem::Negative(first),
            Problem::NoSides(_) => Problem::NoSides(first),
            Problem::TooManyDice(_) => Problem::TooManyDice(first),
            Problem::Reversed(..) => Problem::Reversed(first, second),
            Problem::NoCell { table, are_words, .. } => {
                Problem::NoCell { table, keys: [first, second], are_words }
            }
            Problem::DivisionByZero | Problem::TooLarge | Problem::NotReal => problem,
        })
    }
}

impl Fault {
    pub(crate) fn explain(self, model: &Model) -> Diagnostic {
        let limit =
            |message: &str, remedy: &'static str| -> (String, &str) { (message.into(), remedy) };
        let (message, remedy) = match self.cause {
            Cause::Formula(problem) => problem.explain(&model.vocabulary),
            Cause::EndlessTurn => limit(
                "a turn went past the limit of 10,000 actions",
                "give the action a `cost`, a `cooldown` or a `requires` that stops it, since `again` or `actions_per_turn` lets it go on",
            ),
            Cause::EndlessRest => limit(
                "a unit's rest went past the limit of 10,000 actions",
                "give the rule a condition that stops holding, such as `hp < max_hp`",
            ),
            Cause::TooManyRepeats => {
                limit("this is past the limit of 10,000 repeats", "cap it with `min`")
            }
            Cause::TooManyTurns => limit(
                "this is past the limit of 1,000,000 turns",
                "leave `turns` out for an effect that lasts for ever",
            ),
            Cause::TooManySteps => limit(
                "the battle went past the limit of 100,000,000 steps",
                "lower `rules.max_rounds`, or the `repeat` of the action",
            ),
            Cause::TooDeep => limit(
                "triggers or uses set each other off past the limit of 64 deep",
                "break the chain with a `when` or a `cooldown`",
            ),
            Cause::TooManyTurnsAtOnce => limit(
                "units went past the limit of 10,000 turns at one instant",
                "give the action with `advance` a `cost`, a `cooldown` or a `requires` that stops it",
            ),
            Cause::TooManyWaiting => limit(
                "this goes past the limit of 100,000 blows and changes that wait to take effect together",
                "lower the `repeat` of the action, or field fewer units",
            ),
            Cause::TooManyCards => limit(
                "a unit went past the limit of 10,000 cards",
                "add fewer, or give the card `exhaust = true`",
            ),
            Cause::TooManySummons => limit(
                "too many fallen copies of this unit are still needed: they fell in this turn, or their effects go on",
                "raise the team's `max_units`, which makes room for twice as many and 8 more, or give those effects `turns`",
            ),
        };
        model.sites[self.site.index()].error(message).help(remedy).of_kind(ErrorKind::Battle)
    }
}
