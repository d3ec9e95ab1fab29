//! Input of absurd shapes gets an answer or a refusal, and never a crash or a hang.

use super::{WAYS, capped, damage, duel, each, harm, interrupted, nest, saved};

const MANY: u64 = 50_000;

#[track_caller]
fn is_refused(game: &str, words: &str) {
    let refusal = capped(&saved(game), "run game.toml -n 2").is_refused(words).warns("game.toml:");
    assert!(refusal.stderr.len() < 100_000, "the message has {} bytes", refusal.stderr.len());
}

#[track_caller]
fn does_harm(game: &str, expected: u64) {
    assert_eq!(harm(&saved(game), "-n 2"), expected as f64);
}

#[test]
fn deep_toml_is_refused() {
    for deep in [
        format!("title = {}", nest("[", "", "]", MANY)),
        format!("title = {}", nest("{ a = ", "1", " }", MANY)),
        format!("title = {}", "[".repeat(MANY as usize)),
        format!("{} = 1", nest("a.", "a", "", MANY)),
        format!("[{}]", nest("a.", "a", "", MANY)),
        format!("title = {}", nest(&format!("{{ {} = ", nest("a.", "a", "", 70)), "1", " }", 70)),
    ] {
        is_refused(&duel(&deep), "error");
    }
    let game = saved(&damage("1"));
    for deep in
        [nest("[", "", "]", 20_000), nest("{a=", "1", "}", 20_000), nest("(", "1", ")", 20_000)]
    {
        for option in ["--set hero.n=", "--team foes=", "--policy hero=defend-low-hp:"] {
            capped(&game, &format!("run game.toml {option}{deep}")).exits(2);
        }
    }
}

#[test]
fn adding_to_a_closed_table_is_explained() {
    is_refused(
        &duel("actions.attack = { hit = '5%' }\nactions.attack.damage = 1"),
        "inside its braces",
    );
}

#[test]
fn long_chains_of_names_are_refused() {
    let chain = |table: &str| {
        let links = each(MANY, |n| format!("{table}.x{n} = 'x{} + 1'", n + 1));
        damage("x1") + &links + &format!("{table}.x{} = 1", MANY + 1)
    };
    for table in ["params", "formulas", "units.hero.stats"] {
        is_refused(&chain(table), "limit of 200");
    }
    let uses = each(MANY, |n| format!("actions.a{n}.use = 'a{}'", n % MANY + 1));
    is_refused(&duel(&format!("actions.attack.use = 'a1'\n{uses}")), "limit of 64");
    let heirs = each(MANY, |n| format!("units.u{n}.extends = 'u{}'", n % MANY + 1));
    is_refused(&(damage("1") + &heirs), "limit of 64");
}

#[test]
fn formulas_that_double_at_each_level_are_refused() {
    for table in ["formulas", "units.hero.stats"] {
        let levels = each(60, |n| format!("{table}.x{n} = 'max(x{0}, x{0})'", n + 1));
        is_refused(&(damage("x1") + &levels + &format!("{table}.x61 = 'd6'")), "limit");
    }
}

#[test]
fn groups_within_groups_come_to_an_end() {
    is_refused(&damage(&nest("count(units where ", "it.hp", " > 0)", 60)), "limit");
}

#[test]
fn long_flat_formulas_and_lists_work() {
    let joined = |term: &str, sign: &str| vec![term; MANY as usize].join(sign);
    does_harm(&damage(&joined("hp", " + ")), MANY);
    does_harm(&damage(&joined("hp", " and ")), 1);
    does_harm(&damage(&joined("hp", " <= ")), 1);
    does_harm(&damage(&format!("max({})", joined("hp", ", "))), 1);
    does_harm(&damage(&format!("large(2, {})", joined("hp", ", "))), 1);
    does_harm(&damage(&format!("choose(hp, {})", joined("hp", ", "))), 1);
    does_harm(&damage(&format!("({}) > 0", joined("d2", " + "))), 1);
    does_harm(&duel(&format!("actions.attack.steps = [{}]", joined("{ damage = 1 }", ", "))), MANY);
}

