//! Each limit of the format, just inside and just outside.

use super::{WAYS, capped, damage, duel, each, harm, interrupted, nest, saved};
use crate::support::{Folder, Outcome, assert_near};

/// At the limit, the game does the `harm` expected. One past it, it is refused with its place and the limit.
#[track_caller]
fn holds_by(ways: &[&str], limit: u64, expected: f64, game: impl Fn(u64) -> Folder) {
    let (inside, outside) = (game(limit), game(limit + 1));
    for way in ways {
        assert_near(harm(&inside, way), expected, expected * 1e-9);
        let refusal = capped(&outside, &format!("run game.toml {way}")).is_refused(".toml:");
        let message = refusal.stderr.replace(',', "").replace("10^12", "1000000000000");
        let names_it =
            ["of", "is"].iter().any(|word| message.contains(&format!("limit {word} {limit}")));
        assert!(names_it, "`{way}` does not name the limit of {limit}:\n{}", refusal.stderr);
    }
}

#[track_caller]
fn holds(limit: u64, expected: f64, game: impl Fn(u64) -> String) {
    holds_by(&WAYS, limit, expected, |size| saved(&game(size)));
}

#[test]
fn the_size_of_a_file() {
    let padded = |size: usize| {
        let game = damage("7");
        saved(&format!("{game}#{}", "-".repeat(size - game.len() - 1)))
    };
    assert_eq!(harm(&padded(64 << 20), "-n 1"), 7.0);
    capped(&padded((64 << 20) + 1), "run game.toml").is_refused("`game.toml`").warns("64 MB");
}

#[test]
fn the_depth_of_includes() {
    holds_by(&WAYS[..1], 64, 7.0, |depth| {
        let folder = saved("include = '1.toml'");
        for file in 1..depth {
            folder.write(&format!("{file}.toml"), &format!("include = '{}.toml'", file + 1));
        }
        folder.write(&format!("{depth}.toml"), &damage("7"));
        folder
    });
}

#[test]
fn the_depth_of_extends() {
    holds(64, 7.0, |depth| {
        let line = each(depth - 1, |n| format!("units.u{n}.extends = 'u{}'", n + 1));
        damage("str") + &format!("units.hero.extends = 'u1'\n{line}units.u{depth}.stats.str = 7")
    });
}

#[test]
fn the_depth_of_use() {
    holds(64, 64.0, |depth| {
        let chain = each(depth, |n| match n == depth {
            true => format!("actions.a{n}.damage = 1"),
            false => format!("actions.a{n} = {{ damage = 1, use = 'a{}' }}", n + 1),
        });
        duel(&format!("actions.attack.use = 'a1'\n{chain}"))
    });
}

#[test]
fn the_depth_of_triggers() {
    // Each blow sets off the one effect whose turn it is.
    holds(64, 65.0, |depth| {
        let steps = |n: u64| {
            let blow = format!("{{ to = 'self', when = '1000 - hp == {n}', damage = 1 }}");
            format!("effects.e{n}.on.damaged = {blow}")
        };

        let effects = each(depth, |n| format!("'e{n}',"));
        let all = each(depth, steps);
        (damage("1") + &format!("units.dummy.effects = [{effects}]\n{all}")).replace("1e12", "1000")
    });
}

#[test]
fn the_nesting_of_a_formula() {
    for (open, close, expected) in [
        ("(1 + ", ")", 201.0),
        ("max(n, ", ")", 1.0),
        ("-", "", 1.0),
        ("not ", "", 1.0),
        ("hp ^ ", "", 1.0),
    ] {
        holds(200, expected, |depth| damage(&nest(open, "hp", close, depth)));
    }
}

#[test]
fn a_chain_of_definitions() {
    let link = |n: u64, length: u64| match n == length {
        true => format!("params.p{n} = 1"),
        false => format!("params.p{n} = 'p{} + 1'", n + 1),
    };
    holds(200, 200.0, |length| damage("p1") + &each(length, |n| link(n, length)));
    // Each reads the one above it, which is already worked out.
    let downward = damage("p1") + &each(5_000, |n| link(5_001 - n, 5_000));
    assert_eq!(harm(&saved(&downward), "-n 1"), 5_000.0);
}

#[test]
fn the_number_of_units() {
    // The hero strikes them all.
    holds(10_000, 9_999.0, |units| {
        let game = damage("1") + "actions.attack.target = 'enemies'";
        game.replace("foes = 'dummy'", &format!("foes = 'dummy * {}'", units - 1))
    });
}

#[test]
fn the_number_of_waves() {
    holds(1_000, 1_000.0, |waves| {
        let waves = "['dummy'], ".repeat(waves as usize);
        let game = damage("1").replace("foes = 'dummy'", &format!("foes = [{waves}]"));
        game.replace("1e12", "1").replace("max_rounds = 1", "max_rounds = 2000")
    });
}

#[test]
fn the_number_of_rounds() {
    // The dummy heals, so that the solver has few states to follow.
    holds(1_000_000, 1e6, |rounds| {
        let game = damage("1") + "units.dummy.effects = 'mend'\neffects.mend.on.turn_end.heal = 1";
        game.replace("max_rounds = 1", &format!("max_rounds = {rounds}"))
    });
}

#[test]
fn the_turns_and_stacks_of_an_effect() {
    let cursing = |stacks: u64, keys: String| {
        let steps = format!("[{{ apply.curse = {stacks} }}, {{ damage = 'target.curse' }}]");
        duel(&format!("actions.attack.steps = {steps}\neffects.curse = {{ {keys} }}"))
    };
    holds(1_000_000, 1.0, |turns| cursing(1, format!("turns = {turns}")));
    holds(1_000_000, 1.0, |turns| cursing(1, format!("turns = '{turns} * d1'")));
    holds(1_000_000, 1e6, |stacks| cursing(stacks + 5, format!("stacks = {stacks}")));
    holds(1_000, 1e3, |copies| cursing(copies + 5, format!("stacks = {copies}, separate = true")));
}

