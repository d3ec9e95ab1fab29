//! Made-up reports with the shape of each command's, and with any names and sizes.

use crate::analysis::results::ColumnKind::{self, Count, Number, Rate, Setting, Text};
use crate::analysis::results::{Cell, Command, Report, RunRecord, Table, TableName};
use crate::diagnostic::Diagnostic;

macro_rules! row {
    ($($cell:expr),*) => { vec![$(crate::analysis::results::Cell::from($cell)),*] };
}
pub(crate) use row;

pub(crate) const COMMANDS: [Command; 10] = {
    use Command::*;
    [Run, Compare, Sweep, Tune, Weigh, Matrix, Draft, Solve, Check, Replay]
};

/// `columns` is names between spaces, each ending in `#` for a count, `%` for a rate, `~` for
/// another number or `=` for a setting.
pub(crate) fn table(name: TableName, columns: &str, rows: Vec<Vec<Cell>>) -> Table {
    const SIGNS: [(char, ColumnKind); 4] =
        [('#', Count), ('%', Rate), ('~', Number), ('=', Setting)];
    let columns = columns.split(' ').map(|column| {
        let marked =
            SIGNS.iter().find_map(|&(sign, kind)| Some((column.strip_suffix(sign)?, kind)));
        marked.unwrap_or((column, Text))
    });
    Table { rows, ..Table::new(name, columns) }
}

pub(crate) fn report(command: Command, tables: Vec<Table>) -> Report {
    Report {
        run: RunRecord {
            version: "1.2.3".to_owned(),
            command,
            files: vec!["duel.toml".to_owned()],
            fingerprint: "0123abcd".to_owned(),
            seed: Some(1),
            battles: Some(10_000),
            arguments: vec!["run".to_owned(), "duel.toml".to_owned()],
        },
        title: "A duel".to_owned(),
        team: "heroes".to_owned(),
        criterion: Default::default(),
        quantity: crate::analysis::results::number::Quantity::Rate,
        headline: "Somebody wins.".to_owned(),
        notes: Vec::new(),
        warnings: Vec::new(),
        varied: Vec::new(),
        tables,
        story: Vec::new(),
        passed: true,
    }
}

/// What to make a report of.
#[derive(Clone, Copy)]
pub(crate) struct Sample<'a> {
    /// Stands in every name that a user could have chosen.
    pub(crate) name: &'a str,
    /// The number of cases, or of values of each PATH.
    pub(crate) size: usize,
    pub(crate) units: usize,
    /// Of a sweep or a tuning.
    pub(crate) paths: usize,
    pub(crate) exact: bool,
}

impl Default for Sample<'_> {
    fn default() -> Self {
        Self { name: "imp", size: 3, units: 2, paths: 1, exact: false }
    }
}

