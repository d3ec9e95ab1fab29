//! A write that fails or is cut short loses no earlier result, and leaves nothing that looks whole and is not.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{capped, damage, saved, start};
use crate::support::{Folder, Outcome, words};

const OUTPUTS: [&str; 6] = [
    "-o all",
    "-o a.json",
    "-o a.xlsx",
    "-o a.html",
    "-o a.csv --table damage",
    "-o b.csv -o all -o a.json",
];
const RUN: &str = "run game.toml -n 2000";

/// No file can grow past a few kilobytes, which lets the first tables through and stops a later one.
const LITTLE_ROOM: &str = "ulimit -f 4";

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        match fs::read(&path) {
            Ok(bytes) => _ = found.insert(path, bytes),
            Err(_) => found.extend(files(&path).into_iter().chain([(path, Vec::new())])),
        }
    }
    found
}

fn with_earlier_results() -> Folder {
    let folder = saved(&damage("d500"));
    for outputs in OUTPUTS {
        capped(&folder, &format!("{RUN} --seed 2 {outputs}")).succeeds();
    }
    folder
}

#[test]
fn running_out_of_room_changes_nothing() {
    let folder = with_earlier_results();
    let before = files(folder.path());
    for outputs in OUTPUTS.iter().chain(&["-o new", "-o new.json", "--shard 1/2 -o a.json"]) {
        let child =
            start(&folder, &format!("trap '' XFSZ; {LITTLE_ROOM}"), &format!("{RUN} {outputs}"));
        Outcome::of(outputs, child).is_refused("cannot write");
        assert!(files(folder.path()) == before, "{outputs}");
    }
    let redirected = format!("trap '' XFSZ; {LITTLE_ROOM}; exec >printed");
    let child = start(&folder, &redirected, &format!("{RUN} --format json"));
    Outcome::of(RUN, child).is_refused("cannot write to standard output");
}

#[test]
fn a_kill_in_mid_write_leaves_only_hidden_parts() {
    let folder = with_earlier_results();
    let before = files(folder.path());
    for outputs in OUTPUTS.iter().chain(&["-o new.json"]) {
        // The system kills a process at the write that passes this limit.
        Outcome::of(outputs, start(&folder, LITTLE_ROOM, &format!("{RUN} {outputs}"))).exits(-1);
        let mut after = files(folder.path());
        after.retain(|path, _| {
            !path.file_name().unwrap().to_str().unwrap().starts_with(".oddsmith-")
        });
        assert!(after == before, "{outputs}");
    }
    capped(&folder, &format!("{RUN} -o all")).succeeds();
    assert!(folder.read("all/run.json").contains("\"seed\": 1"));
}

#[test]
fn an_unwritable_folder_is_refused_before_the_run() {
    let folder = with_earlier_results();
    let program = folder.path().join("oddsmith");
    // A copy that any user can reach. `cp` makes it, as a file held open by this process could not be run.
    let copied = Command::new("cp").arg(env!("CARGO_BIN_EXE_oddsmith")).arg(&program).status();
    assert!(copied.unwrap().success());
    let before = files(folder.path());
    let allow = |mode| {
        for path in [folder.path(), &folder.path().join("all")] {
            fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
        }
    };
    allow(0o555);
    for outputs in OUTPUTS.iter().chain(&["-o new", "-o all/new.csv"]) {
        let mut command = Command::new(&program);
        command.args(words(&format!("run game.toml -n 100M {outputs}"))).current_dir(folder.path());
        // Nothing is unwritable to root.
        if program.metadata().unwrap().uid() == 0 {
            command.uid(65534);
        }
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Outcome::of(outputs, child).is_refused("cannot write").warns("where you may write");
    }
    allow(0o755);
    assert!(files(folder.path()) == before);
}
