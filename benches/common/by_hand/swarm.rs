//! `swarm.toml`: many small units, and attacks on several at once. Units 0 to 19 are the town's.

use super::{Dice, Ending, MAX_ROUNDS};

const UNITS: usize = 54;
const SLINGERS: usize = 12;
const MAGES: usize = 18;
const GOBLINS: usize = 20;
const BOMBERS: usize = 48;

fn max_hp(unit: usize) -> i32 {
    match unit {
        ..SLINGERS => 16,
        SLINGERS..MAGES => 10,
        MAGES..GOBLINS => 9,
        GOBLINS..BOMBERS => 11,
        _ => 6,
    }
}

fn armour(unit: usize) -> i32 {
    (unit < SLINGERS).into()
}

struct Melee {
    hp: [i32; UNITS],
    /// Each side's living units, in no order, and where each unit is in its list.
    living: [[u8; UNITS]; 2],
    places: [u8; UNITS],
    standing: [usize; 2],
}

impl Melee {
    fn swap(&mut self, side: usize, a: usize, b: usize) {
        self.living[side].swap(a, b);
        for place in [a, b] {
            self.places[usize::from(self.living[side][place])] = place as u8;
        }
    }

    /// Up to `N` different living units of a side, in listed order.
    fn draw<const N: usize>(
        &mut self,
        side: usize,
        dice: &mut Dice,
    ) -> impl Iterator<Item = usize> + use<N> {
        let (mut drawn, count) = ([usize::MAX; N], self.standing[side].min(N));
        for (place, unit) in drawn.iter_mut().enumerate().take(count) {
            self.swap(side, place, place + dice.below(self.standing[side] - place));
            *unit = self.living[side][place].into();
        }
        for last in (1..N).rev() {
            for place in 0..last {
                let (a, b) = (drawn[place], drawn[place + 1]);
                (drawn[place], drawn[place + 1]) = (a.min(b), a.max(b));
            }
        }
        drawn.into_iter().take(count)
    }

    #[inline(always)]
    fn wound(&mut self, unit: usize, damage: i32, dice: &mut Dice) {
        self.hp[unit] = (self.hp[unit] - damage).max(0);
        if self.hp[unit] == 0 {
            self.fall(unit, dice);
        }
    }

    fn fall(&mut self, unit: usize, dice: &mut Dice) {
        let side = usize::from(unit >= GOBLINS);
        self.standing[side] -= 1;
        self.swap(side, self.places[unit].into(), self.standing[side]);
        if unit >= BOMBERS {
            for victim in self.draw::<2>(0, dice) {
                self.wound(victim, dice.d(6) - armour(victim), dice);
            }
        }
    }

    fn turn(&mut self, unit: usize, round: usize, dice: &mut Dice) {
        match unit {
            MAGES..GOBLINS if round == 1 => {
                for foe in GOBLINS..UNITS {
                    if self.hp[foe] > 0 && self.hp[unit] > 0 {
                        self.wound(foe, dice.d(3) - 1, dice);
                    }
                }
            }
            SLINGERS..GOBLINS => {
                for foe in self.draw::<3>(1, dice) {
                    if self.hp[unit] > 0 && dice.percent(50) {
                        self.wound(foe, dice.d(4), dice);
                    }
                }
            }
            _ => {
                let side = usize::from(unit < GOBLINS);
                let aim =
                    70 - 10 * usize::from(unit >= GOBLINS) - 20 * usize::from(unit >= BOMBERS);
                if dice.percent(aim) {
                    let foe = self.living[side][dice.below(self.standing[side])].into();
                    self.wound(foe, dice.d(6) + 1 - armour(foe), dice);
                }
            }
        }
    }
}

#[inline]
pub(crate) fn play(dice: &mut Dice) -> Ending<UNITS> {
    let mut fight = Melee {
        hp: std::array::from_fn(max_hp),
        living: [0, GOBLINS].map(|first| std::array::from_fn(|place| (first + place) as u8)),
        places: std::array::from_fn(|unit| unit.checked_sub(GOBLINS).unwrap_or(unit) as u8),
        standing: [GOBLINS, UNITS - GOBLINS],
    };
    let mut order: [usize; UNITS] = std::array::from_fn(|unit| unit);
    (1..UNITS).for_each(|last| order.swap(last, dice.below(last + 1)));
    let mut rounds = 0;
    while !fight.standing.contains(&0) && rounds < MAX_ROUNDS {
        rounds += 1;
        for &unit in &order {
            if fight.hp[unit] > 0 {
                fight.turn(unit, rounds, dice);
                if fight.standing.contains(&0) {
                    break;
                }
            }
        }
    }
    let won = fight.standing[0] > 0 && fight.standing[1] == 0;
    Ending { won, rounds, taken: std::array::from_fn(|unit| max_hp(unit) - fight.hp[unit]) }
}
