//! `dragon.toml`.

use super::{Dice, Ending, MAX_ROUNDS};

/// Under `potion-threshold:300`.
#[inline]
pub(crate) fn play(dice: &mut Dice) -> Ending<2> {
    const DRAGON_DEALS: [i32; 5] = [0, 0, 0, 50, 300];
    let (mut hp, mut healed, mut dealt, mut rounds) = (1000, 0, 0, 0);
    while hp > 0 && rounds < MAX_ROUNDS {
        rounds += 1;
        if hp <= 300 && healed == 0 {
            healed = 500;
            hp += healed;
        } else if dice.d(4) > 1 {
            dealt += 250;
            if dealt == 2000 {
                break;
            }
        }
        hp = (hp - DRAGON_DEALS[dice.d(4) as usize]).max(0);
    }
    Ending { won: dealt == 2000, rounds, taken: [1000 + healed - hp, dealt] }
}
