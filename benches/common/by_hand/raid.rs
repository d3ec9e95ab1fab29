//! `raid.toml`. Units 0 to 3 are the party, and 4 to 7 the lair.

use std::ops::Range;

use super::{Dice, Ending};

const PARTY: Range<usize> = 0..4;
const LAIR: Range<usize> = 4..8;
const PALADIN: usize = 0;
const DUELIST: usize = 1;
const WITCH: usize = 2;
const PRIEST: usize = 3;
const TYRANT: usize = 4;
const CULTIST: usize = 7;

const MAX_HP: [i32; 8] = [2600, 1700, 1500, 1700, 7200, 1500, 1500, 1800];
const ATK: [f64; 8] = [240.0, 380.0, 330.0, 200.0, 640.0, 280.0, 280.0, 240.0];
const DEF: [f64; 8] = [180.0, 90.0, 60.0, 80.0, 140.0, 60.0, 60.0, 50.0];
const RES: [f64; 8] = [120.0, 70.0, 130.0, 150.0, 100.0, 40.0, 40.0, 110.0];
const SPEED: [i32; 8] = [96, 112, 104, 100, 102, 110, 110, 98];
const CRIT: [usize; 8] = [5, 30, 15, 5, 10, 15, 15, 5];

// A unit's timers: six effects and two cooldowns.
const INSPIRED: usize = 0;
const CURSED: usize = 1;
const SUNDERED: usize = 2;
const STUNNED: usize = 3;
const BURNING: usize = 4;
const SHIELDED: usize = 5;
/// `bash`, `sunder` or `mend`.
const SKILL: usize = 6;
/// `quake` or `hymn`.
const GROUP_SKILL: usize = 7;

#[derive(Clone, Copy)]
enum Kind {
    Physical,
    Magic,
}
use Kind::{Magic, Physical};

#[derive(Clone, Copy, Default)]
struct Unit {
    hp: i32,
    energy: i32,
    barrier: i32,
    burns: i32,
    heat: f64,
    /// How many turns it has finished.
    clock: u8,
    /// What `clock` will read when each runs out.
    timers: [u8; 8],
    enraged: bool,
}

impl Unit {
    fn has(&self, timer: usize) -> bool {
        self.timers[timer] > self.clock
    }
}

struct Fight<'a> {
    dice: &'a mut Dice,
    taken: [i32; 8],
    units: [Unit; 8],
    living: [i32; 2],
    actor: usize,
}

/// Rounds down, as on paper.
fn whole(amount: f64) -> i32 {
    (amount + 1e-9) as i32
}

