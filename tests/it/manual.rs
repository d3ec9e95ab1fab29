//! Runs the examples in `README.md` and `docs`, each page in a folder of its own with a copy of `scenarios/`.
//!
//! A `toml` block with `[teams]` must load as a scenario; any other must be well-formed TOML.
//!
//! In a `console` block, each line that starts with `$ ` is run, and must print what follows it (warnings
//! first), wherever the lines break. `…` or `...` stands for any text, and a command with nothing after it may
//! print anything. It must succeed, unless an `error` is shown or `$ echo $?` comes next. The commands are
//! `oddsmith` (or `cargo run --release --`), with `> FILE` if wanted, and `cat FILE`. What follows the prompts
//! of `play` is typed in.
//!
//! Words after the language, as in `console sampled`, are hidden from readers:
//!
//! - `sampled`: any number matches any other, and bars are ignored. No page may pin sampled digits.
//! - `file=NAME`, `append=NAME`: the block, in any language, is saved for later commands.
//! - `skip`: the block is not checked. Nor are blocks in other languages, such as `sh`.

use std::fs;
use std::path::Path;

use oddsmith::Scenario;

use crate::support::{Folder, root, run_in};

struct Block<'a> {
    line: usize,
    /// The language, then the words after it.
    words: Vec<&'a str>,
    text: String,
}

impl Block<'_> {
    fn value(&self, key: &str) -> Option<&str> {
        self.words.iter().find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    }

    fn check(&self, folder: &Folder) -> Result<(), String> {
        let is_known = |word: &&&str| {
            ["sampled", "skip"].contains(word)
                || word.starts_with("file=")
                || word.starts_with("append=")
        };
        let language = self.words.first().copied().unwrap_or_default();
        if let Some(word) = self.words.iter().skip(1).find(|word| !is_known(word)) {
            return Err(format!("`{word}` means nothing after `{language}`"));
        }
        let earlier = self.value("append").map(|name| folder.read(name) + "\n").unwrap_or_default();
        let (name, text) = (self.value("append").or(self.value("file")), earlier + &self.text);
        let path = folder.write(name.unwrap_or("example.toml"), &text);
        match language {
            _ if self.words.contains(&"skip") => Ok(()),
            "toml" if text.contains("[teams]") => Scenario::load(path)
                .and_then(|it| it.build())
                .map(drop)
                .map_err(|it| it.to_string()),
            "toml" => text.parse::<toml::Table>().map(drop).map_err(|it| it.to_string()),
            "console" => session(&text, self.words.contains(&"sampled"), folder),
            _ => Ok(()),
        }
    }
}

fn blocks(page: &str) -> Vec<Block<'_>> {
    let (mut blocks, mut lines) = (Vec::new(), (1..).zip(page.lines()));
    while let Some((line, text)) = lines.next() {
        if let Some(words) = text.trim_start().strip_prefix("```") {
            let inside = lines.by_ref().map(|it| it.1).take_while(|text| text.trim() != "```");
            let text = inside.map(|text| text.trim_start().to_owned() + "\n").collect();
            blocks.push(Block { line, words: words.split_whitespace().collect(), text });
        }
    }
    blocks
}

fn session(text: &str, is_sampled: bool, folder: &Folder) -> Result<(), String> {
    let text = format!("\n{}", text.replace("\\\n", " "));
    let mut exchanges =
        text.split("\n$ ").skip(1).map(|it| it.split_once('\n').unwrap_or((it, ""))).peekable();
    if exchanges.peek().is_none() {
        return Err("no line starts with `$ `".into());
    }
    while let Some((line, shown)) = exchanges.next() {
        let (status, printed) = execute(line, shown, folder)?;
        let expected = match exchanges.next_if(|(line, _)| *line == "echo $?") {
            Some((_, number)) => number.trim().parse().map_err(|_| "`echo $?` shows a number")?,
            None if shown.lines().any(|line| line.starts_with("error")) => 2,
            None => 0,
        };
        if status != expected || !(shown.trim().is_empty() || fits(shown, &printed, is_sampled)) {
            return Err(format!("`{line}` ended with status {status} and printed:\n{printed}"));
        }
    }
    Ok(())
}

fn execute(line: &str, shown: &str, folder: &Folder) -> Result<(i32, String), String> {
    let line = line.split_once("  #").map_or(line, |(command, _)| command).trim();
    if let Some(name) = line.strip_prefix("cat ") {
        return Ok((0, folder.read(name)));
    }
    let programs = ["oddsmith ", "cargo run --release -- "];
    let arguments = programs.iter().find_map(|program| line.strip_prefix(program));
    let arguments = arguments.ok_or(format!("cannot run `{line}`; put it in an `sh` block"))?;
    let redirected = arguments.rsplit_once(" > ").filter(|(_, file)| !file.contains(['\'', '"']));
    let typed =
        shown.lines().filter_map(|it| it.strip_prefix("action> ").or(it.strip_prefix("target> ")));
    let typed: String = typed.map(|line| line.to_owned() + "\n").collect();
    let mut outcome = run_in(folder.path(), redirected.map_or(arguments, |it| it.0), &typed);
    if let Some((_, file)) = redirected {
        folder.write(file, &std::mem::take(&mut outcome.stdout));
    }
    Ok((outcome.status, outcome.stderr + &outcome.stdout))
}

