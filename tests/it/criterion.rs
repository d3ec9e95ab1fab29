//! `--by` and `--lowest`, against a fight that is always won.

use crate::support::{Folder, assert_near, number};

/// The wall needs two blows, so it lasts `2 / aim` rounds. It scratches in each but the last.
pub(crate) const WALL: &str = r#"
teams = { left = "ann", right = "wall" }
units.ann = { stats = { hp = 10000, aim = "50%", charm = 3 }, actions = "attack" }
units.wall = { stats = { hp = 2, aim = 1 }, actions = "attack" }
actions.attack = { hit = "aim", damage = 1 }
metrics.quick = "round == 2"
cases.sharp.set = { ann.aim = "80%" }
cases.blunt.set = { ann.aim = "40%" }
"#;

pub(crate) const CASES: &str = "--case base --case sharp --case blunt";

pub(crate) fn wall() -> Folder {
    let folder = Folder::new();
    folder.write("wall.toml", WALL);
    folder
}

#[test]
fn differences_and_verdicts_follow_the_figure() {
    for (method, tolerance) in
        [("--exact", 1e-9), ("-n 50k", 0.08), ("-n 50k --plain-engine", 0.08)]
    {
        for (by, differences, verdicts) in [
            ("mean_rounds --lowest", [-1.5, 1.0], ["better", "worse"]),
            ("ann.mean_taken", [-1.5, 1.0], ["worse", "better"]),
            ("quick", [0.64 - 0.25, 0.16 - 0.25], ["better", "worse"]),
        ] {
            let line = format!("compare wall.toml {CASES} {method} --by {by} --format json");
            let rows = wall().oddsmith(&line).succeeds().rows("differences");
            for ((row, difference), verdict) in rows.iter().zip(differences).zip(verdicts) {
                assert_near(number(row, "figure_diff"), difference, tolerance);
                assert_near(number(row, "win_diff"), 0.0, 1e-9);
                assert_eq!(
                    [&row["verdict"], &row["figure"]],
                    [verdict, by.split(' ').next().unwrap()]
                );
            }
        }
    }
}

#[test]
fn headlines_follow_the_figure_and_a_sure_win_suggests_one() {
    let (folder, by) = (wall(), "--by mean_rounds --lowest");
    for (line, headline) in [
        (
            format!("compare wall.toml {CASES}"),
            "sharp is best by the lowest mean_rounds: it has 2.50",
        ),
        ("sweep wall.toml --vary ann.aim=40%,80%".into(), "2.50 (ann.aim=80%)"),
        ("weigh wall.toml".into(), "wall.hp matters most: mean_rounds is 4"),
    ] {
        folder.oddsmith(&format!("{line} --exact")).says(by);
        let judged = folder.oddsmith(&format!("{line} --exact {by}")).says(headline);
        assert!(!judged.stdout.contains("--by"));
    }
}

#[test]
fn weights_have_the_figure_a_step_down_and_up() {
    for (method, tolerance) in [("--exact", 1e-9), ("", 0.05)] {
        let line = format!("weigh wall.toml --by mean_rounds --lowest {method} --format json");
        let rows = wall().oddsmith(&line).succeeds().rows("weights");
        let steps = [("wall.hp", 2.0, 6.0, "worse"), ("ann.aim", 2.0 / 0.45, 2.0 / 0.55, "better")];
        for (row, (path, down, up, effect)) in rows.iter().zip(steps) {
            assert_eq!([&row["path"], &row["effect_up"]], [path, effect]);
            assert_near(number(row, "figure_down"), down, tolerance);
            assert_near(number(row, "figure_up"), up, tolerance);
        }
    }
}

#[test]
fn an_unknown_figure_is_refused_before_any_battle() {
    for command in ["compare", "weigh", "sweep --vary ann.hp=1,2"] {
        for (figure, remedy) in [
            ("mean_round", "did you mean `mean_rounds`?"),
            ("wal.mean_taken", "did you mean `wall`?"),
            ("mean_taken", "say whose it is"),
        ] {
            wall()
                .oddsmith(&format!("{command} wall.toml -n 1e14 --by {figure}"))
                .is_refused(remedy);
        }
    }
}