#[test]
fn the_actions_in_a_turn() {
    holds(10_000, 1e4, |actions| {
        let again =
            format!("{{ to = 'self', change.n = 1 }}, {{ when = 'n < {actions}', again = true }}");
        duel(&format!("actions.attack.steps = [{{ damage = 1 }}, {again}]"))
    });
}

#[test]
fn the_actions_in_a_rest() {
    holds(10_000, 1e4, |actions| {
        damage("n").replace("actions = 'attack'", "actions = ['attack', 'train']")
            + "actions.train = { target = 'self', anywhere = true, change.n = 1 }\n"
            + "units.hero.policy = 'keen'\n"
            + &format!("policies.keen = {{ rules = 'attack', rest = 'train if n < {actions}' }}")
    });
}

#[test]
fn the_repeats_of_an_action() {
    holds(10_000, 1e4, |repeats| damage("1") + &format!("actions.attack.repeat = {repeats}"));
    holds(10_000, 1e4, |repeats| {
        damage("1") + &format!("actions.attack.repeat = '{repeats} * hp'")
    });
}

#[test]
fn the_dice_in_a_roll() {
    holds(10_000, 1e4, |dice| damage(&format!("{dice}d1")));
    holds(10_000, 1e4, |dice| damage(&format!("dice({dice} * hp, 1)")));
    holds(10_000, 1e4, |dice| damage(&format!("successes({dice} * hp, 100%)")));
    holds(10_000, 1.0, |dice| damage(&format!("{dice}d2 >= 10000")));
    holds_by(&WAYS[..3], 10_000, 6.0, |dice| saved(&damage(&format!("{dice}d6kh1"))));
}

#[test]
fn the_steps_in_a_battle() {
    // The solver runs each step once, however often a battle comes back to it.
    holds_by(&["-n 1", WAYS[2]], 100_000_000, 0.0, |steps| {
        let game = damage("1") + "actions.attack.repeat = 10000\nactions.attack.when = 'hp > 1'\n";
        let one_more = "actions.attack.before = { when = 'hp > 1', damage = 1 }";
        let game = if steps > 100_000_000 { game + one_more } else { game };
        saved(&game.replace("max_rounds = 1", "max_rounds = 10000"))
    });
}

#[test]
fn the_size_of_a_value() {
    let most = 1_000_000_000_000;
    holds(most, 1e12, |value| damage(&value.to_string()));
    holds(most, 1e12, |value| damage("x") + &format!("params.x = {value}"));
    holds(most, 1e12, |value| damage("-x") + &format!("units.hero.stats.x = -{value}"));
    holds(most, 1e12, |value| damage(&format!("{} + hp", value - 1)));
    holds(most, 1e12, |value| {
        let steps =
            format!("{{ to = 'self', change.n = {} }}, {{ to = 'self', change.n = 1 }}", value - 1);
        duel(&format!("actions.attack.steps = [{steps}, {{ damage = 'n' }}]"))
    });
    holds(most, 1e12, |value| {
        let heal = format!("{{ to = 'self', heal = {}, overheal = true }}", value - 1);
        duel(&format!("actions.attack.steps = [{heal}, {{ damage = 'hp' }}]"))
    });
    for value in ["inf", "-inf", "nan", "1e999", "'1e999'", "'10 ^ 400'", "'sqrt(-1)'"] {
        let game = saved(&(damage("x") + &format!("params.x = {value}")));
        capped(&game, "run game.toml").is_refused("game.toml:8");
    }
}

#[test]
fn the_number_of_battles() {
    let game = saved(&damage("d6"));
    interrupted(&game, "run game.toml -n 1e15").exits(130);
    capped(&game, "run game.toml -n 1000000000000001").is_refused("--battles").warns("10^15");
    capped(&game, "replay game.toml --battle 1e15").succeeds();
}

#[test]
fn the_number_of_cases() {
    let game = saved(&damage("d6"));
    interrupted(&game, "sweep game.toml --vary hero.hp=1..1000 --vary hero.n=1..1000").exits(130);
    for grid in ["hero.hp=1..1000001", "hero.hp=1..9901 --vary hero.n=1..101"] {
        capped(&game, &format!("sweep game.toml --vary {grid}")).is_refused("limit of 1,000,000");
    }
}

#[test]
fn a_fight_far_past_the_memory_for_solving_is_refused_on_a_forecast() {
    let game = saved(
        "teams = { a = 'x * 3', b = 'y * 3' }
        units.x = { stats = { hp = 30 }, actions = 'attack' }
        units.y.extends = 'x'
        actions.attack = { hit = '70%', damage = '1d8+2' }",
    );
    for options in ["--exact", "--policy optimal"] {
        let refusal =
            game.oddsmith(&format!("run game.toml {options}")).is_refused("states or more");
        refusal.warns("the limit is 2048 MB").warns(".hp (");
    }
}

#[test]
fn the_memory_for_solving() {
    let game = damage("d20").replace("'attack'", "['attack', 'pass']")
        + "actions.attack.change.n = 'd20'\ndefaults.n = 0\nmetrics.n = 'dummy.n'";
    let game = saved(&game.replace("max_rounds = 1", "max_rounds = 1000"));
    for options in ["--exact", "--policy optimal"] {
        let line = format!("run game.toml {options} --max-memory 40MB");
        // Threads' stacks count as well.
        let child = super::start(&game, "ulimit -d 130000", &line);
        Outcome::of(&line, child).is_refused("40 MB").warns("--max-memory");
    }
}
