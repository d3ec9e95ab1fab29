//! `draft`, against a brute force over `run --team`.

use serde_json::Value;

use crate::support::{Folder, assert_near, column, number};

/// `rogue` is feeble unless `scout` has marked its target, and `page` is of no use at all.
pub(crate) const POOL: &str = r#"
rules.max_rounds = 3
teams = { party = [], foes = "ogre" }
defaults = { hp = 1, aim = "50%", power = 1 }
units.scout = { actions = "spot" }
units.knight = { stats = { aim = "80%", power = 2 }, actions = "attack" }
units.archer = { stats = { aim = "60%", power = 2 }, actions = "attack" }
units.rogue = { stats = { aim = "70%" }, actions = "stab" }
units.monk = { actions = "attack" }
units.page = { stats = { aim = "10%" }, actions = "attack" }
units.ogre = { stats = { hp = 6, aim = "30%" }, actions = "attack" }
actions.attack = { hit = "aim", damage = "power" }
actions.spot = { hit = "aim", damage = 1, apply = "marked" }
actions.stab = { hit = "aim", damage = "if(target.marked, 5, 1)" }
effects.marked = {}
"#;

const UNITS: [&str; 6] = ["scout", "knight", "archer", "rogue", "monk", "page"];

pub(crate) fn pool() -> Folder {
    let folder = Folder::new();
    folder.write("pool.toml", POOL);
    folder
}

/// Each party that `fits`, with a column of its exact summary.
fn brute_force(
    folder: &Folder,
    figure: &str,
    fits: impl Fn([usize; 3]) -> bool,
) -> Vec<(Vec<&'static str>, f64)> {
    let choices = (0..216).map(|it| [it / 36, it / 6 % 6, it % 6]);
    let parties = choices.filter(|&party| party.is_sorted() && fits(party)).map(|party| {
        let party = party.map(|unit| UNITS[unit]).to_vec();
        let line = format!("run pool.toml --exact --format json --team party={}", party.join(","));
        (party, number(&folder.oddsmith(&line).succeeds().rows("summary")[0], figure))
    });
    parties.collect()
}

fn has_no_copies([a, b, c]: [usize; 3]) -> bool {
    a != b && b != c
}

fn assert_is_brute_force(options: &str, figure: &str, fits: impl Fn([usize; 3]) -> bool) {
    let folder = pool();
    let truth = brute_force(&folder, figure, fits);
    let line = format!("draft pool.toml --pick 3 --exact {options} --format json");
    let found = folder.oddsmith(&line).succeeds();
    let parties = found.rows("parties");
    assert_eq!(parties.len(), truth.len());
    for (party, value) in &truth {
        let row = parties.iter().find(|row| row["party"] == party.join(",")).unwrap();
        assert_near(number(row, figure), *value, 1e-12);
    }
    let sign = if options.contains("--lowest") { -1.0 } else { 1.0 };
    let is_in_order = |rows: &[Value], name| {
        let values = rows.iter().filter_map(|row| Some(sign * row[name].as_f64()?));
        values.is_sorted_by(|a, b| a + 1e-9 >= *b)
    };
    assert!(is_in_order(&parties, figure) && is_in_order(&found.rows("picks"), "worth"));

    // It is no number if no party has the units that are asked for and lacks the others.
    let mean = |wanted: &[(&str, bool)]| {
        let fits =
            |party: &[&str]| wanted.iter().all(|(unit, is_in)| party.contains(unit) == *is_in);
        let values: Vec<f64> = truth.iter().filter(|it| fits(&it.0)).map(|it| it.1).collect();
        values.iter().sum::<f64>() / values.len() as f64
    };
    let assert_cell = |row: Option<&Value>, name: &str, truth: f64| match truth.is_nan() {
        true => assert!(row.is_none_or(|row| row[name].is_null())),
        false => assert_near(number(row.unwrap(), name), truth, 1e-12),
    };
    let (picks, pairs) = (found.rows("picks"), found.rows("pairs"));
    for (place, unit) in UNITS.into_iter().enumerate() {
        let pick = picks.iter().find(|row| row["unit"] == unit);
        let [with, without] = [true, false].map(|is_in| mean(&[(unit, is_in)]));
        assert_cell(pick, "figure_with", with);
        assert_cell(pick, "figure_without", without);
        assert_cell(pick, "worth", with - without);
        for &partner in &UNITS[place + 1..] {
            let worth = |beside| {
                mean(&[(unit, true), (partner, beside)]) - mean(&[(unit, false), (partner, beside)])
            };
            let pair = pairs.iter().find(|row| row["unit"] == unit && row["partner"] == partner);
            assert_cell(pair, "synergy", worth(true) - worth(false));
        }
    }
}

