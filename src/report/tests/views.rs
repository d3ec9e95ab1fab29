use unicode_width::UnicodeWidthStr;

use super::fixtures::{COMMANDS, Sample, report, row, table};
use crate::analysis::results::{Cell, Command, Report, TableName};
use crate::report::{html, shows, text, text_table, xlsx};

fn assert_fits(text: &str) {
    for line in text.lines() {
        assert!(line.width() <= 80, "too wide: {line}\n{text}");
        assert!(!line.contains(char::is_control) && !line.contains("NaN"), "{line:?}");
    }
}

fn assert_sound(report: &Report) {
    assert_fits(&text(report, false));
    assert_fits(&without_colour(&text(report, true)));
    assert!(!html(report).contains("NaN"));
    xlsx(report).unwrap();
}

fn without_colour(text: &str) -> String {
    let mut parts = text.split("\x1b[");
    let first = parts.next().unwrap();
    first.to_owned() + &parts.map(|part| part.split_once('m').unwrap().1).collect::<String>()
}

/// The words of the first line that starts with `start`.
fn line<'a>(text: &'a str, start: &str) -> Vec<&'a str> {
    let found = text.lines().find(|line| line.trim_start().starts_with(start));
    found.unwrap_or_else(|| panic!("no `{start}` in\n{text}")).split_whitespace().collect()
}

#[test]
fn any_names_fit_the_terminal() {
    let (long, wide) = ("a very long name ".repeat(30), "竜王🐉".repeat(20));
    for name in ["", "x", &long, &wide, "\x1b[31m\n\u{202e}e\u{301}\u{ffff}", "Sheet1!$A$1"] {
        for command in COMMANDS {
            for paths in 1..=if command == Command::Sweep { 4 } else { 1 } {
                let report =
                    Sample { name, paths, exact: name.len() % 2 == 1, ..Sample::default() }
                        .of(command);
                assert_sound(&report);
                let main = report.table(command.main_table()).unwrap();
                assert_fits(&text_table(main, false));
            }
        }
    }
}

#[test]
fn any_size_fits_and_what_is_left_out_is_owned_up_to() {
    let sample = |size, units, paths| Sample { size, units, paths, ..Sample::default() };
    for size in [1, 2, 12, 23, 24, 61] {
        assert_sound(&sample(size, 2, 2).of(Command::Sweep));
        assert_sound(&sample(size, 2, 1).of(Command::Matrix));
    }
    for (report, admission) in [
        (sample(1, 2000, 1).of(Command::Run), "… and 1,960 more; --table units"),
        (sample(300, 2, 1).of(Command::Compare), "… and 260 more; --table summary"),
        (sample(5000, 2, 1).of(Command::Sweep), "--table summary has each point"),
        (sample(10, 2, 3).of(Command::Sweep), "… and 960 more; --table summary"),
        (sample(100, 2, 2).of(Command::Sweep), "This is 50 × 50 of 100 × 100"),
        (sample(100, 2, 1).of(Command::Matrix), "This is 60 × 60 of 100 × 100"),
    ] {
        assert_sound(&report);
        let shown = text(&report, false);
        assert!(shown.contains(admission) && shown.lines().count() < 250, "{shown}");
    }
}

#[test]
fn any_table_may_be_missing_empty_or_blank() {
    for command in COMMANDS {
        let whole = Sample::default().of(command);
        for index in 0..whole.tables.len() {
            let mut report = whole.clone();
            let cells = report.tables[index].rows.iter_mut().flatten();
            cells.filter(|cell| cell.number().is_some()).for_each(|cell| *cell = Cell::Empty);
            assert_sound(&report);
            report.tables[index].rows.clear();
            assert_sound(&report);
            report.tables.remove(index);
            assert_sound(&report);
        }
    }
}

#[test]
fn views_use_only_the_tables_that_they_declare() {
    for command in COMMANDS {
        let mut report = Sample::default().of(command);
        let others = Sample::default().of(Command::Solve).tables.into_iter();
        let others: Vec<_> = others.filter(|table| report.table(table.name).is_none()).collect();
        report.tables.extend(others.into_iter().filter(|table| table.name != TableName::Summary));
        let before = (text(&report, false), html(&report));
        report.tables.retain(|table| shows(command, table.name));
        assert_eq!((text(&report, false), html(&report)), before);
    }
}

