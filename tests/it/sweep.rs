//! `sweep`, and the grid that `--vary` spans.

use crate::support::{COIN_DUEL, Folder, assert_near, column, number, oddsmith};

const SWEEP: &str = "sweep scenarios/dragon.toml";

#[test]
fn every_point_of_a_grid_has_the_answer_found_on_paper() {
    let folder = Folder::new();
    folder.write("coin.toml", COIN_DUEL);
    for (method, near) in [("--exact", 1e-9), ("-n 20k", 0.02)] {
        let line = "sweep coin.toml --vary a.aim=0.1..0.7:0.3 --vary b.aim=25%,50% --format json";
        let rows = folder.oddsmith(&format!("{line} {method}")).rows("summary");
        let points = [0.1, 0.4, 0.7].map(|p| [(p, 0.25), (p, 0.5)]).concat();
        assert_eq!((rows.len(), column(&rows, "case")[5]), (6, "a.aim=0.7 b.aim=50%"));
        for (row, (p, q)) in rows.iter().zip(points) {
            assert_eq!((number(row, "a.aim"), number(row, "b.aim")), (p, q));
            assert_near(number(row, "win_rate"), p / (p + q - p * q), near);
        }
    }
}

#[test]
fn a_point_plays_the_battles_that_run_would() {
    let swept = oddsmith(&format!("{SWEEP} --vary dragon.str=150,175 -n 3001 --format json"));
    let run = oddsmith("run scenarios/dragon.toml --set dragon.str=175 -n 3001 --format json");
    for figure in ["win_rate", "mean_rounds"] {
        assert_eq!(swept.rows("summary")[1][figure], run.rows("summary")[0][figure]);
    }
}

#[test]
fn policies_and_their_params_sweep_like_stats() {
    let vary = "--vary potion-threshold.threshold=0,300 --vary hero.policy=always-attack,potion-threshold:1";
    let rows = oddsmith(&format!("{SWEEP} {vary} --exact --format json")).rows("summary");
    assert_eq!(rows[3]["hero.policy"], "potion-threshold:1");
    for (row, win) in rows.iter().zip([0.6289415583, 0.6289415583, 0.6289415583, 0.8839676766]) {
        assert_near(number(row, "win_rate"), win, 1e-9);
    }
}

#[test]
fn a_path_that_is_a_columns_name_goes_by_its_full_key() {
    let folder = Folder::new();
    folder.write("coin.toml", &format!("{COIN_DUEL}params.rounds = 3"));
    let result =
        folder.oddsmith("sweep coin.toml --vary rounds=1,2 -n 10 --format csv --table rounds");
    result.says("case,params.rounds,outcome,rounds,");
}

#[test]
fn one_path_draws_a_curve_two_a_heat_map_and_more_a_table() {
    let one = format!("{SWEEP} -n 200 --vary actions.attack.hit=50%..70%:10%");
    oddsmith(&one).says("Win rate for heroes by actions.attack.hit, in %").says("┤").says(" 60% ");
    let two = format!("{one} --vary hero.potions=0,1");
    let idle = "Varying hero.potions changed neither";
    let map = oddsmith(&two).says("rows: actions.attack.hit; columns: hero.potions").says(idle);
    assert!(!map.stdout.contains("Varying actions"));
    let table = oddsmith(&format!("{two} --vary dragon.hp=1000,2000"));
    assert_eq!(table.says("70% 1 2000").stdout.matches("  dragon.hp  ").count(), 1);
}

#[test]
fn bad_grids_are_refused_before_any_battle() {
    for (vary, words) in [
        ("dragon.hp=1..9:0", "step must be above 0"),
        ("dragon.hp=9..1", "reversed"),
        ("dragon.hpp=1..9", "did you mean `hp`"),
        ("dragon.hp", "PATH=VALUES"),
        ("dragon.hp=1..1001 --vary hero.hp=1..1000", "1,001,000 points is past the limit"),
        ("dragon.hp=1..500001 --case stage-1 --case stage-2", "past the limit"),
        ("dragon.hp=1,2 --vary units.dragon.stats.hp=3", "varied twice"),
        ("dragon.hp=2000,-1", "in the case `dragon.hp=-1`"),
        ("hero.policy=random,randum", "did you mean `random`"),
    ] {
        // The first point alone would take days.
        oddsmith(&format!("{SWEEP} -n 1e14 --vary {vary}")).is_refused(words);
    }
}
