//! `siege.toml`: waves, and effects that stack. Units 0 to 2 are the wardens.

use std::ops::Range;

use super::{Dice, Ending, MAX_ROUNDS};

const WARDENS: Range<usize> = 0..3;
const WAVES: [Range<usize>; 3] = [3..7, 7..10, 10..13];
const REAVER: usize = 0;
const ARCHER: usize = 1;
const HERBALIST: usize = 2;
const TROLL: usize = 10;

const MAX_HP: [i32; 13] = [150, 100, 110, 24, 24, 24, 24, 45, 45, 45, 190, 45, 45];
const POWER: [i32; 13] = [6, 4, 2, 3, 3, 3, 3, 2, 2, 2, 16, 2, 2];
const ARMOUR: [i32; 13] = [2, 0, 1, 0, 0, 0, 0, 1, 1, 1, 4, 1, 1];

#[derive(Clone, Copy, Default)]
struct Stacks {
    count: i32,
    turns: i32,
}

impl Stacks {
    fn add(&mut self, most: i32, turns: i32) {
        *self = Self { count: (self.count + 1).min(most), turns };
    }

    fn count_down(&mut self) {
        self.turns -= 1;
        self.count *= i32::from(self.turns > 0);
    }
}

#[derive(Default)]
struct Siege {
    hp: [i32; 13],
    taken: [i32; 13],
    /// Venom on the wardens, and bleeding on the besiegers.
    ailment: [Stacks; 13],
    corroded: [i32; 13],
    fury: Stacks,
    wave: Range<usize>,
    /// Of the wardens, and then of the wave.
    standing: [usize; 2],
    herbs: u8,
    rupture_ready: usize,
}

impl Siege {
    fn wound(&mut self, unit: usize, damage: i32, fury_turns: i32) {
        let lost = damage.clamp(0, self.hp[unit]);
        self.hp[unit] -= lost;
        self.taken[unit] += lost;
        self.standing[usize::from(unit >= WARDENS.end)] -= usize::from(self.hp[unit] == 0);
        if unit == REAVER && lost > 0 {
            self.fury.add(5, fury_turns);
        }
    }

    /// True on a hit.
    #[inline(always)]
    fn strike(&mut self, power: i32, target: usize, dice: &mut Dice) -> bool {
        let hits = dice.percent(80);
        if hits {
            self.wound(target, dice.d(8) + power - ARMOUR[target] + self.corroded[target], 2);
        }
        hits
    }

    fn weakest(&self, side: Range<usize>) -> usize {
        // Less 1, the 0 of a fallen unit wraps round to the highest value.
        side.min_by_key(|&unit| (self.hp[unit] - 1) as u32).unwrap_or_default()
    }

    fn archer(&mut self, round: usize, dice: &mut Dice) {
        if round >= self.rupture_ready
            && let Some(foe) =
                self.wave.clone().find(|&foe| (self.hp[foe] > 0) & (self.ailment[foe].count >= 3))
        {
            self.rupture_ready = round + 3;
            let stacks = std::mem::take(&mut self.ailment[foe].count);
            return self.wound(foe, 8 * stacks, 0);
        }
        let foe = self.wave.clone().min_by_key(|&foe| -self.hp[foe]).unwrap_or_default();
        if self.strike(POWER[ARCHER], foe, dice) {
            self.ailment[foe].add(6, 3);
        }
    }

    fn herbalist(&mut self, dice: &mut Dice) {
        let ally = self.weakest(WARDENS);
        if self.herbs > 0 && self.hp[ally] < 40 {
            self.herbs -= 1;
            self.hp[ally] = (self.hp[ally] + dice.pool(3, 8) + 10).min(MAX_HP[ally]);
            self.ailment[ally].count = 0;
            return;
        }
        let foe = self.weakest(self.wave.clone());
        if self.strike(POWER[HERBALIST], foe, dice) {
            self.corroded[foe] = (self.corroded[foe] + 1).min(3);
        }
    }

    fn besieger(&mut self, unit: usize, dice: &mut Dice) {
        let (mut wardens, mut found) = ([0; 4], 0);
        for warden in WARDENS {
            wardens[found] = warden;
            found += usize::from(self.hp[warden] > 0);
        }
        let target = wardens[dice.below(found)];
        if self.strike(POWER[unit], target, dice) && unit >= WAVES[1].start && unit != TROLL {
            self.ailment[target].add(4, 3);
        }
    }

    fn turn(&mut self, unit: usize, round: usize, dice: &mut Dice) {
        let stacks = self.ailment[unit].count;
        if stacks > 0 {
            // Fury that is gained in the reaver's own turn lasts one longer.
            self.wound(unit, stacks << u8::from(unit >= WARDENS.end), 3);
        }
        match unit {
            _ if self.hp[unit] == 0 => return,
            REAVER => {
                let foe = self.weakest(self.wave.clone());
                self.strike(POWER[REAVER] + 2 * self.fury.count, foe, dice);
                self.fury.count_down();
            }
            ARCHER => self.archer(round, dice),
            HERBALIST => self.herbalist(dice),
            TROLL => {
                self.hp[TROLL] = (self.hp[TROLL] + 5).min(MAX_HP[TROLL]);
                self.besieger(TROLL, dice);
            }
            _ => self.besieger(unit, dice),
        }
        self.ailment[unit].count_down();
    }
}

#[inline]
pub(crate) fn play(dice: &mut Dice) -> Ending<13> {
    let mut fight = Siege { hp: MAX_HP, standing: [3, 0], herbs: 4, ..Siege::default() };
    let mut rounds = 0;
    for wave in WAVES {
        (fight.standing[1], fight.wave) = (wave.len(), wave.clone());
        while !fight.standing.contains(&0) && rounds < MAX_ROUNDS {
            rounds += 1;
            for unit in WARDENS.chain(wave.clone()) {
                if fight.hp[unit] > 0 {
                    fight.turn(unit, rounds, dice);
                    if fight.standing.contains(&0) {
                        break;
                    }
                }
            }
        }
    }
    Ending { won: fight.standing[1] == 0, rounds, taken: fight.taken }
}