#[test]
fn colour_changes_no_word() {
    let report = Sample::default().of(Command::Compare);
    let words = |text: String| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    assert_ne!(text(&report, true), text(&report, false));
    assert_eq!(words(without_colour(&text(&report, true))), words(text(&report, false)));
}

fn rounds(rows: Vec<Vec<Cell>>) -> String {
    let summary = table(TableName::Summary, "case win_rate%", vec![row!["base", 0.5]]);
    let rounds = table(TableName::Rounds, "case outcome rounds# share%", rows);
    text(&report(Command::Run, vec![summary, rounds]), false)
}

#[test]
fn bars_gather_values_and_timeouts_stand_apart() {
    let mut rows: Vec<_> = (0..50).map(|round| row!["base", "heroes", round, 0.01]).collect();
    rows.push(row!["base", "timeout", 1000, 0.5]);
    let shown = rounds(rows);
    assert_eq!(line(&shown, "4–7")[1], "4.0%");
    assert_eq!(line(&shown, "48–49")[1], "2.0%");
    assert_eq!(line(&shown, "timeout")[1], "50.0%");
}

#[test]
fn a_thin_tail_goes_into_the_last_bar() {
    let shown = rounds(
        (1..=60).map(|round| row!["base", "heroes", round, 0.5f64.powi(round as i32)]).collect(),
    );
    // Rounds 10 and up have 2⁻⁹ of the battles, and 11 and up less than a thousandth.
    assert_eq!(line(&shown, "≥10")[1], "0.2%");
}

#[test]
fn a_heat_map_has_the_first_path_down_the_side() {
    // The rates are 20%, 40%, 60% and 80%, with the first PATH changing slowest.
    let shown = text(&Sample { size: 2, paths: 2, ..Sample::default() }.of(Command::Sweep), false);
    let numbers = |line: &str| {
        line.split(|it: char| !it.is_ascii_digit())
            .filter(|it| !it.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let lines: Vec<String> = shown.lines().map(numbers).collect();
    assert!(lines.windows(3).any(|it| it == ["1000 1250", "1000 20 40", "1250 60 80"]), "{shown}");
}

#[test]
fn every_check_is_listed_with_what_was_found() {
    let shown = text(&Sample { size: 99, ..Sample::default() }.of(Command::Check), false);
    assert_eq!(line(&shown, "fail").join(" "), "fail imp0 40% <= win_rate 1.00% 0.10% to 1.90%");
    assert_eq!(shown.matches("40% <= win_rate").count(), 99);
}

#[test]
fn a_replay_is_just_its_headings_and_its_story() {
    let report = Sample::default().of(Command::Replay);
    let story = "Round 1\n  imp attacks and misses.\n";
    assert_eq!(text(&report, false), format!("{}\n{}\n{story}", report.title, report.headline));
}

#[test]
fn a_wide_table_is_shown_in_blocks_with_every_column() {
    let report = Sample::default().of(Command::Sweep);
    let summary = report.table(TableName::Summary).unwrap();
    let shown = text_table(summary, false);
    assert!(summary.columns.iter().all(|column| shown.contains(&column.name)));
    assert!(shown.split("\n\n").all(|block| line(block, "imp2")[1] == "1500"));
}

#[test]
fn names_stay_text_on_the_page() {
    for command in COMMANDS {
        for paths in [1, 2] {
            let page =
                html(&Sample { name: "\"><script>&", paths, ..Sample::default() }.of(command));
            assert!(!page.contains("<script"));
            assert!(page.contains("&quot;&gt;&lt;script&gt;&amp; never did damage"));
        }
    }
}

#[test]
fn the_page_quotes_its_command_for_the_shell() {
    let mut report = report(Command::Run, Vec::new());
    report.run.arguments =
        ["run", "Tom's duel.toml", "--set", "hit=80%", "a*4", ""].map(String::from).into();
    let expected = match cfg!(windows) {
        true => {
            "oddsmith run &quot;Tom's duel.toml&quot; --set hit=80% &quot;a*4&quot; &quot;&quot;<"
        }
        false => r"oddsmith run 'Tom'\''s duel.toml' --set hit=80% 'a*4' ''<",
    };
    assert!(html(&report).contains(expected));
}
