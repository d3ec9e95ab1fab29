use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::tempdir;

use super::staging::{StagingState, Transaction};
use super::{OutputArgs, OutputFormat, Outputs, write_whole};
use crate::analysis::{Command, TableName};
use crate::report::tests::fixtures::{COMMANDS, Sample};

fn args(folder: &Path, out: &[&str]) -> OutputArgs {
    OutputArgs { out: out.iter().map(|path| folder.join(path)).collect(), ..OutputArgs::default() }
}

fn write(folder: &Path, out: &[&str], command: Command) {
    let outputs = Outputs::prepare(&args(folder, out), command, &[]).unwrap();
    outputs.write_files(&Sample::default().of(command)).unwrap();
}

fn refusal(folder: &Path, out: &[&str], inputs: &[PathBuf]) -> String {
    let before = contents(folder);
    let error = Outputs::prepare(&args(folder, out), Command::Run, inputs).unwrap_err();
    assert_eq!(contents(folder), before);
    error.to_string()
}

/// Everything in a folder, hidden files too.
fn contents(folder: &Path) -> BTreeMap<String, String> {
    let read = |entry: io::Result<fs::DirEntry>| {
        let entry = entry.unwrap();
        (
            entry.file_name().into_string().unwrap(),
            fs::read_to_string(entry.path()).unwrap_or_default(),
        )
    };
    fs::read_dir(folder).unwrap().map(read).collect()
}

fn names(folder: &Path) -> String {
    contents(folder).into_keys().collect::<Vec<_>>().join(" ")
}

#[test]
fn the_extension_picks_the_format() {
    let home = tempdir().unwrap();
    let out = ["all/page.html", "a.CSV", "a.json", "a.xlsx", "all", "./all/", "v1.2/", "a.json"];
    Outputs::prepare(&args(home.path(), &out), Command::Check, &[]).unwrap();
    assert_eq!(names(home.path()), "", "preparing leaves nothing behind");
    write(home.path(), &out, Command::Check);
    assert_eq!(names(home.path()), "a.CSV a.json a.xlsx all v1.2");
    assert_eq!(names(&home.path().join("all")), "checks.csv page.html run.json");
    for (name, start) in
        [("a.CSV", "case,file"), ("a.json", "{"), ("a.xlsx", "PK"), ("all/page.html", "<!doctype")]
    {
        assert!(fs::read(home.path().join(name)).unwrap().starts_with(start.as_bytes()));
    }
}

#[test]
fn bad_paths_are_refused_before_the_run() {
    let home = tempdir().unwrap();
    let home = home.path();
    fs::create_dir(home.join("folder.csv")).unwrap();
    fs::write(home.join("notes"), "mine").unwrap();
    fs::write(home.join("locked.csv"), "mine").unwrap();
    let mut permissions = fs::metadata(home.join("locked.csv")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(home.join("locked.csv"), permissions).unwrap();
    for (out, cause) in [
        (&["a.xls"][..], "did you mean `xlsx`?"),
        (&["missing/a.csv"], "there is no folder"),
        (&["missing/results"], "there is no folder"),
        (&["notes/a.csv"], "cannot write"),
        (&["folder.csv"], "it is a folder"),
        (&["notes"], "it is a file"),
        (&["locked.csv"], "read-only"),
        (&["new", "new/summary.csv"], "another --out"),
    ] {
        let message = refusal(home, out, &[]);
        assert!(message.contains(cause), "{out:?}: {message}");
    }
}

#[test]
fn neither_an_input_nor_a_file_of_the_users_is_replaced() {
    let home = tempdir().unwrap();
    let (home, roster) = (home.path(), [home.path().join("units.csv")]);
    fs::write(&roster[0], "unit,hp\nimp,5\n").unwrap();
    fs::create_dir(home.join("sub")).unwrap();
    for out in ["units.csv", "sub/../units.csv", "."] {
        assert!(refusal(home, &[out], &roster).contains("it is the input file"));
    }
    assert!(refusal(home, &["."], &[]).contains("not an earlier result"));
    #[cfg(unix)]
    for (link, target) in [("link.csv", "units.csv"), ("here", ".")] {
        std::os::unix::fs::symlink(target, home.join(link)).unwrap();
        assert!(refusal(home, &[link], &roster).contains("it is the input file"));
    }
}

#[test]
fn a_folder_loses_its_stale_tables_and_keeps_the_users_files() {
    let home = tempdir().unwrap();
    let home = home.path();
    fs::write(home.join("notes.txt"), "mine").unwrap();
    fs::write(home.join("decisions.csv"), "case,owner\nboss,me\n").unwrap();
    for command in COMMANDS.into_iter().filter(|&command| command != Command::Solve) {
        write(home, &["."], command);
    }
    assert_eq!(names(home), "decisions.csv events.csv notes.txt run.json");
    assert_eq!(contents(home)["decisions.csv"], "case,owner\nboss,me\n");
}

#[test]
fn a_table_that_the_command_never_gives_is_refused() {
    let prepare = |name: &str| {
        let args = OutputArgs { table: Some(name.to_owned()), ..OutputArgs::default() };
        Outputs::prepare(&args, Command::Run, &[]).unwrap_err().to_string()
    };
    assert!(prepare("differences").contains("the choices are: summary, outcomes"));
    assert!(prepare("round").contains("did you mean `rounds`?"));
}

#[test]
fn only_tables_that_go_somewhere_are_wanted() {
    use TableName::{Damage, Decisions, Summary};
    let home = tempdir().unwrap();
    let wanted = |command, format, table: Option<&str>, out: &[&str]| {
        let args = OutputArgs { format, table: table.map(String::from), ..args(home.path(), out) };
        let outputs = Outputs::prepare(&args, command, &[]).unwrap();
        [Summary, Damage, Decisions].into_iter().filter(|&it| outputs.wants(it)).collect::<Vec<_>>()
    };
    assert_eq!(wanted(Command::Sweep, OutputFormat::Text, None, &["a.html", "a.csv"]), [Summary]);
    assert_eq!(wanted(Command::Sweep, OutputFormat::Csv, Some("damage"), &["a.csv"]), [Damage]);
    assert_eq!(wanted(Command::Sweep, OutputFormat::Csv, None, &["a.xlsx"]), [Summary, Damage]);
    assert_eq!(wanted(Command::Solve, OutputFormat::Json, None, &["a.html"]), [Summary, Damage]);
    assert_eq!(wanted(Command::Solve, OutputFormat::Json, Some("decisions"), &[]), [Decisions]);
    assert_eq!(
        wanted(Command::Solve, OutputFormat::Csv, None, &["all"]),
        [Summary, Damage, Decisions]
    );
}

#[cfg(unix)]
#[test]
fn files_get_the_usual_permissions_or_keep_their_own_and_links_stay_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let home = tempdir().unwrap();
    let [usual, ours, link] = ["usual", "ours", "link"].map(|name| home.path().join(name));
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&usual, "").unwrap();
    write_whole(&ours, b"first").unwrap();
    assert_eq!(mode(&ours), mode(&usual));
    fs::set_permissions(&ours, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("ours", &link).unwrap();
    write_whole(&link, b"second").unwrap();
    assert_eq!((mode(&ours), fs::read(&ours).unwrap()), (0o640, b"second".to_vec()));
    assert!(link.is_symlink());
}

