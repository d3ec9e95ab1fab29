//! What a program tells the world outside it, and how that reaches an observer.

use super::battle::{Choice, Obstacle};
use super::{Compiled, Mark, Note, Observer, Phase, State};
use crate::ids::{AbilityId, ColumnId, EffectId, MoveId, OddsId, RuleId, TeamId, UnitId};
use crate::model::{Event, Model};
use crate::number;
use crate::program::{Host, MessageId};

macro_rules! messages {
    ($($name:ident,)*) => {
        /// Most are the [`Mark`], [`Note`] or [`Obstacle`] of the same name, and carry its fields in order.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Message { $($name,)* }

        const MESSAGES: &[Message] = &[$(Message::$name,)*];
    };
}

messages! {
    Ruled, Used, Fizzled, Tried, Blow, Healed, Odds, IdleRound,
    TurnBegan, Held, Gained, Entered,
    Round, Initiative, Rest, Wave, Acting, Triggered, Adjusted, Done, Aimed, Stored, Applied, Resisted, Removed, Expired, Fell, Revived,
    Advanced, Moved, Summoned, NoRoom, Replaced, Drew, Discarded, Shuffled, AddedCards, Landing,
    SayText, SayName, SayNumber, SayWord, SayUnknown, Said,
    NotInHand, Blocked, Cooldown, Requires, Cost, NoTarget,
    Choice, Metric,
}

impl From<Message> for MessageId {
    fn from(message: Message) -> Self {
        Self(message as u32)
    }
}

/// What the questions put to a program have brought back.
#[derive(Clone, Debug, Default)]
pub(super) struct Replies {
    pub(super) choices: Vec<Choice>,
    pub(super) obstacle: Option<Obstacle>,
    pub(super) metrics: Vec<(usize, f64)>,
    /// The words of a `say` so far.
    text: String,
}

pub(super) struct Receiver<'a, O> {
    pub(super) model: &'a Model,
    pub(super) compiled: &'a Compiled,
    pub(super) phase: Phase,
    pub(super) observer: &'a mut O,
    pub(super) replies: &'a mut Replies,
}

impl<O: Observer> Host for Receiver<'_, O> {
    #[inline]
    fn receive(&mut self, message: MessageId, numbers: &[f64], memory: &[u64]) {
        let state =
            State { model: self.model, storage: &self.compiled.storage, memory, phase: self.phase };
        let (id, flag) =
            (|place: usize| numbers[place] as u32, |place: usize| numbers[place] != 0.0);
        let (ability, amount) = (AbilityId(id(0)), |place: usize| numbers[place] as u64);
        let row = |place: usize| self.model.unit(UnitId(id(place))).row;
        let mark = match MESSAGES[message.index()] {
            Message::Ruled => Mark::Ruled(RuleId(id(0))),
            Message::Used => Mark::Used(ability),
            Message::Fizzled => Mark::Fizzled(ability),
            Message::Tried => Mark::Tried { ability, target: UnitId(id(1)), hit: flag(2) },
            Message::Blow => Mark::Blow {
                ability,
                dealer: UnitId(id(1)),
                victim: UnitId(id(2)),
                rows: [row(1), row(2)],
                amount: amount(3),
                taken: amount(4),
            },
            Message::Healed => Mark::Healed {
                ability,
                unit: UnitId(id(1)),
                row: row(1),
                amount: amount(2),
                excess: amount(3),
            },
            Message::IdleRound => Mark::IdleRound,
            Message::Odds => Mark::Odds { odds: OddsId(id(0)), above_one: flag(1) },
            Message::TurnBegan => Mark::TurnBegan(row(0)),
            Message::Held => Mark::Held { row: row(0), effect: EffectId(id(1)) },
            Message::Gained => Mark::Gained { row: row(0), effect: EffectId(id(1)) },
            Message::Entered => Mark::Entered {
                team: TeamId(id(0)),
                wave: state.wave(TeamId(id(0))) as u32,
                hp_share: state.hp_share(TeamId(0)).to_bits(),
            },
            other => return self.note(other, numbers, state),
        };
        self.observer.mark(mark, state);
    }
}

