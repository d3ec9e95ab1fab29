//! Mistakes in a scenario that show only in battle.

use crate::diagnostic::Diagnostic;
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
            Problem::DivisionByZero | Problem::TooLarge | Problem::NotReal => problem,
        })
    }
}

impl Fault {
    pub(crate) fn explain(self, model: &Model) -> Diagnostic {
        let limit =
            |message: &str, remedy: &'static str| -> (String, &str) { (message.into(), remedy) };
        let (message, remedy) = match self.cause {
            Cause::Formula(problem) => problem.explain(),
            Cause::EndlessTurn => limit(
                "a turn went past the limit of 10,000 actions",
                "give the action with `again` a `cost`, a `cooldown` or a `requires` that stops it",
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
        };
        model.sites[self.site.index()].error(message).help(remedy)
    }
}