impl Fight<'_> {
    fn atk(&self, u: usize) -> f64 {
        let unit = &self.units[u];
        let factor = |held: bool, factor: f64| [1.0, factor][usize::from(held)];
        ATK[u]
            * factor(unit.has(INSPIRED), 1.25)
            * factor(unit.has(CURSED), 0.7)
            * factor(unit.enraged, 1.3)
    }

    /// The living unit with the lowest key. Ties are settled by chance.
    fn lowest(&mut self, side: Range<usize>, key: impl Fn(&Self, usize) -> i32) -> usize {
        let keys: [i32; 4] = std::array::from_fn(|i| {
            if self.units[side.start + i].hp > 0 { key(self, side.start + i) } else { i32::MAX }
        });
        let least = keys.into_iter().fold(i32::MAX, i32::min);
        let tied = (0..4).fold(0u32, |set, i| set | u32::from(keys[i] == least) << i);
        if tied.is_power_of_two() {
            return side.start + tied.trailing_zeros() as usize;
        }
        self.any(side.clone(), |_, u| keys[u - side.start] == least).unwrap()
    }

    fn any(&mut self, side: Range<usize>, fits: impl Fn(&Unit, usize) -> bool) -> Option<usize> {
        let (mut found, mut count) = ([0; 5], 0);
        for u in side {
            found[count] = u;
            count += usize::from((self.units[u].hp > 0) & fits(&self.units[u], u));
        }
        (count > 0).then(|| found[self.dice.below(count)])
    }

    #[inline(always)]
    fn weakest(&mut self, side: Range<usize>) -> usize {
        self.lowest(side, |fight, u| fight.units[u].hp)
    }

    /// How many of the living have less than this share of their health.
    fn wounded(&self, side: Range<usize>, percent: i32) -> usize {
        side.filter(|&u| (self.units[u].hp > 0) & (self.units[u].hp * 100 < MAX_HP[u] * percent))
            .count()
    }

    /// The turn under way is free.
    fn start(&mut self, u: usize, timer: usize, turns: u8) {
        self.units[u].timers[timer] = self.units[u].clock + turns + u8::from(u == self.actor);
    }

    fn spend_energy(&mut self, u: usize) -> bool {
        let full = self.units[u].energy >= 100;
        if full {
            self.units[u].energy = 0;
        }
        full
    }

    fn heal(&mut self, u: usize, amount: i32) {
        self.units[u].hp = MAX_HP[u].min(self.units[u].hp + amount);
    }

    /// Returns the `hp` taken.
    #[inline(always)]
    fn hurt(&mut self, u: usize, amount: f64, kind: Kind) -> i32 {
        let unit = &mut self.units[u];
        let sundered = usize::from(unit.has(SUNDERED));
        let defence = match kind {
            Physical => DEF[u] * [1.0, 0.6][sundered],
            Magic => RES[u] - [0.0, 30.0][sundered],
        };
        let blow = whole(amount * 200.0 / (200.0 + defence));
        let soaked = blow.min(unit.barrier * i32::from(unit.has(SHIELDED)));
        let lost = (blow - soaked).min(unit.hp);
        unit.barrier -= soaked;
        unit.hp -= lost;
        unit.energy += 5 * i32::from(lost > 0);
        self.taken[u] += lost;
        if unit.hp == 0 {
            self.living[u / 4] -= 1;
        } else if (u == TYRANT) & !unit.enraged & (unit.hp <= MAX_HP[TYRANT] / 2) {
            (unit.enraged, unit.timers[BURNING], unit.timers[STUNNED]) = (true, 0, 0);
        }
        lost
    }

    #[inline(always)]
    fn blow(&mut self, u: usize, foe: usize, power: f64, kind: Kind) -> i32 {
        let variance = f64::from(89 + self.dice.d(21)) * 0.01;
        let crit = self.dice.percent(CRIT[u] + 15 * usize::from(self.units[u].enraged));
        self.hurt(foe, self.atk(u) * power * variance * [1.0, 1.5][usize::from(crit)], kind)
    }

    fn stealing_blow(&mut self, foe: usize, power: f64) {
        let dealt = self.blow(DUELIST, foe, power, Physical);
        self.heal(DUELIST, dealt * 15 / 100);
    }

    fn burn(&mut self, u: usize, foe: usize, power: f64, stacks: i32) {
        self.blow(u, foe, power, Magic);
        let heat = self.atk(u) * 0.1;
        let unit = &mut self.units[foe];
        unit.burns = (unit.burns * i32::from(unit.has(BURNING)) + stacks).min(5);
        unit.heat = heat;
        self.start(foe, BURNING, 3);
    }

    fn bash(&mut self, u: usize, foe: usize) {
        self.start(u, SKILL, 2);
        self.blow(u, foe, 1.2, Physical);
        if self.dice.percent(50) && !self.units[foe].enraged {
            self.start(foe, STUNNED, 1);
        }
    }

    #[inline(always)]
    fn mend(&mut self, u: usize, side: Range<usize>) -> bool {
        let needed = !self.units[u].has(SKILL) && self.wounded(side.clone(), 50) > 0;
        if needed {
            let ally = self.lowest(side, |fight, u| (fight.units[u].hp << 18) / MAX_HP[u]);
            self.heal(ally, whole(self.atk(u) * 2.5));
            self.start(u, SKILL, 1);
        }
        needed
    }

    fn riposte(&mut self, attacker: usize, victim: usize) {
        let paladin = &self.units[PALADIN];
        if victim == PALADIN && paladin.hp > 0 && !paladin.has(STUNNED) && self.dice.percent(40) {
            self.blow(PALADIN, attacker, 1.0, Physical);
        }
    }

    /// Runs the steps on each living unit of the side, for as long as the user stands.
    fn each(&mut self, side: Range<usize>, steps: impl Fn(&mut Self, usize)) {
        for u in side {
            if self.units[u].hp > 0 && self.units[self.actor].hp > 0 {
                steps(self, u);
            }
        }
    }

    fn paladin(&mut self) {
        if self.spend_energy(PALADIN) {
            return self.each(PARTY, |fight, ally| {
                fight.units[ally].barrier = MAX_HP[PALADIN] * 15 / 100;
                fight.start(ally, SHIELDED, 2);
            });
        }
        if !self.units[PALADIN].has(SKILL) {
            let foe = self.lowest(LAIR, |_, u| -ATK[u] as i32);
            if !self.units[foe].enraged {
                return self.bash(PALADIN, foe);
            }
        }
        let foe = self.weakest(LAIR);
        self.blow(PALADIN, foe, 1.0, Physical);
    }

    fn duelist(&mut self) {
        if self.spend_energy(DUELIST) {
            let foe = self.lowest(LAIR, |fight, u| -fight.units[u].hp);
            for _ in 0..4 {
                if self.units[foe].hp > 0 {
                    self.stealing_blow(foe, 0.75);
                }
            }
            return;
        }
        let foe = self.weakest(LAIR);
        if self.units[DUELIST].has(SKILL) || self.units[foe].has(SUNDERED) {
            return self.stealing_blow(foe, 1.0);
        }
        self.start(DUELIST, SKILL, 2);
        self.stealing_blow(foe, 1.3);
        self.start(foe, SUNDERED, 2);
    }

    fn witch(&mut self) {
        if self.spend_energy(WITCH) {
            return self.each(LAIR, |fight, foe| fight.burn(WITCH, foe, 1.2, 2));
        }
        let foe = self.weakest(LAIR);
        self.burn(WITCH, foe, 0.9, 1);
    }

    fn priest(&mut self) {
        if self.units[PRIEST].energy >= 100 && self.wounded(PARTY, 70) >= 2 {
            self.units[PRIEST].energy = 0;
            return self.each(PARTY, |fight, ally| {
                fight.heal(ally, MAX_HP[ally] * 30 / 100);
                fight.units[ally].timers[BURNING] = 0;
                fight.units[ally].timers[CURSED] = 0;
            });
        }
        if self.mend(PRIEST, PARTY) {
            return;
        }
        if !self.units[PRIEST].has(GROUP_SKILL) && !self.units[PRIEST].has(INSPIRED) {
            self.start(PRIEST, GROUP_SKILL, 3);
            return self.each(PARTY, |fight, ally| fight.start(ally, INSPIRED, 3));
        }
        let foe = self.weakest(LAIR);
        self.blow(PRIEST, foe, 1.0, Physical);
    }

    fn tyrant(&mut self) {
        let tyrant = self.units[TYRANT];
        if tyrant.enraged && self.spend_energy(TYRANT) {
            return self.each(PARTY, |fight, foe| {
                fight.burn(TYRANT, foe, 1.2, 2);
                fight.riposte(TYRANT, foe);
            });
        }
        let bash = 2 * usize::from(!tyrant.has(SKILL));
        let quake = if tyrant.enraged { 5 } else { 2 } * usize::from(!tyrant.has(GROUP_SKILL));
        let draw = self.dice.below(3 + bash + quake);
        if draw < quake {
            self.start(TYRANT, GROUP_SKILL, 2);
            return self.each(PARTY, |fight, foe| {
                fight.blow(TYRANT, foe, 0.7, Physical);
                fight.riposte(TYRANT, foe);
            });
        }
        let foe = self.any(PARTY, |_, _| true).unwrap();
        if draw < quake + bash {
            self.bash(TYRANT, foe);
        } else {
            self.blow(TYRANT, foe, 1.0, Physical);
        }
        self.riposte(TYRANT, foe);
    }

    fn hound(&mut self, u: usize) {
        let (foe, power) = match self.dice.below(3) {
            0 => (self.weakest(PARTY), 1.2),
            _ => (self.any(PARTY, |_, _| true).unwrap(), 1.0),
        };
        self.blow(u, foe, power, Physical);
        self.riposte(u, foe);
    }

    fn cultist(&mut self) {
        if self.mend(CULTIST, LAIR) {
            return;
        }
        if self.dice.below(3) == 0
            && let Some(foe) = self.any(PARTY, |unit, _| !unit.has(CURSED))
        {
            if self.dice.percent(75) {
                self.start(foe, CURSED, 2);
            }
            return self.riposte(CULTIST, foe);
        }
        let foe = self.any(PARTY, |_, _| true).unwrap();
        self.burn(CULTIST, foe, 0.9, 1);
        self.riposte(CULTIST, foe);
    }

    /// The living come first, quickest first. The low bits of the roll settle ties.
    fn initiative(&mut self) -> [usize; 8] {
        let scores: [i32; 8] = std::array::from_fn(|u| {
            let unit = &self.units[u];
            let bonus = 10 * i32::from(unit.has(INSPIRED)) - 15 * i32::from(unit.has(CURSED));
            let speed = (SPEED[u] + bonus + 12 * i32::from(unit.enraged)) * i32::from(unit.hp > 0);
            ((speed << 20) + self.dice.below(20 << 20) as i32) << 3 | u as i32
        });
        let mut order = [0; 8];
        for (u, score) in scores.iter().enumerate() {
            order[scores.iter().map(|other| u32::from(other > score)).sum::<u32>() as usize] = u;
        }
        order
    }

    fn turn(&mut self, u: usize) {
        self.actor = u;
        let unit = &self.units[u];
        if unit.has(BURNING) {
            self.hurt(u, unit.heat * f64::from(unit.burns), Magic);
        }
        self.units[u].energy += 20;
        match u {
            _ if self.units[u].hp == 0 || self.units[u].has(STUNNED) => {}
            PALADIN => self.paladin(),
            DUELIST => self.duelist(),
            WITCH => self.witch(),
            PRIEST => self.priest(),
            TYRANT => self.tyrant(),
            CULTIST => self.cultist(),
            _ => self.hound(u),
        }
        self.units[u].clock += 1;
    }
}

#[inline]
pub(crate) fn play(dice: &mut Dice) -> Ending<8> {
    let units = MAX_HP.map(|hp| Unit { hp, ..Unit::default() });
    let mut fight = Fight { dice, taken: [0; 8], units, living: [4, 4], actor: 0 };
    let mut rounds = 0;
    while rounds < 50 && !fight.living.contains(&0) {
        rounds += 1;
        let turns = (fight.living[0] + fight.living[1]) as usize;
        for &unit in &fight.initiative()[..turns] {
            if fight.units[unit].hp > 0 {
                fight.turn(unit);
                if fight.living.contains(&0) {
                    break;
                }
            }
        }
    }
    Ending { won: fight.living[1] == 0, rounds, taken: fight.taken.map(|hp| hp / 16) }
}
