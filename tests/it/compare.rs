//! `compare`: policies, cases and files.

use crate::support::{COIN_DUEL, Folder, assert_near, column, number, oddsmith};

#[test]
fn a_policy_differs_from_itself_by_exactly_nothing() {
    for method in ["-n 10007", "-n 1007 --plain-engine", "--exact"] {
        let line = format!("compare scenarios/dragon.toml random random {method} --format json");
        let difference = &oddsmith(&line).rows("differences")[0];
        assert_eq!(number(difference, "win_diff"), 0.0);
        assert_eq!(difference["verdict"], "same");
    }
}

#[test]
fn with_no_policy_named_every_one_that_fits_is_judged() {
    let line = "compare scenarios/dragon.toml -n 20k";
    oddsmith(line).says("potion-threshold is best for heroes");
    let rows = oddsmith(&format!("{line} --format json")).rows("differences");
    assert_eq!(column(&rows, "case"), ["defend-low-hp", "potion-threshold", "random"]);
    assert_eq!(column(&rows, "verdict"), ["worse", "better", "worse"]);
    assert_near(number(&rows[1], "win_diff"), 0.8839676766 - 0.6289415583, 0.02);
}

#[test]
fn cases_and_files_are_compared_like_policies() {
    let folder = Folder::new();
    folder.write("old.toml", &format!("{COIN_DUEL}cases.sharp.set = {{ \"a.aim\" = 0.75 }}"));
    folder.write("new.toml", "include = \"old.toml\"\nunits.a.stats.aim = 0.75");
    for (what, labels) in [
        ("old.toml --case base --case sharp", ["sharp", "base"]),
        ("old.toml new.toml", ["new.toml", "old.toml"]),
    ] {
        for (method, near) in [("--exact", 1e-9), ("-n 20k", 0.02)] {
            let line = format!("compare {what} {method} --format json");
            let row = &folder.oddsmith(&line).rows("differences")[0];
            assert_eq!([&row["case"], &row["baseline"]], labels);
            assert_near(number(row, "win_diff"), 6.0 / 7.0 - 2.0 / 3.0, near);
        }
    }
}

#[test]
fn the_headline_names_the_runner_up() {
    let folder = Folder::new();
    let cases = [("low", 0.3), ("good", 0.79), ("top", 0.8), ("twin", 0.8)]
        .map(|(name, aim)| format!("cases.{name}.set = {{ \"a.aim\" = {aim} }}\n"));
    folder.write("coin.toml", &format!("{COIN_DUEL}rules.max_rounds = 1\n{}", cases.concat()));
    // In one round, `a` wins just when it hits.
    for (cases, headline) in [
        ("base good top", "30 points more than base. The runner-up, good, wins 79%, 1 point less."),
        ("base good top twin", "than base. The runner-up, good, wins 79%"),
        ("good low top", "top is best for left: it wins 80%, 1 point more than good."),
        ("top low good", "top is best for left: it wins 80%, 1 point more than good."),
        ("top low twin", "Its strongest rival, twin, wins 80%."),
    ] {
        let line = format!("compare coin.toml --exact --case {}", cases.replace(' ', " --case "));
        let said = folder.oddsmith(&line).says(headline).stdout;
        assert!(!said.contains("runner-up, low"), "{said}");
    }
}

#[test]
fn win_rates_of_opposite_sides_are_not_set_against_each_other() {
    let folder = Folder::new();
    let with = |teams| COIN_DUEL.replace(r#"left = "a", right = "b""#, teams);
    folder.write("old.toml", COIN_DUEL);
    folder.write("swapped.toml", &with(r#"right = "b", left = "a""#));
    folder.write("half.toml", &with(r#"right = "b", west = "a""#));
    folder.write("renamed.toml", &with(r#"west = "a", right = "b""#));
    for files in ["old.toml swapped.toml", "old.toml half.toml", "half.toml old.toml"] {
        for method in ["--exact", "-n 10", "-n 10 --shard 1/2 -o part.json"] {
            folder.oddsmith(&format!("compare {files} {method}")).is_refused("the same side first");
        }
    }
    folder
        .oddsmith("compare old.toml renamed.toml --exact")
        .succeeds()
        .warns("that of `west`, not of `left` (in `renamed.toml`)")
        .says("for the first team of 66.67%");
}

#[test]
fn sentences_say_for_whom_and_keep_rare_things_rare() {
    let folder = Folder::new();
    folder.write(
        "coin.toml",
        &format!("{COIN_DUEL}rules.max_rounds = 1\ncases.near.set = {{ \"a.aim\" = 0.49999 }}"),
    );
    folder
        .oddsmith("compare coin.toml --case base --case near --exact")
        .says("it wins 50%, 0.001 points more than near")
        .says("Really worse for left than base: near (by 0.001 points)")
        .says("Win rate for left, against base");
    // In one round, `a` wins just when it hits.
    for (aim, rate) in
        [("0.00002", "0.002%"), ("0.99998", "99.998%"), ("0.07", "7%"), ("1", "100%")]
    {
        let line = format!("run coin.toml --exact --set a.aim={aim}");
        folder.oddsmith(&line).says(&format!("Win rate for left: {rate}."));
    }
}