fn fits(shown: &str, printed: &str, is_sampled: bool) -> bool {
    let (shown, printed) = (shown.replace("...", "…"), essence(printed, is_sampled));
    let pieces: Vec<String> = shown.split('…').map(|piece| essence(piece, is_sampled)).collect();
    let [first, middle @ .., last] = &pieces[..] else { return pieces[0] == printed };
    let between = printed.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let found = between.and_then(|between| {
        middle.iter().try_fold(between, |rest, piece| Some(rest.split_once(piece)?.1))
    });
    found.is_some()
}

/// The words, one space apart.
fn essence(text: &str, is_sampled: bool) -> String {
    let mut kept = String::new();
    for letter in text.chars() {
        match letter {
            '\u{2500}'..='\u{25ff}' | '\u{2800}'..='\u{28ff}' if is_sampled => kept.push(' '),
            '0'..='9' | '.' | ',' if is_sampled && kept.ends_with('0') => {}
            '0'..='9' if is_sampled => kept.push('0'),
            _ => kept.push(letter),
        }
    }
    kept.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn failures_in(page: &Path) -> Vec<String> {
    let folder = Folder::new();
    fs::create_dir(folder.path().join("scenarios")).unwrap();
    for file in fs::read_dir(root().join("scenarios")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.path().join("scenarios").join(file.file_name())).unwrap();
    }
    let text = fs::read_to_string(page).unwrap();
    let failure = |block: &Block| {
        let why = block.check(&folder).err()?;
        Some(format!("{}:{}: {why}", page.display(), block.line))
    };
    blocks(&text).iter().filter_map(failure).collect()
}

/// `PAGE=tutorial cargo test --test it manual` checks one page.
#[test]
fn every_example_does_what_its_page_shows() {
    let only = std::env::var("PAGE").unwrap_or_default();
    let files = [root().to_owned(), root().join("docs"), root().join("docs/format")]
        .map(|folder| fs::read_dir(folder).unwrap());
    let pages = files.into_iter().flatten().map(|file| file.unwrap().path());
    let pages: Vec<_> =
        pages.filter(|page| page.to_string_lossy().ends_with(&format!("{only}.md"))).collect();
    assert!(!pages.is_empty());
    let failures: Vec<String> = pages.iter().flat_map(|page| failures_in(page)).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn no_example_has_an_inline_table_over_several_lines() {
    let folders = [
        root().to_owned(),
        root().join("docs"),
        root().join("docs/format"),
        root().join("scenarios"),
    ];
    for path in folders.iter().flat_map(|it| it.read_dir().unwrap()).map(|it| it.unwrap().path()) {
        let examples = match path.extension().and_then(|extension| extension.to_str()) {
            Some("toml") => fs::read_to_string(&path).unwrap(),
            Some("md") => {
                let page = fs::read_to_string(&path).unwrap();
                let in_toml =
                    blocks(&page).into_iter().filter(|it| it.words.first() == Some(&"toml"));
                in_toml.map(|block| block.text).collect()
            }
            _ => continue,
        };
        for line in examples.lines() {
            let is_closed = line.matches('{').count() == line.matches('}').count();
            assert!(is_closed, "{}: {line}", path.display());
        }
    }
}

#[test]
fn a_page_that_is_wrong_fails() {
    let run = "$ oddsmith run scenarios/dragon.toml --exact --format csv";
    for (words, text, is_right) in [
        ("console", format!("{run}\ncase,method,…\nbase,exact,,0.62894…"), true),
        ("console", format!("{run}\ncase,method,…\nbase,exact,,0.72894…"), false),
        ("console sampled", format!("{run}\ncase,method,…\nbase,exact,,0.72894…"), true),
        ("console sampled", format!("{run}\ncase,method,…\nbase,sampled,…"), false),
        ("console", format!("{run}\ncase,method"), false),
        ("console", format!("{run} --wrong"), false),
        ("console", format!("{run} --wrong\n$ echo $?\n2"), true),
        ("toml", "[teams]\na = \"nobody\"".into(), false),
        ("toml skip", "[teams]\na = \"nobody\"".into(), true),
        ("toml", "hit = 75%".into(), false),
    ] {
        let folder = Folder::new();
        let page = folder.write("page.md", &format!("```{words}\n{text}\n```\n"));
        assert_eq!(failures_in(&page).is_empty(), is_right, "{words}\n{text}");
    }
}
