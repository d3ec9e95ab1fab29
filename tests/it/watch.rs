//! `--watch`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::support::{Folder, command};

struct Watcher {
    child: Child,
    said: Receiver<String>,
}

impl Watcher {
    fn start(folder: &Folder, line: &str) -> Self {
        let mut child = command(folder.path(), line).stdout(Stdio::null()).spawn().unwrap();
        let (lines, (sender, said)) =
            (BufReader::new(child.stderr.take().unwrap()).lines(), channel());
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|it| sender.send(it)));
        Self { child, said }
    }

    #[track_caller]
    fn says(&self, words: &str) {
        let mut heard = String::new();
        while !heard.contains(words) {
            let Ok(line) = self.said.recv_timeout(Duration::from_secs(60)) else {
                panic!("no `{words}` in:\n{heard}");
            };
            heard += &(line + "\n");
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn each_save_runs_again_and_a_half_saved_file_is_survived() {
    let folder = Folder::new();
    let rules = "include = \"units.csv\"\nteams = { left = \"a\", right = \"b\" }\n\
                 actions.attack = { hit = \"aim\", damage = 1 }\n";
    let roster = |aim| format!("unit,hp,aim,actions\na,1,{aim},attack\nb,1,0.5,attack\n");
    folder.write("duel.toml", rules);
    folder.write("units.csv", &roster("0.5"));
    let watcher = Watcher::start(&folder, "run duel.toml --exact --watch -o r.csv");
    watcher.says("Watching for changes");

    // From 2/3 to 6/7.
    folder.write("units.csv", &roster("0.75"));
    watcher.says("base: win rate 66.67% → 85.71% (+19.05 points)");
    let kept = folder.read("r.csv");
    assert!(kept.contains("0.85714"));

    folder.write("duel.toml", &rules[..30]);
    watcher.says("Watching for a version that works");
    assert_eq!(folder.read("r.csv"), kept);
    folder.write("duel.toml", rules);
    watcher.says("have not moved");

    folder.write("duel.toml", &rules.replace("units.csv", "later.csv"));
    watcher.says("Watching for a version that works");
    folder.write("later.csv", &roster("0.25"));
    watcher.says("85.71% → 40");
}
