//! The library against hand-written loops, and against itself at ten times the size. All tables are on.

mod common;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput};
use oddsmith::{Cell, Options, Report, Scenario, TableName};

use common::{FIGHTS, Fight, by_hand};

type Group<'a> = BenchmarkGroup<'a, WallTime>;

fn group<'a>(criterion: &'a mut Criterion, name: &str) -> Group<'a> {
    let mut group = criterion.benchmark_group(name);
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group
}

fn time(group: &mut Group<'_>, name: &str, scenario: &Scenario, options: &Options) {
    group.bench_function(name, |timer| timer.iter(|| scenario.run(options).unwrap()));
}

fn on_one_thread(battles: u64) -> Options {
    Options::sampled(battles).threads(1)
}

fn column_sum(report: &Report, table: TableName, column: &str) -> f64 {
    let table = report.table(table).unwrap();
    (0..table.rows().len()).filter_map(|row| table.cell(row, column).and_then(Cell::number)).sum()
}

/// `looped` gives the win rate of the same fight, which is checked.
fn race(group: &mut Group<'_>, scenario: &Scenario, battles: u64, looped: impl Fn(u64) -> f64) {
    let report = scenario.run(&on_one_thread(battles)).unwrap();
    let gap = looped(battles) - column_sum(&report, TableName::Summary, "win_rate");
    assert!(gap.abs() < 2.5 / (battles as f64).sqrt(), "the loop plays another fight");
    group.throughput(Throughput::Elements(battles));
    group.bench_function("by hand", |timer| timer.iter(|| looped(battles)));
    time(group, "1 thread", scenario, &on_one_thread(battles));
    time(group, "2 threads", scenario, &on_one_thread(battles).threads(2));
}

fn dragon(criterion: &mut Criterion) {
    let scenario = Scenario::load("scenarios/dragon.toml").unwrap();
    let careful = scenario.clone().policy("hero", "potion-threshold:300").unwrap();
    let looped = |battles: u64| -> f64 { by_hand::win_rate(battles, by_hand::dragon::play) };
    let mut sampled = group(criterion, "dragon");
    race(&mut sampled, &careful, 10_000_000, looped);
    sampled.throughput(Throughput::Elements(200_000));
    time(&mut sampled, "no table", &careful, &on_one_thread(200_000).plain_engine(true));
    sampled.finish();

    let mut solved = group(criterion, "solve");
    solved.bench_function("100,000 battles by hand", |timer| timer.iter(|| looped(100_000)));
    time(&mut solved, "dragon", &careful, &Options::exact().threads(1));
    let perfect = scenario.policy("hero", "optimal").unwrap();
    time(&mut solved, "dragon, perfect play", &perfect, &Options::exact().threads(1));
}

fn fights(criterion: &mut Criterion) {
    for Fight { name, path, battles, by_hand } in FIGHTS {
        race(&mut group(criterion, name), &Scenario::load(path).unwrap(), battles, by_hand);
    }
}

/// Throughput is in turns.
fn armies(criterion: &mut Criterion) {
    let mut group = group(criterion, "turns");
    for (size, stamina) in [(5, 30), (50, 30), (500, 30), (5, 300)] {
        let scenario = Scenario::load("benches/armies.toml").unwrap();
        let scenario = scenario.set("size", size).unwrap().set("stamina", stamina).unwrap();
        let battles = 15_000_000 / (size * stamina);
        let report = scenario.run(&on_one_thread(battles)).unwrap();
        let turns = column_sum(&report, TableName::Actions, "uses_per_battle") * battles as f64;
        group.throughput(Throughput::Elements(turns as u64));
        time(
            &mut group,
            &format!("{size} a side, {stamina} hp"),
            &scenario,
            &on_one_thread(battles),
        );
    }
}

fn rosters(criterion: &mut Criterion) {
    let (mut group, folder) = (group(criterion, "roster"), tempfile::tempdir().unwrap());
    for rows in [1_000, 10_000] {
        let path = common::roster(folder.path(), rows);
        let load = || Scenario::load(&path).unwrap().build().unwrap();
        group.bench_function(format!("{rows} rows"), |timer| timer.iter(load));
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for bench in [dragon, fights, armies, rosters] {
        bench(&mut criterion);
    }
    criterion.final_summary();
}