/// Stages a new run over an old one, which has a table that the new one lacks.
fn second_run<'a>(stage: &'a StagingState, folder: &Path) -> Transaction<'a> {
    for name in ["a.csv", "stale.csv", "run.json"] {
        fs::write(folder.join(name), "old").unwrap();
    }
    let mut batch = Transaction::on(stage);
    batch.remove(folder.join("stale.csv"));
    for name in ["a.csv", "b.csv", "run.json"] {
        batch.write(&folder.join(name), |out| out.write_all(b"new")).unwrap();
    }
    batch
}

fn assert_untouched(folder: &Path) {
    assert_eq!(names(folder), "a.csv run.json stale.csv");
    assert!(contents(folder).values().all(|text| text == "old"));
}

#[test]
fn a_full_disk_leaves_the_earlier_run() {
    let (home, stage) = (tempdir().unwrap(), StagingState::new());
    let mut batch = second_run(&stage, home.path());
    batch.make_folder(&home.path().join("more")).unwrap();
    let fault = batch.write(&home.path().join("more/c.csv"), |out| {
        out.write_all(&[b'x'; 100_000])?;
        Err(ErrorKind::StorageFull.into())
    });
    assert!(fault.unwrap_err().message.ends_with("the disk is full"));
    drop(batch);
    assert_untouched(home.path());
}

#[test]
fn a_fault_at_any_step_of_a_commit_puts_the_earlier_run_back() {
    for failing in 1..=6 {
        let (home, stage, mut step) = (tempdir().unwrap(), StagingState::new(), 0);
        let committed = second_run(&stage, home.path()).commit_by(&mut |from, to| {
            step += 1;
            if step == failing {
                Err(ErrorKind::PermissionDenied.into())
            } else {
                fs::rename(from, to)
            }
        });
        assert!(committed.is_err());
        assert_untouched(home.path());
    }
}

#[test]
fn a_kill_at_any_step_of_a_commit_loses_nothing_and_mixes_nothing() {
    let (home, stage, mut moments) = (tempdir().unwrap(), StagingState::new(), Vec::new());
    let committed = second_run(&stage, home.path()).commit_by(&mut |from, to| {
        moments.push(contents(home.path()));
        fs::rename(from, to)
    });
    committed.unwrap();
    assert_eq!(moments.len(), 6);
    for mut files in moments {
        assert_eq!(files.values().filter(|text| *text == "old").count(), 3);
        files.retain(|name, _| name.ends_with(".csv") || name.ends_with(".json"));
        assert!(["old", "new"].iter().any(|run| files.values().all(|text| text == run)));
        assert_eq!(files.contains_key("run.json"), files.len() == 3);
    }
    assert_eq!(names(home.path()), "a.csv b.csv run.json");
}

#[test]
fn an_interrupt_removes_what_was_staged() {
    let (home, stage) = (tempdir().unwrap(), StagingState::new());
    let mut batch = second_run(&stage, home.path());
    batch.make_folder(&home.path().join("more")).unwrap();
    assert!(stage.abandon().is_empty());
    // The process would end here, and dropping the batch would wait for ever.
    std::mem::forget(batch);
    assert_untouched(home.path());
}