#[test]
fn parties_worths_and_synergies_are_those_of_a_brute_force() {
    assert_is_brute_force("", "win_rate", has_no_copies);
    assert_is_brute_force("--by mean_rounds --lowest", "mean_rounds", has_no_copies);
    assert_is_brute_force("--keep rogue", "win_rate", |it| has_no_copies(it) && it.contains(&3));
    assert_is_brute_force("--repeats --keep page", "win_rate", |it| it.contains(&5));
}

#[test]
fn the_report_names_the_best_pair_and_the_must_pick() {
    for method in ["--exact", "-n 5000", ""] {
        let outcome = pool().oddsmith(&format!("draft pool.toml --pick 3 {method}")).succeeds();
        let outcome = outcome.says("Clearly stronger together: scout with rogue");
        outcome.says("in each of the best 5 parties: knight.");
    }
}

#[test]
fn battles_go_to_the_leaders_whatever_the_threads() {
    let folder = pool();
    let [one, three] = [1, 3].map(|threads| {
        folder.oddsmith(&format!("draft pool.toml --pick 3 --format json --threads {threads}"))
    });
    assert_eq!(one.stdout, three.stdout);
    let battles: Vec<f64> = one.rows("parties").iter().map(|row| number(row, "battles")).collect();
    assert!(battles[0] > 3.0 * battles[19], "{battles:?}");
}

/// Alone, each of the four conspirators is the worst of the pool. Each other one beside it adds to its aim.
#[test]
fn a_search_finds_a_party_that_is_not_in_its_sample() {
    let mut text = "rules.max_rounds = 2\nteams = { party = [], foes = 'wall' }\n\
        defaults = { aim = 0.2, plots = 0 }\nunits.wall.stats.hp = 5\n\
        actions.attack = { hit = 'aim + plots * (count(allies where it.plots) - 1) / 4', damage = 1 }\n"
        .to_owned();
    for unit in 0..30 {
        let stats = match unit % 7 == 3 {
            true => "aim = 0.05, plots = 1".to_owned(),
            false => format!("aim = {}", 0.2 + f64::from(unit) / 100.0),
        };
        text +=
            &format!("units.u{unit} = {{ stats = {{ hp = 1, {stats} }}, actions = 'attack' }}\n");
    }
    let folder = Folder::new();
    folder.write("plot.toml", &text);
    let outcome = folder.oddsmith("draft plot.toml --pick 4 -n 2000 -o r.json").succeeds();
    outcome.says("There are 27,405 parties").says("The best party found is u3,u10,u17,u24");
    let tables = serde_json::from_str::<Value>(&folder.read("r.json")).unwrap()["tables"].take();
    // Five or more of eight blows, each of which lands 80% of the time.
    assert_near(number(&tables["parties"][0], "win_rate"), 0.9437184, 0.025);
    let best = &tables["pairs"][0];
    assert!(
        ["unit", "partner"].iter().all(|it| "u3,u10,u17,u24".contains(best[it].as_str().unwrap()))
    );
}

