//! `replay`, and the example battle of a web page.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::{Folder, Outcome, number, oddsmith};

/// Totals over all the battles, each under a name such as `damage hero blow 250`.
#[derive(Debug, Default, PartialEq)]
struct Ledger(BTreeMap<String, u64>);

fn word<'a>(row: &'a Value, column: &str) -> &'a str {
    row[column].as_str().unwrap_or_default()
}

impl Ledger {
    fn add(&mut self, name: String, amount: f64) {
        assert!((amount - amount.round()).abs() < 1e-6, "{name} is {amount}");
        if amount > 0.0 {
            *self.0.entry(name).or_default() += amount.round() as u64;
        }
    }

    fn get(&self, name: &str) -> f64 {
        self.0.get(name).map_or(0.0, |&total| total as f64)
    }

    /// `tries` gets the `hit` checks, of which the tables have only the rate.
    fn add_battle(&mut self, battle: u64, events: &[Value], tries: &mut Self) {
        let mut own = Self::default();
        for row in events {
            let [unit, event, action, target, detail] =
                ["unit", "event", "action", "target", "detail"].map(|column| word(row, column));
            let [amount, overkill, hp] =
                ["amount", "overkill", "hp_after"].map(|it| row[it].as_f64().unwrap_or_default());
            if matches!(event, "use" | "ready") && !detail.is_empty() {
                self.add(format!("rule {unit} {detail}"), 1.0);
            }
            match event {
                "use" | "trigger" => self.add(format!("uses {unit} {action}"), 1.0),
                "hit" | "miss" => tries.add(format!("{event} {unit} {action}"), 1.0),
                "damage" | "blocked" => {
                    own.add(format!("taken {target}"), amount);
                    if unit != target {
                        own.add(format!("dealt {unit}"), amount);
                        self.add(format!("damage {unit} {action}"), amount);
                        self.add(format!("overkill {unit}"), overkill);
                        self.add(format!("blow {unit} {}", amount + overkill), 1.0);
                    }
                }
                "heal" => {
                    self.add(format!("healed {target}"), amount);
                    self.add(format!("healing {unit} {action}"), amount);
                }
                "finish" => {
                    self.add(format!("health {unit} {hp}"), 1.0);
                    self.add(format!("hp_left {unit}"), hp);
                    self.add(format!("survived {unit}"), f64::from(hp > 0.0));
                    for name in [format!("dealt {unit}"), format!("taken {unit}")] {
                        self.add(format!("{name} {}", own.get(&name)), 1.0);
                        self.add(name.clone(), own.get(&name));
                    }
                }
                "end" => {
                    self.0.entry(format!("example {detail}")).or_insert(battle);
                    self.add(format!("outcome {detail}"), 1.0);
                    self.add(format!("rounds {detail} {}", row["round"]), 1.0);
                    self.add("rounds".into(), number(row, "round"));
                }
                _ => {}
            }
        }
    }

    fn of_tables(run: &Outcome) -> Self {
        let (mut ledger, battles) = (Self::default(), number(&run.rows("summary")[0], "battles"));
        let mut copy = |table, name: &str, keys: &[&str], column: &str, scale: f64| {
            for row in run.rows(table) {
                let keys = keys.iter().map(|key| row[key].to_string().replace('"', ""));
                let name = [name.to_owned()].into_iter().chain(keys).collect::<Vec<_>>().join(" ");
                ledger.add(name.trim().into(), row[column].as_f64().unwrap_or_default() * scale);
            }
        };
        copy("summary", "rounds", &[], "mean_rounds", battles);
        copy("outcomes", "outcome", &["outcome"], "count", 1.0);
        copy("outcomes", "example", &["outcome"], "example_battle", 1.0);
        copy("rounds", "rounds", &["outcome", "rounds"], "count", 1.0);
        copy("damage", "", &["measure", "unit", "low"], "count", 1.0);
        copy("health", "health", &["unit", "low"], "count", 1.0);
        copy("units", "survived", &["unit"], "survival_rate", battles);
        for name in ["hp_left", "dealt", "taken", "healed", "overkill"] {
            copy("units", name, &["unit"], &format!("mean_{name}"), battles);
        }
        for name in ["uses", "damage", "healing"] {
            copy("actions", name, &["unit", "action"], &format!("{name}_per_battle"), battles);
        }
        copy("rules", "rule", &["unit", "rule"], "uses_per_battle", battles);
        ledger
    }
}

