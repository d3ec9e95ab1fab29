//! The order of turns: as listed, or by initiative.

use super::{Battle, Flow, Frame, Note, Observer};
use crate::chance::Chance;
use crate::formula::{Formula, Instruction, number};
use crate::ids::{TeamId, UnitId};
use crate::model::{Initiative, Model};

/// How a unit's initiative is found.
#[derive(Clone, Copy, Debug)]
pub(super) enum Score<'m> {
    Zero,
    /// A roll such as `d20 + 3` is so common that it is spared the interpreter.
    Die {
        sides: u64,
        bonus: i32,
    },
    Formula(&'m Formula),
}

impl<'m> Score<'m> {
    pub(super) fn of(model: &'m Model, unit: UnitId) -> Self {
        let Some(formula) = &model.kind_of(unit).initiative else { return Self::Zero };
        match formula.code[..] {
            [Instruction::Die(_, sides, bonus)] => Self::Die { sides, bonus },
            _ => Self::Formula(formula),
        }
    }
}

impl<C: Chance, O: Observer> Battle<'_, C, O> {
    /// Puts the units that are present in listed order.
    pub(super) fn line_up(&mut self) {
        for team in (0..self.model.teams.len()).map(TeamId::new) {
            let present = self.state.present(self.model, team);
            self.state.order.extend(present);
        }
    }

    #[inline(never)]
    pub(super) fn roll_initiative(&mut self, initiative: Initiative) -> Flow {
        self.ranked.clear();
        for place in 0..self.state.order.len() {
            let unit = self.state.order[place];
            let score = match self.scores[unit.index()] {
                Score::Zero => 0.0,
                Score::Die { sides, bonus } => self.die_roll(sides, bonus),
                Score::Formula(formula) => number::tidy(self.value(formula, &Frame::of(unit))?),
            };
            self.ranked.push((score, unit));
        }
        highest_first(&mut self.ranked);
        if initiative.random_ties {
            for tied in self.ranked.chunk_by_mut(|a, b| number::equal(a.0, b.0)) {
                self.chance.shuffle(tied);
            }
        }
        for (place, &(_, unit)) in self.state.order.iter_mut().zip(&self.ranked) {
            *place = unit;
        }
        self.note(Note::Initiative);
        Ok(())
    }
}

/// A stable sort. A few units are placed by counting, since the dice would decide every branch of a sort.
fn highest_first(ranked: &mut [(f64, UnitId)]) {
    const FEW: usize = 24;
    if ranked.len() > FEW {
        return ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    }
    let (mut scores, mut units) = ([f64::NEG_INFINITY; FEW], [UnitId(0); FEW]);
    for (place, &entry) in ranked.iter().enumerate() {
        (scores[place], units[place]) = entry;
    }
    let (all, mut filled) = (&scores[..ranked.len().next_multiple_of(4)], 0u32);
    for (&score, &unit) in scores.iter().zip(&units).take(ranked.len()) {
        let higher = all.iter().filter(|&&other| other > score).count();
        let place = higher + (filled >> higher).trailing_ones() as usize;
        filled |= 1 << place;
        ranked[place] = (score, unit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_scores_keep_their_order_however_many_units_there_are() {
        for count in 0..40 {
            let score = |unit: u32| f64::from(unit * 7 % 5) / 2.0 - 1.0;
            let mut ranked: Vec<_> = (0..count).map(|unit| (score(unit), UnitId(unit))).collect();
            let with = |wanted| ranked.iter().copied().filter(move |entry| entry.0 == wanted);
            let expected: Vec<_> = [1.0, 0.5, 0.0, -0.5, -1.0].into_iter().flat_map(with).collect();
            highest_first(&mut ranked);
            assert_eq!(ranked, expected);
        }
    }
}
