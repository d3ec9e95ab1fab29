//! The public library.

use oddsmith::TableName::{Differences, Outcomes, Summary, Units};
use oddsmith::{Decision, ErrorKind, Monitor, Options, Policy, Scenario, Turn};

use crate::support::{COIN_DUEL, assert_near, figure, number, oddsmith};

fn dragon() -> Scenario {
    Scenario::load("scenarios/dragon.toml").unwrap()
}

struct Rule(fn(&mut Turn<'_>) -> Decision);

impl Policy for Rule {
    fn choose(&self, turn: &mut Turn<'_>) -> Decision {
        self.0(turn)
    }
}

fn hero_follows(rule: fn(&mut Turn<'_>) -> Decision) -> Scenario {
    dragon().register("mine", Rule(rule)).policy("hero", "mine").unwrap()
}

#[test]
fn it_gives_the_figures_of_the_command_line_on_either_path() {
    let scenario = dragon().case("stage-2").unwrap().set("dragon.str", 400).unwrap();
    let line = "run scenarios/dragon.toml --case stage-2 --set dragon.str=400 -n 5000 --seed 7";
    let [table, plain] = [(false, ""), (true, "--plain-engine")].map(|(is_plain, flag)| {
        let report = scenario.run(&Options::sampled(5000).seed(7).plain_engine(is_plain)).unwrap();
        let outcome = oddsmith(&format!("{line} {flag} --format json"));
        let dealt = figure(&report, Units, &["hero"], "mean_dealt");
        assert_eq!(dealt, number(&outcome.rows("units")[0], "mean_dealt"));
        report
    });
    assert_ne!(table.tables(), plain.tables(), "the two paths use the rolls differently");
}

#[test]
fn a_policy_in_rust_plays_the_same_battles_as_its_twin_in_rules() {
    let scenario = hero_follows(|turn| {
        let is_low = turn.stat("hero", "hp") <= Some(300.0) && turn.can_use("potion");
        Decision::action(if is_low { "potion" } else { "attack" })
    });
    let options = Options::sampled(5000).plain_engine(true);
    let report = scenario.compare(&["potion-threshold:300", "mine"], &options).unwrap();
    assert_eq!(figure(&report, Differences, &[], "win_diff"), 0.0);
    let alone = scenario.run(&Options::sampled(20_000)).unwrap();
    assert_near(figure(&alone, Summary, &[], "win_rate"), 0.8839676766, 0.012);
}

#[test]
fn a_policy_that_rolls_gives_the_same_result_on_any_number_of_threads() {
    let scenario =
        hero_follows(|turn| Decision::action(["attack", "defend"][turn.roll(2) as usize - 1]));
    let [one, three] =
        [1, 3].map(|threads| scenario.run(&Options::sampled(10_007).threads(threads)));
    assert_eq!(one.unwrap().tables(), three.unwrap().tables());
}

#[test]
fn a_policy_in_rust_is_never_solved() {
    let scenario = hero_follows(|_| Decision::action("attack"));
    let against_perfect_play = scenario.clone().policy("dragon", "optimal").unwrap();
    for refusal in [scenario.run(&Options::exact()), against_perfect_play.run(&Options::sampled(9))]
    {
        let refusal = refusal.unwrap_err().to_string();
        assert!(refusal.contains("Rust"), "{refusal}");
    }
}

#[test]
fn mistakes_are_errors_that_say_what_was_meant() {
    let few = Options::sampled(10);
    for (error, words) in [
        (Scenario::load("scenarios/nowhere.toml").err(), "nowhere.toml"),
        (dragon().set("dragon.hpp", 1).err(), "hp`"),
        (dragon().case("stage-9").err(), "no case `stage-9`"),
        (dragon().case("all").err(), "one case at a time"),
        (dragon().run(&Options::sampled(0)).err(), "from 1"),
        (dragon().build().unwrap().battle(1, 0).err(), "from 1"),
        (hero_follows(|_| Decision::action("atack")).run(&few).err(), "did you mean `attack`"),
        (hero_follows(|_| Decision::action("attack").on("hero")).run(&few).err(), "aimed at"),
    ] {
        let error = error.expect(words).to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn the_stepped_battles_are_those_that_were_counted() {
    let encounter = dragon().build().unwrap();
    let (mut wins, mut left) = (0.0, 0.0);
    for battle in encounter.battles(3).unwrap().take(499).chain([encounter.battle(3, 500)]) {
        let mut battle = battle.unwrap();
        while battle.step().unwrap().is_some() {}
        wins += f64::from(battle.outcome() == Some("heroes"));
        left += battle.stat("hero", "hp").unwrap();
    }
    let report = dragon().run(&Options::sampled(500).seed(3)).unwrap();
    assert_eq!(figure(&report, Outcomes, &["heroes"], "count"), wins);
    assert_near(figure(&report, Units, &["hero"], "mean_hp_left"), left / 500.0, 1e-9);
}

#[test]
fn errors_have_kinds() {
    let (few, exact) = (Options::sampled(10), Options::exact());
    let faulty = Scenario::parse(COIN_DUEL).unwrap().set("actions.attack.damage", "1 / (d2 - 1)");
    let (faulty, in_rust) = (faulty.unwrap(), hero_follows(|_| Decision::action("atack")));
    for (error, kind) in [
        (Scenario::load("scenarios/nowhere.toml").err(), ErrorKind::Io),
        (Scenario::parse("include = ['nowhere.csv']").err(), ErrorKind::Io),
        (Scenario::parse("teams = {").err(), ErrorKind::Invalid),
        (dragon().set("dragon.hpp", 1).err(), ErrorKind::Invalid),
        (dragon().build_with_players(&["heor"]).err(), ErrorKind::Invalid),
        (faulty.run(&Options::sampled(1_000)).err(), ErrorKind::Battle),
        (faulty.run(&exact).err(), ErrorKind::Battle),
        (in_rust.run(&few).err(), ErrorKind::Decision),
        (in_rust.run(&exact).err(), ErrorKind::Unsupported),
        (dragon().run(&exact.clone().max_memory(1 << 10)).err(), ErrorKind::TooLarge),
    ] {
        let error = error.unwrap();
        assert_eq!(error.kind(), kind, "{error}");
    }
}

#[test]
fn a_monitor_counts_the_work_and_changes_no_result() {
    let (monitor, options) = (Monitor::new(), Options::sampled(3_000));
    let policies = ["always-attack", "random"];
    let watched = dragon().compare(&policies, &options.clone().monitor(&monitor)).unwrap();
    assert_eq!(watched.tables(), dragon().compare(&policies, &options).unwrap().tables());
    assert_eq!((monitor.progress().battles, monitor.progress().expected_battles), (6_000, 6_000));
}

#[test]
fn sampling_and_solving_stop_when_they_are_cancelled() {
    let scenario = Scenario::load("scenarios/magic.toml").unwrap();
    // Neither would end within hours.
    for options in [Options::sampled(1 << 49), Options::exact().max_memory(1 << 50)] {
        let monitor = Monitor::new();
        let options = options.monitor(&monitor);
        let result = std::thread::scope(|scope| {
            let work = scope.spawn(|| scenario.run(&options));
            let has_begun = || monitor.progress().battles > 0 || monitor.progress().memory > 0;
            while !has_begun() && !work.is_finished() {
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
            monitor.cancel();
            work.join().unwrap()
        });
        assert_eq!(result.unwrap_err().kind(), ErrorKind::Cancelled);
    }
}

/// Released programs may rely on these.
#[test]
fn the_types_can_cross_threads_and_panics() {
    fn is_shared<T: Send + Sync>() {}
    fn is_unwind_safe<T: std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    is_shared::<(Scenario, Options, oddsmith::Encounter, oddsmith::Report, oddsmith::Error)>();
    is_unwind_safe::<(Options, Decision, oddsmith::Report, oddsmith::Error)>();
}