impl<O: Observer> Receiver<'_, O> {
    #[inline(never)]
    fn note(&mut self, message: Message, numbers: &[f64], state: State<'_>) {
        let [first, second] = [numbers[0] as u32, numbers[1] as u32];
        let (unit, effect) = (UnitId(first), EffectId(second));
        let text;
        let note = match message {
            Message::Round => Note::Round,
            Message::Initiative => Note::Initiative,
            Message::Rest => Note::Rest,
            Message::Wave => Note::Wave(TeamId(first)),
            Message::Triggered => {
                Note::Triggered { holder: unit, event: Event::NAMES[second as usize].1 }
            }
            Message::Adjusted => Note::Adjusted { was: numbers[0], amount: numbers[1] },
            Message::Acting => Note::Acting(unit),
            Message::Done => Note::Done,
            Message::Aimed => Note::Aimed(unit),
            Message::Stored => Note::Stored {
                unit,
                column: ColumnId(second),
                was: numbers[2],
                paid: numbers[3] != 0.0,
            },
            Message::Applied => Note::Applied { unit, effect },
            Message::Resisted => Note::Resisted { unit, effect },
            Message::Removed => Note::Removed { unit, effect },
            Message::Expired => Note::Expired { unit, effect },
            Message::Fell => Note::Fell(unit),
            Message::Revived => Note::Revived(unit),
            Message::Advanced => Note::Advanced { unit, was: numbers[1] },
            Message::Moved => Note::Moved(unit),
            Message::Summoned => Note::Summoned(unit),
            Message::NoRoom => Note::NoRoom(unit),
            Message::Replaced => Note::Replaced { unit, newcomer: UnitId(second) },
            Message::Drew => Note::Drew { unit, card: MoveId(second) },
            Message::Discarded => Note::Discarded { unit, card: MoveId(second) },
            Message::Shuffled => Note::Shuffled(unit),
            Message::AddedCards => {
                Note::AddedCards { unit, card: MoveId(second), copies: numbers[2] as u32 }
            }
            Message::Landing => Note::Landing,
            Message::Said => {
                text = std::mem::take(&mut self.replies.text);
                Note::Said { target: unit, text: &text }
            }
            other => return self.reply(other, numbers),
        };
        self.observer.note(note, state);
    }

    fn reply(&mut self, message: Message, numbers: &[f64]) {
        let (Replies { choices, obstacle, metrics, text }, first) =
            (&mut *self.replies, numbers[0] as u32);
        match message {
            Message::SayText => *text += &self.compiled.texts[first as usize],
            Message::SayName => *text += &self.model.unit(UnitId(first)).name,
            Message::SayNumber => *text += &number::show(numbers[0]),
            Message::SayWord => *text += self.model.vocabulary.word(numbers[0]),
            Message::NotInHand => *obstacle = Some(Obstacle::NotInHand),
            Message::SayUnknown => *text += "?",
            Message::Blocked => *obstacle = Some(Obstacle::Blocked(EffectId(first))),
            Message::Cooldown => *obstacle = Some(Obstacle::Cooldown),
            Message::Requires => *obstacle = Some(Obstacle::Requires),
            Message::Cost => {
                *obstacle = Some(Obstacle::Cost { column: ColumnId(first), amount: numbers[1] })
            }
            Message::NoTarget => *obstacle = Some(Obstacle::NoTarget),
            Message::Choice => {
                choices.push(Choice {
                    action: MoveId(first),
                    target: (numbers[1] as u32).checked_sub(1).map(UnitId),
                });
            }
            Message::Metric => metrics.push((first as usize, numbers[1])),
            _ => unreachable!("marks and notes have been dealt with"),
        }
    }
}
