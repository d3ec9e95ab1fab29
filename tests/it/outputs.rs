//! Results reach files and pipes whole, and users' names stay text in them.

use std::io::Read;

use calamine::{Data, Reader, Xlsx};

use crate::support::{COIN_DUEL, Folder, command, root};

#[test]
fn a_bad_output_path_fails_before_the_run() {
    let folder = Folder::with_scenarios();
    for (out, words) in [
        ("no/r.csv", "cannot write"),
        ("r.pdf", "not a format"),
        ("bestiary.csv", "the input file"),
    ] {
        folder.oddsmith(&format!("run bestiary.toml -n 1e14 -o {out}")).is_refused(words);
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_it_by_the_signal_and_leaves_earlier_results() {
    use std::io::BufRead;
    let folder = Folder::with_scenarios();
    let line = "run party.toml --seed random -o r.csv -o r";
    folder.oddsmith(&format!("{line} -n 10")).succeeds();
    let files = || {
        (folder.read("r.csv"), folder.read("r/run.json"), folder.path().read_dir().unwrap().count())
    };
    let before = files();
    let mut child = command(folder.path(), &format!("{line} -n 1e14")).spawn().unwrap();
    // It names its seed as it starts to play.
    let mut said = std::io::BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(said.next().unwrap().unwrap().contains("the seed is"));
    interrupt(&mut child);
    assert!(said.all(|line| !line.unwrap().contains("new results")));
    assert_eq!(files(), before);
}

/// Only a death by SIGINT stops the loop of a shell.
#[cfg(unix)]
fn interrupt(child: &mut std::process::Child) {
    use std::os::unix::process::ExitStatusExt;
    let mut kill = std::process::Command::new("sh");
    assert!(kill.args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().signal(), Some(2));
}

#[cfg(unix)]
#[test]
fn ctrl_c_after_the_files_are_in_place_says_so() {
    let folder = Folder::new();
    folder.write("coin.toml", COIN_DUEL);
    folder.write("r.csv", "earlier");
    // It prints after it has written its files, and then waits at the full pipe.
    let line = "sweep coin.toml --vary a.aim=0.5..0.9:0.002 -n 50 --format json -o r.csv";
    let mut child = command(folder.path(), line).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 10]).unwrap();
    interrupt(&mut child);
    let said = std::io::read_to_string(child.stderr.take().unwrap()).unwrap();
    assert!(said.contains("after new results were written") && said.contains("r.csv"), "{said}");
    assert!(folder.read("r.csv").starts_with("case,"));
}

#[test]
fn a_reader_that_stops_early_is_no_error() {
    let folder = Folder::new();
    folder.write("coin.toml", COIN_DUEL);
    // Far more than a pipe holds.
    let line = "sweep coin.toml --vary a.aim=0.5..0.9:0.002 -n 50 --format json";
    let mut child = command(folder.path(), line).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), &ended.stderr[..]), (Some(0), &[][..]));
}

#[test]
fn names_stay_text_and_every_format_gives_the_same_bytes_twice() {
    let folder = Folder::with_scenarios();
    let names = ["=cmd()", "<script>Дракон, \"старый\""];
    let units = format!("units.hero.name = '{}'\nunits.dragon.name = '{}'", names[0], names[1]);
    folder.write("names.toml", &format!("include = \"dragon.toml\"\n{units}"));
    for stem in ["a", "b"] {
        let outs =
            ["csv", "json", "html", "xlsx"].map(|kind| format!("-o {stem}.{kind}")).join(" ");
        folder
            .oddsmith(&format!("run names.toml -n 500 --table units --csv-style excel-eu {outs}"))
            .succeeds();
    }
    for kind in ["csv", "json", "html", "xlsx"] {
        assert!(folder.bytes(&format!("a.{kind}")) == folder.bytes(&format!("b.{kind}")), "{kind}");
    }
    let (csv, page) = (folder.read("a.csv"), folder.read("a.html"));
    assert!(csv.starts_with("\u{feff}case;unit;") && csv.contains(";'=cmd();"), "{csv}");
    assert!(csv.ends_with(";\"<script>Дракон, \"\"старый\"\"\";0\r\n"), "{csv}");
    assert!(!page.contains("<script") && page.contains("&lt;script&gt;Дракон"));
    let mut book: Xlsx<_> = calamine::open_workbook(folder.path().join("a.xlsx")).unwrap();
    let sheet = book.worksheet_range("units").unwrap();
    let last: Vec<&Data> = sheet.rows().skip(1).map(|row| &row[row.len() - 2]).collect();
    assert_eq!(last, names.map(|name| Data::String(name.to_owned())).each_ref());
    assert!(book.worksheet_formula("units").unwrap().is_empty());
}

#[test]
fn the_manual_names_every_column_of_every_table() {
    let manual = std::fs::read_to_string(root().join("docs/results.md")).unwrap();
    let folder = Folder::new();
    let more = "metrics.length = \"round\"\ncases.aim.expect = \"win_rate > 0\"";
    folder.write("coin.toml", &format!("{COIN_DUEL}{more}"));
    let more = ["draft --pick 1", "weigh --actions", "sweep --vary a.aim=1 --by mean_rounds"];
    let plain = ["compare", "matrix", "weigh", "solve", "check", "replay --battle 1"];
    for command in plain.into_iter().chain(more) {
        folder.oddsmith(&format!("{command} coin.toml -o tables")).succeeds();
        let files = folder.path().join("tables").read_dir().unwrap();
        let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
        for table in names.filter_map(|name| Some(name.strip_suffix(".csv")?.to_owned())) {
            let line = manual.lines().rfind(|line| line.starts_with(&format!("| `{table}` |")));
            let text = folder.read(&format!("tables/{table}.csv"));
            for column in
                text.lines().next().unwrap().split(',').skip(1).filter(|it| *it != "a.aim")
            {
                assert!(line.unwrap_or("").contains(&format!("`{column}`")), "{table}: {column}");
            }
        }
    }
}