fn assert_replays_add_up(case: &str, battles: u64) {
    let (mut replayed, mut tries) = (Ledger::default(), Ledger::default());
    for battle in 1..=battles {
        let replay =
            oddsmith(&format!("replay {case} --battle {battle} --threads 1 --format json"));
        replayed.add_battle(battle, &replay.succeeds().rows("events"), &mut tries);
    }
    let run = oddsmith(&format!("run {case} -n {battles} --format json"));
    assert_eq!(replayed, Ledger::of_tables(&run));
    assert!(!tries.0.is_empty());
    for row in run.rows("actions") {
        let deed = format!("{} {}", word(&row, "unit"), word(&row, "action"));
        let [hits, misses] = ["hit", "miss"].map(|event| tries.get(&format!("{event} {deed}")));
        if hits + misses > 0.0 {
            assert_eq!(number(&row, "hit_rate"), hits / (hits + misses), "{deed}");
        }
    }
}

const DRAGON: &str = "scenarios/dragon.toml --policy potion-threshold:300";

#[test]
fn replays_add_up_to_the_tables_sampled_from_a_table() {
    assert_replays_add_up(&format!("{DRAGON} --backend table"), 500);
}

#[test]
fn replays_add_up_to_the_tables_of_native_code() {
    assert_replays_add_up(&format!("{DRAGON} --backend native"), 500);
}

#[test]
fn replays_add_up_with_waves_rests_and_effects() {
    assert_replays_add_up("scenarios/magic.toml --plain-engine --seed 9", 100);
}

/// A sampling program counts its usual blows for itself, while a replay tells of each.
const SKIRMISH: &str = r#"
teams = { guards = ["knight", "witch"], raiders = [["orc * 2"], ["orc"]] }
defaults = { armour = 1, blows = 1 }
units.knight = { stats = { hp = 14, armour = 3, blows = 3 }, actions = "attack", policy = "focus" }
units.witch = { stats = { hp = 12 }, actions = ["attack", "hex"], policy = "focus" }
units.orc = { stats = { hp = 13 }, actions = "attack" }
actions.attack = { repeat = "blows", hit = "1 - target.armour / 5", damage = "d6 - target.armour" }
actions.hex = { cooldown = 2, apply = "thorny" }
effects.thorny = { turns = 1, add.armour = -1, on.damaged = { to = "target", damage = 1 } }
policies.focus.rules = ["hex", "attack on enemy by lowest it.hp"]
"#;

#[test]
fn replays_add_up_where_a_run_counts_blows_in_bulk() {
    let folder = Folder::new();
    folder.write("skirmish.toml", SKIRMISH);
    let skirmish = format!("'{}' --plain-engine", folder.path().join("skirmish.toml").display());
    for change in ["", "--set rules.simultaneous=true", "--set actions.attack.target=ally"] {
        assert_replays_add_up(&format!("{skirmish} --set rules.max_rounds=12 {change}"), 30);
    }
    assert_replays_add_up("scenarios/party.toml", 30);
}

#[test]
fn replays_add_up_when_the_round_limit_cuts_battles_short() {
    assert_replays_add_up("scenarios/dragon.toml --policy random --set rules.max_rounds=7", 40);
}

#[test]
fn replays_add_up_under_perfect_play() {
    let small = "--set dragon.hp=750 --set hero.hp=400 --set rules.max_rounds=12";
    assert_replays_add_up(&format!("scenarios/dragon.toml --policy optimal {small}"), 20);
}

/// No roll in it can change what happens.
const DUEL: &str = r#"
teams = { guards = "knight", raiders = "orc" }
units.knight = { name = "Sir Kay", stats = { hp = 20, armour = 1 }, actions = ["brace", "swing", "lunge"], policy = "drill" }
units.orc = { stats = { hp = 9, axe = "1d1 + 3" }, actions = "chop" }
actions.brace = { target = "self", apply = "braced" }
actions.swing = { hit = false, damage = 1 }
actions.lunge = { say = "{self} lunges!", damage = 12 }
actions.chop.damage = "axe - target.armour"
effects.braced = { turns = 1, countdown = "turn_start", add.armour = 5 }
policies.drill.rules = ["brace if round == 1", "swing if round == 2", "lunge"]
"#;

fn duel(options: &str) -> Outcome {
    let folder = Folder::new();
    folder.write("duel.toml", DUEL);
    folder.oddsmith(&format!("replay duel.toml {options}"))
}

#[test]
fn the_story_has_the_cast_and_everything_that_happened() {
    duel("--battle 4").succeeds().says("Battle 4 of seed 1").says(
        "Sir Kay (knight): hp 20, armour 1 actions: brace, swing, lunge; policy: drill \
         Team raiders orc: hp 9, axe 1d1 + 3 actions: chop; policy: always-attack \
         Round 1 Sir Kay uses brace [rule: brace if round == 1] Sir Kay gains braced for 1 turn \
         Sir Kay now has armour 6 (base 1) \
         orc uses chop on Sir Kay [rule: chop] The blow is blocked: Sir Kay still has 20 hp \
         Round 2 braced runs out on Sir Kay \
         Sir Kay uses swing on orc [rule: swing if round == 2] It misses orc \
         orc uses chop on Sir Kay [rule: chop] Sir Kay takes 3 damage and has 17 hp left \
         Round 3 Sir Kay uses lunge on orc [rule: lunge] \"Sir Kay lunges!\" \
         orc takes 9 damage (3 to spare) and has 0 hp left orc falls \
         Team guards wins in round 3 Sir Kay has 17 hp left orc has fallen",
    );
}