#[test]
fn many_different_things_work() {
    let kinds = each(3_000, |n| format!("units.u{n} = {{ stats.hp = {n}1, actions = 'attack' }}"));
    let team = each(3_000, |n| format!("'u{n}',"));
    let crowd = damage("1").replace("foes = 'dummy'", &format!("foes = [{team}]"));
    does_harm(&(crowd.replace("hero.stats.hp = 1", "hero.stats.hp = 1e6") + &kinds), 3_001);
    for line in
        ["params.x# = 1", "defaults.x# = 1", "actions.x#.damage = 1", "effects.x#.turns = 1"]
    {
        does_harm(&(damage("1") + &each(MANY, |n| line.replace('#', &n.to_string()))), 1);
    }
}

#[test]
fn many_teams_share_their_code_and_still_know_their_sides() {
    let teams = each(70, |n| format!("teams.t{n} = 'x * {}'", 1 + n % 2));
    let game = saved(&format!(
        "{teams}rules.max_rounds = 1\nunits.x = {{ stats.hp = 1e6, actions = 'attack' }}\n\
         actions.attack = {{ target = 'self', damage = '1000 * count(enemies) + count(allies)' }}"
    ));
    // Of the 105 units, 35 stand alone and 70 in pairs.
    WAYS.iter().for_each(|way| assert_eq!(harm(&game, way), 35.0 * 104_001.0 + 70.0 * 103_002.0));
}

#[test]
fn a_flood_of_mistakes_gives_a_short_message() {
    for line in ["x# = 1", "units.u#.extends = 'nobody_#'", "actions.a#.damage = 'y#'", "= #"] {
        is_refused(
            &(damage("1") + &each(MANY / 5, |n| line.replace('#', &n.to_string()))),
            "error",
        );
    }
    is_refused(&damage(&"x".repeat(1 << 20)), "error");
    is_refused(&damage(&(each(MANY / 5, |n| format!("y{n} +")).replace('\n', " ") + "1")), "error");
}

#[test]
fn all_the_depths_at_once_fit_on_the_stack() {
    // Each trigger uses an action, whose blow sets off the next, from under misses and a deep formula.
    let deep = nest("max(0, hp > 0 and ", "1", ")", 200);
    let links = each(63, |n| {
        let blow = format!("{{ to = 'self', damage = '{deep}' }}");
        let steps = nest("{ hit = 'hp < 0', miss = ", &blow, " }", 50);
        format!("actions.a{n} = {{ target = 'self', steps = {steps} }}\n")
            + &format!(
                "effects.e{n}.on.damaged = {{ to = 'self', when = '1000 - hp == {n}', use = 'a{n}' }}"
            )
    });
    let effects = each(63, |n| format!("'e{n}',"));
    let game = damage("1").replace("1e12", "1000")
        + &format!("units.dummy.effects = [{effects}]\n{links}");
    let game = saved(&game);
    WAYS.iter().for_each(|way| assert_eq!(harm(&game, way), 64.0));
    capped(&game, "replay game.toml --battle 1").succeeds();
}

#[test]
fn ctrl_c_stops_one_endless_battle_and_keeps_earlier_results() {
    let crowd = duel("actions.attack = {}").replace("foes = 'dummy'", "foes = 'dummy * 9999'");
    let game = saved(
        &crowd.replace("max_rounds = 1", "max_rounds = 1e6\nrules.initiative.every = 'round'"),
    );
    game.write("earlier.csv", "earlier");
    for line in ["run game.toml -n 1 -o earlier.csv -o new", "run game.toml -n 1 --backend native"]
    {
        interrupted(&game, line).exits(130);
    }
    assert_eq!(game.read("earlier.csv"), "earlier");
    assert_eq!(game.path().read_dir().unwrap().count(), 2);
}
