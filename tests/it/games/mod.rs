//! The rules of the three game systems in `scenarios/`, through the public library.

mod classes;
mod dragon;
mod magic;

use oddsmith::{Battle, Decision, Options, Policy, Report, Scenario, TableName, Turn};

use crate::support::{assert_near, figure};

/// A unit's action in each round, as `ACTION` or `ACTION on UNIT`. After those it passes.
struct Script(&'static [&'static str]);

impl Policy for Script {
    fn choose(&self, turn: &mut Turn<'_>) -> Decision {
        let line = self.0.get(turn.round() as usize - 1).unwrap_or(&"pass");
        match line.split_once(" on ") {
            Some((action, unit)) => Decision::action(action).on(unit),
            None => Decision::action(*line),
        }
    }
}

/// A shipped scenario, with more TOML on top.
fn game(name: &str, more: &str) -> Scenario {
    Scenario::parse(&format!("include = \"scenarios/{name}.toml\"\n{more}")).unwrap()
}

fn scripted(scenario: Scenario, scripts: &[(&str, &'static [&'static str])]) -> Scenario {
    scripts.iter().fold(scenario, |scenario, &(who, script)| {
        let name = format!("script-of-{who}");
        scenario.register(&name, Script(script)).policy(who, &name).unwrap()
    })
}

/// Steps until the unit has taken the action.
#[track_caller]
fn until(battle: &mut Battle<'_>, unit: &str, action: &str) {
    loop {
        let step = battle.step().unwrap().expect("the battle goes on");
        if (step.unit, step.action) == (unit, action) {
            return;
        }
    }
}

/// Each is `UNIT.STAT` and its value.
#[track_caller]
fn assert_stats(battle: &Battle<'_>, stats: &[(&str, i32)]) {
    for &(path, value) in stats {
        let (unit, stat) = path.split_once('.').unwrap();
        assert_eq!(
            battle.stat(unit, stat),
            Some(value.into()),
            "{path} in round {}",
            battle.round()
        );
    }
}

struct Solved(Report);

impl Solved {
    fn of(scenario: &Scenario) -> Self {
        Self(scenario.run(&Options::exact()).unwrap())
    }

    #[track_caller]
    fn has(&self, table: TableName, row: &[&str], column: &str, expected: f64) -> &Self {
        assert_near(figure(&self.0, table, row, column), expected, 1e-8);
        self
    }

    fn uses(&self, unit: &str, action: &str) -> f64 {
        figure(&self.0, TableName::Actions, &[unit, action], "uses_per_battle")
    }
}