#[test]
fn csv_is_the_events_table() {
    duel("--format csv")
        .says("case,round,unit,event,action,target,amount,hp_after,overkill,detail")
        .says("base,2,knight,miss,swing,orc,,,,")
        .says("base,3,knight,damage,lunge,orc,9,0,3,")
        .says("base,3,,end,,,,,,guards");
}

#[test]
fn a_battle_that_fails_is_told_up_to_its_mistake_by_the_command_that_the_error_gives() {
    for path in ["", "--plain-engine"] {
        let slip = "--set 'actions.bite.damage=1 / (hero.hp - 700)'";
        let run = oddsmith(&format!("run scenarios/dragon.toml {slip} --seed 5 {path}"));
        let run = run.is_refused("division by zero");
        let line = run.stderr.split_once(": oddsmith ").unwrap().1.lines().next().unwrap();
        oddsmith(line)
            .is_refused("division by zero")
            .says("has 700 hp left")
            .says("The battle stops here");
        let events = oddsmith(&format!("{line} --format json")).exits(2).rows("events");
        assert_eq!(events.last().unwrap()["event"], "error");
    }
}

#[test]
fn a_battle_too_long_to_tell_keeps_its_start_and_its_end() {
    duel("--set rules.max_rounds=100000 --set 'policies.drill.rules=[\"pass\"]' --set knight.armour=9")
        .succeeds()
        .warns("limit of 200,000 events")
        .says("Round 1 Sir Kay passes")
        .says("Timeout: nobody has won after 100,000 rounds");
}

#[test]
fn it_takes_one_battle_of_one_case() {
    oddsmith("replay scenarios/dragon.toml --battle 0").is_refused("from 1");
    oddsmith("replay scenarios/dragon.toml --case all").is_refused("one case at a time");
}

#[test]
fn a_web_page_has_an_example_battle() {
    let folder = Folder::new();
    folder.write("duel.toml", DUEL);
    for line in [
        "run duel.toml -n 9",
        "run duel.toml --exact",
        "compare duel.toml -n 9",
        "replay duel.toml",
    ] {
        folder.oddsmith(&format!("{line} -o page.html")).succeeds();
        assert!(folder.read("page.html").contains("Battle 1 of seed 1"), "{line}");
        assert!(folder.read("page.html").contains("Sir Kay takes 3 damage"), "{line}");
    }
}

#[test]
fn the_order_of_turns_leaves_out_the_fallen() {
    // Ann fells the rat in round 1, and the bear in round 2.
    let text = r#"
        rules.initiative = { by = "speed", every = "round" }
        teams = { left = "ann", right = ["rat", "bear"] }
        units.ann = { stats = { hp = 1, speed = 3 }, actions = "attack" }
        units.rat = { stats = { hp = 1, speed = 2 }, actions = "wait" }
        units.bear = { stats = { hp = 1, speed = 1 }, actions = "wait" }
        actions.attack = { target = "enemy by highest it.speed", damage = 1 }
        actions.wait = { target = "self", say = "Grr" }
    "#;
    let folder = Folder::new();
    folder.write("den.toml", text);
    let told = folder.oddsmith("replay den.toml").succeeds().stdout;
    let orders = told.lines().filter_map(|line| line.trim().strip_prefix("Order of turns: "));
    assert_eq!(orders.collect::<Vec<_>>(), ["ann, rat, bear", "ann, bear"]);
}

#[test]
fn a_trigger_that_changes_nothing_is_only_in_the_events() {
    let text = r#"
        teams = { left = "ann", right = "bob" }
        units.ann = { stats = { hp = 1, shield = 1, max_shield = 2 }, actions = "attack", effects = "regen" }
        units.bob = { stats.hp = 3, actions = "pass" }
        actions.attack = { damage = 1, after.change.shield = 0 }
        effects.regen.on.turn_start.change.shield = 1
    "#;
    let folder = Folder::new();
    folder.write("regen.toml", text);
    let told = folder.oddsmith("replay regen.toml").succeeds().stdout;
    assert_eq!(told.matches("regen fires on").count(), 1, "{told}");
    // An action's own steps are still told.
    assert_eq!(told.matches("shield stays at 2").count(), 3, "{told}");
    let events = folder.oddsmith("replay regen.toml --format json").rows("events");
    assert_eq!(events.iter().filter(|row| row["event"] == "trigger").count(), 3);
}
