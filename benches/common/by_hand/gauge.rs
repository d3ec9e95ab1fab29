//! `gauge.toml`: three pirates against two machines, on a speed gauge.

use super::{Dice, Ending};

const UNITS: usize = 5;
const DUELIST: usize = 0;
const NAVIGATOR: usize = 1;
const SURGEON: usize = 2;
const COLOSSUS: usize = 3;
const SENTRY: usize = 4;
const MAX_HP: [i32; UNITS] = [520, 440, 480, 2400, 400];
const SPEED: [f64; UNITS] = [120.0, 105.0, 95.0, 90.0, 110.0];
const ATTACK: [i32; UNITS] = [90, 50, 45, 230, 55];
const FULL: f64 = 1000.0;
const ROUND: f64 = 10.0;
const ROUNDS: usize = 30;
/// Sums of fractions that are equal on paper differ by less than this.
const CLOSE: f64 = 1e-8;

struct Skirmish {
    hp: [i32; UNITS],
    gauge: [f64; UNITS],
    points: i32,
    haste: i32,
    colossus_turns: u32,
}

impl Skirmish {
    /// The living unit with the lowest score, by chance among equals.
    fn lowest(
        &self,
        units: std::ops::Range<usize>,
        score: impl Fn(usize) -> f64,
        dice: &mut Dice,
    ) -> usize {
        let (mut tied, mut count, mut best) = ([0; UNITS], 0, f64::MAX);
        for unit in units.filter(|&unit| self.hp[unit] > 0) {
            if score(unit) < best - CLOSE {
                (best, count) = (score(unit), 0);
            }
            tied[count] = unit;
            count += usize::from(score(unit) < best + CLOSE);
        }
        tied[if count > 1 { dice.below(count) } else { 0 }]
    }

    /// A blow at so many tenths of its usual strength.
    fn strike(&mut self, unit: usize, target: usize, tenths: i32, dice: &mut Dice) {
        self.hp[target] =
            (self.hp[target] - ATTACK[unit] * (89 + dice.d(21)) * tenths / 1000).max(0);
    }

    fn pirate_turn(&mut self, unit: usize, dice: &mut Dice) {
        if unit == SURGEON && self.points > 0 {
            let patient = self.lowest(0..COLOSSUS, |it| self.hp[it].into(), dice);
            if self.hp[patient] < 250 {
                self.points -= 1;
                self.hp[patient] = (self.hp[patient] + 220).min(MAX_HP[patient]);
                return;
            }
        }
        if unit == NAVIGATOR && self.points > 1 && self.hp[DUELIST] > 0 && self.haste == 0 {
            (self.points, self.haste) = (self.points - 1, 3);
            self.gauge[DUELIST] = (self.gauge[DUELIST] + 0.3 * FULL).min(FULL);
        } else if unit == NAVIGATOR && self.points > 2 {
            let foe = self.lowest(COLOSSUS..UNITS, |it| -self.gauge[it], dice);
            self.points -= 1;
            self.strike(unit, foe, 10, dice);
            self.gauge[foe] -= 0.4 * FULL;
        } else {
            let foe = self.lowest(COLOSSUS..UNITS, |it| self.hp[it].into(), dice);
            let is_flurry = unit == DUELIST && self.points > 1;
            self.points = if is_flurry { self.points - 1 } else { (self.points + 1).min(5) };
            self.strike(unit, foe, if is_flurry { 22 } else { 10 }, dice);
        }
        if unit == DUELIST {
            self.haste = (self.haste - 1).max(0);
        }
    }

    fn machine_turn(&mut self, unit: usize, dice: &mut Dice) {
        self.colossus_turns += u32::from(unit == COLOSSUS);
        if unit == COLOSSUS && self.colossus_turns.is_multiple_of(3) {
            for pirate in 0..COLOSSUS {
                if self.hp[pirate] > 0 {
                    self.strike(unit, pirate, 5, dice);
                    self.gauge[pirate] -= 0.15 * FULL;
                }
            }
        } else {
            let pirate = self.lowest(0..COLOSSUS, |_| 0.0, dice);
            self.strike(unit, pirate, 10, dice);
        }
    }

    /// Lets time pass until a gauge is full, and gives how much.
    fn wait(&mut self) -> f64 {
        let mut speeds: [f64; UNITS] =
            std::array::from_fn(|it| if self.hp[it] > 0 { SPEED[it] } else { 0.0 });
        speeds[DUELIST] *= if self.haste > 0 { 1.4 } else { 1.0 };
        let living = (0..UNITS).filter(|&unit| self.hp[unit] > 0);
        let wait =
            living.map(|unit| (FULL - self.gauge[unit]) / speeds[unit]).fold(f64::MAX, f64::min);
        (0..UNITS).for_each(|unit| self.gauge[unit] += speeds[unit] * wait);
        wait
    }
}

#[inline]
pub(crate) fn play(dice: &mut Dice) -> Ending<UNITS> {
    let mut fight =
        Skirmish { hp: MAX_HP, gauge: [0.0; UNITS], points: 2, haste: 0, colossus_turns: 0 };
    let mut time = 0.0;
    let won = loop {
        time += fight.wait();
        if time > ROUNDS as f64 * ROUND + CLOSE {
            break false;
        }
        let unit = fight.lowest(0..UNITS, |it| -fight.gauge[it], dice);
        fight.gauge[unit] = 0.0;
        if unit < COLOSSUS {
            fight.pirate_turn(unit, dice)
        } else {
            fight.machine_turn(unit, dice)
        }
        if fight.hp[COLOSSUS] + fight.hp[SENTRY] == 0 {
            break true;
        } else if fight.hp[..COLOSSUS].iter().sum::<i32>() == 0 {
            break false;
        }
    };
    let rounds = (((time - CLOSE) / ROUND).ceil() as usize).min(ROUNDS);
    Ending { won, rounds, taken: std::array::from_fn(|unit| MAX_HP[unit] - fight.hp[unit]) }
}
