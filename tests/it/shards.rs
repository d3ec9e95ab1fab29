//! `--shard` and `merge`.

use crate::support::{COIN_DUEL, Folder};

/// Runs every part, and gives the files' names, last part first.
fn split(folder: &Folder, command: &str, parts: usize) -> String {
    let names = (1..=parts).rev().map(|part| {
        let done = folder.oddsmith(&format!("{command} --shard {part}/{parts} -o {part}.json"));
        assert_eq!(done.succeeds().stdout, "");
        format!("{part}.json")
    });
    names.collect::<Vec<_>>().join(" ")
}

fn assert_merges_to_the_whole(command: &str, splits: &[usize]) {
    let folder = Folder::with_scenarios();
    let wide = "actions.attack.damage = \"1d9000\"\nunits.dragon.stats.hp = 20000\n\
                policies.idle.rules = [\n  \"pass if hp > 5000\",\n  \"attack\",\n]\nmetrics.odd = \"hero.hp / 7\"";
    folder.write("wide.toml", &format!("include = \"dragon.toml\"\n{wide}"));
    let results = |line: &str| {
        let with_files =
            folder.oddsmith(&format!("{line} -o r.json -o r.csv -o r.html -o r.xlsx -o r"));
        let printed = [with_files, folder.oddsmith(line)].map(|it| it.succeeds());
        let files =
            ["r.json", "r.csv", "r.html", "r.xlsx", "r/run.json"].map(|name| folder.bytes(name));
        (printed.map(|it| it.stderr + &it.stdout), files)
    };
    let whole = results(command);
    for &parts in splits {
        let merged = results(&format!("merge {}", split(&folder, command, parts)));
        assert_eq!(merged.0, whole.0, "{command} in {parts}");
        assert!(merged.1 == whole.1, "the files differ: {command} in {parts}");
    }
}

#[test]
fn a_run_merges_to_the_whole() {
    assert_merges_to_the_whole("run dragon.toml -n 10007 --seed 9 --policy defend-low-hp", &[1, 3]);
    assert_merges_to_the_whole("run wide.toml -n 3001 --policy idle", &[2, 7]);
    assert_merges_to_the_whole("run bestiary.toml -n 2", &[5]);
    assert_merges_to_the_whole("run magic.toml -n 30001", &[4]);
    assert_merges_to_the_whole("run dragon.toml --case all --exact", &[3]);
}

#[test]
fn a_comparison_merges_to_the_whole() {
    assert_merges_to_the_whole("compare dragon.toml -n 2003", &[3]);
    assert_merges_to_the_whole("compare dragon.toml random --precision 3%", &[2]);
    assert_merges_to_the_whole("compare dragon.toml potion-threshold --exact", &[3]);
}

#[test]
fn a_sweep_merges_to_the_whole() {
    let sweep = "sweep dragon.toml --vary actions.attack.hit=60%..80%:10% --vary hero.policy=always-attack,potion-threshold";
    assert_merges_to_the_whole(&format!("{sweep} -n 1001"), &[4, 13]);
    assert_merges_to_the_whole(&format!("{sweep} --precision 3%"), &[4]);
    assert_merges_to_the_whole(&format!("{sweep} --exact"), &[2]);
}

#[test]
fn a_matrix_merges_to_the_whole() {
    assert_merges_to_the_whole("matrix classes.toml -n 301", &[5]);
    assert_merges_to_the_whole("matrix classes.toml --exact", &[5]);
}

#[test]
fn a_figure_merges_to_the_whole() {
    assert_merges_to_the_whole(
        "compare dragon.toml -n 2003 --by hero.mean_taken --lowest",
        &[3, 7],
    );
    let sweep = "sweep dragon.toml --vary hero.hp=500,900 -n 1001 --by dragon.mean_taken";
    assert_merges_to_the_whole(sweep, &[5]);
}

#[test]
fn a_draft_merges_to_the_whole() {
    assert_merges_to_the_whole("draft party.toml --pick 3 -n 101 --by ogre.mean_taken", &[3]);
    assert_merges_to_the_whole("draft classes.toml --pick 1 --exact", &[2]);
}

#[test]
fn merge_names_what_is_missing_repeated_mismatched_or_damaged() {
    let folder = Folder::new();
    folder.write("coin.toml", COIN_DUEL);
    split(&folder, "run coin.toml -n 90", 3);
    folder.oddsmith("run coin.toml -n 90 --seed 2 --shard 3/3 -o seed.json").succeeds();
    folder.oddsmith("run coin.toml -n 90 --shard 3/4 -o four.json").succeeds();
    folder.oddsmith("run coin.toml -n 90 -o result.json").succeeds();
    folder.write("coin.toml", &COIN_DUEL.replace("0.5", "0.6"));
    folder.oddsmith("run coin.toml -n 90 --shard 3/3 -o edited.json").succeeds();
    let third = folder.read("3.json");
    folder.write("copy.json", &third);
    folder.write("cut.json", &third[..third.len() / 2]);
    folder.write("touched.json", &third.replace("\"battles\":30", "\"battles\":31"));
    folder.write("newer.json", &third.replacen(":1,", ":2,", 1));
    for (last, words) in [
        ("", "part 3 of 3 is missing"),
        ("", "oddsmith run coin.toml -n 90 --shard 3/3"),
        ("3.json copy.json", "`3.json` and `copy.json` are both part 3/3"),
        ("seed.json", "`seed.json` does not belong with"),
        ("four.json", "one of 4 parts, not of 3"),
        ("edited.json", "the scenario was changed"),
        ("cut.json", "`cut.json` is cut short"),
        ("touched.json", "was changed after it was written"),
        ("newer.json", "a newer oddsmith"),
        ("result.json", "`result.json` is not a shard"),
        ("gone.json", "cannot read `gone.json`"),
        ("3.json -o 3.json", "it is the input file"),
    ] {
        assert_eq!(
            folder.oddsmith(&format!("merge {last} 1.json 2.json")).is_refused(words).stdout,
            ""
        );
    }
    std::fs::remove_file(folder.path().join("coin.toml")).unwrap();
    folder.oddsmith("merge 1.json 2.json 3.json").succeeds().says("90 battles");
}

#[test]
fn a_part_that_could_not_be_merged_is_refused_before_it_is_played() {
    let folder = Folder::new();
    folder.write("coin.toml", COIN_DUEL);
    for (options, words) in [
        ("0/2 -o a.json", "from 1/8 to 8/8"),
        ("3/2 -o a.json", "from 1/8 to 8/8"),
        ("1/2", "--out FILE.json"),
        ("1/2 -o a.csv", "--out FILE.json"),
        ("1/2 -o no/a.json", "cannot write"),
        ("1/2 -o a.json --seed random", "a seed of its own"),
        ("1/2 -o a.json --format csv", "cannot be used with"),
    ] {
        folder.oddsmith(&format!("run coin.toml -n 1e14 --shard {options}")).is_refused(words);
    }
}