impl Sample<'_> {
    pub(crate) fn of(self, command: Command) -> Report {
        let paths = if matches!(command, Command::Sweep | Command::Tune) { self.paths } else { 0 };
        let cases = if command == Command::Run { 1 } else { self.size.pow(paths.max(1) as u32) };
        let mut report = report(command, Vec::new());
        report.varied = (0..paths).map(|path| self.named(path) + ".hp").collect();
        for case in 0..cases {
            // The rows of a matrix or a draft are all of one case.
            let mut start =
                row![self.named(if matches!(command, Command::Matrix | Command::Draft) {
                    0
                } else {
                    case
                })];
            let digit = |path: usize| case / self.size.pow((paths - 1 - path) as u32) % self.size;
            start.extend((0..paths).map(|path| Cell::from(1000.0 + 250.0 * digit(path) as f64)));
            let rate = (case as f64 + 1.0) / (cases as f64 + 1.0);
            for part in self.tables(command, case, rate) {
                append(&mut report, &start, part);
            }
        }
        report.title = self.name.to_owned();
        report.headline = format!("{} wins more often than not, or so it seems.", self.name);
        report.notes = vec![format!("{} never stops defending.", self.name)];
        report.warnings = vec![Diagnostic::warning(format!("{} never did damage", self.name))];
        report.story = vec!["Round 1".to_owned(), format!("  {} attacks and misses.", self.name)];
        report.run.arguments.push(self.name.to_owned());
        if self.exact {
            (report.run.seed, report.run.battles) = (None, None);
        }
        report
    }

    fn named(self, index: usize) -> String {
        format!("{}{index}", self.name)
    }

    fn count(self, share: f64) -> Option<u64> {
        (!self.exact).then_some((share * 10_000.0) as u64)
    }

    fn around(self, rate: f64) -> Vec<Cell> {
        let margin = if self.exact { 1e-12 } else { 0.009 };
        row![rate, (rate - margin).max(0.0), (rate + margin).min(1.0)]
    }

    fn tables(self, command: Command, case: usize, rate: f64) -> Vec<Table> {
        let name = self.named(case);
        let one = |name, columns, row| vec![table(name, columns, vec![row])];
        match command {
            Command::Sweep | Command::Tune => vec![self.summary(rate), self.metrics(rate)],
            Command::Run => self.battle(rate),
            Command::Compare => [self.battle(rate), self.differences(case, rate)].concat(),
            Command::Solve => {
                let columns = "unit situation round# chosen better points_lost% visits_per_battle~";
                let mistake = row![
                    &*name,
                    format!("hp 300; {name} hp 750"),
                    3,
                    "attack",
                    "potion",
                    rate / 4.0,
                    0.2
                ];
                [
                    self.battle(rate),
                    self.differences(case, rate),
                    one(TableName::Mistakes, columns, mistake),
                ]
                .concat()
            }
            Command::Weigh => one(
                TableName::Weights,
                "path value~ step~ win_rate_down% win_rate_up% breakpoint_below~ breakpoint_above~",
                row![name, 250.0, 25.0, 0.5 - rate / 3.0, 0.5 + rate / 2.0, 240.0, None::<f64>],
            ),
            Command::Matrix => {
                let against = (0..self.size).filter(|&other| other != case).map(|other| {
                    let rate = 0.5 + (case as f64 - other as f64) / self.size as f64 / 2.0;
                    [row![&*name, self.named(other)], self.around(rate)].concat()
                });
                vec![table(
                    TableName::Matrix,
                    "unit opponent win_rate% win_low% win_high%",
                    against.collect(),
                )]
            }
            Command::Draft => {
                let party = [row![format!("{name},{}", self.name), 1], self.around(rate)].concat();
                let worth = row![rate - 0.5, rate - 0.51, rate - 0.49];
                let pair =
                    [row![&*name, self.named((case + 1) % self.size)], worth.clone()].concat();
                [
                    one(TableName::Parties, "party rank# win_rate% win_low% win_high%", party),
                    one(
                        TableName::Picks,
                        "unit win_rate_with% worth% low% high%",
                        [row![&*name, rate], worth].concat(),
                    ),
                    one(TableName::Pairs, "unit partner synergy% low% high%", pair),
                ]
                .concat()
            }
            Command::Check => one(
                TableName::Checks,
                "file expect verdict value~ low~ high~",
                [
                    row![self.name, "40% <= win_rate", if rate < 0.4 { "fail" } else { "pass" }],
                    self.around(rate),
                ]
                .concat(),
            ),
            Command::Replay => one(
                TableName::Events,
                "round# unit event action target amount~ hp_after~",
                row![1, &*name, "damage", "attack", &*name, 250.0, 1750.0],
            ),
        }
    }

    fn summary(self, rate: f64) -> Table {
        let columns = "method battles# win_rate% win_low% win_high% loss_rate% draw_rate% timeout_rate% \
                       other_rate% mean_rounds~ median_rounds# p95_rounds# mean_win_rounds~";
        let method = row![if self.exact { "exact" } else { "sampled" }, self.count(1.0)];
        let rest =
            row![(1.0 - rate) * 0.75, 0.0, (1.0 - rate) * 0.25, 0.0, 9.5 + rate, 9, 14, 9.25];
        table(TableName::Summary, columns, vec![[method, self.around(rate), rest].concat()])
    }

    fn metrics(self, rate: f64) -> Table {
        let mean = [row![self.name], self.around(rate), row![self.count(1.0)]].concat();
        table(TableName::Metrics, "metric mean~ low~ high~ count#", vec![mean])
    }

    fn differences(self, case: usize, rate: f64) -> Vec<Table> {
        let row = row![self.named(0), rate - 0.6, rate - 0.61, rate - 0.59];
        let columns = "baseline win_diff% diff_low% diff_high%";
        vec![table(TableName::Differences, columns, Vec::from_iter((case > 0).then_some(row)))]
    }

    fn battle(self, rate: f64) -> Vec<Table> {
        let teams = [0, 1].map(|team| self.named(team));
        let ends = [
            (&*teams[0], rate),
            (&*teams[1], (1.0 - rate) * 0.75),
            ("timeout", (1.0 - rate) * 0.25),
        ];
        // Halving for ever, as the tail of an exact result does.
        let tail = || (1..=50).map(|step| (step, 0.5f64.powi(step as i32)));
        let outcome = |(name, share): (&str, f64)| {
            [row![name, self.count(share)], self.around(share), row![self.count(share / 1000.0)]]
                .concat()
        };
        let mut rounds = vec![row!["timeout", 100, self.count(ends[2].1), ends[2].1]];
        for (name, whole) in &ends[..2] {
            rounds.splice(
                0..0,
                tail().map(|(step, part)| {
                    row![*name, step + 5, self.count(part * whole), part * whole]
                }),
            );
        }
        let (mut units, mut damage, mut actions) = (Vec::new(), Vec::new(), Vec::new());
        for index in 0..self.units {
            let (unit, team) = (&*self.named(index), &*teams[index * 2 / self.units]);
            units.push(row![unit, team, rate, 210.5, 1775.25, 860.125, 0.0, 30.5, unit]);
            actions.push(row![unit, self.name, 9.47, 0.75, 1775.25, 0.0]);
            for (measure, size) in [("dealt", 250), ("taken", 50), ("blow", 7)] {
                let bin = |(step, share)| {
                    row![unit, measure, step * size, step * size, self.count(share), share]
                };
                damage.extend(tail().map(bin));
            }
        }
        let unit_columns = "unit team survival_rate% mean_hp_left~ mean_dealt~ mean_taken~ mean_healed~ mean_overkill~ name";
        let action_columns =
            "unit action uses_per_battle~ hit_rate% damage_per_battle~ healing_per_battle~";
        vec![
            self.summary(rate),
            table(
                TableName::Outcomes,
                "outcome count# share% low% high% example_battle#",
                ends.map(outcome).into(),
            ),
            table(TableName::Rounds, "outcome rounds# count# share%", rounds),
            table(TableName::Damage, "unit measure low# high# count# share%", damage),
            table(TableName::Units, unit_columns, units),
            table(TableName::Actions, action_columns, actions),
            self.metrics(rate),
        ]
    }
}

/// Adds one case's rows to the report's table of that name, each after the cells in `start`.
fn append(report: &mut Report, start: &[Cell], part: Table) {
    if report.table(part.name).is_none() {
        let settings = report.varied.iter().map(|path| (path.as_str(), Setting));
        let mut table = Table::new(part.name, [("case", Text)].into_iter().chain(settings));
        table.columns.extend(part.columns);
        report.tables.push(table);
    }
    let table = report.tables.iter_mut().find(|table| table.name == part.name).unwrap();
    table.rows.extend(part.rows.iter().map(|row| [start, row].concat()));
}
