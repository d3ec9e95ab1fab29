//! The public library.

use oddsmith::TableName::{Differences, Outcomes, Summary, Units};
use oddsmith::{Decision, Draft, ErrorKind, Monitor, Options, Policy, Report, Scenario, Turn};

use crate::support::{COIN_DUEL, Folder, assert_near, figure, number, oddsmith};

fn dragon() -> Scenario {
    Scenario::load("scenarios/dragon.toml").unwrap()
}

/// `a` wins 2/3 of battles in the case `even`, and 10/21 in the case `clumsy`.
fn expecting() -> String {
    format!(
        "{COIN_DUEL}
        cases.even.expect = 'win_rate > 60%'
        cases.clumsy = {{ set = {{ 'a.aim' = 0.45, 'b.aim' = 0.9 }}, expect = 'win_rate > 60%' }}"
    )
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
        (dragon().sweep(&[], &few).err(), ErrorKind::Invalid),
        (dragon().weigh(10.0, &[], &few).err(), ErrorKind::Invalid),
        (dragon().draft(&Draft::pick(0), &few).err(), ErrorKind::Invalid),
        (faulty.check(&few).err(), ErrorKind::Battle),
        (
            Scenario::parse(&expecting()).unwrap().check(&exact.clone().max_memory(100)).err(),
            ErrorKind::TooLarge,
        ),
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

/// Every cell of every table that the command gives, and its verdict.
#[track_caller]
fn assert_same_as(report: &Report, line: &str) {
    let outcome = oddsmith(&format!("{line} --format json")).exits(i32::from(!report.passed()));
    for (name, rows) in outcome.json()["tables"].as_object().unwrap() {
        let table = report.tables().iter().find(|table| table.name().as_str() == name).expect(name);
        assert_eq!(table.rows().len(), rows.as_array().unwrap().len(), "{name} of {line}");
        for (place, row) in rows.as_array().unwrap().iter().enumerate() {
            for (column, value) in row.as_object().unwrap() {
                let cell = table.cell(place, column).expect(column);
                let found = (cell.number().filter(|it| it.is_finite()), cell.text());
                assert_eq!(found, (value.as_f64(), value.as_str()), "{name}.{column} of {line}");
            }
        }
    }
}

#[test]
fn each_question_gives_the_tables_of_its_command() {
    let (file, few) = ("scenarios/dragon.toml", Options::sampled(2_000).seed(4));
    let (vary, shortest) = ("dragon.hp=1800..2600:400", few.clone().by("mean_rounds").lowest());
    let party = Scenario::load("scenarios/party.toml").unwrap();
    let draft = Draft::pick(3).among(&["rogue", "wizard"]).keep(&["cleric"]).repeats();
    for (report, line) in [
        (
            dragon().sweep(&[vary], &shortest),
            format!("sweep {file} --vary {vary} --by mean_rounds --lowest"),
        ),
        (
            dragon().tune(&[vary], &["win_rate<50%"], &few),
            format!("tune {file} --vary {vary} --target win_rate<50%"),
        ),
        (
            dragon().tune(&[vary], &["win_rate>99%"], &few.clone().max_points(2)),
            format!("tune {file} --vary {vary} --target win_rate>99% --max-points 2"),
        ),
        (
            dragon().weigh(0.25, &["dragon.hp"], &few),
            format!("weigh {file} --step 25% --only dragon.hp"),
        ),
        (dragon().weigh_actions(&[], &few), format!("weigh {file} --actions")),
        (
            party.draft(&draft, &few),
            "draft scenarios/party.toml --pick 3 rogue wizard --keep cleric --repeats".into(),
        ),
    ] {
        assert_same_as(&report.unwrap(), &format!("{line} -n 2000 --seed 4"));
    }
}

#[test]
fn the_default_options_are_a_command_without_any() {
    let report = dragon().weigh_actions(&[], &Options::default()).unwrap();
    assert_same_as(&report, "weigh scenarios/dragon.toml --actions");
}

#[test]
fn check_judges_each_case_with_the_changes_on_top() {
    let folder = Folder::new();
    let path = folder.write("game.toml", &expecting());
    let game = Scenario::load(&path).unwrap();
    for (scenario, flags, passes) in [
        (game.clone(), "", false),
        (game.clone().case("even").unwrap(), "--case even", true),
        (game.set("a.aim", 0.9).unwrap(), "--set a.aim=0.9", true),
    ] {
        let report = scenario.check(&Options::default()).unwrap();
        assert_eq!(report.passed(), passes, "{report}");
        assert_same_as(&report, &format!("check '{}' {flags}", path.display()));
    }
}
