//! `new`.

use crate::support::{Folder, root};

#[test]
fn every_shipped_scenario_is_an_example_that_runs_without_a_warning() {
    let files = std::fs::read_dir(root().join("scenarios")).unwrap();
    let files = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    for file in files.filter(|file| file.ends_with(".toml")) {
        let (folder, name) = (Folder::new(), file.trim_end_matches(".toml"));
        folder.oddsmith("new --help").says(&format!(" {name} "));
        folder.oddsmith(&format!("new {name}")).succeeds().says(&format!("oddsmith run {file}"));
        let messages = folder.oddsmith(&format!("run {file} -n 2000")).succeeds().stderr;
        assert!(!messages.contains("warning"), "{file}: {messages}");
    }
}

#[test]
fn it_writes_the_starter_or_the_example_to_a_file_or_a_folder() {
    for (line, file, words) in [
        ("new", "starter.toml", "Knight vs troll"),
        ("new 'my fight.toml'", "my fight.toml", "oddsmith run 'my fight.toml'"),
        ("new dragon deep/down/boss.toml", "deep/down/boss.toml", "Hero vs dragon"),
        ("new bestiary zoo/", "zoo/bestiary.csv", "Goblin"),
    ] {
        let folder = Folder::new();
        folder.oddsmith(line).succeeds();
        assert!(folder.read(file).contains(words), "{line}");
    }
}

#[test]
fn it_overwrites_nothing_and_leaves_no_half_of_an_example() {
    let folder = Folder::new();
    for (file, line) in [("starter.toml", "new"), ("bestiary.csv", "new bestiary")] {
        folder.write(file, "mine");
        folder.oddsmith(line).is_refused("already exists");
        assert_eq!(folder.read(file), "mine");
    }
    assert!(!folder.path().join("bestiary.toml").exists());
}

#[test]
fn an_unknown_example_gets_a_suggestion() {
    Folder::new().oddsmith("new dargon").is_refused("did you mean `dragon`");
}