#[test]
fn named_units_stand_in_their_order_and_other_teams_are_left_out() {
    let parties = |options: &str| {
        let line = format!("draft pool.toml {options} --exact --format json");
        column(&pool().oddsmith(&line).succeeds().rows("parties"), "party").join(" ")
    };
    assert_eq!(parties("--pick 2 rogue scout"), "rogue,scout");
    assert_eq!(parties("--pick 2 knight --keep ogre"), "ogre,knight");
    assert!(!parties("--pick 1").contains("ogre"));
    assert!(parties("--pick 1 --team foes=monk:2").contains("ogre"));
}

#[test]
fn what_cannot_be_drafted_is_refused_with_a_remedy() {
    for (options, words) in [
        ("--pick 7", "pick at most 6, or allow copies with --repeats"),
        ("--pick 0", "give its size"),
        ("--pick 1 --keep monk --keep page", "pick at least 2, or keep fewer"),
        ("--pick 2 --keep monk --keep monk", "name it once"),
        ("--pick 2 knigth monk", "did you mean `knight`?"),
        ("--pick 2 --by mean_round", "did you mean `mean_rounds`?"),
        ("--pick 2 --by monk.mean_dealt", "add `--keep monk`"),
        ("--pick 2 --team party=monk", "name the units to draft from"),
        ("--pick 2 --shard 1/2 -o part.json", "give every party the same number with"),
        ("--pick 12 --repeats -n 10 --shard 1/2 -o part.json", "over 2,000 parties"),
    ] {
        pool().oddsmith(&format!("draft pool.toml {options}")).is_refused(words);
    }
}

#[test]
fn an_attack_is_called_harmless_only_if_it_is_so_in_every_battle_of_the_draft() {
    // The rogue misses whenever the scout is in its party, and hits in every other. The monk's blows do 0.
    let folder = pool();
    let changes = "--set monk.power=0 --set 'actions.stab.hit=if(count(allies where it.power == 3), 0, 1)' \
                   --set scout.power=3";
    for method in ["-n 10", "--precision 30%"] {
        let found = folder.oddsmith(&format!("draft pool.toml --pick 3 {changes} {method}"));
        let found = found.succeeds().warns("never did any damage for `monk`");
        assert_eq!(found.stderr.matches("never did any damage").count(), 1, "{}", found.stderr);
    }
}

#[test]
fn a_party_that_is_shown_at_two_sampled_rates_is_explained() {
    // With 5 of 6 units, only one party is without each.
    let is_explained = |options: &str| {
        let found = pool().oddsmith(&format!("draft pool.toml {options}")).succeeds();
        found.stdout.contains("The ranking and the picks count different")
    };
    assert!(is_explained("--pick 5 -n 100"));
    assert!(!is_explained("--pick 5 --exact") && !is_explained("--pick 3 -n 100"));
    assert!(!is_explained("--pick 6 -n 100"));
}

#[test]
fn a_unit_whose_party_is_level_with_the_best_is_not_called_worthless() {
    // Alone, each wins with the chance of its aim. 1,000 battles cannot tell 90% from 89.99%.
    let text = r#"
        rules.max_rounds = 1
        teams = { party = [], foes = "rat" }
        defaults.hp = 1
        units.ann = { stats.aim = "90%", actions = "attack" }
        units.bob = { stats.aim = "89.99%", actions = "attack" }
        units.cat = { stats.aim = "10%", actions = "attack" }
        units.rat = { stats.aim = 0, actions = "attack" }
        actions.attack = { hit = "aim", damage = 1 }
    "#;
    let folder = Folder::new();
    folder.write("rat.toml", text);
    let found = folder.oddsmith("draft rat.toml --pick 1 -n 1000").succeeds();
    let found = found.says("is level with it").says("in none of the best 2 parties: cat.");
    assert!(!found.stdout.contains("Must-picks"), "{}", found.stdout);
    folder.oddsmith("draft rat.toml --pick 1 --exact").says("Must-picks, in the best party: ann.");
}
