//! The rules of the scenario format, one small check each, with answers worked out on paper.
//!
//! A check in `tests/fine-print/*.txt` is a few lines of TOML on top of `arena.toml`:
//!
//! - `= Sentence.` begins it, and states the rule.
//! - `LOG(x)` is a step that appends the digit x to `hero.log`, which shows the order of events.
//! - `? FIGURE = VALUE` is an answer. FIGURE is a column of `summary`, `OUTCOME.share`, `UNIT.` and a column
//!   of `units`, or else a formula, which is averaged over the ends of the battles. Only a formula may vary.
//! - `! error: WORDS`, `! warning: WORDS` and `! quiet` say what the messages are.
//!
//! Each is solved exactly, sampled from a table, and sampled on the plain engine.

use oddsmith::{Cell, Error, Options, Report, Scenario, TableName};

use crate::support::root;

const BATTLES: u64 = 2_000;

struct Check<'a> {
    rule: &'a str,
    scenario: String,
    answers: Vec<(Figure<'a>, f64)>,
    message: Option<&'a str>,
}

#[derive(Debug)]
enum Figure<'a> {
    /// A column, in the row that has this name beside `case`.
    Tabled {
        table: TableName,
        row: Option<&'a str>,
        column: &'a str,
    },
    Metric {
        row: usize,
        formula: &'a str,
    },
}

impl<'a> Check<'a> {
    fn read(text: &'a str) -> Self {
        let (rule, body) = text.split_once('\n').unwrap();
        let mut check = Self { rule, scenario: String::new(), answers: Vec::new(), message: None };
        if !body.starts_with("include") {
            check.scenario += "include = \"tests/fine-print/arena.toml\"\n";
        }
        for line in body.lines() {
            match line.split_once(' ') {
                Some(("?", answer)) => check.ask(answer),
                Some(("!", message)) => check.message = Some(message),
                _ => check.scenario += &(with_logs(line) + "\n"),
            }
        }
        assert!(check.message.is_some() || !check.answers.is_empty(), "`{rule}` checks nothing");
        check
    }

    fn ask(&mut self, answer: &'a str) {
        let (figure, value) = answer.rsplit_once(" = ").unwrap();
        let (above, below) = value.split_once('/').unwrap_or((value, "1"));
        let value = above.parse::<f64>().unwrap() / below.parse::<f64>().unwrap();
        let (row, column) = figure.split_once('.').map_or((None, figure), |it| (Some(it.0), it.1));
        let is_column = column.starts_with("mean_") || column.ends_with("_rate");
        let figure = match row {
            None if is_column => Figure::Tabled { table: TableName::Summary, row, column },
            _ if is_column => Figure::Tabled { table: TableName::Units, row, column },
            _ if column == "share" => Figure::Tabled { table: TableName::Outcomes, row, column },
            _ => {
                let row = self.scenario.matches("\nmetrics.").count();
                self.scenario += &format!("metrics.m{row} = \"{figure}\"\n");
                Figure::Metric { row, formula: figure }
            }
        };
        self.answers.push((figure, value));
    }

    fn judge(&self, result: Result<Report, Error>) -> Result<(), String> {
        let (sort, words) =
            self.message.map_or(("", ""), |it| it.split_once(": ").unwrap_or((it, "")));
        let report = match (result, sort) {
            (Err(error), "error") if without_source(&error).contains(words) => return Ok(()),
            (Err(error), _) => return Err(error.to_string()),
            (Ok(_), "error") => return Err("there was no error".into()),
            (Ok(report), _) => report,
        };
        let warnings = report.warnings().collect::<Vec<_>>().join("\n");
        match sort {
            "quiet" if warnings.is_empty() => {}
            "warning" if warnings.contains(words) => {}
            "" => {}
            _ => return Err(format!("the warnings were: {warnings}")),
        }
        self.answers.iter().try_for_each(|(figure, expected)| {
            let (found, margin) = figure.within(&report).ok_or(format!("no {figure:?}"))?;
            // Two and a half margins are five standard errors.
            let is_right =
                (found - expected).abs() <= 2.5 * margin + 1e-9 * expected.abs().max(1.0);
            let name = match figure {
                Figure::Tabled { column: name, .. } | Figure::Metric { formula: name, .. } => name,
            };
            is_right.then_some(()).ok_or(format!("{name} is {found}, not {expected}"))
        })
    }
}

impl Figure<'_> {
    /// Its value, and half the width of its interval.
    fn within(&self, report: &Report) -> Option<(f64, f64)> {
        match *self {
            Self::Tabled { table, row, column } => {
                let table = report.table(table)?;
                let is_named = |cells: &[Cell]| row.is_none() || cells[1].text() == row;
                Some((table.cell(table.rows().position(is_named)?, column)?.number()?, 0.0))
            }
            Self::Metric { row, .. } => {
                let number = |column| report.table(TableName::Metrics)?.cell(row, column)?.number();
                Some((number("mean")?, (number("high")? - number("low")?) / 2.0))
            }
        }
    }
}

fn with_logs(line: &str) -> String {
    let mut pieces = line.split("LOG(");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |line, piece| {
        let is_balanced =
            |end: &usize| piece[..*end].matches('(').count() == piece[..*end].matches(')').count();
        let end = piece.match_indices(')').map(|(end, _)| end).find(is_balanced).unwrap();
        let (digit, rest) = (&piece[..end], &piece[end + 1..]);
        format!(r#"{line}{{ to = "any hero", set.log = "target.log * 10 + {digit}" }}{rest}"#)
    })
}

/// The quoted source would match the words whatever the message said.
fn without_source(error: &Error) -> String {
    let text = error.to_string();
    text.lines().filter(|line| line.starts_with("error") || line.contains("= help")).collect()
}

fn check_all(topic: &str) {
    let text = std::fs::read_to_string(root().join(format!("tests/fine-print/{topic}.txt")));
    let text = format!("\n{}", text.unwrap().replace('\r', ""));
    let ways = [
        ("exact", Options::exact()),
        ("table", Options::sampled(BATTLES)),
        ("plain", Options::sampled(BATTLES).plain_engine(true)),
    ];
    let mut failures = Vec::new();
    for check in text.split("\n= ").skip(1).map(Check::read) {
        let scenario = Scenario::parse(&check.scenario);
        let scenario = scenario.unwrap_or_else(|error| panic!("{}\n{error}", check.rule));
        failures.extend(ways.iter().find_map(|(way, options)| {
            let why = check.judge(scenario.run(&options.clone().threads(1))).err()?;
            Some(format!("{} ({way})\n{why}", check.rule))
        }));
    }
    assert!(failures.is_empty(), "{topic}.txt:\n\n{}", failures.join("\n\n"));
}

macro_rules! topics {
    ($($topic:ident),*) => {$(
        #[test]
        fn $topic() {
            check_all(stringify!($topic));
        }
    )*};
}

topics!(
    actions,
    course,
    effects,
    field,
    formulas,
    order,
    selectors,
    likely_mistakes,
    warnings,
    waves
);
