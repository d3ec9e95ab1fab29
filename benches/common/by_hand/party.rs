//! `party.toml`.

use std::ops::Range;

use super::{Dice, Ending, MAX_ROUNDS};

struct Sheet {
    hp: i32,
    ac: i32,
    dex: i32,
    aim: i32,
    weapon: (u32, u32),
    bonus: i32,
}

const ORC: Sheet = Sheet { hp: 45, ac: 13, dex: 1, aim: 5, weapon: (1, 12), bonus: 3 };
const SHEETS: [Sheet; 9] = [
    Sheet { hp: 44, ac: 18, dex: 1, aim: 6, weapon: (1, 8), bonus: 4 },
    Sheet { hp: 33, ac: 15, dex: 4, aim: 7, weapon: (3, 6), bonus: 4 },
    Sheet { hp: 38, ac: 17, dex: 0, aim: 5, weapon: (1, 6), bonus: 3 },
    Sheet { hp: 27, ac: 13, dex: 2, aim: 6, weapon: (1, 10), bonus: 0 },
    ORC,
    ORC,
    ORC,
    Sheet { hp: 110, ac: 11, dex: -1, aim: 6, weapon: (2, 8), bonus: 4 },
    Sheet { hp: 40, ac: 12, dex: 2, aim: 4, weapon: (1, 6), bonus: 1 },
];
const HEROES: Range<usize> = 0..4;
const BAND: Range<usize> = 4..9;
const FIGHTER: usize = 0;
const CLERIC: usize = 2;
const WIZARD: usize = 3;
const SHAMAN: usize = 8;

#[derive(Default)]
struct Skirmish {
    hp: [i32; 9],
    taken: [i32; 9],
    poison: [u8; 9],
    slots: [u8; 9],
    /// Of the heroes, then of the band.
    standing: [usize; 2],
    venom_ready: usize,
}

impl Skirmish {
    fn wound(&mut self, unit: usize, damage: i32) {
        let lost = damage.min(self.hp[unit]);
        self.standing[usize::from(unit >= BAND.start)] -=
            usize::from(lost > 0 && lost == self.hp[unit]);
        self.hp[unit] -= lost;
        self.taken[unit] += lost;
    }

    fn weakest(&self, side: Range<usize>) -> usize {
        // Less 1, the 0 of a fallen unit wraps round to the highest value.
        side.min_by_key(|&unit| (self.hp[unit] - 1) as u32).unwrap_or_default()
    }

    fn random_hero(&self, dice: &mut Dice, must_be_healthy: bool) -> Option<usize> {
        let (mut heroes, mut found) = ([0; 8], 0);
        for hero in HEROES {
            heroes[found % 8] = hero;
            found +=
                usize::from((self.hp[hero] > 0) & !(must_be_healthy & (self.poison[hero] > 0)));
        }
        (found > 0).then(|| heroes[dice.d(found as u32) as usize - 1])
    }

    /// False if the unit is to attack instead.
    fn cast(&mut self, unit: usize, round: usize, dice: &mut Dice) -> bool {
        match unit {
            CLERIC if self.slots[unit] > 0 => {
                let patient = self.weakest(HEROES);
                if self.hp[patient] >= 14 {
                    return false;
                }
                self.hp[patient] = (self.hp[patient] + dice.pool(2, 8) + 3).min(SHEETS[patient].hp);
                self.slots[unit] -= 1;
            }
            WIZARD if self.slots[unit] > 0 && self.standing[1] >= 3 => {
                let heat = dice.pool(4, 6);
                for foe in BAND {
                    self.wound(foe, heat >> u8::from(dice.d(20) + SHEETS[foe].dex >= 14));
                }
                self.slots[unit] -= 1;
            }
            SHAMAN if round >= self.venom_ready => {
                let Some(hero) = self.random_hero(dice, true) else { return false };
                self.poison[hero] = if dice.d(20) <= 13 { 3 } else { 0 };
                self.venom_ready = round + 2;
            }
            _ => return false,
        }
        true
    }

    fn turn(&mut self, unit: usize, round: usize, dice: &mut Dice) {
        let Sheet { mut aim, weapon: (count, sides), bonus, .. } = SHEETS[unit];
        if self.poison[unit] > 0 {
            self.poison[unit] -= 1;
            aim -= 2;
            self.wound(unit, dice.d(4));
        }
        if self.hp[unit] == 0 || self.cast(unit, round, dice) {
            return;
        }
        let target = match HEROES.contains(&unit) {
            true => self.weakest(BAND),
            false => self.random_hero(dice, false).unwrap_or_default(),
        };
        for _ in 0..1 + u8::from(unit == FIGHTER) {
            let roll = dice.d(20);
            if roll >= (SHEETS[target].ac - aim).clamp(2, 20) {
                self.wound(target, dice.pool(count << u8::from(roll == 20), sides) + bonus);
            }
        }
    }
}

#[inline]
pub(crate) fn play(dice: &mut Dice) -> Ending<9> {
    let mut fight =
        Skirmish { hp: SHEETS.map(|sheet| sheet.hp), standing: [4, 5], ..Skirmish::default() };
    (fight.slots[CLERIC], fight.slots[WIZARD]) = (3, 2);
    // The unit's number is in the low bits, which breaks ties in listed order.
    let mut order: [usize; 9] =
        std::array::from_fn(|unit| ((40 - dice.d(20) - SHEETS[unit].dex) as usize) << 4 | unit);
    order.sort_unstable();
    for round in 1..=MAX_ROUNDS {
        for unit in order.map(|rank| rank & 15) {
            if fight.hp[unit] > 0 {
                fight.turn(unit, round, dice);
                if fight.standing.contains(&0) {
                    return Ending {
                        won: fight.standing[1] == 0,
                        rounds: round,
                        taken: fight.taken,
                    };
                }
            }
        }
    }
    Ending { won: false, rounds: MAX_ROUNDS, taken: fight.taken }
}
